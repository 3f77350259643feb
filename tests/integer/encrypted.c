/* Sums, chains of calls, wide values and files of sable/integer.h, on ciphertexts. */
#include <string.h>
#include <sys/stat.h>

#include "known.h"
#include "sable/expression.h"

static void check_sum(sbl_type type, size_t count, sbl_type sum_type) {
  const known a = encrypt_random(type, count);
  int64_t sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += a.values[i];
  CHECK(sable_integers_sum(test_stream, &out, keys.server, a.integers), sum_type, 1, sum);
  sable_integers_free(a.integers);
}

static void sums(void **state) {
  (void)state;
  check_sum(UNSIGNED(8), 0, UNSIGNED(8));
  check_sum(SIGNED(8), 1, SIGNED(8));
  check_sum(SIGNED(7), 37, SIGNED(13));
  check_sum(SBL_BOOLEAN, MAX_COUNT, UNSIGNED(8));
}

static void a_sum_of_results(void **state) {
  (void)state;
  const known a = encrypt_random(UNSIGNED(5), 23);
  const known seven = constant_of(UNSIGNED(3), 7);
  sable_integers *raised = NULL;
  int64_t sum = 0;
  for (size_t i = 0; i < a.count; i++)
    sum += a.values[i] > 7 ? a.values[i] : 7;
  assert_ok(sable_integers_max(test_stream, &raised, keys.server, a.integers, seven.integers));
  CHECK(sable_integers_sum(test_stream, &out, keys.server, raised), UNSIGNED(10), 1, sum);
  sable_integers_free(raised);
  sable_integers_free(seven.integers);
  sable_integers_free(a.integers);
}

static void a_sum_under_a_tiny_budget(void **state) {
  (void)state;
  sable_stream_set_budget(test_stream, 1);
  check_sum(UNSIGNED(4), 19, UNSIGNED(9));
  sable_stream_set_budget(test_stream, 0);
}

static void results_are_operands_without_limit(void **state) {
  (void)state;
  known a = encrypt_random(SIGNED(5), 1);
  const known b = encrypt_random(SIGNED(5), 1);
  for (int round = 0; round < 40; round++) {
    sable_integers *next = NULL;
    assert_ok(sable_integers_subtract(test_stream, &next, keys.server, a.integers, b.integers));
    sable_integers_free(a.integers);
    a.integers = next;
    a.values[0] = wrapped(SIGNED(5), a.values[0] - b.values[0]);
  }
  check_and_free(&a, SIGNED(5));
  sable_integers_free(b.integers);
}

static void check_64_bits(sable_expression_form form, const uint64_t values[2]) {
  const uint64_t a = values[0];
  const uint64_t b = values[1];
  sable_expression *expression = NULL;
  assert_ok(sable_expression_create(&expression));
  sable_expression_set_form(expression, form);
  const sable_term x = sable_expression_input(expression, SABLE_UNSIGNED, 64);
  const sable_term y = sable_expression_input(expression, SABLE_UNSIGNED, 64);
  const struct {
    sable_term term;
    uint64_t value;
  } expected[] = {{sable_term_add(x, y), a + b},
                  {sable_term_subtract(y, x), b - a},
                  {sable_term_multiply(x, y), a * b},
                  {sable_term_divide(x, y), a / b},
                  {sable_term_remainder(x, y), a % b},
                  {sable_term_compare(x, SABLE_GREATER, y), a > b},
                  {sable_term_min(x, y), a < b ? a : b},
                  {sable_term_rotate_left(x, y), a << b % 64 | a >> -b % 64}};
  enum { COUNT = sizeof expected / sizeof *expected };
  for (size_t i = 0; i < COUNT; i++)
    sable_expression_output(expression, expected[i].term);
  sable_integers *inputs[2];
  sable_integers *outputs[COUNT];
  for (size_t i = 0; i < 2; i++)
    assert_ok(sable_integers_encrypt(test_stream, &inputs[i], keys.secret, SABLE_UNSIGNED, 64,
                                     &values[i], sizeof *values, 1));
  assert_ok(sable_expression_run(test_stream, outputs, COUNT, keys.server, expression,
                                 (const sable_integers *const *)inputs, 2));
  for (size_t i = 0; i < COUNT; i++) {
    uint64_t actual = 0;
    assert_ok(
        sable_integers_decrypt(test_stream, &actual, sizeof actual, 1, keys.secret, outputs[i]));
    assert_int_equal(actual, expected[i].value);
    sable_integers_free(outputs[i]);
  }
  sable_integers_free(inputs[0]);
  sable_integers_free(inputs[1]);
  sable_expression_free(expression);
}

static void values_of_64_bits_in_both_forms(void **state) {
  (void)state;
  const uint64_t pairs[2][2] = {{UINT64_MAX, 1}, {test_random(), test_random() >> 37}};
  for (size_t i = 0; i < 2; i++) {
    check_64_bits(SABLE_FORM_FEWEST_BOOTSTRAPS, pairs[i]);
    check_64_bits(SABLE_FORM_SHALLOW, pairs[i]);
  }
}

static void values_of_256_bits(void **state) {
  (void)state;
  uint64_t values[2][4] = {{0}, {2}};
  memset(values[0], 0xff, sizeof values[0]);
  sable_integers *a = NULL;
  sable_integers *sum = NULL;
  assert_ok(sable_integers_encrypt(test_stream, &a, keys.secret, SABLE_UNSIGNED, 256, values,
                                   sizeof *values, 2));
  sable_integers *most = NULL;
  assert_ok(sable_integers_constant(&most, SABLE_UNSIGNED, 256, values[0], sizeof *values));
  CHECK(sable_integers_compare(test_stream, &out, keys.server, a, SABLE_LESS, most), SBL_BOOLEAN, 2,
        i == 1);
  sable_integers_free(most);
  assert_ok(sable_integers_sum(test_stream, &sum, keys.server, a));
  const uint64_t expected[5] = {1, 0, 0, 0, 1};
  uint64_t total[5];
  assert_refused(sable_integers_decrypt(test_stream, total, sizeof *values, 1, keys.secret, sum),
                 SABLE_ERROR_DATA, "takes 33");
  assert_ok(sable_integers_decrypt(test_stream, total, sizeof total, 1, keys.secret, sum));
  assert_memory_equal(total, expected, sizeof total);
  sable_integers_free(a);
  sable_integers_free(sum);
}

static void files_keep_type_and_values(void **state) {
  (void)state;
  const char *path = test_path("integers.sable");
  const known a = encrypt_random(SIGNED(11), 9);
  struct stat file;
  assert_ok(sable_integers_save(test_stream, a.integers, path));
  assert_int_equal(stat(path, &file), 0);
  assert_in_range(file.st_size, 0, 2000); /* a seed, and no masks */
  CHECK(sable_integers_load(test_stream, &out, path), SIGNED(11), 9, a.values[i]);

  sable_integers *loaded = NULL;
  sable_integers *computed = NULL;
  assert_ok(sable_integers_load(test_stream, &loaded, path));
  assert_ok(sable_integers_cast(test_stream, &computed, keys.server, loaded, SABLE_UNSIGNED, 3));
  assert_ok(sable_integers_save(test_stream, computed, path));
  CHECK(sable_integers_load(test_stream, &out, path), UNSIGNED(3), 9, a.values[i] & 7);
  sable_integers_free(a.integers);
  sable_integers_free(loaded);
  sable_integers_free(computed);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sums),
      cmocka_unit_test(a_sum_of_results),
      cmocka_unit_test(a_sum_under_a_tiny_budget),
      cmocka_unit_test(results_are_operands_without_limit),
      cmocka_unit_test(values_of_64_bits_in_both_forms),
      cmocka_unit_test(values_of_256_bits),
      cmocka_unit_test(files_keep_type_and_values),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
