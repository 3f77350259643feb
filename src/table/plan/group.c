/* GROUP BY. The server cannot see which keys occur, so there is a group for all that could. Groups
 * are numbered like the digits of a number, with the first key the most significant, and NULL
 * before a key's values. */
#include <stdio.h>

#include "base/memory.h"
#include "table/plan/planner.h"

enum { MAX_KEY_VALUES = 256 };

/* The `part` of a key's input. */
enum { KEY_VALUE, KEY_PRESENT };

static const sbl_syntax *numbered_item(sbl_planner *planner, const sbl_syntax *number) {
  const sbl_statement *statement = planner->statement;
  bool exact = false;
  const sbl_int128 place = sbl_decimal_floor(&number->number, 0, &exact);
  if (exact && place >= 1 && place <= (sbl_int128)statement->item_count)
    return &statement->nodes[statement->items[place - 1].expression];
  sbl_graph_refuse(&planner->graph,
                   "a number in GROUP BY stands for a selected item, from 1 to %zu",
                   statement->item_count);
  return number;
}

/* A key may be a selected item's number or, where no column has that name, its alias. */
static const sbl_syntax *resolve(sbl_planner *planner, const sbl_syntax *key) {
  const sbl_statement *statement = planner->statement;
  if (key->kind == SBL_SYNTAX_NUMBER)
    return numbered_item(planner, key);
  if (key->kind != SBL_SYNTAX_NAME ||
      sbl_plan_find_column(planner, planner->inputs->schema, &key->token) != SBL_NONE)
    return key;
  for (size_t i = 0; i < statement->item_count; i++)
    if (statement->items[i].alias.kind != SBL_TOKEN_END &&
        sbl_token_same_name(&key->token, &statement->items[i].alias))
      return &statement->nodes[statement->items[i].expression];
  return key;
}

/* Inferred types are wide, so a column of a few values, such as years, often ends here. */
static void refuse_wide_key(sbl_graph *graph, const sbl_syntax *syntax, unsigned bits) {
  const bool is_column = syntax->kind == SBL_SYNTAX_NAME;
  char *name = is_column ? sbl_token_name(&syntax->token) : NULL;
  char mend[sizeof(sbl_excerpt) + 64] = "";
  if (name)
    (void)snprintf(mend, sizeof mend, ", or encrypt it as text with --type '%s=category'",
                   SBL_SHOW(name));
  sbl_free(name);
  sbl_graph_refuse(
      graph,
      "GROUP BY takes up to 8 bits, but the types allow this key %u; select and group "
      "by min(max(%s, LOW), HIGH), with bounds that take in all its values and span at most %d%s",
      bits, sbl_excerpt_of(is_column ? syntax->token.text : sbl_text_of("KEY")).text,
      MAX_KEY_VALUES, mend);
}

static size_t count_values(sbl_graph *graph, const sbl_group_key *group_key) {
  const sbl_term *key = &group_key->in_row;
  const sbl_interval interval = sbl_node(graph, key->words[0])->interval;
  const sbl_big span = sbl_big_subtract(interval.max, interval.min);
  if (key->kind == SBL_TERM_TEXT && group_key->syntax->kind == SBL_SYNTAX_NAME)
    sbl_graph_refuse(graph, "GROUP BY on text is not supported; encrypt the column with --type "
                            "NAME=category, and group by that");
  else if (key->kind == SBL_TERM_TEXT)
    sbl_graph_refuse(graph, "GROUP BY on computed text is not supported; number the groups, as in "
                            "CASE WHEN age < 18 THEN 1 ELSE 2 END");
  else if (key->kind == SBL_TERM_QUOTIENT)
    sbl_graph_refuse(graph, "GROUP BY on a quotient of decimals is not supported; divide integers");
  else if (sbl_big_compare(span, sbl_big_of(MAX_KEY_VALUES)) >= 0)
    refuse_wide_key(graph, group_key->syntax, sbl_big_bits(span));
  else
    return (size_t)span.words[0] + 1 + (key->present != SBL_ONE);
  return 1;
}

static size_t key_input(sbl_planner *planner, size_t part, size_t like) {
  const sbl_plan_node *model = sbl_node(&planner->graph, like);
  return sbl_graph_add(&planner->graph, (sbl_plan_node){.kind = SBL_NODE_INPUT,
                                                        .interval = model->interval,
                                                        .type = model->type,
                                                        .column = planner->key_count,
                                                        .part = part,
                                                        .entry = SBL_INPUT_KEY});
}

static void add_key(sbl_planner *planner, const sbl_syntax *written) {
  sbl_select_list *select = &planner->graph.plan->select;
  sbl_group_key key = {.syntax = resolve(planner, written)};
  key.in_row = sbl_plan_row_expression(planner, key.syntax, "GROUP BY");
  sbl_planner_at(planner, &written->token);
  key.value_count = count_values(&planner->graph, &key);
  select->group_count *= key.value_count;
  if (select->group_count > SBL_MAX_GROUPS)
    sbl_graph_refuse(&planner->graph,
                     "the keys so far allow %zu groups, and a query has at most %d; declare "
                     "narrower types, or categories",
                     select->group_count, SBL_MAX_GROUPS);
  sbl_term known = key.in_row;
  known.words[0] = key_input(planner, KEY_VALUE, key.in_row.words[0]);
  known.present = key_input(planner, KEY_PRESENT, key.in_row.present);
  known.is_blank = known.is_condition = false;
  key.in_group = sbl_term_decode(planner, &known);
  select->order.items[select->order.count++] = key.in_group.present;
  for (size_t i = 0; i < sbl_term_word_count(&key.in_group); i++)
    select->order.items[select->order.count++] = key.in_group.words[i];
  planner->keys[planner->key_count++] = key;
}

void sbl_plan_keys(sbl_planner *planner) {
  sbl_graph *graph = &planner->graph;
  sbl_select_list *select = &graph->plan->select;
  select->group_count = 1;
  select->order.items = sbl_graph_alloc(graph, SBL_MAX_ORDER_STEPS, sizeof(size_t));
  for (const sbl_syntax *key = sbl_syntax_at(planner->statement, planner->statement->group_by);
       key && graph->status == SABLE_OK; key = sbl_next_sibling(planner, key)) {
    sbl_planner_at(planner, &key->token);
    if (planner->key_count == SBL_MAX_KEYS)
      sbl_graph_refuse(graph, "GROUP BY has at most %d keys", SBL_MAX_KEYS);
    else
      add_key(planner, key);
  }
}

/* False if the key is NULL in this group, and then `value` is its least. */
static bool value_in_group(const sbl_planner *planner, sbl_big *value, size_t key, size_t group) {
  const sbl_term *term = &planner->keys[key].in_row;
  const size_t null_count = term->present != SBL_ONE;
  for (size_t later = key + 1; later < planner->key_count; later++)
    group /= planner->keys[later].value_count;
  const size_t place = group % planner->keys[key].value_count;
  const bool is_present = place >= null_count;
  *value = sbl_big_add(sbl_node(&planner->graph, term->words[0])->interval.min,
                       sbl_big_of(is_present ? place - null_count : 0));
  return is_present;
}

sbl_big sbl_plan_key_value(const sbl_planner *planner, const sbl_plan_node *input, size_t group) {
  sbl_big value;
  const bool is_present = value_in_group(planner, &value, input->column, group);
  return input->part == KEY_PRESENT ? sbl_big_of(is_present) : value;
}

static size_t has_key(sbl_planner *planner, size_t key, size_t group) {
  sbl_graph *graph = &planner->graph;
  const sbl_term *term = &planner->keys[key].in_row;
  sbl_big value;
  if (!value_in_group(planner, &value, key, group))
    return sbl_node_not(graph, term->present);
  const size_t wanted = sbl_node_constant(graph, value, sbl_node_scale(graph, term->words[0]));
  const size_t is_equal = sbl_node_compare(graph, term->words[0], SBL_RELATION_EQUAL, wanted);
  return sbl_node_and(graph, is_equal,
                      sbl_big_sign(value) == 0 ? term->present : sbl_term_mask(term));
}

size_t sbl_plan_group_mask(sbl_planner *planner, size_t group) {
  size_t conditions[SBL_MAX_KEYS + 1] = {planner->filter};
  for (size_t key = 0; key < planner->key_count; key++)
    conditions[key + 1] = has_key(planner, key, group);
  return sbl_node_join(&planner->graph, SBL_NODE_AND, conditions, planner->key_count + 1);
}
