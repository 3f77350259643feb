/* How CSV files are laid out: delimiters, lines, headers, titles and ragged rows. */
#include <stdio.h>

#include "table/csv_rig.h"

static const char CLEAN[] = "id=u16 price=i16.2|7 -0.50|1000 12.25";

static void files_as_people_save_them_read_alike(void **state) {
  (void)state;
  static const char *const files[] = {"id,price\n7,-0.5\n1000,12.25\n",
                                      "id,price\n7,-0.5\n1000,12.25",
                                      "\xef\xbb\xbf\"id\",price\r\n7,-0.5\r\n1000,12.25\r\n",
                                      "id,price\r7,-0.5\r1000,12.25\r",
                                      "id,price\r\r\n7,-0.5\r\r\n1000,12.25\r\r\n",
                                      "\n\nid,price\n\n7,-0.5\n  \n1000,12.25\n\n\n",
                                      " id , price \n 7 ,\t-0.5\n \"1000\" ,\" 12.25\u00a0\"\n",
                                      "id;price\n7;-0.5\n1000;12.25\n",
                                      "id|price\n7|-0.5\n1000|12.25\n",
                                      "sep=:\r\nid:price\r\n7:-0.5\r\n1000:12.25\r\n",
                                      "id\tprice\n7\t-0.5\n1000\t 12.25\n",
                                      "id,price,,\n7,-0.5,\n1000,12.25,,\n",
                                      "id,price\n7,-0.5,,\n1000,12.25,,\n",
                                      ",,,\n,id,,price\n,7,,-0.5\n,1000,,12.25\n",
                                      "\"\"\nid,price\n7,-0.5\n\"\"\n1000,12.25\n",
                                      "id,price\n+007,-.500\n1e3,1225E-2\n"};
  for (size_t i = 0; i < SBL_COUNT_OF(files); i++) {
    assert_reads(files[i], CLEAN, 0);
    assert_reads(files[i], CLEAN, .types = "ID=u16 Price=i16.2", .through_pipe = true);
  }
  assert_reads("id price\n7 -0.5\n1000 12.25\n", CLEAN, .options.delimiter = ' ');
  assert_reads("\"net\r\nprice\",a|b\n1,0\n", "net price=u1 a|b=u1|1 0", 0);
}

static void other_columns_may_hold_anything(void **state) {
  (void)state;
  assert_reads(",price,\"x;\",id,\"x;\"\na,-0.5,\"two\nlines, \"\"quoted\"\"\",7,\n"
               "\xff,12.25,,1000,\n",
               CLEAN, COLUMNS("ID", "Price"));
}

static void a_title_names_the_option_that_skips_it(void **state) {
  (void)state;
  static const char *const files[] = {
      "Prices 2024\n\nid,price\n7,-0.5\n1000,12.25\n",
      "Prices,\n,\nid,price\n7,-0.5\n1000,12.25\n",
      "Prices\r\nof May\r\nid;price\r\n7;-0.5\r\n1000;12.25\r\n",
      "\xef\xbb\xbfPrices\rMay 5\rid\tprice\r7\t-0.5\r1000\t12.25\r",
      "Prices, May\n\nid;price\n7;-0.5\n1000;12.25\n",
      "Prices, May\n\nid\tprice\n7\t-0.5\n1000\t12.25\n",
      "Prices, north, May\n\nid,price\n7,-0.5\n1000,12.25\n",
      "# prices\n# of May\nid,price\n7,-0.5\n1000,12.25\n",
      "sep=;\nPrices\nid;price\n7;-0.5\n1000;12.25\n",
      ",Prices\n\nid,price\n7,-0.5\n1000,12.25\n",
      "2024\n\nid,price\n7,-0.5\n1000,12.25\n"};
  for (size_t i = 0; i < SBL_COUNT_OF(files); i++) {
    static const char hint[] = "if line 3 is the header, add --skip-lines 2";
    assert_bad_data(files[i], hint, 0);
    assert_bad_data(files[i], hint, COLUMNS("id", "price"));
    assert_reads(files[i], CLEAN, .options.skip_lines = 2);
  }
  static const char as_wide[] = "Report,May\nid,price\n7,-0.5\n1000,12.25\n";
  assert_bad_data(as_wide,
                  "line 2, column 'Report': 'id' is not a number; if this line is the "
                  "header, add --skip-lines 1",
                  0);
  assert_bad_data(as_wide, "--skip-lines", COLUMNS("id"));
  static const char quoted[] = "\nThe \"best\" prices; May, June\nid,price\n7,-0.5\n1000,12.25\n";
  assert_bad_data(quoted, "line 2: the header has more than one of comma, semicolon and tab", 0);
  assert_bad_data(quoted, "--skip-lines", .options.delimiter = ',');
  assert_reads(quoted, CLEAN, .options.skip_lines = 2);
}

static void skipped_lines_still_count(void **state) {
  (void)state;
  assert_bad_data("x\r\ny\r\na,b\r\n1\r\n", "line 4: there is 1 cell, but the header on line 3",
                  .options.skip_lines = 2);
  assert_bad_data("a\n1\n", "is empty after --skip-lines", .options.skip_lines = UINT64_MAX);
  /* The header lies before, across and after the end of the first read. */
  for (size_t lines = 21840; lines < 21850; lines++)
    assert_reads(repeated("", "x\r\n", lines, "id;price\r\n7;-0.5\r\n1000;12.25"), CLEAN,
                 .options.skip_lines = lines);
}

static void ragged_rows_are_padded_or_cut_on_request(void **state) {
  (void)state;
  static const char file[] = "a,b\n1\n2,3\n4,5,6\n";
  assert_bad_data(file,
                  "line 2: there is 1 cell, but the header on line 1 has 2; mend or remove "
                  "the row, or make its missing cells NULL with --ragged pad",
                  0);
  assert_bad_data(file, "line 2: there is 1 cell", .options.ragged = SABLE_RAGGED_CUT);
  assert_bad_data(file, "line 4: there are 3 cells", .options.ragged = SABLE_RAGGED_PAD);
  assert_bad_data(file, "--ragged cut", .options.ragged = SABLE_RAGGED_PAD);
  assert_reads(file, "a=u8 b=u8?|1 NULL|2 3|4 5", .options.ragged = SABLE_RAGGED_BOTH);
}

static void a_surplus_cell_hides_no_split_number(void **state) {
  (void)state;
  assert_bad_data("id,cost,note\n1,1,234.50,\n2,7,\n",
                  "line 2: there are 4 cells, but the header has 3 and line 3 has 3", 0);
  assert_bad_data("id,cost,note\n2,7,\n1,1,234.50,\n",
                  "line 3: there are 4 cells, but the header has 3 and line 2 has 3", 0);
  assert_bad_data("id,cost,note,\n2,7,,\n1,1,234.50,,\n", "line 3: there are 5 cells", 0);
}

static void a_file_may_have_one_column(void **state) {
  (void)state;
  assert_bad_data("a\n1,5\n", "--decimal-comma", 0);
  assert_reads("a\n1,5\n2\n", "a=u8.1|1.5|2.0", .options.decimal_mark = ',');
  assert_bad_data("Title\na,b\n\"1,5\",2\n", "--skip-lines 1", .options.decimal_mark = ',');
  assert_bad_data("a\nx;y\n", "add --delimiter ,", 0);
  assert_reads("a\nx;y\n", "a=text4|<x;y>", .options.delimiter = ',');
}

static char notes[1024];

static void take_note(void *context, const char *message) {
  (void)context;
  (void)snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s\n", message);
}

static void no_empty_row_is_kept_or_lost_in_silence(void **state) {
  (void)state;
  static const struct {
    const char *file;
    sable_empty_rows how;
    const char *table;
    const char *note;
  } cases[] = {
      {"a,b\n1,\n,\n\n0,1\n\"\", \n", SABLE_EMPTY_ROWS_DEFAULT,
       "a=u1? b=u1?|1 NULL|NULL NULL|0 1|NULL NULL",
       "line 3: a row of empty cells counts as a row of NULLs (2 in all)"},
      {"a\tb\n\t\n0\t1\n", SABLE_EMPTY_ROWS_DEFAULT, "a=u1? b=u1?|NULL NULL|0 1",
       "--empty-rows skip"},
      {"a,b\n,\n\n0,1\n", SABLE_EMPTY_ROWS_KEEP, "a=u1? b=u1?|NULL NULL|0 1", NULL},
      {"a,b\n,\n\n0,1\n,,,\n", SABLE_EMPTY_ROWS_SKIP, "a=u1 b=u1|0 1", NULL},
      {"a,b\n\n0,1\n\n", SABLE_EMPTY_ROWS_DEFAULT, "a=u1 b=u1|0 1", NULL},
      {"a\r\n1\r\n\"\"\r\n", SABLE_EMPTY_ROWS_DEFAULT, "a=u1?|1|NULL", NULL},
      {"a\r\n1\r\n\r\n\"\"\r\n0\r\n", SABLE_EMPTY_ROWS_DEFAULT, "a=u1?|1|NULL|0",
       "line 3: a blank line is passed over (1 in all); if such lines are missing values, add "
       "--empty-rows keep"},
      {"a\r\n1\r\n\r\n\"\"\r\n0\r\n\r\n", SABLE_EMPTY_ROWS_KEEP, "a=u1?|1|NULL|NULL|0|NULL", NULL},
      {"a\r\n1\r\n\r\n\"\"\r\n0\r\n", SABLE_EMPTY_ROWS_SKIP, "a=u1|1|0", NULL}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    notes[0] = '\0';
    assert_reads(cases[i].file, cases[i].table, .options.empty_rows = cases[i].how,
                 .options.note = take_note);
    if (cases[i].note) {
      assert_non_null(strstr(notes, cases[i].note));
      assert_string_equal(strchr(notes, '\n'), "\n");
    } else {
      assert_string_equal(notes, "");
    }
  }
  assert_bad_data("a,b\n1,0\n,\n", "--empty-rows skip", .needs.only_numbers = true);
  assert_bad_data("a,b\n1,0\n,\n", "--empty-rows skip", .types = "a=u1 b=u1", .through_pipe = true);
}

static void a_row_of_data_is_no_header(void **state) {
  (void)state;
  assert_bad_data("1,2\n3,4\n", "line 1: the header has the number '1' for a name", 0);
  assert_bad_data("Ann,30\nBob,40\n", "line 1: the header has the number '30'", 0);
  assert_bad_data("2023,2024\n3,4\n", "list them with --columns", 0);
  assert_reads("1,2\n3,4\n", "2=u8|4", COLUMNS("2"));
  assert_reads("firm,2023\nx,4\n", "firm=text4 2023=u8|<x> 4", 0);
  assert_bad_data("a,b\nx,y\nA,B\nz,w\n", "line 3: the header is repeated", 0);
}

static void lost_leading_zeros_get_a_note(void **state) {
  (void)state;
  notes[0] = '\0';
  assert_ok(read_csv("a,b,c,d\n0,01,01,x\n0.5,2,2,y\n10,3,3,01\n", .types = "b=u8 c=text",
                     .options.note = take_note));
  assert_string_equal(notes, "");
  assert_ok(read_csv("zip\n10001\n02134\n", .options.note = take_note));
  assert_non_null(strstr(notes, "line 3: '02134' is read as a number"));
  assert_non_null(strstr(notes, "--type 'zip=text'"));
}

static void totals_and_notes_below_the_table_are_refused(void **state) {
  (void)state;
  static const char *const files[] = {
      "n,cost\nx,1\ny,2\nTotal,3\n", "n,cost\nx,1\n\n TOTALS: ,1\n,\n\n", "cost;n\n1;x\n2;y\n3;sum",
      ",n,cost\n,x,1\n,y,2\n,Grand Total,3\n"};
  for (size_t i = 0; i < SBL_COUNT_OF(files); i++) {
    assert_bad_data(files[i], "line 4: the last row is labelled as totals", 0);
    assert_bad_data(files[i], "line 4: the last row is labelled as totals", COLUMNS("cost"),
                    .types = "cost=u8?", .through_pipe = true);
  }
  assert_reads("n,cost\nTotal,1\nSumatra,2\n", "cost=u8|1|2", COLUMNS("cost"));
  assert_reads("word\nof\nsum\n", "word=text4|<of>|<sum>", 0);
  assert_bad_data("n,cost\nx,1\n,\nSource: us,\nMay,\n", "line 4: this looks like a note", 0);
  assert_reads("n,cost\n\nx,1\n\ny,1\n\nz,\n", "n=text4 cost=u1?|<x> 1|<y> 1|<z> NULL", 0);
}

static void trouble_is_named_with_its_line(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "is empty"},
      {"a,b\r\n1,2\r\n\r\n3\r\n", "line 4: there is 1 cell, but the header on line 1 has 2"},
      {"a,b\r1,2\r3,4,5\r", "line 3: there are 3 cells"},
      {"\"a\n\",b\n1,2\n1,x\n", "line 4, column 'b': 'x' is not a number"},
      {"a,b,A\n1,2,3\n", "line 1: columns 1 and 3 are both named 'a'"},
      {",a\n0,1\n", "line 1: column 1 has no name"},
      {"a,b;c\n1,2;3\n", "--delimiter"},
      {"a,b\n1,\"2\n3,4\n", "line 2: a quote is never closed"},
      {"a,b\n1,\"2\n3,\"4\"\n", "line 2: a quote is out of place"},
      {"gr\xf6\xdf,b\n1,2\n", "save it as UTF-8"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_bad_data(cases[i][0], cases[i][1], 0);
  assert_refused(read_csv_bytes("\xff\xfex\0\n\0", 6, (reading){0}), SABLE_ERROR_DATA, "UTF-16");
  assert_bad_data("a,b\n1,2\n", "no column 'c'; the header has a, b", .types = "c=u8");
}

static void bad_options_are_refused(void **state) {
  (void)state;
  assert_refused(read_csv("a\n", .options.delimiter = '"'), SABLE_ERROR_ARGUMENT, "delimiter");
  assert_refused(read_csv("a\n", .options.decimal_mark = ';'), SABLE_ERROR_ARGUMENT, "a point or");
  assert_refused(read_csv("a\n", .options.ragged = 4), SABLE_ERROR_ARGUMENT, "ragged");
  assert_refused(read_csv("a\n", .options.empty_rows = 3), SABLE_ERROR_ARGUMENT, "empty rows");
  assert_refused(read_csv("a\n", .options.null_count = 1), SABLE_ERROR_ARGUMENT, "nulls[0]");
  assert_refused(read_csv("a\n", COLUMNS("a", NULL)), SABLE_ERROR_ARGUMENT, "columns[1]");
  assert_refused(read_csv("a\n", COLUMNS("a", "A")), SABLE_ERROR_ARGUMENT, "asked for twice");
}

static void lines_are_counted_across_reads(void **state) {
  (void)state;
  assert_ok(read_csv(repeated("a\r\n", "1\r\n", 100000, "0"),
                     .options.empty_rows = SABLE_EMPTY_ROWS_KEEP));
  assert_string_equal(spelled_table, repeated("a=u1", "|1", 100000, "|0"));
  assert_bad_data(repeated("a\r\n", "1\r\n", 100000, "x"), "line 100002,", 0);
}

static void limits_hold(void **state) {
  (void)state;
  assert_reads(repeated("a\n\"", "0", SABLE_MAX_CELL_SIZE, "\"\n"), "a=u1|0", 0);
  assert_bad_data(repeated("a\n", "0", SABLE_MAX_CELL_SIZE + 1, "\n"),
                  "line 2: a cell is longer than 65536 bytes", 0);
  assert_bad_data(repeated("a\n\"", "1\n", 1000000, ""), "closing quote", 0);
  assert_bad_data(repeated("a\n", " ", 3000000, "1"), "the row is longer", 0);
  assert_bad_data(repeated("a", ",b", SABLE_MAX_COLUMNS, ""), "4096 cells", 0);
  assert_ok(read_csv(repeated("", "n", SABLE_MAX_NAME_SIZE, ""), 0));
  assert_bad_data(repeated("n", "n", SABLE_MAX_NAME_SIZE, ""), "255 bytes", 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(files_as_people_save_them_read_alike),
                                     cmocka_unit_test(other_columns_may_hold_anything),
                                     cmocka_unit_test(a_title_names_the_option_that_skips_it),
                                     cmocka_unit_test(skipped_lines_still_count),
                                     cmocka_unit_test(ragged_rows_are_padded_or_cut_on_request),
                                     cmocka_unit_test(a_surplus_cell_hides_no_split_number),
                                     cmocka_unit_test(a_file_may_have_one_column),
                                     cmocka_unit_test(no_empty_row_is_kept_or_lost_in_silence),
                                     cmocka_unit_test(a_row_of_data_is_no_header),
                                     cmocka_unit_test(lost_leading_zeros_get_a_note),
                                     cmocka_unit_test(totals_and_notes_below_the_table_are_refused),
                                     cmocka_unit_test(trouble_is_named_with_its_line),
                                     cmocka_unit_test(bad_options_are_refused),
                                     cmocka_unit_test(lines_are_counted_across_reads),
                                     cmocka_unit_test(limits_hold)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
