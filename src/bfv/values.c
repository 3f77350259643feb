/* Between the caller's integers and plaintexts. */
#include "base/memory.h"
#include "base/reveal.h"
#include "base/size.h"
#include "base/status.h"
#include "bfv/scheme.h"
#include "ring/encode.h"

static const sbl_integer_type ENCODER_TYPES[] = {[SABLE_BFV_INT64] = SBL_INT64,
                                                 [SABLE_BFV_UINT64] = SBL_UINT64,
                                                 [SABLE_BFV_INT128] = SBL_INT128,
                                                 [SABLE_BFV_UINT128] = SBL_UINT128};

static sable_status check_values(sbl_value_counts *counts, const sable_rlwe_context *context,
                                 const void *values, sable_bfv_type type) {
  SBL_TRY(sbl_rlwe_context_check(context, SABLE_SCHEME_BFV));
  const uint32_t slot_count = context->params.polynomial_size;
  if (!values && counts->total > 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there are %zu values, but their address is NULL",
                    counts->total);
  if ((unsigned)type >= SBL_COUNT_OF(ENCODER_TYPES))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%d is no sable_bfv_type", (int)type);
  if (counts->per_item > slot_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a vector has %u slots, not %zu; put fewer values in each, or raise N",
                    slot_count, counts->per_item);
  if (counts->per_item == 0)
    counts->per_item = slot_count;
  return SABLE_OK;
}

static sable_status encode(sable_stream *stream, sbl_rlwe_array **out,
                           const sable_rlwe_context *context, const void *values,
                           sbl_value_counts counts, sable_bfv_type type) {
  SBL_TRY(check_values(&counts, context, values, type));
  const sbl_rlwe_shape shape =
      sbl_bfv_plain_shape(context, sbl_divide_up(counts.total, counts.per_item));
  SBL_TRY(sbl_rlwe_array_create(stream, out, &shape));
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&shape);
  return sbl_rlwe_array_finish(out, sbl_encode_integers(stream, sbl_rlwe_lane(*out, 0), values,
                                                        counts, ENCODER_TYPES[type], &batch));
}

sable_status sable_bfv_encode_as(sable_stream *stream, sable_plaintexts **out,
                                 const sable_rlwe_context *context, const void *values,
                                 size_t count, sable_bfv_type type, size_t per_vector) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  sbl_rlwe_array *made = NULL;
  const sbl_value_counts counts = {.per_item = per_vector, .total = count};
  return sbl_plaintexts_publish(stream, out, &made,
                                encode(stream, &made, context, values, counts, type));
}

sable_status sable_bfv_encode(sable_stream *stream, sable_plaintexts **out,
                              const sable_rlwe_context *context, const int64_t *values,
                              size_t count) {
  return sable_bfv_encode_as(stream, out, context, values, count, SABLE_BFV_INT64, 0);
}

static sable_status decode(sable_stream *stream, void *values, sbl_value_counts counts,
                           sbl_integer_type type, const sbl_rlwe_array *in) {
  sable_ring_batch batch = sbl_rlwe_lane_batch(&in->shape);
  batch.count = sbl_divide_up(counts.total, counts.per_item);
  return sbl_decode_integers(stream, values, counts, type, sbl_rlwe_lane(in, 0), &batch);
}

static sable_status narrow(uint64_t *values, const sable_int128 *wide, sbl_value_counts counts,
                           bool is_signed) {
  for (size_t i = 0; i < counts.total; i++) {
    if (sbl_reveal(wide[i].high != (is_signed ? 0 - (wide[i].low >> 63) : 0)))
      return SBL_FAIL(SABLE_ERROR_DATA,
                      "slot %zu of vector %zu does not fit %s; decode to a 128-bit type",
                      i % counts.per_item, i / counts.per_item, is_signed ? "int64_t" : "uint64_t");
    values[i] = wide[i].low;
  }
  return SABLE_OK;
}

/* For a T of more than 64 bits. */
static sable_status decode_and_narrow(sable_stream *stream, uint64_t *values,
                                      sbl_value_counts counts, bool is_signed,
                                      const sbl_rlwe_array *in) {
  sable_int128 *wide = sbl_secret_alloc(counts.total, sizeof *wide);
  if (!wide)
    return SABLE_ERROR_MEMORY;
  sable_status status = decode(stream, wide, counts, is_signed ? SBL_INT128 : SBL_UINT128, in);
  if (status == SABLE_OK)
    status = narrow(values, wide, counts, is_signed);
  sbl_secret_free(wide);
  return status;
}

sable_status sable_bfv_decode_as(sable_stream *stream, void *values, size_t count,
                                 sable_bfv_type type, size_t per_vector,
                                 const sable_plaintexts *in) {
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_plaintexts_check(stream, in));
  const sbl_rlwe_shape *shape = &in->array.shape;
  sbl_value_counts counts = {.per_item = per_vector, .total = count};
  SBL_TRY(check_values(&counts, shape->context, values, type));
  if (sbl_divide_up(count, counts.per_item) > shape->count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%zu vectors of %zu values do not hold %zu; ask for fewer", shape->count,
                    counts.per_item, count);
  if (count == 0)
    return SABLE_OK;
  const bool is_narrow = type == SABLE_BFV_INT64 || type == SABLE_BFV_UINT64;
  if (is_narrow && sbl_bfv_data_of(shape->context)->plain_modulus.high != 0)
    return decode_and_narrow(stream, values, counts, type == SABLE_BFV_INT64, &in->array);
  return decode(stream, values, counts, ENCODER_TYPES[type], &in->array);
}

sable_status sable_bfv_decode(sable_stream *stream, int64_t *values, size_t count,
                              const sable_plaintexts *in) {
  return sable_bfv_decode_as(stream, values, count, SABLE_BFV_INT64, 0, in);
}
