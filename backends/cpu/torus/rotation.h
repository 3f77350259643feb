/* What the two methods of blind rotation share. An accumulator is k + 1 polynomials of 64-bit
 * words, each followed by a vector of padding. */
#ifndef SBL_CPU_TORUS_ROTATION_H
#define SBL_CPU_TORUS_ROTATION_H

#include "cpu/torus/digits.h"

typedef struct rotation_plan {
  const sbl_bootstrap_job *job;
  const sable_bootstrap_shape *shape;
  key_layout layout;
  size_t size;          /* N */
  uint32_t modulus_log; /* of the modulus switch */
  size_t word_stride;   /* between an accumulator's polynomials */
  size_t accumulator_words;
  size_t spectra_vectors;
} rotation_plan;

void SBL_VARIANT(start_accumulator)(const rotation_plan *plan, uint64_t *accumulator, size_t item);
void SBL_VARIANT(write_outputs)(const rotation_plan *plan, const uint64_t *accumulator,
                                size_t item);

/* Folds polynomial * X^a - polynomial into a row, for the mask word a of this classic step. */
void SBL_VARIANT(fold_difference)(const rotation_plan *plan, complex_vector *row,
                                  uint64_t *polynomial, size_t item, size_t step);

/* Of a multi-bit step. */
void SBL_VARIANT(find_rotations)(const rotation_plan *plan, rotations *turns, size_t item,
                                 size_t step);

/* The low-latency method, on this many threads. */
sable_status SBL_VARIANT(rotate_together)(const sable_stream *stream, const rotation_plan *plan,
                                          int thread_count);

#endif
