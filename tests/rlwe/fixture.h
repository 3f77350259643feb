/* Small, insecure BFV keys. The scheme is exact, so every slot of a result can be compared. */
#ifndef TESTS_RLWE_FIXTURE_H
#define TESTS_RLWE_FIXTURE_H

#include "sable/bfv.h"
#include "support/check.h"
#include "support/vectors.h"

enum { SLOTS = 1024, ROW = SLOTS / 2 };

/* Two plaintext primes, so that every vector has two lanes. */
#define PLAIN_MODULUS (INT64_C(12289) * 40961)

typedef struct key_set {
  sable_secret_key *secret;
  sable_public_key *public_key;
  sable_server_key *server;
} key_set;

/* N, the largest primes of `prime_bits` as Q, and one level. */
sable_rlwe_params modulus_of(uint32_t polynomial_size, uint32_t prime_bits, uint32_t prime_count);

/* Q has five primes, in digits of 2, 2 and 1. */
sable_rlwe_params small_params(uint32_t word_bits);

key_set key_set_generate(const sable_rlwe_params *params, sable_rlwe_key_options options);
void key_set_free(key_set keys);

/* Values from -1000 to 1000 for `count` vectors. */
void fill_values(int64_t *values, size_t count);

/* `free_arrays`, a teardown, frees the arrays that these give. */
sable_plaintexts *encoded(const sable_secret_key *key, const int64_t *values, size_t count);
sable_vectors *encrypted(const sable_secret_key *key, const int64_t *values, size_t count);
int free_arrays(void **state);

/* The result of sable_vectors_NAME on the test's stream, which `free_arrays` frees too. */
#define RESULT(name, ...)                                                                          \
  kept(sable_vectors_##name(test_stream, &latest_result, __VA_ARGS__), __FILE__, __LINE__)
extern sable_vectors *latest_result;
sable_vectors *kept(sable_status status, const char *file, int line);

/* The array has `count` vectors, whose slots are these values modulo T. */
#define expect_slots(key, vectors, values, count)                                                  \
  expect_slots_at(key, vectors, values, count, __LINE__)
void expect_slots_at(const sable_secret_key *key, const sable_vectors *vectors,
                     const int64_t *values, size_t count, int line);

#endif
