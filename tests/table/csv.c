#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "table/clear_table.h"

static clear_table table;

static sable_status read_bytes(const char *bytes, size_t size, const sable_csv_options *options) {
  clear_table_free(&table);
  return clear_table_read(&table, write_file("t.csv", bytes, size), options);
}

static sable_status read_text(const char *text, const sable_csv_options *options) {
  return read_bytes(text, strlen(text), options);
}

static sable_status read_typed(const char *text, const char *declarations) {
  sable_schema *types = schema_of(declarations);
  const sable_status status = read_text(text, &(sable_csv_options){.types = types});
  sable_schema_free(types);
  return status;
}

static const sable_csv_options ID_AND_PRICE = {.columns = (const char *const[]){"ID", "Price"},
                                               .column_count = 2};

static void assert_is_the_clean_table(void) {
  assert_int_equal(table.row_count, 2);
  assert_int_equal(table.schema->column_count, 2);
  assert_int_equal(sbl_schema_find(table.schema, sbl_text_of("id")), 0);
  assert_int_equal(sbl_schema_find(table.schema, sbl_text_of("price")), 1);
  assert_string_equal(table.schema->columns[0].type_text, "u16");
  assert_string_equal(table.schema->columns[1].type_text, "i16.2");
  assert_memory_equal(table.columns[0], ((uint64_t[]){7, 1000}), 2 * sizeof(uint64_t));
  assert_memory_equal(table.columns[1], ((int64_t[]){-50, 1225}), 2 * sizeof(int64_t));
}

static void files_as_people_save_them_read_alike(void **state) {
  (void)state;
  static const char *const files[] = {"id,price\n7,-0.5\n1000,12.25\n",
                                      "id,price\n7,-0.5\n1000,12.25",
                                      "\xef\xbb\xbf\"id\",price\r\n7,-0.5\r\n1000,12.25\r\n",
                                      "id,price\r7,-0.5\r1000,12.25\r",
                                      "\n\nID,Price\n\n7,-0.5\n  \n,\n1000,12.25\n\n\n",
                                      " id , price \n 7 ,\t-0.5\n \"1000\" ,\" 12.25\xc2\xa0\"\n",
                                      "id;price\n7;-0.5\n1000;12.25\n",
                                      "sep=|\r\nid|price\r\n7|-0.5\r\n1000|12.25\r\n",
                                      "id\tprice\n7\t-0.5\n1000\t 12.25\n",
                                      "id,price,,\n7,-0.5,\n1000,12.25,,\n",
                                      "id,price\n7,-0.5,,\n1000,12.25,,\n",
                                      "\"\"\nid,price\n7,-0.5\n\"\"\n1000,12.25\n",
                                      "id,price\n+007,-.500\n1e3,1225E-2\n"};
  for (size_t i = 0; i < SBL_COUNT_OF(files); i++) {
    assert_ok(read_text(files[i], NULL));
    assert_is_the_clean_table();
  }
  assert_ok(read_text("id|price\n7|-0.5\n1000|12.25\n", &(sable_csv_options){.delimiter = '|'}));
  assert_is_the_clean_table();
  assert_ok(read_text("\"net\r\nprice\"\n1\n", NULL));
  assert_string_equal(table.schema->columns[0].name, "net price");
}

static void other_columns_may_hold_anything(void **state) {
  (void)state;
  assert_ok(read_text(",price,\"x;\",id,\"x;\"\na,-0.5,\"two\nlines, \"\"quoted\"\"\",7,\n"
                      "\xff,12.25,,1000,\n",
                      &ID_AND_PRICE));
  assert_is_the_clean_table();
}

static void inferred_widths_are_rounded_up(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"a\n", "u1"},
                                         {"a\n0\n1.000\n", "u1"},
                                         {"a\n2\n255\n", "u8"},
                                         {"a\n256\n", "u16"},
                                         {"a\n-1\n", "i8"},
                                         {"a\n-128\n127\n", "i8"},
                                         {"a\n-1\n128\n", "i16"},
                                         {"a\n26\n0.1\n", "u16.1"},
                                         {"a\n.12982\n1\n", "u32.5"},
                                         {"a\n4294967296\n", "u64"},
                                         {"a\n18446744073709551615\n", "u64"},
                                         {"a\n-9223372036854775808\n", "i64"},
                                         {"a;b\n1.234;0\n0.5;0\n", "u16.3"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    assert_ok(read_text(cases[i][0], NULL));
    assert_string_equal(table.schema->columns[0].type_text, cases[i][1]);
  }
}

static void declared_types_are_held_to(void **state) {
  (void)state;
  assert_ok(read_typed("a;b\n1.234;3\n", "A=i13.3"));
  assert_string_equal(table.schema->columns[0].type_text, "i13.3");
  assert_string_equal(table.schema->columns[1].type_text, "u8");
  assert_int_equal(table.columns[0][0], 1234);
  assert_refused(read_typed("a\n255\n256\n", "a=u8"), SABLE_ERROR_DATA,
                 "line 3, column 'a': '256' is outside u8, which holds 0 to 255");
  assert_refused(read_typed("a\n-1.29\n", "a=i8.2"), SABLE_ERROR_DATA, "holds -1.28 to 1.27");
  assert_refused(read_typed("a\n1.250\n1.255\n", "a=u16.2"), SABLE_ERROR_DATA,
                 "line 3, column 'a': '1.255' has more decimals than the 2 of u16.2");
  assert_refused(read_typed("a,b\n1,2\n", "c=u8"), SABLE_ERROR_DATA,
                 "no column 'c'; the header has a, b");
}

static sable_status read_costs(const char *text) {
  return read_text(
      text, &(sable_csv_options){.columns = (const char *const[]){"cost"}, .column_count = 1});
}

static void a_surplus_cell_hides_no_split_number(void **state) {
  (void)state;
  assert_refused(read_costs("id,cost,note\n1,1,234.50,\n2,7,\n"), SABLE_ERROR_DATA,
                 "line 2: there are 4 cells, but the header has 3 and line 3 has 3");
  assert_refused(read_costs("id,cost,note\n2,7,\n1,1,234.50,\n"), SABLE_ERROR_DATA,
                 "line 3: there are 4 cells, but the header has 3 and line 2 has 3");
  assert_refused(read_costs("id,cost,note,\n2,7,,\n1,1,234.50,,\n"), SABLE_ERROR_DATA,
                 "line 3: there are 5 cells");
}

static void a_declared_type_hides_no_mark_of_thousands(void **state) {
  (void)state;
  static const char doubt[] = "may have a decimal point or a mark of thousands";
  assert_refused(read_typed("a;b\n1.000;1\n12.000;1\n", "a=u32"), SABLE_ERROR_DATA, doubt);
  assert_refused(read_typed("a;b\n7;1\n-1.250;1\n", "a=i32.2"), SABLE_ERROR_DATA, doubt);
  assert_refused(read_typed("a;b\n1.234;1\n", "a=u32"), SABLE_ERROR_DATA, doubt);
  assert_ok(read_typed("a;b\n1.250;1\n0.500;1\n", "a=u32.2"));
  assert_memory_equal(table.columns[0], ((uint64_t[]){125, 50}), 2 * sizeof(uint64_t));
  assert_ok(read_text("a;b\n1.250;1\n0.500;1\n", NULL));
  assert_memory_equal(table.columns[0], ((uint64_t[]){125, 50}), 2 * sizeof(uint64_t));
}

static void a_last_row_of_totals_is_refused(void **state) {
  (void)state;
  static const char *const files[] = {
      "n,cost\nx,1\ny,2\nTotal,3\n", "n,cost\nx,1\n\n TOTALS: ,1\n,\n\n", "cost;n\n1;x\n2;y\n3;sum",
      ",n,cost\n,x,1\n,y,2\n,Grand Total,3\n"};
  for (size_t i = 0; i < SBL_COUNT_OF(files); i++)
    assert_refused(read_costs(files[i]), SABLE_ERROR_DATA,
                   "line 4: the last row is labelled as totals");
  assert_ok(read_costs("n,cost\nTotal,1\nSumatra,2\n"));
  assert_int_equal(table.row_count, 2);
}

static void trouble_is_named_with_its_line(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "is empty"},
      {"a,b\r\n1,2\r\n\r\n3\r\n", "line 4: there is 1 cell, but the header on line 1 has 2"},
      {"a,b\r1,2\r3,4,5\r", "line 3: there are 3 cells"},
      {"\"a\n\",b\n1,x\n", "line 3, column 'b': 'x' is not a plain number"},
      {"a,b\n1,\n", "line 2, column 'b': the cell is empty; fill it in, or leave the column out"},
      {"a\n1\n\"\"\n3\n", "line 3, column 'a': the cell is empty"},
      {"a\r\n1\r\n\r\n\" \"", "line 4, column 'a': the cell is empty"},
      {"a,b,A\n1,2,3\n", "line 1: columns 1 and 3 are both named 'a'"},
      {",a\n0,1\n", "line 1: column 1 has no name"},
      {"1,2\n3,4\n", "line 1: the header holds only numbers"},
      {"Sales 2024\n\na,b\n1,2\n", "remove any title above the header"},
      {"Sales,,\na,b,c\n1,2,3\n", "remove any title above the header"},
      {"Sales\na;b\n1;2\n", "if there is a title above the header, remove it"},
      {"a;b\n1,5;2\n", "line 2, column 'a': '1,5' has a decimal comma"},
      {"a\n\"1,234.5\"\n", "mark of thousands"},
      {"a;b\n999;1\n1.000;1\n", "line 3, column 'a': '1.000' may have a decimal point or a mark"},
      {"a,b;c\n1,2;3\n", "--delimiter"},
      {"a,b\n1,\"2\n3,4\n", "line 2: a quote is never closed"},
      {"a,b\n1,\"2\n3,\"4\"\n", "line 2: a quote is out of place"},
      {"gr\xf6\xdf,b\n1,2\n", "save it as UTF-8"},
      {"a\n18446744073709551616\n", "line 2, column 'a': '18446744073709551616' takes the column"},
      {"a\n1e18\n0.01\n", "line 3, column 'a': '0.01' takes the column, with its 2 decimals, past"},
      {"a\n1e-39\n", "more than 38 decimals"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(read_text(cases[i][0], NULL), SABLE_ERROR_DATA, cases[i][1]);
  assert_refused(read_bytes("\xff\xfex\0\n\0", 6, NULL), SABLE_ERROR_DATA, "UTF-16");
  assert_refused(read_text("Prices\nid,price\n", &ID_AND_PRICE), SABLE_ERROR_DATA, "a title");
}

static sable_status read_repeated(const char *start, const char *repeated, size_t count,
                                  const char *end) {
  char *text = malloc(strlen(start) + count * strlen(repeated) + strlen(end) + 1);
  char *at = stpcpy(text, start);
  for (size_t i = 0; i < count; i++)
    at = stpcpy(at, repeated);
  stpcpy(at, end);
  const sable_status status = read_text(text, NULL);
  free(text);
  return status;
}

static void lines_are_counted_across_reads(void **state) {
  (void)state;
  assert_ok(read_repeated("a\r\n", "1\r\n", 100000, "0"));
  assert_int_equal(table.row_count, 100001);
  assert_refused(read_repeated("a\r\n", "1\r\n", 100000, "x"), SABLE_ERROR_DATA, "line 100002,");
}

static void limits_hold(void **state) {
  (void)state;
  assert_ok(read_repeated("a\n\"", "0", SABLE_MAX_CELL_LENGTH, "\"\n"));
  assert_refused(read_repeated("a\n", "0", SABLE_MAX_CELL_LENGTH + 1, "\n"), SABLE_ERROR_DATA,
                 "line 2: a cell is longer than 65536 bytes");
  assert_refused(read_repeated("a\n\"", "1\n", 1000000, ""), SABLE_ERROR_DATA, "closing quote");
  assert_refused(read_repeated("a\n", " ", 3000000, "1"), SABLE_ERROR_DATA, "the row is longer");
  assert_refused(read_repeated("a", ",b", SABLE_MAX_COLUMNS, ""), SABLE_ERROR_DATA, "4096 cells");
  assert_ok(read_repeated("", "n", SABLE_MAX_NAME_LENGTH, ""));
  assert_refused(read_repeated("n", "n", SABLE_MAX_NAME_LENGTH, ""), SABLE_ERROR_DATA, "255 bytes");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(files_as_people_save_them_read_alike),
                                     cmocka_unit_test(other_columns_may_hold_anything),
                                     cmocka_unit_test(inferred_widths_are_rounded_up),
                                     cmocka_unit_test(declared_types_are_held_to),
                                     cmocka_unit_test(a_surplus_cell_hides_no_split_number),
                                     cmocka_unit_test(a_declared_type_hides_no_mark_of_thousands),
                                     cmocka_unit_test(a_last_row_of_totals_is_refused),
                                     cmocka_unit_test(trouble_is_named_with_its_line),
                                     cmocka_unit_test(lines_are_counted_across_reads),
                                     cmocka_unit_test(limits_hold)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
