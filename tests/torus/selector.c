/* Selectors. A single CMUX whose digits have no ties is held against the exact product word by
 * word, to within the FFT's error. Chains of them are decrypted and held against the clear tables.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "harness.h"
#include "operations.h"
#include "secret.h"

static guarded convert(const fraction *raw, sable_ggsw_shape shape, size_t count) {
  guarded in = guarded_input(raw, count * ggsw_words(shape), shape.glwe.word_bits);
  guarded selectors = guarded_selectors(count * sable_torus_selector_size(shape));
  expect_done(sable_ggsw_convert(test_stream, selectors.buffer, in.buffer, shape, count));
  guarded_expect(&in, "raw GGSWs", raw, ggsw_words(shape));
  return selectors;
}

/* ---- One CMUX ---- */

/* A word that every way of decomposing gives the same digits. */
static fraction untied_word(sable_ggsw_shape shape) {
  const sable_decomposition digits = shape.decomposition;
  const uint64_t largest = (UINT64_C(1) << (digits.base_log - 1)) - 1;
  fraction word = test_random() % (level_weight(digits, 0) / 4) & -unit(shape.glwe.word_bits);
  for (uint32_t level = 0; level < digits.level_count; level++)
    word += (test_random() % (2 * largest + 1) - largest) * level_weight(digits, level);
  return word;
}

/* A unit of the words, and 64 roundings of the sum of products. */
static fraction word_tolerance(sable_ggsw_shape shape) {
  const double term_count = (double)glwe_words(shape.glwe) * shape.decomposition.level_count;
  const double sum = sqrt(term_count) * ldexp(1, (int)shape.decomposition.base_log) / 12;
  return unit(shape.glwe.word_bits) + (fraction)ldexp(64 * sum, 64 - 53);
}

/* How many words of each difference the reference can afford. It skips the others, which are 0. */
static size_t difference_count(sable_ggsw_shape shape, size_t count) {
  const size_t row_words = glwe_words(shape.glwe) * shape.decomposition.level_count;
  return sbl_size_max(20000000 / (count * row_words), 16);
}

static void check_cmux(sable_ggsw_shape shape, size_t group_size, size_t count) {
  const sable_glwe_shape glwe = shape.glwe;
  begin_case("CMUX k=%u N=%u %u bits %ux%u, batch %zu in groups of %zu", glwe.glwe_dimension,
             glwe.polynomial_size, glwe.word_bits, shape.decomposition.base_log,
             shape.decomposition.level_count, count, group_size);
  const size_t words = glwe_words(glwe);
  const size_t selector_count = sbl_divide_up(count, group_size);
  fraction *raw = random_fractions(selector_count * ggsw_words(shape), glwe.word_bits, 8);
  fraction *zeros = random_fractions(count * words, glwe.word_bits, 8);
  fraction *ones = zeroed(count * words, sizeof *ones);
  fraction *expected = repeat_items(zeros, count, words, count);
  for (size_t item = 0; item < count; item++) {
    fraction *one = ones + item * words;
    for (size_t i = sbl_size_min(difference_count(shape, count), 4 * words); i > 0; i--)
      one[test_random() % words] = untied_word(shape);
    reference_add_external_product(expected + item * words,
                                   raw + item / group_size * ggsw_words(shape), one, shape);
    reference_add_all_turned(one, zeros + item * words, words, 1, 0, glwe.polynomial_size);
  }
  guarded selectors = convert(raw, shape, selector_count);
  guarded if_zero = guarded_input(zeros, count * words, glwe.word_bits);
  guarded if_one = guarded_input(ones, count * words, glwe.word_bits);
  guarded out = guarded_output(count * words, glwe.word_bits);
  expect_done(sable_torus_cmux(test_stream, out.buffer, if_zero.buffer, if_one.buffer,
                               selectors.buffer, group_size, shape, count));
  fraction *actual = guarded_finish(&out, "out");
  expect_close("out", actual, expected, count, words, word_tolerance(shape));
  guarded_expect(&if_one, "if_one", ones, words);
  guarded_expect(&if_zero, "if_zero", zeros, words);
  guarded_discard(&selectors, "selectors");
  free(actual);
  free(expected);
  free(ones);
  free(zeros);
  free(raw);
}

static void a_cmux_matches_the_exact_product(void **state) {
  (void)state;
  static const sable_decomposition digits[] = {{23, 1}, {7, 2}, {5, 3}, {3, 7}};
  for (uint32_t k = 1; k <= 4; k++) {
    check_cmux((sable_ggsw_shape){{64, k, 256}, digits[k - 1]}, 1, 3);
    check_cmux((sable_ggsw_shape){{32, k, 512}, digits[4 - k]}, 2, 5);
  }
  for (uint32_t size = 1024; size <= 65536; size *= 2)
    check_cmux((sable_ggsw_shape){{size % 3 == 1 ? 32 : 64, 1, size}, digits[1]}, 2, 3);
  check_cmux((sable_ggsw_shape){{64, 1, 2048}, digits[2]}, 1, 1);
  check_cmux((sable_ggsw_shape){{64, 1, 2048}, digits[1]}, 8, test_on_cpu() ? 35 : 531);
  assert_no_faults();
}

/* ---- Vertical packing ---- */

typedef struct fixture {
  sable_selection_shape shape;
  size_t count;
  test_secret secret; /* whose input bits are those of all the indices */
  fraction *tables;
  fraction tolerance;
} fixture;

static size_t bit_count(const sable_selection_shape *shape) {
  return shape->rotation_bits + shape->tree_bits;
}

static size_t table_words(const sable_selection_shape *shape) {
  return ((size_t)shape->table_count << shape->tree_bits) * shape->ggsw.glwe.polynomial_size;
}

/* In a batch of three or more, the second index is 0 and the third is the highest. */
static fixture fixture_create(sable_selection_shape shape, size_t count) {
  const sable_glwe_shape glwe = shape.ggsw.glwe;
  const size_t bits = bit_count(&shape);
  sable_bootstrap_shape steps = {sizeof steps,
                                 (uint32_t)bits,
                                 glwe.word_bits,
                                 glwe.glwe_dimension,
                                 glwe.polynomial_size,
                                 1,
                                 shape.ggsw.decomposition};
  const fraction tolerance = phase_tolerance(&steps);
  steps.input_dimension *= (uint32_t)count;
  const fixture made = {shape, count, secret_create(&steps),
                        random_fractions(table_words(&shape), glwe.word_bits, 8), tolerance};
  for (size_t i = bits; count >= 3 && i < 3 * bits; i++)
    made.secret.input_bits[i] = i / bits - 1;
  return made;
}

/* The polynomial that an input picks from a table, and the low bits of its index. */
static const fraction *picked_polynomial(size_t *low, const fixture *with, size_t input,
                                         size_t table) {
  const sable_selection_shape *shape = &with->shape;
  size_t index = 0;
  for (size_t bit = 0; bit < bit_count(shape); bit++)
    index |= with->secret.input_bits[input * bit_count(shape) + bit] << bit;
  *low = index & (((size_t)1 << shape->rotation_bits) - 1);
  const size_t polynomial = (table << shape->tree_bits) + (index >> shape->rotation_bits);
  return with->tables + polynomial * shape->ggsw.glwe.polynomial_size;
}

static void finish_samples(guarded *zone, const char *what, const fixture *with) {
  const sable_selection_shape *shape = &with->shape;
  const size_t per_input = (size_t)shape->table_count * shape->sample_count;
  const size_t words = sample_words(shape->ggsw.glwe);
  fraction *outputs = guarded_finish(zone, what);
  fraction *phases = zeroed(with->count * per_input, sizeof *phases);
  fraction *expected = zeroed(with->count * per_input, sizeof *expected);
  for (size_t i = 0; i < with->count * per_input; i++) {
    size_t low = 0;
    const fraction *picked =
        picked_polynomial(&low, with, i / per_input, i % per_input / shape->sample_count);
    expected[i] = picked[low + (i % shape->sample_count << shape->rotation_bits)];
    phases[i] = reference_phase(outputs + i * words, with->secret.coefficients, words - 1);
  }
  expect_close(what, phases, expected, with->count, per_input, with->tolerance);
  free(expected);
  free(phases);
  free(outputs);
}

/* The polynomials that the tree picks, [input][table]. */
static fraction *picked_polynomials(const fixture *with) {
  const size_t size = with->shape.ggsw.glwe.polynomial_size;
  const size_t table_count = with->shape.table_count;
  fraction *picked = zeroed(with->count * table_count * size, sizeof *picked);
  size_t low = 0;
  for (size_t i = 0; i < with->count * table_count; i++)
    memcpy(picked + i * size, picked_polynomial(&low, with, i / table_count, i % table_count),
           size * sizeof *picked);
  return picked;
}

static void check_tree(const fixture *with, sable_buffer selectors, sable_buffer tables,
                       const fraction *picked) {
  const sable_glwe_shape glwe = with->shape.ggsw.glwe;
  const size_t glwe_count = with->count * with->shape.table_count;
  guarded out = guarded_output(glwe_count * glwe_words(glwe), glwe.word_bits);
  expect_done(
      sable_torus_cmux_tree(test_stream, out.buffer, selectors, tables, &with->shape, with->count));
  fraction *outputs = guarded_finish(&out, "the tree");
  fraction *phases = zeroed(glwe_count * glwe.polynomial_size, sizeof *phases);
  for (size_t i = 0; i < glwe_count; i++)
    secret_glwe_phase(phases + i * glwe.polynomial_size, outputs + i * glwe_words(glwe),
                      &with->secret);
  expect_close("the tree", phases, picked, glwe_count, glwe.polynomial_size, with->tolerance);
  free(phases);
  free(outputs);
}

static guarded sample_buffer(const fixture *with) {
  const sable_selection_shape *shape = &with->shape;
  return guarded_output(with->count * shape->table_count * shape->sample_count *
                            sample_words(shape->ggsw.glwe),
                        shape->ggsw.glwe.word_bits);
}

static void check_rotation(const fixture *with, sable_buffer selectors, const fraction *picked) {
  const sable_glwe_shape glwe = with->shape.ggsw.glwe;
  const size_t size = glwe.polynomial_size;
  const size_t glwe_count = with->count * with->shape.table_count;
  fraction *inputs = random_fractions(glwe_count * glwe_words(glwe), glwe.word_bits, 8);
  for (size_t i = 0; i < glwe_count; i++) {
    fraction *input = inputs + i * glwe_words(glwe);
    secret_encrypt_zero(input, &with->secret);
    reference_add_turned(input + glwe.glwe_dimension * size, picked + i * size, 1, 0, size);
  }
  guarded in = guarded_input(inputs, glwe_count * glwe_words(glwe), glwe.word_bits);
  guarded out = sample_buffer(with);
  expect_done(sable_torus_rotate_and_extract(test_stream, out.buffer, selectors, in.buffer,
                                             &with->shape, with->count));
  finish_samples(&out, "the rotation", with);
  guarded_expect(&in, "the rotation's input", inputs, glwe_words(glwe));
  free(inputs);
}

static void check_selection(sable_selection_shape shape, size_t count, size_t budget) {
  const sable_glwe_shape glwe = shape.ggsw.glwe;
  begin_case(
      "k=%u N=%u %u bits %ux%u, %u + %u bits, %u tables of %u samples, batch %zu, budget %zu",
      glwe.glwe_dimension, glwe.polynomial_size, glwe.word_bits, shape.ggsw.decomposition.base_log,
      shape.ggsw.decomposition.level_count, shape.rotation_bits, shape.tree_bits, shape.table_count,
      shape.sample_count, count, budget);
  sable_stream_set_budget(test_stream, budget);
  fixture with = fixture_create(shape, count);
  size_t row_count = 0;
  fraction *raw = secret_bootstrap_key(&row_count, &with.secret, &(sable_seed){{1}});
  guarded selectors = convert(raw, shape.ggsw, count * bit_count(&shape));
  guarded tables = guarded_input(with.tables, table_words(&shape), glwe.word_bits);
  guarded out = sample_buffer(&with);
  expect_done(sable_torus_vertical_packing(test_stream, out.buffer, selectors.buffer, tables.buffer,
                                           &shape, count));
  finish_samples(&out, "vertical packing", &with);

  fraction *picked = picked_polynomials(&with);
  if (shape.tree_bits > 0)
    check_tree(&with, selectors.buffer, tables.buffer, picked);
  check_rotation(&with, selectors.buffer, picked);
  guarded_expect(&tables, "tables", with.tables, glwe.polynomial_size);
  guarded_discard(&selectors, "selectors");
  free(picked);
  free(raw);
  free(with.tables);
  secret_free(&with.secret);
}

static const size_t shape_size = sizeof(sable_selection_shape);

static void every_split_of_an_index_picks_its_entry(void **state) {
  (void)state;
  for (uint32_t tree_bits = 0; tree_bits <= 3; tree_bits++)
    for (uint32_t rotation_bits = tree_bits == 0; rotation_bits <= 2; rotation_bits++) {
      const uint32_t word_bits = (tree_bits + rotation_bits) % 2 ? 32 : 64;
      const sable_ggsw_shape ggsw = {{word_bits, tree_bits + 1, 256}, {12, 2}};
      check_selection((sable_selection_shape){shape_size, ggsw, rotation_bits, tree_bits, 3, 2}, 5,
                      0);
    }
  check_selection((sable_selection_shape){shape_size, {{64, 1, 32768}, {24, 1}}, 2, 1, 1, 3}, 1, 0);
  assert_no_faults();
}

static void sixteen_bit_tables_are_read(void **state) {
  (void)state;
  const sable_glwe_shape glwe = {64, 1, 2048};
  check_selection((sable_selection_shape){shape_size, {glwe, {7, 2}}, 11, 5, 8, 1}, 1, 0);
  check_selection((sable_selection_shape){shape_size, {glwe, {9, 3}}, 11, 5, 8, 1},
                  test_on_cpu() ? 3 : 17, 0);
  assert_no_faults();
}

static void several_outputs_share_a_polynomial(void **state) {
  (void)state;
  check_selection((sable_selection_shape){shape_size, {{64, 1, 2048}, {10, 2}}, 8, 0, 3, 8},
                  test_on_cpu() ? 3 : 67, 0);
  assert_no_faults();
}

static void selections_fit_a_small_budget(void **state) {
  (void)state;
  const sable_selection_shape shape = {shape_size, {{64, 1, 256}, {24, 1}}, 8, 2, 3, 1};
  check_selection(shape, 3, 1);
  check_selection(shape, 23, 300000);
  assert_no_faults();
}

int run_selector_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cmux_matches_the_exact_product),
      cmocka_unit_test(every_split_of_an_index_picks_its_entry),
      cmocka_unit_test(sixteen_bit_tables_are_read),
      cmocka_unit_test(several_outputs_share_a_polynomial),
      cmocka_unit_test(selections_fit_a_small_budget),
  };
  return cmocka_run_group_tests_name("selector", tests, NULL, NULL);
}
