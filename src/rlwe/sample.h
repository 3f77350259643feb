/* Small secret polynomials. No branch or address depends on them. Any thread may call these. */
#ifndef SBL_RLWE_SAMPLE_H
#define SBL_RLWE_SAMPLE_H

#include "sable/ring.h"

typedef sable_status sbl_rlwe_sampler(int8_t *coefficients, size_t count);

/* Uniform in -1, 0 and 1; and the noise of rlwe/noise.h. */
sbl_rlwe_sampler sbl_rlwe_sample_ternary;
sbl_rlwe_sampler sbl_rlwe_sample_noise;

/* SBL_RLWE_SPARSE_WEIGHT of them, at uniform places, are 1 or -1, and the others are 0. */
enum { SBL_RLWE_SPARSE_WEIGHT = 32 };
sbl_rlwe_sampler sbl_rlwe_sample_sparse;

/* Puts host coefficients in `out`, in NTT form, and wipes the device's copy of them. */
sable_status sbl_rlwe_lift_secret(sable_stream *stream, sable_polynomials out,
                                  const int8_t *coefficients, size_t coefficient_count,
                                  const sable_ring_batch *batch);

/* The same for a fresh sample of N coefficients for each part of the batch. */
sable_status sbl_rlwe_draw(sable_stream *stream, sable_polynomials out, sbl_rlwe_sampler *sampler,
                           uint32_t polynomial_size, const sable_ring_batch *batch);

/* (u b + e0, u a + e1) in the batch's basis, rescaled to that of `out`. The batch has two parts.
 * Each item of `scratch` has three, the two sums and u, which the caller wipes. */
sable_status sbl_rlwe_encrypt_zeros(sable_stream *stream, sable_polynomials out,
                                    sable_polynomials public_key, sable_polynomials scratch,
                                    uint32_t polynomial_size, const sable_ring_batch *batch);

#endif
