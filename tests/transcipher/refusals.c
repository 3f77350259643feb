/* What sable/transcipher.h refuses, and that a refusal leaves no file and no array. */
#include <string.h>
#include <unistd.h>

#include "rig.h"
#include "tfhe/packed.h"

static const uint8_t zeros[64];

static void schemas_that_are_no_records(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "not 0"},        {"a=u8,b=u12", "b=u12"},         {"a=u1", "whole bytes"},
      {"a=u8?", "no NULL"}, {"a=category", "no categories"}, {"a=text", "a=text8"}};
  size_t size = 0;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    sable_schema *schema = schema_of(cases[i][0]);
    assert_refused(sable_record_size(&size, schema), SABLE_ERROR_ARGUMENT, cases[i][1]);
    sable_schema_free(schema);
  }
  sable_schema *wide = schema_of("x=i64,y=u64");
  for (char name[] = "a"; name[0] < 'a' + 16; name[0]++)
    assert_ok(sable_schema_add(wide, name, "text255"));
  assert_ok(sable_record_size(&size, wide));
  assert_int_equal(size, SABLE_MAX_RECORD_SIZE);
  assert_ok(sable_schema_add(wide, "z", "u8"));
  assert_refused(sable_record_size(&size, wide), SABLE_ERROR_ARGUMENT, "not 4097");
  sable_schema_free(wide);
}

static void keys_that_do_not_wrap(void **state) {
  (void)state;
  sable_wrapped_key *wrapped = NULL;
  assert_refused(sable_wrap_key(&wrapped, keys.secret, zeros, 24), SABLE_ERROR_ARGUMENT,
                 "has 24 bytes");
  assert_refused(sable_wrap_key_public(&wrapped, public_key, NULL, 16), SABLE_ERROR_ARGUMENT,
                 "has 0 bytes");
  assert_refused(sable_wrap_key(&wrapped, NULL, zeros, 16), SABLE_ERROR_ARGUMENT, "NULL");
  const sable_tfhe_params params = named_params("2bit");
  sable_secret_key *narrow = NULL;
  sable_server_key *server = NULL;
  assert_ok(sable_tfhe_secret_key_generate(&narrow, &params));
  assert_refused(sable_wrap_key(&wrapped, narrow, zeros, 16), SABLE_ERROR_UNSUPPORTED, "default");
  const sable_tfhe_key_options extras = {sizeof extras, .transcipher = true};
  assert_refused(sable_tfhe_server_key_generate(&server, narrow, &extras), SABLE_ERROR_UNSUPPORTED,
                 "transciphering");
  assert_null(wrapped);
  sable_secret_key_free(narrow);
}

static void keys_that_do_not_transcipher(void **state) {
  (void)state;
  sable_wrapped_key *wrapped = NULL;
  sable_transcipher *transcipher = NULL;
  assert_ok(sable_wrap_key(&wrapped, other_keys.secret, zeros, 16));
  assert_refused(sable_transcipher_create(test_stream, &transcipher, keys.server, wrapped),
                 SABLE_ERROR_KEY, "the wrapped key belongs to another key");
  assert_refused(sable_transcipher_create(test_stream, &transcipher, other_keys.server, wrapped),
                 SABLE_ERROR_UNSUPPORTED, "keygen --transcipher");
  assert_refused(sable_transcipher_create(test_stream, &transcipher, NULL, wrapped),
                 SABLE_ERROR_ARGUMENT, "NULL");
  assert_null(transcipher);
  assert_true(sable_transcipher_log2_failure(transcipher) == 0);
  sable_wrapped_key_free(wrapped);
}

static void files_that_are_no_wrapped_keys(void **state) {
  (void)state;
  static const uint32_t values[11 * 128];
  const size_t count = sizeof values / sizeof *values;
  const char *path = test_path("forged.sable");
  sable_wrapped_key *wrapped = NULL;
  sable_tfhe_packed *forged[2];
  sable_tfhe_blocks *blocks = encrypted(keys.secret, values, count);
  assert_ok(sable_tfhe_packed_encrypt(&forged[0], keys.secret, values, count - 1));
  assert_ok(sable_tfhe_blocks_compress(test_stream, &forged[1], keys.server, blocks));
  assert_ok(sable_tfhe_packed_save(forged[0], path));
  assert_refused(sable_wrapped_key_load(&wrapped, path), SABLE_ERROR_FORMAT, "wrapped key");
  for (size_t i = 0; i < 2; i++) {
    assert_ok(sbl_tfhe_packed_save_as(forged[i], path, SABLE_FILE_WRAPPED_KEY));
    assert_refused(sable_wrapped_key_load(&wrapped, path), SABLE_ERROR_FORMAT, "round keys");
    assert_null(wrapped);
    sable_tfhe_packed_free(forged[i]);
  }
  sable_tfhe_blocks_free(blocks);
}

static void messages_that_are_no_records(void **state) {
  (void)state;
  source from = source_create(16, false, "a=u8,b=u16");
  const char *path = test_path("never.sable");
  sable_integers *outs[2];
  assert_refused(sable_transcipher_table(from.transcipher, path, &from.records, zeros, 64),
                 SABLE_ERROR_DATA, "64 bytes leave 1 over from records of 3");
  assert_refused(sable_transcipher_table(from.transcipher, path, &from.records, "Salted__12", 10),
                 SABLE_ERROR_DATA, "Salted__");
  assert_refused(sable_transcipher_table(from.transcipher, path, &from.records, NULL, 3),
                 SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(sable_transcipher_table(from.transcipher, path, NULL, zeros, 3),
                 SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(sable_transcipher_integers(from.transcipher, outs, 1, &from.records, zeros, 3),
                 SABLE_ERROR_ARGUMENT, "2 columns");
  assert_refused(sable_transcipher_integers(from.transcipher, outs, 2, &from.records, zeros, 4),
                 SABLE_ERROR_DATA, "no whole number");

  sable_record_writer *writer = NULL;
  assert_ok(sable_record_writer_open(from.transcipher, &writer, path, &from.records, 0));
  assert_ok(sable_record_writer_add(writer, "Salt", 4));
  assert_refused(sable_record_writer_add(writer, "ed__1", 5), SABLE_ERROR_DATA, "Salted__");
  assert_refused(sable_record_writer_commit(writer), SABLE_ERROR_ARGUMENT, "has failed");
  sable_record_writer_free(writer);

  from.records.first_record = 1; /* only a message's start can be a header */
  assert_ok(sable_record_writer_open(from.transcipher, &writer, path, &from.records, 0));
  assert_ok(sable_record_writer_add(writer, "Salted__", 8));
  assert_refused(sable_record_writer_commit(writer), SABLE_ERROR_DATA, "no whole number");
  sable_record_writer_free(writer);

  from.records.first_record = UINT64_MAX / 3 + 1;
  assert_refused(sable_transcipher_table(from.transcipher, path, &from.records, zeros, 3),
                 SABLE_ERROR_ARGUMENT, "2^62");
  assert_int_equal(access(path, F_OK), -1);
  source_free(&from);

  from = source_create(16, false, "a=u8,b=text2");
  assert_refused(sable_transcipher_integers(from.transcipher, outs, 2, &from.records, zeros, 3),
                 SABLE_ERROR_ARGUMENT, "'b' is text");
  source_free(&from);
}

static bool stop_after_a_row(void *context, uint64_t done, uint64_t total) {
  (void)context;
  assert_true(done < total); /* so the stop comes between two rounds of the only AES block */
  return done == 0;
}

static void a_stop_leaves_only_a_working_transcipher(void **state) {
  (void)state;
  source from = source_create(16, false, "a=u8,b=u8");
  const char *path = test_path("stopped.sable");
  sable_integers *outs[2];
  from.records.progress = stop_after_a_row;
  assert_refused(sable_transcipher_table(from.transcipher, path, &from.records, zeros, 4),
                 SABLE_ERROR_CANCELLED, "stopped");
  assert_int_equal(access(path, F_OK), -1);
  assert_refused(sable_transcipher_integers(from.transcipher, outs, 2, &from.records, zeros, 4),
                 SABLE_ERROR_CANCELLED, "stopped");
  assert_true(!outs[0] && !outs[1]);

  uint8_t opened[2];
  uint8_t *bytes = source_encrypt(&from, "\x12\x34", 2);
  from.records.progress = NULL;
  assert_ok(sable_transcipher_integers(from.transcipher, outs, 2, &from.records, bytes, 2));
  for (size_t i = 0; i < 2; i++) {
    assert_ok(sable_integers_decrypt(test_stream, &opened[i], 1, 1, keys.secret, outs[i]));
    sable_integers_free(outs[i]);
  }
  assert_memory_equal(opened, "\x12\x34", 2);
  test_free(bytes);
  source_free(&from);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(schemas_that_are_no_records),
      cmocka_unit_test(keys_that_do_not_wrap),
      cmocka_unit_test(keys_that_do_not_transcipher),
      cmocka_unit_test(files_that_are_no_wrapped_keys),
      cmocka_unit_test(messages_that_are_no_records),
      cmocka_unit_test(a_stop_leaves_only_a_working_transcipher),
  };
  return cmocka_run_group_tests(tests, rig_set_up, rig_tear_down);
}
