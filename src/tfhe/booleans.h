/* An array of bits is an array of blocks in another encoding. Its type is never completed. */
#ifndef SBL_TFHE_BOOLEANS_H
#define SBL_TFHE_BOOLEANS_H

#include "sable/gates.h"
#include "tfhe/blocks.h"

static inline const sable_tfhe_blocks *sbl_booleans_as_blocks(const sable_tfhe_booleans *bits) {
  return (const sable_tfhe_blocks *)bits;
}

/* The word for a number of eighths of the torus, in the low `word_bits` bits. */
static inline uint64_t sbl_tfhe_eighths(const sbl_tfhe_set *set, int64_t count) {
  return ((uint64_t)count & 7) << (set->params.word_bits - 3);
}

/* Refuses a missing place for a result, and clears it. */
sable_status sbl_booleans_begin(sable_tfhe_booleans **out);

/* Gives the status of making an array, and hands it over as bits or, on failure, frees it. */
sable_status sbl_booleans_finish(sable_tfhe_booleans **out, sable_tfhe_blocks **made,
                                 sable_status status);

/* The most that gates leave: that of a mux's result, which has two rotations in it. */
double sbl_tfhe_mux_noise(const sbl_tfhe_set *set);

#endif
