/* The public calls on ciphertexts, and their checks. */
#include "ckks/function/program.h"
#include "ckks/function/run.h"
#include "ckks/scheme.h"
#include "ckks/state.h"
#include "rlwe/operations.h"

/* The result of one function may pass a round number by its error, and still suit the next. */
static const double MAGNITUDE_TOLERANCE = 0x1p-12;

static const double MOST_DRIFT_BITS = 2;

/* Bounds on errors hold only while these stay near the interval. */
static sable_status check_input(const sable_ckks_function *function, const sbl_ckks_state *state) {
  const sable_ckks_function_info *info = &function->info;
  const double reach = fmax(info->high, -info->low);
  if (state->slot_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a function needs slots, and these are coefficients");
  if (state->magnitude > reach * (1 + MAGNITUDE_TOLERANCE))
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "values may reach %.6g, but the function's interval is from %g to %g; widen "
                    "it, or call sable_ckks_assume_magnitude if the values stay within it",
                    state->magnitude, info->low, info->high);
  const double room = fmax(fmin(info->high, -info->low) - state->magnitude, 0);
  const double error = state->noise + state->rounding + fmax(state->magnitude - reach, 0);
  if (error > room + function->overshoot)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "values may be off by %.3g, which could take them too far outside the "
                    "function's interval, from %g to %g; widen it by that much, or make keys with "
                    "more `precision_bits`",
                    error, info->low, info->high);
  if (state->noise > function->most_noise)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the noise may reach %.3g, and this function stands %.3g; make keys with more "
                    "`precision_bits`%s",
                    state->noise, function->most_noise, info->gap > 0 ? ", or widen its gap" : "");
  return SABLE_OK;
}

/* Each squaring doubles a scale's distance from its level's own, unless a rescale comes first. */
static bool scale_would_drift(const sable_ckks_function *function, const sbl_rlwe_shape *shape) {
  const double usual = sbl_ckks_settings(shape->context)->scales[shape->level];
  const double distance = fabs(log2(sbl_ckks_state_of(&shape->state).scale / usual));
  for (size_t i = 0; i < function->step_count; i++)
    if (function->steps[i].product_count > 0 && function->steps[i].depth == 1)
      return ldexp(distance, (int)function->info.depth - 1) > MOST_DRIFT_BITS;
  return false;
}

static sable_status apply(sable_stream *stream, sbl_rlwe_array **out, const sable_server_key *key,
                          const sable_ckks_function *function, const sbl_rlwe_array *in,
                          const sbl_ckks_refresher *refresher) {
  const sbl_ckks_state state = sbl_ckks_state_of(&in->shape.state);
  SBL_TRY(check_input(function, &state));
  sbl_rlwe_array *linear = NULL;
  SBL_TRY(sbl_rlwe_two_parts(stream, &linear, key, in));
  const uint32_t level = in->shape.level;
  const bool drops =
      level > (refresher ? refresher->entry_level : 0) && scale_would_drift(function, &in->shape);
  sbl_rlwe_array *aligned = NULL;
  sable_status status = sbl_rlwe_at_level(stream, &aligned, linear, level - drops);
  sbl_rlwe_array_release(linear);
  if (status == SABLE_OK)
    status = sbl_ckks_function_run(stream, out, key, function, aligned, refresher);
  sbl_rlwe_array_release(aligned);
  return status;
}

static sable_status check_operands(const sable_stream *stream, const sable_server_key *key,
                                   const sable_ckks_function *function, const sable_vectors *in) {
  if (!function)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the function is NULL");
  SBL_TRY(sbl_ckks_vectors_check(stream, in));
  return sbl_vectors_check_key(stream, in, key);
}

sable_status sbl_ckks_apply(sable_stream *stream, sbl_rlwe_array **out, const sable_server_key *key,
                            const sable_ckks_function *function, const sable_vectors *in,
                            const sbl_ckks_refresher *refresher) {
  *out = NULL;
  SBL_TRY(check_operands(stream, key, function, in));
  return apply(stream, out, key, function, &in->array, refresher);
}

sable_status sbl_ckks_apply_proven(sable_stream *stream, sable_vectors **out,
                                   const sable_server_key *key, const sable_ckks_function *function,
                                   const sable_vectors *in) {
  SBL_PUBLISH(stream, out, apply(stream, &made, key, function, &in->array, NULL));
}

/* The sum's bound would be that of three operands. */
static sable_status limit_to_larger(sbl_rlwe_shape *shape, const sbl_rlwe_array *left,
                                    const sbl_rlwe_array *right) {
  sbl_ckks_state state = sbl_ckks_state_of(&shape->state);
  sbl_ckks_limit_magnitude(&state, shape->context->params.polynomial_size,
                           fmax(sbl_ckks_state_of(&left->shape.state).magnitude,
                                sbl_ckks_state_of(&right->shape.state).magnitude));
  return sbl_ckks_store(shape, &state);
}

sable_status sbl_ckks_maximum(sable_stream *stream, sbl_rlwe_array **out,
                              const sable_server_key *key, const sable_ckks_function *relu,
                              const sable_vectors *left, const sable_vectors *right,
                              const sbl_ckks_refresher *refresher) {
  *out = NULL;
  SBL_TRY(check_operands(stream, key, relu, left));
  if (!relu->is_relu)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a maximum needs a function of the kind SABLE_CKKS_RELU");
  sable_vectors *difference = NULL;
  SBL_TRY(sable_vectors_subtract(stream, &difference, left, right));
  sbl_rlwe_array *excess = NULL;
  sable_status status = apply(stream, &excess, key, relu, &difference->array, refresher);
  sable_vectors_free(difference);
  if (status == SABLE_OK)
    status = sbl_rlwe_combine(stream, out, excess, &right->array, false);
  sbl_rlwe_array_release(excess);
  SBL_TRY(status);
  return sbl_rlwe_array_finish(out, limit_to_larger(&(*out)->shape, &left->array, &right->array));
}

sable_status sable_ckks_apply(sable_stream *stream, sable_vectors **out,
                              const sable_server_key *key, const sable_ckks_function *function,
                              const sable_vectors *in) {
  SBL_PUBLISH(stream, out, sbl_ckks_apply(stream, &made, key, function, in, NULL));
}

sable_status sable_ckks_max(sable_stream *stream, sable_vectors **out, const sable_server_key *key,
                            const sable_ckks_function *relu, const sable_vectors *left,
                            const sable_vectors *right) {
  SBL_PUBLISH(stream, out, sbl_ckks_maximum(stream, &made, key, relu, left, right, NULL));
}
