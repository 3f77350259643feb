/* Remainders and carries, which sums and products share. */
#ifndef SBL_INTEGER_RADIX_H
#define SBL_INTEGER_RADIX_H

#include "integer/circuits.h"

#define SBL_DIGIT_RANGE ((sbl_range){0, SBL_RADIX - 1})

/* The number in the range that is congruent to the value. */
static inline int sbl_wrap_into(sbl_range range, int value) {
  const int count = sbl_range_width(range) + 1;
  return range.min + ((value - range.min) % count + count) % count;
}

/* Rounds down, for a positive divisor. */
static inline int sbl_floor_divide(int value, int divisor) {
  return (value - sbl_wrap_into((sbl_range){0, divisor - 1}, value)) / divisor;
}

/* For a lookup: the value's sign times the int at `context`. */
static inline int sbl_scaled_sign(int value, const void *context) {
  return ((value > 0) - (value < 0)) * *(const int *)context;
}

static inline bool sbl_is_known(const sbl_circuit *circuit, sbl_value value) {
  return sbl_range_width(sbl_range_of(circuit, value)) == 0;
}

/* A sum is its remainder in a range plus four times its carry above that range. */
sbl_value sbl_remainder_of(sbl_circuit *circuit, sbl_value sum, sbl_range range);
sbl_value sbl_carry_of(sbl_circuit *circuit, sbl_value sum, sbl_range range);

#endif
