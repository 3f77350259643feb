/* Stands in for a client of SEAL's, on the CPU: it makes keys, and decrypts what was saved. */
#ifndef TESTS_SEAL_CLIENT_H
#define TESTS_SEAL_CLIENT_H

#include "files.h"
#include "seal/context.h"
#include "support/check.h"

typedef struct client {
  sable_stream *stream;
  const sbl_seal_params *params;
  uint64_t *secret; /* in NTT form, modulo all primes */
  file params_file;
  sable_seal_context *context; /* from here on, what a server has */
  sable_seal_public_key *public_key;
  sable_seal_relin_keys *relin_keys; /* NULL without a special prime */
} client;

extern const sable_seal_options insecure;

/* BFV, or CKKS for a plain modulus of 0. The sizes of the primes end with 0. */
client client_create(uint32_t size, const int *prime_bits, uint64_t plain_modulus);

/* Also frees what was kept. */
void client_free(client *owner);

/* `generator` is that of the seeds, or 0 for none. A step of 0 is the key of element 2N - 1. */
file client_public_key(const client *owner, uint8_t generator);
file client_relin_keys(const client *owner, uint8_t generator);
file client_galois_keys(const client *owner, const int *steps, size_t count, uint8_t generator);
sable_seal_galois_keys *client_load_galois_keys(const client *owner, const int *steps,
                                                size_t count);

/* These give N values: BFV's slots, or without batching its coefficients; or N / 2 complex ones. */
void client_decrypt_file(const client *owner, void *values, const file *ciphertext);
void client_decrypt(const client *owner, void *values, const sable_seal_ciphertext *ciphertext);

file saved(const sable_seal_ciphertext *ciphertext, sable_seal_compression compression);

/* The result of a call on test_stream, which must succeed. It is kept until client_free. */
#define CIPHER(call, ...)                                                                          \
  (*(sable_seal_ciphertext **)keep_result(                                                         \
      sable_seal_##call(test_stream, &last_ciphertext, __VA_ARGS__), &last_ciphertext, __FILE__,   \
      __LINE__))
#define PLAIN(call, ...)                                                                           \
  (*(sable_seal_plaintext **)keep_result(                                                          \
      sable_seal_##call(test_stream, &last_plaintext, __VA_ARGS__), &last_plaintext, __FILE__,     \
      __LINE__))

#define assert_cipher_refused(status, words, call, ...)                                            \
  assert_refused(sable_seal_##call(test_stream, &last_ciphertext, __VA_ARGS__), status, words)
#define assert_plain_refused(status, words, call, ...)                                             \
  assert_refused(sable_seal_##call(test_stream, &last_plaintext, __VA_ARGS__), status, words)

extern sable_seal_ciphertext *last_ciphertext;
extern sable_seal_plaintext *last_plaintext;
void *keep_result(sable_status status, const void *last, const char *path, int line);

#endif
