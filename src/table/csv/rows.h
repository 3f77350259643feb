/* The rows of a CSV file as cells of text, one row at a time, in fixed memory that is wiped. */
#ifndef SBL_TABLE_CSV_ROWS_H
#define SBL_TABLE_CSV_ROWS_H

#include <inttypes.h>

#include "table/progress.h"
#include "table/types/text.h"

typedef struct sbl_csv sbl_csv;

/* Cells come without their quotes, and with LF for a CRLF within them. Empty cells at a row's end
 * are left out of `filled_count`. */
typedef struct sbl_csv_row {
  const char *path;
  char delimiter;
  uint64_t line;           /* where the row begins, from 1 */
  const sbl_text *cells;   /* without spaces around them */
  const sbl_text *written; /* the same, but with spaces that were inside quotes */
  size_t cell_count;       /* 0 after the last row */
  size_t filled_count;
  bool is_blank_line; /* it then has one empty cell */
} sbl_csv_row;

#define SBL_ROW_FAIL(row, format, ...)                                                             \
  SBL_FAIL(SABLE_ERROR_DATA, "%s, line %" PRIu64 ": " format, (row)->path, (row)->line, __VA_ARGS__)

/* Of the options it heeds the delimiter, the lines to skip and the decimal mark. `progress` is
 * reported before each read, so that it can end a wait for a pipe. It and the path must outlive the
 * reader. The path "-" is standard input, from where it stands. */
sable_status sbl_csv_open(sbl_csv **csv, const char *path, const sable_csv_options *options,
                          const sbl_progress *progress);
void sbl_csv_free(sbl_csv *csv);

/* The row lasts until the next call. The second passes over rows without a filled cell. */
sable_status sbl_csv_next(sbl_csv *csv, const sbl_csv_row **row);
sable_status sbl_csv_next_filled(sbl_csv *csv, const sbl_csv_row **row);

/* Refuses an empty row that is the `count`th to be passed over in a run, if that is too long. */
sable_status sbl_csv_pass_over(const sbl_csv_row *row, uint64_t count);

/* A pipe cannot be read twice. */
bool sbl_csv_can_rewind(const sbl_csv *csv);
sable_status sbl_csv_rewind(sbl_csv *csv);

#endif
