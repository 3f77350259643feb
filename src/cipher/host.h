/* The modes on the CPU. `out` is `in`, or does not overlap it. */
#ifndef SBL_CIPHER_HOST_H
#define SBL_CIPHER_HOST_H

#include "cipher/cipher.h"

/* Takes what sbl_transform does. */
sable_status sbl_host_transform(sable_cipher *cipher, sbl_mode_state *state, uint8_t *out,
                                const uint8_t *in, size_t size);
sable_status sbl_host_gcm(sable_cipher *cipher, sbl_mode_state *state, uint8_t *out,
                          const uint8_t *in, size_t size);

/* Encrypts one block with the key of a GCM cipher. */
sable_status sbl_host_gcm_block(sable_cipher *cipher, uint8_t out[16], const uint8_t in[16]);

/* Adds GCM's block of lengths, for these sizes in bytes. */
void sbl_gcm_add_lengths(uint8_t block[16], uint64_t aad_size, uint64_t text_size);

/* Move a position past `size` bytes of keystream, or past that many sectors. */
void sbl_advance_counter(sable_cipher_position *position, size_t size, bool wraps_at_32);
void sbl_advance_sectors(const sable_cipher *cipher, sable_cipher_position *position, size_t count);

/* The size of the sectors in `size` bytes that are whole sectors, or a single short one. */
size_t sbl_sector_size(const sable_cipher *cipher, size_t size);

#endif
