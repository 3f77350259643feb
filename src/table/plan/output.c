/* From the formula's inputs to outputs. An input's operands are its condition and then its words,
 * of which it is number `part`. A row that is left out gives what changes no total: 0 to a sum and
 * to a selection of rows, the greatest value to min, and the least to max. */
#include <string.h>

#include "base/memory.h"
#include "table/plan/planner.h"

static sbl_interval output_interval(const sbl_graph *graph, sbl_output_kind kind, size_t node) {
  const sbl_interval rows = {sbl_big_of(0), sbl_big_of(graph->plan->row_count)};
  const sbl_interval interval = sbl_node(graph, node)->interval;
  return kind == SBL_OUTPUT_SUM ? sbl_interval_multiply(interval, rows) : interval;
}

static sbl_big sum_of_constant(const sbl_graph *graph, size_t constant) {
  return sbl_big_multiply(sbl_node(graph, constant)->constant, sbl_big_of(graph->plan->row_count));
}

size_t sbl_plan_input(sbl_planner *planner, sbl_output_kind kind, size_t condition,
                      const size_t *words, size_t count, size_t word) {
  sbl_graph *graph = &planner->graph;
  const uint32_t scale = sbl_node_scale(graph, words[word]);
  if (kind == SBL_OUTPUT_SUM && planner->key_count == 0 && planner->filter == SBL_ONE &&
      condition == SBL_ONE && sbl_node_is_constant(graph, words[word]))
    return sbl_node_constant(graph, sum_of_constant(graph, words[word]), scale);
  size_t operands[SBL_MAX_TEXT_WORDS + 1] = {condition};
  for (size_t i = 0; i < count; i++)
    operands[i + 1] = words[i];
  return sbl_graph_add(graph, (sbl_plan_node){.kind = SBL_NODE_INPUT,
                                              .interval = output_interval(graph, kind, words[word]),
                                              .type.scale = scale,
                                              .operands = operands,
                                              .operand_count = count + 1,
                                              .part = word,
                                              .entry = kind});
}

sbl_term sbl_term_output(sbl_planner *planner, sbl_output_kind kind, size_t condition,
                         const sbl_term *term) {
  const size_t count = sbl_term_word_count(term);
  sbl_term output = *term;
  output.is_condition = false;
  for (size_t i = 0; i < count; i++)
    output.words[i] = kind == SBL_OUTPUT_ROWS
                          ? sbl_plan_input(planner, kind, condition, &term->words[i], 1, 0)
                          : sbl_plan_input(planner, kind, condition, term->words, count, i);
  return output;
}

/* ---- Binding inputs in a group ---- */

typedef struct binder {
  sbl_planner *planner;
  size_t *first_outputs; /* by the node that names a list of outputs: 1 + its first, or 0 */
  size_t capacity;
} binder;

static void add_outputs(sbl_graph *graph, sbl_output_kind kind, const size_t *words, size_t count) {
  sbl_select_list *select = &graph->plan->select;
  if (select->output_count + count > SBL_MAX_OUTPUTS)
    sbl_graph_refuse(graph,
                     "the result would have more than %d encrypted values in a row, or in all "
                     "groups together; select less, or use fewer groups",
                     SBL_MAX_OUTPUTS);
  for (size_t i = 0; graph->status == SABLE_OK && i < count; i++) {
    const sbl_interval interval = output_interval(graph, kind, words[i]);
    const sbl_plan_output output = {
        kind,     interval,        sbl_interval_type(interval, sbl_node_scale(graph, words[i])),
        words[i], graph->position, i == 0 ? count : 0};
    sbl_graph_check(graph, sbl_select_list_add_output(select, &output));
  }
}

/* Gives the first. Equal outputs are computed once: the graph finds them by a node that serves only
 * as their name. */
static size_t need_outputs(binder *b, sbl_output_kind kind, size_t *words, size_t count) {
  sbl_graph *graph = &b->planner->graph;
  const size_t name = sbl_graph_add(graph, (sbl_plan_node){.kind = SBL_NODE_INPUT,
                                                           .interval.max = sbl_big_of(1),
                                                           .operands = words,
                                                           .operand_count = count,
                                                           .part = SBL_NONE,
                                                           .entry = kind});
  if (graph->status != SABLE_OK)
    return 0;
  size_t *firsts = sbl_grow(b->first_outputs, &b->capacity, name + 1, sizeof *firsts);
  if (!firsts) {
    sbl_graph_check(graph, SABLE_ERROR_MEMORY);
    return 0;
  }
  b->first_outputs = firsts;
  if (firsts[name] == 0) {
    firsts[name] = graph->plan->select.output_count + 1;
    add_outputs(graph, kind, words, count);
  }
  return firsts[name] - 1;
}

static sbl_big neutral_value(const sbl_graph *graph, sbl_output_kind kind, size_t word) {
  if (kind == SBL_OUTPUT_ROWS || kind == SBL_OUTPUT_SUM)
    return sbl_big_of(0);
  const sbl_interval interval = sbl_node(graph, word)->interval;
  return kind == SBL_OUTPUT_MIN ? interval.max : interval.min;
}

static size_t mask_word(sbl_graph *graph, sbl_output_kind kind, size_t mask, size_t word) {
  const size_t neutral =
      sbl_node_constant(graph, neutral_value(graph, kind, word), sbl_node_scale(graph, word));
  return sbl_node_select(graph, mask, word, neutral);
}

/* Gives a source for each of an input's words. */
static void bind_words(binder *b, sbl_source *sources, const sbl_plan_node *input,
                       size_t group_mask) {
  sbl_graph *graph = &b->planner->graph;
  const sbl_output_kind kind = (sbl_output_kind)input->entry;
  const size_t mask =
      graph->plan->row_count > 0 ? sbl_node_and(graph, group_mask, input->operands[0]) : SBL_ZERO;
  size_t words[SBL_MAX_TEXT_WORDS];
  const size_t word_count = input->operand_count - 1;
  size_t count = 0;
  for (size_t i = 0; i < word_count; i++) {
    const size_t word = mask_word(graph, kind, mask, input->operands[i + 1]);
    if (sbl_node_is_constant(graph, word)) {
      sources[i] = sbl_source_known(kind == SBL_OUTPUT_SUM ? sum_of_constant(graph, word)
                                                           : sbl_node(graph, word)->constant);
    } else {
      sources[i] = (sbl_source){.output = count};
      words[count++] = word;
    }
  }
  const size_t first = count > 0 ? need_outputs(b, kind, words, count) : 0;
  for (size_t i = 0; i < word_count; i++)
    if (sources[i].output != SBL_NONE)
      sources[i].output += first;
}

static bool have_same_words(const sbl_plan_node *left, const sbl_plan_node *right) {
  return left->entry == right->entry && left->operand_count == right->operand_count &&
         memcmp(left->operands, right->operands, left->operand_count * sizeof(size_t)) == 0;
}

/* The inputs for the words of one text stand together, and are bound at once. */
static void bind_group(binder *b, size_t group, const size_t *inputs, size_t count) {
  sbl_graph *graph = &b->planner->graph;
  sbl_source *sources = graph->plan->select.sources + group * count;
  const size_t mask = sbl_plan_group_mask(b->planner, group);
  sbl_source words[SBL_MAX_TEXT_WORDS];
  for (size_t i = 0; i < count; i++) {
    const sbl_plan_node input = *sbl_node(graph, inputs[i]);
    graph->position = input.position;
    if (input.entry == SBL_INPUT_KEY) {
      sources[i] = sbl_source_known(sbl_plan_key_value(b->planner, &input, group));
      continue;
    }
    if (i == 0 || !have_same_words(&input, sbl_node(graph, inputs[i - 1])))
      bind_words(b, words, &input, mask);
    sources[i] = words[input.part];
  }
}

void sbl_plan_outputs(sbl_planner *planner, const size_t *inputs, size_t count) {
  enum { MAX_SOURCES = 8 * SBL_MAX_OUTPUTS };
  sbl_graph *graph = &planner->graph;
  sbl_select_list *select = &graph->plan->select;
  binder b = {.planner = planner};
  if (select->group_count * count > MAX_SOURCES)
    sbl_graph_refuse(graph,
                     "the result would have more than %d values in all groups together; "
                     "select less, or use fewer groups",
                     MAX_SOURCES);
  select->sources = sbl_graph_alloc(graph, select->group_count * count, sizeof(sbl_source));
  for (size_t group = 0; graph->status == SABLE_OK && group < select->group_count; group++)
    bind_group(&b, group, inputs, count);
  sbl_free(b.first_outputs);
}
