/* Random arithmetic on random tables under BFV and CKKS, against the compiler's 128-bit integers.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "table/packed_rig.h"

enum { MAX_TERMS = 32, TEXT_SIZE = 512, SQL_SIZE = 4 * TEXT_SIZE, RANGE_COUNT = 5 };

static const char COLUMNS[] = "a=u8 b=i12.2 c=u1 d=i16.1";

typedef struct term {
  char operation; /* + - *, n to negate, c for a column, or k for a literal */
  size_t operands[2];
  size_t column;
  exact literal;
  long double bound; /* on the magnitude, by the types */
  unsigned scale;
  char text[TEXT_SIZE];
} term;

/* The last term is the whole. */
typedef struct formula {
  term terms[MAX_TERMS];
  size_t count;
} formula;

static void make_leaf(term *leaf, const sable_schema *schema) {
  if (test_random() % 4 == 0) {
    leaf->operation = 'k';
    leaf->literal =
        (exact){test_random() % 30 * 10 + 1 + test_random() % 9, (unsigned)(test_random() % 3)};
    leaf->scale = leaf->literal.scale;
    leaf->bound = exact_to_real(leaf->literal);
    sbl_big_format(leaf->text, sbl_big_of(leaf->literal.digits), leaf->scale);
    return;
  }
  leaf->operation = 'c';
  leaf->column = test_random() % schema->column_count;
  const sbl_column *column = &schema->columns[leaf->column];
  leaf->scale = column->type.scale;
  leaf->bound = exact_to_real((exact){sbl_number_max(column->type) + 1, leaf->scale});
  (void)snprintf(leaf->text, TEXT_SIZE, "%s", column->name);
}

static void join_terms(term *joined, const term *left, const term *right) {
  const bool is_product = joined->operation == '*';
  const unsigned finer = left->scale > right->scale ? left->scale : right->scale;
  joined->bound = is_product ? left->bound * right->bound : left->bound + right->bound;
  joined->scale = is_product ? left->scale + right->scale : finer;
  (void)snprintf(joined->text, TEXT_SIZE, "(%.250s %c %.250s)", left->text, joined->operation,
                 right->text);
}

static size_t grow(formula *made, const sable_schema *schema, unsigned height) {
  term next = {0};
  const uint64_t choice = test_random() % 12;
  if (height == 0 || choice == 0) {
    make_leaf(&next, schema);
  } else if (choice == 1) {
    const size_t operand = grow(made, schema, height - 1);
    next = made->terms[operand];
    next.operation = 'n';
    next.operands[0] = operand;
    (void)snprintf(next.text, TEXT_SIZE, "-(%.500s)", made->terms[operand].text);
  } else {
    next.operation = "+-**"[choice % 4];
    for (size_t i = 0; i < 2; i++)
      next.operands[i] = grow(made, schema, height - 1);
    join_terms(&next, &made->terms[next.operands[0]], &made->terms[next.operands[1]]);
  }
  made->terms[made->count] = next;
  return made->count++;
}

static const term *whole(const formula *made) {
  return &made->terms[made->count - 1];
}

/* Its sum over 2^12 rows fits the default 96 bits. */
static void make_formula(formula *made, const sable_schema *schema) {
  do {
    made->count = 0;
    grow(made, schema, 3);
  } while (whole(made)->bound * powl(10, whole(made)->scale) > 0x1p80L);
}

static sbl_int128 digits_at(exact number, unsigned scale) {
  for (; number.scale < scale; number.scale++)
    number.digits *= 10;
  return number.digits;
}

static sbl_int128 digits_of(const term *next, const exact *values, const clear_table *clear,
                            size_t row) {
  const exact left = values[next->operands[0]];
  const exact right = values[next->operands[1]];
  switch (next->operation) {
  case 'c':
    return (int64_t)clear->columns[next->column][row];
  case 'k':
    return next->literal.digits;
  case 'n':
    return -left.digits;
  case '*':
    return left.digits * right.digits;
  case '+':
    return digits_at(left, next->scale) + digits_at(right, next->scale);
  default:
    return digits_at(left, next->scale) - digits_at(right, next->scale);
  }
}

static exact value_in_row(const formula *made, const clear_table *clear, size_t row) {
  exact values[MAX_TERMS] = {{0}};
  for (size_t i = 0; i < made->count; i++)
    values[i] = (exact){digits_of(&made->terms[i], values, clear, row), made->terms[i].scale};
  return values[made->count - 1];
}

typedef struct subject {
  const packed_keys *keys;
  clear_table clear;
  sable_table *table;
  bool in_ranges;
} subject;

static sable_partial *run_range(const subject *on, const sable_query *query, size_t first,
                                size_t end) {
  const char *path = test_path("partial.sable");
  sable_partial *partial = NULL;
  assert_ok(
      sable_query_run(test_stream, &partial, on->keys->server, query, first, end - first, NULL));
  assert_ok(sable_partial_save(partial, path));
  sable_partial_free(partial);
  assert_ok(sable_partial_load(&partial, path));
  return partial;
}

/* The ranges are taken from the last to the first. One lies within a group, and one is empty. */
static sable_answer *answer_in_ranges(const subject *on, const char *sql) {
  const size_t rows = on->clear.row_count;
  if (rows < 4)
    abort(); /* too few for the ranges */
  const size_t cut = 1 + test_random() % (rows / 2);
  const size_t starts[RANGE_COUNT] = {0, cut, cut, cut + 2, rows - 1 - test_random() % (rows / 4)};
  sable_query *query = NULL;
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  assert_ok(sable_query_prepare(&query, on->table, sql, NULL));
  sable_partial *all = run_range(on, query, starts[RANGE_COUNT - 1], rows);
  for (size_t i = RANGE_COUNT - 1; i-- > 0;) {
    sable_partial *part = run_range(on, query, starts[i], starts[i + 1]);
    assert_ok(sable_partial_merge(all, part));
    sable_partial_free(part);
  }
  assert_ok(sable_query_finish(test_stream, &result, on->keys->server, query, all));
  assert_ok(sable_result_decrypt(&answer, on->keys->secret, result, NULL));
  sable_result_free(result);
  sable_partial_free(all);
  sable_query_free(query);
  return answer;
}

static sable_answer *ask(const subject *on, const char *sql) {
  return on->in_ranges ? answer_in_ranges(on, sql) : answer_of(on->keys, on->table, sql);
}

static void check_rows(const subject *on, const formula *made) {
  char sql[SQL_SIZE];
  (void)snprintf(sql, sizeof sql, "SELECT %s, b FROM t", whole(made)->text);
  sable_answer *answer = ask(on, sql);
  assert_int_equal(sable_answer_row_count(answer), on->clear.row_count);
  for (size_t row = 0; row < on->clear.row_count; row++) {
    const long double unit = assert_cell(on->keys, sable_answer_cell(answer, row, 0),
                                         value_in_row(made, &on->clear, row), sql);
    assert_true(unit <= fmaxl(1e-9L * whole(made)->bound, powl(10, -(int)whole(made)->scale)));
    assert_cell(on->keys, sable_answer_cell(answer, row, 1),
                (exact){(int64_t)on->clear.columns[1][row], 2}, sql);
  }
  sable_answer_free(answer);
}

/* An average of exact values has 15 significant digits, even where more stand before the point. */
static void check_average(const subject *on, const char *cell, long double truth, const char *sql) {
  if (on->keys->scheme == SABLE_SCHEME_CKKS)
    assert_near(cell, truth, sql);
  else if (!(fabsl(strtold(cell, NULL) - truth) <= 1e-14L * fabsl(truth)))
    fail_msg("%s gave %s, not %.21Lg", sql, cell, truth);
}

static void check_totals(const subject *on, const formula *made) {
  const size_t rows = on->clear.row_count;
  char sql[SQL_SIZE];
  exact sum = {0, whole(made)->scale};
  for (size_t row = 0; row < rows; row++)
    sum.digits += value_in_row(made, &on->clear, row).digits;
  (void)snprintf(sql, sizeof sql, "SELECT count(*), sum(%s), avg(%s) FROM t", whole(made)->text,
                 whole(made)->text);
  sable_answer *answer = ask(on, sql);
  assert_true(assert_near(sable_answer_cell(answer, 0, 0), rows, sql) == 1);
  if (rows == 0) {
    assert_null(sable_answer_cell(answer, 0, 1));
    assert_null(sable_answer_cell(answer, 0, 2));
  } else {
    const long double unit = assert_cell(on->keys, sable_answer_cell(answer, 0, 1), sum, sql);
    assert_true(unit <= fmaxl(1e-6L * whole(made)->bound * rows, powl(10, -(int)sum.scale)));
    check_average(on, sable_answer_cell(answer, 0, 2), exact_to_real(sum) / rows, sql);
  }
  sable_answer_free(answer);
}

/* Frees the subject's tables. */
static void check_formulas(subject *on, size_t count) {
  static formula made;
  for (size_t i = 0; i < count; i++) {
    make_formula(&made, on->clear.schema);
    check_totals(on, &made);
    check_rows(on, &made);
  }
  sable_table_free(on->table);
  clear_table_free(&on->clear);
}

static void any_number_of_rows_under_either_key(void **state) {
  const packed_keys *keys = *state;
  const size_t counts[] = {0, 1, keys->slot_count - 1, keys->slot_count, keys->slot_count + 1};
  for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++) {
    subject on = {keys, .clear = extreme_table(COLUMNS, counts[i / 2])};
    on.table = encrypt_in_files(keys, &on.clear, &on.clear.row_count, 1, i % 2);
    check_formulas(&on, 3);
  }
}

/* A short file, an empty one, one of over two groups, and one of a single row. */
static subject in_several_files(const packed_keys *keys) {
  const size_t ends[] = {7, 7, 2 * keys->slot_count + 20, 2 * keys->slot_count + 21};
  subject on = {keys, .clear = extreme_table(COLUMNS, ends[3])};
  on.table = encrypt_in_files(keys, &on.clear, ends, 4, 0x9);
  return on;
}

static void files_of_both_keys_are_one_table(void **state) {
  subject on = in_several_files(*state);
  check_formulas(&on, 3);
}

static void ranges_merge(void **state) {
  subject on = in_several_files(*state);
  on.in_ranges = true;
  check_formulas(&on, 3);
}

static void a_small_budget_takes_one_group_at_a_time(void **state) {
  subject on = in_several_files(*state);
  sable_stream_set_budget(test_stream, 1);
  check_formulas(&on, 2);
  sable_stream_set_budget(test_stream, 0);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  int failure_count = 0;
  for (sable_scheme scheme = SABLE_SCHEME_BFV; scheme <= SABLE_SCHEME_CKKS; scheme++) {
    packed_keys keys = packed_keys_create(small_needs(scheme));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(any_number_of_rows_under_either_key, &keys),
        cmocka_unit_test_prestate(files_of_both_keys_are_one_table, &keys),
        cmocka_unit_test_prestate(ranges_merge, &keys),
        cmocka_unit_test_prestate(a_small_budget_takes_one_group_at_a_time, &keys)};
    print_message("under %s\n", sable_scheme_name(scheme));
    failure_count += cmocka_run_group_tests(tests, NULL, NULL);
    packed_keys_free(&keys);
  }
  return failure_count;
}
