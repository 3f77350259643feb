/* From values to plaintexts and back, and the bounds on them. */
#include <math.h>
#include <string.h>

#include "base/reveal.h"
#include "base/size.h"
#include "base/status.h"
#include "ckks/scheme.h"
#include "ckks/state.h"
#include "ring/encode.h"
#include "rlwe/words.h"

/* Decoding reads only the limbs that the bounds call for, and this many bits more. A value that is
 * far beyond its bound then wraps to one that is still beyond it. */
enum { GUARD_BITS = 40 };

static sable_status read_encoding(sable_ckks_encoding *encoding, const sable_ckks_encoding *given) {
  SBL_TRY(sbl_struct_read(encoding, sizeof *encoding, given));
  if ((unsigned)encoding->packing > SABLE_CKKS_COEFFICIENTS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%u is no sable_ckks_packing",
                    (unsigned)encoding->packing);
  return SABLE_OK;
}

static sbl_real_format format_of(const sbl_ckks_state *state, bool is_complex) {
  sbl_real_format format = {SBL_COEFFICIENTS, (uint32_t)state->slot_count, state->scale};
  if (format.slot_count > 0)
    format.packing = is_complex ? SBL_COMPLEX_SLOTS : SBL_REAL_SLOTS;
  return format;
}

static sable_status count_values(sbl_value_counts *counts, const sable_rlwe_context *context,
                                 const sbl_ckks_state *state, size_t per_vector, size_t total) {
  const size_t room =
      state->slot_count > 0 ? (size_t)state->slot_count : context->params.polynomial_size;
  if (per_vector > room)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`values_per_vector` is %zu, but a vector holds %zu",
                    per_vector, room);
  *counts = (sbl_value_counts){per_vector > 0 ? per_vector : room, total};
  return SABLE_OK;
}

/* ---- Encoding ---- */

/* Gives the scale, the slots and the magnitude, with defaults in place of zeros. */
static sable_status read_declared(sbl_ckks_state *state, const sable_rlwe_context *context,
                                  const sable_ckks_encoding *encoding) {
  const sable_ckks_settings *settings = sbl_ckks_settings(context);
  const uint32_t most_slots = context->params.polynomial_size / 2;
  const uint32_t slot_count = encoding->slot_count > 0 ? encoding->slot_count : most_slots;
  if (slot_count > most_slots || (slot_count & (slot_count - 1)) != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`slot_count` is %u; it must be a power of two up to %u",
                    slot_count, most_slots);
  if (encoding->levels_down > context->top_level)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`levels_down` is %u, but the top level is %u",
                    encoding->levels_down, context->top_level);
  if (!(encoding->magnitude >= 0) || isinf(encoding->magnitude))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the magnitude is %g; it must be positive and finite",
                    encoding->magnitude);
  SBL_TRY(sbl_ckks_check_scale(encoding->scale));
  const double usual_scale = settings->scales[context->top_level - encoding->levels_down];
  *state = (sbl_ckks_state){
      .scale = encoding->scale > 0 ? encoding->scale : usual_scale,
      .slot_count = encoding->packing == SABLE_CKKS_COEFFICIENTS ? 0 : slot_count,
      .magnitude = encoding->magnitude > 0 ? encoding->magnitude : settings->magnitude};
  if (settings->promise > 0)
    state->magnitude = fmin(state->magnitude, settings->promise);
  return SABLE_OK;
}

static sable_status encode(sable_stream *stream, sbl_rlwe_array **out,
                           const sable_rlwe_context *context, const double *values, size_t count,
                           const sable_ckks_encoding *given) {
  SBL_TRY(sbl_rlwe_context_check(context, SABLE_SCHEME_CKKS));
  sable_ckks_encoding encoding;
  sbl_ckks_state state;
  sbl_value_counts counts;
  SBL_TRY(read_encoding(&encoding, given));
  SBL_TRY(read_declared(&state, context, &encoding));
  if (encoding.packing == SABLE_CKKS_COMPLEX)
    SBL_TRY(sbl_ckks_check_complex(&state, context));
  SBL_TRY(count_values(&counts, context, &state, encoding.values_per_vector, count));
  const sbl_real_format format = format_of(&state, encoding.packing == SABLE_CKKS_COMPLEX);

  /* Values are not random, so every coefficient may be rounded the wrong way. */
  const bool has_slots = state.slot_count > 0;
  state.norm = has_slots ? state.magnitude : state.magnitude * (double)counts.per_item;
  state.noise = (has_slots ? state.slot_count : (double)counts.per_item / 2) / state.scale;
  state.rounding = sbl_encoding_error(format) * state.norm;

  sbl_rlwe_shape shape = {.context = context,
                          .count = sbl_divide_up(count, counts.per_item),
                          .lane_count = 1,
                          .part_count = 1};
  sbl_rlwe_set_level(&shape, context->top_level - encoding.levels_down);
  SBL_TRY(sbl_rlwe_array_create(stream, out, &shape));
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&shape);
  /* A point on a circle may have been rounded to just outside it. */
  const double limit = state.magnitude * (format.packing == SBL_COMPLEX_SLOTS ? 1 + 0x1p-50 : 1);
  /* The values come first, so that one which is too large is named. */
  sable_status status =
      sbl_encode_reals(stream, sbl_rlwe_lane(*out, 0), NULL, values, counts, format, limit, &batch);
  if (status == SABLE_OK)
    status = sbl_ckks_settle(&(*out)->shape, state);
  return sbl_rlwe_array_finish(out, status);
}

sable_status sable_ckks_encode(sable_stream *stream, sable_plaintexts **out,
                               const sable_rlwe_context *context, const double *values,
                               size_t count, const sable_ckks_encoding *encoding) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  if (count > 0)
    SBL_REQUIRE(values);
  sbl_rlwe_array *made = NULL;
  return sbl_plaintexts_publish(stream, out, &made,
                                encode(stream, &made, context, values, count, encoding));
}

/* ---- Decoding ---- */

/* Its rounding includes that of the decoder. */
static sable_ckks_bounds bounds_of(const sbl_ckks_state *state) {
  const double decoding = sbl_encoding_error(format_of(state, true)) *
                          (state->magnitude + state->noise + state->rounding);
  return (sable_ckks_bounds){sizeof(sable_ckks_bounds), state->scale, state->magnitude,
                             state->noise, state->rounding + decoding};
}

/* Compares bits, which order magnitudes and put NaN last. That vectorises, and takes no branch. */
static bool all_within(const double *values, size_t count, double limit) {
  uint64_t limit_bits = 0;
  memcpy(&limit_bits, &limit, sizeof limit);
  uint64_t borrows = 0;
#pragma omp simd reduction(| : borrows)
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    memcpy(&bits, &values[i], sizeof bits);
    borrows |= limit_bits - (bits & INT64_MAX);
  }
  return sbl_reveal(borrows >> 63 == 0);
}

static sable_status check_decrypted(double *values, size_t count, bool is_complex,
                                    const sbl_ckks_state *state) {
  const sable_ckks_bounds bounds = bounds_of(state);
  const size_t double_count = is_complex ? 2 * count : count;
  if (all_within(values, double_count, bounds.magnitude + bounds.noise + bounds.rounding))
    return SABLE_OK;
  memset(values, 0, double_count * sizeof *values);
  return SBL_FAIL(SABLE_ERROR_NOISE,
                  "a decrypted value is beyond %.3g, the bound on its magnitude: a promise that "
                  "values stay small was false, or the ciphertext was changed",
                  bounds.magnitude);
}

sable_status sable_ckks_decode(sable_stream *stream, double *values, size_t count,
                               const sable_plaintexts *in, const sable_ckks_encoding *encoding) {
  SBL_TRY(sbl_plaintexts_check(stream, in));
  const sbl_rlwe_shape *shape = &in->array.shape;
  SBL_TRY(sbl_rlwe_context_check(shape->context, SABLE_SCHEME_CKKS));
  const sbl_ckks_state state = sbl_ckks_state_of(&shape->state);
  sable_ckks_encoding wanted;
  sbl_value_counts counts;
  SBL_TRY(read_encoding(&wanted, encoding));
  if ((wanted.packing == SABLE_CKKS_COEFFICIENTS) != (state.slot_count == 0))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the plaintexts hold %s; set `packing` to match",
                    state.slot_count == 0 ? "coefficients" : "slots");
  SBL_TRY(count_values(&counts, shape->context, &state, wanted.values_per_vector, count));

  sable_ring_batch batch = sbl_rlwe_lane_batch(shape);
  batch.count = sbl_divide_up(count, counts.per_item);
  if (batch.count > shape->count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%zu values were asked for, but the plaintexts hold %zu",
                    count, shape->count * counts.per_item);
  if (count == 0)
    return sable_stream_wait(stream);
  SBL_REQUIRE(values);
  const bool decrypted = in->array.secret;
  const bool is_complex = wanted.packing == SABLE_CKKS_COMPLEX;
  batch.basis = sbl_ckks_leading_basis(shape->context, shape->level,
                                       sbl_ckks_needed_bits(&state) + (decrypted ? GUARD_BITS : 0));
  SBL_TRY(sbl_decode_reals(stream, values, counts, format_of(&state, is_complex),
                           sbl_rlwe_lane(&in->array, 0), &batch));
  return decrypted ? check_decrypted(values, count, is_complex, &state) : SABLE_OK;
}

/* ---- Bounds ---- */

static sable_status write_bounds(sable_ckks_bounds *bounds, const sbl_rlwe_shape *shape) {
  SBL_TRY(sbl_rlwe_context_check(shape->context, SABLE_SCHEME_CKKS));
  const sbl_ckks_state state = sbl_ckks_state_of(&shape->state);
  const sable_ckks_bounds ours = bounds_of(&state);
  return sbl_struct_write(bounds, &ours, sizeof ours);
}

sable_status sable_ckks_vectors_bounds(sable_ckks_bounds *bounds, const sable_vectors *vectors) {
  SBL_REQUIRE(bounds);
  SBL_REQUIRE(vectors);
  return write_bounds(bounds, &vectors->array.shape);
}

sable_status sable_ckks_plaintexts_bounds(sable_ckks_bounds *bounds,
                                          const sable_plaintexts *plaintexts) {
  SBL_REQUIRE(bounds);
  SBL_REQUIRE(plaintexts);
  return write_bounds(bounds, &plaintexts->array.shape);
}

static sable_status assume_magnitude(sable_stream *stream, sbl_rlwe_array **out,
                                     const sable_vectors *in, double magnitude) {
  SBL_TRY(sbl_ckks_vectors_check(stream, in));
  if (!(magnitude >= 0))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the magnitude is %g; it must be 0 or more", magnitude);
  sbl_rlwe_shape shape = in->array.shape;
  sbl_ckks_state state = sbl_ckks_state_of(&shape.state);
  sbl_ckks_limit_magnitude(&state, shape.context->params.polynomial_size, magnitude);
  SBL_TRY(sbl_ckks_store(&shape, &state));
  return sbl_rlwe_copy(stream, out, &shape, &in->array);
}

sable_status sable_ckks_assume_magnitude(sable_stream *stream, sable_vectors **out,
                                         const sable_vectors *in, double magnitude) {
  SBL_REQUIRE(out);
  sbl_rlwe_array *made = NULL;
  return sbl_vectors_publish(stream, out, &made, assume_magnitude(stream, &made, in, magnitude));
}
