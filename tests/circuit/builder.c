/* What the builder folds, shares, drops and refuses, and what the simulator reports. */
#include "base/size.h"
#include "circuit/engine.h"
#include "support/check.h"

static sbl_circuit *circuit;

static int begin(void **state) {
  (void)state;
  return (int)sbl_circuit_create(&circuit);
}

static int end(void **state) {
  (void)state;
  sbl_circuit_free(circuit);
  return 0;
}

static int parity(int value, const void *context) {
  (void)context;
  return value % 2 != 0;
}

static int square(int value, const void *context) {
  (void)context;
  return value * value;
}

static int positive(int value, const void *context) {
  (void)context;
  return value > 0;
}

static sbl_cost cost(void) {
  sbl_program *program = NULL;
  assert_ok(sbl_circuit_compile(&program, circuit));
  const sbl_cost result = sbl_program_cost(program);
  sbl_program_free(program);
  return result;
}

/* Also starts a new circuit. */
static void assert_circuit_refused(sable_status status, const char *words) {
  sbl_program *program = NULL;
  assert_refused(sbl_circuit_compile(&program, circuit), status, words);
  assert_null(program);
  sbl_circuit_free(circuit);
  assert_ok(sbl_circuit_create(&circuit));
}

static sbl_value sum_of_inputs(int count, int max) {
  sbl_value sum = {0};
  for (int i = 0; i < count; i++)
    sum = sbl_add(circuit, sum, sbl_input(circuit, max));
  return sum;
}

static void tracks_range_and_noise(void **state) {
  (void)state;
  const sbl_value x = sbl_input(circuit, 3);
  const sbl_value y = sbl_input(circuit, 1);
  const sbl_value mixed = sbl_offset(circuit, sbl_add_scaled(circuit, x, -4, y), 1);
  assert_int_equal(sbl_range_of(circuit, mixed).min, -3);
  assert_int_equal(sbl_range_of(circuit, mixed).max, 4);
  assert_int_equal(sbl_noise_of(circuit, mixed), 17);
  assert_int_equal(sbl_noise_of(circuit, sbl_add(circuit, x, x)), 4);
  const sbl_value cancelled = sbl_subtract(circuit, mixed, x);
  assert_int_equal(sbl_noise_of(circuit, cancelled), 16);
  assert_int_equal(sbl_range_of(circuit, cancelled).max, 1);
}

static void constant_and_linear_lookups_are_free(void **state) {
  (void)state;
  const sbl_value x = sbl_input(circuit, 3);
  const sbl_value nine = sbl_lookup(circuit, sbl_constant(circuit, -3), square, NULL);
  assert_int_equal(sbl_range_of(circuit, nine).min, 9);
  sbl_output(circuit, nine);
  sbl_output(circuit, sbl_lookup(circuit, sbl_offset(circuit, x, 1), positive, NULL));
  sbl_output(circuit, sbl_lookup(circuit, sbl_input(circuit, 1), square, NULL));
  sbl_output(circuit, sbl_subtract(circuit, sbl_constant(circuit, 3), x));
  assert_int_equal(cost().bootstraps, 0);
}

static void noisy_outputs_are_refreshed(void **state) {
  (void)state;
  sbl_output(circuit, sum_of_inputs(2, 3));
  assert_int_equal(cost().bootstraps, 1);
}

static void equal_lookups_are_shared_and_dead_ones_dropped(void **state) {
  (void)state;
  for (int i = 0; i < 200; i++) {
    const sbl_value x = sbl_input(circuit, 3);
    const sbl_value y = sbl_input(circuit, 3);
    const sbl_value shifted = sbl_offset(circuit, sbl_add(circuit, y, x), -2);
    sbl_output(circuit, sbl_lookup(circuit, sbl_add(circuit, x, y), parity, NULL));
    sbl_lookup(circuit, sbl_lookup(circuit, x, square, NULL), parity, NULL);
    sbl_output(circuit, sbl_lookup(circuit, shifted, parity, NULL));
  }
  assert_int_equal(cost().bootstraps, 200);
  assert_int_equal(cost().depth, 1);
  assert_int_equal(cost().widest, 200);
}

static void a_chain_needs_one_slot(void **state) {
  (void)state;
  sbl_value link = {0};
  for (int i = 0; i < 50; i++)
    link = sbl_lookup(circuit, sbl_add(circuit, link, sbl_input(circuit, 3)), parity, NULL);
  sbl_output(circuit, link);
  assert_int_equal(cost().depth, 50);
  assert_int_equal(cost().slots, 1);
}

static void refuses_what_exceeds_the_message_space(void **state) {
  (void)state;
  assert_true(sbl_fits(circuit, sum_of_inputs(5, 3)));
  assert_false(sbl_fits(circuit, sum_of_inputs(2, 8)));
  sbl_lookup(circuit, sum_of_inputs(2, 8), positive, NULL);
  assert_int_equal(cost().bootstraps, 0);
  sbl_lookup(circuit, sum_of_inputs(2, 9), positive, NULL);
  assert_circuit_refused(SABLE_ERROR_ARGUMENT, "takes 19 values");
  sbl_lookup(circuit, sum_of_inputs(3, 15), positive, NULL);
  assert_circuit_refused(SABLE_ERROR_ARGUMENT, "from 0 to 45");
  sbl_lookup(circuit, sbl_input(circuit, 4), square, NULL);
  assert_circuit_refused(SABLE_ERROR_ARGUMENT, "both 0 and 16");
  sbl_input(circuit, 16);
  assert_circuit_refused(SABLE_ERROR_ARGUMENT, "an input");
  sbl_output(circuit, sbl_constant(circuit, -1));
  assert_circuit_refused(SABLE_ERROR_ARGUMENT, "an output");
  sbl_scale(circuit, INT32_MAX, sbl_scale(circuit, 1000, sbl_input(circuit, 3)));
  assert_circuit_refused(SABLE_ERROR_ARGUMENT, "must stay within");
  sbl_assume(circuit, sbl_input(circuit, 3), (sbl_range){4, 5});
  assert_circuit_refused(SABLE_ERROR_ARGUMENT, "cannot hold");
}

static void refuses_what_exceeds_the_noise_budget(void **state) {
  (void)state;
  const sbl_value full = sbl_scale(circuit, 5, sbl_input(circuit, 1));
  assert_true(sbl_fits(circuit, full));
  sbl_lookup(circuit, sbl_add(circuit, full, sbl_input(circuit, 1)), parity, NULL);
  assert_circuit_refused(SABLE_ERROR_NOISE, "noise budget");

  const sbl_value x = sbl_input(circuit, 1);
  sbl_value repeated = {0};
  for (int i = 0; i < 6; i++)
    repeated = sbl_add(circuit, repeated, x);
  sbl_output(circuit, repeated);
  assert_circuit_refused(SABLE_ERROR_NOISE, "noise budget");

  sbl_lookup(circuit, sbl_offset(circuit, sum_of_inputs(15, 1), -8), positive, NULL);
  assert_circuit_refused(SABLE_ERROR_NOISE, "noise budget");
}

static void the_first_failure_sticks(void **state) {
  (void)state;
  sbl_input(circuit, 99);
  const sbl_value later = sbl_lookup(circuit, sum_of_inputs(9, 15), square, NULL);
  assert_int_equal(later.index, 0);
  sbl_output(circuit, sbl_constant(circuit, -1));
  assert_circuit_refused(SABLE_ERROR_ARGUMENT, "0 to 99");
}

static sable_status simulate(uint32_t first, uint32_t second) {
  uint32_t blocks[] = {first, second, 0};
  sable_buffer buffers[SBL_COUNT_OF(blocks)];
  for (size_t i = 0; i < SBL_COUNT_OF(blocks); i++)
    buffers[i] = (sable_buffer){sable_stream_device(test_stream), &blocks[i], sizeof blocks[i]};
  sbl_engine engine;
  sbl_program *program = NULL;
  assert_ok(sbl_engine_simulated(&engine, test_stream));
  assert_ok(sbl_circuit_compile(&program, circuit));
  assert_refused(sbl_engine_run(&engine, &buffers[2], program, buffers, 2), SABLE_ERROR_ARGUMENT,
                 "holds 4 bytes");
  const sable_status status = sbl_engine_run(&engine, &buffers[2], program, buffers, 1);
  sbl_program_free(program);
  return status;
}

static void the_simulator_reports_a_value_outside_its_range(void **state) {
  (void)state;
  sbl_output(circuit, sbl_assume(circuit, sum_of_inputs(2, 3), (sbl_range){0, 4}));
  assert_ok(simulate(3, 1));
  assert_refused(simulate(3, 2), SABLE_ERROR_DATA, "operand 0 is 5");
  assert_refused(simulate(0, 4), SABLE_ERROR_DATA, "input 1 is 4");
}

#define CIRCUIT_TEST(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      CIRCUIT_TEST(tracks_range_and_noise),
      CIRCUIT_TEST(constant_and_linear_lookups_are_free),
      CIRCUIT_TEST(noisy_outputs_are_refreshed),
      CIRCUIT_TEST(equal_lookups_are_shared_and_dead_ones_dropped),
      CIRCUIT_TEST(a_chain_needs_one_slot),
      CIRCUIT_TEST(refuses_what_exceeds_the_message_space),
      CIRCUIT_TEST(refuses_what_exceeds_the_noise_budget),
      CIRCUIT_TEST(the_first_failure_sticks),
      CIRCUIT_TEST(the_simulator_reports_a_value_outside_its_range),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
