/* Lookups on several operands: what the builder makes of them, simulated and encrypted. */
#include "../lookup/rig.h"
#include "circuit/engine.h"
#include "tfhe/blocks.h"

enum { LANES = 5, MAX_PORTS = 16, MAX_RESULTS = 4 };

/* A value of the circuit, and what it should be in each lane. */
typedef struct tracked {
  sbl_value value;
  uint32_t lanes[LANES];
} tracked;

static struct {
  sbl_circuit *circuit;
  uint32_t inputs[MAX_PORTS * LANES];
  uint32_t expected[MAX_PORTS * LANES];
  size_t input_count;
  size_t output_count;
} bench;

static uint8_t rows[MAX_RESULTS << 16];

static int begin(void **state) {
  (void)state;
  bench.input_count = bench.output_count = 0;
  return (int)sbl_circuit_create(&bench.circuit);
}

static int end(void **state) {
  (void)state;
  sbl_circuit_free(bench.circuit);
  return 0;
}

static tracked input(uint32_t least, uint32_t greatest) {
  const sbl_value block = sbl_input(bench.circuit, (int)(greatest - least));
  tracked made = {.value = sbl_offset(bench.circuit, block, (int)least)};
  for (size_t lane = 0; lane < LANES; lane++) {
    const uint32_t message = (uint32_t)(test_random() % (greatest - least + 1));
    bench.inputs[bench.input_count * LANES + lane] = message;
    made.lanes[lane] = least + message;
  }
  bench.input_count++;
  return made;
}

static void output(const tracked *result) {
  sbl_output(bench.circuit, result->value);
  for (size_t lane = 0; lane < LANES; lane++)
    bench.expected[bench.output_count * LANES + lane] = result->lanes[lane];
  bench.output_count++;
}

static sbl_wide_table random_rows(uint32_t input_bits, uint32_t result_count, uint32_t limit) {
  for (size_t i = 0; i < (size_t)result_count << input_bits; i++)
    rows[i] = (uint8_t)(test_random() % limit);
  return (sbl_wide_table){input_bits, result_count, rows};
}

static void look_up(tracked *results, const tracked *operands, uint32_t operand_bits,
                    const sbl_wide_table *table) {
  sbl_value in[MAX_PORTS];
  sbl_value out[MAX_RESULTS];
  size_t indices[LANES] = {0};
  for (size_t i = 0; i * operand_bits < table->input_bits; i++) {
    in[i] = operands[i].value;
    for (size_t lane = 0; lane < LANES; lane++)
      indices[lane] |= (size_t)operands[i].lanes[lane] << i * operand_bits;
  }
  sbl_joint_lookup(bench.circuit, out, in, operand_bits, table);
  for (size_t i = 0; i < table->output_count; i++) {
    results[i].value = out[i];
    assert_true(sbl_noise_of(bench.circuit, out[i]) <= 1);
    for (size_t lane = 0; lane < LANES; lane++)
      results[i].lanes[lane] = sbl_wide_row(table, i)[indices[lane]];
  }
}

static void run(const sbl_engine *engine, sable_buffer out, const sbl_program *program,
                sable_buffer in) {
  const size_t size = LANES * engine->block_size;
  sable_buffer inputs[MAX_PORTS];
  sable_buffer outputs[MAX_PORTS];
  for (size_t i = 0; i < MAX_PORTS; i++) {
    inputs[i] = sable_buffer_slice(in, i * size, size);
    outputs[i] = sable_buffer_slice(out, i * size, size);
  }
  assert_ok(sbl_engine_run(engine, outputs, program, inputs, LANES));
}

static void check_simulated(const sbl_program *program) {
  sable_stream *cpu = NULL;
  sbl_engine engine;
  uint32_t actual[MAX_PORTS * LANES];
  assert_ok(sable_stream_open(&cpu, "cpu"));
  assert_ok(sbl_engine_simulated(&engine, cpu));
  run(&engine, (sable_buffer){sable_stream_device(cpu), actual, sizeof actual}, program,
      (sable_buffer){sable_stream_device(cpu), bench.inputs, sizeof bench.inputs});
  assert_memory_equal(actual, bench.expected, bench.output_count * LANES * sizeof *actual);
  sable_stream_free(cpu);
}

static void check_encrypted(const sbl_program *program) {
  sbl_engine engine;
  sable_tfhe_blocks *out = NULL;
  const size_t count = bench.output_count * LANES;
  sable_tfhe_blocks *in = encrypted(keys.secret, bench.inputs, bench.input_count * LANES);
  assert_ok(sbl_engine_encrypted(&engine, test_stream, keys.server));
  assert_ok(sbl_tfhe_blocks_create(test_stream, &out, &in->owner, engine.set, count, 1));
  run(&engine, out->words, program, in->words);
  expect_values(out, keys.secret, bench.expected, count);
  sable_tfhe_blocks_free(in);
}

static sbl_cost check(bool also_encrypted) {
  sbl_program *program = NULL;
  assert_ok(sbl_circuit_compile(&program, bench.circuit));
  check_simulated(program);
  if (also_encrypted)
    check_encrypted(program);
  const sbl_cost cost = sbl_program_cost(program);
  sbl_program_free(program);
  return cost;
}

static void any_ranges_widths_and_budgets(void **state) {
  for (uint32_t round = 0; round < 400; round++) {
    const uint32_t operand_bits = 1 + round % 4;
    const uint32_t operand_count = 1 + (uint32_t)(test_random() % (12 / operand_bits));
    tracked operands[MAX_PORTS];
    tracked results[MAX_RESULTS] = {0};
    sbl_circuit_expect_copies(bench.circuit, round % 3 == 0 ? 5 : SBL_WEIGHT_BUDGET);
    for (size_t i = 0; i < operand_count; i++) {
      const uint32_t a = (uint32_t)(test_random() % (1U << operand_bits));
      const uint32_t b = (uint32_t)(test_random() % (1U << operand_bits));
      operands[i] = input(a < b ? a : b, a < b ? b : a);
    }
    const sbl_wide_table table =
        random_rows(operand_bits * operand_count, MAX_RESULTS, 1 + (uint32_t)(test_random() % 16));
    look_up(results, operands, operand_bits, &table);
    for (size_t i = 0; i < MAX_RESULTS; i++)
      output(&results[i]);
    check(round % 45 == 0);
    end(state);
    assert_int_equal(begin(state), 0);
  }
}

static void sixteen_bits_take_three_batches(void **state) {
  (void)state;
  const tracked operands[] = {input(0, 15), input(0, 15), input(0, 15), input(0, 15)};
  const sbl_wide_table table = random_rows(16, 4, 16);
  tracked results[4] = {0};
  look_up(results, operands, 4, &table);
  for (size_t i = 0; i < 4; i++)
    output(&results[i]);
  const sbl_cost cost = check(false);
  assert_int_equal(cost.circuit_bootstraps, 16);
  assert_int_equal(cost.bootstraps, 12 + 16 + 4);
  assert_int_equal(cost.depth, 3);
}

static void constant_operands_narrow_the_lookup(void **state) {
  (void)state;
  const tracked operands[] = {input(9, 9), input(4, 7), input(0, 0), input(14, 15)};
  const sbl_wide_table table = random_rows(16, 1, 16);
  tracked result = {0};
  look_up(&result, operands, 4, &table);
  output(&result);
  const sbl_cost cost = check(false);
  assert_int_equal(cost.circuit_bootstraps, 0);
  assert_int_equal(cost.bootstraps, 1);
}

static void equal_things_are_shared_and_unused_ones_dropped(void **state) {
  (void)state;
  tracked operands[6];
  for (size_t i = 0; i < 6; i++)
    operands[i] = input(0, 1);
  const sbl_wide_table table = random_rows(6, 4, 2);
  for (size_t i = 0; i < 64; i++) {
    sbl_wide_row(&table, 0)[i] = (uint8_t)(test_random() % 16); /* unused */
    sbl_wide_row(&table, 2)[i] = sbl_wide_row(&table, 1)[i] + 7;
    sbl_wide_row(&table, 3)[i] = 11;
  }
  for (int again = 0; again < 2; again++) {
    tracked results[4] = {0};
    look_up(results, operands, 1, &table);
    assert_int_equal(sbl_range_of(bench.circuit, results[2].value).min, 7);
    assert_int_equal(sbl_range_of(bench.circuit, results[2].value).max, 8);
    assert_int_equal(sbl_noise_of(bench.circuit, results[3].value), 0);
    for (size_t i = 1; i < 4; i++)
      output(&results[i]);
  }
  const sbl_cost cost = check(true);
  assert_int_equal(cost.circuit_bootstraps, 6);
  assert_int_equal(cost.bootstraps, 1);
}

static void nodes_side_by_side_and_in_turn(void **state) {
  (void)state;
  tracked operands[5];
  tracked middle[5] = {0};
  tracked last[2] = {0};
  for (size_t i = 0; i < 5; i++)
    operands[i] = input(0, 3);
  sbl_wide_table table = random_rows(10, 1, 4);
  look_up(middle, operands, 2, &table);
  table = random_rows(6, 4, 4);
  look_up(middle + 1, operands + 1, 2, &table);
  table = random_rows(10, 2, 16);
  look_up(last, middle, 2, &table);
  output(&middle[2]);
  output(&last[0]);
  output(&last[1]);
  const sbl_cost cost = check(true);
  assert_int_equal(cost.circuit_bootstraps, 10 + 6 + 10);
  assert_int_equal(cost.depth, 6);
}

static void an_operand_outside_its_bits_is_refused(void **state) {
  (void)state;
  const sbl_value operands[] = {input(0, 3).value, input(0, 4).value, input(0, 3).value};
  const sbl_wide_table table = random_rows(6, 1, 2);
  sbl_value result;
  sbl_program *program = NULL;
  sbl_joint_lookup(bench.circuit, &result, operands, 2, &table);
  assert_refused(sbl_circuit_compile(&program, bench.circuit), SABLE_ERROR_ARGUMENT, "its 2 bits");
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(any_ranges_widths_and_budgets, begin, end),
      cmocka_unit_test_setup_teardown(sixteen_bits_take_three_batches, begin, end),
      cmocka_unit_test_setup_teardown(constant_operands_narrow_the_lookup, begin, end),
      cmocka_unit_test_setup_teardown(equal_things_are_shared_and_unused_ones_dropped, begin, end),
      cmocka_unit_test_setup_teardown(nodes_side_by_side_and_in_turn, begin, end),
      cmocka_unit_test_setup_teardown(an_operand_outside_its_bits_is_refused, begin, end),
  };
  return cmocka_run_group_tests(tests, wide_keys_set_up, keys_tear_down);
}
