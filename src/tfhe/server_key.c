/* A server key's life, and its copies on devices. */
#include "tfhe/server_key.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/status.h"
#include "torus/torus.h"

/* Each copy has its own lock, so that several devices can be prepared at once. */
typedef struct device_copy {
  struct device_copy *next;
  const sable_device *device;
  pthread_mutex_t lock;
  sable_keyswitch_key *keyswitch;
  sable_bootstrap_key *bootstrap;
} device_copy;

typedef struct sbl_device_cache {
  pthread_mutex_t lock;
  device_copy *copies;
} device_cache;

/* Finds or adds the device's entry, which may still be empty. */
static device_copy *find_copy(device_cache *cache, const sable_device *device) {
  pthread_mutex_lock(&cache->lock);
  device_copy *copy = cache->copies;
  while (copy && copy->device != device)
    copy = copy->next;
  if (!copy) {
    copy = sbl_alloc(1, sizeof *copy);
    if (copy) {
      *copy = (device_copy){cache->copies, device, PTHREAD_MUTEX_INITIALIZER, NULL, NULL};
      cache->copies = copy;
    }
  }
  pthread_mutex_unlock(&cache->lock);
  return copy;
}

static sable_status complete_copy(sable_stream *stream, device_copy *copy,
                                  const sbl_tfhe_server_key *key) {
  const sbl_seeded_part *part = &key->parts[SBL_TFHE_KEYSWITCH_PART];
  if (!copy->keyswitch)
    SBL_TRY(sable_keyswitch_key_create(stream, &copy->keyswitch, &key->set.keyswitch, &part->seed,
                                       part->bodies, part->size));
  part = &key->parts[SBL_TFHE_BOOTSTRAP_PART];
  if (!copy->bootstrap)
    SBL_TRY(sable_bootstrap_key_create(stream, &copy->bootstrap, &key->set.bootstrap, &part->seed,
                                       part->bodies, part->size));
  return SABLE_OK;
}

static sable_status prepared_copy(sable_stream *stream, const device_copy **prepared,
                                  const sbl_tfhe_server_key *key) {
  device_copy *copy = find_copy(key->cache, sable_stream_device(stream));
  if (!copy)
    return SABLE_ERROR_MEMORY;
  pthread_mutex_lock(&copy->lock);
  const sable_status status = complete_copy(stream, copy, key);
  pthread_mutex_unlock(&copy->lock);
  *prepared = copy;
  return status;
}

static sable_status prepare_key(sable_stream *stream, const sbl_key *common) {
  const device_copy *copy = NULL;
  return prepared_copy(stream, &copy, (const sbl_tfhe_server_key *)common);
}

static void free_cache(device_cache *cache) {
  if (!cache)
    return;
  while (cache->copies) {
    device_copy *copy = cache->copies;
    cache->copies = copy->next;
    sable_keyswitch_key_free(copy->keyswitch);
    sable_bootstrap_key_free(copy->bootstrap);
    pthread_mutex_destroy(&copy->lock);
    sbl_free(copy);
  }
  pthread_mutex_destroy(&cache->lock);
  sbl_free(cache);
}

static void free_key(sbl_key *common) {
  sbl_tfhe_server_key *key = (sbl_tfhe_server_key *)common;
  free_cache(key->cache);
  for (size_t part = 0; part < SBL_TFHE_PART_COUNT; part++)
    sbl_free(key->parts[part].bodies);
  sbl_free(key);
}

static const sbl_key_operations operations = {.kind = SABLE_FILE_SERVER_KEY,
                                              .write = sbl_tfhe_server_key_write,
                                              .prepare = prepare_key,
                                              .free = free_key};

size_t sbl_tfhe_part_size(const sbl_tfhe_set *set, sbl_tfhe_part part) {
  return part == SBL_TFHE_KEYSWITCH_PART ? sbl_keyswitch_raw_size(&set->keyswitch, true)
                                         : sbl_bootstrap_raw_size(&set->bootstrap, true);
}

static sable_status allocate_parts(sbl_tfhe_server_key *key) {
  key->cache = sbl_alloc(1, sizeof *key->cache);
  if (!key->cache)
    return SABLE_ERROR_MEMORY;
  *key->cache = (device_cache){PTHREAD_MUTEX_INITIALIZER, NULL};
  for (sbl_tfhe_part part = 0; part < SBL_TFHE_PART_COUNT; part++) {
    key->parts[part].size = sbl_tfhe_part_size(&key->set, part);
    key->parts[part].bodies = sbl_alloc_aligned(key->parts[part].size);
    if (!key->parts[part].bodies)
      return SABLE_ERROR_MEMORY;
  }
  return SABLE_OK;
}

sable_status sbl_tfhe_server_key_create(sable_server_key **handle, const sbl_owner *owner,
                                        const sbl_tfhe_set *set, sbl_tfhe_part_filler *fill,
                                        const void *source) {
  sbl_tfhe_server_key *key = sbl_alloc(1, sizeof *key);
  if (!key)
    return SABLE_ERROR_MEMORY;
  key->handle.common = (sbl_key){&operations, *owner};
  key->set = *set;
  sable_status status = allocate_parts(key);
  if (status == SABLE_OK)
    status = fill(key, source);
  if (status == SABLE_OK)
    *handle = &key->handle;
  else
    free_key(&key->handle.common);
  return status;
}

sable_status sbl_tfhe_server_key_set(const sbl_tfhe_set **set, const sable_server_key *key) {
  SBL_TRY(sbl_key_check((const sbl_key *)key, SABLE_FILE_SERVER_KEY, SABLE_SCHEME_TFHE));
  *set = &((const sbl_tfhe_server_key *)key)->set;
  return SABLE_OK;
}

sable_status sable_tfhe_server_key_params(sable_tfhe_params *params, const sable_server_key *key) {
  SBL_REQUIRE(params);
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  return sbl_struct_write(params, &set->params, sizeof set->params);
}

sable_status sable_tfhe_server_key_raw(sable_stream *stream, const sable_keyswitch_key **keyswitch,
                                       const sable_bootstrap_key **bootstrap,
                                       const sable_server_key *key) {
  SBL_REQUIRE(keyswitch);
  SBL_REQUIRE(bootstrap);
  *keyswitch = NULL;
  *bootstrap = NULL;
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_key_check((const sbl_key *)key, SABLE_FILE_SERVER_KEY, SABLE_SCHEME_TFHE));
  const device_copy *copy = NULL;
  SBL_TRY(prepared_copy(stream, &copy, (const sbl_tfhe_server_key *)key));
  *keyswitch = copy->keyswitch;
  *bootstrap = copy->bootstrap;
  return SABLE_OK;
}
