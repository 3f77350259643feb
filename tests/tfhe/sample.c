/* The samplers against their exact distributions, within six standard errors. */
#include <math.h>

#include "support/check.h"
#include "tfhe/sample.h"

enum { COUNT = 1000003 };
static uint64_t samples[COUNT];

static void expect_share(size_t hits, double probability) {
  const double expected = COUNT * probability;
  if (fabs((double)hits - expected) > 6 * sqrt(expected * (1 - probability)))
    fail_msg("%zu hits, where %.1f were expected", hits, expected);
}

static size_t count_between(int64_t least, int64_t most) {
  size_t hits = 0;
  for (size_t i = 0; i < COUNT; i++)
    hits += (int64_t)samples[i] >= least && (int64_t)samples[i] <= most;
  return hits;
}

static void bits_are_fair(void **state) {
  (void)state;
  uint8_t *bits = (uint8_t *)samples;
  assert_ok(sbl_sample_bits(bits, COUNT));
  size_t ones = 0;
  for (size_t i = 0; i < COUNT; i++) {
    assert_true(bits[i] <= 1);
    ones += bits[i];
  }
  expect_share(ones, 0.5);
}

static void t_uniform_has_half_weight_on_its_ends(void **state) {
  (void)state;
  assert_ok(sbl_sample_noise(samples, COUNT, (sable_tfhe_noise){.bound_log = 2}, 64));
  assert_int_equal(count_between(-4, 4), COUNT);
  for (int64_t value = -4; value <= 4; value++)
    expect_share(count_between(value, value), value == -4 || value == 4 ? 1.0 / 16 : 1.0 / 8);
}

static double normal_tail(double x) {
  return erfc(x / M_SQRT2) / 2;
}

static void narrow_gaussian_is_the_rounded_normal(void **state) {
  (void)state;
  assert_ok(sbl_sample_noise(samples, COUNT, (sable_tfhe_noise){.deviation = 0x4p-32}, 32));
  for (int64_t value = -14; value <= 14; value++)
    expect_share(count_between(value, value),
                 normal_tail(((double)value - 0.5) / 4) - normal_tail(((double)value + 0.5) / 4));
}

static void wide_gaussian_has_its_tails_and_its_low_bits(void **state) {
  (void)state;
  const int64_t deviation = (int64_t)1 << 49;
  assert_ok(sbl_sample_noise(samples, COUNT, (sable_tfhe_noise){.deviation = 0x1p-15}, 64));
  for (int64_t halves = 0; halves <= 7; halves++) {
    const double tail = normal_tail((double)halves / 2);
    expect_share(count_between(halves * deviation / 2, INT64_MAX), tail);
    expect_share(count_between(INT64_MIN, -halves * deviation / 2), tail);
  }
  size_t odd = 0;
  for (size_t i = 0; i < COUNT; i++)
    odd += samples[i] & 1;
  expect_share(odd, 0.5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bits_are_fair),
      cmocka_unit_test(t_uniform_has_half_weight_on_its_ends),
      cmocka_unit_test(narrow_gaussian_is_the_rounded_normal),
      cmocka_unit_test(wide_gaussian_has_its_tails_and_its_low_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
