/* The totals of ranges, as lanes, go through the same sums and tournaments as rows do. */
#include "base/memory.h"
#include "base/size.h"
#include "device/device.h"
#include "table/tfhe/pass.h"
#include "table/tfhe/totals.h"

static size_t choose_lanes(const sbl_tfhe_totals *totals) {
  size_t blocks = 0;
  for (size_t i = 0; i < totals->count; i++)
    blocks += sbl_tfhe_total_lane_blocks(&totals->outputs[i],
                                         sbl_integer_type_of(totals->outputs[i].type));
  const sbl_engine *engine = totals->engine;
  return sbl_size_max(engine->stream->budget / 2 / engine->block_size / sbl_size_max(blocks, 1), 1);
}

static sable_status load_ranges(const sbl_tfhe_totals *totals, const sbl_array *values,
                                const sbl_tfhe_ranges *ranges, size_t first, size_t count) {
  for (size_t i = 0; i < totals->count; i++)
    for (size_t lane = 0; lane < count; lane++) {
      const sbl_array total = sbl_array_lanes(totals->engine, &values[i], lane, 1);
      SBL_TRY(ranges->load(ranges->context, totals->engine, &total, totals->first_output + i,
                           first + lane));
    }
  return SABLE_OK;
}

static sable_status add_ranges(const sbl_tfhe_totals *totals, sbl_array *values,
                               const sbl_tfhe_ranges *ranges) {
  const size_t lanes = sbl_size_min(choose_lanes(totals), ranges->count);
  for (size_t i = 0; i < totals->count; i++)
    SBL_TRY(sbl_array_alloc(totals->engine, &values[i],
                            sbl_integer_type_of(totals->outputs[i].type), lanes));
  for (size_t first = 0; first < ranges->count; first += lanes) {
    const size_t count = sbl_size_min(lanes, ranges->count - first);
    SBL_TRY(load_ranges(totals, values, ranges, first, count));
    SBL_TRY(sbl_tfhe_totals_add(totals, values, count));
  }
  return SABLE_OK;
}

static sable_status join_outputs(const sbl_engine *engine, const sbl_tfhe_sink *sink,
                                 const sbl_plan *plan, const sbl_tfhe_ranges *ranges, size_t first,
                                 size_t count) {
  sbl_tfhe_totals totals;
  sbl_array *values = sbl_alloc(count, sizeof *values);
  if (!values)
    return SABLE_ERROR_MEMORY;
  sable_status status = sbl_tfhe_totals_start(&totals, engine, plan, first, count, false);
  if (status == SABLE_OK)
    status = add_ranges(&totals, values, ranges);
  sbl_arrays_free(engine, values, count);
  if (status == SABLE_OK)
    status = sbl_tfhe_totals_finish(&totals, sink);
  sbl_tfhe_totals_clear(&totals);
  return status;
}

static sable_status pass_on(const sbl_engine *engine, const sbl_tfhe_sink *sink,
                            const sbl_plan *plan, const sbl_tfhe_ranges *ranges, size_t output) {
  sbl_array total;
  SBL_TRY(
      sbl_array_alloc(engine, &total, sbl_integer_type_of(plan->select.outputs[output].type), 1));
  sable_status status = ranges->load(ranges->context, engine, &total, output, 0);
  if (status == SABLE_OK)
    status = sink->take(sink->context, engine, &total, output, 0);
  sbl_array_free(engine, &total);
  return status;
}

sable_status sbl_tfhe_join_totals(const sbl_engine *engine, const sbl_tfhe_sink *sink,
                                  const sbl_plan *plan, const sbl_tfhe_ranges *ranges) {
  for (size_t first = 0, end = 0; first < plan->select.output_count; first = end) {
    end = ranges->count == 1 ? first + 1 : sbl_tfhe_pass_end(engine, plan, first);
    SBL_TRY(ranges->count == 1 ? pass_on(engine, sink, plan, ranges, first)
                               : join_outputs(engine, sink, plan, ranges, first, end - first));
  }
  return SABLE_OK;
}
