/* Noise is measured with few rotations, so that the largest sets are cheap too. The keyswitch and
 * the modulus switch need none, and one accumulator has N noisy coefficients. */
#include "set_check.h"

#include <math.h>

#include "support/buffers.h"

enum { LARGEST_SAVED_KEY = 512 << 20, COEFFICIENT_COUNT = 16384 };

typedef struct trial {
  sable_tfhe_params params;
  sable_tfhe_params_info model;
  key_pair keys;
  sable_lwe_shape large;
  sable_lwe_shape small;
  const uint8_t *large_bits;
  const uint8_t *small_bits;
  const sable_keyswitch_key *keyswitch;
  const sable_bootstrap_key *bootstrap;
  uint32_t modulus_log;
  int faults;
} trial;

static size_t lwe_size(sable_lwe_shape shape, size_t count) {
  return count * (shape.dimension + 1) * (shape.word_bits / 8);
}

static void *downloaded(sable_buffer buffer) {
  void *words = test_malloc(buffer.size);
  assert_ok(sable_buffer_read(test_stream, words, buffer.size, buffer));
  assert_ok(sable_stream_wait(test_stream));
  return words;
}

/* The mean squared distance of blocks from their values. Frees the blocks. */
static double block_variance(trial *run, sable_tfhe_blocks *blocks, const uint32_t *values) {
  const bool small = run->params.under_small_key;
  const size_t count = sable_tfhe_blocks_count(blocks);
  uint64_t *phases = read_phases(sable_tfhe_blocks_buffer(blocks), small ? run->small : run->large,
                                 small ? run->small_bits : run->large_bits, count);
  uint32_t *decrypted = test_calloc(count, sizeof *decrypted);
  assert_ok(sable_tfhe_blocks_decrypt(test_stream, decrypted, count, run->keys.secret, blocks));
  double sum = 0;
  size_t wrong = 0;
  for (size_t i = 0; i < count; i++) {
    sum += squared(phases[i] - ((uint64_t)values[i] << (63 - run->params.message_bits)));
    if (decrypted[i] != values[i] && wrong++ < 4)
      print_message("  block %zu of %zu is %u, NOT %u\n", i, count, decrypted[i], values[i]);
  }
  run->faults += wrong != 0;
  test_free(decrypted);
  test_free(phases);
  sable_tfhe_blocks_free(blocks);
  return sum / (double)count;
}

static void check_term(trial *run, const char *term, double measured, double modelled, double slack,
                       size_t count) {
  run->faults += !agrees(term, measured, modelled, slack, count);
}

/* The first step works on a clear table, and adds little. The FFT's term covers every kernel. */
static double rotation_slack(const trial *run, double variance, double fft_variance) {
  return variance * run->params.group_size / run->params.lwe_dimension + fft_variance / 2;
}

static void check_lookups(trial *run, size_t count, size_t fresh_count) {
  const uint32_t limit = 1U << run->params.message_bits;
  uint32_t *values = random_values(fresh_count, limit);
  const double fresh =
      block_variance(run, encrypted(run->keys.secret, values, fresh_count), values);
  check_term(run, "fresh", fresh, run->model.fresh_variance, 0, fresh_count);
  test_free(values);

  int32_t table[256];
  const uint32_t mask = (uint32_t)test_random() % limit;
  for (uint32_t i = 0; i < limit; i++)
    table[i] = (int32_t)((37 * i ^ mask) % limit); /* all differ, so a neighbour's entry shows */
  values = random_values(count, limit);
  for (uint32_t i = 0; i < count && i < limit; i++)
    values[i] = i % 2 ? limit - 1 - i / 2 : i / 2;
  sable_tfhe_blocks *in = encrypted(run->keys.secret, values, count);
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_tfhe_blocks_lookup(test_stream, &out, run->keys.server, in, table, 1, NULL));
  for (size_t i = 0; i < count; i++)
    values[i] = (uint32_t)table[values[i]];
  const sable_tfhe_params_info *model = &run->model;
  /* A few samples can all be small, so they bound the variance from above only. */
  const double slack =
      count < 256 ? model->result_variance
                  : model->bootstrap_table_variance + rotation_slack(run, model->bootstrap_variance,
                                                                     model->bootstrap_fft_variance);
  check_term(run, "lookup", block_variance(run, out, values), model->result_variance, slack, count);
  sable_tfhe_blocks_free(in);
  test_free(values);
}

/* Random words are a ciphertext of some phase. */
static void check_keyswitch(trial *run, size_t count) {
  sable_buffer in = random_buffer(lwe_size(run->large, count));
  sable_buffer out = allocated(lwe_size(run->small, count));
  assert_ok(sable_torus_keyswitch(test_stream, out, in, run->keyswitch, count));
  uint64_t *before = read_phases(in, run->large, run->large_bits, count);
  uint64_t *after = read_phases(out, run->small, run->small_bits, count);
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += squared(after[i] - before[i]);
  check_term(run, "keyswitch", sum / (double)count, run->model.keyswitch_variance, 0, count);
  test_free(before);
  test_free(after);
  sable_buffer_free(test_stream, &in);
  sable_buffer_free(test_stream, &out);
}

static uint64_t rounded(const trial *run, uint64_t word) {
  const uint64_t step = (uint64_t)1 << (64 - run->modulus_log);
  return (word + step / 2) & (0 - step);
}

/* The phases by which ciphertexts turn their tables. A multi-bit rotation switches each group's
 * sum by itself, so that is done here; check_rotation holds the device to the same phases. */
static uint64_t *switched_phases(const trial *run, sable_buffer in, size_t count) {
  const sable_lwe_shape shape = run->small;
  if (run->params.group_size == 1) {
    sable_buffer out = allocated(in.size);
    assert_ok(sable_torus_modulus_switch(test_stream, out, in, run->modulus_log,
                                         run->params.centred, shape, count));
    uint64_t *phases = read_phases(out, shape, run->small_bits, count);
    sable_buffer_free(test_stream, &out);
    return phases;
  }
  void *words = downloaded(in);
  uint64_t *phases = test_calloc(count, sizeof *phases);
  for (size_t i = 0; i < count; i++) {
    const size_t start = i * (shape.dimension + 1);
    phases[i] = rounded(run, top_word(words, start + shape.dimension, shape.word_bits));
    for (size_t group = 0; group < shape.dimension; group += run->params.group_size) {
      uint64_t sum = 0;
      for (size_t j = group; j < group + run->params.group_size; j++)
        sum += run->small_bits[j] * top_word(words, start + j, shape.word_bits);
      phases[i] -= rounded(run, sum);
    }
  }
  test_free(words);
  return phases;
}

static void check_modulus_switch(trial *run) {
  enum { COUNT = 8192 };
  sable_buffer in = random_buffer(lwe_size(run->small, COUNT));
  uint64_t *before = read_phases(in, run->small, run->small_bits, COUNT);
  uint64_t *after = switched_phases(run, in, COUNT);
  const uint64_t half_position = run->params.centred ? (uint64_t)1 << (63 - run->modulus_log) : 0;
  double sum = 0;
  for (size_t i = 0; i < COUNT; i++)
    sum += squared(after[i] + half_position - before[i]);
  check_term(run, "modulus switch", sum / COUNT, run->model.modulus_switch_variance, 0, COUNT);
  test_free(before);
  test_free(after);
  sable_buffer_free(test_stream, &in);
}

static void subtract_words(uint64_t *restrict to, const uint64_t *restrict from, size_t count) {
  for (size_t i = 0; i < count; i++)
    to[i] -= from[i];
}

/* The phase of accumulator `index`, less its table turned back by `turn` positions. */
static void accumulator_noise(uint64_t *noise, const trial *run, const void *accumulators,
                              size_t index, const void *table, size_t turn) {
  const size_t size = run->params.polynomial_size;
  const uint32_t word_bits = run->params.word_bits;
  const size_t start = index * (run->large.dimension + size);
  for (size_t i = 0; i < size; i++) {
    const uint64_t entry = top_word(table, (i + turn) % size, word_bits);
    noise[i] = top_word(accumulators, start + run->large.dimension + i, word_bits) -
               ((i + turn) / size % 2 ? 0 - entry : entry);
  }
  uint64_t *mask = test_calloc(2 * size, sizeof *mask); /* negated, and then as it is */
  for (size_t first = 0; first < run->large.dimension; first += size) {
    for (size_t i = 0; i < size; i++) {
      mask[size + i] = top_word(accumulators, start + first + i, word_bits);
      mask[i] = 0 - mask[size + i];
    }
    for (size_t power = 0; power < size; power++)
      if (run->large_bits[first + power])
        subtract_words(noise, mask + size - power, size);
  }
  test_free(mask);
}

/* Errors in an accumulator's mask reach its phase through the key, whose mean of 1/2 puts half of
 * their variance in a slow wave that all coefficients share. The difference of two neighbours is
 * free of it, and keeps this share, which counts the changes along the key. */
static double neighbours_share(const trial *run) {
  double changes = 0;
  for (size_t i = 1; i < run->large.dimension; i++)
    changes += run->large_bits[i] != run->large_bits[i - 1];
  return (2 + changes) / (2 + run->large.dimension);
}

static void check_rotation(trial *run) {
  const size_t size = run->params.polynomial_size;
  const size_t word_size = run->params.word_bits / 8;
  const size_t count = (COEFFICIENT_COUNT + size - 1) / size;
  const sable_bootstrap_options options = {.struct_size = sizeof options,
                                           .input_bits = run->small.word_bits,
                                           .centred = run->params.centred};
  sable_buffer in = random_buffer(lwe_size(run->small, count));
  sable_buffer table = random_buffer(size * word_size);
  sable_buffer out = allocated(count * (run->large.dimension + size) * word_size);
  assert_ok(sable_torus_blind_rotate(test_stream, out, in, run->bootstrap, table, 1,
                                     (sable_buffer){0}, &options, count));
  uint64_t *turns = switched_phases(run, in, count);
  void *entries = downloaded(table);
  void *accumulators = downloaded(out);
  uint64_t *noise = test_calloc(size, sizeof *noise);
  double mean = 0;
  for (size_t i = 0; i < count; i++) {
    accumulator_noise(noise, run, accumulators, i, entries, turns[i] >> (64 - run->modulus_log));
    for (size_t j = 1; j < size; j++)
      mean += squared(noise[j] - noise[j - 1]) / (double)(2 * count * (size - 1));
  }
  const sable_tfhe_params_info *model = &run->model;
  const double share = neighbours_share(run);
  const double modelled =
      model->bootstrap_key_variance +
      share * (model->bootstrap_rounding_variance + model->bootstrap_fft_variance);
  /* The key's spectrum is uneven, so the differences count as a third as many samples. */
  check_term(run, "neighbours", mean, modelled,
             rotation_slack(run, modelled, share * model->bootstrap_fft_variance),
             count * size / 3);
  test_free(noise);
  test_free(accumulators);
  test_free(entries);
  test_free(turns);
  sable_buffer_free(test_stream, &out);
  sable_buffer_free(test_stream, &table);
  sable_buffer_free(test_stream, &in);
}

void check_whole_set(const sable_tfhe_params *params, size_t lookup_count, size_t keyswitch_count) {
  trial run = {.params = *params,
               .model = params_info(params),
               .keys = typical_keys(params),
               .large = {params->word_bits, params->glwe_dimension * params->polynomial_size},
               .small = {params->keyswitch_bits, params->lwe_dimension},
               .modulus_log = (uint32_t)log2(params->polynomial_size) + 1};
  if (run.model.server_key_size <= LARGEST_SAVED_KEY)
    run.keys = key_pair_through_files(run.keys);
  sable_key_info info = {.struct_size = sizeof info};
  assert_ok(sable_server_key_describe(&info, run.keys.server));
  assert_string_equal(info.params_name, run.model.name);
  assert_ok(sable_tfhe_secret_key_raw(&run.large_bits, &run.small_bits, run.keys.secret));
  assert_ok(
      sable_tfhe_server_key_raw(test_stream, &run.keyswitch, &run.bootstrap, run.keys.server));
  check_keyswitch(&run, keyswitch_count);
  check_modulus_switch(&run);
  check_rotation(&run);
  check_lookups(&run, lookup_count, keyswitch_count);
  key_pair_free(run.keys);
  assert_int_equal(run.faults, 0);
}
