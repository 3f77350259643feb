/* The types of integers, and how clear values become the messages of blocks.
 *
 * An integer is stored as blocks of two bits, the least significant first; with an odd width the
 * last holds one bit. A signed value is two's complement with its sign bit inverted, so that it
 * compares and sums as cheaply as an unsigned one. A boolean is an unsigned integer of one bit. */
#ifndef SBL_INTEGER_TYPE_H
#define SBL_INTEGER_TYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "circuit/circuit.h"

enum {
  SBL_DIGIT_BITS = 2,
  SBL_RADIX = 1 << SBL_DIGIT_BITS,
  SBL_MAX_BITS = 512,
  SBL_MAX_DIGITS = SBL_MAX_BITS / SBL_DIGIT_BITS
};

typedef struct sbl_type {
  uint32_t bits; /* from 1 to SBL_MAX_BITS, the sign among them */
  bool is_signed;
} sbl_type;

#define SBL_BOOLEAN ((sbl_type){1, false})

sable_status sbl_type_check(sbl_type type);

static inline size_t sbl_digit_count(sbl_type type) {
  return ((size_t)type.bits + SBL_DIGIT_BITS - 1) / SBL_DIGIT_BITS;
}

/* A value is the sum of digit i times 4^i. Digits are 0 to 3, but the last has the type's sign
 * and may have one bit. A block holds its digit minus the least of this range. */
sbl_range sbl_digit_range(sbl_type type, size_t index);

/* The narrowest type that holds all values of both. */
sbl_type sbl_common_type(sbl_type left, sbl_type right);

/* A type that holds any sum of `count` values. */
sbl_type sbl_sum_type(sbl_type type, uint64_t count);

/* A clear integer of any size: little-endian, and two's complement if it is signed. */
typedef struct sbl_clear {
  const void *bytes;
  size_t size; /* at least 1 */
  bool is_signed;
} sbl_clear;

/* Refuses a size that a caller cannot have meant. */
sable_status sbl_clear_size_check(size_t size);

/* Bit `index` of the value, which goes on without end as its sign does. */
unsigned sbl_clear_bit(sbl_clear value, size_t index);

/* The narrowest type that holds the value; signed only if the value is negative. */
sbl_type sbl_clear_type(sbl_clear value);

/* Writes the message of block i to messages[i * stride]. False if the value is outside the type. */
bool sbl_encode(uint32_t *messages, size_t stride, sbl_type type, sbl_clear value);

/* The way back, into `size` bytes that are signed if the type is. SABLE_ERROR_FORMAT if a message
 * is no digit, and SABLE_ERROR_DATA if the value needs more bytes. */
sable_status sbl_decode(void *bytes, size_t size, sbl_type type, const uint32_t *messages,
                        size_t stride);

#endif
