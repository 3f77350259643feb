/* Secrets and noiseless keys for the tests that decrypt.
 *
 * Each polynomial of the GLWE secret is a Golay sequence, which suits a test better than random
 * bits do: every coefficient is 1 or -1, so no wrong mask word goes unseen, and an exact product
 * with it takes N log N additions, so that the largest N can be tested. */
#ifndef TESTS_TORUS_SECRET_H
#define TESTS_TORUS_SECRET_H

#include "reference.h"

typedef struct test_secret {
  sable_bootstrap_shape shape;
  uint64_t *input_bits;
  uint64_t *coefficients; /* of the GLWE secret, which are also the output's LWE secret */
  uint64_t signs[4];      /* pick each polynomial's Golay sequence */
} test_secret;

test_secret secret_create(const sable_bootstrap_shape *shape);
void secret_free(test_secret *secret);

/* The body of a GLWE ciphertext less <masks, secret>. */
void secret_glwe_phase(fraction *phase, const fraction *glwe, const test_secret *secret);

/* A bootstrap key of `*count` whole GLWE ciphertexts, whose masks come from the seed. */
fraction *secret_bootstrap_key(size_t *count, const test_secret *secret, const sable_seed *seed);

/* Eight standard deviations of the difference between two results of all the shape's steps. The
 * keys have no noise, which leaves the rounding to digits, the rounding to words, and the FFT's
 * error. */
fraction phase_tolerance(const sable_bootstrap_shape *shape);

/* sum += factor * polynomial * (polynomial `row` of the secret), exactly. */
void secret_add_product(fraction *sum, const fraction *polynomial, uint64_t factor,
                        const test_secret *secret, size_t row);

/* Sets the body of a GLWE ciphertext, whose masks are set, so that it encrypts 0. */
void secret_encrypt_zero(fraction *glwe, const test_secret *secret);

#endif
