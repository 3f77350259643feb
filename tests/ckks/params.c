/* Choosing parameters, and setting them by hand. */
#include <math.h>

#include "rlwe/context.h"
#include "sable/ckks.h"
#include "support/check.h"

static sable_rlwe_params params;
static sable_ckks_settings settings;

static sable_status choose(sable_ckks_needs needs) {
  needs.struct_size = sizeof needs;
  params = (sable_rlwe_params){.struct_size = sizeof params};
  settings = (sable_ckks_settings){.struct_size = sizeof settings};
  const sable_status status = sable_ckks_params_choose(&params, &needs);
  if (status == SABLE_OK)
    assert_ok(sable_ckks_settings_of(&settings, &params));
  return status;
}

static double level_bits(uint32_t level) {
  return sbl_rlwe_prime_bits(&params, params.levels[level].first_prime,
                             params.levels[level].prime_count);
}

static void check_chain(uint32_t depth, double scale_bits) {
  assert_ok(sable_rlwe_params_check(&params));
  assert_false(params.allow_insecure);
  assert_int_equal(params.level_count, depth + 1);
  for (uint32_t level = 1; level <= depth; level++) {
    const double bits = log2(settings.scales[level]);
    const double rescaled = 2 * bits - (level_bits(level) - level_bits(level - 1));
    assert_true(fabs(bits - scale_bits) <= 0.9);
    assert_true(fabs(rescaled - log2(settings.scales[level - 1])) < 1e-9);
  }
}

static void scales_do_not_drift(void **state) {
  (void)state;
  static const uint32_t scales[] = {28, 30, 33, 36, 40, 50, 60, 75, 90, 120};
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits += 32)
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++)
      for (uint32_t depth = 0; depth <= 12; depth += 1 + depth / 2) {
        assert_ok(choose(
            (sable_ckks_needs){.depth = depth, .scale_bits = scales[i], .word_bits = word_bits}));
        check_chain(depth, scales[i]);
      }
  assert_ok(choose((sable_ckks_needs){.depth = 55, .scale_bits = 40}));
  check_chain(55, 40);
}

static void scale_40_takes_four_limbs_for_three_levels(void **state) {
  (void)state;
  assert_ok(choose((sable_ckks_needs){.depth = 15, .scale_bits = 40}));
  assert_int_equal(params.polynomial_size, 1 << 15);
  for (uint32_t level = 3; level <= 15; level++)
    assert_int_equal(params.levels[level].prime_count, params.levels[level - 3].prime_count + 4);
  assert_ok(choose((sable_ckks_needs){.depth = 15, .scale_bits = 40, .word_bits = 64}));
  assert_int_equal(params.modulus_count, 16);
}

static void the_ring_is_the_smallest_that_is_secure(void **state) {
  (void)state;
  for (uint32_t depth = 0; depth <= 20; depth += 1 + depth / 2) {
    sable_ckks_needs needs = {.depth = depth};
    assert_ok(choose(needs));
    print_message("depth %2u: N = %u, scale 2^%.0f, %u + %u primes in digits of %u\n", depth,
                  params.polynomial_size, log2(settings.scales[0]), params.modulus_count,
                  params.special_count, params.digit_size);
    check_chain(depth, log2(settings.scales[0]));
    needs.polynomial_size = params.polynomial_size / 2;
    assert_refused(choose(needs), SABLE_ERROR_INSECURE, "raise `polynomial_size`");
  }
  assert_ok(choose((sable_ckks_needs){.slot_count = 20000}));
  assert_int_equal(params.polynomial_size, 1 << 16);
}

static void level_0_holds_the_results(void **state) {
  (void)state;
  assert_ok(choose((sable_ckks_needs){.depth = 2, .magnitude = 100, .term_count = 1000}));
  assert_true(level_bits(0) > log2(2e11 * settings.scales[0]));
  const double worst_case_bits = level_bits(2);
  assert_ok(choose((sable_ckks_needs){.depth = 2, .magnitude = 100, .result_magnitude = 500}));
  assert_true(level_bits(0) > log2(1000 * settings.scales[0]));
  assert_true(level_bits(2) < worst_case_bits - 50);
  assert_true(settings.magnitude == 100 && settings.promise == 0);
}

static void unstated_room_grows_where_that_is_free(void **state) {
  (void)state;
  assert_ok(choose((sable_ckks_needs){.depth = 3, .result_magnitude = 1}));
  const sable_rlwe_params tight = params;
  assert_ok(choose((sable_ckks_needs){.depth = 3}));
  assert_true(level_bits(0) > log2(16 * settings.scales[0]));
  assert_int_equal(params.polynomial_size, tight.polynomial_size);
  assert_int_equal(params.modulus_count, tight.modulus_count);
  assert_int_equal(params.digit_size, tight.digit_size);
}

static void impossible_needs_are_refused(void **state) {
  (void)state;
  assert_refused(choose((sable_ckks_needs){.depth = 100}), SABLE_ERROR_INSECURE, "depth 100");
  assert_refused(choose((sable_ckks_needs){.precision_bits = UINT32_MAX}), SABLE_ERROR_INSECURE,
                 "precision");
  assert_refused(choose((sable_ckks_needs){.depth = 128}), SABLE_ERROR_ARGUMENT, "at most 127");
  assert_refused(choose((sable_ckks_needs){.depth = 12, .magnitude = 2}), SABLE_ERROR_ARGUMENT,
                 "result_magnitude");
  assert_refused(choose((sable_ckks_needs){.magnitude = NAN}), SABLE_ERROR_ARGUMENT, "finite");
  assert_refused(choose((sable_ckks_needs){.magnitude = -1}), SABLE_ERROR_ARGUMENT, "positive");
  assert_refused(choose((sable_ckks_needs){.stays_small = true}), SABLE_ERROR_ARGUMENT,
                 "result_magnitude");
  assert_refused(choose((sable_ckks_needs){.scale_bits = 5}), SABLE_ERROR_ARGUMENT, "scale_bits");
  assert_refused(choose((sable_ckks_needs){.word_bits = 16}), SABLE_ERROR_ARGUMENT, "32 or 64");
  assert_refused(choose((sable_ckks_needs){.polynomial_size = 3000}), SABLE_ERROR_ARGUMENT,
                 "power of two");
  assert_refused(choose((sable_ckks_needs){.slot_count = 70000}), SABLE_ERROR_ARGUMENT, "batch");
  assert_refused(choose((sable_ckks_needs){.depth = 30, .scale_bits = 20}), SABLE_ERROR_ARGUMENT,
                 "too few primes");
  assert_refused(choose((sable_ckks_needs){.depth = 2, .polynomial_size = 2048, .digit_size = 1}),
                 SABLE_ERROR_INSECURE, "N = 2048");
}

static void bad_settings_are_refused(void **state) {
  (void)state;
  assert_ok(choose((sable_ckks_needs){.depth = 2}));
  sable_ckks_settings bad = settings;
  bad.scales[0] = 0;
  assert_refused(sable_ckks_params_complete(&params, &bad), SABLE_ERROR_ARGUMENT,
                 "scale of level 0");
  bad = settings;
  bad.promise = 0.5;
  assert_refused(sable_ckks_params_complete(&params, &bad), SABLE_ERROR_ARGUMENT, "promise");
  bad.magnitude = 0;
  assert_refused(sable_ckks_params_complete(&params, &bad), SABLE_ERROR_ARGUMENT, "magnitude");
  params.scheme_size = 0;
  assert_refused(sable_rlwe_params_check(&params), SABLE_ERROR_ARGUMENT,
                 "sable_ckks_params_complete");
  params.levels[1] = params.levels[0];
  assert_refused(sable_ckks_params_complete(&params, &settings), SABLE_ERROR_ARGUMENT, "level 1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(scales_do_not_drift),
      cmocka_unit_test(scale_40_takes_four_limbs_for_three_levels),
      cmocka_unit_test(the_ring_is_the_smallest_that_is_secure),
      cmocka_unit_test(level_0_holds_the_results),
      cmocka_unit_test(unstated_room_grows_where_that_is_free),
      cmocka_unit_test(impossible_needs_are_refused),
      cmocka_unit_test(bad_settings_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
