/* The packing keyswitches, word for word with any words as a key, and by phase with keys made as
 * sable/torus.h describes them. */
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "harness.h"
#include "operations.h"
#include "secret.h"

/* A batch repeats this many inputs, to spare the reference. */
enum { DISTINCT_COUNT = 7 };

typedef struct trial {
  sable_lwe_shape input;
  sable_glwe_shape output;
  sable_decomposition decomposition;
  uint32_t function_count;
  bool top_level_first;
  bool seeded;
  uint32_t budget;
  size_t counts[3];        /* up to the first 0 */
  uint32_t group_sizes[3]; /* for those counts, without functions */
} trial;

typedef struct fixture {
  trial of;
  sable_packing_key *key;
  fraction *inputs;   /* the distinct ones */
  fraction *switched; /* [distinct input][function] GLWE ciphertexts */
} fixture;

static size_t matrix_count(const trial *of) {
  return sbl_size_max(of->function_count, 1);
}

static size_t digit_words(const trial *of) {
  return of->input.dimension + (of->function_count > 0);
}

static size_t row_count(const trial *of) {
  return matrix_count(of) * digit_words(of) * of->decomposition.level_count;
}

static void name_case(const trial *of, const char *call, size_t count, uint32_t group_size) {
  begin_case("%s: %u x %u bits to k=%u N=%u %u bits, %ux%u, %u functions, %s key%s, budget %u, "
             "batch %zu in groups of %u",
             call, of->input.dimension, of->input.word_bits, of->output.glwe_dimension,
             of->output.polynomial_size, of->output.word_bits, of->decomposition.base_log,
             of->decomposition.level_count, of->function_count, of->seeded ? "seeded" : "whole",
             of->top_level_first ? ", top level first" : "", of->budget, count, group_size);
}

/* NULL if its creation fails. */
static sable_packing_key *create_key(const trial *of, const fraction *rows,
                                     const sable_seed *seed) {
  const sable_packing_shape shape = {sizeof shape,      of->input,          of->output,
                                     of->decomposition, of->function_count, of->top_level_first};
  const size_t row_words = glwe_words(of->output);
  size_t size = 0;
  void *words = raw_key(&size, rows, row_count(of), row_words,
                        seed ? of->output.polynomial_size : row_words, of->output.word_bits);
  sable_packing_key *key = NULL;
  name_case(of, "creation", 0, 0);
  sable_stream_set_budget(test_stream, of->budget);
  expect_done(sable_packing_key_create(test_stream, &key, &shape, seed, words, size));
  free(words);
  return key;
}

static void reverse_levels(fraction *rows, const trial *of) {
  const size_t level_count = of->decomposition.level_count;
  const size_t row_words = glwe_words(of->output);
  fraction *given = repeat_items(rows, row_count(of), row_words, row_count(of));
  for (size_t row = 0; row < row_count(of); row++) {
    const size_t from = (row / level_count + 1) * level_count - 1 - row % level_count;
    memcpy(rows + row * row_words, given + from * row_words, row_words * sizeof *rows);
  }
  free(given);
}

static fixture fixture_create(const trial *of) {
  const size_t row_words = glwe_words(of->output);
  const size_t mask_words = sample_words(of->output) - 1;
  const size_t in_words = of->input.dimension + 1;
  sable_seed seed;
  test_random_fill(&seed, sizeof seed);
  fraction *rows = random_fractions(row_count(of) * row_words, of->output.word_bits, 8);
  for (size_t i = 0; of->seeded && i < row_count(of); i++)
    reference_mask(rows + i * row_words, mask_words, of->output.word_bits, &seed, i);
  const uint32_t digit_bits = of->decomposition.base_log * of->decomposition.level_count;
  const fixture made = {
      *of, create_key(of, rows, of->seeded ? &seed : NULL),
      random_fractions(DISTINCT_COUNT * in_words, of->input.word_bits, digit_bits),
      zeroed(DISTINCT_COUNT * matrix_count(of) * row_words, sizeof(fraction))};
  if (of->top_level_first)
    reverse_levels(rows, of);
  const size_t matrix_words = row_count(of) / matrix_count(of) * row_words;
#pragma omp parallel for
  for (size_t i = 0; i < DISTINCT_COUNT * matrix_count(of); i++) {
    const fraction *in = made.inputs + i / matrix_count(of) * in_words;
    fraction *out = made.switched + i * row_words;
    if (of->function_count == 0)
      out[mask_words] = reference_round(in[of->input.dimension], of->output.word_bits);
    reference_subtract_rows(out, in, digit_words(of), rows + i % matrix_count(of) * matrix_words,
                            row_words, of->decomposition);
  }
  free(rows);
  return made;
}

typedef enum call { PACK, IN_TURN, ALL_FUNCTIONS } call;

static const char *const call_names[] = {"pack", "functions in turn", "all functions"};

static sable_status make_call(call which, sable_buffer out, sable_buffer in,
                              const sable_packing_key *key, uint32_t group_size, size_t count) {
  if (which == PACK)
    return sable_torus_pack(test_stream, out, in, key, group_size, count);
  if (which == IN_TURN)
    return sable_torus_functional_keyswitch(test_stream, out, in, key, count);
  return sable_torus_functional_keyswitch_all(test_stream, out, in, key, count);
}

static void check_batch(const fixture *with, call which, uint32_t group_size, size_t count) {
  const trial *of = &with->of;
  name_case(of, call_names[which], count, group_size);
  const size_t row_words = glwe_words(of->output);
  const size_t in_words = of->input.dimension + 1;
  const size_t per_input = which == ALL_FUNCTIONS ? of->function_count : 1;
  const size_t out_words = sbl_divide_up(count * per_input, group_size) * row_words;
  fraction *expected = zeroed(out_words, sizeof *expected);
  for (size_t i = 0; i < count * per_input; i++) {
    const size_t switched =
        i / per_input % DISTINCT_COUNT * matrix_count(of) + i % matrix_count(of);
    reference_add_all_turned(expected + i / group_size * row_words,
                             with->switched + switched * row_words, row_words, 1, i % group_size,
                             of->output.polynomial_size);
  }
  fraction *inputs = repeat_items(with->inputs, DISTINCT_COUNT, in_words, count);
  guarded in = guarded_input(inputs, count * in_words, of->input.word_bits);
  guarded out = guarded_output(out_words, of->output.word_bits);
  expect_done(make_call(which, out.buffer, in.buffer, with->key, group_size, count));
  guarded_expect(&out, "out", expected, row_words);
  guarded_expect(&in, "in", inputs, in_words);
  free(inputs);
  free(expected);
}

static void run_trials(const trial *trials, size_t trial_count) {
  sable_stream_set_threads(test_stream, 3); /* so that the CPU cuts small batches along the key */
  for (const trial *of = trials; of < trials + trial_count; of++) {
    const fixture with = fixture_create(of);
    for (size_t i = 0; with.key && i < SBL_COUNT_OF(of->counts) && of->counts[i]; i++) {
      if (of->function_count == 0) {
        check_batch(&with, PACK, of->group_sizes[i], of->counts[i]);
      } else {
        check_batch(&with, IN_TURN, 1, of->counts[i]);
        check_batch(&with, ALL_FUNCTIONS, 1, of->counts[i]);
      }
    }
    free(with.switched);
    free(with.inputs);
    sable_packing_key_free(with.key);
  }
  sable_stream_set_threads(test_stream, 0);
  assert_no_faults();
}

static void public_packing_is_exact(void **state) {
  (void)state;
  static const trial trials[] = {
      {{64, 67}, {64, 4, 256}, {4, 3}, 0, false, true, 0, {1, 256, 259}, {256, 256, 256}},
      {{64, 65}, {32, 4, 256}, {4, 3}, 0, false, true, 0, {5, 133, 601}, {1, 17, 255}},
      {{32, 1}, {32, 1, 2048}, {15, 2}, 0, true, false, 0, {3, 2051}, {2, 2048}},
      {{64, 3}, {64, 4, 65536}, {23, 1}, 0, false, false, 0, {3}, {65536}},
      {{64, 130}, {32, 2, 256}, {3, 2}, 0, false, false, 1, {11}, {4}},
      {{64, 33}, {64, 1, 512}, {9, 2}, 0, false, true, 400000, {301, 133}, {100, 7}},
  };
  run_trials(trials, SBL_COUNT_OF(trials));
}

static void functional_packing_is_exact(void **state) {
  (void)state;
  static const trial trials[] = {
      {{64, 64}, {64, 1, 2048}, {15, 2}, 2, false, true, 0, {1, 35}, {0}},
      {{64, 63}, {32, 2, 256}, {7, 3}, 3, true, true, 0, {2, 133}, {0}},
      {{32, 31}, {32, 4, 256}, {10, 2}, 5, false, false, 0, {17}, {0}},
      {{64, 1}, {64, 1, 256}, {25, 1}, 1, false, false, 0, {1, 1031}, {0}},
      {{64, 128}, {64, 1, 256}, {12, 2}, 2, true, false, 1, {5}, {0}},
      {{64, 129}, {32, 1, 256}, {4, 2}, 3, false, true, 20000, {301}, {0}},
  };
  run_trials(trials, SBL_COUNT_OF(trials));
}

/* Packing for results, and the circuit bootstrap's keyswitch. */
static void packing_is_exact_at_full_size(void **state) {
  (void)state;
  if (test_on_cpu()) /* where no path depends on the size */
    skip();
  static const trial trials[] = {
      {{64, 2048}, {32, 4, 256}, {4, 3}, 0, false, true, 0, {1, 1031}, {256, 256}},
      {{64, 2048}, {64, 1, 2048}, {15, 2}, 2, false, true, 0, {33, 301}, {0}},
  };
  run_trials(trials, SBL_COUNT_OF(trials));
}

/* The key of a circuit bootstrap, whose functions multiply by -S and by 1. */
static fraction *circuit_bootstrap_key(const trial *of, const test_secret *secret) {
  const size_t size = of->output.polynomial_size;
  const size_t level_count = of->decomposition.level_count;
  fraction *rows = random_fractions(row_count(of) * 2 * size, 64, 8);
  for (size_t row = 0; row < row_count(of); row++) {
    fraction *glwe = rows + row * 2 * size;
    const size_t word = row / level_count % digit_words(of);
    const uint64_t bit = word < of->input.dimension ? secret->input_bits[word] : UINT64_MAX;
    const fraction message = bit * level_weight(of->decomposition, (uint32_t)(row % level_count));
    secret_encrypt_zero(glwe, secret);
    if (row < row_count(of) / 2)
      reference_add_turned(glwe + size, secret->coefficients, -message, 0, size);
    else
      glwe[size] += message;
  }
  return rows;
}

static void a_functional_key_multiplies_the_phase_by_its_polynomial(void **state) {
  (void)state;
  enum { DIMENSION = 20, SIZE = 256 };
  const trial of = {.input = {64, DIMENSION},
                    .output = {64, 1, SIZE},
                    .decomposition = {15, 2},
                    .function_count = 2};
  test_secret secret = secret_create(&(sable_bootstrap_shape){
      .input_dimension = DIMENSION, .glwe_dimension = 1, .polynomial_size = SIZE});
  fraction *rows = circuit_bootstrap_key(&of, &secret);
  sable_packing_key *key = create_key(&of, rows, NULL);
  fraction *input = random_fractions(DIMENSION + 1, 64, 30);
  guarded in = guarded_input(input, DIMENSION + 1, 64);
  guarded out = guarded_output(2 * glwe_words(of.output), 64);
  expect_done(sable_torus_functional_keyswitch_all(test_stream, out.buffer, in.buffer, key, 1));
  fraction *outputs = guarded_finish(&out, "out");

  const fraction phase = reference_phase(input, secret.input_bits, DIMENSION);
  fraction expected[2 * SIZE] = {[SIZE] = phase};
  fraction phases[2 * SIZE];
  reference_add_turned(expected, secret.coefficients, -phase, 0, SIZE);
  for (size_t i = 0; i < 2; i++)
    secret_glwe_phase(phases + i * SIZE, outputs + i * glwe_words(of.output), &secret);
  expect_close("phases", phases, expected, 2, SIZE, (DIMENSION + 1) * unit(31));
  guarded_expect(&in, "in", input, DIMENSION + 1);
  free(outputs);
  free(input);
  sable_packing_key_free(key);
  free(rows);
  secret_free(&secret);
  assert_no_faults();
}

int run_packing_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(public_packing_is_exact),
      cmocka_unit_test(functional_packing_is_exact),
      cmocka_unit_test(packing_is_exact_at_full_size),
      cmocka_unit_test(a_functional_key_multiplies_the_phase_by_its_polynomial),
  };
  return cmocka_run_group_tests_name("packing", tests, NULL, NULL);
}
