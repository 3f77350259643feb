#include "ckks/matrix/entries.h"

#include <float.h>
#include <math.h>

#include "base/status.h"

static double complex value_at(const sbl_matrix_entries *entries, size_t index) {
  return entries->is_complex
             ? __builtin_complex(entries->values[2 * index], entries->values[2 * index + 1])
             : entries->values[index];
}

static sable_status sum_row(double *sum, const sbl_matrix_entries *entries, size_t row,
                            size_t term_count) {
  const bool is_dense = sbl_matrix_is_dense(entries->layout);
  *sum = 0;
  for (size_t term = 0; term < term_count; term++) {
    const size_t index =
        is_dense ? row * term_count + term : term * entries->layout->shape.period + row;
    const double magnitude = cabs(value_at(entries, index));
    if (!isfinite(magnitude))
      return SBL_FAIL(SABLE_ERROR_DATA,
                      "row %zu, %s %zu of the matrix is %s; only finite numbers can be encoded",
                      row, is_dense ? "column" : "diagonal", term,
                      isnan(magnitude) ? "NaN" : "infinite");
    *sum += magnitude;
  }
  return SABLE_OK;
}

sable_status sbl_matrix_check_entries(double *gain, const sbl_matrix_entries *entries) {
  const sable_ckks_matrix_shape *shape = &entries->layout->shape;
  const bool is_dense = sbl_matrix_is_dense(entries->layout);
  const size_t term_count = is_dense ? shape->column_count : shape->diagonal_count;
  const double declared = *gain;
  for (size_t row = 0; row < (is_dense ? shape->row_count : shape->period); row++) {
    double sum = 0;
    SBL_TRY(sum_row(&sum, entries, row, term_count));
    if (declared == 0)
      *gain = fmax(*gain, sum);
    else if (sum > declared * (1 + (double)term_count * DBL_EPSILON)) /* the sum is rounded */
      return SBL_FAIL(SABLE_ERROR_DATA,
                      "the magnitudes of row %zu sum to %.6g, and the gain is %.6g; declare a "
                      "larger one, or leave it 0",
                      row, sum, declared);
  }
  return SABLE_OK;
}

static double complex dense_value(const sbl_matrix_entries *entries, size_t diagonal,
                                  uint32_t slot) {
  const sable_ckks_matrix_shape *shape = &entries->layout->shape;
  const int shift = __builtin_ctz(shape->interleave);
  const size_t row = (slot & (entries->layout->result_slot_count - 1)) >> shift;
  const size_t column = ((slot + (diagonal << shift)) & (shape->slot_count - 1)) >> shift;
  return row < shape->row_count && column < shape->column_count
             ? value_at(entries, row * shape->column_count + column)
             : 0;
}

void sbl_matrix_read_diagonal(double complex *out, uint32_t count,
                              const sbl_matrix_entries *entries, size_t diagonal, int32_t shift) {
  const uint32_t period = entries->layout->shape.period;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t slot = (i - (uint32_t)shift) & (period - 1);
    out[i] = sbl_matrix_is_dense(entries->layout) ? dense_value(entries, diagonal, slot)
                                                  : value_at(entries, diagonal * period + slot);
  }
}
