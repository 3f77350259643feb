#include "secret.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "device/torus_kernels.h"
#include "harness.h"

/* sum += factor * polynomial * P, where (P, Q) starts as (1, 1) and doubles in length to
 * (P + sign X^length Q, P - sign X^length Q). */
static void add_golay_product(fraction *sum, const fraction *polynomial, uint64_t factor,
                              uint64_t signs, size_t size) {
  fraction *p = zeroed(3 * size, sizeof *p);
  fraction *q = p + size;
  fraction *turned = q + size;
  memcpy(p, polynomial, size * sizeof *p);
  memcpy(q, polynomial, size * sizeof *q);
  for (size_t length = 1; length < size; length *= 2) {
    memset(turned, 0, size * sizeof *turned);
    reference_add_turned(turned, q, signs & length ? UINT64_MAX : 1, length, size);
    for (size_t i = 0; i < size; i++) {
      q[i] = p[i] - turned[i];
      p[i] += turned[i];
    }
  }
  reference_add_turned(sum, p, factor, 0, size);
  free(p);
}

void secret_add_product(fraction *sum, const fraction *polynomial, uint64_t factor,
                        const test_secret *secret, size_t row) {
  add_golay_product(sum, polynomial, factor, secret->signs[row], secret->shape.polynomial_size);
}

static void add_mask_product(fraction *sum, const fraction *masks, uint64_t factor,
                             const test_secret *secret) {
  const size_t size = secret->shape.polynomial_size;
  for (size_t row = 0; row < secret->shape.glwe_dimension; row++)
    secret_add_product(sum, masks + row * size, factor, secret, row);
}

test_secret secret_create(const sable_bootstrap_shape *shape) {
  const size_t size = shape->polynomial_size;
  test_secret secret = {.shape = *shape,
                        .input_bits = zeroed(shape->input_dimension, sizeof(uint64_t)),
                        .coefficients = zeroed(shape->glwe_dimension * size, sizeof(uint64_t))};
  /* Were all bits 0, nothing would turn. */
  secret.input_bits[0] = 1;
  for (size_t i = 1; i < shape->input_dimension; i++)
    secret.input_bits[i] = test_random() & 1;

  fraction *one = zeroed(size, sizeof *one);
  one[0] = 1;
  for (size_t row = 0; row < shape->glwe_dimension; row++) {
    secret.signs[row] = test_random();
    add_golay_product(secret.coefficients + row * size, one, 1, secret.signs[row], size);
  }
  free(one);
  return secret;
}

void secret_free(test_secret *secret) {
  free(secret->coefficients);
  free(secret->input_bits);
}

void secret_glwe_phase(fraction *phase, const fraction *glwe, const test_secret *secret) {
  const size_t size = secret->shape.polynomial_size;
  memcpy(phase, glwe + secret->shape.glwe_dimension * size, size * sizeof *phase);
  add_mask_product(phase, glwe, UINT64_MAX, secret);
}

void secret_encrypt_zero(fraction *glwe, const test_secret *secret) {
  const size_t size = secret->shape.polynomial_size;
  fraction *body = glwe + secret->shape.glwe_dimension * size;
  memset(body, 0, size * sizeof *body);
  add_mask_product(body, glwe, 1, secret);
}

/* The bit that GGSW number `index` of the key encrypts. */
static uint64_t ggsw_bit(const test_secret *secret, size_t index) {
  const uint32_t group_size = secret->shape.group_size;
  if (group_size == 1)
    return secret->input_bits[index];
  const uint64_t *group = secret->input_bits + (index >> group_size) * group_size;
  for (uint32_t i = 0; i < group_size; i++)
    if (group[i] != (index >> (group_size - 1 - i) & 1))
      return 0;
  return 1;
}

fraction *secret_bootstrap_key(size_t *count, const test_secret *secret, const sable_seed *seed) {
  const sable_bootstrap_shape *shape = &secret->shape;
  const size_t size = shape->polynomial_size;
  const size_t row_count = shape->glwe_dimension + 1;
  const uint32_t level_count = shape->decomposition.level_count;
  const size_t step_count = shape->input_dimension / shape->group_size;
  const size_t ggsw_count = shape->group_size == 1 ? step_count : step_count << shape->group_size;
  *count = ggsw_count * level_count * row_count;

  fraction *key = zeroed(*count * row_count * size, sizeof *key);
  for (size_t number = 0; number < *count; number++) {
    fraction *masks = key + number * row_count * size;
    fraction *body = masks + shape->glwe_dimension * size;
    const size_t row = number % row_count;
    const uint32_t level = (uint32_t)(number / row_count % level_count);
    const fraction message = ggsw_bit(secret, number / row_count / level_count) *
                             level_weight(shape->decomposition, level);
    reference_mask(masks, shape->glwe_dimension * size, shape->word_bits, seed, number);
    secret_encrypt_zero(masks, secret);
    if (row == shape->glwe_dimension)
      body[0] += message;
    else
      reference_add_turned(body, secret->coefficients + row * size, -message, 0, size);
  }
  return key;
}

fraction phase_tolerance(const sable_bootstrap_shape *shape) {
  const int base_log = (int)shape->decomposition.base_log;
  const int level_count = (int)shape->decomposition.level_count;
  const double product_count = (double)sbl_bootstrap_entry_count(shape) * level_count *
                               (shape->glwe_dimension + 1) * shape->polynomial_size;
  const double rounding =
      (ldexp(1, -2 * base_log * level_count) + ldexp(1, -2 * (int)shape->word_bits)) / 12;
  const double fft = 64 * 0x1p-106 * product_count * ldexp(1, 2 * base_log) / 144;
  const double secret_weight = 1.0 + shape->glwe_dimension * shape->polynomial_size;
  const double variance = 2.0 * sbl_bootstrap_step_count(shape) * secret_weight * (rounding + fft);
  const double tolerance = 8 * sqrt(variance);
  assert_true(tolerance < 0x1p-4);
  return (fraction)ldexp(tolerance, 64);
}
