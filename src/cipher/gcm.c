/* A GCM message (NIST SP 800-38D): its IV, associated data, limits and tag. */
#include <inttypes.h>
#include <string.h>

#include <openssl/crypto.h>

#include "base/memory.h"
#include "base/status.h"
#include "cipher/ghash.h"
#include "cipher/host.h"
#include "cipher/message.h"

enum { DIRECT_IV_SIZE = 12 };

static const uint64_t most_text = ((uint64_t)1 << 36) - 32;
static const uint64_t most_aad = ((uint64_t)1 << 61) - 1;

static void close_hash(uint8_t hash[16], const uint8_t key[16], uint64_t aad_size,
                       uint64_t text_size) {
  sbl_gcm_add_lengths(hash, aad_size, text_size);
  sbl_ghash_multiply(hash, hash, key);
}

sable_status sbl_gcm_start(sable_cipher *cipher, const uint8_t *iv, size_t iv_size) {
  sbl_mode_state *state = &cipher->message.state;
  uint8_t *counter = state->position.iv;
  SBL_TRY(sbl_host_gcm_block(cipher, state->hash_key, state->hash_key));
  if (iv_size == DIRECT_IV_SIZE) {
    memcpy(counter, iv, iv_size);
    counter[SBL_WIDE_BLOCK - 1] = 1;
  } else {
    sbl_ghash_absorb(counter, state->hash_key, iv, iv_size);
    close_hash(counter, state->hash_key, 0, iv_size);
  }
  SBL_TRY(sbl_host_gcm_block(cipher, cipher->message.tag_mask, counter));
  sbl_counter_add(counter, 1, true);
  return SABLE_OK;
}

static sable_status check_gcm(const sable_cipher *cipher) {
  if (cipher->algorithm->info.mode != SABLE_MODE_GCM)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s has no tag and no associated data; only GCM has",
                    cipher->algorithm->info.name);
  return SABLE_OK;
}

sable_status sable_cipher_add_aad(sable_cipher *cipher, const void *aad, size_t aad_size) {
  SBL_REQUIRE(cipher);
  SBL_TRY(check_gcm(cipher));
  SBL_TRY(sbl_message_check_under_way(cipher));
  if (aad_size == 0)
    return SABLE_OK;
  SBL_REQUIRE(aad);
  sbl_message *message = &cipher->message;
  if (message->text_size)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "associated data must come before the message");
  if (aad_size > most_aad - message->aad_size)
    return SBL_FAIL(SABLE_ERROR_DATA, "GCM takes less than 2^61 bytes of associated data");
  uint8_t counter[SBL_WIDE_BLOCK]; /* which associated data does not use up */
  memcpy(counter, message->state.position.iv, sizeof counter);
  const sable_status status = sbl_host_gcm(cipher, &message->state, NULL, aad, aad_size);
  memcpy(message->state.position.iv, counter, sizeof counter);
  message->aad_size += aad_size;
  message->under_way = status == SABLE_OK;
  return status;
}

sable_status sbl_gcm_check_room(const sable_cipher *cipher, size_t size) {
  if (size > most_text - cipher->message.text_size)
    return SBL_FAIL(SABLE_ERROR_DATA,
                    "a GCM message has at most %" PRIu64 " bytes (64 GiB); split the data into "
                    "messages with an IV each",
                    most_text);
  return SABLE_OK;
}

static void hash_short_block(sbl_mode_state *state) {
  sbl_ghash_absorb(state->hash, state->hash_key, state->unhashed, state->position.offset);
  state->position.offset = 0;
}

void sbl_gcm_expect(sbl_message *message, size_t size) {
  if (size && message->text_size == 0)
    hash_short_block(&message->state);
  message->text_size += size;
}

/* ---- The tag ---- */

static sable_status check_tag_size(size_t size) {
  if (size != 4 && size != 8 && (size < 12 || size > SABLE_CIPHER_TAG_SIZE))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a tag has 16 bytes (or 4, 8, or 12 to 15), not %zu",
                    size);
  return SABLE_OK;
}

/* Ends the message, and leaves its tag in place of the hash. */
static sable_status compute_tag(sable_cipher *cipher, size_t tag_size, bool decrypt) {
  sbl_message *message = &cipher->message;
  sbl_mode_state *state = &message->state;
  SBL_TRY(check_gcm(cipher));
  SBL_TRY(check_tag_size(tag_size));
  SBL_TRY(sbl_message_check_under_way(cipher));
  if (state->decrypt != decrypt)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "encryption makes a tag, and decryption checks one");
  hash_short_block(state);
  close_hash(state->hash, state->hash_key, message->aad_size, message->text_size);
  for (size_t i = 0; i < SABLE_CIPHER_TAG_SIZE; i++)
    state->hash[i] ^= message->tag_mask[i];
  message->under_way = false;
  return SABLE_OK;
}

sable_status sable_cipher_make_tag(sable_cipher *cipher, void *tag, size_t tag_size) {
  SBL_REQUIRE(cipher);
  SBL_REQUIRE(tag);
  SBL_TRY(compute_tag(cipher, tag_size, false));
  memcpy(tag, cipher->message.state.hash, tag_size);
  return SABLE_OK;
}

sable_status sable_cipher_check_tag(sable_cipher *cipher, const void *tag, size_t tag_size) {
  SBL_REQUIRE(cipher);
  SBL_REQUIRE(tag);
  SBL_TRY(compute_tag(cipher, tag_size, true));
  if (CRYPTO_memcmp(tag, cipher->message.state.hash, tag_size) != 0)
    return SBL_FAIL(SABLE_ERROR_KEY, "wrong tag: the data has been changed, or the key, the IV or "
                                     "the associated data is wrong");
  return SABLE_OK;
}

/* ---- One call ---- */

static sable_status begin_whole(sable_cipher *cipher, sable_cipher_direction direction,
                                size_t tag_size, const void *iv, size_t iv_size, const void *aad,
                                size_t aad_size) {
  SBL_TRY(check_gcm(cipher));
  SBL_TRY(check_tag_size(tag_size));
  SBL_TRY(sable_cipher_start(cipher, direction, iv, iv_size));
  return sable_cipher_add_aad(cipher, aad, aad_size);
}

sable_status sable_cipher_seal(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                               void *tag, size_t tag_size, sable_buffer in, const void *iv,
                               size_t iv_size, const void *aad, size_t aad_size) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(cipher);
  SBL_REQUIRE(tag);
  SBL_TRY(begin_whole(cipher, SABLE_ENCRYPT, tag_size, iv, iv_size, aad, aad_size));
  SBL_TRY(sable_cipher_update(stream, cipher, out, NULL, in));
  return sable_cipher_make_tag(cipher, tag, tag_size);
}

static sable_status check_then_decrypt(sable_stream *stream, sable_cipher *cipher,
                                       sbl_mode_state *decryption, sable_buffer out,
                                       sable_buffer in, const void *tag, size_t tag_size) {
  SBL_TRY(sbl_transform(stream, cipher, &cipher->message.state, (sable_buffer){0}, in));
  SBL_TRY(sable_cipher_check_tag(cipher, tag, tag_size));
  SBL_TRY(sbl_data_settle(stream, out, &in));
  return sbl_transform(stream, cipher, decryption, out, in);
}

sable_status sable_cipher_open(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                               sable_buffer in, const void *tag, size_t tag_size, const void *iv,
                               size_t iv_size, const void *aad, size_t aad_size) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(cipher);
  SBL_REQUIRE(tag);
  SBL_TRY(begin_whole(cipher, SABLE_DECRYPT, tag_size, iv, iv_size, aad, aad_size));
  SBL_TRY(sbl_gcm_check_room(cipher, in.size));
  SBL_TRY(sbl_data_admit(stream, &in, in.size, "the input"));
  SBL_TRY(sbl_data_admit(stream, &out, in.size, "the output"));
  sbl_gcm_expect(&cipher->message, in.size);
  sbl_mode_state decryption = cipher->message.state;
  decryption.skips_hash = true;
  const sable_status status =
      check_then_decrypt(stream, cipher, &decryption, out, in, tag, tag_size);
  cipher->message.under_way = false;
  sbl_wipe(&decryption, sizeof decryption);
  return status;
}
