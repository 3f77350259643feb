/* A table from whole columns in memory: infers their types, scales their numbers, and hands them to
 * a writer. */
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/size.h"
#include "table/encrypt/writer.h"
#include "table/types/number_range.h"

typedef struct encryption {
  const sable_clear_column *given;
  size_t column_count;
  size_t row_count;
  sable_columns_options options;
  bool tight_types;
  sable_schema *schema;
  const void **cells; /* of each column, as a writer takes them */
  const bool **nulls;
  uint64_t **words; /* what `cells` and `nulls` point at, where it is not the caller's */
  bool **flags;
} encryption;

typedef struct clear_cell {
  const sable_clear_column *column;
  size_t row;
} clear_cell;

#define CELL_FAIL(cell, format, ...)                                                               \
  SBL_FAIL(SABLE_ERROR_DATA, "column '%s', index %zu: '%s' " format,                               \
           SBL_SHOW((cell).column->name), (cell).row, excerpt_of(cell).text, __VA_ARGS__)

static bool is_in_words(const sable_clear_column *column) {
  return column->form == SABLE_CELLS_DECIMAL || column->form == SABLE_CELLS_TEXT;
}

static const char *text_of(clear_cell cell) {
  return ((const char *const *)cell.column->cells)[cell.row];
}

static bool is_null(clear_cell cell) {
  return (cell.column->nulls && cell.column->nulls[cell.row]) ||
         (is_in_words(cell.column) && !text_of(cell));
}

static sbl_decimal integer_of(clear_cell cell) {
  const uint64_t word = ((const uint64_t *)cell.column->cells)[cell.row];
  const bool negative = cell.column->form == SABLE_CELLS_INT64 && (int64_t)word < 0;
  return (sbl_decimal){.digits = negative ? 0 - word : word, .negative = negative};
}

static sbl_excerpt excerpt_of(clear_cell cell) {
  if (is_in_words(cell.column))
    return sbl_excerpt_of(sbl_text_of(text_of(cell)));
  const sbl_decimal integer = integer_of(cell);
  sbl_excerpt shown;
  (void)snprintf(shown.text, sizeof shown.text, "%s%" PRIu64, integer.negative ? "-" : "",
                 (uint64_t)integer.digits);
  return shown;
}

static sable_status read_number(sbl_decimal *number, clear_cell cell) {
  if (!is_in_words(cell.column)) {
    *number = integer_of(cell);
    return SABLE_OK;
  }
  const sbl_text text = sbl_text_of(text_of(cell));
  if (text.length == 0 || sbl_decimal_parse(number, text.bytes, text.length) != text.length)
    return CELL_FAIL(cell, "%s", "is not a finite number such as -1234.5");
  return SABLE_OK;
}

/* ---- Types ---- */

static sable_status widen(sbl_number_range *range, clear_cell cell) {
  sbl_decimal number = {0};
  SBL_TRY(read_number(&number, cell));
  if (sbl_number_range_widen(range, &number))
    return SABLE_OK;
  if (range->scale > SABLE_MAX_SCALE)
    return CELL_FAIL(cell, "has more than %d decimals; round the column", SABLE_MAX_SCALE);
  return CELL_FAIL(cell, "takes the column, with its %u decimals, past %d bits; round the column",
                   range->scale, SBL_MAX_COLUMN_BITS);
}

static sable_status infer_number(sbl_column *column, const encryption *job,
                                 const sable_clear_column *given) {
  sbl_number_range range = {0};
  sable_status status = SABLE_OK;
  for (clear_cell cell = {given, 0}; status == SABLE_OK && cell.row < job->row_count; cell.row++)
    if (!is_null(cell))
      status = widen(&range, cell);
  column->type = sbl_number_range_type(&range, job->tight_types);
  sbl_wipe(&range, sizeof range);
  return status;
}

/* Finds NULL and the longest text, and refuses text as a number or a number as text. */
static sable_status survey(sbl_column *column, size_t *longest, clear_cell cell) {
  const bool is_text = cell.column->form == SABLE_CELLS_TEXT;
  if (is_null(cell))
    column->is_nullable = true;
  else if (is_text != (column->kind != SBL_COLUMN_NUMBER))
    return CELL_FAIL(cell, "is %s, but the column's type is %s; convert the column first",
                     is_text ? "text" : "a number", column->type_text);
  else if (is_text)
    *longest = sbl_size_max(*longest, sbl_text_of(text_of(cell)).length);
  return SABLE_OK;
}

static sable_status append_column(encryption *job, const sable_clear_column *given) {
  SBL_REQUIRE(given->name);
  if (given->form < SABLE_CELLS_INT64 || given->form > SABLE_CELLS_TEXT ||
      (!given->cells && job->row_count > 0))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "column '%s' needs its cells and their form",
                    SBL_SHOW(given->name));
  const sable_schema *types = job->options.types;
  const size_t declared = types ? sbl_schema_find(types, sbl_text_of(given->name)) : SBL_NONE;
  sbl_column column = {.kind =
                           given->form == SABLE_CELLS_TEXT ? SBL_COLUMN_TEXT : SBL_COLUMN_NUMBER};
  if (declared != SBL_NONE)
    column = types->columns[declared];
  size_t longest = 0;
  for (clear_cell cell = {given, 0}; cell.row < job->row_count; cell.row++)
    SBL_TRY(survey(&column, &longest, cell));
  if (sbl_column_is_open(&column) && column.kind == SBL_COLUMN_TEXT)
    column.text_size = sbl_text_size_for(longest);
  else if (sbl_column_is_open(&column))
    SBL_TRY(infer_number(&column, job, given));
  return sbl_schema_append_like(job->schema, sbl_text_of(given->name), &column);
}

static sable_status choose_types(encryption *job) {
  const sable_schema *types = job->options.types;
  SBL_TRY(sable_schema_create(&job->schema));
  for (size_t i = 0; i < job->column_count; i++)
    SBL_TRY(append_column(job, &job->given[i]));
  for (size_t i = 0; types && i < types->column_count; i++)
    if (sbl_schema_find(job->schema, sbl_text_of(types->columns[i].name)) == SBL_NONE)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "'%s' has a type, but is not among the columns",
                      SBL_SHOW(types->columns[i].name));
  return SABLE_OK;
}

/* ---- Cells ---- */

static sable_status scale_number(uint64_t *word, const sbl_column *column, clear_cell cell) {
  sbl_decimal number = {0};
  bool exact = false;
  SBL_TRY(read_number(&number, cell));
  const sbl_int128 value = sbl_decimal_floor(&number, column->type.scale, &exact);
  if (!sbl_number_fits(column->type, value))
    return CELL_FAIL(cell, "is outside %s; declare a wider type", column->type_text);
  if (!exact)
    return CELL_FAIL(cell, "has more decimals than %s; round it, or declare more",
                     column->type_text);
  *word = (uint64_t)value;
  return SABLE_OK;
}

static sable_status prepare_column(encryption *job, size_t index) {
  const sbl_column *column = &job->schema->columns[index];
  const bool is_number = column->kind == SBL_COLUMN_NUMBER;
  bool *flags = job->flags[index] = sbl_secret_alloc(job->row_count, sizeof *flags);
  uint64_t *words = job->words[index] =
      sbl_secret_alloc(is_number ? job->row_count : 0, sizeof *words);
  if (!flags || !words)
    return SABLE_ERROR_MEMORY;
  job->cells[index] = is_number ? words : job->given[index].cells;
  job->nulls[index] = flags;
  for (clear_cell cell = {&job->given[index], 0}; cell.row < job->row_count; cell.row++) {
    flags[cell.row] = is_null(cell);
    if (is_number && !flags[cell.row])
      SBL_TRY(scale_number(&words[cell.row], column, cell));
  }
  return SABLE_OK;
}

static sable_status write_rows(sable_table_writer *writer, encryption *job,
                               sbl_progress *progress) {
  job->cells = sbl_alloc(job->column_count, sizeof *job->cells);
  job->nulls = sbl_alloc(job->column_count, sizeof *job->nulls);
  job->words = sbl_alloc(job->column_count, sizeof *job->words);
  job->flags = sbl_alloc(job->column_count, sizeof *job->flags);
  if (!job->cells || !job->nulls || !job->words || !job->flags)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < job->column_count; i++)
    SBL_TRY(prepare_column(job, i));
  writer->progress = progress;
  SBL_TRY(sable_table_writer_add(writer, job->cells, job->nulls, job->row_count));
  SBL_TRY(sbl_table_writer_flush(writer));
  progress->done = progress->total;
  SBL_TRY(sbl_progress_report(progress));
  return sable_table_writer_commit(writer);
}

static void clear_job(encryption *job) {
  for (size_t i = 0; job->words && job->flags && i < job->column_count; i++) {
    sbl_secret_free(job->words[i]);
    sbl_secret_free(job->flags[i]);
  }
  sbl_free(job->cells);
  sbl_free(job->nulls);
  sbl_free(job->words);
  sbl_free(job->flags);
  sable_schema_free(job->schema);
}

static sable_status encrypt_columns(const char *path, const sbl_key *key, sable_file_kind kind,
                                    const sable_clear_column *columns, size_t column_count,
                                    size_t row_count, const sable_columns_options *options) {
  SBL_TRY(sbl_key_check_kind(key, kind));
  SBL_REQUIRE(columns);
  const sbl_executor *executor = NULL;
  SBL_TRY(sbl_executor_find(&executor, key->owner.scheme));
  encryption job = {.given = columns,
                    .column_count = column_count,
                    .row_count = row_count,
                    .tight_types = executor->is_approximate};
  SBL_TRY(sbl_struct_read(&job.options, sizeof job.options, options));
  sbl_progress progress = {job.options.progress, job.options.progress_context, 0, row_count};
  sable_table_writer *writer = NULL;
  sable_status status = choose_types(&job);
  if (status == SABLE_OK)
    status = sbl_table_writer_open(&writer, key, kind, job.schema,
                                   sbl_schema_table(job.options.types), path);
  if (status == SABLE_OK)
    status = write_rows(writer, &job, &progress);
  sable_table_writer_free(writer);
  clear_job(&job);
  return status;
}

sable_status sable_table_encrypt_columns(const char *table_path, const sable_secret_key *key,
                                         const sable_clear_column *columns, size_t column_count,
                                         size_t row_count, const sable_columns_options *options) {
  return encrypt_columns(table_path, (const sbl_key *)key, SABLE_FILE_SECRET_KEY, columns,
                         column_count, row_count, options);
}

sable_status sable_table_encrypt_columns_public(const char *table_path, const sable_public_key *key,
                                                const sable_clear_column *columns,
                                                size_t column_count, size_t row_count,
                                                const sable_columns_options *options) {
  return encrypt_columns(table_path, (const sbl_key *)key, SABLE_FILE_PUBLIC_KEY, columns,
                         column_count, row_count, options);
}
