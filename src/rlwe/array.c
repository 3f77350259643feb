#include "rlwe/array.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "rlwe/scheme.h"

static size_t lane_size(const sbl_rlwe_shape *shape) {
  const size_t limb_count = (size_t)shape->part_count * sbl_basis_count(shape->basis);
  return sbl_size_multiply(shape->count, limb_count * shape->context->limb_size);
}

sbl_rlwe_shape sbl_rlwe_paired_shape(const sbl_rlwe_array *left, const sbl_rlwe_array *right) {
  sbl_rlwe_shape shape = left->shape;
  if (shape.count == 1)
    shape.count = right->shape.count;
  if (shape.part_count < right->shape.part_count)
    shape.part_count = right->shape.part_count;
  return shape;
}

sable_status sbl_rlwe_array_create(sable_stream *stream, sbl_rlwe_array **array,
                                   const sbl_rlwe_shape *shape) {
  *array = NULL;
  const size_t size = sbl_size_multiply(shape->lane_count, lane_size(shape));
  if (size == SIZE_MAX)
    return SBL_FAIL(SABLE_ERROR_MEMORY, "%zu vectors cannot fit in memory", shape->count);
  sbl_rlwe_array *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  *made = (sbl_rlwe_array){.shape = *shape, .stream = sbl_stream_retain(stream), .references = 1};
  sbl_rlwe_context_retain(shape->context);
  *array = made;
  return sbl_rlwe_array_finish(array, sable_buffer_alloc(stream, &made->words, size));
}

sbl_rlwe_array *sbl_rlwe_array_retain(const sbl_rlwe_array *array) {
  sbl_rlwe_array *shared = (sbl_rlwe_array *)array;
  __atomic_add_fetch(&shared->references, 1, __ATOMIC_RELAXED);
  return shared;
}

void sbl_rlwe_array_release(sbl_rlwe_array *array) {
  if (!array || __atomic_sub_fetch(&array->references, 1, __ATOMIC_ACQ_REL) != 0)
    return;
  if (array->secret)
    (void)sable_buffer_zero(array->stream, array->words);
  sable_buffer_free(array->stream, &array->words);
  sbl_rlwe_context_release(array->shape.context);
  sbl_stream_release(array->stream);
  sbl_free(array);
}

sable_status sbl_rlwe_array_finish(sbl_rlwe_array **array, sable_status status) {
  if (status != SABLE_OK) {
    sbl_rlwe_array_release(*array);
    *array = NULL;
  }
  return status;
}

sable_polynomials sbl_rlwe_lane(const sbl_rlwe_array *array, uint32_t lane) {
  const sbl_rlwe_shape *shape = &array->shape;
  const size_t limb_count = sbl_basis_count(shape->basis);
  const size_t offset = lane * lane_size(shape);
  return (sable_polynomials){sable_buffer_slice(array->words, offset, array->words.size - offset),
                             shape->basis, limb_count, limb_count * shape->part_count};
}

sable_polynomials sbl_rlwe_from(const sbl_rlwe_array *array, size_t item, uint32_t part) {
  return sable_polynomials_from(array->shape.context->ring, sbl_rlwe_lane(array, 0), item, part);
}

sable_polynomials sbl_rlwe_operand(const sbl_rlwe_array *array, uint32_t lane,
                                   const sbl_rlwe_shape *shape) {
  sable_polynomials operand = sbl_rlwe_lane(array, array->shape.lane_count == 1 ? 0 : lane);
  if (array->shape.count == 1 && shape->count != 1)
    operand.item_stride = 0;
  return operand;
}

sable_ring_batch sbl_rlwe_lane_batch(const sbl_rlwe_shape *shape) {
  return (sable_ring_batch){shape->context->ring, shape->basis, shape->part_count, shape->count};
}

sable_ring_batch sbl_rlwe_whole_batch(const sbl_rlwe_shape *shape) {
  sable_ring_batch batch = sbl_rlwe_lane_batch(shape);
  batch.count *= shape->lane_count;
  return batch;
}

static sable_status check(const sable_stream *stream, const sbl_rlwe_array *array,
                          const char *what) {
  if (!stream)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the stream is NULL");
  if (!array)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an array of %s is NULL", what);
  if (array->stream->device != stream->device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the %s are on %s and the stream is on %s; make or load them on that device",
                    what, array->stream->device->name, stream->device->name);
  return SABLE_OK;
}

sable_status sbl_vectors_check(const sable_stream *stream, const sable_vectors *vectors) {
  return check(stream, (const sbl_rlwe_array *)vectors, "vectors");
}

sable_status sbl_plaintexts_check(const sable_stream *stream, const sable_plaintexts *plaintexts) {
  return check(stream, (const sbl_rlwe_array *)plaintexts, "plaintexts");
}

/* A result is freed in the order of the call's stream, so it cannot be another stream's array. */
static sable_status move_to_stream(sable_stream *stream, sbl_rlwe_array **array) {
  sbl_rlwe_array *shared = *array;
  if (shared->stream == stream)
    return SABLE_OK;
  sable_status status = sbl_rlwe_array_create(stream, array, &shared->shape);
  if (status == SABLE_OK) {
    (*array)->secret = shared->secret;
    (*array)->seeded = shared->seeded;
    (*array)->seed = shared->seed;
    status = sable_buffer_copy(stream, (*array)->words, shared->words);
  }
  sbl_rlwe_array_release(shared);
  return sbl_rlwe_array_finish(array, status);
}

sable_status sbl_vectors_publish(sable_stream *stream, sable_vectors **out, sbl_rlwe_array **made,
                                 sable_status status) {
  if (status == SABLE_OK)
    status = move_to_stream(stream, made);
  *out = status == SABLE_OK ? (sable_vectors *)*made : NULL;
  return status;
}

sable_status sbl_plaintexts_publish(sable_stream *stream, sable_plaintexts **out,
                                    sbl_rlwe_array **made, sable_status status) {
  if (status == SABLE_OK)
    status = move_to_stream(stream, made);
  *out = status == SABLE_OK ? (sable_plaintexts *)*made : NULL;
  return status;
}

void sable_vectors_free(sable_vectors *vectors) {
  sbl_rlwe_array_release((sbl_rlwe_array *)vectors);
}

void sable_plaintexts_free(sable_plaintexts *plaintexts) {
  sbl_rlwe_array_release((sbl_rlwe_array *)plaintexts);
}

static sable_status describe(sable_vectors_info *info, const sbl_rlwe_array *array) {
  const sbl_rlwe_shape *shape = &array->shape;
  const sbl_rlwe_scheme *scheme = shape->context->scheme;
  const sable_vectors_info ours = {.struct_size = sizeof ours,
                                   .scheme = shape->context->params.scheme,
                                   .count = shape->count,
                                   .slot_count = scheme->row_count * scheme->row_size(shape),
                                   .level = shape->level,
                                   .part_count = shape->part_count,
                                   .size = array->words.size,
                                   .fingerprint = shape->fingerprint,
                                   .device = array->stream->device};
  return sbl_struct_write(info, &ours, sizeof ours);
}

sable_status sable_vectors_describe(sable_vectors_info *info, const sable_vectors *vectors) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(vectors);
  return describe(info, &vectors->array);
}

sable_status sable_plaintexts_describe(sable_vectors_info *info,
                                       const sable_plaintexts *plaintexts) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(plaintexts);
  return describe(info, &plaintexts->array);
}

const sable_rlwe_context *sable_vectors_context(const sable_vectors *vectors) {
  return vectors ? vectors->array.shape.context : NULL;
}
