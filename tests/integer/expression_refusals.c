/* Bad input to sable/expression.h gets a clear error, which sticks if it came in recording. */
#include "known.h"
#include "sable/expression.h"

static sable_expression *expression;
static sable_term x; /* its one input, a u8 */

static void begin(void) {
  sable_expression_free(expression);
  assert_ok(sable_expression_create(&expression));
  x = sable_expression_input(expression, SABLE_UNSIGNED, 8);
}

static sable_status run_on(const sable_integers *input, const sable_server_key *key) {
  sable_integers *out = (sable_integers *)&out;
  const sable_status status =
      sable_expression_run(test_stream, &out, 1, key, expression, &input, 1);
  assert_true((out == NULL) == (status != SABLE_OK));
  sable_integers_free(out);
  return status;
}

static sable_status simulate_on(uint16_t value, size_t input_count, size_t output_count) {
  const uint16_t values[3] = {value, value, value};
  uint8_t results[3];
  return sable_expression_simulate(&(sable_clear_output){results, 1, output_count}, 1, expression,
                                   &(sable_clear_input){values, sizeof value, input_count}, 1);
}

/* Makes the term the output. All three uses of the expression must then fail, and a new one begins.
 */
static void expect_failure(sable_term term, sable_status status, const char *words) {
  const known input = encrypt_random(UNSIGNED(8), 1);
  sable_expression_cost cost = {.struct_size = sizeof cost};
  sable_expression_output(expression, term);
  assert_refused(run_on(input.integers, keys.server), status, words);
  assert_refused(simulate_on(1, 1, 1), status, words);
  assert_refused(sable_expression_explain(test_stream, &cost, NULL, expression, 1), status, words);
  sable_integers_free(input.integers);
  begin();
}

static void types_and_constants(void **state) {
  (void)state;
  const uint16_t large = 256;
  begin();
  expect_failure(sable_expression_input(expression, SABLE_SIGNED, 0), SABLE_ERROR_ARGUMENT,
                 "1 to 512 bits");
  expect_failure(sable_term_cast(x, (sable_signedness)2, 8), SABLE_ERROR_ARGUMENT, "neither");
  expect_failure(sable_expression_constant(expression, SABLE_UNSIGNED, 8, &large, sizeof large),
                 SABLE_ERROR_DATA, "does not fit in 8 unsigned bits");
  expect_failure(sable_expression_constant(expression, SABLE_UNSIGNED, 8, NULL, 1),
                 SABLE_ERROR_ARGUMENT, "NULL");
  const sable_term widest = sable_term_cast(x, SABLE_UNSIGNED, SABLE_INTEGER_MAX_BITS);
  expect_failure(sable_term_add(widest, sable_expression_literal(expression, -1)),
                 SABLE_ERROR_ARGUMENT, "513");
}

static void operands(void **state) {
  (void)state;
  begin();
  expect_failure(sable_term_select(x, x, x), SABLE_ERROR_ARGUMENT, "not integers of type u8");
  expect_failure(sable_term_compare(x, (sable_comparison)6, x), SABLE_ERROR_ARGUMENT,
                 "sable_comparison");
  expect_failure(sable_term_add_checked(NULL, x, x), SABLE_ERROR_ARGUMENT, "second result");
  expect_failure(sable_term_add(x, (sable_term){0}), SABLE_ERROR_ARGUMENT, "never set");
  expect_failure(sable_term_not((sable_term){0}), SABLE_ERROR_ARGUMENT, "never set");
  expect_failure(sable_term_sum(&x, 0), SABLE_ERROR_ARGUMENT, "sum of no terms");
  sable_expression_set_form(expression, (sable_expression_form)3);
  expect_failure(x, SABLE_ERROR_ARGUMENT, "sable_expression_form");

  sable_expression *other = NULL;
  assert_ok(sable_expression_create(&other));
  const sable_term foreign = sable_expression_input(other, SABLE_UNSIGNED, 8);
  expect_failure(foreign, SABLE_ERROR_ARGUMENT, "another expression");
  expect_failure(sable_term_add(x, foreign), SABLE_ERROR_ARGUMENT, "another expression");
  expect_failure(sable_term_add(foreign, x), SABLE_ERROR_ARGUMENT, "another expression");
  sable_expression_free(other);
}

static sable_term one(void) {
  return sable_expression_literal(expression, 1);
}

static sable_term one_or_zero(void) {
  return sable_term_select(sable_term_compare(x, SABLE_LESS, one()), one(),
                           sable_expression_literal(expression, 0));
}

static void literals_give_no_type(void **state) {
  (void)state;
  begin();
  expect_failure(sable_term_add(one(), one()), SABLE_ERROR_ARGUMENT, "sable_term_cast");
  expect_failure(sable_term_negate(one()), SABLE_ERROR_ARGUMENT, "only literals");
  expect_failure(sable_term_not(one()), SABLE_ERROR_ARGUMENT, "only literals");
  expect_failure(sable_term_shift_left(one(), x), SABLE_ERROR_ARGUMENT, "only literals");
  expect_failure(sable_term_add(one_or_zero(), one_or_zero()), SABLE_ERROR_ARGUMENT,
                 "only literals");
  expect_failure(sable_term_shift_left(sable_term_max(one(), one_or_zero()), x),
                 SABLE_ERROR_ARGUMENT, "only literals");
  expect_failure(sable_term_negate(sable_term_sum((sable_term[]){one(), one_or_zero()}, 2)),
                 SABLE_ERROR_ARGUMENT, "only literals");
  sable_term_add(one_or_zero(), x);
  sable_term_not(sable_term_compare(one(), SABLE_LESS, one_or_zero()));
  sable_term_shift_left(sable_term_cast(one(), SABLE_UNSIGNED, 8), x);
  sable_term_select(one(), one(), one());
  assert_ok(sable_expression_status(expression));
}

static void tables(void **state) {
  (void)state;
  const uint8_t entries[256] = {1, 200};
  const sable_lookup_table narrow = {sizeof narrow, 4, 8, entries, 1};
  const sable_lookup_table overfull = {sizeof overfull, 8, 4, entries, 1};
  begin();
  expect_failure(sable_term_lookup(x, NULL, SABLE_UNSIGNED), SABLE_ERROR_ARGUMENT, "NULL");
  expect_failure(sable_term_lookup(x, &narrow, SABLE_UNSIGNED), SABLE_ERROR_ARGUMENT,
                 "4 input bits");
  expect_failure(sable_term_lookup(x, &overfull, SABLE_UNSIGNED), SABLE_ERROR_DATA, "entry 1");
}

static void the_first_failure_sticks(void **state) {
  (void)state;
  sable_signedness signedness = SABLE_UNSIGNED;
  uint32_t bits = 0;
  begin();
  assert_ok(sable_expression_status(expression));
  const sable_term failed = sable_term_select(x, x, x);
  const sable_term later = sable_term_cast(sable_term_multiply(failed, x), SABLE_SIGNED, 0);
  assert_refused(sable_expression_status(expression), SABLE_ERROR_ARGUMENT, "booleans");
  assert_refused(sable_term_type(&signedness, &bits, later), SABLE_ERROR_ARGUMENT, "booleans");
  expect_failure(x, SABLE_ERROR_ARGUMENT, "booleans");
}

static void too_many_terms(void **state) {
  (void)state;
  begin();
  for (int i = 0; i < SABLE_EXPRESSION_MAX_TERMS; i++)
    x = sable_term_not(x);
  expect_failure(x, SABLE_ERROR_UNSUPPORTED, "split it");
}

static void no_expression(void **state) {
  (void)state;
  const sable_term term = sable_term_abs(sable_expression_input(NULL, SABLE_SIGNED, 8));
  sable_expression_output(NULL, sable_term_add(term, sable_expression_literal(NULL, 0)));
  assert_refused(sable_expression_status(NULL), SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(sable_expression_create(NULL), SABLE_ERROR_ARGUMENT, "NULL");
}

static void runs(void **state) {
  (void)state;
  const known right = encrypt_random(UNSIGNED(8), 1);
  const known wrong = encrypt_random(SIGNED(8), 1);
  begin();
  assert_refused(run_on(right.integers, keys.server), SABLE_ERROR_ARGUMENT, "no output");
  sable_expression_output(expression, x);
  assert_refused(run_on(wrong.integers, keys.server), SABLE_ERROR_ARGUMENT,
                 "type u8, but its array has i8");
  assert_refused(run_on(NULL, keys.server), SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(run_on(right.integers, other_keys.server), SABLE_ERROR_KEY, "key");
  assert_ok(run_on(right.integers, keys.server));
  sable_expression_output(expression, x);
  assert_refused(run_on(right.integers, keys.server), SABLE_ERROR_ARGUMENT, "2 outputs");
  sable_integers_free(right.integers);
  sable_integers_free(wrong.integers);
}

static void outputs_in_the_place_of_inputs(void **state) {
  (void)state;
  const known input = encrypt_random(UNSIGNED(8), 1);
  sable_integers *arrays[] = {input.integers, NULL};
  const sable_integers *const *inputs = (const sable_integers *const *)arrays;
  begin();
  sable_expression_output(expression, x);
  assert_refused(sable_expression_run(test_stream, arrays, 1, keys.server, expression, inputs, 1),
                 SABLE_ERROR_ARGUMENT, "overlap");
  assert_ptr_equal(arrays[0], input.integers);
  assert_ok(sable_expression_run(test_stream, arrays + 1, 1, keys.server, expression, inputs, 1));
  sable_integers_free(arrays[0]);
  sable_integers_free(arrays[1]);
}

static void simulations_and_costs(void **state) {
  (void)state;
  begin();
  sable_expression_output(expression, sable_term_sum((sable_term[]){x, x}, 2));
  assert_ok(simulate_on(127, 3, 3));
  assert_refused(simulate_on(128, 3, 3), SABLE_ERROR_DATA, "output 0");
  assert_refused(simulate_on(256, 3, 3), SABLE_ERROR_DATA, "input 0");
  assert_refused(simulate_on(1, 2, 3), SABLE_ERROR_ARGUMENT, "3 and 2");
  sable_expression_cost cost = {0};
  assert_refused(sable_expression_explain(test_stream, &cost, NULL, expression, 1),
                 SABLE_ERROR_ARGUMENT, "struct_size");
  cost.struct_size = sizeof cost;
  const sable_tfhe_params small = named_params("2bit");
  assert_refused(sable_expression_explain(test_stream, &cost, &small, expression, 1),
                 SABLE_ERROR_UNSUPPORTED, "4 message bits");
}

static int tear_down(void **state) {
  sable_expression_free(expression);
  return keys_tear_down(state);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(types_and_constants),
      cmocka_unit_test(operands),
      cmocka_unit_test(literals_give_no_type),
      cmocka_unit_test(tables),
      cmocka_unit_test(the_first_failure_sticks),
      cmocka_unit_test(too_many_terms),
      cmocka_unit_test(no_expression),
      cmocka_unit_test(runs),
      cmocka_unit_test(outputs_in_the_place_of_inputs),
      cmocka_unit_test(simulations_and_costs),
  };
  return cmocka_run_group_tests(tests, keys_set_up, tear_down);
}
