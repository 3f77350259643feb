#include "base/memory.h"
#include "base/status.h"
#include "torus/key_upload.h"
#include "torus/operands.h"
#include "torus/torus.h"

static const char key_name[] = "keyswitch key";

static sable_status convert(sable_stream *stream, const void *key, const void *piece,
                            size_t first_bit, size_t bit_count) {
  return stream->device->torus->keyswitch_key_convert(stream, key, piece, first_bit, bit_count);
}

static sable_status fill_key(sable_stream *stream, sable_keyswitch_key *key, const sable_seed *seed,
                             const void *words, size_t size) {
  const sable_keyswitch_shape *shape = &key->shape;
  SBL_TRY(sbl_keyswitch_shape_check(shape));
  const sbl_raw_key raw = {.name = key_name,
                           .seed = seed,
                           .words = words,
                           .size = size,
                           .unit_count = shape->input.dimension,
                           .unit_multiple = SBL_KEYSWITCH_PIECE,
                           .ciphertexts_per_unit = shape->decomposition.level_count,
                           .word_bits = shape->output.word_bits,
                           .mask_words = shape->output.dimension,
                           .body_words = 1};
  const size_t device_size = stream->device->torus->keyswitch_key_size(stream->device, shape);
  return sbl_key_upload(stream, &key->words, device_size, &raw, convert, key);
}

sable_status sable_keyswitch_key_create(sable_stream *stream, sable_keyswitch_key **key,
                                        const sable_keyswitch_shape *shape, const sable_seed *seed,
                                        const void *words, size_t size) {
  SBL_REQUIRE(key);
  *key = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(shape);
  SBL_REQUIRE(words);
  sable_keyswitch_key *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  sable_status status = sbl_struct_read(&made->shape, sizeof made->shape, shape);
  if (status == SABLE_OK)
    status = fill_key(stream, made, seed, words, size);
  if (status == SABLE_OK)
    *key = made;
  else
    sable_keyswitch_key_free(made);
  return status;
}

void sable_keyswitch_key_free(sable_keyswitch_key *key) {
  if (!key)
    return;
  sable_buffer_free(NULL, &key->words);
  sbl_free(key);
}

sable_status sable_keyswitch(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sable_keyswitch_key *key, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  SBL_TRY(sbl_key_check_device(stream, key->words, key_name));
  if (count == 0)
    return SABLE_OK;
  const sbl_operand output = sbl_lwe_operand("out", out, key->shape.output, count);
  const sbl_operand input = sbl_lwe_operand("in", in, key->shape.input, count);
  SBL_TRY(sbl_operands_check(stream, output, &input, 1));
  return stream->device->torus->keyswitch(stream, out.address, in.address, key, count);
}
