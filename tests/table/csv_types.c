/* The cells of CSV files: numbers, text, categories and NULL, declared and inferred. */
#include <stdio.h>

#include "table/csv_rig.h"

static void inferred_widths_are_rounded_up(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"a\n", "a=u1"},
      {"a\n0\n1.000\n", "a=u1|0|1"},
      {"a\n2\n255\n", "a=u8|2|255"},
      {"a\n256\n", "a=u16|256"},
      {"a\n-128\n127\n", "a=i8|-128|127"},
      {"a\n-1\n128\n", "a=i16|-1|128"},
      {"a\n26\n0.1\n", "a=u16.1|26.0|0.1"},
      {"a\n.12982\n1\n", "a=u32.5|0.12982|1.00000"},
      {"a\n4294967296\n", "a=u64|4294967296"},
      {"a\n18446744073709551615\n", "a=u64|18446744073709551615"},
      {"a\n-9223372036854775808\n", "a=i64|-9223372036854775808"},
      {"a\nabcd\n", "a=text4|<abcd>"},
      {"a\nx\nabcd\u00e9\n", "a=text8|<x>|<abcd\u00e9>"},
      {"a\nGeneral Electrics\n", "a=text32|<General Electrics>"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_reads(cases[i][0], cases[i][1], 0);
  assert_reads("a\n256\n", "a=u12|256", .needs.tight_types = true);
  assert_bad_data("a\n18446744073709551616\n",
                  "line 2, column 'a': '18446744073709551616' takes the column", 0);
  assert_bad_data("a\n1e18\n0.01\n1e-5\n",
                  "line 3, column 'a': '0.01' takes the column, with its 2 decimals, past", 0);
  assert_bad_data("a\n1e-39\n", "more than 38 decimals", 0);
}

static void declared_types_are_held_to(void **state) {
  (void)state;
  assert_reads("a,b,c\n1.25,007,1\n", "a=i13.3 b=text4 c=text9|1.250 <007> <1>",
               .types = "A=i13.3 b=text c=text9");
  assert_bad_data("a\n255\n256\n", "line 3, column 'a': '256' is outside u8, which holds 0 to 255",
                  .types = "a=u8");
  assert_bad_data("a\n-1.29\n", "holds -1.28 to 1.27", .types = "a=i8.2");
  assert_bad_data("a\n1.250\n1.255\n", "line 3, column 'a': '1.255' has more decimals than the 2",
                  .types = "a=u16.2");
  assert_bad_data("a\nx\ny\n", "line 2, column 'a': 'x' is not a number", .types = "a=u8");
  assert_bad_data("a\nab\na\u00e9\n",
                  "line 3, column 'a': 'a\u00e9' has 3 bytes, too many for text2",
                  .types = "a=text2");
}

static void text_keeps_its_bytes(void **state) {
  (void)state;
  assert_reads("a,b\r\n  x y\u00a0,\" x \"\r\n\"1,\"\"2\"\"\r\n3\",=A1\r\n",
               "a=text8 b=text4|<x y> < x >|<1,\"2\"\n3> <=A1>", 0);
  assert_ok(read_csv(repeated("a\n", "x", SABLE_MAX_TEXT_SIZE, ""), 0));
  assert_string_equal(spelled_table, repeated("a=text255|<", "x", SABLE_MAX_TEXT_SIZE, ">"));
  static const char *const types[] = {"", "a=text", "a=category"};
  for (size_t i = 0; i < SBL_COUNT_OF(types); i++) {
    assert_bad_data(repeated("a\nx", "x", SABLE_MAX_TEXT_SIZE, ""),
                    "has 256 bytes, but text has at most 255", .types = types[i]);
    assert_bad_data("a\nx\nK\xf6ln\n", "line 3, column 'a': 'K?ln' is not UTF-8",
                    .types = types[i]);
  }
}

static void categories_are_coded_in_order_of_appearance(void **state) {
  (void)state;
  assert_reads("a,b\nz,1\ny,\n z ,2\nZ,1\n",
               "a=category b=category?|0<z> 0<1>|1<y> NULL|0<z> 1<2>|2<Z> 0<1>",
               .types = "a=category b=category");
  char file[2048] = "a\n";
  for (int i = 0; i < SABLE_MAX_CATEGORIES; i++)
    (void)snprintf(file + strlen(file), sizeof file - strlen(file), "c%d\n", i);
  assert_ok(read_csv(repeated(file, "c7\n", 1, ""), .types = "a=category"));
  assert_non_null(strstr(spelled_table, "|255<c255>|7<c7>"));
  assert_bad_data(repeated(file, "new\n", 1, ""),
                  "line 258, column 'a': 'new' is one more than the 256", .types = "a=category");
}

static void an_empty_cell_is_null(void **state) {
  (void)state;
  static const char file[] = "a,b,c,d\n-1,,,0\n\"\",abcdefghi, ,1\n";
  assert_reads(file, "a=i8? b=text16? c=u1? d=u1|-1 NULL NULL 0|NULL <abcdefghi> NULL 1", 0);
  assert_reads(file, "a=i4? b=text9? c=text4? d=u1?|-1 NULL NULL 0|NULL <abcdefghi> NULL 1",
               .types = "a=i4 b=text9 c=text d=u1?");
}

static void words_are_null_only_on_request(void **state) {
  (void)state;
  static const char file[] = "a,b\n1,NA\nNA,na\nNA,FR\n-999,DE\n";
  assert_bad_data(file,
                  "line 3, column 'a': 'NA' is not a number; if it marks a missing value, "
                  "add --null 'NA', or else declare --type 'a=text'",
                  0);
  assert_reads(file, "b=text4|<NA>|<na>|<FR>|<DE>", COLUMNS("b"));
  assert_reads(file, "a=u1? b=text4?|1 NULL|NULL <na>|NULL <FR>|NULL <DE>", NULLS("NA", "-999"));
  assert_bad_data("a\n#DIV/0!\n#DIV/0!\n1\n", "--null '#DIV/0!'", 0);
}

static void a_slip_does_not_make_numbers_text(void **state) {
  (void)state;
  static const char *const refused[][2] = {
      {"a\n1\n2o\n", "line 3, column 'a': '2o' is not a number; mend it, make it NULL with --null, "
                     "or declare --type 'a=text'"},
      {"a,b\nca. 5,1\n2,1\n", "'ca. 5' is not a number; mend it"},
      {"a,b\nkg,m\n1,2\n", "if it gives units, remove it"},
      {"a\n$5\n$6.50\n", "line 2, column 'a': '$5' is a number with a currency or a format"},
      {"a\nUSD 900.00\nUSD 1200.50\n", "a currency"},
      {"a;b\n900,00 EUR;1\n", "a currency"},
      {"a\nUS$900\n", "a currency"},
      {"a\n\u2212900 kr.\n", "a currency"},
      {"a\n5 %\n", "a format"},
      {"a\n(5)\n", "a format"},
      {"a\n5-\n", "a format"},
      {"a;b\n1.234,50 \u20ac;1\n", "a currency"}};
  for (size_t i = 0; i < SBL_COUNT_OF(refused); i++)
    assert_bad_data(refused[i][0], refused[i][1], 0);
  assert_reads("a\n3M\n1e99\nIBM\n", "a=text4|<3M>|<1e99>|<IBM>", 0);
  assert_reads("a,b,c\n2024-01-31,10.0.0.1,555 1234\n",
               "a=text16 b=text8 c=text8|<2024-01-31> <10.0.0.1> <555 1234>", 0);
}

static void marks_of_thousands_are_read_where_they_are_certain(void **state) {
  (void)state;
  static const char *const points[] = {"-1,234,567.5", "-1 234 567.5", "-1'234'567.5",
                                       "\u22121\u202f234\u202f567.50"};
  static const char *const commas[] = {"-1.234.567,5", "-1\u00a0234\u00a0567,5", "\u20131234567,5",
                                       "-1,2345675E+06"};
  for (size_t i = 0; i < SBL_COUNT_OF(points); i++) {
    assert_reads(repeated("a\n\"", points[i], 1, "\""), "a=i32.1|-1234567.5", 0);
    assert_reads(repeated("a\n\"", commas[i], 1, "\""), "a=i32.1|-1234567.5",
                 .options.decimal_mark = ',');
    assert_bad_data(repeated("a\n\"", commas[i], 1, "\""), "--decimal-comma", 0);
  }
  static const char *const neither[] = {"1,23.5", "1234,567.5",  "0,123.5", "1,234 567", "1,234,",
                                        ",234.5", "1.234,567.5", "- 5",     "1,2345.5"};
  for (size_t i = 0; i < SBL_COUNT_OF(neither); i++) {
    assert_bad_data(repeated("a\n1\n\"", neither[i], 1, "\""), "line 3,", 0);
    assert_bad_data(repeated("a\n1\n\"", neither[i], 1, "\""), "line 3,",
                    .options.decimal_mark = ',');
  }
}

static void a_doubtful_mark_names_the_options_that_settle_it(void **state) {
  (void)state;
  static const char doubt[] = "may have decimals or a mark of thousands; say how this file marks "
                              "decimals with --decimal-point or --decimal-comma";
  static const char point[] = "a;b\n999;1\n1.250;1\n";
  static const char comma[] = "a,b\n999,1\n\"1,250\",1\n";
  assert_bad_data(point, "line 3, column 'a': '1.250' may have", 0);
  assert_bad_data(point, doubt, .types = "a=i32.2");
  assert_bad_data(point, doubt, .types = "a=i32.2 b=u1", .through_pipe = true);
  assert_bad_data(point, "--decimal-comma", .types = "a=u32");
  assert_bad_data(comma, doubt, 0);
  assert_bad_data(comma, doubt, .types = "a=u32.3");
  assert_reads(point, "a=u32.2 b=u1|999.00 1|1.25 1", .options.decimal_mark = '.');
  assert_reads(comma, "a=u32.2 b=u1|999.00 1|1.25 1", .options.decimal_mark = ',');
  assert_reads(point, "a=u16 b=u1|999 1|1250 1", .options.decimal_mark = ',');
  assert_reads(comma, "a=u16 b=u1|999 1|1250 1", .options.decimal_mark = '.');
  assert_bad_data(point, doubt, .types = "a=u32.3");
  assert_bad_data("a\tb\n1.250\t1\n999\t1,50\n", doubt, .types = "b=text");
  assert_bad_data("a,b\n1.250,\"2,50 \u20ac\"\n", doubt, .options.columns = (const char *[]){"a"},
                  .options.column_count = 1);
  assert_reads("a,b\n1.250,\"1,250\"\n", "a=u8.2 b=text8|1.25 <1,250>", .types = "b=text");
  assert_reads(point, "a=text8 b=u1|<999> 1|<1.250> 1", .types = "a=text");
  assert_reads("a;b\n1.250;1,250\n0.5;0.5\n", "a=u8.2 b=u16.1|1.25 1250.0|0.50 0.5", 0);
  assert_bad_data("a;b\n1.250;1\n0.5;1\n1,5;1\n",
                  "line 4, column 'a': '1,5' seems to have a "
                  "decimal comma; say so with --decimal-comma",
                  0);
  assert_bad_data("a;b\n1,5;1\n0.5;1\n", "line 3, column 'a': '0.5' has a decimal point",
                  .options.decimal_mark = ',');
}

static void a_pipe_needs_whole_types(void **state) {
  (void)state;
  static const char file[] = "a,b\nx,\n";
  assert_bad_data(file, "the type of 'b' cannot", .types = "a=category", .through_pipe = true);
  assert_bad_data(file, "the size of 'a' cannot", .types = "a=text b=u8?", .through_pipe = true);
  assert_bad_data(file,
                  "line 2, column 'b': the value is missing, which u8 does not allow; "
                  "declare --type 'b=u8?'",
                  .types = "a=text1 b=u8", .through_pipe = true);
  assert_reads(file, "a=category b=u8?|0<x> NULL", .types = "a=category b=u8?",
               .through_pipe = true);
}

static void schemes_of_numbers_refuse_the_rest_by_line(void **state) {
  (void)state;
  assert_bad_data("a,b\n1,\n",
                  "line 2, column 'b': the value is missing; fill it in, or leave the "
                  "column out with --columns (text and NULL need a TFHE key)",
                  .needs.only_numbers = true);
  assert_bad_data("a,b\n1,x\n", "need a TFHE key", .needs.only_numbers = true);
  assert_reads("a,b\n1,x\n", "a=u1|1", COLUMNS("a"), .needs.only_numbers = true);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(inferred_widths_are_rounded_up),
      cmocka_unit_test(declared_types_are_held_to),
      cmocka_unit_test(text_keeps_its_bytes),
      cmocka_unit_test(categories_are_coded_in_order_of_appearance),
      cmocka_unit_test(an_empty_cell_is_null),
      cmocka_unit_test(words_are_null_only_on_request),
      cmocka_unit_test(a_slip_does_not_make_numbers_text),
      cmocka_unit_test(marks_of_thousands_are_read_where_they_are_certain),
      cmocka_unit_test(a_doubtful_mark_names_the_options_that_settle_it),
      cmocka_unit_test(a_pipe_needs_whole_types),
      cmocka_unit_test(schemes_of_numbers_refuse_the_rest_by_line)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
