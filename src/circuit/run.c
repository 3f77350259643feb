/* Runs a program on ciphertexts, a chunk of lanes at a time.
 *
 * Scratch is the slots and then one batch, each a run of blocks with one for every lane. A batch
 * gathers its operands, bootstraps them in place, and scatters the results to their slots. All
 * lists of a chunk go to the device before its first batch, so nothing waits between batches. */
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "circuit/program.h"
#include "device/device.h"
#include "device/torus_kernels.h"
#include "tfhe/lookup.h"

typedef struct runner {
  const sbl_engine *engine;
  const sbl_program *program;
  const sable_buffer *outputs;
  const sable_buffer *inputs;
  sable_buffer polynomials;
  sable_buffer scratch;
  sbl_combination *combinations; /* one for each form, and then one for each result */
  sbl_term *terms;               /* the program's, and then one for each result */
  uint32_t *table_indices;       /* [result][lane] */
} runner;

typedef struct chunk {
  size_t first_lane;
  size_t lane_count;
  sable_buffer combinations;
  sable_buffer terms;
  sable_buffer table_indices;
} chunk;

static size_t form_count(const sbl_program *program) {
  return program->operand_count + program->output_count;
}

/* The word for a number of half messages. */
static uint64_t encode_halves(const sbl_tfhe_set *set, int halves) {
  const uint64_t word = (uint64_t)halves << (sbl_tfhe_delta_log(set) - 1);
  return word & UINT64_MAX >> (64 - set->block.word_bits);
}

/* A table that spills into the padding bit is lowered until its second half is minus its first,
 * and its results are raised again. This is that amount, in half messages. */
static int table_centre(const sbl_table *table) {
  return table->count > SBL_MESSAGE_COUNT ? table->entries[0] + table->entries[SBL_MESSAGE_COUNT]
                                          : 0;
}

static void encode_table(uint8_t *polynomial, const sbl_tfhe_set *set, const sbl_table *table) {
  int32_t entries[SBL_MESSAGE_COUNT];
  for (size_t i = 0; i < SBL_MESSAGE_COUNT; i++)
    entries[i] = table->entries[i];
  sbl_tfhe_table_encode(polynomial, set, entries, encode_halves(set, table_centre(table)));
}

static sable_status upload_tables(runner *run) {
  const sbl_program *program = run->program;
  const sbl_tfhe_set *set = run->engine->set;
  const size_t size = sbl_tfhe_polynomials_size(set, 1);
  uint8_t *polynomials = sbl_alloc(program->table_count, size);
  if (!polynomials)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < program->table_count; i++)
    encode_table(polynomials + i * size, set, &program->tables[i]);
  const sable_status status = sbl_buffer_upload(run->engine->stream, &run->polynomials, polynomials,
                                                program->table_count * size);
  sbl_free(polynomials);
  return status;
}

/* `count` runs of the scratch, from run `first`. */
static sable_buffer scratch_runs(const runner *run, const chunk *lanes, size_t first,
                                 size_t count) {
  const size_t run_size = lanes->lane_count * run->engine->block_size;
  return sable_buffer_slice(run->scratch, first * run_size, count * run_size);
}

static void *slot_address(const runner *run, const chunk *lanes, size_t slot) {
  return scratch_runs(run, lanes, slot, 1).address;
}

static void *batch_address(const runner *run, const chunk *lanes, size_t position) {
  return slot_address(run, lanes, run->program->slot_count + position);
}

static void *port_address(const runner *run, const chunk *lanes, sable_buffer port) {
  return (char *)port.address + lanes->first_lane * run->engine->block_size;
}

static void describe_form(const runner *run, size_t index, void *out) {
  const sbl_form *form = &run->program->forms[index];
  run->combinations[index] = (sbl_combination){
      out, sbl_tfhe_encode(run->engine->set, form->constant), form->first_term, form->term_count};
}

static void describe_result(const runner *run, const chunk *lanes, const sbl_batch *batch,
                            size_t position) {
  const sbl_program *program = run->program;
  const size_t index = batch->first_result + position;
  const sbl_result result = program->results[index];
  const size_t term = program->term_count + index;
  const int centre =
      batch->kind == SBL_NODE_LOOKUP ? table_centre(&program->tables[result.table]) : 0;
  run->terms[term] = (sbl_term){batch_address(run, lanes, position), 1};
  run->combinations[form_count(program) + index] =
      (sbl_combination){slot_address(run, lanes, result.slot),
                        encode_halves(run->engine->set, centre), (uint32_t)term, 1};
  for (size_t lane = 0; lane < lanes->lane_count; lane++)
    run->table_indices[index * lanes->lane_count + lane] = result.table;
}

/* Turns the program's places into the addresses of this chunk. */
static void describe_chunk(const runner *run, const chunk *lanes) {
  const sbl_program *program = run->program;
  for (size_t i = 0; i < program->term_count; i++) {
    const sbl_form_term term = program->terms[i];
    const void *in = term.source < program->input_count
                         ? port_address(run, lanes, run->inputs[term.source])
                         : slot_address(run, lanes, term.source - program->input_count);
    run->terms[i] = (sbl_term){in, term.weight};
  }
  for (size_t index = 0; index < program->batch_count; index++) {
    const sbl_batch *batch = &program->batches[index];
    for (size_t i = 0; i < batch->operand_count; i++)
      describe_form(run, batch->first_operand + i, batch_address(run, lanes, i));
    for (size_t i = 0; i < batch->result_count; i++)
      describe_result(run, lanes, batch, i);
  }
  for (size_t i = 0; i < program->output_count; i++)
    describe_form(run, program->operand_count + i, port_address(run, lanes, run->outputs[i]));
}

static sable_status combine(const runner *run, const chunk *lanes, size_t first, size_t count) {
  sable_stream *stream = run->engine->stream;
  const sbl_combine_job job = {.combinations =
                                   (const sbl_combination *)lanes->combinations.address + first,
                               .terms = lanes->terms.address,
                               .combination_count = count,
                               .lane_count = lanes->lane_count,
                               .shape = run->engine->set->block};
  return stream->device->torus->combine(stream, &job);
}

static sable_status run_lookups(const runner *run, const chunk *lanes, const sbl_batch *batch) {
  const sbl_program *program = run->program;
  const size_t count = batch->operand_count * lanes->lane_count;
  const sable_buffer blocks = scratch_runs(run, lanes, program->slot_count, batch->operand_count);
  const sable_buffer table_indices = sable_buffer_slice(
      lanes->table_indices, batch->first_result * lanes->lane_count * sizeof(uint32_t),
      count * sizeof(uint32_t));
  return sbl_tfhe_lookup(run->engine->stream, blocks, blocks, run->engine->key, run->polynomials,
                         program->table_count, table_indices, count);
}

static sable_status run_wide_lookups(const runner *run, const chunk *lanes,
                                     const sbl_batch *batch) {
  const sbl_program *program = run->program;
  return sbl_wide_lookup(run->engine->stream,
                         scratch_runs(run, lanes, program->slot_count, program->widest_batch),
                         run->engine->key, program->wide_tables + batch->first_wide_table,
                         batch->wide_table_count, lanes->lane_count);
}

static sable_status run_batch(const runner *run, const chunk *lanes, const sbl_batch *batch) {
  SBL_TRY(combine(run, lanes, batch->first_operand, batch->operand_count));
  SBL_TRY((batch->kind == SBL_NODE_WIDE ? run_wide_lookups : run_lookups)(run, lanes, batch));
  return combine(run, lanes, form_count(run->program) + batch->first_result, batch->result_count);
}

static sable_status run_chunk(const runner *run, chunk *lanes) {
  const sbl_program *program = run->program;
  sable_stream *stream = run->engine->stream;
  const size_t result_count = program->result_count;
  describe_chunk(run, lanes);
  SBL_TRY(sbl_buffer_upload(stream, &lanes->combinations, run->combinations,
                            (form_count(program) + result_count) * sizeof *run->combinations));
  SBL_TRY(sbl_buffer_upload(stream, &lanes->terms, run->terms,
                            (program->term_count + result_count) * sizeof *run->terms));
  SBL_TRY(sbl_buffer_upload(stream, &lanes->table_indices, run->table_indices,
                            result_count * lanes->lane_count * sizeof *run->table_indices));
  for (size_t i = 0; i < program->batch_count; i++)
    SBL_TRY(run_batch(run, lanes, &program->batches[i]));
  return combine(run, lanes, program->operand_count, program->output_count);
}

static sable_status prepare(runner *run, size_t chunk_lanes) {
  const sbl_program *program = run->program;
  const size_t result_count = program->result_count;
  run->combinations = sbl_alloc(form_count(program) + result_count, sizeof *run->combinations);
  run->terms = sbl_alloc(program->term_count + result_count, sizeof *run->terms);
  run->table_indices =
      sbl_alloc(sbl_size_multiply(result_count, chunk_lanes), sizeof *run->table_indices);
  if (!run->combinations || !run->terms || !run->table_indices)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(upload_tables(run));
  return sable_buffer_alloc(run->engine->stream, &run->scratch,
                            sbl_size_multiply(program->slot_count + program->widest_batch,
                                              chunk_lanes * run->engine->block_size));
}

sable_status sbl_run_encrypted(const sbl_engine *engine, const sable_buffer *outputs,
                               const sbl_program *program, const sable_buffer *inputs,
                               size_t lane_count) {
  const size_t chunk_lanes = sbl_size_min(sbl_engine_chunk_lanes(engine, program, 0), lane_count);
  runner run = {.engine = engine, .program = program, .outputs = outputs, .inputs = inputs};
  sable_status status = prepare(&run, chunk_lanes);
  for (size_t first = 0; status == SABLE_OK && first < lane_count; first += chunk_lanes) {
    chunk lanes = {.first_lane = first,
                   .lane_count = sbl_size_min(chunk_lanes, lane_count - first)};
    status = run_chunk(&run, &lanes);
    sable_buffer_free(engine->stream, &lanes.combinations);
    sable_buffer_free(engine->stream, &lanes.terms);
    sable_buffer_free(engine->stream, &lanes.table_indices);
  }
  sable_buffer_free(engine->stream, &run.scratch);
  sable_buffer_free(engine->stream, &run.polynomials);
  sbl_free(run.combinations);
  sbl_free(run.terms);
  sbl_free(run.table_indices);
  return status;
}
