/* The operations on blocks that need no key. Noise adds by the triangle inequality, because
 * nothing says that two arrays are independent. */
#include <math.h>

#include "base/memory.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/blocks.h"
#include "tfhe/words.h"

/* A raw operation with a second operand: ciphertexts, or one clear word for each ciphertext. */
typedef sable_status raw_operation(sable_stream *stream, sable_buffer out, sable_buffer in,
                                   sable_buffer operand, sable_lwe_shape shape, size_t count);

static sable_status begin(const sable_stream *stream, sable_tfhe_blocks **out,
                          const sable_tfhe_blocks *in) {
  if (!out)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the place for the resulting blocks is NULL");
  *out = NULL;
  return sbl_tfhe_blocks_check(stream, in);
}

static sable_status apply(sable_stream *stream, sable_tfhe_blocks **out, raw_operation *operation,
                          const sable_tfhe_blocks *in, sable_buffer operand, double noise) {
  SBL_TRY(sbl_tfhe_blocks_create(stream, out, &in->owner, &in->set, in->count, noise));
  return sbl_tfhe_blocks_finish(
      out, operation(stream, (*out)->words, in->words, operand, in->set.block, in->count));
}

sable_status sable_tfhe_blocks_negate(sable_stream *stream, sable_tfhe_blocks **out,
                                      const sable_tfhe_blocks *in) {
  SBL_TRY(begin(stream, out, in));
  SBL_TRY(sbl_tfhe_blocks_create(stream, out, &in->owner, &in->set, in->count, in->noise));
  return sbl_tfhe_blocks_finish(
      out, sable_lwe_negate(stream, (*out)->words, in->words, in->set.block, in->count));
}

static sable_status apply_to_pair(sable_stream *stream, sable_tfhe_blocks **out,
                                  raw_operation *operation, const sable_tfhe_blocks *left,
                                  const sable_tfhe_blocks *right) {
  SBL_TRY(begin(stream, out, left));
  SBL_TRY(sbl_tfhe_blocks_check(stream, right));
  SBL_TRY(sbl_owner_check(&right->owner, &left->owner, "the right operand"));
  if (left->count != right->count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the operands have %zu and %zu blocks; they must have the same count",
                    left->count, right->count);
  return apply(stream, out, operation, left, right->words, left->noise + right->noise);
}

sable_status sable_tfhe_blocks_add(sable_stream *stream, sable_tfhe_blocks **out,
                                   const sable_tfhe_blocks *left, const sable_tfhe_blocks *right) {
  return apply_to_pair(stream, out, sable_lwe_add, left, right);
}

sable_status sable_tfhe_blocks_subtract(sable_stream *stream, sable_tfhe_blocks **out,
                                        const sable_tfhe_blocks *left,
                                        const sable_tfhe_blocks *right) {
  return apply_to_pair(stream, out, sable_lwe_subtract, left, right);
}

static sable_status check_clear(const sable_tfhe_blocks *in, const int32_t *values, size_t count) {
  if (count != in->count && count != 1)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "there are %zu clear values for %zu blocks; give one for each, or one for all",
                    count, in->count);
  if (count && !values)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the clear values are NULL");
  return SABLE_OK;
}

/* The operand is one word for each block: its clear value times 2^`shift`. */
static sable_status apply_clear(sable_stream *stream, sable_tfhe_blocks **out,
                                raw_operation *operation, const sable_tfhe_blocks *in,
                                const int32_t *values, size_t count, uint32_t shift, double noise) {
  const uint32_t word_bits = in->set.block.word_bits;
  void *words = sbl_alloc(in->count, word_bits / 8);
  if (!words)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < in->count; i++)
    sbl_word_store(words, i, word_bits, (uint64_t)(int64_t)values[count == 1 ? 0 : i] << shift);
  sable_buffer operand = {0};
  sable_status status = sbl_buffer_upload(stream, &operand, words, in->count * (word_bits / 8));
  if (status == SABLE_OK)
    status = apply(stream, out, operation, in, operand, noise);
  sable_buffer_free(stream, &operand);
  sbl_free(words);
  return status;
}

sable_status sable_tfhe_blocks_add_clear(sable_stream *stream, sable_tfhe_blocks **out,
                                         const sable_tfhe_blocks *in, const int32_t *values,
                                         size_t count) {
  SBL_TRY(begin(stream, out, in));
  SBL_TRY(check_clear(in, values, count));
  return apply_clear(stream, out, sable_lwe_add_plain, in, values, count,
                     sbl_tfhe_delta_log(&in->set), in->noise);
}

sable_status sable_tfhe_blocks_multiply_clear(sable_stream *stream, sable_tfhe_blocks **out,
                                              const sable_tfhe_blocks *in, const int32_t *factors,
                                              size_t count) {
  SBL_TRY(begin(stream, out, in));
  SBL_TRY(check_clear(in, factors, count));
  double largest = 0;
  for (size_t i = 0; i < count; i++)
    largest = fmax(largest, fabs((double)factors[i]));
  return apply_clear(stream, out, sable_lwe_multiply_clear, in, factors, count, 0,
                     largest * in->noise);
}
