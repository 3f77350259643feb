/* A partial result keeps the pieces of its ranges apart, so merging needs no key or device. */
#ifndef SBL_TABLE_FILES_PARTIAL_H
#define SBL_TABLE_FILES_PARTIAL_H

#include "table/files/pieces.h"

struct sable_partial {
  sbl_owner owner;
  char *sql;
  uint8_t table_identity[SBL_TABLE_IDENTITY_SIZE];
  uint8_t parameters_identity[SBL_TABLE_IDENTITY_SIZE]; /* zeros if there are none */
  sbl_pieces pieces; /* in the order of their rows, and none is empty */
};

/* Refuses a partial result of another key, query, table or parameters than `wanted` has. */
sable_status sbl_partial_check_alike(const sable_partial *partial, const sable_partial *wanted);

/* Refuses a partial result that has not exactly the rows of a table. */
sable_status sbl_partial_check_complete(const sable_partial *partial, uint64_t row_count,
                                        bool has_rows);

#endif
