/* Threads share a table of two files, a query, a partial result and a result, under each scheme. */
#include <math.h>

#include "sable/table.h"
#include "sable/table_keys.h"
#include "support/tfhe_fixture.h"
#include "team.h"

static const char sql[] = "SELECT SUM(a * b) FROM t";

static sable_table *table;
static sable_query *query;
static sable_partial *partials[TEAM_SIZE];
static sable_result *shared_result;
static double total;

static sable_status check_total(const sable_result *result) {
  sable_answer *answer = NULL;
  sable_cell_info cell = {.struct_size = sizeof cell};
  SBL_TRY(sable_result_decrypt(&answer, keys.secret, result, NULL));
  SBL_TRY(sable_answer_describe_cell(&cell, answer, 0, 0));
  sable_answer_free(answer);
  TASK_EXPECT(fabs(cell.value - total) < 0.25);
  return SABLE_OK;
}

static sable_status run_a_share(sable_stream *stream, uint32_t member) {
  uint64_t first = 0;
  uint64_t count = 0;
  SBL_TRY(sable_query_share(&first, &count, query, member, TEAM_SIZE));
  TASK_EXPECT(count > 0);
  return sable_query_run(stream, &partials[member], keys.server, query, first, count, NULL);
}

/* Even members finish the merged shares, and odd ones begin from the text. */
static sable_status answer(sable_stream *stream, uint32_t member) {
  sable_result *result = NULL;
  SBL_TRY(member % 2 ? sable_table_query(stream, &result, keys.server, table, sql, NULL)
                     : sable_query_finish(stream, &result, keys.server, query, partials[0]));
  SBL_TRY(check_total(result));
  if (member == 0)
    shared_result = result;
  else
    sable_result_free(result);
  return SABLE_OK;
}

static sable_status decrypt_shared_result(sable_stream *stream, uint32_t member) {
  (void)stream, (void)member;
  return check_total(shared_result);
}

static void write_rows(const char *path, size_t row_count) {
  sable_schema *schema = NULL;
  sable_table_writer *writer = NULL;
  assert_ok(sable_schema_create(&schema));
  assert_ok(sable_schema_add(schema, "a", "u2"));
  assert_ok(sable_schema_add(schema, "b", "u2"));
  assert_ok(sable_table_writer_open(&writer, path, keys.secret, schema));
  for (size_t row = 0; row < row_count; row++) {
    const uint64_t a = test_random() % 4;
    const uint64_t b = test_random() % 4;
    total += (double)(a * b);
    assert_ok(sable_table_writer_add(writer, (const void *[]){&a, &b}, NULL, 1));
  }
  assert_ok(sable_table_writer_commit(writer));
  sable_table_writer_free(writer);
  sable_schema_free(schema);
}

static void share_a_table(size_t rows_for_each) {
  const char *paths[] = {test_path("first.sable"), test_path("second.sable")};
  total = 0;
  for (size_t i = 0; i < 2; i++)
    write_rows(paths[i], rows_for_each * TEAM_SIZE / 2);
  assert_ok(sable_table_open(&table, paths, 2));
  assert_ok(sable_query_prepare(&query, table, sql, NULL));
  team_run(run_a_share);
  for (size_t i = 1; i < TEAM_SIZE; i++)
    assert_ok(sable_partial_merge(partials[0], partials[i]));
  team_run(answer);

  assert_ok(sable_result_save(shared_result, test_path("result.sable")));
  sable_result_free(shared_result);
  assert_ok(sable_result_load(&shared_result, test_path("result.sable")));
  team_run(decrypt_shared_result);

  sable_result_free(shared_result);
  for (size_t i = 0; i < TEAM_SIZE; i++)
    sable_partial_free(partials[i]);
  sable_query_free(query);
  sable_table_free(table);
  key_pair_free(keys);
}

static void threads_share_a_tfhe_table(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  keys = key_pair_generate(&params);
  share_a_table(2);
}

static void share_a_packed_table(sable_scheme scheme) {
  sable_table_needs needs = {.struct_size = sizeof needs};
  sable_rlwe_params params = {.struct_size = sizeof params};
  assert_ok(sable_table_needs_named(&needs, scheme, "insecure-test"));
  assert_ok(sable_table_params_choose(&params, &needs));
  assert_ok(sable_rlwe_secret_key_generate(&keys.secret, &params));
  assert_ok(sable_rlwe_server_key_generate(&keys.server, keys.secret, NULL));
  share_a_table(params.polynomial_size);
}

static void threads_share_a_bfv_table(void **state) {
  (void)state;
  share_a_packed_table(SABLE_SCHEME_BFV);
}

static void threads_share_a_ckks_table(void **state) {
  (void)state;
  share_a_packed_table(SABLE_SCHEME_CKKS);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_a_tfhe_table),
                                     cmocka_unit_test(threads_share_a_bfv_table),
                                     cmocka_unit_test(threads_share_a_ckks_table)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
