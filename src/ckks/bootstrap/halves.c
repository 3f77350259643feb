#include "ckks/bootstrap/halves.h"

#include "base/status.h"
#include "ckks/state.h"
#include "ring/encode.h"

/* Fills `count` vectors of `out`, from number `first` on. */
static sable_status combine(sable_stream *stream, const sbl_rlwe_array *out, size_t first,
                            size_t count, const sable_ring_combination *combination) {
  sable_ring_batch batch = sbl_rlwe_lane_batch(&out->shape);
  batch.count = count;
  return count ? sable_ring_combine(stream, sbl_rlwe_from(out, first, 0), combination, &batch)
               : SABLE_OK;
}

static sable_status join(sable_stream *stream, const sbl_rlwe_array *out, const sbl_rlwe_array *in,
                         double factor) {
  uint64_t scalars[SABLE_RING_MAX_PRIMES];
  SBL_TRY(sbl_real_residues(scalars, factor, 1, out->shape.context->ring, out->shape.basis));
  const size_t count = out->shape.count;
  const size_t pair_count = in->shape.count - count;
  if (pair_count > 0) {
    const sable_ring_term pair[] = {{sbl_rlwe_from(in, 0, 0), scalars, false},
                                    {sbl_rlwe_from(in, count, 0), scalars, true}};
    SBL_TRY(combine(stream, out, 0, pair_count, &(sable_ring_combination){pair, 2, NULL}));
  }
  const sable_ring_term single = {sbl_rlwe_from(in, pair_count, 0), scalars, false};
  return combine(stream, out, pair_count, count - pair_count,
                 &(sable_ring_combination){&single, 1, NULL});
}

sable_status sbl_bootstrap_join_halves(sable_stream *stream, sbl_rlwe_array **out,
                                       const sbl_rlwe_shape *shape, const sbl_rlwe_array *in,
                                       double factor) {
  SBL_TRY(sbl_rlwe_array_create(stream, out, shape));
  return sbl_rlwe_array_finish(out, join(stream, *out, in, factor));
}

static sable_status split(sable_stream *stream, const sbl_rlwe_array *out, const sbl_rlwe_array *in,
                          const sbl_rlwe_array *conjugates, double addend) {
  const sbl_rlwe_shape *shape = &out->shape;
  uint64_t constant[SABLE_RING_MAX_PRIMES];
  uint64_t minus_one[SABLE_RING_MAX_PRIMES];
  SBL_TRY(sbl_real_residues(constant, addend, sbl_ckks_state_of(&shape->state).scale,
                            shape->context->ring, shape->basis));
  sbl_integer_residues(minus_one, -1, shape->context->ring, shape->basis);
  const sable_ring_term real[] = {{sbl_rlwe_from(conjugates, 0, 0), NULL, false},
                                  {sbl_rlwe_from(in, 0, 0), NULL, false}};
  const sable_ring_term imaginary[] = {{sbl_rlwe_from(conjugates, 0, 0), NULL, true},
                                       {sbl_rlwe_from(in, 0, 0), minus_one, true}};
  const size_t count = in->shape.count;
  SBL_TRY(combine(stream, out, 0, count, &(sable_ring_combination){real, 2, constant}));
  return combine(stream, out, count, shape->count - count,
                 &(sable_ring_combination){imaginary, 2, constant});
}

sable_status sbl_bootstrap_split_halves(sable_stream *stream, sbl_rlwe_array **out,
                                        const sbl_rlwe_shape *shape, const sbl_rlwe_array *in,
                                        const sbl_rlwe_array *conjugates, double addend) {
  SBL_TRY(sbl_rlwe_array_create(stream, out, shape));
  return sbl_rlwe_array_finish(out, split(stream, *out, in, conjugates, addend));
}
