#include "ckks/bootstrap/evaluator.h"

#include <math.h>

#include "base/memory.h"
#include "ckks/state.h"
#include "rlwe/operations.h"

/* ---- Lifetime ---- */

static sable_status read_options(sable_ckks_evaluator_options *options,
                                 const sable_ckks_evaluator_options *given,
                                 const sable_rlwe_context *context) {
  SBL_TRY(sbl_struct_read(options, sizeof *options, given));
  SBL_TRY(sbl_bootstrap_check_layout(&options->slot_count, context));
  if (options->range == 0)
    options->range = sbl_ckks_settings(context)->magnitude;
  if (!(options->range > 0 && options->range <= SBL_BOOTSTRAP_LARGEST_RANGE))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the range is %g; it must be positive, and at most 2^20",
                    options->range);
  return SABLE_OK;
}

sable_status sable_ckks_evaluator_create(sable_stream *stream, sable_ckks_evaluator **evaluator,
                                         const sable_server_key *key,
                                         const sable_ckks_evaluator_options *options) {
  SBL_REQUIRE(evaluator);
  *evaluator = NULL;
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_rlwe_key_check((const sbl_key *)key, SABLE_FILE_SERVER_KEY));
  sable_ckks_evaluator_options ours;
  SBL_TRY(read_options(&ours, options, sable_server_key_context(key)));
  sable_ckks_evaluator *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->promise = (sbl_bootstrap_promise){ours.range, ours.real, ours.restart_bounds};
  made->device = sable_stream_device(stream);
  const sable_status status =
      sbl_bootstrap_circuit_create(stream, &made->circuit, (const sbl_rlwe_server_key *)key,
                                   ours.slot_count, fmax(ours.range, 1));
  if (status == SABLE_OK)
    *evaluator = made;
  else
    sable_ckks_evaluator_free(made);
  return status;
}

void sable_ckks_evaluator_free(sable_ckks_evaluator *evaluator) {
  if (evaluator)
    sbl_bootstrap_circuit_free(&evaluator->circuit);
  sbl_free(evaluator);
}

static sable_status add_size(size_t *size, const sable_ckks_matrix *matrix) {
  sable_ckks_matrix_info info = {.struct_size = sizeof info};
  SBL_TRY(sable_ckks_matrix_describe(&info, matrix));
  *size += info.size;
  return SABLE_OK;
}

sable_status sable_ckks_evaluator_describe(sable_ckks_evaluator_info *info,
                                           const sable_ckks_evaluator *evaluator) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(evaluator);
  const sbl_bootstrap_circuit *circuit = &evaluator->circuit;
  sable_ckks_evaluator_info ours = {
      .struct_size = sizeof ours,
      .slot_count = circuit->slot_count,
      .top_level = sbl_evaluator_top_level(evaluator),
      .range = evaluator->promise.range,
      .log2_failure = sbl_bootstrap_log2_failure(circuit->slot_count),
      .bootstrap_count = __atomic_load_n(&evaluator->bootstrap_count, __ATOMIC_RELAXED),
      .device = evaluator->device};
  for (size_t index = 0; index < SBL_BOOTSTRAP_STAGE_COUNT; index++) {
    SBL_TRY(add_size(&ours.size, circuit->to_coefficients[index]));
    SBL_TRY(add_size(&ours.size, circuit->to_slots[index]));
  }
  return sbl_struct_write(info, &ours, sizeof ours);
}

/* ---- Bootstraps ---- */

sable_status sbl_evaluator_check(const sable_stream *stream, const sable_ckks_evaluator *evaluator,
                                 const sable_vectors *in) {
  SBL_REQUIRE(evaluator);
  SBL_TRY(sbl_vectors_check_key(stream, in, sbl_evaluator_key(evaluator)));
  if (sable_stream_device(stream) != evaluator->device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the evaluator is on another device than the stream; make one for each device");
  return SABLE_OK;
}

static sable_status check_entry(const sable_ckks_evaluator *evaluator,
                                const sbl_rlwe_shape *shape) {
  const double slot_count = sbl_ckks_state_of(&shape->state).slot_count;
  if (slot_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the vectors hold coefficients, and a bootstrap takes slots; encode them so");
  if (slot_count > evaluator->circuit.slot_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the vectors have %.0f slots, and the evaluator bootstraps %u; make it and its "
                    "key with that `slot_count`",
                    slot_count, evaluator->circuit.slot_count);
  if (shape->level < SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the vectors are at level %u, and a bootstrap needs level %d; bootstrap them "
                    "earlier, or call sable_ckks_evaluator_reserve before the products",
                    shape->level, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL);
  return SABLE_OK;
}

sable_status sbl_evaluator_refresh(sable_stream *stream, sbl_rlwe_array **out,
                                   const sable_ckks_evaluator *evaluator, const sbl_rlwe_array *in,
                                   sbl_bootstrap_promise promise) {
  SBL_TRY(check_entry(evaluator, &in->shape));
  sbl_rlwe_array *pair = NULL;
  SBL_TRY(sbl_rlwe_two_parts(stream, &pair, sbl_evaluator_key(evaluator), in));
  const sable_status status = sbl_bootstrap_run(stream, out, &evaluator->circuit, pair, promise);
  sbl_rlwe_array_release(pair);
  if (status == SABLE_OK)
    __atomic_add_fetch(&((sable_ckks_evaluator *)evaluator)->bootstrap_count, in->shape.count,
                       __ATOMIC_RELAXED);
  return status;
}

/* Bootstraps vectors that are below the level. */
static sable_status reach(sable_stream *stream, sbl_rlwe_array **out,
                          const sable_ckks_evaluator *evaluator, const sable_vectors *in,
                          uint32_t level) {
  SBL_TRY(sbl_evaluator_check(stream, evaluator, in));
  if (in->array.shape.level < level)
    return sbl_evaluator_refresh(stream, out, evaluator, &in->array, evaluator->promise);
  *out = sbl_rlwe_array_retain(&in->array);
  return SABLE_OK;
}

sable_status sable_ckks_evaluator_bootstrap(sable_stream *stream, sable_vectors **out,
                                            const sable_ckks_evaluator *evaluator,
                                            const sable_vectors *in) {
  SBL_PUBLISH(stream, out, reach(stream, &made, evaluator, in, UINT32_MAX));
}

static sable_status reserve(sable_stream *stream, sbl_rlwe_array **out,
                            const sable_ckks_evaluator *evaluator, const sable_vectors *in,
                            uint32_t depth) {
  SBL_REQUIRE(evaluator);
  const uint32_t most = sbl_evaluator_top_level(evaluator) - SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL;
  if (depth > most)
    return SBL_FAIL(
        SABLE_ERROR_NOISE,
        "depth %u is asked for, and a bootstrap leaves %u; reserve in smaller steps, or "
        "make keys with a greater depth",
        depth, most);
  return reach(stream, out, evaluator, in, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL + depth);
}

sable_status sable_ckks_evaluator_reserve(sable_stream *stream, sable_vectors **out,
                                          const sable_ckks_evaluator *evaluator,
                                          const sable_vectors *in, uint32_t depth) {
  SBL_PUBLISH(stream, out, reserve(stream, &made, evaluator, in, depth));
}
