/* Scenarios from CSV to answers, under each scheme. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "scenario.h"

static const char *csv_file(const char *text) {
  return test_write_file("clear.csv", text, strlen(text));
}

static sable_table *open_table(const char *path) {
  sable_table *table = NULL;
  MAKE(table, sable_table_open(&table, &path, 1));
  return table;
}

static sable_answer *decrypt(key_set keys, const sable_result *result) {
  sable_answer *answer = NULL;
  MAKE(answer, sable_result_decrypt(&answer, keys.secret, result, NULL));
  return answer;
}

static sable_answer *answer_to(key_set keys, const char *path, const char *sql) {
  const sable_table *table = open_table(path);
  sable_result *result = NULL;
  MAKE(result, sable_table_query(test_stream, &result, keys.server, table, sql, NULL));
  return decrypt(keys, result);
}

void expect_answer(key_set keys, const char *path, const char *sql, const char *csv) {
  assert_string_equal(sable_answer_csv(answer_to(keys, path, sql)), csv);
}

static void expect_number(const sable_answer *answer, size_t column, double expected) {
  assert_true(fabs(strtod(sable_answer_cell(answer, 0, column), NULL) - expected) < 0.01);
}

static bool count_rows(void *count, const sable_answer *part) {
  *(size_t *)count += sable_answer_row_count(part);
  return true;
}

static sable_status decrypt_table(size_t *row_count, key_set keys, const sable_table *table) {
  *row_count = 0;
  return sable_table_decrypt_parts(keys.secret, table, NULL, count_rows, row_count);
}

/* After a failure a writer can only be freed, so each attempt makes a new one. */
static sable_status write_rows(const char *path, key_set keys, const sable_schema *schema,
                               const void *const *columns) {
  sable_table_writer *writer = NULL;
  SBL_TRY(sable_table_writer_open_public(&writer, path, keys.public_key, schema));
  sable_status status = sable_table_writer_add(writer, columns, NULL, 1);
  if (status == SABLE_OK)
    status = sable_table_writer_commit(writer);
  sable_table_writer_free(writer);
  return status;
}

/* Two files whose column `a` sums to 6. */
static sable_table *table_of_two_files(key_set keys) {
  const char *paths[] = {test_path("first"), test_path("second")};
  sable_schema *types = NULL;
  sable_table *table = NULL;
  MAKE(types, sable_schema_create(&types));
  TRY(sable_schema_add(types, "a", "u2"));
  const sable_csv_options options = {sizeof options, .types = types};
  const char *csv = csv_file("a\n1\n2\n");
  TRY(sable_table_encrypt_csv(paths[0], keys.secret, csv, &options));
  TRY(write_rows(paths[1], keys, types, (const void *[]){&(uint64_t){3}}));
  MAKE(table, sable_table_open(&table, paths, 2));
  return table;
}

static sable_partial *through_bytes(sable_partial *partial) {
  size_t size = 0;
  TRY(sable_partial_save(partial, test_path("partial")));
  MAKE(partial, sable_partial_load(&partial, test_path("partial")));
  TRY(sable_partial_size(&size, partial));
  void *bytes = test_malloc(size);
  TRY(sable_partial_to_bytes(bytes, size, partial));
  MAKE(partial, sable_partial_from_bytes(&partial, bytes, size));
  test_free(bytes);
  return partial;
}

static sable_answer *answer_in_shares(key_set keys, const sable_table *table, const char *sql) {
  sable_query *query = NULL;
  sable_partial *shares[2];
  sable_result *result = NULL;
  sable_query_cost cost = {.struct_size = sizeof cost};
  MAKE(query, sable_query_prepare(&query, table, sql, NULL));
  TRY(sable_query_explain(test_stream, &cost, keys.server, query));
  for (uint32_t i = 0; i < 2; i++) {
    uint64_t first = 0;
    uint64_t count = 0;
    TRY(sable_query_share(&first, &count, query, i, 2));
    MAKE(shares[i],
         sable_query_run(test_stream, &shares[i], keys.server, query, first, count, NULL));
  }
  const sable_partial *other = through_bytes(shares[1]);
  TRY(sable_partial_merge(shares[0], other));
  MAKE(result, sable_query_finish(test_stream, &result, keys.server, query, shares[0]));
  TRY(sable_result_save(result, test_path("result")));
  MAKE(result, sable_result_load(&result, test_path("result")));
  return decrypt(keys, result);
}

static void use_tables(key_set keys) {
  const sable_table *table = table_of_two_files(keys);
  size_t row_count = 0;
  TRY(decrypt_table(&row_count, keys, table));
  assert_int_equal(row_count, 3);
  expect_number(answer_in_shares(keys, table, "SELECT sum(a) FROM t"), 0, 6);

  sable_query *query = NULL;
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  MAKE(query, sable_query_prepare(&query, table, "SELECT a + 1 FROM t", NULL));
  TRY(sable_query_write(test_stream, test_path("result"), keys.server, query, NULL));
  MAKE(result, sable_result_load(&result, test_path("result")));
  const sable_decrypt_options sharing = {sizeof sharing, .for_sharing = true};
  MAKE(answer, sable_result_decrypt(&answer, keys.secret, result, &sharing));
  expect_number(answer, 0, 2);
}

static void use_columns(key_set keys) {
  const sable_clear_column columns[] = {{"n", SABLE_CELLS_INT64, (int64_t[]){-4}, NULL},
                                        {"d", SABLE_CELLS_DECIMAL, (const char *[]){"1.5"}, NULL},
                                        {"s", SABLE_CELLS_TEXT, (const char *[]){"x"}, NULL}};
  const char *path = test_path("columns");
  TRY(sable_table_encrypt_columns(path, keys.secret, columns, 3, 1, NULL));
  expect_answer(keys, path, "SELECT * FROM t", "n,d,s\n-4,1.5,x\n");
  expect_answer(keys, path, "SELECT n AS \"a heading, in quotes\" FROM t",
                "\"a heading, in quotes\"\n-4\n");
  TRY(sable_table_encrypt_columns(path, keys.secret, columns, 1, 0, NULL));
  expect_answer(keys, path, "SELECT count(*) AS c FROM t", "c\n0\n");
}

void scenario_tfhe_tables(void) {
  const key_set keys = make_tfhe_keys(NULL);
  use_tables(keys);
  use_columns(keys);
}

/* Planning and costing reach every kind of node, and run no bootstrap. */
static void explain_everything(key_set keys, const sable_table *table,
                               const sable_table *parameters) {
  static const char *const queries[] = {
      "SELECT max(a), min(d) FROM t WHERE a <> 1 OR d >= 1 OR d <= a OR a > d OR a = d",
      "SELECT c, count(*), avg(a), min(a), max(d) FROM t WHERE s = 'x' OR a IN (1, 2) GROUP BY c",
      "SELECT CASE WHEN a IS NULL THEN 1 ELSE a / 2 END AS \"x y\", a * d, -abs(d), s "
      "FROM t WHERE c = 'red' AND NOT d BETWEEN 1 AND 2 AND s <> 'it''s' AND a < :who"};
  for (size_t i = 0; i < SBL_COUNT_OF(queries); i++) {
    sable_query *query = NULL;
    sable_query_cost cost = {.struct_size = sizeof cost};
    MAKE(query, sable_query_prepare(&query, table, queries[i], parameters));
    TRY(sable_query_explain(test_stream, &cost, keys.server, query));
    assert_true(cost.bootstrap_count > 0);
  }
}

void scenario_tfhe_queries(void) {
  const key_set keys = make_tfhe_keys(NULL);
  sable_schema *types = NULL;
  MAKE(types, sable_schema_create(&types));
  TRY(sable_schema_add(types, "c", "category"));
  TRY(sable_schema_add(types, "a", "u2?"));
  TRY(sable_schema_add(types, "s", "text2"));
  const char *csv = csv_file("title\na;c;s;d;unused\n1;red;\"x\";0.5;0\nNA;blue;y;1.5;0\n");
  sable_csv_options options = {sizeof options,
                               (const char *[]){"a", "c", "s", "d"},
                               4,
                               types,
                               .skip_lines = 1,
                               .nulls = (const char *[]){"NA"},
                               .null_count = 1};
  const char *paths[] = {test_path("first"), test_path("second")};
  TRY(sable_table_encrypt_csv(paths[0], keys.secret, csv, &options));
  options.types = sable_table_schema(open_table(paths[0]));
  TRY(sable_table_encrypt_csv(paths[1], keys.secret, csv, &options));
  sable_table *table = NULL;
  MAKE(table, sable_table_open(&table, paths, 2));
  const char *values = test_path("values");
  TRY(sable_table_encrypt_values(values, keys.secret, (const char *[]){"who", "what"},
                                 (const char *[]){"2", "text"}, 2, NULL));
  sable_stream_set_budget(test_stream, 1); /* so that the rows take several chunks */
  explain_everything(keys, table, open_table(values));
  sable_stream_set_budget(test_stream, 0);
  explain_everything(keys, table, open_table(values));
  expect_answer(keys, paths[1], "SELECT c, max(a) AS m FROM t GROUP BY c", "c,m\nblue,\nred,1\n");

  MAKE(types, sable_schema_create(&types));
  TRY(sable_schema_add(types, "who", "u2"));
  TRY(sable_table_encrypt_values_public(values, keys.public_key, (const char *[]){"who"},
                                        (const char *[]){"1"}, 1, types));
  const sable_query_options with_values = {sizeof with_values, .parameters = open_table(values)};
  const char *sql = "SELECT c FROM t WHERE a = :who AND c = 'red'";
  sable_result *result = NULL;
  MAKE(result, sable_table_query(test_stream, &result, keys.server, table, sql, &with_values));
  assert_string_equal(sable_answer_csv(decrypt(keys, result)), "c\nred\nred\n");
}

static key_set make_table_keys(sable_scheme scheme, uint32_t depth) {
  sable_table_needs needs = {.struct_size = sizeof needs};
  sable_rlwe_params params = {.struct_size = sizeof params};
  TRY(sable_table_needs_named(&needs, scheme, "insecure-test"));
  needs.depth = depth;
  TRY(sable_table_params_choose(&params, &needs));
  const key_set keys = make_rlwe_keys(&params, NULL);
  TRY(sable_table_needs_met(&needs, sable_secret_key_context(keys.secret)));
  return keys;
}

void scenario_bfv_tables(void) {
  const key_set keys = make_table_keys(SABLE_SCHEME_BFV, 1);
  use_tables(keys);
  expect_answer(keys, test_path("first"),
                "SELECT sum(a * a - 2 * a) AS s, avg(a) AS m, sum(a * 10000000000000000000000 + "
                "10000000000000000000000) AS big FROM t",
                "s,m,big\n-1,1.5,50000000000000000000000\n");
}

void scenario_ckks_tables(void) {
  use_tables(make_table_keys(SABLE_SCHEME_CKKS, 1));
  const key_set keys = make_table_keys(SABLE_SCHEME_CKKS, 5);
  const char *path = test_path("table");
  const char *csv = csv_file("a\n0\n1\n");
  TRY(sable_table_encrypt_csv(path, keys.secret, csv, NULL));
  const sable_answer *answer = answer_to(keys, path, "SELECT sum(sigmoid(a)), avg(a * a) FROM t");
  expect_number(answer, 0, 1.231);
  expect_number(answer, 1, 0.5);
}
