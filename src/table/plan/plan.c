/* From a statement to its filter, its groups and its columns. */
#include <string.h>

#include "base/memory.h"
#include "table/plan/planner.h"

static size_t row_output(sbl_planner *planner, size_t condition, size_t node) {
  return sbl_plan_input(planner, SBL_OUTPUT_ROWS, condition, &node, 1, 0);
}

/* A term of each row, as decryption has it. */
static sbl_term deliver(sbl_planner *planner, const sbl_term *term) {
  sbl_term output = sbl_term_output(planner, SBL_OUTPUT_ROWS, sbl_term_mask(term), term);
  output.divisor = row_output(planner, term->present, term->divisor);
  output.present = row_output(planner, SBL_ONE, term->present);
  return sbl_term_decode(planner, &output);
}

static void add_column(sbl_planner *planner, sbl_text heading, sbl_term term) {
  sbl_graph *graph = &planner->graph;
  sbl_select_list *select = &graph->plan->select;
  if (select->has_rows)
    term = deliver(planner, &term);
  sbl_selected selected = {.column.is_nullable = term.present != SBL_ONE,
                           .present = term.present,
                           .divisor = term.kind == SBL_TERM_QUOTIENT ? term.divisor : SBL_NONE,
                           .words = {term.words, sbl_term_word_count(&term)}};
  if (term.kind == SBL_TERM_TEXT) {
    selected.column.kind = SBL_COLUMN_TEXT;
    selected.column.text_size = term.text_size;
  } else { /* the formula divides by the divisor's integer */
    term.words[0] = sbl_node_rescale(graph, term.words[0], sbl_node_scale(graph, term.divisor));
    selected.column.type = sbl_node(graph, term.words[0])->type;
    selected.column.type.scale -= sbl_node_scale(graph, term.divisor);
  }
  if (select->column_count == SABLE_MAX_COLUMNS)
    sbl_graph_refuse(graph, "a result has at most %d columns", SABLE_MAX_COLUMNS);
  if (graph->status == SABLE_OK)
    sbl_graph_check(graph, sbl_select_list_add_column(select, heading, &selected));
}

static void plan_star(sbl_planner *planner) {
  const sable_schema *schema = planner->inputs->schema;
  if (!planner->row_clause)
    sbl_graph_refuse(&planner->graph, "a value of each row cannot stand beside totals, so neither "
                                      "can *; name the keys of GROUP BY");
  for (size_t i = 0; planner->graph.status == SABLE_OK && i < schema->column_count; i++)
    add_column(planner, sbl_text_of(schema->columns[i].name), sbl_plan_column(planner, i));
}

static void plan_item(sbl_planner *planner, const sbl_select_item *item) {
  const sable_schema *schema = planner->inputs->schema;
  const sbl_syntax *syntax = &planner->statement->nodes[item->expression];
  const sbl_term term = sbl_plan_expression(planner, syntax);
  const size_t column = syntax->kind == SBL_SYNTAX_NAME
                            ? sbl_plan_find_column(planner, schema, &syntax->token)
                            : SBL_NONE;
  sbl_planner_at(planner, &(sbl_token){.text = item->text});
  if (syntax->kind == SBL_SYNTAX_STAR) {
    plan_star(planner);
  } else if (item->alias.kind == SBL_TOKEN_END) {
    add_column(planner, column == SBL_NONE ? item->text : sbl_text_of(schema->columns[column].name),
               term);
  } else if (planner->graph.status == SABLE_OK) {
    char *alias = sbl_token_name(&item->alias);
    if (sbl_graph_check(&planner->graph, alias ? SABLE_OK : SABLE_ERROR_MEMORY))
      add_column(planner, sbl_text_of(alias), term);
    sbl_free(alias);
  }
}

/* The filter has been planned, and so has no aggregate. */
static bool has_totals(const sbl_statement *statement) {
  for (size_t i = 0; i < statement->node_count; i++)
    if (sbl_syntax_is_aggregate(&statement->nodes[i]))
      return true;
  return statement->group_by != SBL_NONE;
}

static sable_status plan_statement(sbl_planner *planner) {
  const sbl_statement *statement = planner->statement;
  sbl_select_list *select = &planner->graph.plan->select;
  planner->row_clause = "WHERE";
  planner->filter = SBL_ONE;
  if (statement->where != SBL_NONE)
    planner->filter = sbl_plan_condition(planner, &statement->nodes[statement->where]).words[0];
  sbl_plan_keys(planner);
  select->has_rows = !has_totals(statement);
  planner->row_clause = select->has_rows ? "a selection of rows" : NULL;
  for (size_t i = 0; i < statement->item_count; i++)
    plan_item(planner, &statement->items[i]);
  if (select->has_rows)
    select->keep = row_output(planner, SBL_ONE, planner->filter);
  else
    select->keep = planner->key_count > 0 ? sbl_plan_count(planner, SBL_ONE) : SBL_ONE;
  sbl_plan_formula(planner);
  sbl_graph_prune(&planner->graph);
  return planner->graph.status;
}

sable_status sbl_plan_build(sbl_plan *plan, const sbl_statement *statement,
                            const sable_table *table, const sable_table *parameters,
                            bool has_functions) {
  const sbl_plan_inputs inputs = {.schema = sable_table_schema(table),
                                  .row_count = sable_table_row_count(table),
                                  .dictionaries =
                                      (const sbl_dictionary *const *)table->dictionaries,
                                  .parameters = sable_table_schema(parameters),
                                  .has_functions = has_functions};
  return sbl_plan_build_on(plan, statement, &inputs);
}

sable_status sbl_plan_build_on(sbl_plan *plan, const sbl_statement *statement,
                               const sbl_plan_inputs *inputs) {
  *plan = (sbl_plan){.sql = sbl_copy_text(statement->sql, strlen(statement->sql)),
                     .row_count = inputs->row_count};
  if (!plan->sql)
    return SABLE_ERROR_MEMORY;
  sbl_planner planner = {.statement = statement, .inputs = inputs};
  sable_status status = sbl_graph_init(&planner.graph, plan);
  planner.graph.has_functions = inputs->has_functions;
  if (status == SABLE_OK)
    status = plan_statement(&planner);
  sbl_graph_clear(&planner.graph);
  return status;
}

void sbl_plan_clear(sbl_plan *plan) {
  for (size_t i = 0; i < plan->node_count; i++)
    sbl_plan_node_clear(&plan->nodes[i]);
  sbl_free(plan->nodes);
  sbl_free(plan->sql);
  sbl_select_list_clear(&plan->select);
  *plan = (sbl_plan){0};
}
