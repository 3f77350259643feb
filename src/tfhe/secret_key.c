#include "tfhe/secret_key.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/reveal.h"
#include "base/status.h"
#include "tfhe/params.h"
#include "tfhe/sample.h"

#define BITS_TAG SBL_TAG('B', 'I', 'T', 'S')

static size_t bit_count(const sbl_tfhe_set *set) {
  return (size_t)set->keyswitch.input.dimension + set->keyswitch.output.dimension;
}

static sable_status write_key(sbl_writer *writer, const sbl_key *common) {
  const sbl_tfhe_secret_key *key = (const sbl_tfhe_secret_key *)common;
  return sbl_writer_add(writer, BITS_TAG, key->large_bits, bit_count(&key->set));
}

static void free_key(sbl_key *common) {
  sbl_tfhe_secret_key *key = (sbl_tfhe_secret_key *)common;
  sbl_lwe_secret_free(&key->block_secret);
  sbl_secret_free(key->large_bits);
  sbl_free(key);
}

static const sbl_key_operations operations = {
    .kind = SABLE_FILE_SECRET_KEY, .write = write_key, .free = free_key};

static sable_status draw_bits(sbl_tfhe_secret_key *key, const void *source) {
  (void)source;
  sbl_owner *owner = &key->handle.common.owner;
  sbl_tfhe_set_to_owner(owner, &key->set);
  SBL_TRY(sbl_random_public(&owner->fingerprint, sizeof owner->fingerprint));
  return sbl_sample_bits(key->large_bits, bit_count(&key->set));
}

static sable_status read_bits(sbl_tfhe_secret_key *key, const void *source) {
  const sbl_reader *reader = source;
  key->handle.common.owner = reader->owner;
  SBL_TRY(sbl_reader_read(reader, key->large_bits, bit_count(&key->set), 0, BITS_TAG));
  unsigned stray = 0;
  for (size_t i = 0; i < bit_count(&key->set); i++)
    stray |= key->large_bits[i] & ~1U;
  return sbl_reveal(stray != 0) ? SBL_DAMAGED(reader, "a bit of the key is neither 0 nor 1")
                                : SABLE_OK;
}

static sable_status fill(sbl_tfhe_secret_key *key, sbl_tfhe_bit_filler *fill_bits,
                         const void *source) {
  key->large_bits = sbl_secret_alloc(bit_count(&key->set), 1);
  if (!key->large_bits)
    return SABLE_ERROR_MEMORY;
  key->small_bits = key->large_bits + key->set.keyswitch.input.dimension;
  SBL_TRY(fill_bits(key, source));
  return sbl_lwe_secret_create(&key->block_secret, key->set.block,
                               sbl_tfhe_block_noise(&key->set.params),
                               key->set.params.under_small_key ? key->small_bits : key->large_bits);
}

sable_status sbl_tfhe_secret_key_create(sable_secret_key **handle, const sbl_tfhe_set *set,
                                        sbl_tfhe_bit_filler *fill_bits, const void *source) {
  sbl_tfhe_secret_key *key = sbl_alloc(1, sizeof *key);
  if (!key)
    return SABLE_ERROR_MEMORY;
  key->handle.common.operations = &operations;
  key->set = *set;
  const sable_status status = fill(key, fill_bits, source);
  if (status == SABLE_OK)
    *handle = &key->handle;
  else
    free_key(&key->handle.common);
  return status;
}

sable_status sable_tfhe_secret_key_generate(sable_secret_key **key,
                                            const sable_tfhe_params *params) {
  SBL_REQUIRE(key);
  *key = NULL;
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_create_for_keys(&set, params));
  return sbl_tfhe_secret_key_create(key, &set, draw_bits, NULL);
}

sable_status sbl_tfhe_secret_key_read(sable_secret_key **key, const sbl_reader *reader) {
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_of_owner(&set, &reader->owner, reader->path));
  if (reader->section_count != 1 || reader->sections[0].size != bit_count(&set))
    return SBL_DAMAGED(reader, "the key's size does not fit its parameters");
  return sbl_tfhe_secret_key_create(key, &set, read_bits, reader);
}

sable_status sbl_tfhe_secret_key_open(const sbl_tfhe_secret_key **key,
                                      const sable_secret_key *handle) {
  SBL_TRY(sbl_key_check((const sbl_key *)handle, SABLE_FILE_SECRET_KEY, SABLE_SCHEME_TFHE));
  *key = (const sbl_tfhe_secret_key *)handle;
  return SABLE_OK;
}

sable_status sbl_tfhe_secret_key_set(const sbl_tfhe_set **set, const sable_secret_key *key) {
  const sbl_tfhe_secret_key *secret = NULL;
  SBL_TRY(sbl_tfhe_secret_key_open(&secret, key));
  *set = &secret->set;
  return SABLE_OK;
}

sable_status sable_tfhe_secret_key_params(sable_tfhe_params *params, const sable_secret_key *key) {
  SBL_REQUIRE(params);
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_secret_key_set(&set, key));
  return sbl_struct_write(params, &set->params, sizeof set->params);
}

sable_status sable_tfhe_secret_key_raw(const uint8_t **large_bits, const uint8_t **small_bits,
                                       const sable_secret_key *key) {
  SBL_REQUIRE(large_bits);
  SBL_REQUIRE(small_bits);
  const sbl_tfhe_secret_key *secret = NULL;
  SBL_TRY(sbl_tfhe_secret_key_open(&secret, key));
  *large_bits = secret->large_bits;
  *small_bits = secret->small_bits;
  return SABLE_OK;
}

sable_status sbl_tfhe_owner_describe(sable_key_info *info, const sbl_owner *owner,
                                     const char *what) {
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_of_owner(&set, owner, what));
  memcpy(info->params_name, set.info.name, sizeof info->params_name);
  info->insecure = set.info.insecure;
  return SABLE_OK;
}
