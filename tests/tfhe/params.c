/* Which parameters are accepted, what they are called, and the failure rates of published sets. */
#include <math.h>
#include <string.h>

#include "support/tfhe_fixture.h"

/* The default set with one change is refused. */
#define expect_refusal(change, status, words)                                                      \
  do {                                                                                             \
    sable_tfhe_params params = named_params("default");                                            \
    (change);                                                                                      \
    assert_refused(sable_tfhe_params_check(&params), status, words);                               \
  } while (0)

static void named_sets_know_their_names(void **state) {
  (void)state;
  size_t count = 0;
  for (; sable_tfhe_params_name_at(count); count++) {
    const char *name = sable_tfhe_params_name_at(count);
    const sable_tfhe_params params = named_params(name);
    const sable_tfhe_params_info info = params_info(&params);
    assert_ok(sable_tfhe_params_check(&params));
    assert_string_equal(info.name, name);
    assert_int_equal(info.insecure, strstr(name, "insecure") != NULL);
    assert_int_equal(params.allow_insecure, info.insecure);
    assert_true(info.log2_failure <= (info.insecure ? -60 : -128));
    print_message("  %s fails with 2^%.1f\n", name, info.log2_failure);
  }
  assert_int_equal(count, 10);
  sable_tfhe_params params = named_params("default");
  assert_int_equal(params_info(&params).block_size, 2049 * 8);
  assert_int_equal(params_info(&params).server_key_size, 230 * 16 * 2 * 2048 * 8 + 2048 * 5 * 4);
  assert_refused(sable_tfhe_params_named(&params, "fast"), SABLE_ERROR_ARGUMENT, "use default");
}

static void other_sets_are_custom(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("default");
  params.allow_insecure = true;
  params.lwe_noise.deviation = -0.0;
  assert_string_equal(params_info(&params).name, "default");
  params.max_norm = 4;
  assert_string_equal(params_info(&params).name, "custom");
  params.lwe_noise.bound_log = 44;
  assert_string_equal(params_info(&params).name, "insecure-custom");
  assert_ok(sable_tfhe_params_check(&params));
}

static void invalid_values_are_named(void **state) {
  (void)state;
  const sable_status invalid = SABLE_ERROR_ARGUMENT;
  expect_refusal(params.struct_size = 0, invalid, "struct_size");
  expect_refusal(params.message_bits = 0, invalid, "message_bits is 0");
  expect_refusal(params.message_bits = 40, invalid, "message_bits is 40");
  expect_refusal(params.max_norm = 0, invalid, "max_norm is 0");
  expect_refusal(params.word_bits = 48, invalid, "word_bits");
  expect_refusal(params.keyswitch_bits = 0, invalid, "keyswitch_bits");
  expect_refusal((params.word_bits = 32, params.keyswitch_bits = 64), invalid,
                 "keyswitch_bits is 64");
  expect_refusal(params.lwe_dimension = 0, invalid, "lwe_dimension is 0");
  expect_refusal(params.lwe_dimension = 921, invalid, "lwe_dimension is 921");
  expect_refusal(params.glwe_dimension = 5, invalid, "glwe_dimension is 5");
  expect_refusal(params.polynomial_size = 3000, invalid, "polynomial_size is 3000");
  expect_refusal((params.polynomial_size = 256, params.message_bits = 8), invalid, "needs 512");
  expect_refusal(params.group_size = 0, invalid, "group_size is 0");
  expect_refusal(params.centred = true, invalid, "centred");
  expect_refusal(params.under_small_key = true, invalid, "keyswitch_bits of 64");
  expect_refusal(params.log2_failure_bound = 64, invalid, "log2_failure_bound is 64");
  expect_refusal(params.bootstrap.level_count = 3, invalid, "bootstrap: base_log * level_count");
  expect_refusal(params.keyswitch.base_log = 7, invalid, "keyswitch: base_log * level_count");
  expect_refusal(params.lwe_noise.bound_log = 32, invalid, "lwe_noise.bound_log is 32");
  expect_refusal(params.glwe_noise.bound_log = 63, invalid, "glwe_noise.bound_log is 63");
  expect_refusal(params.glwe_noise.bound_log = 0, invalid, "exactly one");
  expect_refusal(params.glwe_noise.deviation = 1e-9, invalid, "exactly one");
  expect_refusal(params.glwe_noise = (sable_tfhe_noise){.deviation = NAN}, invalid, "deviation");
  expect_refusal(params.glwe_noise = (sable_tfhe_noise){.deviation = 1e-3}, invalid, "deviation");
}

static void weak_sets_need_the_opt_in(void **state) {
  (void)state;
  const sable_status weak = SABLE_ERROR_INSECURE;
  expect_refusal(params.lwe_dimension = 756, weak, "lwe_dimension is 756");
  expect_refusal(params.lwe_dimension = 916, weak, "lwe_noise has");
  expect_refusal(params.lwe_noise.bound_log = 44, weak, "lwe_noise has");
  expect_refusal(params.glwe_noise.bound_log = 16, weak, "glwe_noise has");
  expect_refusal(params.polynomial_size = 512, weak, "polynomial_size is 512");
  expect_refusal(params.message_bits = 5, weak, "would fail");
  expect_refusal((params.message_bits = 5, params.log2_failure_bound = -10), weak, "would fail");
  /* Enough for its dimension as a fraction of the torus, but only a unit or two of its words. */
  expect_refusal((params.lwe_dimension = 2048, params.lwe_noise.bound_log = 33), weak, "lwe_noise");

  sable_tfhe_params params = named_params("insecure-test");
  params.allow_insecure = false;
  sable_secret_key *key = NULL;
  assert_refused(sable_tfhe_secret_key_generate(&key, &params), weak, "allow_insecure");
  assert_null(key);
}

static void a_higher_failure_rate_must_be_stated(void **state) {
  (void)state;
  expect_refusal(params.log2_failure_bound = -200, SABLE_ERROR_NOISE, "above 2^-200");
  sable_tfhe_params params = named_params("default");
  params.max_norm = 12;
  assert_refused(sable_tfhe_params_check(&params), SABLE_ERROR_NOISE, "log2_failure_bound");
  params.log2_failure_bound = -80;
  assert_string_equal(params_info(&params).name, "custom");

  sable_secret_key *key = NULL;
  assert_ok(sable_tfhe_secret_key_generate(&key, &params));
  assert_ok(sable_secret_key_save(key, test_path("secret.key"), false));
  sable_secret_key_free(key);
  assert_ok(sable_secret_key_load(&key, test_path("secret.key")));
  assert_ok(sable_tfhe_secret_key_params(&params, key));
  sable_secret_key_free(key);
  assert_false(params.allow_insecure);
  assert_int_equal(params.log2_failure_bound, (int)ceil(params_info(&params).log2_failure));
  assert_ok(sable_tfhe_params_check(&params));
}

/* The sets of TFHE-rs 1.7, with the failure rates that it publishes. */
static const struct {
  uint32_t bits, norm, group_size, n, k, size, lwe_bound, glwe_bound;
  sable_decomposition bootstrap, keyswitch;
  double log2_failure;
} published[] = {
    {4, 5, 4, 920, 1, 2048, 45, 17, {22, 1}, {3, 5}, -134},
    {4, 5, 1, 918, 1, 2048, 45, 17, {23, 1}, {4, 4}, -129},
    {2, 3, 4, 760, 1, 2048, 49, 17, {22, 1}, {3, 4}, -145},
    {2, 3, 1, 879, 4, 512, 46, 17, {23, 1}, {5, 3}, -144},
    {4, 5, 3, 879, 1, 2048, 46, 17, {14, 2}, {2, 8}, -128},
    {6, 9, 1, 1077, 1, 8192, 41, 3, {15, 2}, {4, 5}, -129},
    {6, 9, 4, 1040, 1, 8192, 42, 3, {14, 2}, {3, 6}, -130},
    {8, 17, 1, 1117, 1, 65536, 40, 3, {11, 3}, {3, 7}, -141},
};

static void published_sets_come_out_near_their_rates(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof published / sizeof *published; i++) {
    const sable_tfhe_params params = {.struct_size = sizeof params,
                                      .message_bits = published[i].bits,
                                      .max_norm = published[i].norm,
                                      .word_bits = 64,
                                      .lwe_dimension = published[i].n,
                                      .glwe_dimension = published[i].k,
                                      .polynomial_size = published[i].size,
                                      .group_size = published[i].group_size,
                                      .keyswitch_bits = 64,
                                      .lwe_noise.bound_log = published[i].lwe_bound,
                                      .glwe_noise.bound_log = published[i].glwe_bound,
                                      .bootstrap = published[i].bootstrap,
                                      .keyswitch = published[i].keyswitch,
                                      .centred = published[i].group_size == 1};
    const double rate = params_info(&params).log2_failure;
    print_message("  %u bits, groups of %u: modelled 2^%.1f, published 2^%.0f\n",
                  params.message_bits, params.group_size, rate, published[i].log2_failure);
    assert_true(fabs(rate / published[i].log2_failure - 1) < 0.05);
    if (rate <= -128)
      assert_ok(sable_tfhe_params_check(&params));
    else
      assert_refused(sable_tfhe_params_check(&params), SABLE_ERROR_NOISE, "would fail");
  }
}

/* Far past where erfc underflows. */
static void tiny_rates_stay_finite_and_ordered(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("default");
  double previous = 0;
  for (params.message_bits = 8; params.message_bits >= 1; params.message_bits--) {
    const double rate = params_info(&params).log2_failure;
    assert_true(isfinite(rate) && rate < previous);
    if (previous < -100)
      assert_true(rate > 4.1 * previous && rate < 3.8 * previous);
    previous = rate;
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(named_sets_know_their_names),
      cmocka_unit_test(other_sets_are_custom),
      cmocka_unit_test(invalid_values_are_named),
      cmocka_unit_test(weak_sets_need_the_opt_in),
      cmocka_unit_test(a_higher_failure_rate_must_be_stated),
      cmocka_unit_test(published_sets_come_out_near_their_rates),
      cmocka_unit_test(tiny_rates_stay_finite_and_ordered),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
