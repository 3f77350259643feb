#include "client.h"

#include <string.h>

#include "base/memory.h"
#include "base/modular.h"
#include "ring/encode.h"

enum { MOST_KEPT = 256 };

const sable_seal_options insecure = {sizeof insecure, .allow_insecure = true};

sable_seal_ciphertext *last_ciphertext;
sable_seal_plaintext *last_plaintext;

static struct {
  sable_seal_ciphertext *ciphertext;
  sable_seal_plaintext *plaintext;
} kept[MOST_KEPT];
static size_t kept_count;

void *keep_result(sable_status status, const void *last, const char *path, int line) {
  check_status(status, SABLE_OK, "", path, line);
  assert_true(kept_count < MOST_KEPT);
  const size_t index = kept_count++;
  kept[index].ciphertext = last == &last_ciphertext ? last_ciphertext : NULL;
  kept[index].plaintext = last == &last_plaintext ? last_plaintext : NULL;
  return kept[index].ciphertext ? (void *)&kept[index].ciphertext : (void *)&kept[index].plaintext;
}

static size_t key_words(const client *owner) {
  return (size_t)owner->params->prime_count * owner->params->size;
}

static uint64_t *new_words(const client *owner, size_t part_count) {
  return sbl_alloc_aligned(part_count * key_words(owner) * sizeof(uint64_t));
}

static sable_polynomials view(const client *owner, uint64_t *words, sable_basis basis) {
  const size_t size = sbl_basis_count(basis) * owner->context->ring->limb_size;
  return sbl_polynomials_in((sable_buffer){sable_stream_device(owner->stream), words, size}, basis,
                            1);
}

static sable_ring_batch key_batch(const client *owner) {
  return sbl_seal_batch(owner->context, sbl_seal_key_level(owner->params), 1);
}

/* From -1 to 1, in NTT form. */
static void draw_small(const client *owner, uint64_t *words) {
  const sbl_seal_params *params = owner->params;
  for (size_t j = 0; j < params->size; j++) {
    const uint64_t value = test_random() % 3;
    for (size_t i = 0; i < params->prime_count; i++)
      words[i * params->size + j] = (value + params->primes[i] - 1) % params->primes[i];
  }
  const sable_ring_batch batch = key_batch(owner);
  const sable_polynomials small = view(owner, words, batch.basis);
  assert_ok(sable_ntt_forward(owner->stream, small, small, &batch));
}

/* (e - a s, a), with P times `other` added to one limb, if that is given. */
static file key_ciphertext(const client *owner, const uint64_t *other, size_t limb,
                           uint8_t generator) {
  const sbl_seal_params *params = owner->params;
  const uint32_t level = sbl_seal_key_level(params);
  sbl_seal_seed seed = {.generator = generator ? generator : SBL_SEAL_BLAKE2XB};
  test_random_fill(seed.bytes, sizeof seed.bytes);
  uint64_t *words = new_words(owner, 2);
  uint64_t *mask = words + key_words(owner);
  assert_ok(sbl_seal_expand(mask, params, level, &seed));
  draw_small(owner, words);
  for (size_t i = 0; i < key_words(owner); i++) {
    const uint64_t prime = params->primes[i / params->size];
    words[i] += prime - sbl_multiply_mod(mask[i], owner->secret[i], prime);
    if (other && i / params->size == limb)
      words[i] += sbl_multiply_mod(other[i], params->primes[level], prime);
    words[i] %= prime;
  }
  const file object = file_of_ciphertext(params, (sbl_seal_shape){level, 2, 1}, true, words,
                                         generator ? &seed : NULL);
  sbl_free(words);
  return object;
}

file client_public_key(const client *owner, uint8_t generator) {
  return key_ciphertext(owner, NULL, 0, generator);
}

/* A slot holds the key for an element of X, or for s^2 if that is 1. */
static void put_slot(file *body, const client *owner, uint32_t element, uint8_t generator) {
  const sable_ring_batch batch = key_batch(owner);
  uint64_t *words = new_words(owner, 1);
  const sable_polynomials other = view(owner, words, batch.basis);
  const sable_polynomials secret = view(owner, owner->secret, batch.basis);
  assert_ok(element == 1 ? sable_ring_multiply(owner->stream, other, secret, secret, NULL, &batch)
                         : sable_ring_automorphism(owner->stream, other, secret, element, &batch));
  sbl_put_u64(body, owner->params->top_level + 1);
  for (size_t digit = 0; digit <= owner->params->top_level; digit++)
    file_append(body, key_ciphertext(owner, words, digit, generator));
  sbl_free(words);
}

static file start_keys(const client *owner, uint64_t slot_count) {
  file body = {0};
  sbl_put_bytes(&body, &owner->params->ids[sbl_seal_key_level(owner->params)], sizeof(sbl_seal_id));
  sbl_put_u64(&body, slot_count);
  return body;
}

file client_relin_keys(const client *owner, uint8_t generator) {
  file body = start_keys(owner, 1);
  put_slot(&body, owner, 1, generator);
  return file_frame(body, SABLE_SEAL_UNCOMPRESSED);
}

file client_galois_keys(const client *owner, const int *steps, size_t count, uint8_t generator) {
  const uint32_t last = 2 * owner->params->size - 1;
  file body = start_keys(owner, owner->params->size);
  for (uint32_t element = 1; element <= last; element += 2) {
    bool is_wanted = false;
    for (size_t i = 0; i < count; i++)
      is_wanted |= element ==
                   (steps[i] ? sable_ring_rotation_element(owner->context->ring, steps[i]) : last);
    if (is_wanted)
      put_slot(&body, owner, element, generator);
    else
      sbl_put_u64(&body, 0);
  }
  return file_frame(body, SABLE_SEAL_UNCOMPRESSED);
}

sable_seal_galois_keys *client_load_galois_keys(const client *owner, const int *steps,
                                                size_t count) {
  const file object = client_galois_keys(owner, steps, count, SBL_SEAL_BLAKE2XB);
  sable_seal_galois_keys *keys = NULL;
  assert_ok(sable_seal_galois_keys_load(&keys, NULL, owner->context, object.bytes, object.size));
  file_free(object);
  return keys;
}

client client_create(uint32_t size, const int *prime_bits, uint64_t plain_modulus) {
  uint64_t primes[SBL_SEAL_MAX_PRIMES];
  size_t count = 0;
  for (; prime_bits[count] != 0; count++)
    primes[count] = sbl_prime_below(UINT64_C(1) << prime_bits[count], size, primes, count);
  client made = {.params_file = file_of_params(plain_modulus ? BFV : CKKS, size, primes, count,
                                               plain_modulus)};
  assert_ok(sable_stream_open(&made.stream, "cpu"));
  assert_ok(sable_seal_context_load(&made.context, NULL, made.params_file.bytes,
                                    made.params_file.size, &insecure));
  made.params = &made.context->params;
  made.secret = new_words(&made, 1);
  draw_small(&made, made.secret);

  file key = client_public_key(&made, 0);
  assert_ok(sable_seal_public_key_load(&made.public_key, NULL, made.context, key.bytes, key.size));
  file_free(key);
  if (sbl_seal_has_special_prime(made.params)) {
    key = client_relin_keys(&made, SBL_SEAL_SHAKE256);
    assert_ok(
        sable_seal_relin_keys_load(&made.relin_keys, NULL, made.context, key.bytes, key.size));
    file_free(key);
  }
  return made;
}

/* The context goes first, as any order is allowed. */
void client_free(client *owner) {
  sable_seal_context_free(owner->context);
  sable_seal_public_key_free(owner->public_key);
  sable_seal_relin_keys_free(owner->relin_keys);
  for (; kept_count > 0; kept_count--) {
    sable_seal_ciphertext_free(kept[kept_count - 1].ciphertext);
    sable_seal_plaintext_free(kept[kept_count - 1].plaintext);
  }
  sbl_free(owner->secret);
  file_free(owner->params_file);
  sable_stream_free(owner->stream);
}

/* Leaves c0 + c1 s + c2 s^2 in the first part, in NTT form. */
static sable_polynomials phase_of(const client *owner, const sbl_seal_words *data,
                                  const sable_ring_batch *batch) {
  const size_t part_words = sbl_seal_word_count(owner->params, data->shape.level);
  const sable_polynomials secret = view(owner, owner->secret, batch->basis);
  for (size_t i = data->shape.part_count; i-- > 0;) {
    uint64_t *words = data->words + i * part_words;
    const sable_polynomials part = view(owner, words, batch->basis);
    if (sbl_seal_is_bfv(owner->params))
      assert_ok(sable_ntt_forward(owner->stream, part, part, batch));
    if (i + 1 < data->shape.part_count)
      assert_ok(sable_ring_multiply(owner->stream, part,
                                    view(owner, words + part_words, batch->basis), secret, &part,
                                    batch));
  }
  return view(owner, data->words, batch->basis);
}

/* t x / Q is the sum of t y_i / q_i modulo t, where y_i is x over Q / q_i, modulo q_i. */
static void round_phase(const client *owner, uint64_t *message, const uint64_t *phase,
                        uint32_t level) {
  const sbl_seal_params *params = owner->params;
  uint64_t inverses[SBL_SEAL_MAX_PRIMES];
  for (uint32_t i = 0; i <= level; i++) {
    const sable_basis others = sbl_basis_without(sbl_seal_basis(level), sable_basis_range(i, 1));
    inverses[i] = sbl_invert_mod(sbl_basis_residue(owner->context->ring, others, params->primes[i]),
                                 params->primes[i]);
  }
  for (size_t j = 0; j < params->size; j++) {
    sbl_double_word whole = 0;
    double fractions = 0.5;
    for (size_t i = 0; i <= level; i++) {
      const uint64_t prime = params->primes[i];
      const sbl_double_word share =
          (sbl_double_word)params->plain_modulus *
          sbl_multiply_mod(phase[i * params->size + j], inverses[i], prime);
      whole += share / prime;
      fractions += (double)(uint64_t)(share % prime) / (double)prime;
    }
    message[j] = (uint64_t)((whole + (uint64_t)fractions) % params->plain_modulus);
  }
}

static void decode_bfv(const client *owner, void *values, sable_polynomials phase,
                       sable_ring_batch batch) {
  const size_t size = owner->params->size;
  assert_ok(sable_ntt_inverse(owner->stream, phase, phase, &batch));
  uint64_t *message = new_words(owner, 1);
  round_phase(owner, message, phase.words.address, sbl_basis_count(batch.basis) - 1);
  memcpy(values, message, size * sizeof *message);
  batch.basis = owner->context->plain_basis;
  if (sbl_seal_has_batching(owner->context))
    assert_ok(sbl_decode_integers(owner->stream, values, (sbl_value_counts){size, size}, SBL_UINT64,
                                  view(owner, message, batch.basis), &batch));
  sbl_free(message);
}

void client_decrypt_file(const client *owner, void *values, const file *ciphertext) {
  sbl_seal_words data = {0};
  assert_ok(sbl_seal_read_ciphertext(&data, owner->params,
                                     (sbl_seal_input){ciphertext->bytes, ciphertext->size, NULL}));
  const sable_ring_batch batch = sbl_seal_batch(owner->context, data.shape.level, 1);
  const sable_polynomials phase = phase_of(owner, &data, &batch);
  const uint32_t half = owner->params->size / 2;
  if (sbl_seal_is_bfv(owner->params))
    decode_bfv(owner, values, phase, batch);
  else
    assert_ok(sbl_decode_reals(owner->stream, values, (sbl_value_counts){half, half},
                               (sbl_real_format){SBL_COMPLEX_SLOTS, half, data.shape.scale}, phase,
                               &batch));
  sbl_free(data.words);
}

file saved(const sable_seal_ciphertext *ciphertext, sable_seal_compression compression) {
  sable_seal_data_info info = {.struct_size = sizeof info};
  assert_ok(sable_seal_ciphertext_describe(&info, ciphertext));
  file object = {.bytes = sbl_alloc(info.save_size, 1), .capacity = info.save_size};
  assert_ok(sable_seal_ciphertext_save(test_stream, object.bytes, object.capacity, &object.size,
                                       ciphertext, compression));
  return object;
}

void client_decrypt(const client *owner, void *values, const sable_seal_ciphertext *ciphertext) {
  const file object = saved(ciphertext, SABLE_SEAL_UNCOMPRESSED);
  client_decrypt_file(owner, values, &object);
  file_free(object);
}
