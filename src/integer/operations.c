/* The calls that work element by element. Each records an expression of one operation, and runs it.
 */
#include "base/status.h"
#include "integer/handle.h"
#include "integer/recording.h"

enum { MAX_OPERANDS = 3, MAX_RESULTS = 2 };

typedef struct call {
  sbl_operation operation;
  const sable_integers *operands[MAX_OPERANDS];
  size_t operand_count;
  const int64_t *clear; /* one more operand, if not NULL */
  sable_comparison comparison;
  sable_signedness signedness; /* of a cast or a lookup */
  uint32_t bits;               /* of a cast */
  const sable_lookup_table *table;
} call;

static sable_term record_operation(sable_expression *expression, const call *what) {
  sable_term terms[MAX_OPERANDS] = {{0}};
  size_t count = 0;
  for (; count < what->operand_count; count++)
    terms[count] = sbl_record_input(expression, what->operands[count]->type);
  if (what->clear)
    terms[count++] = sable_expression_literal(expression, *what->clear);
  switch (what->operation) {
  case SBL_OP_CAST:
    return sable_term_cast(terms[0], what->signedness, what->bits);
  case SBL_OP_LOOKUP:
    return sable_term_lookup(terms[0], what->table, what->signedness);
  case SBL_OP_COMPARE:
    return sable_term_compare(terms[0], what->comparison, terms[1]);
  case SBL_OP_SELECT:
    return sable_term_select(terms[0], terms[1], terms[2]);
  default:
    return sbl_record(what->operation, what->clear ? &what->operands[0]->type : NULL, terms, count);
  }
}

static sable_status record_and_run(sable_stream *stream, sable_integers **results,
                                   size_t result_count, const sable_server_key *key,
                                   const call *what) {
  for (size_t i = 0; i < what->operand_count; i++)
    if (!what->operands[i])
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an array of integers is NULL");
  sable_expression *expression = NULL;
  SBL_TRY(sable_expression_create(&expression));
  const sable_term result = record_operation(expression, what);
  sable_expression_output(expression, result);
  if (result_count == MAX_RESULTS)
    sable_expression_output(expression, sbl_second_result(result));
  const sable_status status = sable_expression_run(stream, results, result_count, key, expression,
                                                   what->operands, what->operand_count);
  sable_expression_free(expression);
  return status;
}

static sable_status perform(sable_stream *stream, sable_integers **out, const sable_server_key *key,
                            call what) {
  SBL_TRY(sbl_integers_clear_place(out));
  return record_and_run(stream, out, 1, key, &what);
}

static sable_status perform_for_two(sable_stream *stream, sable_integers **first,
                                    sable_integers **second, const sable_server_key *key,
                                    call what) {
  const sable_status first_place = sbl_integers_clear_place(first);
  SBL_TRY(sbl_integers_clear_place(second));
  SBL_TRY(first_place);
  if (first == second)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the two results need two different places");
  sable_integers *results[MAX_RESULTS] = {NULL};
  SBL_TRY(record_and_run(stream, results, MAX_RESULTS, key, &what));
  *first = results[0];
  *second = results[1];
  return SABLE_OK;
}

static call on_one(sbl_operation operation, const sable_integers *in) {
  return (call){.operation = operation, .operands = {in}, .operand_count = 1};
}

static call on_two(sbl_operation operation, const sable_integers *left,
                   const sable_integers *right) {
  return (call){.operation = operation, .operands = {left, right}, .operand_count = 2};
}

static call on_clear(sbl_operation operation, const sable_integers *left, const int64_t *right) {
  return (call){.operation = operation, .operands = {left}, .operand_count = 1, .clear = right};
}

/* ---- Calls that differ only in their operation and the names of their parameters ---- */

#define ON_ONE(name, operation)                                                                    \
  sable_status name(sable_stream *stream, sable_integers **out, const sable_server_key *key,       \
                    const sable_integers *in) {                                                    \
    return perform(stream, out, key, on_one(operation, in));                                       \
  }

#define ON_TWO(name, operation, left, right)                                                       \
  sable_status name(sable_stream *stream, sable_integers **out, const sable_server_key *key,       \
                    const sable_integers *(left), const sable_integers *(right)) {                 \
    return perform(stream, out, key, on_two(operation, left, right));                              \
  }

#define FOR_TWO(name, operation, first, second, left, right)                                       \
  sable_status name(sable_stream *stream, sable_integers **(first), sable_integers **(second),     \
                    const sable_server_key *key, const sable_integers *(left),                     \
                    const sable_integers *(right)) {                                               \
    return perform_for_two(stream, first, second, key, on_two(operation, left, right));            \
  }

#define ON_CLEAR(name, operation, left, number, right)                                             \
  sable_status name(sable_stream *stream, sable_integers **out, const sable_server_key *key,       \
                    const sable_integers *(left), number right) {                                  \
    return perform(stream, out, key, on_clear(operation, left, &(int64_t){right}));                \
  }

ON_ONE(sable_integers_negate, SBL_OP_NEGATE)
ON_ONE(sable_integers_abs, SBL_OP_ABS)
ON_ONE(sable_integers_not, SBL_OP_NOT)

ON_TWO(sable_integers_add, SBL_OP_ADD, left, right)
ON_TWO(sable_integers_subtract, SBL_OP_SUBTRACT, left, right)
ON_TWO(sable_integers_multiply, SBL_OP_MULTIPLY, left, right)
ON_TWO(sable_integers_divide, SBL_OP_DIVIDE, dividend, divisor)
ON_TWO(sable_integers_remainder, SBL_OP_REMAINDER, dividend, divisor)
ON_TWO(sable_integers_min, SBL_OP_MIN, left, right)
ON_TWO(sable_integers_max, SBL_OP_MAX, left, right)
ON_TWO(sable_integers_and, SBL_OP_AND, left, right)
ON_TWO(sable_integers_or, SBL_OP_OR, left, right)
ON_TWO(sable_integers_xor, SBL_OP_XOR, left, right)
ON_TWO(sable_integers_shift_left, SBL_OP_SHIFT_LEFT, in, amount)
ON_TWO(sable_integers_shift_right, SBL_OP_SHIFT_RIGHT, in, amount)
ON_TWO(sable_integers_rotate_left, SBL_OP_ROTATE_LEFT, in, amount)
ON_TWO(sable_integers_rotate_right, SBL_OP_ROTATE_RIGHT, in, amount)

FOR_TWO(sable_integers_add_checked, SBL_OP_ADD_CHECKED, out, overflow, left, right)
FOR_TWO(sable_integers_subtract_checked, SBL_OP_SUBTRACT_CHECKED, out, overflow, left, right)
FOR_TWO(sable_integers_multiply_checked, SBL_OP_MULTIPLY_CHECKED, out, overflow, left, right)
FOR_TWO(sable_integers_divide_with_remainder, SBL_OP_DIVIDE, quotient, remainder, dividend, divisor)

ON_CLEAR(sable_integers_add_clear, SBL_OP_ADD, left, int64_t, right)
ON_CLEAR(sable_integers_subtract_clear, SBL_OP_SUBTRACT, left, int64_t, right)
ON_CLEAR(sable_integers_multiply_clear, SBL_OP_MULTIPLY, left, int64_t, right)
ON_CLEAR(sable_integers_divide_clear, SBL_OP_DIVIDE, dividend, int64_t, divisor)
ON_CLEAR(sable_integers_remainder_clear, SBL_OP_REMAINDER, dividend, int64_t, divisor)
ON_CLEAR(sable_integers_and_clear, SBL_OP_AND, left, int64_t, right)
ON_CLEAR(sable_integers_or_clear, SBL_OP_OR, left, int64_t, right)
ON_CLEAR(sable_integers_xor_clear, SBL_OP_XOR, left, int64_t, right)
ON_CLEAR(sable_integers_shift_left_clear, SBL_OP_SHIFT_LEFT, in, uint32_t, amount)
ON_CLEAR(sable_integers_shift_right_clear, SBL_OP_SHIFT_RIGHT, in, uint32_t, amount)
ON_CLEAR(sable_integers_rotate_left_clear, SBL_OP_ROTATE_LEFT, in, uint32_t, amount)
ON_CLEAR(sable_integers_rotate_right_clear, SBL_OP_ROTATE_RIGHT, in, uint32_t, amount)

/* ---- Calls with more to say ---- */

sable_status sable_integers_cast(sable_stream *stream, sable_integers **out,
                                 const sable_server_key *key, const sable_integers *in,
                                 sable_signedness signedness, uint32_t bits) {
  call what = on_one(SBL_OP_CAST, in);
  what.signedness = signedness;
  what.bits = bits;
  return perform(stream, out, key, what);
}

sable_status sable_integers_compare(sable_stream *stream, sable_integers **out,
                                    const sable_server_key *key, const sable_integers *left,
                                    sable_comparison comparison, const sable_integers *right) {
  call what = on_two(SBL_OP_COMPARE, left, right);
  what.comparison = comparison;
  return perform(stream, out, key, what);
}

sable_status sable_integers_compare_clear(sable_stream *stream, sable_integers **out,
                                          const sable_server_key *key, const sable_integers *left,
                                          sable_comparison comparison, int64_t right) {
  call what = on_clear(SBL_OP_COMPARE, left, &right);
  what.comparison = comparison;
  return perform(stream, out, key, what);
}

sable_status sable_integers_select(sable_stream *stream, sable_integers **out,
                                   const sable_server_key *key, const sable_integers *condition,
                                   const sable_integers *if_true, const sable_integers *if_false) {
  static const int64_t zero = 0;
  const call what = {.operation = SBL_OP_SELECT,
                     .operands = {condition, if_true, if_false},
                     .operand_count = if_false ? 3 : 2,
                     .clear = if_false ? NULL : &zero};
  return perform(stream, out, key, what);
}

sable_status sable_integers_lookup(sable_stream *stream, sable_integers **out,
                                   const sable_server_key *key, const sable_integers *in,
                                   const sable_lookup_table *table, sable_signedness signedness) {
  call what = on_one(SBL_OP_LOOKUP, in);
  what.table = table;
  what.signedness = signedness;
  return perform(stream, out, key, what);
}
