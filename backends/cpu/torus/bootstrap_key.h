/* The bootstrap key as spectra, in the order in which the external product reads them:
 *
 *   [step][vector of the spectrum][band][entry][row of the band][column]
 *
 * A GGSW is a matrix of polynomials, with a row for each level and input polynomial and a column
 * for each output polynomial. A band is as many rows as are summed in registers at once. Values
 * are fractions of the torus, already divided by the inverse transform's N/2.
 *
 * A multi-bit key ends with the tables of `rotation_roots`. */
#ifndef SBL_CPU_TORUS_BOOTSTRAP_KEY_H
#define SBL_CPU_TORUS_BOOTSTRAP_KEY_H

#include "cpu/torus/fft.h"
#include "device/torus_kernels.h"

enum { MAX_COLUMNS = 5, MAX_ENTRIES = 16, LANE_PERIOD = QUAD * LANES };

/* The spectrum of X^a over the first vector of a quad is its value in lane 0, one of the powers,
 * times the lanes' factors for a modulo LANE_PERIOD. */
typedef struct rotation_roots {
  complex_vector lane_factors[LANE_PERIOD];
  unit_root powers[]; /* the 2N powers of exp(i pi / N) */
} rotation_roots;

typedef struct key_layout {
  size_t step_count;
  size_t vector_count;
  size_t entry_count;
  size_t row_count;
  size_t column_count;
  size_t vector_stride; /* from one vector of the spectrum to the next, in vectors */
  size_t step_stride;
  sable_decomposition decomposition;
} key_layout;

static inline key_layout key_layout_of(const sable_bootstrap_shape *shape) {
  key_layout layout = {.step_count = sbl_bootstrap_step_count(shape),
                       .vector_count = fft_vector_count(shape->polynomial_size),
                       .entry_count = sbl_bootstrap_entry_count(shape),
                       .column_count = shape->glwe_dimension + 1,
                       .decomposition = shape->decomposition};
  layout.row_count = layout.column_count * shape->decomposition.level_count;
  layout.vector_stride = layout.entry_count * layout.row_count * layout.column_count;
  layout.step_stride = layout.vector_count * layout.vector_stride;
  return layout;
}

/* Two columns alone would be too few independent sums to keep the multipliers busy. */
SBL_INLINE size_t rows_in_band(size_t column_count) {
  return column_count == 2 ? 2 : 1;
}

static inline complex_vector *key_step(const sable_bootstrap_key *key, const key_layout *layout,
                                       size_t step) {
  return (complex_vector *)key->words.address + step * layout->step_stride;
}

static inline rotation_roots *key_roots(const sable_bootstrap_key *key, const key_layout *layout) {
  return (rotation_roots *)key_step(key, layout, layout->step_count);
}

#endif
