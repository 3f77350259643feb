/* The map from coefficients to slots' values as three sparse matrices, each of which merges some
 * layers of an FFT (ePrint 2018/1043). Coefficient k + i times coefficient k + n, of 2n, lies in
 * the slot whose index is k with its bits reversed; the way back undoes that order. */
#ifndef SBL_CKKS_BOOTSTRAP_STAGE_H
#define SBL_CKKS_BOOTSTRAP_STAGE_H

#include "ckks/bootstrap/layout.h"

enum { SBL_BOOTSTRAP_MOST_DIAGONALS = 64 }; /* of the last stage at N = 2^17 */

/* It mixes the `radix` slots whose indices differ only in one digit, of the weight `stride`. Its
 * entries have the magnitude 1, so its adjoint is `radix` times its inverse. */
typedef struct sbl_bootstrap_stage {
  uint32_t slot_count;
  uint32_t stride;
  uint32_t radix;
  uint32_t diagonal_count;
  int64_t offsets[SBL_BOOTSTRAP_MOST_DIAGONALS];
} sbl_bootstrap_stage;

/* Slots go to coefficients by stages 0, 1 and 2, and come back by the adjoints of 2, 1 and 0. */
sbl_bootstrap_stage sbl_bootstrap_stage_of(uint32_t slot_count, uint32_t index);

static inline uint32_t sbl_bootstrap_stage_level(const sable_rlwe_context *context, uint32_t index,
                                                 bool adjoint) {
  return adjoint ? sbl_bootstrap_sine_level(context) + 1 + index
                 : SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL - index;
}

/* It points into the stage. The adjoint has the same shape, and so needs no other keys. */
sable_ckks_matrix_shape sbl_bootstrap_stage_shape(const sbl_bootstrap_stage *stage);

sable_status sbl_bootstrap_stage_encode(sable_stream *stream, sable_ckks_matrix **matrix,
                                        const sable_rlwe_context *context, uint32_t slot_count,
                                        uint32_t index, bool adjoint, double scale);

#endif
