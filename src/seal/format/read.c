#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "seal/format/objects.h"

typedef struct reading {
  const sbl_seal_params *params;
  sbl_seal_words *data;
  sbl_seal_key_list *list;
  sable_seal_kind kind; /* of the keys */
  size_t max_count;
} reading;

/* ---- Fields ---- */

static bool is_id(const void *bytes, const sbl_seal_id *id) {
  return memcmp(bytes, id->bytes, sizeof id->bytes) == 0;
}

static sable_status find_level(uint32_t *level, const sbl_seal_params *params,
                               const sbl_seal_id *id) {
  for (*level = params->lowest_level; *level < params->prime_count; ++*level)
    if (is_id(id, &params->ids[*level]))
      return SABLE_OK;
  return SBL_FAIL(SABLE_ERROR_KEY, "SEAL's object was made for other parameters than these");
}

static sable_status check_scale(const sbl_seal_params *params, double scale) {
  if (sbl_seal_is_bfv(params) ? scale != 1 : !isnormal(scale) || scale < 0)
    return SBL_SEAL_DAMAGED("its scale is %g", scale);
  return SABLE_OK;
}

/* A secret key is a plaintext of the keys' level, at scale 1. */
static sable_status expect(const sbl_seal_source *source, const sbl_seal_params *params,
                           sable_seal_kind kind, const char *wanted) {
  double scale = 0;
  memcpy(&scale, source->start + sizeof(sbl_seal_id) + sizeof(uint64_t), sizeof scale);
  if (source->kind == SABLE_SEAL_PLAINTEXT_OR_SECRET_KEY && scale == 1 &&
      is_id(source->start, &params->ids[sbl_seal_key_level(params)]))
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "this is SEAL's secret key, not %s; a server must not have it", wanted);
  return sbl_seal_expect(source, kind, wanted);
}

static sable_status take_residues(sbl_seal_source *source, uint64_t *words, size_t count,
                                  uint64_t modulus) {
  SBL_TRY(sbl_seal_take(source, words, count * sizeof *words));
  uint64_t signs = 0; /* the modulus is below 2^63, so this needs no comparison of vectors */
  for (size_t i = 0; i < count; i++)
    signs |= words[i] | (modulus - 1 - words[i]);
  if (signs >> 63 != 0)
    return SBL_SEAL_DAMAGED("a word is not below its modulus, %" PRIu64, modulus);
  return SABLE_OK;
}

static sable_status take_polynomials(sbl_seal_source *source, uint64_t *words,
                                     const sbl_seal_params *params, uint32_t level,
                                     uint32_t count) {
  for (uint32_t part = 0; part < count; part++)
    for (uint32_t limb = 0; limb <= level; limb++, words += params->size)
      SBL_TRY(take_residues(source, words, params->size, params->primes[limb]));
  return SABLE_OK;
}

static sable_status wrong_count(void) {
  return SBL_SEAL_DAMAGED("its number of words does not fit its parameters");
}

static sable_status allocate(uint64_t **words, size_t size) {
  *words = sbl_alloc_aligned(size);
  return *words ? SABLE_OK : SABLE_ERROR_MEMORY;
}

/* ---- Plaintexts ---- */

static sable_status shape_plaintext(sbl_seal_shape *shape, const sbl_seal_params *params,
                                    const sbl_seal_id *id, uint64_t count) {
  const bool is_transformed = !is_id(id, &(sbl_seal_id){{0}});
  shape->part_count = 1;
  shape->level = params->top_level;
  if (is_transformed)
    SBL_TRY(find_level(&shape->level, params, id));
  if (is_transformed == sbl_seal_is_bfv(params))
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    is_transformed ? "this plaintext of BFV is in NTT form; save it as encoded"
                                   : "this plaintext is not in NTT form, as those of CKKS are");
  if (shape->level > params->top_level)
    return SBL_SEAL_DAMAGED("it has the special prime, which only keys have");
  if (is_transformed ? count != sbl_seal_word_count(params, shape->level) : count > params->size)
    return wrong_count();
  return check_scale(params, shape->scale);
}

static sable_status parse_plaintext(sbl_seal_source *source, void *result) {
  const reading *job = result;
  const sbl_seal_params *params = job->params;
  sbl_seal_words *data = job->data;
  SBL_TRY(expect(source, params, SABLE_SEAL_PLAINTEXT_OR_SECRET_KEY, "a plaintext"));
  sbl_seal_id id;
  uint64_t count = 0;
  SBL_SEAL_TAKE(source, id);
  SBL_SEAL_TAKE(source, count);
  SBL_SEAL_TAKE(source, data->shape.scale);
  SBL_TRY(shape_plaintext(&data->shape, params, &id, count));

  uint64_t end = 0;
  uint64_t stored = 0;
  SBL_TRY(sbl_seal_enter(source, &end));
  SBL_SEAL_TAKE(source, stored);
  if (stored != count)
    return wrong_count();
  SBL_TRY(allocate(&data->words, sbl_seal_words_size(params, data->shape)));
  if (sbl_seal_is_bfv(params)) {
    memset(data->words + count, 0, (params->size - count) * sizeof *data->words);
    SBL_TRY(take_residues(source, data->words, count, params->plain_modulus));
  } else {
    SBL_TRY(take_polynomials(source, data->words, params, data->shape.level, 1));
  }
  return sbl_seal_leave(source, end);
}

sable_status sbl_seal_read_plaintext(sbl_seal_words *result, const sbl_seal_params *params,
                                     sbl_seal_input input) {
  return sbl_seal_parse(input, parse_plaintext, &(reading){.params = params, .data = result});
}

/* ---- Ciphertexts, of which keys are made ---- */

static sable_status take_shape(sbl_seal_source *source, sbl_seal_shape *shape, bool *is_transformed,
                               const sbl_seal_params *params) {
  sbl_seal_id id;
  uint8_t form = 0;
  struct {
    uint64_t parts, size, limbs;
  } counts;
  uint64_t correction = 1; /* BGV's, which came with SEAL 4 */
  SBL_SEAL_TAKE(source, id);
  SBL_SEAL_TAKE(source, form);
  SBL_SEAL_TAKE(source, counts);
  SBL_SEAL_TAKE(source, shape->scale);
  if (source->header.major > 3)
    SBL_SEAL_TAKE(source, correction);
  SBL_TRY(find_level(&shape->level, params, &id));
  if (form > 1 || counts.parts < 2 || counts.size != params->size ||
      counts.limbs != shape->level + 1 || correction != 1)
    return SBL_SEAL_DAMAGED("its shape does not fit its parameters");
  if (counts.parts > 3)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "the ciphertext has %" PRIu64 " polynomials, and Sable takes 2 or 3; "
                    "relinearize after each product",
                    counts.parts);
  shape->part_count = (uint32_t)counts.parts;
  *is_transformed = form;
  return check_scale(params, shape->scale);
}

/* The first part of a ciphertext is uniform modulo primes of 14 bits or more, so no compression
 * brings a word of it below a byte. That ties the memory for an object to the object's size. */
static sable_status check_size(const sbl_seal_source *source, size_t first_part_words) {
  if (first_part_words > source->header.size)
    return SBL_SEAL_DAMAGED("it is too small for what it claims to hold");
  return SABLE_OK;
}

static sable_status take_mask(sbl_seal_source *source, uint64_t *words,
                              const sbl_seal_params *params, uint32_t level) {
  uint64_t end = 0;
  sbl_seal_seed seed;
  SBL_TRY(sbl_seal_enter(source, &end));
  SBL_SEAL_TAKE(source, seed.generator);
  SBL_SEAL_TAKE(source, seed.bytes);
  SBL_TRY(sbl_seal_leave(source, end));
  if (seed.generator != SBL_SEAL_BLAKE2XB && seed.generator != SBL_SEAL_SHAKE256)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "the seed is for generator %u, which is neither BLAKE2Xb nor SHAKE256",
                    seed.generator);
  return sbl_seal_expand(words, params, level, &seed);
}

static sable_status take_parts(sbl_seal_source *source, uint64_t *words,
                               const sbl_seal_params *params, sbl_seal_shape shape) {
  const size_t part_words = sbl_seal_word_count(params, shape.level);
  uint64_t end = 0;
  uint64_t stored = 0;
  SBL_TRY(sbl_seal_enter(source, &end));
  SBL_SEAL_TAKE(source, stored);
  const bool is_seeded = shape.part_count == 2 && stored == part_words;
  if (!is_seeded && stored != shape.part_count * part_words)
    return wrong_count();
  SBL_TRY(take_polynomials(source, words, params, shape.level, is_seeded ? 1 : shape.part_count));
  SBL_TRY(sbl_seal_leave(source, end));
  return is_seeded ? take_mask(source, words + part_words, params, shape.level) : SABLE_OK;
}

static sable_status parse_ciphertext(sbl_seal_source *source, void *result) {
  const reading *job = result;
  const sbl_seal_params *params = job->params;
  sbl_seal_words *data = job->data;
  SBL_TRY(expect(source, params, SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY, "a ciphertext"));
  bool is_transformed = false;
  SBL_TRY(take_shape(source, &data->shape, &is_transformed, params));
  if (data->shape.level > params->top_level)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "SEAL's object holds a public key, not a ciphertext");
  if (is_transformed == sbl_seal_is_bfv(params))
    return SBL_FAIL(
        SABLE_ERROR_UNSUPPORTED,
        is_transformed ? "this ciphertext of BFV is in NTT form; call transform_from_ntt first"
                       : "this ciphertext of CKKS is not in NTT form; call transform_to_ntt first");
  SBL_TRY(check_size(source, sbl_seal_word_count(params, data->shape.level)));
  SBL_TRY(allocate(&data->words, sbl_seal_words_size(params, data->shape)));
  return take_parts(source, data->words, params, data->shape);
}

sable_status sbl_seal_read_ciphertext(sbl_seal_words *result, const sbl_seal_params *params,
                                      sbl_seal_input input) {
  return sbl_seal_parse(input, parse_ciphertext, &(reading){.params = params, .data = result});
}

/* ---- Keys ---- */

static sbl_seal_shape key_shape(const sbl_seal_params *params) {
  return (sbl_seal_shape){sbl_seal_key_level(params), 2, 1};
}

static sable_status take_key(sbl_seal_source *source, uint64_t *words,
                             const sbl_seal_params *params) {
  sbl_seal_shape shape = {0};
  bool is_transformed = false;
  SBL_TRY(take_shape(source, &shape, &is_transformed, params));
  if (shape.level != sbl_seal_key_level(params) || shape.part_count != 2 || !is_transformed)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "SEAL's object holds a ciphertext, not a key");
  return take_parts(source, words, params, shape);
}

static sable_status parse_public_key(sbl_seal_source *source, void *result) {
  const reading *job = result;
  SBL_TRY(expect(source, job->params, SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY, "a public key"));
  job->data->shape = key_shape(job->params);
  SBL_TRY(allocate(&job->data->words, sbl_seal_words_size(job->params, job->data->shape)));
  return take_key(source, job->data->words, job->params);
}

sable_status sbl_seal_read_public_key(sbl_seal_words *result, const sbl_seal_params *params,
                                      sbl_seal_input input) {
  return sbl_seal_parse(input, parse_public_key, &(reading){.params = params, .data = result});
}

static sable_status check_room(const sbl_seal_source *source, const reading *job,
                               size_t key_words) {
  if (job->list->count == job->max_count)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "there are more than %zu Galois keys; send fewer, or raise max_galois_keys",
                    job->max_count);
  return check_size(source, (job->list->count + 1) * (key_words / 2));
}

static sable_status take_slot(sbl_seal_source *source, const reading *job, uint32_t slot) {
  const sbl_seal_params *params = job->params;
  uint64_t digit_count = 0;
  SBL_SEAL_TAKE(source, digit_count);
  if (digit_count == 0 && job->kind == SABLE_SEAL_GALOIS_KEYS)
    return SABLE_OK;
  if (digit_count != params->top_level + 1)
    return SBL_SEAL_DAMAGED("a key's number of digits does not fit its parameters");
  const size_t digit_words = 2 * sbl_seal_word_count(params, sbl_seal_key_level(params));
  SBL_TRY(check_room(source, job, digit_count * digit_words));

  sbl_seal_key_list *list = job->list;
  sbl_seal_key_words *keys = sbl_grow(list->keys, &list->capacity, list->count + 1, sizeof *keys);
  if (!keys)
    return SABLE_ERROR_MEMORY;
  list->keys = keys;
  sbl_seal_key_words *key = &keys[list->count++];
  key->element = 2 * slot + 1;
  SBL_TRY(allocate(&key->words, digit_count * digit_words * sizeof *key->words));
  for (size_t digit = 0; digit < digit_count; digit++) {
    uint64_t end = 0;
    SBL_TRY(sbl_seal_enter(source, &end));
    SBL_TRY(take_key(source, key->words + digit * digit_words, params));
    SBL_TRY(sbl_seal_leave(source, end));
  }
  return SABLE_OK;
}

static sable_status parse_keys(sbl_seal_source *source, void *result) {
  const reading *job = result;
  const sbl_seal_params *params = job->params;
  const bool is_galois = job->kind == SABLE_SEAL_GALOIS_KEYS;
  SBL_TRY(expect(source, params, job->kind, is_galois ? "Galois keys" : "relinearization keys"));
  sbl_seal_id id;
  uint64_t slot_count = 0;
  uint32_t level = 0;
  SBL_SEAL_TAKE(source, id);
  SBL_SEAL_TAKE(source, slot_count);
  SBL_TRY(find_level(&level, params, &id));
  if (level != params->top_level + 1 || slot_count != (is_galois ? params->size : 1))
    return SBL_SEAL_DAMAGED("its keys do not fit their parameters");
  for (uint32_t slot = 0; slot < slot_count; slot++)
    SBL_TRY(take_slot(source, job, slot));
  return SABLE_OK;
}

sable_status sbl_seal_read_keys(sbl_seal_key_list *result, const sbl_seal_params *params,
                                sbl_seal_input input, sable_seal_kind kind, size_t max_count) {
  reading job = {.params = params, .list = result, .kind = kind, .max_count = max_count};
  return sbl_seal_parse(input, parse_keys, &job);
}
