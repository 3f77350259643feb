#include "table/packed/padding.h"

static sbl_big exact_padding(const sbl_padding *values, const sbl_plan_node *node) {
  const size_t *operands = node->operands;
  switch (node->kind) {
  case SBL_NODE_CONSTANT:
    return node->constant;
  case SBL_NODE_RESCALE:
    return sbl_big_multiply(values[operands[0]].exact, node->constant);
  case SBL_NODE_NEGATE:
    return sbl_big_negate(values[operands[0]].exact);
  case SBL_NODE_ADD:
    return sbl_big_add(values[operands[0]].exact, values[operands[1]].exact);
  case SBL_NODE_SUBTRACT:
    return sbl_big_subtract(values[operands[0]].exact, values[operands[1]].exact);
  case SBL_NODE_MULTIPLY:
    return sbl_big_multiply(values[operands[0]].exact, values[operands[1]].exact);
  default:
    return sbl_big_of(0);
  }
}

static double as_real(const sbl_padding *value) {
  return value->real + sbl_big_to_real(value->exact, 0);
}

static double real_padding(const sbl_padding *values, const sbl_plan_node *node) {
  const double first = as_real(&values[node->operands[0]]);
  const double last = as_real(&values[node->operands[node->operand_count - 1]]);
  switch (node->kind) {
  case SBL_NODE_RESCALE:
    return first * sbl_big_to_real(node->constant, 0);
  case SBL_NODE_NEGATE:
    return -first;
  case SBL_NODE_ADD:
    return first + last;
  case SBL_NODE_SUBTRACT:
    return first - last;
  default:
    return first * last;
  }
}

sable_status sbl_packed_evaluate_padding(sbl_padding *values, const sbl_plan *plan) {
  for (size_t i = 0; i < plan->node_count; i++) {
    const sbl_plan_node *node = &plan->nodes[i];
    values[i] = (sbl_padding){0};
    if (node->approximation)
      SBL_TRY(sbl_approximation_value(&values[i].real, node->approximation,
                                      as_real(&values[node->operands[0]])));
    else if (node->error > 0)
      values[i].real = real_padding(values, node);
    else
      values[i].exact = exact_padding(values, node);
  }
  return SABLE_OK;
}
