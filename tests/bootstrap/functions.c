/* Every ready function, cut by real bootstraps. */
#include "ckks/function_rig.h"
#include "rig.h"

enum { DEPTH = 6 };

static void check_cut(sable_ckks_function_kind kind, const sable_ckks_approximation *interval) {
  static double values[SMALL_SLOTS];
  const sable_ckks_function *function = ready_function(kind, interval);
  const sable_ckks_function_info info = function_info(function);
  random_inputs(values, SMALL_SLOTS, &info);
  const sable_vectors *x =
      encrypt_reals(values, SMALL_SLOTS, (sable_ckks_encoding){.levels_down = DEPTH - 2});
  const uint64_t before = evaluator_info().bootstrap_count;
  const sable_vectors *y = APPLY(sable_ckks_evaluator_apply, evaluator, function, x);
  assert_true(evaluator_info().bootstrap_count > before);
  for (size_t i = 0; i < SMALL_SLOTS; i++)
    values[i] = true_value(kind, values[i]);
  const double error = real_error(y, values, SMALL_SLOTS);
  print_message("kind %d: error 2^%.1f, noise bound 2^%.1f\n", kind, log2(error),
                log2(bounds_of(y).noise));
  assert_true(error <= 0x1p-15);
}

static void ready_functions_keep_15_bits(void **state) {
  open_small_keys(DEPTH, 0);
  open_evaluator((sable_ckks_evaluator_options){0});
  check_cut(SABLE_CKKS_SIGMOID, INTERVAL(-8, .high = 8));
  check_cut(SABLE_CKKS_EXP, INTERVAL(-16, .high = 0));
  check_cut(SABLE_CKKS_SQRT, INTERVAL(1, .high = 100));
  check_cut(SABLE_CKKS_INVERSE, INTERVAL(1, .high = 100));
  check_cut(SABLE_CKKS_SIGN, INTERVAL(-1, .high = 1));
  check_cut(SABLE_CKKS_RELU, INTERVAL(-1, .high = 1));
  (void)close_all(state);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(ready_functions_keep_15_bits, functions_close),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
