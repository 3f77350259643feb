/* A CSV file as a table: the columns that were asked for, with types, as rows of parts. */
#ifndef SBL_TABLE_CSV_TABLE_H
#define SBL_TABLE_CSV_TABLE_H

#include "table/csv/body.h"
#include "table/csv/survey.h"

typedef struct sbl_csv_table {
  sable_schema *schema;
  sbl_progress progress;       /* the owner keeps `done` */
  sbl_entries *const *entries; /* the owner's, for each category, before it takes a row */
  sbl_csv_rules rules;
  sbl_csv *csv;
  sbl_csv_header header;
  sbl_csv_body body;
  sbl_survey *surveys; /* of each column of the schema */
  uint64_t scratch[SBL_MAX_PARTS];
} sbl_csv_table;

/* Reads the header and, unless it is a pipe, the whole file. The table must not move, what the
 * options point to must outlive it, and the caller closes it even on failure. */
sable_status sbl_csv_table_open(sbl_csv_table *table, const char *path,
                                const sable_csv_options *options, sbl_csv_needs needs);
void sbl_csv_table_close(sbl_csv_table *table);

/* Puts part p of the next row, counting through all columns, in words[p * stride], unless the file
 * has ended. */
sable_status sbl_csv_table_next(sbl_csv_table *table, bool *found, uint64_t *words, size_t stride);

#endif
