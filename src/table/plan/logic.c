/* The nodes of comparisons, logic and choices. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/plan/graph.h"

/* An AND takes over the operands of an AND while it stays this small, and costs one lookup. */
enum { MAX_MERGED = 8, ANY_OUTCOME = SBL_RELATION_LESS_OR_EQUAL | SBL_RELATION_GREATER };

static size_t add_condition(sbl_graph *graph, sbl_plan_node node) {
  node.interval = (sbl_interval){sbl_big_of(0), sbl_big_of(1)};
  return sbl_graph_add(graph, node);
}

static bool is_condition(const sbl_graph *graph, size_t node) {
  const sbl_number_type type = sbl_node(graph, node)->type;
  return type.bits == 1 && type.scale == 0 && !type.is_signed;
}

size_t sbl_node_not(sbl_graph *graph, size_t condition) {
  if (condition <= SBL_ONE)
    return SBL_ONE - condition;
  if (sbl_node(graph, condition)->kind == SBL_NODE_NOT)
    return sbl_node(graph, condition)->operands[0];
  return add_condition(
      graph, (sbl_plan_node){.kind = SBL_NODE_NOT, .operands = &condition, .operand_count = 1});
}

/* ---- AND and OR ---- */

static int by_index(const void *left, const void *right) {
  return (*(const size_t *)left > *(const size_t *)right) -
         (*(const size_t *)left < *(const size_t *)right);
}

/* `join` has room for MAX_MERGED more than the conditions. */
static void gather(const sbl_graph *graph, sbl_plan_node *join, const size_t *conditions,
                   size_t count) {
  size_t *operands = join->operands;
  size_t gathered = 0;
  for (size_t i = 0; i < count; i++) {
    const sbl_plan_node *inner = sbl_node(graph, conditions[i]);
    const bool merges =
        inner->kind == join->kind && gathered + inner->operand_count + count - i - 1 <= MAX_MERGED;
    const size_t added = merges ? inner->operand_count : 1;
    memcpy(operands + gathered, merges ? inner->operands : &conditions[i], added * sizeof(size_t));
    gathered += added;
  }
  qsort(operands, gathered, sizeof *operands, by_index);
  const size_t neutral = join->kind == SBL_NODE_AND ? SBL_ONE : SBL_ZERO;
  for (size_t i = 0; i < gathered; i++)
    if (operands[i] != neutral &&
        (join->operand_count == 0 || operands[i] != operands[join->operand_count - 1]))
      operands[join->operand_count++] = operands[i];
}

/* By a constant, or by a condition that stands with its opposite. */
static bool is_decided(const sbl_graph *graph, const sbl_plan_node *join) {
  for (size_t i = 0; i < join->operand_count; i++) {
    const sbl_plan_node *operand = sbl_node(graph, join->operands[i]);
    if (operand->kind == SBL_NODE_CONSTANT ||
        (operand->kind == SBL_NODE_NOT &&
         bsearch(operand->operands, join->operands, i, sizeof(size_t), by_index)))
      return true;
  }
  return false;
}

size_t sbl_node_join(sbl_graph *graph, sbl_plan_node_kind kind, const size_t *conditions,
                     size_t count) {
  sbl_plan_node join = {.kind = kind,
                        .operands = sbl_graph_alloc(graph, count + MAX_MERGED, sizeof(size_t))};
  if (!join.operands)
    return SBL_ZERO;
  gather(graph, &join, conditions, count);
  size_t joined = kind == SBL_NODE_AND ? SBL_ONE : SBL_ZERO;
  if (is_decided(graph, &join))
    joined = SBL_ONE - joined;
  else if (join.operand_count > 0)
    joined = join.operand_count == 1 ? join.operands[0] : add_condition(graph, join);
  sbl_free(join.operands);
  return joined;
}

/* ---- Choices ---- */

static size_t select_by_logic(sbl_graph *graph, size_t condition, size_t constant, size_t other) {
  return constant == SBL_ONE ? sbl_node_or(graph, condition, other)
                             : sbl_node_and(graph, sbl_node_not(graph, condition), other);
}

size_t sbl_node_select(sbl_graph *graph, size_t condition, size_t if_true, size_t if_false) {
  size_t operands[] = {condition, if_true, if_false};
  sbl_node_match_scales(graph, operands + 1);
  if_true = operands[1];
  if_false = operands[2];
  if (condition <= SBL_ONE || if_true == if_false)
    return condition == SBL_ONE ? if_true : if_false;
  if (if_true <= SBL_ONE && is_condition(graph, if_false))
    return select_by_logic(graph, condition, if_true, if_false);
  if (if_false <= SBL_ONE && is_condition(graph, if_true))
    return select_by_logic(graph, sbl_node_not(graph, condition), if_false, if_true);
  const sbl_interval first = sbl_node(graph, if_true)->interval;
  const sbl_interval second = sbl_node(graph, if_false)->interval;
  return sbl_graph_add(graph, (sbl_plan_node){.kind = SBL_NODE_SELECT,
                                              .interval = {sbl_big_min(first.min, second.min),
                                                           sbl_big_max(first.max, second.max)},
                                              .type.scale = sbl_node_scale(graph, if_true),
                                              .operands = operands,
                                              .operand_count = 3});
}

/* ---- Comparisons ---- */

static unsigned possible_outcomes(const sbl_graph *graph, size_t left, size_t right) {
  if (left == right)
    return SBL_RELATION_EQUAL;
  const sbl_interval first = sbl_node(graph, left)->interval;
  const sbl_interval second = sbl_node(graph, right)->interval;
  const int lowest = sbl_big_compare(first.min, second.max);
  const int highest = sbl_big_compare(first.max, second.min);
  return (lowest < 0 ? SBL_RELATION_LESS : 0U) | (highest > 0 ? SBL_RELATION_GREATER : 0U) |
         (lowest <= 0 && highest >= 0 ? SBL_RELATION_EQUAL : 0U);
}

unsigned sbl_relation_mirrored(unsigned relation) {
  return (relation & SBL_RELATION_LESS ? SBL_RELATION_GREATER : 0U) |
         (relation & SBL_RELATION_GREATER ? SBL_RELATION_LESS : 0U) |
         (relation & SBL_RELATION_EQUAL);
}

size_t sbl_node_compare(sbl_graph *graph, size_t left, unsigned relation, size_t right) {
  const bool swap = sbl_node_is_constant(graph, left);
  size_t sides[] = {swap ? right : left, swap ? left : right};
  relation = swap ? sbl_relation_mirrored(relation) : relation;
  sbl_node_match_scales(graph, sides);
  const unsigned possible = possible_outcomes(graph, sides[0], sides[1]);
  if ((relation & possible) == 0 || (relation & possible) == possible)
    return relation & possible ? SBL_ONE : SBL_ZERO;
  if (is_condition(graph, sides[0]) && sides[1] <= SBL_ONE)
    return relation & possible_outcomes(graph, SBL_ONE, sides[1]) ? sides[0]
                                                                  : sbl_node_not(graph, sides[0]);
  return add_condition(graph, (sbl_plan_node){.kind = SBL_NODE_COMPARE,
                                              .operands = sides,
                                              .operand_count = 2,
                                              .relation = (sbl_relation)relation});
}

size_t sbl_node_compare_words(sbl_graph *graph, const size_t *left, unsigned relation,
                              const size_t *right, size_t count) {
  size_t words[2 * SBL_MAX_TEXT_WORDS];
  size_t *const right_words = words + SBL_MAX_TEXT_WORDS;
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    const unsigned possible = possible_outcomes(graph, left[i], right[i]);
    if (possible == SBL_RELATION_LESS || possible == SBL_RELATION_GREATER) {
      /* This pair settles a tie of those before it. */
      relation =
          (relation & SBL_RELATION_NOT_EQUAL) | (relation & possible ? SBL_RELATION_EQUAL : 0U);
      break;
    }
    words[kept] = left[i];
    right_words[kept] = right[i];
    kept += possible != SBL_RELATION_EQUAL;
  }
  if (kept == 0 || relation == 0 || relation == ANY_OUTCOME)
    return relation & SBL_RELATION_EQUAL ? SBL_ONE : SBL_ZERO;
  if (kept == 1)
    return sbl_node_compare(graph, words[0], relation, right_words[0]);
  memmove(words + kept, right_words, kept * sizeof *words);
  return add_condition(graph, (sbl_plan_node){.kind = SBL_NODE_COMPARE,
                                              .operands = words,
                                              .operand_count = 2 * kept,
                                              .relation = (sbl_relation)relation});
}
