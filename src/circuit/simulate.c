/* Runs a program on clear values, a lane at a time, through the same batches and slots. */
#include "base/memory.h"
#include "base/status.h"
#include "circuit/program.h"

typedef struct simulation {
  const sbl_program *program;
  int *places;   /* the inputs, and then the slots */
  int *operands; /* of the present batch */
  size_t lane;
} simulation;

static sable_status check_range(const simulation *state, int64_t value, sbl_range range,
                                const char *what, size_t index) {
  if (value >= range.min && value <= range.max)
    return SABLE_OK;
  return SBL_FAIL(SABLE_ERROR_DATA,
                  "in lane %zu of a circuit, %s %zu is %lld, outside its range of %d to %d",
                  state->lane, what, index, (long long)value, range.min, range.max);
}

static sable_status evaluate(const simulation *state, int *value, const sbl_form *form,
                             const char *what, size_t index) {
  const sbl_form_term *terms = state->program->terms + form->first_term;
  *value = form->constant;
  for (uint32_t i = 0; i < form->term_count; i++)
    *value += terms[i].weight * state->places[terms[i].source];
  return check_range(state, *value, form->range, what, index);
}

static void simulate_lookups(const simulation *state, const sbl_batch *batch) {
  const sbl_program *program = state->program;
  for (size_t i = 0; i < batch->result_count; i++) {
    const sbl_result result = program->results[batch->first_result + i];
    state->places[program->input_count + result.slot] =
        program->tables[result.table].entries[state->operands[i]];
  }
}

static void simulate_wide_lookups(const simulation *state, const sbl_batch *batch) {
  const sbl_program *program = state->program;
  const int *operand = state->operands;
  const sbl_result *result = program->results + batch->first_result;
  for (size_t i = 0; i < batch->wide_table_count; i++) {
    const sbl_wide_table *table = &program->wide_tables[batch->first_wide_table + i];
    size_t index = 0;
    for (uint32_t bit = 0; bit < table->input_bits; bit++)
      index |= (size_t)(*operand++ & 1) << bit;
    for (size_t output = 0; output < table->output_count; output++)
      state->places[program->input_count + result++->slot] = sbl_wide_row(table, output)[index];
  }
}

static sable_status simulate_batch(const simulation *state, const sbl_batch *batch) {
  for (size_t i = 0; i < batch->operand_count; i++) {
    const size_t index = batch->first_operand + i;
    SBL_TRY(evaluate(state, &state->operands[i], &state->program->forms[index], "operand", index));
  }
  (batch->kind == SBL_NODE_WIDE ? simulate_wide_lookups : simulate_lookups)(state, batch);
  return SABLE_OK;
}

static sable_status simulate_lane(const simulation *state, const sable_buffer *outputs,
                                  const sable_buffer *inputs) {
  const sbl_program *program = state->program;
  for (size_t i = 0; i < program->input_count; i++) {
    const uint32_t message = ((const uint32_t *)inputs[i].address)[state->lane];
    SBL_TRY(check_range(state, message, (sbl_range){0, program->input_maxima[i]}, "input", i));
    state->places[i] = (int)message;
  }
  for (size_t i = 0; i < program->batch_count; i++)
    SBL_TRY(simulate_batch(state, &program->batches[i]));
  for (size_t i = 0; i < program->output_count; i++) {
    int value = 0;
    SBL_TRY(evaluate(state, &value, &program->forms[program->operand_count + i], "output", i));
    ((uint32_t *)outputs[i].address)[state->lane] = (uint32_t)value;
  }
  return SABLE_OK;
}

sable_status sbl_run_simulated(const sable_buffer *outputs, const sbl_program *program,
                               const sable_buffer *inputs, size_t lane_count) {
  simulation state = {.program = program,
                      .places = sbl_alloc(program->input_count + program->slot_count, sizeof(int)),
                      .operands = sbl_alloc(program->widest_batch, sizeof(int))};
  sable_status status = state.places && state.operands ? SABLE_OK : SABLE_ERROR_MEMORY;
  for (; status == SABLE_OK && state.lane < lane_count; state.lane++)
    status = simulate_lane(&state, outputs, inputs);
  sbl_free(state.places);
  sbl_free(state.operands);
  return status;
}
