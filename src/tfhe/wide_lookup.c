/* Whole wide lookups, a chunk of lanes at a time. The input bits of all tables share one circuit
 * bootstrap, and their outputs one ordinary bootstrap, so only two rotations follow each other. */
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/wide.h"
#include "torus/torus.h"

typedef struct lookup {
  sable_stream *stream;
  const sable_server_key *key;
  sbl_wide_set wide;
  sable_ggsw_shape shape;
  const sbl_wide_table *tables;
  size_t table_count;
  size_t input_count; /* of all tables together, as are the outputs */
  size_t output_count;
  sable_buffer blocks;
  size_t lane_count;
  sable_buffer bits;      /* [table][lane][input bit], and later [lane][output] of a table's part */
  sable_buffer selectors; /* [table][lane][input bit] */
} lookup;

typedef struct lane_range {
  size_t first;
  size_t count;
} lane_range;

static char *block_address(const lookup *job, sable_buffer blocks, size_t index) {
  return (char *)blocks.address + index * job->wide.base.info.block_size;
}

/* The caller's runs from `first_run` on, with a row for each lane. */
static sbl_grid runs_grid(const lookup *job, lane_range lanes, size_t first_run) {
  return (sbl_grid){block_address(job, job->blocks, first_run * job->lane_count + lanes.first), 1,
                    job->lane_count};
}

static sable_status make_selectors(const lookup *job, lane_range lanes) {
  for (size_t i = 0, run = 0; i < job->table_count; run += job->tables[i++].input_bits) {
    const size_t bit_count = job->tables[i].input_bits;
    const sbl_grid bits = {block_address(job, job->bits, run * lanes.count), bit_count, 1};
    SBL_TRY(sbl_grid_copy(job->stream, bits, runs_grid(job, lanes, run), lanes.count, bit_count,
                          SBL_PARITY_WEIGHT, &job->wide.base));
  }
  return sbl_circuit_bootstrap(job->stream, job->selectors, job->bits, job->key, job->shape,
                               job->input_count * lanes.count);
}

static sable_status read_part(const lookup *job, lane_range lanes, sable_buffer selectors,
                              const sbl_wide_table *part, size_t first_run) {
  sable_buffer polynomials;
  sable_selection_shape shape;
  SBL_TRY(sbl_wide_table_upload(job->stream, &polynomials, &shape, job->shape, part));
  const sable_status status = sable_torus_vertical_packing(job->stream, job->bits, selectors,
                                                           polynomials, &shape, lanes.count);
  sable_buffer_free(job->stream, &polynomials);
  SBL_TRY(status);
  return sbl_grid_copy(job->stream, runs_grid(job, lanes, first_run),
                       (sbl_grid){job->bits.address, part->output_count, 1}, lanes.count,
                       part->output_count, 1, &job->wide.base);
}

/* Takes as many outputs at once as have their polynomials in a quarter of the budget. */
static sable_status read_table(const lookup *job, lane_range lanes, sable_buffer selectors,
                               const sbl_wide_table *table, size_t first_run) {
  const size_t word_count =
      sbl_size_max((size_t)1 << table->input_bits, (size_t)2 * job->shape.glwe.polynomial_size);
  const size_t most = sbl_size_max(job->stream->budget / 4 / (word_count * sizeof(uint64_t)), 1);
  for (size_t first = 0; first < table->output_count; first += most) {
    const sbl_wide_table part = {table->input_bits,
                                 (uint32_t)sbl_size_min(most, table->output_count - first),
                                 sbl_wide_row(table, first)};
    SBL_TRY(read_part(job, lanes, selectors, &part, first_run + first));
  }
  return SABLE_OK;
}

static sable_status run_chunk(const lookup *job, lane_range lanes) {
  SBL_TRY(make_selectors(job, lanes));
  size_t offset = 0;
  for (size_t i = 0, run = 0; i < job->table_count; run += job->tables[i++].output_count) {
    const size_t size = sbl_selectors_size(job->shape, job->tables[i].input_bits * lanes.count);
    SBL_TRY(read_table(job, lanes, sable_buffer_slice(job->selectors, offset, size),
                       &job->tables[i], run));
    offset += size;
  }
  return SABLE_OK;
}

/* Selectors and bits get a third of the budget. */
static sable_status select_all(lookup *job) {
  const size_t selectors_size = sbl_selectors_size(job->shape, job->input_count);
  const size_t bits_size =
      sbl_lwe_size(job->wide.base.block, sbl_size_max(job->input_count, job->output_count));
  const size_t fitting = job->stream->budget / 3 / (selectors_size + bits_size);
  const size_t chunk = sbl_size_min(sbl_size_max(fitting, 1), job->lane_count);
  sable_status status = sable_buffer_alloc(job->stream, &job->selectors, chunk * selectors_size);
  if (status == SABLE_OK)
    status = sable_buffer_alloc(job->stream, &job->bits, chunk * bits_size);
  for (size_t first = 0; status == SABLE_OK && first < job->lane_count; first += chunk)
    status = run_chunk(job, (lane_range){first, sbl_size_min(chunk, job->lane_count - first)});
  sable_buffer_free(job->stream, &job->bits);
  sable_buffer_free(job->stream, &job->selectors);
  return status;
}

static uint8_t row_weight(const sbl_wide_table *table, size_t output) {
  const uint8_t *row = sbl_wide_row(table, output);
  for (size_t i = 0; i < (size_t)1 << table->input_bits; i++)
    if (row[i] != 0)
      return row[i];
  return 1;
}

static sable_status refresh_outputs(const lookup *job) {
  uint8_t *weights = sbl_alloc(job->output_count, sizeof *weights);
  if (!weights)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0, run = 0; i < job->table_count; i++)
    for (size_t output = 0; output < job->tables[i].output_count; output++)
      weights[run++] = row_weight(&job->tables[i], output);
  const sable_status status = sbl_bits_to_blocks(job->stream, job->blocks, job->key, weights,
                                                 job->output_count, job->lane_count);
  sbl_free(weights);
  return status;
}

sable_status sbl_wide_lookup(sable_stream *stream, sable_buffer blocks, const sable_server_key *key,
                             const sbl_wide_table *tables, size_t table_count, size_t lane_count) {
  lookup job = {.stream = stream,
                .key = key,
                .tables = tables,
                .table_count = table_count,
                .blocks = blocks,
                .lane_count = lane_count};
  uint32_t widest = 0;
  for (size_t i = 0; i < table_count; i++) {
    job.input_count += tables[i].input_bits;
    job.output_count += tables[i].output_count;
    widest = tables[i].input_bits > widest ? tables[i].input_bits : widest;
  }
  SBL_TRY(sbl_wide_key_set(&job.wide, key));
  SBL_TRY(sbl_wide_choose_selectors(&job.shape, &job.wide, widest, 1));
  SBL_TRY(select_all(&job));
  return refresh_outputs(&job);
}
