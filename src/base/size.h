/* Sizes that cannot wrap. An overflow gives SIZE_MAX, which no allocation or buffer can match. */
#ifndef SBL_BASE_SIZE_H
#define SBL_BASE_SIZE_H

#include <stddef.h>
#include <stdint.h>

#define SBL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t sbl_size_add(size_t a, size_t b) {
  size_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static inline size_t sbl_size_multiply(size_t a, size_t b) {
  size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t sbl_size_min(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t sbl_size_max(size_t a, size_t b) {
  return a > b ? a : b;
}

static inline size_t sbl_divide_up(size_t a, size_t b) {
  return a / b + (a % b != 0);
}

static inline size_t sbl_round_up(size_t a, size_t multiple) {
  return sbl_size_multiply(sbl_divide_up(a, multiple), multiple);
}

#endif
