/* A cell of a CSV file as the parts of a column whose type is known. */
#ifndef SBL_TABLE_CSV_CELL_H
#define SBL_TABLE_CSV_CELL_H

#include "table/csv/number.h"
#include "table/csv/rows.h"
#include "table/files/dictionary.h"

/* What a table's scheme asks of its types. */
typedef struct sbl_csv_needs {
  bool tight_types;  /* inferred widths are multiples of 4, and not powers of two */
  bool only_numbers; /* no text and no NULL */
} sbl_csv_needs;

/* How the cells of one file are read. */
typedef struct sbl_csv_rules {
  sable_csv_options options;
  sbl_csv_needs needs;
  const char *path; /* for messages */
  char delimiter;
  uint64_t line_of_words; /* of the first row below the header, if that has no number; or 0 */
  bool row_is_empty;      /* the latest one has no value */
  bool has_decimal_comma; /* in some cell so far, even of a column that is left out */
} sbl_csv_rules;

typedef struct sbl_csv_cell {
  const sbl_csv_rules *rules;
  const sbl_column *column;
  uint64_t line;
  sbl_text text;    /* without spaces around it */
  sbl_text written; /* with those that quotes protect */
} sbl_csv_cell;

#define SBL_FAIL_AT_CELL(cell, format, ...)                                                        \
  SBL_FAIL(SABLE_ERROR_DATA, "%s, line %" PRIu64 ", column '%s': " format, (cell)->rules->path,    \
           (cell)->line, SBL_SHOW((cell)->column->name), __VA_ARGS__)

/* The message goes on from the cell's text. */
#define SBL_CELL_FAIL(cell, format, ...)                                                           \
  SBL_FAIL_AT_CELL(cell, "'%s' " format, sbl_excerpt_of((cell)->text).text, __VA_ARGS__)

static inline char sbl_csv_decimal_mark(const sbl_csv_rules *rules) {
  return rules->options.decimal_mark == ',' ? ',' : '.';
}

/* It is empty, or the options list its text. */
bool sbl_csv_cell_is_null(const sbl_csv_cell *cell);

/* Puts part i in words[i * stride]. A category's text is looked up in `entries`, or added to them;
 * if they are NULL, the cell is only checked. */
sable_status sbl_csv_cell_read(uint64_t *words, size_t stride, const sbl_csv_cell *cell,
                               sbl_entries *entries);

/* Refuses what is not UTF-8, or is longer than the column's size or, without one, than any. */
sable_status sbl_csv_cell_check_text(const sbl_csv_cell *cell);

/* The failure for a cell that should be a number, with the mend that its looks suggest. */
sable_status sbl_csv_cell_not_a_number(const sbl_csv_cell *cell, sbl_likeness likeness);

#endif
