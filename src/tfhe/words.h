/* Arrays of 32-bit or 64-bit words on the host. */
#ifndef SBL_TFHE_WORDS_H
#define SBL_TFHE_WORDS_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t sbl_word_load(const void *words, size_t index, uint32_t word_bits) {
  return word_bits == 64 ? ((const uint64_t *)words)[index] : ((const uint32_t *)words)[index];
}

/* Keeps the low `word_bits` bits of the value. */
static inline void sbl_word_store(void *words, size_t index, uint32_t word_bits, uint64_t value) {
  if (word_bits == 64)
    ((uint64_t *)words)[index] = value;
  else
    ((uint32_t *)words)[index] = (uint32_t)value;
}

#endif
