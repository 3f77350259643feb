/* One set of CKKS keys at a time, and arrays that are freed with it. */
#ifndef TESTS_CKKS_RIG_H
#define TESTS_CKKS_RIG_H

#include <complex.h>
#include <math.h>

#include "sable/ckks.h"
#include "support/check.h"
#include "support/vectors.h"

enum { SMALL_SIZE = 1024, SMALL_SLOTS = SMALL_SIZE / 2 };

typedef struct ckks_rig {
  sable_rlwe_params params;
  const sable_rlwe_context *context;
  sable_secret_key *secret;
  sable_public_key *public_key;
  sable_server_key *server;
} ckks_rig;

extern ckks_rig rig;

/* These free what came before. Without options, the server key can do everything. */
void rig_open_params(const sable_rlwe_params *params, const sable_rlwe_key_options *options);
void rig_open(sable_ckks_needs needs, const sable_rlwe_key_options *options);

/* An insecure ring of SMALL_SIZE. */
void rig_open_small(sable_ckks_needs needs);

/* A cmocka teardown. */
int rig_close(void **state);

/* Places for outputs. */
sable_vectors **new_vectors(void);
sable_plaintexts **new_plaintexts(void);

/* The result of a call such as sable_vectors_add, which must succeed. */
#define APPLY(function, ...)                                                                       \
  keep_output(function(test_stream, &rig_output, __VA_ARGS__), __FILE__, __LINE__)
extern sable_vectors *rig_output;
sable_vectors *keep_output(sable_status status, const char *file, int line);

/* Uniform from -1 to 1, and within the unit circle. */
double random_real(void);
void random_slots(double complex *values, size_t count);

/* Complex slots. */
sable_plaintexts *encode_values(const double complex *values, size_t count,
                                sable_ckks_encoding encoding);
sable_vectors *encrypt_values(const double complex *values, size_t count,
                              sable_ckks_encoding encoding);

/* One value in a vector of two slots, both the same. */
sable_vectors *encrypt_number(double complex value, sable_ckks_encoding encoding);
#define DEFAULTS ((sable_ckks_encoding){0})

sable_ckks_bounds bounds_of(const sable_vectors *vectors);

/* Asserts that the first values are within the tracked bound, and gives the largest error. */
double plain_error(const sable_plaintexts *plain, const double complex *expected, size_t count);
double checked_error(const sable_vectors *vectors, const double complex *expected, size_t count);

/* The first slot is within the tracked bound, and within the tolerance too. */
#define assert_value(vectors, expected, tolerance)                                                 \
  assert_true(checked_error(vectors, &(double complex){expected}, 1) <= (tolerance))

/* Prints the bits in the worst slot after a product and a rotation, and asserts that they are 20.
 */
void check_precision_at_scale_40(uint32_t polynomial_size, uint32_t depth, uint32_t word_bits);

#endif
