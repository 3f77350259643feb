/* The provider, loaded afresh for each test, beside OpenSSL's own ciphers to compare it with. */
#ifndef TESTS_PROVIDER_FIXTURE_H
#define TESTS_PROVIDER_FIXTURE_H

#include <stdbool.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/proverr.h>
#include <openssl/provider.h>

#include "support/check.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define assert_done(call) assert_true(succeeded((call) > 0))

/* The call fails, and OpenSSL's error queue holds these words. */
#define assert_fails(call, words) assert_true(failed_with((call) <= 0, words))

bool succeeded(bool success);
bool failed_with(bool failure, const char *words);

enum { CIPHER_COUNT = 35, TAG_SIZE = 16, MAX_MESSAGE = 1500, ROOM = MAX_MESSAGE + 64 };
extern const char *const cipher_names[CIPHER_COUNT];

typedef struct test_fixture {
  char module_folder[4096];
  const char *device;
  bool forced;             /* the threshold is 0, and not its default */
  OSSL_LIB_CTX *reference; /* the default and legacy providers */
  OSSL_LIB_CTX *library;   /* ours alone */
  OSSL_PROVIDER *provider;
  uint8_t key[80]; /* these three are random, and new for each test */
  uint8_t iv[300];
  uint8_t text[ROOM];
} test_fixture;
extern test_fixture fixture;

/* Replaces the provider by one with these lines in its section. Returns whether it loaded. */
__attribute__((format(printf, 1, 2))) bool load_provider(const char *format, ...);
void unload_provider(void);
bool has_gpu(void);

typedef struct work_done {
  uint64_t cpu_calls, cpu_bytes, device_calls, device_bytes;
} work_done;

/* The counters' growth since this was last called. */
work_done take_work(void);

/* Since then, exactly these bytes were processed, all on that side. */
#define assert_work(on_device, bytes) assert_true(work_was(on_device, bytes))
bool work_was(bool on_device, uint64_t bytes);

/* Where short calls on this context belong. */
bool belongs_on_device(const EVP_CIPHER_CTX *context);

/* Key and IV may be NULL. */
EVP_CIPHER_CTX *open_context(OSSL_LIB_CTX *library, const char *name, bool encrypting,
                             const uint8_t *key, const uint8_t *iv);

/* With the fixture's key and IV. */
EVP_CIPHER_CTX *open_ours(const char *name, bool encrypting);
EVP_CIPHER_CTX *open_theirs(const char *name, bool encrypting);

/* Each returns the bytes written. */
size_t update(EVP_CIPHER_CTX *context, uint8_t *out, const uint8_t *in, size_t size);
size_t finish(EVP_CIPHER_CTX *context, uint8_t *out);

/* The padded encryption under the fixture's key and IV, by OpenSSL or, for IDEA, libgcrypt. */
size_t expected_ciphertext(const char *name, uint8_t *out, const uint8_t *in, size_t size);

/* Gives both the same random bytes; their outputs agree, and the right side did our work. */
void update_both(EVP_CIPHER_CTX *ours, EVP_CIPHER_CTX *theirs, size_t size);

/* Frees two contexts. */
void close_both(EVP_CIPHER_CTX *ours, EVP_CIPHER_CTX *theirs);

#endif
