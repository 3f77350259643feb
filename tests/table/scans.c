/* The TFHE executor in the simulator: no budget, chunk or range changes an answer. */
#include <string.h>

#include "base/size.h"
#include "table/clear_plan.h"
#include "table/packed_rig.h"
#include "table/tfhe/pass.h"

static const char COLUMNS[] = "g=u2 a=u8 b=i9 price=i12.2 huge=u64 low=i64 bit=u1";

static const char *const QUERIES[] = {
    "SELECT sum(a * b), sum(-price), sum(a - price), avg(abs(b)), sum(3 - bit) FROM t",
    "SELECT min(a), max(b), min(price), max(huge), min(low), count(*) FROM t",
    "SELECT max(a + 256), sum(b), min(low - huge) FROM t WHERE a > 100 OR NOT bit",
    "SELECT g, count(*), min(b), sum(price), max(a) FROM t WHERE b <> 0 GROUP BY g",
    "SELECT sum(a / g), sum(b % a), min(1000 / b), max(low / 7), sum(huge % 10) FROM t",
    "SELECT sum(CASE WHEN a IN (0, 255) THEN 4 * b WHEN bit THEN -3 ELSE a END) FROM t",
    "SELECT * FROM t",
    "SELECT a, min(a, b), max(price, 2.5), b / g, 7 FROM t WHERE price BETWEEN -10 AND 15",
    "SELECT huge + low, abs(low), a * a, a * price FROM t WHERE bit AND huge > low"};

static void assert_scan_agrees(const clear_table *table, const sbl_plan *plan, const char *csv,
                               size_t budget, size_t range_count) {
  sable_stream_set_budget(test_stream, budget);
  sable_answer *answer = clear_table_scan(table, plan, range_count, NULL);
  sable_stream_set_budget(test_stream, 0);
  if (strcmp(sable_answer_csv(answer), csv) != 0)
    fail_msg("%s, in %zu bytes and %zu ranges, gave\n%sand not\n%s", plan->sql, budget, range_count,
             sable_answer_csv(answer), csv);
  sable_answer_free(answer);
}

static void budgets_and_ranges_change_no_answer(void **state) {
  (void)state;
  /* A budget of 1 gives every row a chunk, and every total a pass. */
  static const size_t budgets_and_ranges[][2] = {{0, 1}, {0, 23}, {1, 1}, {1, 3}, {12000, 2}};
  clear_table table = extreme_table(COLUMNS, 23);
  for (size_t i = 0; i < SBL_COUNT_OF(QUERIES); i++) {
    sbl_plan plan;
    assert_ok(plan_sql(&plan, QUERIES[i], table.schema, table.row_count));
    sable_answer *expected = clear_plan_answer(&plan, &table);
    for (size_t j = 0; j < SBL_COUNT_OF(budgets_and_ranges); j++)
      assert_scan_agrees(&table, &plan, sable_answer_csv(expected), budgets_and_ranges[j][0],
                         budgets_and_ranges[j][1]);
    sable_answer_free(expected);
    sbl_plan_clear(&plan);
  }
  clear_table_free(&table);
}

static uint64_t count_bootstraps(const char *sql, size_t row_count) {
  uint64_t bootstraps = 0;
  clear_table table = extreme_table(COLUMNS, row_count);
  sable_answer_free(clear_table_simulate(&table, sql, &bootstraps));
  clear_table_free(&table);
  return bootstraps;
}

static void work_is_linear_in_the_rows(void **state) {
  (void)state;
  const char *sql = "SELECT count(*), sum(a), max(b) FROM t WHERE price > 1";
  const uint64_t few = count_bootstraps(sql, 500);
  assert_in_range(count_bootstraps(sql, 5000), 9 * few, 10 * few + few / 10);
}

/* The most that any pass holds. */
static size_t peak_blocks(const char *sql, uint64_t row_count) {
  sable_schema *schema = schema_of(COLUMNS);
  sbl_engine engine;
  sbl_plan plan;
  size_t peak = 0;
  assert_ok(sbl_engine_simulated(&engine, test_stream));
  assert_ok(plan_sql(&plan, sql, schema, row_count));
  for (size_t first = 0; first < plan.select.output_count;) {
    sbl_tfhe_pass pass;
    assert_ok(sbl_tfhe_pass_prepare(&pass, &engine, &plan, first,
                                    &(sbl_tfhe_source){.row_count = row_count}, 0));
    peak = sbl_size_max(peak, pass.peak_blocks);
    first += pass.row.output_count;
    sbl_tfhe_pass_clear(&pass);
  }
  sbl_plan_clear(&plan);
  sable_schema_free(schema);
  return peak;
}

static void memory_stays_within_the_budget(void **state) {
  (void)state;
  enum { BUDGET_BLOCKS = 8192 };
  sable_stream_set_budget(test_stream, BUDGET_BLOCKS * sizeof(uint32_t));
  for (size_t i = 0; i < SBL_COUNT_OF(QUERIES); i++)
    assert_in_range(peak_blocks(QUERIES[i], 1000000000), 1, BUDGET_BLOCKS);
  assert_in_range(peak_blocks("SELECT a, sum(price), max(b) FROM t GROUP BY a", 1000000000), 1,
                  BUDGET_BLOCKS);
  sable_stream_set_budget(test_stream, 0);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(budgets_and_ranges_change_no_answer),
                                     cmocka_unit_test(work_is_linear_in_the_rows),
                                     cmocka_unit_test(memory_stays_within_the_budget)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
