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

/* Adds `factor` times -S_row, or times 1 for the last row. */
static void add_row(uint64_t *polynomial, uint64_t factor, size_t row, sable_glwe_shape shape,
                    const uint8_t *key_bits) {
  if (row == shape.glwe_dimension) {
    polynomial[0] += factor;
    return;
  }
  const uint8_t *bits = key_bits + row * shape.polynomial_size;
  for (size_t i = 0; i < shape.polynomial_size; i++)
    polynomial[i] -= factor & (0 - (uint64_t)bits[i]);
}

static sable_status encrypt_polynomials(sbl_key_part *part, const generation *job,
                                        sable_glwe_shape shape, sbl_polynomial_source *source,
                                        size_t count) {
  const sbl_glwe_secret output = {.word_bits = shape.word_bits,
                                  .dimension = shape.glwe_dimension,
                                  .polynomial_size = shape.polynomial_size,
                                  .noise = part->design.noise,
                                  .bits = job->output_bits};
  return sbl_glwe_encrypt_seeded(&part->seed, part->words, &output, source, job, count);
}

static sable_glwe_shape accumulator_shape(const sable_bootstrap_shape *shape) {
  return (sable_glwe_shape){shape->word_bits, shape->glwe_dimension, shape->polynomial_size};
}

static void add_ggsw_row(uint64_t *polynomial, const void *context, size_t index) {
  const generation *job = context;
  const sable_bootstrap_shape *shape = &job->design->bootstrap;
  const size_t row_count = shape->glwe_dimension + 1;
  const size_t level_count = shape->decomposition.level_count;
  const uint64_t gadget =
      ggsw_bit(job, index / row_count / level_count)
      << weight_log(shape->decomposition, shape->word_bits, index / row_count % level_count);
  add_row(polynomial, gadget, index % row_count, accumulator_shape(shape), job->output_bits);
}

sable_status sbl_bootstrap_part_generate(sbl_key_part *part, const uint8_t *input_bits,
                                         const uint8_t *output_bits) {
  const sable_bootstrap_shape *shape = &part->design.bootstrap;
  const generation job = {&part->design, input_bits, output_bits};
  return encrypt_polynomials(part, &job, accumulator_shape(shape), add_ggsw_row,
                             sbl_bootstrap_ciphertext_count(shape));
}

/* A public packing key is like the last function of a private one, without the body's entries. */
static void add_packing_entry(uint64_t *polynomial, const void *context, size_t index) {
  const generation *job = context;
  const sable_packing_shape *shape = &job->design->packing;
  const size_t level_count = shape->decomposition.level_count;
  const size_t word_count = (size_t)shape->input.dimension + 1;
  const size_t word = index / level_count % word_count;
  const size_t row =
      shape->function_count ? index / level_count / word_count : shape->output.glwe_dimension;
  const uint64_t bit = word < shape->input.dimension ? job->input_bits[word] : UINT64_MAX;
  add_row(polynomial,
          bit << weight_log(shape->decomposition, shape->output.word_bits, index % level_count),
          row, shape->output, job->output_bits);
}

sable_status sbl_packing_part_generate(sbl_key_part *part, const uint8_t *input_bits,
                                       const uint8_t *output_bits) {
  const sable_packing_shape *shape = &part->design.packing;
  const generation job = {&part->design, input_bits, output_bits};
  return encrypt_polynomials(part, &job, shape->output, add_packing_entry,
                             sbl_packing_ciphertext_count(shape));
}
