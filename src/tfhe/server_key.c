/* A server key's life, and its copies on devices. */
#include "tfhe/server_key.h"

#include <pthread.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"

/* A part on a device. Each has its own lock, so that no upload waits for another. */
typedef struct device_copy {
  struct device_copy *next;
  const sable_device *device;
  sbl_tfhe_part part;
  pthread_mutex_t lock;
  bool ready;
  sbl_device_part key;
} device_copy;

typedef struct sbl_device_cache {
  pthread_mutex_t lock;
  device_copy *copies;
} device_cache;

/* Finds or adds an entry, which may not be ready yet. */
static device_copy *find_copy(device_cache *cache, const sable_device *device, sbl_tfhe_part part) {
  pthread_mutex_lock(&cache->lock);
  device_copy *copy = cache->copies;
  while (copy && (copy->device != device || copy->part != part))
    copy = copy->next;
  if (!copy) {
    copy = sbl_alloc(1, sizeof *copy);
    if (copy) {
      *copy = (device_copy){cache->copies, device, part, PTHREAD_MUTEX_INITIALIZER, false, {0}};
      cache->copies = copy;
    }
  }
  pthread_mutex_unlock(&cache->lock);
  return copy;
}

bool sbl_tfhe_has_part(const sable_server_key *key, sbl_tfhe_part part) {
  return ((const sbl_tfhe_server_key *)key)->parts[part].design.sort != SBL_PART_ABSENT;
}

sable_status sbl_tfhe_part_design(const sbl_part_design **design, const sable_server_key *key,
                                  sbl_tfhe_part part) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  *design = &((const sbl_tfhe_server_key *)key)->parts[part].design;
  if (sbl_tfhe_has_part(key, part))
    return SABLE_OK;
  const sbl_tfhe_feature *feature = sbl_tfhe_part_row_of(part)->feature;
  sbl_part_design designs[SBL_TFHE_PART_COUNT];
  if (feature->design(designs, set))
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "the server key has no keys for %s; %s",
                    feature->purpose, feature->mend);
  return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                  "the parameters \"%s\" cannot have keys for %s; use the default ones",
                  set->info.name, feature->purpose);
}

sable_status sbl_tfhe_part_on_device(sable_stream *stream, sbl_device_part *copy,
                                     const sable_server_key *key, sbl_tfhe_part part) {
  const sbl_part_design *design = NULL;
  SBL_TRY(sbl_tfhe_part_design(&design, key, part));
  const sbl_tfhe_server_key *opened = (const sbl_tfhe_server_key *)key;
  device_copy *entry = find_copy(opened->cache, sable_stream_device(stream), part);
  if (!entry)
    return SABLE_ERROR_MEMORY;
  pthread_mutex_lock(&entry->lock);
  const sable_status status =
      entry->ready ? SABLE_OK : sbl_device_part_create(stream, &entry->key, &opened->parts[part]);
  entry->ready = status == SABLE_OK;
  *copy = entry->key;
  pthread_mutex_unlock(&entry->lock);
  return status;
}

static sable_status prepare_key(sable_stream *stream, const sbl_key *common) {
  const sable_keyswitch_key *keyswitch = NULL;
  const sable_bootstrap_key *bootstrap = NULL;
  return sable_tfhe_server_key_raw(stream, &keyswitch, &bootstrap,
                                   (const sable_server_key *)common);
}

static sable_status describe_part(sable_key_part_info *info, const sbl_key *common, size_t index) {
  const sbl_key_part *parts = ((const sbl_tfhe_server_key *)common)->parts;
  size_t seen = 0;
  for (sbl_tfhe_part part = 0; part < SBL_TFHE_PART_COUNT; part++)
    if (parts[part].design.sort != SBL_PART_ABSENT && seen++ == index) {
      (void)snprintf(info->name, sizeof info->name, "%s", sbl_tfhe_part_row_of(part)->name);
      sbl_part_design_describe(info->shape, sizeof info->shape, &parts[part].design);
      info->size = parts[part].size;
      return SABLE_OK;
    }
  return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there is no part %zu; the key has %zu", index, seen);
}

static void free_cache(device_cache *cache) {
  if (!cache)
    return;
  while (cache->copies) {
    device_copy *copy = cache->copies;
    cache->copies = copy->next;
    if (copy->ready)
      sbl_device_part_free(copy->key, sbl_tfhe_part_row_of(copy->part)->sort);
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
    sbl_free(key->parts[part].words);
  sbl_free(key);
}

static const sbl_key_operations operations = {.kind = SABLE_FILE_SERVER_KEY,
                                              .write = sbl_tfhe_server_key_write,
                                              .prepare = prepare_key,
                                              .describe_part = describe_part,
                                              .free = free_key};

/* Linux grants more memory than it has, and kills the process that then fills it. A host that
 * does not tell what it has free gets the benefit of the doubt. */
static sable_status check_host_room(const sbl_tfhe_key_plan *plan) {
  enum { MEBIBYTE = 1 << 20 };
  size_t size = 0;
  for (size_t i = 0; i < SBL_TFHE_PART_COUNT; i++)
    if (plan->designs[i].sort != SBL_PART_ABSENT)
      size = sbl_size_add(size, sbl_part_design_size(&plan->designs[i], plan->seeded[i]));
  sable_device *host = NULL;
  size_t total = 0;
  size_t available = 0;
  SBL_TRY(sable_device_find(&host, "cpu"));
  if (sable_device_memory(host, &total, &available) == SABLE_OK && size > available)
    return SBL_FAIL(SABLE_ERROR_MEMORY,
                    "the server key needs %zu MiB of host memory, where %zu of %zu MiB are free; "
                    "use smaller parameters or a larger machine",
                    sbl_divide_up(size, MEBIBYTE), available / MEBIBYTE, total / MEBIBYTE);
  return SABLE_OK;
}

static sable_status allocate_parts(sbl_tfhe_server_key *key, const sbl_tfhe_key_plan *plan) {
  SBL_TRY(check_host_room(plan));
  key->cache = sbl_alloc(1, sizeof *key->cache);
  if (!key->cache)
    return SABLE_ERROR_MEMORY;
  *key->cache = (device_cache){PTHREAD_MUTEX_INITIALIZER, NULL};
  for (size_t i = 0; i < SBL_TFHE_PART_COUNT; i++) {
    if (plan->designs[i].sort == SBL_PART_ABSENT)
      continue;
    sbl_key_part *part = &key->parts[i];
    *part = (sbl_key_part){.design = plan->designs[i],
                           .seeded = plan->seeded[i],
                           .size = sbl_part_design_size(&plan->designs[i], plan->seeded[i])};
    part->words = sbl_alloc_aligned(part->size);
    if (!part->words)
      return SABLE_ERROR_MEMORY;
  }
  return SABLE_OK;
}

sable_status sbl_tfhe_server_key_create(sable_server_key **handle, const sbl_owner *owner,
                                        const sbl_tfhe_set *set, const sbl_tfhe_key_plan *plan,
                                        sbl_tfhe_part_filler *fill, const void *source) {
  sbl_tfhe_server_key *key = sbl_alloc(1, sizeof *key);
  if (!key)
    return SABLE_ERROR_MEMORY;
  key->handle.common = (sbl_key){&operations, *owner};
  key->set = *set;
  sable_status status = allocate_parts(key, plan);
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
  sbl_device_part first;
  sbl_device_part second;
  SBL_TRY(sbl_tfhe_part_on_device(stream, &first, key, SBL_TFHE_KEYSWITCH_PART));
  SBL_TRY(sbl_tfhe_part_on_device(stream, &second, key, SBL_TFHE_BOOTSTRAP_PART));
  *keyswitch = first.keyswitch;
  *bootstrap = second.bootstrap;
  return SABLE_OK;
}
