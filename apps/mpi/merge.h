#ifndef MPI_MERGE_H
#define MPI_MERGE_H

#include "ranks.h"
#include "sable/table.h"

/* All ranks call this, and get one exit status. On success rank 0's partial result has the rows of
 * all, and those of the others are freed and NULL. */
int merge_at_first_rank(sable_partial **partial, ranks_place place);

#endif
