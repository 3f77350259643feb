/* The noise model of wide lookups on a small set, with keys that make each term the largest in
 * turn. */
#include "base/status.h"
#include "measure.h"
#include "tfhe/wide_key.h"

static sable_status fill_parts(sbl_tfhe_server_key *key, const void *secret) {
  SBL_TRY(sbl_tfhe_part_row_of(SBL_TFHE_KEYSWITCH_PART)->feature->generate(key->parts, secret));
  return sbl_tfhe_wide_feature.generate(key->parts, secret);
}

static key_pair keys_with(sable_decomposition rotation, sable_decomposition packing) {
  sable_tfhe_params params = named_params("insecure-test");
  params.lwe_dimension = 64; /* so that the first step, which is quieter, counts for little */
  key_pair pair = {0};
  const sbl_tfhe_secret_key *secret = NULL;
  assert_ok(sable_tfhe_secret_key_generate(&pair.secret, &params));
  assert_ok(sbl_tfhe_secret_key_open(&secret, pair.secret));
  sbl_tfhe_key_plan plan = sbl_tfhe_least_plan(&secret->set, true);
  sbl_wide_key_design(plan.designs, &(sbl_wide_set){secret->set, rotation, packing});
  plan.seeded[SBL_TFHE_WIDE_ROTATION_PART] = plan.seeded[SBL_TFHE_WIDE_PACKING_PART] = true;
  assert_ok(sbl_tfhe_server_key_create(&pair.server, &pair.secret->common.owner, &secret->set,
                                       &plan, fill_parts, secret));
  return pair;
}

static size_t sample_count(void) {
#ifdef __SANITIZE_ADDRESS__
  return 150;
#else
  return test_on_cpu() ? 600 : 4096;
#endif
}

static void check_keys(sable_decomposition rotation, sable_decomposition packing) {
  const key_pair pair = keys_with(rotation, packing);
  const int wrong = measure_packing(pair, 2 * sample_count()) +
                    measure_cmux(pair, (sable_decomposition){8, 2}, sample_count());
  key_pair_free(pair);
  assert_int_equal(wrong, 0);
}

static void the_rotation_is_the_largest_term(void **state) {
  (void)state;
  check_keys((sable_decomposition){13, 2}, (sable_decomposition){16, 2});
}

static void the_packing_rounding_is_the_largest_term(void **state) {
  (void)state;
  check_keys((sable_decomposition){15, 2}, (sable_decomposition){20, 1});
}

static void the_packing_key_is_the_largest_term(void **state) {
  (void)state;
  check_keys((sable_decomposition){15, 2}, (sable_decomposition){27, 1});
}

static void keys_like_the_default_ones(void **state) {
  (void)state;
  const key_pair pair = keys_with((sable_decomposition){15, 2}, (sable_decomposition){16, 2});
  const int wrong = measure_rotation(pair, 2 * sample_count()) +
                    measure_cmux(pair, (sable_decomposition){5, 3}, sample_count()) +
                    measure_lookup(pair, 12, sample_count() / 3);
  key_pair_free(pair);
  assert_int_equal(wrong, 0);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_rotation_is_the_largest_term),
      cmocka_unit_test(the_packing_rounding_is_the_largest_term),
      cmocka_unit_test(the_packing_key_is_the_largest_term),
      cmocka_unit_test(keys_like_the_default_ones),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
