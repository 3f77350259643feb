/* IDEA on the host, for systems whose libcrypto has none. No branch or address depends on the key
 * or the data. The direction is that of the schedule, from sbl_expand_idea. `size` is a multiple of
 * 8, addresses need no alignment, and `out` is `in` or does not overlap it. */
#ifndef SBL_CIPHER_IDEA_H
#define SBL_CIPHER_IDEA_H

#include "cipher/schedule.h"

void sbl_idea_ecb(const sbl_schedule *schedule, void *out, const void *in, size_t size);

/* Leaves the last block of ciphertext in `iv`, so that another call can go on from there. */
void sbl_idea_cbc(const sbl_schedule *schedule, void *out, const void *in, size_t size,
                  uint8_t iv[8]);

#endif
