/* The life of an array of blocks. */
#include "tfhe/blocks.h"

#include "base/memory.h"
#include "base/status.h"
#include "device/device.h"
#include "torus/torus.h"

sable_status sbl_tfhe_noise_check(const sbl_tfhe_set *set, double noise) {
  const double limit = sbl_tfhe_decryption_noise_limit(set);
  if (!(noise >= 0 && noise <= limit))
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the blocks would have noise %.6g, and decrypt reliably only up to %.6g; clear "
                    "the noise with a lookup first",
                    noise, limit);
  return SABLE_OK;
}

sable_status sbl_tfhe_blocks_create(sable_stream *stream, sable_tfhe_blocks **blocks,
                                    const sbl_owner *owner, const sbl_tfhe_set *set, size_t count,
                                    double noise) {
  *blocks = NULL;
  SBL_TRY(sbl_tfhe_noise_check(set, noise));
  sable_tfhe_blocks *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  *made = (sable_tfhe_blocks){.stream = sbl_stream_retain(stream),
                              .count = count,
                              .noise = noise,
                              .owner = *owner,
                              .set = *set};
  *blocks = made;
  return sbl_tfhe_blocks_finish(
      blocks, sable_buffer_alloc(stream, &made->words, sbl_lwe_size(set->block, count)));
}

sable_status sbl_tfhe_blocks_finish(sable_tfhe_blocks **blocks, sable_status status) {
  if (status != SABLE_OK) {
    sable_tfhe_blocks_free(*blocks);
    *blocks = NULL;
  }
  return status;
}

sable_status sbl_tfhe_blocks_check(const sable_stream *stream, const sable_tfhe_blocks *blocks) {
  if (!stream || !blocks)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s is NULL",
                    stream ? "an array of blocks" : "the stream");
  if (blocks->stream->device != stream->device)
    return SBL_FAIL(
        SABLE_ERROR_ARGUMENT,
        "the blocks are on %s and the stream is on %s; move them with sable_tfhe_blocks_pack "
        "and sable_tfhe_blocks_unpack",
        blocks->stream->device->name, stream->device->name);
  return SABLE_OK;
}

sable_status sbl_tfhe_lookup_noise_check(const sable_tfhe_blocks *blocks) {
  if (blocks->noise > blocks->set.params.max_norm)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the blocks have noise %.12g, and a lookup takes at most %u; use smaller "
                    "weights, or a lookup sooner",
                    blocks->noise, blocks->set.params.max_norm);
  return SABLE_OK;
}

void sable_tfhe_blocks_free(sable_tfhe_blocks *blocks) {
  if (!blocks)
    return;
  sable_buffer_free(blocks->stream, &blocks->words);
  sbl_stream_release(blocks->stream);
  sbl_free(blocks);
}

size_t sable_tfhe_blocks_count(const sable_tfhe_blocks *blocks) {
  return blocks ? blocks->count : 0;
}

double sable_tfhe_blocks_noise(const sable_tfhe_blocks *blocks) {
  return blocks ? blocks->noise : 0;
}

sable_buffer sable_tfhe_blocks_buffer(const sable_tfhe_blocks *blocks) {
  return blocks ? blocks->words : (sable_buffer){0};
}
