/* GHASH, of NIST SP 800-38D. Its key H and its sums are blocks, in the standard's byte order, and
 * all are secret. The host's functions have no branch or address that depends on them. */
#ifndef SBL_CIPHER_GHASH_H
#define SBL_CIPHER_GHASH_H

#include <stdint.h>

#include "sable/device.h"

enum { SBL_GHASH_BYTES = 16 };

/* The output may be an input. */
void sbl_ghash_multiply(uint8_t product[16], const uint8_t left[16], const uint8_t right[16]);

/* Takes bytes of the host into a sum, which starts as zeros. A last, short block is padded with
 * zeros. Meant for a few blocks. */
void sbl_ghash_absorb(uint8_t sum[16], const uint8_t key[16], const void *data, size_t size);

/* Queues the hashing of at least one whole block at `in`, which needs no alignment, into the 16
 * bytes at `piece`, which are aligned to 16. Both are on the stream's GPU; the key is on the host.
 * Pieces are independent of each other. The caller reads each back, joins it and wipes it.
 * Without `constant_time` the kernel looks up tables, free of bank conflicts. */
sable_status sbl_launch_ghash(sable_stream *stream, void *piece, const uint8_t key[16],
                              const void *in, size_t block_count, bool constant_time);

/* Has the effect of absorbing the blocks that a piece was made from. */
void sbl_ghash_join(uint8_t sum[16], const uint8_t key[16], const uint8_t piece[16],
                    size_t block_count);

#endif
