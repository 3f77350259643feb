/* What the planner makes of NULL, text, categories and groups, and what it refuses of them. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "table/clear_plan.h"
#include "table/decrypt/answer.h"
#include "table/random_query.h"

static sbl_plan plan;

static sable_status plan_with(const char *sql, const char *parameters) {
  static const sbl_dictionary firms = {.entry_count = 11, .text_size = 32};
  static const sbl_dictionary cities = {.entry_count = 256, .text_size = 255};
  sable_schema *schema = schema_of("firm=category city=category? a=u8 b=i16.2? n=u4? w=u16 "
                                   "name=text20 note=text255");
  sable_schema *values = parameters ? schema_of(parameters) : NULL;
  const sbl_plan_inputs inputs = {schema, 1000, (const sbl_dictionary *[]){&firms, &cities}, values,
                                  false};
  sbl_statement statement;
  sbl_plan_clear(&plan);
  assert_ok(sbl_sql_parse(&statement, sql));
  const sable_status status = sbl_plan_build_on(&plan, &statement, &inputs);
  sbl_statement_clear(&statement);
  sable_schema_free(schema);
  sable_schema_free(values);
  return status;
}

static sable_status make_plan(const char *sql) {
  return plan_with(sql, "who=text16 limit=i32 kind=category");
}

static void mistakes_are_named_with_their_position(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"SELECT a + name FROM t", "position 12: name is text, where a number"},
      {"SELECT a FROM t WHERE firm", "position 23: firm is text, where a number or a condition"},
      {"SELECT a FROM t WHERE name = 5", "position 28: text and a number cannot be mixed"},
      {"SELECT a IN (1, '2') FROM t", "position 17: text and a number"},
      {"SELECT CASE WHEN a THEN firm ELSE 0 END FROM t", "position 25: text and a number"},
      {"SELECT min(a, name) FROM t", "position 15: text and a number"},
      {"SELECT AVG(firm) FROM t", "position 8: AVG takes numbers, but this is text"},
      {"SELECT a FROM t WHERE firm = \"IBM\"", "no column 'IBM' (text takes single quotes)"},
      {"SELECT 1 + Sqrt(a) FROM t", "position 12: Sqrt is approximate, so it needs CKKS"},
      {"SELECT b % 2 FROM t", "position 10: the remainder (%) of decimals is not supported"},
      {"SELECT 1, sum(b / a) FROM t", "position 11: a total of decimals divided by an encrypted"},
      {"SELECT max(min(a)) FROM t", "position 12: min cannot stand in another total"},
      {"SELECT sum(a) FROM t GROUP BY 1", "position 8: sum cannot stand in GROUP BY"},
      {"SELECT a FROM t GROUP BY 2", "position 26: a number in GROUP BY stands for a selected"},
      {"SELECT a FROM t GROUP BY 0", "from 1 to 1"},
      {"SELECT * FROM t GROUP BY 1", "position 8: a value of each row cannot stand beside totals"},
      {"SELECT n, a FROM t GROUP BY n", "position 11: a value of each row cannot stand beside"},
      {"SELECT n + 1 FROM t GROUP BY n - 1", "put 'n' inside min, max or sum, or in GROUP BY"},
      {"SELECT n * 2 FROM t GROUP BY n * -2", "a value of each row"},
      {"SELECT 1 FROM t GROUP BY w", "position 26: GROUP BY takes up to 8 bits, but the types"},
      {"SELECT 1 FROM t GROUP BY w", "group by min(max(w, LOW), HIGH)"},
      {"SELECT \"w\" AS y FROM t GROUP BY y", "--type 'w=category'"},
      {"SELECT 1 FROM t GROUP BY w / 2", "group by min(max(KEY, LOW), HIGH)"},
      {"SELECT 1 FROM t GROUP BY CASE WHEN a THEN 'x' END", "on computed text is not supported"},
      {"SELECT 1 FROM t GROUP BY name", "GROUP BY on text is not supported; encrypt the column"},
      {"SELECT 1 FROM t GROUP BY n / 3.0", "GROUP BY on a quotient of decimals is not supported"},
      {"SELECT 1 FROM t GROUP BY a, n", "position 29: the keys so far allow 4352 groups"},
      {"SELECT 1 FROM t GROUP BY 1,1,1,1,1,1,1,1,1,1,1", "position 46: GROUP BY has at most 10"},
      {"SELECT :whom FROM t", "position 8: there is no parameter :whom; those given are who, li"},
      {"SELECT firm = :kind FROM t", "position 15: the parameter :kind is a category"},
      {"SELECT sum(a) > :limit FROM t", "position 17: a parameter beside totals is not supported"},
      {"SELECT min(city) FROM t GROUP BY a", "more than 32768 encrypted values"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(make_plan(cases[i][0]), SABLE_ERROR_QUERY, cases[i][1]);
  assert_refused(plan_with("SELECT a FROM t WHERE w = :id", NULL), SABLE_ERROR_QUERY,
                 "position 27: the parameter :id has no value; make one with 'sable encrypt "
                 "--value id=VALUE'");
}

/* A # in `item` becomes the number of its repetition. */
static sable_status plan_repeated(const char *opening, const char *item, unsigned count,
                                  const char *closing) {
  char *sql = malloc(SABLE_MAX_QUERY_SIZE);
  char *end = stpcpy(sql, opening);
  for (unsigned i = 0; i < count; i++) {
    char number[QUERY_TEXT_SIZE] = "";
    append(number, "%u", i);
    for (const char *c = item; *c; c++)
      end = stpcpy(end, *c == '#' ? number : (char[]){*c, '\0'});
  }
  stpcpy(end, closing);
  const sable_status status = make_plan(sql);
  free(sql);
  return status;
}

static void large_plans_are_made_or_refused(void **state) {
  (void)state;
  assert_ok(plan_repeated("SELECT name = '", "x", 255, "' FROM t"));
  assert_refused(plan_repeated("SELECT name = '", "x", 256, "' FROM t"), SABLE_ERROR_QUERY,
                 "position 15: this text has 256 bytes");
  assert_ok(plan_repeated("SELECT w IN (", "#,", 10000, "NULL) FROM t"));
  assert_ok(plan_repeated("SELECT CASE w ", "WHEN # THEN a+# ", 2000, "END FROM t"));
  assert_ok(plan_repeated("SELECT ", "sum(w+#),", 90, "city, min(note) FROM t GROUP BY city"));
  assert_int_equal(plan.select.output_count, 257 * (90 + 32 + 1));
  assert_refused(plan_repeated("SELECT city IN (", "'#',", 5000, "NULL) FROM t"), SABLE_ERROR_QUERY,
                 "too many operations");
  assert_refused(plan_repeated("SELECT ", "sum(w+#),", 2000, "1 FROM t GROUP BY a"),
                 SABLE_ERROR_QUERY, "values in all groups together");
}

static void rows_take_few_operations(void **state) {
  (void)state;
  static const struct {
    const char *sql;
    size_t operation_count, output_count;
  } cases[] = {{"SELECT * FROM t", 0, 44},
               {"SELECT sum(b), avg(b), count(b) FROM t", 0, 2},
               {"SELECT count(*) FROM t WHERE b > 1 AND n < 3 AND a <> 4", 4, 1},
               {"SELECT count(*) FROM t WHERE NOT (b > 1 OR n < 3)", 5, 1},
               {"SELECT count(*) FROM t WHERE b IS NULL AND b > 0", 0, 0},
               {"SELECT count(*) FROM t WHERE firm = 'IBM'", 1, 1},
               {"SELECT count(*) FROM t WHERE city <> :who", 2, 1},
               {"SELECT count(*) FROM t WHERE firm < :who", 2 * 11 + 1, 1},
               {"SELECT count(*) FROM t WHERE name = 'a text of more than 20 bytes'", 0, 0},
               {"SELECT min(firm), max(firm) FROM t", 11, 11},
               {"SELECT firm, count(*), avg(a) FROM t GROUP BY firm", 2 * 11, 2 * 11},
               {"SELECT n FROM t GROUP BY n", 16 + 2, 17},
               {"SELECT a / 3.0, a % 256, abs(a), min(a, 255), a / 1 FROM t", 0, 1}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    size_t operation_count = 0;
    assert_ok(make_plan(cases[i].sql));
    for (size_t j = 0; j < plan.node_count; j++)
      operation_count += !plan.nodes[j].is_uniform && plan.nodes[j].kind != SBL_NODE_COLUMN;
    if (operation_count != cases[i].operation_count ||
        plan.select.output_count != cases[i].output_count)
      fail_msg("%s\nhas %zu operations and %zu outputs", cases[i].sql, operation_count,
               plan.select.output_count);
  }
}

/* Every pair of two i4. */
static clear_table all_pairs(void) {
  clear_table table = clear_table_create(schema_of("a=i4 b=i4"), 256);
  for (size_t row = 0; row < table.row_count; row++) {
    table.columns[0][row] = row / 16 - 8;
    table.columns[1][row] = row % 16 - 8;
  }
  return table;
}

static void dropped_rows_and_null_cells_are_blank(void **state) {
  (void)state;
  clear_table table = all_pairs();
  sbl_plan_clear(&plan);
  assert_ok(plan_sql(&plan, "SELECT a / b + 9, (a + 20.0) / b FROM t WHERE a > 2", table.schema,
                     table.row_count));
  assert_int_equal(plan.select.output_count, 5);
  for (size_t row = 0; row < table.row_count; row++) {
    sbl_big outputs[5];
    size_t shown = 0;
    clear_plan_row(outputs, &plan, &table, row);
    for (size_t i = 0; i < SBL_COUNT_OF(outputs); i++)
      shown += sbl_big_sign(outputs[i]) != 0;
    assert_int_equal(shown, (int64_t)table.columns[0][row] <= 2 ? 0
                            : table.columns[1][row]             ? 5
                                                                : 1);
  }
  clear_table_free(&table);
}

/* The clear plan holds every node against its interval. */
static void division_is_that_of_c_on_any_intervals(void **state) {
  (void)state;
  static const int shifts[] = {-40, -8, -7, 0, 8, 9, 40};
  const size_t count = SBL_COUNT_OF(shifts);
  clear_table table = all_pairs();
  for (size_t i = 0; i < 4 * count * count; i++) {
    const int uses[] = {(int)(i % 2), (int)(i / 2 % 2)};
    const int offsets[] = {shifts[i / 4 % count], shifts[i / 4 / count]};
    char sql[QUERY_TEXT_SIZE] = "SELECT 0";
    for (const char *sign = "/%"; *sign; sign++)
      append(sql, ", (a * %d + %d) %c (b * %d + %d)", uses[0], offsets[0], *sign, uses[1],
             offsets[1]);
    append(sql, " FROM t");
    sbl_plan_clear(&plan);
    assert_ok(plan_sql(&plan, sql, table.schema, table.row_count));
    sable_answer *answer = clear_plan_answer(&plan, &table);
    for (size_t row = 0; row < table.row_count; row++) {
      const int64_t top = (int64_t)table.columns[0][row] * uses[0] + offsets[0];
      const int64_t bottom = (int64_t)table.columns[1][row] * uses[1] + offsets[1];
      for (size_t column = 1; column <= 2; column++) {
        const char *cell = sable_answer_cell(answer, row, column);
        assert_int_equal(cell == NULL, bottom == 0);
        if (cell && bottom != 0)
          assert_int_equal(strtol(cell, NULL, 10), column == 1 ? top / bottom : top % bottom);
      }
    }
    sable_answer_free(answer);
  }
  clear_table_free(&table);
}

/* Whether a list is refused, as it is read or as it is used. */
static bool is_refused(const sbl_encoder *encoded) {
  sbl_select_list list = {0};
  sable_answer *answer = NULL;
  sable_status status =
      sbl_select_list_decode(&list, &(sbl_decoder){encoded->bytes, encoded->size, false});
  if (status == SABLE_OK) {
    sbl_decrypted *values = calloc(list.output_count + 1, sizeof *values);
    for (size_t i = 0; i < list.output_count; i++)
      values[i].exact = list.outputs[i].interval.max;
    assert_ok(sbl_answer_create(&answer, &list, false));
    for (size_t i = 0; i < list.formula.dictionary_count; i++)
      sbl_answer_dictionaries(answer)[i] = sbl_secret_alloc(1, sizeof(sbl_entries));
    status = sbl_answer_add(answer, values, 1, 0, 1);
    free(values);
  }
  sable_answer_free(answer);
  sbl_select_list_clear(&list);
  assert_true(status == SABLE_OK || status == SABLE_ERROR_FORMAT);
  return status != SABLE_OK;
}

static void damaged_select_lists_do_no_harm(void **state) {
  (void)state;
  static const uint8_t changes[] = {1, 2, 16, 128};
  sbl_encoder encoded = {0};
  size_t refused = 0;
  assert_ok(
      make_plan("SELECT firm < 'B' OR 1 % max(n), avg(b) * abs(min(b)) FROM t GROUP BY firm"));
  sbl_select_list_encode(&encoded, &plan.select);
  assert_false(is_refused(&encoded));
  for (size_t i = 0; i < encoded.size; i++) {
    const uint8_t change = changes[below(SBL_COUNT_OF(changes))];
    encoded.bytes[i] ^= change;
    refused += is_refused(&encoded);
    encoded.bytes[i] ^= change;
  }
  assert_true(refused > encoded.size / 10);
  while (encoded.size-- > 0)
    assert_true(is_refused(&encoded));
  sbl_free(encoded.bytes);
  sbl_plan_clear(&plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(mistakes_are_named_with_their_position),
                                     cmocka_unit_test(large_plans_are_made_or_refused),
                                     cmocka_unit_test(rows_take_few_operations),
                                     cmocka_unit_test(dropped_rows_and_null_cells_are_blank),
                                     cmocka_unit_test(division_is_that_of_c_on_any_intervals),
                                     cmocka_unit_test(damaged_select_lists_do_no_harm)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
