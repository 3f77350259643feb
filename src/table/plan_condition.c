/* Conditions. What the types alone decide is folded away here, along with the columns it names. */
#include "base/memory.h"
#include "table/planner.h"

static sbl_condition always(bool holds) {
  return (sbl_condition){SBL_NONE, holds};
}

static const sbl_syntax *syntax_at(const sbl_planner *planner, size_t index) {
  return index == SBL_NONE ? NULL : &planner->statement->nodes[index];
}

static sable_status add_condition(sbl_plan *plan, sbl_condition *condition, sbl_plan_node node) {
  node.type = (sbl_number_type){.bits = 1};
  return sbl_plan_add(plan, &condition->node, node);
}

static sable_status add_comparison(sbl_plan *plan, sbl_condition *condition, size_t left,
                                   unsigned relation, size_t right) {
  const sbl_plan_node node = {.kind = SBL_NODE_COMPARE,
                              .operands = (size_t[]){left, right},
                              .operand_count = 2,
                              .relation = (sbl_relation)relation};
  return add_condition(plan, condition, node);
}

/* The outcomes of comparing the values from `min` to `max` with `other`. */
static unsigned possible_outcomes(sbl_int128 min, sbl_int128 max, sbl_int128 other) {
  return (min < other ? SBL_RELATION_LESS : 0U) | (max > other ? SBL_RELATION_GREATER : 0U) |
         (min <= other && other <= max ? SBL_RELATION_EQUAL : 0U);
}

static unsigned mirrored(unsigned relation) {
  return (relation & SBL_RELATION_LESS ? SBL_RELATION_GREATER : 0U) |
         (relation & SBL_RELATION_GREATER ? SBL_RELATION_LESS : 0U) |
         (relation & SBL_RELATION_EQUAL);
}

static sable_status compare_with_literal(const sbl_planner *planner, sbl_condition *condition,
                                         const sbl_syntax *name, unsigned relation,
                                         const sbl_decimal *literal) {
  sbl_plan *plan = planner->plan;
  size_t column = SBL_NONE;
  SBL_TRY(sbl_plan_column(planner, &column, name));
  const sbl_number_type type = plan->nodes[column].type;
  bool exact = false;
  const sbl_int128 bound = sbl_decimal_floor(literal, type.scale, &exact);
  /* A literal between two integers equals neither, and is above exactly those up to its floor. */
  if (!exact)
    relation = (relation & SBL_RELATION_LESS ? SBL_RELATION_LESS_OR_EQUAL : 0U) |
               (relation & SBL_RELATION_GREATER);
  const unsigned possible = possible_outcomes(sbl_number_min(type), sbl_number_max(type), bound);
  if ((relation & possible) == 0 || (relation & possible) == possible) {
    *condition = always(relation & possible);
    return SABLE_OK;
  }
  size_t constant = SBL_NONE;
  SBL_TRY(
      sbl_plan_add(plan, &constant,
                   (sbl_plan_node){.kind = SBL_NODE_CONSTANT, .type = type, .constant = bound}));
  return add_comparison(plan, condition, column, relation, constant);
}

static sable_status compare_literals(const sbl_planner *planner, sbl_condition *condition,
                                     const sbl_syntax *left, unsigned relation,
                                     const sbl_syntax *right) {
  const int64_t left_scale = sbl_decimal_scale(&left->number);
  const int64_t right_scale = sbl_decimal_scale(&right->number);
  const int64_t scale = left_scale > right_scale ? left_scale : right_scale;
  bool left_exact = false;
  bool right_exact = false;
  const sbl_int128 value = sbl_decimal_floor(&left->number, scale, &left_exact);
  const sbl_int128 other = sbl_decimal_floor(&right->number, scale, &right_exact);
  if (!left_exact || !right_exact)
    return SBL_PLAN_FAIL(planner, left,
                         "comparing two numbers that span more than 38 digits is not supported");
  *condition = always(relation & possible_outcomes(value, value, other));
  return SABLE_OK;
}

/* Replaces a node by one with the same value at the other's scale, if that is the larger. */
static sable_status match_scale(sbl_plan *plan, size_t *node, size_t other) {
  sbl_number_type type = plan->nodes[*node].type;
  const uint32_t scale = plan->nodes[other].type.scale;
  if (type.scale >= scale)
    return SABLE_OK;
  const sbl_int128 factor = sbl_shift_decimal(1, scale - type.scale);
  type.bits += sbl_bit_length((sbl_uint128)factor);
  type.scale = scale;
  const sbl_plan_node product = {.kind = SBL_NODE_MULTIPLY,
                                 .type = type,
                                 .operands = (size_t[]){*node},
                                 .operand_count = 1,
                                 .constant = factor};
  return sbl_plan_add(plan, node, product);
}

static sable_status compare_columns(const sbl_planner *planner, sbl_condition *condition,
                                    const sbl_syntax *left_name, unsigned relation,
                                    const sbl_syntax *right_name) {
  size_t left = SBL_NONE;
  size_t right = SBL_NONE;
  SBL_TRY(sbl_plan_column(planner, &left, left_name));
  SBL_TRY(sbl_plan_column(planner, &right, right_name));
  if (left == right) {
    *condition = always(relation & SBL_RELATION_EQUAL);
    return SABLE_OK;
  }
  SBL_TRY(match_scale(planner->plan, &left, right));
  SBL_TRY(match_scale(planner->plan, &right, left));
  return add_comparison(planner->plan, condition, left, relation, right);
}

static sable_status check_comparable(const sbl_planner *planner, const sbl_syntax *operand) {
  if (operand->kind == SBL_SYNTAX_NAME || operand->kind == SBL_SYNTAX_NUMBER)
    return SABLE_OK;
  if (operand->kind == SBL_SYNTAX_CALL)
    return SBL_PLAN_FAIL(planner, operand, "count and sum cannot stand in WHERE");
  return SBL_PLAN_FAIL(planner, operand, "comparing conditions is not supported");
}

static sable_status plan_comparison(const sbl_planner *planner, sbl_condition *condition,
                                    const sbl_syntax *syntax) {
  const sbl_syntax *left = &planner->statement->nodes[syntax->first_child];
  const sbl_syntax *right = &planner->statement->nodes[left->next_sibling];
  const unsigned relation = syntax->relation;
  SBL_TRY(check_comparable(planner, left));
  SBL_TRY(check_comparable(planner, right));
  if (left->kind == SBL_SYNTAX_NAME && right->kind == SBL_SYNTAX_NAME)
    return compare_columns(planner, condition, left, relation, right);
  if (left->kind == SBL_SYNTAX_NAME)
    return compare_with_literal(planner, condition, left, relation, &right->number);
  if (right->kind == SBL_SYNTAX_NAME)
    return compare_with_literal(planner, condition, right, mirrored(relation), &left->number);
  return compare_literals(planner, condition, left, relation, right);
}

static sable_status plan_negation(const sbl_planner *planner, sbl_condition *condition,
                                  const sbl_syntax *syntax) {
  sbl_condition operand = always(false);
  SBL_TRY(sbl_plan_condition(planner, &operand, &planner->statement->nodes[syntax->first_child]));
  *condition = always(!operand.holds);
  if (operand.node == SBL_NONE)
    return SABLE_OK;
  return add_condition(
      planner->plan, condition,
      (sbl_plan_node){.kind = SBL_NODE_NOT, .operands = &operand.node, .operand_count = 1});
}

/* `node` has room for the operands. One that is false decides an AND, and one that is true an OR;
 * the others are planned all the same, so that their mistakes are reported. */
static sable_status join_operands(const sbl_planner *planner, sbl_condition *condition,
                                  sbl_plan_node node, const sbl_syntax *child) {
  const bool deciding = node.kind == SBL_NODE_OR;
  bool decided = false;
  for (; child; child = syntax_at(planner, child->next_sibling)) {
    sbl_condition operand = always(false);
    SBL_TRY(sbl_plan_condition(planner, &operand, child));
    if (operand.node != SBL_NONE)
      node.operands[node.operand_count++] = operand.node;
    else if (operand.holds == deciding)
      decided = true;
  }
  *condition = always(decided ? deciding : !deciding);
  if (decided || node.operand_count == 0)
    return SABLE_OK;
  condition->node = node.operands[0];
  return node.operand_count == 1 ? SABLE_OK : add_condition(planner->plan, condition, node);
}

static sable_status plan_joined(const sbl_planner *planner, sbl_condition *condition,
                                const sbl_syntax *syntax) {
  const sbl_syntax *first = syntax_at(planner, syntax->first_child);
  size_t child_count = 0;
  for (const sbl_syntax *child = first; child; child = syntax_at(planner, child->next_sibling))
    child_count++;
  const sbl_plan_node node = {.kind = syntax->kind == SBL_SYNTAX_AND ? SBL_NODE_AND : SBL_NODE_OR,
                              .operands = sbl_alloc(child_count, sizeof(size_t))};
  if (!node.operands)
    return SABLE_ERROR_MEMORY;
  const sable_status status = join_operands(planner, condition, node, first);
  sbl_free(node.operands);
  return status;
}

sable_status sbl_plan_condition(const sbl_planner *planner, sbl_condition *condition,
                                const sbl_syntax *syntax) {
  const size_t earlier_nodes = planner->plan->node_count;
  *condition = always(false);
  if (syntax->kind == SBL_SYNTAX_COMPARE)
    SBL_TRY(plan_comparison(planner, condition, syntax));
  else if (syntax->kind == SBL_SYNTAX_NOT)
    SBL_TRY(plan_negation(planner, condition, syntax));
  else if (syntax->kind == SBL_SYNTAX_AND || syntax->kind == SBL_SYNTAX_OR)
    SBL_TRY(plan_joined(planner, condition, syntax));
  else
    return SBL_PLAN_FAIL(planner, syntax, "'%s' is not a condition; compare it, as in a <> 0",
                         sbl_excerpt_of(syntax->token.text).text);
  if (condition->node == SBL_NONE)
    sbl_plan_truncate(planner->plan, earlier_nodes);
  return SABLE_OK;
}
