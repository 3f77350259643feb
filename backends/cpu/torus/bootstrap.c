/* The bootstrap for throughput. A thread takes a batch of ciphertexts through each step of the
 * blind rotation together, so that the key comes from memory once for the batch.
 *
 * A multi-bit step replaces the accumulator, which therefore lives as doubles in the ciphertext's
 * own spectra and is transformed in place. A classic step adds to it, so it lives as 64-bit words,
 * and the batch shares one set of spectra that stays in the cache. */
#include "base/size.h"
#include "cpu/torus/kernels.h"
#include "cpu/torus/rotation.h"
#include "cpu/work.h"

enum {
  MAX_BATCH = 16,
  MIN_BATCH = 4,
  BATCH_BYTES = 4 << 20,
  /* Of key that a thread multiplies in one phase. Any less costs more than it saves. */
  BYTES_WORTH_SHARING = 32 << 10
};

/* ---- Classic ---- */

static void classic_step(const rotation_plan *plan, uint64_t *accumulator, complex_vector *spectra,
                         size_t item, size_t step) {
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(&plan->layout, spectra, column);
    SBL_VARIANT(fold_difference)(plan, row, accumulator + column * plan->word_stride, item, step);
    transform_digits(&plan->layout, row);
  }
  SBL_VARIANT(classic_product)
  (spectra, plan->job->key, &plan->layout, step, all_quads(&plan->layout));
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(&plan->layout, spectra, column);
    SBL_VARIANT(fft_inverse)(row, plan->layout.vector_count);
    add_to_words(accumulator + column * plan->word_stride, row, plan->size);
  }
}

static void classic_batch(const void *context, void *scratch, size_t first, size_t count) {
  const rotation_plan *plan = context;
  complex_vector *spectra = scratch;
  uint64_t *accumulators = (uint64_t *)(spectra + plan->spectra_vectors);
  for (size_t i = 0; i < count; i++)
    SBL_VARIANT(start_accumulator)(plan, accumulators + i * plan->accumulator_words, first + i);
  for (size_t step = 0; step < plan->layout.step_count; step++)
    for (size_t i = 0; i < count; i++)
      classic_step(plan, accumulators + i * plan->accumulator_words, spectra, first + i, step);
  for (size_t i = 0; i < count; i++)
    SBL_VARIANT(write_outputs)(plan, accumulators + i * plan->accumulator_words, first + i);
}

/* ---- Multi-bit ---- */

static void start_spectra(const rotation_plan *plan, complex_vector *spectra, uint64_t *accumulator,
                          size_t item) {
  SBL_VARIANT(start_accumulator)(plan, accumulator, item);
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(&plan->layout, spectra, column);
    fold_words(row, accumulator + column * plan->word_stride, plan->size);
    transform_digits(&plan->layout, row);
  }
}

/* From one step's product to the next one's digits, while the polynomial is in the cache. */
static void renew_spectra(const rotation_plan *plan, complex_vector *spectra) {
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(&plan->layout, spectra, column);
    SBL_VARIANT(fft_inverse)(row, plan->layout.vector_count);
    transform_digits(&plan->layout, row);
  }
}

static void finish_spectra(const rotation_plan *plan, complex_vector *spectra,
                           uint64_t *accumulator, size_t item) {
  memset(accumulator, 0, plan->accumulator_words * sizeof *accumulator);
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(&plan->layout, spectra, column);
    SBL_VARIANT(fft_inverse)(row, plan->layout.vector_count);
    add_to_words(accumulator + column * plan->word_stride, row, plan->size);
  }
  SBL_VARIANT(write_outputs)(plan, accumulator, item);
}

static void multibit_batch(const void *context, void *scratch, size_t first, size_t count) {
  const rotation_plan *plan = context;
  complex_vector *spectra = scratch;
  uint64_t *accumulator = (uint64_t *)(spectra + count * plan->spectra_vectors);
  rotations turns[MAX_BATCH];
  for (size_t step = 0; step < plan->layout.step_count; step++) {
    for (size_t i = 0; i < count; i++) {
      if (step == 0)
        start_spectra(plan, spectra + i * plan->spectra_vectors, accumulator, first + i);
      else
        renew_spectra(plan, spectra + i * plan->spectra_vectors);
      SBL_VARIANT(find_rotations)(plan, &turns[i], first + i, step);
    }
    SBL_VARIANT(multibit_product)
    (spectra, plan->job->key, &plan->layout, step, all_quads(&plan->layout), turns, count);
  }
  for (size_t i = 0; i < count; i++)
    finish_spectra(plan, spectra + i * plan->spectra_vectors, accumulator, first + i);
}

/* ---- Batches ---- */

static size_t batch_limit(const sable_bootstrap_shape *shape) {
  const size_t spectra_size =
      key_layout_of(shape).row_count * shape->polynomial_size * sizeof(double);
  return sbl_size_max(MIN_BATCH, sbl_size_min(MAX_BATCH, BATCH_BYTES / spectra_size));
}

size_t SBL_VARIANT(bootstrap_width)(const sable_stream *stream,
                                    const sable_bootstrap_shape *shape) {
  return (size_t)stream->thread_count * batch_limit(shape);
}

static sable_status rotate_apart(const sable_stream *stream, const rotation_plan *plan) {
  const size_t accumulator_size = plan->accumulator_words * sizeof(uint64_t);
  const size_t spectra_size = plan->spectra_vectors * sizeof(complex_vector);
  const bool classic = plan->shape->group_size == 1;
  const sbl_cpu_work work = {.run = classic ? classic_batch : multibit_batch,
                             .job = plan,
                             .count = plan->job->count,
                             .batch_limit = batch_limit(plan->shape),
                             .item_cost = plan->layout.step_count * spectra_size,
                             .fixed_scratch = classic ? spectra_size : accumulator_size,
                             .item_scratch = classic ? accumulator_size : spectra_size};
  return sbl_cpu_share_work(stream, &work);
}

/* How many threads would have enough to do in each step, if they shared every ciphertext. */
static size_t useful_team_size(const sable_stream *stream, const rotation_plan *plan) {
  const size_t step_size = plan->layout.step_stride * sizeof(complex_vector);
  return sbl_size_min((size_t)stream->thread_count,
                      sbl_size_multiply(plan->job->count, step_size) / BYTES_WORTH_SHARING);
}

sable_status SBL_VARIANT(bootstrap)(sable_stream *stream, const sbl_bootstrap_job *job) {
  const sable_bootstrap_shape *shape = &job->key->shape;
  const uint32_t exponent_bits = (uint32_t)__builtin_ctz(shape->polynomial_size) + 1;
  rotation_plan plan = {.job = job,
                        .shape = shape,
                        .layout = key_layout_of(shape),
                        .size = shape->polynomial_size,
                        .modulus_log = exponent_bits - job->interleave_log,
                        .word_stride = shape->polynomial_size + LANES};
  plan.accumulator_words = plan.layout.column_count * plan.word_stride;
  plan.spectra_vectors = plan.layout.row_count * row_stride(&plan.layout);

  if (job->method == SABLE_BOOTSTRAP_LOW_LATENCY)
    return SBL_VARIANT(rotate_together)(stream, &plan, stream->thread_count);
  const size_t team_size = useful_team_size(stream, &plan);
  if (job->method == SABLE_BOOTSTRAP_AUTO && job->count < team_size)
    return SBL_VARIANT(rotate_together)(stream, &plan, (int)team_size);
  return rotate_apart(stream, &plan);
}
