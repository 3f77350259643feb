/* What each ciphertext of a server key encrypts. sable/torus.h defines the layouts. Secret bits
 * enter by arithmetic alone. */
#include "base/status.h"
#include "tfhe/glwe_secret.h"
#include "tfhe/key_part.h"
#include "tfhe/lwe_secret.h"
#include "torus/torus.h"

typedef struct generation {
  const sbl_part_design *design;
  const uint8_t *input_bits;
  const uint8_t *output_bits;
} generation;

/* The weight of a level as a power of two. The least significant level is stored first. */
static uint32_t weight_log(sable_decomposition decomposition, uint32_t word_bits, size_t stored) {
  return word_bits - (decomposition.level_count - (uint32_t)stored) * decomposition.base_log;
}

static uint64_t keyswitch_plaintext(const void *context, size_t index) {
  const generation *job = context;
  const sable_keyswitch_shape *shape = &job->design->keyswitch;
  const size_t level_count = shape->decomposition.level_count;
  return (uint64_t)job->input_bits[index / level_count]
         << weight_log(shape->decomposition, shape->output.word_bits, index % level_count);
}

sable_status sbl_keyswitch_part_generate(sbl_key_part *part, const uint8_t *input_bits,
                                         const uint8_t *output_bits) {
  const sable_keyswitch_shape *shape = &part->design.keyswitch;
  const generation job = {&part->design, input_bits, output_bits};
  sbl_lwe_secret output;
  SBL_TRY(sbl_lwe_secret_create(&output, shape->output, part->design.noise, output_bits));
  const sable_status status =
      sbl_lwe_encrypt_seeded(&part->seed, part->words, &output, keyswitch_plaintext, &job,
                             sbl_keyswitch_ciphertext_count(shape));
  sbl_lwe_secret_free(&output);
  return status;
}

/* A classic GGSW holds a key bit, and a multi-bit one whether its group spells its number. */
static uint64_t ggsw_bit(const generation *job, size_t ggsw) {
  const size_t group_size = job->design->bootstrap.group_size;
  if (group_size == 1)
    return job->input_bits[ggsw];
  const uint8_t *group = job->input_bits + (ggsw >> group_size) * group_size;
  uint64_t matches = 1;
  for (size_t i = 0; i < group_size; i++)
    matches &= ~(group[i] ^ (ggsw >> (group_size - 1 - i)));
  return matches;
}

static void add_ggsw_row(uint64_t *polynomial, const void *context, size_t index) {
  const generation *job = context;
  const sable_bootstrap_shape *shape = &job->design->bootstrap;
  const size_t row_count = shape->glwe_dimension + 1;
  const size_t level_count = shape->decomposition.level_count;
  const size_t row = index % row_count;
  const uint64_t gadget =
      ggsw_bit(job, index / row_count / level_count)
      << weight_log(shape->decomposition, shape->word_bits, index / row_count % level_count);
  if (row == shape->glwe_dimension) {
    polynomial[0] += gadget;
    return;
  }
  const size_t size = shape->polynomial_size;
  const uint8_t *bits = job->output_bits + row * size;
  for (size_t i = 0; i < size; i++)
    polynomial[i] -= gadget & (0 - (uint64_t)bits[i]);
}

sable_status sbl_bootstrap_part_generate(sbl_key_part *part, const uint8_t *input_bits,
                                         const uint8_t *output_bits) {
  const sable_bootstrap_shape *shape = &part->design.bootstrap;
  const generation job = {&part->design, input_bits, output_bits};
  const sbl_glwe_secret output = {.word_bits = shape->word_bits,
                                  .dimension = shape->glwe_dimension,
                                  .polynomial_size = shape->polynomial_size,
                                  .noise = part->design.noise,
                                  .bits = output_bits};
  return sbl_glwe_encrypt_seeded(&part->seed, part->words, &output, add_ggsw_row, &job,
                                 sbl_bootstrap_ciphertext_count(shape));
}
