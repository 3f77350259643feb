/* Encodes a matrix's diagonals, a few at a time. Each is decoded again, to see what rounding has
 * done to it: the worst case is larger by about the root of the period, and would swamp the bounds
 * of every product. */
#include <math.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "ckks/matrix/encoded.h"
#include "ring/encode.h"

enum { CHUNK_SIZE = 8 };

typedef struct encoder {
  sable_ckks_matrix *matrix;
  const sbl_matrix_entries *entries;
  sbl_real_format format;
  int32_t *shifts;         /* for each diagonal, its giant step */
  double complex *values;  /* of a chunk */
  double complex *decoded; /* the same */
  double *row_errors;      /* for each slot of the period, summed over the diagonals */
  double decoding_error;   /* that may hide in each of these */
  sable_polynomials chunk;
} encoder;

static void list_shifts(int32_t *shifts, const sbl_matrix_steps *steps) {
  for (size_t i = 0; i < (size_t)steps->giant_count * steps->baby_count; i++)
    if (steps->indices[i] != SABLE_NO_DIAGONAL)
      shifts[steps->indices[i]] = steps->giants[i / steps->baby_count];
}

static double squared(double complex value) {
  return creal(value) * creal(value) + cimag(value) * cimag(value);
}

static void add_errors(encoder *work, size_t item, int32_t shift) {
  const uint32_t period = work->format.slot_count;
  const double complex *values = work->values + item * period;
  const double complex *decoded = work->decoded + item * period;
  double largest = 0;
  for (uint32_t i = 0; i < period; i++) {
    work->row_errors[(i - (uint32_t)shift) & (period - 1)] += sqrt(squared(decoded[i] - values[i]));
    largest = fmax(largest, squared(decoded[i]));
  }
  work->decoding_error += sbl_encoding_error(work->format) * sqrt(largest);
}

static sable_status encode_chunk(encoder *work, size_t first, size_t count) {
  const sable_ckks_matrix *matrix = work->matrix;
  const uint32_t period = work->format.slot_count;
  const sbl_value_counts counts = {period, count * period};
  sable_ring_batch batch = {matrix->context->ring, matrix->diagonals.basis, 1, count};
  for (size_t i = 0; i < count; i++)
    sbl_matrix_read_diagonal(work->values + i * period, period, work->entries, first + i,
                             work->shifts[first + i]);
  SBL_TRY(sbl_encode_reals(matrix->stream, work->chunk, NULL, (const double *)work->values, counts,
                           work->format, INFINITY, &batch));
  SBL_TRY(sable_ring_condense(matrix->stream, &matrix->diagonals, first, work->chunk, &batch));
  batch.basis = sbl_ckks_leading_basis(matrix->context, matrix->level,
                                       sbl_ckks_needed_bits(&matrix->factor) + 1);
  SBL_TRY(sbl_decode_reals(matrix->stream, (double *)work->decoded, counts, work->format,
                           work->chunk, &batch));
  for (size_t i = 0; i < count; i++)
    add_errors(work, i, work->shifts[first + i]);
  return SABLE_OK;
}

/* A result's bounds show it, so it is rounded up to a power of two, which says little of values. */
static double largest_error(const encoder *work) {
  const sbl_matrix_layout *layout = &work->matrix->layout;
  const uint32_t period = work->format.slot_count;
  double largest = 0;
  for (uint32_t row = 0; row < layout->result_slot_count; row++) {
    double sum = 0;
    for (uint32_t slot = row; slot < layout->row_size; slot += layout->result_slot_count)
      sum += work->row_errors[slot & (period - 1)] + work->decoding_error;
    largest = fmax(largest, sum);
  }
  return exp2(ceil(log2(largest)));
}

static sable_status encode_all(encoder *work) {
  sable_ckks_matrix *matrix = work->matrix;
  const sable_rlwe_context *context = matrix->context;
  const sbl_matrix_steps *steps = &matrix->layout.steps;
  const size_t count = matrix->layout.shape.diagonal_count;
  sable_diagonals *diagonals = &matrix->diagonals;
  diagonals->repeat = context->params.polynomial_size / 2 / work->format.slot_count;
  diagonals->basis = context->level_bases[matrix->level];
  if (count > 1 || steps->babies[0] != 0 || steps->giants[0] != 0)
    diagonals->basis = sbl_basis_union(diagonals->basis, context->special);
  const size_t size = sbl_basis_count(diagonals->basis) * context->limb_size / diagonals->repeat;
  const sable_ring_batch batch = {context->ring, diagonals->basis, 1,
                                  sbl_size_min(count, CHUNK_SIZE)};
  SBL_TRY(sable_buffer_alloc(matrix->stream, &diagonals->words, sbl_size_multiply(count, size)));
  SBL_TRY(sable_polynomials_alloc(matrix->stream, &work->chunk, &batch));
  list_shifts(work->shifts, steps);
  for (size_t first = 0; first < count; first += CHUNK_SIZE)
    SBL_TRY(encode_chunk(work, first, sbl_size_min(CHUNK_SIZE, count - first)));
  matrix->factor.rounding = largest_error(work);
  return SABLE_OK;
}

sable_status sbl_matrix_encode_diagonals(sable_ckks_matrix *matrix,
                                         const sbl_matrix_entries *entries) {
  /* With the slot generator 3, a single slot could not be complex. */
  const size_t period = sbl_size_max(matrix->layout.shape.period, 2);
  encoder work = {.matrix = matrix,
                  .entries = entries,
                  .format = {SBL_COMPLEX_SLOTS, (uint32_t)period, matrix->factor.scale},
                  .shifts = sbl_alloc(matrix->layout.shape.diagonal_count, sizeof *work.shifts),
                  .values = sbl_alloc(CHUNK_SIZE * period, sizeof *work.values),
                  .decoded = sbl_alloc(CHUNK_SIZE * period, sizeof *work.decoded),
                  .row_errors = sbl_alloc(period, sizeof *work.row_errors)};
  const sable_status status = work.shifts && work.values && work.decoded && work.row_errors
                                  ? encode_all(&work)
                                  : SABLE_ERROR_MEMORY;
  sable_buffer_free(matrix->stream, &work.chunk.words);
  sbl_free(work.row_errors);
  sbl_free(work.decoded);
  sbl_free(work.values);
  sbl_free(work.shifts);
  return status;
}
