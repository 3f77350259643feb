/* The values, scales and intervals of plans, against libcrypto's integers. */
#include <openssl/bn.h>
#include <stdio.h>
#include <string.h>

#include "base/size.h"
#include "table/clear_plan.h"
#include "table/random_query.h"

enum { COLUMN_COUNT = 4, CORNER_COUNT = 1 << COLUMN_COUNT, ROW_COUNT = CORNER_COUNT + 4 };

/* An expression's value in each row is integers[row] * 10^-scale. */
typedef struct reference {
  BIGNUM *integers[ROW_COUNT];
  unsigned scale;
} reference;

static BN_CTX *context;
static clear_table table;
static unsigned uses[COLUMN_COUNT];

/* The first rows have every combination of the types' extremes. */
static void make_table(void) {
  sable_schema *schema = schema_of("");
  for (size_t i = 0; i < COLUMN_COUNT; i++) {
    const sbl_number_type type = {1 + below(below(2) ? 64 : 8), below(2) * below(13), below(2)};
    assert_ok(
        sbl_schema_append_like(schema, (sbl_text){&"abcd"[i], 1}, &(sbl_column){.type = type}));
  }
  table = clear_table_create(schema, ROW_COUNT);
  for (size_t i = 0; i < COLUMN_COUNT; i++) {
    const sbl_number_type type = schema->columns[i].type;
    for (size_t row = 0; row < ROW_COUNT; row++) {
      const uint64_t offset = row < CORNER_COUNT ? -(row >> i & 1) : test_random();
      table.columns[i][row] = (uint64_t)sbl_number_min(type) + (offset >> (64 - type.bits));
    }
  }
}

static void set_integer(BIGNUM *integer, sbl_int128 value) {
  assert_true(BN_set_word(integer, (uint64_t)(value < 0 ? -value : value)));
  BN_set_negative(integer, value < 0);
}

static reference make_leaf(char *sql) {
  const size_t column = below(COLUMN_COUNT + 2);
  const sbl_number_type type = table.schema->columns[column % COLUMN_COUNT].type;
  const int literal = below(2) ? (int)below(4) - 1 : (int)below(2000) - 1000;
  reference leaf = {.scale = column < COLUMN_COUNT ? type.scale : literal % 10 ? below(4) : 0};
  if (column < COLUMN_COUNT) {
    append(sql, "%c", "abcd"[column]);
    uses[column]++;
  } else {
    append(sql, " %de-%u", literal, leaf.scale);
  }
  for (size_t row = 0; row < ROW_COUNT; row++) {
    leaf.integers[row] = BN_CTX_get(context);
    set_integer(leaf.integers[row],
                column < COLUMN_COUNT ? sbl_cell_value(type, table.columns[column][row]) : literal);
  }
  return leaf;
}

static void rescale(reference *value, unsigned scale) {
  for (; value->scale < scale; value->scale++)
    for (size_t row = 0; row < ROW_COUNT; row++)
      assert_true(BN_mul_word(value->integers[row], 10));
}

static void combine(reference *left, char operation, reference *right) {
  if (operation == '*') {
    left->scale += right->scale;
  } else {
    rescale(left, right->scale);
    rescale(right, left->scale);
  }
  for (size_t row = 0; row < ROW_COUNT; row++) {
    BIGNUM *result = left->integers[row];
    if (operation == '*')
      assert_true(BN_mul(result, result, right->integers[row], context));
    else
      assert_true((operation == '+' ? BN_add : BN_sub)(result, result, right->integers[row]));
  }
}

static reference make_expression(char *sql, unsigned depth) {
  if (depth == 0 || below(4) == 0)
    return make_leaf(sql);
  const bool negated = below(5) == 0;
  const bool multiplies = below(2);
  append(sql, negated ? " -(" : "(");
  reference value = make_expression(sql, depth - 1);
  for (unsigned more = 1 + below(3); more > 0; more--) {
    const char operation = "+-*"[multiplies ? 2 : below(2)];
    append(sql, "%c", operation);
    reference other = make_expression(sql, depth - 1);
    combine(&value, operation, &other);
  }
  append(sql, ")");
  for (size_t row = 0; negated && row < ROW_COUNT; row++)
    BN_set_negative(value.integers[row], !BN_is_negative(value.integers[row]));
  return value;
}

static void assert_integer(const char *sql, const char *decimal, const BIGNUM *expected) {
  char digits[SBL_BIG_TEXT_SIZE] = "";
  for (size_t length = 0; *decimal; decimal++)
    if (*decimal != '.')
      digits[length++] = *decimal;
  BIGNUM *found = BN_CTX_get(context);
  assert_true(BN_dec2bn(&found, digits));
  if (BN_cmp(found, expected) != 0)
    fail_msg("%s\ngives %s, not %s", sql, digits, BN_bn2dec(expected));
}

/* If no column comes twice, the extremes lie at the corners and the interval must reach them. */
static void check_tightness(const char *sql, sbl_interval interval, const reference *expected) {
  for (size_t i = 0; i < COLUMN_COUNT; i++)
    if (uses[i] > 1)
      return;
  const BIGNUM *min = expected->integers[0];
  const BIGNUM *max = min;
  for (size_t row = 1; row < CORNER_COUNT; row++) {
    min = BN_cmp(expected->integers[row], min) < 0 ? expected->integers[row] : min;
    max = BN_cmp(expected->integers[row], max) > 0 ? expected->integers[row] : max;
  }
  char text[SBL_BIG_TEXT_SIZE];
  sbl_big_format(text, interval.min, 0);
  assert_integer(sql, text, min);
  sbl_big_format(text, interval.max, 0);
  assert_integer(sql, text, max);
}

static void check_plan(const char *sql, const sbl_plan *plan, const reference *expected) {
  sable_answer *answer = clear_plan_answer(plan, &table);
  assert_int_equal(plan->select.columns->column.type.scale, expected->scale);
  for (size_t row = 0; row < ROW_COUNT; row++)
    assert_integer(sql, sable_answer_cell(answer, row, 0), expected->integers[row]);
  if (plan->select.output_count > 0)
    check_tightness(sql, plan->select.outputs->interval, expected);
  sable_answer_free(answer);
}

static void random_expressions_are_exact(void **state) {
  (void)state;
  enum { ROUNDS = 2000 };
  size_t refused = 0;
  context = BN_CTX_new();
  for (unsigned round = 0; round < ROUNDS; round++) {
    char sql[QUERY_TEXT_SIZE] = "SELECT ";
    sbl_plan plan;
    make_table();
    memset(uses, 0, sizeof uses);
    BN_CTX_start(context);
    const reference expected = make_expression(sql, 1 + round % 3);
    append(sql, " FROM t");
    if (plan_sql(&plan, sql, table.schema, ROW_COUNT) == SABLE_OK) {
      check_plan(sql, &plan, &expected);
    } else {
      assert_non_null(strstr(sable_last_error(), "a value has at most"));
      refused++;
    }
    BN_CTX_end(context);
    sbl_plan_clear(&plan);
    clear_table_free(&table);
  }
  BN_CTX_free(context);
  assert_in_range(refused, 1, ROUNDS / 10);
}

static sable_status plan_items(sbl_plan *plan, const char *items) {
  char sql[QUERY_TEXT_SIZE] = "";
  sable_schema *schema = schema_of("a=u8 b=i16.2 c=u1 d=u4 w=i64 tiny=u1.38");
  append(sql, "SELECT %s FROM t", items);
  sbl_plan_clear(plan);
  const sable_status status = plan_sql(plan, sql, schema, 1000);
  sable_schema_free(schema);
  return status;
}

static void graphs_are_small_and_shallow(void **state) {
  (void)state;
  static const struct {
    const char *items;
    size_t node_count, output_count, depth;
    const char *type;
  } cases[] = {{"a * b, b * a, (A * b)", 3, 1, 1, "i24.2"},
               {"sum(a + d), avg(d + a), count(a * b)", 3, 1, 0, "u19"},
               {"b * b", 2, 1, 1, "u31.4"},
               {"2 * a * 3 * (1 + 0.5)", 3, 1, 0, "u15.1"},
               {"- -a * 1 + 0 * d", 1, 1, 0, "u8"},
               {"a * b * c * d", 7, 1, 2, "i28.2"},
               {"a * a * a * a * a * a * a * a * 5", 6, 1, 3, "u67"},
               {"(a * d * c) * a * a * a * a", 8, 1, 3, "u44"},
               {"sum(b - b), sum(2.5), avg(1)", 0, 0, 0, "u1.2"}};
  sbl_plan plan = {0};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    assert_ok(plan_items(&plan, cases[i].items));
    assert_string_equal(plan.select.columns->column.type_text, cases[i].type);
    assert_int_equal(plan.select.output_count, cases[i].output_count);
    assert_int_equal(plan.node_count, cases[i].node_count);
    if (plan.node_count > 0)
      assert_int_equal(plan.nodes[plan.select.outputs->node].depth, cases[i].depth);
  }
  sbl_plan_clear(&plan);
}

static void products_have_the_least_depth(void **state) {
  (void)state;
  char items[QUERY_TEXT_SIZE] = "3";
  sbl_plan plan = {0};
  for (unsigned factor_count = 1; factor_count <= 40; factor_count++) {
    append(items, below(2) ? " * c" : " * d * 2");
    assert_ok(plan_items(&plan, items));
    assert_int_equal(plan.nodes[plan.select.outputs->node].depth, sbl_bit_length(factor_count - 1));
  }
  sbl_plan_clear(&plan);
}

static void what_could_overflow_is_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"w*w*w*w*w", "this could overflow: it may need 317 bits, and a value has at most 256"},
      {"1, sum(w*w*w*w)", "position 11: this could overflow: it may need 263 bits"},
      {"w*w*w*w + 0.1", "position 16: this could overflow"},
      {"tiny * tiny * b", "this has 78 decimals, and a value has at most 76"},
      {"a + 1e77", "position 12: the number 1e77 has more than"},
      {"a * 1e-77", "the number 1e-77"},
      {"1.00000000000000000000000000000000000001", "more than 38 significant digits"},
      {"99e76", "position 8: this could overflow"}};
  sbl_plan plan = {0};
  assert_ok(plan_items(&plan, "w*w*w*w, tiny * tiny, 5e76, w*w*w > 1e50"));
  assert_int_equal(plan.select.output_count, 3);
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(plan_items(&plan, cases[i][0]), SABLE_ERROR_QUERY, cases[i][1]);
  sbl_plan_clear(&plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_expressions_are_exact),
                                     cmocka_unit_test(graphs_are_small_and_shallow),
                                     cmocka_unit_test(products_have_the_least_depth),
                                     cmocka_unit_test(what_could_overflow_is_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
