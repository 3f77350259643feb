/* Tables through the public calls, under the small insecure set. */
#include <string.h>
#include <unistd.h>

#include "sable/tfhe.h"
#include "table/files/result.h"
#include "table/random_query.h"
#include "tfhe/server_key.h"

enum { GROUP_ROWS = 4096 };

static const char SQL[] = "SELECT count(*) AS n, sum(b) AS s FROM t WHERE a > 1";

/* The second pair of keys belongs to someone else. */
static sable_secret_key *secrets[2];
static sable_server_key *servers[2];

static int make_keys(void **state) {
  (void)state;
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_tfhe_params_named(&params, "insecure-test"));
  for (size_t i = 0; i < 2; i++) {
    assert_ok(sable_tfhe_secret_key_generate(&secrets[i], &params));
    assert_ok(sable_tfhe_server_key_generate(&servers[i], secrets[i], NULL));
  }
  return 0;
}

static int free_keys(void **state) {
  (void)state;
  for (size_t i = 0; i < 2; i++) {
    sable_secret_key_free(secrets[i]);
    sable_server_key_free(servers[i]);
  }
  return 0;
}

static sable_table *encrypt_table(const clear_table *clear, const sable_secret_key *key) {
  const char *path = clear_table_encrypt("t.sable", clear, 0, clear->row_count, key);
  sable_table *table = NULL;
  assert_ok(sable_table_open(&table, &path, 1));
  return table;
}

/* Row r has a = r mod 4 and b = (r - 6) / 10. */
static clear_table counting_table(size_t row_count) {
  clear_table clear = clear_table_create(schema_of("a=u2 b=i5.1"), row_count);
  for (size_t row = 0; row < row_count; row++) {
    clear.columns[0][row] = row % 4;
    clear.columns[1][row] = row - 6;
  }
  return clear;
}

/* Sends the result through a file, and frees it. */
static sable_answer *decrypt(sable_result *result) {
  const char *path = test_path("r.sable");
  sable_answer *answer = NULL;
  assert_ok(sable_result_save(result, path));
  sable_result_free(result);
  assert_ok(sable_result_load(&result, path));
  assert_refused(sable_result_decrypt(&answer, secrets[1], result, NULL), SABLE_ERROR_KEY,
                 "another key");
  assert_ok(sable_result_decrypt(&answer, secrets[0], result, NULL));
  sable_result_free(result);
  return answer;
}

static sable_answer *ask(const sable_table *table, const char *sql) {
  sable_result *result = NULL;
  assert_ok(sable_table_query(test_stream, &result, servers[0], table, sql, NULL));
  return decrypt(result);
}

static void random_queries_agree_with_sqlite(void **state) {
  (void)state;
  for (size_t round = 0; round < 6; round++) {
    clear_table clear = random_table(2 * round, round % 2 ? 9 : 24);
    sqlite3 *database = copy_to_sqlite(&clear);
    sable_table *table = encrypt_table(&clear, secrets[0]);
    sable_stream_set_budget(test_stream, round == 3 ? 1 : 0); /* a row to a chunk */
    for (unsigned i = 0; i < 5; i++) {
      random_query query;
      make_random_query(&query, &clear, i % 3);
      assert_agrees_with_sqlite(ask(table, query.ours), database, &query);
    }
    sable_table_free(table);
    sqlite3_close(database);
    clear_table_free(&clear);
  }
}

static void averages_are_finished_by_decryption(void **state) {
  (void)state;
  clear_table clear = counting_table(12);
  sable_table *table = encrypt_table(&clear, secrets[0]);
  assert_answer(ask(table, "SELECT avg(a) AS a, avg(b) AS b, 7 FROM t"), "a,b,7\n1.5,-0.05,7\n");
  assert_answer(ask(table, "SELECT avg(a) AS a, sum(2) AS s FROM t WHERE b > -0.2"),
                "a,s\n1.71428571428571,14\n");
  assert_answer(ask(table, "SELECT avg(a), count(*) FROM t WHERE b > 1"), "avg(a),count(*)\n,0\n");
  sable_table_free(table);
  clear_table_free(&clear);
}

static void rows_are_found_across_groups(void **state) {
  (void)state;
  clear_table clear = clear_table_create(schema_of("zero=u1 bit=u1"), GROUP_ROWS + 3);
  clear.columns[1][0] = clear.columns[1][GROUP_ROWS - 1] = clear.columns[1][GROUP_ROWS + 2] = 1;
  sable_table *table = encrypt_table(&clear, secrets[0]);
  assert_answer(ask(table, "SELECT count(*), sum(bit) FROM t"), "count(*),sum(bit)\n4099,3\n");
  sable_table_free(table);
  clear_table_free(&clear);
}

static void several_files_are_one_table(void **state) {
  (void)state;
  clear_table clear = counting_table(12);
  clear_table unlike = clear_table_create(schema_of("a=u2 b=i5.2"), 0);
  const char *paths[] = {clear_table_encrypt("1.sable", &clear, 0, 7, secrets[0]),
                         clear_table_encrypt("2.sable", &clear, 7, 0, secrets[0]),
                         clear_table_encrypt("3.sable", &clear, 7, 5, secrets[0])};
  sable_table *table = NULL;
  assert_ok(sable_table_open(&table, paths, 3));
  assert_int_equal(sable_table_row_count(table), 12);
  assert_answer(ask(table, SQL), "n,s\n6,0.3\n");
  sable_table_free(table);
  paths[1] = clear_table_encrypt("2.sable", &unlike, 0, 0, secrets[0]);
  assert_refused(sable_table_open(&table, paths, 3), SABLE_ERROR_FORMAT, "column 2 is b=i5.2 in");
  paths[1] = clear_table_encrypt("2.sable", &clear, 0, 1, secrets[1]);
  assert_refused(sable_table_open(&table, paths, 3), SABLE_ERROR_KEY, "another key");
  clear_table_free(&unlike);
  clear_table_free(&clear);
}

static void rows_from_both_keys_mix(void **state) {
  (void)state;
  clear_table clear = counting_table(12);
  sable_public_key *key = NULL;
  sable_table_writer *writer = NULL;
  sable_table *table = NULL;
  const char *paths[] = {test_path("public.sable"),
                         clear_table_encrypt("rest.sable", &clear, 7, 5, secrets[0])};
  assert_ok(sable_tfhe_public_key_generate(&key, secrets[0]));
  assert_refused(sable_table_writer_open_public(&writer, paths[0], (sable_public_key *)servers[0],
                                                clear.schema),
                 SABLE_ERROR_ARGUMENT, "a server key was given");
  assert_ok(sable_table_writer_open_public(&writer, paths[0], key, clear.schema));
  assert_ok(sable_table_writer_add(writer, (const void *[]){clear.columns[0], clear.columns[1]},
                                   NULL, 7));
  assert_ok(sable_table_writer_commit(writer));
  assert_ok(sable_table_open(&table, paths, 2));
  assert_int_equal(sable_table_public_row_count(table), 7);
  assert_answer(ask(table, SQL), "n,s\n6,0.3\n");
  sable_stream_set_budget(test_stream, 1);
  assert_answer(ask(table, SQL), "n,s\n6,0.3\n");
  sable_stream_set_budget(test_stream, 0);
  sable_table_free(table);
  sable_table_writer_free(writer);
  sable_public_key_free(key);
  clear_table_free(&clear);
}

static size_t total_size(const sable_table *table) {
  sable_result *result = NULL;
  assert_ok(
      sable_table_query(test_stream, &result, servers[0], table, "SELECT sum(a) FROM t", NULL));
  const size_t size = result->pieces.items->outputs->size;
  assert_answer(decrypt(result), "sum(a)\n18\n");
  return size;
}

static void results_are_compressed_if_the_key_can(void **state) {
  (void)state;
  clear_table clear = counting_table(12);
  sable_table *table = encrypt_table(&clear, secrets[0]);
  sbl_part_design *design =
      &((sbl_tfhe_server_key *)servers[0])->parts[SBL_TFHE_COMPRESSION_PART].design;
  design->sort = SBL_PART_ABSENT;
  const size_t whole_size = total_size(table);
  design->sort = SBL_PART_PACKING;
  assert_in_range(total_size(table), 1, whole_size / 8);
  sable_table_free(table);
  clear_table_free(&clear);
}

/* Sends the partial result through a file. */
static sable_partial *run_range(const sable_table *table, const char *sql, size_t owner,
                                uint64_t first, uint64_t count) {
  const char *path = test_path("p.sable");
  sable_query *query = NULL;
  sable_partial *partial = NULL;
  assert_ok(sable_query_prepare(&query, table, sql, NULL));
  assert_ok(sable_query_run(test_stream, &partial, servers[owner], query, first, count, NULL));
  assert_ok(sable_partial_save(partial, path));
  sable_partial_free(partial);
  sable_query_free(query);
  assert_ok(sable_partial_load(&partial, path));
  return partial;
}

static sable_status merge(sable_partial *partial, sable_partial *other) {
  const sable_status status = sable_partial_merge(partial, other);
  sable_partial_free(other);
  return status;
}

static void assert_ranges_merge(const sable_table *table, const char *sql, const char *csv) {
  sable_query *query = NULL;
  sable_result *result = NULL;
  assert_ok(sable_query_prepare(&query, table, sql, NULL));
  sable_partial *partial = run_range(table, sql, 0, 7, 5);
  assert_ok(merge(partial, run_range(table, sql, 0, 0, 2)));
  assert_ok(merge(partial, run_range(table, sql, 0, 9, 0)));
  assert_refused(sable_query_finish(test_stream, &result, servers[0], query, partial),
                 SABLE_ERROR_ARGUMENT, "lacks rows 2 to 6");
  assert_refused(merge(partial, run_range(table, sql, 0, 6, 2)), SABLE_ERROR_ARGUMENT, "row 7");
  assert_ok(merge(partial, run_range(table, sql, 0, 2, 5)));
  assert_ok(sable_query_finish(test_stream, &result, servers[0], query, partial));
  assert_answer(decrypt(result), csv);
  sable_partial_free(partial);
  assert_refused(sable_query_run(test_stream, &partial, servers[0], query, 10, 3, NULL),
                 SABLE_ERROR_ARGUMENT, "pass the end");
  sable_query_free(query);
}

static void ranges_merge_in_any_order(void **state) {
  (void)state;
  clear_table clear = counting_table(12);
  sable_table *table = encrypt_table(&clear, secrets[0]);
  assert_ranges_merge(table, SQL, "n,s\n6,0.3\n");
  assert_ranges_merge(table, "SELECT count(*), sum(b) FROM t", "count(*),sum(b)\n12,-0.6\n");
  assert_ranges_merge(table, "SELECT count(*), sum(a) FROM t WHERE a > 3", "count(*),sum(a)\n0,\n");
  sable_table_free(table);
  clear_table_free(&clear);
}

static void strangers_do_not_merge(void **state) {
  (void)state;
  clear_table clear = counting_table(2);
  sable_table *table = encrypt_table(&clear, secrets[0]);
  sable_table *twin = encrypt_table(&clear, secrets[0]);
  sable_table *foreign = encrypt_table(&clear, secrets[1]);
  sable_partial *partial = run_range(table, SQL, 0, 0, 1);
  sable_result *result = NULL;
  assert_refused(merge(partial, run_range(table, "SELECT count(*), sum(a) FROM t", 0, 1, 1)),
                 SABLE_ERROR_ARGUMENT, "another query");
  assert_refused(merge(partial, run_range(twin, SQL, 0, 1, 1)), SABLE_ERROR_ARGUMENT,
                 "another table");
  assert_refused(merge(partial, run_range(foreign, SQL, 1, 1, 1)), SABLE_ERROR_KEY, "another key");
  assert_refused(sable_partial_merge(partial, partial), SABLE_ERROR_ARGUMENT, "row 0");
  assert_refused(sable_table_query(test_stream, &result, servers[1], table, SQL, NULL),
                 SABLE_ERROR_KEY, "another key");
  sable_partial_free(partial);
  sable_table_free(foreign);
  sable_table_free(twin);
  sable_table_free(table);
  clear_table_free(&clear);
}

static bool stop_after_some_rows(void *context, uint64_t done, uint64_t total) {
  assert_true(done <= total);
  *(uint64_t *)context = done;
  return done == 0;
}

static void progress_can_cancel(void **state) {
  (void)state;
  clear_table clear = counting_table(12);
  sable_table *table = encrypt_table(&clear, secrets[0]);
  uint64_t done = 0;
  sable_result *result = NULL;
  const sable_query_options options = {sizeof options, stop_after_some_rows, &done, NULL};
  sable_stream_set_budget(test_stream, 1);
  assert_refused(sable_table_query(test_stream, &result, servers[0], table, SQL, &options),
                 SABLE_ERROR_CANCELLED, "stopped");
  assert_in_range(done, 1, 11);
  sable_stream_set_budget(test_stream, 0);
  assert_answer(ask(table, SQL), "n,s\n6,0.3\n");

  const char *path = test_path("cancelled.sable");
  const sable_csv_options csv = {sizeof csv, .progress = stop_after_some_rows,
                                 .progress_context = &done};
  assert_refused(
      sable_table_encrypt_csv(path, secrets[0], test_write_file("t.csv", "a\n1\n", 4), &csv),
      SABLE_ERROR_CANCELLED, "stopped");
  assert_int_not_equal(access(path, F_OK), 0);
  sable_table_free(table);
  clear_table_free(&clear);
}

static void a_writer_takes_all_of_a_call_or_nothing(void **state) {
  (void)state;
  const char *path = test_path("w.sable");
  const void *columns[] = {(int64_t[]){-8, 3, -9}};
  sable_schema *schema = schema_of("a=i4.1");
  sable_table_writer *writer = NULL;
  sable_table *table = NULL;
  assert_ok(sable_table_writer_open(&writer, path, secrets[0], schema));
  sable_schema_free(schema);
  assert_refused(sable_table_writer_add(writer, columns, NULL, 3), SABLE_ERROR_DATA,
                 "column 'a', index 2: -0.9 is outside i4.1");
  assert_ok(sable_table_writer_add(writer, columns, NULL, 2));
  assert_ok(sable_table_writer_add(writer, columns, NULL, 1));
  assert_int_not_equal(access(path, F_OK), 0);
  assert_ok(sable_table_writer_commit(writer));
  assert_refused(sable_table_writer_add(writer, columns, NULL, 1), SABLE_ERROR_ARGUMENT,
                 "committed");
  sable_table_writer_free(writer);
  assert_ok(sable_table_open(&table, &path, 1));
  assert_answer(ask(table, "SELECT sum(a) FROM t"), "sum(a)\n-1.3\n");
  sable_table_free(table);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_queries_agree_with_sqlite),
                                     cmocka_unit_test(averages_are_finished_by_decryption),
                                     cmocka_unit_test(rows_are_found_across_groups),
                                     cmocka_unit_test(several_files_are_one_table),
                                     cmocka_unit_test(rows_from_both_keys_mix),
                                     cmocka_unit_test(results_are_compressed_if_the_key_can),
                                     cmocka_unit_test(ranges_merge_in_any_order),
                                     cmocka_unit_test(strangers_do_not_merge),
                                     cmocka_unit_test(progress_can_cancel),
                                     cmocka_unit_test(a_writer_takes_all_of_a_call_or_nothing)};
  return cmocka_run_group_tests(tests, make_keys, free_keys);
}
