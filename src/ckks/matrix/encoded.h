/* What lies behind sable_ckks_matrix. */
#ifndef SBL_CKKS_MATRIX_ENCODED_H
#define SBL_CKKS_MATRIX_ENCODED_H

#include "ckks/matrix/entries.h"
#include "ckks/state.h"

struct sable_ckks_matrix {
  const sable_rlwe_context *context;
  sable_stream *stream; /* that made it */
  sbl_matrix_layout layout;
  uint32_t level;
  /* The matrix as a constant factor: its scale, its gain as the magnitude, and as the rounding the
   * gain of what encoding has added to it. */
  sbl_ckks_state factor;
  sable_diagonals diagonals; /* each moved right by its giant step */
};

/* Fills `diagonals` and the factor's rounding, from all the other fields. */
sable_status sbl_matrix_encode_diagonals(sable_ckks_matrix *matrix,
                                         const sbl_matrix_entries *entries);

#endif
