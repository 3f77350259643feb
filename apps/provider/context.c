#include "context.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include <openssl/crypto.h>

#include "route.h"

void *context_create(provider_state *provider, const cipher_algorithm *algorithm, size_t size) {
  if (*provider->settings.fault) {
    provider_fail(provider, PROV_R_INVALID_DATA, "sable: %s", provider->settings.fault);
    return NULL;
  }
  sable_cipher_info info;
  if (!provider_check(provider, PROV_R_NOT_SUPPORTED, algorithm_describe(&info, algorithm)))
    return NULL;
  cipher_context *context = OPENSSL_zalloc(size);
  if (context)
    *context = (cipher_context){
        .provider = provider, .algorithm = algorithm, .info = info, .key_size = info.key_size};
  return context;
}

void *context_copy(const cipher_context *context, size_t size) {
  cipher_context *copy = OPENSSL_memdup(context, size);
  if (!copy)
    return NULL;
  copy->cipher = NULL;
  copy->cpu_stream = NULL;
  copy->device_stream = NULL;
  if (context->cipher && !provider_check(context->provider, PROV_R_CIPHER_OPERATION_FAILED,
                                         sable_cipher_copy(&copy->cipher, context->cipher))) {
    context_free(copy, size);
    return NULL;
  }
  return copy;
}

void context_free(cipher_context *context, size_t size) {
  if (!context)
    return;
  context_drop_key(context);
  streams_leave(context->device_stream);
  sable_stream_free(context->cpu_stream);
  OPENSSL_clear_free(context, size);
}

bool context_fail(const cipher_context *context, int reason, const char *message) {
  return provider_fail(context->provider, reason, "sable: %s: %s", context->algorithm->name,
                       message);
}

/* The device's copy is wiped through the stream. */
void context_drop_key(cipher_context *context) {
  (void)streams_lock(context->device_stream);
  sable_cipher_free(context->cipher);
  streams_unlock(context->device_stream);
  context->cipher = NULL;
  OPENSSL_cleanse(context->key, sizeof context->key);
}

bool context_set_key(cipher_context *context, const uint8_t *key, size_t key_size) {
  const sable_cipher_options options = {.struct_size = sizeof options,
                                        .staging_size = context->provider->settings.buffer_size};
  /* Many programs give the key again with each IV; its expanded forms then stay. */
  if (context->cipher && key_size == context->key_size_in_use &&
      CRYPTO_memcmp(key, context->key, key_size) == 0) {
    context->key_size = key_size;
    return true;
  }
  context_drop_key(context);
  if (key_size < context->info.min_key_size || key_size > context->info.max_key_size)
    return provider_fail(context->provider, PROV_R_INVALID_KEY_LENGTH,
                         "sable: %s takes a key of %zu to %zu bytes, not %zu",
                         context->algorithm->name, context->info.min_key_size,
                         context->info.max_key_size, key_size);
  context->key_size = context->key_size_in_use = key_size;
  /* Two-key 3DES takes its first key again as the third. */
  const size_t whole_size = context->algorithm->family == FAMILY_DES3 ? 24 : key_size;
  memcpy(context->key, key, key_size);
  memcpy(context->key + key_size, key, whole_size - key_size);
  const sable_status status =
      sable_cipher_create(&context->cipher, context->info.name, context->key, whole_size, &options);
  return provider_check(context->provider, PROV_R_KEY_SETUP_FAILED, status);
}

bool context_has_key(const cipher_context *context) {
  return context->cipher || context_fail(context, PROV_R_NO_KEY_SET, "give a key first");
}

bool context_start(cipher_context *context, const uint8_t *iv, size_t iv_size) {
  const sable_cipher_direction direction = context->encrypting ? SABLE_ENCRYPT : SABLE_DECRYPT;
  return provider_check(
      context->provider, PROV_R_CIPHER_OPERATION_FAILED,
      sable_cipher_start(context->cipher, direction, iv_size ? iv : NULL, iv_size));
}

static bool open_cpu_stream(cipher_context *context) {
  return context->cpu_stream || provider_check(context->provider, PROV_R_CIPHER_OPERATION_FAILED,
                                               sable_stream_open(&context->cpu_stream, "cpu"));
}

/* 0 unless timing is on. */
static uint64_t clock_nanoseconds(const provider_state *provider) {
  struct timespec now = {0};
  if (provider->settings.timing)
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void count_call(const cipher_context *context, work_side side, size_t size, uint64_t start) {
  provider_state *provider = context->provider;
  work_meter *meter = &provider->meters[context->algorithm - algorithms][side];
  meter->calls++;
  meter->bytes += size;
  if (provider->settings.timing)
    meter->nanoseconds += clock_nanoseconds(provider) - start;
}

bool context_update(cipher_context *context, uint8_t *out, size_t *written, size_t out_size,
                    const uint8_t *in, size_t in_size) {
  provider_state *provider = context->provider;
  *written = 0;
  if (in_size == 0)
    return true;
  if (out_size < sable_cipher_update_size(context->cipher, in_size))
    return context_fail(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL, "the output does not fit");

  const uint64_t start = clock_nanoseconds(provider);
  work_side side = SIDE_CPU;
  if (!route_call(context, &side, in_size) || (side == SIDE_CPU && !open_cpu_stream(context)))
    return false;
  pooled_stream *turn = side == SIDE_DEVICE ? context->device_stream : NULL;
  const sable_status status = sable_cipher_update(
      turn ? streams_lock(turn) : context->cpu_stream, context->cipher,
      sable_host_buffer(out, out ? out_size : 0), written, sable_host_buffer(in, in_size));
  streams_unlock(turn);
  if (status == SABLE_OK)
    count_call(context, side, in_size, start);
  return provider_check(provider, PROV_R_CIPHER_OPERATION_FAILED, status);
}

bool context_finish(cipher_context *context, uint8_t *out, size_t *written, size_t out_size) {
  if (!open_cpu_stream(context))
    return false;
  const sable_status status = sable_cipher_finish(
      context->cpu_stream, context->cipher, sable_host_buffer(out, out ? out_size : 0), written);
  const int data_reason =
      context->encrypting ? PROV_R_WRONG_FINAL_BLOCK_LENGTH : PROV_R_BAD_DECRYPT;
  return provider_check(context->provider,
                        status == SABLE_ERROR_DATA ? data_reason : PROV_R_CIPHER_OPERATION_FAILED,
                        status);
}

bool context_random(const cipher_context *context, uint8_t *bytes, size_t size) {
  return getentropy(bytes, size) == 0 ||
         context_fail(context, PROV_R_FAILED_TO_GENERATE_KEY, "the system gave no random bytes");
}
