#include <string.h>

#include "base/memory.h"
#include "table/planner.h"

sable_status sbl_plan_add(sbl_plan *plan, size_t *index, sbl_plan_node node) {
  sbl_plan_node *nodes =
      sbl_grow(plan->nodes, &plan->node_capacity, plan->node_count + 1, sizeof node);
  if (!nodes)
    return SABLE_ERROR_MEMORY;
  plan->nodes = nodes;
  if (node.operand_count > 0) {
    size_t *copy = sbl_alloc(node.operand_count, sizeof *copy);
    if (!copy)
      return SABLE_ERROR_MEMORY;
    node.operands = memcpy(copy, node.operands, node.operand_count * sizeof *copy);
  }
  *index = plan->node_count++;
  nodes[*index] = node;
  return SABLE_OK;
}

void sbl_plan_truncate(sbl_plan *plan, size_t node_count) {
  while (plan->node_count > node_count)
    sbl_free(plan->nodes[--plan->node_count].operands);
}

static sable_status find_column(const sbl_planner *planner, size_t *column,
                                const sbl_syntax *syntax) {
  const sable_schema *schema = planner->schema;
  char *name = sbl_token_name(&syntax->token);
  if (!name)
    return SABLE_ERROR_MEMORY;
  *column = sbl_schema_find(schema, sbl_text_of(name));
  const sbl_excerpt shown = sbl_excerpt_of(sbl_text_of(name));
  sbl_free(name);
  if (*column != SBL_NONE)
    return SABLE_OK;
  sbl_name_list names = {0};
  for (size_t i = 0; i < schema->column_count; i++)
    sbl_name_list_add(&names, schema->columns[i].name);
  return SBL_PLAN_FAIL(planner, syntax, "there is no column '%s'; the table has %s", shown.text,
                       names.text);
}

sable_status sbl_plan_column(const sbl_planner *planner, size_t *index, const sbl_syntax *name) {
  sbl_plan *plan = planner->plan;
  size_t column = SBL_NONE;
  SBL_TRY(find_column(planner, &column, name));
  for (*index = 0; *index < plan->node_count; ++*index)
    if (plan->nodes[*index].kind == SBL_NODE_COLUMN && plan->nodes[*index].column == column)
      return SABLE_OK;
  const sbl_number_type type = planner->schema->columns[column].type;
  return sbl_plan_add(plan, index,
                      (sbl_plan_node){.kind = SBL_NODE_COLUMN, .type = type, .column = column});
}

/* Equal aggregates are computed once. */
static sable_status need_aggregate(sbl_plan *plan, size_t *index, sbl_aggregate wanted) {
  const sbl_select_list *select = &plan->select;
  for (*index = 0; *index < select->aggregate_count; ++*index)
    if (select->aggregates[*index].kind == wanted.kind &&
        select->aggregates[*index].operand == wanted.operand)
      return SABLE_OK;
  return sbl_select_list_add_aggregate(&plan->select, wanted);
}

static sable_status need_count(const sbl_planner *planner, size_t *index) {
  sbl_plan *plan = planner->plan;
  const bool all_match = plan->filter == SBL_NONE && !plan->matches_nothing;
  const sbl_aggregate count = {all_match ? SBL_AGGREGATE_ROW_COUNT : SBL_AGGREGATE_COUNT,
                               {.bits = sbl_bit_length(planner->row_count | 1)},
                               SBL_NONE};
  return need_aggregate(plan, index, count);
}

static sable_status need_sum(const sbl_planner *planner, size_t *index, const sbl_syntax *operand) {
  if (operand->kind != SBL_SYNTAX_NAME)
    return SBL_PLAN_FAIL(planner, operand, "sum of anything but a column is not supported");
  sbl_aggregate sum = {.kind = SBL_AGGREGATE_SUM};
  SBL_TRY(sbl_plan_column(planner, &sum.operand, operand));
  sum.type = planner->plan->nodes[sum.operand].type;
  sum.type.bits += planner->row_count > 0 ? sbl_bit_length(planner->row_count - 1) : 0;
  return need_aggregate(planner->plan, index, sum);
}

/* No cell is NULL, so counting a column or a number is counting rows. */
static sable_status check_counted(const sbl_planner *planner, const sbl_syntax *operand) {
  size_t column = SBL_NONE;
  if (operand->kind == SBL_SYNTAX_NAME)
    return find_column(planner, &column, operand);
  if (operand->kind == SBL_SYNTAX_STAR || operand->kind == SBL_SYNTAX_NUMBER)
    return SABLE_OK;
  return SBL_PLAN_FAIL(planner, operand, "count of a condition is not supported; put it in WHERE");
}

static sable_status add_column(sbl_plan *plan, const sbl_select_item *item, size_t aggregate,
                               size_t guard) {
  if (item->alias.kind == SBL_TOKEN_END)
    return sbl_select_list_add_column(&plan->select, item->text, aggregate, guard);
  char *alias = sbl_token_name(&item->alias);
  if (!alias)
    return SABLE_ERROR_MEMORY;
  const sable_status status =
      sbl_select_list_add_column(&plan->select, sbl_text_of(alias), aggregate, guard);
  sbl_free(alias);
  return status;
}

static sable_status plan_item(const sbl_planner *planner, const sbl_select_item *item) {
  const sbl_syntax *call = &planner->statement->nodes[item->expression];
  if (call->kind != SBL_SYNTAX_CALL)
    return SBL_SQL_FAIL(planner->statement->sql, item->text.bytes,
                        "selecting rows is not supported; select count(*) or sum(column)");
  const sbl_syntax *operand = &planner->statement->nodes[call->first_child];
  size_t count = SBL_NONE;
  SBL_TRY(need_count(planner, &count));
  if (sbl_token_is(&call->token, "count")) {
    SBL_TRY(check_counted(planner, operand));
    return add_column(planner->plan, item, count, SBL_NONE);
  }
  size_t sum = SBL_NONE;
  SBL_TRY(need_sum(planner, &sum, operand));
  return add_column(planner->plan, item, sum, count); /* a sum of no rows is NULL */
}

static sable_status plan_statement(const sbl_planner *planner) {
  const sbl_statement *statement = planner->statement;
  sbl_condition filter = {SBL_NONE, true};
  if (statement->where != SBL_NONE)
    SBL_TRY(sbl_plan_condition(planner, &filter, &statement->nodes[statement->where]));
  planner->plan->filter = filter.node;
  planner->plan->matches_nothing = filter.node == SBL_NONE && !filter.holds;
  for (size_t i = 0; i < statement->item_count; i++)
    SBL_TRY(plan_item(planner, &statement->items[i]));
  return SABLE_OK;
}

sable_status sbl_plan_build(sbl_plan *plan, const char *sql, const sable_schema *schema,
                            uint64_t row_count) {
  *plan = (sbl_plan){.filter = SBL_NONE};
  sbl_statement statement;
  sable_status status = sbl_sql_parse(&statement, sql);
  if (status == SABLE_OK)
    status = plan_statement(&(sbl_planner){plan, &statement, schema, row_count});
  sbl_statement_clear(&statement);
  return status;
}

void sbl_plan_clear(sbl_plan *plan) {
  sbl_plan_truncate(plan, 0);
  sbl_free(plan->nodes);
  sbl_select_list_clear(&plan->select);
  *plan = (sbl_plan){.filter = SBL_NONE};
}

bool sbl_plan_needs_rows(const sbl_plan *plan) {
  return plan->node_count > 0 && !plan->matches_nothing;
}
