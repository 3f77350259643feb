/* Block ciphers over host or device memory, with the same bytes as OpenSSL's.
 *
 *   sable_cipher_create(&cipher, "aes-128-ctr", key, 16, NULL);
 *   sable_cipher_encrypt(stream, cipher, sable_host_buffer(out, n), NULL,
 *                        sable_host_buffer(in, n), iv, 16);
 *
 * A cipher holds a key and one message's state on the host, and belongs to no device: each call
 * names a stream, and one message may go through several. It is used by one thread at a time.
 *
 * Data is a sable_buffer: memory of the stream's device, or sable_host_buffer() of ordinary or
 * pinned memory. All of `in` is read; `out` may be larger than needed. Neither needs any alignment,
 * and they may be the same memory. Any other overlap works too, and costs a move. A call is done
 * with host memory when it returns. With device memory alone it is only queued, though it waits
 * where the host needs bytes of it: for GCM, one CBC message, padding, or part of an ECB block.
 * Wait for the stream before another one touches a device's output.
 *
 * On a CPU stream libcrypto does the work (Sable, for IDEA), on the calling thread. Such calls
 * start no GPU driver and no thread, and draw no random bytes. A child of fork() may make them,
 * and may copy or free a cipher, whatever its parent has done. */
#ifndef SABLE_CIPHER_H
#define SABLE_CIPHER_H

#include <stdint.h>

#include "sable/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Host memory, as the calls below take it. Only an `out` is written. */
sable_buffer sable_host_buffer(const void *memory, size_t size);

/* ---- The ciphers. Their descriptions belong to the library and last as long as it. ---- */

enum {
  SABLE_CIPHER_MAX_KEY_SIZE = 72,
  SABLE_CIPHER_MAX_BLOCK_SIZE = 16,
  SABLE_CIPHER_TAG_SIZE = 16,
  SABLE_CIPHER_MAX_SECTOR_SIZE = 1 << 24
};

typedef enum sable_cipher_mode {
  SABLE_MODE_ECB = 1,
  SABLE_MODE_CBC = 2,
  SABLE_MODE_CTR = 3,
  SABLE_MODE_XTS = 4,
  SABLE_MODE_GCM = 5
} sable_cipher_mode;

/* Sizes are in bytes. */
typedef struct sable_cipher_info {
  const char *name; /* OpenSSL's, such as "aes-256-gcm", "bf-ecb" or "des-ede3-cbc" */
  sable_cipher_mode mode;
  size_t block_size; /* of the cipher itself, in every mode */
  size_t key_size;   /* the usual one; Blowfish and CAST5 take a range */
  size_t min_key_size;
  size_t max_key_size;
  size_t iv_size; /* 0 for ECB; 12 for GCM, which takes any size but 0 */
  bool legacy;    /* for existing data only */
} sable_cipher_info;

size_t sable_cipher_count(void);
const sable_cipher_info *sable_cipher_at(size_t index); /* NULL past the end */

/* Ignores case. An unknown name is SABLE_ERROR_ARGUMENT. */
sable_status sable_cipher_find(const sable_cipher_info **info, const char *name);

/* ---- A cipher with its key ---- */

typedef struct sable_cipher sable_cipher;

/* How a GPU computes AES. The CPU and the other ciphers ignore it. */
typedef enum sable_aes_variant {
  SABLE_AES_TABLES = 0,       /* a thread for each block, with tables for each lane */
  SABLE_AES_FOUR_THREADS = 1, /* four threads for each block: for short messages */
  SABLE_AES_BITSLICED = 2     /* constant-time */
} sable_aes_variant;

/* Zeros, or NULL for the whole, give the defaults. */
typedef struct sable_cipher_options {
  size_t struct_size;
  sable_aes_variant aes_variant;
  bool no_padding; /* ECB and CBC pad as PKCS #7 does, unless this is set */
  /* Host memory goes to a GPU in pieces of at most this size (default 8 MiB), but never less than
   * a block, a sector or a batch's longest message. The stream keeps a few buffers of that size,
   * and wipes them when it is freed. Its CPU threads copy memory that is not pinned. */
  size_t staging_size;
  /* XTS: data is sectors of this size, 16 bytes to 16 MiB, and the IV is the first one's number,
   * little-endian. A message's last sector may be shorter, down to 16 bytes.
   * With 0, as in OpenSSL, each call is one sector and leaves the IV as it is. */
  size_t sector_size;
} sable_cipher_options;

/* Copies the key; it is expanded on first use. DES ignores parity bits. */
sable_status sable_cipher_create(sable_cipher **cipher, const char *name, const void *key,
                                 size_t key_size, const sable_cipher_options *options);

/* The same key, options and place in the message; nothing is shared. */
sable_status sable_cipher_copy(sable_cipher **copy, const sable_cipher *cipher);

/* Wipes the key: on a device, after the work that is queued. That counts as a use of the last GPU
 * stream that the cipher ran on, as does running it on another. NULL is allowed. */
void sable_cipher_free(sable_cipher *cipher);

const sable_cipher_info *sable_cipher_info_of(const sable_cipher *cipher); /* NULL for NULL */

/* Takes effect at once, even within a message. */
void sable_cipher_set_padding(sable_cipher *cipher, bool padding);

/* ---- A message in one call. These drop any message that was under way. ---- */

/* Any mode but GCM. ECB takes no IV. The size of the output, which padding makes up to a block
 * more or less than the input's, goes to `written` unless that is NULL.
 * A size that the mode cannot take is SABLE_ERROR_DATA. So is bad padding, which is found when the
 * blocks before the last have been written.
 * CBC encryption of one message is serial, so it runs on the CPU wherever the data lies. */
sable_status sable_cipher_encrypt(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                  size_t *written, sable_buffer in, const void *iv, size_t iv_size);
sable_status sable_cipher_decrypt(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                  size_t *written, sable_buffer in, const void *iv, size_t iv_size);

/* GCM. Never seal two messages with one key and IV. The tag has 4, 8 or 12 to 16 bytes; it, the
 * IV and the associated data are in host memory. A message has at most 2^36 - 32 bytes. */
sable_status sable_cipher_seal(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                               void *tag, size_t tag_size, sable_buffer in, const void *iv,
                               size_t iv_size, const void *aad, size_t aad_size);

/* Checks the tag first. A wrong one is SABLE_ERROR_KEY, and nothing has been written to `out`. */
sable_status sable_cipher_open(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                               sable_buffer in, const void *tag, size_t tag_size, const void *iv,
                               size_t iv_size, const void *aad, size_t aad_size);

/* ---- A message in pieces: start, update any number of times, and finish ----
 *
 * A call that is refused for its arguments changes nothing. Any other failure ends the message. */

typedef enum sable_cipher_direction { SABLE_ENCRYPT = 1, SABLE_DECRYPT = 2 } sable_cipher_direction;

/* Begins a message, and drops any that was under way.
 * To encrypt with an XTS key whose halves are equal is SABLE_ERROR_INSECURE. */
sable_status sable_cipher_start(sable_cipher *cipher, sable_cipher_direction direction,
                                const void *iv, size_t iv_size);

/* GCM's associated data, in any number of pieces, before the first byte of the message. */
sable_status sable_cipher_add_aad(sable_cipher *cipher, const void *aad, size_t aad_size);

/* Pieces have any size, but XTS takes whole sectors until its last piece. ECB and CBC hold back
 * part of a block, and padded decryption a whole one; the other modes write as much as they read.
 * GCM's plaintext must not be trusted before its tag has been checked. `written` may be NULL. */
sable_status sable_cipher_update(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                 size_t *written, sable_buffer in);

/* What an update with that many bytes would write now: less than a block more. */
size_t sable_cipher_update_size(const sable_cipher *cipher, size_t in_size);

/* Ends a message of any mode but GCM. It writes at most a block: the one with the padding, or the
 * one that was held back before padding was switched off. */
sable_status sable_cipher_finish(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                 size_t *written);

/* End a GCM encryption, and a decryption, where a wrong tag is SABLE_ERROR_KEY. */
sable_status sable_cipher_make_tag(sable_cipher *cipher, void *tag, size_t tag_size);
sable_status sable_cipher_check_tag(sable_cipher *cipher, const void *tag, size_t tag_size);

/* Where a message stands, or stood when it ended. */
typedef struct sable_cipher_position {
  /* A block. CBC: the last one of ciphertext. CTR: the counter of the next byte (within a block,
   * OpenSSL shows the counter after it). XTS: the next sector's number. */
  uint8_t iv[SABLE_CIPHER_MAX_BLOCK_SIZE];
  size_t offset; /* CTR: the bytes of that counter's keystream that are used, below 16; or 0 */
} sable_cipher_position;

/* Not for GCM. Setting needs a message under way, and drops any bytes that are held back. */
sable_status sable_cipher_position_of(sable_cipher_position *position, const sable_cipher *cipher);
sable_status sable_cipher_set_position(sable_cipher *cipher, const sable_cipher_position *position);

/* ---- Many CBC messages at once, which a GPU takes side by side ---- */

/* `in` is `count` messages of whole blocks, end to end; nothing is padded. `sizes`, in host
 * memory, gives the bytes of each, or is NULL if they are equal. `ivs` holds a block for each, on
 * the host or the device, apart from `out`. A message that is under way is not disturbed. */
sable_status sable_cipher_batch(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                sable_cipher_direction direction, sable_buffer in, sable_buffer ivs,
                                const size_t *sizes, size_t count);

#ifdef __cplusplus
}
#endif
#endif
