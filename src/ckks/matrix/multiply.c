/* A matrix times encrypted vectors. */
#include "base/memory.h"
#include "ckks/levels.h"
#include "ckks/matrix/encoded.h"
#include "ckks/matrix/matrix.h"
#include "device/device.h"
#include "rlwe/noise.h"
#include "rlwe/operations.h"

/* ---- Bounds ---- */

/* The noise of `count` key switches, added as in the worst case. */
static void add_switches(sbl_ckks_state *state, const sbl_rlwe_shape *shape, double count) {
  const uint32_t size = shape->context->params.polynomial_size;
  const double variance =
      shape->context->switch_variances[shape->level] + sbl_rlwe_rounding_variance(size, 2);
  sbl_ckks_add_noise(state, size, count * count * variance, 2);
}

/* Takes an operand's shape and state to the product's. The gain covers whole rows, so folding
 * multiplies only the noise that comes after the product. */
static sable_status track(sbl_rlwe_shape *shape, sbl_ckks_state *state,
                          const sable_ckks_matrix *matrix) {
  const sbl_matrix_steps *steps = &matrix->layout.steps;
  const uint32_t size = shape->context->params.polynomial_size;
  const double pieces = (double)matrix->layout.row_size / matrix->layout.result_slot_count;
  if (sbl_matrix_moving_count(steps->babies, steps->baby_count) > 0) /* they are not rounded */
    sbl_ckks_add_noise(state, size, shape->context->switch_variances[shape->level], 2);
  *state = sbl_ckks_product_state(state, &matrix->factor);
  state->slot_count = matrix->layout.result_slot_count;
  add_switches(state, shape, pieces * sbl_matrix_moving_count(steps->giants, steps->giant_count));
  SBL_TRY(sbl_ckks_descend(shape, state));
  sbl_ckks_add_noise(state, size, pieces * pieces * sbl_rlwe_rounding_variance(size, 2), 2);
  add_switches(state, shape, pieces - 1);
  return SABLE_OK;
}

/* ---- Words ---- */

typedef struct product {
  sable_stream *stream;
  const sbl_rlwe_server_key *key;
  const sable_ckks_matrix *matrix;
  sable_ring_rotation *rotations; /* the babies', the giants', and the folds' */
  sbl_rlwe_array *moved;          /* for the folds */
} product;

static sable_status find_keys(const product *work, uint32_t fold_level) {
  const sbl_matrix_layout *layout = &work->matrix->layout;
  const sbl_matrix_steps *steps = &layout->steps;
  sable_ring_rotation *next = work->rotations;
  for (uint32_t i = 0; i < steps->baby_count + steps->giant_count; i++)
    SBL_TRY(sbl_rlwe_rotation_key(
        work->stream, next++, work->key, work->matrix->level, layout->row_size,
        i < steps->baby_count ? steps->babies[i] : steps->giants[i - steps->baby_count]));
  for (uint32_t step = layout->result_slot_count; step < layout->row_size; step *= 2)
    SBL_TRY(
        sbl_rlwe_rotation_key(work->stream, next++, work->key, fold_level, layout->row_size, step));
  return SABLE_OK;
}

static sable_status fold(product *work, const sbl_rlwe_array *sums,
                         const sable_ring_rotation *rotation) {
  if (!work->moved)
    SBL_TRY(sbl_rlwe_array_create(work->stream, &work->moved, &sums->shape));
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&sums->shape);
  const sable_polynomials words = sbl_rlwe_lane(sums, 0);
  const sable_polynomials moved = sbl_rlwe_lane(work->moved, 0);
  SBL_TRY(sable_ring_rotate(work->stream, moved, batch.basis, words, rotation->element,
                            &rotation->key, &batch));
  return sable_ring_add(work->stream, words, words, moved, &batch);
}

static sable_status compute(product *work, sbl_rlwe_array **out, const sbl_rlwe_shape *shape,
                            const sbl_rlwe_array *in) {
  const sable_ckks_matrix *matrix = work->matrix;
  const sbl_matrix_layout *layout = &matrix->layout;
  const sable_ring_matrix raw = {.babies = work->rotations,
                                 .baby_count = layout->steps.baby_count,
                                 .giants = work->rotations + layout->steps.baby_count,
                                 .giant_count = layout->steps.giant_count,
                                 .diagonals = matrix->diagonals,
                                 .indices = layout->steps.indices};
  sable_ring_batch batch = sbl_rlwe_lane_batch(shape);
  batch.basis = matrix->context->level_bases[matrix->level];
  SBL_TRY(find_keys(work, shape->level));
  SBL_TRY(sbl_rlwe_array_create(work->stream, out, shape));
  SBL_TRY(sable_ring_multiply_matrix(work->stream, sbl_rlwe_lane(*out, 0), shape->basis,
                                     sbl_rlwe_lane(in, 0), &raw, &batch));
  const sable_ring_rotation *next = raw.giants + raw.giant_count;
  for (uint32_t step = layout->result_slot_count; step < layout->row_size; step *= 2)
    SBL_TRY(fold(work, *out, next++));
  return SABLE_OK;
}

sable_status sbl_matrix_multiply_words(sable_stream *stream, sbl_rlwe_array **out,
                                       const sbl_rlwe_shape *shape, const sbl_rlwe_server_key *key,
                                       const sable_ckks_matrix *matrix, const sbl_rlwe_array *in) {
  *out = NULL;
  const sbl_matrix_steps *steps = &matrix->layout.steps;
  const size_t rotation_count = steps->baby_count + steps->giant_count + SBL_MATRIX_MAX_FOLDS;
  product work = {stream, key, matrix, sbl_alloc(rotation_count, sizeof *work.rotations), NULL};
  const sable_status status = work.rotations ? compute(&work, out, shape, in) : SABLE_ERROR_MEMORY;
  sbl_rlwe_array_release(work.moved);
  sbl_free(work.rotations);
  return sbl_rlwe_array_finish(out, status);
}

/* ---- The public call ---- */

static sable_status check_matrix(const sable_stream *stream, const sable_ckks_matrix *matrix,
                                 const sbl_rlwe_shape *shape) {
  if (!matrix)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the matrix is NULL");
  if (matrix->context != shape->context)
    return SBL_FAIL(SABLE_ERROR_KEY, "the matrix is encoded for other parameters; encode it with "
                                     "the context of the key");
  if (matrix->stream->device != stream->device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the matrix is on %s and the stream is on %s; encode it on that device",
                    matrix->stream->device->name, stream->device->name);
  const uint32_t slot_count = shape->context->scheme->row_size(shape);
  if (slot_count != matrix->layout.shape.slot_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the vectors have %u slots, and the matrix takes %u; give their encoding and "
                    "its shape the same `slot_count`",
                    slot_count, matrix->layout.shape.slot_count);
  if (shape->level < matrix->level)
    return SBL_FAIL(SABLE_ERROR_NOISE, "the vectors are at level %u, below the matrix's %u; %s",
                    shape->level, matrix->level,
                    shape->level > 0 ? "encode it for their level"
                                     : "no level is left, so make keys with a greater depth");
  return SABLE_OK;
}

static sable_status multiply_at_level(sable_stream *stream, sbl_rlwe_array **out,
                                      const sable_server_key *key, const sable_ckks_matrix *matrix,
                                      const sbl_rlwe_array *in) {
  sbl_rlwe_shape shape = in->shape;
  sbl_ckks_state state = sbl_ckks_state_of(&shape.state);
  SBL_TRY(track(&shape, &state, matrix));
  SBL_TRY(sbl_ckks_settle(&shape, state));
  return sbl_matrix_multiply_words(stream, out, &shape, (const sbl_rlwe_server_key *)key, matrix,
                                   in);
}

static sable_status multiply(sable_stream *stream, sbl_rlwe_array **out,
                             const sable_server_key *key, const sable_ckks_matrix *matrix,
                             const sable_vectors *in) {
  SBL_TRY(sbl_vectors_check_key(stream, in, key));
  SBL_TRY(check_matrix(stream, matrix, &in->array.shape));
  sbl_rlwe_array *two_parts = NULL;
  sbl_rlwe_array *lower = NULL;
  SBL_TRY(sbl_rlwe_two_parts(stream, &two_parts, key, &in->array));
  sable_status status = sbl_rlwe_at_level(stream, &lower, two_parts, matrix->level);
  sbl_rlwe_array_release(two_parts);
  if (status == SABLE_OK)
    status = multiply_at_level(stream, out, key, matrix, lower);
  sbl_rlwe_array_release(lower);
  return status;
}

sable_status sable_ckks_matrix_multiply(sable_stream *stream, sable_vectors **out,
                                        const sable_server_key *key,
                                        const sable_ckks_matrix *matrix, const sable_vectors *in) {
  SBL_PUBLISH(stream, out, multiply(stream, &made, key, matrix, in));
}
