#include "table/csv/cell.h"

#include <stdio.h>
#include <string.h>

#include "table/types/big.h"
#include "table/types/schema.h"

bool sbl_csv_cell_is_null(const sbl_csv_cell *cell) {
  const sable_csv_options *options = &cell->rules->options;
  const sbl_text text = cell->text;
  for (size_t i = 0; i < options->null_count; i++)
    if (strlen(options->nulls[i]) == text.length &&
        memcmp(options->nulls[i], text.bytes, text.length) == 0)
      return true;
  return text.length == 0;
}

/* The mend for a cell that may be meant as it stands. */
typedef struct text_mend {
  char text[sizeof(sbl_excerpt) + 96];
} text_mend;

static text_mend mend_as_text(const sbl_csv_cell *cell) {
  text_mend mend = {"leave the column out with --columns (text and NULL need a TFHE key)"};
  if (!cell->rules->needs.only_numbers)
    (void)snprintf(mend.text, sizeof mend.text, "declare --type '%s=text'",
                   SBL_SHOW(cell->column->name));
  return mend;
}

/* Types that were copied from a table must change in all its files. */
static const char *how_to_declare(const sbl_csv_cell *cell) {
  return sbl_schema_table(cell->rules->options.types)
             ? "with --type for the table's first file, and encrypt the others --like it"
             : "with --type";
}

sable_status sbl_csv_cell_not_a_number(const sbl_csv_cell *cell, sbl_likeness likeness) {
  const text_mend mend = mend_as_text(cell);
  if (likeness == SBL_LIKE_OTHER_MARK && cell->rules->options.decimal_mark == ',')
    return SBL_CELL_FAIL(cell, "has a decimal point; mend it, go without --decimal-comma, or %s",
                         mend.text);
  if (likeness == SBL_LIKE_OTHER_MARK)
    return SBL_CELL_FAIL(cell, "seems to have a decimal comma; say so with --decimal-comma, or %s",
                         mend.text);
  if (likeness == SBL_LIKE_FORMATTED)
    return SBL_CELL_FAIL(
        cell, "is a number with a currency or a format; save plain numbers such as -1234.5, or %s",
        mend.text);
  if (likeness == SBL_LIKE_MISSING && !cell->rules->needs.only_numbers)
    return SBL_CELL_FAIL(
        cell, "is not a number; if it marks a missing value, add --null '%s', or else %s",
        sbl_excerpt_of(cell->text).text, mend.text);
  if (likeness == SBL_LIKE_TEXT && cell->line == cell->rules->line_of_words)
    return SBL_CELL_FAIL(cell,
                         "is not a number; if this line is the header, add --skip-lines %" PRIu64
                         "; if it gives units, remove it; or else %s",
                         cell->line - 1, mend.text);
  return SBL_CELL_FAIL(cell, "is not a number; mend it, %sor %s",
                       cell->rules->needs.only_numbers ? "" : "make it NULL with --null, ",
                       mend.text);
}

static sable_status read_number(uint64_t *word, const sbl_csv_cell *cell) {
  const sbl_column *column = cell->column;
  const sbl_number_type type = column->type;
  const char mark = sbl_csv_decimal_mark(cell->rules);
  sbl_decimal number;
  if (!sbl_csv_number_parse(&number, cell->text, mark))
    return sbl_csv_cell_not_a_number(cell, sbl_likeness_of(cell->text, mark));
  bool exact = false;
  const sbl_int128 value = sbl_decimal_floor(&number, type.scale, &exact);
  if (!sbl_number_fits(type, value)) {
    char min[SBL_BIG_TEXT_SIZE];
    char max[SBL_BIG_TEXT_SIZE];
    sbl_big_format(min, sbl_big_of(sbl_number_min(type)), type.scale);
    sbl_big_format(max, sbl_big_of(sbl_number_max(type)), type.scale);
    return SBL_CELL_FAIL(cell, "is outside %s, which holds %s to %s; declare a wider type %s",
                         column->type_text, min, max, how_to_declare(cell));
  }
  if (!exact) {
    const bool may_be_thousands =
        !cell->rules->options.decimal_mark && sbl_csv_number_parse(&number, cell->text, ',');
    return SBL_CELL_FAIL(
        cell, "has more decimals than the %u of %s; round it, or declare more %s%s", type.scale,
        column->type_text, how_to_declare(cell),
        may_be_thousands ? "; if its point marks thousands, add --decimal-comma" : "");
  }
  *word = (uint64_t)value;
  return SABLE_OK;
}

sable_status sbl_csv_cell_check_text(const sbl_csv_cell *cell) {
  const size_t length = cell->written.length;
  if (!sbl_text_is_utf8(cell->written))
    return SBL_CELL_FAIL(cell, "%s", "is not UTF-8; save the file as CSV in UTF-8");
  if (length > SABLE_MAX_TEXT_SIZE)
    return SBL_CELL_FAIL(cell,
                         "has %zu bytes, but text has at most %d; shorten it, or leave the column "
                         "out with --columns",
                         length, SABLE_MAX_TEXT_SIZE);
  if (cell->column->text_size > 0 && length > cell->column->text_size)
    return SBL_CELL_FAIL(cell, "has %zu bytes, too many for %s; declare a longer type %s", length,
                         cell->column->type_text, how_to_declare(cell));
  return SABLE_OK;
}

static sable_status read_code(uint64_t *word, const sbl_csv_cell *cell, sbl_entries *entries) {
  const size_t code = entries ? sbl_entries_code(entries, cell->written) : 0;
  if (code == SBL_NONE)
    return SBL_CELL_FAIL(cell, "is one more than the %d different texts that a category holds; %s",
                         SABLE_MAX_CATEGORIES, mend_as_text(cell).text);
  *word = code;
  return SABLE_OK;
}

static sable_status read_null(uint64_t *words, size_t stride, const sbl_csv_cell *cell) {
  const sbl_column *column = cell->column;
  const char *skip = cell->rules->row_is_empty ? "drop this row with --empty-rows skip, " : "";
  if (cell->rules->needs.only_numbers)
    return SBL_FAIL_AT_CELL(cell, "the value is missing; %sfill it in, or %s", skip,
                            mend_as_text(cell).text);
  if (!column->is_nullable)
    return SBL_FAIL_AT_CELL(
        cell,
        "the value is missing, which %s does not allow; %sdeclare --type '%s=%s?', "
        "or save the input as a file",
        column->type_text, skip, SBL_SHOW(column->name), column->type_text);
  for (size_t part = 0; part < sbl_part_count(column); part++)
    words[part * stride] = 0;
  return SABLE_OK;
}

sable_status sbl_csv_cell_read(uint64_t *words, size_t stride, const sbl_csv_cell *cell,
                               sbl_entries *entries) {
  const sbl_column *column = cell->column;
  if (sbl_csv_cell_is_null(cell))
    return read_null(words, stride, cell);
  if (column->is_nullable)
    words[sbl_value_part_count(column) * stride] = 1;
  if (column->kind == SBL_COLUMN_NUMBER)
    return read_number(words, cell);
  SBL_TRY(sbl_csv_cell_check_text(cell));
  if (column->kind == SBL_COLUMN_CATEGORY)
    return read_code(words, cell, entries);
  sbl_text_to_words(words, stride, column->text_size, cell->written);
  return SABLE_OK;
}
