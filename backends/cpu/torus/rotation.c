/* Into and out of a blind rotation, and the powers of X that its steps take. */
#include "cpu/torus/rotation.h"

#include "cpu/torus/glwe.h"
#include "cpu/torus/words.h"

static sable_lwe_shape input_shape(const rotation_plan *plan) {
  return (sable_lwe_shape){plan->job->input_bits, plan->shape->input_dimension};
}

static const void *input_of(const rotation_plan *plan, size_t item) {
  return (const char *)plan->job->in + item * ciphertext_size(input_shape(plan));
}

static uint64_t input_word(const rotation_plan *plan, size_t item, size_t index) {
  return read_word(input_of(plan, item), index, plan->job->input_bits);
}

static uint32_t switch_modulus(const rotation_plan *plan, uint64_t word) {
  return (uint32_t)round_to_top(word, plan->modulus_log) << plan->job->interleave_log;
}

void SBL_VARIANT(start_accumulator)(const rotation_plan *plan, uint64_t *accumulator, size_t item) {
  const sbl_bootstrap_job *job = plan->job;
  const size_t table = (job->table_indices ? job->table_indices[item] : item) % job->table_count;
  uint64_t body = input_word(plan, item, plan->shape->input_dimension);
  if (job->centred)
    body += sbl_cpu_centring(input_of(plan, item), input_shape(plan), plan->modulus_log);
  memset(accumulator, 0, plan->accumulator_words * sizeof *accumulator);
  const sable_glwe_shape glwe = sbl_bootstrap_ggsw_shape(plan->shape).glwe;
  read_turned(accumulator + glwe.glwe_dimension * plan->word_stride,
              (const char *)job->tables + table * sbl_polynomial_bytes(glwe),
              switch_modulus(plan, body), glwe);
}

void SBL_VARIANT(write_outputs)(const rotation_plan *plan, const uint64_t *accumulator,
                                size_t item) {
  const sbl_bootstrap_job *job = plan->job;
  const sable_glwe_shape glwe = sbl_bootstrap_ggsw_shape(plan->shape).glwe;
  for (size_t column = 0; job->sample_count == 0 && column < plan->layout.column_count; column++)
    write_polynomial((char *)job->out +
                         (item * plan->layout.column_count + column) * sbl_polynomial_bytes(glwe),
                     accumulator + column * plan->word_stride, glwe);
  const glwe_words words = {accumulator, plan->word_stride, 64};
  for (size_t sample = 0; sample < job->sample_count; sample++)
    sbl_cpu_extract_sample(job->out, item * job->sample_count + sample, words,
                           sample * job->sample_stride, glwe);
}

/* Coefficients `index` onwards of polynomial * X^turn - polynomial. */
SBL_INLINE real_vector turned_difference(const uint64_t *words, size_t index, size_t turn,
                                         size_t size) {
  const size_t from = index - turn;
  const uint64_t sign = from & size ? UINT64_MAX : 0;
  const word_vector turned = (load_words(words + (from & (size - 1))) ^ sign) - sign;
  return words_to_fractions(turned - load_words(words + index));
}

void SBL_VARIANT(fold_difference)(const rotation_plan *plan, complex_vector *row,
                                  uint64_t *polynomial, size_t item, size_t step) {
  const size_t size = plan->size;
  const size_t turn = switch_modulus(plan, input_word(plan, item, step));
  store_words(polynomial + size, -load_words(polynomial)); /* for the one vector that wraps */
  for (size_t i = 0; i < size / 2; i += LANES, row++) {
    row->re = turned_difference(polynomial, i, turn, size);
    row->im = turned_difference(polynomial, i + size / 2, turn, size);
  }
}

void SBL_VARIANT(find_rotations)(const rotation_plan *plan, rotations *turns, size_t item,
                                 size_t step) {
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
