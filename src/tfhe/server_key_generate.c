/* What each ciphertext of a server key encrypts. sable/torus.h defines the layouts. Secret bits
 * enter by arithmetic alone. */
#include "base/status.h"
#include "tfhe/glwe_secret.h"
#include "tfhe/params.h"
#include "tfhe/secret_key.h"
#include "tfhe/server_key.h"
#include "torus/torus.h"

/* The weight of a level as a power of two. The least significant level is stored first. */
static uint32_t weight_log(sable_decomposition decomposition, uint32_t word_bits, size_t stored) {
  return word_bits - (decomposition.level_count - (uint32_t)stored) * decomposition.base_log;
}

static uint64_t keyswitch_plaintext(const void *context, size_t index) {
  const sbl_tfhe_secret_key *secret = context;
  const sable_keyswitch_shape *shape = &secret->set.keyswitch;
  const size_t level_count = shape->decomposition.level_count;
  return (uint64_t)secret->large_bits[index / level_count]
         << weight_log(shape->decomposition, shape->output.word_bits, index % level_count);
}

static sable_status generate_keyswitch(sbl_seeded_part *part, const sbl_tfhe_secret_key *secret) {
  const sable_keyswitch_shape *shape = &secret->set.keyswitch;
  sbl_lwe_secret small;
  SBL_TRY(sbl_lwe_secret_create(&small, shape->output,
                                sbl_tfhe_keyswitch_noise(&secret->set.params), secret->small_bits));
  const sable_status status =
      sbl_lwe_encrypt_seeded(&part->seed, part->bodies, &small, keyswitch_plaintext, secret,
                             sbl_keyswitch_ciphertext_count(shape));
  sbl_lwe_secret_free(&small);
  return status;
}

/* A classic GGSW holds a key bit, and a multi-bit one whether its group spells its number. */
static uint64_t ggsw_bit(const sbl_tfhe_secret_key *secret, size_t ggsw) {
  const size_t group_size = secret->set.bootstrap.group_size;
  if (group_size == 1)
    return secret->small_bits[ggsw];
  const uint8_t *group = secret->small_bits + (ggsw >> group_size) * group_size;
  uint64_t matches = 1;
  for (size_t i = 0; i < group_size; i++)
    matches &= ~(group[i] ^ (ggsw >> (group_size - 1 - i)));
  return matches;
}

static void add_ggsw_row(uint64_t *polynomial, const void *context, size_t index) {
  const sbl_tfhe_secret_key *secret = context;
  const sable_bootstrap_shape *shape = &secret->set.bootstrap;
  const size_t row_count = shape->glwe_dimension + 1;
  const size_t level_count = shape->decomposition.level_count;
  const size_t row = index % row_count;
  const uint64_t gadget =
      ggsw_bit(secret, index / row_count / level_count)
      << weight_log(shape->decomposition, shape->word_bits, index / row_count % level_count);
  if (row == shape->glwe_dimension) {
    polynomial[0] += gadget;
    return;
  }
  const size_t size = shape->polynomial_size;
  const uint8_t *bits = secret->large_bits + row * size;
  for (size_t i = 0; i < size; i++)
    polynomial[i] -= gadget & (0 - (uint64_t)bits[i]);
}

static sable_status generate_bootstrap(sbl_seeded_part *part, const sbl_tfhe_secret_key *secret) {
  const sable_bootstrap_shape *shape = &secret->set.bootstrap;
  const sbl_glwe_secret large = {.word_bits = shape->word_bits,
                                 .dimension = shape->glwe_dimension,
                                 .polynomial_size = shape->polynomial_size,
                                 .noise = secret->set.params.glwe_noise,
                                 .bits = secret->large_bits};
  return sbl_glwe_encrypt_seeded(&part->seed, part->bodies, &large, add_ggsw_row, secret,
                                 sbl_bootstrap_ciphertext_count(shape));
}

static sable_status generate_parts(sbl_tfhe_server_key *key, const void *secret) {
  SBL_TRY(generate_keyswitch(&key->parts[SBL_TFHE_KEYSWITCH_PART], secret));
  return generate_bootstrap(&key->parts[SBL_TFHE_BOOTSTRAP_PART], secret);
}

sable_status sable_tfhe_server_key_generate(sable_server_key **key,
                                            const sable_secret_key *secret) {
  SBL_REQUIRE(key);
  *key = NULL;
  const sbl_tfhe_secret_key *opened = NULL;
  SBL_TRY(sbl_tfhe_secret_key_open(&opened, secret));
  return sbl_tfhe_server_key_create(key, &secret->common.owner, &opened->set, generate_parts,
                                    opened);
}
