/* Queries through the TFHE circuits, on clear values. */
#include <stdio.h>
#include <string.h>

#include "base/size.h"
#include "table/random_query.h"

enum { TABLE_COUNT = 150, QUERIES_PER_TABLE = 20 };

static void random_queries_agree_with_sqlite(void **state) {
  (void)state;
  size_t with_values = 0;
  for (size_t round = 0; round < TABLE_COUNT; round++) {
    clear_table table = random_table(round % 25 == 24 ? 300 : round % 25, 40);
    sqlite3 *database = copy_to_sqlite(&table);
    sable_stream_set_budget(test_stream, round % 4 ? 0 : 4096); /* a few rows to a chunk */
    for (size_t i = 0; i < QUERIES_PER_TABLE; i++) {
      random_query query;
      make_random_query(&query, &table, i % 4);
      with_values += assert_agrees_with_sqlite(clear_table_simulate(&table, query.ours, NULL),
                                               database, &query);
    }
    sqlite3_close(database);
    clear_table_free(&table);
  }
  assert_true(with_values > TABLE_COUNT * QUERIES_PER_TABLE / 2);
}

/* SQLite cannot hold these. Column `id` is 1, 2, 4 and 8, so its sum says which rows match. */
static clear_table extreme_table(void) {
  static const char csv[] = "id,u,i,tiny\n"
                            "1,18446744073709551615,-9223372036854775808,1e-38\n"
                            "2,18446744073709551615,-9223372036854775808,-1e-38\n"
                            "4,9223372036854775807,9223372036854775807,0\n"
                            "8,0,-1,-9223372036854775808e-38\n";
  clear_table table;
  assert_ok(clear_table_read(&table, test_write_file("extremes.csv", csv, strlen(csv)), NULL));
  return table;
}

static void sums_pass_64_bits(void **state) {
  (void)state;
  clear_table table = extreme_table();
  const char *sql = "SELECT sum(u) AS u, sum(i) AS i, sum(tiny) AS t FROM t WHERE id <> 4";
  assert_answer(clear_table_simulate(&table, sql, NULL),
                "u,i,t\n36893488147419103230,-18446744073709551617,"
                "-0.00000000000000000009223372036854775808\n");
  clear_table_free(&table);
}

static void comparisons_are_exact_at_the_extremes(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"u = 18446744073709551615", "3"},
                                         {"u < 18446744073709551614.5", "12"},
                                         {"u < 18446744073709551616", "15"},
                                         {"i < -9223372036854775807.999", "3"},
                                         {"i > -1e99", "15"},
                                         {"i <= -1e-99", "11"},
                                         {"u > 1e-99", "7"},
                                         {"u = i", "4"},
                                         {"u > i", "11"},
                                         {"tiny > 0", "1"},
                                         {"tiny < u", "15"},
                                         {"i < tiny", "11"}};
  clear_table table = extreme_table();
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    char sql[128];
    (void)snprintf(sql, sizeof sql, "SELECT sum(id) FROM t WHERE %s", cases[i][0]);
    sable_answer *answer = clear_table_simulate(&table, sql, NULL);
    assert_string_equal(sable_answer_cell(answer, 0, 0), cases[i][1]);
    sable_answer_free(answer);
  }
  clear_table_free(&table);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(sums_pass_64_bits),
                                     cmocka_unit_test(comparisons_are_exact_at_the_extremes),
                                     cmocka_unit_test(random_queries_agree_with_sqlite)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
