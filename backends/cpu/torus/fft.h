/* The negacyclic FFT in the kernels' own order, in place on N/2 complex numbers.
 *
 * A polynomial is folded: number j is coefficient j plus i times coefficient j + N/2. A spectrum
 * is a run of quads, each four vectors. With z = exp(i pi / N) and reversal over log2(N/8) bits,
 * lane l of vector 0 of quad q is the value at z^(1 + 4 reverse(q * LANES + l)). Vectors 1, 2 and
 * 3 are the values at that point times -1, i and -i. */
#ifndef SBL_CPU_TORUS_FFT_H
#define SBL_CPU_TORUS_FFT_H

#include "cpu/torus/vector.h"

enum { QUAD = 4 };

/* Must have been called, on any thread, before a transform of that length. */
void SBL_VARIANT(fft_prepare)(size_t vector_count);

void SBL_VARIANT(fft_forward)(complex_vector *data, size_t vector_count);

/* Gives the polynomial times N/2. */
void SBL_VARIANT(fft_inverse)(complex_vector *data, size_t vector_count);

typedef struct unit_root {
  double re;
  double im;
} unit_root;

/* exp(2 pi i exponent / order), for an order that is a power of two from 4. */
unit_root SBL_VARIANT(root_of_unity)(size_t exponent, size_t order);

static inline size_t fft_vector_count(uint32_t polynomial_size) {
  return polynomial_size / 2 / LANES;
}

/* The index with its log2(count) bits reversed, for a count up to 2^16. */
static inline size_t reverse_bits(size_t index, size_t count) {
  index = (index & 0x5555) << 1 | (index >> 1 & 0x5555);
  index = (index & 0x3333) << 2 | (index >> 2 & 0x3333);
  index = (index & 0x0f0f) << 4 | (index >> 4 & 0x0f0f);
  index = (index & 0x00ff) << 8 | index >> 8;
  return index * count >> 16;
}

#endif
