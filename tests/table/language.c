/* Worked examples of the SQL, from CSV through a result's file to the answer's CSV. */
#include <string.h>

#include "base/size.h"
#include "table/clear_lookups.h"
#include "table/clear_table.h"

static const char PEOPLE[] = "id,name,team,pay,bonus,level\n"
                             "1,Ann,sales,10.50,3,2\n"
                             "2,=cmd(),\"R&D, east\",20.00,,1\n"
                             "3,\"Bo \"\"B\"\" Bennet\",sales,,-7,2\n"
                             "4,,,0.25,0,\n"
                             "5,Åsa,-board,99.99,5,1\n"
                             "6,Ann B,\"R&D, east\",1.00,2,0\n";

static sable_table *table;
static sable_table *parameters;

static int set_up(void **state) {
  keys_set_up_default_or_simulated(state);
  sable_schema *types = schema_of("team=category? level=u2?");
  const sable_csv_options options = {sizeof options, .types = types};
  const char *csv_path = test_write_file("people.csv", PEOPLE, strlen(PEOPLE));
  const char *path = test_path("people.sable");
  assert_ok(sable_table_encrypt_csv(path, keys.secret, csv_path, &options));
  assert_ok(sable_table_open(&table, &path, 1));
  path = test_path("values.sable");
  assert_ok(sable_table_encrypt_values(path, keys.secret, (const char *[]){"who", "team"},
                                       (const char *[]){"5", "sales"}, 2, NULL));
  assert_ok(sable_table_open(&parameters, &path, 1));
  sable_schema_free(types);
  return 0;
}

static int tear_down(void **state) {
  sable_table_free(table);
  sable_table_free(parameters);
  return keys_tear_down(state);
}

static sable_result *ask(const char *sql) {
  const char *path = test_path("result.sable");
  sable_query *query = NULL;
  sable_result *result = NULL;
  assert_ok(sable_query_prepare(&query, table, sql, parameters));
  assert_ok(sable_query_write(test_stream, path, keys.server, query, NULL));
  assert_ok(sable_result_load(&result, path));
  sable_query_free(query);
  return result;
}

static sable_answer *answer_to(const char *sql) {
  sable_result *result = ask(sql);
  sable_answer *answer = NULL;
  assert_ok(sable_result_decrypt(&answer, keys.secret, result, NULL));
  sable_result_free(result);
  return answer;
}

static void assert_rows(const char *sql, const char *rows) {
  sable_answer *answer = answer_to(sql);
  assert_string_equal(strchr(sable_answer_csv(answer), '\n') + 1, rows);
  sable_answer_free(answer);
}

static void text_is_quoted_and_never_a_formula(void **state) {
  (void)state;
  sable_answer *answer = answer_to("SELECT name, TEAM, bonus FROM t WHERE id < 6");
  sable_cell_info cell = {.struct_size = sizeof cell};
  assert_ok(sable_answer_describe_cell(&cell, answer, 1, 0));
  assert_string_equal(cell.text, "=cmd()");
  assert_null(sable_answer_cell(answer, 3, 0));
  assert_answer(answer, "name,team,bonus\nAnn,sales,3\n'=cmd(),\"R&D, east\",\n"
                        "\"Bo \"\"B\"\" Bennet\",sales,-7\n,,0\nÅsa,'-board,5\n");
  assert_rows("SELECT '', '+1', '@a;b', ' =1', '\tx', '\rx', 'a\nb', 'it''s', 'a ' FROM t "
              "WHERE id = 1",
              "\"\",'+1,\"'@a;b\",\"' =1\",\"'\tx\",\"'\rx\",\"a\nb\",it's,\"a \"\n");
  assert_rows("SELECT name FROM t WHERE id IN (4, 6)", "\"\"\nAnn B\n");
}

static void text_compares_as_bytes(void **state) {
  (void)state;
  assert_rows("SELECT id FROM t WHERE name > 'Ann' AND name < 'a'", "3\n6\n");
  assert_rows("SELECT id FROM t WHERE name >= 'Bo \"B\" Bennet, and longer than the column'",
              "5\n");
  assert_rows("SELECT id FROM t WHERE team NOT IN ('sales', 'nobody')", "2\n5\n6\n");
  assert_rows("SELECT id FROM t WHERE 'S' > team AND name < team", "2\n6\n");
  assert_rows("SELECT min(name), max(name), min(team), max(team) FROM t WHERE id <> 5",
              "'=cmd(),\"Bo \"\"B\"\" Bennet\",\"R&D, east\",sales\n");
  assert_rows("SELECT CASE level WHEN 2 THEN team WHEN 0 THEN 'new' END, 0 FROM t WHERE id > 2",
              "sales,0\n,0\n,0\nnew,0\n");
}

static void null_follows_sql(void **state) {
  (void)state;
  assert_rows("SELECT sign(bonus), relu(bonus), relu(bonus / 0.7), sign(bonus / -0.7, 9) FROM t "
              "WHERE id <= 4",
              "1,3,4.28571428571429,-1\n,,,\n-1,0,0.0,1\n0,0,0.0,0\n");
  assert_rows("SELECT bonus > 0 OR level = 1, NOT (pay > 5 AND bonus > 0), bonus IN (3, NULL), "
              "max(bonus, 0), pay IS NULL FROM t WHERE id <= 4",
              "1,0,1,3,0\n1,,,,0\n0,1,,0,1\n,1,,0,0\n");
  assert_rows("SELECT count(*), count(bonus), sum(bonus), avg(bonus), min(pay) FROM t",
              "6,5,3,0.6,0.25\n");
  assert_rows("SELECT count(pay), sum(pay), avg(pay), max(pay), min(team) FROM t WHERE id = 3",
              "0,,,,sales\n");
}

static void integers_truncate_and_decimals_do_not(void **state) {
  (void)state;
  assert_rows("SELECT bonus / 2, bonus % 2, id / bonus, bonus / 2.0, id / (bonus + 0.0) FROM t "
              "WHERE id IN (1, 3, 4)",
              "1,1,0,1.5,0.333333333333333\n-3,-1,0,-3.5,-0.428571428571429\n0,0,,0.0,\n");
  assert_rows("SELECT pay / 100, id / pay FROM t WHERE pay / 3 * 3 = pay AND 1 / pay >= 1",
              "0.0025,16.0\n0.0100,6.0\n");
  assert_rows("SELECT sum(id / 3.0), avg(id / 3.0), max(id / -7.0) FROM t",
              "7.0,1.16666666666667,-0.142857142857143\n");
  assert_rows("SELECT sum(CASE WHEN id < 3 THEN id / 3.0 WHEN id = 6 THEN 1 END), "
              "sum(min(id / 3.0, 1)) FROM t",
              "2.0,5.0\n");
}

static void groups_come_sorted_and_empty_ones_are_dropped(void **state) {
  (void)state;
  assert_rows("SELECT team, count(*), sum(pay) FROM t GROUP BY team",
              ",1,0.25\n'-board,1,99.99\n\"R&D, east\",2,21.00\nsales,2,10.50\n");
  assert_rows("SELECT min(id) FROM t WHERE id > 1 GROUP BY Team", "4\n5\n2\n3\n");
  assert_rows("SELECT level + 1, id % 2 AS odd, count(*) FROM t GROUP BY (LEVEL), odd",
              ",0,1\n1,0,1\n2,0,1\n2,1,1\n3,1,2\n");
  assert_rows("SELECT pay > 10, max(team) FROM t GROUP BY 1", ",sales\n0,\"R&D, east\"\n1,sales\n");
  assert_rows("SELECT team = 'sales' FROM t WHERE id < 3 GROUP BY team", "0\n1\n");
  assert_rows("SELECT level FROM t WHERE id > 6 GROUP BY level", "");
}

static void totals_take_part_in_expressions(void **state) {
  (void)state;
  assert_rows("SELECT max(pay) - min(pay), sum(id) / count(*), 100.0 * count(pay) / count(*), "
              "CASE WHEN avg(id) > avg(bonus) THEN max(name) END FROM t",
              "99.74,3,83.3333333333333,Åsa\n");
}

static void parameters_look_up_in_private(void **state) {
  (void)state;
  assert_rows("SELECT name, pay + :WHO FROM t WHERE id = :who", "Åsa,104.99\n");
  assert_rows("SELECT sum(id) FROM t WHERE team = :team", "4\n");
}

static void results_name_their_types(void **state) {
  (void)state;
  static const char *const types[] = {"u8", "text16?", "text16?", "real", "real?", "u1?"};
  sable_result *result = ask("SELECT id, name, team, id / 3.0, 1.0 / id, NULL FROM t WHERE 0");
  for (size_t i = 0; i < SBL_COUNT_OF(types); i++) {
    sable_column_info info = {.struct_size = sizeof info};
    assert_ok(sable_result_describe_column(&info, result, i));
    assert_string_equal(info.type, types[i]);
    assert_int_equal(info.is_nullable, strchr(types[i], '?') != NULL);
  }
  sable_result_free(result);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_is_quoted_and_never_a_formula),
      cmocka_unit_test(text_compares_as_bytes),
      cmocka_unit_test(null_follows_sql),
      cmocka_unit_test(integers_truncate_and_decimals_do_not),
      cmocka_unit_test(groups_come_sorted_and_empty_ones_are_dropped),
      cmocka_unit_test(totals_take_part_in_expressions),
      cmocka_unit_test(parameters_look_up_in_private),
      cmocka_unit_test(results_name_their_types)};
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
