/* GLWE encryption on the host, on all cores. No branch or address depends on the key, the noise or
 * the plaintexts. */
#ifndef SBL_TFHE_GLWE_SECRET_H
#define SBL_TFHE_GLWE_SECRET_H

#include "sable/tfhe.h"

typedef struct sbl_glwe_secret {
  uint32_t word_bits;
  uint32_t dimension;
  uint32_t polynomial_size;
  sable_tfhe_noise noise;
  const uint8_t *bits; /* `dimension` polynomials, a coefficient in each byte */
} sbl_glwe_secret;

/* Adds plaintext number `index` to a polynomial. */
typedef void sbl_polynomial_source(uint64_t *polynomial, const void *context, size_t index);

/* Draws a seed, and writes the bodies of `count` ciphertexts whose masks it stands for. */
sable_status sbl_glwe_encrypt_seeded(sable_seed *seed, void *bodies, const sbl_glwe_secret *secret,
                                     sbl_polynomial_source *add_plaintext, const void *context,
                                     size_t count);

/* Allocates the spectra of a key, which the caller frees with sbl_secret_free in any case. */
sable_status sbl_glwe_secret_spectra(double **spectra, const uint8_t *bits, sable_glwe_shape shape);

/* Whole ciphertexts from their bodies and masks `first`, `first` + 1, ..., on a CPU stream. */
sable_status sbl_glwe_expand(sable_stream *stream, void *ciphertexts, const void *bodies,
                             const sable_seed *seed, size_t first, sable_glwe_shape shape,
                             size_t count);

#endif
