#include "rlwe/sample.h"

#include <string.h>

#include "base/memory.h"
#include "base/modular.h"
#include "base/random.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "rlwe/noise.h"

enum { BATCH_SIZE = 2048 };

/* Which third of all words it lies in. The bias is 2^-64. */
static int ternary(uint64_t random) {
  return (int)((sbl_double_word)random * 3 >> 64) - 1;
}

/* Sums of ever wider fields. Without the instruction, the compiler's own may use a table. */
static int weight(uint32_t bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

static int centred_binomial(uint64_t random) {
  const uint32_t mask = (UINT32_C(1) << SBL_RLWE_NOISE_BOUND) - 1;
  return weight((uint32_t)random & mask) - weight((uint32_t)(random >> 32) & mask);
}

static inline sable_status sample(int8_t *coefficients, size_t count, int (*from_word)(uint64_t)) {
  uint64_t random[BATCH_SIZE];
  sable_status status = SABLE_OK;
  for (size_t first = 0; first < count && status == SABLE_OK; first += BATCH_SIZE) {
    const size_t batch = sbl_size_min(count - first, BATCH_SIZE);
    status = sbl_random_secret(random, batch * sizeof *random);
    for (size_t i = 0; i < batch && status == SABLE_OK; i++)
      coefficients[first + i] = (int8_t)from_word(random[i]);
  }
  sbl_wipe(random, sizeof random);
  return status;
}

sable_status sbl_rlwe_sample_ternary(int8_t *coefficients, size_t count) {
  return sample(coefficients, count, ternary);
}

sable_status sbl_rlwe_sample_noise(int8_t *coefficients, size_t count) {
  return sample(coefficients, count, centred_binomial);
}

/* Each pass visits every coefficient, and sets the one that has `rank` zeros before it. */
sable_status sbl_rlwe_sample_sparse(int8_t *coefficients, size_t count) {
  uint64_t random[SBL_RLWE_SPARSE_WEIGHT];
  const sable_status status = sbl_random_secret(random, sizeof random);
  memset(coefficients, 0, count);
  for (size_t placed = 0; placed < SBL_RLWE_SPARSE_WEIGHT && status == SABLE_OK; placed++) {
    const uint64_t sign = (random[placed] & 1) * 2 - 1;
    uint64_t rank = (uint64_t)((sbl_double_word)(random[placed] >> 1) * (count - placed) >> 63);
    for (size_t i = 0; i < count; i++) {
      const uint64_t is_free = ~(uint64_t)coefficients[i] & 1;
      const uint64_t is_reached = (~rank & (rank - 1)) >> 63;
      coefficients[i] = (int8_t)((uint8_t)coefficients[i] | (sign & -(is_free & is_reached)));
      rank -= is_free;
    }
  }
  sbl_wipe(random, sizeof random);
  return status;
}

sable_status sbl_rlwe_lift_secret(sable_stream *stream, sable_polynomials out,
                                  const int8_t *coefficients, size_t coefficient_count,
                                  const sable_ring_batch *batch) {
  sable_buffer uploaded = {0};
  SBL_TRY(sbl_buffer_upload(stream, &uploaded, coefficients, coefficient_count));
  const sable_status status = sable_ring_lift(stream, out, uploaded, 8, batch);
  const sable_status wiped = sable_buffer_zero(stream, uploaded);
  sable_buffer_free(stream, &uploaded);
  SBL_TRY(status);
  SBL_TRY(wiped);
  return sable_ntt_forward(stream, out, out, batch);
}

sable_status sbl_rlwe_draw(sable_stream *stream, sable_polynomials out, sbl_rlwe_sampler *sampler,
                           uint32_t polynomial_size, const sable_ring_batch *batch) {
  const size_t count = batch->count * batch->part_count * polynomial_size;
  int8_t *coefficients = sbl_secret_alloc(count, 1);
  if (!coefficients)
    return SABLE_ERROR_MEMORY;
  sable_status status = sampler(coefficients, count);
  if (status == SABLE_OK)
    status = sbl_rlwe_lift_secret(stream, out, coefficients, count, batch);
  sbl_secret_free(coefficients);
  return status;
}

sable_status sbl_rlwe_encrypt_zeros(sable_stream *stream, sable_polynomials out,
                                    sable_polynomials public_key, sable_polynomials scratch,
                                    uint32_t polynomial_size, const sable_ring_batch *batch) {
  const sable_ring_batch singles = {batch->ring, batch->basis, 1, batch->count};
  sable_polynomials blinding = sable_polynomials_from(batch->ring, scratch, 0, 2);
  SBL_TRY(sbl_rlwe_draw(stream, blinding, sbl_rlwe_sample_ternary, polynomial_size, &singles));
  SBL_TRY(sbl_rlwe_draw(stream, scratch, sbl_rlwe_sample_noise, polynomial_size, batch));
  blinding.part_stride = 0;
  public_key.item_stride = 0;
  SBL_TRY(sable_ring_multiply(stream, scratch, blinding, public_key, &scratch, batch));
  return sable_ring_rescale(stream, out, out.basis, scratch, 1, SABLE_NTT_FORM, batch);
}
