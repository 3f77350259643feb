/* The server's own values as plaintexts. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "ring/encode.h"
#include "seal/data.h"

static sable_status check_call(const sable_stream *stream, const sable_seal_context *context,
                               sable_scheme scheme) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(context);
  return sbl_seal_scheme_check(context, scheme,
                               scheme == SABLE_SCHEME_BFV ? "encoding integers" : "encoding reals");
}

static sable_status check_values(const void *values, size_t count, uint32_t slot_count) {
  if (!values && count > 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the values are NULL");
  if (count > slot_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%zu values do not fit in %u slots", count, slot_count);
  return SABLE_OK;
}

/* ---- BFV ---- */

static sbl_seal_shape bfv_shape(const sable_seal_context *context) {
  return (sbl_seal_shape){context->params.top_level, 1, 1};
}

static sable_status encode_integers(sable_stream *stream, sbl_seal_data **made,
                                    const sable_seal_context *context, const int64_t *values,
                                    size_t count) {
  SBL_TRY(check_call(stream, context, SABLE_SCHEME_BFV));
  const sbl_seal_params *params = &context->params;
  if (!sbl_seal_has_batching(context))
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "the plain modulus %" PRIu64 " gives no slots; SEAL's PlainModulus::Batching "
                    "finds one that does",
                    params->plain_modulus);
  SBL_TRY(check_values(values, count, params->size));
  SBL_TRY(sbl_seal_data_create(stream, made, context, bfv_shape(context)));
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  return sbl_encode_integers(stream, (*made)->polynomials, values,
                             (sbl_value_counts){params->size, count}, SBL_INT64, &batch);
}

sable_status sable_seal_encode_integers(sable_stream *stream, sable_seal_plaintext **out,
                                        const sable_seal_context *context, const int64_t *values,
                                        size_t count) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish_plain(out, &made, encode_integers(stream, &made, context, values, count));
}

static sable_status encode_integer(sable_stream *stream, sbl_seal_data **made,
                                   const sable_seal_context *context, int64_t value) {
  SBL_TRY(check_call(stream, context, SABLE_SCHEME_BFV));
  sbl_seal_words host = {bfv_shape(context), sbl_alloc(context->params.size, sizeof(uint64_t))};
  if (!host.words)
    return SABLE_ERROR_MEMORY;
  const int64_t modulus = (int64_t)context->params.plain_modulus;
  host.words[0] = (uint64_t)((value % modulus + modulus) % modulus);
  const sable_status status = sbl_seal_data_upload(stream, made, context, &host);
  sbl_free(host.words);
  return status;
}

sable_status sable_seal_encode_integer(sable_stream *stream, sable_seal_plaintext **out,
                                       const sable_seal_context *context, int64_t value) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish_plain(out, &made, encode_integer(stream, &made, context, value));
}

/* ---- CKKS ---- */

static sable_status create_ckks(sable_stream *stream, sbl_seal_data **made,
                                const sable_seal_context *context, uint32_t level, double scale) {
  SBL_TRY(check_call(stream, context, SABLE_SCHEME_CKKS));
  if (level > context->params.top_level)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there is no level %u; the top one is %u", level,
                    context->params.top_level);
  const sbl_seal_shape shape = {level, 1, scale};
  SBL_TRY(sbl_seal_scale_check(context, shape));
  return sbl_seal_data_create(stream, made, context, shape);
}

static sable_status encode_slots(sable_stream *stream, sbl_seal_data **made,
                                 const sable_seal_context *context, const double *values,
                                 size_t count, uint32_t level, sbl_real_format format) {
  SBL_TRY(create_ckks(stream, made, context, level, format.scale));
  format.slot_count = context->params.size / 2;
  SBL_TRY(check_values(values, count, format.slot_count));
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  return sbl_encode_reals(stream, (*made)->polynomials, NULL, values,
                          (sbl_value_counts){format.slot_count, count}, format, INFINITY, &batch);
}

sable_status sable_seal_encode_reals(sable_stream *stream, sable_seal_plaintext **out,
                                     const sable_seal_context *context, const double *values,
                                     size_t count, uint32_t level, double scale) {
  const sbl_real_format format = {.packing = SBL_REAL_SLOTS, .scale = scale};
  sbl_seal_data *made = NULL;
  return sbl_seal_publish_plain(out, &made,
                                encode_slots(stream, &made, context, values, count, level, format));
}

sable_status sable_seal_encode_complex(sable_stream *stream, sable_seal_plaintext **out,
                                       const sable_seal_context *context, const double *values,
                                       size_t count, uint32_t level, double scale) {
  const sbl_real_format format = {.packing = SBL_COMPLEX_SLOTS, .scale = scale};
  sbl_seal_data *made = NULL;
  return sbl_seal_publish_plain(out, &made,
                                encode_slots(stream, &made, context, values, count, level, format));
}

static sable_status encode_real(sable_stream *stream, sbl_seal_data **made,
                                const sable_seal_context *context, double value, uint32_t level,
                                double scale) {
  SBL_TRY(create_ckks(stream, made, context, level, scale));
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  uint64_t residues[SBL_SEAL_MAX_PRIMES];
  SBL_TRY(sbl_real_residues(residues, value, scale, batch.ring, batch.basis));
  const double room = sbl_basis_log2(batch.ring, batch.basis) - 1 - log2(scale);
  if (log2(fabs(value)) >= room)
    return SBL_FAIL(SABLE_ERROR_DATA,
                    "the constant is %g, and at most %g fits at this level and scale", value,
                    exp2(room));
  return sable_ring_combine(stream, (*made)->polynomials,
                            &(sable_ring_combination){.constant = residues}, &batch);
}

sable_status sable_seal_encode_real(sable_stream *stream, sable_seal_plaintext **out,
                                    const sable_seal_context *context, double value, uint32_t level,
                                    double scale) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish_plain(out, &made,
                                encode_real(stream, &made, context, value, level, scale));
}
