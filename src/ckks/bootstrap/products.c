/* The calls that bootstrap their operands when levels run out. The output may be the variable that
 * held an operand, so it is written last. */
#include <math.h>

#include "ckks/bootstrap/evaluator.h"
#include "ckks/function/run.h"
#include "rlwe/operations.h"

/* Frees the operands that were made ready, and hands over the result, which is NULL if it failed.
 */
static sable_status finish(sable_vectors **out, sable_vectors *result, sable_vectors *left,
                           sable_vectors *right, sable_status status) {
  sable_vectors_free(left);
  sable_vectors_free(right);
  *out = result;
  return status;
}

sable_status sable_ckks_evaluator_multiply(sable_stream *stream, sable_vectors **out,
                                           const sable_ckks_evaluator *evaluator,
                                           const sable_vectors *left, const sable_vectors *right) {
  SBL_REQUIRE(out);
  sable_vectors *ready[2] = {NULL, NULL};
  sable_vectors *result = NULL;
  sable_status status = sable_ckks_evaluator_reserve(stream, &ready[0], evaluator, left, 1);
  if (status == SABLE_OK)
    status = sable_ckks_evaluator_reserve(stream, &ready[1], evaluator,
                                          left == right ? ready[0] : right, 1);
  if (status == SABLE_OK)
    status =
        sable_vectors_multiply(stream, &result, sbl_evaluator_key(evaluator), ready[0], ready[1]);
  return finish(out, result, ready[0], ready[1], status);
}

/* A product lies below its clear factor, which no bootstrap can raise. */
static sable_status check_factor_level(uint32_t level, const char *factor, const char *other_call) {
  if (level <= SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the %s is at level %u, so no bootstrap could follow; encode it above level "
                    "%d, or call %s",
                    factor, level, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL, other_call);
  return SABLE_OK;
}

static sable_status check_plain(const sable_plaintexts *plain) {
  sable_vectors_info info = {.struct_size = sizeof info};
  SBL_TRY(sable_plaintexts_describe(&info, plain));
  return check_factor_level(info.level, "plaintext", "sable_vectors_multiply_plain");
}

sable_status sable_ckks_evaluator_multiply_plain(sable_stream *stream, sable_vectors **out,
                                                 const sable_ckks_evaluator *evaluator,
                                                 const sable_vectors *left,
                                                 const sable_plaintexts *right) {
  SBL_REQUIRE(out);
  sable_vectors *ready = NULL;
  sable_vectors *result = NULL;
  sable_status status = check_plain(right);
  if (status == SABLE_OK)
    status = sable_ckks_evaluator_reserve(stream, &ready, evaluator, left, 1);
  if (status == SABLE_OK)
    status = sable_vectors_multiply_plain(stream, &result, ready, right);
  return finish(out, result, ready, NULL, status);
}

sable_status sable_ckks_evaluator_multiply_clear(sable_stream *stream, sable_vectors **out,
                                                 const sable_ckks_evaluator *evaluator,
                                                 const sable_vectors *in, double real,
                                                 double imaginary) {
  SBL_REQUIRE(out);
  sable_vectors *ready = NULL;
  sable_vectors *result = NULL;
  const bool is_integer = real == round(real) && imaginary == round(imaginary);
  sable_status status =
      sable_ckks_evaluator_reserve(stream, &ready, evaluator, in, is_integer ? 0 : 1);
  if (status == SABLE_OK)
    status = sable_ckks_multiply_clear(stream, &result, ready, real, imaginary);
  return finish(out, result, ready, NULL, status);
}

static sable_status depth_for(uint32_t *depth, const sable_ckks_matrix *matrix) {
  sable_ckks_matrix_info info = {.struct_size = sizeof info};
  SBL_TRY(sable_ckks_matrix_describe(&info, matrix));
  SBL_TRY(check_factor_level(info.level, "matrix", "sable_ckks_matrix_multiply"));
  *depth = info.level - SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL;
  return SABLE_OK;
}

sable_status sable_ckks_evaluator_multiply_matrix(sable_stream *stream, sable_vectors **out,
                                                  const sable_ckks_evaluator *evaluator,
                                                  const sable_ckks_matrix *matrix,
                                                  const sable_vectors *in) {
  SBL_REQUIRE(out);
  sable_vectors *ready = NULL;
  sable_vectors *result = NULL;
  uint32_t depth = 0;
  sable_status status = depth_for(&depth, matrix);
  if (status == SABLE_OK)
    status = sable_ckks_evaluator_reserve(stream, &ready, evaluator, in, depth);
  if (status == SABLE_OK)
    status =
        sable_ckks_matrix_multiply(stream, &result, sbl_evaluator_key(evaluator), matrix, ready);
  return finish(out, result, ready, NULL, status);
}

/* ---- Functions, which know the magnitudes of what they bootstrap ---- */

static sable_status refresh_stage(void *evaluator, sable_stream *stream, sbl_rlwe_array **out,
                                  const sbl_rlwe_array *in) {
  return sbl_evaluator_refresh(stream, out, evaluator, in,
                               (sbl_bootstrap_promise){.range = INFINITY, .real = true});
}

static sbl_ckks_refresher refresher_of(const sable_ckks_evaluator *evaluator) {
  return (sbl_ckks_refresher){SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL, sbl_evaluator_top_level(evaluator),
                              refresh_stage, (void *)evaluator};
}

static sable_status apply(sable_stream *stream, sbl_rlwe_array **out,
                          const sable_ckks_evaluator *evaluator,
                          const sable_ckks_function *function, const sable_vectors *in) {
  SBL_TRY(sbl_evaluator_check(stream, evaluator, in));
  const sbl_ckks_refresher refresher = refresher_of(evaluator);
  return sbl_ckks_apply(stream, out, sbl_evaluator_key(evaluator), function, in, &refresher);
}

sable_status sable_ckks_evaluator_apply(sable_stream *stream, sable_vectors **out,
                                        const sable_ckks_evaluator *evaluator,
                                        const sable_ckks_function *function,
                                        const sable_vectors *in) {
  SBL_PUBLISH(stream, out, apply(stream, &made, evaluator, function, in));
}

static sable_status maximum(sable_stream *stream, sbl_rlwe_array **out,
                            const sable_ckks_evaluator *evaluator, const sable_ckks_function *relu,
                            const sable_vectors *left, const sable_vectors *right) {
  SBL_TRY(sbl_evaluator_check(stream, evaluator, left));
  const sbl_ckks_refresher refresher = refresher_of(evaluator);
  return sbl_ckks_maximum(stream, out, sbl_evaluator_key(evaluator), relu, left, right, &refresher);
}

sable_status sable_ckks_evaluator_max(sable_stream *stream, sable_vectors **out,
                                      const sable_ckks_evaluator *evaluator,
                                      const sable_ckks_function *relu, const sable_vectors *left,
                                      const sable_vectors *right) {
  SBL_PUBLISH(stream, out, maximum(stream, &made, evaluator, relu, left, right));
}
