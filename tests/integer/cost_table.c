/* The table of bootstraps in docs/integers.md is what sable_expression_cost says, and the two forms
 * earn their names. */
#include <stdio.h>
#include <string.h>

#include "base/size.h"
#include "sable/expression.h"
#include "support/check.h"

/* A second result becomes an output too. */
static sable_term add_checked(sable_term left, sable_term right) {
  sable_term overflow;
  sable_expression_output(left.expression, sable_term_add_checked(&overflow, left, right));
  return overflow;
}

static sable_term divide_with_remainder(sable_term left, sable_term right) {
  sable_term remainder;
  sable_expression_output(left.expression,
                          sable_term_divide_with_remainder(&remainder, left, right));
  return remainder;
}

static sable_term greater(sable_term left, sable_term right) {
  return sable_term_compare(left, SABLE_GREATER, right);
}

static sable_term equal(sable_term left, sable_term right) {
  return sable_term_compare(left, SABLE_EQUAL, right);
}

static sable_term choose(sable_term left, sable_term right) {
  return sable_term_select(sable_expression_input(left.expression, SABLE_UNSIGNED, 1), left, right);
}

static sable_term invert(sable_term left, sable_term right) {
  (void)right;
  return sable_term_not(left);
}

typedef struct row {
  const char *title;
  sable_term (*record)(sable_term left, sable_term right);
  int64_t clear; /* the right operand, or 0 for an encrypted one */
} row;

static const row rows[] = {
    {"`add`", sable_term_add, 0},
    {"`add_checked`", add_checked, 0},
    {"`multiply`", sable_term_multiply, 0},
    {"`multiply` by a clear 10", sable_term_multiply, 10},
    {"`divide_with_remainder`", divide_with_remainder, 0},
    {"`divide` by a clear 10", sable_term_divide, 10},
    {"`compare`, greater", greater, 0},
    {"`compare`, equal", equal, 0},
    {"`compare`, greater than a clear 77", greater, 77},
    {"`min`", sable_term_min, 0},
    {"`select`", choose, 0},
    {"`and`", sable_term_and, 0},
    {"`not`", invert, 0},
    {"`rotate_left`", sable_term_rotate_left, 0},
    {"`shift_left`", sable_term_shift_left, 0},
    {"`shift_left` by a clear 3", sable_term_shift_left, 3},
    {"`shift_left` by a clear 4", sable_term_shift_left, 4},
};

static sable_expression_cost cost_of(const row *operation, sable_signedness signedness,
                                     uint32_t bits, sable_expression_form form) {
  sable_expression *expression = NULL;
  assert_ok(sable_expression_create(&expression));
  sable_expression_set_form(expression, form);
  const sable_term left = sable_expression_input(expression, signedness, bits);
  const sable_term right = operation->clear ? sable_expression_literal(expression, operation->clear)
                                            : sable_expression_input(expression, signedness, bits);
  sable_expression_output(expression, operation->record(left, right));
  sable_expression_cost cost = {.struct_size = sizeof cost};
  assert_ok(sable_expression_explain(test_stream, &cost, NULL, expression, 1));
  sable_expression_free(expression);
  return cost;
}

static void print_row(FILE *text, const row *operation) {
  const uint32_t widths[] = {8, 32, 64, 64};
  (void)fprintf(text, "| %s |", operation->title);
  for (size_t i = 0; i < SBL_COUNT_OF(widths); i++) {
    const sable_expression_cost cost =
        cost_of(operation, SABLE_UNSIGNED, widths[i],
                i < 3 ? SABLE_FORM_FEWEST_BOOTSTRAPS : SABLE_FORM_SHALLOW);
    if (cost.bootstrap_count == 0)
      (void)fputs(" 0 |", text);
    else
      (void)fprintf(text, " %zu (%zu) |", (size_t)cost.bootstrap_count, cost.level_count);
  }
  (void)fputs("\n", text);
}

static void the_manual_is_true(void **state) {
  (void)state;
  static char manual[1 << 16];
  static char table[1 << 12];
  FILE *file = fopen(MANUAL, "r");
  assert_non_null(file);
  assert_in_range(fread(manual, 1, sizeof manual, file), 1, sizeof manual - 1);
  assert_int_equal(fclose(file), 0);
  FILE *text = fmemopen(table, sizeof table, "w");
  assert_non_null(text);
  (void)fputs("| operation | u8 | u32 | u64 | u64, shallow |\n| --- | --- | --- | --- | --- |\n",
              text);
  for (size_t i = 0; i < SBL_COUNT_OF(rows); i++)
    print_row(text, &rows[i]);
  (void)fputs("\n", text);
  assert_int_equal(fclose(text), 0);
  if (!strstr(manual, table))
    fail_msg("docs/integers.md should say:\n%s", table);
}

static void each_form_wins_its_own_measure(void **state) {
  (void)state;
  for (size_t i = 0; i < SBL_COUNT_OF(rows); i++)
    for (uint32_t bits = 8; bits <= 128; bits *= 2)
      for (sable_signedness sign = SABLE_UNSIGNED; sign <= SABLE_SIGNED; sign++) {
        const sable_expression_cost fewest =
            cost_of(&rows[i], sign, bits, SABLE_FORM_FEWEST_BOOTSTRAPS);
        const sable_expression_cost shallow = cost_of(&rows[i], sign, bits, SABLE_FORM_SHALLOW);
        if (fewest.bootstrap_count > shallow.bootstrap_count ||
            shallow.level_count > fewest.level_count)
          fail_msg("%s of %c%u", rows[i].title, sign == SABLE_SIGNED ? 'i' : 'u', bits);
      }
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_manual_is_true),
      cmocka_unit_test(each_form_wins_its_own_measure),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
