/* The server's work: groups of rows go through the plan in batches, and are added up or stored. */
#include "base/memory.h"
#include "rlwe/storage.h"
#include "table/packed/evaluate.h"
#include "table/packed/padding.h"

typedef struct scan {
  const sbl_job *job;
  const sable_rlwe_context *context;
  sbl_packed_evaluator evaluator;
  sbl_span spans[SBL_PACKED_MAX_BATCH_GROUPS]; /* the batch */
  size_t span_count;
  size_t span_limit;
  uint64_t done;             /* rows of the range, up to the batch's end */
  uint64_t summed;           /* rows in the totals */
  uint64_t padding;          /* slots in the totals that belong to no row */
  sbl_packed_output *totals; /* these two have one for each output */
  sbl_sealed *sealed;
} scan;

static size_t output_count(const scan *work) {
  return work->job->plan->select.output_count;
}

sable_status sbl_packed_read_cells(sable_stream *stream, sable_vectors **cells,
                                   const sable_rlwe_context *context, const sbl_span *span,
                                   size_t column) {
  const sbl_reader *reader = span->file->reader;
  sbl_sealed sealed = {0};
  SBL_TRY(sbl_span_read(&sealed, span, column, 0, sbl_packed_fresh_size(context)));
  const sable_status status = sbl_vectors_from_bytes(stream, cells, &reader->owner, sealed.bytes,
                                                     sealed.size, reader->path);
  sbl_free(sealed.bytes);
  SBL_TRY(status);
  SBL_TRY(sbl_packed_check_vector(*cells, reader->path));
  if ((*cells)->array.shape.level != context->top_level)
    return SBL_DAMAGED(reader, "its cells are not at the top level");
  return SABLE_OK;
}

static sable_status load_group(const scan *work, sable_vectors **cells, const sbl_span *span,
                               size_t column) {
  SBL_TRY(sbl_packed_read_cells(work->job->stream, cells, work->context, span, column));
  if (!work->job->plan->select.has_rows && work->evaluator.scheme->bound_for_totals)
    work->evaluator.scheme->bound_for_totals(&(*cells)->array.shape, span->group_rows);
  return SABLE_OK;
}

static sable_status load_batch(const void *source, sable_vectors **cells,
                               const sbl_plan_node *node) {
  const scan *work = source;
  sable_vectors *groups[SBL_PACKED_MAX_BATCH_GROUPS] = {0};
  sable_status status = SABLE_OK;
  for (size_t i = 0; status == SABLE_OK && i < work->span_count; i++)
    status = load_group(work, &groups[i], &work->spans[i], node->column);
  if (status == SABLE_OK)
    status = sable_vectors_join(work->job->stream, cells, (const sable_vectors *const *)groups,
                                work->span_count);
  for (size_t i = 0; i < work->span_count; i++)
    sable_vectors_free(groups[i]);
  return status;
}

/* Totals pass over a group that begins before the range, and take all of one that ends after it.
 * Only pieces that cover the table together are ever decrypted, so each row counts once. */
static void take_batch(scan *work) {
  const sbl_job *job = work->job;
  work->span_count = 0;
  while (work->span_count < work->span_limit && work->done < job->row_count) {
    const sbl_span span = sbl_job_span(job, work->done);
    work->done += span.count;
    if (span.first > 0 && !job->plan->select.has_rows)
      continue;
    work->spans[work->span_count++] = span;
    work->summed += span.group_rows;
    work->padding += span.file->group_rows - span.group_rows;
  }
}

static sbl_packed_value *value_of_output(const scan *work, size_t output) {
  return &work->evaluator.values[work->job->plan->select.outputs[output].node];
}

static double error_of_output(const scan *work, size_t output) {
  const sbl_plan *plan = work->job->plan;
  return plan->nodes[plan->select.outputs[output].node].error;
}

static void clear_sealed(const scan *work) {
  for (size_t i = 0; work->sealed && i < output_count(work); i++) {
    sbl_free(work->sealed[i].bytes);
    work->sealed[i] = (sbl_sealed){0};
  }
}

/* ---- Rows ---- */

static sable_status seal_group(const scan *work, size_t output, size_t index) {
  sable_stream *stream = work->job->stream;
  const sbl_packed_value *batch = value_of_output(work, output);
  sbl_packed_output group = {.value = {.shift = batch->shift, .roundings = batch->roundings},
                             .error = error_of_output(work, output)};
  SBL_TRY(sable_vectors_slice(stream, &group.value.vectors, batch->vectors, index, 1));
  const sable_status status = sbl_packed_seal(stream, &work->sealed[output], &group);
  sable_vectors_free(group.value.vectors);
  return status;
}

static sable_status emit_rows(const scan *work, uint64_t first_row) {
  const sbl_job *job = work->job;
  for (size_t i = 0; i < output_count(work); i++)
    SBL_TRY(sbl_packed_shrink(job->stream, &value_of_output(work, i)->vectors));
  for (size_t group = 0; group < work->span_count; group++) {
    const sbl_span *span = &work->spans[group];
    for (size_t i = 0; i < output_count(work); i++)
      SBL_TRY(seal_group(work, i, group));
    SBL_TRY(job->emit(job, &(sbl_piece){.first_row = first_row,
                                        .row_count = span->count,
                                        .first_slot = (uint32_t)span->first,
                                        .outputs = work->sealed}));
    clear_sealed(work);
    first_row += span->count;
  }
  return SABLE_OK;
}

/* ---- Totals. They keep their slots and their level until the last has been added. ---- */

/* Takes over the term's vectors. A total without vectors is 0. */
static sable_status accumulate(sable_stream *stream, sbl_packed_value *total,
                               sbl_packed_value term) {
  if (!total->vectors) {
    *total = term;
    return SABLE_OK;
  }
  sable_vectors *before = total->vectors;
  total->vectors = NULL;
  const sable_status status = sable_vectors_add(stream, &total->vectors, before, term.vectors);
  sable_vectors_free(before);
  sable_vectors_free(term.vectors);
  return status;
}

static sable_status add_batch(const scan *work) {
  for (size_t i = 0; i < output_count(work); i++) {
    const sbl_packed_value *batch = value_of_output(work, i);
    sbl_packed_value sum = {.shift = batch->shift, .roundings = batch->roundings};
    SBL_TRY(sable_vectors_sum(work->job->stream, &sum.vectors, batch->vectors));
    SBL_TRY(accumulate(work->job->stream, &work->totals[i].value, sum));
  }
  return SABLE_OK;
}

static sable_status note_surplus(const scan *work) {
  const sbl_plan *plan = work->job->plan;
  sbl_padding *per_slot = sbl_alloc(plan->node_count, sizeof *per_slot);
  if (!per_slot)
    return SABLE_ERROR_MEMORY;
  const sable_status status = sbl_packed_evaluate_padding(per_slot, plan);
  for (size_t i = 0; i < output_count(work); i++) {
    const sbl_padding *slot = &per_slot[plan->select.outputs[i].node];
    work->totals[i].surplus = sbl_big_multiply(slot->exact, sbl_big_of(work->padding));
    work->totals[i].real_surplus = slot->real * (double)work->padding;
    work->totals[i].error = error_of_output(work, i) * (double)work->summed;
  }
  sbl_free(per_slot);
  return status;
}

/* A range in which no group begins has totals of no bytes. */
static sable_status emit_totals(const scan *work) {
  const sbl_job *job = work->job;
  SBL_TRY(note_surplus(work));
  for (size_t i = 0; i < output_count(work); i++)
    if (work->totals[i].value.vectors)
      SBL_TRY(sbl_packed_seal(job->stream, &work->sealed[i], &work->totals[i]));
  return job->emit(job, &(sbl_piece){.first_row = job->first_row,
                                     .row_count = job->row_count,
                                     .outputs = work->sealed});
}

/* ---- A range ---- */

static sable_status scan_rows(scan *work) {
  const sbl_job *job = work->job;
  const bool has_rows = job->plan->select.has_rows;
  SBL_TRY(sbl_packed_evaluator_prepare(&work->evaluator));
  work->span_limit = sbl_packed_batch_size(&work->evaluator).group_count;
  for (take_batch(work); work->span_count > 0; take_batch(work)) {
    SBL_TRY(sbl_packed_evaluate(&work->evaluator));
    SBL_TRY(has_rows ? emit_rows(work, job->first_row + job->progress->done) : add_batch(work));
    job->progress->done = work->done;
    SBL_TRY(sbl_progress_report(job->progress));
  }
  return has_rows ? SABLE_OK : emit_totals(work);
}

sable_status sbl_packed_run(const sbl_job *job) {
  scan work = {.job = job,
               .context = sable_server_key_context(job->key),
               .evaluator = {.stream = job->stream,
                             .plan = job->plan,
                             .scheme = sbl_packed_scheme_of(job->key->common.owner.scheme),
                             .key = job->key,
                             .load = load_batch,
                             .source = &work}};
  work.totals = sbl_alloc(output_count(&work), sizeof *work.totals);
  work.sealed = sbl_alloc(output_count(&work), sizeof *work.sealed);
  job->progress->done = 0;
  const sable_status status = work.totals && work.sealed ? scan_rows(&work) : SABLE_ERROR_MEMORY;
  sbl_packed_evaluator_clear(&work.evaluator);
  for (size_t i = 0; work.totals && i < output_count(&work); i++)
    sable_vectors_free(work.totals[i].value.vectors);
  clear_sealed(&work);
  sbl_free(work.totals);
  sbl_free(work.sealed);
  return status;
}

/* ---- Joining pieces ---- */

static sable_status add_piece(const sbl_job *job, sbl_packed_output *total,
                              const sbl_sealed *sealed) {
  sbl_packed_output piece;
  const sable_status status =
      sbl_packed_unseal(job->stream, &piece, &job->key->common.owner, sealed);
  if (status != SABLE_OK) {
    sable_vectors_free(piece.value.vectors);
    return status;
  }
  total->surplus = sbl_big_add(total->surplus, piece.surplus);
  total->real_surplus += piece.real_surplus;
  total->error += piece.error;
  return accumulate(job->stream, &total->value, piece.value);
}

/* The first part's other coefficients would give the reader every slot, and so single rows. */
static sable_status seal_mean(sable_stream *stream, sbl_sealed *sealed, sbl_packed_output *total) {
  if (!total->value.vectors)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "the partial result is damaged: it lacks a total");
  SBL_TRY(sbl_packed_shrink(stream, &total->value.vectors));
  sbl_packed_output mean = *total;
  SBL_TRY(sbl_packed_keep_constant_term(stream, &mean.value.vectors, total->value.vectors));
  const sable_status status = sbl_packed_seal(stream, sealed, &mean);
  sable_vectors_free(mean.value.vectors);
  return status;
}

sable_status sbl_packed_finish(const sbl_job *job, sbl_sealed *totals, const sbl_piece *pieces,
                               size_t piece_count) {
  sable_status status = SABLE_OK;
  for (size_t i = 0; status == SABLE_OK && i < job->plan->select.output_count; i++) {
    sbl_packed_output total = {0};
    for (size_t j = 0; status == SABLE_OK && j < piece_count; j++)
      if (pieces[j].outputs[i].size > 0)
        status = add_piece(job, &total, &pieces[j].outputs[i]);
    if (status == SABLE_OK)
      status = seal_mean(job->stream, &totals[i], &total);
    sable_vectors_free(total.value.vectors);
  }
  return status;
}
