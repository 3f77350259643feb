#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "reference.h"

static size_t glwe_words(const sable_bootstrap_shape *shape) {
  return ((size_t)shape->glwe_dimension + 1) * shape->polynomial_size;
}

static size_t ggsw_words(const sable_bootstrap_shape *shape) {
  return glwe_words(shape) * (shape->glwe_dimension + 1) * shape->decomposition.level_count;
}

static uint32_t switched_bits(const sable_bootstrap_shape *shape) {
  return (uint32_t)__builtin_ctz(shape->polynomial_size) + 1;
}

static size_t switch_modulus(fraction word, const sable_bootstrap_shape *shape) {
  return reference_round(word, switched_bits(shape)) / unit(switched_bits(shape));
}

/* The power of X that the accumulator starts with. */
static size_t body_power(rotation_input input, const sable_bootstrap_shape *shape) {
  int64_t error_sum = 0;
  for (size_t i = 0; input.centred && i < shape->input_dimension; i++)
    error_sum += (int64_t)(reference_round(input.lwe[i], switched_bits(shape)) - input.lwe[i]);
  const fraction correction = (fraction)(error_sum >> 1) & -unit(input.input_bits);
  const fraction body = input.lwe[shape->input_dimension] + correction -
                        (input.centred ? unit(switched_bits(shape) + 1) : 0);
  return 2 * (size_t)shape->polynomial_size - switch_modulus(body, shape);
}

/* The power of X for a group of mask words whose key bits spell `entry`. */
static size_t entry_power(const fraction *group, size_t entry, const sable_bootstrap_shape *shape) {
  fraction sum = 0;
  for (uint32_t i = 0; i < shape->group_size; i++)
    sum += group[i] * (entry >> (shape->group_size - 1 - i) & 1);
  return switch_modulus(sum, shape);
}

size_t reference_rotation(rotation_input input, const uint64_t *secret,
                          const sable_bootstrap_shape *shape) {
  size_t power = body_power(input, shape);
  for (size_t first = 0; first < shape->input_dimension; first += shape->group_size) {
    size_t entry = 0;
    for (uint32_t i = 0; i < shape->group_size; i++)
      entry = 2 * entry + secret[first + i];
    power += entry_power(input.lwe + first, entry, shape);
  }
  return power;
}

/* sum += factor * X^power * polynomials, for a list of them. */
static void add_all_turned(fraction *sum, const fraction *polynomials, size_t word_count,
                           uint64_t factor, size_t power, size_t size) {
  for (size_t first = 0; first < word_count; first += size)
    reference_add_turned(sum + first, polynomials + first, factor, power, size);
}

/* sum += ggsw ⊡ glwe, by schoolbook products. */
static void add_external_product(fraction *sum, const fraction *ggsw, const fraction *glwe,
                                 const sable_bootstrap_shape *shape) {
  const size_t size = shape->polynomial_size;
  const size_t row_count = shape->glwe_dimension + 1;
  for (size_t i = 0; i < glwe_words(shape); i++) {
    int64_t digits[MAX_LEVEL_COUNT];
    reference_decompose(digits, glwe[i], shape->decomposition);
    for (size_t level = 0; level < shape->decomposition.level_count; level++) {
      const fraction *row = ggsw + (level * row_count + i / size) * glwe_words(shape);
      if (digits[level] != 0)
        add_all_turned(sum, row, glwe_words(shape), (uint64_t)digits[level], i % size, size);
    }
  }
}

static void classic_step(fraction *accumulator, const fraction *mask_word, const fraction *ggsw,
                         const sable_bootstrap_shape *shape) {
  const size_t size = shape->polynomial_size;
  fraction *difference = zeroed(glwe_words(shape), sizeof *difference);
  add_all_turned(difference, accumulator, glwe_words(shape), 1, switch_modulus(*mask_word, shape),
                 size);
  add_all_turned(difference, accumulator, glwe_words(shape), UINT64_MAX, 0, size);
  add_external_product(accumulator, ggsw, difference, shape);
  free(difference);
}

static void multi_bit_step(fraction *accumulator, const fraction *group, const fraction *entries,
                           const sable_bootstrap_shape *shape) {
  fraction *ggsw = zeroed(ggsw_words(shape), sizeof *ggsw);
  fraction *product = zeroed(glwe_words(shape), sizeof *product);
  for (size_t entry = 0; entry < (size_t)1 << shape->group_size; entry++)
    add_all_turned(ggsw, entries + entry * ggsw_words(shape), ggsw_words(shape), 1,
                   entry_power(group, entry, shape), shape->polynomial_size);
  add_external_product(product, ggsw, accumulator, shape);
  memcpy(accumulator, product, glwe_words(shape) * sizeof *product);
  free(product);
  free(ggsw);
}

void reference_blind_rotate(fraction *accumulator, const fraction *table, rotation_input input,
                            const fraction *key, const sable_bootstrap_shape *shape) {
  const size_t size = shape->polynomial_size;
  memset(accumulator, 0, glwe_words(shape) * sizeof *accumulator);
  reference_add_turned(accumulator + shape->glwe_dimension * size, table, 1,
                       body_power(input, shape), size);
  for (size_t step = 0; step < shape->input_dimension / shape->group_size; step++) {
    const fraction *group = input.lwe + step * shape->group_size;
    if (shape->group_size == 1)
      classic_step(accumulator, group, key + step * ggsw_words(shape), shape);
    else
      multi_bit_step(accumulator, group, key + (step << shape->group_size) * ggsw_words(shape),
                     shape);
  }
}

void reference_extract(fraction *lwe, const fraction *glwe, size_t coefficient,
                       const sable_bootstrap_shape *shape) {
  const size_t size = shape->polynomial_size;
  const size_t dimension = shape->glwe_dimension * size;
  for (size_t first = 0; first < dimension; first += size)
    for (size_t i = 0; i < size; i++)
      lwe[first + i] =
          i <= coefficient ? glwe[first + coefficient - i] : -glwe[first + size + coefficient - i];
  lwe[dimension] = glwe[dimension + coefficient];
}
