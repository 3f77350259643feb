#ifndef SBL_TABLE_DECRYPT_ANSWER_H
#define SBL_TABLE_DECRYPT_ANSWER_H

#include "table/executor.h"

/* An answer of no rows. The caller frees it even on failure. */
sable_status sbl_answer_create(sable_answer **answer, const sbl_select_list *select,
                               bool is_approximate);

/* A place for each dictionary of the formula, to be filled before any row is added. The answer
 * frees them. */
sbl_entries **sbl_answer_dictionaries(sable_answer *answer);

/* Finishes `count` rows from `first` on, and appends those that are kept. Output i of row r is
 * values[i * stride + r]. Totals come as one row, and make one for each group. Reals need
 * sbl_select_list_is_direct. */
sable_status sbl_answer_add(sable_answer *answer, const sbl_decrypted *values, size_t stride,
                            size_t first, size_t count);

/* Forgets the rows so far, and the header of the CSV. */
void sbl_answer_restart(sable_answer *answer);

#endif
