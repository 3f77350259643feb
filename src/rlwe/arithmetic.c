/* The calls that work slot by slot: they check their operands, and hand them to the scheme. */
#include <string.h>

#include "rlwe/operations.h"
#include "rlwe/words.h"

sable_status sbl_vectors_check_key(const sable_stream *stream, const sable_vectors *vectors,
                                   const sable_server_key *key) {
  SBL_TRY(sbl_vectors_check(stream, vectors));
  return sbl_rlwe_key_check_for((const sbl_key *)key, SABLE_FILE_SERVER_KEY, &vectors->array.shape);
}

sable_status sbl_vectors_check_together(const sable_stream *stream, const sable_vectors *left,
                                        const sable_vectors *right) {
  SBL_TRY(sbl_vectors_check(stream, left));
  SBL_TRY(sbl_vectors_check(stream, right));
  const sbl_rlwe_shape *first = &left->array.shape;
  const sbl_rlwe_shape *second = &right->array.shape;
  if (first->context != second->context ||
      memcmp(&first->fingerprint, &second->fingerprint, sizeof first->fingerprint) != 0)
    return SBL_FAIL(SABLE_ERROR_KEY, "the arrays belong to different keys; encrypt them with one");
  return SABLE_OK;
}

sable_status sbl_plaintexts_check_for(const sable_stream *stream,
                                      const sable_plaintexts *plaintexts,
                                      const sable_rlwe_context *context) {
  SBL_TRY(sbl_plaintexts_check(stream, plaintexts));
  if (plaintexts->array.shape.context != context)
    return SBL_FAIL(SABLE_ERROR_KEY, "the plaintexts are encoded for other parameters; encode them "
                                     "with the context of the key");
  return SABLE_OK;
}

static sable_status check_lengths(const sbl_rlwe_array *left, const sbl_rlwe_array *right) {
  const size_t counts[] = {left->shape.count, right->shape.count};
  if (counts[0] != counts[1] && counts[0] != 1 && counts[1] != 1)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the arrays have %zu and %zu vectors; they need as many, or one needs just one",
                    counts[0], counts[1]);
  return SABLE_OK;
}

static sable_status check_pair(const sable_stream *stream, const sable_vectors *left,
                               const sable_vectors *right) {
  SBL_TRY(sbl_vectors_check_together(stream, left, right));
  return check_lengths(&left->array, &right->array);
}

static sable_status check_plain_pair(const sable_stream *stream, const sable_vectors *left,
                                     const sable_plaintexts *right) {
  SBL_TRY(sbl_vectors_check(stream, left));
  SBL_TRY(sbl_plaintexts_check_for(stream, right, left->array.shape.context));
  return check_lengths(&left->array, &right->array);
}

sable_status sbl_rlwe_at_level(sable_stream *stream, sbl_rlwe_array **out, const sbl_rlwe_array *in,
                               uint32_t level) {
  if (level < in->shape.level)
    return sbl_rlwe_scheme_for(in)->drop(stream, out, in, level);
  *out = sbl_rlwe_array_retain(in);
  return SABLE_OK;
}

sable_status sbl_rlwe_meet(sable_stream *stream, sbl_rlwe_array *low[2], const sbl_rlwe_array *left,
                           const sbl_rlwe_array *right) {
  low[0] = low[1] = NULL;
  SBL_TRY(sbl_rlwe_at_level(stream, &low[0], left, right->shape.level));
  return sbl_rlwe_at_level(stream, &low[1], right, left->shape.level);
}

/* ---- Sums ---- */

static sable_status add_aligned(sable_stream *stream, sbl_rlwe_array **out,
                                const sbl_rlwe_array *left, const sbl_rlwe_array *right,
                                bool subtract) {
  sbl_rlwe_shape shape = sbl_rlwe_paired_shape(left, right);
  SBL_TRY(sbl_rlwe_scheme_for(left)->track_sum(&shape, &right->shape.state, 1));
  return sbl_rlwe_add(stream, out, &shape, left, right, subtract);
}

sable_status sbl_rlwe_combine(sable_stream *stream, sbl_rlwe_array **out,
                              const sbl_rlwe_array *left, const sbl_rlwe_array *right,
                              bool subtract) {
  *out = NULL;
  const sbl_rlwe_scheme *scheme = sbl_rlwe_scheme_for(left);
  sbl_rlwe_array *aligned[2] = {NULL, NULL};
  sable_status status = scheme->align(stream, &aligned[0], left, &right->shape);
  if (status == SABLE_OK)
    status = scheme->align(stream, &aligned[1], right, &left->shape);
  if (status == SABLE_OK)
    status = add_aligned(stream, out, aligned[0], aligned[1], subtract);
  sbl_rlwe_array_release(aligned[0]);
  sbl_rlwe_array_release(aligned[1]);
  return status;
}

static sable_status add(sable_stream *stream, sbl_rlwe_array **out, const sable_vectors *left,
                        const sable_vectors *right, bool subtract) {
  SBL_TRY(check_pair(stream, left, right));
  return sbl_rlwe_combine(stream, out, &left->array, &right->array, subtract);
}

sable_status sable_vectors_add(sable_stream *stream, sable_vectors **out, const sable_vectors *left,
                               const sable_vectors *right) {
  SBL_PUBLISH(stream, out, add(stream, &made, left, right, false));
}

sable_status sable_vectors_subtract(sable_stream *stream, sable_vectors **out,
                                    const sable_vectors *left, const sable_vectors *right) {
  SBL_PUBLISH(stream, out, add(stream, &made, left, right, true));
}

static sable_status negate(sable_stream *stream, sbl_rlwe_array **out, const sable_vectors *in) {
  SBL_TRY(sbl_vectors_check(stream, in));
  const sable_ring_batch batch = sbl_rlwe_whole_batch(&in->array.shape);
  SBL_TRY(sbl_rlwe_array_create(stream, out, &in->array.shape));
  return sbl_rlwe_array_finish(
      out, sable_ring_negate(stream, sbl_rlwe_lane(*out, 0), sbl_rlwe_lane(&in->array, 0), &batch));
}

sable_status sable_vectors_negate(sable_stream *stream, sable_vectors **out,
                                  const sable_vectors *in) {
  SBL_PUBLISH(stream, out, negate(stream, &made, in));
}

static sable_status add_plain(sable_stream *stream, sbl_rlwe_array **out, const sable_vectors *left,
                              const sable_plaintexts *right, bool subtract) {
  SBL_TRY(check_plain_pair(stream, left, right));
  const sbl_rlwe_array *in = &left->array;
  return sbl_rlwe_scheme_for(in)->add_plain(stream, out, in, &right->array, subtract);
}

sable_status sable_vectors_add_plain(sable_stream *stream, sable_vectors **out,
                                     const sable_vectors *left, const sable_plaintexts *right) {
  SBL_PUBLISH(stream, out, add_plain(stream, &made, left, right, false));
}

sable_status sable_vectors_subtract_plain(sable_stream *stream, sable_vectors **out,
                                          const sable_vectors *left,
                                          const sable_plaintexts *right) {
  SBL_PUBLISH(stream, out, add_plain(stream, &made, left, right, true));
}

static sable_status add_integer(sable_stream *stream, sbl_rlwe_array **out, const sable_vectors *in,
                                int64_t value, bool subtract) {
  SBL_TRY(sbl_vectors_check(stream, in));
  return sbl_rlwe_scheme_for(&in->array)->add_integer(stream, out, &in->array, value, subtract);
}

sable_status sable_vectors_add_clear(sable_stream *stream, sable_vectors **out,
                                     const sable_vectors *in, int64_t value) {
  SBL_PUBLISH(stream, out, add_integer(stream, &made, in, value, false));
}

sable_status sable_vectors_subtract_clear(sable_stream *stream, sable_vectors **out,
                                          const sable_vectors *in, int64_t value) {
  SBL_PUBLISH(stream, out, add_integer(stream, &made, in, value, true));
}

/* ---- Products ---- */

sable_status sbl_rlwe_two_parts(sable_stream *stream, sbl_rlwe_array **out,
                                const sable_server_key *key, const sbl_rlwe_array *in) {
  if (in->shape.part_count == 2) {
    *out = sbl_rlwe_array_retain(in);
    return SABLE_OK;
  }
  sbl_rlwe_shape shape = in->shape;
  shape.part_count = 2;
  sable_switch_key switch_key;
  SBL_TRY(sbl_rlwe_relinearization_key(stream, &switch_key, (const sbl_rlwe_server_key *)key));
  SBL_TRY(sbl_rlwe_scheme_for(in)->track_switch(&shape));
  return sbl_rlwe_relinearize(stream, out, &shape, in, &switch_key);
}

static sable_status relinearize(sable_stream *stream, sbl_rlwe_array **out,
                                const sable_server_key *key, const sable_vectors *in) {
  SBL_TRY(sbl_vectors_check_key(stream, in, key));
  return sbl_rlwe_two_parts(stream, out, key, &in->array);
}

sable_status sable_vectors_relinearize(sable_stream *stream, sable_vectors **out,
                                       const sable_server_key *key, const sable_vectors *in) {
  SBL_PUBLISH(stream, out, relinearize(stream, &made, key, in));
}

static sable_status multiply_at_lower_level(sable_stream *stream, sbl_rlwe_array **out,
                                            const sbl_rlwe_array *left, const sbl_rlwe_array *right,
                                            const sable_switch_key *key) {
  sbl_rlwe_array *low[2];
  sable_status status = sbl_rlwe_meet(stream, low, left, right);
  if (status == SABLE_OK)
    status = sbl_rlwe_scheme_for(left)->multiply(stream, out, low[0], low[1], key);
  sbl_rlwe_array_release(low[0]);
  sbl_rlwe_array_release(low[1]);
  return status;
}

static sable_status multiply(sable_stream *stream, sbl_rlwe_array **out,
                             const sable_server_key *key, const sable_vectors *left,
                             const sable_vectors *right) {
  SBL_TRY(check_pair(stream, left, right));
  SBL_TRY(sbl_vectors_check_key(stream, left, key));
  sable_switch_key switch_key;
  SBL_TRY(sbl_rlwe_relinearization_key(stream, &switch_key, (const sbl_rlwe_server_key *)key));
  sbl_rlwe_array *first = NULL;
  sbl_rlwe_array *second = NULL;
  SBL_TRY(sbl_rlwe_two_parts(stream, &first, key, &left->array));
  sable_status status =
      sbl_rlwe_two_parts(stream, &second, key, left == right ? first : &right->array);
  if (status == SABLE_OK)
    status = multiply_at_lower_level(stream, out, first, second, &switch_key);
  sbl_rlwe_array_release(first);
  sbl_rlwe_array_release(second);
  return status;
}

sable_status sable_vectors_multiply(sable_stream *stream, sable_vectors **out,
                                    const sable_server_key *key, const sable_vectors *left,
                                    const sable_vectors *right) {
  SBL_PUBLISH(stream, out, multiply(stream, &made, key, left, right));
}

sable_status sable_vectors_square(sable_stream *stream, sable_vectors **out,
                                  const sable_server_key *key, const sable_vectors *in) {
  SBL_PUBLISH(stream, out, multiply(stream, &made, key, in, in));
}

static sable_status multiply_raw(sable_stream *stream, sbl_rlwe_array **out,
                                 const sable_vectors *left, const sable_vectors *right) {
  SBL_TRY(check_pair(stream, left, right));
  if (left->array.shape.part_count != 2 || right->array.shape.part_count != 2)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a factor has three parts; call sable_vectors_relinearize on it first");
  return multiply_at_lower_level(stream, out, &left->array, &right->array, NULL);
}

sable_status sable_vectors_multiply_raw(sable_stream *stream, sable_vectors **out,
                                        const sable_vectors *left, const sable_vectors *right) {
  SBL_PUBLISH(stream, out, multiply_raw(stream, &made, left, right));
}

static sable_status multiply_plain(sable_stream *stream, sbl_rlwe_array **out,
                                   const sable_vectors *left, const sable_plaintexts *right,
                                   bool rescale) {
  SBL_TRY(check_plain_pair(stream, left, right));
  const sbl_rlwe_array *in = &left->array;
  return sbl_rlwe_scheme_for(in)->multiply_plain(stream, out, in, &right->array, rescale);
}

sable_status sable_vectors_multiply_plain(sable_stream *stream, sable_vectors **out,
                                          const sable_vectors *left,
                                          const sable_plaintexts *right) {
  SBL_PUBLISH(stream, out, multiply_plain(stream, &made, left, right, true));
}

sable_status sable_vectors_multiply_plain_raw(sable_stream *stream, sable_vectors **out,
                                              const sable_vectors *left,
                                              const sable_plaintexts *right) {
  SBL_PUBLISH(stream, out, multiply_plain(stream, &made, left, right, false));
}

static sable_status multiply_integer(sable_stream *stream, sbl_rlwe_array **out,
                                     const sable_vectors *in, int64_t value) {
  SBL_TRY(sbl_vectors_check(stream, in));
  return sbl_rlwe_scheme_for(&in->array)->multiply_integer(stream, out, &in->array, value);
}

sable_status sable_vectors_multiply_clear(sable_stream *stream, sable_vectors **out,
                                          const sable_vectors *in, int64_t value) {
  SBL_PUBLISH(stream, out, multiply_integer(stream, &made, in, value));
}

/* ---- Levels ---- */

static sable_status drop(sable_stream *stream, sbl_rlwe_array **out, const sable_vectors *in,
                         uint32_t level) {
  SBL_TRY(sbl_vectors_check(stream, in));
  if (level > in->array.shape.level)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the vectors are at level %u, and cannot rise to %u",
                    in->array.shape.level, level);
  return sbl_rlwe_at_level(stream, out, &in->array, level);
}

sable_status sable_vectors_drop_to_level(sable_stream *stream, sable_vectors **out,
                                         const sable_vectors *in, uint32_t level) {
  SBL_PUBLISH(stream, out, drop(stream, &made, in, level));
}

static sable_status rescale(sable_stream *stream, sbl_rlwe_array **out, const sable_vectors *in) {
  SBL_TRY(sbl_vectors_check(stream, in));
  const sbl_rlwe_scheme *scheme = sbl_rlwe_scheme_for(&in->array);
  if (!scheme->rescale)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "%s has no scale; call sable_vectors_drop_to_level",
                    sable_scheme_name(in->array.shape.context->params.scheme));
  return scheme->rescale(stream, out, &in->array);
}

sable_status sable_vectors_rescale(sable_stream *stream, sable_vectors **out,
                                   const sable_vectors *in) {
  SBL_PUBLISH(stream, out, rescale(stream, &made, in));
}
