/* What a cipher context holds in every mode: a key, a direction, and the way to run a call. */
#ifndef PROVIDER_CONTEXT_H
#define PROVIDER_CONTEXT_H

#include "answers.h"
#include "provider.h"
#include "streams.h"

typedef struct cipher_context {
  provider_state *provider;
  const cipher_algorithm *algorithm;
  sable_cipher_info info;
  sable_cipher *cipher;         /* NULL without a key */
  sable_stream *cpu_stream;     /* NULL until it is needed */
  pooled_stream *device_stream; /* likewise */
  uint8_t key[SABLE_CIPHER_MAX_KEY_SIZE];
  size_t key_size_in_use;
  size_t key_size; /* of the next key */
  bool encrypting;
} cipher_context;

static inline bool takes_whole_blocks(const sable_cipher_info *info) {
  return info->mode == SABLE_MODE_ECB || info->mode == SABLE_MODE_CBC;
}

static inline bool is_des(const cipher_algorithm *algorithm) {
  return algorithm->family == FAMILY_DES || algorithm->family == FAMILY_DES3;
}

/* Each mode's state has `size` bytes and begins with a cipher_context. */
void *context_create(provider_state *provider, const cipher_algorithm *algorithm, size_t size);
void *context_copy(const cipher_context *context, size_t size);
void context_free(cipher_context *context, size_t size);

/* A key that is refused leaves the context without one. */
bool context_set_key(cipher_context *context, const uint8_t *key, size_t key_size);
void context_drop_key(cipher_context *context);
bool context_has_key(const cipher_context *context);

/* The calls below need a key. They report failure in OpenSSL's error queue, as all here do. */
bool context_start(cipher_context *context, const uint8_t *iv, size_t iv_size);

/* sable_cipher_update, on the side where it pays, and counted. */
bool context_update(cipher_context *context, uint8_t *out, size_t *written, size_t out_size,
                    const uint8_t *in, size_t in_size);
bool context_finish(cipher_context *context, uint8_t *out, size_t *written, size_t out_size);

/* Up to 256 bytes from the operating system: OpenSSL's generator may itself be calling us. */
bool context_random(const cipher_context *context, uint8_t *bytes, size_t size);

/* Queues an error that names the cipher. Returns false. */
bool context_fail(const cipher_context *context, int reason, const char *message);

#endif
