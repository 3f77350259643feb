/* A writer's rows from the caller's arrays. All are checked before any is added. */
#include "base/memory.h"
#include "table/encrypt/writer.h"

/* The caller's arrays for one column. */
typedef struct given_column {
  const sbl_column *column;
  const void *cells;
  const bool *nulls; /* may be NULL */
  sbl_entries *entries;
} given_column;

#define CELL_FAIL(given, row, format, ...)                                                         \
  SBL_FAIL(SABLE_ERROR_DATA, "column '%s', index %zu: " format, SBL_SHOW((given)->column->name),   \
           row, __VA_ARGS__)

static uint64_t number_at(const given_column *given, size_t row) {
  return ((const uint64_t *)given->cells)[row];
}

static const char *text_at(const given_column *given, size_t row) {
  return ((const char *const *)given->cells)[row];
}

static bool is_null(const given_column *given, size_t row) {
  return (given->nulls && given->nulls[row]) ||
         (given->column->kind != SBL_COLUMN_NUMBER && !text_at(given, row));
}

static sable_status check_number(const given_column *given, size_t row) {
  const sbl_number_type type = given->column->type;
  const sbl_int128 value = sbl_cell_value(type, number_at(given, row));
  if (sbl_number_fits(type, value))
    return SABLE_OK;
  char text[SBL_BIG_TEXT_SIZE];
  sbl_big_format(text, sbl_big_of(value), type.scale);
  return CELL_FAIL(given, row, "%s is outside %s", text, given->column->type_text);
}

/* A category's new text gets its code here. */
static sable_status check_text(const given_column *given, size_t row) {
  const sbl_text text = sbl_text_of(text_at(given, row));
  const size_t limit = given->entries ? SABLE_MAX_TEXT_SIZE : given->column->text_size;
  if (text.length > limit)
    return CELL_FAIL(given, row, "'%s' has %zu bytes, but %s holds %zu", sbl_excerpt_of(text).text,
                     text.length, given->column->type_text, limit);
  if (!sbl_text_is_utf8(text))
    return CELL_FAIL(given, row, "'%s' is not UTF-8", sbl_excerpt_of(text).text);
  if (given->entries && sbl_entries_code(given->entries, text) == SBL_NONE)
    return CELL_FAIL(given, row, "'%s' is one more than the %d texts of a category; make it text",
                     sbl_excerpt_of(text).text, SABLE_MAX_CATEGORIES);
  return SABLE_OK;
}

static sable_status check_column(const given_column *given, size_t row_count) {
  const sbl_column *column = given->column;
  if (!given->cells)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the array of column '%s' is NULL", column->name);
  for (size_t row = 0; row < row_count; row++)
    if (!is_null(given, row))
      SBL_TRY(column->kind == SBL_COLUMN_NUMBER ? check_number(given, row)
                                                : check_text(given, row));
    else if (!column->is_nullable)
      return CELL_FAIL(given, row, "the cell is NULL; allow that with the type %s?",
                       column->type_text);
  return SABLE_OK;
}

static void store_cell(uint64_t *parts, size_t stride, const given_column *given, size_t row) {
  const sbl_column *column = given->column;
  const bool is_present = !is_null(given, row);
  if (column->is_nullable)
    parts[sbl_value_part_count(column) * stride] = is_present;
  if (column->kind == SBL_COLUMN_TEXT)
    sbl_text_to_words(parts, stride, column->text_size,
                      sbl_text_of(is_present ? text_at(given, row) : ""));
  else if (!is_present)
    *parts = 0;
  else if (given->entries)
    *parts = sbl_entries_code(given->entries, sbl_text_of(text_at(given, row)));
  else
    *parts = number_at(given, row);
}

typedef struct given_rows {
  const void *const *columns;
  const bool *const *nulls; /* may be NULL */
  size_t count;
} given_rows;

static given_column column_of(const sable_table_writer *writer, const given_rows *rows, size_t i) {
  return (given_column){&writer->schema->columns[i], rows->columns[i],
                        rows->nulls ? rows->nulls[i] : NULL, writer->entries[i]};
}

/* Refused rows leave no entry behind. */
static sable_status check_rows(sable_table_writer *writer, const given_rows *rows) {
  const size_t column_count = writer->schema->column_count;
  uint32_t *entry_counts = sbl_alloc(column_count, sizeof *entry_counts);
  if (!entry_counts)
    return SABLE_ERROR_MEMORY;
  sable_status status = SABLE_OK;
  size_t checked = 0;
  for (; status == SABLE_OK && checked < column_count; checked++) {
    const given_column given = column_of(writer, rows, checked);
    entry_counts[checked] = given.entries ? given.entries->count : 0;
    status = check_column(&given, rows->count);
  }
  for (size_t i = 0; status != SABLE_OK && i < checked; i++)
    if (writer->entries[i])
      writer->entries[i]->count = entry_counts[i];
  sbl_free(entry_counts);
  return status;
}

sable_status sable_table_writer_add(sable_table_writer *writer, const void *const *columns,
                                    const bool *const *nulls, size_t row_count) {
  SBL_TRY(sbl_table_writer_check_open(writer));
  if (row_count == 0)
    return SABLE_OK;
  SBL_REQUIRE(columns);
  const given_rows rows = {columns, nulls, row_count};
  SBL_TRY(check_rows(writer, &rows));
  for (size_t row = 0; row < row_count; row++) {
    uint64_t *parts = sbl_table_writer_row(writer);
    for (size_t i = 0; i < writer->schema->column_count; i++) {
      const given_column given = column_of(writer, &rows, i);
      store_cell(parts, writer->group_rows, &given, row);
      parts += sbl_part_count(given.column) * writer->group_rows;
    }
    SBL_TRY(sbl_table_writer_end_row(writer));
  }
  return SABLE_OK;
}
