/* Some of a plan's totals in the making: an accumulator for the sums, a tournament for the rest. */
#ifndef SBL_TABLE_TFHE_TOTALS_H
#define SBL_TABLE_TFHE_TOTALS_H

#include "integer/accumulator.h"
#include "integer/extremum.h"
#include "table/tfhe/scan.h"

typedef struct sbl_tfhe_totals {
  const sbl_engine *engine;
  const sbl_plan_output *outputs;
  size_t first_output;
  size_t count;
  size_t sum_count;
  sbl_accumulator *accumulator; /* these two are NULL if they would be empty */
  sbl_extremum *extremum;
  sbl_array *sorted; /* room for an array of each sum, and then of each other output */
} sbl_tfhe_totals;

/* The caller clears the totals, even on failure. */
sable_status sbl_tfhe_totals_start(sbl_tfhe_totals *totals, const sbl_engine *engine,
                                   const sbl_plan *plan, size_t first_output, size_t count,
                                   bool trusts_lanes);
void sbl_tfhe_totals_clear(sbl_tfhe_totals *totals);

/* Takes the first lanes of an array for each output. Only a sum's may have another type. */
sable_status sbl_tfhe_totals_add(const sbl_tfhe_totals *totals, const sbl_array *values,
                                 size_t lane_count);

sable_status sbl_tfhe_totals_finish(const sbl_tfhe_totals *totals, const sbl_tfhe_sink *sink);

/* Lists the outputs that are no sums, and gives their number. */
size_t sbl_tfhe_list_ranked(sbl_ranked_word *words, const sbl_plan_output *outputs, size_t count);

/* About the blocks that a total takes, with its scratch: whatever the chunk, and for each lane of
 * the chunk's values, those included. */
size_t sbl_tfhe_total_fixed_blocks(const sbl_plan_output *output);
size_t sbl_tfhe_total_lane_blocks(const sbl_plan_output *output, sbl_type value_type);

#endif
