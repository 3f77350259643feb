#include "rig.h"

#include <stdlib.h>

void rig_open_params(rig *keys, const sable_rlwe_params *params, bool rotates) {
  *keys = (rig){.params = *params, .info.struct_size = sizeof keys->info};
  const sable_rlwe_key_options options = {.struct_size = sizeof options, .sum_slots = rotates};
  assert_ok(sable_rlwe_secret_key_generate(&keys->secret, params));
  assert_ok(sable_rlwe_public_key_generate(&keys->public_key, keys->secret));
  assert_ok(sable_rlwe_server_key_generate(&keys->server, keys->secret, &options));
  keys->context = sable_secret_key_context(keys->secret);
  assert_ok(sable_bfv_describe(&keys->info, keys->context));
  keys->modulus = (residue)keys->info.plain_modulus.high << 64 | keys->info.plain_modulus.low;
  keys->slot_count = keys->info.slot_count;
}

void rig_open_small(rig *keys, sable_bfv_needs needs, bool rotates) {
  sable_rlwe_params params = {.struct_size = sizeof params};
  needs.struct_size = sizeof needs;
  needs.allow_insecure = true;
  assert_ok(sable_bfv_params_choose(&params, &needs));
  rig_open_params(keys, &params, rotates);
}

void rig_close(rig *keys) {
  sable_server_key_free(keys->server);
  sable_public_key_free(keys->public_key);
  sable_secret_key_free(keys->secret);
}

residue rig_add(const rig *keys, residue left, residue right) {
  return left >= keys->modulus - right ? left - (keys->modulus - right) : left + right;
}

residue rig_multiply(const rig *keys, residue left, residue right) {
  if (keys->modulus >> 64 == 0)
    return left * right % keys->modulus;
  residue product = 0;
  for (; right != 0; right /= 2, left = rig_add(keys, left, left))
    if (right % 2 != 0)
      product = rig_add(keys, product, left);
  return product;
}

residue rig_reduce(const rig *keys, int64_t value) {
  if (value >= 0)
    return (residue)value % keys->modulus;
  return keys->modulus - 1 - (residue)(-(value + 1)) % keys->modulus;
}

residue *rig_random(const rig *keys, size_t count) {
  residue *slots = calloc(count * keys->slot_count, sizeof *slots);
  assert_non_null(slots);
  test_random_fill(slots, count * keys->slot_count * sizeof *slots);
  for (size_t i = 0; i < count * keys->slot_count; i++)
    slots[i] %= keys->modulus;
  return slots;
}

sable_plaintexts *rig_encode(sable_stream *stream, const rig *keys, const residue *slots,
                             size_t count) {
  sable_plaintexts *plain = NULL;
  assert_ok(sable_bfv_encode_as(stream, &plain, keys->context, slots, count * keys->slot_count,
                                SABLE_BFV_UINT128, 0));
  return plain;
}

sable_vectors *rig_encrypt(const rig *keys, const residue *slots, size_t count, bool in_public) {
  sable_plaintexts *plain = rig_encode(test_stream, keys, slots, count);
  sable_vectors *vectors = NULL;
  assert_ok(in_public ? sable_vectors_encrypt_public(test_stream, &vectors, keys->public_key, plain)
                      : sable_vectors_encrypt(test_stream, &vectors, keys->secret, plain));
  sable_plaintexts_free(plain);
  return vectors;
}

sable_plaintexts *rig_decrypt(const rig *keys, const sable_vectors *vectors) {
  sable_plaintexts *plain = NULL;
  assert_ok(sable_vectors_decrypt(test_stream, &plain, keys->secret, vectors));
  return plain;
}

size_t rig_count_wrong(const rig *keys, const sable_vectors *vectors, const residue *slots) {
  const size_t count = info_of(vectors).count * keys->slot_count;
  residue *found = calloc(count, sizeof *found);
  assert_non_null(found);
  sable_plaintexts *plain = rig_decrypt(keys, vectors);
  assert_ok(sable_bfv_decode_as(test_stream, found, count, SABLE_BFV_UINT128, 0, plain));
  size_t wrong_count = 0;
  for (size_t i = 0; i < count; i++)
    wrong_count += found[i] != slots[i];
  sable_plaintexts_free(plain);
  free(found);
  return wrong_count;
}

sable_bfv_noise rig_noise(const sable_vectors *vectors) {
  sable_bfv_noise noise = {.struct_size = sizeof noise};
  assert_ok(sable_bfv_noise_of(&noise, vectors));
  return noise;
}

double rig_measure(const rig *keys, const sable_vectors *vectors) {
  double budget = 0;
  assert_ok(sable_bfv_measure_budget(test_stream, &budget, keys->secret, vectors));
  return budget;
}

sable_status rig_replace(sable_vectors **held, sable_vectors **made, sable_status status) {
  if (status == SABLE_OK) {
    sable_vectors_free(*held);
    *held = *made;
  }
  return status;
}
