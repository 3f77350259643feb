/* Wide lookups with the default parameters: in earnest on a GPU, and on a few inputs on a CPU. */
#include "measure.h"

static int set_up(void **state) {
  (void)state;
  keys = wide_keys_generate(NULL);
  return 0;
}

static void a_random_table_of_16_bits(void **state) {
  (void)state;
  check_blocks(keys, 16, 4, 16, 4, test_on_cpu() ? 3 : 4099);
}

/* One value takes other kernels than a batch does. */
static void single_values(void **state) {
  (void)state;
  check_blocks(keys, 16, 2, 16, 2, 1);
  check_blocks(keys, 8, 1, 24, 1, 1);
}

static void the_noise_is_within_the_model(void **state) {
  (void)state;
  const size_t count = test_on_cpu() ? 48 : 2048;
  int wrong = measure_rotation(keys, count) + measure_packing(keys, count) +
              measure_cmux(keys, (sable_decomposition){8, 2}, count);
  if (!test_on_cpu())
    wrong += measure_rotation(keys, 60) + measure_cmux(keys, (sable_decomposition){5, 3}, count) +
             measure_lookup(keys, 16, count / 4);
  assert_int_equal(wrong, 0);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_random_table_of_16_bits),
      cmocka_unit_test(single_values),
      cmocka_unit_test(the_noise_is_within_the_model),
  };
  return cmocka_run_group_tests(tests, set_up, keys_tear_down);
}
