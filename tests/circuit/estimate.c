/* The expected time of programs, and the choice of a form. Nothing is run or timed. */
#include <math.h>

#include "circuit/engine.h"
#include "device/device.h"
#include "support/tfhe_fixture.h"

/* The deep form is one chain. The shallow one has twice the lookups, in one level. */
enum { CHAIN_LENGTH = 16, SHALLOW_WIDTH = 2 * CHAIN_LENGTH, MANY_LANES = 100000 };

static int square(int value, const void *context) {
  (void)context;
  return value * value % SBL_MESSAGE_COUNT;
}

static void chain(sbl_circuit *circuit, int length) {
  sbl_value value = sbl_input(circuit, SBL_MESSAGE_COUNT - 1);
  for (int i = 0; i < length; i++)
    value = sbl_lookup(circuit, value, square, NULL);
  sbl_output(circuit, value);
}

static void two_forms(sbl_circuit *circuit, void *context) {
  (void)context;
  const bool is_shallow = sbl_circuit_is_shallow(circuit);
  for (int i = 0; i < (is_shallow ? SHALLOW_WIDTH : 1); i++)
    chain(circuit, is_shallow ? 1 : CHAIN_LENGTH);
}

static sbl_engine engine_with_threads(unsigned thread_count) {
  sable_stream_set_threads(test_stream, thread_count);
  sbl_engine engine;
  assert_ok(sbl_engine_encrypted(&engine, test_stream, keys.server));
  return engine;
}

static size_t chosen_depth(unsigned thread_count, size_t lane_count) {
  const sbl_engine engine = engine_with_threads(thread_count);
  sbl_program *program = NULL;
  assert_ok(sbl_engine_compile(&engine, &program, two_forms, NULL, lane_count));
  const size_t depth = sbl_program_cost(program).depth;
  sbl_program_free(program);
  return depth;
}

static void only_an_idle_device_takes_the_shallow_form(void **state) {
  (void)state;
  assert_int_equal(chosen_depth(SHALLOW_WIDTH, 1), 1);
  assert_int_equal(chosen_depth(SHALLOW_WIDTH, MANY_LANES), CHAIN_LENGTH);
  if (test_on_cpu())
    assert_int_equal(chosen_depth(1, 1), CHAIN_LENGTH);
}

static void time_follows_the_levels_and_then_the_lookups(void **state) {
  (void)state;
  const sbl_engine engine = engine_with_threads(SHALLOW_WIDTH);
  sbl_program *deep = NULL;
  sbl_program *shallow = NULL;
  assert_ok(sbl_engine_compile(&engine, &deep, two_forms, NULL, MANY_LANES));
  assert_ok(sbl_engine_compile(&engine, &shallow, two_forms, NULL, 1));
  assert_true(sbl_engine_seconds(&engine, deep, 0) == 0);
  const double level = sbl_engine_seconds(&engine, shallow, 1);
  assert_true(level > 0);
  assert_true(fabs(sbl_engine_seconds(&engine, deep, SHALLOW_WIDTH) / level - CHAIN_LENGTH) < 1e-9);
  const double bulk = sbl_engine_seconds(&engine, deep, MANY_LANES);
  assert_true(fabs(sbl_engine_seconds(&engine, shallow, MANY_LANES) / bulk - 2) < 0.1);
  sbl_program_free(deep);
  sbl_program_free(shallow);
}

static void too_wide_a_lookup(sbl_circuit *circuit, void *context) {
  (void)context;
  const sbl_value input = sbl_input(circuit, SBL_MESSAGE_COUNT - 1);
  sbl_output(circuit, sbl_lookup(circuit, sbl_scale(circuit, 3, input), square, NULL));
}

static void a_failed_recipe_gives_no_program(void **state) {
  (void)state;
  const sbl_engine engine = engine_with_threads(1);
  sbl_program *program = NULL;
  assert_int_equal(sbl_engine_compile(&engine, &program, too_wide_a_lookup, NULL, 1),
                   SABLE_ERROR_ARGUMENT);
  assert_null(program);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_an_idle_device_takes_the_shallow_form),
      cmocka_unit_test(time_follows_the_levels_and_then_the_lookups),
      cmocka_unit_test(a_failed_recipe_gives_no_program),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
