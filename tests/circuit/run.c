/* Random circuits, encrypted and simulated, against values worked out as they are built. */
#include "base/size.h"
#include "circuit/engine.h"
#include "support/tfhe_fixture.h"
#include "tfhe/blocks.h"

enum { LANES = 33, INPUTS = 4, OUTPUTS = 6, VALUES = 24 };

typedef struct tracked {
  sbl_value value;
  int lanes[LANES];
} tracked;

typedef struct sample {
  sbl_program *program;
  uint32_t inputs[INPUTS * LANES];
  uint32_t expected[OUTPUTS * LANES];
} sample;

typedef struct shifted_table {
  int min;
  int entries[2 * SBL_MESSAGE_COUNT];
} shifted_table;

static int random_below(int bound) {
  return (int)(test_random() % (unsigned)bound);
}

static int read_table(int value, const void *context) {
  const shifted_table *table = context;
  return table->entries[value - table->min];
}

/* Of up to three earlier values; the sum often spills into the padding bit. */
static tracked random_lookup(sbl_circuit *circuit, const tracked *earlier, int count) {
  tracked sum = {0};
  for (int term = 0; term < 3; term++) {
    const tracked *next = &earlier[random_below(count)];
    const int weight = random_below(9) - 4;
    const sbl_value larger = sbl_add_scaled(circuit, sum.value, weight, next->value);
    if (!sbl_within_noise_budget(circuit, larger) ||
        sbl_range_width(sbl_range_of(circuit, larger)) >= 2 * SBL_MESSAGE_COUNT)
      continue;
    sum.value = larger;
    for (int lane = 0; lane < LANES; lane++)
      sum.lanes[lane] += weight * next->lanes[lane];
  }
  shifted_table table = {.min = sbl_range_of(circuit, sum.value).min};
  const int top = 1 + random_below(7);
  for (int i = 0; i < SBL_MESSAGE_COUNT; i++) {
    table.entries[i] = random_below(top + 1);
    table.entries[i + SBL_MESSAGE_COUNT] = top - table.entries[i];
  }
  tracked result = {.value = sbl_lookup(circuit, sum.value, read_table, &table)};
  for (int lane = 0; lane < LANES; lane++)
    result.lanes[lane] = read_table(sum.lanes[lane], &table);
  return result;
}

static sample random_sample(void) {
  sample made = {0};
  tracked values[VALUES];
  sbl_circuit *circuit = NULL;
  assert_ok(sbl_circuit_create(&circuit));
  for (int i = 0; i < INPUTS; i++) {
    const int max = (2 << i) - 1;
    values[i].value = sbl_input(circuit, max);
    for (int lane = 0; lane < LANES; lane++)
      made.inputs[i * LANES + lane] = (uint32_t)(values[i].lanes[lane] = random_below(max + 1));
  }
  for (int i = INPUTS; i < VALUES; i++)
    values[i] = random_lookup(circuit, values, i);
  for (int i = 0; i < OUTPUTS; i++) {
    const tracked *output = &values[i == 0 ? random_below(VALUES) : VALUES - i];
    sbl_output(circuit, output->value);
    for (int lane = 0; lane < LANES; lane++)
      made.expected[i * LANES + lane] = (uint32_t)output->lanes[lane];
  }
  assert_ok(sbl_circuit_compile(&made.program, circuit));
  sbl_circuit_free(circuit);
  return made;
}

static void run(const sbl_engine *engine, sable_buffer out, const sbl_program *program,
                sable_buffer in) {
  const size_t size = LANES * engine->block_size;
  sable_buffer inputs[INPUTS];
  sable_buffer outputs[OUTPUTS];
  for (size_t i = 0; i < INPUTS; i++)
    inputs[i] = sable_buffer_slice(in, i * size, size);
  for (size_t i = 0; i < OUTPUTS; i++)
    outputs[i] = sable_buffer_slice(out, i * size, size);
  assert_ok(sbl_engine_run(engine, outputs, program, inputs, LANES));
}

static void random_circuits_simulate_correctly(void **state) {
  (void)state;
  sable_stream *cpu = NULL;
  sbl_engine engine;
  assert_ok(sable_stream_open(&cpu, "cpu"));
  assert_ok(sbl_engine_simulated(&engine, cpu));
  sable_device *device = sable_stream_device(cpu);
  for (int round = 0; round < 2000; round++) {
    sample drawn = random_sample();
    uint32_t actual[OUTPUTS * LANES];
    run(&engine, (sable_buffer){device, actual, sizeof actual}, drawn.program,
        (sable_buffer){device, drawn.inputs, sizeof drawn.inputs});
    assert_memory_equal(actual, drawn.expected, sizeof actual);
    sbl_program_free(drawn.program);
  }
  sable_stream_free(cpu);
}

static void check_encrypted(key_pair pair, size_t budget_blocks) {
  sbl_engine engine;
  assert_ok(sbl_engine_encrypted(&engine, test_stream, pair.server));
  sable_stream_set_budget(test_stream, budget_blocks * engine.block_size);
  const sample drawn = random_sample();
  uint32_t actual[OUTPUTS * LANES];
  sable_tfhe_blocks *in = NULL;
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_tfhe_blocks_encrypt(test_stream, &in, pair.secret, drawn.inputs,
                                      SBL_COUNT_OF(drawn.inputs)));
  assert_ok(
      sbl_tfhe_blocks_create(test_stream, &out, &in->owner, engine.set, SBL_COUNT_OF(actual), 1));
  run(&engine, out->words, drawn.program, in->words);
  assert_ok(sable_tfhe_blocks_decrypt(test_stream, actual, SBL_COUNT_OF(actual), pair.secret, out));
  assert_memory_equal(actual, drawn.expected, sizeof actual);
  sable_tfhe_blocks_free(in);
  sable_tfhe_blocks_free(out);
  sbl_program_free(drawn.program);
}

static void random_circuits_run_encrypted(void **state) {
  (void)state;
  for (int round = 0; round < 3; round++)
    check_encrypted(keys, 0);
}

static void a_small_budget_cuts_the_lanes_into_chunks(void **state) {
  (void)state;
  check_encrypted(keys, 1);
  check_encrypted(keys, 150);
}

static void blocks_may_have_32_bit_words(void **state) {
  (void)state;
  sable_tfhe_params params = narrow_params();
  params.message_bits = SBL_MESSAGE_BITS;
  params.max_norm = 5;
  assert_true(params_info(&params).log2_failure < -40);
  const key_pair narrow = key_pair_generate(&params);
  check_encrypted(narrow, 0);
  key_pair_free(narrow);
}

/* If all terms are copies of one block, their noise is the 1-norm of the weights. */
static void copies_that_pass_for_independent_still_fail_rarely(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("default");
  params.max_norm = SBL_WEIGHT_BUDGET;
  assert_true(params_info(&params).log2_failure < -100);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_circuits_simulate_correctly),
      cmocka_unit_test(random_circuits_run_encrypted),
      cmocka_unit_test(a_small_budget_cuts_the_lanes_into_chunks),
      cmocka_unit_test(blocks_may_have_32_bit_words),
      cmocka_unit_test(copies_that_pass_for_independent_still_fail_rarely),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
