/* The nodes of a plan as circuits. */
#ifndef SBL_TABLE_TFHE_NODE_H
#define SBL_TABLE_TFHE_NODE_H

#include "integer/circuits.h"
#include "table/plan/plan.h"

static inline sbl_type sbl_integer_type_of(sbl_number_type type) {
  return (sbl_type){type.bits, type.is_signed};
}

/* These have the node's type, and digits that are as narrow as its interval allows. */
sbl_integer sbl_tfhe_node_input(sbl_circuit *circuit, const sbl_plan_node *node);

/* For a node that reads no cell. `values` has those of its operands, under their numbers. */
sbl_integer sbl_tfhe_node_compute(sbl_circuit *circuit, const sbl_plan_node *node,
                                  const sbl_integer *values);

#endif
