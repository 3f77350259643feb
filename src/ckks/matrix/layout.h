/* How a matrix of either kind is cut into diagonals, and those into baby and giant steps. */
#ifndef SBL_CKKS_MATRIX_LAYOUT_H
#define SBL_CKKS_MATRIX_LAYOUT_H

#include "sable/matrix.h"

enum { SBL_MATRIX_MAX_SLOTS = 1 << 16, SBL_MATRIX_MAX_BABIES = 64, SBL_MATRIX_MAX_FOLDS = 16 };
enum {
  SBL_MATRIX_MAX_GIANTS = SABLE_CKKS_MATRIX_MAX_STEPS - SBL_MATRIX_MAX_BABIES - SBL_MATRIX_MAX_FOLDS
};

/* Each offset is a baby step plus a giant step, either of which may be 0. */
typedef struct sbl_matrix_steps {
  uint32_t baby_count;
  uint32_t giant_count;
  int32_t babies[SBL_MATRIX_MAX_BABIES];
  int32_t giants[SBL_MATRIX_MAX_GIANTS];
  int32_t *indices; /* [giant][baby]: which diagonal, or SABLE_NO_DIAGONAL */
} sbl_matrix_steps;

typedef struct sbl_matrix_layout {
  sable_ckks_matrix_shape shape; /* with defaults in place of zeros, and without its offsets */
  uint32_t result_slot_count;
  uint32_t
      row_size; /* round which the steps go: the more of the operand's and the result's slots */
  sbl_matrix_steps steps;
} sbl_matrix_layout;

/* Checks a caller's shape. Free the layout after a failure too. */
sable_status sbl_matrix_layout_init(sbl_matrix_layout *layout,
                                    const sable_ckks_matrix_shape *given);
void sbl_matrix_layout_free(sbl_matrix_layout *layout);

static inline bool sbl_matrix_is_dense(const sbl_matrix_layout *layout) {
  return layout->shape.row_count > 0;
}

/* Splits distinct offsets below `row_size` in the cheapest way, or with `baby_count` babies if that
 * is not 0. */
sable_status sbl_matrix_split(sbl_matrix_steps *steps, const uint32_t *offsets, size_t count,
                              uint32_t row_size, uint32_t baby_count);

/* How many of these steps move anything. */
uint32_t sbl_matrix_moving_count(const int32_t *steps, uint32_t count);

#endif
