#include "table/clear_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "table/csv/table.h"

sable_schema *schema_of(const char *declarations) {
  sable_schema *schema = NULL;
  assert_ok(sable_schema_create(&schema));
  char name[32];
  char type[32];
  for (int used = 0; sscanf(declarations, " %31[^=]=%31s%n", name, type, &used) == 2;
       declarations += used)
    assert_ok(sable_schema_add(schema, name, type));
  return schema;
}

clear_table clear_table_create(sable_schema *schema, size_t row_count) {
  clear_table table = {.schema = schema, .row_count = row_count};
  assert_true(schema->column_count <= CLEAR_MAX_COLUMNS);
  for (size_t i = 0; i < schema->column_count; i++)
    table.columns[i] = calloc(row_count + 1, sizeof(uint64_t));
  return table;
}

void clear_table_free(clear_table *table) {
  for (size_t i = 0; i < CLEAR_MAX_COLUMNS; i++)
    free(table->columns[i]);
  sable_schema_free(table->schema);
  *table = (clear_table){0};
}

static void copy_rows(clear_table *table, sbl_csv_table *csv) {
  sable_schema *schema = NULL;
  assert_ok(sbl_schema_copy(&schema, csv->schema));
  *table = clear_table_create(schema, csv->progress.total);
  for (size_t row = 0; row <= table->row_count; row++) {
    uint64_t words[CLEAR_MAX_COLUMNS] = {0};
    bool found = false;
    assert_ok(sbl_csv_table_next(csv, &found, words, 1));
    assert_int_equal(found, row < table->row_count);
    for (size_t i = 0; i < schema->column_count; i++)
      table->columns[i][row] = words[i];
  }
}

sable_status clear_table_read(clear_table *table, const char *csv_path,
                              const sable_csv_options *options) {
  const sable_csv_options defaults = {0};
  sbl_csv_table csv;
  *table = (clear_table){0};
  const sable_status status =
      sbl_csv_table_open(&csv, csv_path, options ? options : &defaults, (sbl_csv_needs){0});
  if (status == SABLE_OK)
    copy_rows(table, &csv);
  sbl_csv_table_close(&csv);
  return status;
}

sable_status plan_sql(sbl_plan *plan, const char *sql, const sable_schema *schema,
                      uint64_t row_count) {
  sbl_statement statement;
  *plan = (sbl_plan){0};
  sable_status status = sbl_sql_parse(&statement, sql);
  if (status == SABLE_OK)
    status = sbl_plan_build_on(plan, &statement,
                               &(sbl_plan_inputs){.schema = schema, .row_count = row_count});
  sbl_statement_clear(&statement);
  return status;
}

void assert_answer(sable_answer *answer, const char *csv) {
  assert_string_equal(sable_answer_csv(answer), csv);
  sable_answer_free(answer);
}

const char *clear_table_encrypt(const char *name, const clear_table *clear, size_t first,
                                size_t count, const sable_secret_key *key) {
  const char *path = test_path(name);
  const void *columns[CLEAR_MAX_COLUMNS];
  for (size_t i = 0; i < clear->schema->column_count; i++)
    columns[i] = clear->columns[i] + first;
  sable_table_writer *writer = NULL;
  assert_ok(sable_table_writer_open(&writer, path, key, clear->schema));
  assert_ok(sable_table_writer_add(writer, columns, NULL, count));
  assert_ok(sable_table_writer_commit(writer));
  sable_table_writer_free(writer);
  return path;
}
