#include "cipher/host.h"

#include <string.h>

#include <openssl/evp.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "cipher/idea.h"
#include "cipher/libcrypto.h"

void sbl_advance_counter(sable_cipher_position *position, size_t size, bool wraps_at_32) {
  sbl_counter_add(position->iv, (position->offset + size) / SBL_WIDE_BLOCK, wraps_at_32);
  position->offset = (position->offset + size) % SBL_WIDE_BLOCK;
}

void sbl_advance_sectors(const sable_cipher *cipher, sable_cipher_position *position,
                         size_t count) {
  if (cipher->options.sector_size)
    sbl_sector_add(position->iv, count);
}

size_t sbl_sector_size(const sable_cipher *cipher, size_t size) {
  return cipher->options.sector_size ? sbl_size_min(cipher->options.sector_size, size) : size;
}

/* ---- IDEA ---- */

static sable_status run_idea(sable_cipher *cipher, sbl_mode_state *state, uint8_t *out,
                             const uint8_t *in, size_t size) {
  const sbl_schedule *schedule = NULL;
  SBL_TRY(sbl_cipher_schedule(cipher, &schedule, sbl_use_of(state->decrypt)));
  if (cipher->algorithm->info.mode == SABLE_MODE_ECB)
    sbl_idea_ecb(schedule, out, in, size);
  else
    sbl_idea_cbc(schedule, out, in, size, state->position.iv);
  return SABLE_OK;
}

/* ---- Through libcrypto ---- */

static bool run_evp(const sbl_host_context *context, uint8_t *out, const uint8_t *in, size_t size) {
  for (size_t done = 0; done < size; done += SBL_LIBCRYPTO_MOST_BYTES)
    if (EVP_Cipher(context->evp, out + done, in + done,
                   (unsigned)sbl_size_min(size - done, SBL_LIBCRYPTO_MOST_BYTES)) <= 0)
      return false;
  return true;
}

static bool move_to(const sbl_host_context *context, const sable_cipher_position *position) {
  if (context->placed && context->position.offset == position->offset &&
      memcmp(context->position.iv, position->iv, sizeof position->iv) == 0)
    return true;
  uint8_t skipped[SBL_WIDE_BLOCK] = {0};
  const bool moved = EVP_CipherInit_ex2(context->evp, NULL, NULL, position->iv, -1, NULL) &&
                     run_evp(context, skipped, skipped, position->offset);
  sbl_wipe(skipped, position->offset);
  return moved;
}

/* CBC and CTR, which libcrypto carries on by itself from call to call. */
static bool run_chained(const sable_cipher_info *info, sbl_host_context *context,
                        sbl_mode_state *state, uint8_t *out, const uint8_t *in, size_t size) {
  sable_cipher_position *position = &state->position;
  const bool chains_input = info->mode == SABLE_MODE_CBC && state->decrypt;
  const bool moved = move_to(context, position);
  if (chains_input)
    memcpy(position->iv, in + size - info->block_size, info->block_size);
  context->placed = moved && run_evp(context, out, in, size);
  if (info->mode == SABLE_MODE_CTR)
    sbl_advance_counter(position, size, false);
  else if (!chains_input)
    memcpy(position->iv, out + size - info->block_size, info->block_size);
  context->position = *position;
  return context->placed;
}

static bool run_sectors(const sable_cipher *cipher, const sbl_host_context *context,
                        sable_cipher_position *position, uint8_t *out, const uint8_t *in,
                        size_t size) {
  const size_t sector_size = sbl_sector_size(cipher, size);
  for (size_t done = 0; done < size; done += sector_size) {
    if (!move_to(context, position) || !run_evp(context, out + done, in + done, sector_size))
      return false;
    sbl_advance_sectors(cipher, position, 1);
  }
  return true;
}

sable_status sbl_host_transform(sable_cipher *cipher, sbl_mode_state *state, uint8_t *out,
                                const uint8_t *in, size_t size) {
  const sable_cipher_info *info = &cipher->algorithm->info;
  if (info->mode == SABLE_MODE_GCM)
    return sbl_host_gcm(cipher, state, out, in, size);
  if (cipher->algorithm->host == SBL_HOST_IDEA)
    return run_idea(cipher, state, out, in, size);
  sbl_host_context *context = NULL;
  SBL_TRY(sbl_libcrypto_context(cipher, &context, sbl_use_of(state->decrypt)));
  if (info->mode == SABLE_MODE_ECB)
    return sbl_libcrypto_status(cipher, run_evp(context, out, in, size));
  if (info->mode == SABLE_MODE_XTS)
    return sbl_libcrypto_status(cipher,
                                run_sectors(cipher, context, &state->position, out, in, size));
  return sbl_libcrypto_status(cipher, run_chained(info, context, state, out, in, size));
}
