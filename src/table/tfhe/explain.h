/* What a scan will take, from the same passes and circuits that it would run. */
#ifndef SBL_TABLE_TFHE_EXPLAIN_H
#define SBL_TABLE_TFHE_EXPLAIN_H

#include "circuit/engine.h"
#include "table/executor.h"

/* As the executor's hook. `max_piece_blocks` is that of the scan's sink. */
sable_status sbl_tfhe_explain(sable_query_cost *cost, const sbl_engine *engine, const sbl_job *job,
                              size_t max_piece_blocks);

#endif
