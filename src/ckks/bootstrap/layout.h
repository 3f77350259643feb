/* Where a bootstrap's steps lie in the chain. From level 0 up there are: slots to coefficients; the
 * user's levels, up to the top level; and, reserved, the sine and coefficients to slots. */
#ifndef SBL_CKKS_BOOTSTRAP_LAYOUT_H
#define SBL_CKKS_BOOTSTRAP_LAYOUT_H

#include "ckks/settings.h"
#include "sable/bootstrap.h"

enum {
  SBL_BOOTSTRAP_STAGE_COUNT = SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL, /* matrices of either transform */
  SBL_BOOTSTRAP_SINE_DEPTH = 8,
  SBL_BOOTSTRAP_RESERVED_LEVELS = SBL_BOOTSTRAP_SINE_DEPTH + SBL_BOOTSTRAP_STAGE_COUNT,
  SBL_BOOTSTRAP_SPARSE_WEIGHT = 32, /* of the secret under which the modulus is raised */
  SBL_BOOTSTRAP_MOST_WRAPS = 15     /* multiples of level 0's modulus that the sine takes away */
};

/* A value at the end of the range is this share of level 0's modulus. */
#define SBL_BOOTSTRAP_MESSAGE_RATIO 0x1p-12

static inline uint32_t sbl_bootstrap_sine_level(const sable_rlwe_context *context) {
  return context->top_level + SBL_BOOTSTRAP_SINE_DEPTH;
}

static inline uint32_t sbl_bootstrap_raised_level(const sable_rlwe_context *context) {
  return context->top_level + SBL_BOOTSTRAP_RESERVED_LEVELS;
}

/* Refuses parameters without this layout, and a bad number of slots. Puts N / 2 in place of 0. */
sable_status sbl_bootstrap_check_layout(uint32_t *slot_count, const sable_rlwe_context *context);

/* log2 of the chance that some coefficient has more wraps. */
double sbl_bootstrap_log2_failure(uint32_t slot_count);

#endif
