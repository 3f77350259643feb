/* The bootstrap for low latency. All threads take a few ciphertexts through each step together.
 * They share the transforms by polynomial, and the product by frequency, so that each thread reads
 * its own part of the step's key, once for all the ciphertexts. That product is most of a multi-bit
 * step, and no single core can stream the key as fast as it could multiply it.
 *
 * Every thread of the team calls the functions that hold an `omp for`, which ends in a barrier. */
#include <omp.h>

#include "base/memory.h"
#include "base/size.h"
#include "cpu/torus/rotation.h"

typedef struct shared_batch {
  const rotation_plan *plan;
  complex_vector *spectra;
  uint64_t *accumulators;
  rotations *turns;
  size_t first;
  size_t count;
} shared_batch;

/* One polynomial of one ciphertext of the batch. */
typedef struct column_view {
  complex_vector *row;
  uint64_t *words;
  size_t member;
} column_view;

static column_view view_column(const shared_batch *batch, size_t index) {
  const rotation_plan *plan = batch->plan;
  const size_t member = index / plan->layout.column_count;
  complex_vector *spectra = batch->spectra + member * plan->spectra_vectors;
  return (column_view){row_of(&plan->layout, spectra, index % plan->layout.column_count),
                       batch->accumulators + index * plan->word_stride, member};
}

static void add_product(const rotation_plan *plan, column_view column) {
  SBL_VARIANT(fft_inverse)(column.row, plan->layout.vector_count);
  add_to_words(column.words, column.row, plan->size);
}

/* From the last step's product to the torus values that this step multiplies. */
static void prepare_column(const shared_batch *batch, column_view column, size_t step) {
  const rotation_plan *plan = batch->plan;
  if (plan->shape->group_size == 1) {
    if (step > 0)
      add_product(plan, column);
    SBL_VARIANT(fold_difference)
    (plan, column.row, column.words, batch->first + column.member, step);
  } else if (step > 0) {
    SBL_VARIANT(fft_inverse)(column.row, plan->layout.vector_count);
  } else {
    fold_words(column.row, column.words, plan->size);
  }
}

/* With several levels there are more transforms than columns, and they are worth a barrier. */
static void share_transforms(const shared_batch *batch, size_t step) {
  const rotation_plan *plan = batch->plan;
  const key_layout *layout = &plan->layout;
  const bool one_level = layout->decomposition.level_count == 1;
#pragma omp for schedule(static)
  for (size_t i = 0; i < batch->count * layout->column_count; i++) {
    const column_view column = view_column(batch, i);
    prepare_column(batch, column, step);
    split_digits(layout, column.row);
    if (one_level)
      SBL_VARIANT(fft_forward)(column.row, layout->vector_count);
    if (plan->shape->group_size > 1 && i % layout->column_count == 0)
      SBL_VARIANT(find_rotations)
    (plan, &batch->turns[column.member], batch->first + column.member, step);
  }
  if (one_level)
    return;
#pragma omp for schedule(static)
  for (size_t row = 0; row < batch->count * layout->row_count; row++)
    SBL_VARIANT(fft_forward)(row_of(layout, batch->spectra, row), layout->vector_count);
}

static void multiply_part(const shared_batch *batch, size_t step, quad_range quads) {
  const rotation_plan *plan = batch->plan;
  const sable_bootstrap_key *key = plan->job->key;
  if (plan->shape->group_size > 1) {
    SBL_VARIANT(multibit_product)
    (batch->spectra, key, &plan->layout, step, quads, batch->turns, batch->count);
    return;
  }
  for (size_t i = 0; i < batch->count; i++) {
    complex_vector *spectra = batch->spectra + i * plan->spectra_vectors;
    SBL_VARIANT(classic_product)(spectra, key, &plan->layout, step, quads);
  }
}

static void share_product(const shared_batch *batch, size_t step) {
  const size_t quad_count = all_quads(&batch->plan->layout).end;
  const size_t part_count = (size_t)omp_get_num_threads();
#pragma omp for schedule(static)
  for (size_t part = 0; part < part_count; part++)
    multiply_part(
        batch, step,
        (quad_range){quad_count * part / part_count, quad_count * (part + 1) / part_count});
}

static void share_batch(const shared_batch *batch) {
  const rotation_plan *plan = batch->plan;
#pragma omp for schedule(static)
  for (size_t i = 0; i < batch->count; i++) {
    uint64_t *accumulator = batch->accumulators + i * plan->accumulator_words;
    SBL_VARIANT(start_accumulator)(plan, accumulator, batch->first + i);
  }
  for (size_t step = 0; step < plan->layout.step_count; step++) {
    share_transforms(batch, step);
    share_product(batch, step);
  }
#pragma omp for schedule(static)
  for (size_t i = 0; i < batch->count * plan->layout.column_count; i++) {
    const column_view column = view_column(batch, i);
    if (plan->shape->group_size > 1) /* whose steps replace the accumulator */
      memset(column.words, 0, plan->size * sizeof *column.words);
    add_product(plan, column);
  }
#pragma omp for schedule(static)
  for (size_t i = 0; i < batch->count; i++) {
    const uint64_t *accumulator = batch->accumulators + i * plan->accumulator_words;
    SBL_VARIANT(write_outputs)(plan, accumulator, batch->first + i);
  }
}

sable_status SBL_VARIANT(rotate_together)(const sable_stream *stream, const rotation_plan *plan,
                                          int thread_count) {
  const size_t count = plan->job->count;
  const size_t item_size = plan->spectra_vectors * sizeof(complex_vector) +
                           plan->accumulator_words * sizeof(uint64_t) + sizeof(rotations);
  const size_t fitting = sbl_size_max(stream->budget / item_size, 1);
  const size_t capacity = sbl_size_min(sbl_size_min(count, fitting), (size_t)thread_count);
  shared_batch batch = {.plan = plan, .spectra = sbl_alloc_aligned(capacity * item_size)};
  if (!batch.spectra)
    return SABLE_ERROR_MEMORY;
  batch.accumulators = (uint64_t *)(batch.spectra + capacity * plan->spectra_vectors);
  batch.turns = (rotations *)(batch.accumulators + capacity * plan->accumulator_words);
  for (; batch.first < count; batch.first += capacity) {
    batch.count = sbl_size_min(capacity, count - batch.first);
#pragma omp parallel num_threads(thread_count)
    share_batch(&batch);
  }
  sbl_free(batch.spectra);
  return SABLE_OK;
}
