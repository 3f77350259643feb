#include "cipher/transform.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "cipher/ghash.h"
#include "cipher/host.h"
#include "cipher/staging.h"

/* ---- On the CPU, even for data that is on a GPU ---- */

static sable_status run_on_host(sable_stream *stream, sable_cipher *cipher, sbl_mode_state *state,
                                sable_buffer out, sable_buffer in) {
  if (in.size == 0)
    return SABLE_OK;
  if (!out.device && !in.device)
    return sbl_host_transform(cipher, state, out.address, in.address, in.size);
  const size_t most = sbl_round_up(sbl_size_min(cipher->options.staging_size, in.size), 16);
  uint8_t *bytes = sbl_secret_alloc(most, 1);
  sable_status status = bytes ? SABLE_OK : SABLE_ERROR_MEMORY;
  for (size_t done = 0; status == SABLE_OK && done < in.size; done += most) {
    const size_t size = sbl_size_min(most, in.size - done);
    status = sbl_data_read(stream, bytes, sbl_data_part(in, done, size));
    if (status == SABLE_OK)
      status = sbl_host_transform(cipher, state, out.address ? bytes : NULL, bytes, size);
    if (status == SABLE_OK)
      status = sbl_data_write(stream, sbl_data_part(out, done, size), bytes);
  }
  sbl_secret_free(bytes);
  return status;
}

/* ---- A piece on a GPU, in each mode ---- */

typedef struct device_pass {
  const sable_cipher *cipher;
  sbl_mode_state *state;
  const sbl_device_key *key;
  const sbl_device_key *tweak_key;
  size_t sector_size;
  uint8_t *next_hash; /* on the device: where the next piece's goes; NULL for no hashing */
} device_pass;

static sable_status launch_ecb(void *context, const sbl_piece *piece) {
  const device_pass *pass = context;
  return sbl_launch_ecb(piece->stream, pass->key, piece->out, piece->in, piece->size);
}

/* Goes from the end, so that the ciphertext before a part is still there. Each part but the first
 * begins a block early, for the sake of the chain, and that block's result is dropped. */
static sable_status decrypt_through(const device_pass *pass, const sbl_piece *piece,
                                    sable_buffer scratch) {
  const sable_buffer data = {scratch.device, piece->out, piece->size};
  for (size_t end = data.size; end > 0;) {
    const size_t start = end - sbl_size_min(end, scratch.size);
    const size_t dropped = start ? pass->key->schedule->block_size : 0;
    const size_t size = end - start;
    SBL_TRY(sbl_launch_cbc_decrypt(piece->stream, pass->key, scratch.address,
                                   (char *)data.address + start, size, pass->state->position.iv));
    SBL_TRY(sable_buffer_copy(piece->stream, sbl_data_part(data, start + dropped, size - dropped),
                              sbl_data_part(scratch, dropped, size - dropped)));
    end = start + dropped;
  }
  return SABLE_OK;
}

static sable_status decrypt_in_place(const device_pass *pass, const sbl_piece *piece) {
  sable_buffer scratch;
  SBL_TRY(sbl_scratch_alloc(piece->stream, &scratch, piece->size));
  const sable_status status = decrypt_through(pass, piece, scratch);
  sbl_scratch_free(piece->stream, &scratch);
  return status;
}

static sable_status launch_cbc_decrypt(void *context, const sbl_piece *piece) {
  const device_pass *pass = context;
  const size_t block_size = pass->key->schedule->block_size;
  uint8_t *iv = pass->state->position.iv;
  uint8_t last[SBL_WIDE_BLOCK];
  SBL_TRY(sbl_data_read(piece->stream, last,
                        sbl_data_part(piece->source, piece->size - block_size, block_size)));
  SBL_TRY(piece->out == piece->in ? decrypt_in_place(pass, piece)
                                  : sbl_launch_cbc_decrypt(piece->stream, pass->key, piece->out,
                                                           piece->in, piece->size, iv));
  memcpy(iv, last, block_size);
  return SABLE_OK;
}

static sable_status launch_ctr(void *context, const sbl_piece *piece) {
  const device_pass *pass = context;
  const bool wraps_at_32 = pass->cipher->algorithm->info.mode == SABLE_MODE_GCM;
  sable_cipher_position *position = &pass->state->position;
  if (piece->out)
    SBL_TRY(sbl_launch_ctr(piece->stream, pass->key, piece->out, piece->in, piece->size,
                           position->iv, position->offset, wraps_at_32));
  sbl_advance_counter(position, piece->size, wraps_at_32);
  return SABLE_OK;
}

static sable_status launch_xts(void *context, const sbl_piece *piece) {
  const device_pass *pass = context;
  const size_t count = piece->size / pass->sector_size;
  SBL_TRY(sbl_launch_xts(piece->stream, pass->key, pass->tweak_key, piece->out, piece->in,
                         pass->sector_size, count, pass->state->position.iv));
  sbl_advance_sectors(pass->cipher, &pass->state->position, count);
  return SABLE_OK;
}

static sable_status launch_hash(device_pass *pass, const sbl_piece *piece, const void *ciphertext) {
  if (!pass->next_hash)
    return SABLE_OK;
  uint8_t *hash = pass->next_hash;
  pass->next_hash += SBL_GHASH_BYTES;
  return sbl_launch_ghash(piece->stream, hash, pass->state->hash_key, ciphertext,
                          piece->size / SBL_WIDE_BLOCK,
                          pass->cipher->options.aes_variant == SABLE_AES_BITSLICED);
}

static sable_status launch_gcm(void *context, const sbl_piece *piece) {
  device_pass *pass = context;
  const bool hashes_input = pass->state->decrypt || !piece->out;
  if (hashes_input)
    SBL_TRY(launch_hash(pass, piece, piece->in));
  SBL_TRY(launch_ctr(pass, piece));
  return hashes_input ? SABLE_OK : launch_hash(pass, piece, piece->out);
}

/* ---- All the pieces ---- */

static sable_status join_hashes(sable_stream *stream, sbl_mode_state *state, sable_buffer hashes,
                                size_t piece_size, size_t size) {
  uint8_t(*pieces)[SBL_GHASH_BYTES] = sbl_secret_alloc(hashes.size, 1);
  const sable_status status = pieces ? sbl_data_read(stream, pieces, hashes) : SABLE_ERROR_MEMORY;
  for (size_t i = 0; status == SABLE_OK && i < hashes.size / SBL_GHASH_BYTES; i++)
    sbl_ghash_join(state->hash, state->hash_key, pieces[i],
                   sbl_size_min(piece_size, size - i * piece_size) / SBL_WIDE_BLOCK);
  sbl_secret_free(pieces);
  return status;
}

static sable_status stage_and_hash(sable_stream *stream, const sbl_staged_work *work,
                                   sable_buffer out, sable_buffer in) {
  device_pass *pass = work->context;
  const size_t piece_size = sbl_piece_size(work, out, in);
  sable_buffer hashes;
  SBL_TRY(
      sable_buffer_alloc(stream, &hashes, sbl_divide_up(in.size, piece_size) * SBL_GHASH_BYTES));
  pass->next_hash = hashes.address;
  sable_status status = sbl_stage(stream, work, out, in);
  if (status == SABLE_OK)
    status = join_hashes(stream, pass->state, hashes, piece_size, in.size);
  sbl_scratch_free(stream, &hashes);
  return status;
}

static sable_status run_on_device(sable_stream *stream, sable_cipher *cipher, sbl_mode_state *state,
                                  sable_buffer out, sable_buffer in) {
  static sable_status (*const launchers[])(void *, const sbl_piece *) = {
      [SABLE_MODE_ECB] = launch_ecb,
      [SABLE_MODE_CBC] = launch_cbc_decrypt,
      [SABLE_MODE_CTR] = launch_ctr,
      [SABLE_MODE_XTS] = launch_xts,
      [SABLE_MODE_GCM] = launch_gcm};
  if (in.size == 0)
    return SABLE_OK;
  const sable_cipher_mode mode = cipher->algorithm->info.mode;
  const bool inverts = state->decrypt && mode != SABLE_MODE_CTR && mode != SABLE_MODE_GCM;
  device_pass pass = {.cipher = cipher, .state = state};
  sbl_staged_work work = {.unit = SBL_WIDE_BLOCK,
                          .staging_size = cipher->options.staging_size,
                          .context = &pass,
                          .launch = launchers[mode]};
  SBL_TRY(sbl_cipher_device_key(stream, cipher, &pass.key, sbl_use_of(inverts)));
  if (mode == SABLE_MODE_XTS) {
    SBL_TRY(sbl_cipher_device_key(stream, cipher, &pass.tweak_key, SBL_USE_AUXILIARY));
    work.unit = pass.sector_size = sbl_sector_size(cipher, in.size);
  }
  const bool hashes = mode == SABLE_MODE_GCM && !state->skips_hash;
  return (hashes ? stage_and_hash : sbl_stage)(stream, &work, out, in);
}

/* The GPU hashes whole blocks only, so the bytes before and after them go to the CPU. */
static sable_status run_gcm(sable_stream *stream, sable_cipher *cipher, sbl_mode_state *state,
                            sable_buffer out, sable_buffer in) {
  const size_t head = sbl_size_min(-state->position.offset % SBL_WIDE_BLOCK, in.size);
  const size_t tail = (in.size - head) % SBL_WIDE_BLOCK;
  const size_t edges[] = {0, head, in.size - tail, in.size};
  for (size_t i = 0; i < 3; i++) {
    const size_t size = edges[i + 1] - edges[i];
    SBL_TRY((i == 1 ? run_on_device : run_on_host)(stream, cipher, state,
                                                   sbl_data_part(out, edges[i], size),
                                                   sbl_data_part(in, edges[i], size)));
  }
  return SABLE_OK;
}

sable_status sbl_transform(sable_stream *stream, sable_cipher *cipher, sbl_mode_state *state,
                           sable_buffer out, sable_buffer in) {
  const sable_cipher_mode mode = cipher->algorithm->info.mode;
  if (sbl_on_cpu(stream))
    return run_on_host(stream, cipher, state, out, in);
  const bool serial = mode == SABLE_MODE_CBC && !state->decrypt;
  const bool hashes = mode == SABLE_MODE_GCM && !state->skips_hash;
  if (!serial && !hashes)
    return run_on_device(stream, cipher, state, out, in);
  SBL_TRY((serial ? run_on_host : run_gcm)(stream, cipher, state, out, in));
  return out.device ? sable_stream_wait(stream) : SABLE_OK;
}
