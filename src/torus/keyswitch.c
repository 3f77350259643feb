#include "base/memory.h"
#include "base/status.h"
#include "torus/key_upload.h"
#include "torus/operands.h"
#include "torus/torus.h"

static const char key_name[] = "keyswitch key";

static sable_status fill_key(sable_stream *stream, sable_keyswitch_key *key,
                             const sable_keyswitch_shape *given, const sable_seed *seed,
                             const void *words, size_t size) {
  sable_keyswitch_shape shape;
  SBL_TRY(sbl_struct_read(&shape, sizeof shape, given));
  SBL_TRY(sbl_keyswitch_shape_check(&shape));
  SBL_TRY(sbl_key_check_size(size, sbl_keyswitch_raw_size(&shape, seed), seed, key_name));
  key->shape = (sbl_switch_shape){.input = shape.input,
                                  .decomposition = shape.decomposition,
                                  .digit_words = shape.input.dimension,
                                  .word_bits = shape.output.word_bits,
                                  .output_words = shape.output.dimension + 1,
                                  .body_index = shape.output.dimension};
  const sbl_raw_key raw = {.name = key_name, .seed = seed, .words = words, .body_words = 1};
  return sbl_switch_key_upload(stream, key, raw, false);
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
  const sable_status status = fill_key(stream, made, shape, seed, words, size);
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

sable_status sable_torus_keyswitch(sable_stream *stream, sable_buffer out, sable_buffer in,
                                   const sable_keyswitch_key *key, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  SBL_TRY(sbl_key_check_device(stream, key->words, key_name));
  if (count == 0)
    return SABLE_OK;
  const sbl_switch_shape *shape = &key->shape;
  const sable_lwe_shape output = {shape->word_bits, shape->output_words - 1};
  const sbl_operand input = sbl_lwe_operand("in", in, shape->input, count);
  SBL_TRY(sbl_operands_check(stream, sbl_lwe_operand("out", out, output, count), &input, 1));
  const sbl_keyswitch_job job = {.out = out.address,
                                 .in = in.address,
                                 .key = key,
                                 .count = count,
                                 .out_stride = shape->output_words,
                                 .in_stride = shape->input.dimension + (size_t)1};
  return stream->device->torus->keyswitch(stream, &job);
}
