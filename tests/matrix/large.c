/* Secure rings, with the shapes that a network's layer and bootstrapping have. */
#include "trial.h"

static void expect_precise(uint32_t polynomial_size, uint32_t depth, trial run) {
  rig_open((sable_ckks_needs){.depth = depth,
                              .scale_bits = 40,
                              .result_magnitude = 1000,
                              .polynomial_size = polynomial_size},
           &(sable_rlwe_key_options){.struct_size = sizeof(sable_rlwe_key_options)});
  const precision result = run_trial(run);
  print_message("N = %u: %.1f bits in the worst slot, %.1f by the bound\n", polynomial_size,
                result.bits, result.bound_bits);
  assert_true(result.bits >= 17);
}

static void a_layer_of_a_network(void **state) {
  (void)state;
  expect_precise(1 << 15, 14,
                 (trial){{.row_count = 128, .column_count = 784, .interleave = 16}, false, 13, 3});
}

static void a_factor_of_the_fft(void **state) {
  (void)state;
  int64_t offsets[63];
  for (int64_t i = 0; i < 63; i++)
    offsets[i] = (i - 31) * 32;
  const sable_ckks_matrix_shape shape = {
      .offsets = offsets, .diagonal_count = 63, .period = 1024, .slot_count = 1 << 15};
  expect_precise(1 << 16, 24, (trial){shape, true, 24, 1});
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test_teardown(a_layer_of_a_network, rig_close),
                                     cmocka_unit_test_teardown(a_factor_of_the_fft, rig_close)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
