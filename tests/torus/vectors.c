/* The toy set of TFHE-rs's public test vectors (1.7.0), as bare little-endian words in
 * SABLE_TEST_DATA/vectors/tfhe-toy. They pin the layouts, both of the library and of the
 * references that the other tests rely on. */
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

enum {
  SMALL_DIMENSION = 10,
  SIZE = 256,
  SMALL_WORDS = SMALL_DIMENSION + 1,
  LARGE_WORDS = SIZE + 1,
  MESSAGE_SHIFT = 59,
  MESSAGE_COUNT = 16
};

static const sable_lwe_shape large = {64, SIZE};
static const sable_keyswitch_shape keyswitch_shape = {
    sizeof keyswitch_shape, {64, SIZE}, {64, SMALL_DIMENSION}, {37, 1}};
static const sable_bootstrap_shape bootstrap_shape = {
    sizeof bootstrap_shape, SMALL_DIMENSION, 64, 1, SIZE, 1, {24, 1}};

static void load(fraction *words, size_t size, const char *name) {
  char path[64];
  (void)snprintf(path, sizeof path, "vectors/tfhe-toy/%s.u64", name);
  FILE *file = fopen(test_data_path(path), "rb");
  assert_non_null(file);
  assert_int_equal(fread(words, 1, size, file), size);
  assert_int_equal(fgetc(file), EOF);
  assert_int_equal(fclose(file), 0);
}

static guarded upload(const char *name, size_t word_count) {
  fraction words[LARGE_WORDS];
  load(words, word_count * sizeof *words, name);
  return guarded_input(words, word_count, 64);
}

static void expect_vector(const fraction *actual, size_t word_count, const char *name) {
  fraction expected[2 * SIZE];
  load(expected, word_count * sizeof *expected, name);
  expect_close(name, actual, expected, 1, word_count, 0);
}

static void finish_as_vector(guarded *zone, const char *name) {
  fraction *actual = guarded_finish(zone, name);
  expect_vector(actual, zone->word_count, name);
  free(actual);
}

static void levelled_operations_match(void **state) {
  (void)state;
  begin_case("levelled operations");
  guarded a = upload("lwe_a", LARGE_WORDS);
  guarded b = upload("lwe_b", LARGE_WORDS);
  const fraction three = 3;
  guarded factor = guarded_input(&three, 1, 64);
  assert_ok(sable_lwe_add(test_stream, b.buffer, a.buffer, b.buffer, large, 1));
  assert_ok(sable_lwe_multiply_clear(test_stream, a.buffer, a.buffer, factor.buffer, large, 1));
  finish_as_vector(&b, "lwe_sum");
  finish_as_vector(&a, "lwe_prod");
  guarded_expect(&factor, "factor", &three, 1);
  assert_no_faults();
}

static void the_keyswitch_matches(void **state) {
  (void)state;
  static fraction raw[SIZE * SMALL_WORDS];
  fraction input[LARGE_WORDS];
  fraction switched[SMALL_WORDS];
  load(raw, sizeof raw, "ksk");
  load(input, sizeof input, "lwe_a");

  begin_case("the reference");
  reference_keyswitch(switched, input, raw, &keyswitch_shape);
  expect_vector(switched, SMALL_WORDS, "lwe_ks");
  for (size_t i = 0; i < SMALL_WORDS; i++)
    switched[i] = reference_round(switched[i], 9);
  expect_vector(switched, SMALL_WORDS, "lwe_ms");

  begin_case("the device");
  sable_keyswitch_key *key = NULL;
  assert_ok(sable_keyswitch_key_create(test_stream, &key, &keyswitch_shape, NULL, raw, sizeof raw));
  guarded in = upload("lwe_a", LARGE_WORDS);
  guarded out = guarded_output(SMALL_WORDS, 64);
  assert_ok(sable_keyswitch(test_stream, out.buffer, in.buffer, key, 1));
  finish_as_vector(&out, "lwe_ks");
  finish_as_vector(&in, "lwe_a");
  sable_keyswitch_key_free(key);
  assert_no_faults();
}

/* Equal boxes, turned back by half a box. */
static void make_table(fraction *table, uint64_t multiplier) {
  enum { BOX = SIZE / MESSAGE_COUNT };
  fraction boxes[SIZE];
  for (size_t i = 0; i < SIZE; i++)
    boxes[i] = (i / BOX * multiplier % MESSAGE_COUNT) << MESSAGE_SHIFT;
  reference_add_turned(table, boxes, 1, 2 * SIZE - BOX / 2, SIZE);
}

static void check_bootstrap(uint64_t multiplier, const char *rotated_name,
                            const char *extracted_name) {
  static fraction raw[SMALL_DIMENSION * 4 * SIZE];
  fraction table[SIZE] = {0};
  fraction input[SMALL_WORDS];
  uint64_t secret[SIZE];
  load(raw, sizeof raw, "bsk");
  load(input, sizeof input, "lwe_ks");
  load(secret, sizeof secret, "large_lwe_secret_key");
  make_table(table, multiplier);

  begin_case("the reference");
  fraction accumulator[2 * SIZE];
  fraction exact[LARGE_WORDS];
  reference_blind_rotate(accumulator, table, (rotation_input){input, 64, false}, raw,
                         &bootstrap_shape);
  reference_extract(exact, accumulator, 0, &bootstrap_shape);
  expect_vector(accumulator, 2 * SIZE, rotated_name);
  expect_vector(exact, LARGE_WORDS, extracted_name);

  begin_case("the device");
  sable_bootstrap_key *key = NULL;
  assert_ok(sable_bootstrap_key_create(test_stream, &key, &bootstrap_shape, NULL, raw, sizeof raw));
  guarded in = upload("lwe_ks", SMALL_WORDS);
  guarded tables = guarded_input(table, SIZE, 64);
  guarded out = guarded_output(LARGE_WORDS, 64);
  assert_ok(sable_bootstrap(test_stream, out.buffer, in.buffer, key, tables.buffer, 1,
                            (sable_buffer){0}, NULL, 1));
  fraction *actual = guarded_finish(&out, "out");
  const fraction phase = reference_phase(actual, secret, SIZE);
  const fraction exact_phase = reference_phase(exact, secret, SIZE);
  expect_close(extracted_name, &phase, &exact_phase, 1, 1, unit(16));
  assert_int_equal(reference_round(phase, 64 - MESSAGE_SHIFT) >> MESSAGE_SHIFT, 4 * multiplier);
  free(actual);
  guarded_expect(&tables, "tables", table, SIZE);
  finish_as_vector(&in, "lwe_ks");
  sable_bootstrap_key_free(key);
}

static void the_bootstrap_matches(void **state) {
  (void)state;
  check_bootstrap(1, "glwe_after_id_br", "lwe_after_id_pbs");
  check_bootstrap(2, "glwe_after_spec_br", "lwe_after_spec_pbs");
  assert_no_faults();
}

int main(int argc, char **argv) {
  (void)test_data_path("vectors");
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(levelled_operations_match),
      cmocka_unit_test(the_keyswitch_matches),
      cmocka_unit_test(the_bootstrap_matches),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
