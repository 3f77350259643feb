/* sable_lookup_blocks, as a circuit with a lane for each value. */
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "circuit/engine.h"
#include "tfhe/bits.h"
#include "tfhe/lookup.h"
#include "torus/torus.h"

typedef struct request {
  sbl_engine engine;
  const sable_tfhe_blocks *in;
  sable_lookup_table table;
  uint32_t input_block_bits;
  uint32_t output_block_bits;
  size_t input_count; /* blocks of one value, as are the outputs */
  size_t output_count;
  sbl_program *program;
} request;

static sable_status check_request(request *call, sable_stream *stream, const sable_server_key *key,
                                  const sable_lookup_table *table) {
  SBL_TRY(sbl_wide_blocks_check(stream, call->in, key));
  SBL_TRY(sbl_engine_encrypted(&call->engine, stream, key));
  SBL_TRY(sbl_lookup_table_read(&call->table, table));
  SBL_TRY(
      sbl_range_check(call->input_block_bits, SBL_MESSAGE_BITS, "a lookup", "input_block_bits"));
  SBL_TRY(
      sbl_range_check(call->output_block_bits, SBL_MESSAGE_BITS, "a lookup", "output_block_bits"));
  call->input_count = sbl_divide_up(call->table.input_bits, call->input_block_bits);
  call->output_count = sbl_divide_up(call->table.output_bits, call->output_block_bits);
  if (call->in->count % call->input_count != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a value of %u bits takes %zu blocks, and %zu blocks are no whole number of "
                    "values",
                    call->table.input_bits, call->input_count, call->in->count);
  return SABLE_OK;
}

static sable_status build(request *call, sbl_circuit *circuit) {
  sbl_wide_table pieces;
  SBL_TRY(sbl_lookup_table_cut(&pieces, &call->table, false, call->output_block_bits));
  sbl_value operands[SABLE_LOOKUP_MAX_INPUT_BITS];
  sbl_value results[SABLE_LOOKUP_MAX_OUTPUT_BITS];
  for (size_t i = 0; i < call->input_count; i++) {
    const size_t bits_left = call->table.input_bits - i * call->input_block_bits;
    operands[i] = sbl_input(circuit, (1 << sbl_size_min(call->input_block_bits, bits_left)) - 1);
  }
  sbl_joint_lookup(circuit, results, operands, call->input_block_bits, &pieces);
  sbl_free(pieces.rows);
  for (size_t i = 0; i < call->output_count; i++)
    sbl_output(circuit, results[i]);
  return sbl_circuit_compile(&call->program, circuit);
}

/* A circuit's inputs have a noise of at most 1. */
static sable_status refresh(const sbl_engine *engine, sable_buffer blocks, size_t count) {
  sable_buffer polynomial;
  SBL_TRY(sbl_tfhe_identity_upload(engine->stream, &polynomial, engine->set));
  const sable_status status = sbl_tfhe_lookup(engine->stream, blocks, blocks, engine->key,
                                              polynomial, 1, (sable_buffer){0}, count);
  sable_buffer_free(engine->stream, &polynomial);
  return status;
}

/* The caller's blocks from value `first` on, with a row for each value. */
static sbl_grid values_grid(const sable_tfhe_blocks *blocks, size_t value_blocks, size_t first) {
  return (sbl_grid){(char *)blocks->words.address +
                        first * value_blocks * blocks->set.info.block_size,
                    value_blocks, 1};
}

/* `scratch` holds a run of `count` lanes for each input, and then for each output. */
static sable_status run_chunk(const request *call, const sable_tfhe_blocks *out,
                              sable_buffer scratch, size_t first, size_t count) {
  const sbl_engine *engine = &call->engine;
  const size_t run_size = count * engine->block_size;
  sable_buffer runs[SABLE_LOOKUP_MAX_INPUT_BITS + SABLE_LOOKUP_MAX_OUTPUT_BITS] = {0};
  for (size_t i = 0; i < call->input_count + call->output_count; i++)
    runs[i] = sable_buffer_slice(scratch, i * run_size, run_size);
  const sable_buffer *outputs = runs + call->input_count;
  SBL_TRY(sbl_grid_copy(engine->stream, (sbl_grid){scratch.address, 1, count},
                        values_grid(call->in, call->input_count, first), count, call->input_count,
                        1, engine->set));
  if (call->in->noise > 1)
    SBL_TRY(refresh(engine, scratch, count * call->input_count));
  SBL_TRY(sbl_engine_run(engine, outputs, call->program, runs, count));
  return sbl_grid_copy(engine->stream, values_grid(out, call->output_count, first),
                       (sbl_grid){outputs->address, 1, count}, count, call->output_count, 1,
                       engine->set);
}

static sable_status run(const request *call, sable_tfhe_blocks **out) {
  const sbl_engine *engine = &call->engine;
  const size_t lane_count = call->in->count / call->input_count;
  const size_t lane_blocks = call->input_count + call->output_count;
  const size_t chunk =
      sbl_size_min(sbl_engine_chunk_lanes(engine, call->program, lane_blocks), lane_count);
  SBL_TRY(sbl_engine_admit(engine, call->program));
  SBL_TRY(sbl_tfhe_blocks_create(engine->stream, out, &call->in->owner, &call->in->set,
                                 sbl_size_multiply(lane_count, call->output_count), 1));
  sable_buffer scratch = {0};
  sable_status status =
      sable_buffer_alloc(engine->stream, &scratch, chunk * lane_blocks * engine->block_size);
  for (size_t first = 0; status == SABLE_OK && first < lane_count; first += chunk)
    status = run_chunk(call, *out, scratch, first, sbl_size_min(chunk, lane_count - first));
  sable_buffer_free(engine->stream, &scratch);
  return sbl_tfhe_blocks_finish(out, status);
}

sable_status sable_lookup_blocks(sable_stream *stream, sable_tfhe_blocks **out,
                                 const sable_server_key *key, const sable_tfhe_blocks *in,
                                 const sable_lookup_table *table, uint32_t input_block_bits,
                                 uint32_t output_block_bits) {
  SBL_REQUIRE(out);
  *out = NULL;
  request call = {
      .in = in, .input_block_bits = input_block_bits, .output_block_bits = output_block_bits};
  SBL_TRY(check_request(&call, stream, key, table));
  sbl_circuit *circuit = NULL;
  SBL_TRY(sbl_circuit_create(&circuit));
  sbl_circuit_expect_copies(circuit, call.engine.copy_budget);
  sable_status status = build(&call, circuit);
  sbl_circuit_free(circuit);
  if (status == SABLE_OK)
    status = run(&call, out);
  sbl_program_free(call.program);
  return status;
}
