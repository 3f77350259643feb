/* The named sets of 6 and 8 bits. */
#include "set_check.h"

static void check_six_bits(const char *name) {
  const sable_tfhe_params params = named_params(name);
  check_whole_set(&params, test_on_cpu() ? 16 : 264, test_on_cpu() ? 400 : 2048);
}

static void six_bits(void **state) {
  (void)state;
  check_six_bits("6bit");
}

static void six_bits_classic(void **state) {
  (void)state;
  check_six_bits("6bit-classic");
}

static void eight_bits_with_few_steps(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("8bit");
  params.lwe_dimension = 16;
  params.allow_insecure = true;
  check_whole_set(&params, test_on_cpu() ? 32 : 256, 256);
}

/* It takes 14 GB of memory on a CPU, and minutes. */
static void eight_bits(void **state) {
  (void)state;
  if (test_on_cpu())
    skip();
  const sable_tfhe_params params = named_params("8bit");
  check_whole_set(&params, 64, 512);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(six_bits),
      cmocka_unit_test(six_bits_classic),
      cmocka_unit_test(eight_bits_with_few_steps),
      cmocka_unit_test(eight_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
