/* Run under Valgrind, which reports any branch or address that depends on a secret key, on noise,
 * on BFV's values or on a decryption. */
#include <math.h>

#include "fixture.h"
#include "marks.h"
#include "rlwe/keys.h"
#include "sable/ckks.h"

static key_set make_keys(const sable_rlwe_params *params) {
  key_set keys = key_set_generate(
      params,
      (sable_rlwe_key_options){.steps = &(int64_t){1}, .step_count = 1, .swap_or_conjugate = true});
  reload_secret_key(&keys.secret, SLOTS);
  return keys;
}

static const sable_vectors *square_under_both_keys(key_set keys, const sable_plaintexts *plain) {
  return RESULT(multiply_raw, RESULT(encrypt, keys.secret, plain),
                RESULT(encrypt_public, keys.public_key, plain));
}

static void check_bfv(const sable_rlwe_params *params) {
  int64_t values[SLOTS] = {-3};
  sable_plaintexts *plain = NULL;
  const key_set keys = make_keys(params);
  mark_secret(values);
  assert_ok(sable_vectors_decrypt(test_stream, &plain, keys.secret,
                                  square_under_both_keys(keys, encoded(keys.secret, values, 1))));
  assert_ok(sable_bfv_decode(test_stream, values, SLOTS, plain));
  publish(values, sizeof values);
  assert_int_equal(values[0], 9);
  sable_plaintexts_free(plain);
  key_set_free(keys);
}

static void secrets_steer_nothing_in_bfv(void **state) {
  (void)state;
  sable_rlwe_params params = small_params(32);
  check_bfv(&params);
  const sable_bfv_needs wide = {sizeof wide, .depth = 1, .plain_bits = 70, .word_bits = 64,
                                .allow_insecure = true};
  assert_ok(sable_bfv_params_choose(&params, &wide));
  check_bfv(&params);
}

static void expect_a_quarter(sable_plaintexts *plain) {
  double values[ROW];
  assert_ok(sable_ckks_decode(test_stream, values, ROW, plain, NULL));
  publish(values, sizeof values);
  assert_true(fabs(values[0] - 0.25) < 0.01);
  sable_plaintexts_free(plain);
}

static void secrets_steer_nothing_in_ckks(void **state) {
  (void)state;
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2) {
    const sable_ckks_needs needs = {sizeof needs,           .depth = 1,
                                    .scale_bits = 80,       .polynomial_size = SLOTS,
                                    .word_bits = word_bits, .allow_insecure = true};
    sable_rlwe_params params = {.struct_size = sizeof params};
    assert_ok(sable_ckks_params_choose(&params, &needs));
    const key_set keys = make_keys(&params);
    sable_plaintexts *plain = NULL;
    assert_ok(sable_ckks_encode(test_stream, &plain, sable_secret_key_context(keys.secret),
                                &(double){0.5}, 1, NULL));
    VALGRIND_MAKE_MEM_UNDEFINED(plain->array.words.address, plain->array.words.size);
    const sable_vectors *square = square_under_both_keys(keys, plain);
    sable_plaintexts_free(plain);
    assert_ok(sable_vectors_decrypt(test_stream, &plain, keys.secret, square));
    expect_a_quarter(plain);
    assert_ok(sable_ckks_decrypt_for_sharing(test_stream, &plain, keys.secret, square, 0, NULL));
    expect_a_quarter(plain);
    key_set_free(keys);
  }
}

static void a_sparse_secret_steers_nothing(void **state) {
  (void)state;
  const sable_rlwe_params params = small_params(32);
  const sbl_rlwe_request parts[] = {{SBL_RLWE_TO_SPARSE, 0, 0}, {SBL_RLWE_FROM_SPARSE, 0, 0}};
  key_set keys = {0};
  assert_ok(sable_rlwe_secret_key_generate(&keys.secret, &params));
  assert_ok(sbl_rlwe_server_key_generate(&keys.server, keys.secret, NULL, parts, 2));
  key_set_free(keys);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sparse_secret_steers_nothing),
      cmocka_unit_test_teardown(secrets_steer_nothing_in_bfv, free_arrays),
      cmocka_unit_test_teardown(secrets_steer_nothing_in_ckks, free_arrays)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
