/* Makes the formula of the nodes between the select list and the inputs. */
#include "base/memory.h"
#include "table/plan/planner.h"

/* `places` has for each node at first 1 if it is needed, and later its step. */
typedef enum visit { MARK, RENUMBER } visit;

static void visit_node(size_t *node, visit action, size_t *places) {
  if (action == MARK)
    places[*node] = 1;
  else
    *node = places[*node];
}

static void visit_list(const sbl_step_list *list, visit action, size_t *places) {
  for (size_t i = 0; i < list->count; i++)
    visit_node(&list->items[i], action, places);
}

static void visit_select(sbl_select_list *select, visit action, size_t *places) {
  visit_node(&select->keep, action, places);
  visit_list(&select->order, action, places);
  for (size_t i = 0; i < select->column_count; i++) {
    sbl_selected *selected = &select->columns[i];
    visit_node(&selected->present, action, places);
    visit_list(&selected->words, action, places);
    if (selected->divisor != SBL_NONE)
      visit_node(&selected->divisor, action, places);
  }
}

/* Those of an input are computed under encryption. */
static sbl_step_list clear_operands(const sbl_plan_node *node) {
  return (sbl_step_list){node->operands, node->kind == SBL_NODE_INPUT ? 0 : node->operand_count};
}

static size_t need_dictionary(sbl_select_list *select, size_t column) {
  size_t index = 0;
  while (index < select->formula.dictionary_count && select->dictionary_columns[index] != column)
    index++;
  if (index == select->formula.dictionary_count)
    select->dictionary_columns[select->formula.dictionary_count++] = column;
  return index;
}

static void add_step(sbl_planner *planner, size_t *places, size_t *inputs, size_t index) {
  sbl_select_list *select = &planner->graph.plan->select;
  const sbl_plan_node *node = sbl_node(&planner->graph, index);
  const sbl_step_list operands = clear_operands(node);
  places[index] = select->formula.step_count++;
  sbl_step *step = &select->formula.steps[places[index]];
  *step = (sbl_step){.kind = node->kind, .relation = node->relation, .constant = node->constant};
  sbl_graph_check(&planner->graph, sbl_step_list_copy(&step->operands, &operands));
  visit_list(&step->operands, RENUMBER, places);
  if (node->kind == SBL_NODE_INPUT) {
    step->index = select->formula.input_count++;
    inputs[step->index] = index;
  } else if (node->kind == SBL_NODE_DECODE) {
    step->index = need_dictionary(select, node->column);
    step->text_size = planner->inputs->dictionaries[node->column]->text_size;
    step->word = node->part;
  }
}

static size_t mark_needed(sbl_plan *plan, size_t *places) {
  size_t count = 0;
  visit_select(&plan->select, MARK, places);
  for (size_t i = plan->node_count; i-- > 0;) {
    const sbl_step_list operands = clear_operands(&plan->nodes[i]);
    if (places[i])
      visit_list(&operands, MARK, places);
    count += places[i];
  }
  return count;
}

void sbl_plan_formula(sbl_planner *planner) {
  sbl_graph *graph = &planner->graph;
  sbl_select_list *select = &graph->plan->select;
  size_t *places = sbl_graph_alloc(graph, graph->plan->node_count, sizeof *places);
  if (!places)
    return;
  const size_t step_count = mark_needed(graph->plan, places);
  size_t *inputs = sbl_graph_alloc(graph, step_count, sizeof *inputs);
  select->formula.steps = sbl_graph_alloc(graph, step_count, sizeof(sbl_step));
  select->dictionary_columns =
      sbl_graph_alloc(graph, planner->inputs->schema->column_count, sizeof(size_t));
  for (size_t i = 0; graph->status == SABLE_OK && i < graph->plan->node_count; i++)
    if (places[i])
      add_step(planner, places, inputs, i);
  visit_select(select, RENUMBER, places);
  sbl_plan_outputs(planner, inputs, select->formula.input_count);
  sbl_free(inputs);
  sbl_free(places);
}
