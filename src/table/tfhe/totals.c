#include "table/tfhe/totals.h"

#include "base/memory.h"

/* For each digit. A sum keeps a few digits waiting in every column, and half a chunk. A tournament
 * keeps champions and winners, and a match has wide levels. */
enum { FIXED_BLOCKS = 16, SUM_LANE_BLOCKS = 3, RANKED_LANE_BLOCKS = 8 };

size_t sbl_tfhe_total_fixed_blocks(const sbl_plan_output *output) {
  return FIXED_BLOCKS * sbl_digit_count(sbl_integer_type_of(output->type));
}

size_t sbl_tfhe_total_lane_blocks(const sbl_plan_output *output, sbl_type value_type) {
  return (output->kind == SBL_OUTPUT_SUM ? SUM_LANE_BLOCKS : RANKED_LANE_BLOCKS) *
         sbl_digit_count(value_type);
}

size_t sbl_tfhe_list_ranked(sbl_ranked_word *words, const sbl_plan_output *outputs, size_t count) {
  size_t listed = 0;
  for (size_t i = 0; i < count; i++)
    if (outputs[i].kind != SBL_OUTPUT_SUM)
      words[listed++] = (sbl_ranked_word){sbl_integer_type_of(outputs[i].type),
                                          outputs[i].word_count, outputs[i].kind == SBL_OUTPUT_MAX};
  return listed;
}

static sable_status start_sums(sbl_tfhe_totals *totals) {
  sbl_type *types = sbl_alloc(totals->count, sizeof *types);
  if (!types)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < totals->count; i++)
    if (totals->outputs[i].kind == SBL_OUTPUT_SUM)
      types[totals->sum_count++] = sbl_integer_type_of(totals->outputs[i].type);
  const sable_status status =
      totals->sum_count > 0
          ? sbl_accumulator_create(&totals->accumulator, totals->engine, types, totals->sum_count)
          : SABLE_OK;
  sbl_free(types);
  return status;
}

static sable_status start_ranking(sbl_tfhe_totals *totals) {
  sbl_ranked_word *words = sbl_alloc(totals->count, sizeof *words);
  if (!words)
    return SABLE_ERROR_MEMORY;
  const size_t count = sbl_tfhe_list_ranked(words, totals->outputs, totals->count);
  const sable_status status =
      count > 0 ? sbl_extremum_create(&totals->extremum, totals->engine, words, count) : SABLE_OK;
  sbl_free(words);
  return status;
}

sable_status sbl_tfhe_totals_start(sbl_tfhe_totals *totals, const sbl_engine *engine,
                                   const sbl_plan *plan, size_t first_output, size_t count,
                                   bool trusts_lanes) {
  *totals = (sbl_tfhe_totals){engine, plan->select.outputs + first_output, first_output, count,
                              .sorted = sbl_alloc(count, sizeof(sbl_array))};
  if (!totals->sorted)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(start_sums(totals));
  if (totals->accumulator && trusts_lanes)
    sbl_accumulator_trust_lanes(totals->accumulator);
  return start_ranking(totals);
}

void sbl_tfhe_totals_clear(sbl_tfhe_totals *totals) {
  sbl_accumulator_free(totals->accumulator);
  sbl_extremum_free(totals->extremum);
  sbl_free(totals->sorted);
}

sable_status sbl_tfhe_totals_add(const sbl_tfhe_totals *totals, const sbl_array *values,
                                 size_t lane_count) {
  sbl_array *addend = totals->sorted;
  sbl_array *ranked = totals->sorted + totals->sum_count;
  for (size_t i = 0; i < totals->count; i++)
    *(totals->outputs[i].kind == SBL_OUTPUT_SUM ? addend++ : ranked++) =
        sbl_array_lanes(totals->engine, &values[i], 0, lane_count);
  if (totals->accumulator)
    SBL_TRY(sbl_accumulator_add(totals->accumulator, totals->sorted));
  return totals->extremum ? sbl_extremum_add(totals->extremum, totals->sorted + totals->sum_count)
                          : SABLE_OK;
}

sable_status sbl_tfhe_totals_finish(const sbl_tfhe_totals *totals, const sbl_tfhe_sink *sink) {
  const sbl_array *sum = totals->sorted;
  const sbl_array *winner = NULL;
  if (totals->extremum)
    SBL_TRY(sbl_extremum_finish(totals->extremum, &winner));
  if (totals->accumulator)
    SBL_TRY(sbl_accumulator_finish(totals->accumulator, totals->sorted));
  sable_status status = SABLE_OK;
  for (size_t i = 0; status == SABLE_OK && i < totals->count; i++)
    status = sink->take(sink->context, totals->engine,
                        totals->outputs[i].kind == SBL_OUTPUT_SUM ? sum++ : winner++,
                        totals->first_output + i, 0);
  for (size_t i = 0; i < totals->sum_count; i++)
    sbl_array_free(totals->engine, &totals->sorted[i]);
  return status;
}
