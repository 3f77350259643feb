/* Keys in files: what comes back, and what is refused. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/key.h"
#include "support/tfhe_fixture.h"

static const int32_t doubled[16] = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};

/* The bootstrap key of this set takes several sections. */
static void loaded_keys_work_with_the_originals(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("insecure-test");
  params.polynomial_size = 4096;
  params.lwe_dimension = 20;
  const key_pair made = key_pair_generate(&params);
  assert_ok(sable_secret_key_save(made.secret, test_path("a.secret"), false));
  assert_ok(sable_server_key_save(made.server, test_path("a.server"), false));
  key_pair loaded = {0};
  assert_ok(sable_secret_key_load(&loaded.secret, test_path("a.secret")));
  assert_ok(sable_server_key_load(&loaded.server, test_path("a.server")));
  assert_ok(sable_server_key_prepare(test_stream, loaded.server));

  sable_tfhe_blocks *in = encrypted(made.secret, (uint32_t[]){0, 7, 15}, 3);
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_tfhe_blocks_lookup(test_stream, &out, loaded.server, in, doubled, 1, NULL));
  expect_values(out, loaded.secret, (uint32_t[]){0, 14, 30}, 3);
  sable_tfhe_blocks_free(in);

  sable_tfhe_params read = {.struct_size = sizeof read};
  assert_ok(sable_tfhe_server_key_params(&read, loaded.server));
  assert_int_equal(read.polynomial_size, 4096);
  assert_ok(sable_tfhe_secret_key_params(&read, loaded.secret));
  assert_ok(sable_tfhe_params_check(&read));
  struct stat file;
  assert_int_equal(stat(test_path("a.secret"), &file), 0);
  assert_int_equal(file.st_mode & 0777, 0600);
  key_pair_free(made);
  key_pair_free(loaded);
}

static void keys_and_their_files_describe_themselves(void **state) {
  (void)state;
  sable_key_info infos[4];
  for (size_t i = 0; i < 4; i++)
    infos[i].struct_size = sizeof infos[i];
  assert_ok(sable_server_key_save(keys.server, test_path("b.server"), false));
  assert_ok(sable_secret_key_describe(&infos[0], keys.secret));
  assert_ok(sable_server_key_describe(&infos[1], keys.server));
  assert_ok(sable_file_describe_key(&infos[2], test_path("b.server")));
  for (size_t i = 0; i < 3; i++) {
    assert_int_equal(infos[i].scheme, SABLE_SCHEME_TFHE);
    assert_string_equal(infos[i].params_name, "insecure-test");
    assert_true(infos[i].insecure);
    assert_memory_equal(&infos[i].fingerprint, &infos[0].fingerprint, sizeof(sable_fingerprint));
  }
  sable_secret_key *secure = NULL;
  assert_ok(sable_tfhe_secret_key_generate(&secure, NULL));
  assert_ok(sable_secret_key_describe(&infos[3], secure));
  assert_string_equal(infos[3].params_name, "default");
  assert_false(infos[3].insecure);
  assert_memory_not_equal(&infos[3].fingerprint, &infos[0].fingerprint, sizeof(sable_fingerprint));
  sable_secret_key_free(secure);
}

static void keys_are_replaced_only_by_force(void **state) {
  (void)state;
  const char *path = test_path("c.secret");
  assert_ok(sable_secret_key_save(keys.secret, path, false));
  assert_int_not_equal(sable_secret_key_save(other_keys.secret, path, false), SABLE_OK);
  assert_int_not_equal(sable_server_key_save(keys.server, path, false), SABLE_OK);
  sable_secret_key *loaded = NULL;
  assert_ok(sable_secret_key_load(&loaded, path));
  expect_values(encrypted(keys.secret, (uint32_t[]){9}, 1), loaded, (uint32_t[]){9}, 1);
  sable_secret_key_free(loaded);
  assert_ok(sable_secret_key_save(other_keys.secret, path, true));
  assert_ok(sable_secret_key_load(&loaded, path));
  expect_values(encrypted(other_keys.secret, (uint32_t[]){9}, 1), loaded, (uint32_t[]){9}, 1);
  sable_secret_key_free(loaded);
}

static void the_other_kind_of_key_is_refused_by_name(void **state) {
  (void)state;
  assert_ok(sable_secret_key_save(keys.secret, test_path("d1"), false));
  assert_ok(sable_server_key_save(keys.server, test_path("d2"), false));
  key_pair pair = keys;
  assert_refused(sable_server_key_load(&pair.server, test_path("d1")), SABLE_ERROR_FORMAT,
                 "secret key");
  assert_refused(sable_secret_key_load(&pair.secret, test_path("d2")), SABLE_ERROR_FORMAT,
                 "server key");
  assert_null(pair.secret);
  assert_null(pair.server);
  /* As a binding without types could pass them. */
  assert_refused(sable_server_key_save((sable_server_key *)keys.secret, test_path("d3"), false),
                 SABLE_ERROR_ARGUMENT, "a secret key was given where a server key is needed");
  assert_refused(
      sable_tfhe_server_key_generate(&pair.server, (sable_secret_key *)keys.server, NULL),
      SABLE_ERROR_ARGUMENT, "a server key was given where a secret key is needed");
  assert_refused(sable_server_key_prepare(test_stream, NULL), SABLE_ERROR_ARGUMENT, "NULL");
}

/* A file with sound checksums, whatever it holds. */
static const char *forge(sable_file_kind kind, const sbl_owner *owner, const void *bytes,
                         size_t size) {
  const char *path = test_path("forged");
  (void)remove(path); /* no other kind may replace a secret key */
  sbl_writer *writer = NULL;
  assert_ok(sbl_writer_open(&writer, path, kind, owner, true));
  assert_ok(sbl_writer_add(writer, SBL_TAG('B', 'I', 'T', 'S'), bytes, size));
  assert_ok(sbl_writer_commit(writer));
  sbl_writer_free(writer);
  return path;
}

static void files_are_not_trusted(void **state) {
  (void)state;
  enum { LWE_DIMENSION_AT = 12, POLYNOMIAL_SIZE_AT = 20, FLAGS_AT = 56 };
  const sable_file_kind secret = SABLE_FILE_SECRET_KEY;
  const sable_status bad = SABLE_ERROR_FORMAT;
  uint8_t bits[256 + 16] = {1};
  key_pair pair = {0};
  sbl_owner owner = keys.secret->common.owner;
  assert_ok(sable_secret_key_load(&pair.secret, forge(secret, &owner, bits, sizeof bits)));
  sable_secret_key_free(pair.secret);
  assert_refused(sable_secret_key_load(&pair.secret, forge(secret, &owner, bits, 256)), bad,
                 "size");
  bits[260] = 2;
  assert_refused(sable_secret_key_load(&pair.secret, forge(secret, &owner, bits, sizeof bits)), bad,
                 "neither 0 nor 1");

  /* Parameters that stand for a key of terabytes. */
  memcpy(owner.params + LWE_DIMENSION_AT, &(uint32_t){1 << 20}, 4);
  memcpy(owner.params + POLYNOMIAL_SIZE_AT, &(uint32_t){65536}, 4);
  assert_refused(
      sable_server_key_load(&pair.server, forge(SABLE_FILE_SERVER_KEY, &owner, bits, 16)), bad,
      "damaged");
  memcpy(owner.params + POLYNOMIAL_SIZE_AT, &(uint32_t){300}, 4);
  assert_refused(sable_secret_key_load(&pair.secret, forge(secret, &owner, bits, 1)), bad,
                 "polynomial_size is 300");
  owner = keys.secret->common.owner;
  owner.params[FLAGS_AT + 7] = 1;
  assert_refused(sable_secret_key_load(&pair.secret, forge(secret, &owner, bits, 1)), bad, "newer");
}

/* The damage lies in a section that another thread may be the one to read. */
static void damaged_server_keys_are_refused(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("insecure-test");
  params.polynomial_size = 4096;
  const key_pair pair = key_pair_generate(&params);
  const char *path = test_path("e.server");
  assert_ok(sable_server_key_save(pair.server, path, false));
  key_pair_free(pair);
  FILE *file = fopen(path, "r+b");
  assert_int_equal(fseek(file, 3 << 20, SEEK_SET), 0);
  assert_int_equal(fwrite("not the key", 11, 1, file), 1);
  assert_int_equal(fclose(file), 0);
  sable_server_key *key = NULL;
  assert_refused(sable_server_key_load(&key, path), SABLE_ERROR_FORMAT, "e.server is damaged");
  assert_int_equal(truncate(path, 1 << 20), 0);
  assert_refused(sable_server_key_load(&key, path), SABLE_ERROR_FORMAT, "e.server");
  assert_null(key);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(loaded_keys_work_with_the_originals),
      cmocka_unit_test(keys_and_their_files_describe_themselves),
      cmocka_unit_test(keys_are_replaced_only_by_force),
      cmocka_unit_test(the_other_kind_of_key_is_refused_by_name),
      cmocka_unit_test(files_are_not_trusted),
      cmocka_unit_test(damaged_server_keys_are_refused),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
