/* Levels and scales, and bringing operands to a level. */
#include <math.h>

#include "base/memory.h"
#include "base/modular.h"
#include "device/device.h"
#include "seal/data.h"

sable_status sbl_seal_scale_check(const sable_seal_context *context, sbl_seal_shape shape) {
  const uint32_t bits = context->params.bits[shape.level];
  if (shape.scale <= 0 || (!isnormal(shape.scale) && !isinf(shape.scale)))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a scale is a positive number, and %g is not",
                    shape.scale);
  if (log2(shape.scale) >= bits)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "a scale of 2^%.1f is too large for level %u, whose modulus has %u bits; "
                    "rescale first, or take parameters with more primes",
                    log2(shape.scale), shape.level, bits);
  return SABLE_OK;
}

/* Divides by the primes that the shape lacks. */
static sable_status divide(sable_stream *stream, sbl_seal_data **made, const sbl_seal_data *in,
                           sbl_seal_shape shape) {
  SBL_TRY(sbl_seal_data_create(stream, made, in->context, shape));
  const sable_polynomials out = (*made)->polynomials;
  const sable_ring_batch batch = sbl_seal_batch_of(in);
  return sable_ring_rescale(stream, out, out.basis, in->polynomials, 1, SABLE_NTT_FORM, &batch);
}

/* ---- BFV's plaintexts. A factor is m nearest to 0, and a term is Q m / t, rounded. ---- */

static sable_status raise_on_device(sable_stream *stream, sable_polynomials out,
                                    const sbl_seal_data *plain, sbl_seal_role role) {
  const sable_ring_batch batch = sbl_seal_batch_of(plain);
  if (role == SBL_SEAL_FACTOR)
    return sable_ring_extend(stream, out, out.basis, plain->polynomials, SABLE_COEFFICIENT_FORM,
                             &batch);
  return sable_ring_rescale(stream, out, out.basis, plain->polynomials, 1, SABLE_COEFFICIENT_FORM,
                            &batch);
}

/* Each coefficient times the factor, modulo t and nearest to 0. */
static sable_status lift_multiples(sable_stream *stream, sable_polynomials out,
                                   const sbl_seal_data *plain, uint64_t factor,
                                   const sable_ring_batch *batch) {
  const sbl_seal_params *params = &plain->context->params;
  const uint64_t modulus = params->plain_modulus;
  uint64_t *multiples = sbl_alloc(params->size, sizeof *multiples);
  if (!multiples)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < params->size; i++) {
    const uint64_t residue = sbl_multiply_mod(plain->coefficients[i], factor, modulus);
    multiples[i] = 2 * residue >= modulus ? residue - modulus : residue;
  }
  sable_buffer uploaded = {0};
  sable_status status =
      sbl_buffer_upload(stream, &uploaded, multiples, params->size * sizeof *multiples);
  sbl_free(multiples);
  if (status == SABLE_OK)
    status = sable_ring_lift(stream, out, uploaded, 64, batch);
  sable_buffer_free(stream, &uploaded);
  return status;
}

/* For a t that is no prime of the ring. With r the residue of Q m modulo t, a term is
 * (Q m - r) / t, which modulo Q is -r / t. */
static sable_status raise_from_host(sable_stream *stream, sable_polynomials out,
                                    const sbl_seal_data *plain, sbl_seal_role role,
                                    const sable_ring_batch *batch) {
  if (role == SBL_SEAL_FACTOR)
    return lift_multiples(stream, out, plain, 1, batch);
  const sbl_seal_params *params = &plain->context->params;
  const uint64_t modulus = params->plain_modulus;
  SBL_TRY(lift_multiples(stream, out, plain, sbl_basis_residue(batch->ring, out.basis, modulus),
                         batch));
  uint64_t factors[SBL_SEAL_MAX_PRIMES];
  for (uint32_t i = 0; i < sbl_basis_count(out.basis); i++)
    factors[i] = params->primes[i] - sbl_invert_mod(modulus, params->primes[i]);
  return sable_ring_multiply_scalar(stream, out, out, factors, NULL, batch);
}

/* The result has one part modulo Q, which no shape describes. It is the first part of two. */
static sable_status raise_plain(sable_stream *stream, sbl_seal_data **made,
                                const sbl_seal_data *plain, uint32_t level, sbl_seal_role role) {
  SBL_TRY(sbl_seal_data_create(stream, made, plain->context, (sbl_seal_shape){level, 2, 1}));
  const sable_polynomials out = (*made)->polynomials;
  const sable_ring_batch batch = sbl_seal_batch(plain->context, level, 1);
  SBL_TRY(plain->coefficients ? raise_from_host(stream, out, plain, role, &batch)
                              : raise_on_device(stream, out, plain, role));
  return sable_ntt_forward(stream, out, out, &batch);
}

sable_status sbl_seal_operand(sable_stream *stream, sable_polynomials *operand,
                              sbl_seal_data **temporary, const sbl_seal_data *in, uint32_t level,
                              sbl_seal_role role) {
  const sbl_seal_params *params = &in->context->params;
  if (sbl_seal_is_modulo_t(params, in->shape))
    SBL_TRY(raise_plain(stream, temporary, in, level, role));
  else if (sbl_seal_is_bfv(params) && in->shape.level != level)
    SBL_TRY(divide(stream, temporary, in, (sbl_seal_shape){level, in->shape.part_count, 1}));
  *operand = (*temporary ? *temporary : in)->polynomials;
  return SABLE_OK;
}

/* ---- The public calls ---- */

static sable_status rescale(sable_stream *stream, sbl_seal_data **made, const sbl_seal_data *in) {
  SBL_TRY(sbl_seal_data_check(stream, in));
  SBL_TRY(sbl_seal_scheme_check(in->context, SABLE_SCHEME_CKKS, "rescaling"));
  sbl_seal_shape shape = in->shape;
  if (shape.level == 0)
    return SBL_FAIL(SABLE_ERROR_NOISE, "the ciphertext is at level 0, with no prime left to "
                                       "rescale by; take parameters with more primes");
  shape.scale /= (double)in->context->params.primes[shape.level--];
  SBL_TRY(sbl_seal_scale_check(in->context, shape));
  return divide(stream, made, in, shape);
}

sable_status sable_seal_rescale(sable_stream *stream, sable_seal_ciphertext **out,
                                const sable_seal_ciphertext *in) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish(out, &made, rescale(stream, &made, SBL_SEAL_DATA(in)));
}

static sable_status mod_switch(sable_stream *stream, sbl_seal_data **made, const sbl_seal_data *in,
                               uint32_t level) {
  SBL_TRY(sbl_seal_data_check(stream, in));
  const sbl_seal_params *params = &in->context->params;
  if (level > in->shape.level)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a ciphertext at level %u cannot go up to level %u",
                    in->shape.level, level);
  if (level < params->lowest_level)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the modulus of level %u is below the plain modulus; the lowest level is %u",
                    level, params->lowest_level);
  const sbl_seal_shape shape = {level, in->shape.part_count, in->shape.scale};
  SBL_TRY(sbl_seal_scale_check(in->context, shape));
  if (sbl_seal_is_bfv(params) && level < in->shape.level)
    return divide(stream, made, in, shape);
  return sbl_seal_data_copy(stream, made, in, shape);
}

sable_status sable_seal_mod_switch(sable_stream *stream, sable_seal_ciphertext **out,
                                   const sable_seal_ciphertext *in, uint32_t level) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish(out, &made, mod_switch(stream, &made, SBL_SEAL_DATA(in), level));
}

static sable_status set_scale(sable_stream *stream, sbl_seal_data **made, const sbl_seal_data *in,
                              double scale) {
  SBL_TRY(sbl_seal_data_check(stream, in));
  SBL_TRY(sbl_seal_scheme_check(in->context, SABLE_SCHEME_CKKS, "setting the scale"));
  const sbl_seal_shape shape = {in->shape.level, in->shape.part_count, scale};
  SBL_TRY(sbl_seal_scale_check(in->context, shape));
  return sbl_seal_data_copy(stream, made, in, shape);
}

sable_status sable_seal_set_scale(sable_stream *stream, sable_seal_ciphertext **out,
                                  const sable_seal_ciphertext *in, double scale) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish(out, &made, set_scale(stream, &made, SBL_SEAL_DATA(in), scale));
}
