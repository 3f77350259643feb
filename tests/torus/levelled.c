/* Levelled operations and linear combinations, word for word. */
#include <stdlib.h>

#include "base/size.h"
#include "harness.h"
#include "operations.h"
#include "torus/torus.h"

typedef struct batch {
  sable_lwe_shape shape;
  size_t count;
} batch;

static const batch batches[] = {
    {{32, 1}, 1},   {{64, 1}, 1},     {{32, 6}, 70001}, {{64, 2}, 70001}, {{32, 920}, 37},
    {{64, 255}, 3}, {{64, 2048}, 67}, {{32, 1023}, 5},  {{64, 65537}, 2},
};

typedef enum operation { NEGATE, ADD, SUBTRACT, ADD_PLAINTEXT, MULTIPLY, AFFINE } operation;
typedef enum placement { APART, OVER_LEFT, OVER_RIGHT } placement;

static const int64_t left_weight = -0x123456789ab;
static const int64_t right_weight = 0x7edcba9876543211;

static sable_status run_operation(operation kind, sable_buffer out, sable_buffer left,
                                  sable_buffer right, sable_buffer clear, batch of) {
  switch (kind) {
  case NEGATE:
    return sable_lwe_negate(test_stream, out, left, of.shape, of.count);
  case ADD:
    return sable_lwe_add(test_stream, out, left, right, of.shape, of.count);
  case SUBTRACT:
    return sable_lwe_subtract(test_stream, out, left, right, of.shape, of.count);
  case ADD_PLAINTEXT:
    return sable_lwe_add_plain(test_stream, out, left, clear, of.shape, of.count);
  case MULTIPLY:
    return sable_lwe_multiply_clear(test_stream, out, left, clear, of.shape, of.count);
  default:
    break;
  }
  const sbl_affine_job job = {out.address,   left.address,  right.address,
                              clear.address, clear.address, left_weight,
                              right_weight,  of.shape,      of.count};
  return test_stream->device->torus->affine(test_stream, &job);
}

static fraction expected_word(operation kind, fraction left, fraction right, uint64_t factor,
                              fraction plaintext) {
  const fraction results[] = {
      [NEGATE] = -left,
      [ADD] = left + right,
      [SUBTRACT] = left - right,
      [ADD_PLAINTEXT] = left + plaintext,
      [MULTIPLY] = left * factor,
      [AFFINE] = (uint64_t)left_weight * factor * left + (uint64_t)right_weight * right + plaintext,
  };
  return results[kind];
}

static void check_operation(operation kind, placement place, batch of) {
  const uint32_t bits = of.shape.word_bits;
  const size_t item_words = of.shape.dimension + 1;
  const size_t word_count = of.count * item_words;
  fraction *left = random_fractions(word_count, bits, 8);
  fraction *right = random_fractions(word_count, bits, 8);
  fraction *clear = random_fractions(of.count, bits, 8);
  fraction *expected = zeroed(word_count, sizeof *expected);
  for (size_t item = 0, i = 0; item < of.count; item++)
    for (size_t word = 0; word < item_words; word++, i++)
      expected[i] = expected_word(kind, left[i], right[i], clear[item] >> (64 - bits),
                                  word == of.shape.dimension ? clear[item] : 0);

  guarded zones[] = {[APART] = guarded_output(word_count, bits),
                     [OVER_LEFT] = guarded_input(left, word_count, bits),
                     [OVER_RIGHT] = guarded_input(right, word_count, bits)};
  guarded clear_zone = guarded_input(clear, of.count, bits);
  expect_done(run_operation(kind, zones[place].buffer, zones[OVER_LEFT].buffer,
                            zones[OVER_RIGHT].buffer, clear_zone.buffer, of));
  if (place == APART)
    guarded_expect(&zones[APART], "out", expected, item_words);
  else
    free(guarded_finish(&zones[APART], "a bystander"));
  guarded_expect(&zones[OVER_LEFT], "left", place == OVER_LEFT ? expected : left, item_words);
  guarded_expect(&zones[OVER_RIGHT], "right", place == OVER_RIGHT ? expected : right, item_words);
  guarded_expect(&clear_zone, "clear words", clear, 1);
  free(expected);
  free(clear);
  free(right);
  free(left);
}

static void operations_are_exact(void **state) {
  (void)state;
  static const char *const names[] = {"negate",        "add",      "subtract",
                                      "add_plaintext", "multiply", "affine"};
  static const char *const places[] = {"apart", "over left", "over right"};
  for (size_t i = 0; i < SBL_COUNT_OF(batches); i++)
    for (operation kind = NEGATE; kind <= AFFINE; kind++) {
      const placement place = (placement)((i + kind) % SBL_COUNT_OF(places));
      begin_case("%s %s, %zu of dimension %u, %u bits", names[kind], places[place],
                 batches[i].count, batches[i].shape.dimension, batches[i].shape.word_bits);
      check_operation(kind, place, batches[i]);
    }
  assert_no_faults();
}

static int64_t random_weight(void) {
  return test_random() % 4 ? (int64_t)(test_random() % 9) - 4 : (int64_t)test_random();
}

/* Combination i has i modulo `term_limit` terms. The outputs lie in reverse order. */
static void check_combinations(batch lanes, size_t combination_count, uint32_t term_limit) {
  enum { RUN_COUNT = 5 };
  const uint32_t bits = lanes.shape.word_bits;
  const size_t item_words = lanes.shape.dimension + 1;
  const size_t run_words = lanes.count * item_words;
  begin_case("%zu combinations of fewer than %u terms, %zu lanes of dimension %u, %u bits",
             combination_count, term_limit, lanes.count, lanes.shape.dimension, bits);
  fraction *inputs = random_fractions(RUN_COUNT * run_words, bits, 8);
  fraction *expected = zeroed(combination_count * run_words, sizeof *expected);
  guarded in = guarded_input(inputs, RUN_COUNT * run_words, bits);
  guarded out = guarded_output(combination_count * run_words, bits);
  sbl_combination *combinations = zeroed(combination_count, sizeof *combinations);
  sbl_term *terms = zeroed(combination_count * term_limit, sizeof *terms);

  uint32_t term_count = 0;
  for (size_t i = 0; i < combination_count; i++) {
    const size_t first_word = (combination_count - 1 - i) * run_words;
    combinations[i] = (sbl_combination){.out = (char *)out.buffer.address + first_word * bits / 8,
                                        .plaintext = test_random() >> (64 - bits),
                                        .first_term = term_count,
                                        .term_count = (uint32_t)(i % term_limit)};
    for (size_t body = item_words - 1; body < run_words; body += item_words)
      expected[first_word + body] = combinations[i].plaintext << (64 - bits);
    for (uint32_t j = 0; j < combinations[i].term_count; j++) {
      const size_t source = test_random() % RUN_COUNT * run_words;
      const sbl_term term = {(char *)in.buffer.address + source * bits / 8, random_weight()};
      for (size_t word = 0; word < run_words; word++)
        expected[first_word + word] += (uint64_t)term.weight * inputs[source + word];
      terms[term_count++] = term;
    }
  }
  expect_done(sbl_lwe_combine(test_stream, combinations, combination_count, terms, term_count,
                              lanes.shape, lanes.count));
  guarded_expect(&out, "out", expected, item_words);
  guarded_expect(&in, "in", inputs, item_words);
  free(terms);
  free(combinations);
  free(expected);
  free(inputs);
}

static void combinations_are_exact(void **state) {
  (void)state;
  for (size_t i = 0; i < SBL_COUNT_OF(batches); i++)
    check_combinations(batches[i], 7, 5);
  check_combinations((batch){{64, 2048}, 1}, 2, 1);
  check_combinations((batch){{64, 300}, 3}, 301, 300);
  check_combinations((batch){{32, 2}, 1}, 70001, 4);
  assert_no_faults();
}

int run_levelled_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(operations_are_exact),
      cmocka_unit_test(combinations_are_exact),
  };
  return cmocka_run_group_tests_name("levelled", tests, NULL, NULL);
}
