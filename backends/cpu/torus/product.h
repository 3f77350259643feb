/* The external product, between the transforms. A ciphertext's spectra are a row of digits for
 * each row of the GGSW; the product replaces the first of them by its columns. */
#ifndef SBL_CPU_TORUS_PRODUCT_H
#define SBL_CPU_TORUS_PRODUCT_H

#include "cpu/torus/bootstrap_key.h"

/* Rows are padded so that those of a batch do not all fall in the same sets of the cache. */
static inline size_t row_stride(const key_layout *layout) {
  return layout->vector_count + QUAD;
}

/* The powers of X by which one ciphertext turns the entries of a multi-bit step. */
typedef struct rotations {
  uint32_t exponents[MAX_ENTRIES];
} rotations;

/* The frequencies that a call multiplies. Calls on ranges that lie apart may run side by side. */
typedef struct quad_range {
  size_t first;
  size_t end;
} quad_range;

static inline quad_range all_quads(const key_layout *layout) {
  return (quad_range){0, layout->vector_count / QUAD};
}

/* Multiplies one ciphertext's spectra by a classic step. */
void SBL_VARIANT(classic_product)(complex_vector *spectra, const sable_bootstrap_key *key,
                                  const key_layout *layout, size_t step, quad_range quads);

/* Multiplies each of `count` ciphertexts' spectra by its own sum of the step's turned entries. */
void SBL_VARIANT(multibit_product)(complex_vector *spectra, const sable_bootstrap_key *key,
                                   const key_layout *layout, size_t step, quad_range quads,
                                   const rotations *turns, size_t count);

#endif
