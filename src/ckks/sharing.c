/* If noise is at most B in every slot, so is the Euclidean norm of its coefficients. Gaussians of
 * deviation d with and without it then differ by a Kullback-Leibler divergence of B^2 / 2d^2.
 *
 * That d is far beyond a double's 53 bits. So a sample is a small rounded Gaussian times 2^k, plus
 * four uniform numbers of k bits with alternating signs. Their sum is a cubic spline, which joins
 * the multiples of 2^k smoothly and leaves no gap in the low bits. */
#include "ckks/sharing.h"

#include <math.h>

#include "base/gaussian.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"
#include "ckks/scheme.h"
#include "device/device.h"
#include "ring/encode.h"
#include "rlwe/words.h"

enum { DEFAULT_BITS = 64, FEWEST_BITS = 30, MOST_BITS = 128, DEFAULT_VECTOR_COUNT = 1024 };
enum { LEADING_BITS = 8, CHUNK_BITS = 60, SPLINE_TERMS = 4 };

/* A complex Gaussian passes this many deviations with a chance of 2^-144. */
static const double GAUSSIAN_TAIL = 10;

sable_status sbl_ckks_read_sharing(sable_ckks_sharing *sharing, const sable_ckks_sharing *given) {
  SBL_TRY(sbl_struct_read(sharing, sizeof *sharing, given));
  if (sharing->statistical_bits == 0)
    sharing->statistical_bits = DEFAULT_BITS;
  if (sharing->vector_count == 0)
    sharing->vector_count = DEFAULT_VECTOR_COUNT;
  if (sharing->statistical_bits < FEWEST_BITS || sharing->statistical_bits > MOST_BITS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`statistical_bits` is %u; it must be from %d to %d",
                    sharing->statistical_bits, FEWEST_BITS, MOST_BITS);
  return SABLE_OK;
}

/* In the values' units. The exact result need not be an integer polynomial, so its rounding is
 * hidden too. */
static double flood_deviation(const sbl_ckks_state *state, uint32_t polynomial_size,
                              const sable_ckks_sharing *sharing) {
  const double hidden = state->noise + sqrt(polynomial_size) / 2 / state->scale;
  return hidden * sqrt(12 * (double)sharing->vector_count) * exp2(sharing->statistical_bits / 2.0);
}

double sbl_ckks_flooded_noise(const sbl_ckks_state *state, uint32_t polynomial_size,
                              const sable_ckks_sharing *sharing) {
  return state->noise +
         GAUSSIAN_TAIL * sqrt(polynomial_size) * flood_deviation(state, polynomial_size, sharing);
}

/* Room for one polynomial's samples, and the two polynomials that its flood is built in. */
typedef struct flood_scratch {
  uint64_t *samples; /* SPLINE_TERMS for each coefficient */
  sable_buffer uploaded;
  sbl_rlwe_array *flood;
  sbl_rlwe_array *chunk;
} flood_scratch;

static sable_status sample_spline(uint64_t *samples, size_t count, int bit_count) {
  SBL_TRY(sbl_random_secret(samples, SPLINE_TERMS * count * sizeof *samples));
  const uint64_t mask = (UINT64_C(1) << bit_count) - 1;
  for (size_t i = 0; i < count; i++)
    samples[i] = (samples[i] & mask) - (samples[count + i] & mask) +
                 (samples[2 * count + i] & mask) - (samples[3 * count + i] & mask);
  return SABLE_OK;
}

static sable_status lift_samples(sable_stream *stream, const sbl_rlwe_array *out,
                                 const flood_scratch *scratch) {
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&out->shape);
  SBL_TRY(sable_buffer_write(stream, scratch->uploaded, scratch->samples, scratch->uploaded.size));
  return sable_ring_lift(stream, sbl_rlwe_lane(out, 0), scratch->uploaded, 64, &batch);
}

/* Builds the samples from their leading bits down, by Horner's rule, and transforms them. */
static sable_status sample_flood(sable_stream *stream, const flood_scratch *scratch,
                                 long double deviation) {
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&scratch->flood->shape);
  const size_t size = scratch->flood->shape.context->params.polynomial_size;
  const sable_polynomials flood = sbl_rlwe_lane(scratch->flood, 0);
  const sable_polynomials chunk = sbl_rlwe_lane(scratch->chunk, 0);
  int low_bits = ilogbl(deviation) - LEADING_BITS;
  SBL_TRY(sbl_sample_gaussian(scratch->samples, size, (double)ldexpl(deviation, -low_bits)));
  SBL_TRY(lift_samples(stream, scratch->flood, scratch));
  for (; low_bits > 0; low_bits -= CHUNK_BITS) {
    const int bit_count = low_bits < CHUNK_BITS ? low_bits : CHUNK_BITS;
    uint64_t shift[SABLE_RING_MAX_PRIMES];
    sbl_integer_residues(shift, INT64_C(1) << bit_count, batch.ring, batch.basis);
    SBL_TRY(sample_spline(scratch->samples, size, bit_count));
    SBL_TRY(lift_samples(stream, scratch->chunk, scratch));
    SBL_TRY(sable_ring_multiply_scalar(stream, flood, flood, shift, &chunk, &batch));
  }
  return sable_ntt_forward(stream, flood, flood, &batch);
}

static sable_status create_secret(sable_stream *stream, sbl_rlwe_array **array,
                                  const sbl_rlwe_shape *shape) {
  SBL_TRY(sbl_rlwe_array_create(stream, array, shape));
  (*array)->secret = true;
  return SABLE_OK;
}

static sable_status flood_with(sable_stream *stream, const sbl_rlwe_array *plain,
                               flood_scratch *scratch, long double deviation) {
  sbl_rlwe_shape one = plain->shape;
  one.count = 1;
  const size_t size = one.context->params.polynomial_size;
  scratch->samples = sbl_secret_alloc(SPLINE_TERMS * size, sizeof *scratch->samples);
  if (!scratch->samples)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(sable_buffer_alloc(stream, &scratch->uploaded, size * sizeof *scratch->samples));
  SBL_TRY(create_secret(stream, &scratch->flood, &one));
  SBL_TRY(create_secret(stream, &scratch->chunk, &one));
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&one);
  for (size_t i = 0; i < plain->shape.count; i++) {
    const sable_polynomials item = sbl_rlwe_from(plain, i, 0);
    SBL_TRY(sample_flood(stream, scratch, deviation));
    SBL_TRY(sable_ring_add(stream, item, item, sbl_rlwe_lane(scratch->flood, 0), &batch));
  }
  return SABLE_OK;
}

/* In place. The deviation is that of the integer coefficients. */
static sable_status flood(sable_stream *stream, const sbl_rlwe_array *plain,
                          long double deviation) {
  flood_scratch scratch = {0};
  sable_status status = flood_with(stream, plain, &scratch, deviation);
  if (scratch.uploaded.address) {
    const sable_status wiped = sable_buffer_zero(stream, scratch.uploaded);
    status = status == SABLE_OK ? wiped : status;
  }
  sable_buffer_free(stream, &scratch.uploaded);
  sbl_rlwe_array_release(scratch.chunk);
  sbl_rlwe_array_release(scratch.flood);
  sbl_secret_free(scratch.samples);
  return status;
}

sable_status sable_ckks_shared_precision(double *precision_bits, const sable_vectors *in,
                                         const sable_ckks_sharing *sharing) {
  SBL_REQUIRE(precision_bits);
  SBL_REQUIRE(in);
  const sbl_rlwe_shape *shape = &in->array.shape;
  SBL_TRY(sbl_rlwe_context_check(shape->context, SABLE_SCHEME_CKKS));
  sable_ckks_sharing options;
  SBL_TRY(sbl_ckks_read_sharing(&options, sharing));
  const sbl_ckks_state state = sbl_ckks_state_of(&shape->state);
  *precision_bits =
      -log2(sbl_ckks_flooded_noise(&state, shape->context->params.polynomial_size, &options));
  return SABLE_OK;
}

static sable_status check_request(const sbl_rlwe_shape *shape, double flooded_noise,
                                  double precision_bits, const sable_ckks_sharing *sharing) {
  if (sbl_ckks_settings(shape->context)->reserved_levels > 0)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "with parameters for bootstrapping, bounds rest on a promised range, and no "
                    "precision would be left; share only results of sable_ckks_params_choose");
  if (isnan(precision_bits))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the precision is NaN; give a number of bits");
  if (shape->count > sharing->vector_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%zu vectors are to be shared, but `vector_count` allows %llu in all; raise it",
                    shape->count, (unsigned long long)sharing->vector_count);
  const double bits_left = -log2(flooded_noise);
  if (bits_left < precision_bits)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "flooding at %u statistical bits for %llu vectors leaves %.1f bits of "
                    "precision, not %.1f; make keys for sharing, or with %.0f more bits of "
                    "precision",
                    sharing->statistical_bits, (unsigned long long)sharing->vector_count, bits_left,
                    precision_bits, ceil(precision_bits - bits_left));
  return SABLE_OK;
}

sable_status sable_ckks_decrypt_for_sharing(sable_stream *stream, sable_plaintexts **out,
                                            const sable_secret_key *key, const sable_vectors *in,
                                            double precision_bits,
                                            const sable_ckks_sharing *sharing) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_TRY(sbl_ckks_vectors_check(stream, in));
  sable_ckks_sharing options;
  SBL_TRY(sbl_ckks_read_sharing(&options, sharing));
  sbl_rlwe_shape shape = in->array.shape;
  const uint32_t size = shape.context->params.polynomial_size;
  sbl_ckks_state state = sbl_ckks_state_of(&shape.state);
  const long double deviation = (long double)flood_deviation(&state, size, &options) * state.scale;
  state.noise = sbl_ckks_flooded_noise(&state, size, &options);
  SBL_TRY(check_request(&shape, state.noise, precision_bits, &options));
  SBL_TRY(sbl_ckks_store(&shape, &state));

  sable_plaintexts *plain = NULL;
  SBL_TRY(sable_vectors_decrypt(stream, &plain, key, in));
  plain->array.shape.state = shape.state;
  sbl_rlwe_array *made = &plain->array;
  return sbl_plaintexts_publish(stream, out, &made,
                                sbl_rlwe_array_finish(&made, flood(stream, made, deviation)));
}
