#include "table/tfhe/node.h"

#include "base/memory.h"

static sbl_clear clear_of(const sbl_big *value) {
  return (sbl_clear){value->words, sizeof value->words, true};
}

/* The last digit lies between those of the interval's ends, and so does each digit below those
 * that both ends share. */
static sbl_integer narrow_digits(sbl_circuit *circuit, sbl_integer integer,
                                 const sbl_interval *interval) {
  uint32_t least[SBL_MAX_DIGITS];
  uint32_t most[SBL_MAX_DIGITS];
  (void)sbl_encode(least, 1, integer.type, clear_of(&interval->min));
  (void)sbl_encode(most, 1, integer.type, clear_of(&interval->max));
  for (size_t i = sbl_digit_count(integer.type); i-- > 0;) {
    const int offset = sbl_digit_range(integer.type, i).min;
    const sbl_range range = {(int)least[i] + offset, (int)most[i] + offset};
    integer.digits[i] = sbl_assume(circuit, integer.digits[i], range);
    if (range.min != range.max)
      break;
  }
  return integer;
}

/* A value that is not negative keeps its low digits as they are. */
static sbl_integer narrow(sbl_circuit *circuit, sbl_integer integer, const sbl_plan_node *node) {
  const sbl_type type = sbl_integer_type_of(node->type);
  if (type.is_signed && (type.bits != integer.type.bits || !integer.type.is_signed))
    integer = sbl_integer_cast(circuit, type, &integer);
  if (!type.is_signed) {
    const size_t last = sbl_digit_count(integer.type) - 1;
    integer.digits[last] = sbl_assume(circuit, integer.digits[last], (sbl_range){0, SBL_RADIX - 1});
    for (size_t i = last + 1; i < sbl_digit_count(type); i++)
      integer.digits[i] = (sbl_value){0};
  }
  integer.type = type;
  return narrow_digits(circuit, integer, &node->interval);
}

sbl_integer sbl_tfhe_node_input(sbl_circuit *circuit, const sbl_plan_node *node) {
  return narrow(circuit, sbl_integer_input(circuit, sbl_integer_type_of(node->type)), node);
}

static sable_comparison comparison_of(sbl_relation relation) {
  static const sable_comparison comparisons[] = {[SBL_RELATION_LESS] = SABLE_LESS,
                                                 [SBL_RELATION_EQUAL] = SABLE_EQUAL,
                                                 [SBL_RELATION_LESS_OR_EQUAL] = SABLE_LESS_OR_EQUAL,
                                                 [SBL_RELATION_GREATER] = SABLE_GREATER,
                                                 [SBL_RELATION_NOT_EQUAL] = SABLE_NOT_EQUAL,
                                                 [SBL_RELATION_GREATER_OR_EQUAL] =
                                                     SABLE_GREATER_OR_EQUAL};
  return comparisons[relation];
}

static sbl_value compare(sbl_circuit *circuit, const sbl_plan_node *node,
                         const sbl_integer *values) {
  const size_t word_count = node->operand_count / 2;
  sbl_integer *words = sbl_alloc(node->operand_count, sizeof *words);
  if (!words) {
    sbl_circuit_fail(circuit, SABLE_ERROR_MEMORY);
    return (sbl_value){0};
  }
  for (size_t i = 0; i < node->operand_count; i++)
    words[i] = values[node->operands[i]];
  const sbl_value verdict = sbl_compare_lists(circuit, words, comparison_of(node->relation),
                                              words + word_count, word_count);
  sbl_free(words);
  return verdict;
}

static sbl_value join(sbl_circuit *circuit, const sbl_plan_node *node, const sbl_integer *values) {
  sbl_value *booleans = sbl_alloc(node->operand_count, sizeof *booleans);
  if (!booleans) {
    sbl_circuit_fail(circuit, SABLE_ERROR_MEMORY);
    return (sbl_value){0};
  }
  for (size_t i = 0; i < node->operand_count; i++)
    booleans[i] = values[node->operands[i]].digits[0];
  const sbl_value verdict =
      (node->kind == SBL_NODE_AND ? sbl_all : sbl_any)(circuit, booleans, node->operand_count);
  sbl_free(booleans);
  return verdict;
}

/* In the node's type, or in any that holds the value. */
static sbl_integer operate(sbl_circuit *circuit, const sbl_plan_node *node,
                           const sbl_integer *values) {
  const sbl_type type = sbl_integer_type_of(node->type);
  const sbl_integer *first = &values[node->operands[0]];
  const sbl_integer *last = &values[node->operands[node->operand_count - 1]];
  switch (node->kind) {
  case SBL_NODE_RESCALE:
    return sbl_integer_multiply_clear(circuit, type, first, clear_of(&node->constant));
  case SBL_NODE_NEGATE:
    return sbl_integer_negate(circuit, type, first);
  case SBL_NODE_ADD:
    return sbl_integer_add(circuit, type, first, last);
  case SBL_NODE_SUBTRACT:
    return sbl_integer_subtract(circuit, type, first, last);
  case SBL_NODE_MULTIPLY:
    return sbl_integer_multiply(circuit, type, first, last);
  case SBL_NODE_DIVIDE:
    return sbl_integer_divide(circuit, type, first, last).quotient;
  case SBL_NODE_REMAINDER:
    return sbl_integer_divide(circuit, type, first, last).remainder;
  case SBL_NODE_ABS:
    return sbl_integer_abs(circuit, type, first);
  case SBL_NODE_LEAST:
    return sbl_integer_min(circuit, first, last);
  case SBL_NODE_GREATEST:
    return sbl_integer_max(circuit, first, last);
  case SBL_NODE_SELECT:
    return sbl_select(circuit, first->digits[0], &values[node->operands[1]], last);
  case SBL_NODE_COMPARE:
    return sbl_integer_of_boolean(compare(circuit, node, values));
  case SBL_NODE_NOT:
    return sbl_integer_of_boolean(sbl_not(circuit, first->digits[0]));
  default:
    return sbl_integer_of_boolean(join(circuit, node, values));
  }
}

sbl_integer sbl_tfhe_node_compute(sbl_circuit *circuit, const sbl_plan_node *node,
                                  const sbl_integer *values) {
  return narrow(circuit,
                node->kind == SBL_NODE_CONSTANT
                    ? sbl_integer_constant(circuit, clear_of(&node->constant))
                    : operate(circuit, node, values),
                node);
}
