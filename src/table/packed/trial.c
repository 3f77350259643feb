#include "table/packed/trial.h"

#include "base/size.h"
#include "rlwe/noise.h"

sbl_packed_trial sbl_packed_trial_of(const sbl_job *job) {
  return (sbl_packed_trial){.job = job,
                            .scheme = sbl_packed_scheme_of(job->key->common.owner.scheme),
                            .context = sable_server_key_context(job->key),
                            .key = job->key};
}

/* No vectors, with the bounds of the table's noisiest cells. */
static sable_status load_nothing(const void *source, sable_vectors **cells,
                                 const sbl_plan_node *node) {
  static const uint64_t none = 0;
  const sbl_packed_trial *attempt = source;
  const sable_rlwe_context *context = attempt->context;
  sable_stream *stream = attempt->job->stream;
  const double variance = attempt->job->table->public_row_count > 0
                              ? sbl_rlwe_public_variance(&context->params)
                              : SBL_RLWE_NOISE_VARIANCE;
  sbl_rlwe_shape shape = {.context = context,
                          .fingerprint = attempt->job->key->common.owner.fingerprint,
                          .lane_count = context->lane_count,
                          .part_count = 2};
  sable_plaintexts *plain = NULL;
  sbl_rlwe_array *array = NULL;
  sbl_rlwe_set_level(&shape, context->top_level);
  SBL_TRY(attempt->scheme->encode(stream, &plain, context, node->type, &none, 0));
  const sable_status status =
      context->scheme->embed(stream, &array, &shape.state, &plain->array, variance);
  sbl_rlwe_array_release(array);
  sable_plaintexts_free(plain);
  SBL_TRY(status);
  return sbl_vectors_publish(stream, cells, &array, sbl_rlwe_array_create(stream, &array, &shape));
}

size_t sbl_packed_group_count(const sable_table *table) {
  size_t count = 0;
  for (size_t i = 0; i < table->file_count; i++)
    count += sbl_divide_up(table->files[i].row_count, table->files[i].group_rows);
  return count;
}

/* A total has one term to spare, since the order of adding moves a bound's last digits. */
static sable_status try_output(sbl_packed_trial *attempt, const sbl_packed_value *value) {
  const sbl_job *job = attempt->job;
  const sbl_rlwe_shape *term = sbl_packed_shape(value);
  sbl_rlwe_shape shape = *term;
  if (!job->plan->select.has_rows)
    SBL_TRY(attempt->context->scheme->track_sum(&shape, &term->state,
                                                (double)sbl_packed_group_count(job->table)));
  sbl_rlwe_array *array = NULL;
  sable_vectors *output = NULL;
  SBL_TRY(sbl_vectors_publish(job->stream, &output, &array,
                              sbl_rlwe_array_create(job->stream, &array, &shape)));
  const sable_status status = sbl_packed_shrink(job->stream, &output);
  attempt->outputs_size += sbl_packed_sealed_size(&output->array.shape);
  sable_vectors_free(output);
  return status;
}

sable_status sbl_packed_trial_run(sbl_packed_trial *attempt) {
  const sbl_select_list *select = &attempt->job->plan->select;
  sbl_packed_evaluator evaluator = {.stream = attempt->job->stream,
                                    .plan = attempt->job->plan,
                                    .scheme = attempt->scheme,
                                    .key = attempt->key,
                                    .load = load_nothing,
                                    .source = attempt};
  sable_status status = sbl_packed_evaluator_prepare(&evaluator);
  if (status == SABLE_OK)
    status = sbl_packed_evaluate(&evaluator);
  if (status != SABLE_OK && evaluator.node) {
    attempt->position = evaluator.node->position;
    attempt->failed_in_function = evaluator.node->kind == SBL_NODE_FUNCTION;
  }
  for (size_t i = 0; status == SABLE_OK && i < select->output_count; i++) {
    attempt->position = select->outputs[i].position;
    status = try_output(attempt, &evaluator.values[select->outputs[i].node]);
  }
  if (attempt->key)
    attempt->batch = sbl_packed_batch_size(&evaluator);
  sbl_packed_evaluator_clear(&evaluator);
  return status;
}
