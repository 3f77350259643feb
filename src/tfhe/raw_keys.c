/* Keys to and from bare arrays. No branch or address depends on a secret bit. */
#include <string.h>

#include "base/reveal.h"
#include "base/status.h"
#include "device/torus_kernels.h"
#include "device/workers.h"
#include "tfhe/raw.h"
#include "tfhe/server_key.h"

/* A key's two arrays: the large and the small key, or the keyswitch and the bootstrap key. */
typedef struct arrays {
  const uint8_t *first;
  const uint8_t *second;
  sbl_owner owner;
} arrays;

static sable_status check_secret_arrays(const sbl_tfhe_set *set, const void *large,
                                        size_t large_size, const void *small, size_t small_size) {
  const sable_tfhe_raw_sizes sizes = sbl_tfhe_raw_sizes(set);
  SBL_TRY(sbl_tfhe_raw_check(large, large_size, sizes.large_key, "the large key"));
  return sbl_tfhe_raw_check(small, small_size, sizes.small_key, "the small key");
}

/* Words are little-endian, so a bit is its word's first byte. */
static sable_status take_bits(uint8_t *bits, size_t count, const uint8_t *words, size_t word_size,
                              const char *what) {
  unsigned stray = 0;
  for (size_t i = 0; i < count; i++, words += word_size) {
    bits[i] = words[0];
    stray |= words[0] & ~1U;
    for (size_t byte = 1; byte < word_size; byte++)
      stray |= words[byte];
  }
  if (sbl_reveal(stray != 0))
    return SBL_FAIL(SABLE_ERROR_DATA,
                    "a word of %s is neither 0 nor 1; only binary keys are supported", what);
  return SABLE_OK;
}

static void give_bits(uint8_t *words, size_t size, size_t word_size, const uint8_t *bits) {
  memset(words, 0, size);
  for (size_t i = 0; i < size / word_size; i++)
    words[i * word_size] = bits[i];
}

static sable_status fill_bits(sbl_tfhe_secret_key *key, const void *source) {
  const arrays *given = source;
  const sable_keyswitch_shape *shape = &key->set.keyswitch;
  const size_t word_size = key->set.params.word_bits / 8;
  key->handle.common.owner = given->owner;
  SBL_TRY(
      take_bits(key->large_bits, shape->input.dimension, given->first, word_size, "the large key"));
  return take_bits(key->small_bits, shape->output.dimension, given->second, word_size,
                   "the small key");
}

sable_status sable_tfhe_secret_key_import(sable_secret_key **key, const sable_tfhe_params *params,
                                          const sable_fingerprint *fingerprint, const void *large,
                                          size_t large_size, const void *small, size_t small_size) {
  SBL_REQUIRE(key);
  *key = NULL;
  sbl_tfhe_set set;
  arrays given = {.first = large, .second = small};
  SBL_TRY(sbl_tfhe_import_origin(&set, &given.owner, params, fingerprint));
  SBL_TRY(check_secret_arrays(&set, large, large_size, small, small_size));
  return sbl_tfhe_secret_key_create(key, &set, fill_bits, &given);
}

sable_status sable_tfhe_secret_key_export(void *large, size_t large_size, void *small,
                                          size_t small_size, const sable_secret_key *key) {
  const sbl_tfhe_secret_key *secret = NULL;
  SBL_TRY(sbl_tfhe_secret_key_open(&secret, key));
  SBL_TRY(check_secret_arrays(&secret->set, large, large_size, small, small_size));
  give_bits(large, large_size, secret->set.params.word_bits / 8, secret->large_bits);
  give_bits(small, small_size, secret->set.params.word_bits / 8, secret->small_bits);
  return SABLE_OK;
}

static sable_status check_server_arrays(const sbl_tfhe_set *set, const void *keyswitch,
                                        size_t keyswitch_size, const void *bootstrap,
                                        size_t bootstrap_size) {
  const sable_tfhe_raw_sizes sizes = sbl_tfhe_raw_sizes(set);
  if (keyswitch_size == 2 * sizes.keyswitch_key &&
      set->params.keyswitch_bits < set->params.word_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the array for the keyswitch key has the size for 64-bit words, but the "
                    "parameters' keyswitch_bits is 32");
  SBL_TRY(sbl_tfhe_raw_check(keyswitch, keyswitch_size, sizes.keyswitch_key, "the keyswitch key"));
  return sbl_tfhe_raw_check(bootstrap, bootstrap_size, sizes.bootstrap_key, "the bootstrap key");
}

static sable_status fill_parts(sbl_tfhe_server_key *key, const void *source) {
  const arrays *given = source;
  sbl_key_part *parts = key->parts;
  memcpy(parts[SBL_TFHE_KEYSWITCH_PART].words, given->first, parts[SBL_TFHE_KEYSWITCH_PART].size);
  memcpy(parts[SBL_TFHE_BOOTSTRAP_PART].words, given->second, parts[SBL_TFHE_BOOTSTRAP_PART].size);
  return SABLE_OK;
}

sable_status sable_tfhe_server_key_import(sable_server_key **key, const sable_tfhe_params *params,
                                          const sable_fingerprint *fingerprint,
                                          const void *keyswitch, size_t keyswitch_size,
                                          const void *bootstrap, size_t bootstrap_size) {
  SBL_REQUIRE(key);
  *key = NULL;
  sbl_tfhe_set set;
  arrays given = {.first = keyswitch, .second = bootstrap};
  SBL_TRY(sbl_tfhe_import_origin(&set, &given.owner, params, fingerprint));
  SBL_TRY(check_server_arrays(&set, keyswitch, keyswitch_size, bootstrap, bootstrap_size));
  const sbl_tfhe_key_plan plan = sbl_tfhe_least_plan(&set, false);
  return sbl_tfhe_server_key_create(key, &given.owner, &set, &plan, fill_parts, &given);
}

typedef struct expansion {
  uint8_t *out;
  const sbl_key_part *part;
  sbl_expand_job shape; /* of which only the sizes are set */
} expansion;

static size_t body_size(const expansion *job) {
  return (size_t)job->shape.body_words * (job->shape.word_bits / 8);
}

static size_t ciphertext_size(const expansion *job) {
  return (size_t)job->shape.mask_words * (job->shape.word_bits / 8) + body_size(job);
}

/* Through scratch, because the caller's array need not be aligned. */
static sable_status expand_batch(const sbl_worker *worker, const void *context, size_t first,
                                 size_t count) {
  const expansion *job = context;
  sbl_expand_job batch = job->shape;
  batch.out = worker->scratch;
  batch.bodies = job->part->words + first * body_size(job);
  batch.seed = job->part->seed;
  batch.first = first;
  batch.count = count;
  SBL_TRY(worker->stream->device->torus->expand(worker->stream, &batch));
  memcpy(job->out + first * ciphertext_size(job), worker->scratch, count * ciphertext_size(job));
  return SABLE_OK;
}

static sable_status export_part(void *out, const sbl_key_part *part, sable_lwe_shape mask,
                                uint32_t body_words) {
  enum { BATCH_SIZE = 16 };
  if (!part->seeded) {
    memcpy(out, part->words, part->size);
    return SABLE_OK;
  }
  const expansion job = {
      out,
      part,
      {.word_bits = mask.word_bits, .mask_words = mask.dimension, .body_words = body_words}};
  return sbl_workers_run(&(sbl_work){.run = expand_batch,
                                     .context = &job,
                                     .item_count = part->size / body_size(&job),
                                     .batch_size = BATCH_SIZE,
                                     .scratch_size = BATCH_SIZE * ciphertext_size(&job)});
}

sable_status sable_tfhe_server_key_export(void *keyswitch, size_t keyswitch_size, void *bootstrap,
                                          size_t bootstrap_size, const sable_server_key *key) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  SBL_TRY(check_server_arrays(set, keyswitch, keyswitch_size, bootstrap, bootstrap_size));
  const sbl_key_part *parts = ((const sbl_tfhe_server_key *)key)->parts;
  SBL_TRY(export_part(keyswitch, &parts[SBL_TFHE_KEYSWITCH_PART], set->keyswitch.output, 1));
  return export_part(bootstrap, &parts[SBL_TFHE_BOOTSTRAP_PART], set->keyswitch.input,
                     set->params.polynomial_size);
}
