/* Products of polynomials, word for word. Where the schoolbook method would be slow, the right
 * operand has a form whose exact product is quick: a Golay sequence, or a constant one. */
#include <stdlib.h>

#include "harness.h"
#include "operations.h"
#include "secret.h"

typedef struct trial {
  uint32_t word_bits;
  uint32_t size;
  uint32_t right_bits;
  size_t right_count;
  size_t count;
} trial;

/* `right` holds integers. */
static void check_products(const fraction *left, const uint64_t *right, const fraction *expected,
                           trial of, const char *kind) {
  begin_case("%zu products of N=%u, %u bits, by %zu %s polynomials of %u bits", of.count, of.size,
             of.word_bits, of.right_count, kind, of.right_bits);
  const size_t right_words = of.right_count * of.size;
  fraction *factors = zeroed(right_words, sizeof *factors);
  for (size_t i = 0; i < right_words; i++)
    factors[i] = right[i] * unit(of.word_bits);
  guarded lefts = guarded_input(left, of.count * of.size, of.word_bits);
  guarded rights = guarded_input(factors, right_words, of.word_bits);
  guarded out = guarded_output(of.count * of.size, of.word_bits);
  expect_done(sable_torus_multiply(test_stream, out.buffer, lefts.buffer, rights.buffer,
                                   of.right_count, of.right_bits, of.word_bits, of.size, of.count));
  guarded_expect(&out, "out", expected, of.size);
  guarded_expect(&rights, "right", factors, of.size);
  guarded_expect(&lefts, "left", left, of.size);
  free(factors);
}

static uint64_t largest_factor(trial of) {
  return UINT64_MAX >> (64 - (of.right_bits ? of.right_bits : of.word_bits));
}

static void check_random(trial of) {
  fraction *left = random_fractions(of.count * of.size, of.word_bits, 16);
  uint64_t *right = zeroed(of.right_count * of.size, sizeof *right);
  for (size_t i = 0; i < of.right_count * of.size; i++) {
    const uint64_t magnitude = (i % 5 == 0 ? UINT64_MAX : test_random()) & largest_factor(of);
    right[i] = test_random() & 1 ? magnitude : -magnitude;
  }
  fraction *expected = zeroed(of.count * of.size, sizeof *expected);
  for (size_t i = 0; i < of.count; i++)
    reference_add_product(expected + i * of.size, left + i * of.size,
                          right + i % of.right_count * of.size, of.size);
  check_products(left, right, expected, of, "random");
  free(expected);
  free(right);
  free(left);
}

static void random_products_are_exact(void **state) {
  (void)state;
  for (uint32_t bits = 32; bits <= 64; bits *= 2) {
    check_random((trial){bits, 256, 0, 133, 133});
    check_random((trial){bits, 256, 0, 1, 67});
    check_random((trial){bits, 512, 0, 3, 17});
    check_random((trial){bits, 1024, 0, 5, 3});
    check_random((trial){bits, 2048, 0, 1, 1});
    for (uint32_t right_bits = 1; right_bits <= bits; right_bits++)
      check_random((trial){bits, 256, right_bits, 2, 3});
  }
  assert_no_faults();
}

static void check_golay(trial of) {
  const sable_bootstrap_shape shape = {
      .input_dimension = 1, .glwe_dimension = 1, .polynomial_size = of.size};
  test_secret secret = secret_create(&shape);
  const uint64_t factor = (test_random() | 1) & largest_factor(of);
  fraction *left = random_fractions(of.count * of.size, of.word_bits, 16);
  fraction *expected = zeroed(of.count * of.size, sizeof *expected);
  for (size_t i = 0; i < of.count; i++)
    secret_add_product(expected + i * of.size, left + i * of.size, factor, &secret, 0);
  for (size_t i = 0; i < of.size; i++)
    secret.coefficients[i] *= factor;
  check_products(left, secret.coefficients, expected, of, "Golay");
  free(expected);
  free(left);
  secret_free(&secret);
}

static void every_size_multiplies(void **state) {
  (void)state;
  for (uint32_t size = 256; size <= 65536; size *= 2)
    for (uint32_t bits = 32; bits <= 64; bits *= 2) {
      check_golay((trial){bits, size, 0, 1, 3});
      check_golay((trial){bits, size, 1, 1, 1});
    }
  assert_no_faults();
}

/* An integer whose signed limbs of this width are all as large as they can be. */
static uint64_t largest_limbs(uint32_t limb_bits) {
  uint64_t value = 0;
  for (uint32_t bit = limb_bits - 1; bit < 64; bit += limb_bits)
    value -= UINT64_C(1) << bit;
  return value;
}

/* Equal coefficients give the largest sums, and so the largest errors of the FFT. Item i is the
 * worst case for limbs of `narrowest` + i bits. */
static void check_extremes(trial of, uint32_t narrowest) {
  fraction *left = zeroed(of.count * of.size, sizeof *left);
  uint64_t *right = zeroed(of.count * of.size, sizeof *right);
  fraction *expected = zeroed(of.count * of.size, sizeof *expected);
  for (size_t i = 0; i < of.count * of.size; i++) {
    const uint64_t value = largest_limbs(narrowest + (uint32_t)(i / of.size));
    left[i] = value * unit(of.word_bits);
    right[i] = of.right_bits ? largest_factor(of) : value;
    expected[i] = left[i] * right[i] * (2 * (i % of.size + 1) - of.size);
  }
  check_products(left, right, expected, of, "constant");
  free(expected);
  free(right);
  free(left);
}

static void the_largest_limbs_still_round_right(void **state) {
  (void)state;
  for (uint32_t bits = 32; bits <= 64; bits *= 2) {
    check_extremes((trial){bits, 256, 0, 23, 23}, 10);
    check_extremes((trial){bits, 4096, 0, 7, 7}, 11);
    check_extremes((trial){bits, 65536, 0, 3, 3}, 11);
    check_extremes((trial){bits, 65536, 13, 1, 1}, 16);
    for (uint32_t right_bits = 2; right_bits < 32; right_bits += 4)
      check_extremes((trial){bits, 2048, right_bits, 25, 25}, 8);
  }
  assert_no_faults();
}

static void products_fit_a_small_budget(void **state) {
  (void)state;
  sable_stream_set_budget(test_stream, 1);
  check_random((trial){64, 256, 0, 3, 7});
  sable_stream_set_budget(test_stream, 200000);
  check_random((trial){64, 256, 0, 5, 67});
  check_random((trial){32, 256, 9, 67, 67});
  check_golay((trial){64, 32768, 0, 1, 3});
  assert_no_faults();
}

int run_multiply_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_products_are_exact),
      cmocka_unit_test(every_size_multiplies),
      cmocka_unit_test(the_largest_limbs_still_round_right),
      cmocka_unit_test(products_fit_a_small_budget),
  };
  return cmocka_run_group_tests_name("multiply", tests, NULL, NULL);
}
