/* Setting a bootstrap up: the matrices' scales, and the noise that follows from them. */
#include "ckks/bootstrap/circuit.h"

#include <math.h>

#include "base/status.h"
#include "ckks/bootstrap/keys.h"
#include "ckks/bootstrap/sine.h"
#include "ckks/bootstrap/stage.h"
#include "ckks/state.h"
#include "rlwe/noise.h"

/* A function may bootstrap values that are this much larger than the user's range. */
static const double HEADROOM = 0x1p10;

/* Values on their way through a transform. Variances are in the units of its first values. */
typedef struct passage {
  double gain;     /* from those units to the integers in a slot, as a root mean square */
  double signal;   /* the mean square of the values */
  double variance; /* of their error */
} passage;

static void add_integer_noise(passage *way, const sable_rlwe_context *context, double variance) {
  way->variance += context->params.polynomial_size * variance / (way->gain * way->gain);
}

static double rounding_variance(const sable_rlwe_context *context) {
  return sbl_rlwe_rounding_variance(context->params.polynomial_size, 2);
}

static double switch_variance(const sable_rlwe_context *context, uint32_t level) {
  return context->switch_variances[level] + rounding_variance(context);
}

/* A stage is sqrt(radix) times a unitary matrix, so earlier errors keep their share. The baby steps
 * add the keys' noise, and each diagonal has 2 * period rounded coefficients. */
static void pass_stage(passage *way, const sable_rlwe_context *context,
                       const sbl_bootstrap_stage *stage, uint32_t level, double scale) {
  add_integer_noise(way, context, context->switch_variances[level]);
  way->variance += way->signal * stage->diagonal_count * stage->stride / (6 * scale * scale);
  way->gain *= scale * sqrt(stage->radix);
  add_integer_noise(way, context, stage->diagonal_count * switch_variance(context, level));
  way->gain /= (double)sbl_ckks_level_ratio(&context->params, level);
  add_integer_noise(way, context, rounding_variance(context));
}

/* The three scales, over what their levels divide by, multiply to `factor`. They go as the roots of
 * the periods, which makes the stages' roundings alike. */
static sable_status encode_transform(sable_stream *stream, sbl_bootstrap_circuit *circuit,
                                     bool adjoint, long double factor, passage *way) {
  const sable_rlwe_context *context = circuit->key->key.context;
  sbl_bootstrap_stage stages[SBL_BOOTSTRAP_STAGE_COUNT];
  double roots[SBL_BOOTSTRAP_STAGE_COUNT];
  for (uint32_t index = 0; index < SBL_BOOTSTRAP_STAGE_COUNT; index++) {
    const uint32_t level = sbl_bootstrap_stage_level(context, index, adjoint);
    stages[index] = sbl_bootstrap_stage_of(circuit->slot_count, index);
    roots[index] = sqrt(stages[index].stride * stages[index].radix);
    factor *= sbl_ckks_level_ratio(&context->params, level) / roots[index];
  }
  for (uint32_t done = 0; done < SBL_BOOTSTRAP_STAGE_COUNT; done++) {
    const uint32_t left = SBL_BOOTSTRAP_STAGE_COUNT - done;
    const uint32_t index = adjoint ? left - 1 : done;
    const double scale = (double)(powl(factor, 1.0L / left) * roots[index]);
    factor /= (long double)scale / roots[index];
    sable_ckks_matrix **matrix = &(adjoint ? circuit->to_slots : circuit->to_coefficients)[index];
    SBL_TRY(sbl_bootstrap_stage_encode(stream, matrix, context, circuit->slot_count, index, adjoint,
                                       scale));
    pass_stage(way, context, &stages[index], sbl_bootstrap_stage_level(context, index, adjoint),
               scale);
  }
  return SABLE_OK;
}

static long double base_modulus(const sable_rlwe_context *context) {
  return sbl_ckks_ratio(&context->params, context->level_bases[0], (sable_basis){{0}});
}

/* Gives the variance of a slot's error, in ranges. */
static sable_status encode_to_coefficients(sable_stream *stream, sbl_bootstrap_circuit *circuit,
                                           double *variance) {
  const sable_rlwe_context *context = circuit->key->key.context;
  const double entry_scale = sbl_ckks_settings(context)->scales[SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL];
  passage way = {entry_scale * circuit->widest_range,
                 .signal = 2 * SBL_BOOTSTRAP_RANGE_SLACK * SBL_BOOTSTRAP_RANGE_SLACK};
  const long double factor =
      base_modulus(context) * SBL_BOOTSTRAP_MESSAGE_RATIO / entry_scale / circuit->widest_range;
  SBL_TRY(encode_transform(stream, circuit, false, factor, &way));
  *variance = way.variance;
  return SABLE_OK;
}

/* The sum over the slots' copies and the adjoints together multiply by N / 2. Adding the conjugate
 * doubles that. */
static sable_status encode_to_slots(sable_stream *stream, sbl_bootstrap_circuit *circuit,
                                    double *variance) {
  const sable_rlwe_context *context = circuit->key->key.context;
  const uint32_t size = context->params.polynomial_size;
  const uint32_t sine_level = sbl_bootstrap_sine_level(context);
  const long double modulus = base_modulus(context);
  passage way = {(double)modulus * size / (2 * sqrt(circuit->slot_count)),
                 .signal = 2 * (SBL_BOOTSTRAP_SPARSE_WEIGHT + 1) / 12.0};
  /* In each part: the two switches of the secret, and less than one for that sum. */
  way.variance = (double)(2 * 3 * switch_variance(context, sbl_bootstrap_raised_level(context)) /
                          (modulus * modulus));
  const long double factor =
      sbl_ckks_settings(context)->scales[sine_level] / (modulus * size * SBL_BOOTSTRAP_SINE_WIDTH);
  SBL_TRY(encode_transform(stream, circuit, true, factor, &way));
  add_integer_noise(&way, context, switch_variance(context, sine_level));
  *variance = way.variance / (SBL_BOOTSTRAP_MESSAGE_RATIO * SBL_BOOTSTRAP_MESSAGE_RATIO);
  return SABLE_OK;
}

sable_status sbl_bootstrap_circuit_create(sable_stream *stream, sbl_bootstrap_circuit *circuit,
                                          const sbl_rlwe_server_key *key, uint32_t slot_count,
                                          double range) {
  *circuit = (sbl_bootstrap_circuit){key, slot_count, .unit_range = ldexp(range, -ilogb(range)),
                                     .widest_range = range * HEADROOM};
  double down = 0;
  double up = 0;
  SBL_TRY(sbl_bootstrap_prepare_key(stream, key, slot_count));
  SBL_TRY(encode_to_coefficients(stream, circuit, &down));
  SBL_TRY(encode_to_slots(stream, circuit, &up));
  sbl_ckks_state share = {.scale = 1};
  sbl_ckks_add_noise(&share, 1, down + up, 2);
  circuit->other_noise = share.noise;
  return sbl_bootstrap_sine_create(&circuit->sine, &circuit->fit_error, circuit->unit_range);
}

void sbl_bootstrap_circuit_free(sbl_bootstrap_circuit *circuit) {
  sable_ckks_function_free(circuit->sine);
  for (uint32_t index = 0; index < SBL_BOOTSTRAP_STAGE_COUNT; index++) {
    sable_ckks_matrix_free(circuit->to_coefficients[index]);
    sable_ckks_matrix_free(circuit->to_slots[index]);
  }
}
