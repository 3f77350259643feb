/* A matrix with random values, whose products are held against the definitions of sable/matrix.h.
 */
#ifndef TESTS_MATRIX_TRIAL_H
#define TESTS_MATRIX_TRIAL_H

#include "ckks/rig.h"
#include "sable/matrix.h"

typedef struct trial {
  sable_ckks_matrix_shape shape; /* its `struct_size` need not be set */
  bool is_complex;
  uint32_t level;
  size_t count; /* of vectors */
} trial;

typedef struct precision {
  double bits;       /* in the worst slot */
  double bound_bits; /* by the tracked bounds */
} precision;

sable_ckks_matrix_plan plan_of(sable_ckks_matrix_shape shape);

/* Replaces the rig's server key by one with the plan's steps, up to this level. */
void make_key_for(const sable_ckks_matrix_plan *plan, uint32_t level);

/* Under the rig's secret key, with a server key of its own. The error is within the bounds. */
precision run_trial(trial run);

#endif
