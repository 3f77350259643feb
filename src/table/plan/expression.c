/* From syntax to terms, by a recursion that the height of the syntax bounds. */
#include "base/memory.h"
#include "table/plan/planner.h"

static size_t load_part(sbl_planner *planner, sbl_plan_node_kind kind, const sable_schema *schema,
                        size_t column, size_t part) {
  const sbl_number_type type = sbl_part_type(&schema->columns[column], part);
  sbl_plan_node leaf = {.kind = kind,
                        .interval = sbl_interval_of_type(type),
                        .type = type,
                        .column = column,
                        .part = part};
  if (schema->columns[column].kind == SBL_COLUMN_CATEGORY) {
    const uint32_t entry_count = planner->inputs->dictionaries[column]->entry_count;
    if (entry_count == 0)
      return SBL_ZERO;
    if (part == 0)
      leaf.interval.max = sbl_big_of(entry_count - 1);
  }
  return sbl_graph_add(&planner->graph, leaf);
}

static sbl_term load(sbl_planner *planner, sbl_plan_node_kind kind, const sable_schema *schema,
                     size_t index) {
  const sbl_column *column = &schema->columns[index];
  const size_t word_count = sbl_value_part_count(column);
  sbl_term term = sbl_term_number(column->type.scale > 0 ? SBL_TERM_DECIMAL : SBL_TERM_INTEGER,
                                  SBL_ZERO, SBL_ONE);
  if (column->kind != SBL_COLUMN_NUMBER)
    term.kind = column->kind == SBL_COLUMN_TEXT ? SBL_TERM_TEXT : SBL_TERM_CATEGORY;
  term.text_size = column->kind == SBL_COLUMN_CATEGORY
                       ? planner->inputs->dictionaries[index]->text_size
                       : column->text_size;
  term.column = index;
  for (size_t i = 0; i < word_count; i++)
    term.words[i] = load_part(planner, kind, schema, index, i);
  if (column->is_nullable)
    term.present = load_part(planner, kind, schema, index, word_count);
  return term;
}

sbl_term sbl_plan_column(sbl_planner *planner, size_t column) {
  if (!planner->row_clause)
    sbl_graph_refuse(&planner->graph,
                     "a value of each row cannot stand beside totals; put '%s' inside min, max or "
                     "sum, or in GROUP BY",
                     SBL_SHOW(planner->inputs->schema->columns[column].name));
  return load(planner, SBL_NODE_COLUMN, planner->inputs->schema, column);
}

size_t sbl_plan_find_column(sbl_planner *planner, const sable_schema *schema,
                            const sbl_token *name) {
  char *text = planner->graph.status == SABLE_OK ? sbl_token_name(name) : NULL;
  const size_t column = text ? sbl_schema_find(schema, sbl_text_of(text)) : SBL_NONE;
  sbl_graph_check(&planner->graph, text ? SABLE_OK : SABLE_ERROR_MEMORY);
  sbl_free(text);
  return column;
}

static sbl_name_list names_of(const sable_schema *schema) {
  sbl_name_list names = {0};
  for (size_t i = 0; i < schema->column_count; i++)
    sbl_name_list_add(&names, schema->columns[i].name);
  return names;
}

static sbl_term plan_name(sbl_planner *planner, const sbl_token *name) {
  const size_t column = sbl_plan_find_column(planner, planner->inputs->schema, name);
  if (column != SBL_NONE)
    return sbl_plan_column(planner, column);
  if (sbl_token_is_among(name, "TRUE FALSE"))
    return sbl_term_number(SBL_TERM_INTEGER, sbl_token_is(name, "TRUE") ? SBL_ONE : SBL_ZERO,
                           SBL_ONE);
  const size_t quotes = name->kind == SBL_TOKEN_QUOTED_NAME ? 1 : 0;
  const sbl_text inner = {name->text.bytes + quotes, name->text.length - 2 * quotes};
  sbl_graph_refuse(&planner->graph, "there is no column '%s'%s; the table has %s",
                   sbl_excerpt_of(inner).text, quotes ? " (text takes single quotes)" : "",
                   names_of(planner->inputs->schema).text);
  return sbl_term_null();
}

static sbl_term plan_parameter(sbl_planner *planner, const sbl_token *name) {
  const sable_schema *schema = planner->inputs->parameters;
  const size_t column = schema ? sbl_plan_find_column(planner, schema, name) : SBL_NONE;
  const sbl_excerpt shown = sbl_excerpt_of(name->text);
  if (!schema)
    sbl_graph_refuse(&planner->graph,
                     "the parameter %s has no value; make one with 'sable encrypt --value "
                     "%s=VALUE', and give its file with --param",
                     shown.text, shown.text + 1);
  else if (column == SBL_NONE)
    sbl_graph_refuse(&planner->graph, "there is no parameter %s; those given are %s", shown.text,
                     names_of(schema).text);
  else if (schema->columns[column].kind == SBL_COLUMN_CATEGORY)
    sbl_graph_refuse(&planner->graph,
                     "the parameter %s is a category; encrypt it as text, which compares with one",
                     shown.text);
  else if (!planner->row_clause)
    sbl_graph_refuse(&planner->graph,
                     "a parameter beside totals is not supported; put it inside one, as in max(%s)",
                     shown.text);
  else
    return load(planner, SBL_NODE_PARAMETER, schema, column);
  return sbl_term_null();
}

static sbl_term plan_call(sbl_planner *planner, const sbl_syntax *syntax) {
  if (sbl_syntax_is_aggregate(syntax))
    return sbl_plan_aggregate(planner, syntax);
  if (syntax->function >= SBL_FUNCTION_SIGMOID)
    return sbl_plan_function(planner, syntax);
  return syntax->function == SBL_FUNCTION_ABS ? sbl_plan_negation_or_abs(planner, syntax)
                                              : sbl_plan_extreme(planner, syntax);
}

sbl_term sbl_plan_expression(sbl_planner *planner, const sbl_syntax *syntax) {
  if (planner->graph.status != SABLE_OK)
    return sbl_term_null();
  sbl_planner_at(planner, &syntax->token);
  for (size_t i = 0; !planner->row_clause && i < planner->key_count; i++)
    if (sbl_syntax_equal(planner->statement, syntax, planner->keys[i].syntax))
      return planner->keys[i].in_group;
  switch (syntax->kind) {
  case SBL_SYNTAX_NUMBER:
    return sbl_plan_literal(planner, syntax);
  case SBL_SYNTAX_TEXT:
    return sbl_plan_text(planner, syntax);
  case SBL_SYNTAX_NULL:
    return sbl_term_null();
  case SBL_SYNTAX_PARAMETER:
    return plan_parameter(planner, &syntax->token);
  case SBL_SYNTAX_NAME:
    return plan_name(planner, &syntax->token);
  case SBL_SYNTAX_STAR: /* in count(*) */
    return sbl_term_number(SBL_TERM_INTEGER, SBL_ONE, SBL_ONE);
  case SBL_SYNTAX_CALL:
    return plan_call(planner, syntax);
  case SBL_SYNTAX_NEGATE:
    return sbl_plan_negation_or_abs(planner, syntax);
  case SBL_SYNTAX_TERMS:
    return sbl_plan_terms(planner, syntax);
  case SBL_SYNTAX_FACTORS:
    return sbl_plan_factors(planner, syntax);
  case SBL_SYNTAX_DIVIDE:
  case SBL_SYNTAX_REMAINDER:
    return sbl_plan_division(planner, syntax);
  case SBL_SYNTAX_CASE:
    return sbl_plan_case(planner, syntax);
  default:
    return sbl_plan_test(planner, syntax);
  }
}

sbl_term sbl_plan_row_expression(sbl_planner *planner, const sbl_syntax *syntax,
                                 const char *clause) {
  const char *outer = planner->row_clause;
  planner->row_clause = clause;
  const sbl_term term = sbl_plan_expression(planner, syntax);
  planner->row_clause = outer;
  return term;
}
