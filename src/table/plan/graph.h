/* Builds the nodes of a plan. Each call gives a node's index, and folds what the intervals decide.
 * A failure sticks: later calls do nothing, and give SBL_ZERO. */
#ifndef SBL_TABLE_PLAN_GRAPH_H
#define SBL_TABLE_PLAN_GRAPH_H

#include "table/plan/plan.h"

/* Every graph begins with these integers, which are also false and true. */
enum { SBL_ZERO, SBL_ONE };

typedef struct sbl_graph {
  sbl_plan *plan;
  sable_status status;
  bool has_functions; /* and no comparisons, so that abs, min and max are made of ReLU */
  size_t position;    /* in the query, for the nodes to come and for refusals */
  size_t work;        /* the nodes and operands that have been asked for */
  size_t *buckets;    /* for each hash, 1 + its latest node, or 0 */
  size_t *earlier;    /* for each node, likewise the one before it with its hash */
  size_t earlier_capacity;
} sbl_graph;

/* The caller clears the graph, even on failure. The nodes stay the plan's. */
sable_status sbl_graph_init(sbl_graph *graph, sbl_plan *plan);
void sbl_graph_clear(sbl_graph *graph);

/* Keeps the status of a call that was made before any failure, and says whether all is well. */
bool sbl_graph_check(sbl_graph *graph, sable_status status);
void sbl_graph_refuse(sbl_graph *graph, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* As sbl_alloc, but NULL after any failure. */
void *sbl_graph_alloc(sbl_graph *graph, size_t count, size_t item_size);

/* Adding a node moves them all, but not their operands. */
static inline const sbl_plan_node *sbl_node(const sbl_graph *graph, size_t index) {
  return &graph->plan->nodes[index];
}
static inline bool sbl_node_is_constant(const sbl_graph *graph, size_t index) {
  return sbl_node(graph, index)->kind == SBL_NODE_CONSTANT;
}
static inline uint32_t sbl_node_scale(const sbl_graph *graph, size_t index) {
  return sbl_node(graph, index)->type.scale;
}

/* Takes a node of whose type only the scale is set. Gives an equal node, a constant if the interval
 * has one value, or else a copy. Refuses values with too many bits or decimals. */
size_t sbl_graph_add(sbl_graph *graph, sbl_plan_node node);
size_t sbl_node_constant(sbl_graph *graph, sbl_big value, uint32_t scale);
size_t sbl_node_integer(sbl_graph *graph, sbl_int128 value);

void sbl_plan_node_clear(const sbl_plan_node *node);

/* Drops the nodes that no output needs. None may be added afterwards. */
void sbl_graph_prune(sbl_graph *graph);

/* ---- Arithmetic, on numbers of any scales: arithmetic.c ---- */

/* The same number, with at least this scale. */
size_t sbl_node_rescale(sbl_graph *graph, size_t node, uint32_t scale);
void sbl_node_match_scales(sbl_graph *graph, size_t operands[2]);

size_t sbl_node_negate(sbl_graph *graph, size_t node);
size_t sbl_node_abs(sbl_graph *graph, size_t node);
size_t sbl_node_add(sbl_graph *graph, size_t left, size_t right);
size_t sbl_node_subtract(sbl_graph *graph, size_t left, size_t right);
size_t sbl_node_multiply(sbl_graph *graph, size_t left, size_t right);

/* SBL_NODE_LEAST or SBL_NODE_GREATEST. */
size_t sbl_node_extreme(sbl_graph *graph, sbl_plan_node_kind kind, size_t left, size_t right);

/* SBL_NODE_DIVIDE or SBL_NODE_REMAINDER, of integers. */
size_t sbl_node_divide(sbl_graph *graph, sbl_plan_node_kind kind, size_t dividend, size_t divisor);

typedef struct sbl_factor {
  size_t node;
  size_t position; /* of the operator before it */
} sbl_factor;

/* A product of the least depth. It overwrites the factors. */
size_t sbl_node_product(sbl_graph *graph, sbl_factor *factors, size_t count);

/* ---- Functions of reals: function.c ---- */

/* Refuses an argument that could leave the domain. A gap counts the argument's units, and is 0 for
 * the default. */
size_t sbl_node_function(sbl_graph *graph, sable_ckks_function_kind kind, size_t node, double gap);

/* ---- Conditions: logic.c ---- */

size_t sbl_node_not(sbl_graph *graph, size_t condition);

/* SBL_NODE_AND or SBL_NODE_OR, of any number of conditions. */
size_t sbl_node_join(sbl_graph *graph, sbl_plan_node_kind kind, const size_t *conditions,
                     size_t count);

static inline size_t sbl_node_and(sbl_graph *graph, size_t left, size_t right) {
  return sbl_node_join(graph, SBL_NODE_AND, (size_t[]){left, right}, 2);
}
static inline size_t sbl_node_or(sbl_graph *graph, size_t left, size_t right) {
  return sbl_node_join(graph, SBL_NODE_OR, (size_t[]){left, right}, 2);
}

size_t sbl_node_select(sbl_graph *graph, size_t condition, size_t if_true, size_t if_false);

/* A relation here is any set of outcomes. The mirrored one holds with the sides swapped. */
unsigned sbl_relation_mirrored(unsigned relation);
size_t sbl_node_compare(sbl_graph *graph, size_t left, unsigned relation, size_t right);

/* Compares at most SBL_MAX_TEXT_WORDS words on each side, the most significant first. */
size_t sbl_node_compare_words(sbl_graph *graph, const size_t *left, unsigned relation,
                              const size_t *right, size_t count);

static inline size_t sbl_node_equals(sbl_graph *graph, size_t node, sbl_int128 integer) {
  return sbl_node_compare(graph, node, SBL_RELATION_EQUAL, sbl_node_integer(graph, integer));
}
static inline size_t sbl_node_is_nonzero(sbl_graph *graph, size_t node) {
  return sbl_node_compare(graph, node, SBL_RELATION_NOT_EQUAL, SBL_ZERO);
}

#endif
