#include "table/csv/table.h"

#include "base/memory.h"

static sbl_csv_cell cell_of(const sbl_csv_table *table, const sbl_csv_row *row, size_t column) {
  const size_t position = table->header.positions[column];
  const bool is_there = position < row->cell_count;
  return (sbl_csv_cell){&table->rules, &table->schema->columns[column], row->line,
                        is_there ? row->cells[position] : sbl_text_of(""),
                        is_there ? row->written[position] : sbl_text_of("")};
}

static void start_pass(sbl_csv_table *table) {
  table->body = (sbl_csv_body){.header = &table->header, .options = &table->rules.options};
}

static void survey_marks(sbl_csv_table *table, const sbl_csv_row *row) {
  for (size_t i = 0; i < row->cell_count && !table->rules.has_decimal_comma; i++)
    table->rules.has_decimal_comma = sbl_csv_has_decimal_comma(row->cells[i]);
  for (size_t i = 0; i < table->schema->column_count; i++) {
    const sbl_csv_cell cell = cell_of(table, row, i);
    if (!sbl_csv_cell_is_null(&cell))
      sbl_survey_add_marks(&table->surveys[i], &cell);
  }
}

/* Gives NULL after the last row. */
static sable_status next_row(sbl_csv_table *table, const sbl_csv_row **row) {
  SBL_TRY(sbl_csv_body_next(&table->body, row));
  if (*row && table->body.row_count == 1 && sbl_csv_may_be_header(*row))
    table->rules.line_of_words = (*row)->line;
  table->rules.row_is_empty = *row && (*row)->filled_count == 0;
  if (*row && !table->rules.options.decimal_mark)
    survey_marks(table, *row);
  return SABLE_OK;
}

/* What shows only after the last row. */
static sable_status check_end(const sbl_csv_table *table) {
  SBL_TRY(sbl_csv_body_check_end(&table->body, table->schema));
  for (size_t i = 0; i < table->schema->column_count; i++)
    SBL_TRY(sbl_survey_check_marks(&table->surveys[i], &table->schema->columns[i], &table->rules));
  return SABLE_OK;
}

/* Declared columns are read too, so that a mistake shows before any time goes into encrypting. */
static sable_status survey_cell(sbl_csv_table *table, const sbl_csv_row *row, size_t index) {
  sbl_column *column = &table->schema->columns[index];
  sbl_survey *survey = &table->surveys[index];
  const sbl_csv_cell cell = cell_of(table, row, index);
  const bool is_null = sbl_csv_cell_is_null(&cell);
  if (is_null && !table->rules.needs.only_numbers) {
    survey->has_null = true;
    return SABLE_OK;
  }
  return sbl_column_is_open(column) && !is_null ? sbl_survey_add(survey, &cell)
                                                : sbl_csv_cell_read(table->scratch, 1, &cell, NULL);
}

/* Infers types and counts the rows, and then stands at the first row again. */
static sable_status first_pass(sbl_csv_table *table) {
  const sbl_csv_row *row = NULL;
  do {
    SBL_TRY(next_row(table, &row));
    for (size_t i = 0; row && i < table->schema->column_count; i++)
      SBL_TRY(survey_cell(table, row, i));
  } while (row);
  for (size_t i = 0; i < table->schema->column_count; i++)
    SBL_TRY(sbl_survey_settle(&table->surveys[i], &table->schema->columns[i], &table->rules));
  SBL_TRY(check_end(table));
  table->progress.total = table->body.row_count;
  start_pass(table);
  SBL_TRY(sbl_csv_rewind(table->csv));
  return sbl_csv_next_filled(table->csv, &row);
}

static sable_status check_all_declared(const sbl_csv_table *table) {
  for (size_t i = 0; i < table->schema->column_count; i++) {
    const sbl_column *column = &table->schema->columns[i];
    if (sbl_column_is_open(column))
      return SBL_FAIL(SABLE_ERROR_DATA,
                      "%s can be read only once, so the %s of '%s' cannot be inferred; declare "
                      "all types%s with --type or --like, or save the input as a file",
                      table->rules.path, column->kind == SBL_COLUMN_TEXT ? "size" : "type",
                      SBL_SHOW(column->name),
                      column->kind == SBL_COLUMN_TEXT ? " in full, as text16," : "");
  }
  return SABLE_OK;
}

static sable_status check_options(const sable_csv_options *options) {
  for (size_t i = 0; i < options->column_count; i++)
    if (!options->columns || !options->columns[i])
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the CSV option columns[%zu] is NULL", i);
  for (size_t i = 0; i < options->null_count; i++)
    if (!options->nulls || !options->nulls[i])
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the CSV option nulls[%zu] is NULL", i);
  if (options->decimal_mark && options->decimal_mark != '.' && options->decimal_mark != ',')
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a decimal mark is a point or a comma");
  if ((unsigned)options->ragged > SABLE_RAGGED_BOTH)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%d is no way to read ragged rows", (int)options->ragged);
  if ((unsigned)options->empty_rows > SABLE_EMPTY_ROWS_SKIP)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%d is no way to read empty rows",
                    (int)options->empty_rows);
  return SABLE_OK;
}

sable_status sbl_csv_table_open(sbl_csv_table *table, const char *path,
                                const sable_csv_options *options, sbl_csv_needs needs) {
  *table = (sbl_csv_table){.progress = {options->progress, options->progress_context, 0, 0},
                           .rules = {.options = *options, .needs = needs}};
  SBL_TRY(check_options(options));
  SBL_TRY(sable_schema_create(&table->schema));
  SBL_TRY(sbl_csv_open(&table->csv, path, options, &table->progress));
  SBL_TRY(sbl_csv_header_read(&table->header, table->schema, table->csv, options));
  table->rules.path = table->header.row.path;
  table->rules.delimiter = table->header.row.delimiter;
  table->surveys = sbl_secret_alloc(table->schema->column_count, sizeof *table->surveys);
  if (!table->surveys)
    return SABLE_ERROR_MEMORY;
  start_pass(table);
  return sbl_csv_can_rewind(table->csv) ? first_pass(table) : check_all_declared(table);
}

sable_status sbl_csv_table_next(sbl_csv_table *table, bool *found, uint64_t *words, size_t stride) {
  const sbl_csv_row *row = NULL;
  SBL_TRY(next_row(table, &row));
  *found = row != NULL;
  if (!row) {
    SBL_TRY(check_end(table));
    sbl_csv_body_tell_guesses(&table->body);
    for (size_t i = 0; i < table->schema->column_count; i++)
      sbl_survey_tell_guess(&table->surveys[i], &table->schema->columns[i], &table->rules);
    return SABLE_OK;
  }
  for (size_t i = 0; i < table->schema->column_count; i++) {
    const sbl_csv_cell cell = cell_of(table, row, i);
    const bool is_category = cell.column->kind == SBL_COLUMN_CATEGORY;
    SBL_TRY(sbl_csv_cell_read(words, stride, &cell, is_category ? table->entries[i] : NULL));
    words += sbl_part_count(cell.column) * stride;
  }
  return SABLE_OK;
}

void sbl_csv_table_close(sbl_csv_table *table) {
  sbl_csv_header_clear(&table->header);
  sbl_secret_free(table->surveys);
  sable_schema_free(table->schema);
  sbl_csv_free(table->csv);
  sbl_wipe(table->scratch, sizeof table->scratch);
}
