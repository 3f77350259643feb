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

/* One ciphertext's powers of X at one quad. */
typedef struct quad_roots {
  /* im, re, -im, -re, im of each entry's root. Times i^k, it is parts[k + 1] + i parts[k]. */
  real_vector parts[MAX_ENTRIES][5];
  const rotation_roots *tables;
  const uint32_t *exponents;
  size_t point; /* the quad's first frequency, as a power of exp(i pi / N) */
  size_t exponent_mask;
} quad_roots;

SBL_INLINE complex_vector find_root(quad_roots *roots, size_t entry) {
  const size_t exponent = roots->exponents[entry];
  const unit_root *power = &roots->tables->powers[exponent * roots->point & roots->exponent_mask];
  const complex_vector root =
      complex_multiply(roots->tables->lane_factors[exponent % LANE_PERIOD],
                       (complex_vector){broadcast(power->re), broadcast(power->im)});
  real_vector *parts = roots->parts[entry];
  parts[0] = parts[4] = root.im;
  parts[1] = root.re;
  parts[2] = -root.im;
  parts[3] = -root.re;
  return root;
}

SBL_INLINE complex_vector recall_root(const quad_roots *roots, size_t entry, size_t vector) {
  const size_t quarter_turns = roots->exponents[entry] * reverse_bits(vector, QUAD) % 4;
  const real_vector *parts = roots->parts[entry] + quarter_turns;
  return (complex_vector){parts[1], parts[0]};
}

/* Entry 0 is never turned. */
SBL_INLINE void sum_band(complex_vector *sums, const complex_vector *key, quad_roots *roots,
                         size_t vector, size_t entry_count, size_t band_size) {
  SBL_UNROLL
  for (size_t i = 0; i < band_size; i++)
    sums[i] = key[i];
  for (size_t entry = 1; entry < entry_count; entry++) {
    const complex_vector root =
        vector == 0 ? find_root(roots, entry) : recall_root(roots, entry, vector);
    SBL_UNROLL
    for (size_t i = 0; i < band_size; i++)
      sums[i] = complex_multiply_add(sums[i], load_once(&key[entry * band_size + i]), root);
  }
}

/* The product at one vector of a quad. */
SBL_INLINE void multiply_vector(complex_vector *spectra, const complex_vector *key,
                                const key_layout *layout, quad_roots *roots, size_t vector,
                                size_t entry_count, size_t column_count) {
  const size_t band_rows = rows_in_band(column_count);
  const size_t band_size = band_rows * column_count;
  const size_t stride = row_stride(layout);
  complex_vector columns[MAX_COLUMNS] = {0};
  for (size_t row = 0; row < layout->row_count; row += band_rows, key += entry_count * band_size) {
    complex_vector sums[MAX_BAND];
    sum_band(sums, key, roots, vector, entry_count, band_size);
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
                                 const key_layout *layout, quad_range quads, size_t column_count) {
  for (size_t i = quads.first * QUAD; i < quads.end * QUAD; i++)
    multiply_vector(spectra + i, key + i * layout->vector_stride, layout, NULL, 0, 1, column_count);
}

SBL_INLINE void multiply_multibit(complex_vector *spectra, const complex_vector *key,
                                  const key_layout *layout, quad_range quads,
                                  const rotation_roots *tables, const rotations *turns,
                                  size_t count, size_t column_count) {
  const size_t quad_count = layout->vector_count / QUAD;
  const size_t lines_ahead =
      sbl_divide_up(layout->vector_stride * sizeof(complex_vector) / CACHE_LINE, count);
  quad_roots roots = {.tables = tables, .exponent_mask = 4 * layout->vector_count * LANES - 1};
  key += quads.first * QUAD * layout->vector_stride;
  for (size_t quad = quads.first; quad < quads.end; quad++, key += QUAD * layout->vector_stride) {
    const char *ahead = (const char *)(key + QUAD * layout->vector_stride);
    roots.point = 1 + 4 * reverse_bits(quad, quad_count);
    for (size_t item = 0; item < count; item++) {
      complex_vector *own = spectra + item * layout->row_count * row_stride(layout) + quad * QUAD;
      roots.exponents = turns[item].exponents;
      SBL_UNROLL
      for (size_t i = 0; i < QUAD; i++) {
        ahead = prefetch_lines(ahead, lines_ahead);
        multiply_vector(own + i, key + i * layout->vector_stride, layout, &roots, i,
                        layout->entry_count, column_count);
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
                                  const key_layout *layout, size_t step, quad_range quads) {
  WITH_COLUMN_COUNT(layout->column_count, multiply_classic, spectra, key_step(key, layout, step),
                    layout, quads);
}

void SBL_VARIANT(multibit_product)(complex_vector *spectra, const sable_bootstrap_key *key,
                                   const key_layout *layout, size_t step, quad_range quads,
                                   const rotations *turns, size_t count) {
  WITH_COLUMN_COUNT(layout->column_count, multiply_multibit, spectra, key_step(key, layout, step),
                    layout, quads, key_roots(key, layout), turns, count);
}
