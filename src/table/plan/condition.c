/* SQL's logic of three values. A condition has a node for where it is true and one for where it is
 * false, so NOT swaps them, and WHERE needs just one. */
#include "base/memory.h"
#include "table/plan/planner.h"

/* Values of so many bits are below 10^38, where sbl_decimal_floor stops. */
enum { MAX_FLOORED_BITS = 126 };

static sbl_term condition(size_t holds, size_t fails, size_t present) {
  sbl_term term = sbl_term_number(SBL_TERM_INTEGER, holds, present);
  term.is_blank = term.is_condition = true;
  term.fails = fails;
  return term;
}

static sbl_term condition_where(sbl_graph *graph, size_t present, size_t holds) {
  const size_t fails = sbl_node_and(graph, present, sbl_node_not(graph, holds));
  return condition(sbl_node_and(graph, present, holds), fails, present);
}

static sbl_term opposite(sbl_term term) {
  return condition(term.fails, term.words[0], term.present);
}

sbl_term sbl_plan_condition(sbl_planner *planner, const sbl_syntax *syntax) {
  const sbl_term term = sbl_plan_number(planner, syntax);
  if (term.is_condition)
    return term;
  const size_t holds = sbl_node_is_nonzero(&planner->graph, term.words[0]);
  sbl_term found = condition_where(&planner->graph, term.present, holds);
  found.words[0] = sbl_node_and(&planner->graph, sbl_term_mask(&term), holds);
  return found;
}

/* ---- Comparisons ---- */

size_t sbl_term_compare(sbl_planner *planner, const sbl_term *left, unsigned relation,
                        const sbl_term *right) {
  if (sbl_term_is_text(left) || sbl_term_is_text(right))
    return sbl_term_compare_text(planner, *left, relation, *right);
  size_t dividends[2];
  sbl_term_common_dividends(&planner->graph, dividends, left, right);
  return sbl_node_compare(&planner->graph, dividends[0], relation, dividends[1]);
}

/* The literal comes to the scale of the other side, so any size and any decimals cost nothing. */
static size_t compare_with_literal(sbl_graph *graph, size_t left, unsigned relation,
                                   const sbl_decimal *literal) {
  const uint32_t scale = sbl_node_scale(graph, left);
  bool exact = false;
  const size_t bound =
      sbl_node_constant(graph, sbl_big_of(sbl_decimal_floor(literal, scale, &exact)), scale);
  /* A literal between two integers equals neither, and is above exactly those up to its floor. */
  if (!exact)
    relation = (relation & SBL_RELATION_LESS ? SBL_RELATION_LESS_OR_EQUAL : 0U) |
               (relation & SBL_RELATION_GREATER);
  return sbl_node_compare(graph, left, relation, bound);
}

sbl_term sbl_plan_compare_with(sbl_planner *planner, const sbl_term *left, unsigned relation,
                               const sbl_syntax *right, const sbl_token *at) {
  sbl_graph *graph = &planner->graph;
  sbl_planner_at(planner, at);
  if (right->kind == SBL_SYNTAX_NUMBER && left->kind <= SBL_TERM_DECIMAL &&
      sbl_node(graph, left->words[0])->type.bits <= MAX_FLOORED_BITS)
    return condition_where(graph, left->present,
                           compare_with_literal(graph, left->words[0], relation, &right->number));
  const sbl_term other = sbl_plan_expression(planner, right);
  sbl_planner_at(planner, at);
  const size_t holds = sbl_term_compare(planner, left, relation, &other);
  return condition_where(graph, sbl_node_and(graph, left->present, other.present), holds);
}

static sbl_term plan_comparison(sbl_planner *planner, const sbl_syntax *syntax) {
  const sbl_syntax *first = sbl_first_child(planner, syntax);
  const sbl_syntax *second = sbl_next_sibling(planner, first);
  const bool swap = first->kind == SBL_SYNTAX_NUMBER;
  const sbl_term left = sbl_plan_expression(planner, swap ? second : first);
  return sbl_plan_compare_with(planner, &left,
                               swap ? sbl_relation_mirrored(syntax->relation) : syntax->relation,
                               swap ? first : second, &syntax->token);
}

/* ---- Lists of conditions ---- */

/* The next child of AND or OR; or of BETWEEN or IN, as it compares with their subject. */
static sbl_term plan_member(sbl_planner *planner, const sbl_syntax *list, const sbl_term *subject,
                            const sbl_syntax *child) {
  if (!subject)
    return sbl_plan_condition(planner, child);
  unsigned relation = SBL_RELATION_EQUAL;
  if (list->kind == SBL_SYNTAX_BETWEEN)
    relation |= child->next_sibling == SBL_NONE ? SBL_RELATION_LESS : SBL_RELATION_GREATER;
  return sbl_plan_compare_with(planner, subject, relation, child, &child->token);
}

/* An OR is the opposite of the AND of its members' opposites. */
static sbl_term plan_list(sbl_planner *planner, const sbl_syntax *syntax, const sbl_term *subject,
                          const sbl_syntax *child) {
  sbl_graph *graph = &planner->graph;
  const bool is_or = syntax->kind == SBL_SYNTAX_OR || syntax->kind == SBL_SYNTAX_IN;
  size_t *holds = sbl_graph_alloc(graph, 2 * syntax->child_count, sizeof *holds);
  if (!holds)
    return condition(SBL_ZERO, SBL_ZERO, SBL_ZERO);
  size_t *fails = holds + syntax->child_count;
  size_t count = 0;
  size_t present = SBL_NONE; /* that of all members, while it is one node */
  bool is_alike = true;
  for (; child; child = sbl_next_sibling(planner, child), count++) {
    const sbl_term member = plan_member(planner, syntax, subject, child);
    holds[count] = is_or ? member.fails : member.words[0];
    fails[count] = is_or ? member.words[0] : member.fails;
    is_alike &= count == 0 || member.present == present;
    present = member.present;
  }
  sbl_planner_at(planner, &syntax->token);
  size_t all = sbl_node_join(graph, SBL_NODE_AND, holds, count);
  size_t not_all = sbl_node_join(graph, SBL_NODE_OR, fails, count);
  sbl_free(holds);
  if (count == 0 || !is_alike)
    present = sbl_node_or(graph, all, not_all);
  else if (present == SBL_ONE && is_or)
    all = sbl_node_not(graph, not_all);
  else if (present == SBL_ONE)
    not_all = sbl_node_not(graph, all);
  return is_or ? condition(not_all, all, present) : condition(all, not_all, present);
}

sbl_term sbl_plan_test(sbl_planner *planner, const sbl_syntax *syntax) {
  const sbl_syntax *first = sbl_first_child(planner, syntax);
  if (syntax->kind == SBL_SYNTAX_COMPARE)
    return plan_comparison(planner, syntax);
  if (syntax->kind == SBL_SYNTAX_NOT)
    return opposite(sbl_plan_condition(planner, first));
  if (syntax->kind == SBL_SYNTAX_AND || syntax->kind == SBL_SYNTAX_OR)
    return plan_list(planner, syntax, NULL, first);
  const sbl_term subject = sbl_plan_expression(planner, first);
  const sbl_term test =
      syntax->kind == SBL_SYNTAX_IS_NULL
          ? opposite(condition_where(&planner->graph, SBL_ONE, subject.present))
          : plan_list(planner, syntax, &subject, sbl_next_sibling(planner, first));
  return syntax->negated ? opposite(test) : test;
}
