/* A CSV file's header, and the columns that are taken from it. */
#ifndef SBL_TABLE_CSV_HEADER_H
#define SBL_TABLE_CSV_HEADER_H

#include "table/csv/rows.h"
#include "table/types/schema.h"

/* Starts as all zeros. */
typedef struct sbl_csv_header {
  sbl_csv *csv;      /* not owned */
  sbl_csv_row row;   /* its cells are gone */
  char **names;      /* of its `filled_count` cells */
  uint32_t *hashes;  /* of those names */
  size_t *positions; /* in a row, of each column that is taken */
  bool takes_all;    /* so a column without a name must be empty */
} sbl_csv_header;

/* Reads the header, and appends the columns that the options ask for to an empty schema. One whose
 * type is not declared is a number of 0 bits. The caller clears the header even on failure. */
sable_status sbl_csv_header_read(sbl_csv_header *header, sable_schema *empty, sbl_csv *csv,
                                 const sable_csv_options *options);
void sbl_csv_header_clear(sbl_csv_header *header);

/* Whether the row has no number, years aside. */
bool sbl_csv_may_be_header(const sbl_csv_row *row);

bool sbl_csv_header_is_repeated(const sbl_csv_header *header, const sbl_csv_row *row);

/* The end of a message: "; if line 3 is the header, add --skip-lines 2", or nothing. */
typedef struct sbl_title_hint {
  char text[96];
} sbl_title_hint;

/* Looks for the true header from `row` on, or from the next row if that is NULL. `name` is one that
 * it should have, or NULL. This reads ahead, so only a failure may follow. */
sbl_title_hint sbl_csv_title_hint(const sbl_csv_header *header, const sbl_csv_row *row,
                                  const char *name);

#endif
