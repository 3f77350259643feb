/* CKKS: approximate arithmetic on vectors of real or complex numbers. This header chooses
 * parameters, and turns values into plaintexts and back; sable/rlwe.h makes the keys, and
 * sable/vector.h encrypts and computes, by the rules that it states for arrays.
 *
 * Each array carries a bound on its magnitudes and one on the error in its worst slot. Both are
 * stored in the clear, so they follow from what was declared and never from encrypted values. A
 * call whose result might not fit the modulus of its level is SABLE_ERROR_NOISE, and so is a
 * product at level 0.
 *
 * A decryption reveals the secret key to whoever also has the ciphertext. For a result that others
 * will see, use sable_ckks_decrypt_for_sharing. docs/ckks.md has the details. */
#ifndef SABLE_CKKS_H
#define SABLE_CKKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/vector.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Parameters. A precision of b bits means that noise moves no slot by more than 2^-b. ---- */

/* How well shared decryptions hide the key. Zeros give the defaults. */
typedef struct sable_ckks_sharing {
  size_t struct_size;        /* set it to sizeof(sable_ckks_sharing) */
  uint32_t statistical_bits; /* from 30 to 128; by default 64 */
  uint64_t vector_count;     /* how many vectors are ever shared under one key; by default 1,024 */
} sable_ckks_sharing;

/* The parameters will do for inputs of `magnitude` that are squared and rotated `depth` times, and
 * then for a sum of `term_count` such values. Zeros give the defaults. */
typedef struct sable_ckks_needs {
  size_t struct_size;      /* set it to sizeof(sable_ckks_needs) */
  uint32_t depth;          /* products in a row, by vectors, plaintexts or real constants */
  uint32_t precision_bits; /* of results; by default 20 */
  double magnitude;        /* no input is larger; by default 1 */
  double result_magnitude; /* the room for results; by default the worst case, or more if free */
  bool stays_small;        /* promises that no value ever passes `result_magnitude`, as if
                              sable_ckks_assume_magnitude followed every call */
  uint64_t term_count;     /* by default 1; a sum of n slots has n terms */
  uint32_t slot_count;     /* the fewest slots that a vector must have */
  const sable_ckks_sharing *sharing; /* if not NULL, the precision is what sharing leaves */

  /* For experts. */
  uint32_t scale_bits;      /* from 20 to 400; takes the place of `precision_bits` */
  uint32_t polynomial_size; /* by default the smallest that is secure */
  uint32_t word_bits;       /* by default 32 */
  uint32_t digit_size;      /* by default for the fewest digits that are secure */
  bool allow_insecure;      /* for a `polynomial_size` that is too small */
} sable_ckks_needs;

/* The smallest parameters with 128-bit security; set `params->struct_size` first. If there are
 * none, it is SABLE_ERROR_INSECURE. */
sable_status sable_ckks_params_choose(sable_rlwe_params *params, const sable_ckks_needs *needs);

/* What CKKS adds to sable_rlwe_params. */
typedef struct sable_ckks_settings {
  size_t struct_size; /* set it to sizeof(sable_ckks_settings) */
  double magnitude;   /* of inputs, unless their encoding says other */
  double promise;     /* that no value ever passes this magnitude; 0 for none */
  /* The scale of each level: encoders use it, and what drops to the level takes it. */
  double scales[SABLE_RLWE_MAX_LEVELS];
  /* So many of the last levels are for the inside of a bootstrap. The top level lies below them. */
  uint32_t reserved_levels;
} sable_ckks_settings;

/* Completes parameters whose primes and levels were set by hand. Levels may have unrelated scales.
 * Above level 0, a scale of 0 becomes the one whose square rescales to the scale below. */
sable_status sable_ckks_params_complete(sable_rlwe_params *params,
                                        const sable_ckks_settings *settings);

sable_status sable_ckks_settings_of(sable_ckks_settings *settings, const sable_rlwe_params *params);

/* ---- Values ---- */

typedef enum sable_ckks_packing {
  SABLE_CKKS_REAL = 0,
  SABLE_CKKS_COMPLEX = 1,     /* a value is two doubles, the real part first */
  SABLE_CKKS_COEFFICIENTS = 2 /* N reals; a product is that of polynomials modulo X^N + 1 */
} sable_ckks_packing;

/* Zeros, or NULL in its place, give the defaults. */
typedef struct sable_ckks_encoding {
  size_t struct_size; /* set it to sizeof(sable_ckks_encoding) */
  sable_ckks_packing packing;
  /* A power of two, by default N / 2. Rotations and sums go round these slots. Paired with a vector
   * of more slots, a vector repeats to that length, so one slot is a constant; with the slot
   * generator 3 it must be real. Coefficients pair only with coefficients. */
  uint32_t slot_count;
  size_t values_per_vector; /* by default as many as fit; the other slots are 0 */
  double magnitude;         /* no value is larger; by default that of the parameters */
  uint32_t levels_down;     /* from the top level */
  double scale;             /* by default the level's */
} sable_ckks_encoding;

/* Encodes `count` values from host memory into as many vectors as they fill, and has read them when
 * it returns. NaN, infinity and a value beyond the magnitude are SABLE_ERROR_DATA, with a
 * message that names the slot. */
sable_status sable_ckks_encode(sable_stream *stream, sable_plaintexts **out,
                               const sable_rlwe_context *context, const double *values,
                               size_t count, const sable_ckks_encoding *encoding);

/* Waits for the stream, and gives the first `count` values. Of `encoding` it reads `packing` and
 * `values_per_vector` only; real values drop the imaginary parts. A decrypted value beyond its
 * tracked magnitude shows a broken promise or a changed ciphertext: that is SABLE_ERROR_NOISE, and
 * the values are cleared. */
sable_status sable_ckks_decode(sable_stream *stream, double *values, size_t count,
                               const sable_plaintexts *in, const sable_ckks_encoding *encoding);

/* ---- The same constant in every slot ---- */

sable_status sable_ckks_add_clear(sable_stream *stream, sable_vectors **out,
                                  const sable_vectors *in, double real, double imaginary);

/* Uses a level, unless both parts are integers. */
sable_status sable_ckks_multiply_clear(sable_stream *stream, sable_vectors **out,
                                       const sable_vectors *in, double real, double imaginary);

/* ---- Bounds ---- */

/* They hold for every slot of every vector. A value is off by at most `noise` + `rounding`, but for
 * a chance of 2^-128 for each vector and each step that led to it. */
typedef struct sable_ckks_bounds {
  size_t struct_size; /* set it to sizeof(sable_ckks_bounds) */
  double scale;
  double magnitude; /* of the exact values */
  double noise;     /* from encoding, encryption, rescaling and key switching */
  double rounding;  /* of doubles and factors: a share of the magnitude, whatever the key */
} sable_ckks_bounds;

sable_status sable_ckks_vectors_bounds(sable_ckks_bounds *bounds, const sable_vectors *vectors);
sable_status sable_ckks_plaintexts_bounds(sable_ckks_bounds *bounds,
                                          const sable_plaintexts *plaintexts);

/* The same vectors, with your promise that no value is larger. If it is false, later bounds are
 * too, and results may wrap round the modulus; decoding notices nearly all that do. */
sable_status sable_ckks_assume_magnitude(sable_stream *stream, sable_vectors **out,
                                         const sable_vectors *in, double magnitude);

/* ---- Results that others will see. `sharing` may be NULL, for the defaults. ---- */

/* Decrypts, and floods the noise with a Gaussian (ePrint 2022/816). If that would leave fewer than
 * `precision_bits`, which may be negative, it is SABLE_ERROR_NOISE. It trusts the array's bounds,
 * and so the server that computed it. The library does not count what has been shared. */
sable_status sable_ckks_decrypt_for_sharing(sable_stream *stream, sable_plaintexts **out,
                                            const sable_secret_key *key, const sable_vectors *in,
                                            double precision_bits,
                                            const sable_ckks_sharing *sharing);

/* The precision that such a decryption would leave. */
sable_status sable_ckks_shared_precision(double *precision_bits, const sable_vectors *in,
                                         const sable_ckks_sharing *sharing);

#ifdef __cplusplus
}
#endif
#endif
