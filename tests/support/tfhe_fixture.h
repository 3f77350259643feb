/* Keys, values and exact phases for all tests that use TFHE. */
#ifndef TESTS_SUPPORT_TFHE_FIXTURE_H
#define TESTS_SUPPORT_TFHE_FIXTURE_H

#include "sable/tfhe.h"
#include "support/check.h"

typedef struct key_pair {
  sable_secret_key *secret;
  sable_server_key *server;
} key_pair;

/* Two pairs of the "insecure-test" set, for a cmocka group. */
extern key_pair keys;
extern key_pair other_keys;
int keys_set_up(void **state);
int keys_tear_down(void **state);

sable_tfhe_params named_params(const char *name);
sable_tfhe_params_info params_info(const sable_tfhe_params *params);

/* A small set with 32-bit words, Gaussian noise and the classic bootstrap. */
sable_tfhe_params narrow_params(void);

key_pair key_pair_generate(const sable_tfhe_params *params);
void key_pair_free(key_pair pair);

/* Saves the keys, frees them and loads them again. */
key_pair key_pair_through_files(key_pair pair);

/* Values below `limit`. The caller frees them with test_free. */
uint32_t *random_values(size_t count, uint32_t limit);

sable_tfhe_blocks *encrypted(const sable_secret_key *key, const uint32_t *values, size_t count);

/* Checks all of an array's values, and frees it. */
void expect_values(sable_tfhe_blocks *blocks, const sable_secret_key *key, const uint32_t *values,
                   size_t count);

/* Word `index`, moved to the top of 64 bits. */
uint64_t top_word(const void *words, size_t index, uint32_t word_bits);

/* The phases of ciphertexts on the test's device, in the top of 64 bits. Freed with test_free. */
uint64_t *read_phases(sable_buffer ciphertexts, sable_lwe_shape shape, const uint8_t *bits,
                      size_t count);

#endif
