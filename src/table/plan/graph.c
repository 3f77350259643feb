/* The nodes of a plan: each exists once, and only while something needs it. */
#include "table/plan/graph.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* GROUP BY multiplies what a query's length allows, so the work has a bound of its own. */
enum { BUCKET_COUNT = 1 << 17, MAX_NODES = SBL_MAX_STEPS, MAX_WORK = 1 << 21 };

bool sbl_graph_check(sbl_graph *graph, sable_status status) {
  if (graph->status == SABLE_OK)
    graph->status = status;
  return graph->status == SABLE_OK;
}

void sbl_graph_refuse(sbl_graph *graph, const char *format, ...) {
  if (graph->status != SABLE_OK)
    return;
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  graph->status = SBL_PLAN_REFUSE(graph->plan, graph->position, "%s", message);
}

void *sbl_graph_alloc(sbl_graph *graph, size_t count, size_t item_size) {
  void *items = graph->status == SABLE_OK ? sbl_alloc(count, item_size) : NULL;
  sbl_graph_check(graph, items ? SABLE_OK : SABLE_ERROR_MEMORY);
  return items;
}

static bool is_within_limits(sbl_graph *graph, const sbl_plan_node *node) {
  const uint32_t bits = sbl_big_bits(sbl_interval_magnitude(node->interval)) + 1;
  graph->work += 1 + node->operand_count;
  if (bits > SABLE_MAX_VALUE_BITS)
    sbl_graph_refuse(graph,
                     "this could overflow: it may need %u bits, and a value has at most %d; "
                     "use fewer factors, or declare narrower types",
                     bits, SABLE_MAX_VALUE_BITS);
  if (node->type.scale > SABLE_MAX_VALUE_SCALE)
    sbl_graph_refuse(graph,
                     "this has %u decimals, and a value has at most %d; use fewer factors, "
                     "or declare types with fewer decimals",
                     node->type.scale, SABLE_MAX_VALUE_SCALE);
  if (graph->plan->node_count == MAX_NODES || graph->work > MAX_WORK)
    sbl_graph_refuse(graph, "the query takes too many operations for each row; split it, or "
                            "use fewer groups or categories");
  return graph->status == SABLE_OK;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 32;
}

static size_t bucket_of(const sbl_plan_node *node) {
  uint64_t hash = mix(mix(0, node->kind), node->type.scale);
  hash = mix(mix(mix(hash, node->column), node->part), node->entry);
  for (size_t i = 0; i < SBL_BIG_WORDS; i++)
    hash = mix(hash, node->constant.words[i]);
  for (size_t i = 0; i < node->operand_count; i++)
    hash = mix(hash, node->operands[i]);
  return hash % BUCKET_COUNT;
}

static bool are_equal(const sbl_plan_node *left, const sbl_plan_node *right) {
  return left->kind == right->kind && left->type.scale == right->type.scale &&
         left->column == right->column && left->part == right->part &&
         left->entry == right->entry && left->relation == right->relation &&
         sbl_big_compare(left->constant, right->constant) == 0 &&
         left->operand_count == right->operand_count &&
         (!left->operands || !right->operands ||
          memcmp(left->operands, right->operands, left->operand_count * sizeof(size_t)) == 0);
}

static double magnitude_of(const sbl_plan_node *node) {
  return sbl_big_to_real(sbl_interval_magnitude(node->interval), 0);
}

/* Of a node of arithmetic. */
static double error_of(const sbl_graph *graph, const sbl_plan_node *node) {
  const sbl_plan_node *first = sbl_node(graph, node->operands[0]);
  const sbl_plan_node *last = sbl_node(graph, node->operands[node->operand_count - 1]);
  switch (node->kind) {
  case SBL_NODE_RESCALE:
    return first->error * sbl_big_to_real(node->constant, 0);
  case SBL_NODE_NEGATE:
    return first->error;
  case SBL_NODE_MULTIPLY:
    return first->error * (magnitude_of(last) + last->error) + last->error * magnitude_of(first);
  default:
    return first->error + last->error;
  }
}

static void derive(const sbl_graph *graph, sbl_plan_node *node) {
  node->type = sbl_interval_type(node->interval, node->type.scale);
  node->is_uniform = node->kind != SBL_NODE_COLUMN;
  for (size_t i = 0; i < node->operand_count; i++) {
    const sbl_plan_node *operand = sbl_node(graph, node->operands[i]);
    node->is_uniform &= operand->is_uniform;
    node->is_fractional |= operand->is_fractional;
    if (operand->error > 0)
      node->error = error_of(graph, node);
    if (node->depth < operand->depth)
      node->depth = operand->depth;
  }
  node->depth += node->kind == SBL_NODE_MULTIPLY && node->operand_count == 2 &&
                 !sbl_node_is_constant(graph, node->operands[1]);
  if (node->approximation) {
    node->depth += node->approximation->depth;
    node->error = node->approximation->error;
    node->is_fractional = node->approximation->is_fractional;
  }
}

static sable_status append(sbl_graph *graph, sbl_plan_node node, size_t bucket) {
  sbl_plan *plan = graph->plan;
  size_t *earlier =
      sbl_grow(graph->earlier, &graph->earlier_capacity, plan->node_count + 1, sizeof *earlier);
  if (!earlier)
    return SABLE_ERROR_MEMORY;
  graph->earlier = earlier;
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
  nodes[plan->node_count] = node;
  earlier[plan->node_count] = graph->buckets[bucket];
  graph->buckets[bucket] = ++plan->node_count;
  return SABLE_OK;
}

size_t sbl_graph_add(sbl_graph *graph, sbl_plan_node node) {
  if (!is_within_limits(graph, &node))
    return SBL_ZERO;
  if (sbl_big_compare(node.interval.min, node.interval.max) == 0)
    node = (sbl_plan_node){.kind = SBL_NODE_CONSTANT,
                           .interval = node.interval,
                           .type = node.type,
                           .constant = node.interval.min};
  node.position = graph->position;
  const size_t bucket = bucket_of(&node);
  for (size_t link = graph->buckets[bucket]; link > 0; link = graph->earlier[link - 1]) {
    sbl_plan_node *known = &graph->plan->nodes[link - 1];
    if (!are_equal(known, &node))
      continue;
    if (known->position > node.position)
      known->position = node.position;
    return link - 1;
  }
  derive(graph, &node);
  return sbl_graph_check(graph, append(graph, node, bucket)) ? graph->plan->node_count - 1
                                                             : SBL_ZERO;
}

size_t sbl_node_constant(sbl_graph *graph, sbl_big value, uint32_t scale) {
  return sbl_graph_add(graph, (sbl_plan_node){.interval = {value, value}, .type.scale = scale});
}

size_t sbl_node_integer(sbl_graph *graph, sbl_int128 value) {
  return sbl_node_constant(graph, sbl_big_of(value), 0);
}

sable_status sbl_graph_init(sbl_graph *graph, sbl_plan *plan) {
  *graph = (sbl_graph){.plan = plan};
  graph->buckets = sbl_graph_alloc(graph, BUCKET_COUNT, sizeof *graph->buckets);
  sbl_node_integer(graph, SBL_ZERO);
  sbl_node_integer(graph, SBL_ONE);
  return graph->status;
}

void sbl_graph_clear(sbl_graph *graph) {
  sbl_free(graph->buckets);
  sbl_free(graph->earlier);
}

void sbl_plan_node_clear(const sbl_plan_node *node) {
  sbl_free(node->operands);
  sbl_approximation_free(node->approximation);
}

static void mark_needed(size_t *needed, const sbl_plan *plan) {
  for (size_t i = 0; i < plan->select.output_count; i++)
    needed[plan->select.outputs[i].node] = 1;
  for (size_t i = plan->node_count; i-- > 0;)
    for (size_t j = 0; needed[i] && j < plan->nodes[i].operand_count; j++)
      needed[plan->nodes[i].operands[j]] = 1;
}

void sbl_graph_prune(sbl_graph *graph) {
  sbl_plan *plan = graph->plan;
  size_t *places = sbl_graph_alloc(graph, plan->node_count, sizeof *places); /* marks at first */
  if (!places)
    return;
  mark_needed(places, plan);
  size_t kept = 0;
  for (size_t i = 0; i < plan->node_count; i++) {
    const sbl_plan_node node = plan->nodes[i];
    if (!places[i]) {
      sbl_plan_node_clear(&node);
      continue;
    }
    for (size_t j = 0; j < node.operand_count; j++)
      node.operands[j] = places[node.operands[j]];
    places[i] = kept;
    plan->nodes[kept++] = node;
  }
  plan->node_count = kept;
  for (size_t i = 0; i < plan->select.output_count; i++)
    plan->select.outputs[i].node = places[plan->select.outputs[i].node];
  sbl_free(places);
}
