/* Like a packed scheme, it keeps a row in the slot that it has in its group. */
#include "table/clear_executor.h"

#include <string.h>

#include "table/files/pieces.h"

const clear_table *clear_executor_table;

typedef sbl_big slots[CLEAR_GROUP_ROWS];

static sable_status group_rows(uint32_t *rows, const sbl_key *key) {
  (void)key;
  *rows = CLEAR_GROUP_ROWS;
  return SABLE_OK;
}

static sable_status encrypt_cells(sbl_client *client, sbl_sealed *sealed, sbl_number_type type,
                                  const uint64_t *cells, size_t count) {
  (void)client;
  (void)type;
  return sbl_sealed_copy(sealed, cells, count * sizeof *cells);
}

static sable_status accept_plan(const sbl_job *job) {
  for (size_t i = 0; i < job->plan->node_count; i++)
    if (job->plan->nodes[i].depth > 3)
      return SBL_PLAN_REFUSE(job->plan, job->plan->nodes[i].position, "too deep");
  return SABLE_OK;
}

static sable_status run_span(const sbl_job *job, uint64_t first_row, const sbl_span *span) {
  const sbl_select_list *select = &job->plan->select;
  slots values[CLEAR_MAX_COLUMNS] = {0};
  sbl_sealed outputs[CLEAR_MAX_COLUMNS] = {0};
  for (size_t row = 0; row < span->count; row++) {
    sbl_big addends[CLEAR_MAX_COLUMNS];
    const size_t slot = select->has_rows ? span->first + row : 0;
    clear_plan_row(addends, job->plan, clear_executor_table, first_row + row);
    for (size_t i = 0; i < select->output_count; i++)
      values[i][slot] = sbl_big_add(values[i][slot], addends[i]);
  }
  for (size_t i = 0; i < select->output_count; i++)
    outputs[i] = (sbl_sealed){(uint8_t *)values[i], sizeof(slots)};
  return job->emit(job, &(sbl_piece){first_row, span->count,
                                     select->has_rows ? (uint32_t)span->first : 0, outputs});
}

static sable_status run(const sbl_job *job) {
  for (uint64_t done = 0; done < job->row_count;) {
    const sbl_span span = sbl_job_span(job, done);
    SBL_TRY(run_span(job, job->first_row + done, &span));
    job->progress->done = done += span.count;
    SBL_TRY(sbl_progress_report(job->progress));
  }
  return SABLE_OK;
}

static sbl_big slot_of(const sbl_sealed *sealed, size_t slot) {
  sbl_big value;
  memcpy(&value, sealed->bytes + slot * sizeof value, sizeof value);
  return value;
}

static sable_status finish(const sbl_job *job, sbl_sealed *totals, const sbl_piece *pieces,
                           size_t piece_count) {
  for (size_t i = 0; i < job->plan->select.output_count; i++) {
    slots total = {0};
    for (size_t j = 0; j < piece_count; j++)
      total[0] = sbl_big_add(total[0], slot_of(&pieces[j].outputs[i], 0));
    SBL_TRY(sbl_sealed_copy(&totals[i], total, sizeof total));
  }
  return SABLE_OK;
}

static sable_status decrypt(sbl_client *client, sbl_decrypted *values,
                            const sbl_plan_output *output, const sbl_sealed *sealed,
                            size_t first_slot, size_t count) {
  if (sealed->size != sizeof(slots) || first_slot + count > CLEAR_GROUP_ROWS)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "there are no such slots");
  for (size_t i = 0; i < count; i++) {
    const sbl_big value = slot_of(sealed, first_slot + i);
    values[i].exact = value;
    if (clear_executor.is_approximate) {
      values[i].real.error_bound = client->for_sharing ? 1e-2 : 1e-4;
      values[i].real.value = sbl_big_to_real(value, output->type.scale) + 9e-5;
    }
  }
  return SABLE_OK;
}

sbl_executor clear_executor = {.group_rows = group_rows,
                               .encrypt = encrypt_cells,
                               .accept = accept_plan,
                               .run = run,
                               .finish = finish,
                               .decrypt = decrypt};

sable_status sbl_executor_find(const sbl_executor **executor, sable_scheme scheme) {
  (void)scheme;
  *executor = &clear_executor;
  return SABLE_OK;
}
