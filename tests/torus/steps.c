/* The modulus switch and the sample extraction, word for word. */
#include <stdlib.h>

#include "base/size.h"
#include "harness.h"
#include "operations.h"

static void check_switch(const fraction *inputs, sable_lwe_shape shape, uint32_t bits, bool centred,
                         size_t count) {
  const size_t words = shape.dimension + 1;
  begin_case("%s switch of %zu x %u words of %u bits to %u", centred ? "centred" : "plain", count,
             shape.dimension, shape.word_bits, bits);
  fraction *expected = zeroed(count * words, sizeof *expected);
  for (size_t i = 0; i < count * words; i++)
    expected[i] = i % words < shape.dimension
                      ? reference_round(inputs[i], bits)
                      : reference_switched_body(inputs + i - shape.dimension, shape, bits, centred);
  guarded in = guarded_input(inputs, count * words, shape.word_bits);
  guarded out = guarded_output(count * words, shape.word_bits);
  expect_done(
      sable_torus_modulus_switch(test_stream, out.buffer, in.buffer, bits, centred, shape, count));
  expect_done(
      sable_torus_modulus_switch(test_stream, in.buffer, in.buffer, bits, centred, shape, count));
  guarded_expect(&out, "out", expected, words);
  guarded_expect(&in, "in place", expected, words);
  free(expected);
}

static void the_modulus_switch_is_exact(void **state) {
  (void)state;
  static const struct {
    uint32_t dimension;
    size_t count;
  } batches[] = {{1, 70001}, {31, 133}, {918, 17}, {4099, 3}};
  for (size_t i = 0; i < SBL_COUNT_OF(batches); i++)
    for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2) {
      const sable_lwe_shape shape = {word_bits, batches[i].dimension};
      const uint32_t moduli[] = {1, 12, word_bits - 1};
      for (size_t j = 0; j < SBL_COUNT_OF(moduli); j++) {
        fraction *inputs =
            random_fractions(batches[i].count * (shape.dimension + 1), word_bits, moduli[j]);
        check_switch(inputs, shape, moduli[j], false, batches[i].count);
        check_switch(inputs, shape, moduli[j], true, batches[i].count);
        free(inputs);
      }
    }
  assert_no_faults();
}

/* Every mask word is a tie, so the errors add up to more than a word holds. */
static void a_sum_of_errors_may_pass_one_half(void **state) {
  (void)state;
  enum { DIMENSION = 1501, BITS = 9 };
  fraction inputs[DIMENSION + 1];
  for (size_t i = 0; i <= DIMENSION; i++)
    inputs[i] = unit(BITS) / 2;
  check_switch(inputs, (sable_lwe_shape){32, DIMENSION}, BITS, true, 1);
  check_switch(inputs, (sable_lwe_shape){64, DIMENSION}, BITS, true, 1);
  assert_no_faults();
}

/* A table's box runs from half a box below its value to one step short of half a box above. */
static void the_centred_switch_leaves_equal_room_on_both_sides(void **state) {
  (void)state;
  enum { BITS = 12, HALF_BOX = 64 };
  const fraction step = unit(BITS);
  const fraction room = HALF_BOX * step;
  const fraction inputs[] = {0, -room - 1, 0, -room, 0, room - 1, 0, room};
  const fraction expected[] = {0, -room - step, 0, -room, 0, room - step, 0, room};
  begin_case("the edges of a box");
  guarded words = guarded_input(inputs, SBL_COUNT_OF(inputs), 64);
  expect_done(sable_torus_modulus_switch(test_stream, words.buffer, words.buffer, BITS, true,
                                         (sable_lwe_shape){64, 1}, 4));
  guarded_expect(&words, "out", expected, 2);
  assert_no_faults();
}

static void check_extraction(sable_glwe_shape shape, sable_samples samples, size_t count) {
  begin_case("%zu of k=%u N=%u %u bits, %u samples from %u, %u apart", count, shape.glwe_dimension,
             shape.polynomial_size, shape.word_bits, samples.count, samples.first, samples.stride);
  const size_t out_words = sample_words(shape);
  fraction *inputs = random_fractions(count * glwe_words(shape), shape.word_bits, 8);
  fraction *expected = zeroed(count * samples.count * out_words, sizeof *expected);
  for (size_t i = 0; i < count * samples.count; i++)
    reference_extract(expected + i * out_words, inputs + i / samples.count * glwe_words(shape),
                      samples.first + i % samples.count * samples.stride, shape);
  guarded in = guarded_input(inputs, count * glwe_words(shape), shape.word_bits);
  guarded out = guarded_output(count * samples.count * out_words, shape.word_bits);
  expect_done(
      sable_torus_sample_extract(test_stream, out.buffer, in.buffer, samples, shape, count));
  guarded_expect(&out, "out", expected, out_words);
  guarded_expect(&in, "in", inputs, glwe_words(shape));
  free(expected);
  free(inputs);
}

static void the_extraction_is_exact(void **state) {
  (void)state;
  for (uint32_t bits = 32; bits <= 64; bits *= 2) {
    check_extraction((sable_glwe_shape){bits, 1, 2048}, (sable_samples){0, 1, 0}, 133);
    check_extraction((sable_glwe_shape){bits, 2, 512}, (sable_samples){511, 1, 1}, 1);
    check_extraction((sable_glwe_shape){bits, 3, 1024}, (sable_samples){5, 7, 129}, 5);
    check_extraction((sable_glwe_shape){bits, 4, 256}, (sable_samples){0, 256, 1}, 3);
    check_extraction((sable_glwe_shape){bits, 1, 65536}, (sable_samples){1, 3, 32767}, 1);
  }
  assert_no_faults();
}

int run_steps_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_modulus_switch_is_exact),
      cmocka_unit_test(a_sum_of_errors_may_pass_one_half),
      cmocka_unit_test(the_centred_switch_leaves_equal_room_on_both_sides),
      cmocka_unit_test(the_extraction_is_exact),
  };
  return cmocka_run_group_tests_name("steps", tests, NULL, NULL);
}
