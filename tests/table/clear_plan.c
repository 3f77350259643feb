#include "table/clear_plan.h"

#include <stdlib.h>

#include "table/decrypt/answer.h"

static bool holds(const sbl_plan_node *node, const sbl_big *values) {
  size_t true_count = 0;
  for (size_t i = 0; i < node->operand_count; i++) {
    assert_in_range(values[node->operands[i]].words[0], 0, 1);
    true_count += values[node->operands[i]].words[0];
  }
  if (node->kind == SBL_NODE_NOT)
    return true_count == 0;
  return node->kind == SBL_NODE_OR ? true_count > 0 : true_count == node->operand_count;
}

static int order_of(const sbl_plan_node *node, const sbl_big *values) {
  const size_t words = node->operand_count / 2;
  int order = 0;
  for (size_t i = 0; order == 0 && i < words; i++)
    order = sbl_big_compare(values[node->operands[i]], values[node->operands[words + i]]);
  return order;
}

/* A divisor of 0 gives a value that would show if it were not masked. */
static sbl_big divide(const sbl_plan_node *node, sbl_big dividend, sbl_big divisor) {
  if (sbl_big_sign(divisor) == 0)
    return node->type.is_signed ? node->interval.min : node->interval.max;
  sbl_big remainder;
  const sbl_big quotient = sbl_big_quotient(dividend, divisor, &remainder);
  return node->kind == SBL_NODE_DIVIDE ? quotient : remainder;
}

static sbl_big apply(const sbl_plan_node *node, const sbl_big *values) {
  const sbl_big first = values[node->operands[0]];
  const sbl_big last = values[node->operands[node->operand_count - 1]];
  switch (node->kind) {
  case SBL_NODE_RESCALE:
    return sbl_big_multiply(first, node->constant);
  case SBL_NODE_NEGATE:
    return sbl_big_negate(first);
  case SBL_NODE_ADD:
    return sbl_big_add(first, last);
  case SBL_NODE_SUBTRACT:
    return sbl_big_subtract(first, last);
  case SBL_NODE_MULTIPLY:
    return sbl_big_multiply(first, last);
  case SBL_NODE_DIVIDE:
  case SBL_NODE_REMAINDER:
    return divide(node, first, last);
  case SBL_NODE_ABS:
    return sbl_big_abs(first);
  case SBL_NODE_LEAST:
    return sbl_big_min(first, last);
  case SBL_NODE_GREATEST:
    return sbl_big_max(first, last);
  case SBL_NODE_SELECT:
    assert_in_range(first.words[0], 0, 1);
    return first.words[0] ? values[node->operands[1]] : last;
  case SBL_NODE_COMPARE:
    return sbl_big_of(node->relation >> (order_of(node, values) + 1) & 1);
  default:
    return sbl_big_of(holds(node, values));
  }
}

static bool takes_constant(const sbl_plan_node *node, size_t operand) {
  switch (node->kind) {
  case SBL_NODE_DIVIDE:
  case SBL_NODE_REMAINDER:
    return true;
  case SBL_NODE_COMPARE:
    return operand == 1 || node->operand_count > 2;
  case SBL_NODE_ADD:
  case SBL_NODE_MULTIPLY:
  case SBL_NODE_LEAST:
  case SBL_NODE_GREATEST:
  case SBL_NODE_SELECT:
    return operand > 0;
  default:
    return false;
  }
}

static void check_operands(const sbl_plan *plan, size_t index) {
  const sbl_plan_node *node = &plan->nodes[index];
  bool is_uniform = node->kind != SBL_NODE_COLUMN;
  for (size_t i = 0; i < node->operand_count; i++) {
    assert_true(node->operands[i] < index);
    if (sbl_plan_operand(plan, node, i)->kind == SBL_NODE_CONSTANT)
      assert_true(takes_constant(node, i));
    is_uniform &= sbl_plan_operand(plan, node, i)->is_uniform;
  }
  assert_int_equal(node->is_uniform, is_uniform);
  if (node->operand_count > 1 && node->kind != SBL_NODE_MULTIPLY)
    assert_int_equal(sbl_plan_operand(plan, node, node->operand_count - 2)->type.scale,
                     sbl_plan_operand(plan, node, node->operand_count - 1)->type.scale);
}

void clear_plan_row(sbl_big *outputs, const sbl_plan *plan, const clear_table *table, size_t row) {
  sbl_big *values = calloc(plan->node_count + 1, sizeof *values);
  for (size_t i = 0; i < plan->node_count; i++) {
    const sbl_plan_node *node = &plan->nodes[i];
    check_operands(plan, i);
    if (node->kind == SBL_NODE_COLUMN)
      values[i] = sbl_big_of(sbl_cell_value(node->type, table->columns[node->column][row]));
    else
      values[i] = node->kind == SBL_NODE_CONSTANT ? node->constant : apply(node, values);
    assert_true(sbl_interval_holds(node->interval, values[i]));
    assert_true(sbl_big_bits(values[i]) + node->type.is_signed <= node->type.bits);
  }
  for (size_t i = 0; i < plan->select.output_count; i++)
    outputs[i] = values[plan->select.outputs[i].node];
  free(values);
}

static void add_row(sbl_decrypted *totals, const sbl_select_list *select, const sbl_big *row) {
  for (size_t i = 0; i < select->output_count; i += select->outputs[i].word_count) {
    const sbl_plan_output *output = &select->outputs[i];
    int order = 0;
    assert_true(output->word_count > 0);
    for (size_t j = i; order == 0 && j < i + output->word_count; j++)
      order = sbl_big_compare(row[j], totals[j].exact);
    if (output->kind == SBL_OUTPUT_SUM)
      totals[i].exact = sbl_big_add(totals[i].exact, row[i]);
    else if (order == (output->kind == SBL_OUTPUT_MIN ? -1 : 1))
      for (size_t j = i; j < i + output->word_count; j++)
        totals[j].exact = row[j];
  }
}

sable_answer *clear_plan_answer(const sbl_plan *plan, const clear_table *table) {
  const sbl_select_list *select = &plan->select;
  sbl_decrypted *values = calloc(select->output_count + 1, sizeof *values);
  sbl_big *outputs = calloc(select->output_count + 1, sizeof *outputs);
  sable_answer *answer = NULL;
  assert_ok(sbl_answer_create(&answer, select, false));
  for (size_t row = 0; row < table->row_count; row++) {
    clear_plan_row(outputs, plan, table, row);
    if (!select->has_rows && row > 0)
      add_row(values, select, outputs);
    for (size_t i = 0; i < select->output_count; i++) {
      if (select->has_rows || row == 0)
        values[i].exact = outputs[i];
      assert_true(sbl_interval_holds(select->outputs[i].interval, values[i].exact));
    }
    if (select->has_rows)
      assert_ok(sbl_answer_add(answer, values, 1, 0, 1));
  }
  if (!select->has_rows)
    assert_ok(sbl_answer_add(answer, values, 1, 0, 1));
  free(values);
  free(outputs);
  return answer;
}
