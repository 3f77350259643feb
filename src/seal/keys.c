#include "seal/keys.h"

#include "base/memory.h"
#include "device/device.h"

typedef struct sbl_seal_key_copies {
  struct sbl_seal_key_copies *next;
  const sable_device *device;
  sable_buffer words[]; /* for each key; empty until it is used */
} key_copies;

static void free_keys(sbl_seal_keys *keys) {
  if (!keys)
    return;
  for (key_copies *next = NULL; keys->copies; keys->copies = next) {
    next = keys->copies->next;
    for (size_t i = 0; i < keys->list.count; i++)
      sable_buffer_free(NULL, &keys->copies->words[i]);
    sbl_free(keys->copies);
  }
  for (size_t i = 0; i < keys->list.count; i++)
    sbl_free(keys->list.keys[i].words);
  sbl_free(keys->list.keys);
  sbl_free(keys->routes);
  pthread_mutex_destroy(&keys->lock);
  sable_seal_context_free(keys->context);
  sbl_free(keys);
}

void sable_seal_public_key_free(sable_seal_public_key *key) {
  free_keys((sbl_seal_keys *)key);
}

void sable_seal_relin_keys_free(sable_seal_relin_keys *keys) {
  free_keys((sbl_seal_keys *)keys);
}

void sable_seal_galois_keys_free(sable_seal_galois_keys *keys) {
  free_keys((sbl_seal_keys *)keys);
}

/* ---- Loading ---- */

static sable_status read_keys(sbl_seal_keys *keys, sbl_seal_input input, sable_seal_kind kind) {
  const sbl_seal_params *params = &keys->context->params;
  keys->key_size = 2 * sbl_seal_word_count(params, sbl_seal_key_level(params)) * sizeof(uint64_t);
  if (kind != SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY) {
    keys->key_size *= params->top_level + 1;
    SBL_TRY(sbl_seal_read_keys(&keys->list, params, input, kind, keys->context->max_galois_keys));
    return kind == SABLE_SEAL_GALOIS_KEYS ? sbl_seal_plan_routes(keys) : SABLE_OK;
  }
  keys->list.keys = sbl_alloc(1, sizeof *keys->list.keys);
  if (!keys->list.keys)
    return SABLE_ERROR_MEMORY;
  sbl_seal_words host = {0};
  const sable_status status = sbl_seal_read_public_key(&host, params, input);
  keys->list.keys[keys->list.count++].words = host.words;
  return status;
}

static sable_status load(const sable_seal_context *context, sbl_seal_keys **made, bool has_out,
                         sbl_seal_input input, sable_seal_kind kind) {
  if (!context || !has_out)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s is NULL",
                    context ? "the place for the keys" : "the context");
  sbl_seal_keys *keys = sbl_alloc(1, sizeof *keys);
  if (!keys)
    return SABLE_ERROR_MEMORY;
  *keys = (sbl_seal_keys){.context = sbl_seal_context_retain(context),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
  const sable_status status = read_keys(keys, input, kind);
  if (status == SABLE_OK)
    *made = keys;
  else
    free_keys(keys);
  return status;
}

sable_status sable_seal_public_key_load(sable_seal_public_key **key, size_t *used,
                                        const sable_seal_context *context, const void *bytes,
                                        size_t size) {
  sbl_seal_keys *made = NULL;
  const sable_status status = load(context, &made, key != NULL, (sbl_seal_input){bytes, size, used},
                                   SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY);
  if (key)
    *key = (sable_seal_public_key *)made;
  return sbl_seal_loaded(used, status);
}

sable_status sable_seal_relin_keys_load(sable_seal_relin_keys **keys, size_t *used,
                                        const sable_seal_context *context, const void *bytes,
                                        size_t size) {
  sbl_seal_keys *made = NULL;
  const sable_status status = load(context, &made, keys != NULL,
                                   (sbl_seal_input){bytes, size, used}, SABLE_SEAL_RELIN_KEYS);
  if (keys)
    *keys = (sable_seal_relin_keys *)made;
  return sbl_seal_loaded(used, status);
}

sable_status sable_seal_galois_keys_load(sable_seal_galois_keys **keys, size_t *used,
                                         const sable_seal_context *context, const void *bytes,
                                         size_t size) {
  sbl_seal_keys *made = NULL;
  const sable_status status = load(context, &made, keys != NULL,
                                   (sbl_seal_input){bytes, size, used}, SABLE_SEAL_GALOIS_KEYS);
  if (keys)
    *keys = (sable_seal_galois_keys *)made;
  return sbl_seal_loaded(used, status);
}

/* ---- On devices ---- */

sable_status sbl_seal_keys_check(const sbl_seal_keys *keys, const sable_seal_context *context) {
  if (!keys)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the key is NULL");
  return sbl_seal_contexts_check(keys->context, context);
}

/* The wait lets other streams use the copy. */
static sable_status find_or_copy(sable_stream *stream, sable_buffer *words, sbl_seal_keys *keys,
                                 size_t index) {
  key_copies **place = &keys->copies;
  while (*place && (*place)->device != stream->device)
    place = &(*place)->next;
  if (!*place)
    *place = sbl_alloc(1, sizeof **place + keys->list.count * sizeof(sable_buffer));
  if (!*place)
    return SABLE_ERROR_MEMORY;
  (*place)->device = stream->device;
  sable_buffer *copy = &(*place)->words[index];
  sable_status status = SABLE_OK;
  if (!copy->address) {
    status = sbl_buffer_upload(stream, copy, keys->list.keys[index].words, keys->key_size);
    if (status == SABLE_OK)
      status = sable_stream_wait(stream);
    if (status != SABLE_OK)
      sable_buffer_free(stream, copy);
  }
  *words = *copy;
  return status;
}

sable_status sbl_seal_key_on_device(sable_stream *stream, sable_buffer *words,
                                    const sbl_seal_keys *keys, size_t index) {
  if (sable_device_kind_of(stream->device) == SABLE_DEVICE_CPU) {
    *words = (sable_buffer){stream->device, keys->list.keys[index].words, keys->key_size};
    return SABLE_OK;
  }
  sbl_seal_keys *shared = (sbl_seal_keys *)keys;
  pthread_mutex_lock(&shared->lock);
  const sable_status status = find_or_copy(stream, words, shared, index);
  pthread_mutex_unlock(&shared->lock);
  return status;
}

sable_status sbl_seal_switch_key(sable_stream *stream, sable_switch_key *key,
                                 const sbl_seal_keys *keys, size_t index) {
  const uint32_t top_level = keys->context->params.top_level;
  *key = (sable_switch_key){.modulus = sbl_seal_basis(top_level),
                            .special = sable_basis_range(top_level + 1, 1),
                            .digit_size = 1};
  return sbl_seal_key_on_device(stream, &key->words, keys, index);
}
