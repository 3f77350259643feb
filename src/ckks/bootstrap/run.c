/* Running a bootstrap. Between the entry and the sine the words are no values at a scale, so the
 * steps there track nothing, and the circuit's own analysis gives their noise. */
#include <math.h>

#include "base/size.h"
#include "ckks/bootstrap/circuit.h"
#include "ckks/bootstrap/halves.h"
#include "ckks/bootstrap/sine.h"
#include "ckks/function/run.h"
#include "ckks/matrix/matrix.h"
#include "ckks/state.h"
#include "rlwe/operations.h"
#include "rlwe/words.h"

/* Each vector in hand takes some twenty ciphertexts of the largest size. */
enum { MOST_VECTORS_AT_ONCE = 4 };

typedef struct bootstrap {
  sable_stream *stream;
  const sbl_bootstrap_circuit *circuit;
  const sable_rlwe_context *context;
  sbl_bootstrap_promise promise;
  sbl_rlwe_array *array; /* a reference, which each step replaces */
  sbl_rlwe_array *next;
  sbl_rlwe_array *helper;
} bootstrap;

/* Ends a step that has made `next`. */
static sable_status advance(bootstrap *run, sable_status status) {
  sbl_rlwe_array_release(run->array);
  sbl_rlwe_array_release(run->helper);
  run->array = run->next;
  run->next = run->helper = NULL;
  return status;
}

static sbl_rlwe_shape shape_at(const bootstrap *run, uint32_t level) {
  sbl_rlwe_shape shape = run->array->shape;
  sbl_rlwe_set_level(&shape, level);
  return shape;
}

static sable_status rotate_words(bootstrap *run, sbl_rlwe_array **out,
                                 const sable_ring_rotation *rotation) {
  const sbl_rlwe_shape *shape = &run->array->shape;
  const sable_ring_batch batch = sbl_rlwe_lane_batch(shape);
  SBL_TRY(sbl_rlwe_array_create(run->stream, out, shape));
  return sbl_rlwe_array_finish(out, sable_ring_rotate(run->stream, sbl_rlwe_lane(*out, 0),
                                                      shape->basis, sbl_rlwe_lane(run->array, 0),
                                                      rotation->element, &rotation->key, &batch));
}

static sable_status switch_key(bootstrap *run, sbl_rlwe_array **out, sbl_rlwe_purpose purpose) {
  const sbl_rlwe_part *part = NULL;
  SBL_TRY(sbl_rlwe_find_part(&part, run->circuit->key, purpose, run->array->shape.level));
  sable_ring_rotation rotation = {.element = sbl_rlwe_part_element(part)};
  SBL_TRY(sbl_rlwe_part_switch_key(run->stream, &rotation.key, part));
  return rotate_words(run, out, &rotation);
}

static sable_status multiply_matrix(bootstrap *run, const sable_ckks_matrix *matrix) {
  const sbl_rlwe_shape shape = shape_at(run, run->array->shape.level - 1);
  return advance(run, sbl_matrix_multiply_words(run->stream, &run->next, &shape, run->circuit->key,
                                                matrix, run->array));
}

/* ---- The steps ---- */

static sable_status slots_to_coefficients(bootstrap *run, double factor) {
  sbl_rlwe_shape shape = run->array->shape;
  if (run->promise.real)
    shape.count = sbl_divide_up(shape.count, 2);
  SBL_TRY(
      advance(run, sbl_bootstrap_join_halves(run->stream, &run->next, &shape, run->array, factor)));
  for (uint32_t index = 0; index < SBL_BOOTSTRAP_STAGE_COUNT; index++)
    SBL_TRY(multiply_matrix(run, run->circuit->to_coefficients[index]));
  return SABLE_OK;
}

/* Each coefficient gains a multiple of the old modulus, which the sparse secret keeps small. */
static sable_status raise_modulus(bootstrap *run) {
  SBL_TRY(advance(run, switch_key(run, &run->next, SBL_RLWE_TO_SPARSE)));
  const sbl_rlwe_shape shape = shape_at(run, sbl_bootstrap_raised_level(run->context));
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&run->array->shape);
  SBL_TRY(sbl_rlwe_array_create(run->stream, &run->next, &shape));
  SBL_TRY(advance(run, sable_ring_raise(run->stream, sbl_rlwe_lane(run->next, 0), shape.basis,
                                        sbl_rlwe_lane(run->array, 0), SABLE_NTT_FORM, &batch)));
  return advance(run, switch_key(run, &run->next, SBL_RLWE_FROM_SPARSE));
}

/* With fewer than N / 2 slots, this cancels the multiples in the coefficients that hold no value.
 */
static sable_status sum_copies(bootstrap *run) {
  const uint32_t most_slots = run->context->params.polynomial_size / 2;
  const sbl_rlwe_shape shape = run->array->shape;
  for (uint32_t step = run->circuit->slot_count; step < most_slots; step *= 2) {
    sable_ring_rotation rotation;
    SBL_TRY(sbl_rlwe_rotation_key(run->stream, &rotation, run->circuit->key, shape.level,
                                  most_slots, step));
    SBL_TRY(rotate_words(run, &run->helper, &rotation));
    SBL_TRY(advance(run,
                    sbl_rlwe_add(run->stream, &run->next, &shape, run->array, run->helper, false)));
  }
  return SABLE_OK;
}

/* Gives `count` real vectors, as the sine takes them. */
static sable_status coefficients_to_slots(bootstrap *run, size_t count) {
  for (uint32_t index = SBL_BOOTSTRAP_STAGE_COUNT; index-- > 0;)
    SBL_TRY(multiply_matrix(run, run->circuit->to_slots[index]));
  sbl_rlwe_shape shape = run->array->shape;
  shape.count = count;
  const sbl_ckks_state state = {.scale = sbl_ckks_settings(run->context)->scales[shape.level],
                                .slot_count = run->circuit->slot_count,
                                .magnitude = 1,
                                .norm = 1};
  SBL_TRY(sbl_ckks_store(&shape, &state));
  SBL_TRY(switch_key(run, &run->helper, SBL_RLWE_CONJUGATION));
  return advance(
      run, sbl_bootstrap_split_halves(run->stream, &run->next, &shape, run->array, run->helper,
                                      -SBL_BOOTSTRAP_SINE_SHIFT / SBL_BOOTSTRAP_SINE_WIDTH));
}

/* ---- Ranges and bounds ---- */

typedef struct range_plan {
  double largest; /* of any real or imaginary part */
  double factor_in;
  double factor_out;
  double scale_ratio; /* of the result, to its level's own */
} range_plan;

/* The narrowest range that will do, since errors are a share of it. */
static sable_status plan_range(range_plan *plan, const bootstrap *run, const sbl_ckks_state *in) {
  const sbl_bootstrap_circuit *circuit = run->circuit;
  plan->largest = fmin(in->magnitude + in->noise + in->rounding, run->promise.range);
  const double needed = plan->largest / (SBL_BOOTSTRAP_RANGE_SLACK * circuit->unit_range);
  plan->factor_out = exp2(ceil(log2(fmax(needed, 1))));
  const double usual_factor = circuit->widest_range / (circuit->unit_range * plan->factor_out);
  const double ratio =
      in->scale / sbl_ckks_settings(run->context)->scales[SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL];
  plan->factor_in = floor(usual_factor / ratio);
  plan->scale_ratio = plan->factor_in * ratio / usual_factor;
  if (usual_factor < 1)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "values of up to %.3g are to be bootstrapped; make the evaluator with a larger "
                    "`range`",
                    plan->largest);
  if (plan->factor_in < 1)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the scale 2^%.1f is too large for a bootstrap; rescale the vectors first",
                    log2(in->scale));
  return SABLE_OK;
}

static sbl_ckks_state result_state(const bootstrap *run, const range_plan *plan, sbl_ckks_state in,
                                   size_t count) {
  const sbl_bootstrap_circuit *circuit = run->circuit;
  const sbl_ckks_state sine = sbl_ckks_state_of(&run->array->shape.state);
  const double parts = run->promise.real ? 1 : M_SQRT2;
  const double range = circuit->unit_range * plan->factor_out / plan->scale_ratio;
  const double per_sine = parts * range / circuit->unit_range;
  /* A real vector takes on the imaginary error of the one that it is paired with. */
  const double kept = run->promise.exact ? 0 : run->promise.real && count > 1 ? 2 : 1;
  sbl_ckks_limit_magnitude(&in, run->context->params.polynomial_size, parts * run->promise.range);
  in.scale = sine.scale * plan->scale_ratio;
  in.noise = kept * in.noise + per_sine * sine.noise +
             range * (circuit->other_noise + parts * circuit->fit_error);
  in.rounding = kept * in.rounding + per_sine * sine.rounding +
                parts * range * sbl_bootstrap_sine_bend(plan->largest / range);
  return in;
}

static sable_status run_steps(bootstrap *run, const sbl_rlwe_array *in) {
  const size_t count = in->shape.count;
  SBL_TRY(sbl_rlwe_at_level(run->stream, &run->array, in, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL));
  const sbl_ckks_state entry = sbl_ckks_state_of(&run->array->shape.state);
  range_plan plan;
  SBL_TRY(plan_range(&plan, run, &entry));

  SBL_TRY(slots_to_coefficients(run, plan.factor_in));
  SBL_TRY(raise_modulus(run));
  SBL_TRY(sum_copies(run));
  SBL_TRY(coefficients_to_slots(run, run->promise.real ? count : 2 * count));
  SBL_TRY(advance(run, sbl_ckks_function_run(run->stream, &run->next,
                                             (const sable_server_key *)run->circuit->key,
                                             run->circuit->sine, run->array, NULL)));

  sbl_rlwe_shape shape = run->array->shape;
  shape.count = count;
  SBL_TRY(sbl_ckks_settle(&shape, result_state(run, &plan, entry, count)));
  return advance(
      run, sbl_bootstrap_join_halves(run->stream, &run->next, &shape, run->array, plan.factor_out));
}

static sable_status run_at_once(sable_stream *stream, sbl_rlwe_array **out,
                                const sbl_bootstrap_circuit *circuit, const sbl_rlwe_array *in,
                                sbl_bootstrap_promise promise) {
  bootstrap run = {stream, circuit, in->shape.context, .promise = promise};
  const sable_status status = run_steps(&run, in);
  sbl_rlwe_array_release(run.helper);
  *out = run.array;
  return sbl_rlwe_array_finish(out, status);
}

/* ---- Long arrays ---- */

static sable_status run_chunk(sable_stream *stream, sbl_rlwe_array **out,
                              const sbl_bootstrap_circuit *circuit, const sbl_rlwe_array *in,
                              size_t first, size_t most, sbl_bootstrap_promise promise) {
  sable_vectors *slice = NULL;
  sbl_rlwe_array *done = NULL;
  SBL_TRY(sable_vectors_slice(stream, &slice, (const sable_vectors *)in, first,
                              sbl_size_min(most, in->shape.count - first)));
  sable_status status = run_at_once(stream, &done, circuit, &slice->array, promise);
  sable_vectors_free(slice);
  SBL_TRY(status);
  if (first == 0) { /* no later chunk has larger bounds */
    sbl_rlwe_shape shape = done->shape;
    shape.count = in->shape.count;
    status = sbl_rlwe_array_create(stream, out, &shape);
  }
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&done->shape);
  if (status == SABLE_OK)
    status = sable_ring_copy(stream, sbl_rlwe_from(*out, first, 0), sbl_rlwe_lane(done, 0), &batch);
  sbl_rlwe_array_release(done);
  return status;
}

sable_status sbl_bootstrap_run(sable_stream *stream, sbl_rlwe_array **out,
                               const sbl_bootstrap_circuit *circuit, const sbl_rlwe_array *in,
                               sbl_bootstrap_promise promise) {
  *out = NULL;
  const size_t most = (size_t)MOST_VECTORS_AT_ONCE * (promise.real ? 2 : 1);
  if (in->shape.count <= most)
    return run_at_once(stream, out, circuit, in, promise);
  sable_status status = SABLE_OK;
  for (size_t first = 0; first < in->shape.count && status == SABLE_OK; first += most)
    status = run_chunk(stream, out, circuit, in, first, most, promise);
  return sbl_rlwe_array_finish(out, status);
}
