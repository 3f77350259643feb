/* Exact products of public polynomials and a secret binary key, on a CPU stream. No branch or
 * address depends on the key. Spectra and scratch hold secrets, so the caller wipes them. */
#ifndef SBL_TFHE_GLWE_PRODUCT_H
#define SBL_TFHE_GLWE_PRODUCT_H

#include "sable/torus.h"

/* From the key's k polynomials, a coefficient in each byte, to kN doubles. */
sable_status sbl_key_transform(sable_stream *stream, double *spectra, const uint8_t *bits,
                               sable_glwe_shape shape);

typedef struct sbl_key_product {
  sable_glwe_shape shape;
  const double *key_spectra;
  const void *masks;  /* each of k polynomials */
  size_t mask_stride; /* in words */
  size_t count;
  void *scratch;
} sbl_key_product;

size_t sbl_key_product_scratch_size(sable_glwe_shape shape, size_t count);

/* Adds <mask i, key> to polynomial i of `sums`. Only the low `word_bits` bits are meaningful. */
sable_status sbl_key_product_add(sable_stream *stream, uint64_t *sums, const sbl_key_product *job);

#endif
