/* count, sum, avg, min and max over the rows of a group, as inputs of the formula. */
#include "table/plan/planner.h"

size_t sbl_plan_count(sbl_planner *planner, size_t condition) {
  return sbl_plan_input(planner, SBL_OUTPUT_SUM, condition, (size_t[]){SBL_ONE}, 1, 0);
}

/* Whether any of a group's rows meets a condition. A group without rows is dropped. */
static size_t is_met(sbl_planner *planner, size_t condition) {
  if (condition == SBL_ONE && planner->key_count > 0)
    return SBL_ONE;
  return sbl_node_is_nonzero(&planner->graph, sbl_plan_count(planner, condition));
}

static sbl_term total(sbl_planner *planner, sbl_output_kind kind, const sbl_term *argument) {
  if (!sbl_node_is_constant(&planner->graph, argument->divisor))
    sbl_graph_refuse(&planner->graph,
                     "a total of decimals divided by an encrypted value is not supported, as it "
                     "could not be exact; divide totals, as in sum(a) / sum(b), or integers");
  const size_t present = is_met(planner, argument->present);
  sbl_term found = sbl_term_output(
      planner, kind, kind == SBL_OUTPUT_SUM ? sbl_term_mask(argument) : argument->present,
      argument);
  found.present = present;
  found.is_blank = present == SBL_ONE;
  return found;
}

static sbl_term average(sbl_planner *planner, const sbl_term *argument) {
  const sbl_term sum = total(planner, SBL_OUTPUT_SUM, argument);
  const sbl_term count =
      sbl_term_number(SBL_TERM_INTEGER, sbl_plan_count(planner, argument->present), SBL_ONE);
  sbl_term quotient = sbl_term_divide(&planner->graph, &sum, &count);
  quotient.present = sum.present;
  return quotient;
}

/* The server counts the rows of each code, and decryption ranks the texts that have any. */
static sbl_term rank_category(sbl_planner *planner, unsigned better, const sbl_term *category) {
  sbl_graph *graph = &planner->graph;
  const size_t entry_count = planner->inputs->dictionaries[category->column]->entry_count;
  sbl_term best = sbl_term_null();
  for (size_t code = 0; code < entry_count; code++) {
    sbl_term entry = *category;
    entry.words[0] = sbl_node_integer(graph, code);
    entry.present = SBL_ONE;
    entry = sbl_term_decode(planner, &entry);
    const size_t has_code = sbl_node_equals(graph, category->words[0], code);
    const size_t is_seen = is_met(planner, sbl_node_and(graph, category->present, has_code));
    const size_t is_better = sbl_term_compare(planner, &entry, better, &best);
    const size_t wins = sbl_node_or(graph, sbl_node_not(graph, best.present), is_better);
    best = sbl_term_select(planner, sbl_node_and(graph, is_seen, wins), entry, best);
  }
  return best;
}

sbl_term sbl_plan_aggregate(sbl_planner *planner, const sbl_syntax *syntax) {
  const sbl_excerpt name = sbl_excerpt_of(syntax->token.text);
  const bool is_min = syntax->function == SBL_FUNCTION_MIN;
  if (planner->row_clause)
    sbl_graph_refuse(&planner->graph, "%s cannot stand in %s, which is worked out for each row",
                     name.text, planner->row_clause);
  const sbl_term argument =
      sbl_plan_row_expression(planner, sbl_first_child(planner, syntax), "another total");
  sbl_planner_at(planner, &syntax->token);
  if (syntax->function == SBL_FUNCTION_COUNT)
    return sbl_term_number(SBL_TERM_INTEGER, sbl_plan_count(planner, argument.present), SBL_ONE);
  if (is_min || syntax->function == SBL_FUNCTION_MAX)
    return argument.kind == SBL_TERM_CATEGORY
               ? rank_category(planner, is_min ? SBL_RELATION_LESS : SBL_RELATION_GREATER,
                               &argument)
               : total(planner, is_min ? SBL_OUTPUT_MIN : SBL_OUTPUT_MAX, &argument);
  if (sbl_term_is_text(&argument)) {
    sbl_graph_refuse(&planner->graph, "%s takes numbers, but this is text; use count, min or max",
                     name.text);
    return sbl_term_null();
  }
  return syntax->function == SBL_FUNCTION_AVG ? average(planner, &argument)
                                              : total(planner, SBL_OUTPUT_SUM, &argument);
}
