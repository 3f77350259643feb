/* The numbers that a column has had so far, and the type that is inferred for them. */
#ifndef SBL_TABLE_TYPES_NUMBER_RANGE_H
#define SBL_TABLE_TYPES_NUMBER_RANGE_H

#include "table/types/number.h"

/* Starts as all zeros, and is secret. */
typedef struct sbl_number_range {
  sbl_int128 min; /* times 10^scale */
  sbl_int128 max;
  uint32_t scale;
} sbl_number_range;

/* Says whether some type still holds all the numbers. */
bool sbl_number_range_widen(sbl_number_range *range, const sbl_decimal *number);

/* Few widths, so that the choice says little about the values; more of them if `tight`. 0 bits if
 * none is enough. */
sbl_number_type sbl_number_range_type(const sbl_number_range *range, bool tight);

#endif
