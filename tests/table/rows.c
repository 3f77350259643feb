/* Results of many rows through the public calls and their files, with the clear executor. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/size.h"
#include "sable/tfhe.h"
#include "table/clear_executor.h"
#include "table/damage.h"
#include "table/files/result.h"
#include "table/random_query.h"

/* The files have groups of 8, 8 and 3 rows, and of 8 and 3. */
enum { ROW_COUNT = 30, FIRST_FILE_ROWS = 19, GROUP_COUNT = 5 };

static const char ROWS[] = "SELECT A, a * b - 0.5 AS x, 7 FROM t";
static const char TOTALS[] = "SELECT count(*) AS n, sum(a * b) AS s, avg(b) AS m FROM t";

static sable_secret_key *secret;
static sable_server_key *server;
static clear_table clear;
static sable_table *table;

/* Row r has a = r and b = (r - 6) / 1000. */
static int make_table(void **state) {
  (void)state;
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_tfhe_params_named(&params, "insecure-test"));
  assert_ok(sable_tfhe_secret_key_generate(&secret, &params));
  assert_ok(sable_tfhe_server_key_generate(&server, secret, NULL));
  clear = clear_table_create(schema_of("a=u8 b=i16.3"), ROW_COUNT);
  for (size_t row = 0; row < ROW_COUNT; row++) {
    clear.columns[0][row] = row;
    clear.columns[1][row] = row - 6;
  }
  const char *paths[] = {
      clear_table_encrypt("1.sable", &clear, 0, FIRST_FILE_ROWS, secret),
      clear_table_encrypt("2.sable", &clear, FIRST_FILE_ROWS, ROW_COUNT - FIRST_FILE_ROWS, secret)};
  assert_ok(sable_table_open(&table, paths, 2));
  clear_executor_table = &clear;
  return 0;
}

static int free_table(void **state) {
  (void)state;
  sable_table_free(table);
  clear_table_free(&clear);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  return 0;
}

static const char *expected_rows(void) {
  static char csv[QUERY_TEXT_SIZE];
  csv[0] = '\0';
  append(csv, "a,x,7\n");
  for (int row = 0; row < ROW_COUNT; row++)
    append(csv, "%d,%.3f,7\n", row, (row * (row - 6) - 500) / 1000.0);
  return csv;
}

static sable_status write_result(const char *path, const sable_table *from, const char *sql,
                                 const sable_query_options *options) {
  sable_query *query = NULL;
  SBL_TRY(sable_query_prepare(&query, from, sql, NULL));
  const sable_status status = sable_query_write(test_stream, path, server, query, options);
  sable_query_free(query);
  return status;
}

static sable_status read_answer(sable_answer **answer, const char *path, bool for_sharing) {
  const sable_decrypt_options options = {sizeof options, for_sharing};
  sable_result *result = NULL;
  SBL_TRY(sable_result_load(&result, path));
  const sable_status status = sable_result_decrypt(answer, secret, result, &options);
  sable_result_free(result);
  return status;
}

static sable_answer *ask(const sable_table *from, const char *sql, bool for_sharing) {
  const char *path = test_path("r.sable");
  sable_answer *answer = NULL;
  assert_ok(write_result(path, from, sql, NULL));
  assert_ok(read_answer(&answer, path, for_sharing));
  return answer;
}

typedef struct receipt {
  char csv[QUERY_TEXT_SIZE];
  size_t part_count;
  size_t part_limit;
} receipt;

static bool receive(void *context, const sable_answer *part) {
  receipt *received = context;
  assert_in_range(sable_answer_row_count(part), 1, CLEAR_GROUP_ROWS);
  append(received->csv, "%s", sable_answer_csv(part));
  return ++received->part_count < received->part_limit;
}

static void rows_stream_a_group_at_a_time(void **state) {
  (void)state;
  const char *path = test_path("streamed.sable");
  receipt all = {.part_limit = SIZE_MAX};
  sable_result *result = NULL;
  assert_ok(write_result(path, table, ROWS, NULL));
  assert_ok(sable_result_load(&result, path));
  assert_ok(sable_result_save(result, path));
  assert_ok(sable_result_decrypt_parts(secret, result, NULL, receive, &all));
  assert_string_equal(all.csv, expected_rows());
  assert_int_equal(all.part_count, GROUP_COUNT);
  assert_refused(
      sable_result_decrypt_parts(secret, result, NULL, receive, &(receipt){.part_limit = 2}),
      SABLE_ERROR_CANCELLED, "stopped");
  sable_result_free(result);
  sable_answer *answer = NULL;
  assert_ok(read_answer(&answer, path, true));
  assert_answer(answer, expected_rows());
}

static void rows_may_be_few_or_known(void **state) {
  (void)state;
  assert_answer(ask(table, "SELECT * FROM t WHERE a = 3 OR a > 28", false),
                "a,b\n3,-0.003\n29,0.023\n");
  assert_answer(ask(table, "SELECT a FROM t WHERE a < 0", false), "a\n");
  sable_answer *answer = ask(table, "SELECT 1.5 * 3 FROM t", false);
  assert_int_equal(sable_answer_row_count(answer), ROW_COUNT);
  assert_string_equal(sable_answer_cell(answer, ROW_COUNT - 1, 0), "4.5");
  sable_answer_free(answer);
  const char *path = clear_table_encrypt("empty.sable", &clear, 0, 0, secret);
  sable_table *empty = NULL;
  assert_ok(sable_table_open(&empty, &path, 1));
  assert_answer(ask(empty, ROWS, false), "a,x,7\n");
  assert_answer(ask(empty, TOTALS, false), "n,s,m\n0,,\n");
  sable_table_free(empty);
}

static void assert_ranges_merge(const char *sql, const char *csv) {
  static const uint64_t ranges[][2] = {{21, 9}, {0, 3}, {5, 0}, {4, 17}, {3, 1}};
  const char *path = test_path("p.sable");
  sable_query *query = NULL;
  sable_partial *merged = NULL;
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  assert_ok(sable_query_prepare(&query, table, sql, NULL));
  assert_ok(sable_query_run(test_stream, &merged, server, query, 0, 0, NULL));
  for (size_t i = 0; i < SBL_COUNT_OF(ranges); i++) {
    sable_partial *partial = NULL;
    assert_refused(sable_query_finish(test_stream, &result, server, query, merged),
                   SABLE_ERROR_ARGUMENT, "lacks rows");
    assert_ok(
        sable_query_run(test_stream, &partial, server, query, ranges[i][0], ranges[i][1], NULL));
    assert_ok(sable_partial_save(partial, path));
    sable_partial_free(partial);
    assert_ok(sable_partial_load(&partial, path));
    assert_ok(sable_partial_merge(merged, partial));
    sable_partial_free(partial);
  }
  assert_ok(sable_query_finish(test_stream, &result, server, query, merged));
  assert_ok(sable_result_decrypt(&answer, secret, result, NULL));
  assert_answer(answer, csv);
  sable_result_free(result);
  sable_partial_free(merged);
  sable_query_free(query);
}

static void ranges_may_cut_groups(void **state) {
  (void)state;
  assert_ranges_merge(ROWS, expected_rows());
  assert_ranges_merge(TOTALS, "n,s,m\n30,5.945,0.0085\n");
}

static void cells_are_exact_or_have_a_bound(void **state) {
  (void)state;
  sable_cell_info cell = {.struct_size = sizeof cell};
  sable_answer *answer = ask(table, ROWS, false);
  assert_ok(sable_answer_describe_cell(&cell, answer, 1, 1));
  assert_true(cell.is_exact && cell.value == -0.505 && cell.error_bound == 0);
  assert_memory_equal(cell.scaled, ((int64_t[]){-505, -1, -1, -1}), sizeof cell.scaled);
  assert_string_equal(cell.text, "-0.505");
  assert_refused(sable_answer_describe_cell(&cell, answer, ROW_COUNT, 0), SABLE_ERROR_ARGUMENT,
                 "no row 30");
  sable_answer_free(answer);
  clear_executor.is_approximate = true;
  assert_answer(ask(table, ROWS, false), expected_rows());
  assert_answer(ask(table, TOTALS, true), "n,s,m\n30,5.9,0.009\n");
  answer = ask(table, TOTALS, false);
  clear_executor.is_approximate = false;
  assert_ok(sable_answer_describe_cell(&cell, answer, 0, 2));
  assert_true(!cell.is_exact && fabs(cell.value - 0.0085) <= cell.error_bound);
  assert_answer(answer, "n,s,m\n30,5.945,0.00850\n");
}

static void what_needs_tfhe_is_refused_by_name(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"SELECT sum(a) FROM t WHERE a > 1 GROUP BY b", "position 22: WHERE needs TFHE"},
      {"SELECT a FROM t WHERE 1", "'sable keygen --scheme tfhe'"},
      {"SELECT sum(b * (a > 1)) FROM t", "position 19: a comparison needs TFHE"},
      {"SELECT NOT a FROM t", "position 8: NOT needs TFHE"},
      {"SELECT a OR b FROM t", "position 10: OR needs TFHE"},
      {"SELECT a / 2 FROM t", "position 10: division needs TFHE"},
      {"SELECT a / 2 FROM t", "write a * 0.01 for a / 100"},
      {"SELECT max(a) FROM t", "position 8: max needs TFHE"},
      {"SELECT 2 * sum(a) FROM t", "position 12: a total inside an expression needs TFHE"},
      {"SELECT CASE WHEN a < 1 THEN 1 END FROM t", "position 8: CASE needs TFHE"},
      {"SELECT count(*) FROM t GROUP BY a", "position 24: GROUP BY needs TFHE"},
      {"SELECT a*a*a*a*a*a*a*a*a FROM t", "position 23: too deep"}};
  const char *path = test_path("refused.sable");
  clear_executor.only_arithmetic = true;
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(write_result(path, table, cases[i][0], NULL), SABLE_ERROR_QUERY, cases[i][1]);
  assert_int_not_equal(access(path, F_OK), 0);
  assert_answer(ask(table, ROWS, false), expected_rows());
  clear_executor.only_arithmetic = false;
}

static bool stop_halfway(void *context, uint64_t done, uint64_t total) {
  (void)context;
  return done < total / 2;
}

static void a_stopped_query_leaves_no_file(void **state) {
  (void)state;
  const char *path = test_path("stopped.sable");
  const sable_query_options options = {sizeof options, stop_halfway, NULL, NULL};
  assert_refused(write_result(path, table, ROWS, &options), SABLE_ERROR_CANCELLED, "stopped");
  assert_int_not_equal(access(path, F_OK), 0);
}

static sable_status read_damaged(const sbl_reader *reader, damage change) {
  const char *path = copy_damaged(reader, change);
  sable_answer *answer = NULL;
  const sable_status status = read_answer(&answer, path, false);
  sable_answer_free(answer);
  return status;
}

static sbl_reader *open_result(const char *sql) {
  const char *path = test_path("whole.sable");
  sbl_reader *reader = NULL;
  assert_ok(write_result(path, table, sql, NULL));
  assert_ok(sbl_reader_open(&reader, path));
  return reader;
}

/* After the description, each group has a section for its range and two for its outputs. */
static void impossible_results_are_refused(void **state) {
  (void)state;
  sbl_reader *reader = open_result(ROWS);
  assert_ok(read_damaged(reader, (damage){0}));
  for (size_t i = 0; i < reader->section_count; i++)
    assert_refused(read_damaged(reader, (damage){.first_dropped = i, .dropped_count = 1}),
                   SABLE_ERROR_FORMAT, "is damaged");
  for (size_t i = 1; i < reader->section_count; i += 3)
    assert_refused(read_damaged(reader, (damage){.first_dropped = i, .dropped_count = 3}),
                   SABLE_ERROR_FORMAT, "do not make up the rows");
  for (size_t i = 0; i < reader->sections[4].size; i++)
    assert_int_equal(read_damaged(reader, (damage){.changed = 4, .offset = i, .flipped_bits = 1}),
                     SABLE_ERROR_FORMAT);
  assert_refused(read_damaged(reader, (damage){.changed = 2, .offset = 1, .flipped_bits = 1}),
                 SABLE_ERROR_FORMAT, "a value that its query cannot give");
  sbl_reader_free(reader);
}

/* Some changes, such as to a heading, give another sound result. */
static void any_description_is_read_or_refused(void **state) {
  (void)state;
  sbl_reader *reader = open_result("SELECT avg(b) FROM t WHERE a > 2");
  size_t refused = 0;
  for (size_t i = 0; i < reader->sections[0].size; i++) {
    const damage change = {.offset = i, .flipped_bits = (uint8_t)(1U << below(8))};
    const sable_status status = read_damaged(reader, change);
    assert_true(status == SABLE_OK || status == SABLE_ERROR_FORMAT);
    refused += status != SABLE_OK;
  }
  assert_true(refused > reader->sections[0].size / 3);
  sbl_reader_free(reader);
}

static void damage_shows_before_any_row(void **state) {
  (void)state;
  sbl_reader *reader = open_result(ROWS);
  const uint64_t last_output = reader->sections[reader->section_count - 1].offset;
  char *bytes = sbl_alloc(reader->file_size, 1);
  sable_result *result = NULL;
  assert_int_equal(pread(reader->descriptor, bytes, reader->file_size, 0), reader->file_size);
  assert_refused(sable_result_load(&result, test_write_file("cut.sable", bytes, last_output)),
                 SABLE_ERROR_FORMAT, "truncated");
  bytes[last_output] ^= 1;
  assert_refused(sable_result_load(&result, test_write_file("bit.sable", bytes, reader->file_size)),
                 SABLE_ERROR_FORMAT, "checksum");
  sbl_free(bytes);
  sbl_reader_free(reader);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(rows_stream_a_group_at_a_time),
                                     cmocka_unit_test(rows_may_be_few_or_known),
                                     cmocka_unit_test(ranges_may_cut_groups),
                                     cmocka_unit_test(cells_are_exact_or_have_a_bound),
                                     cmocka_unit_test(what_needs_tfhe_is_refused_by_name),
                                     cmocka_unit_test(a_stopped_query_leaves_no_file),
                                     cmocka_unit_test(impossible_results_are_refused),
                                     cmocka_unit_test(any_description_is_read_or_refused),
                                     cmocka_unit_test(damage_shows_before_any_row)};
  return cmocka_run_group_tests(tests, make_table, free_table);
}
