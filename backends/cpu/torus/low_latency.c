/* The bootstrap for low latency. All threads take a few ciphertexts through each step together.
 * They share the transforms by polynomial, and the product by frequency, so that each thread reads
 * its own part of the step's key, once for all the ciphertexts. That product is most of a multi-bit
 * step, and no single core can stream the key as fast as it could multiply it.
 *
 * The work is a chain of phases, some microseconds each. A barrier between them would wait for
 * every thread, even one that the system has put aside, which on a busy machine costs milliseconds
 * a phase. So threads claim tasks from a counter, and wait only for tasks that have been claimed.
 */
#include <sched.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/size.h"
#include "cpu/torus/rotation.h"

enum { SPINS_BEFORE_YIELDING = 50000 };

typedef struct shared_batch {
  const rotation_plan *plan;
  complex_vector *spectra;
  uint64_t *accumulators;
  rotations *turns;
  size_t first;
  size_t count;
  size_t part_count; /* of a product */
} shared_batch;

typedef void task(const shared_batch *batch, size_t step, size_t index);

/* Counts of tasks since the batch began. */
typedef struct progress {
  _Alignas(CACHE_LINE) atomic_size_t claimed;
  _Alignas(CACHE_LINE) atomic_size_t finished;
} progress;

/* One thread's place in the chain. */
typedef struct worker {
  const shared_batch *batch;
  progress *team;
  size_t phase_end;
} worker;

/* Helps with what is left of the next phase, and returns when all of it is done. */
static void run_phase(worker *self, task *run, size_t step, size_t task_count) {
  const size_t start = self->phase_end;
  self->phase_end += task_count;
  size_t next = atomic_load(&self->team->claimed);
  while (next < self->phase_end)
    if (atomic_compare_exchange_weak(&self->team->claimed, &next, next + 1)) {
      run(self->batch, step, next - start);
      atomic_fetch_add(&self->team->finished, 1);
      next = atomic_load(&self->team->claimed);
    }
  for (size_t spins = 0; atomic_load(&self->team->finished) < self->phase_end; spins++)
    if (spins > SPINS_BEFORE_YIELDING)
      sched_yield();
}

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

/* With several levels there are more transforms than columns, and they get a phase of their own. */
static bool has_one_level(const rotation_plan *plan) {
  return plan->layout.decomposition.level_count == 1;
}

static void split_column(const shared_batch *batch, size_t step, size_t index) {
  const rotation_plan *plan = batch->plan;
  const column_view column = view_column(batch, index);
  prepare_column(batch, column, step);
  split_digits(&plan->layout, column.row);
  if (has_one_level(plan))
    SBL_VARIANT(fft_forward)(column.row, plan->layout.vector_count);
  const size_t item = batch->first + column.member;
  if (plan->shape->group_size > 1 && index % plan->layout.column_count == 0)
    SBL_VARIANT(find_rotations)(plan, &batch->turns[column.member], item, step);
}

static void transform_row(const shared_batch *batch, size_t step, size_t row) {
  (void)step;
  const key_layout *layout = &batch->plan->layout;
  SBL_VARIANT(fft_forward)(row_of(layout, batch->spectra, row), layout->vector_count);
}

static void multiply_part(const shared_batch *batch, size_t step, size_t part) {
  const rotation_plan *plan = batch->plan;
  const key_layout *layout = &plan->layout;
  const sable_bootstrap_key *key = plan->job->key;
  const size_t quad_count = all_quads(layout).end;
  const quad_range quads = {quad_count * part / batch->part_count,
                            quad_count * (part + 1) / batch->part_count};
  if (plan->shape->group_size > 1) {
    const rotations *turns = batch->turns;
    SBL_VARIANT(multibit_product)(batch->spectra, key, layout, step, quads, turns, batch->count);
    return;
  }
  for (size_t i = 0; i < batch->count; i++) {
    complex_vector *spectra = batch->spectra + i * plan->spectra_vectors;
    SBL_VARIANT(classic_product)(spectra, key, layout, step, quads);
  }
}

static void start_member(const shared_batch *batch, size_t step, size_t member) {
  (void)step;
  uint64_t *accumulator = batch->accumulators + member * batch->plan->accumulator_words;
  SBL_VARIANT(start_accumulator)(batch->plan, accumulator, batch->first + member);
}

static void finish_member(const shared_batch *batch, size_t step, size_t member) {
  (void)step;
  const rotation_plan *plan = batch->plan;
  uint64_t *accumulator = batch->accumulators + member * plan->accumulator_words;
  if (plan->shape->group_size > 1) /* whose steps replace the accumulator */
    memset(accumulator, 0, plan->accumulator_words * sizeof *accumulator);
  for (size_t column = 0; column < plan->layout.column_count; column++)
    add_product(plan, view_column(batch, member * plan->layout.column_count + column));
  SBL_VARIANT(write_outputs)(plan, accumulator, batch->first + member);
}

/* Every thread of the team runs this. */
static void share_batch(const shared_batch *batch, progress *team) {
  const key_layout *layout = &batch->plan->layout;
  worker self = {batch, team, 0};
  run_phase(&self, start_member, 0, batch->count);
  for (size_t step = 0; step < layout->step_count; step++) {
    run_phase(&self, split_column, step, batch->count * layout->column_count);
    if (!has_one_level(batch->plan))
      run_phase(&self, transform_row, step, batch->count * layout->row_count);
    run_phase(&self, multiply_part, step, batch->part_count);
  }
  run_phase(&self, finish_member, layout->step_count, batch->count);
}

sable_status SBL_VARIANT(rotate_together)(const sable_stream *stream, const rotation_plan *plan,
                                          int thread_count) {
  const size_t count = plan->job->count;
  const size_t item_size = plan->spectra_vectors * sizeof(complex_vector) +
                           plan->accumulator_words * sizeof(uint64_t) + sizeof(rotations);
  const size_t fitting = sbl_size_max(stream->budget / item_size, 1);
  const size_t capacity = sbl_size_min(sbl_size_min(count, fitting), (size_t)thread_count);
  shared_batch batch = {.plan = plan,
                        .spectra = sbl_alloc_aligned(capacity * item_size),
                        .part_count = (size_t)thread_count};
  if (!batch.spectra)
    return SABLE_ERROR_MEMORY;
  batch.accumulators = (uint64_t *)(batch.spectra + capacity * plan->spectra_vectors);
  batch.turns = (rotations *)(batch.accumulators + capacity * plan->accumulator_words);
  for (; batch.first < count; batch.first += capacity) {
    batch.count = sbl_size_min(capacity, count - batch.first);
    progress team = {0};
#pragma omp parallel num_threads(thread_count)
    share_batch(&batch, &team);
  }
  sbl_free(batch.spectra);
  return SABLE_OK;
}
