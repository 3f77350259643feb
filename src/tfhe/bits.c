/* The life of an array of bits, and its ways from and to blocks. */
#include "tfhe/bits.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "tfhe/keys.h"
#include "torus/torus.h"

sable_status sbl_bits_create(sable_stream *stream, sable_lookup_bits **bits, const sbl_owner *owner,
                             const sbl_tfhe_set *set, size_t count, double noise) {
  *bits = sbl_alloc(1, sizeof **bits);
  if (!*bits)
    return SABLE_ERROR_MEMORY;
  (*bits)->noise = noise;
  const sable_status status =
      sbl_tfhe_blocks_create(stream, &(*bits)->blocks, owner, set, count, 1);
  return sbl_bits_finish(bits, status);
}

sable_status sbl_bits_finish(sable_lookup_bits **bits, sable_status status) {
  if (status != SABLE_OK) {
    sable_lookup_bits_free(*bits);
    *bits = NULL;
  }
  return status;
}

void sable_lookup_bits_free(sable_lookup_bits *bits) {
  if (!bits)
    return;
  sable_tfhe_blocks_free(bits->blocks);
  sbl_free(bits);
}

size_t sable_lookup_bits_count(const sable_lookup_bits *bits) {
  return bits ? bits->blocks->count : 0;
}

double sable_lookup_bits_noise(const sable_lookup_bits *bits) {
  return bits ? bits->noise : 0;
}

sable_buffer sable_lookup_bits_buffer(const sable_lookup_bits *bits) {
  return bits ? bits->blocks->words : (sable_buffer){0};
}

static sable_status check_device(const sable_stream *stream, const sable_lookup_bits *bits) {
  if (!bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an array of bits is NULL");
  return sbl_tfhe_blocks_check(stream, bits->blocks);
}

static sable_status check_key(const sable_tfhe_blocks *blocks, const sable_server_key *key,
                              const char *what) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  return sbl_owner_check(&blocks->owner, &key->common.owner, what);
}

sable_status sbl_bits_check(const sable_stream *stream, const sable_lookup_bits *bits,
                            const sable_server_key *key) {
  SBL_TRY(check_device(stream, bits));
  return check_key(bits->blocks, key, "the array of bits");
}

sable_status sbl_wide_blocks_check(const sable_stream *stream, const sable_tfhe_blocks *blocks,
                                   const sable_server_key *key) {
  SBL_TRY(sbl_tfhe_blocks_check(stream, blocks));
  SBL_TRY(check_key(blocks, key, "the array of blocks"));
  SBL_TRY(sbl_wide_base_check(&blocks->set));
  return sbl_tfhe_lookup_noise_check(blocks);
}

sable_status sable_lookup_bits_extract(sable_stream *stream, sable_lookup_bits **out,
                                       const sable_server_key *key, const sable_tfhe_blocks *in,
                                       uint32_t bit_count) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_TRY(sbl_wide_blocks_check(stream, in, key));
  SBL_TRY(sbl_range_check(bit_count, SBL_WIDE_MESSAGE_BITS + 1, "a bit extraction", "bit_count"));
  SBL_TRY(sbl_bits_create(stream, out, &in->owner, &in->set,
                          sbl_size_multiply(in->count, bit_count),
                          sbl_extracted_bit_noise(&in->set)));
  return sbl_bits_finish(
      out, sbl_extract_bits(stream, (*out)->blocks->words, in->words, key, bit_count, in->count));
}

sable_status sable_lookup_bits_xor(sable_stream *stream, sable_lookup_bits **out,
                                   const sable_lookup_bits *left, const sable_lookup_bits *right) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_TRY(check_device(stream, left));
  SBL_TRY(check_device(stream, right));
  const sable_tfhe_blocks *a = left->blocks;
  const sable_tfhe_blocks *b = right->blocks;
  SBL_TRY(sbl_owner_check(&b->owner, &a->owner, "the second array of bits"));
  if (a->count != b->count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the arrays have %zu and %zu bits", a->count, b->count);
  const double noise = left->noise + right->noise;
  if (noise > 1)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the XOR would have noise %.4g, and bits may have at most 1; make the "
                    "selectors with a larger xor_count",
                    noise);
  SBL_TRY(sbl_bits_create(stream, out, &a->owner, &a->set, a->count, noise));
  return sbl_bits_finish(out, sable_lwe_add(stream, (*out)->blocks->words, a->words, b->words,
                                            a->set.block, a->count));
}

sable_status sable_lookup_bits_to_blocks(sable_stream *stream, sable_tfhe_blocks **out,
                                         const sable_server_key *key, const sable_lookup_bits *in) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_TRY(sbl_bits_check(stream, in, key));
  const sable_tfhe_blocks *bits = in->blocks;
  SBL_TRY(sbl_tfhe_blocks_create(stream, out, &bits->owner, &bits->set, bits->count, 1));
  const uint8_t weight = 1;
  sable_status status = sable_buffer_copy(stream, (*out)->words, bits->words);
  if (status == SABLE_OK)
    status = sbl_bits_to_blocks(stream, (*out)->words, key, &weight, 1, bits->count);
  return sbl_tfhe_blocks_finish(out, status);
}

sable_status sable_lookup_bits_decrypt(sable_stream *stream, uint32_t *values, size_t count,
                                       const sable_secret_key *key, const sable_lookup_bits *in) {
  SBL_TRY(check_device(stream, in));
  SBL_TRY(sable_tfhe_blocks_decrypt(stream, values, count, key, in->blocks));
  /* Rounding to a block's value first moves the border by 1/64, which bits' tolerance leaves. */
  const uint32_t quarter = 1 << (SBL_WIDE_MESSAGE_BITS - 1);
  for (size_t i = 0; i < count; i++)
    values[i] = (values[i] + quarter) >> SBL_WIDE_MESSAGE_BITS & 1;
  return SABLE_OK;
}
