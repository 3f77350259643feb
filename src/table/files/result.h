#ifndef SBL_TABLE_FILES_RESULT_H
#define SBL_TABLE_FILES_RESULT_H

#include "table/files/pieces.h"

/* Its pieces cover the table in order, and totals are one piece. So an empty table has none. */
struct sable_result {
  sbl_owner owner;
  char *sql;
  uint64_t table_rows;
  sbl_select_list select;
  sbl_dictionary *dictionaries; /* those of the formula */
  sbl_reader *file;             /* that it was loaded from, and that keeps the pieces; or NULL */
  sbl_pieces pieces;            /* without a file */
};

/* A result of a plan on a table, with no piece yet. The caller frees it even on failure. */
sable_status sbl_result_create(sable_result **result, const sable_table *table,
                               const sbl_plan *plan);

/* Encodes the section that comes before the pieces in such a result's file. */
void sbl_result_describe(sbl_encoder *encoder, const sable_table *table, const sbl_plan *plan);

sable_status sbl_result_visit(const sable_result *result, sbl_piece_visitor *visit, void *context);

#endif
