/* Recorded expressions against C's own arithmetic: every operation in both forms, simulated and
 * encrypted, and random chains of them. A third argument names another set. */
#include <stdlib.h>

#include "operations.h"
#include "trial.h"

enum { MAX_RANDOM_BITS = 12 };

static const sable_expression_form forms[] = {SABLE_FORM_FEWEST_BOOTSTRAPS, SABLE_FORM_SHALLOW};

static number at(const mirror *in, size_t lane) {
  return (number){in->type, in->values[lane]};
}

/* ---- Each of these records one or two outputs. ---- */

static void record_plain(size_t kind, const mirror *a, const mirror *b) {
  OUTPUT(operations[kind].record(a->term, b->term), type_of_result(kind, a->type, b->type),
         operations[kind].exact(at(a, i), at(b, i)));
}

static void record_with_second(size_t kind, const mirror *a, const mirror *b) {
  static sable_term (*const checked[])(sable_term *, sable_term,
                                       sable_term) = {[ADD] = sable_term_add_checked,
                                                      [SUBTRACT] = sable_term_subtract_checked,
                                                      [MULTIPLY] = sable_term_multiply_checked,
                                                      [DIVIDE] = sable_term_divide_with_remainder};
  const sbl_type common = narrowest_for(a->type, b->type);
  sable_term second;
  OUTPUT(checked[kind](&second, a->term, b->term), common, result_of(kind, at(a, i), at(b, i)));
  if (kind == DIVIDE)
    OUTPUT(second, common, result_of(REMAINDER, at(a, i), at(b, i)));
  else
    OUTPUT(second, SBL_BOOLEAN, overflows(kind, at(a, i), at(b, i)));
}

static void record_comparison(size_t kind, const mirror *a, const mirror *b) {
  OUTPUT(sable_term_compare(a->term, (sable_comparison)kind, b->term), SBL_BOOLEAN,
         comparison_holds((int)kind, a->values[i] - b->values[i]));
}

enum { NEGATE, ABS, NOT, CAST, SELECT, SUM, LOOKUP, OTHER_COUNT };

static void record_other(size_t kind, const mirror *a, const mirror *b) {
  static const int8_t entries[8] = {3, -16, 15, 0, -1, 7, 7, -9};
  const sable_lookup_table table = {sizeof table, 3, 5, entries, sizeof *entries};
  const int64_t *x = a->values;
  const int64_t *y = b->values;
  const sbl_type common = narrowest_for(a->type, b->type);
  if (kind == NEGATE)
    OUTPUT(sable_term_negate(a->term), a->type, -x[i]);
  if (kind == ABS)
    OUTPUT(sable_term_abs(a->term), a->type, llabs(x[i]));
  if (kind == NOT)
    OUTPUT(sable_term_not(a->term), a->type, ~x[i]);
  if (kind == CAST)
    OUTPUT(sable_term_cast(a->term, signedness_of(b->type), b->type.bits), b->type, x[i]);
  if (kind == SELECT)
    OUTPUT(sable_term_select(sable_term_cast(b->term, SABLE_UNSIGNED, 1), a->term, b->term), common,
           y[i] & 1 ? x[i] : y[i]);
  if (kind == SUM)
    OUTPUT(sable_term_sum((sable_term[]){a->term, b->term, a->term}, 3),
           ((sbl_type){common.bits + 2, common.is_signed}), 2 * x[i] + y[i]);
  if (kind == LOOKUP)
    OUTPUT(sable_term_lookup(sable_term_cast(a->term, SABLE_SIGNED, 3), &table, SABLE_SIGNED),
           SIGNED(5), entries[wrapped(SIGNED(3), x[i]) + 4]);
}

enum {
  FIRST_WITH_SECOND = OPERATION_COUNT,
  FIRST_COMPARISON = FIRST_WITH_SECOND + DIVIDE + 1,
  FIRST_OTHER = FIRST_COMPARISON + COMPARISON_COUNT,
  KIND_COUNT = FIRST_OTHER + OTHER_COUNT
};

static void record(size_t kind, const mirror *a, const mirror *b) {
  if (kind < FIRST_WITH_SECOND)
    record_plain(kind, a, b);
  else if (kind < FIRST_COMPARISON)
    record_with_second(kind - FIRST_WITH_SECOND, a, b);
  else if (kind < FIRST_OTHER)
    record_comparison(kind - FIRST_COMPARISON, a, b);
  else
    record_other(kind - FIRST_OTHER, a, b);
}

static void record_everything(void) {
  for (size_t kind = 0; kind < KIND_COUNT; kind++)
    record(kind, &now.inputs[0], &now.inputs[1]);
}

/* ---- Tests ---- */

static void all_inputs_of_small_types(void **state) {
  (void)state;
  enum { TYPE_COUNT = 6 };
  for (size_t pick = 0; pick < 2 * TYPE_COUNT * TYPE_COUNT; pick++) {
    const sbl_type left = type_at(pick / 2 % TYPE_COUNT);
    const sbl_type right = type_at(pick / 2 / TYPE_COUNT);
    trial_begin(forms[pick % 2], (size_t)1 << (left.bits + right.bits));
    INPUT(left, (int64_t)i);
    INPUT(right, (int64_t)(i >> left.bits));
    record_everything();
    trial_finish(false);
  }
}

static void check_everything_encrypted(sable_expression_form form, sbl_type left, sbl_type right) {
  trial_begin(form, 2);
  INPUT(left, random_value(left));
  INPUT(right, random_value(right));
  record_everything();
  trial_finish(true);
}

static void every_operation_encrypted_in_both_forms(void **state) {
  (void)state;
  for (size_t i = 0; i < 2; i++) {
    check_everything_encrypted(forms[i], UNSIGNED(12), UNSIGNED(12));
    check_everything_encrypted(forms[i], SIGNED(11), SIGNED(4));
  }
}

static const mirror *random_operand(const mirror *constant) {
  const size_t pick = test_random() % (now.input_count + now.output_count + 1);
  if (pick < now.input_count)
    return &now.inputs[pick];
  const size_t output = pick - now.input_count;
  return output < now.output_count && now.outputs[output].type.bits <= 2 * MAX_RANDOM_BITS
             ? &now.outputs[output]
             : constant;
}

static void check_random_chain(size_t lane_count, size_t step_count, bool is_encrypted) {
  trial_begin(forms[test_random() % 2], lane_count);
  for (size_t k = 0; k < MAX_INPUTS; k++) {
    const sbl_type type = type_at(test_random() % (2 * MAX_RANDOM_BITS));
    INPUT(type, random_value(type));
  }
  for (size_t step = 0; step < step_count; step++) {
    const sbl_type type = type_at(test_random() % (2 * MAX_RANDOM_BITS));
    const int64_t value = random_value(type);
    mirror constant;
    MIRROR(&constant,
           sable_expression_constant(now.expression, signedness_of(type), type.bits, &value,
                                     sizeof value),
           type, value);
    const mirror *left = random_operand(&constant);
    const mirror *right = random_operand(&constant);
    record(test_random() % KIND_COUNT, left, right);
  }
  trial_finish(is_encrypted);
}

static void random_chains_simulated(void **state) {
  (void)state;
  for (int round = 0; round < 1000; round++)
    check_random_chain(MAX_LANES, 12, false);
}

static void random_chains_encrypted(void **state) {
  (void)state;
  for (int round = 0; round < 20; round++)
    check_random_chain(2, 8, true);
}

static void check_literal(sbl_type type, int64_t value, sbl_type of_sum) {
  trial_begin(SABLE_FORM_AUTO, 8);
  INPUT(type, random_value(type));
  const mirror *x = &now.inputs[0];
  const sable_term literal = sable_expression_literal(now.expression, value);
  OUTPUT(sable_term_add(x->term, literal), of_sum, x->values[i] + value);
  OUTPUT(sable_term_subtract(literal, x->term), of_sum, value - x->values[i]);
  trial_finish(false);
}

static void a_literal_takes_the_type_beside_it(void **state) {
  (void)state;
  check_literal(UNSIGNED(8), 1, UNSIGNED(8));
  check_literal(UNSIGNED(8), 300, UNSIGNED(9));
  check_literal(UNSIGNED(8), -1, SIGNED(9));
  check_literal(SIGNED(8), 127, SIGNED(8));
  check_literal(SIGNED(8), -128, SIGNED(8));
  check_literal(SIGNED(8), 128, SIGNED(9));
  check_literal(SIGNED(1), 0, SIGNED(1));
}

static void outputs_that_need_no_work(void **state) {
  (void)state;
  trial_begin(SABLE_FORM_AUTO, 3);
  INPUT(SIGNED(5), random_value(SIGNED(5)));
  INPUT(UNSIGNED(4), 9); /* unused */
  for (int twice = 0; twice < 2; twice++)
    OUTPUT(now.inputs[0].term, SIGNED(5), now.inputs[0].values[i]);
  OUTPUT(sable_expression_literal(now.expression, -70), SIGNED(8), -70);
  trial_finish(true);
  trial_begin(SABLE_FORM_AUTO, 1);
  OUTPUT(sable_expression_literal(now.expression, 5), UNSIGNED(3), 5);
  trial_finish(true);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(all_inputs_of_small_types),
      cmocka_unit_test(every_operation_encrypted_in_both_forms),
      cmocka_unit_test(random_chains_simulated),
      cmocka_unit_test(random_chains_encrypted),
      cmocka_unit_test(a_literal_takes_the_type_beside_it),
      cmocka_unit_test(outputs_that_need_no_work),
  };
  const sable_tfhe_params params = named_params(argc > 3 ? argv[3] : "insecure-test");
  keys = key_pair_generate(&params);
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  key_pair_free(keys);
  return failures;
}
