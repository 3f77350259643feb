/* SEAL's parameters with their ring. Its primes are SEAL's, then for BFV the auxiliary ones of a
 * product, and then t if it allows batching. */
#ifndef SBL_SEAL_CONTEXT_H
#define SBL_SEAL_CONTEXT_H

#include "ring/ring.h"
#include "seal/format/params.h"

struct sable_seal_context {
  sbl_seal_params params;
  sable_ring *ring;
  sable_basis plain_basis; /* empty without batching */
  uint32_t max_galois_keys;
  int references; /* atomic; each object of the context holds one */
};

sable_seal_context *sbl_seal_context_retain(const sable_seal_context *context);

/* Contexts that were loaded from equal parameters have equal rings, and go together. */
sable_status sbl_seal_contexts_check(const sable_seal_context *left,
                                     const sable_seal_context *right);

/* `call` is for people. */
sable_status sbl_seal_scheme_check(const sable_seal_context *context, sable_scheme scheme,
                                   const char *call);

static inline sable_basis sbl_seal_basis(uint32_t level) {
  return sable_basis_range(0, level + 1);
}

static inline sable_ring_batch sbl_seal_batch(const sable_seal_context *context, uint32_t level,
                                              uint32_t part_count) {
  return (sable_ring_batch){context->ring, sbl_seal_basis(level), part_count, 1};
}

static inline bool sbl_seal_has_batching(const sable_seal_context *context) {
  return !sbl_basis_is_empty(context->plain_basis);
}

/* For BFV's product at a level. */
sable_basis sbl_seal_auxiliary_basis(const sable_seal_context *context, uint32_t level);

/* Ends a public call that loads: its `used` is 0 after a failure. */
static inline sable_status sbl_seal_loaded(size_t *used, sable_status status) {
  if (used && status != SABLE_OK)
    *used = 0;
  return status;
}

#endif
