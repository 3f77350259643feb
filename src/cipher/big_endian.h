#ifndef SBL_CIPHER_BIG_ENDIAN_H
#define SBL_CIPHER_BIG_ENDIAN_H

#include <stddef.h>
#include <stdint.h>

/* The number in `size` bytes, at most 8, of which the first is the highest. */
static inline uint64_t sbl_big_endian(const uint8_t *bytes, size_t size) {
  uint64_t number = 0;
  for (size_t i = 0; i < size; i++)
    number = number << 8 | bytes[i];
  return number;
}

/* The high half of the 128-bit number halves[0]:halves[1], rotated left by `count`. */
static inline uint64_t sbl_rotated_half(const uint64_t halves[2], unsigned count) {
  const unsigned first = count / 64 % 2;
  return halves[first] << count % 64 | halves[1 - first] >> 1 >> (63 - count % 64);
}

#endif
