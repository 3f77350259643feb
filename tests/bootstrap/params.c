/* The chains that can bootstrap, and the sine in the clear. */
#include <math.h>

#include "ckks/bootstrap/sine.h"
#include "support/check.h"

static sable_rlwe_params choose(sable_ckks_bootstrap_needs needs) {
  sable_rlwe_params params = {.struct_size = sizeof params};
  needs.struct_size = sizeof needs;
  assert_ok(sable_ckks_bootstrap_params_choose(&params, &needs));
  assert_ok(sable_rlwe_params_check(&params));
  return params;
}

static void check_user_levels(const sable_rlwe_params *params, uint32_t depth) {
  sable_ckks_settings settings = {.struct_size = sizeof settings};
  assert_ok(sable_ckks_settings_of(&settings, params));
  const uint32_t top_level = params->level_count - 1 - settings.reserved_levels;
  assert_int_equal(top_level, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL + depth);
  for (uint32_t level = 0; level <= top_level; level++)
    assert_true(fabs(log2(settings.scales[level]) - 40) < 1);
  const sable_rlwe_level raised = params->levels[params->level_count - 1];
  assert_int_equal(raised.prime_count, params->modulus_count);
}

static void the_named_set_is_secure_and_has_13_levels(void **state) {
  (void)state;
  sable_rlwe_params params = {.struct_size = sizeof params};
  assert_ok(sable_ckks_bootstrap_params_choose(&params, NULL));
  assert_int_equal(params.polynomial_size, 1 << 16);
  assert_false(params.allow_insecure);
  const double bits = sbl_rlwe_prime_bits(&params, 0, params.modulus_count + params.special_count);
  print_message("%u + %u primes in digits of %u, %.1f bits\n", params.modulus_count,
                params.special_count, params.digit_size, bits);
  assert_true(bits <= 1747);
  assert_true(params.modulus_count <= 3 * params.digit_size);
  check_user_levels(&params, 13);
}

static void every_depth_has_a_chain(void **state) {
  (void)state;
  for (uint32_t depth = 1; depth <= 30; depth += depth < 4 ? 1 : 13) {
    const sable_rlwe_params params = choose((sable_ckks_bootstrap_needs){.depth = depth});
    assert_int_equal(params.polynomial_size, depth < 30 ? 1 << 16 : 1 << 17);
    check_user_levels(&params, depth);
  }
}

/* 2^16 coefficients, two ends, and (1/2 + 2^-12)^33 / 33!, where 33! is 8.6833e36. */
static void failure_is_rarer_than_2_to_the_minus_128(void **state) {
  (void)state;
  const double expected = 17 + 33 * log2(0.5 + 0x1p-12) - log2(8.6833e36);
  assert_true(fabs(sbl_bootstrap_log2_failure(1 << 15) - expected) < 1e-3);
  assert_true(sbl_bootstrap_log2_failure(1 << 16) < -128);
}

/* Encrypted tests meet only the few wraps that are likely. */
static void the_sine_takes_every_wrap_away(void **state) {
  (void)state;
  const double range = 1.5;
  sable_ckks_function *sine = NULL;
  double fit_error = 0;
  assert_ok(sbl_bootstrap_sine_create(&sine, &fit_error, range));
  for (int wraps = -15; wraps <= 15; wraps++)
    for (int step = -17; step <= 17; step++) {
      const double message = step / 16.0;
      double value = (wraps + message / 4096 - SBL_BOOTSTRAP_SINE_SHIFT) / SBL_BOOTSTRAP_SINE_WIDTH;
      assert_ok(sable_ckks_function_values(&value, sine, &value, 1));
      const double error = fabs(value / range - message);
      assert_true(error <= fit_error + sbl_bootstrap_sine_bend(fabs(message)));
      assert_true(error < (fabs(message) <= 1 ? 0x1p-22 : 0x1p-21));
    }
  sable_ckks_function_free(sine);
}

#define assert_needs_refused(status, words, ...)                                                   \
  assert_refused(                                                                                  \
      sable_ckks_bootstrap_params_choose(                                                          \
          &(sable_rlwe_params){.struct_size = sizeof(sable_rlwe_params)},                          \
          &(sable_ckks_bootstrap_needs){sizeof(sable_ckks_bootstrap_needs), __VA_ARGS__}),         \
      status, words)

static void bad_needs_are_refused(void **state) {
  (void)state;
  assert_needs_refused(SABLE_ERROR_INSECURE, "raise `polynomial_size`", .polynomial_size = 1024);
  assert_needs_refused(SABLE_ERROR_INSECURE, "not secure", .depth = 1, .polynomial_size = 1 << 15);
  assert_needs_refused(SABLE_ERROR_INSECURE, "lower the depth", .depth = 80);
  assert_needs_refused(SABLE_ERROR_ARGUMENT, "at most 80", .depth = UINT32_MAX);
  assert_needs_refused(SABLE_ERROR_ARGUMENT, "power of two", .polynomial_size = 1000);
  assert_needs_refused(SABLE_ERROR_ARGUMENT, "magnitude", .magnitude = NAN);
  assert_needs_refused(SABLE_ERROR_ARGUMENT, "magnitude", .magnitude = -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_named_set_is_secure_and_has_13_levels),
      cmocka_unit_test(every_depth_has_a_chain),
      cmocka_unit_test(failure_is_rarer_than_2_to_the_minus_128),
      cmocka_unit_test(the_sine_takes_every_wrap_away),
      cmocka_unit_test(bad_needs_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
