/* CASE, and min and max within a row. */
#include "base/memory.h"
#include "table/plan/planner.h"

/* A total of quotients needs a constant divisor, so a choice between two such has one. */
static void share_constant_divisor(sbl_graph *graph, sbl_term *left, sbl_term *right) {
  if (left->divisor == right->divisor || !sbl_node_is_constant(graph, left->divisor) ||
      !sbl_node_is_constant(graph, right->divisor))
    return;
  size_t dividends[2];
  sbl_term_common_dividends(graph, dividends, left, right);
  left->words[0] = dividends[0];
  right->words[0] = dividends[1];
  left->divisor = right->divisor = sbl_node_multiply(graph, left->divisor, right->divisor);
}

sbl_term sbl_term_select(sbl_planner *planner, size_t condition, sbl_term if_true,
                         sbl_term if_false) {
  sbl_graph *graph = &planner->graph;
  sbl_term_match(planner, &if_true, &if_false);
  share_constant_divisor(graph, &if_true, &if_false);
  sbl_term chosen = {.kind = if_true.kind > if_false.kind ? if_true.kind : if_false.kind,
                     .is_blank = if_true.is_blank && if_false.is_blank,
                     .text_size = if_true.text_size};
  chosen.present = sbl_node_select(graph, condition, if_true.present, if_false.present);
  chosen.divisor = sbl_node_select(graph, condition, if_true.divisor, if_false.divisor);
  for (size_t i = 0; i < sbl_term_word_count(&chosen); i++)
    chosen.words[i] = sbl_node_select(graph, condition, if_true.words[i], if_false.words[i]);
  return chosen;
}

typedef struct arm {
  size_t condition;
  sbl_term value;
  const sbl_token *token; /* of the value */
} arm;

/* Gives the expression after the last arm, or NULL. */
static const sbl_syntax *plan_arms(sbl_planner *planner, arm *arms, size_t count,
                                   const sbl_syntax *syntax) {
  const sbl_syntax *when = sbl_first_child(planner, syntax);
  sbl_term subject = sbl_term_null();
  if (syntax->has_subject) {
    subject = sbl_plan_expression(planner, when);
    when = sbl_next_sibling(planner, when);
  }
  for (size_t i = 0; i < count; i++) {
    const sbl_syntax *then = sbl_next_sibling(planner, when);
    const sbl_term test =
        syntax->has_subject
            ? sbl_plan_compare_with(planner, &subject, SBL_RELATION_EQUAL, when, &when->token)
            : sbl_plan_condition(planner, when);
    arms[i] = (arm){test.words[0], sbl_plan_expression(planner, then), &then->token};
    when = sbl_next_sibling(planner, then);
  }
  return when;
}

sbl_term sbl_plan_case(sbl_planner *planner, const sbl_syntax *syntax) {
  const size_t count = (syntax->child_count - syntax->has_subject) / 2;
  arm *arms = sbl_graph_alloc(&planner->graph, count, sizeof *arms);
  if (!arms)
    return sbl_term_null();
  const sbl_syntax *otherwise = plan_arms(planner, arms, count, syntax);
  sbl_term chosen = otherwise ? sbl_plan_expression(planner, otherwise) : sbl_term_null();
  for (size_t i = count; i-- > 0;) {
    sbl_planner_at(planner, arms[i].token);
    chosen = sbl_term_select(planner, arms[i].condition, arms[i].value, chosen);
  }
  sbl_free(arms);
  return chosen;
}

/* NULL if either is. */
static sbl_term extreme(sbl_planner *planner, bool is_least, const sbl_term *left,
                        const sbl_term *right) {
  sbl_graph *graph = &planner->graph;
  const size_t left_wins =
      sbl_term_compare(planner, left, is_least ? SBL_RELATION_LESS : SBL_RELATION_GREATER, right);
  sbl_term found = sbl_term_select(planner, left_wins, *left, *right);
  if (found.kind <= SBL_TERM_DECIMAL) /* one node costs less, and has a narrower interval */
    found.words[0] = sbl_node_extreme(graph, is_least ? SBL_NODE_LEAST : SBL_NODE_GREATEST,
                                      left->words[0], right->words[0]);
  found.present = sbl_node_and(graph, left->present, right->present);
  found.is_blank = found.present == SBL_ONE;
  return found;
}

sbl_term sbl_plan_extreme(sbl_planner *planner, const sbl_syntax *syntax) {
  const sbl_syntax *child = sbl_first_child(planner, syntax);
  sbl_term found = sbl_plan_expression(planner, child);
  while ((child = sbl_next_sibling(planner, child))) {
    const sbl_term next = sbl_plan_expression(planner, child);
    sbl_planner_at(planner, &child->token);
    found = extreme(planner, syntax->function == SBL_FUNCTION_MIN, &found, &next);
  }
  return found;
}
