/* The life of a cipher and of its expanded keys. */
#include "cipher/cipher.h"

#include <string.h>
#include <unistd.h>

#include <openssl/evp.h>

#include "base/memory.h"
#include "base/status.h"
#include "device/device.h"

enum { DEFAULT_STAGING_SIZE = 8 << 20 };

static sable_status check_key_size(const sable_cipher_info *info, size_t key_size) {
  if (key_size >= info->min_key_size && key_size <= info->max_key_size)
    return SABLE_OK;
  if (info->min_key_size == info->max_key_size)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s takes a key of %zu bytes, not %zu", info->name,
                    info->key_size, key_size);
  return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s takes a key of %zu to %zu bytes, not %zu", info->name,
                  info->min_key_size, info->max_key_size, key_size);
}

static sable_status read_options(sable_cipher_options *options, const sable_cipher_options *given,
                                 const sable_cipher_info *info) {
  SBL_TRY(sbl_struct_read(options, sizeof *options, given));
  if ((unsigned)options->aes_variant > SABLE_AES_BITSLICED)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%d is no variant of AES", (int)options->aes_variant);
  const size_t sector_size = options->sector_size;
  if (sector_size && info->mode != SABLE_MODE_XTS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s has no sectors; only XTS takes a sector size",
                    info->name);
  if (sector_size && (sector_size < SBL_WIDE_BLOCK || sector_size > SABLE_CIPHER_MAX_SECTOR_SIZE))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a sector has 16 bytes to 16 MiB, not %zu bytes",
                    sector_size);
  if (options->staging_size == 0)
    options->staging_size = DEFAULT_STAGING_SIZE;
  return SABLE_OK;
}

sable_status sable_cipher_create(sable_cipher **cipher, const char *name, const void *key,
                                 size_t key_size, const sable_cipher_options *options) {
  SBL_REQUIRE(cipher);
  *cipher = NULL;
  SBL_REQUIRE(name);
  const sbl_algorithm *algorithm = NULL;
  sable_cipher_options checked;
  SBL_TRY(sbl_algorithm_find(&algorithm, name));
  SBL_TRY(check_key_size(&algorithm->info, key_size));
  SBL_REQUIRE(key);
  SBL_TRY(read_options(&checked, options, &algorithm->info));
  sable_cipher *made = sbl_secret_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->algorithm = algorithm;
  made->options = checked;
  made->key_size = key_size;
  memcpy(made->key, key, key_size);
  *cipher = made;
  return SABLE_OK;
}

sable_status sable_cipher_copy(sable_cipher **copy, const sable_cipher *cipher) {
  SBL_REQUIRE(copy);
  *copy = NULL;
  SBL_REQUIRE(cipher);
  *copy = sbl_secret_alloc(1, sizeof **copy);
  if (!*copy)
    return SABLE_ERROR_MEMORY;
  memcpy(*copy, cipher, offsetof(sable_cipher, cache));
  return SABLE_OK;
}

/* After a fork the stream and the device's memory are still the parent's, and must be left alone.
 */
static void drop_device_keys(sbl_key_cache *cache) {
  if (cache->stream && cache->process == getpid()) {
    for (size_t use = 0; use < SBL_USE_COUNT; use++)
      sbl_device_key_free(cache->stream, &cache->device_keys[use]);
    sbl_stream_release(cache->stream);
  }
  memset(cache->device_keys, 0, sizeof cache->device_keys);
  cache->stream = NULL;
}

void sable_cipher_free(sable_cipher *cipher) {
  if (!cipher)
    return;
  drop_device_keys(&cipher->cache);
  for (size_t use = 0; use < SBL_USE_COUNT; use++) {
    EVP_CIPHER_CTX_free(cipher->cache.contexts[use].evp);
    sbl_secret_free(cipher->cache.schedules[use]);
  }
  sbl_secret_free(cipher);
}

const sable_cipher_info *sable_cipher_info_of(const sable_cipher *cipher) {
  return cipher ? &cipher->algorithm->info : NULL;
}

void sable_cipher_set_padding(sable_cipher *cipher, bool padding) {
  if (cipher)
    cipher->options.no_padding = !padding;
}

sable_status sbl_check_direction(sable_cipher_direction direction) {
  if (direction != SABLE_ENCRYPT && direction != SABLE_DECRYPT)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the direction must be SABLE_ENCRYPT or SABLE_DECRYPT");
  return SABLE_OK;
}

static sable_status expand_key(sable_cipher *cipher, sbl_key_use use) {
  sbl_schedule *made = sbl_secret_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  const size_t size = cipher->key_size / (cipher->algorithm->info.mode == SABLE_MODE_XTS ? 2 : 1);
  const uint8_t *key = cipher->key + (use == SBL_USE_AUXILIARY ? size : 0);
  sbl_key_expansion *expand =
      sbl_algorithm_expansion(cipher->algorithm, cipher->options.aes_variant);
  const sable_status status = expand(made, key, size, use == SBL_USE_DECRYPT);
  if (status == SABLE_OK)
    cipher->cache.schedules[use] = made;
  else
    sbl_secret_free(made);
  return status;
}

sable_status sbl_cipher_schedule(sable_cipher *cipher, const sbl_schedule **schedule,
                                 sbl_key_use use) {
  if (!cipher->cache.schedules[use])
    SBL_TRY(expand_key(cipher, use));
  *schedule = cipher->cache.schedules[use];
  return SABLE_OK;
}

sable_status sbl_cipher_device_key(sable_stream *stream, sable_cipher *cipher,
                                   const sbl_device_key **key, sbl_key_use use) {
  sbl_key_cache *cache = &cipher->cache;
  if (cache->stream != stream) {
    drop_device_keys(cache);
    cache->stream = sbl_stream_retain(stream);
    cache->process = getpid();
  }
  if (!cache->device_keys[use].schedule) {
    const sbl_schedule *schedule = NULL;
    sbl_device_key made;
    SBL_TRY(sbl_cipher_schedule(cipher, &schedule, use));
    SBL_TRY(sbl_device_key_create(stream, &made, schedule));
    cache->device_keys[use] = made;
  }
  *key = &cache->device_keys[use];
  return SABLE_OK;
}
