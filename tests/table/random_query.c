#include "table/random_query.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMN_COUNT = 4, MAX_SCALE = 3, EXTRA_DECIMALS = 2 };

unsigned below(size_t limit) {
  return (unsigned)(test_random() % limit);
}

int64_t power_of_ten(unsigned exponent) {
  return exponent ? 10 * power_of_ten(exponent - 1) : 1;
}

/* Often an extreme, or small, so that comparisons meet their edges and equal values. */
static int64_t random_cell(sbl_number_type type) {
  const int64_t count = (int64_t)1 << type.bits;
  const int64_t min = type.is_signed ? -count / 2 : 0;
  const int64_t max = min + count - 1;
  const int64_t small = ((int64_t)below(7) - 3) * (below(2) ? power_of_ten(type.scale) : 1);
  const unsigned choice = below(8);
  if (choice < 2)
    return choice ? max : min;
  if (choice < 5 && small >= min && small <= max)
    return small;
  return min + (int64_t)(test_random() % (uint64_t)count);
}

clear_table random_table(size_t row_count, unsigned max_bits) {
  sable_schema *schema = schema_of("");
  for (int i = 0; i < COLUMN_COUNT; i++) {
    sbl_number_type type = {.bits = 1 + below(below(2) ? max_bits : 6)};
    type.scale = below(2) ? below(MAX_SCALE + 1) : 0;
    type.is_signed = below(2);
    assert_ok(
        sbl_schema_append_like(schema, (sbl_text){&"abcd"[i], 1}, &(sbl_column){.type = type}));
  }
  clear_table table = clear_table_create(schema, row_count);
  for (size_t i = 0; i < COLUMN_COUNT; i++)
    for (size_t row = 0; row < row_count; row++)
      table.columns[i][row] = (uint64_t)random_cell(schema->columns[i].type);
  return table;
}

sqlite3 *copy_to_sqlite(const clear_table *table) {
  sqlite3 *database = NULL;
  sqlite3_stmt *insert = NULL;
  assert_int_equal(sqlite3_open(":memory:", &database), SQLITE_OK);
  assert_int_equal(sqlite3_exec(database, "CREATE TABLE t (a, b, c, d)", NULL, NULL, NULL),
                   SQLITE_OK);
  sqlite3_prepare_v2(database, "INSERT INTO t VALUES (?, ?, ?, ?)", -1, &insert, NULL);
  for (size_t row = 0; row < table->row_count; row++) {
    for (int i = 0; i < COLUMN_COUNT; i++)
      sqlite3_bind_int64(insert, i + 1, (int64_t)table->columns[i][row]);
    assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
    sqlite3_reset(insert);
  }
  sqlite3_finalize(insert);
  return database;
}

void append(char *text, const char *format, ...) {
  const size_t used = strlen(text);
  va_list values;
  va_start(values, format);
  const int length = vsnprintf(text + used, QUERY_TEXT_SIZE - used, format, values);
  va_end(values);
  assert_in_range(length, 0, QUERY_TEXT_SIZE - used - 1);
}

static void append_both(random_query *query, const char *text) {
  append(query->ours, "%s", text);
  append(query->theirs, "%s", text);
}

/* A column or, without a name, the literal value * 10^-scale. */
typedef struct operand {
  const char *name;
  int64_t value;
  unsigned scale;
} operand;

static operand column_operand(const clear_table *table, size_t column) {
  return (operand){table->schema->columns[column].name, 0,
                   table->schema->columns[column].type.scale};
}

/* At or beside a value of the column, perhaps between two values or outside the type. */
static operand literal_near(const clear_table *table, size_t column) {
  const sbl_number_type type = table->schema->columns[column].type;
  const int64_t cell = table->row_count > 0 && below(3)
                           ? (int64_t)table->columns[column][below(table->row_count)]
                           : random_cell(type) * (below(4) ? 1 : -3);
  const unsigned extra = below(2) ? below(EXTRA_DECIMALS + 1) : 0;
  const int64_t nudge = below(2) ? (int64_t)below(3) - 1 : 0;
  return (operand){NULL, cell * power_of_ten(extra) + nudge, type.scale + extra};
}

static void append_operand(random_query *query, operand side, unsigned common_scale) {
  const int64_t factor = power_of_ten(common_scale - side.scale);
  const int64_t unit = power_of_ten(side.scale);
  if (side.name) {
    append(query->ours, below(4) ? "%s" : "\"%s\"", side.name);
    append(query->theirs, "%s * %" PRId64, side.name, factor);
    return;
  }
  if (below(4) == 0)
    append(query->ours, "%" PRId64 "e-%u", side.value, side.scale);
  else
    append(query->ours, "%s%" PRId64 ".%.*" PRId64, side.value < 0 ? "-" : "",
           imaxabs(side.value) / unit, (int)side.scale, imaxabs(side.value) % unit);
  append(query->theirs, "%" PRId64, side.value * factor);
}

static void append_comparison(random_query *query, const clear_table *table) {
  static const char *const relations[] = {" = ", "==", " != ", "<>", " < ", "<=", " > ", ">="};
  const size_t column = below(COLUMN_COUNT);
  operand sides[2];
  sides[0] = below(30) ? column_operand(table, column) : literal_near(table, column);
  sides[1] = below(3) ? literal_near(table, column) : column_operand(table, below(COLUMN_COUNT));
  const unsigned scale = sides[0].scale > sides[1].scale ? sides[0].scale : sides[1].scale;
  const unsigned first = below(2);
  append_operand(query, sides[first], scale);
  append_both(query, relations[below(sizeof relations / sizeof *relations)]);
  append_operand(query, sides[1 - first], scale);
}

/* Parentheses are often left out, so that precedence is judged too. */
static void append_condition(random_query *query, const clear_table *table, unsigned depth) {
  if (depth == 0 || below(4) == 0) {
    append_comparison(query, table);
    return;
  }
  const bool enclosed = below(2);
  append_both(query, below(4) ? "" : "NOT ");
  append_both(query, enclosed ? "(" : "");
  append_condition(query, table, depth - 1);
  for (unsigned more = below(3); more > 0; more--) {
    append_both(query, below(2) ? " AND " : " or ");
    append_condition(query, table, depth - 1);
  }
  append_both(query, enclosed ? ")" : "");
}

void make_random_query(random_query *query, const clear_table *table, unsigned depth) {
  static const char *const items[] = {"count(*)", "COUNT(b)", "sum(a)",
                                      "sum(b)",   "sum(C)",   "SUM(d)"};
  query->ours[0] = query->theirs[0] = '\0';
  append_both(query, "SELECT ");
  for (unsigned left = 1 + below(3); left > 0; left--) {
    append_both(query, items[below(sizeof items / sizeof *items)]);
    append_both(query, left > 1 ? ", " : " FROM t");
  }
  if (below(12)) {
    append_both(query, " WHERE ");
    append_condition(query, table, depth);
  }
}

static int64_t without_point(const char *cell) {
  char digits[SBL_BIG_TEXT_SIZE] = "";
  for (size_t length = 0; *cell; cell++)
    if (*cell != '.')
      digits[length++] = *cell;
  return strtoll(digits, NULL, 10);
}

bool assert_agrees_with_sqlite(sable_answer *answer, sqlite3 *database, const random_query *query) {
  sqlite3_stmt *select = NULL;
  assert_int_equal(sqlite3_prepare_v2(database, query->theirs, -1, &select, NULL), SQLITE_OK);
  assert_int_equal(sqlite3_step(select), SQLITE_ROW);
  assert_int_equal(sable_answer_column_count(answer), sqlite3_column_count(select));
  bool any_value = false;
  for (int i = 0; i < sqlite3_column_count(select); i++) {
    const char *cell = sable_answer_cell(answer, 0, (size_t)i);
    const bool is_null = sqlite3_column_type(select, i) == SQLITE_NULL;
    const int64_t expected = sqlite3_column_int64(select, i);
    assert_string_equal(sable_answer_column_name(answer, (size_t)i),
                        sqlite3_column_name(select, i));
    if (cell ? is_null || without_point(cell) != expected : !is_null)
      fail_msg("%s\ngives %sbut column %d of\n%s\nis %" PRId64, query->ours,
               sable_answer_csv(answer), i, query->theirs, expected);
    any_value |= expected != 0;
  }
  sqlite3_finalize(select);
  sable_answer_free(answer);
  return any_value;
}
