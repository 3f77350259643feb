/* Queries on the whole of grunfeld.csv and co2.csv, against SQLite. A GPU runs them under the
 * default set, and a CPU in the simulator. */
#include <stdio.h>
#include <string.h>

#include "base/size.h"
#include "table/clear_lookups.h"
#include "table/clear_table.h"
#include "table/sqlite_judge.h"

enum { MAX_COLUMNS = 5 };

/* SQLite has decimals as scaled integers, so a query with a decimal literal has two wordings;
 * `theirs` is NULL for the others. */
typedef struct question {
  const char *ours;
  unsigned scales[MAX_COLUMNS];
  const char *theirs;
} question;

/* `load` makes SQLite's table t from the cells of the file, which are text in the table `raw`. */
typedef struct dataset {
  const char *name;
  const char *load;
} dataset;

static const dataset GRUNFELD = {
    "data/grunfeld.csv",
    "CREATE TABLE t AS SELECT CAST(round(a * 1000) AS INT) AS invest, CAST(round(b * 1000) AS INT) "
    "AS value, CAST(round(c * 1000) AS INT) AS capital, d AS firm, e + 0 AS year FROM raw"};
static const dataset CO2 = {
    "data/co2.csv",
    "CREATE TABLE t AS SELECT a + 0 AS date, CAST(round(b * 10) AS INT) AS co2 FROM raw"};

/* These files have no quotes, and only their last cells can be empty, so strtok reads them. */
static sqlite3 *load_sqlite(const dataset *data) {
  sqlite3 *database = NULL;
  sqlite3_stmt *insert = NULL;
  assert_int_equal(sqlite3_open(":memory:", &database), SQLITE_OK);
  sqlite3_exec(database, "CREATE TABLE raw (a, b, c, d, e)", NULL, NULL, NULL);
  sqlite3_prepare_v2(database, "INSERT INTO raw VALUES (?, ?, ?, ?, ?)", -1, &insert, NULL);
  FILE *file = fopen(test_data_path(data->name), "r");
  char line[256];
  assert_non_null(file);
  assert_non_null(fgets(line, sizeof line, file));
  while (fgets(line, sizeof line, file)) {
    for (int i = 0; i < MAX_COLUMNS; i++)
      sqlite3_bind_text(insert, i + 1, strtok(i ? NULL : line, ",\r\n"), -1, SQLITE_STATIC);
    assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
    sqlite3_reset(insert);
  }
  (void)fclose(file);
  sqlite3_finalize(insert);
  assert_int_equal(sqlite3_exec(database, data->load, NULL, NULL, NULL), SQLITE_OK);
  return database;
}

static sable_table *encrypt(const char *name, const char *csv_path, const char *types) {
  const char *path = test_path(name);
  sable_schema *schema = schema_of(types);
  sable_table *table = NULL;
  const sable_csv_options options = {sizeof options, .types = schema};
  assert_ok(sable_table_encrypt_csv(path, keys.secret, csv_path, &options));
  assert_ok(sable_table_open(&table, &path, 1));
  sable_schema_free(schema);
  return table;
}

static void assert_agrees(const question *asked, const sable_table *table,
                          const sable_table *parameters, sqlite3 *database) {
  const sable_query_options options = {sizeof options, .parameters = parameters};
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  sqlite3_stmt *statement = NULL;
  assert_ok(sable_table_query(test_stream, &result, keys.server, table, asked->ours, &options));
  assert_ok(sable_result_decrypt(&answer, keys.secret, result, NULL));
  const char *theirs = asked->theirs ? asked->theirs : asked->ours;
  assert_int_equal(sqlite3_prepare_v2(database, theirs, -1, &statement, NULL), SQLITE_OK);
  sqlite3_bind_text(statement, sqlite3_bind_parameter_index(statement, ":who"), "Chrysler", -1,
                    SQLITE_STATIC);
  sqlite3_bind_int(statement, sqlite3_bind_parameter_index(statement, ":year"), 1947);
  sqlite3_bind_int(statement, sqlite3_bind_parameter_index(statement, ":day"), 19900106);
  if (judge_answer(answer, statement, asked->scales) != VERDICT_SAME)
    fail_msg("%s gives\n%s", asked->ours, sable_answer_csv(answer));
  sqlite3_finalize(statement);
  sable_answer_free(answer);
  sable_result_free(result);
}

static void assert_all_agree(const dataset *data, const char *types, const question *questions,
                             size_t count) {
  static const char values[] = "who,year,day\nChrysler,1947,19900106\n";
  sqlite3 *database = load_sqlite(data);
  sable_table *table = encrypt("t.sable", test_data_path(data->name), types);
  sable_table *parameters =
      encrypt("p.sable", test_write_file("p.csv", values, strlen(values)), "who=text20");
  for (size_t i = 0; i < count; i++)
    assert_agrees(&questions[i], table, parameters, database);
  sable_table_free(parameters);
  sable_table_free(table);
  sqlite3_close(database);
}

static void grunfeld_with_firms_as_text(void **state) {
  (void)state;
  static const question questions[] = {
      {"SELECT count(*), sum(invest), avg(value) FROM t WHERE firm = 'General Electric'",
       {0, 3, 3},
       NULL},
      {"SELECT min(firm), max(firm), count(*) FROM t WHERE firm BETWEEN 'D' AND 'Union'",
       {0},
       NULL},
      {"SELECT invest, capital FROM t WHERE firm = :who AND year = :year", {3, 3}, NULL},
      {"SELECT firm, year, value - capital AS gap FROM t WHERE firm >= 'U' AND invest > 70.5",
       {0, 0, 3},
       "SELECT firm, year, value - capital AS gap FROM t WHERE firm >= 'U' AND invest > 70500"}};
  assert_all_agree(&GRUNFELD, "firm=text", questions, SBL_COUNT_OF(questions));
}

static void grunfeld_with_firms_as_a_category(void **state) {
  (void)state;
  static const question questions[] = {
      {"SELECT firm, count(*), sum(invest), max(capital) FROM t WHERE year >= 1945 GROUP BY firm",
       {0, 0, 3, 3},
       NULL},
      {"SELECT avg(invest), min(value) FROM t WHERE firm IN ('IBM', 'US Steel', 'Nobody')",
       {3, 3},
       NULL},
      {"SELECT sum(value) FROM t WHERE firm = :who AND year = :year", {3}, NULL},
      {"SELECT * FROM t WHERE year % 10 = 4 AND firm < 'H'", {3, 3, 3}, NULL},
      {"SELECT sum(CASE WHEN invest * 10 > value THEN 1 ELSE 0 END) AS eager FROM t", {0}, NULL}};
  assert_all_agree(&GRUNFELD, "firm=category", questions, SBL_COUNT_OF(questions));
}

static void co2_with_its_empty_cells(void **state) {
  (void)state;
  static const question questions[] = {
      {"SELECT count(*), count(co2), avg(co2), min(co2), max(co2) FROM t", {0, 0, 1, 1, 1}, NULL},
      {"SELECT date, co2 FROM t WHERE co2 IS NULL", {0}, NULL},
      {"SELECT count(*), sum(co2) FROM t WHERE NOT co2 > 320.05",
       {0, 1},
       "SELECT count(*), sum(co2) FROM t WHERE NOT co2 * 10 > 32005"},
      {"SELECT count(*), avg(co2), max(co2) FROM t WHERE date BETWEEN 19640201 AND 19640501",
       {0},
       NULL},
      {"SELECT max(co2) FROM t WHERE date = :day", {1}, NULL}};
  assert_all_agree(&CO2, "", questions, SBL_COUNT_OF(questions));
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  (void)test_data_path("");
  const struct CMUnitTest tests[] = {cmocka_unit_test(grunfeld_with_firms_as_text),
                                     cmocka_unit_test(grunfeld_with_firms_as_a_category),
                                     cmocka_unit_test(co2_with_its_empty_cells)};
  return cmocka_run_group_tests(tests, keys_set_up_default_or_simulated, keys_tear_down);
}
