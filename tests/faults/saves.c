/* Every call of the library that writes a file, on a disk that fills and under a kill. */
#include <omp.h>
#include <unistd.h>

#include "base/status.h"
#include "sable/sable.h"
#include "trial.h"

#define OUT "out/file"

static const uint8_t BYTES[16] = {1};
static sable_secret_key *secret, *bfv_secret;
static sable_public_key *public_key, *bfv_public;
static sable_server_key *server, *bfv_server;
static sable_tfhe_packed *packed;
static sable_integers *integers;
static sable_plaintexts *plain;
static sable_vectors *vectors;
static sable_table *table;
static sable_query *query;
static sable_partial *partial;
static sable_result *result;
static sable_wrapped_key *wrapped;
static sable_transcipher *transcipher;

static sable_status write_bytes(void) {
  sable_output *output = NULL;
  SBL_TRY(sable_output_open(&output, OUT));
  sable_status status = sable_output_write(output, BYTES, 5);
  if (status == SABLE_OK)
    status = sable_output_commit(output);
  sable_output_free(output);
  return status;
}

static sable_status write_rows(void) {
  sable_table_writer *rows = NULL;
  SBL_TRY(sable_table_writer_open(&rows, OUT, bfv_secret, sable_table_schema(table)));
  sable_status status = sable_table_writer_add(rows, (const void *[]){&(uint64_t){1}}, NULL, 1);
  if (status == SABLE_OK)
    status = sable_table_writer_commit(rows);
  sable_table_writer_free(rows);
  return status;
}

/* Without a record, since AES is slow. */
static sable_status write_records(void) {
  const sable_records records = {sizeof records, .schema = sable_table_schema(table)};
  return sable_transcipher_table(transcipher, OUT, &records, BYTES, 0);
}

static const sable_clear_column COLUMN = {"a", SABLE_CELLS_TEXT, (const char *const[]){"x"}, NULL};

/* clang-format off */
#define WRITERS(X) \
  X(secret_key, sable_secret_key_save(secret, OUT, true)) \
  X(public_key, sable_public_key_save(public_key, OUT, true)) \
  X(server_key, sable_server_key_save(bfv_server, OUT, true)) \
  X(packed, sable_tfhe_packed_save(packed, OUT)) \
  X(integers, sable_integers_save(test_stream, integers, OUT)) \
  X(public_integers, sable_integers_encrypt_to_file_public(OUT, public_key, SABLE_UNSIGNED, 2, BYTES, 1, 1)) \
  X(vectors, sable_vectors_save(test_stream, vectors, OUT)) \
  X(csv, sable_table_encrypt_csv(OUT, secret, "t.csv", NULL)) \
  X(columns, sable_table_encrypt_columns(OUT, secret, &COLUMN, 1, 1, NULL)) \
  X(values, sable_table_encrypt_values(OUT, secret, &COLUMN.name, COLUMN.cells, 1, NULL)) \
  X(rows, write_rows()) \
  X(partial, sable_partial_save(partial, OUT)) \
  X(result, sable_result_save(result, OUT)) \
  X(streamed_result, sable_query_write(test_stream, OUT, bfv_server, query, NULL)) \
  X(wrapped_key, sable_wrapped_key_save(wrapped, OUT)) \
  X(records, write_records())
/* clang-format on */

#define DEFINE_TEST(name, save)                                                                    \
  static sable_status save_##name(void) {                                                          \
    return save;                                                                                   \
  }                                                                                                \
  static void test_##name(void **state) {                                                          \
    (void)state;                                                                                   \
    try_faults((writer){.call = save_##name}, false);                                              \
  }
WRITERS(DEFINE_TEST)

static void test_bytes(void **state) {
  (void)state;
  try_faults((writer){.call = write_bytes}, true);
}

static sable_status save_key_set(void) {
  return sable_keys_save(bfv_secret, bfv_public, bfv_server, "out", true);
}

static void test_key_set(void **state) {
  (void)state;
  try_faults((writer){.call = save_key_set, .key_count = KEY_FILES}, true);
  assert_int_equal(unlink("out/secret.key"), 0);
  assert_refused(sable_keys_save(bfv_secret, bfv_public, bfv_server, "out", false),
                 SABLE_ERROR_SYSTEM, "public.key already exists");
  assert_refused(sable_keys_save(secret, bfv_public, bfv_server, "out", true), SABLE_ERROR_KEY,
                 "not of one secret");
}

static sable_status save_new_secret(void) {
  return sable_secret_key_save(secret, OUT, false);
}

static sable_status save_new_key_set(void) {
  return sable_keys_save(bfv_secret, bfv_public, bfv_server, "out", false);
}

static void test_two_writers(void **state) {
  (void)state;
  try_rival((writer){.call = save_new_secret});
  try_rival((writer){.call = save_new_key_set, .key_count = KEY_FILES});
}

static void make_bfv_objects(void) {
  const sable_bfv_needs needs = {sizeof needs, .plain_bits = 16, .allow_insecure = true};
  sable_rlwe_params params = {.struct_size = sizeof params};
  assert_ok(sable_bfv_params_choose(&params, &needs));
  assert_ok(sable_rlwe_secret_key_generate(&bfv_secret, &params));
  assert_ok(sable_rlwe_public_key_generate(&bfv_public, bfv_secret));
  assert_ok(sable_rlwe_server_key_generate(&bfv_server, bfv_secret, NULL));
  assert_ok(sable_bfv_encode(test_stream, &plain, sable_secret_key_context(bfv_secret),
                             &(int64_t){1}, 1));
  assert_ok(sable_vectors_encrypt(test_stream, &vectors, bfv_secret, plain));
  write_text("t.csv", "a\n1\n2\n");
  assert_ok(sable_table_encrypt_csv("t.sable", bfv_secret, "t.csv", NULL));
  assert_ok(sable_table_open(&table, (const char *[]){"t.sable"}, 1));
  assert_ok(sable_query_prepare(&query, table, "SELECT a FROM t", NULL));
  assert_ok(sable_query_run(test_stream, &partial, bfv_server, query, 0, 2, NULL));
  assert_ok(sable_query_finish(test_stream, &result, bfv_server, query, partial));
}

/* The objects last until the program ends. */
static int make_objects(void **state) {
  (void)state;
  trial_set_up();
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_tfhe_params_named(&params, "insecure-test"));
  assert_ok(sable_tfhe_secret_key_generate(&secret, &params));
  assert_ok(sable_tfhe_public_key_generate(&public_key, secret));
  assert_ok(sable_tfhe_server_key_generate(
      &server, secret,
      &(sable_tfhe_key_options){sizeof(sable_tfhe_key_options), .transcipher = true}));
  assert_ok(sable_tfhe_packed_encrypt(&packed, secret, &(uint32_t){1}, 1));
  assert_ok(sable_integers_encrypt(test_stream, &integers, secret, SABLE_UNSIGNED, 2, BYTES, 1, 1));
  assert_ok(sable_wrap_key(&wrapped, secret, BYTES, sizeof BYTES));
  assert_ok(sable_transcipher_create(test_stream, &transcipher, server, wrapped));
  make_bfv_objects();
  return 0;
}

#define LIST_TEST(name, save) cmocka_unit_test(test_##name),

int main(int argc, char **argv) {
  omp_set_num_threads(1); /* OpenMP's threads do not survive a fork */
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {WRITERS(LIST_TEST) cmocka_unit_test(test_bytes),
                                     cmocka_unit_test(test_key_set),
                                     cmocka_unit_test(test_two_writers)};
  return cmocka_run_group_tests(tests, make_objects, NULL);
}
