/* Sharing a query between workers: their ranges, and partial results as messages. */
#include "base/memory.h"
#include "table/packed_rig.h"

static const char ROWS[] = "SELECT a + 1 AS b FROM t";

typedef struct shared_query {
  packed_keys keys;
  clear_table clear;
  sable_table *table;
  sable_query *query;
} shared_query;

static shared_query prepare(packed_keys keys, const size_t *ends, size_t file_count) {
  shared_query shared = {keys, .clear = extreme_table("a=u2", ends[file_count - 1])};
  shared.table = encrypt_in_files(&keys, &shared.clear, ends, file_count, 0);
  assert_ok(sable_query_prepare(&shared.query, shared.table, ROWS, NULL));
  return shared;
}

static void release(shared_query *shared) {
  sable_query_free(shared->query);
  sable_table_free(shared->table);
  clear_table_free(&shared->clear);
  packed_keys_free(&shared->keys);
}

static void assert_shares(const shared_query *shared, const size_t *counts, uint32_t worker_count) {
  uint64_t covered = 0;
  for (uint32_t worker = 0; worker < worker_count; worker++) {
    uint64_t first = 0;
    uint64_t count = 0;
    assert_ok(sable_query_share(&first, &count, shared->query, worker, worker_count));
    assert_int_equal(first, covered);
    assert_int_equal(count, counts[worker]);
    covered += count;
  }
  assert_int_equal(covered, shared->clear.row_count);
}

static void tfhe_shares_differ_by_a_row_at_most(void **state) {
  (void)state;
  uint64_t first = 0;
  uint64_t count = 0;
  shared_query shared = prepare(tfhe_keys(), (size_t[]){1, 5}, 2);
  assert_shares(&shared, (size_t[]){5}, 1);
  assert_shares(&shared, (size_t[]){1, 2, 2}, 3);
  assert_shares(&shared, (size_t[]){0, 1, 1, 0, 1, 1, 1}, 7);
  assert_ok(sable_query_share(&first, &count, shared.query, UINT32_MAX - 1, UINT32_MAX));
  assert_true(first == 4 && count == 1);
  assert_refused(sable_query_share(&first, &count, shared.query, 3, 3), SABLE_ERROR_ARGUMENT,
                 "no worker 3");
  assert_refused(sable_query_share(&first, &count, shared.query, 0, 0), SABLE_ERROR_ARGUMENT,
                 "among 0");
  release(&shared);
}

static void packed_shares_have_whole_vectors(void **state) {
  (void)state;
  const packed_keys keys = packed_keys_create(small_needs(SABLE_SCHEME_BFV));
  const size_t slots = keys.slot_count;
  /* Vectors of `slots` and 3 rows, an empty file, and then `slots` and 1. */
  shared_query shared = prepare(keys, (size_t[]){slots + 3, slots + 3, 2 * slots + 4}, 3);
  assert_shares(&shared, (size_t[]){slots + 3, slots + 1}, 2);
  assert_shares(&shared, (size_t[]){slots, 3, slots + 1}, 3);
  assert_shares(&shared, (size_t[]){0, slots, 3, slots, 1}, 5);
  release(&shared);
}

static uint8_t *run_to_message(size_t *size, const shared_query *shared) {
  sable_partial *partial = NULL;
  assert_ok(sable_query_run(test_stream, &partial, shared->keys.server, shared->query, 0,
                            shared->clear.row_count, NULL));
  assert_ok(sable_partial_size(size, partial));
  uint8_t *bytes = sbl_alloc(*size, 1);
  assert_refused(sable_partial_to_bytes(bytes, *size - 1, partial), SABLE_ERROR_ARGUMENT, "takes");
  assert_ok(sable_partial_to_bytes(bytes, *size, partial));
  sable_partial_free(partial);
  return bytes;
}

/* Frees the partial result. */
static void assert_finishes(const shared_query *shared, sable_partial *partial) {
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  assert_ok(sable_query_finish(test_stream, &result, shared->keys.server, shared->query, partial));
  assert_ok(sable_result_decrypt(&answer, shared->keys.secret, result, NULL));
  assert_int_equal(sable_answer_row_count(answer), shared->clear.row_count);
  for (size_t row = 0; row < shared->clear.row_count; row++)
    assert_cell(&shared->keys, sable_answer_cell(answer, row, 0),
                (exact){shared->clear.columns[0][row] + 1, 0}, ROWS);
  sable_answer_free(answer);
  sable_result_free(result);
  sable_partial_free(partial);
}

static void a_message_is_the_file_and_is_checked(void **state) {
  (void)state;
  shared_query shared =
      prepare(packed_keys_create(small_needs(SABLE_SCHEME_BFV)), (size_t[]){2, 5}, 2);
  size_t size = 0;
  uint8_t *bytes = run_to_message(&size, &shared);
  sable_partial *partial = NULL;
  assert_ok(sable_partial_from_bytes(&partial, bytes, size));
  assert_finishes(&shared, partial);
  assert_ok(sable_partial_load(&partial, test_write_file("p.sable", bytes, size)));
  assert_finishes(&shared, partial);

  for (size_t at = 0; at < size; at += 1 + at / 16) {
    assert_int_equal(sable_partial_from_bytes(&partial, bytes, at), SABLE_ERROR_FORMAT);
    bytes[at] ^= 1;
    assert_int_equal(sable_partial_from_bytes(&partial, bytes, size), SABLE_ERROR_FORMAT);
    assert_null(partial);
    bytes[at] ^= 1;
  }
  assert_refused(sable_partial_from_bytes(&partial, bytes, size - 1), SABLE_ERROR_FORMAT,
                 "the message is truncated");
  sbl_free(bytes);
  release(&shared);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(tfhe_shares_differ_by_a_row_at_most),
                                     cmocka_unit_test(packed_shares_have_whole_vectors),
                                     cmocka_unit_test(a_message_is_the_file_and_is_checked)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
