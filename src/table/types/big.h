/* Exact integers that are passed by value and never allocate. The values of a query lie between
 * -2^255 and 2^255, and these have twice the bits, so one operation on such values cannot wrap. */
#ifndef SBL_TABLE_TYPES_BIG_H
#define SBL_TABLE_TYPES_BIG_H

#include "table/types/number.h"

enum { SBL_BIG_WORDS = 8, SBL_BIG_TEXT_SIZE = 160 };

/* Two's complement, the least significant word first. */
typedef struct sbl_big {
  uint64_t words[SBL_BIG_WORDS];
} sbl_big;

sbl_big sbl_big_of(sbl_int128 value);
sbl_big sbl_big_of_real(long double whole); /* of a size below 2^511 */
sbl_big sbl_big_power_of_ten(uint32_t exponent);

sbl_big sbl_big_add(sbl_big left, sbl_big right);
sbl_big sbl_big_subtract(sbl_big left, sbl_big right);
sbl_big sbl_big_multiply(sbl_big left, sbl_big right);
sbl_big sbl_big_negate(sbl_big value);
sbl_big sbl_big_abs(sbl_big value);

/* Rounds down, so the remainder is the residue from 0 to divisor - 1 whatever the sign. */
sbl_big sbl_big_divide(sbl_big value, uint64_t divisor, uint64_t *remainder);

/* Truncates, as C does. The divisor is not 0, and `remainder` may be NULL. */
sbl_big sbl_big_quotient(sbl_big dividend, sbl_big divisor, sbl_big *remainder);

sbl_big sbl_big_min(sbl_big left, sbl_big right);
sbl_big sbl_big_max(sbl_big left, sbl_big right);

/* These give -1, 0 or 1. */
int sbl_big_sign(sbl_big value);
int sbl_big_compare(sbl_big left, sbl_big right);

/* The bits that the value needs beside a sign bit: 0 for 0 and for -1. */
uint32_t sbl_big_bits(sbl_big value);

/* value * 10^-scale, to within a unit in the last place. */
double sbl_big_to_real(sbl_big value, uint32_t scale);

/* Writes value * 10^-scale with all `scale` decimals, of which there are at most 150. */
void sbl_big_format(char text[SBL_BIG_TEXT_SIZE], sbl_big value, uint32_t scale);

/* The integers from `min` to `max`, both included. */
typedef struct sbl_interval {
  sbl_big min;
  sbl_big max;
} sbl_interval;

sbl_interval sbl_interval_of_type(sbl_number_type type);
sbl_interval sbl_interval_add(sbl_interval left, sbl_interval right);
sbl_interval sbl_interval_negate(sbl_interval interval);
sbl_interval sbl_interval_multiply(sbl_interval left, sbl_interval right);
sbl_interval sbl_interval_square(sbl_interval interval);
bool sbl_interval_holds(sbl_interval interval, sbl_big value);

/* The largest absolute value. */
sbl_big sbl_interval_magnitude(sbl_interval interval);

/* The narrowest type that holds the interval; signed only if that has a negative value. */
sbl_number_type sbl_interval_type(sbl_interval interval, uint32_t scale);

#endif
