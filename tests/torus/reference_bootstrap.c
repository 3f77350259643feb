#include <stdlib.h>
#include <string.h>

#include "device/torus_kernels.h"
#include "harness.h"
#include "reference.h"

void reference_add_all_turned(fraction *sum, const fraction *polynomials, size_t word_count,
                              uint64_t factor, size_t power, size_t size) {
  for (size_t first = 0; first < word_count; first += size)
    reference_add_turned(sum + first, polynomials + first, factor, power, size);
}

void reference_add_external_product(fraction *sum, const fraction *ggsw, const fraction *glwe,
                                    sable_ggsw_shape shape) {
  const size_t size = shape.glwe.polynomial_size;
  const size_t row_count = shape.glwe.glwe_dimension + 1;
  const size_t row_words = glwe_words(shape.glwe);
  for (size_t i = 0; i < row_words; i++) {
    int64_t digits[MAX_LEVEL_COUNT] = {0};
    reference_decompose(digits, glwe[i], shape.decomposition);
    for (size_t level = 0; level < shape.decomposition.level_count; level++) {
      const fraction *row = ggsw + (level * row_count + i / size) * row_words;
      if (digits[level] != 0)
        reference_add_all_turned(sum, row, row_words, (uint64_t)digits[level], i % size, size);
    }
  }
}

void reference_extract(fraction *lwe, const fraction *glwe, size_t coefficient,
                       sable_glwe_shape shape) {
  const size_t size = shape.polynomial_size;
  const size_t dimension = shape.glwe_dimension * size;
  for (size_t first = 0; first < dimension; first += size)
    for (size_t i = 0; i < size; i++)
      lwe[first + i] =
          i <= coefficient ? glwe[first + coefficient - i] : -glwe[first + size + coefficient - i];
  lwe[dimension] = glwe[dimension + coefficient];
}

/* log2(2N). */
static uint32_t power_bits(const sable_bootstrap_shape *shape) {
  return (uint32_t)__builtin_ctz(shape->polynomial_size) + 1;
}

/* The power of X that the accumulator starts with. */
static size_t body_power(rotation_input input, const sable_bootstrap_shape *shape) {
  const fraction body = reference_switched_body(
      input.lwe, (sable_lwe_shape){input.input_bits, shape->input_dimension},
      power_bits(shape) - input.interleave_log, input.centred);
  return -body / unit(power_bits(shape));
}

/* The power of X for the group of mask words from `first`, if their key bits spell `entry`. */
static size_t entry_power(rotation_input input, size_t first, size_t entry,
                          const sable_bootstrap_shape *shape) {
  fraction sum = 0;
  for (uint32_t i = 0; i < shape->group_size; i++)
    sum += input.lwe[first + i] * (entry >> (shape->group_size - 1 - i) & 1);
  return reference_round(sum, power_bits(shape) - input.interleave_log) / unit(power_bits(shape));
}

size_t reference_rotation(rotation_input input, const uint64_t *secret,
                          const sable_bootstrap_shape *shape) {
  size_t power = body_power(input, shape);
  for (size_t first = 0; first < shape->input_dimension; first += shape->group_size) {
    size_t entry = 0;
    for (uint32_t i = 0; i < shape->group_size; i++)
      entry = 2 * entry + secret[first + i];
    power += entry_power(input, first, entry, shape);
  }
  return power;
}

static void classic_step(fraction *accumulator, size_t power, const fraction *ggsw,
                         sable_ggsw_shape shape) {
  const size_t size = shape.glwe.polynomial_size;
  const size_t word_count = glwe_words(shape.glwe);
  fraction *difference = zeroed(word_count, sizeof *difference);
  reference_add_all_turned(difference, accumulator, word_count, 1, power, size);
  reference_add_all_turned(difference, accumulator, word_count, UINT64_MAX, 0, size);
  reference_add_external_product(accumulator, ggsw, difference, shape);
  free(difference);
}

static void multi_bit_step(fraction *accumulator, rotation_input input, size_t step,
                           const fraction *key, const sable_bootstrap_shape *shape) {
  const sable_ggsw_shape of = sbl_bootstrap_ggsw_shape(shape);
  const size_t entry_count = (size_t)1 << shape->group_size;
  fraction *ggsw = zeroed(ggsw_words(of), sizeof *ggsw);
  fraction *product = zeroed(glwe_words(of.glwe), sizeof *product);
  for (size_t entry = 0; entry < entry_count; entry++)
    reference_add_all_turned(
        ggsw, key + (step * entry_count + entry) * ggsw_words(of), ggsw_words(of), 1,
        entry_power(input, step * shape->group_size, entry, shape), shape->polynomial_size);
  reference_add_external_product(product, ggsw, accumulator, of);
  memcpy(accumulator, product, glwe_words(of.glwe) * sizeof *product);
  free(product);
  free(ggsw);
}

void reference_blind_rotate(fraction *accumulator, const fraction *table, rotation_input input,
                            const fraction *key, const sable_bootstrap_shape *shape) {
  const sable_ggsw_shape of = sbl_bootstrap_ggsw_shape(shape);
  const size_t size = shape->polynomial_size;
  memset(accumulator, 0, glwe_words(of.glwe) * sizeof *accumulator);
  reference_add_turned(accumulator + shape->glwe_dimension * size, table, 1,
                       body_power(input, shape), size);
  for (size_t step = 0; step < shape->input_dimension / shape->group_size; step++) {
    if (shape->group_size == 1)
      classic_step(accumulator, entry_power(input, step, 1, shape), key + step * ggsw_words(of),
                   of);
    else
      multi_bit_step(accumulator, input, step, key, shape);
  }
}
