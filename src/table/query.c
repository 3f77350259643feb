/* A query from its text to its result, through the executor of the table's scheme. */
#include <inttypes.h>
#include <string.h>

#include "base/container_layout.h"
#include "base/memory.h"
#include "base/size.h"
#include "table/files/partial.h"
#include "table/files/result.h"

struct sable_query {
  const sable_table *table;
  const sable_table *parameters; /* or NULL */
  const sbl_executor *executor;
  sbl_plan plan;
  sbl_encoder description; /* of the result */
};

static const sbl_owner *owner_of(const sable_query *query) {
  return &sbl_table_reader(query->table)->owner;
}

static sable_status check_parameters(const sable_query *query) {
  const sbl_reader *file = sbl_table_reader(query->parameters);
  SBL_TRY(sbl_owner_check(&file->owner, owner_of(query), file->path));
  if (query->parameters->row_count != 1)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "parameters are one row, but %s has %" PRIu64
                    "; make them with 'sable encrypt --value NAME=VALUE'",
                    file->path, query->parameters->row_count);
  return SABLE_OK;
}

static sable_status describe_result(sable_query *query) {
  sbl_result_describe(&query->description, query->table, &query->plan);
  if (query->description.out_of_memory)
    return SABLE_ERROR_MEMORY;
  if (query->description.size > SBL_MAX_DESCRIPTION_SIZE)
    return SBL_PLAN_REFUSE(&query->plan, 0,
                           "the result's groups and dictionaries would take more than %d MiB; "
                           "select fewer columns",
                           SBL_MAX_DESCRIPTION_SIZE >> 20);
  return SABLE_OK;
}

static sable_status plan_query(sable_query *query, sbl_statement *statement, const char *sql) {
  const sable_scheme scheme = owner_of(query)->scheme;
  SBL_TRY(sbl_executor_find(&query->executor, scheme));
  if (query->parameters)
    SBL_TRY(check_parameters(query));
  SBL_TRY(sbl_sql_parse(statement, sql));
  if (query->executor->only_arithmetic)
    SBL_TRY(sbl_statement_check_arithmetic(statement, sable_scheme_name(scheme),
                                           query->executor->has_functions));
  SBL_TRY(sbl_plan_build(&query->plan, statement, query->table, query->parameters,
                         query->executor->has_functions));
  return describe_result(query);
}

sable_status sable_query_prepare(sable_query **query, const sable_table *table, const char *sql,
                                 const sable_table *parameters) {
  SBL_REQUIRE(query);
  *query = NULL;
  SBL_REQUIRE(table);
  SBL_REQUIRE(sql);
  sable_query *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->table = table;
  made->parameters = parameters;
  sbl_statement statement = {0};
  const sable_status status = plan_query(made, &statement, sql);
  sbl_statement_clear(&statement);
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
  sbl_free(query->description.bytes);
  sbl_free(query);
}

bool sable_query_selects_rows(const sable_query *query) {
  return query && query->plan.select.has_rows;
}

/* Where a worker's even share of some items begins. */
static uint64_t share_start(uint64_t item_count, uint64_t index, uint64_t worker_count) {
  return item_count / worker_count * index + item_count % worker_count * index / worker_count;
}

static uint64_t group_count(const sbl_table_file *file) {
  return sbl_divide_up(file->row_count, file->group_rows);
}

static uint64_t first_row_of_share(const sable_query *query, uint32_t index,
                                   uint32_t worker_count) {
  const sable_table *table = query->table;
  if (!query->executor->packs_rows)
    return share_start(table->row_count, index, worker_count);
  uint64_t all_groups = 0;
  for (size_t i = 0; i < table->file_count; i++)
    all_groups += group_count(&table->files[i]);
  uint64_t group = share_start(all_groups, index, worker_count);
  uint64_t row = 0;
  for (size_t i = 0; i < table->file_count; i++) {
    const sbl_table_file *file = &table->files[i];
    if (group < group_count(file))
      return row + group * file->group_rows;
    group -= group_count(file);
    row += file->row_count;
  }
  return row;
}

sable_status sable_query_share(uint64_t *first_row, uint64_t *row_count, const sable_query *query,
                               uint32_t index, uint32_t worker_count) {
  SBL_REQUIRE(query);
  SBL_REQUIRE(first_row);
  SBL_REQUIRE(row_count);
  if (index >= worker_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there is no worker %u among %u; the first is 0", index,
                    worker_count);
  *first_row = first_row_of_share(query, index, worker_count);
  *row_count = first_row_of_share(query, index + 1, worker_count) - *first_row;
  return SABLE_OK;
}

/* Makes a job of all rows, which the executor has accepted. */
static sable_status start_job(sbl_job *job, sable_stream *stream, const sable_server_key *key,
                              const sable_query *query) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  SBL_REQUIRE(query);
  SBL_TRY(sbl_key_check_kind(&key->common, SABLE_FILE_SERVER_KEY));
  SBL_TRY(
      sbl_owner_check(owner_of(query), &key->common.owner, sbl_table_reader(query->table)->path));
  *job = (sbl_job){stream,
                   key,
                   &query->plan,
                   query->table,
                   query->parameters,
                   .row_count = query->table->row_count};
  return query->executor->accept(job);
}

sable_status sable_query_explain(sable_stream *stream, sable_query_cost *cost,
                                 const sable_server_key *key, const sable_query *query) {
  SBL_REQUIRE(cost);
  sbl_job job;
  sable_query_cost found = {.struct_size = sizeof found};
  SBL_TRY(start_job(&job, stream, key, query));
  if (job.row_count > 0 && job.plan->select.output_count > 0)
    SBL_TRY(query->executor->explain(&job, &found));
  found.result_size += sizeof(sbl_file_header) + owner_of(query)->params_size + SBL_CHECKSUM_SIZE +
                       2 * sizeof(sbl_section_header) + query->description.size;
  return sbl_struct_write(cost, &found, sizeof found);
}

/* Without outputs the pieces only say which rows are done. */
static sable_status emit_bare_pieces(const sbl_job *job) {
  for (uint64_t done = 0; done < job->row_count;) {
    const uint64_t count =
        job->plan->select.has_rows ? sbl_job_span(job, done).count : job->row_count;
    SBL_TRY(job->emit(job, &(sbl_piece){.first_row = job->first_row + done, .row_count = count}));
    done += count;
  }
  return SABLE_OK;
}

static sable_status run_job(const sable_query *query, sbl_job job,
                            const sable_query_options *options) {
  sable_query_options settings;
  SBL_TRY(sbl_struct_read(&settings, sizeof settings, options));
  sbl_progress progress = {settings.progress, settings.progress_context, 0, job.row_count};
  job.progress = &progress;
  SBL_TRY(sbl_progress_report(&progress));
  if (job.row_count == 0)
    return SABLE_OK;
  SBL_TRY(job.plan->select.output_count > 0 ? query->executor->run(&job) : emit_bare_pieces(&job));
  progress.done = progress.total;
  return sbl_progress_report(&progress);
}

static sable_status keep_piece(const sbl_job *job, const sbl_piece *piece) {
  return sbl_pieces_add(job->receiver, piece);
}

/* A partial result of no rows, which borrows the query's text. */
static sable_partial blank_partial(const sable_query *query) {
  sable_partial partial = {.owner = *owner_of(query),
                           .sql = query->plan.sql,
                           .pieces.output_count = query->plan.select.output_count};
  memcpy(partial.table_identity, query->table->identity, SBL_TABLE_IDENTITY_SIZE);
  if (query->parameters)
    memcpy(partial.parameters_identity, query->parameters->identity, SBL_TABLE_IDENTITY_SIZE);
  return partial;
}

sable_status sable_query_run(sable_stream *stream, sable_partial **partial,
                             const sable_server_key *key, const sable_query *query,
                             uint64_t first_row, uint64_t row_count,
                             const sable_query_options *options) {
  SBL_REQUIRE(partial);
  *partial = NULL;
  sbl_job job;
  SBL_TRY(start_job(&job, stream, key, query));
  if (first_row > job.row_count || row_count > job.row_count - first_row)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%" PRIu64 " rows from row %" PRIu64 " pass the end of a table of %" PRIu64,
                    row_count, first_row, job.row_count);
  sable_partial *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  *made = blank_partial(query);
  made->sql = sbl_copy_text(query->plan.sql, strlen(query->plan.sql));
  job.first_row = first_row;
  job.row_count = row_count;
  job.emit = keep_piece;
  job.receiver = &made->pieces;
  const sable_status status = made->sql ? run_job(query, job, options) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    *partial = made;
  else
    sable_partial_free(made);
  return status;
}

static sable_status join_totals(sbl_pieces *joined, const sable_query *query, const sbl_job *job,
                                const sbl_pieces *pieces) {
  sbl_piece whole = {.row_count = job->row_count};
  sable_status status = sbl_piece_alloc(&whole, pieces->output_count);
  if (status == SABLE_OK && pieces->output_count > 0)
    status = query->executor->finish(job, whole.outputs, pieces->items, pieces->count);
  if (status == SABLE_OK)
    status = sbl_pieces_add(joined, &whole);
  sbl_piece_clear(&whole, pieces->output_count);
  return status;
}

static sable_status fill_result(sable_result **result, const sable_query *query, const sbl_job *job,
                                const sable_partial *partial) {
  const sable_partial wanted = blank_partial(query);
  SBL_TRY(sbl_partial_check_alike(partial, &wanted));
  SBL_TRY(sbl_partial_check_complete(partial, job->row_count, query->plan.select.has_rows));
  SBL_TRY(sbl_result_create(result, query->table, &query->plan));
  if (query->plan.select.has_rows || job->row_count == 0)
    return sbl_pieces_visit(&partial->pieces, sbl_pieces_add, &(*result)->pieces);
  return join_totals(&(*result)->pieces, query, job, &partial->pieces);
}

sable_status sable_query_finish(sable_stream *stream, sable_result **result,
                                const sable_server_key *key, const sable_query *query,
                                const sable_partial *partial) {
  SBL_REQUIRE(result);
  *result = NULL;
  SBL_REQUIRE(partial);
  sbl_job job;
  SBL_TRY(start_job(&job, stream, key, query));
  sable_result *made = NULL;
  const sable_status status = fill_result(&made, query, &job, partial);
  if (status == SABLE_OK)
    *result = made;
  else
    sable_result_free(made);
  return status;
}

static sable_status run_and_finish(sable_stream *stream, sable_result **result,
                                   const sable_server_key *key, const sable_query *query,
                                   const sable_query_options *options) {
  sable_partial *partial = NULL;
  SBL_TRY(sable_query_run(stream, &partial, key, query, 0, query->table->row_count, options));
  const sable_status status = sable_query_finish(stream, result, key, query, partial);
  sable_partial_free(partial);
  return status;
}

sable_status sable_table_query(sable_stream *stream, sable_result **result,
                               const sable_server_key *key, const sable_table *table,
                               const char *sql, const sable_query_options *options) {
  SBL_REQUIRE(result);
  *result = NULL;
  sable_query *query = NULL;
  sable_query_options settings;
  SBL_TRY(sbl_struct_read(&settings, sizeof settings, options));
  SBL_TRY(sable_query_prepare(&query, table, sql, settings.parameters));
  const sable_status status = run_and_finish(stream, result, key, query, options);
  sable_query_free(query);
  return status;
}

static sable_status write_piece(const sbl_job *job, const sbl_piece *piece) {
  return sbl_piece_write(&(sbl_piece_writer){job->receiver, job->plan->select.output_count}, piece);
}

static sable_status write_rows(sable_stream *stream, const char *path, const sable_server_key *key,
                               const sable_query *query, const sable_query_options *options) {
  sbl_job job;
  sbl_writer *writer = NULL;
  SBL_TRY(start_job(&job, stream, key, query));
  SBL_TRY(sbl_writer_open(&writer, path, SABLE_FILE_RESULT, owner_of(query), false));
  job.emit = write_piece;
  job.receiver = writer;
  sable_status status =
      sbl_writer_add(writer, SBL_QUERY_TAG, query->description.bytes, query->description.size);
  if (status == SABLE_OK)
    status = run_job(query, job, options);
  if (status == SABLE_OK)
    status = sbl_writer_commit(writer);
  sbl_writer_free(writer);
  return status;
}

sable_status sable_query_write(sable_stream *stream, const char *result_path,
                               const sable_server_key *key, const sable_query *query,
                               const sable_query_options *options) {
  SBL_REQUIRE(result_path);
  SBL_REQUIRE(query);
  SBL_TRY(sbl_table_check_apart(query->table, result_path));
  SBL_TRY(sbl_table_check_apart(query->parameters, result_path));
  if (query->plan.select.has_rows)
    return write_rows(stream, result_path, key, query, options);
  sable_result *result = NULL;
  SBL_TRY(sable_file_check_output(result_path, SABLE_FILE_RESULT, false));
  SBL_TRY(run_and_finish(stream, &result, key, query, options));
  const sable_status status = sable_result_save(result, result_path);
  sable_result_free(result);
  return status;
}
