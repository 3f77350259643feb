/* The TFHE executor's scans in the simulator, from a clear table to an answer. */
#include <stdlib.h>

#include "base/size.h"
#include "table/clear_table.h"
#include "table/decrypt/answer.h"
#include "table/tfhe/scan.h"

/* Output i of row r, or of range r, is items[i * stride + r]. */
typedef struct output_values {
  sbl_decrypted *items;
  size_t stride;
  size_t range; /* where totals go */
} output_values;

static output_values allocate_values(const sbl_plan *plan, size_t stride) {
  return (output_values){calloc(plan->select.output_count * stride + 1, sizeof(sbl_decrypted)),
                         .stride = stride};
}

static void encode_lane(const sbl_array *array, size_t lane, sbl_clear value) {
  assert_true(
      sbl_encode((uint32_t *)array->blocks.address + lane, array->stride, array->type, value));
}

static sable_status load_cells(const void *context, const sbl_engine *engine,
                               const sbl_array *cells, const sbl_plan_node *leaf, uint64_t first) {
  (void)engine;
  const clear_table *table = context;
  assert_int_equal(leaf->kind, SBL_NODE_COLUMN);
  assert_true(first + cells->lane_count <= table->row_count);
  for (size_t lane = 0; lane < cells->lane_count; lane++)
    encode_lane(cells, lane,
                (sbl_clear){&table->columns[leaf->column][first + lane], sizeof(uint64_t),
                            cells->type.is_signed});
  return SABLE_OK;
}

static sable_status load_total(const void *context, const sbl_engine *engine,
                               const sbl_array *total, size_t output, size_t range) {
  (void)engine;
  const output_values *totals = context;
  const sbl_big *value = &totals->items[output * totals->stride + range].exact;
  encode_lane(total, 0, (sbl_clear){value, sizeof *value, true});
  return SABLE_OK;
}

static sable_status take_output(void *context, const sbl_engine *engine, const sbl_array *lanes,
                                size_t output, uint64_t first_row) {
  (void)engine;
  const output_values *values = context;
  sbl_decrypted *to = values->items + output * values->stride + values->range + first_row;
  assert_true(values->range + first_row + lanes->lane_count <= values->stride);
  for (size_t lane = 0; lane < lanes->lane_count; lane++)
    assert_ok(sbl_decode(&to[lane].exact, sizeof(sbl_big), lanes->type,
                         (const uint32_t *)lanes->blocks.address + lane, lanes->stride));
  return SABLE_OK;
}

static void scan_ranges(const sbl_engine *engine, output_values *values, const clear_table *table,
                        const sbl_plan *plan, size_t range_count) {
  const sbl_tfhe_sink sink = {take_output, values, 0};
  for (size_t i = 0; i < range_count; i++) {
    const size_t first = table->row_count * i / range_count;
    const size_t end = table->row_count * (i + 1) / range_count;
    const sbl_tfhe_source source = {load_cells, table, first, .row_count = end - first};
    values->range = plan->select.has_rows ? 0 : i;
    assert_ok(sbl_tfhe_scan_rows(engine, &sink, plan, &source, &(sbl_progress){0}));
  }
}

static void scan_and_join(const sbl_engine *engine, output_values *joined, const clear_table *table,
                          const sbl_plan *plan, size_t range_count) {
  output_values totals = allocate_values(plan, range_count);
  scan_ranges(engine, &totals, table, plan, range_count);
  assert_ok(sbl_tfhe_join_totals(engine, &(sbl_tfhe_sink){take_output, joined, 0}, plan,
                                 &(sbl_tfhe_ranges){load_total, &totals, range_count}));
  free(totals.items);
}

sable_answer *clear_table_scan(const clear_table *table, const sbl_plan *plan, size_t range_count,
                               uint64_t *bootstraps) {
  const bool has_rows = plan->select.has_rows;
  output_values values = allocate_values(plan, has_rows ? table->row_count : 1);
  sbl_engine engine;
  assert_ok(sbl_engine_simulated(&engine, test_stream));
  engine.bootstraps = bootstraps;
  if (bootstraps)
    *bootstraps = 0;
  if (plan->select.output_count > 0 && table->row_count > 0)
    (has_rows ? scan_ranges : scan_and_join)(&engine, &values, table, plan,
                                             sbl_size_min(range_count, table->row_count));
  sable_answer *answer = NULL;
  assert_ok(sbl_answer_create(&answer, &plan->select, false));
  assert_ok(sbl_answer_add(answer, values.items, values.stride, 0, values.stride));
  free(values.items);
  return answer;
}

sable_answer *clear_table_simulate(const clear_table *table, const char *sql,
                                   uint64_t *bootstraps) {
  sbl_plan plan;
  assert_ok(plan_sql(&plan, sql, table->schema, table->row_count));
  sable_answer *answer = clear_table_scan(table, &plan, 1, bootstraps);
  sbl_plan_clear(&plan);
  return answer;
}
