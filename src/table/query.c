/* A query from its text to its result, through the executor of the key's scheme. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "table/partial.h"
#include "table/result.h"
#include "table/totals.h"

struct sable_query {
  const sable_table *table;
  char *sql;
  sbl_plan plan;
};

sable_status sable_query_prepare(sable_query **query, const sable_table *table, const char *sql) {
  SBL_REQUIRE(query);
  *query = NULL;
  SBL_REQUIRE(table);
  SBL_REQUIRE(sql);
  sable_query *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->table = table;
  sable_status status =
      sbl_plan_build(&made->plan, sql, sable_table_schema(table), table->row_count);
  if (status == SABLE_OK) {
    made->sql = sbl_copy_text(sql, strlen(sql));
    status = made->sql ? SABLE_OK : SABLE_ERROR_MEMORY;
  }
  if (status == SABLE_OK)
    *query = made;
  else
    sable_query_free(made);
  return status;
}

void sable_query_free(sable_query *query) {
  if (!query)
    return;
  sbl_plan_clear(&query->plan);
  sbl_free(query->sql);
  sbl_free(query);
}

static sable_status find_executor(const sbl_executor **executor, const sable_server_key *key,
                                  const sable_query *query) {
  const sbl_reader *reader = sbl_table_reader(query->table);
  SBL_TRY(sbl_executor_find(executor, &key->common, SABLE_FILE_SERVER_KEY));
  return sbl_owner_check(&reader->owner, &key->common.owner, reader->path);
}

/* A partial result of no rows, which borrows the query's text. */
static sable_partial blank_partial(const sable_query *query) {
  sable_partial partial = {.owner = sbl_table_reader(query->table)->owner,
                           .sql = query->sql,
                           .total_count = query->plan.select.aggregate_count};
  memcpy(partial.table_identity, query->table->identity, SBL_TABLE_IDENTITY_SIZE);
  return partial;
}

static sable_status run_rows(sable_stream *stream, sable_partial *partial,
                             const sable_server_key *key, const sable_query *query,
                             uint64_t first_row, sbl_progress *progress) {
  const sbl_executor *executor = NULL;
  SBL_TRY(find_executor(&executor, key, query));
  *partial = blank_partial(query);
  partial->sql = sbl_copy_text(query->sql, strlen(query->sql));
  if (!partial->sql)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(sbl_progress_report(progress));
  if (progress->total == 0)
    return SABLE_OK;
  SBL_TRY(sbl_partial_add_piece(partial, first_row, progress->total));
  SBL_TRY(sbl_totals_create(&partial->pieces->totals, partial->total_count));
  if (sbl_plan_needs_rows(&query->plan))
    SBL_TRY(executor->run(stream, partial->pieces, key, &query->plan, query->table, progress));
  progress->done = progress->total;
  return sbl_progress_report(progress);
}

sable_status sable_query_run(sable_stream *stream, sable_partial **partial,
                             const sable_server_key *key, const sable_query *query,
                             uint64_t first_row, uint64_t row_count,
                             const sable_query_options *options) {
  SBL_REQUIRE(partial);
  *partial = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  SBL_REQUIRE(query);
  sable_query_options settings;
  SBL_TRY(sbl_struct_read(&settings, sizeof settings, options));
  const uint64_t table_rows = query->table->row_count;
  if (first_row > table_rows || row_count > table_rows - first_row)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%" PRIu64 " rows from row %" PRIu64 " pass the end of a table of %" PRIu64,
                    row_count, first_row, table_rows);
  sable_partial *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  sbl_progress progress = {settings.progress, settings.progress_context, 0, row_count};
  const sable_status status = run_rows(stream, made, key, query, first_row, &progress);
  if (status == SABLE_OK)
    *partial = made;
  else
    sable_partial_free(made);
  return status;
}

static sable_status fill_result(sable_stream *stream, sable_result *result,
                                const sable_server_key *key, const sable_query *query,
                                const sable_partial *partial) {
  const sbl_executor *executor = NULL;
  const sable_partial wanted = blank_partial(query);
  SBL_TRY(find_executor(&executor, key, query));
  SBL_TRY(sbl_partial_check_alike(partial, &wanted));
  SBL_TRY(sbl_partial_check_complete(partial, query->table->row_count));
  result->owner = wanted.owner;
  result->table_rows = query->table->row_count;
  result->sql = sbl_copy_text(query->sql, strlen(query->sql));
  if (!result->sql)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(sbl_select_list_copy(&result->select, &query->plan.select));
  SBL_TRY(sbl_totals_create(&result->totals, result->select.aggregate_count));
  if (partial->piece_count == 0 || !sbl_plan_needs_rows(&query->plan))
    return SABLE_OK;
  return executor->finish(stream, result->totals, key, &query->plan, partial->pieces,
                          partial->piece_count);
}

sable_status sable_query_finish(sable_stream *stream, sable_result **result,
                                const sable_server_key *key, const sable_query *query,
                                const sable_partial *partial) {
  SBL_REQUIRE(result);
  *result = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  SBL_REQUIRE(query);
  SBL_REQUIRE(partial);
  sable_result *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  const sable_status status = fill_result(stream, made, key, query, partial);
  if (status == SABLE_OK)
    *result = made;
  else
    sable_result_free(made);
  return status;
}

sable_status sable_table_query(sable_stream *stream, sable_result **result,
                               const sable_server_key *key, const sable_table *table,
                               const char *sql, const sable_query_options *options) {
  SBL_REQUIRE(result);
  *result = NULL;
  sable_query *query = NULL;
  sable_partial *partial = NULL;
  SBL_TRY(sable_query_prepare(&query, table, sql));
  sable_status status =
      sable_query_run(stream, &partial, key, query, 0, sable_table_row_count(table), options);
  if (status == SABLE_OK)
    status = sable_query_finish(stream, result, key, query, partial);
  sable_partial_free(partial);
  sable_query_free(query);
  return status;
}
