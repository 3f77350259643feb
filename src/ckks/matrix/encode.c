/* The life of a matrix: checks, defaults, and what it says of itself. */
#include <math.h>

#include "base/memory.h"
#include "base/status.h"
#include "ckks/matrix/encoded.h"
#include "ckks/matrix/matrix.h"
#include "device/device.h"

static sable_status check_place(const sable_ckks_matrix *matrix) {
  const sable_rlwe_params *params = &matrix->context->params;
  if (matrix->layout.row_size > params->polynomial_size / 2)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the matrix needs %u slots, and a vector has at most %u; make keys with that "
                    "`slot_count`, or cut the matrix into blocks",
                    matrix->layout.row_size, params->polynomial_size / 2);
  if (matrix->layout.result_slot_count == 1 && params->slot_generator == 3)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "with the slot generator 3 a result needs two slots or "
                                          "more; add a row of zeros");
  return SABLE_OK;
}

static sable_status check_encoding(const sable_ckks_matrix_encoding *encoding) {
  if ((unsigned)encoding->packing > SABLE_CKKS_COMPLEX)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a matrix's `packing` is SABLE_CKKS_REAL or SABLE_CKKS_COMPLEX, not %u",
                    (unsigned)encoding->packing);
  if (!(encoding->gain >= 0) || isinf(encoding->gain))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the gain is %g; it must be positive and finite",
                    encoding->gain);
  return sbl_ckks_check_scale(encoding->scale);
}

static sable_status set_factor(sable_ckks_matrix *matrix, const sbl_matrix_entries *entries,
                               const sable_ckks_matrix_encoding *encoding) {
  const sable_rlwe_context *context = matrix->context;
  const double *scales = sbl_ckks_settings(context)->scales + matrix->level;
  const long double ratio = sbl_ckks_level_ratio(&context->params, matrix->level);
  double gain = encoding->gain;
  SBL_TRY(sbl_matrix_check_entries(&gain, entries));
  const double scale =
      encoding->scale > 0 ? encoding->scale : (double)(scales[-1] * ratio / scales[0]);
  matrix->factor = (sbl_ckks_state){.scale = scale,
                                    .magnitude = gain,
                                    .norm = gain,
                                    .rounding = matrix->layout.shape.period / scale};
  if (!(sbl_ckks_needed_bits(&matrix->factor) < context->level_bits[matrix->level]))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a gain of %.3g at scale 2^%.1f does not fit the %.0f bits of level %u; scale "
                    "the matrix down, or make keys with a larger `result_magnitude`",
                    gain, log2(scale), context->level_bits[matrix->level], matrix->level);
  return SABLE_OK;
}

static sable_status fill(sable_ckks_matrix *matrix, const sable_ckks_matrix_shape *shape,
                         const double *values, const sable_ckks_matrix_encoding *given) {
  sable_ckks_matrix_encoding encoding;
  SBL_TRY(sbl_struct_read(&encoding, sizeof encoding, given));
  SBL_TRY(check_encoding(&encoding));
  SBL_TRY(sbl_matrix_layout_init(&matrix->layout, shape));
  SBL_TRY(check_place(matrix));
  const sbl_matrix_entries entries = {&matrix->layout, values,
                                      encoding.packing == SABLE_CKKS_COMPLEX};
  SBL_TRY(set_factor(matrix, &entries, &encoding));
  return sbl_matrix_encode_diagonals(matrix, &entries);
}

sable_status sbl_matrix_encode(sable_stream *stream, sable_ckks_matrix **matrix,
                               const sable_rlwe_context *context,
                               const sable_ckks_matrix_shape *shape, const double *values,
                               uint32_t level, const sable_ckks_matrix_encoding *encoding) {
  *matrix = NULL;
  sable_ckks_matrix *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->context = sbl_rlwe_context_retain(context);
  made->stream = sbl_stream_retain(stream);
  made->level = level;
  const sable_status status = fill(made, shape, values, encoding);
  if (status == SABLE_OK)
    *matrix = made;
  else
    sable_ckks_matrix_free(made);
  return status;
}

sable_status sable_ckks_matrix_encode(sable_stream *stream, sable_ckks_matrix **matrix,
                                      const sable_rlwe_context *context,
                                      const sable_ckks_matrix_shape *shape, const double *values,
                                      uint32_t level, const sable_ckks_matrix_encoding *encoding) {
  SBL_REQUIRE(matrix);
  *matrix = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(shape);
  SBL_REQUIRE(values);
  SBL_TRY(sbl_rlwe_context_check(context, SABLE_SCHEME_CKKS));
  if (level == 0 || level > context->top_level)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the level is %u; a product uses one, so it must be from 1 to the top, %u",
                    level, context->top_level);
  return sbl_matrix_encode(stream, matrix, context, shape, values, level, encoding);
}

void sable_ckks_matrix_free(sable_ckks_matrix *matrix) {
  if (!matrix)
    return;
  sable_buffer_free(matrix->stream, &matrix->diagonals.words);
  sbl_matrix_layout_free(&matrix->layout);
  sbl_rlwe_context_release(matrix->context);
  sbl_stream_release(matrix->stream);
  sbl_free(matrix);
}

sable_status sable_ckks_matrix_describe(sable_ckks_matrix_info *info,
                                        const sable_ckks_matrix *matrix) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(matrix);
  const sable_ckks_matrix_info ours = {.struct_size = sizeof ours,
                                       .level = matrix->level,
                                       .scale = matrix->factor.scale,
                                       .gain = matrix->factor.magnitude,
                                       .size = matrix->diagonals.words.size,
                                       .device = matrix->stream->device};
  return sbl_struct_write(info, &ours, sizeof ours);
}
