/* The cells of an answer, and their text, which is the same in every locale. */
#ifndef SBL_TABLE_DECRYPT_CELL_H
#define SBL_TABLE_DECRYPT_CELL_H

#include "sable/table.h"
#include "table/types/big.h"

/* Each sets all of `info` but its size and its text, and writes that. */
void sbl_cell_exact(sable_cell_info *info, char text[SBL_BIG_TEXT_SIZE], sbl_big value,
                    uint32_t scale);

/* value * 10^-scale / divisor, which is positive, rounded to 15 significant digits and spelled as
 * SQLite does. */
void sbl_cell_quotient(sable_cell_info *info, char text[SBL_BIG_TEXT_SIZE], sbl_big value,
                       uint32_t scale, sbl_big divisor);

/* A finite value with a finite bound that is not negative. The text ends at the last place whose
 * unit is at least twice the bound, so it is within that unit of the truth, or at `max_decimals`,
 * of which there are at most 100. */
void sbl_cell_real(sable_cell_info *info, char text[SBL_BIG_TEXT_SIZE], double value,
                   double error_bound, uint32_t max_decimals);

#endif
