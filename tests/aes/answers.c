/* AES-CTR under the small insecure set. */
#include "rig.h"
#include "tfhe/blocks.h"

static const char some_iv[] = "0123456789abcdef0123456789abcd00";

static void the_published_answers(void **state) {
  (void)state;
  for (size_t key_size = 16; key_size <= 32; key_size += 16) {
    check_fips_197(keys, key_size);
    check_sp_800_38a(keys, key_size, 4);
  }
}

static void counters_carry_and_wrap(void **state) {
  (void)state;
  rig made = rig_open(keys, NULL, 16);
  check_against_libcrypto(&made, "000000000000000000000001fffffffe", 0, 48);
  check_against_libcrypto(&made, "0000000000000007ffffffffffffffff", 0, 32);
  check_against_libcrypto(&made, "ffffffffffffffffffffffffffffffff", 0, 32);
  check_against_libcrypto(&made, "00000000000000fff123456789abcdef", UINT64_MAX - 19, 20);
  rig_close(&made);
}

static void any_range_of_a_message(void **state) {
  (void)state;
  rig made = rig_open(keys, NULL, 16);
  check_against_libcrypto(&made, some_iv, 15, 1);
  check_against_libcrypto(&made, some_iv, 4095, 2);
  check_against_libcrypto(&made, some_iv, test_random() >> 1, 23);
  rig_close(&made);
}

static void a_small_budget_gives_small_chunks(void **state) {
  (void)state;
  rig made = rig_open(keys, NULL, 16);
  assert_true(sbl_keystream_chunk_blocks(made.keystream) >= 8);
  sable_stream_set_budget(test_stream, 1);
  assert_int_equal(sbl_keystream_chunk_blocks(made.keystream), 1);
  check_against_libcrypto(&made, some_iv, 13, 4);
  sable_stream_set_budget(test_stream, 16 << 20);
  assert_int_equal(sbl_keystream_chunk_blocks(made.keystream), 2);
  check_against_libcrypto(&made, some_iv, 7, 44);
  sable_stream_set_budget(test_stream, 0);
  rig_close(&made);
}

/* A counter that differs in its last byte changes one S-box of round 1 and four of round 2. */
static void neighbouring_blocks_share_sboxes(void **state) {
  (void)state;
  rig made = rig_open(keys, NULL, 16);
  check_against_libcrypto(&made, some_iv, 0, 3 * 16);
  assert_int_equal(sbl_keystream_rotation_count(made.keystream), 13 * (160 + 2 * 133) + 3 * 128);
  rig_close(&made);
}

static void round_keys_may_have_the_noise_of_a_lookup(void **state) {
  (void)state;
  rig made = rig_open(keys, NULL, 16);
  const int32_t same[16] = {[8] = 8};
  sable_tfhe_blocks *noisy = NULL;
  assert_ok(
      sable_tfhe_blocks_lookup(test_stream, &noisy, keys.server, made.round_keys, same, 1, NULL));
  rig_close(&made);
  made.round_keys = noisy;
  assert_ok(sbl_keystream_create(test_stream, &made.keystream, keys.server, noisy));
  check_against_libcrypto(&made, some_iv, 0, 16);
  rig_close(&made);
}

static void a_classic_set_of_32_bit_words(void **state) {
  (void)state;
  sable_tfhe_params params = narrow_params();
  params.message_bits = 4;
  params.glwe_dimension = 2;
  params.lwe_dimension = 8;
  params.centred = true;
  params.bootstrap = (sable_decomposition){8, 3};
  const key_pair pair = key_pair_generate(&params);
  check_fips_197(pair, 16);
  key_pair_free(pair);
}

static void wrong_round_keys_are_refused(void **state) {
  (void)state;
  rig made = rig_open(keys, NULL, 16);
  sbl_keystream *keystream = NULL;
  sable_tfhe_blocks *few = encrypted(keys.secret, (uint32_t[128]){0}, 128);
  assert_refused(sbl_keystream_create(test_stream, &keystream, other_keys.server, made.round_keys),
                 SABLE_ERROR_KEY, "the wrapped key belongs to another key");
  assert_refused(sbl_keystream_create(test_stream, &keystream, keys.server, few),
                 SABLE_ERROR_ARGUMENT, "has 128 blocks, but AES-128 takes 1408 and AES-256 1920");
  made.round_keys->noise = 2;
  assert_refused(sbl_keystream_create(test_stream, &keystream, keys.server, made.round_keys),
                 SABLE_ERROR_NOISE, "a noise of 2");
  assert_null(keystream);
  assert_int_equal(sbl_round_key_block_count(24), 0);
  sable_tfhe_blocks_free(few);
  rig_close(&made);
}

static void wrong_ranges_are_refused(void **state) {
  (void)state;
  rig made = rig_open(keys, NULL, 16);
  const uint8_t zeros[16] = {0};
  sable_tfhe_blocks *out = encrypted(keys.secret, (uint32_t[8]){0}, 8);
  assert_refused(sbl_keystream_decrypt(made.keystream, out->words, zeros, 0, zeros, 3),
                 SABLE_ERROR_ARGUMENT, "the transciphered blocks");
  assert_refused(sbl_keystream_decrypt(made.keystream, out->words, zeros, UINT64_MAX, zeros, 2),
                 SABLE_ERROR_ARGUMENT, "2^64 bytes");
  assert_ok(sbl_keystream_decrypt(made.keystream, (sable_buffer){0}, zeros, 5, NULL, 0));
  assert_int_equal(sbl_keystream_rotation_count(made.keystream), 0);
  sable_tfhe_blocks_free(out);
  rig_close(&made);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_published_answers),
      cmocka_unit_test(counters_carry_and_wrap),
      cmocka_unit_test(any_range_of_a_message),
      cmocka_unit_test(a_small_budget_gives_small_chunks),
      cmocka_unit_test(neighbouring_blocks_share_sboxes),
      cmocka_unit_test(round_keys_may_have_the_noise_of_a_lookup),
      cmocka_unit_test(a_classic_set_of_32_bit_words),
      cmocka_unit_test(wrong_round_keys_are_refused),
      cmocka_unit_test(wrong_ranges_are_refused),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
