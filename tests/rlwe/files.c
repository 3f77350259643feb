/* Keys and vectors in files: what comes back, and what is refused. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "fixture.h"
#include "rlwe/keys.h"
#include "rlwe/storage.h"

enum { COUNT = 2, HEADER_SIZE = 104 };

static key_set keys;
static int64_t values[COUNT * SLOTS];

static const sable_rlwe_key_options some_rotations = {
    .steps = (const int64_t[]){-3, 0, 5, 5 + ROW}, .step_count = 4, .swap_or_conjugate = true};

static void save_keys(key_set saved) {
  assert_ok(sable_secret_key_save(saved.secret, test_path("secret"), true));
  assert_ok(sable_public_key_save(saved.public_key, test_path("public"), true));
  assert_ok(sable_server_key_save(saved.server, test_path("server"), true));
}

static void expect_squares(const sable_server_key *server, const sable_secret_key *secret,
                           const sable_vectors *in) {
  static int64_t squares[COUNT * SLOTS];
  for (size_t i = 0; i < COUNT * SLOTS; i++)
    squares[i] = values[i] * values[i];
  expect_slots(secret, RESULT(square, server, in), squares, COUNT);
}

/* Nothing of the first keys is left, so the context too comes from the files. */
static void everything_works_after_loading(void **state) {
  const sable_rlwe_params params = small_params(64);
  key_set made = key_set_generate(&params, some_rotations);
  save_keys(made);
  assert_ok(
      sable_vectors_save(test_stream, encrypted(made.secret, values, COUNT), test_path("in")));
  key_set_free(made);
  free_arrays(state);

  const sable_vectors *in = RESULT(load, test_path("in"));
  assert_ok(sable_secret_key_load(&made.secret, test_path("secret")));
  assert_ok(sable_public_key_load(&made.public_key, test_path("public")));
  assert_ok(sable_server_key_load(&made.server, test_path("server")));
  assert_ok(sable_server_key_prepare(test_stream, made.server));
  assert_ptr_equal(sable_vectors_context(in), sable_server_key_context(made.server));
  expect_squares(made.server, made.secret, in);
  in = RESULT(encrypt_public, made.public_key, encoded(made.secret, values, COUNT));
  in = RESULT(swap_rows, made.server, RESULT(rotate, made.server, in, 3 * 5));
  in = RESULT(swap_rows, made.server, RESULT(rotate, made.server, in, 5 * -3));
  expect_slots(made.secret, in, values, COUNT);
  key_set_free(made);
}

static void keys_describe_themselves(void **state) {
  (void)state;
  save_keys(keys);
  sable_key_info ours = {.struct_size = sizeof ours};
  sable_key_info filed = ours;
  assert_ok(sable_secret_key_describe(&ours, keys.secret));
  assert_ok(sable_file_describe_key(&filed, test_path("public")));
  assert_int_equal(filed.scheme, SABLE_SCHEME_BFV);
  assert_true(filed.insecure);
  assert_string_equal(filed.params_name, "N=1024 depth=4 plain=2^28");
  assert_memory_equal(&filed.fingerprint, &ours.fingerprint, sizeof ours.fingerprint);

  const char *names[] = {"relinearization", "row swap", "rotation by 5", "rotation by -3"};
  sable_key_part_info part = {.struct_size = sizeof part};
  for (size_t i = 0; i < 4; i++) {
    assert_ok(sable_server_key_describe_part(&part, keys.server, i));
    assert_string_equal(part.name, names[i]);
    assert_string_equal(part.shape, "3 digits, 5 + 2 primes, N=1024");
    assert_int_equal(part.size, 3 * 7 * SLOTS * 4);
  }
  assert_refused(sable_server_key_describe_part(&part, keys.server, 4), SABLE_ERROR_ARGUMENT, "4");
}

static void a_server_key_may_have_no_part(void **state) {
  (void)state;
  const sable_rlwe_key_options none = {.struct_size = sizeof none, .no_relinearization = true};
  sable_server_key *key = NULL;
  assert_ok(sable_rlwe_server_key_generate(&key, keys.secret, &none));
  assert_ok(sable_server_key_save(key, test_path("empty"), true));
  sable_server_key_free(key);
  assert_ok(sable_server_key_load(&key, test_path("empty")));
  const sable_vectors *in = encrypted(keys.secret, values, 1);
  sable_vectors *out = NULL;
  assert_refused(sable_vectors_square(test_stream, &out, key, in), SABLE_ERROR_UNSUPPORTED,
                 "no_relinearization");
  assert_refused(sable_vectors_swap_rows(test_stream, &out, key, in), SABLE_ERROR_UNSUPPORTED,
                 "swap_or_conjugate");
  assert_refused(sable_vectors_sum_slots(test_stream, &out, key, in), SABLE_ERROR_UNSUPPORTED,
                 "sum_slots");
  sable_server_key_free(key);
}

/* As a key from another program would be. */
static void a_key_may_be_stored_without_a_seed(void **state) {
  (void)state;
  const sbl_rlwe_server_key *original = (const sbl_rlwe_server_key *)keys.server;
  const sbl_rlwe_part *seeded = original->by_purpose[SBL_RLWE_RELINEARIZATION];
  sbl_rlwe_part *whole = NULL;
  sable_polynomials expanded;
  assert_ok(sbl_rlwe_part_create(&whole, original->key.context, &seeded->design, false));
  assert_ok(sbl_rlwe_part_on_device(test_stream, &expanded, seeded));
  assert_ok(sbl_rlwe_stored_read(test_stream, whole->words, &whole->layout, expanded));
  sbl_writer *writer = NULL;
  assert_ok(sbl_writer_open(&writer, test_path("whole"), SABLE_FILE_SERVER_KEY,
                            &keys.server->common.owner, true));
  assert_ok(sbl_rlwe_part_write(writer, whole));
  assert_ok(sbl_writer_commit(writer));
  sbl_writer_free(writer);
  sbl_rlwe_part_free(whole);
  sable_server_key *loaded = NULL;
  assert_ok(sable_server_key_load(&loaded, test_path("whole")));
  expect_squares(loaded, keys.secret, encrypted(keys.secret, values, COUNT));
  sable_server_key_free(loaded);
}

enum { PARAMS = 1000, ALL = 1000 };

typedef struct damage {
  const char *file;
  size_t section; /* or PARAMS */
  size_t offset;
  uint32_t word;
  size_t sections_left; /* or ALL */
  const char *message;
} damage;

/* A copy with right checksums, so that the loader's own checks must find the fault. */
static const char *damaged_copy(const damage *change) {
  sbl_reader *reader = NULL;
  sbl_writer *writer = NULL;
  assert_ok(sbl_reader_open(&reader, test_path(change->file)));
  sbl_owner owner = reader->owner;
  if (change->section == PARAMS)
    memcpy(owner.params + change->offset, &change->word, sizeof change->word);
  (void)remove(test_path("damaged"));
  assert_ok(sbl_writer_open(&writer, test_path("damaged"), reader->kind, &owner, true));
  for (size_t i = 0; i < reader->section_count && i < change->sections_left; i++) {
    uint8_t *bytes = NULL;
    size_t size = 0;
    assert_ok(sbl_reader_load(reader, &bytes, &size, i, reader->sections[i].tag, SIZE_MAX));
    if (i == change->section)
      memcpy(bytes + change->offset, &change->word, sizeof change->word);
    assert_ok(sbl_writer_add(writer, reader->sections[i].tag, bytes, size));
    sbl_free(bytes);
  }
  assert_ok(sbl_writer_commit(writer));
  sbl_writer_free(writer);
  sbl_reader_free(reader);
  return test_path("damaged");
}

static void damaged_keys_are_refused(void **state) {
  (void)state;
  save_keys(keys);
  const uint32_t last_prime = (uint32_t)sable_secret_key_context(keys.secret)->params.primes[6];
  /* The server key's parts begin at sections 0, 4, 8 and 12. */
  const damage cases[] = {{"secret", 0, 1020, 0x02000000, ALL, "not ternary"},
                          {"secret", 0, 0, 0xfe, ALL, "not ternary"},
                          {"secret", 0, 0, 0, 0, "one secret"},
                          {"secret", PARAMS, 0, 1 << 20, ALL, "power of two"},
                          {"secret", PARAMS, 12, 6, ALL, "does not fit"},
                          {"public", PARAMS, 36, 1 << 29, ALL, "not valid"},
                          {"public", 1, 0, UINT32_MAX, ALL, "below its prime"},
                          {"public", 0, 24, 0, ALL, "size does not fit"},
                          {"public", 0, 0, 1, 1, "size does not fit"},
                          {"public", 0, 0, 1, 0, "damaged"},
                          {"server", 0, 0, 9, ALL, "upgrade"},
                          {"server", 0, 12, UINT32_MAX, ALL, "upgrade"},
                          {"server", 0, 20, 0, ALL, "upgrade"},
                          {"server", 0, 24, 2, ALL, "upgrade"},
                          {"server", 0, 4, 1, ALL, "step"},
                          {"server", 8, 4, 0, ALL, "step"},
                          {"server", 8, 4, ROW, ALL, "step"},
                          {"server", 12, 4, 5, ALL, "repeated"},
                          {"server", 4, 0, 2, ALL, "repeated"},
                          {"server", 15, 7 * SLOTS * 4 - 4, last_prime, ALL, "below its prime"},
                          {"server", 0, 0, 2, 15, "size does not fit"}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    const char *path = damaged_copy(&cases[i]);
    key_set loaded = {0};
    sable_status status = SABLE_OK;
    if (strcmp(cases[i].file, "secret") == 0)
      status = sable_secret_key_load(&loaded.secret, path);
    else if (strcmp(cases[i].file, "public") == 0)
      status = sable_public_key_load(&loaded.public_key, path);
    else
      status = sable_server_key_load(&loaded.server, path);
    assert_refused(status, SABLE_ERROR_FORMAT, cases[i].message);
    assert_true(!loaded.secret && !loaded.public_key && !loaded.server);
  }
}

static size_t stored_size(const sable_vectors *vectors) {
  uint8_t *bytes = NULL;
  size_t size = 0;
  assert_ok(sbl_vectors_to_bytes(test_stream, &bytes, &size, vectors));
  sbl_free(bytes);
  return size;
}

static const sable_vectors *reloaded(const sable_vectors *vectors) {
  assert_ok(sable_vectors_save(test_stream, vectors, test_path("vectors")));
  const sable_vectors *loaded = RESULT(load, test_path("vectors"));
  assert_memory_equal(&loaded->array.shape.state, &vectors->array.shape.state,
                      sizeof(sbl_rlwe_state));
  assert_int_equal(stored_size(loaded), stored_size(vectors));
  return loaded;
}

static void vectors_of_every_shape_come_back(void **state) {
  (void)state;
  const sable_vectors *fresh = encrypted(keys.secret, values, COUNT);
  const sable_vectors *lower = RESULT(drop_to_level, fresh, 1);
  assert_int_equal(stored_size(fresh), HEADER_SIZE + info_of(fresh).size / 2);
  assert_int_equal(stored_size(lower), HEADER_SIZE + info_of(lower).size);
  assert_int_equal(stored_size(lower),
                   sbl_vectors_stored_size(sable_vectors_context(lower), COUNT, 1, 2, false));
  expect_slots(keys.secret, reloaded(fresh), values, COUNT);
  expect_slots(keys.secret, reloaded(lower), values, COUNT);
  expect_slots(keys.secret, reloaded(encrypted(keys.secret, values, 0)), values, 0);
  const sable_vectors *one = RESULT(add_clear, RESULT(multiply_clear, fresh, 0), 1);
  const sable_vectors *three_parts = reloaded(RESULT(multiply_raw, fresh, one));
  assert_int_equal(info_of(three_parts).part_count, 3);
  expect_slots(keys.secret, three_parts, values, COUNT);
}

static void damaged_vectors_are_refused(void **state) {
  (void)state;
  const sable_vectors *fresh = encrypted(keys.secret, values, COUNT);
  assert_ok(sable_vectors_save(test_stream, fresh, test_path("vectors")));
  const damage cases[] = {{"vectors", 0, 0, COUNT + 1, ALL, "their number"},
                          {"vectors", 0, 4, 1U << 31, ALL, "their number"},
                          {"vectors", 0, 8, 1, ALL, "shape"},
                          {"vectors", 0, 12, 1, ALL, "shape"},
                          {"vectors", 0, 12, 3, ALL, "shape"},
                          {"vectors", 0, 16, 5, ALL, "shape"},
                          {"vectors", 0, 16, 3, ALL, "their number"},
                          {"vectors", 0, 20, 2, ALL, "shape"},
                          {"vectors", 0, 44, UINT32_MAX, ALL, "impossible"},
                          {"vectors", 0, stored_size(fresh) - 4, 1U << 30, ALL, "below its prime"},
                          {"vectors", PARAMS, 24, 0, ALL, "digit size"},
                          {"vectors", 0, 0, 0, 0, "one array"}};
  sable_vectors *out = NULL;
  assert_ok(sable_secret_key_save(keys.secret, test_path("secret"), true));
  assert_refused(sable_vectors_load(test_stream, &out, test_path("secret")), SABLE_ERROR_FORMAT,
                 "secret key");
  assert_refused(sable_vectors_save(test_stream, fresh, test_path("secret")), SABLE_ERROR_SYSTEM,
                 "key");
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    assert_refused(sable_vectors_load(test_stream, &out, damaged_copy(&cases[i])),
                   SABLE_ERROR_FORMAT, cases[i].message);
    assert_null(out);
  }
  const uint8_t few[HEADER_SIZE - 1] = {0};
  assert_refused(sbl_vectors_from_bytes(test_stream, &out, &keys.secret->common.owner, few,
                                        sizeof few, "a cell"),
                 SABLE_ERROR_FORMAT, "a cell is damaged");
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const sable_rlwe_params params = small_params(32);
  keys = key_set_generate(&params, some_rotations);
  fill_values(values, COUNT);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(everything_works_after_loading, free_arrays),
      cmocka_unit_test(keys_describe_themselves),
      cmocka_unit_test_teardown(a_server_key_may_have_no_part, free_arrays),
      cmocka_unit_test_teardown(a_key_may_be_stored_without_a_seed, free_arrays),
      cmocka_unit_test(damaged_keys_are_refused),
      cmocka_unit_test_teardown(vectors_of_every_shape_come_back, free_arrays),
      cmocka_unit_test_teardown(damaged_vectors_are_refused, free_arrays),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  key_set_free(keys);
  return failures;
}
