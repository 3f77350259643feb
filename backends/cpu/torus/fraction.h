/* Torus values as doubles. Adding 1.5 * 2^52 times a unit rounds to a multiple of that unit and
 * leaves the multiple in the low bits, so no instruction set needs a conversion of its own. */
#ifndef SBL_CPU_TORUS_FRACTION_H
#define SBL_CPU_TORUS_FRACTION_H

#include "cpu/torus/vector.h"

SBL_INLINE real_vector nearest_integer(real_vector x) {
  return x + 0x1.8p52 - 0x1.8p52;
}

/* Modulo 1, from -1/2 to 1/2. */
SBL_INLINE real_vector reduce(real_vector x) {
  return x - nearest_integer(x);
}

/* The top 52 bits, from -1/2 to 1/2. */
SBL_INLINE real_vector words_to_fractions(word_vector words) {
  return (real_vector)((words >> 12) ^ (word_vector)broadcast(1.5)) - 1.5;
}

SBL_INLINE word_vector fractions_to_words(real_vector x) {
  const real_vector high_shift = broadcast(0x1.8p20);
  const real_vector low_shift = broadcast(0x1.8p-12);
  const real_vector fraction = reduce(x);
  const real_vector high = fraction + high_shift;
  const real_vector low = fraction - (high - high_shift) + low_shift;
  return ((word_vector)high << 32) + ((word_vector)low - (word_vector)low_shift);
}

#endif
