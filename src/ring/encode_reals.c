/* Real and complex slots, coefficients, and real constants. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/modular.h"
#include "base/status.h"
#include "ring/encode.h"
#include "ring/encoding.h"

enum { LARGEST_SCALE_LOG = 1000, LARGEST_COEFFICIENT_LOG = 1022 };

typedef struct reals_call {
  sbl_reals_job job;
  sable_device *host;
  double limit;   /* on magnitudes: the caller's, or what fits if that is less */
  double largest; /* so far */
} reals_call;

/* ---- Checking values ---- */

static sable_status refuse(const sbl_encoding *call, size_t index, double magnitude) {
  const reals_call *reals = call->context;
  if (isfinite(magnitude))
    sbl_set_error("is %.6g in magnitude, and at most %.6g fits; scale the values down, or declare "
                  "a larger magnitude",
                  magnitude, reals->limit);
  else
    sbl_set_error("is %s; only finite numbers can be encoded",
                  isnan(magnitude) ? "NaN" : "infinite");
  const char *place = reals->job.packing == SBL_COEFFICIENTS ? "coefficient" : "slot";
  const size_t per_item = call->counts.per_item;
  if (call->batch->count == 1)
    return SBL_FAIL(SABLE_ERROR_DATA, "%s %zu %s", place, index, sable_last_error());
  return SBL_FAIL(SABLE_ERROR_DATA, "%s %zu of vector %zu %s", place, index % per_item,
                  index / per_item, sable_last_error());
}

static double send_reals(const sbl_encoding *call, void *letter, const void *values, size_t first,
                         size_t count) {
  const reals_call *reals = call->context;
  const size_t offset = first * call->value_size;
  const void *block = (const char *)values + offset;
  const double measure =
      reals->host->encoders->measure(block, count, reals->job.packing == SBL_COMPLEX_SLOTS);
  if (letter)
    memcpy((char *)letter + offset, block, count * call->value_size);
  return isnan(measure) ? INFINITY : measure;
}

/* A complex magnitude is itself rounded, so one that is just at the limit may seem above it. */
static sable_status accept_reals(const sbl_encoding *call, const sbl_encoder_work *chunk,
                                 const void *sent, size_t first, double measure) {
  reals_call *reals = call->context;
  const double *values = sent;
  const bool is_complex = reals->job.packing == SBL_COMPLEX_SLOTS;
  const double slack = is_complex ? 1 + 2 * DBL_EPSILON : 1;
  const double limit = reals->limit * slack;
  double largest = is_complex ? sqrt(measure + DBL_MIN) : measure;
  if (largest > limit) { /* a value is at fault, or only a square overflowed */
    largest = 0;
    for (size_t i = 0; i < chunk->counts.total; i++) {
      const double magnitude =
          is_complex ? hypot(values[2 * i], values[2 * i + 1]) : fabs(values[i]);
      if (!(magnitude <= limit))
        return refuse(call, first + i, magnitude);
      largest = fmax(largest, magnitude);
    }
  }
  reals->largest = fmax(reals->largest, largest * slack);
  return SABLE_OK;
}

/* No coefficient exceeds the largest slot. The margin is for the FFT's error. */
static double fitting_magnitude(const sable_ring_batch *batch, double scale) {
  const double bits = fmin(sbl_basis_log2(batch->ring, batch->basis) - 1, LARGEST_COEFFICIENT_LOG);
  return exp2(fmin(bits - log2(scale), LARGEST_COEFFICIENT_LOG) - 0x1p-30);
}

/* ---- Slots and coefficients ---- */

static sable_status check_format(sbl_real_format format, const sable_ring *ring) {
  if (!(fabs(log2(format.scale)) <= LARGEST_SCALE_LOG))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a scale lies between 2^-%d and 2^%d, and %g does not",
                    LARGEST_SCALE_LOG, LARGEST_SCALE_LOG, format.scale);
  if (format.packing != SBL_COEFFICIENTS &&
      (__builtin_popcount(format.slot_count) != 1 || format.slot_count > ring->size / 2))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the number of slots is a power of two up to %u, not %u",
                    ring->size / 2, format.slot_count);
  return SABLE_OK;
}

static sable_status describe(sable_stream *stream, sbl_encoding *call, sbl_real_format format) {
  SBL_TRY(sbl_encoding_batch_check(stream, call->batch));
  const sable_ring *ring = call->batch->ring;
  SBL_TRY(check_format(format, ring));
  const bool has_slots = format.packing != SBL_COEFFICIENTS;
  const uint32_t log_slots =
      has_slots ? (uint32_t)__builtin_ctz(format.slot_count) : ring->log_size - 1;
  reals_call *reals = call->context;
  reals->job = (sbl_reals_job){.packing = format.packing,
                               .log_slots = log_slots,
                               .log_points = log_slots < SBL_LEAST_LOG_POINTS ? SBL_LEAST_LOG_POINTS
                                                                              : log_slots,
                               .scale = format.scale};
  call->form = SABLE_NTT_FORM;
  call->slot_count = has_slots ? format.slot_count : ring->size;
  call->value_size = (format.packing == SBL_COMPLEX_SLOTS ? 2 : 1) * sizeof(double);
  return SABLE_OK;
}

static sable_status launch_encoder(sable_stream *stream, const sbl_encoding *call,
                                   const sbl_encoder_work *chunk) {
  reals_call *reals = call->context;
  const int piece_bits =
      call->batch->ring->word_bits == 32 ? SBL_NARROW_PIECE_BITS : SBL_WIDE_PIECE_BITS;
  reals->job.common = *chunk;
  reals->job.piece_count =
      (uint32_t)(ilogb(reals->largest * reals->job.scale + 1) / piece_bits + 1);
  return stream->device->encoders->encode_reals(stream, &reals->job);
}

sable_status sbl_encode_reals(sable_stream *stream, sable_polynomials out, double *largest,
                              const double *values, sbl_value_counts counts, sbl_real_format format,
                              double limit, const sable_ring_batch *batch) {
  reals_call reals = {0};
  sbl_encoding call = {.batch = batch,
                       .polynomials = out,
                       .counts = counts,
                       .context = &reals,
                       .send = send_reals,
                       .accept = accept_reals,
                       .launch = launch_encoder};
  SBL_TRY(describe(stream, &call, format));
  SBL_TRY(sbl_cpu_device(&reals.host, NULL));
  reals.limit = fmin(limit, fitting_magnitude(batch, format.scale));
  SBL_TRY(sbl_run_encoder(stream, &call, values));
  if (largest)
    *largest = fmax(reals.largest, 0x1p-511);
  return SABLE_OK;
}

static sable_status launch_decoder(sable_stream *stream, const sbl_encoding *call,
                                   const sbl_encoder_work *chunk) {
  reals_call *reals = call->context;
  reals->job.common = *chunk;
  return stream->device->encoders->decode_reals(stream, &reals->job);
}

sable_status sbl_decode_reals(sable_stream *stream, double *values, sbl_value_counts counts,
                              sbl_real_format format, sable_polynomials in,
                              const sable_ring_batch *batch) {
  reals_call reals = {0};
  sbl_encoding call = {.batch = batch,
                       .polynomials = in,
                       .counts = counts,
                       .context = &reals,
                       .launch = launch_decoder};
  SBL_TRY(describe(stream, &call, format));
  return sbl_run_decoder(stream, &call, values);
}

/* In units of 2^-53, each of up to 16 levels of the FFT adds less than 10 to the relative error in
 * the 2-norm (Higham, Accuracy and Stability of Numerical Algorithms, theorem 24.2), and joining
 * the digits adds less than 350. At worst all of that norm falls on one slot. */
double sbl_encoding_error(sbl_real_format format) {
  const double relative = 0x1p-44;
  if (format.packing == SBL_COEFFICIENTS)
    return relative;
  return relative * sqrt(fmax(format.slot_count, 1 << SBL_LEAST_LOG_POINTS));
}

/* ---- Constants ---- */

/* The magnitude as an integer, whose power of two is added to `exponent`. */
static uint64_t significand_of(double value, int *exponent) {
  int own = 0;
  const double fraction = frexp(fabs(value), &own);
  *exponent += own - DBL_MANT_DIG;
  return (uint64_t)ldexp(fraction, DBL_MANT_DIG);
}

sable_status sbl_real_residues(uint64_t *residues, double value, double scale,
                               const sable_ring *ring, sable_basis basis) {
  if (!isfinite(value) || !isfinite(scale))
    return SBL_FAIL(SABLE_ERROR_DATA,
                    "the constant is %g, at scale %g; only finite numbers can be encoded", value,
                    scale);
  int exponent = 0;
  sbl_double_word product = significand_of(value, &exponent);
  product *= significand_of(scale, &exponent);
  if (exponent < 0) {
    product = exponent < -2 * DBL_MANT_DIG ? 0 : ((product >> (-exponent - 1)) + 1) / 2;
    exponent = 0;
  }
  for (uint32_t i = 0; i < ring->prime_count; i++) {
    if (!sbl_basis_has(basis, i))
      continue;
    const uint64_t prime = ring->primes[i];
    const uint64_t residue = sbl_multiply_mod((uint64_t)(product % prime),
                                              sbl_power_mod(2, (uint64_t)exponent, prime), prime);
    *residues++ = (value < 0) != (scale < 0) ? (prime - residue) % prime : residue;
  }
  return SABLE_OK;
}
