/* The steps of a message that depend on its mode. Their data has been admitted. */
#ifndef SBL_CIPHER_MESSAGE_H
#define SBL_CIPHER_MESSAGE_H

#include "cipher/transform.h"

sable_status sbl_message_check_under_way(const sable_cipher *cipher);

/* ---- ECB and CBC, which hold bytes back and pad ---- */

size_t sbl_blocks_update_size(const sable_cipher *cipher, size_t in_size);
sable_status sbl_blocks_update(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                               sable_buffer in);

/* Whether a message can end after this many bytes. */
sable_status sbl_blocks_check_size(const sable_cipher *cipher, size_t size);

/* Admits `out` itself, once it knows how much is needed. */
sable_status sbl_blocks_finish(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                               size_t *written);

/* ---- GCM ---- */

sable_status sbl_gcm_start(sable_cipher *cipher, const uint8_t *iv, size_t iv_size);

/* Whether the message has room for `size` more bytes. */
sable_status sbl_gcm_check_room(const sable_cipher *cipher, size_t size);

/* Counts those bytes, before they are transformed. */
void sbl_gcm_expect(sbl_message *message, size_t size);

#endif
