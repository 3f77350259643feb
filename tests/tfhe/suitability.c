/* Keys that suit the layers above or the machine, and keys that do not. */
#include "sable/integer.h"
#include "support/tfhe_fixture.h"

static const uint8_t numbers[] = {100, 27};

static sable_status encrypt_numbers(sable_integers **out, const sable_secret_key *key) {
  return sable_integers_encrypt(test_stream, out, key, SABLE_UNSIGNED, 8, numbers, 1, 2);
}

static void check_integers(const sable_tfhe_params *params) {
  const key_pair pair = key_pair_generate(params);
  sable_integers *in = NULL;
  sable_integers *sum = NULL;
  uint8_t doubled[2];
  assert_ok(encrypt_numbers(&in, pair.secret));
  assert_ok(sable_integers_add(test_stream, &sum, pair.server, in, in));
  assert_ok(sable_integers_decrypt(test_stream, doubled, 1, 2, pair.secret, sum));
  assert_int_equal(doubled[0], 200);
  assert_int_equal(doubled[1], 54);
  sable_integers_free(sum);
  sable_integers_free(in);
  key_pair_free(pair);
}

static void integers_take_any_set_of_4_bits(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("4bit-classic");
  check_integers(&params);
  params = named_params("insecure-test");
  params.under_small_key = true;
  params.keyswitch_bits = 64;
  check_integers(&params);
}

static void expect_no_integers(const sable_tfhe_params *params) {
  sable_secret_key *key = NULL;
  sable_integers *out = NULL;
  assert_ok(sable_tfhe_secret_key_generate(&key, params));
  assert_refused(encrypt_numbers(&out, key), SABLE_ERROR_UNSUPPORTED, "4 message bits and a norm");
  sable_secret_key_free(key);
}

static void integers_refuse_other_sets(void **state) {
  (void)state;
  for (size_t i = 0; sable_tfhe_params_name_at(i); i++) {
    const sable_tfhe_params params = named_params(sable_tfhe_params_name_at(i));
    if (params.message_bits != 4)
      expect_no_integers(&params);
  }
  sable_tfhe_params params = named_params("default");
  params.max_norm = 4;
  expect_no_integers(&params);
}

static void a_key_too_large_for_the_host_says_how_large(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("8bit");
  params.lwe_dimension = 1 << 20;
  params.group_size = 4;
  params.centred = false;
  params.allow_insecure = true;
  key_pair pair = {0};
  assert_ok(sable_tfhe_secret_key_generate(&pair.secret, &params));
  assert_refused(sable_tfhe_server_key_generate(&pair.server, pair.secret, NULL),
                 SABLE_ERROR_MEMORY, "MiB of host memory");
  assert_null(pair.server);
  key_pair_free(pair);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(integers_take_any_set_of_4_bits),
      cmocka_unit_test(integers_refuse_other_sets),
      cmocka_unit_test(a_key_too_large_for_the_host_says_how_large),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
