/* Keyswitches from LWE to GLWE. A key is one matrix of the keyswitch kernel for each function. */
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "torus/key_upload.h"
#include "torus/operands.h"
#include "torus/torus.h"

static const char key_name[] = "packing key";

struct sable_packing_key {
  sable_packing_shape shape;
  size_t matrix_count;
  sable_keyswitch_key matrices[];
};

static sbl_switch_shape matrix_shape(const sable_packing_shape *shape) {
  const bool functional = shape->function_count > 0;
  const uint32_t mask_words = sbl_sample_shape(shape->output).dimension;
  const uint32_t output_words = mask_words + shape->output.polynomial_size;
  return (sbl_switch_shape){.input = shape->input,
                            .decomposition = shape->decomposition,
                            .digit_words = shape->input.dimension + functional,
                            .word_bits = shape->output.word_bits,
                            .output_words = output_words,
                            .body_index = functional ? output_words : mask_words};
}

static sable_status fill_key(sable_stream *stream, sable_packing_key *key, const sable_seed *seed,
                             const char *words, size_t size) {
  const sbl_switch_shape shape = matrix_shape(&key->shape);
  const size_t matrix_size = stream->device->torus->keyswitch_key_size(stream->device, &shape);
  SBL_TRY(sbl_key_check_room(stream->device, sbl_size_multiply(matrix_size, key->matrix_count),
                             key_name));
  const size_t row_count = sbl_packing_ciphertext_count(&key->shape) / key->matrix_count;
  for (size_t i = 0; i < key->matrix_count; i++) {
    const sbl_raw_key raw = {.name = key_name,
                             .seed = seed,
                             .first_mask = i * row_count,
                             .words = words + i * (size / key->matrix_count),
                             .body_words = key->shape.output.polynomial_size};
    key->matrices[i].shape = shape;
    SBL_TRY(sbl_switch_key_upload(stream, &key->matrices[i], raw, key->shape.top_level_first));
  }
  return SABLE_OK;
}

sable_status sable_packing_key_create(sable_stream *stream, sable_packing_key **key,
                                      const sable_packing_shape *shape, const sable_seed *seed,
                                      const void *words, size_t size) {
  SBL_REQUIRE(key);
  *key = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(shape);
  SBL_REQUIRE(words);
  sable_packing_shape ours;
  SBL_TRY(sbl_struct_read(&ours, sizeof ours, shape));
  SBL_TRY(sbl_packing_shape_check(&ours));
  SBL_TRY(sbl_key_check_size(size, sbl_packing_raw_size(&ours, seed), seed, key_name));
  const size_t matrix_count = sbl_size_max(ours.function_count, 1);
  sable_packing_key *made = sbl_alloc(1, sizeof *made + matrix_count * sizeof *made->matrices);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->shape = ours;
  made->matrix_count = matrix_count;
  const sable_status status = fill_key(stream, made, seed, words, size);
  if (status == SABLE_OK)
    *key = made;
  else
    sable_packing_key_free(made);
  return status;
}

void sable_packing_key_free(sable_packing_key *key) {
  if (!key)
    return;
  for (size_t i = 0; i < key->matrix_count; i++)
    sable_buffer_free(NULL, &key->matrices[i].words);
  sbl_free(key);
}

static sable_status check_key(const sable_stream *stream, const sable_packing_key *key,
                              bool functional) {
  if (functional && key->shape.function_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the %s has a function_count of 0, so it is for sable_torus_pack", key_name);
  if (!functional && key->shape.function_count > 0)
    return SBL_FAIL(
        SABLE_ERROR_ARGUMENT,
        "the %s has a function_count of %u, so it is for sable_torus_functional_keyswitch",
        key_name, key->shape.function_count);
  return sbl_key_check_device(stream, key->matrices[0].words, key_name);
}

static sable_status check_buffers(const sable_stream *stream, sable_buffer out, size_t out_count,
                                  sable_buffer in, size_t in_count,
                                  const sable_packing_shape *shape) {
  const sbl_operand input = sbl_lwe_operand("in", in, shape->input, in_count);
  return sbl_operands_check(stream, sbl_glwe_operand("out", out, shape->output, out_count), &input,
                            1);
}

/* The strides count ciphertexts. */
static sable_status switch_batch(sable_stream *stream, void *out, size_t out_stride, const void *in,
                                 size_t in_stride, const sable_keyswitch_key *matrix,
                                 size_t count) {
  const sbl_keyswitch_job job = {.out = out,
                                 .in = in,
                                 .key = matrix,
                                 .count = count,
                                 .out_stride = out_stride * matrix->shape.output_words,
                                 .in_stride = in_stride * (matrix->shape.input.dimension + 1)};
  return stream->device->torus->keyswitch(stream, &job);
}

/* `scratch` has room for `capacity` GLWE ciphertexts. */
static sable_status pack_chunks(sable_stream *stream, sbl_rotate_sum_job job, void *scratch,
                                size_t capacity, const char *in, const sable_packing_key *key,
                                size_t count) {
  job.in = scratch;
  for (job.first = 0; job.first < count; job.first += capacity) {
    job.count = sbl_size_min(capacity, count - job.first);
    SBL_TRY(switch_batch(stream, scratch, 1, in + sbl_lwe_size(key->shape.input, job.first), 1,
                         key->matrices, job.count));
    SBL_TRY(stream->device->torus->rotate_sum(stream, &job));
  }
  return SABLE_OK;
}

sable_status sable_torus_pack(sable_stream *stream, sable_buffer out, sable_buffer in,
                              const sable_packing_key *key, uint32_t group_size, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  SBL_TRY(check_key(stream, key, false));
  const sable_glwe_shape glwe = key->shape.output;
  SBL_TRY(sbl_range_check(group_size, glwe.polynomial_size, "packing", "group_size"));
  if (count == 0)
    return SABLE_OK;
  const size_t group_count = sbl_divide_up(count, group_size);
  SBL_TRY(check_buffers(stream, out, group_count, in, count, &key->shape));
  SBL_TRY(sable_buffer_zero(stream, sable_buffer_slice(out, 0, sbl_glwe_size(glwe, group_count))));

  const size_t capacity = sbl_chunk_capacity(stream, sbl_glwe_size(glwe, 1), count);
  sable_buffer scratch = {0};
  SBL_TRY(sable_buffer_alloc(stream, &scratch, sbl_glwe_size(glwe, capacity)));
  const sbl_rotate_sum_job job = {.out = out.address, .group_size = group_size, .shape = glwe};
  const sable_status status =
      pack_chunks(stream, job, scratch.address, capacity, in.address, key, count);
  sable_buffer_free(stream, &scratch);
  return status;
}

/* Function f writes every `function_count`th output from f, and reads all inputs or its own. */
static sable_status apply_functions(sable_stream *stream, sable_buffer out, sable_buffer in,
                                    const sable_packing_key *key, bool to_all, size_t count) {
  SBL_TRY(check_key(stream, key, true));
  if (count == 0)
    return SABLE_OK;
  const sable_packing_shape *shape = &key->shape;
  const size_t period = shape->function_count;
  const size_t out_count = to_all ? sbl_size_multiply(count, period) : count;
  SBL_TRY(check_buffers(stream, out, out_count, in, count, shape));
  for (size_t i = 0; i < sbl_size_min(period, out_count); i++)
    SBL_TRY(switch_batch(stream, (char *)out.address + sbl_glwe_size(shape->output, i), period,
                         (const char *)in.address + sbl_lwe_size(shape->input, to_all ? 0 : i),
                         to_all ? 1 : period, &key->matrices[i],
                         sbl_divide_up(out_count - i, period)));
  return SABLE_OK;
}

sable_status sable_torus_functional_keyswitch(sable_stream *stream, sable_buffer out,
                                              sable_buffer in, const sable_packing_key *key,
                                              size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  return apply_functions(stream, out, in, key, false, count);
}

sable_status sable_torus_functional_keyswitch_all(sable_stream *stream, sable_buffer out,
                                                  sable_buffer in, const sable_packing_key *key,
                                                  size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  return apply_functions(stream, out, in, key, true, count);
}
