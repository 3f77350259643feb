/* What a plan gives in a slot of padding, where all cells are 0. */
#ifndef SBL_TABLE_PACKED_PADDING_H
#define SBL_TABLE_PACKED_PADDING_H

#include "table/plan/plan.h"

/* In a node's units. One of the two is 0. */
typedef struct sbl_padding {
  sbl_big exact;
  double real; /* of a node that an approximation feeds */
} sbl_padding;

/* One for each node. */
sable_status sbl_packed_evaluate_padding(sbl_padding *values, const sbl_plan *plan);

#endif
