/* Functions in queries under CKKS, against the C library. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "sable/function.h"
#include "table/packed_rig.h"

#define COLUMNS "a=u4 b=i6 x=i12.3 w=u20.5"

/* Two files, of which the second has a short group after a full one. */
enum { FIRST_FILE_ROWS = 7, ROWS = 540, SQL_SIZE = 512 };

typedef struct row {
  long double a, b, x, w;
} row;

static packed_table subject_of(sable_table_needs needs, const char *columns, size_t row_count) {
  packed_table on = {packed_keys_create(needs), extreme_table(columns, row_count), NULL};
  const size_t ends[] = {FIRST_FILE_ROWS, row_count};
  on.table = row_count > FIRST_FILE_ROWS ? encrypt_in_files(&on.keys, &on.clear, ends, 2, 1)
                                         : encrypt_whole(&on.keys, &on.clear);
  return on;
}

static sable_table_needs needs_of(uint32_t depth, uint32_t scale_bits) {
  sable_table_needs needs = small_needs(SABLE_SCHEME_CKKS);
  needs.depth = depth;
  needs.scale_bits = scale_bits;
  return needs;
}

static row row_at(const packed_table *on, size_t index) {
  uint64_t *const *cells = on->clear.columns;
  return (row){cells[0][index], (int64_t)cells[1][index], (int64_t)cells[2][index] / 1e3L,
               cells[3][index] / 1e5L};
}

static long double sigmoid(long double x) {
  return 1 / (1 + expl(-x));
}

/* The expression, its truth, and what its error bound must not pass. */
#define EXPRESSIONS(CASE)                                                                          \
  CASE(logistic, "sigmoid(0.25 * a - 1.5 * x + 0.1)", sigmoid(r.a / 4 - 1.5L * r.x + 0.1L), 2e-5)  \
  CASE(growth, "exp(x)", expl(r.x), 2e-5)                                                          \
  CASE(steep, "exp(w)", expl(r.w), 2e-4)                                                           \
  CASE(bell, "exp(-(x * x) / 2) / sqrt(6.25)", expl(-r.x *r.x / 2) / 2.5L, 1e-5)                   \
  CASE(reciprocal, "inverse(a + 1)", 1 / (r.a + 1), 1e-6)                                          \
  CASE(ratio, "x / (-100 - 50 * w) + a / 4.0", r.x / (-100 - 50 * r.w) + r.a / 4, 1e-6)            \
  CASE(root, "sqrt(1000 * w + 400)", sqrtl(1000 * r.w + 400), 2e-3)                                \
  CASE(root_from_zero, "sqrt(a)", sqrtl(r.a), 3e-3)                                                \
  CASE(order, "sign(b - a)", (r.b > r.a) - (r.b < r.a), 2e-5)                                      \
  CASE(larger, "max(a, b)", fmaxl(r.a, r.b), 1e-3)                                                 \
  CASE(capped, "min(w, 2.5) * a", fminl(r.w, 2.5L) * r.a, 2e-2)                                    \
  CASE(size, "abs(b) - relu(x)", fabsl(r.b) - fmaxl(r.x, 0), 2e-3)                                 \
  CASE(nested, "1 / (1 + exp(-x))", sigmoid(r.x), 1e-4)

#define DEFINE(name, sql, truth, bound)                                                            \
  static long double name(row r) {                                                                 \
    return truth;                                                                                  \
  }
EXPRESSIONS(DEFINE)

typedef struct expression {
  const char *sql;
  long double (*truth)(row);
  double bound;
} expression;

#define LIST(name, sql, truth, bound) {sql, name, bound},
static const expression CASES[] = {EXPRESSIONS(LIST)};

static void check_cell(const sable_answer *answer, size_t index, size_t column, long double truth,
                       double bound, const char *sql) {
  sable_cell_info cell = {.struct_size = sizeof cell};
  assert_ok(sable_answer_describe_cell(&cell, answer, index, column));
  if (!(fabsl(cell.value - truth) <= cell.error_bound && cell.error_bound <= bound))
    fail_msg("%s gave %.12g within %.3g, not %.12Lg within %.3g", sql, cell.value, cell.error_bound,
             truth, bound);
  assert_near(cell.text, truth, sql);
}

static void check_rows(const packed_table *on, const expression *tried) {
  char sql[SQL_SIZE];
  (void)snprintf(sql, sizeof sql, "SELECT %s FROM t", tried->sql);
  sable_answer *answer = answer_of(&on->keys, on->table, sql);
  assert_int_equal(sable_answer_row_count(answer), on->clear.row_count);
  for (size_t i = 0; i < on->clear.row_count; i++)
    check_cell(answer, i, 0, tried->truth(row_at(on, i)), tried->bound, sql);
  sable_answer_free(answer);
}

static void check_totals(const packed_table *on, const expression *tried) {
  const size_t count = on->clear.row_count;
  char sql[SQL_SIZE];
  long double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += tried->truth(row_at(on, i));
  (void)snprintf(sql, sizeof sql, "SELECT sum(%s), avg(%s) FROM t", tried->sql, tried->sql);
  sable_answer *answer = answer_of(&on->keys, on->table, sql);
  check_cell(answer, 0, 0, sum, tried->bound * (double)count, sql);
  check_cell(answer, 0, 1, sum / count, tried->bound, sql);
  sable_answer_free(answer);
}

static void rows_are_within_their_bounds(void **state) {
  (void)state;
  packed_table on = subject_of(needs_of(17, 60), COLUMNS, 400);
  for (size_t i = 0; i < SBL_COUNT_OF(CASES); i++)
    check_rows(&on, &CASES[i]);
  packed_table_free(&on);
}

/* Nearly all slots are padding, whose approximations must not count. */
static void totals_of_few_rows_are_as_precise_as_the_rows(void **state) {
  (void)state;
  packed_table on = subject_of(needs_of(17, 60), COLUMNS, 5);
  for (size_t i = 0; i < SBL_COUNT_OF(CASES); i++)
    check_totals(&on, &CASES[i]);
  packed_table_free(&on);
}

static void ranges_merge_and_may_be_shared(void **state) {
  (void)state;
  packed_table on = subject_of(needs_of(7, 120), COLUMNS, ROWS);
  const char *sql = "SELECT sum(sigmoid(a / 3.0 - x)) FROM t";
  sable_query *query = NULL;
  sable_partial *parts[2] = {0};
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  assert_ok(sable_query_prepare(&query, on.table, sql, NULL));
  assert_ok(sable_query_run(test_stream, &parts[0], on.keys.server, query, 0, 100, NULL));
  assert_ok(sable_query_run(test_stream, &parts[1], on.keys.server, query, 100, ROWS - 100, NULL));
  assert_ok(sable_partial_merge(parts[0], parts[1]));
  assert_ok(sable_query_finish(test_stream, &result, on.keys.server, query, parts[0]));
  const sable_decrypt_options sharing = {sizeof sharing, .for_sharing = true};
  assert_ok(sable_result_decrypt(&answer, on.keys.secret, result, &sharing));
  long double sum = 0;
  for (size_t i = 0; i < ROWS; i++)
    sum += sigmoid(row_at(&on, i).a / 3 - row_at(&on, i).x);
  check_cell(answer, 0, 0, sum, 2e-5 * ROWS, sql);
  sable_answer_free(answer);
  sable_result_free(result);
  sable_partial_free(parts[0]);
  sable_partial_free(parts[1]);
  sable_query_free(query);
  packed_table_free(&on);
}

static void a_stated_gap_is_kept(void **state) {
  (void)state;
  packed_table on = subject_of(needs_of(10, 60), COLUMNS, 200);
  const char *sql = "SELECT sign(x, 0.25), relu(x, 0.25) FROM t";
  sable_answer *answer = answer_of(&on.keys, on.table, sql);
  for (size_t i = 0; i < on.clear.row_count; i++) {
    const long double x = row_at(&on, i).x;
    const long double share = strtold(sable_answer_cell(answer, i, 0), NULL) * copysignl(1, x);
    assert_true(share <= 1.0001L && share >= (fabsl(x) < 0.25L ? 0 : 0.9999L));
    check_cell(answer, i, 1, fmaxl(x, 0), 0.25 / 10, sql);
  }
  sable_answer_free(answer);
  packed_table_free(&on);
}

static void what_the_types_decide_takes_no_depth(void **state) {
  (void)state;
  packed_table on = subject_of(needs_of(0, 60), COLUMNS, 1);
  const char *sql =
      "SELECT sqrt(2) AS r, exp(0) AS e, 1.0 / 3 AS q, sign(a + 1) AS s, relu(-a) AS z, "
      "max(a, 20) AS m, abs(a) - a AS d FROM t";
  sable_answer *answer = answer_of(&on.keys, on.table, sql);
  assert_string_equal(sable_answer_csv(answer),
                      "r,e,q,s,z,m,d\n1.4142135623731,1,0.333333333333333,1,0,20,0\n");
  sable_answer_free(answer);
  packed_table_free(&on);
}

static void refuses(const packed_table *on, const char *selected, const char *words) {
  char sql[SQL_SIZE];
  sable_result *result = NULL;
  (void)snprintf(sql, sizeof sql, "SELECT %s FROM t", selected);
  assert_refused(sable_table_query(test_stream, &result, on->keys.server, on->table, sql, NULL),
                 SABLE_ERROR_QUERY, words);
}

static void an_argument_that_could_leave_the_interval_is_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"1 + sqrt(b)", "position 12: by the types, the argument of sqrt may be from -32 to 31, but "
                      "must not be negative; encrypt with an unsigned --type"},
      {"sqrt(-4)", "the argument of sqrt is -4"},
      {"inverse(a)", "may be from 0 to 15, but must not reach 0; add a number"},
      {"x / b", "position 10: by the types, a divisor"},
      {"x / 0", "is 0, but must not reach 0"},
      {"inverse(huge + 1)", "too near to 0"},
      {"exp(b)", "from -32 to 31, but must not pass 17"},
      {"sigmoid(1000 * x)", "from -2048 to 2047, which is too wide; encrypt with a narrower"},
      {"sign(huge - a)", "too wide for its gap; state a wider one"},
      {"sign(exp(x) - 1)", "as in sign(x, 0.01)"},
      {"sign(x, 0)", "position 16: a gap must be a positive number"},
      {"relu(x, a)", "a gap must be a positive number"},
      {"relu(x, 1, 2)", "relu takes one argument, and perhaps a gap"},
      {"exp(x, 1)", "exp takes one argument"},
      {"a / 2", "a division of integers truncates"},
      {"max(a)", "max needs TFHE"},
      {"sqrt(sum(a))", "a total inside an expression needs TFHE"},
      {"relu(relu(relu(relu(relu(relu(x) - 1) - 0.5) - 0.25) - 0.1) - 0.1)", "no key is large"}};
  packed_table on = subject_of(needs_of(3, 60), COLUMNS " huge=u64", 1);
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    refuses(&on, cases[i][0], cases[i][1]);
  packed_table_free(&on);
  on = subject_of(small_needs(SABLE_SCHEME_BFV), COLUMNS, 1);
  refuses(&on, "sum(sigmoid(x))", "position 12: sigmoid is approximate, so it needs CKKS");
  refuses(&on, "relu(x)", "relu needs TFHE");
  packed_table_free(&on);
}

static uint32_t advised(const char *flag) {
  const char *found = strstr(sable_last_error(), flag);
  assert_non_null(found);
  return (uint32_t)strtoul(found + strlen(flag), NULL, 10);
}

/* Gives the needs that were advised, with which the expression is right. */
static sable_table_needs follow_advice(sable_table_needs needs, const expression *tried,
                                       const char *words) {
  packed_table on = subject_of(needs, COLUMNS, 3);
  refuses(&on, tried->sql, words);
  needs.depth = advised("--depth");
  needs.scale_bits = advised("--scale-bits");
  needs.headroom_bits = advised("--headroom-bits");
  packed_table_free(&on);
  on = subject_of(needs, COLUMNS, 3);
  check_rows(&on, tried);
  packed_table_free(&on);
  return needs;
}

static void a_key_that_falls_short_is_refused_with_one_that_would_do(void **state) {
  (void)state;
  for (size_t i = 0; i < SBL_COUNT_OF(CASES); i += 6)
    follow_advice(needs_of(3, 60), &CASES[i], "and the key allows 3");
  follow_advice(needs_of(13, 21), &(expression){"sign(b - a)", order, 2e-5}, "more precision");
  sable_table_needs cramped = needs_of(6, 60);
  cramped.headroom_bits = 4;
  follow_advice(cramped, &(expression){"exp(w)", steep, 2e-4}, "or room");
}

static void advice_lowers_a_scale_that_fits_no_secure_ring(void **state) {
  (void)state;
  sable_table_needs needs = needs_of(0, 120);
  needs.insecure = false;
  packed_table on = subject_of(needs, "x=i32", 1);
  refuses(&on, "relu(x)", "--depth 16 --scale-bits 112");
  refuses(&on, "relu(relu(relu(x) - 1) - 1)", "--scale-bits 58");
  packed_table_free(&on);
}

static void the_cost_counts_the_products_of_functions_once(void **state) {
  (void)state;
  const sable_ckks_approximation interval = {sizeof interval, .low = -32, .high = 31};
  sable_ckks_function *function = NULL;
  sable_ckks_function_info info = {.struct_size = sizeof info};
  assert_ok(sable_ckks_function_create(&function, SABLE_CKKS_SIGMOID, &interval));
  assert_ok(sable_ckks_function_describe(&info, function));
  packed_table on = subject_of(needs_of(info.depth, 60), COLUMNS, 3);
  sable_query *query = NULL;
  sable_query_cost cost = {.struct_size = sizeof cost};
  assert_ok(
      sable_query_prepare(&query, on.table, "SELECT sigmoid(b), 1 - sigmoid(b) FROM t", NULL));
  assert_ok(sable_query_explain(test_stream, &cost, on.keys.server, query));
  assert_int_equal(cost.depth, info.depth);
  assert_int_equal(cost.product_count, info.product_count);
  sable_query_free(query);
  packed_table_free(&on);
  sable_ckks_function_free(function);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rows_are_within_their_bounds),
      cmocka_unit_test(totals_of_few_rows_are_as_precise_as_the_rows),
      cmocka_unit_test(ranges_merge_and_may_be_shared),
      cmocka_unit_test(a_stated_gap_is_kept),
      cmocka_unit_test(what_the_types_decide_takes_no_depth),
      cmocka_unit_test(an_argument_that_could_leave_the_interval_is_refused),
      cmocka_unit_test(a_key_that_falls_short_is_refused_with_one_that_would_do),
      cmocka_unit_test(advice_lowers_a_scale_that_fits_no_secure_ring),
      cmocka_unit_test(the_cost_counts_the_products_of_functions_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
