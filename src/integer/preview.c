/* What an expression would cost, and what it would give, without a key. */
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "integer/handle.h"
#include "integer/recording.h"

/* ---- Cost ---- */

static size_t memory_of(const sbl_engine *engine, const sbl_program *program, size_t count) {
  const sbl_cost lane = sbl_program_cost(program);
  const size_t ports = sbl_program_input_count(program) + sbl_program_output_count(program);
  const size_t chunk = sbl_size_min(sbl_engine_chunk_lanes(engine, program, 0), count);
  const size_t scratch = sbl_size_multiply(lane.slots + 2 * lane.widest, chunk);
  return sbl_size_multiply(sbl_size_add(sbl_size_multiply(ports, count), scratch),
                           engine->block_size);
}

sable_status sable_expression_explain(sable_stream *stream, sable_expression_cost *cost,
                                      const sable_tfhe_params *params,
                                      const sable_expression *expression, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(cost);
  SBL_TRY(sable_expression_status(expression));
  SBL_TRY(sbl_expression_check(expression, expression->output_count, expression->input_count));
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_create(&set, params));
  SBL_TRY(sbl_circuit_set_check(&set));
  const sbl_engine engine = {.stream = stream,
                             .set = &set,
                             .block_size = set.info.block_size,
                             .copy_budget = sbl_circuit_copy_budget(&set)};
  sbl_program *program = NULL;
  SBL_TRY(sbl_expression_compile(&engine, &program, expression, count));
  const sbl_cost lane = sbl_program_cost(program);
  const sable_expression_cost ours = {.struct_size = sizeof ours,
                                      .bootstrap_count = sbl_size_multiply(lane.bootstraps, count),
                                      .circuit_bootstrap_count =
                                          sbl_size_multiply(lane.circuit_bootstraps, count),
                                      .level_count = lane.depth,
                                      .device_size = memory_of(&engine, program, count),
                                      .seconds = sbl_engine_seconds(&engine, program, count)};
  sbl_program_free(program);
  return sbl_struct_write(cost, &ours, sizeof ours);
}

/* ---- Simulation ---- */

typedef struct simulation {
  sbl_engine engine;
  size_t lane_count;
  sbl_array *outputs;
  sbl_array *inputs;
  sbl_program *program;
} simulation;

static sable_status check_count(size_t count, size_t lane_count) {
  if (count == lane_count)
    return SABLE_OK;
  return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the clear arrays' lengths differ: %zu and %zu", lane_count,
                  count);
}

static sable_status fill_input(const sbl_array *array, const sable_clear_input *input) {
  uint32_t *messages = array->blocks.address;
  if (input->count != 1) {
    SBL_TRY(check_count(input->count, array->lane_count));
    return sbl_encode_values(messages, array->type, input->values, input->value_size, input->count);
  }
  uint32_t digits[SBL_MAX_DIGITS];
  SBL_TRY(sbl_encode_values(digits, array->type, input->values, input->value_size, 1));
  for (size_t i = 0; i < sbl_digit_count(array->type) * array->lane_count; i++)
    messages[i] = digits[i / array->lane_count];
  return SABLE_OK;
}

static sable_status make_arrays(const simulation *work, const sable_expression *expression) {
  sbl_array *output = work->outputs;
  sbl_array *input = work->inputs;
  for (size_t i = 0; i < expression->step_count; i++) {
    const sbl_step *step = &expression->steps[i];
    if (step->operation == SBL_OP_INPUT || step->operation == SBL_OP_OUTPUT)
      SBL_TRY(sbl_array_alloc(&work->engine, step->operation == SBL_OP_INPUT ? input++ : output++,
                              sbl_step_type(step), work->lane_count));
  }
  return SABLE_OK;
}

static sable_status name_port(sable_status status, const char *kind, size_t position) {
  return status == SABLE_OK ? status
                            : SBL_FAIL(status, "%s %zu: %s", kind, position, sable_last_error());
}

static sable_status simulate(simulation *work, const sable_clear_output *outputs,
                             const sable_expression *expression, const sable_clear_input *inputs) {
  for (size_t i = 0; i < expression->output_count; i++)
    SBL_TRY(name_port(check_count(outputs[i].count, work->lane_count), "output", i));
  SBL_TRY(make_arrays(work, expression));
  for (size_t i = 0; i < expression->input_count; i++)
    SBL_TRY(name_port(fill_input(&work->inputs[i], &inputs[i]), "input", i));
  SBL_TRY(sbl_expression_compile(&work->engine, &work->program, expression, work->lane_count));
  SBL_TRY(sbl_array_run(&work->engine, work->outputs, expression->output_count, work->program,
                        work->inputs, expression->input_count, work->lane_count));
  for (size_t i = 0; i < expression->output_count; i++)
    SBL_TRY(name_port(sbl_decode_values(outputs[i].values, outputs[i].value_size, work->lane_count,
                                        work->outputs[i].type, work->outputs[i].blocks.address),
                      "output", i));
  return SABLE_OK;
}

static sable_status simulate_on(sable_stream *stream, const sable_clear_output *outputs,
                                const sable_expression *expression,
                                const sable_clear_input *inputs) {
  simulation work = {.lane_count = outputs[0].count};
  SBL_TRY(sbl_engine_simulated(&work.engine, stream));
  const size_t array_count = expression->output_count + expression->input_count;
  work.outputs = sbl_alloc(array_count, sizeof *work.outputs);
  if (!work.outputs)
    return SABLE_ERROR_MEMORY;
  work.inputs = work.outputs + expression->output_count;
  const sable_status status = simulate(&work, outputs, expression, inputs);
  for (size_t i = 0; i < array_count; i++)
    sbl_array_free(&work.engine, &work.outputs[i]);
  sbl_free(work.outputs);
  sbl_program_free(work.program);
  return status;
}

sable_status sable_expression_simulate(const sable_clear_output *outputs, size_t output_count,
                                       const sable_expression *expression,
                                       const sable_clear_input *inputs, size_t input_count) {
  SBL_TRY(sbl_expression_check(expression, output_count, input_count));
  SBL_REQUIRE(outputs);
  if (input_count > 0)
    SBL_REQUIRE(inputs);
  sable_stream *stream = NULL;
  SBL_TRY(sable_stream_open(&stream, "cpu"));
  const sable_status status = simulate_on(stream, outputs, expression, inputs);
  sable_stream_free(stream);
  return status;
}
