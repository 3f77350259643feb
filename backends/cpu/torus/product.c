/* Most of a multi-bit bootstrap is the sum of a step's entries, each times the spectrum of its own
 * power of X. The sum is made for one quad of frequencies at a time, for the whole batch, so that
 * quad of the key comes from memory once and then from the first-level cache. A band of the sum
 * stays in registers, is multiplied by the digits at once, and is never stored.
 *
 * A quad's four vectors are at the same points times powers of i, so a power of X is computed for
 * the first vector only. The others read it back with its parts swapped or negated. */
#include "cpu/torus/product.h"

#include "base/size.h"

enum { MAX_BAND = MAX_COLUMNS };

/* The parts im, re, -im, -re, im of a root. Times i^k, it is parts[k + 1] + i parts[k]. */
typedef struct turned_root {
  real_vector parts[5];
} turned_root;

SBL_INLINE void find_roots(turned_root *turned, const rotation_roots *roots, const rotations *turns,
                           size_t point, size_t exponent_mask, size_t entry_count) {
  SBL_UNROLL
  for (size_t entry = 1; entry < entry_count; entry++) {
    const size_t exponent = turns->exponents[entry];
    const unit_root *power = &roots->powers[exponent * point & exponent_mask];
    const complex_vector root =
        complex_multiply(roots->lane_factors[exponent % LANE_PERIOD],
                         (complex_vector){broadcast(power->re), broadcast(power->im)});
    turned[entry] = (turned_root){{root.im, root.re, -root.im, -root.re, root.im}};
  }
}

/* Entry 0 is never turned. */
SBL_INLINE void sum_band(complex_vector *sums, const complex_vector *key, const turned_root *turned,
                         const rotations *turns, size_t quarter_turns, size_t entry_count,
                         size_t band_size) {
  SBL_UNROLL
  for (size_t i = 0; i < band_size; i++)
    sums[i] = key[i];
  for (size_t entry = 1; entry < entry_count; entry++) {
    const real_vector *parts = turned[entry].parts + turns->exponents[entry] * quarter_turns % 4;
    const complex_vector root = {parts[1], parts[0]};
    SBL_UNROLL
    for (size_t i = 0; i < band_size; i++)
      sums[i] = complex_multiply_add(sums[i], key[entry * band_size + i], root);
  }
}

/* The product at one vector of frequencies. */
SBL_INLINE void multiply_vector(complex_vector *spectra, const complex_vector *key,
                                const key_layout *layout, const turned_root *turned,
                                const rotations *turns, size_t quarter_turns, size_t entry_count,
                                size_t column_count) {
  const size_t band_rows = rows_in_band(column_count);
  const size_t band_size = band_rows * column_count;
  const size_t stride = row_stride(layout);
  complex_vector columns[MAX_COLUMNS] = {0};
  for (size_t row = 0; row < layout->row_count; row += band_rows, key += entry_count * band_size) {
    complex_vector sums[MAX_BAND];
    sum_band(sums, key, turned, turns, quarter_turns, entry_count, band_size);
    SBL_UNROLL
    for (size_t i = 0; i < band_size; i++)
      columns[i % column_count] = complex_multiply_add(columns[i % column_count], sums[i],
                                                       spectra[(row + i / column_count) * stride]);
  }
  SBL_UNROLL
  for (size_t column = 0; column < column_count; column++)
    spectra[column * stride] = columns[column];
}

SBL_INLINE void multiply_classic(complex_vector *spectra, const complex_vector *key,
                                 const key_layout *layout, size_t column_count) {
  for (size_t i = 0; i < layout->vector_count; i++)
    multiply_vector(spectra + i, key + i * layout->vector_stride, layout, NULL, NULL, 0, 1,
                    column_count);
}

SBL_INLINE void multiply_multibit(complex_vector *spectra, const complex_vector *key,
                                  const key_layout *layout, const rotation_roots *roots,
                                  const rotations *turns, size_t count, size_t column_count) {
  const size_t quad_count = layout->vector_count / QUAD;
  const size_t exponent_mask = 4 * layout->vector_count * LANES - 1;
  const size_t lines_ahead =
      sbl_divide_up(layout->vector_stride * sizeof(complex_vector) / CACHE_LINE, count);
  for (size_t quad = 0; quad < quad_count; quad++, key += QUAD * layout->vector_stride) {
    const size_t point = 1 + 4 * reverse_bits(quad, quad_count);
    const char *ahead = (const char *)(key + QUAD * layout->vector_stride);
    for (size_t item = 0; item < count; item++) {
      complex_vector *own = spectra + item * layout->row_count * row_stride(layout) + quad * QUAD;
      turned_root turned[MAX_ENTRIES];
      find_roots(turned, roots, &turns[item], point, exponent_mask, layout->entry_count);
      SBL_UNROLL
      for (size_t i = 0; i < QUAD; i++) {
        ahead = prefetch_lines(ahead, lines_ahead);
        multiply_vector(own + i, key + i * layout->vector_stride, layout, turned, &turns[item],
                        reverse_bits(i, QUAD), layout->entry_count, column_count);
      }
    }
  }
}

/* Calls a function with the number of columns as a constant last argument. */
#define WITH_COLUMN_COUNT(column_count, function, ...)                                             \
  ((column_count) == 2   ? function(__VA_ARGS__, 2)                                                \
   : (column_count) == 3 ? function(__VA_ARGS__, 3)                                                \
   : (column_count) == 4 ? function(__VA_ARGS__, 4)                                                \
                         : function(__VA_ARGS__, MAX_COLUMNS))

void SBL_VARIANT(classic_product)(complex_vector *spectra, const sable_bootstrap_key *key,
                                  const key_layout *layout, size_t step) {
  WITH_COLUMN_COUNT(layout->column_count, multiply_classic, spectra, key_step(key, layout, step),
                    layout);
}

void SBL_VARIANT(multibit_product)(complex_vector *spectra, const sable_bootstrap_key *key,
                                   const key_layout *layout, size_t step, const rotations *turns,
                                   size_t count) {
  WITH_COLUMN_COUNT(layout->column_count, multiply_multibit, spectra, key_step(key, layout, step),
                    layout, key_roots(key, layout), turns, count);
}
