/* The same number in every slot. A real one is a constant polynomial, and needs only a residue for
 * each prime. A complex one is encoded. */
#include <math.h>

#include "base/status.h"
#include "ckks/levels.h"
#include "ckks/scheme.h"
#include "ring/encode.h"
#include "ring/ring.h"
#include "rlwe/words.h"

typedef struct ckks_constant {
  double real;
  double imaginary;
} ckks_constant;

/* With the generator 5, X^(N/2) is i in every slot. With 3 it is -i in every other one, and i takes
 * a polynomial whose coefficients are not integers. */
static sbl_real_format complex_format(const sable_rlwe_context *context, double scale) {
  return (sbl_real_format){SBL_COMPLEX_SLOTS, context->params.slot_generator == 5 ? 1 : 2, scale};
}

static sbl_ckks_state exact_state(double magnitude, double scale) {
  return (sbl_ckks_state){.scale = scale, .magnitude = magnitude, .norm = magnitude};
}

/* Rounding it to integers does not depend on a key. */
static sbl_ckks_state rounded_state(const sable_rlwe_context *context, ckks_constant constant,
                                    double scale) {
  sbl_ckks_state state = exact_state(hypot(constant.real, constant.imaginary), scale);
  const sbl_real_format format = complex_format(context, scale);
  state.rounding = constant.imaginary == 0
                       ? 0.5 / scale
                       : format.slot_count / scale + sbl_encoding_error(format) * state.magnitude;
  return state;
}

static sable_status encode_complex(sable_stream *stream, sbl_rlwe_array **plain,
                                   const sbl_rlwe_shape *operand, ckks_constant constant,
                                   double scale) {
  sbl_rlwe_shape shape = *operand;
  shape.count = 1;
  shape.part_count = 1;
  const double values[] = {constant.real, constant.imaginary, constant.real, constant.imaginary};
  const sbl_real_format format = complex_format(shape.context, scale);
  const sbl_value_counts counts = {format.slot_count, format.slot_count};
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&shape);
  SBL_TRY(sbl_rlwe_array_create(stream, plain, &shape));
  return sbl_rlwe_array_finish(plain, sbl_encode_reals(stream, sbl_rlwe_lane(*plain, 0), NULL,
                                                       values, counts, format, INFINITY, &batch));
}

static sable_status settle_sum(sbl_rlwe_shape *shape, sbl_ckks_state constant) {
  sbl_ckks_state state = sbl_ckks_state_of(&shape->state);
  sbl_ckks_add_states(&state, &constant, 1);
  return sbl_ckks_settle(shape, state);
}

sable_status sbl_ckks_add_integer(sable_stream *stream, sbl_rlwe_array **out,
                                  const sbl_rlwe_array *in, int64_t value, bool subtract) {
  *out = NULL;
  sbl_rlwe_shape shape = in->shape;
  const double scale = sbl_ckks_state_of(&shape.state).scale;
  sbl_ckks_state constant = exact_state(fabs((double)value), scale);
  constant.rounding = 1 / scale;
  SBL_TRY(settle_sum(&shape, constant));

  /* A double holds either half of the integer exactly. */
  const sable_ring *ring = shape.context->ring;
  const int64_t low = value % (INT64_C(1) << 32);
  const double sign = subtract ? -1 : 1;
  uint64_t residues[SABLE_RING_MAX_PRIMES];
  uint64_t low_residues[SABLE_RING_MAX_PRIMES];
  SBL_TRY(sbl_real_residues(residues, sign * (double)(value - low), scale, ring, shape.basis));
  SBL_TRY(sbl_real_residues(low_residues, sign * (double)low, scale, ring, shape.basis));
  uint8_t primes[SABLE_RING_MAX_PRIMES];
  const uint32_t limb_count = sbl_basis_list(primes, shape.basis);
  for (uint32_t limb = 0; limb < limb_count; limb++)
    residues[limb] = (residues[limb] + low_residues[limb]) % ring->primes[primes[limb]];
  return sbl_rlwe_add_residues(stream, out, &shape, in, residues);
}

sable_status sbl_ckks_multiply_integer(sable_stream *stream, sbl_rlwe_array **out,
                                       const sbl_rlwe_array *in, int64_t value) {
  *out = NULL;
  sbl_rlwe_shape shape = in->shape;
  const sbl_ckks_state state = sbl_ckks_state_of(&shape.state);
  const sbl_ckks_state constant = exact_state(fabs((double)value), 1);
  SBL_TRY(sbl_ckks_settle(&shape, sbl_ckks_product_state(&state, &constant)));
  uint64_t residues[SABLE_RING_MAX_PRIMES];
  sbl_integer_residues(residues, value, shape.context->ring, shape.basis);
  return sbl_rlwe_multiply_residues(stream, out, &shape, in, residues);
}

static sable_status add_constant(sable_stream *stream, sbl_rlwe_array **out,
                                 const sbl_rlwe_array *in, ckks_constant constant) {
  sbl_rlwe_shape shape = in->shape;
  const double scale = sbl_ckks_state_of(&shape.state).scale;
  SBL_TRY(settle_sum(&shape, rounded_state(shape.context, constant, scale)));
  if (constant.imaginary == 0) {
    uint64_t residues[SABLE_RING_MAX_PRIMES];
    SBL_TRY(sbl_real_residues(residues, constant.real, scale, shape.context->ring, shape.basis));
    return sbl_rlwe_add_residues(stream, out, &shape, in, residues);
  }
  sbl_rlwe_array *plain = NULL;
  SBL_TRY(encode_complex(stream, &plain, &shape, constant, scale));
  const sable_status status = sbl_rlwe_add(stream, out, &shape, in, plain, false);
  sbl_rlwe_array_release(plain);
  return status;
}

static bool is_integer(const sable_rlwe_context *context, ckks_constant constant) {
  return constant.real == round(constant.real) && constant.imaginary == round(constant.imaginary) &&
         (constant.imaginary == 0 || context->params.slot_generator == 5);
}

/* The scale of a factor whose product rescales to the scale of the level below, unless the
 * operand's scale is so large that this would leave the factor few bits. */
static double factor_scale(const sbl_rlwe_shape *shape) {
  const double *scales = sbl_ckks_settings(shape->context)->scales + shape->level;
  if (shape->level == 0)
    return scales[0];
  const double landing =
      (double)(scales[-1] * sbl_ckks_level_ratio(&shape->context->params, shape->level) /
               sbl_ckks_state_of(&shape->state).scale);
  return landing >= fmin(scales[0], scales[-1]) / 8 ? landing : scales[0];
}

static sable_status multiply_constant(sable_stream *stream, sbl_rlwe_array **out,
                                      const sbl_rlwe_array *in, ckks_constant constant) {
  sbl_rlwe_shape shape = in->shape;
  const bool exact = is_integer(shape.context, constant);
  const sbl_ckks_state operand = sbl_ckks_state_of(&shape.state);
  const sbl_ckks_state factor = exact
                                    ? exact_state(hypot(constant.real, constant.imaginary), 1)
                                    : rounded_state(shape.context, constant, factor_scale(&shape));
  sbl_ckks_state state = sbl_ckks_product_state(&operand, &factor);
  if (!exact) {
    SBL_TRY(sbl_ckks_descend(&shape, &state));
    sbl_ckks_add_rescale_noise(&state, shape.context->params.polynomial_size, shape.part_count);
  }
  SBL_TRY(sbl_ckks_settle(&shape, state));
  if (constant.imaginary == 0)
    return sbl_ckks_multiply_words(stream, out, &shape, in, in->shape.basis, constant.real,
                                   factor.scale);

  sbl_rlwe_shape above = shape;
  above.basis = in->shape.basis;
  sbl_rlwe_array *plain = NULL;
  SBL_TRY(encode_complex(stream, &plain, &in->shape, constant, factor.scale));
  const sable_status status = sbl_rlwe_multiply_plain(stream, out, &above, in, plain);
  sbl_rlwe_array_release(plain);
  return sbl_ckks_finish_rescale(stream, out, &shape, status);
}

static sable_status check_operands(const sable_stream *stream, const sable_vectors *in,
                                   ckks_constant constant) {
  SBL_TRY(sbl_ckks_vectors_check(stream, in));
  if (!isfinite(constant.real) || !isfinite(constant.imaginary))
    return SBL_FAIL(SABLE_ERROR_DATA, "the constant is %g%+gi; it must be finite", constant.real,
                    constant.imaginary);
  const sbl_ckks_state state = sbl_ckks_state_of(&in->array.shape.state);
  return constant.imaginary == 0 ? SABLE_OK
                                 : sbl_ckks_check_complex(&state, in->array.shape.context);
}

sable_status sable_ckks_add_clear(sable_stream *stream, sable_vectors **out,
                                  const sable_vectors *in, double real, double imaginary) {
  SBL_REQUIRE(out);
  const ckks_constant constant = {real, imaginary};
  sbl_rlwe_array *made = NULL;
  sable_status status = check_operands(stream, in, constant);
  if (status == SABLE_OK)
    status = add_constant(stream, &made, &in->array, constant);
  return sbl_vectors_publish(stream, out, &made, status);
}

sable_status sable_ckks_multiply_clear(sable_stream *stream, sable_vectors **out,
                                       const sable_vectors *in, double real, double imaginary) {
  SBL_REQUIRE(out);
  const ckks_constant constant = {real, imaginary};
  sbl_rlwe_array *made = NULL;
  sable_status status = check_operands(stream, in, constant);
  if (status == SABLE_OK)
    status = multiply_constant(stream, &made, &in->array, constant);
  return sbl_vectors_publish(stream, out, &made, status);
}
