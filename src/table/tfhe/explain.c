#include "table/tfhe/explain.h"

#include "base/memory.h"
#include "base/size.h"
#include "integer/heap.h"
#include "table/files/dictionary.h"
#include "table/files/pieces.h"
#include "table/tfhe/pass.h"
#include "table/tfhe/sealed.h"
#include "table/tfhe/totals.h"
#include "tfhe/server_key.h"

/* A sum of more blocks than this is worked out from two shorter ones. */
enum { MAX_SAMPLE_BLOCKS = 4096 };

/* Compressing a block takes a keyswitch and a packing, which are this much of a lookup. */
#define COMPRESSION_LOOKUPS 0.1

typedef struct estimate {
  const sbl_engine *engine;
  const sbl_job *job;
  sbl_tfhe_pass pass;
  sbl_work work;
  double bulk_bootstraps; /* more, in wide batches, for which there is no program at hand */
  double result_blocks;
  size_t result_scratch; /* bytes, for the largest output of a piece */
  bool has_arrivals;
} estimate;

/* ---- Blocks from a public key take a bootstrap each ---- */

static void add_arrivals(estimate *e, size_t node, uint64_t count) {
  e->bulk_bootstraps +=
      (double)count * (double)sbl_digit_count(sbl_tfhe_node_type(e->job->plan, node));
  e->has_arrivals |= count > 0;
}

static uint64_t count_public_cells(const sable_table *table, const sbl_plan_node *leaf) {
  uint64_t count = 0;
  for (size_t i = 0; i < table->file_count; i++)
    if (table->files[i].is_public &&
        sbl_span_has_part(&(sbl_span){.file = &table->files[i]}, leaf->column, leaf->part))
      count += table->files[i].row_count;
  return count;
}

static void add_loading(estimate *e) {
  const sbl_tfhe_pass *pass = &e->pass;
  const sbl_plan_node *nodes = pass->plan->nodes;
  for (size_t i = 0; i < pass->column_count; i++)
    add_arrivals(e, pass->row.inputs[i],
                 count_public_cells(e->job->table, &nodes[pass->row.inputs[i]]));
  for (size_t i = 0; i < pass->once.input_count;) {
    const sbl_tfhe_leaves leaves = sbl_tfhe_pass_leaves(pass, i);
    const size_t node = pass->once.inputs[i];
    if (nodes[node].kind == SBL_NODE_PARAMETER)
      add_arrivals(e, node, count_public_cells(e->job->parameters, &nodes[node]));
    else if (sbl_table_dictionary(e->job->table, nodes[node].column)->is_public)
      add_arrivals(e, node, leaves.lane_count);
    i += leaves.count;
  }
}

/* ---- Totals ---- */

/* As an accumulator would add that many rows, chunk after chunk. */
static sable_status compile_sum(sbl_program **program, const estimate *e,
                                const sbl_plan_output *output, size_t row_count) {
  sbl_circuit *circuit = NULL;
  sbl_heap heap;
  SBL_TRY(sbl_circuit_create(&circuit));
  if (!e->pass.has_own_lanes)
    sbl_circuit_expect_copies(circuit, e->engine->copy_budget);
  sbl_heap_init(&heap, circuit, sbl_integer_type_of(output->type));
  for (size_t row = 1; row <= row_count; row++) {
    const sbl_integer addend =
        sbl_integer_input(circuit, sbl_tfhe_node_type(e->job->plan, output->node));
    sbl_heap_add(&heap, 1, 0, &addend);
    if (row % e->pass.chunk_lanes == 0 || row == row_count)
      sbl_heap_shrink(&heap);
  }
  const sbl_integer total = sbl_heap_total(&heap);
  sbl_integer_output(circuit, &total);
  const sable_status status = sbl_circuit_compile(program, circuit);
  sbl_circuit_free(circuit);
  return status;
}

static sable_status add_sums(estimate *e, const sbl_plan_output *output, size_t sum_count) {
  const size_t digit_count = sbl_digit_count(sbl_tfhe_node_type(e->job->plan, output->node));
  const size_t rows = sbl_size_min(e->job->row_count, MAX_SAMPLE_BLOCKS / digit_count);
  const size_t fewer_rows = rows / 2;
  sbl_program *sample = NULL;
  sbl_program *shorter = NULL;
  SBL_TRY(compile_sum(&sample, e, output, rows));
  sbl_work_add(&e->work, e->engine, sample, sum_count, sum_count);
  const double bootstraps = (double)sbl_program_cost(sample).bootstraps;
  sbl_program_free(sample);
  if (rows == e->job->row_count)
    return SABLE_OK;
  SBL_TRY(compile_sum(&shorter, e, output, fewer_rows));
  const double each_row =
      (bootstraps - (double)sbl_program_cost(shorter).bootstraps) / (double)(rows - fewer_rows);
  e->bulk_bootstraps += each_row * (double)(e->job->row_count - rows) * (double)sum_count;
  sbl_program_free(shorter);
  return SABLE_OK;
}

static bool same_type(sbl_number_type a, sbl_number_type b) {
  return a.bits == b.bits && a.is_signed == b.is_signed;
}

static bool is_sum_like(const sbl_plan *plan, const sbl_plan_output *output,
                        const sbl_plan_output *sum) {
  return output->kind == SBL_OUTPUT_SUM && same_type(output->type, sum->type) &&
         same_type(plan->nodes[output->node].type, plan->nodes[sum->node].type);
}

/* Groups repeat their sums, so each shape is worked out once. */
static sable_status add_all_sums(estimate *e, const sbl_plan_output *outputs, size_t count) {
  for (size_t i = 0; i < count; i++) {
    bool is_first = outputs[i].kind == SBL_OUTPUT_SUM;
    for (size_t j = i; is_first && j-- > 0;)
      is_first = !is_sum_like(e->job->plan, &outputs[j], &outputs[i]);
    size_t alike = 0;
    for (size_t j = i; is_first && j < count; j++)
      alike += is_sum_like(e->job->plan, &outputs[j], &outputs[i]);
    if (alike > 0)
      SBL_TRY(add_sums(e, &outputs[i], alike));
  }
  return SABLE_OK;
}

static sable_status add_totals(estimate *e) {
  const sbl_plan_output *outputs = e->job->plan->select.outputs + e->pass.first_output;
  const size_t count = e->pass.row.output_count;
  SBL_TRY(add_all_sums(e, outputs, count));
  sbl_ranked_word *words = sbl_alloc(count, sizeof *words);
  if (!words)
    return SABLE_ERROR_MEMORY;
  const size_t word_count = sbl_tfhe_list_ranked(words, outputs, count);
  const sable_status status = word_count > 0
                                  ? sbl_extremum_estimate(&e->work, e->engine, words, word_count,
                                                          e->job->row_count, e->pass.chunk_lanes)
                                  : SABLE_OK;
  sbl_free(words);
  return status;
}

/* ---- The whole ---- */

static uint64_t add_pieces(estimate *e, uint64_t piece_count, size_t lanes) {
  const sbl_select_list *select = &e->job->plan->select;
  uint64_t size = sbl_piece_frame_size(select->output_count);
  for (size_t i = 0; i < select->output_count; i++) {
    const size_t blocks = sbl_digit_count(sbl_integer_type_of(select->outputs[i].type)) * lanes;
    size += sbl_tfhe_result_size(e->engine, blocks);
    e->result_scratch = sbl_size_max(e->result_scratch, sbl_tfhe_result_scratch(e->engine, blocks));
    e->result_blocks += (double)piece_count * (double)blocks;
  }
  return piece_count * size;
}

static uint64_t add_result(estimate *e) {
  if (!e->job->plan->select.has_rows)
    return add_pieces(e, 1, 1);
  const size_t rest = e->job->row_count % e->pass.piece_lanes;
  return add_pieces(e, e->job->row_count / e->pass.piece_lanes, e->pass.piece_lanes) +
         add_pieces(e, rest > 0, rest);
}

static sable_status add_pass(estimate *e, sable_query_cost *cost) {
  const sbl_tfhe_pass *pass = &e->pass;
  add_loading(e);
  sbl_work_add(&e->work, e->engine, pass->once.program, 1, 1);
  sbl_work_add(&e->work, e->engine, pass->row.program, e->job->row_count, pass->chunk_lanes);
  cost->device_size = sbl_size_max(cost->device_size, pass->peak_blocks * e->engine->block_size);
  if (pass->first_output == 0)
    cost->result_size = add_result(e);
  return pass->plan->select.has_rows ? SABLE_OK : add_totals(e);
}

static size_t key_size(const estimate *e) {
  const sbl_tfhe_part parts[] = {SBL_TFHE_KEYSWITCH_PART, SBL_TFHE_BOOTSTRAP_PART,
                                 SBL_TFHE_COMPRESSION_PART, SBL_TFHE_ARRIVAL_PART};
  size_t size = 0;
  for (size_t i = 0; i < SBL_COUNT_OF(parts); i++) {
    const sbl_part_design *design = NULL;
    if ((parts[i] != SBL_TFHE_ARRIVAL_PART || e->has_arrivals) &&
        sbl_tfhe_has_part(e->engine->key, parts[i]) &&
        sbl_tfhe_part_design(&design, e->engine->key, parts[i]) == SABLE_OK)
      size += sbl_part_design_size(design, false);
  }
  return size;
}

sable_status sbl_tfhe_explain(sable_query_cost *cost, const sbl_engine *engine, const sbl_job *job,
                              size_t max_piece_blocks) {
  const sbl_tfhe_source source = sbl_tfhe_job_source(job);
  estimate e = {.engine = engine, .job = job};
  for (size_t first = 0; first < job->plan->select.output_count;) {
    sable_status status =
        sbl_tfhe_pass_prepare(&e.pass, engine, job->plan, first, &source, max_piece_blocks);
    if (status == SABLE_OK)
      status = add_pass(&e, cost);
    first += e.pass.row.output_count;
    sbl_tfhe_pass_clear(&e.pass);
    SBL_TRY(status);
  }
  const double compression =
      sbl_tfhe_compresses(engine) ? COMPRESSION_LOOKUPS * e.result_blocks : 0;
  cost->bootstrap_count = (uint64_t)(e.work.bootstraps + e.bulk_bootstraps);
  cost->seconds =
      e.work.seconds + (e.bulk_bootstraps + compression) * sbl_engine_lookup_seconds(engine);
  cost->device_size += key_size(&e) + e.result_scratch;
  return SABLE_OK;
}
