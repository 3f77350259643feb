/* What lies behind sable_ckks_evaluator. */
#ifndef SBL_CKKS_BOOTSTRAP_EVALUATOR_H
#define SBL_CKKS_BOOTSTRAP_EVALUATOR_H

#include "ckks/bootstrap/circuit.h"

struct sable_ckks_evaluator {
  sbl_bootstrap_circuit circuit;
  sbl_bootstrap_promise promise;
  sable_device *device;
  uint64_t bootstrap_count; /* atomic */
};

static inline const sable_server_key *sbl_evaluator_key(const sable_ckks_evaluator *evaluator) {
  return (const sable_server_key *)evaluator->circuit.key;
}

static inline uint32_t sbl_evaluator_top_level(const sable_ckks_evaluator *evaluator) {
  return evaluator->circuit.key->key.context->top_level;
}

/* Refuses NULL, and another device or key. */
sable_status sbl_evaluator_check(const sable_stream *stream, const sable_ckks_evaluator *evaluator,
                                 const sable_vectors *in);

/* Bootstraps a checked operand. */
sable_status sbl_evaluator_refresh(sable_stream *stream, sbl_rlwe_array **out,
                                   const sable_ckks_evaluator *evaluator, const sbl_rlwe_array *in,
                                   sbl_bootstrap_promise promise);

#endif
