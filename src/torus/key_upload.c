#include "torus/key_upload.h"

#include "base/size.h"
#include "base/status.h"
#include "device/torus_kernels.h"

enum { MEBIBYTE = 1 << 20, PIECE_SIZE = 16 * MEBIBYTE };

typedef struct staging {
  sable_buffer ciphertexts;
  sable_buffer bodies; /* empty without a seed */
  size_t unit_count;
} staging;

static size_t whole_unit_size(const sbl_raw_key *raw) {
  return raw->ciphertexts_per_unit * (raw->mask_words + raw->body_words) * (raw->word_bits / 8);
}

static size_t given_unit_size(const sbl_raw_key *raw) {
  return raw->seed ? raw->ciphertexts_per_unit * raw->body_words * (raw->word_bits / 8)
                   : whole_unit_size(raw);
}

sable_status sbl_key_check_size(size_t size, size_t expected, bool seeded, const char *name) {
  if (size != expected)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the %s has %zu bytes, but its shape takes %zu as %s",
                    name, size, expected, seeded ? "bodies with a seed" : "whole ciphertexts");
  return SABLE_OK;
}

sable_status sbl_key_check_room(sable_device *device, size_t size, const char *name) {
  size_t total = 0;
  size_t available = 0;
  SBL_TRY(sable_device_memory(device, &total, &available));
  if (size > available)
    return SBL_FAIL(SABLE_ERROR_MEMORY,
                    "the %s needs %zu MiB on %s, where %zu of %zu MiB are free; use a smaller "
                    "shape or a device with more memory",
                    name, sbl_divide_up(size, MEBIBYTE), device->name, available / MEBIBYTE,
                    total / MEBIBYTE);
  return SABLE_OK;
}

static sable_status staging_alloc(sable_stream *stream, staging *stage, const sbl_raw_key *raw) {
  /* The other half of the budget is for the bodies and for the conversion's own scratch. */
  const size_t piece_size = sbl_size_min(stream->budget / 2, PIECE_SIZE);
  const size_t multiples = piece_size / whole_unit_size(raw) / raw->unit_multiple;
  stage->unit_count =
      sbl_size_min(sbl_size_max(multiples, 1) * raw->unit_multiple, raw->unit_count);
  SBL_TRY(
      sable_buffer_alloc(stream, &stage->ciphertexts, stage->unit_count * whole_unit_size(raw)));
  if (!raw->seed)
    return SABLE_OK;
  return sable_buffer_alloc(stream, &stage->bodies, stage->unit_count * given_unit_size(raw));
}

/* Leaves the whole ciphertexts of these units in the staging buffer. */
static sable_status stage_piece(sable_stream *stream, const staging *stage, const sbl_raw_key *raw,
                                size_t first_unit, size_t unit_count) {
  const char *words = (const char *)raw->words + first_unit * given_unit_size(raw);
  const size_t size = unit_count * given_unit_size(raw);
  if (!raw->seed)
    return sable_buffer_write(stream, stage->ciphertexts, words, size);
  SBL_TRY(sable_buffer_write(stream, stage->bodies, words, size));
  const sbl_expand_job job = {.out = stage->ciphertexts.address,
                              .bodies = stage->bodies.address,
                              .seed = *raw->seed,
                              .first = raw->first_mask + first_unit * raw->ciphertexts_per_unit,
                              .count = unit_count * raw->ciphertexts_per_unit,
                              .word_bits = raw->word_bits,
                              .mask_words = raw->mask_words,
                              .body_words = raw->body_words};
  return stream->device->torus->expand(stream, &job);
}

static sable_status convert_pieces(sable_stream *stream, staging *stage, const sbl_raw_key *raw,
                                   sbl_key_converter *convert, const void *key) {
  SBL_TRY(staging_alloc(stream, stage, raw));
  for (size_t first = 0; first < raw->unit_count; first += stage->unit_count) {
    const size_t count = sbl_size_min(stage->unit_count, raw->unit_count - first);
    SBL_TRY(stage_piece(stream, stage, raw, first, count));
    SBL_TRY(convert(stream, key, stage->ciphertexts.address, first, count));
  }
  return sable_stream_wait(stream);
}

sable_status sbl_key_upload(sable_stream *stream, sable_buffer *words, size_t size,
                            const sbl_raw_key *raw, sbl_key_converter *convert, const void *key) {
  SBL_TRY(sbl_key_check_room(stream->device, size, raw->name));
  SBL_TRY(sable_buffer_alloc(stream, words, size));
  staging stage = {0};
  const sable_status status = convert_pieces(stream, &stage, raw, convert, key);
  sable_buffer_free(stream, &stage.bodies);
  sable_buffer_free(stream, &stage.ciphertexts);
  return status;
}

static sable_status convert_rows(sable_stream *stream, const void *key, const void *piece,
                                 size_t first_word, size_t word_count) {
  return stream->device->torus->keyswitch_key_convert(stream, key, piece, first_word, word_count);
}

/* Turns round the levels of each input word first. */
static sable_status convert_reversed_rows(sable_stream *stream, const void *key, const void *piece,
                                          size_t first_word, size_t word_count) {
  const sbl_switch_shape *shape = &((const sable_keyswitch_key *)key)->shape;
  const size_t level_count = shape->decomposition.level_count;
  const size_t row_count = word_count * level_count;
  const size_t row_size = (size_t)shape->output_words * (shape->word_bits / 8);
  sable_buffer rows = {0};
  sable_status status = sable_buffer_alloc(stream, &rows, row_count * row_size);
  for (size_t row = 0; status == SABLE_OK && row < row_count; row++) {
    const size_t level = row % level_count;
    const size_t from = row - level + (level_count - 1 - level);
    status = stream->device->runtime->copy(stream, (char *)rows.address + row * row_size,
                                           (const char *)piece + from * row_size, row_size,
                                           SBL_COPY_WITHIN_DEVICE);
  }
  if (status == SABLE_OK)
    status = convert_rows(stream, key, rows.address, first_word, word_count);
  sable_buffer_free(stream, &rows);
  return status;
}

sable_status sbl_switch_key_upload(sable_stream *stream, sable_keyswitch_key *key, sbl_raw_key raw,
                                   bool top_level_first) {
  const sbl_switch_shape *shape = &key->shape;
  raw.unit_count = shape->digit_words;
  raw.unit_multiple = SBL_KEYSWITCH_PIECE;
  raw.ciphertexts_per_unit = shape->decomposition.level_count;
  raw.word_bits = shape->word_bits;
  raw.mask_words = shape->output_words - raw.body_words;
  const size_t size = stream->device->torus->keyswitch_key_size(stream->device, shape);
  return sbl_key_upload(stream, &key->words, size, &raw,
                        top_level_first ? convert_reversed_rows : convert_rows, key);
}

sable_status sbl_key_check_device(const sable_stream *stream, sable_buffer words,
                                  const char *name) {
  if (words.device != stream->device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the %s is on %s, but the stream is on %s; create the key there too", name,
                    words.device->name, stream->device->name);
  return SABLE_OK;
}
