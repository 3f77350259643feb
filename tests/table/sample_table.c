#include "table/sample_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/size.h"

enum { MAX_SCALE = 3, TYPE_SIZE = 16 };

/* They differ in case, in bytes above 127, and just before and after the end of a word. */
static const char *const TEXTS[] = {"a",
                                    "b",
                                    "A",
                                    "~",
                                    "7",
                                    "ab",
                                    "aB",
                                    "10",
                                    "é",
                                    "=1",
                                    "a b",
                                    "a,b",
                                    "IBM",
                                    "abc",
                                    "it's",
                                    "a\"b",
                                    "NULL",
                                    "日本",
                                    "a\nb",
                                    "abcdefg",
                                    "abcdefgh",
                                    "abcdefgi",
                                    "abcdefgé",
                                    "abcdefgha",
                                    "abcdefghb",
                                    "bbcdefgha",
                                    "abcdefghabcdefgh",
                                    "abcdefghabcdefgh!",
                                    "abcdefgiabcdefga!",
                                    "\U0001F600\U0001F600\U0001F600\U0001F600\U0001F600"};

const char *sample_text(size_t max_size) {
  const char *text = TEXTS[below(SBL_COUNT_OF(TEXTS))];
  return strlen(text) <= max_size ? text : sample_text(max_size);
}

const char *spell_decimal(int64_t scaled, unsigned scale) {
  static char text[48];
  const uint64_t magnitude = scaled < 0 ? -(uint64_t)scaled : (uint64_t)scaled;
  const uint64_t unit = (uint64_t)power_of_ten(scale);
  (void)snprintf(text, sizeof text, "%s%" PRIu64 "%s%.*" PRIu64, scaled < 0 ? "-" : "",
                 magnitude / unit, scale ? "." : "", (int)scale, magnitude % unit);
  return text;
}

/* Often an extreme, or small, so that comparisons meet their edges and divisors are 0. */
static int64_t random_number(sbl_number_type type) {
  const unsigned value_bits = (unsigned)sbl_size_min(type.bits - type.is_signed, 63);
  const int64_t max = (int64_t)(((uint64_t)1 << value_bits) - 1);
  const int64_t min = type.is_signed ? -max - 1 : 0;
  const int64_t small = ((int64_t)below(7) - 3) * (one_in(2) ? power_of_ten(type.scale) : 1);
  if (one_in(4))
    return one_in(2) ? max : min;
  if (one_in(2) && small >= min && small <= max)
    return small;
  const int64_t magnitude = (int64_t)(test_random() & (uint64_t)max);
  return type.is_signed && one_in(2) ? -1 - magnitude : magnitude;
}

static void set_cell(sample_column *column, size_t row, sample_cell cell) {
  column->cells[row] = cell;
  column->bound = fmax(column->bound, fabs((double)cell.scaled));
}

/* A wide column may hold only narrow values, which leaves SQLite room to compute with them. */
static void fill_cells(sample_column *column, size_t row_count) {
  sbl_number_type filled = column->type;
  if (filled.bits > 24 && one_in(2))
    filled.bits = 24;
  const size_t null_odds = one_in(8) ? 1 : 4;
  const size_t fresh_odds = column->kind == SAMPLE_CATEGORY ? 1 + row_count / 4 : 1;
  for (size_t row = 0; row < row_count; row++) {
    sample_cell cell = {0};
    if (column->is_nullable && one_in(null_odds))
      cell.is_null = true;
    else if (row > 0 && (one_in(5) || !one_in(fresh_odds)))
      cell = column->cells[below(row)];
    else if (column->kind == SAMPLE_NUMBER)
      cell.scaled = random_number(filled);
    else
      cell.text = sample_text(column->text_size);
    set_cell(column, row, cell);
  }
}

static sample_column *add_column(sample_table *table, const char *name, sample_kind kind) {
  sample_column *column = &table->columns[table->column_count];
  *column = (sample_column){name, kind, .is_nullable = table->column_count > 0 && one_in(2)};
  table->column_count++;
  return column;
}

static void add_number(sample_table *table, const char *name, unsigned max_bits, bool may_scale) {
  sample_column *column = add_column(table, name, SAMPLE_NUMBER);
  column->type.bits = one_in(8) ? max_bits : 1 + below(one_in(4) ? max_bits : 1 + max_bits / 8);
  column->type.is_signed = one_in(2);
  column->type.scale = may_scale && one_in(2) ? 1 + below(MAX_SCALE) : 0;
  fill_cells(column, table->row_count);
}

static void add_text(sample_table *table, const char *name, sample_kind kind, size_t max_size) {
  sample_column *column = add_column(table, name, kind);
  column->text_size = 1 + below(one_in(2) ? max_size : 3);
  fill_cells(column, table->row_count);
}

void sample_table_fill(sample_table *table, size_t row_count, unsigned max_bits) {
  const size_t max_text = sbl_size_min(max_bits / 4 + 4, SAMPLE_MAX_TEXT);
  assert_true(row_count <= SAMPLE_MAX_ROWS);
  table->row_count = row_count;
  table->column_count = 0;
  add_number(table, "a", max_bits, false);
  add_number(table, "b", max_bits, false);
  add_number(table, "c", max_bits, true);
  add_number(table, "d", max_bits, true);
  add_number(table, "k", max_bits > 8 && one_in(3) ? 8 : 3, one_in(3));
  add_text(table, "s", SAMPLE_TEXT, max_text);
  add_text(table, "w", SAMPLE_TEXT, max_text);
  add_text(table, "f", SAMPLE_CATEGORY, max_text);
  add_text(table, "g", SAMPLE_CATEGORY, max_text);
}

void sample_parameters_fill(sample_table *parameters, const sample_table *table) {
  static const struct {
    const char *name;
    size_t model;
  } list[] = {{"who", 0}, {"q", 1}, {"r", 2}, {"word", 5}, {"firm", 7}};
  parameters->row_count = 1;
  parameters->column_count = 0;
  for (size_t i = 0; i < SBL_COUNT_OF(list); i++) {
    const sample_column *model = &table->columns[list[i].model];
    const sample_cell cell = model->cells[table->row_count ? below(table->row_count) : 0];
    sample_column *column = add_column(parameters, list[i].name,
                                       model->kind == SAMPLE_NUMBER ? SAMPLE_NUMBER : SAMPLE_TEXT);
    column->type = model->type;
    column->text_size = model->text_size + below(3);
    if (table->row_count == 0 || cell.is_null || one_in(3))
      fill_cells(column, 1);
    else
      set_cell(column, 0, cell);
  }
}

static void write_cell(FILE *file, const sample_column *column, const sample_cell *cell) {
  if (cell->is_null)
    return;
  if (!cell->text) {
    (void)fputs(spell_decimal(cell->scaled, column->type.scale), file);
    return;
  }
  char *quoted = sqlite3_mprintf(strpbrk(cell->text, ",\"\n") ? "\"%w\"" : "%s", cell->text);
  (void)fputs(quoted, file);
  sqlite3_free(quoted);
}

static void write_rows(FILE *file, const sample_table *table, size_t first, size_t count) {
  for (size_t i = 0; i < table->column_count; i++)
    (void)fprintf(file, "%s%c", table->columns[i].name, i + 1 < table->column_count ? ',' : '\n');
  for (size_t row = first; row < first + count; row++)
    for (size_t i = 0; i < table->column_count; i++) {
      write_cell(file, &table->columns[i], &table->columns[i].cells[row]);
      (void)fputc(i + 1 < table->column_count ? ',' : '\n', file);
    }
}

const char *sample_table_write(const sample_table *table, size_t first, size_t count) {
  const char *path = test_path("sample.csv");
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  write_rows(file, table, first, count);
  assert_int_equal(fclose(file), 0);
  return path;
}

static void spell_type(char *type, const sample_column *column, bool is_nullable) {
  const char *mark = is_nullable ? "?" : "";
  const char sign = column->type.is_signed ? 'i' : 'u';
  if (column->kind == SAMPLE_CATEGORY)
    (void)snprintf(type, TYPE_SIZE, "category%s", mark);
  else if (column->kind == SAMPLE_TEXT)
    (void)snprintf(type, TYPE_SIZE, "text%zu%s", column->text_size, mark);
  else if (column->type.scale > 0)
    (void)snprintf(type, TYPE_SIZE, "%c%u.%u%s", sign, column->type.bits, column->type.scale, mark);
  else
    (void)snprintf(type, TYPE_SIZE, "%c%u%s", sign, column->type.bits, mark);
}

sable_schema *sample_table_schema(const sample_table *table) {
  sable_schema *schema = schema_of("");
  for (size_t i = 0; i < table->column_count; i++) {
    char type[TYPE_SIZE];
    spell_type(type, &table->columns[i], table->columns[i].is_nullable && one_in(2));
    assert_ok(sable_schema_add(schema, table->columns[i].name, type));
  }
  return schema;
}

void sample_cell_bind(sqlite3_stmt *statement, int index, const sample_cell *cell) {
  if (cell->is_null)
    sqlite3_bind_null(statement, index);
  else if (cell->text)
    sqlite3_bind_text(statement, index, cell->text, -1, SQLITE_STATIC);
  else
    sqlite3_bind_int64(statement, index, cell->scaled);
}

sqlite3 *sample_table_to_sqlite(const sample_table *table) {
  char create[QUERY_TEXT_SIZE] = "CREATE TABLE t (";
  char insert[QUERY_TEXT_SIZE] = "INSERT INTO t VALUES (";
  for (size_t i = 0; i < table->column_count; i++) {
    const char end = i + 1 < table->column_count ? ',' : ')';
    append(create, "%s%c", table->columns[i].name, end);
    append(insert, "?%c", end);
  }
  sqlite3 *database = NULL;
  sqlite3_stmt *statement = NULL;
  assert_int_equal(sqlite3_open(":memory:", &database), SQLITE_OK);
  assert_int_equal(sqlite3_exec(database, create, NULL, NULL, NULL), SQLITE_OK);
  assert_int_equal(sqlite3_prepare_v2(database, insert, -1, &statement, NULL), SQLITE_OK);
  for (size_t row = 0; row < table->row_count; row++) {
    for (size_t i = 0; i < table->column_count; i++)
      sample_cell_bind(statement, (int)i + 1, &table->columns[i].cells[row]);
    assert_int_equal(sqlite3_step(statement), SQLITE_DONE);
    sqlite3_reset(statement);
  }
  sqlite3_finalize(statement);
  return database;
}

void sample_table_print(const sample_table *table) {
  for (size_t i = 0; i < table->column_count; i++) {
    char type[TYPE_SIZE];
    spell_type(type, &table->columns[i], table->columns[i].is_nullable);
    printf("--type '%s=%s' ", table->columns[i].name, type);
  }
  printf("\n");
  write_rows(stdout, table, 0, table->row_count);
}
