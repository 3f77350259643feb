/* Arrays of blocks on a device. */
#ifndef SBL_TFHE_BLOCKS_H
#define SBL_TFHE_BLOCKS_H

#include "tfhe/set.h"

struct sable_tfhe_blocks {
  sable_stream *stream; /* that made it; retained */
  sable_buffer words;
  size_t count;
  double noise;
  sbl_owner owner;
  sbl_tfhe_set set;
};

/* Refuses noise with which blocks would not decrypt reliably. No array ever has such noise. */
sable_status sbl_tfhe_noise_check(const sbl_tfhe_set *set, double noise);

/* An array whose words the caller fills. */
sable_status sbl_tfhe_blocks_create(sable_stream *stream, sable_tfhe_blocks **blocks,
                                    const sbl_owner *owner, const sbl_tfhe_set *set, size_t count,
                                    double noise);

/* Gives the status of filling a new array; on failure, frees the array and sets it to NULL. */
sable_status sbl_tfhe_blocks_finish(sable_tfhe_blocks **blocks, sable_status status);

/* Refuses NULL, and an array that is not on the stream's device. */
sable_status sbl_tfhe_blocks_check(const sable_stream *stream, const sable_tfhe_blocks *blocks);

/* Refuses more noise than a lookup takes. */
sable_status sbl_tfhe_lookup_noise_check(const sable_tfhe_blocks *blocks);

#endif
