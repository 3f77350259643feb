/* From a result or a table to its answer, a piece at a time. */
#include <math.h>

#include "base/memory.h"
#include "base/size.h"
#include "table/decrypt/answer.h"
#include "table/files/result.h"

typedef struct decryption {
  const sable_result *result; /* or NULL, for a table */
  const sbl_select_list *select;
  const char *name; /* of the file, for messages */
  const sbl_executor *executor;
  sbl_client client;
  sable_answer *answer;
  sable_answer_receiver *receive; /* or NULL, to keep all rows in the answer */
  void *context;
} decryption;

/* Gives the values of an output in some rows. */
typedef sable_status output_reader(decryption *d, sbl_decrypted *values, const void *rows,
                                   size_t output);

/* The caller clears the client and frees the answer, even on failure. */
static sable_status start(decryption *d, const sbl_owner *owner, const sable_secret_key *key,
                          const sable_decrypt_options *options) {
  sable_decrypt_options settings;
  SBL_TRY(sbl_struct_read(&settings, sizeof settings, options));
  d->client = (sbl_client){.key = &key->common, .for_sharing = settings.for_sharing};
  SBL_TRY(sbl_key_check_kind(&key->common, SABLE_FILE_SECRET_KEY));
  SBL_TRY(sbl_owner_check(owner, &key->common.owner, d->name));
  SBL_TRY(sbl_executor_find(&d->executor, key->common.owner.scheme));
  if (d->executor->is_approximate && !sbl_select_list_is_direct(d->select))
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: its scheme cannot answer its query",
                    d->name);
  return sbl_answer_create(&d->answer, d->select, d->executor->is_approximate);
}

static sable_status name_failure(const decryption *d, sable_status status) {
  return status == SABLE_OK
             ? SABLE_OK
             : SBL_FAIL(status, "cannot decrypt %s: %s", d->name, sable_last_error());
}

static sable_status add_dictionary(const decryption *d, size_t index,
                                   const sbl_dictionary *dictionary) {
  sbl_entries **entries = &sbl_answer_dictionaries(d->answer)[index];
  return name_failure(d, sbl_dictionary_decrypt(entries, dictionary, d->client.key));
}

static bool is_possible(const decryption *d, const sbl_decrypted *value,
                        const sbl_plan_output *output) {
  if (!d->executor->is_approximate)
    return sbl_interval_holds(output->interval, value->exact);
  return isfinite(value->real.value) && isfinite(value->real.error_bound) &&
         value->real.error_bound >= 0;
}

static sable_status decrypt_outputs(decryption *d, sbl_decrypted *values, output_reader *read,
                                    const void *rows, size_t row_count) {
  for (size_t i = 0; i < d->select->output_count; i++, values += row_count) {
    SBL_TRY(read(d, values, rows, i));
    for (size_t row = 0; row < row_count; row++)
      if (!is_possible(d, &values[row], &d->select->outputs[i]))
        return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: it holds a value that %s", d->name,
                        d->result ? "its query cannot give" : "its column cannot have");
  }
  return SABLE_OK;
}

static sable_status hand_over(const decryption *d) {
  if (!d->receive)
    return SABLE_OK;
  if (!d->receive(d->context, d->answer))
    return SBL_FAIL(SABLE_ERROR_CANCELLED, "stopped before the last row");
  sbl_answer_restart(d->answer);
  return SABLE_OK;
}

/* Constants and formulas make any number of cells from few outputs, so parts have their bound. */
static sable_status add_parts(const decryption *d, const sbl_decrypted *values, size_t row_count) {
  enum { MAX_PART_CELLS = 1 << 18 };
  const size_t part_rows = MAX_PART_CELLS / d->select->column_count;
  size_t first = 0;
  do {
    const size_t count = sbl_size_min(part_rows, row_count - first);
    SBL_TRY(sbl_answer_add(d->answer, values, row_count, first, count));
    SBL_TRY(hand_over(d));
    first += count;
  } while (first < row_count);
  return SABLE_OK;
}

static sable_status add_rows(decryption *d, output_reader *read, const void *rows,
                             size_t row_count) {
  sbl_decrypted *values =
      sbl_secret_alloc(sbl_size_multiply(d->select->output_count, row_count), sizeof *values);
  sable_status status =
      values ? decrypt_outputs(d, values, read, rows, row_count) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    status = add_parts(d, values, row_count);
  sbl_secret_free(values);
  return status;
}

/* ---- Results ---- */

static size_t rows_of_piece(const decryption *d, const sbl_piece *piece) {
  return d->select->has_rows ? piece->row_count : 1;
}

static sable_status read_piece(decryption *d, sbl_decrypted *values, const void *rows,
                               size_t output) {
  const sbl_piece *piece = rows;
  return name_failure(d, d->executor->decrypt(&d->client, values, &d->select->outputs[output],
                                              &piece->outputs[output], piece->first_slot,
                                              rows_of_piece(d, piece)));
}

static sable_status add_piece(void *context, const sbl_piece *piece) {
  return add_rows(context, read_piece, piece, rows_of_piece(context, piece));
}

static sable_status add_result(decryption *d) {
  const sable_result *result = d->result;
  for (size_t i = 0; i < d->select->formula.dictionary_count; i++)
    SBL_TRY(add_dictionary(d, i, &result->dictionaries[i]));
  if (result->table_rows == 0)
    return add_piece(d, &(sbl_piece){0});
  return sbl_result_visit(result, add_piece, d);
}

/* The caller frees the answer, even on failure. */
static sable_status decrypt(decryption *d, const sable_secret_key *key,
                            const sable_decrypt_options *options) {
  d->select = &d->result->select;
  d->name = d->result->file ? d->result->file->path : "the result";
  sable_status status = start(d, &d->result->owner, key, options);
  if (status == SABLE_OK)
    status = add_result(d);
  sbl_client_clear(&d->client, d->executor);
  return status;
}

sable_status sable_result_decrypt(sable_answer **answer, const sable_secret_key *key,
                                  const sable_result *result,
                                  const sable_decrypt_options *options) {
  SBL_REQUIRE(answer);
  *answer = NULL;
  SBL_REQUIRE(key);
  SBL_REQUIRE(result);
  decryption d = {.result = result};
  const sable_status status = decrypt(&d, key, options);
  if (status == SABLE_OK)
    *answer = d.answer;
  else
    sable_answer_free(d.answer);
  return status;
}

sable_status sable_result_decrypt_parts(const sable_secret_key *key, const sable_result *result,
                                        const sable_decrypt_options *options,
                                        sable_answer_receiver *receive, void *context) {
  SBL_REQUIRE(key);
  SBL_REQUIRE(result);
  SBL_REQUIRE(receive);
  decryption d = {.result = result, .receive = receive, .context = context};
  const sable_status status = decrypt(&d, key, options);
  sable_answer_free(d.answer);
  return status;
}

/* ---- Tables. Each output of SELECT * is a stored part, so its plan needs no server. ---- */

typedef struct stored_rows {
  const sbl_plan *plan;
  sbl_span span; /* a whole group */
} stored_rows;

static sable_status read_group(decryption *d, sbl_decrypted *values, const void *rows,
                               size_t output) {
  const stored_rows *group = rows;
  const sbl_plan_node *leaf = &group->plan->nodes[d->select->outputs[output].node];
  if (sbl_span_has_part(&group->span, leaf->column, leaf->part))
    return d->executor->decrypt_cells(&d->client, values, &group->span, leaf->column, leaf->part);
  for (size_t row = 0; row < group->span.count; row++)
    values[row].exact = sbl_big_of(1);
  return SABLE_OK;
}

static sable_status add_table(decryption *d, const sable_table *table, const sbl_plan *plan) {
  for (size_t i = 0; i < d->select->formula.dictionary_count; i++)
    SBL_TRY(add_dictionary(d, i, sbl_table_dictionary(table, d->select->dictionary_columns[i])));
  if (table->row_count == 0)
    return hand_over(d);
  for (uint64_t row = 0; row < table->row_count;) {
    const stored_rows group = {plan, sbl_table_span(table, row, SBL_MAX_GROUP_ROWS)};
    d->name = group.span.file->reader->path;
    SBL_TRY(add_rows(d, read_group, &group, group.span.count));
    row += group.span.count;
  }
  return SABLE_OK;
}

/* The caller clears the plan, even on failure. */
static sable_status plan_all_columns(sbl_plan *plan, const sable_table *table) {
  sbl_statement statement = {0};
  sable_status status = sbl_sql_parse(&statement, "SELECT * FROM t");
  if (status == SABLE_OK)
    status = sbl_plan_build(plan, &statement, table, NULL, false);
  sbl_statement_clear(&statement);
  return status;
}

sable_status sable_table_decrypt_parts(const sable_secret_key *key, const sable_table *table,
                                       const sable_decrypt_options *options,
                                       sable_answer_receiver *receive, void *context) {
  SBL_REQUIRE(key);
  SBL_REQUIRE(table);
  SBL_REQUIRE(receive);
  const sbl_reader *file = sbl_table_reader(table);
  sbl_plan plan = {0};
  decryption d = {
      .select = &plan.select, .name = file->path, .receive = receive, .context = context};
  sable_status status = name_failure(&d, plan_all_columns(&plan, table));
  if (status == SABLE_OK)
    status = start(&d, &file->owner, key, options);
  if (status == SABLE_OK)
    status = add_table(&d, table, &plan);
  sbl_client_clear(&d.client, d.executor);
  sable_answer_free(d.answer);
  sbl_plan_clear(&plan);
  return status;
}
