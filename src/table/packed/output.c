/* Outputs on their way into a result and out of it. docs/file-format.md gives the bytes. */
#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "rlwe/storage.h"
#include "rlwe/words.h"
#include "table/packed/packed.h"

/* The values of a query have fewer digits than the shift, and a surplus has 62 bits more. */
enum { MAX_SHIFT = 150, MAX_SURPLUS_BITS = 320 };

static const char RESULT[] = "the result";

sable_status sbl_packed_seal(sable_stream *stream, sbl_sealed *sealed,
                             const sbl_packed_output *output) {
  sbl_sealed vector = {0};
  SBL_TRY(sbl_vectors_to_bytes(stream, &vector.bytes, &vector.size, output->value.vectors));
  sbl_encoder encoder = {0};
  sbl_put_u32(&encoder, output->value.shift);
  sbl_put_u32(&encoder, output->value.roundings);
  sbl_put_bytes(&encoder, &output->surplus, sizeof output->surplus);
  const double reals[] = {output->real_surplus, output->error};
  sbl_put_bytes(&encoder, reals, sizeof reals);
  sbl_put_bytes(&encoder, vector.bytes, vector.size);
  sbl_free(vector.bytes);
  *sealed = (sbl_sealed){encoder.bytes, encoder.size};
  return encoder.out_of_memory ? SABLE_ERROR_MEMORY : SABLE_OK;
}

size_t sbl_packed_sealed_size(const sbl_rlwe_shape *shape) {
  return 2 * sizeof(uint32_t) + sizeof(sbl_big) + 2 * sizeof(double) +
         sbl_vectors_stored_size(shape->context, 1, shape->level, 2, false);
}

sable_status sbl_packed_check_vector(const sable_vectors *vectors, const char *what) {
  const sbl_rlwe_shape *shape = &vectors->array.shape;
  if (shape->count != 1 || shape->part_count != 2 ||
      shape->context->scheme->row_size(shape) != shape->context->params.polynomial_size / 2)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: a vector has the wrong shape", what);
  return SABLE_OK;
}

static double take_real(sbl_decoder *decoder) {
  const uint64_t bits = sbl_take_u64(decoder);
  double real;
  memcpy(&real, &bits, sizeof real);
  decoder->overrun |= !(fabs(real) <= ldexp(1, MAX_SURPLUS_BITS));
  return real;
}

sable_status sbl_packed_unseal(sable_stream *stream, sbl_packed_output *output,
                               const sbl_owner *owner, const sbl_sealed *sealed) {
  sbl_decoder decoder = {.bytes = sealed->bytes, .remaining = sealed->size};
  *output = (sbl_packed_output){0};
  output->value.shift = sbl_take_u32(&decoder);
  output->value.roundings = sbl_take_u32(&decoder);
  const uint8_t *surplus = sbl_take_bytes(&decoder, sizeof output->surplus);
  if (surplus)
    memcpy(&output->surplus, surplus, sizeof output->surplus);
  output->real_surplus = take_real(&decoder);
  output->error = take_real(&decoder);
  if (decoder.overrun || output->error < 0 || output->value.shift > MAX_SHIFT ||
      sbl_big_bits(output->surplus) > MAX_SURPLUS_BITS)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: an output begins wrongly", RESULT);
  SBL_TRY(sbl_vectors_from_bytes(stream, &output->value.vectors, owner, decoder.bytes,
                                 decoder.remaining, RESULT));
  return sbl_packed_check_vector(output->value.vectors, RESULT);
}

sable_status sbl_packed_shrink(sable_stream *stream, sable_vectors **vectors) {
  for (uint32_t level = 0; level < (*vectors)->array.shape.level; level++) {
    sable_vectors *dropped = NULL;
    const sable_status status = sable_vectors_drop_to_level(stream, &dropped, *vectors, level);
    if (status == SABLE_ERROR_NOISE)
      continue;
    SBL_TRY(status);
    sable_vectors_free(*vectors);
    *vectors = dropped;
  }
  return SABLE_OK;
}

static sable_status clear_higher_terms(sable_stream *stream, const sbl_rlwe_array *array,
                                       uint32_t lane) {
  const sable_rlwe_context *context = array->shape.context;
  const size_t word_size = context->params.word_bits / 8;
  const sable_polynomials part = sbl_rlwe_lane(array, lane);
  sable_ring_batch batch = sbl_rlwe_lane_batch(&array->shape);
  batch.part_count = 1;
  SBL_TRY(sable_ntt_inverse(stream, part, part, &batch));
  for (size_t limb = 0; limb < sbl_basis_count(batch.basis); limb++)
    SBL_TRY(sable_buffer_zero(stream,
                              sable_buffer_slice(part.words, limb * context->limb_size + word_size,
                                                 context->limb_size - word_size)));
  return sable_ntt_forward(stream, part, part, &batch);
}

sable_status sbl_packed_keep_constant_term(sable_stream *stream, sable_vectors **out,
                                           const sable_vectors *in) {
  sbl_rlwe_array *made = NULL;
  SBL_TRY(sbl_rlwe_copy(stream, &made, &in->array.shape, &in->array));
  sable_status status = SABLE_OK;
  for (uint32_t lane = 0; status == SABLE_OK && lane < made->shape.lane_count; lane++)
    status = clear_higher_terms(stream, made, lane);
  return sbl_vectors_publish(stream, out, &made, sbl_rlwe_array_finish(&made, status));
}
