/* The bootstrap. A thread takes a batch of ciphertexts through each step of the blind rotation
 * together, so that the key comes from memory once for the batch.
 *
 * A multi-bit step replaces the accumulator, which therefore lives as doubles in the ciphertext's
 * own spectra and is transformed in place. A classic step adds to it, so it lives as 64-bit words,
 * and the batch shares one set of spectra that stays in the cache. */
#include "base/size.h"
#include "cpu/torus/fraction.h"
#include "cpu/torus/kernels.h"
#include "cpu/torus/product.h"
#include "cpu/torus/words.h"
#include "cpu/torus/work.h"

enum { MAX_BATCH = 16, MIN_BATCH = 4, BATCH_BYTES = 4 << 20 };

typedef struct rotation_plan {
  const sbl_bootstrap_job *job;
  const sable_bootstrap_shape *shape;
  key_layout layout;
  size_t size;            /* N */
  uint32_t exponent_bits; /* log2(2N) */
  size_t word_stride;     /* between an accumulator's polynomials, which have a vector of padding */
  size_t accumulator_words;
  size_t spectra_vectors;
} rotation_plan;

/* ---- In and out ---- */

static uint64_t input_word(const rotation_plan *plan, size_t item, size_t index) {
  return read_word(plan->job->in, item * (plan->shape->input_dimension + (size_t)1) + index,
                   plan->job->input_bits);
}

static uint32_t switch_modulus(const rotation_plan *plan, uint64_t word) {
  return (uint32_t)round_to_top(word, plan->exponent_bits);
}

/* Half the sum of the mask's rounding errors, rounded down. Halves are summed, as the whole errors
 * could wrap. */
static uint64_t centring(const rotation_plan *plan, size_t item) {
  const uint32_t unused_bits = 64 - plan->job->input_bits;
  uint64_t halves = 0;
  uint64_t odd_count = 0;
  for (size_t i = 0; i < plan->shape->input_dimension; i++) {
    const uint64_t word = input_word(plan, item, i);
    const uint64_t rounded = (uint64_t)switch_modulus(plan, word) << (64 - plan->exponent_bits);
    const int64_t error = (int64_t)(rounded - word) >> unused_bits;
    halves += (uint64_t)(error >> 1);
    odd_count += (uint64_t)error & 1;
  }
  return (halves + odd_count / 2) << unused_bits;
}

static void start_accumulator(const rotation_plan *plan, uint64_t *accumulator, size_t item) {
  const sbl_bootstrap_job *job = plan->job;
  const size_t table = (job->table_indices ? job->table_indices[item] : item) % job->table_count;
  const uint64_t body = input_word(plan, item, plan->shape->input_dimension);
  const size_t turn = switch_modulus(plan, body + (job->centred ? centring(plan, item) : 0));
  memset(accumulator, 0, plan->accumulator_words * sizeof *accumulator);
  uint64_t *last = accumulator + plan->shape->glwe_dimension * plan->word_stride;
  for (size_t i = 0; i < plan->size; i++) {
    const size_t from = table * plan->size + ((i + turn) & (plan->size - 1));
    const uint64_t word = read_word(job->tables, from, plan->shape->word_bits);
    last[i] = (i + turn) & plan->size ? -word : word;
  }
}

static void write_accumulator(const rotation_plan *plan, const uint64_t *accumulator, size_t item) {
  size_t to = item * plan->layout.column_count * plan->size;
  for (size_t column = 0; column < plan->layout.column_count; column++)
    for (size_t i = 0; i < plan->size; i++)
      write_word(plan->job->out, to++, plan->shape->word_bits,
                 accumulator[column * plan->word_stride + i]);
}

static void extract_sample(const rotation_plan *plan, const uint64_t *accumulator,
                           size_t coefficient, size_t output) {
  const uint32_t word_bits = plan->shape->word_bits;
  size_t to = output * (plan->shape->glwe_dimension * plan->size + 1);
  for (size_t column = 0; column < plan->shape->glwe_dimension; column++) {
    for (size_t i = 0; i < plan->size; i++)
      write_word(plan->job->out, to++, word_bits,
                 i <= coefficient ? accumulator[coefficient - i]
                                  : -accumulator[plan->size + coefficient - i]);
    accumulator += plan->word_stride;
  }
  write_word(plan->job->out, to, word_bits, accumulator[coefficient]);
}

static void write_outputs(const rotation_plan *plan, const uint64_t *accumulator, size_t item) {
  const sbl_bootstrap_job *job = plan->job;
  if (job->sample_count == 0)
    write_accumulator(plan, accumulator, item);
  for (size_t sample = 0; sample < job->sample_count; sample++)
    extract_sample(plan, accumulator, sample * job->sample_stride,
                   item * job->sample_count + sample);
}

/* ---- Between words, doubles and digits ---- */

static complex_vector *row_of(const rotation_plan *plan, complex_vector *spectra, size_t row) {
  return spectra + row * row_stride(&plan->layout);
}

static void fold_words(complex_vector *row, const uint64_t *words, size_t size) {
  for (size_t i = 0; i < size / 2; i += LANES, row++) {
    row->re = words_to_fractions(load_words(words + i));
    row->im = words_to_fractions(load_words(words + i + size / 2));
  }
}

static void add_to_words(uint64_t *words, const complex_vector *row, size_t size) {
  uint64_t *upper = words + size / 2;
  for (size_t i = 0; i < size / 2; i += LANES, row++) {
    store_words(words + i, load_words(words + i) + fractions_to_words(row->re));
    store_words(upper + i, load_words(upper + i) + fractions_to_words(row->im));
  }
}

/* Replaces a row of torus values by the spectra of its digits, in that row and the same row of the
 * other levels. Each digit is the nearest integer, from the top down: ties may fall otherwise than
 * in the keyswitch, which changes neither the phase nor the noise. */
static void transform_digits(const rotation_plan *plan, complex_vector *row) {
  const sable_decomposition decomposition = plan->shape->decomposition;
  const size_t vector_count = plan->layout.vector_count;
  const size_t level_stride = plan->layout.column_count * row_stride(&plan->layout);
  const double base = 2 * (double)(UINT64_C(1) << (decomposition.base_log - 1));
  for (size_t level = decomposition.level_count - 1; level > 0; level--)
    for (size_t i = 0; i < vector_count; i++) {
      row[i] = (complex_vector){reduce(row[i].re) * base, reduce(row[i].im) * base};
      row[level * level_stride + i] =
          (complex_vector){nearest_integer(row[i].re), nearest_integer(row[i].im)};
    }
  for (size_t i = 0; i < vector_count; i++)
    row[i] = (complex_vector){nearest_integer(reduce(row[i].re) * base),
                              nearest_integer(reduce(row[i].im) * base)};
  for (size_t level = 0; level < decomposition.level_count; level++)
    SBL_VARIANT(fft_forward)(row + level * level_stride, vector_count);
}

/* ---- Classic ---- */

/* Coefficients `index` onwards of polynomial * X^turn - polynomial. */
SBL_INLINE real_vector turned_difference(const uint64_t *words, size_t index, size_t turn,
                                         size_t size) {
  const size_t from = index - turn;
  const uint64_t sign = from & size ? UINT64_MAX : 0;
  const word_vector turned = (load_words(words + (from & (size - 1))) ^ sign) - sign;
  return words_to_fractions(turned - load_words(words + index));
}

static void fold_difference(complex_vector *row, uint64_t *words, size_t turn, size_t size) {
  store_words(words + size, -load_words(words)); /* for the one vector that wraps around */
  for (size_t i = 0; i < size / 2; i += LANES, row++) {
    row->re = turned_difference(words, i, turn, size);
    row->im = turned_difference(words, i + size / 2, turn, size);
  }
}

static void classic_step(const rotation_plan *plan, uint64_t *accumulator, complex_vector *spectra,
                         size_t step, size_t turn) {
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(plan, spectra, column);
    fold_difference(row, accumulator + column * plan->word_stride, turn, plan->size);
    transform_digits(plan, row);
  }
  SBL_VARIANT(classic_product)(spectra, plan->job->key, &plan->layout, step);
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(plan, spectra, column);
    SBL_VARIANT(fft_inverse)(row, plan->layout.vector_count);
    add_to_words(accumulator + column * plan->word_stride, row, plan->size);
  }
}

static void classic_batch(const void *context, void *scratch, size_t first, size_t count) {
  const rotation_plan *plan = context;
  complex_vector *spectra = scratch;
  uint64_t *accumulators = (uint64_t *)(spectra + plan->spectra_vectors);
  for (size_t i = 0; i < count; i++)
    start_accumulator(plan, accumulators + i * plan->accumulator_words, first + i);
  for (size_t step = 0; step < plan->layout.step_count; step++)
    for (size_t i = 0; i < count; i++)
      classic_step(plan, accumulators + i * plan->accumulator_words, spectra, step,
                   switch_modulus(plan, input_word(plan, first + i, step)));
  for (size_t i = 0; i < count; i++)
    write_outputs(plan, accumulators + i * plan->accumulator_words, first + i);
}

/* ---- Multi-bit ---- */

static void find_rotations(const rotation_plan *plan, rotations *turns, size_t item, size_t step) {
  const size_t group_size = plan->shape->group_size;
  uint64_t sums[MAX_ENTRIES] = {0};
  for (size_t bit = 0; bit < group_size; bit++) {
    const uint64_t word = input_word(plan, item, (step + 1) * group_size - 1 - bit);
    const size_t known = (size_t)1 << bit;
    for (size_t entry = known; entry < 2 * known; entry++) {
      sums[entry] = sums[entry - known] + word;
      turns->exponents[entry] = switch_modulus(plan, sums[entry]);
    }
  }
}

static void start_spectra(const rotation_plan *plan, complex_vector *spectra, uint64_t *accumulator,
                          size_t item) {
  start_accumulator(plan, accumulator, item);
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(plan, spectra, column);
    fold_words(row, accumulator + column * plan->word_stride, plan->size);
    transform_digits(plan, row);
  }
}

/* From one step's product to the next one's digits, while the polynomial is in the cache. */
static void renew_spectra(const rotation_plan *plan, complex_vector *spectra) {
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(plan, spectra, column);
    SBL_VARIANT(fft_inverse)(row, plan->layout.vector_count);
    transform_digits(plan, row);
  }
}

static void finish_spectra(const rotation_plan *plan, complex_vector *spectra,
                           uint64_t *accumulator, size_t item) {
  memset(accumulator, 0, plan->accumulator_words * sizeof *accumulator);
  for (size_t column = 0; column < plan->layout.column_count; column++) {
    complex_vector *row = row_of(plan, spectra, column);
    SBL_VARIANT(fft_inverse)(row, plan->layout.vector_count);
    add_to_words(accumulator + column * plan->word_stride, row, plan->size);
  }
  write_outputs(plan, accumulator, item);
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
      find_rotations(plan, &turns[i], first + i, step);
    }
    SBL_VARIANT(multibit_product)(spectra, plan->job->key, &plan->layout, step, turns, count);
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

sable_status SBL_VARIANT(bootstrap)(sable_stream *stream, const sbl_bootstrap_job *job) {
  const sable_bootstrap_shape *shape = &job->key->shape;
  rotation_plan plan = {.job = job,
                        .shape = shape,
                        .layout = key_layout_of(shape),
                        .size = shape->polynomial_size,
                        .exponent_bits = (uint32_t)__builtin_ctz(shape->polynomial_size) + 1,
                        .word_stride = shape->polynomial_size + LANES};
  plan.accumulator_words = plan.layout.column_count * plan.word_stride;
  plan.spectra_vectors = plan.layout.row_count * row_stride(&plan.layout);

  const size_t accumulator_size = plan.accumulator_words * sizeof(uint64_t);
  const size_t spectra_size = plan.spectra_vectors * sizeof(complex_vector);
  const bool classic = shape->group_size == 1;
  const sbl_cpu_work work = {.run = classic ? classic_batch : multibit_batch,
                             .job = &plan,
                             .count = job->count,
                             .batch_limit = batch_limit(shape),
                             .item_cost = plan.layout.step_count * spectra_size,
                             .fixed_scratch = classic ? spectra_size : accumulator_size,
                             .item_scratch = classic ? accumulator_size : spectra_size};
  return sbl_cpu_share_work(stream, &work);
}
