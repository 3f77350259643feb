/* Records that libcrypto has encrypted, as tables and as integers. */
#include <stdio.h>
#include <string.h>

#include "base/size.h"
#include "rig.h"
#include "tfhe/keys.h"
#include "transcipher/aes/design.h"

enum { CSV_SIZE = 4096 };

static void expect_answer(const char *const *paths, size_t path_count, const char *sql,
                          const char *csv) {
  sable_table *table = NULL;
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  assert_ok(sable_table_open(&table, paths, path_count));
  assert_int_equal(sable_table_public_row_count(table), 0);
  assert_ok(sable_table_query(test_stream, &result, keys.server, table, sql, NULL));
  assert_ok(sable_result_decrypt(&answer, keys.secret, result, NULL));
  char found[CSV_SIZE] = "";
  for (size_t row = 0, length = 0; row < sable_answer_row_count(answer); row++)
    for (size_t i = 0; i < sable_answer_column_count(answer); i++)
      length += (size_t)snprintf(found + length, CSV_SIZE - length, "%s;",
                                 sable_answer_cell(answer, row, i));
  assert_string_equal(found, csv);
  sable_answer_free(answer);
  sable_result_free(result);
  sable_table_free(table);
}

static void every_type_becomes_its_cell(void **state) {
  (void)state;
  static const char clear[] = "\xff"
                              "\x80"
                              "\xfe\xff\xff"
                              "\x39\x30"
                              "\x00\x00\x00\x00\x00\x00\x00\x80"
                              "Z\xc3\xbcrich-Ost"
                              /* the second record */
                              "\x07"
                              "\x7f"
                              "\x01\x02\x03"
                              "\x05\x00"
                              "\x08\x07\x06\x05\x04\x03\x02\x01"
                              "Bern\0\0\0\0\0\0\0";
  const source from = source_create(16, false, "a=u8,b=i8,c=i24,d=u16.2,e=i64,f=text11");
  const char *path = test_path("t.sable");
  uint8_t *bytes = source_encrypt(&from, clear, sizeof clear - 1);
  assert_ok(
      sable_transcipher_table(from.transcipher, path, &from.records, bytes, sizeof clear - 1));
  expect_answer(&path, 1, "SELECT * FROM t",
                "255;-128;-2;123.45;-9223372036854775808;Z\xc3\xbcrich-Ost;"
                "7;127;197121;0.05;72623859790382856;Bern;");
  expect_answer(&path, 1, "SELECT sum(b + c) FROM t WHERE f = 'Bern' OR d > 200", "197248;");
  assert_ok(sable_transcipher_table(from.transcipher, path, &from.records, NULL, 0));
  expect_answer(&path, 1, "SELECT count(*) FROM t", "0;");
  test_free(bytes);
  source_free(&from);
}

typedef struct reports {
  uint64_t count;
  uint64_t done;
  uint64_t total;
} reports;

static bool note_progress(void *context, uint64_t done, uint64_t total) {
  reports *seen = context;
  assert_true(done >= seen->done && done <= total);
  *seen = (reports){seen->count + 1, done, total};
  return true;
}

/* The budgets give groups of 1 row, and of 8. Neither they nor the pieces are whole AES blocks. */
static void pieces_groups_and_offsets_do_not_matter(void **state) {
  (void)state;
  enum { RECORD = 3, ROWS = 21, SKIPPED = 2 };
  uint8_t clear[ROWS * RECORD];
  char csv[CSV_SIZE] = "";
  test_random_fill(clear, sizeof clear);
  for (size_t row = 0, length = 0; row < ROWS; row++) {
    const uint8_t *record = clear + row * RECORD;
    length += (size_t)snprintf(csv + length, CSV_SIZE - length, "%d;%d;", record[0],
                               (int16_t)(record[1] | record[2] << 8));
  }
  const char *paths[] = {test_path("first.sable"), test_path("rest.sable")};
  sable_stream_set_budget(test_stream, 1);
  source from = source_create(32, true, "a=u8,b=i16");
  memset(from.records.iv + 8, 0xff, 8);
  uint8_t *bytes = source_encrypt(&from, clear, sizeof clear);
  size_t done = (size_t)SKIPPED * RECORD;
  assert_ok(sable_transcipher_table(from.transcipher, paths[0], &from.records, bytes, done));

  reports seen = {0};
  sable_record_writer *writer = NULL;
  from.records.first_record = SKIPPED;
  from.records.progress = note_progress;
  from.records.progress_context = &seen;
  sable_stream_set_budget(test_stream, 1 << 20);
  assert_ok(sable_record_writer_open(from.transcipher, &writer, paths[1], &from.records,
                                     sizeof clear - done));
  for (size_t length = 0; done < sizeof clear; done += length) {
    length = sbl_size_min(test_random() % 30, sizeof clear - done);
    assert_ok(sable_record_writer_add(writer, bytes + done, length));
  }
  assert_ok(sable_record_writer_commit(writer));
  sable_record_writer_free(writer);
  assert_true(seen.count > 4 && seen.done == ROWS - SKIPPED && seen.total == seen.done);
  sable_stream_set_budget(test_stream, 0);
  expect_answer(paths, 2, "SELECT a, b FROM t", csv);
  test_free(bytes);
  source_free(&from);
}

/* Record 2^40 of 6 bytes is 3 * 2^37 counters on. */
static void integers_come_from_far_into_a_message(void **state) {
  (void)state;
  enum { ROWS = 5 };
  struct {
    int16_t left;
    uint16_t right;
    int16_t unused;
  } clear[ROWS];
  test_random_fill(clear, sizeof clear);
  source from = source_create(16, true, "left=i16.1,right=u16,unused=i16");
  memset(from.records.iv, 0, sizeof from.records.iv);
  from.records.iv[11] = 3 << 5;
  uint8_t *bytes = source_encrypt(&from, clear, sizeof clear);
  from.records.iv[11] = 0;
  from.records.first_record = (uint64_t)1 << 40;

  sable_integers *columns[3];
  sable_integers *less = NULL;
  int16_t left[ROWS];
  uint16_t right[ROWS];
  uint8_t negative[ROWS];
  assert_ok(
      sable_transcipher_integers(from.transcipher, columns, 3, &from.records, bytes, sizeof clear));
  source_free(&from);
  assert_ok(
      sable_integers_compare_clear(test_stream, &less, keys.server, columns[0], SABLE_LESS, 0));
  assert_ok(sable_integers_decrypt(test_stream, left, sizeof *left, ROWS, keys.secret, columns[0]));
  assert_ok(
      sable_integers_decrypt(test_stream, right, sizeof *right, ROWS, keys.secret, columns[1]));
  assert_ok(sable_integers_decrypt(test_stream, negative, 1, ROWS, keys.secret, less));
  for (size_t i = 0; i < ROWS; i++) {
    assert_int_equal(left[i], clear[i].left);
    assert_int_equal(right[i], clear[i].right);
    assert_int_equal(negative[i], clear[i].left < 0);
  }
  for (size_t i = 0; i < 3; i++)
    sable_integers_free(columns[i]);
  sable_integers_free(less);
  test_free(bytes);
}

static void the_failure_rate_is_that_of_aes(void **state) {
  (void)state;
  const sbl_tfhe_set *set = NULL;
  source from = source_create(16, false, "a=u8");
  assert_ok(sbl_tfhe_server_key_set(&set, keys.server));
  assert_true(sable_transcipher_log2_failure(from.transcipher) == sbl_aes_log2_failure(set));
  source_free(&from);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_type_becomes_its_cell),
      cmocka_unit_test(pieces_groups_and_offsets_do_not_matter),
      cmocka_unit_test(integers_come_from_far_into_a_message),
      cmocka_unit_test(the_failure_rate_is_that_of_aes),
  };
  return cmocka_run_group_tests(tests, rig_set_up, rig_tear_down);
}
