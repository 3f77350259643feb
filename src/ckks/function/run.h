/* Running a function on ciphertexts, in stages if there is a way to bootstrap. */
#ifndef SBL_CKKS_FUNCTION_RUN_H
#define SBL_CKKS_FUNCTION_RUN_H

#include "rlwe/array.h"
#include "sable/function.h"

typedef struct sbl_ckks_refresher {
  uint32_t entry_level;  /* no value may sink below it, nor does the result */
  uint32_t output_level; /* where `refresh` leaves its result, at that level's own scale */
  /* `in` is real and has two parts. Its state has a true magnitude and no errors, so the errors in
   * the state of `out` are those of the bootstrap alone. */
  sable_status (*refresh)(void *context, sable_stream *stream, sbl_rlwe_array **out,
                          const sbl_rlwe_array *in);
  void *context;
} sbl_ckks_refresher;

/* On checked operands of two parts, whose values it takes to be in the interval whatever their
 * state says. `refresher` may be NULL. Levels and scales are planned before any work is queued. */
sable_status sbl_ckks_function_run(sable_stream *stream, sbl_rlwe_array **out,
                                   const sable_server_key *key, const sable_ckks_function *function,
                                   const sbl_rlwe_array *in, const sbl_ckks_refresher *refresher);

/* sable_ckks_apply and sable_ckks_max, with all their checks, for SBL_PUBLISH. */
sable_status sbl_ckks_apply(sable_stream *stream, sbl_rlwe_array **out, const sable_server_key *key,
                            const sable_ckks_function *function, const sable_vectors *in,
                            const sbl_ckks_refresher *refresher);
sable_status sbl_ckks_maximum(sable_stream *stream, sbl_rlwe_array **out,
                              const sable_server_key *key, const sable_ckks_function *relu,
                              const sable_vectors *left, const sable_vectors *right,
                              const sbl_ckks_refresher *refresher);

/* sable_ckks_apply for a caller that has proved its values to be in the interval, and checked its
 * operands. An empty batch needs no key. */
sable_status sbl_ckks_apply_proven(sable_stream *stream, sable_vectors **out,
                                   const sable_server_key *key, const sable_ckks_function *function,
                                   const sable_vectors *in);

/* The approximation's part in a result's `rounding`. */
double sbl_ckks_function_own_error(const sable_ckks_function *function);

#endif
