/* The parser and the planner. simulated.c checks the values that plans give. */
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "table/clear_table.h"
#include "table/decrypt/answer.h"
#include "table/plan/plan.h"

#define COUNT_WHERE "SELECT count(*) FROM t WHERE "

static sbl_plan plan;

static sable_status make_plan(const char *sql) {
  sable_schema *schema = schema_of("a=u8 b=i16.2 order=u1 größe=u8 2020=u8 x\"y=u8");
  sbl_plan_clear(&plan);
  const sable_status status = plan_sql(&plan, sql, schema, 1000);
  sable_schema_free(schema);
  return status;
}

static void queries_are_taken_as_people_type_them(void **state) {
  (void)state;
  static const char *const queries[] = {
      "select COUNT( * ),Sum(A)from T where(a>=1)and not(b<-.5e1);",
      "SELECT count(1), count(a) FROM \"my table\" ; ",
      "SELECT sum(order) FROM table WHERE order = 1",
      "SELECT sum(`größe`), sum(\"2020\"), sum(\"x\"\"y\") FROM data/2024-q1.csv",
      "-- first\nSELECT /* all */ count(*)\r\n\tFROM t WHERE 1 = 1 AND + 3 < a -- last"};
  for (size_t i = 0; i < SBL_COUNT_OF(queries); i++)
    assert_ok(make_plan(queries[i]));
}

static void mistakes_have_a_position(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "position 1: expected SELECT, but the query ends"},
      {"SELECT FROM t", "position 8: expected a column or a number, but found 'FROM'"},
      {"SELECT count(*) FORM t", "position 17: expected ',' or FROM, but found 'FORM'"},
      {"SELECT a b FROM t", "found 'b' (an alias without AS is not supported)"},
      {"SELECT a FROM t x", "found 'x' (an alias for the table is not supported)"},
      {"SELECT a FROM t AS x", "position 17: an alias for the table is not supported"},
      {"SELECT TOP 3 a FROM t", "position 8: SELECT TOP is not supported"},
      {"SELECT [a] FROM t", "position 8: a name in square brackets"},
      {COUNT_WHERE "(a, a) = (1, 2)", "position 32: a row of values in parentheses is not"},
      {COUNT_WHERE "a = \u2018x\u2019", "position 34: curly quotes are not supported"},
      {"SELECT count(* FROM t", "position 16: expected ')'"},
      {"SELECT count(*) FROM", "position 21: expected a name after FROM"},
      {"SELECT count(*) FROM WHERE a = 1", "position 22: expected a name after FROM"},
      {"SELECT count(*) AS FROM t", "position 20: expected a name after AS"},
      {"SELECT sum(größe), sum(z) FROM t",
       "position 24: there is no column 'z'; the table has a, b"},
      {"SELECT count(z) FROM t", "no column 'z'"},
      {"SELECT sum(\"a) FROM t", "position 12: this quote is never closed"},
      {"SELECT /* count(*) FROM t", "position 8: this comment is never closed"},
      {COUNT_WHERE, "position 30: expected a column or a number, but the query ends"},
      {COUNT_WHERE "1 = 0 AND z = 1", "position 40: there is no column 'z'"},
      {COUNT_WHERE "(a = 1", "position 36: expected ')'"},
      {COUNT_WHERE "a = 1)", "position 35: expected AND, OR or the end, but found ')'"},
      {COUNT_WHERE "1 < a < 5", "position 36: comparisons do not chain"},
      {COUNT_WHERE "a = 1,5", "position 35"},
      {COUNT_WHERE "a = 0x10", "no column '0x10'"},
      {COUNT_WHERE "a > --5", "the query ends"},
      {COUNT_WHERE "sum(a) > 1", "position 30: sum cannot stand in WHERE"},
      {"SELECT sum(avg(a)) FROM t", "position 12: avg cannot stand"},
      {"SELECT count(*), a + 1 FROM t", "position 18: a value of each row cannot stand beside"},
      {"SELECT *, count(*) FROM t", "position 8: a value of each row cannot stand beside"},
      {"SELECT * AS x FROM t", "position 10: expected ',' or FROM"},
      {"SELECT sum(*) FROM t", "position 12: expected a column or a number, but found '*'"},
      {"SELECT sum(a, b) FROM t", "position 8: sum takes one argument"},
      {"SELECT a + FROM t", "position 12: expected a column or a number, but found 'FROM'"},
      {"SELECT CASE WHEN a THEN 1 FROM t", "position 27: expected END"},
      {"SELECT CASE a END FROM t", "position 15: expected WHEN"},
      {"SELECT a FROM t GROUP a", "position 23: expected BY"},
      {COUNT_WHERE "a BETWEEN 1 OR 2", "position 42: expected AND"},
      {COUNT_WHERE "a IN (1 2)", "position 38: expected ',' or ')'"},
      {COUNT_WHERE "a IS 1", "position 35: expected NULL after IS"},
      {COUNT_WHERE "a IS NULL + 1", "position 40: put the test for NULL"},
      {COUNT_WHERE "a NOT 1", "position 36: expected BETWEEN, IN or NULL"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(make_plan(cases[i][0]), SABLE_ERROR_QUERY, cases[i][1]);
}

static void what_is_missing_is_refused_by_name(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"SELECT round(a) FROM t", "position 8: the function round is not supported"},
      {"SELECT a & 1 FROM t", "position 10: a bitwise operator is not supported"},
      {"SELECT a || b FROM t", "joining texts with || is not supported"},
      {"SELECT CAST(a AS REAL) FROM t", "CAST is not supported"},
      {"SELECT count(DISTINCT a) FROM t", "DISTINCT is not supported"},
      {"SELECT sum(t.a) FROM t", "a table's name before a column's is not supported"},
      {"SELECT count(*) FROM t, u", "JOIN is not supported"},
      {"SELECT count(*) FROM t LEFT JOIN u", "JOIN is not supported"},
      {"SELECT count(*) FROM (SELECT 1)", "a subquery is not supported"},
      {"SELECT count(*) FROM t; SELECT 1", "a second statement is not supported"},
      {"DELETE FROM t", "changing a table is not supported"},
      {COUNT_WHERE "a = 1 ORDER BY a", "ORDER BY is not supported"},
      {COUNT_WHERE "a = ?", "a parameter that is not written as :name is not supported"},
      {COUNT_WHERE "a NOT LIKE 'x'",
       "position 36: matching a pattern, as by LIKE, is not supported"},
      {COUNT_WHERE "a IN (SELECT 1)", "position 36: a subquery is not supported"},
      {COUNT_WHERE "a GROUP BY a, b HAVING 1", "HAVING is not supported"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(make_plan(cases[i][0]), SABLE_ERROR_QUERY, cases[i][1]);
}

static sable_status plan_repeated(const char *opening, const char *closing, size_t count) {
  char *sql = malloc(64 + count * (strlen(opening) + strlen(closing)));
  char *end = stpcpy(sql, COUNT_WHERE);
  for (size_t i = 0; i < count; i++)
    end = stpcpy(end, opening);
  end = stpcpy(end, "a = 1");
  for (size_t i = 0; i < count; i++)
    end = stpcpy(end, closing);
  const sable_status status = make_plan(sql);
  free(sql);
  return status;
}

static void limits_hold(void **state) {
  (void)state;
  assert_ok(plan_repeated("(", ")", SABLE_MAX_QUERY_DEPTH));
  assert_refused(plan_repeated("(", ")", SABLE_MAX_QUERY_DEPTH + 1), SABLE_ERROR_QUERY, "100 deep");
  assert_refused(plan_repeated("NOT ", "", 10000), SABLE_ERROR_QUERY, "100 deep");
  assert_refused(plan_repeated("sum(", ")", 10000), SABLE_ERROR_QUERY, "100 deep");
  assert_refused(plan_repeated("- ", "", 10000), SABLE_ERROR_QUERY, "100 deep");
  assert_refused(plan_repeated("a IN (", ")", 5000), SABLE_ERROR_QUERY, "100 deep");
  assert_refused(plan_repeated("a BETWEEN ", " AND 1", 4000), SABLE_ERROR_QUERY, "100 deep");
  assert_refused(plan_repeated("CASE WHEN ", "", 5000), SABLE_ERROR_QUERY, "100 deep");
  assert_refused(plan_repeated("a/", "", 30000), SABLE_ERROR_QUERY, "100 deep");
  assert_refused(plan_repeated("a=", "", 30000), SABLE_ERROR_QUERY, "100 deep");
  assert_ok(plan_repeated("a+", "", 30000));
  assert_ok(plan_repeated("order*", "", 10000));
  assert_ok(plan_repeated("a=2 OR ", "", 9000));
  assert_refused(plan_repeated("a=2 OR ", "", 10000), SABLE_ERROR_QUERY, "longer than 65536");
}

static void what_types_decide_takes_no_work(void **state) {
  (void)state;
  assert_ok(make_plan(COUNT_WHERE "b > 0 AND a > 255 OR a = 1.5 OR b < b"));
  assert_int_equal(plan.select.output_count, 0);
  assert_int_equal(plan.node_count, 0);
  assert_ok(make_plan(COUNT_WHERE "b > 0 OR a >= -1"));
  assert_int_equal(plan.select.output_count, 0);
  assert_int_equal(plan.select.formula.steps[*plan.select.columns->words.items].constant.words[0],
                   1000);
  assert_ok(make_plan("SELECT sum(b), count(*), sum(B), count(a) FROM t WHERE a < 1e9 AND b <> 0"));
  assert_int_equal(plan.select.output_count, 2);
  assert_int_equal(plan.node_count, 4); /* b, 0, the comparison and the blanked b */
  assert_string_equal(plan.select.columns[0].column.type_text, "i26.2?");
  assert_string_equal(plan.select.columns[1].column.type_text, "u10");
}

static void assert_printed(const char *sql, sbl_int128 count, const char *csv) {
  const sbl_decrypted totals[] = {{sbl_big_of(count)}, {sbl_big_of(-150)}};
  sable_answer *answer = NULL;
  assert_ok(make_plan(sql));
  assert_ok(sbl_answer_create(&answer, &plan.select, false));
  assert_ok(sbl_answer_add(answer, totals, 1, 0, 1));
  assert_answer(answer, csv);
}

static void headings_stay_text(void **state) {
  (void)state;
  assert_printed("SELECT count(\n*), sum(\"b\") FROM t WHERE a", 7,
                 "count( *),\"sum(\"\"b\"\")\"\n7,-1.50\n");
  assert_printed("SELECT count(*) AS \"=1+1\", sum(b) AS '@a,b', count(*) AS `\t-x` FROM t WHERE a",
                 0, "'=1+1,\"'@a,b\",\"' -x\"\n0,,0\n");
  assert_printed("SELECT sum(b) AS \"a;b\" FROM t WHERE a", 0, "\"a;b\"\n\"\"\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(queries_are_taken_as_people_type_them),
                                     cmocka_unit_test(mistakes_have_a_position),
                                     cmocka_unit_test(what_is_missing_is_refused_by_name),
                                     cmocka_unit_test(limits_hold),
                                     cmocka_unit_test(what_types_decide_takes_no_work),
                                     cmocka_unit_test(headings_stay_text)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
