/* Between words, doubles and the digits that an external product takes. */
#ifndef SBL_CPU_TORUS_DIGITS_H
#define SBL_CPU_TORUS_DIGITS_H

#include "cpu/torus/fraction.h"
#include "cpu/torus/product.h"

static inline complex_vector *row_of(const key_layout *layout, complex_vector *spectra,
                                     size_t row) {
  return spectra + row * row_stride(layout);
}

static inline void fold_words(complex_vector *row, const uint64_t *words, size_t size) {
  for (size_t i = 0; i < size / 2; i += LANES, row++) {
    row->re = words_to_fractions(load_words(words + i));
    row->im = words_to_fractions(load_words(words + i + size / 2));
  }
}

static inline void add_to_words(uint64_t *words, const complex_vector *row, size_t size) {
  uint64_t *upper = words + size / 2;
  for (size_t i = 0; i < size / 2; i += LANES, row++) {
    store_words(words + i, load_words(words + i) + fractions_to_words(row->re));
    store_words(upper + i, load_words(upper + i) + fractions_to_words(row->im));
  }
}

/* Replaces a row of torus values by its digits, in that row and the same row of the other levels.
 * Each digit is the nearest integer, from the top down: ties may fall otherwise than in the
 * keyswitch, which changes neither the phase nor the noise. */
static inline void split_digits(const key_layout *layout, complex_vector *row) {
  const sable_decomposition decomposition = layout->decomposition;
  const size_t vector_count = layout->vector_count;
  const size_t level_stride = layout->column_count * row_stride(layout);
  const double base = 2 * (double)(UINT64_C(1) << (decomposition.base_log - 1));
  for (size_t level = decomposition.level_count - 1; level > 0; level--)
    for (size_t i = 0; i < vector_count; i++) {
      row[i] = (complex_vector){reduce(row[i].re) * base, reduce(row[i].im) * base};
      row[level * level_stride + i] =
          (complex_vector){nearest_integer(row[i].re), nearest_integer(row[i].im)};
    }
  for (size_t i = 0; i < vector_count; i++)
    row[i] = (complex_vector){nearest_integer(reduce(row[i].re) * base),
                              nearest_integer(reduce(row[i].im) * base)};
}

/* Replaces a row of torus values by the spectra of its digits. */
static inline void transform_digits(const key_layout *layout, complex_vector *row) {
  split_digits(layout, row);
  for (size_t first = 0; first < layout->row_count; first += layout->column_count)
    SBL_VARIANT(fft_forward)(row_of(layout, row, first), layout->vector_count);
}

#endif
