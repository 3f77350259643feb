/* The steps of TFHE as sable/torus.h defines them: slow, exact, and sharing no code with the
 * library. A fraction is a word in the top bits of a uint64_t, so one reference serves both word
 * sizes. */
#ifndef TESTS_TORUS_REFERENCE_H
#define TESTS_TORUS_REFERENCE_H

#include "sable/torus.h"

typedef uint64_t fraction;

enum { MAX_LEVEL_COUNT = 63 };

/* The smallest fraction that has this many bits. */
static inline fraction unit(uint32_t bits) {
  return (fraction)1 << (64 - bits);
}

/* The weight of the level that a key stores at this position. */
static inline fraction level_weight(sable_decomposition decomposition, uint32_t position) {
  return unit(decomposition.base_log * (decomposition.level_count - position));
}

/* Rounds half up to this many bits. */
fraction reference_round(fraction word, uint32_t bits);

/* The digits, least significant first. */
void reference_decompose(int64_t *digits, fraction word, sable_decomposition decomposition);

void reference_mask(fraction *mask, size_t word_count, uint32_t word_bits, const sable_seed *seed,
                    uint64_t number);

/* out -= the sum of digit * row, for the digits of `word_count` words and rows of `row_words`. */
void reference_subtract_rows(fraction *out, const fraction *in, size_t word_count,
                             const fraction *rows, size_t row_words,
                             sable_decomposition decomposition);

void reference_keyswitch(fraction *out, const fraction *in, const fraction *key,
                         const sable_keyswitch_shape *shape);

/* The body after a modulus switch to this many bits. */
fraction reference_switched_body(const fraction *lwe, sable_lwe_shape shape, uint32_t bits,
                                 bool centred);

/* The body less <mask, secret>. */
fraction reference_phase(const fraction *lwe, const uint64_t *secret, size_t dimension);

/* ---- Polynomials modulo X^size + 1 ---- */

/* sum += factor * X^power * polynomial, for any power. */
void reference_add_turned(fraction *sum, const fraction *polynomial, uint64_t factor, size_t power,
                          size_t size);

/* sum += left * right, by the schoolbook method. */
void reference_add_product(fraction *sum, const fraction *left, const uint64_t *right, size_t size);

/* ---- GLWE ciphertexts ---- */

static inline size_t glwe_words(sable_glwe_shape shape) {
  return ((size_t)shape.glwe_dimension + 1) * shape.polynomial_size;
}

static inline size_t sample_words(sable_glwe_shape shape) {
  return (size_t)shape.glwe_dimension * shape.polynomial_size + 1;
}

static inline size_t ggsw_words(sable_ggsw_shape shape) {
  return glwe_words(shape.glwe) * (shape.glwe.glwe_dimension + 1) * shape.decomposition.level_count;
}

/* sum += factor * X^power * polynomials, for a list of them. */
void reference_add_all_turned(fraction *sum, const fraction *polynomials, size_t word_count,
                              uint64_t factor, size_t power, size_t size);

/* sum += ggsw ⊡ glwe, by schoolbook products. */
void reference_add_external_product(fraction *sum, const fraction *ggsw, const fraction *glwe,
                                    sable_ggsw_shape shape);

void reference_extract(fraction *lwe, const fraction *glwe, size_t coefficient,
                       sable_glwe_shape shape);

/* ---- The bootstrap ---- */

/* What a blind rotation is applied to. */
typedef struct rotation_input {
  const fraction *lwe;
  uint32_t input_bits;
  bool centred;
  uint32_t interleave_log;
} rotation_input;

/* Gives the accumulator, a GLWE ciphertext. */
void reference_blind_rotate(fraction *accumulator, const fraction *table, rotation_input input,
                            const fraction *key, const sable_bootstrap_shape *shape);

/* The power of X that turns the table, as one who knows the input's secret finds it. */
size_t reference_rotation(rotation_input input, const uint64_t *secret,
                          const sable_bootstrap_shape *shape);

#endif
