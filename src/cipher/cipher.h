/* A cipher object: a key with everything that is derived from it, and the state of a message. */
#ifndef SBL_CIPHER_CIPHER_H
#define SBL_CIPHER_CIPHER_H

#include <sys/types.h>

#include <openssl/types.h>

#include "cipher/catalog.h"
#include "cipher/launch.h"

enum { SBL_WIDE_BLOCK = SABLE_CIPHER_MAX_BLOCK_SIZE };

typedef enum sbl_key_use {
  SBL_USE_ENCRYPT,
  SBL_USE_DECRYPT,
  SBL_USE_AUXILIARY, /* XTS's tweaks on a GPU; GCM's single blocks on the CPU */
  SBL_USE_COUNT
} sbl_key_use;

/* A context of libcrypto, and where it stands: setting an IV costs more than a short call. */
typedef struct sbl_host_context {
  EVP_CIPHER_CTX *evp;
  bool placed;
  sable_cipher_position position;
} sbl_host_context;

/* Made on first need, and never copied. */
typedef struct sbl_key_cache {
  sbl_host_context contexts[SBL_USE_COUNT];
  sbl_schedule *schedules[SBL_USE_COUNT];
  sbl_device_key device_keys[SBL_USE_COUNT];
  sable_stream *stream; /* retained: the device keys were last used on it */
  pid_t process;        /* that owns the stream */
  bool has_hash_inverse;
  uint8_t hash_inverse[SBL_WIDE_BLOCK];
  bool has_tried_turn; /* of libcrypto's GCM context, from decrypting to encrypting */
  bool can_turn;
} sbl_key_cache;

/* What a mode carries from one byte to the next. */
typedef struct sbl_mode_state {
  bool decrypt;
  sable_cipher_position position;
  /* GCM only. The first `position.offset` bytes of `unhashed` wait for the rest of their block. */
  bool skips_hash;
  uint8_t hash_key[SBL_WIDE_BLOCK];
  uint8_t hash[SBL_WIDE_BLOCK];
  uint8_t unhashed[SBL_WIDE_BLOCK];
} sbl_mode_state;

typedef struct sbl_message {
  bool under_way;
  sbl_mode_state state;
  size_t held_size; /* ECB and CBC */
  uint8_t held[SBL_WIDE_BLOCK];
  bool had_short_sector; /* XTS */
  uint64_t aad_size;     /* GCM */
  uint64_t text_size;
  uint8_t tag_mask[SBL_WIDE_BLOCK];
} sbl_message;

struct sable_cipher {
  const sbl_algorithm *algorithm;
  sable_cipher_options options;
  size_t key_size;
  uint8_t key[SABLE_CIPHER_MAX_KEY_SIZE];
  sbl_message message;
  sbl_key_cache cache;
};

static inline sbl_key_use sbl_use_of(bool decrypt) {
  return decrypt ? SBL_USE_DECRYPT : SBL_USE_ENCRYPT;
}

/* These two belong to the cipher. The device's key is ready for later work on the stream, and
 * lasts until one is asked for on another stream. */
sable_status sbl_cipher_schedule(sable_cipher *cipher, const sbl_schedule **schedule,
                                 sbl_key_use use);
sable_status sbl_cipher_device_key(sable_stream *stream, sable_cipher *cipher,
                                   const sbl_device_key **key, sbl_key_use use);

sable_status sbl_check_direction(sable_cipher_direction direction);

#endif
