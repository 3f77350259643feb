/* Secret random values. No branch or address depends on them. Any thread may call these. */
#ifndef SBL_TFHE_SAMPLE_H
#define SBL_TFHE_SAMPLE_H

#include <string.h>

#include "sable/tfhe.h"

/* Uniform bits, one in each byte. */
sable_status sbl_sample_bits(uint8_t *bits, size_t count);

/* Noise for words of `word_bits`, in two's complement. */
sable_status sbl_sample_noise(uint64_t *samples, size_t count, sable_tfhe_noise noise,
                              uint32_t word_bits);

/* The integer nearest to a number below 2^51, in two's complement, without a branch: the sum
 * leaves it in the low bits of a double. */
static inline uint64_t sbl_round_to_word(double value) {
  const double shifted = value + 0x1.8p52;
  uint64_t bits = 0;
  memcpy(&bits, &shifted, sizeof bits);
  return bits - UINT64_C(0x4338000000000000);
}

#endif
