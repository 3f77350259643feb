/* The keyswitch, word for word. It is plain arithmetic, so any words serve as a key. */
#include <stdlib.h>

#include "base/size.h"
#include "harness.h"
#include "operations.h"

/* A batch repeats this many inputs, to spare the reference. No tile's size is a multiple. */
enum { DISTINCT_COUNT = 23 };

typedef struct trial {
  sable_lwe_shape input;
  sable_lwe_shape output;
  sable_decomposition decomposition;
  bool seeded;
  size_t budget;
  size_t counts[6]; /* up to the first 0 */
} trial;

/* A word whose digits are all at or next to B/2, where the carries are decided. */
static fraction tied_word(sable_decomposition decomposition, uint32_t word_bits) {
  const uint64_t half_base = (uint64_t)1 << (decomposition.base_log - 1);
  const uint64_t digits[] = {half_base, half_base, half_base - 1, half_base + 1};
  fraction word = test_random() % level_weight(decomposition, 0);
  for (uint32_t level = 0; level < decomposition.level_count; level++)
    word += digits[test_random() % SBL_COUNT_OF(digits)] * level_weight(decomposition, level);
  return word & -unit(word_bits);
}

static fraction *make_inputs(const sable_keyswitch_shape *shape) {
  const sable_decomposition decomposition = shape->decomposition;
  const uint32_t bits = shape->input.word_bits;
  const size_t item_words = shape->input.dimension + 1;
  fraction *inputs = random_fractions(DISTINCT_COUNT * item_words, bits,
                                      decomposition.base_log * decomposition.level_count);
  fraction *bodies = random_fractions(DISTINCT_COUNT, bits, shape->output.word_bits);
  for (size_t i = 0; i < DISTINCT_COUNT * item_words; i++)
    if (test_random() % 4 == 0)
      inputs[i] = tied_word(decomposition, bits);
  for (size_t i = 0; i < DISTINCT_COUNT; i++)
    inputs[(i + 1) * item_words - 1] = bodies[i];
  free(bodies);
  return inputs;
}

static void check_batch(const sable_keyswitch_key *key, const sable_keyswitch_shape *shape,
                        const fraction *distinct_inputs, const fraction *distinct_outputs,
                        size_t count) {
  const size_t in_words = shape->input.dimension + 1;
  const size_t out_words = shape->output.dimension + 1;
  fraction *inputs = repeat_items(distinct_inputs, DISTINCT_COUNT, in_words, count);
  fraction *expected = repeat_items(distinct_outputs, DISTINCT_COUNT, out_words, count);
  guarded in = guarded_input(inputs, count * in_words, shape->input.word_bits);
  guarded out = guarded_output(count * out_words, shape->output.word_bits);
  expect_done(sable_torus_keyswitch(test_stream, out.buffer, in.buffer, key, count));
  guarded_expect(&out, "out", expected, out_words);
  guarded_expect(&in, "in", inputs, in_words);
  free(expected);
  free(inputs);
}

/* Gives the key's whole ciphertexts too. The key is NULL if its creation failed. */
static fraction *make_key(sable_keyswitch_key **key, const sable_keyswitch_shape *shape,
                          bool seeded) {
  const uint32_t bits = shape->output.word_bits;
  const size_t item_words = shape->output.dimension + 1;
  const size_t count = (size_t)shape->input.dimension * shape->decomposition.level_count;
  sable_seed seed;
  test_random_fill(&seed, sizeof seed);
  fraction *entries = random_fractions(count * item_words, bits, 8);
  for (size_t i = 0; seeded && i < count; i++)
    reference_mask(entries + i * item_words, shape->output.dimension, bits, &seed, i);
  size_t size = 0;
  void *words = raw_key(&size, entries, count, item_words, seeded ? 1 : item_words, bits);
  expect_done(
      sable_keyswitch_key_create(test_stream, key, shape, seeded ? &seed : NULL, words, size));
  free(words);
  return entries;
}

static void name_case(const trial *of, size_t count) {
  begin_case("%u x %u bits to %u x %u bits, %ux%u, %s key, budget %zu, batch %zu",
             of->input.dimension, of->input.word_bits, of->output.dimension, of->output.word_bits,
             of->decomposition.base_log, of->decomposition.level_count,
             of->seeded ? "seeded" : "whole", of->budget, count);
}

static void run_trial(const trial *of) {
  const sable_keyswitch_shape shape = {sizeof shape, of->input, of->output, of->decomposition};
  const size_t in_words = shape.input.dimension + 1;
  const size_t out_words = shape.output.dimension + 1;
  sable_stream_set_budget(test_stream, of->budget);
  name_case(of, 0);
  sable_keyswitch_key *key = NULL;
  fraction *entries = make_key(&key, &shape, of->seeded);
  fraction *inputs = make_inputs(&shape);
  fraction *outputs = zeroed(DISTINCT_COUNT * out_words, sizeof *outputs);
#pragma omp parallel for
  for (size_t i = 0; i < DISTINCT_COUNT; i++)
    reference_keyswitch(outputs + i * out_words, inputs + i * in_words, entries, &shape);
  for (size_t i = 0; key && i < SBL_COUNT_OF(of->counts) && of->counts[i]; i++) {
    name_case(of, of->counts[i]);
    check_batch(key, &shape, inputs, outputs, of->counts[i]);
  }
  free(outputs);
  free(inputs);
  free(entries);
  sable_keyswitch_key_free(key);
}

static void run_trials(const trial *trials, size_t count) {
  for (size_t i = 0; i < count; i++)
    run_trial(&trials[i]);
  assert_no_faults();
}

static void the_default_shape_is_exact(void **state) {
  (void)state;
  run_trials(&(trial){{64, 2048}, {32, 920}, {3, 5}, true, 0, {1, 17, 70, 300}}, 1);
}

/* The CPU's threads then share the words of each output. */
static void a_batch_smaller_than_the_threads_is_exact(void **state) {
  (void)state;
  static const trial trials[] = {
      {{64, 700}, {32, 920}, {3, 5}, true, 0, {1, 2, 7, 9}},
      {{64, 700}, {64, 301}, {4, 4}, false, 1, {3}},
  };
  sable_stream_set_threads(test_stream, 5);
  run_trials(trials, SBL_COUNT_OF(trials));
  sable_stream_set_threads(test_stream, 0);
}

static void odd_dimensions_are_exact(void **state) {
  (void)state;
  static const trial trials[] = {
      {{64, 1}, {64, 1}, {3, 1}, false, 0, {1, 2, 70001}},
      {{32, 1}, {32, 1}, {1, 1}, true, 0, {1, 33}},
      {{64, 63}, {32, 7}, {3, 5}, false, 0, {1, 15, 16, 129, 1031, 8449}},
      {{64, 65}, {64, 31}, {4, 4}, true, 0, {1, 17, 257}},
      {{32, 131}, {32, 127}, {3, 5}, false, 0, {3, 65}},
      {{64, 257}, {32, 128}, {2, 8}, true, 0, {5, 131}},
      {{64, 509}, {64, 67}, {5, 3}, false, 0, {7, 63}},
      {{64, 8191}, {32, 13}, {3, 7}, true, 0, {1, 33}},
  };
  run_trials(trials, SBL_COUNT_OF(trials));
}

static void digits_of_every_width_are_exact(void **state) {
  (void)state;
  static const trial trials[] = {
      {{64, 67}, {64, 19}, {1, 63}, false, 0, {25}}, {{32, 67}, {32, 19}, {1, 31}, true, 0, {25}},
      {{64, 67}, {32, 19}, {6, 5}, false, 0, {25}},  {{64, 67}, {64, 19}, {7, 9}, true, 0, {25}},
      {{32, 67}, {32, 19}, {7, 2}, false, 0, {25}},  {{64, 67}, {32, 19}, {8, 3}, true, 0, {25}},
      {{64, 67}, {64, 19}, {9, 2}, false, 0, {25}},  {{32, 67}, {32, 19}, {15, 2}, true, 0, {25}},
      {{64, 67}, {64, 19}, {16, 3}, false, 0, {25}}, {{64, 67}, {32, 19}, {31, 1}, true, 0, {25}},
      {{32, 67}, {32, 19}, {31, 1}, false, 0, {25}}, {{64, 67}, {64, 19}, {32, 1}, true, 0, {25}},
      {{64, 67}, {64, 19}, {37, 1}, false, 0, {25}}, {{64, 67}, {64, 19}, {63, 1}, true, 0, {25}},
  };
  run_trials(trials, SBL_COUNT_OF(trials));
}

static void a_small_budget_changes_nothing(void **state) {
  (void)state;
  static const trial trials[] = {
      {{64, 200}, {32, 45}, {3, 5}, true, 1, {1, 301}},
      {{64, 200}, {64, 45}, {4, 4}, false, 1, {70}},
      {{64, 333}, {32, 45}, {3, 5}, false, 300000, {1001}},
      {{64, 130}, {64, 9}, {20, 2}, true, 20000, {99}},
  };
  run_trials(trials, SBL_COUNT_OF(trials));
}

int run_keyswitch_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_default_shape_is_exact),
      cmocka_unit_test(a_batch_smaller_than_the_threads_is_exact),
      cmocka_unit_test(odd_dimensions_are_exact),
      cmocka_unit_test(digits_of_every_width_are_exact),
      cmocka_unit_test(a_small_budget_changes_nothing),
  };
  return cmocka_run_group_tests_name("keyswitch", tests, NULL, NULL);
}
