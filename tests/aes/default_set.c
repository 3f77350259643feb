/* AES-CTR with secure parameters: in earnest on a GPU, and on a few blocks on a CPU. */
#include "measure.h"
#include "rig.h"

static int set_up(void **state) {
  (void)state;
  const sable_tfhe_params params = affordable_params("default");
  keys = typical_keys(&params);
  return 0;
}

static void the_published_answers(void **state) {
  (void)state;
  for (size_t key_size = 16; key_size <= 32; key_size += 16) {
    check_fips_197(keys, key_size);
    check_sp_800_38a(keys, key_size, test_on_cpu() ? 2 : 4);
  }
}

/* Full chunks take other kernels than a few blocks do, and the rest here takes both. */
static void several_chunks_across_a_carry(void **state) {
  (void)state;
  if (test_on_cpu())
    skip();
  rig made = rig_open(keys, NULL, 16);
  const size_t size = (2 * sbl_keystream_chunk_blocks(made.keystream) + 39) * SBL_AES_BLOCK_SIZE;
  check_against_libcrypto(&made, "0123456789abcdefffffffffffffffc0", 21, size);
  rig_close(&made);
}

static void the_classic_set(void **state) {
  (void)state;
  if (test_on_cpu())
    skip();
  const sable_tfhe_params params = named_params("4bit-classic");
  const key_pair pair = typical_keys(&params);
  check_fips_197(pair, 16);
  const int wrong = measure_sbox(pair, 1056);
  key_pair_free(pair);
  assert_int_equal(wrong, 0);
}

static void the_noise_is_within_the_model(void **state) {
  (void)state;
  const size_t lane_count = test_on_cpu() ? 256 : 2112;
  int wrong = measure_sbox(keys, lane_count) + measure_block(keys, lane_count);
  if (!test_on_cpu())
    wrong += measure_sbox(keys, 132);
  assert_int_equal(wrong, 0);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_published_answers),
      cmocka_unit_test(several_chunks_across_a_carry),
      cmocka_unit_test(the_classic_set),
      cmocka_unit_test(the_noise_is_within_the_model),
  };
  return cmocka_run_group_tests(tests, set_up, keys_tear_down);
}
