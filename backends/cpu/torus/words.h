/* Torus words of either width. Kernels hold them in the top bits of 64. */
#ifndef SBL_CPU_TORUS_WORDS_H
#define SBL_CPU_TORUS_WORDS_H

#include <stddef.h>
#include <stdint.h>

#include "sable/torus.h"

static inline size_t ciphertext_size(sable_lwe_shape shape) {
  return ((size_t)shape.dimension + 1) * (shape.word_bits / 8);
}

static inline uint64_t read_word(const void *words, size_t index, uint32_t word_bits) {
  if (word_bits == 64)
    return ((const uint64_t *)words)[index];
  return (uint64_t)((const uint32_t *)words)[index] << 32;
}

/* The top `bits` bits, 1 to 64, rounded half up. */
static inline uint64_t round_to_top(uint64_t word, uint32_t bits) {
  if (bits == 0)
    __builtin_unreachable(); /* shapes have been checked */
  const uint64_t half = (UINT64_C(1) << 63) >> (bits - 1) >> 1;
  return (word + half) >> (64 - bits);
}

static inline void write_word(void *words, size_t index, uint32_t word_bits, uint64_t word) {
  if (word_bits == 64)
    ((uint64_t *)words)[index] = word;
  else
    ((uint32_t *)words)[index] = (uint32_t)round_to_top(word, 32);
}

/* `sign` is all ones to negate the words, and otherwise 0. */
static inline void read_run(uint64_t *to, const void *words, size_t first, size_t count,
                            uint64_t sign, uint32_t word_bits) {
  for (size_t i = 0; i < count; i++)
    to[i] = (read_word(words, first + i, word_bits) ^ sign) - sign;
}

/* Reads a polynomial times X^-turn, for a turn below 2N. */
static inline void read_turned(uint64_t *to, const void *polynomial, size_t turn,
                               sable_glwe_shape shape) {
  const size_t size = shape.polynomial_size;
  const size_t shift = turn & (size - 1);
  const uint64_t sign = turn & size ? UINT64_MAX : 0;
  read_run(to, polynomial, shift, size - shift, sign, shape.word_bits);
  read_run(to + size - shift, polynomial, 0, shift, ~sign, shape.word_bits);
}

static inline void write_polynomial(void *to, const uint64_t *words, sable_glwe_shape shape) {
  for (size_t i = 0; i < shape.polynomial_size; i++)
    write_word(to, i, shape.word_bits, words[i]);
}

#endif
