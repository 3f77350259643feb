/* Which shapes the kernels accept, and the sizes that follow from them. */
#include "base/size.h"
#include "base/status.h"
#include "torus/torus.h"

enum {
  MIN_POLYNOMIAL_SIZE = 256,
  MAX_POLYNOMIAL_SIZE = 65536,
  MAX_GLWE_DIMENSION = 4,
  MAX_FUNCTION_COUNT = 256,
  MAX_TREE_BITS = 16,
  MAX_TABLE_COUNT = 65536,
  /* With wider digits, the FFT's own error would swamp any message. */
  MAX_GGSW_BASE_LOG = 30
};

sable_status sbl_range_check(uint32_t value, uint32_t maximum, const char *what,
                             const char *field) {
  if (value < 1 || value > maximum)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s: %s is %u; it must be from 1 to %u", what, field,
                    value, maximum);
  return SABLE_OK;
}

static sable_status check_decomposition(sable_decomposition decomposition, uint32_t word_bits,
                                        const char *what) {
  SBL_TRY(sbl_range_check(decomposition.base_log, word_bits - 1, what, "base_log"));
  SBL_TRY(sbl_range_check(decomposition.level_count, word_bits - 1, what, "level_count"));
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
  return sbl_range_check(shape.dimension, SBL_MAX_DIMENSION, what, "dimension");
}

sable_status sbl_glwe_shape_check(sable_glwe_shape shape, const char *what) {
  SBL_TRY(sbl_word_bits_check(shape.word_bits, what));
  SBL_TRY(sbl_range_check(shape.glwe_dimension, MAX_GLWE_DIMENSION, what, "glwe_dimension"));
  return sbl_polynomial_size_check(shape.polynomial_size);
}

sable_status sbl_ggsw_shape_check(sable_ggsw_shape shape, const char *what) {
  SBL_TRY(sbl_glwe_shape_check(shape.glwe, what));
  SBL_TRY(sbl_range_check(shape.decomposition.base_log, MAX_GGSW_BASE_LOG, what, "base_log"));
  return check_decomposition(shape.decomposition, shape.glwe.word_bits, what);
}

sable_status sbl_samples_check(sable_samples samples, uint32_t polynomial_size) {
  SBL_TRY(sbl_range_check(samples.count, polynomial_size, "samples", "their count"));
  const unsigned long long last = samples.first + (samples.count - 1ULL) * samples.stride;
  if (last >= polynomial_size)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%u samples from coefficient %u with stride %u end at %llu; they must stay "
                    "below the polynomial_size, %u",
                    samples.count, samples.first, samples.stride, last, polynomial_size);
  return SABLE_OK;
}

static sable_status check_switch(uint32_t input_bits, uint32_t output_bits,
                                 sable_decomposition decomposition, const char *what) {
  if (output_bits > input_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s: the output's words (%u bits) must not be wider than the input's", what,
                    output_bits);
  return check_decomposition(decomposition, output_bits, what);
}

sable_status sbl_keyswitch_shape_check(const sable_keyswitch_shape *shape) {
  SBL_TRY(sbl_lwe_shape_check(shape->input, "keyswitch input"));
  SBL_TRY(sbl_lwe_shape_check(shape->output, "keyswitch output"));
  return check_switch(shape->input.word_bits, shape->output.word_bits, shape->decomposition,
                      "keyswitch");
}

sable_status sbl_packing_shape_check(const sable_packing_shape *shape) {
  SBL_TRY(sbl_lwe_shape_check(shape->input, "packing input"));
  SBL_TRY(sbl_glwe_shape_check(shape->output, "packing output"));
  if (shape->function_count > MAX_FUNCTION_COUNT)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "packing: function_count is %u; it must be at most %d",
                    shape->function_count, MAX_FUNCTION_COUNT);
  return check_switch(shape->input.word_bits, shape->output.word_bits, shape->decomposition,
                      "packing");
}

sable_status sbl_bootstrap_shape_check(const sable_bootstrap_shape *shape) {
  const char *what = "bootstrap";
  SBL_TRY(sbl_range_check(shape->input_dimension, SBL_MAX_DIMENSION, what, "input_dimension"));
  SBL_TRY(sbl_range_check(shape->group_size, SBL_MAX_GROUP_SIZE, what, "group_size"));
  if (shape->input_dimension % shape->group_size != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s: input_dimension is %u; it must be a multiple of the group size, %u", what,
                    shape->input_dimension, shape->group_size);
  return sbl_ggsw_shape_check(sbl_bootstrap_ggsw_shape(shape), what);
}

sable_status sbl_selection_shape_check(const sable_selection_shape *shape) {
  const char *what = "selection";
  SBL_TRY(sbl_ggsw_shape_check(shape->ggsw, what));
  const uint32_t size = shape->ggsw.glwe.polynomial_size;
  if (shape->rotation_bits > (uint32_t)__builtin_ctz(size))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s: rotation_bits is %u, but a polynomial has only %u coefficients; make the "
                    "rest tree_bits",
                    what, shape->rotation_bits, size);
  if (shape->tree_bits > MAX_TREE_BITS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s: tree_bits is %u; it must be at most %d", what,
                    shape->tree_bits, MAX_TREE_BITS);
  if (shape->rotation_bits + shape->tree_bits == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s: rotation_bits and tree_bits are both 0; an index needs a bit", what);
  SBL_TRY(sbl_range_check(shape->table_count, MAX_TABLE_COUNT, what, "table_count"));
  return sbl_range_check(shape->sample_count, size >> shape->rotation_bits, what, "sample_count");
}

size_t sbl_lwe_size(sable_lwe_shape shape, size_t count) {
  return sbl_size_multiply(((size_t)shape.dimension + 1) * (shape.word_bits / 8), count);
}

size_t sbl_glwe_size(sable_glwe_shape shape, size_t count) {
  return sbl_size_multiply((shape.glwe_dimension + 1) * sbl_polynomial_bytes(shape), count);
}

size_t sbl_ggsw_size(sable_ggsw_shape shape, size_t count) {
  return sbl_size_multiply(sbl_ggsw_polynomial_count(shape) * sbl_polynomial_bytes(shape.glwe),
                           count);
}

size_t sbl_selectors_size(sable_ggsw_shape shape, size_t count) {
  return sbl_size_multiply(
      sbl_ggsw_polynomial_count(shape) * shape.glwe.polynomial_size * sizeof(double), count);
}

size_t sbl_packing_ciphertext_count(const sable_packing_shape *shape) {
  const size_t dimension = shape->input.dimension;
  return (shape->function_count ? shape->function_count * (dimension + 1) : dimension) *
         shape->decomposition.level_count;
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

static size_t glwe_key_size(sable_glwe_shape shape, size_t count, bool seeded) {
  return seeded ? sbl_size_multiply(sbl_polynomial_bytes(shape), count)
                : sbl_glwe_size(shape, count);
}

size_t sbl_packing_raw_size(const sable_packing_shape *shape, bool seeded) {
  return glwe_key_size(shape->output, sbl_packing_ciphertext_count(shape), seeded);
}

size_t sbl_bootstrap_raw_size(const sable_bootstrap_shape *shape, bool seeded) {
  return glwe_key_size(sbl_bootstrap_ggsw_shape(shape).glwe, sbl_bootstrap_ciphertext_count(shape),
                       seeded);
}
