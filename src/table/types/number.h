/* Exact decimal numbers, and the types of the columns that hold them. Nothing passes a double. */
#ifndef SBL_TABLE_TYPES_NUMBER_H
#define SBL_TABLE_TYPES_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

__extension__ typedef __int128 sbl_int128;
__extension__ typedef unsigned __int128 sbl_uint128;

enum { SBL_MAX_COLUMN_BITS = 64, SBL_TYPE_TEXT_SIZE = 24 };

/* Integers of `bits` bits that count units of 10^-scale. */
typedef struct sbl_number_type {
  uint32_t bits;
  uint32_t scale;
  bool is_signed;
} sbl_number_type;

/* Reads the type of a column, such as "i32.2". */
bool sbl_number_type_parse(sbl_number_type *type, const char *text);
void sbl_number_type_format(char text[SBL_TYPE_TEXT_SIZE], sbl_number_type type);
bool sbl_number_type_valid(sbl_number_type type, uint32_t max_bits, uint32_t max_scale);

/* These three take the types of columns. */
sbl_int128 sbl_number_min(sbl_number_type type);
sbl_int128 sbl_number_max(sbl_number_type type);

static inline bool sbl_number_fits(sbl_number_type type, sbl_int128 value) {
  return value >= sbl_number_min(type) && value <= sbl_number_max(type);
}

/* The value of a cell, which is kept as a 64-bit word in two's complement. */
static inline sbl_int128 sbl_cell_value(sbl_number_type type, uint64_t word) {
  return type.is_signed ? (sbl_int128)(int64_t)word : (sbl_int128)word;
}

/* The number digits * 10^exponent. Only the first 38 significant digits are kept. */
typedef struct sbl_decimal {
  sbl_uint128 digits;
  int64_t exponent;
  bool negative;
  bool truncated; /* some later digit is not 0 */
} sbl_decimal;

/* Reads a sign, digits with a point and an exponent from the start of the text. Gives the number
 * of bytes that they take, or 0 if no number starts there. */
size_t sbl_decimal_parse(sbl_decimal *number, const char *text, size_t length);

/* The least scale at which the number is an integer, trailing zeros aside. */
int64_t sbl_decimal_scale(const sbl_decimal *number);

/* floor(number * 10^scale), and whether that lost nothing. Magnitudes stop at 10^38. */
sbl_int128 sbl_decimal_floor(const sbl_decimal *number, int64_t scale, bool *exact);

/* value * 10^exponent, likewise stopping at 10^38. */
sbl_int128 sbl_shift_decimal(sbl_int128 value, int64_t exponent);

/* The bits of a magnitude: 0 for 0. */
uint32_t sbl_bit_length(sbl_uint128 magnitude);

#endif
