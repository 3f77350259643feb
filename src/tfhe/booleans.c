/* Arrays of bits, and all that is done to them without the server key. A bit is a block of value
 * 0 or 1/4 of the torus, less 1/8. */
#include "tfhe/booleans.h"

#include <math.h>

#include "base/memory.h"
#include "base/status.h"
#include "sable/tfhe_raw.h"
#include "tfhe/keys.h"
#include "torus/torus.h"

sable_status sbl_booleans_begin(sable_tfhe_booleans **out) {
  if (!out)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the place for the resulting bits is NULL");
  *out = NULL;
  return SABLE_OK;
}

sable_status sbl_booleans_finish(sable_tfhe_booleans **out, sable_tfhe_blocks **made,
                                 sable_status status) {
  SBL_TRY(sbl_tfhe_blocks_finish(made, status));
  *out = (sable_tfhe_booleans *)*made;
  return SABLE_OK;
}

double sbl_tfhe_mux_noise(const sbl_tfhe_set *set) {
  return sqrt(1 + set->info.bootstrap_variance / set->info.result_variance);
}

static sable_status add_eighths(sable_stream *stream, sable_tfhe_blocks **out,
                                const sable_tfhe_blocks *in, int64_t eighths) {
  SBL_TRY(sbl_tfhe_blocks_check(stream, in));
  SBL_TRY(sbl_tfhe_blocks_create(stream, out, &in->owner, &in->set, in->count, in->noise));
  const sbl_term term = {in->words.address, 1};
  const sbl_combination sum = {(*out)->words.address, sbl_tfhe_eighths(&in->set, eighths), 0, 1};
  return sbl_tfhe_blocks_finish(
      out, sbl_lwe_combine(stream, &sum, 1, &term, 1, in->set.block, in->count));
}

sable_status sable_tfhe_booleans_from_blocks(sable_stream *stream, sable_tfhe_booleans **out,
                                             const sable_tfhe_blocks *in) {
  SBL_TRY(sbl_booleans_begin(out));
  sable_tfhe_blocks *made = NULL;
  return sbl_booleans_finish(out, &made, add_eighths(stream, &made, in, -1));
}

sable_status sable_tfhe_booleans_to_blocks(sable_stream *stream, sable_tfhe_blocks **out,
                                           const sable_tfhe_booleans *in) {
  SBL_REQUIRE(out);
  *out = NULL;
  return add_eighths(stream, out, sbl_booleans_as_blocks(in), 1);
}

/* Room for the clear values of blocks, and the place of a bit in such a value. */
static sable_status values_alloc(uint32_t **numbers, uint32_t *shift, const sable_secret_key *key,
                                 const bool *values, size_t count) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_secret_key_set(&set, key));
  if (count && !values)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the values are NULL");
  *shift = set->params.message_bits - 1;
  *numbers = sbl_secret_alloc(count, sizeof **numbers);
  return *numbers ? SABLE_OK : SABLE_ERROR_MEMORY;
}

sable_status sable_tfhe_booleans_encrypt(sable_stream *stream, sable_tfhe_booleans **out,
                                         const sable_secret_key *key, const bool *values,
                                         size_t count) {
  SBL_TRY(sbl_booleans_begin(out));
  uint32_t *numbers = NULL;
  uint32_t shift = 0;
  SBL_TRY(values_alloc(&numbers, &shift, key, values, count));
  for (size_t i = 0; i < count; i++)
    numbers[i] = (uint32_t)values[i] << shift;
  sable_tfhe_blocks *blocks = NULL;
  sable_status status = sable_tfhe_blocks_encrypt(stream, &blocks, key, numbers, count);
  if (status == SABLE_OK)
    status = sable_tfhe_booleans_from_blocks(stream, out, blocks);
  sable_tfhe_blocks_free(blocks);
  sbl_secret_free(numbers);
  return status;
}

sable_status sable_tfhe_booleans_decrypt(sable_stream *stream, bool *values, size_t count,
                                         const sable_secret_key *key,
                                         const sable_tfhe_booleans *in) {
  uint32_t *numbers = NULL;
  uint32_t shift = 0;
  SBL_TRY(values_alloc(&numbers, &shift, key, values, count));
  sable_tfhe_blocks *blocks = NULL;
  sable_status status = sable_tfhe_booleans_to_blocks(stream, &blocks, in);
  if (status == SABLE_OK)
    status = sable_tfhe_blocks_decrypt(stream, numbers, count, key, blocks);
  for (size_t i = 0; i < count && status == SABLE_OK; i++)
    values[i] = (numbers[i] + (1U << shift) / 2) >> shift & 1;
  sable_tfhe_blocks_free(blocks);
  sbl_secret_free(numbers);
  return status;
}

sable_status sable_tfhe_booleans_not(sable_stream *stream, sable_tfhe_booleans **out,
                                     const sable_tfhe_booleans *in) {
  SBL_TRY(sbl_booleans_begin(out));
  sable_tfhe_blocks *made = NULL;
  return sbl_booleans_finish(out, &made,
                             sable_tfhe_blocks_negate(stream, &made, sbl_booleans_as_blocks(in)));
}

sable_status sable_tfhe_booleans_import(sable_stream *stream, sable_tfhe_booleans **out,
                                        const sable_tfhe_params *params,
                                        const sable_fingerprint *fingerprint, const void *words,
                                        size_t size) {
  SBL_TRY(sbl_booleans_begin(out));
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_create(&set, params));
  sable_tfhe_blocks *made = NULL;
  return sbl_booleans_finish(out, &made,
                             sable_tfhe_blocks_import(stream, &made, params, fingerprint, words,
                                                      size, sbl_tfhe_mux_noise(&set)));
}

sable_status sable_tfhe_booleans_export(sable_stream *stream, void *words, size_t size,
                                        const sable_tfhe_booleans *in) {
  return sable_tfhe_blocks_export(stream, words, size, sbl_booleans_as_blocks(in));
}

void sable_tfhe_booleans_free(sable_tfhe_booleans *bits) {
  sable_tfhe_blocks_free((sable_tfhe_blocks *)bits);
}

size_t sable_tfhe_booleans_count(const sable_tfhe_booleans *bits) {
  return sable_tfhe_blocks_count(sbl_booleans_as_blocks(bits));
}
