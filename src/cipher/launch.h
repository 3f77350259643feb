/* The modes, queued on a GPU's stream over memory of that device. Nothing here waits or keeps any
 * state. Sizes may be 0 or pass 4 GiB, and addresses need no alignment. `out` is `in`, or does not
 * overlap it. */
#ifndef SBL_CIPHER_LAUNCH_H
#define SBL_CIPHER_LAUNCH_H

#include "cipher/schedule.h"

/* A schedule, which must outlive this, with its tables on a device. */
typedef struct sbl_device_key {
  const sbl_schedule *schedule;
  sable_buffer tables;
} sbl_device_key;

sable_status sbl_device_key_create(sable_stream *stream, sbl_device_key *key,
                                   const sbl_schedule *schedule);

/* Wipes the device's copy, after the work that is queued on the stream. */
void sbl_device_key_free(sable_stream *stream, sbl_device_key *key);

/* These two take whole blocks. */
sable_status sbl_launch_ecb(sable_stream *stream, const sbl_device_key *key, void *out,
                            const void *in, size_t size);

/* `out` must not be `in`. The IV is on the host, as are the counter and the sector's number below.
 */
sable_status sbl_launch_cbc_decrypt(sable_stream *stream, const sbl_device_key *key, void *out,
                                    const void *in, size_t size, const uint8_t *iv);

/* Starts `skip` bytes, fewer than 16, into the keystream of `counter`. */
sable_status sbl_launch_ctr(sable_stream *stream, const sbl_device_key *key, void *out,
                            const void *in, size_t size, const uint8_t counter[16], size_t skip,
                            bool wraps_at_32);

/* Messages of whole blocks, end to end. */
typedef struct sbl_messages {
  size_t count;
  size_t longest;          /* bytes; without offsets, of every message */
  const uint64_t *offsets; /* on the device: count + 1 of them, or NULL */
  void *ivs;               /* on the device, aligned to 16: a block for each message */
} sbl_messages;

/* In the key's direction. */
sable_status sbl_launch_cbc_messages(sable_stream *stream, const sbl_device_key *key, void *out,
                                     const void *in, const sbl_messages *messages);

/* Sectors of 16 bytes to 16 MiB, numbered from the little-endian `first_sector`. The tweak's key
 * is always one to encrypt with. */
sable_status sbl_launch_xts(sable_stream *stream, const sbl_device_key *key,
                            const sbl_device_key *tweak_key, void *out, const void *in,
                            size_t sector_size, size_t sector_count,
                            const uint8_t first_sector[16]);

/* Move a big-endian counter, or a little-endian sector number, on by `amount`. */
void sbl_counter_add(uint8_t counter[16], uint64_t amount, bool wraps_at_32);
void sbl_sector_add(uint8_t sector[16], uint64_t amount);

#endif
