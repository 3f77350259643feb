/* Bad input to sable/integer.h gets a clear error and no result. */
#include <unistd.h>

#include "base/container.h"
#include "integer/handle.h"
#include "support/tfhe_fixture.h"
#include "tfhe/packed.h"

static sable_integers *out;

#define assert_no_result(call, status, words)                                                      \
  do {                                                                                             \
    out = (sable_integers *)&out;                                                                  \
    assert_refused(call, status, words);                                                           \
    assert_null(out);                                                                              \
  } while (0)

static sable_integers *ones(const sable_secret_key *key, uint32_t bits, size_t count) {
  const uint8_t values[] = {1, 1, 1};
  sable_integers *made = NULL;
  assert_ok(
      sable_integers_encrypt(test_stream, &made, key, SABLE_UNSIGNED, bits, values, 1, count));
  return made;
}

static sable_status encrypt_pair(sable_signedness signedness, uint32_t bits, int16_t second,
                                 size_t value_size) {
  const int16_t values[] = {0, second};
  return sable_integers_encrypt(test_stream, &out, keys.secret, signedness, bits, values,
                                value_size, 2);
}

static void values_and_types(void **state) {
  (void)state;
  assert_no_result(encrypt_pair(SABLE_UNSIGNED, 8, 256, 2), SABLE_ERROR_DATA,
                   "index 1 does not fit in 8 unsigned bits");
  assert_no_result(encrypt_pair(SABLE_SIGNED, 8, 128, 2), SABLE_ERROR_DATA, "8 signed");
  assert_no_result(encrypt_pair(SABLE_SIGNED, 8, -129, 2), SABLE_ERROR_DATA, "8 signed");
  assert_no_result(encrypt_pair(SABLE_SIGNED, 0, 0, 2), SABLE_ERROR_ARGUMENT, "1 to 512 bits");
  assert_no_result(encrypt_pair(SABLE_SIGNED, 513, 0, 2), SABLE_ERROR_ARGUMENT, "1 to 512 bits");
  assert_no_result(encrypt_pair(SABLE_SIGNED, 8, 0, 0), SABLE_ERROR_ARGUMENT, "1 to 64 bytes");
  assert_no_result(encrypt_pair((sable_signedness)8, 1, 0, 2), SABLE_ERROR_ARGUMENT, "neither");
  sable_integers *widest = ones(keys.secret, SABLE_INTEGER_MAX_BITS, 2);
  assert_no_result(sable_integers_sum(test_stream, &out, keys.server, widest), SABLE_ERROR_ARGUMENT,
                   "513");
  assert_no_result(sable_integers_cast(test_stream, &out, keys.server, widest, SABLE_SIGNED, 0),
                   SABLE_ERROR_ARGUMENT, "1 to 512 bits");
  sable_integers_free(widest);
}

static void operands(void **state) {
  (void)state;
  sable_integers *a = ones(keys.secret, 8, 3);
  sable_integers *shorter = ones(keys.secret, 8, 2);
  const sable_server_key *key = keys.server;
  uint8_t values[3];
  assert_no_result(sable_integers_add(test_stream, &out, key, a, shorter), SABLE_ERROR_ARGUMENT,
                   "3 and 2");
  assert_no_result(sable_integers_add(test_stream, &out, key, a, NULL), SABLE_ERROR_ARGUMENT,
                   "NULL");
  assert_no_result(sable_integers_add(NULL, &out, key, a, a), SABLE_ERROR_ARGUMENT, "NULL");
  assert_no_result(sable_integers_add(test_stream, &out, NULL, a, a), SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(sable_integers_add(test_stream, NULL, key, a, a), SABLE_ERROR_ARGUMENT, "NULL");
  assert_no_result(sable_integers_select(test_stream, &out, key, a, a, a), SABLE_ERROR_ARGUMENT,
                   "booleans are needed");
  assert_no_result(sable_integers_compare(test_stream, &out, key, a, (sable_comparison)6, a),
                   SABLE_ERROR_ARGUMENT, "sable_comparison");
  assert_refused(sable_integers_decrypt(test_stream, values, 1, 2, keys.secret, a),
                 SABLE_ERROR_ARGUMENT, "has 3");
  sable_integers_free(a);
  sable_integers_free(shorter);
}

static void two_results(void **state) {
  (void)state;
  sable_integers *a = ones(keys.secret, 8, 3);
  sable_integers *first = a;
  assert_no_result(sable_integers_add_checked(test_stream, &first, &out, keys.server, a, NULL),
                   SABLE_ERROR_ARGUMENT, "NULL");
  assert_null(first);
  assert_no_result(sable_integers_add_checked(test_stream, &out, NULL, keys.server, a, a),
                   SABLE_ERROR_ARGUMENT, "NULL");
  assert_no_result(sable_integers_add_checked(test_stream, NULL, &out, keys.server, a, a),
                   SABLE_ERROR_ARGUMENT, "NULL");
  assert_no_result(sable_integers_divide_with_remainder(test_stream, &out, &out, keys.server, a, a),
                   SABLE_ERROR_ARGUMENT, "different places");
  sable_integers_free(a);
}

static void a_constant_is_no_ciphertext(void **state) {
  (void)state;
  uint8_t value = 9;
  sable_integers *constant = NULL;
  assert_no_result(sable_integers_constant(&out, SABLE_UNSIGNED, 3, &value, 1), SABLE_ERROR_DATA,
                   "3 unsigned bits");
  assert_ok(sable_integers_constant(&constant, SABLE_UNSIGNED, 4, &value, 1));
  sable_integers_info info = {.struct_size = sizeof info};
  assert_ok(sable_integers_describe(&info, constant));
  assert_true(info.count == 1 && info.bits == 4 && info.device == NULL);
  assert_refused(sable_integers_decrypt(test_stream, &value, 1, 1, keys.secret, constant),
                 SABLE_ERROR_ARGUMENT, "not a clear constant");
  assert_refused(sable_integers_save(test_stream, constant, test_path("constant.sable")),
                 SABLE_ERROR_ARGUMENT, "not a clear constant");
  assert_no_result(sable_integers_sum(test_stream, &out, keys.server, constant),
                   SABLE_ERROR_ARGUMENT, "not a clear constant");
  sable_integers_free(constant);
}

static void another_key(void **state) {
  (void)state;
  sable_integers *ours = ones(keys.secret, 8, 1);
  sable_integers *theirs = ones(other_keys.secret, 8, 1);
  uint8_t value = 0;
  assert_no_result(sable_integers_add(test_stream, &out, keys.server, ours, theirs),
                   SABLE_ERROR_KEY, "key");
  assert_no_result(sable_integers_sum(test_stream, &out, keys.server, theirs), SABLE_ERROR_KEY,
                   "key");
  assert_refused(sable_integers_decrypt(test_stream, &value, 1, 1, keys.secret, theirs),
                 SABLE_ERROR_KEY, "key");
  sable_integers_free(ours);
  sable_integers_free(theirs);
}

static void another_device(void **state) {
  (void)state;
  sable_stream *other = NULL;
  assert_ok(sable_stream_open(&other, "cpu:baseline"));
  sable_integers *a = ones(keys.secret, 8, 1);
  const bool same = sable_stream_device(other) == sable_stream_device(test_stream);
  if (!same)
    assert_no_result(sable_integers_add(other, &out, keys.server, a, a), SABLE_ERROR_ARGUMENT,
                     "sable_integers_save");
  sable_integers_free(a);
  sable_stream_free(other);
  if (same)
    skip();
}

static void parameters_without_room(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("insecure-test");
  params.message_bits = 2;
  sable_secret_key *secret = NULL;
  assert_ok(sable_tfhe_secret_key_generate(&secret, &params));
  assert_no_result(sable_integers_encrypt(test_stream, &out, secret, SABLE_UNSIGNED, 8, "", 1, 1),
                   SABLE_ERROR_UNSUPPORTED, "4 message bits");
  sable_secret_key_free(secret);
}

/* A file with sound checksums, whose type may not suit its blocks. */
static const char *file_of_type(const sable_integers *integers, uint32_t bits) {
  const char *path = test_path("retyped.sable");
  const uint32_t type[] = {bits, 0};
  const sable_tfhe_packed *packed = integers->seeded;
  sbl_writer *writer = NULL;
  assert_ok(sbl_writer_open(&writer, path, SABLE_FILE_INTEGERS, &packed->owner, false));
  assert_ok(sbl_writer_add(writer, SBL_TAG('T', 'Y', 'P', 'E'), type, sizeof type));
  assert_ok(sbl_writer_add(writer, SBL_TAG('B', 'L', 'K', 'S'), packed->bytes, packed->size));
  assert_ok(sbl_writer_commit(writer));
  sbl_writer_free(writer);
  return path;
}

static void files(void **state) {
  (void)state;
  sable_integers *a = ones(keys.secret, 8, 1);
  assert_no_result(sable_integers_load(test_stream, &out, file_of_type(a, 0)), SABLE_ERROR_FORMAT,
                   "no valid type");
  assert_no_result(sable_integers_load(test_stream, &out, file_of_type(a, 6)), SABLE_ERROR_FORMAT,
                   "not the digits");
  const char *path = file_of_type(a, 8);
  assert_int_equal(truncate(path, 300), 0);
  assert_no_result(sable_integers_load(test_stream, &out, path), SABLE_ERROR_FORMAT, "retyped");
  path = test_path("secret.key");
  assert_ok(sable_secret_key_save(keys.secret, path, false));
  assert_no_result(sable_integers_load(test_stream, &out, path), SABLE_ERROR_FORMAT, "secret key");
  assert_int_not_equal(sable_integers_save(test_stream, a, path), SABLE_OK);
  sable_integers_free(a);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_and_types),
      cmocka_unit_test(operands),
      cmocka_unit_test(two_results),
      cmocka_unit_test(a_constant_is_no_ciphertext),
      cmocka_unit_test(another_key),
      cmocka_unit_test(another_device),
      cmocka_unit_test(parameters_without_room),
      cmocka_unit_test(files),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
