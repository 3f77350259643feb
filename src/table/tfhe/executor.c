/* Tables under TFHE: scans of files, whose outputs are sealed into pieces. */
#include "table/files/pieces.h"
#include "table/tfhe/explain.h"
#include "table/tfhe/sealed.h"
#include "tfhe/keys.h"

enum { GROUP_ROWS = 4096 };

static sable_status group_rows(uint32_t *rows, const sbl_key *key) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_encrypting_key_set(&set, key, key->operations->kind));
  *rows = GROUP_ROWS;
  return sbl_circuit_set_check(set);
}

/* Every plan has circuits, and none of them wraps. */
static sable_status accept_key(const sbl_job *job) {
  sbl_engine engine;
  return sbl_engine_encrypted(&engine, job->stream, job->key);
}

typedef struct emitter {
  const sbl_job *job;
  sbl_piece piece;
} emitter;

/* Rows go into the result as they are. Totals stay whole, to be added to. */
static sable_status emit_output(void *context, const sbl_engine *engine, const sbl_array *values,
                                size_t output, uint64_t first_row) {
  emitter *e = context;
  const sbl_select_list *select = &e->job->plan->select;
  if (output == 0)
    SBL_TRY(sbl_piece_alloc(&e->piece, select->output_count));
  SBL_TRY(sbl_tfhe_seal(engine, &e->piece.outputs[output], values, select->has_rows));
  if (output + 1 < select->output_count)
    return SABLE_OK;
  e->piece.first_row = select->has_rows ? first_row : e->job->first_row;
  e->piece.row_count = select->has_rows ? values->lane_count : e->job->row_count;
  SBL_TRY(e->job->emit(e->job, &e->piece));
  sbl_piece_clear(&e->piece, select->output_count);
  return SABLE_OK;
}

/* A compressed block takes a few bytes, so only whole ones can fill an output. */
static size_t max_piece_blocks(const sbl_engine *engine) {
  return sbl_tfhe_compresses(engine) ? 0 : SBL_MAX_OUTPUT_SIZE / 2 / engine->block_size;
}

static sable_status run(const sbl_job *job) {
  sbl_engine engine;
  SBL_TRY(sbl_engine_encrypted(&engine, job->stream, job->key));
  emitter e = {.job = job};
  const sbl_tfhe_source source = sbl_tfhe_job_source(job);
  const sbl_tfhe_sink sink = {emit_output, &e, max_piece_blocks(&engine)};
  const sable_status status = sbl_tfhe_scan_rows(&engine, &sink, job->plan, &source, job->progress);
  sbl_piece_clear(&e.piece, job->plan->select.output_count);
  return status;
}

static sable_status load_total(const void *pieces, const sbl_engine *engine, const sbl_array *total,
                               size_t output, size_t range) {
  const sbl_number_type type = {.bits = total->type.bits, .is_signed = total->type.is_signed};
  return sbl_tfhe_unseal(engine, total, &((const sbl_piece *)pieces)[range].outputs[output], type,
                         1, 0);
}

static sable_status seal_total(void *totals, const sbl_engine *engine, const sbl_array *total,
                               size_t output, uint64_t first_row) {
  (void)first_row;
  return sbl_tfhe_seal(engine, (sbl_sealed *)totals + output, total, true);
}

static sable_status finish(const sbl_job *job, sbl_sealed *totals, const sbl_piece *pieces,
                           size_t piece_count) {
  sbl_engine engine;
  SBL_TRY(sbl_engine_encrypted(&engine, job->stream, job->key));
  return sbl_tfhe_join_totals(&engine, &(sbl_tfhe_sink){seal_total, totals, 0}, job->plan,
                              &(sbl_tfhe_ranges){load_total, pieces, piece_count});
}

static sable_status explain(const sbl_job *job, sable_query_cost *cost) {
  sbl_engine engine;
  SBL_TRY(sbl_engine_encrypted(&engine, job->stream, job->key));
  return sbl_tfhe_explain(cost, &engine, job, max_piece_blocks(&engine));
}

const sbl_executor sbl_tfhe_executor = {.group_rows = group_rows,
                                        .encrypt = sbl_tfhe_encrypt_cells,
                                        .accept = accept_key,
                                        .explain = explain,
                                        .run = run,
                                        .finish = finish,
                                        .decrypt = sbl_tfhe_decrypt_output,
                                        .decrypt_cells = sbl_tfhe_decrypt_cells};
