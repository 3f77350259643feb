/* AES in counter mode under TFHE, with the keyswitch key and the bootstrap key of any server key.
 * docs/transciphering.md explains the method. */
#ifndef SBL_TRANSCIPHER_KEYSTREAM_H
#define SBL_TRANSCIPHER_KEYSTREAM_H

#include "tfhe/set.h"

enum {
  SBL_AES_BLOCK_SIZE = 16,
  SBL_AES_MAX_KEY_BLOCKS = 15 * 128,
  SBL_KEYSTREAM_BLOCKS_PER_BYTE = 4 /* of two bits each, the lowest first */
};

/* ---- The owner's side ---- */

/* How many TFHE blocks hold the round keys of an AES key of 16 or 32 bytes; 0 for another size. */
size_t sbl_round_key_block_count(size_t key_size);

/* Writes the values of those blocks, for the secret or the public key to encrypt. Each is 8 times
 * a bit of the round keys of FIPS 197, bytes in order and their lowest bits first. They are
 * secret, and no branch or address depends on them. */
void sbl_round_key_values(uint32_t *values, const uint8_t *key, size_t key_size);

/* ---- The server's side ---- */

/* Refuses a set that integers refuse, or with which a rotation would fail too often. */
sable_status sbl_keystream_set_check(const sbl_tfhe_set *set);

typedef struct sbl_keystream sbl_keystream;

/* `round_keys` holds those values, with a noise of at most 1. Their owner, count and device are
 * checked, and so is the set. The stream, the key and the blocks must outlive the keystream. */
sable_status sbl_keystream_create(sable_stream *stream, sbl_keystream **keystream,
                                  const sable_server_key *key, const sable_tfhe_blocks *round_keys);
void sbl_keystream_free(sbl_keystream *keystream); /* NULL is allowed */

/* The AES blocks that a call works on at once, under the stream's budget. Calls are best in
 * multiples of it. */
size_t sbl_keystream_chunk_blocks(const sbl_keystream *keystream);

/* Queues the decryption of `size` bytes, which lie `offset` bytes into a message whose first
 * counter is `iv`. Counters are 128-bit big-endian numbers that wrap, as OpenSSL's do. Neither
 * `offset` nor `size` need be whole AES blocks, and `ciphertext` may be reused on return.
 *
 * `out` gets SBL_KEYSTREAM_BLOCKS_PER_BYTE blocks for each byte, in order. Each is the result of a
 * bootstrap of its own, so its noise is 1. */
sable_status sbl_keystream_decrypt(sbl_keystream *keystream, sable_buffer out,
                                   const uint8_t iv[SBL_AES_BLOCK_SIZE], uint64_t offset,
                                   const uint8_t *ciphertext, size_t size);

/* Called after each round of a chunk has been queued. A failure ends the decryption. */
typedef sable_status sbl_round_watcher(const void *context, size_t rounds_done, size_t round_count);

/* For the calls that follow. NULL is no watcher, as at first. */
void sbl_keystream_watch(sbl_keystream *keystream, sbl_round_watcher *watcher, const void *context);

/* The blind rotations that its calls have queued so far. */
uint64_t sbl_keystream_rotation_count(const sbl_keystream *keystream);

#endif
