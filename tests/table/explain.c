/* What sable_query_explain foretells, against what running takes, under all three schemes. */
#include <sys/stat.h>

#include "base/size.h"
#include "table/packed_rig.h"
#include "table/tfhe/sealed.h"

static const char COLUMNS[] = "g=u2 a=u8 b=i9.1";

static sable_query_cost explain(const packed_keys *keys, const sable_table *table, const char *sql,
                                const sable_table *parameters) {
  sable_query *query = NULL;
  sable_query_cost cost = {.struct_size = sizeof cost};
  assert_ok(sable_query_prepare(&query, table, sql, parameters));
  assert_ok(sable_query_explain(test_stream, &cost, keys->server, query));
  sable_query_free(query);
  return cost;
}

static uint64_t result_size(const packed_keys *keys, const sable_table *table, const char *sql) {
  const char *path = test_path("r.sable");
  sable_query *query = NULL;
  struct stat file;
  assert_ok(sable_query_prepare(&query, table, sql, NULL));
  assert_ok(sable_query_write(test_stream, path, keys->server, query, NULL));
  sable_query_free(query);
  assert_int_equal(stat(path, &file), 0);
  return (uint64_t)file.st_size;
}

static sable_status drop_output(void *context, const sbl_engine *engine, const sbl_array *values,
                                size_t output, uint64_t first_row) {
  (void)context, (void)engine, (void)values, (void)output, (void)first_row;
  return SABLE_OK;
}

static uint64_t count_bootstraps(const packed_keys *keys, const sable_table *table, const char *sql,
                                 const sable_table *parameters) {
  sbl_statement statement;
  sbl_plan plan = {0};
  sbl_engine engine;
  uint64_t bootstraps = 0;
  assert_ok(sbl_sql_parse(&statement, sql));
  assert_ok(sbl_plan_build(&plan, &statement, table, parameters, false));
  assert_ok(sbl_engine_encrypted(&engine, test_stream, keys->server));
  engine.bootstraps = &bootstraps;
  const sbl_job job = {test_stream, keys->server, &plan,
                       table,       parameters,   .row_count = plan.row_count};
  const sbl_tfhe_source source = sbl_tfhe_job_source(&job);
  assert_ok(sbl_tfhe_scan_rows(&engine, &(sbl_tfhe_sink){.take = drop_output}, &plan, &source,
                               &(sbl_progress){0}));
  sbl_plan_clear(&plan);
  sbl_statement_clear(&statement);
  return bootstraps;
}

static void bootstraps_and_results_are_foretold(void **state) {
  (void)state;
  static const struct {
    const char *sql;
    uint64_t percent_off; /* only sums are estimated */
  } cases[] = {{"SELECT a + b, g FROM t WHERE a > 9", 0},
               {"SELECT min(a), max(b) FROM t", 0},
               {"SELECT sum(a), sum(b) FROM t", 10},
               {"SELECT g, count(*), sum(a) FROM t GROUP BY g", 5}};
  packed_keys keys = tfhe_keys();
  clear_table clear = extreme_table(COLUMNS, 70);
  sable_table *table = encrypt_whole(&keys, &clear);
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    const sable_query_cost cost = explain(&keys, table, cases[i].sql, NULL);
    const uint64_t taken = count_bootstraps(&keys, table, cases[i].sql, NULL);
    const uint64_t slack = taken * cases[i].percent_off / 100;
    assert_in_range(cost.bootstrap_count, taken - slack, taken + slack);
    assert_int_equal(cost.result_size, result_size(&keys, table, cases[i].sql));
    assert_true(cost.seconds > 0 && cost.device_size > 0);
  }
  assert_int_equal(explain(&keys, table, "SELECT count(*) FROM t", NULL).bootstrap_count, 0);
  sable_table_free(table);
  clear_table_free(&clear);
  packed_keys_free(&keys);
}

static void memory_counts_the_scratch_of_compression(void **state) {
  (void)state;
  packed_keys keys = tfhe_keys();
  sbl_engine engine;
  assert_ok(sbl_engine_encrypted(&engine, test_stream, keys.server));
  clear_table clear = extreme_table("a=u64", 200);
  sable_table *table = encrypt_whole(&keys, &clear);
  const size_t blocks = 32 * clear.row_count;
  const size_t scratch = sbl_tfhe_result_scratch(&engine, blocks);
  assert_true(scratch >= blocks * engine.block_size / 2);
  assert_true(explain(&keys, table, "SELECT a FROM t", NULL).device_size >
              blocks * engine.block_size + scratch);
  sable_table_free(table);
  clear_table_free(&clear);
  packed_keys_free(&keys);
}

static void public_rows_cost_a_bootstrap_for_two_bits(void **state) {
  (void)state;
  packed_keys keys = tfhe_keys();
  clear_table clear = extreme_table(COLUMNS, 10);
  sable_table *table = encrypt_in_files(&keys, &clear, (size_t[]){3, 10}, 2, 2);
  assert_int_equal(explain(&keys, table, "SELECT a FROM t", NULL).bootstrap_count, 7 * 4);
  sable_table_free(table);
  clear_table_free(&clear);
  packed_keys_free(&keys);
}

static void what_parameters_alone_feed_is_computed_once(void **state) {
  (void)state;
  const char *sql = "SELECT a = :x * :y FROM t";
  packed_keys keys = tfhe_keys();
  clear_table values = extreme_table("x=u8 y=u8", 1);
  clear_table clear = extreme_table(COLUMNS, 40);
  const char *path = clear_table_encrypt("p.sable", &values, 0, 1, keys.secret);
  sable_table *parameters = NULL;
  assert_ok(sable_table_open(&parameters, &path, 1));
  sable_table *table = encrypt_whole(&keys, &clear);
  const uint64_t taken = count_bootstraps(&keys, table, sql, parameters);
  assert_in_range(taken, clear.row_count, 10 * clear.row_count); /* a product takes over 20 */
  assert_int_equal(explain(&keys, table, sql, parameters).bootstrap_count, taken);
  sable_table_free(table);
  sable_table_free(parameters);
  clear_table_free(&clear);
  clear_table_free(&values);
  packed_keys_free(&keys);
}

static void check_packed(sable_scheme scheme) {
  static const struct {
    const char *sql;
    uint64_t products; /* for a group */
    uint32_t depth;
  } cases[] = {{"SELECT sum(3 * a), count(*) FROM t", 0, 0},
               {"SELECT sum(a * b * g), avg(a * a) FROM t", 3, 2},
               {"SELECT a * b + 1, g FROM t", 1, 1}};
  packed_keys keys = packed_keys_create(small_needs(scheme));
  clear_table clear = extreme_table(COLUMNS, 2 * keys.slot_count + 1);
  sable_table *table = encrypt_whole(&keys, &clear);
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    const sable_query_cost cost = explain(&keys, table, cases[i].sql, NULL);
    assert_int_equal(cost.product_count, 3 * cases[i].products);
    assert_int_equal(cost.depth, cases[i].depth);
    assert_int_equal(cost.result_size, result_size(&keys, table, cases[i].sql));
    assert_true(cost.bootstrap_count == 0 && cost.device_size > 0);
  }
  sable_table_free(table);
  clear_table_free(&clear);
  packed_keys_free(&keys);
}

static void products_and_results_are_foretold(void **state) {
  (void)state;
  check_packed(SABLE_SCHEME_BFV);
  check_packed(SABLE_SCHEME_CKKS);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(bootstraps_and_results_are_foretold),
                                     cmocka_unit_test(memory_counts_the_scratch_of_compression),
                                     cmocka_unit_test(public_rows_cost_a_bootstrap_for_two_bits),
                                     cmocka_unit_test(what_parameters_alone_feed_is_computed_once),
                                     cmocka_unit_test(products_and_results_are_foretold)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
