/* The rows below a header: which of them are data, and whether they have its shape. */
#ifndef SBL_TABLE_CSV_BODY_H
#define SBL_TABLE_CSV_BODY_H

#include "table/csv/header.h"

typedef struct sbl_csv_tally {
  uint64_t count;
  uint64_t first_line;
} sbl_csv_tally;

/* One pass. All but the first two fields start as zeros. */
typedef struct sbl_csv_body {
  const sbl_csv_header *header;
  const sable_csv_options *options;
  uint64_t row_count;
  sbl_csv_row first_row; /* its cells are gone */
  uint64_t gap_count;    /* of runs of empty rows that have data above and below them */
  uint64_t totals_line;  /* of the latest row if it is labelled as totals, or 0 */
  uint64_t note_line;    /* where the rows so far began to look like a note, or 0 */
  sbl_csv_tally kept;    /* empty rows that may not be data, */
  sbl_csv_tally skipped; /* and blank lines that may be */
  bool has_values;       /* some row so far had one */
  bool in_gap;           /* the latest row had none */
} sbl_csv_body;

/* Gives NULL after the last row. A row may be shorter than the header if the options allow it. */
sable_status sbl_csv_body_next(sbl_csv_body *body, const sbl_csv_row **row);

/* After the last row, refuses an end that does not look like data. */
sable_status sbl_csv_body_check_end(const sbl_csv_body *body, const sable_schema *schema);

/* Gives the options' `note` what was made of empty rows, where the options do not say. */
void sbl_csv_body_tell_guesses(const sbl_csv_body *body);

#endif
