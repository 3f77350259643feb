/* A message in pieces, and in one call. */
#include "cipher/message.h"

#include <string.h>

#include <openssl/crypto.h>

#include "base/size.h"
#include "base/status.h"
#include "cipher/host.h"

static sable_cipher_mode mode_of(const sable_cipher *cipher) {
  return cipher->algorithm->info.mode;
}

static bool takes_blocks(const sable_cipher *cipher) {
  return mode_of(cipher) == SABLE_MODE_ECB || mode_of(cipher) == SABLE_MODE_CBC;
}

sable_status sbl_message_check_under_way(const sable_cipher *cipher) {
  if (!cipher->message.under_way)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "no message is under way; start one%s",
                    mode_of(cipher) == SABLE_MODE_ECB ? "" : ", with a new IV");
  return SABLE_OK;
}

static sable_status refuse_gcm(const sable_cipher *cipher, const char *mend) {
  if (mode_of(cipher) == SABLE_MODE_GCM)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s has a tag: %s", cipher->algorithm->info.name, mend);
  return SABLE_OK;
}

/* ---- Starting ---- */

static sable_status check_iv_size(const sable_cipher_info *info, size_t iv_size) {
  if (info->mode == SABLE_MODE_GCM ? iv_size > 0 : iv_size == info->iv_size)
    return SABLE_OK;
  if (info->mode == SABLE_MODE_ECB)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s takes no IV", info->name);
  return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s takes an IV of %zu bytes%s, not %zu", info->name,
                  info->iv_size, info->mode == SABLE_MODE_GCM ? " (or any size but 0)" : "",
                  iv_size);
}

sable_status sable_cipher_start(sable_cipher *cipher, sable_cipher_direction direction,
                                const void *iv, size_t iv_size) {
  SBL_REQUIRE(cipher);
  SBL_TRY(sbl_check_direction(direction));
  SBL_TRY(check_iv_size(&cipher->algorithm->info, iv_size));
  if (iv_size)
    SBL_REQUIRE(iv);
  const size_t half = cipher->key_size / 2;
  if (mode_of(cipher) == SABLE_MODE_XTS && direction == SABLE_ENCRYPT &&
      CRYPTO_memcmp(cipher->key, cipher->key + half, half) == 0)
    return SBL_FAIL(SABLE_ERROR_INSECURE, "the two halves of an XTS key must differ");
  cipher->message = (sbl_message){.state.decrypt = direction == SABLE_DECRYPT};
  if (mode_of(cipher) == SABLE_MODE_GCM)
    SBL_TRY(sbl_gcm_start(cipher, iv, iv_size));
  else if (iv_size)
    memcpy(cipher->message.state.position.iv, iv, iv_size);
  cipher->message.under_way = true;
  return SABLE_OK;
}

sable_status sable_cipher_position_of(sable_cipher_position *position, const sable_cipher *cipher) {
  SBL_REQUIRE(cipher);
  SBL_REQUIRE(position);
  SBL_TRY(refuse_gcm(cipher, "its position cannot be read"));
  *position = cipher->message.state.position;
  return SABLE_OK;
}

sable_status sable_cipher_set_position(sable_cipher *cipher,
                                       const sable_cipher_position *position) {
  SBL_REQUIRE(cipher);
  SBL_REQUIRE(position);
  SBL_TRY(refuse_gcm(cipher, "its position cannot be set"));
  SBL_TRY(sbl_message_check_under_way(cipher));
  if (position->offset >= (mode_of(cipher) == SABLE_MODE_CTR ? SBL_WIDE_BLOCK : 1))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an offset is below 16 for CTR, and otherwise 0, not %zu",
                    position->offset);
  cipher->message.state.position = *position;
  cipher->message.held_size = 0;
  cipher->message.had_short_sector = false;
  return SABLE_OK;
}

/* ---- Pieces ---- */

static sable_status check_sectors(const sable_cipher *cipher, size_t size) {
  if (size == 0)
    return SABLE_OK;
  if (cipher->message.had_short_sector)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a short sector has ended the message; give XTS whole sectors until the last");
  const size_t sector_size = sbl_sector_size(cipher, size);
  const size_t last = (size - 1) % sector_size + 1;
  if (last < SBL_WIDE_BLOCK)
    return SBL_FAIL(SABLE_ERROR_DATA, "XTS needs at least 16 bytes in a sector; the last has %zu",
                    last);
  if (sector_size > SABLE_CIPHER_MAX_SECTOR_SIZE)
    return SBL_FAIL(SABLE_ERROR_DATA,
                    "an XTS sector has at most 16 MiB, not %zu bytes; set a sector size", size);
  return SABLE_OK;
}

static sable_status update_sectors(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                   sable_buffer in) {
  sbl_mode_state *state = &cipher->message.state;
  const size_t sector_size = cipher->options.sector_size;
  const size_t rest = sector_size ? in.size % sector_size : 0;
  const size_t whole = in.size - rest;
  cipher->message.had_short_sector |= rest > 0;
  SBL_TRY(sbl_transform(stream, cipher, state, sbl_data_part(out, 0, whole),
                        sbl_data_part(in, 0, whole)));
  return sbl_transform(stream, cipher, state, sbl_data_part(out, whole, rest),
                       sbl_data_part(in, whole, rest));
}

static sable_status update(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                           sable_buffer in) {
  if (takes_blocks(cipher))
    return sbl_blocks_update(stream, cipher, out, in);
  SBL_TRY(sbl_data_settle(stream, out, &in));
  if (mode_of(cipher) == SABLE_MODE_XTS)
    return update_sectors(stream, cipher, out, in);
  if (mode_of(cipher) == SABLE_MODE_GCM)
    sbl_gcm_expect(&cipher->message, in.size);
  return sbl_transform(stream, cipher, &cipher->message.state, out, in);
}

size_t sable_cipher_update_size(const sable_cipher *cipher, size_t in_size) {
  return cipher && takes_blocks(cipher) ? sbl_blocks_update_size(cipher, in_size) : in_size;
}

/* Whether the CPU can take the piece just as it is. On a few blocks, the general way to it would
 * cost several times what the cipher does. */
static bool is_plain(const sable_stream *stream, const sable_cipher *cipher,
                     const sable_buffer *out, const sable_buffer *in) {
  const uintptr_t distance = (uintptr_t)out->address - (uintptr_t)in->address;
  const bool on_host = !out->device && !in->device && out->address && in->address;
  const bool fits = in->size && out->size >= in->size &&
                    (distance == 0 || (distance >= in->size && -distance >= in->size));
  return sbl_on_cpu(stream) && on_host && fits &&
         (mode_of(cipher) == SABLE_MODE_CTR ||
          (takes_blocks(cipher) && cipher->message.held_size == 0 &&
           sbl_blocks_update_size(cipher, in->size) == in->size));
}

static sable_status conclude_update(sable_cipher *cipher, size_t *written, size_t size,
                                    sable_status status) {
  cipher->message.under_way = status == SABLE_OK;
  if (written && status == SABLE_OK)
    *written = size;
  return status;
}

sable_status sable_cipher_update(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                 size_t *written, sable_buffer in) {
  if (written)
    *written = 0;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(cipher);
  SBL_TRY(sbl_message_check_under_way(cipher));
  if (is_plain(stream, cipher, &out, &in))
    return conclude_update(
        cipher, written, in.size,
        sbl_host_transform(cipher, &cipher->message.state, out.address, in.address, in.size));
  if (mode_of(cipher) == SABLE_MODE_XTS)
    SBL_TRY(check_sectors(cipher, in.size));
  if (mode_of(cipher) == SABLE_MODE_GCM)
    SBL_TRY(sbl_gcm_check_room(cipher, in.size));
  SBL_TRY(sbl_data_admit(stream, &in, in.size, "the input"));
  SBL_TRY(sbl_data_admit(stream, &out, sable_cipher_update_size(cipher, in.size), "the output"));
  return conclude_update(cipher, written, out.size, update(stream, cipher, out, in));
}

sable_status sable_cipher_finish(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                 size_t *written) {
  size_t size = 0;
  if (written)
    *written = 0;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(cipher);
  SBL_TRY(refuse_gcm(cipher, "end it with sable_cipher_make_tag or sable_cipher_check_tag"));
  SBL_TRY(sbl_message_check_under_way(cipher));
  const sable_status status =
      takes_blocks(cipher) ? sbl_blocks_finish(stream, cipher, out, &size) : SABLE_OK;
  cipher->message.under_way = status == SABLE_ERROR_ARGUMENT;
  if (written)
    *written = size;
  return status;
}

/* ---- One call ---- */

/* Refuses what it can before anything is written. */
static sable_status check_whole(sable_stream *stream, const sable_cipher *cipher, sable_buffer out,
                                size_t size) {
  if (!takes_blocks(cipher))
    return SABLE_OK;
  SBL_TRY(sbl_blocks_check_size(cipher, size));
  if (cipher->message.state.decrypt || cipher->options.no_padding)
    return SABLE_OK;
  const size_t padded = sbl_round_up(sbl_size_add(size, 1), cipher->algorithm->info.block_size);
  return sbl_data_admit(stream, &out, padded, "the output");
}

static sable_status run_whole(sable_stream *stream, sable_cipher *cipher,
                              sable_cipher_direction direction, sable_buffer out, size_t *written,
                              sable_buffer in, const void *iv, size_t iv_size) {
  if (written)
    *written = 0;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(cipher);
  SBL_TRY(refuse_gcm(cipher, "use sable_cipher_seal and sable_cipher_open"));
  SBL_TRY(sable_cipher_start(cipher, direction, iv, iv_size));
  SBL_TRY(check_whole(stream, cipher, out, in.size));
  size_t body = 0;
  size_t last = 0;
  SBL_TRY(sable_cipher_update(stream, cipher, out, &body, in));
  SBL_TRY(sable_cipher_finish(stream, cipher, sbl_data_part(out, body, out.size - body), &last));
  if (written)
    *written = body + last;
  return SABLE_OK;
}

sable_status sable_cipher_encrypt(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                  size_t *written, sable_buffer in, const void *iv,
                                  size_t iv_size) {
  return run_whole(stream, cipher, SABLE_ENCRYPT, out, written, in, iv, iv_size);
}

sable_status sable_cipher_decrypt(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                  size_t *written, sable_buffer in, const void *iv,
                                  size_t iv_size) {
  return run_whole(stream, cipher, SABLE_DECRYPT, out, written, in, iv, iv_size);
}
