/* Arrays of bits without padding. */
#ifndef SBL_TFHE_BITS_H
#define SBL_TFHE_BITS_H

#include "tfhe/blocks.h"
#include "tfhe/wide.h"

struct sable_lookup_bits {
  sable_tfhe_blocks *blocks; /* they know their owner and stream; their own noise is not used */
  double noise;
};

/* An array whose words the caller fills. */
sable_status sbl_bits_create(sable_stream *stream, sable_lookup_bits **bits, const sbl_owner *owner,
                             const sbl_tfhe_set *set, size_t count, double noise);

/* Gives the status of filling a new array; on failure, frees the array and sets it to NULL. */
sable_status sbl_bits_finish(sable_lookup_bits **bits, sable_status status);

/* Refuses NULL, and bits of another device or key. */
sable_status sbl_bits_check(const sable_stream *stream, const sable_lookup_bits *bits,
                            const sable_server_key *key);

/* The same for blocks, which must also suit wide lookups and have at most a lookup's noise. */
sable_status sbl_wide_blocks_check(const sable_stream *stream, const sable_tfhe_blocks *blocks,
                                   const sable_server_key *key);

#endif
