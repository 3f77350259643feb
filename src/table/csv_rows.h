/* The rows of a CSV file as cells of text, one row at a time, in fixed memory that is wiped. */
#ifndef SBL_TABLE_CSV_ROWS_H
#define SBL_TABLE_CSV_ROWS_H

#include <inttypes.h>

#include "table/progress.h"
#include "table/text.h"

typedef struct sbl_csv sbl_csv;

/* Cells come without their quotes and surrounding spaces. Empty cells at a row's end are left out
 * of `filled_count`, and a blank line, which has no cell, is passed over. */
typedef struct sbl_csv_row {
  const char *path;
  char delimiter;
  uint64_t line; /* where the row begins, from 1 */
  const sbl_text *cells;
  size_t cell_count; /* 0 after the last row */
  size_t filled_count;
} sbl_csv_row;

#define SBL_ROW_FAIL(row, format, ...)                                                             \
  SBL_FAIL(SABLE_ERROR_DATA, "%s, line %" PRIu64 ": " format, (row)->path, (row)->line, __VA_ARGS__)

/* A delimiter of 0 is found from the first line. `progress` is reported before each read, so that
 * it can end a wait for a pipe. It and the path must outlive the reader. The path "-" is
 * standard input, from where it stands. */
sable_status sbl_csv_open(sbl_csv **csv, const char *path, char delimiter,
                          const sbl_progress *progress);
void sbl_csv_free(sbl_csv *csv);

/* The row lasts until the next call. */
sable_status sbl_csv_next(sbl_csv *csv, const sbl_csv_row **row);

/* A pipe cannot be read twice. */
bool sbl_csv_can_rewind(const sbl_csv *csv);
sable_status sbl_csv_rewind(sbl_csv *csv);

#endif
