/* A query as a graph of typed expressions over one row. Of the scheme it knows only whether that
 * has functions of reals.
 *
 * A node's value is an integer that counts units of 10^-scale. An exact scheme computes those
 * integers. A scheme of reals may compute the numbers that they stand for instead, and then
 * SBL_NODE_RESCALE does nothing. A condition is a value of 0 or 1, with scale 0.
 *
 * No node is ever NULL or text, and no row is ever left out: the planner has lowered all that to
 * integers. Constants are folded, equal nodes are shared, and a chain of products is a shallow
 * tree. In the nodes of arithmetic only the last operand can be a constant. A node's type may be
 * narrower than those of its operands.
 *
 * What a function feeds is no integer, but counts the same units.
 */
#ifndef SBL_TABLE_PLAN_PLAN_H
#define SBL_TABLE_PLAN_PLAN_H

#include "table/plan/approximation.h"
#include "table/select_list.h"
#include "table/sql/sql.h"

/* Its operands are earlier nodes, so a loop evaluates them all. */
typedef struct sbl_plan_node {
  sbl_plan_node_kind kind;
  sbl_interval interval; /* holds every value that the columns' types allow */
  sbl_number_type type;  /* the narrowest for the interval, and the scale */
  uint32_t depth;  /* the longest chain of products of two encrypted values, in functions too */
  size_t position; /* of its first use in the query, for SBL_PLAN_REFUSE */
  bool is_uniform; /* no SBL_NODE_COLUMN feeds it, so it is the same in every row */
  size_t *operands;
  size_t operand_count;
  size_t column; /* in the schema of the table, or of the parameters */
  size_t part;
  size_t entry;
  sbl_big constant; /* a constant's integer, or the power of ten that rescales */
  sbl_relation relation;
  sbl_approximation *approximation; /* of a function; the node owns it */
  double error;                     /* how far approximations may take it from its true value */
  bool is_fractional;               /* its true value need not be an integer */
} sbl_plan_node;

typedef struct sbl_plan {
  char *sql;
  uint64_t row_count;   /* of the whole table */
  sbl_plan_node *nodes; /* all are needed, so a query reads just the columns that stand here */
  size_t node_count;
  size_t node_capacity;
  sbl_select_list select;
} sbl_plan;

/* Fails with SABLE_ERROR_QUERY, and puts the position of a node or an output before the message. */
#define SBL_PLAN_REFUSE(plan, position, ...)                                                       \
  SBL_SQL_FAIL((plan)->sql, (plan)->sql + (position), __VA_ARGS__)

/* All that a plan depends on, beside its statement. */
typedef struct sbl_plan_inputs {
  const sable_schema *schema;
  uint64_t row_count;
  /* One for each column, of which those of categories are read; NULL if there is no category. */
  const struct sbl_dictionary *const *dictionaries;
  const sable_schema *parameters; /* or NULL */
  bool has_functions;             /* the scheme approximates functions of reals */
} sbl_plan_inputs;

/* The caller clears the plan afterwards, even on failure. `parameters` may be NULL. */
sable_status sbl_plan_build(sbl_plan *plan, const sbl_statement *statement,
                            const sable_table *table, const sable_table *parameters,
                            bool has_functions);
sable_status sbl_plan_build_on(sbl_plan *plan, const sbl_statement *statement,
                               const sbl_plan_inputs *inputs);
void sbl_plan_clear(sbl_plan *plan);

static inline const sbl_plan_node *sbl_plan_operand(const sbl_plan *plan, const sbl_plan_node *node,
                                                    size_t index) {
  return &plan->nodes[node->operands[index]];
}

#endif
