/* Encrypting and decrypting blocks. All that touches the secret key runs on the host. */
#include "base/memory.h"
#include "base/reveal.h"
#include "base/size.h"
#include "base/status.h"
#include "tfhe/blocks.h"
#include "tfhe/packed.h"
#include "tfhe/public_key.h"
#include "tfhe/secret_key.h"

enum { STAGING_BYTES = 32 << 20 };

static sable_status require_values(const uint32_t *values, size_t count) {
  return count && !values ? SBL_FAIL(SABLE_ERROR_ARGUMENT, "the values are NULL") : SABLE_OK;
}

/* Branches on the values only once it is going to refuse them. */
static sable_status check_values(const sbl_tfhe_set *set, const uint32_t *values, size_t count) {
  SBL_TRY(require_values(values, count));
  const uint32_t bits = set->params.message_bits;
  uint32_t excess = 0;
  for (size_t i = 0; i < count; i++)
    excess |= values[i] >> bits;
  if (sbl_reveal(excess == 0))
    return SABLE_OK;
  for (size_t i = 0; i < count; i++)
    if (values[i] >> bits)
      return SBL_FAIL(SABLE_ERROR_DATA,
                      "the value at index %zu does not fit a block, which holds 0 to %u", i,
                      (1U << bits) - 1);
  return SABLE_OK;
}

typedef struct messages {
  const sbl_tfhe_set *set;
  const uint32_t *values;
} messages;

static uint64_t encode_message(const void *context, size_t index) {
  const messages *source = context;
  return sbl_tfhe_encode(source->set, source->values[index]);
}

static sable_status encrypt_seeded(sable_tfhe_packed **packed, const sbl_tfhe_secret_key *secret,
                                   const uint32_t *values, size_t count) {
  SBL_TRY(sbl_tfhe_packed_create(packed, &secret->handle.common.owner, &secret->set,
                                 SBL_TFHE_FORM_SEEDED, count, sbl_tfhe_fresh_noise(&secret->set)));
  const messages source = {&secret->set, values};
  return sbl_tfhe_packed_finish(packed, sbl_lwe_encrypt_seeded(sbl_tfhe_packed_seed(*packed),
                                                               sbl_tfhe_packed_words(*packed, 0),
                                                               &secret->block_secret,
                                                               encode_message, &source, count));
}

sable_status sbl_tfhe_encrypting_key_set(const sbl_tfhe_set **set, const sbl_key *key,
                                         sable_file_kind kind) {
  SBL_TRY(sbl_key_check(key, kind, SABLE_SCHEME_TFHE));
  *set = kind == SABLE_FILE_PUBLIC_KEY ? &((const sbl_tfhe_public_key *)key)->set
                                       : &((const sbl_tfhe_secret_key *)key)->set;
  return SABLE_OK;
}

static sable_status encrypt_with(sable_tfhe_packed **packed, const sbl_key *key,
                                 sable_file_kind kind, const uint32_t *values, size_t count) {
  *packed = NULL;
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_encrypting_key_set(&set, key, kind));
  SBL_TRY(check_values(set, values, count));
  return kind == SABLE_FILE_PUBLIC_KEY
             ? sbl_tfhe_public_encrypt(packed, (const sbl_tfhe_public_key *)key, values, count)
             : encrypt_seeded(packed, (const sbl_tfhe_secret_key *)key, values, count);
}

sable_status sbl_tfhe_packed_encrypt(sable_tfhe_packed **packed, const sbl_key *key,
                                     const uint32_t *values, size_t count) {
  return encrypt_with(packed, key, key->operations->kind, values, count);
}

sable_status sable_tfhe_packed_encrypt(sable_tfhe_packed **packed, const sable_secret_key *key,
                                       const uint32_t *values, size_t count) {
  SBL_REQUIRE(packed);
  return encrypt_with(packed, (const sbl_key *)key, SABLE_FILE_SECRET_KEY, values, count);
}

sable_status sable_tfhe_packed_encrypt_public(sable_tfhe_packed **packed,
                                              const sable_public_key *key, const uint32_t *values,
                                              size_t count) {
  SBL_REQUIRE(packed);
  return encrypt_with(packed, (const sbl_key *)key, SABLE_FILE_PUBLIC_KEY, values, count);
}

sable_status sable_tfhe_packed_decrypt(uint32_t *values, size_t count, const sable_secret_key *key,
                                       const sable_tfhe_packed *packed, size_t first) {
  SBL_TRY(require_values(values, count));
  const sbl_tfhe_secret_key *secret = NULL;
  SBL_TRY(sbl_tfhe_secret_key_open(&secret, key));
  SBL_TRY(sbl_tfhe_packed_check(packed, &key->common.owner, first, count));
  if (sbl_tfhe_form_has_rings(packed->form))
    return sbl_ring_decrypt(values, count, secret, packed, first);
  return sbl_lwe_decrypt(values, count, &secret->set, &secret->block_secret,
                         sbl_tfhe_packed_words(packed, first), sbl_tfhe_packed_seed(packed), first);
}

sable_status sable_tfhe_blocks_encrypt(sable_stream *stream, sable_tfhe_blocks **out,
                                       const sable_secret_key *key, const uint32_t *values,
                                       size_t count) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  sable_tfhe_packed *packed = NULL;
  SBL_TRY(sable_tfhe_packed_encrypt(&packed, key, values, count));
  const sable_status status = sbl_tfhe_unpack_range(stream, out, packed, 0, count);
  sable_tfhe_packed_free(packed);
  return status;
}

static sable_status decrypt_in_chunks(sable_stream *stream, uint32_t *values,
                                      const sbl_tfhe_secret_key *secret,
                                      const sable_tfhe_blocks *in, void *staging, size_t chunk) {
  const size_t block_size = in->set.info.block_size;
  for (size_t first = 0; first < in->count; first += chunk) {
    const size_t count = sbl_size_min(chunk, in->count - first);
    const sable_buffer part = sable_buffer_slice(in->words, first * block_size, count * block_size);
    SBL_TRY(sable_buffer_read(stream, staging, part.size, part));
    SBL_TRY(sable_stream_wait(stream));
    SBL_TRY(sbl_lwe_decrypt(values + first, count, &secret->set, &secret->block_secret, staging,
                            NULL, 0));
  }
  return SABLE_OK;
}

sable_status sable_tfhe_blocks_decrypt(sable_stream *stream, uint32_t *values, size_t count,
                                       const sable_secret_key *key, const sable_tfhe_blocks *in) {
  SBL_TRY(require_values(values, count));
  SBL_TRY(sbl_tfhe_blocks_check(stream, in));
  const sbl_tfhe_secret_key *secret = NULL;
  SBL_TRY(sbl_tfhe_secret_key_open(&secret, key));
  SBL_TRY(sbl_owner_check(&in->owner, &key->common.owner, "the array of blocks"));
  if (count != in->count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there is room for %zu values, but %zu blocks to decrypt",
                    count, in->count);
  if (count == 0)
    return sable_stream_wait(stream);
  const size_t chunk = sbl_size_min(count, STAGING_BYTES / in->set.info.block_size);
  void *staging = sbl_alloc_aligned(chunk * in->set.info.block_size);
  if (!staging)
    return SABLE_ERROR_MEMORY;
  const sable_status status = decrypt_in_chunks(stream, values, secret, in, staging, chunk);
  sbl_free(staging);
  return status;
}
