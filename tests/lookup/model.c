/* What the noise model derives for wide lookups, and that its bound on tails is one. */
#include <math.h>

#include "base/size.h"
#include "rig.h"
#include "tfhe/wide_set.h"

static sbl_wide_set derived(const char *name) {
  const sable_tfhe_params params = named_params(name);
  sbl_tfhe_set base;
  sbl_wide_set wide;
  assert_ok(sbl_tfhe_set_create(&base, &params));
  assert_ok(sbl_wide_set_derive(&wide, &base));
  return wide;
}

static void assert_decomposition(sable_decomposition actual, uint32_t base_log, uint32_t levels) {
  assert_int_equal(actual.base_log, base_log);
  assert_int_equal(actual.level_count, levels);
}

static void the_default_set_is_as_documented(void **state) {
  (void)state;
  sable_lookup_info info = {.struct_size = sizeof info};
  assert_ok(sable_lookup_describe(&info, NULL));
  assert_decomposition(info.bootstrap, 15, 2);
  assert_decomposition(info.packing, 16, 2);
  assert_decomposition(info.selector, 6, 2);
  assert_int_equal(info.key_size, (230 * 16 * 4 + 2049 * 4) * 2048 * 8);
}

/* Of a 16-bit lookup, for the best of all bases. */
static double least_noise(const sbl_wide_set *wide, uint32_t selector_levels) {
  double least = INFINITY;
  for (uint32_t base_log = 1; base_log * selector_levels < 64 && base_log <= 30; base_log++)
    least = fmin(
        least, sbl_selected_bit_noise(wide, (sable_decomposition){base_log, selector_levels}, 16));
  return least;
}

static bool keeps_the_promise(const sbl_wide_set *wide) {
  return SBL_PROMISED_XOR_COUNT * least_noise(wide, SBL_MAX_SELECTOR_LEVELS) <= 1;
}

static void check_cheapest(const char *name) {
  const sbl_wide_set wide = derived(name);
  sable_ggsw_shape shape;
  assert_ok(sbl_wide_choose_selectors(&shape, &wide, 16, 1));
  const sable_decomposition selector = shape.decomposition;
  print_message("%s: bootstrap %ux%u, packing %ux%u, selectors %ux%u, noise %.3f\n", name,
                wide.rotation.base_log, wide.rotation.level_count, wide.packing.base_log,
                wide.packing.level_count, selector.base_log, selector.level_count,
                sbl_selected_bit_noise(&wide, selector, 16));
  assert_true(keeps_the_promise(&wide));
  assert_true(sbl_selected_bit_noise(&wide, selector, 16) <= 1);
  assert_true(selector.level_count == 1 || least_noise(&wide, selector.level_count - 1) > 1);
  for (uint32_t base_log = 1; base_log <= 30; base_log++) {
    sbl_wide_set cheaper = wide;
    cheaper.rotation = (sable_decomposition){base_log, wide.rotation.level_count - 1};
    assert_true(cheaper.rotation.level_count == 0 || !keeps_the_promise(&cheaper));
    cheaper = wide;
    cheaper.packing = (sable_decomposition){base_log, wide.packing.level_count - 1};
    assert_true(cheaper.packing.level_count == 0 || !keeps_the_promise(&cheaper));
  }
}

static void derived_sets_meet_the_bound_and_cheaper_ones_do_not(void **state) {
  (void)state;
  const char *const names[] = {"default", "4bit-classic", "4bit-group3", "insecure-test"};
  for (size_t i = 0; i < SBL_COUNT_OF(names); i++)
    check_cheapest(names[i]);
}

static void selectors_follow_the_width_and_the_xor_count(void **state) {
  (void)state;
  const sbl_wide_set wide = derived("default");
  sable_ggsw_shape shape;
  for (uint32_t bits = 1; bits <= 16; bits++)
    for (uint32_t xor_count = 1; xor_count <= SBL_PROMISED_XOR_COUNT; xor_count++) {
      assert_ok(sbl_wide_choose_selectors(&shape, &wide, bits, xor_count));
      assert_true(xor_count * sbl_selected_bit_noise(&wide, shape.decomposition, bits) <= 1);
    }
  assert_ok(sbl_wide_choose_selectors(&shape, &wide, 8, 4));
  assert_decomposition(shape.decomposition, 4, 4);
  assert_refused(sbl_wide_choose_selectors(&shape, &wide, 16, 100), SABLE_ERROR_NOISE, "at most");
}

static void other_sets_are_refused(void **state) {
  (void)state;
  sable_lookup_info info = {.struct_size = sizeof info};
  const char *const names[] = {"2bit", "6bit", "8bit", "boolean"};
  for (size_t i = 0; i < SBL_COUNT_OF(names); i++) {
    const sable_tfhe_params params = named_params(names[i]);
    assert_refused(sable_lookup_describe(&info, &params), SABLE_ERROR_UNSUPPORTED,
                   "4 message bits");
  }
  sable_tfhe_params noisy = named_params("insecure-test");
  noisy.glwe_noise.bound_log = 40;
  assert_refused(sable_lookup_describe(&info, &noisy), SABLE_ERROR_UNSUPPORTED, "too noisy");
}

/* Given one factor of the product, the error is Gaussian. This integrates over that factor. */
static double log2_tail(double gaussian, double product, double reach) {
  const double step = 0.001;
  double sum = 0;
  for (int i = 0; i < 30000; i++) {
    const double factor = (i + 0.5) * step;
    sum +=
        exp(-factor * factor / 2) * erfc(reach / sqrt(2 * (gaussian + product * factor * factor)));
  }
  return log2(2 * sum * step / sqrt(2 * M_PI));
}

static void the_reach_bounds_the_true_tail_closely(void **state) {
  (void)state;
  for (int ratio_log = -16; ratio_log <= 16; ratio_log++) {
    const double product = ldexp(1, ratio_log);
    const double reach = sbl_noise_reach(1, product);
    assert_true(log2_tail(1, product, reach) <= -128);
    assert_true(log2_tail(1, product, 0.9 * reach) > -128);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_default_set_is_as_documented),
      cmocka_unit_test(derived_sets_meet_the_bound_and_cheaper_ones_do_not),
      cmocka_unit_test(selectors_follow_the_width_and_the_xor_count),
      cmocka_unit_test(other_sets_are_refused),
      cmocka_unit_test(the_reach_bounds_the_true_tail_closely),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
