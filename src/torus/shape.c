/* Which shapes the kernels accept, and the sizes that follow from them. */
#include "base/size.h"
#include "base/status.h"
#include "torus/torus.h"

enum {
  MAX_DIMENSION = 1 << 20,
  MIN_POLYNOMIAL_SIZE = 256,
  MAX_POLYNOMIAL_SIZE = 65536,
  MAX_GLWE_DIMENSION = 4,
  MAX_GROUP_SIZE = 4,
  /* With wider digits, the FFT's own error would swamp any message. */
  MAX_BOOTSTRAP_BASE_LOG = 30
};

static sable_status check_range(uint32_t value, uint32_t maximum, const char *what,
                                const char *field) {
  if (value < 1 || value > maximum)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s: %s is %u; it must be from 1 to %u", what, field,
                    value, maximum);
  return SABLE_OK;
}

static sable_status check_decomposition(sable_decomposition decomposition, uint32_t word_bits,
                                        const char *what) {
  SBL_TRY(check_range(decomposition.base_log, word_bits - 1, what, "base_log"));
  SBL_TRY(check_range(decomposition.level_count, word_bits - 1, what, "level_count"));
  if (decomposition.base_log * decomposition.level_count >= word_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s: base_log * level_count is %u * %u; it must be less than a word's %u bits",
                    what, decomposition.base_log, decomposition.level_count, word_bits);
  return SABLE_OK;
}

sable_status sbl_word_bits_check(uint32_t word_bits, const char *what) {
  if (word_bits != 32 && word_bits != 64)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s: words of %u bits are not supported; use 32 or 64",
                    what, word_bits);
  return SABLE_OK;
}

sable_status sbl_polynomial_size_check(uint32_t polynomial_size) {
  if (polynomial_size < MIN_POLYNOMIAL_SIZE || polynomial_size > MAX_POLYNOMIAL_SIZE ||
      (polynomial_size & (polynomial_size - 1)) != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "polynomial_size is %u; it must be a power of two from %d to %d",
                    polynomial_size, MIN_POLYNOMIAL_SIZE, MAX_POLYNOMIAL_SIZE);
  return SABLE_OK;
}

sable_status sbl_lwe_shape_check(sable_lwe_shape shape, const char *what) {
  SBL_TRY(sbl_word_bits_check(shape.word_bits, what));
  return check_range(shape.dimension, MAX_DIMENSION, what, "dimension");
}

sable_status sbl_keyswitch_shape_check(const sable_keyswitch_shape *shape) {
  SBL_TRY(sbl_lwe_shape_check(shape->input, "keyswitch input"));
  SBL_TRY(sbl_lwe_shape_check(shape->output, "keyswitch output"));
  if (shape->output.word_bits > shape->input.word_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "keyswitch: the output's words (%u bits) must not be wider than the input's",
                    shape->output.word_bits);
  return check_decomposition(shape->decomposition, shape->output.word_bits, "keyswitch");
}

sable_status sbl_bootstrap_shape_check(const sable_bootstrap_shape *shape) {
  const char *what = "bootstrap";
  SBL_TRY(sbl_word_bits_check(shape->word_bits, what));
  SBL_TRY(check_range(shape->input_dimension, MAX_DIMENSION, what, "input_dimension"));
  SBL_TRY(check_range(shape->glwe_dimension, MAX_GLWE_DIMENSION, what, "glwe_dimension"));
  SBL_TRY(sbl_polynomial_size_check(shape->polynomial_size));
  SBL_TRY(check_range(shape->group_size, MAX_GROUP_SIZE, what, "group_size"));
  if (shape->input_dimension % shape->group_size != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s: input_dimension is %u; it must be a multiple of the group size, %u", what,
                    shape->input_dimension, shape->group_size);
  SBL_TRY(check_range(shape->decomposition.base_log, MAX_BOOTSTRAP_BASE_LOG, what, "base_log"));
  return check_decomposition(shape->decomposition, shape->word_bits, what);
}

size_t sbl_lwe_size(sable_lwe_shape shape, size_t count) {
  return sbl_size_multiply(((size_t)shape.dimension + 1) * (shape.word_bits / 8), count);
}

size_t sbl_keyswitch_ciphertext_count(const sable_keyswitch_shape *shape) {
  return (size_t)shape->input.dimension * shape->decomposition.level_count;
}

size_t sbl_bootstrap_ciphertext_count(const sable_bootstrap_shape *shape) {
  return (size_t)sbl_bootstrap_step_count(shape) * sbl_bootstrap_entry_count(shape) *
         shape->decomposition.level_count * (shape->glwe_dimension + 1);
}

size_t sbl_keyswitch_raw_size(const sable_keyswitch_shape *shape, bool seeded) {
  const size_t item_size = seeded ? shape->output.word_bits / 8 : sbl_lwe_size(shape->output, 1);
  return sbl_size_multiply(item_size, sbl_keyswitch_ciphertext_count(shape));
}

size_t sbl_bootstrap_raw_size(const sable_bootstrap_shape *shape, bool seeded) {
  const size_t polynomial_count = seeded ? 1 : shape->glwe_dimension + 1;
  const size_t item_size = polynomial_count * shape->polynomial_size * (shape->word_bits / 8);
  return sbl_size_multiply(item_size, sbl_bootstrap_ciphertext_count(shape));
}
