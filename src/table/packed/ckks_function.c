#include "table/packed/ckks_function.h"

#include <float.h>
#include <math.h>

#include "ckks/function/run.h"
#include "ckks/state.h"

/* The types prove the magnitude that this gives, so it is no promise. Roundings on the host join
 * the tracked ones here, as the function's slope multiplies them too. */
static sable_status move_argument(sable_stream *stream, sable_vectors **out,
                                  const sbl_approximation *approximation,
                                  const sbl_packed_value *in) {
  const double unit = pow(10, in->shift);
  sable_vectors *centred = NULL;
  SBL_TRY(sable_ckks_add_clear(stream, &centred, in->vectors, -approximation->centre / unit, 0));
  const sable_status status =
      sable_ckks_multiply_clear(stream, out, centred, unit / approximation->radius, 0);
  sable_vectors_free(centred);
  SBL_TRY(status);
  sbl_rlwe_shape *shape = &(*out)->array.shape;
  sbl_ckks_state state = sbl_ckks_state_of(&shape->state);
  state.rounding +=
      (in->roundings + 2.0 * SBL_CKKS_STEP_ROUNDINGS) * DBL_EPSILON / 2 * state.magnitude;
  sbl_ckks_limit_magnitude(&state, shape->context->params.polynomial_size, approximation->reach);
  return sbl_ckks_store(shape, &state);
}

/* The plan counts the approximation's own error, for rows only and not for padding. So from here on
 * the bounds are against the approximation. */
static sable_status bound_against_approximation(sbl_rlwe_shape *shape,
                                                const sbl_approximation *approximation) {
  const double own = sbl_ckks_function_own_error(approximation->function);
  sbl_ckks_state state = sbl_ckks_state_of(&shape->state);
  state.rounding = fmax(state.rounding - own, 0) + 0x1p-40 * own;
  state.magnitude = state.norm = state.magnitude + own;
  return sbl_ckks_store(shape, &state);
}

static sable_status apply(sable_stream *stream, sable_vectors **out, const sable_server_key *key,
                          const sbl_approximation *approximation, const sable_vectors *input) {
  sable_vectors *result = NULL;
  sable_status status = sbl_ckks_apply_proven(stream, &result, key, approximation->function, input);
  if (status == SABLE_OK)
    status = bound_against_approximation(&result->array.shape, approximation);
  if (status == SABLE_OK)
    status = sable_ckks_multiply_clear(stream, out, result, approximation->factor, 0);
  sable_vectors_free(result);
  return status;
}

sable_status sbl_ckks_table_apply(sable_stream *stream, sbl_packed_value *out,
                                  const sable_server_key *key,
                                  const sbl_approximation *approximation,
                                  const sbl_packed_value *in) {
  *out = (sbl_packed_value){.shift = approximation->shift, .roundings = SBL_CKKS_STEP_ROUNDINGS};
  sable_vectors *input = NULL;
  sable_status status = move_argument(stream, &input, approximation, in);
  if (status == SABLE_OK)
    status = apply(stream, &out->vectors, key, approximation, input);
  sable_vectors_free(input);
  return status;
}
