/* Products of a clear matrix with vectors that are encrypted under CKKS, by the rules that
 * sable/vector.h states for arrays. A product uses one level, and a matrix of d diagonals about
 * 2 sqrt(d) rotation keys. docs/models.md has an example. */
#ifndef SABLE_MATRIX_H
#define SABLE_MATRIX_H

#include <stddef.h>
#include <stdint.h>

#include "sable/ckks.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Shapes. The rotations follow from the shape, so keys can be made without the values. ---- */

/* Set the fields of one kind, and leave the others 0. */
typedef struct sable_ckks_matrix_shape {
  size_t struct_size; /* set it to sizeof(sable_ckks_matrix_shape) */

  /* A matrix by diagonals, whose values are given one diagonal after another. Slot i of a result is
   * the sum over d of diagonal d's value i % period times slot (i + offsets[d]) % slot_count. */
  const int64_t *offsets; /* distinct modulo `slot_count` */
  size_t diagonal_count;
  uint32_t period; /* a power of two, by default `slot_count`; a short one saves memory and time */

  /* A dense matrix, whose values are given row by row. A vector holds `interleave` operands, each
   * of which is multiplied: element j of operand k lies in slot j * interleave + k. Results lie
   * likewise. Rows and columns are padded with zeros to powers of two, so a result has
   * `interleave` slots for each padded row. */
  uint32_t row_count;
  uint32_t column_count;
  uint32_t interleave; /* a power of two; by default 1 */

  /* Of the vectors to be multiplied: a power of two. A dense matrix has by default `interleave`
   * slots for each padded column, and ignores the values in any that it has beyond its columns. */
  uint32_t slot_count;

  /* For experts: how many evenly spaced diagonals share a giant step, up to 64. By default it is
   * what costs least. */
  uint32_t baby_count;
} sable_ckks_matrix_shape;

enum { SABLE_CKKS_MATRIX_MAX_STEPS = 1152 };

typedef struct sable_ckks_matrix_plan {
  size_t struct_size;         /* set it to sizeof(sable_ckks_matrix_plan) */
  uint32_t slot_count;        /* of the vectors to be multiplied */
  uint32_t result_slot_count; /* of their products */
  uint32_t diagonal_count;    /* that are stored */
  /* The rotations of a product: first the baby steps, which share most of their work; then the
   * giant steps; then those that add up the parts of a row, where there are fewer rows than slots.
   */
  uint32_t baby_step_count;
  uint32_t giant_step_count;
  size_t step_count;
  int64_t steps[SABLE_CKKS_MATRIX_MAX_STEPS]; /* for sable_rlwe_key_options */
} sable_ckks_matrix_plan;

sable_status sable_ckks_matrix_plan_of(sable_ckks_matrix_plan *plan,
                                       const sable_ckks_matrix_shape *shape);

/* ---- Matrices ---- */

/* Encoded for some parameters and one level, on one device. It belongs to no key and never changes.
 * Other streams may use it at once; wait for them before you free it. */
typedef struct sable_ckks_matrix sable_ckks_matrix;

/* Zeros, or NULL in its place, give the defaults. */
typedef struct sable_ckks_matrix_encoding {
  size_t struct_size;         /* set it to sizeof(sable_ckks_matrix_encoding) */
  sable_ckks_packing packing; /* real or complex values */
  /* No row's magnitudes sum to more. By default it is the largest such sum. A result's bounds show
   * it to whoever has the result. */
  double gain;
  double scale; /* by default the one that takes a level's scale to that of the level below */
} sable_ckks_matrix_encoding;

/* For vectors at `level`, which is 1 or more. It reads the values from host memory, encodes them on
 * the stream's device, and waits. NaN, infinity and a row beyond the gain are SABLE_ERROR_DATA.
 */
sable_status sable_ckks_matrix_encode(sable_stream *stream, sable_ckks_matrix **matrix,
                                      const sable_rlwe_context *context,
                                      const sable_ckks_matrix_shape *shape, const double *values,
                                      uint32_t level, const sable_ckks_matrix_encoding *encoding);

void sable_ckks_matrix_free(sable_ckks_matrix *matrix); /* NULL is allowed */

typedef struct sable_ckks_matrix_info {
  size_t struct_size; /* set it to sizeof(sable_ckks_matrix_info) */
  uint32_t level;
  double scale;
  double gain;
  size_t size; /* bytes on the device */
  sable_device *device;
} sable_ckks_matrix_info;

sable_status sable_ckks_matrix_describe(sable_ckks_matrix_info *info,
                                        const sable_ckks_matrix *matrix);

/* The matrix times each vector, one level below the matrix's. Vectors above its level are dropped
 * to it first. They must have the slots of its plan, and the key each of the plan's steps. */
sable_status sable_ckks_matrix_multiply(sable_stream *stream, sable_vectors **out,
                                        const sable_server_key *key,
                                        const sable_ckks_matrix *matrix, const sable_vectors *in);

#ifdef __cplusplus
}
#endif
#endif
