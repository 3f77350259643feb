/* Packed blocks to and from a device. Masks of seeded blocks are expanded there. */
#include "base/status.h"
#include "device/device.h"
#include "tfhe/arrival.h"
#include "tfhe/blocks.h"
#include "tfhe/dense.h"
#include "tfhe/keys.h"
#include "tfhe/packed.h"
#include "torus/torus.h"

/* The key may be NULL. */
static sable_status write_range(sable_stream *stream, sable_buffer out, const sable_server_key *key,
                                const sable_tfhe_packed *packed, size_t first, size_t count) {
  if (packed->form == SBL_TFHE_FORM_COMPRESSED)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "the blocks are compressed, so they can only be decrypted; to compute on them "
                    "later, store them with sable_tfhe_blocks_pack");
  if (packed->form == SBL_TFHE_FORM_PUBLIC && !key)
    return SBL_FAIL(
        SABLE_ERROR_ARGUMENT,
        "a public key has encrypted the blocks, so unpacking them needs the server key");
  if (count == 0)
    return SABLE_OK;
  if (packed->form == SBL_TFHE_FORM_PUBLIC)
    return sbl_tfhe_arrive(stream, out, key, packed, first, count);
  if (packed->form == SBL_TFHE_FORM_DENSE)
    return sbl_tfhe_dense_unpack(stream, out, packed, first, count);
  const sable_lwe_shape shape = packed->set.block;
  const sable_seed *seed = sbl_tfhe_packed_seed(packed);
  const uint8_t *words = sbl_tfhe_packed_words(packed, first);
  if (!seed)
    return sable_buffer_write(stream, out, words, sbl_lwe_size(shape, count));
  sable_buffer bodies = {0};
  sable_status status = sbl_buffer_upload(stream, &bodies, words, count * (shape.word_bits / 8));
  if (status == SABLE_OK)
    status = sable_lwe_expand(stream, out, bodies, seed, first, shape, count);
  sable_buffer_free(stream, &bodies);
  return status;
}

static sable_status check_range(const sable_server_key *key, const sable_tfhe_packed *packed,
                                size_t first, size_t count) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  return sbl_tfhe_packed_check(packed, &key->common.owner, first, count);
}

sable_status sbl_tfhe_unpack_into(sable_stream *stream, sable_buffer out,
                                  const sable_server_key *key, const sable_tfhe_packed *packed,
                                  size_t first, size_t count) {
  SBL_TRY(check_range(key, packed, first, count));
  return write_range(stream, out, key, packed, first, count);
}

static sable_status unpack_new(sable_stream *stream, sable_tfhe_blocks **out,
                               const sable_server_key *key, const sable_tfhe_packed *packed,
                               size_t first, size_t count) {
  SBL_TRY(sbl_tfhe_blocks_create(stream, out, &packed->owner, &packed->set, count, packed->noise));
  return sbl_tfhe_blocks_finish(out, write_range(stream, (*out)->words, key, packed, first, count));
}

sable_status sbl_tfhe_unpack_range(sable_stream *stream, sable_tfhe_blocks **out,
                                   const sable_tfhe_packed *packed, size_t first, size_t count) {
  return unpack_new(stream, out, NULL, packed, first, count);
}

sable_status sable_tfhe_blocks_unpack(sable_stream *stream, sable_tfhe_blocks **out,
                                      const sable_server_key *key, const sable_tfhe_packed *packed,
                                      size_t first, size_t count) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  SBL_TRY(check_range(key, packed, first, count));
  return unpack_new(stream, out, key, packed, first, count);
}

static sable_status pack_whole(sable_stream *stream, sable_tfhe_packed **packed,
                               const sbl_owner *owner, const sbl_tfhe_set *set, sable_buffer in,
                               size_t count, double noise) {
  SBL_TRY(sbl_tfhe_packed_create(packed, owner, set, SBL_TFHE_FORM_WHOLE, count, noise));
  sable_status status =
      sable_buffer_read(stream, (*packed)->payload, sbl_lwe_size(set->block, count), in);
  if (status == SABLE_OK)
    status = sable_stream_wait(stream);
  return sbl_tfhe_packed_finish(packed, status);
}

sable_status sbl_tfhe_pack_from(sable_stream *stream, sable_tfhe_packed **packed,
                                const sable_server_key *key, sable_buffer in, size_t count,
                                double noise) {
  *packed = NULL;
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  return pack_whole(stream, packed, &key->common.owner, set, in, count, noise);
}

sable_status sable_tfhe_blocks_pack(sable_stream *stream, sable_tfhe_packed **packed,
                                    const sable_tfhe_blocks *in) {
  SBL_REQUIRE(packed);
  *packed = NULL;
  SBL_TRY(sbl_tfhe_blocks_check(stream, in));
  return pack_whole(stream, packed, &in->owner, &in->set, in->words, in->count, in->noise);
}
