/* Rows through a plan's circuit and into its outputs, chunk by chunk, on any engine. */
#ifndef SBL_TABLE_TFHE_SCAN_H
#define SBL_TABLE_TFHE_SCAN_H

#include "integer/array.h"
#include "table/progress.h"
#include "table/tfhe/node.h"

typedef struct sbl_tfhe_source {
  /* Queues the filling of all lanes of `cells` from the leaf's column and part. Lane 0 is row
   * `first` of the table for a COLUMN, row 0 of the parameters for a PARAMETER, and entry `first`
   * of the dictionary for an ENTRY, whatever entry the leaf itself names. The cells have the leaf's
   * type, which holds the values but may be narrower than the part's. */
  sable_status (*load)(const void *context, const sbl_engine *engine, const sbl_array *cells,
                       const sbl_plan_node *leaf, uint64_t first);
  const void *context;
  uint64_t first_row;
  uint64_t row_count;      /* at least 1 */
  bool loading_bootstraps; /* some rows may cost a bootstrap for each block that is loaded */
  bool has_copies;         /* some loaded blocks may be equal, or have no mask */
} sbl_tfhe_source;

typedef struct sbl_tfhe_sink {
  /* Takes an output of the plan, in its type: a total as one lane, or the rows from `first_row` on.
   * Outputs come in order, and for rows again with each further piece of the range. The stride is
   * the lane count, and the array lasts until the call returns. */
  sable_status (*take)(void *context, const sbl_engine *engine, const sbl_array *values,
                       size_t output, uint64_t first_row);
  void *context;
  size_t max_blocks; /* that it takes of rows at once, or 0 for any number */
} sbl_tfhe_sink;

/* Computes a plan of at least one output on the source's rows. */
sable_status sbl_tfhe_scan_rows(const sbl_engine *engine, const sbl_tfhe_sink *sink,
                                const sbl_plan *plan, const sbl_tfhe_source *source,
                                sbl_progress *progress);

/* The totals that scans of several ranges have given. */
typedef struct sbl_tfhe_ranges {
  /* Queues the filling of `total`, which has one lane, the output's type and any stride. */
  sable_status (*load)(const void *context, const sbl_engine *engine, const sbl_array *total,
                       size_t output, size_t range);
  const void *context;
  size_t count; /* at least 1 */
} sbl_tfhe_ranges;

/* Gives the sink the totals of all those ranges together, with a `first_row` of 0. */
sable_status sbl_tfhe_join_totals(const sbl_engine *engine, const sbl_tfhe_sink *sink,
                                  const sbl_plan *plan, const sbl_tfhe_ranges *ranges);

#endif
