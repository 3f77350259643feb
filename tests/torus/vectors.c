/* The toy set of TFHE-rs's public test vectors (1.7.0), as bare little-endian words in
 * SABLE_TEST_DATA/vectors/tfhe-toy. They pin the layouts, both of the library and of the
 * references that the other tests rely on. */
#include <stdio.h>
#include <stdlib.h>

#include "base/size.h"
#include "harness.h"

enum {
  SMALL_DIMENSION = 10,
  SIZE = 256,
  SMALL_WORDS = SMALL_DIMENSION + 1,
  LARGE_WORDS = SIZE + 1,
  GLWE_WORDS = 2 * SIZE,
  SWITCHED_BITS = 9,
  MESSAGE_SHIFT = 59,
  MESSAGE_COUNT = 16
};

static const sable_lwe_shape large = {64, SIZE};
static const sable_lwe_shape small = {64, SMALL_DIMENSION};
static const sable_glwe_shape glwe = {64, 1, SIZE};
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
  fraction words[GLWE_WORDS];
  load(words, word_count * sizeof *words, name);
  return guarded_input(words, word_count, 64);
}

static void expect_vector(const fraction *actual, size_t word_count, const char *name) {
  fraction expected[GLWE_WORDS];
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
    switched[i] = reference_round(switched[i], SWITCHED_BITS);
  expect_vector(switched, SMALL_WORDS, "lwe_ms");

  begin_case("the device");
  sable_keyswitch_key *key = NULL;
  assert_ok(sable_keyswitch_key_create(test_stream, &key, &keyswitch_shape, NULL, raw, sizeof raw));
  guarded in = upload("lwe_a", LARGE_WORDS);
  guarded out = guarded_output(SMALL_WORDS, 64);
  assert_ok(sable_torus_keyswitch(test_stream, out.buffer, in.buffer, key, 1));
  finish_as_vector(&out, "lwe_ks");
  finish_as_vector(&in, "lwe_a");
  sable_keyswitch_key_free(key);
  assert_no_faults();
}

static void the_modulus_switch_matches(void **state) {
  (void)state;
  begin_case("the device");
  guarded words = upload("lwe_ks", SMALL_WORDS);
  assert_ok(sable_torus_modulus_switch(test_stream, words.buffer, words.buffer, SWITCHED_BITS,
                                       false, small, 1));
  finish_as_vector(&words, "lwe_ms");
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

typedef struct toy_table {
  uint64_t multiplier;
  const char *rotated_name;
  const char *extracted_name;
} toy_table;

static void check_reference(const toy_table *of, const fraction *table, const fraction *raw) {
  begin_case("the reference");
  fraction input[SMALL_WORDS];
  fraction accumulator[GLWE_WORDS];
  fraction extracted[LARGE_WORDS];
  load(input, sizeof input, "lwe_ks");
  reference_blind_rotate(accumulator, table, (rotation_input){input, 64, false, 0}, raw,
                         &bootstrap_shape);
  reference_extract(extracted, accumulator, 0, glwe);
  expect_vector(accumulator, GLWE_WORDS, of->rotated_name);
  expect_vector(extracted, LARGE_WORDS, of->extracted_name);
}

static void check_extraction(const toy_table *of) {
  begin_case("the device's extraction");
  guarded in = upload(of->rotated_name, GLWE_WORDS);
  guarded out = guarded_output(LARGE_WORDS, 64);
  assert_ok(sable_torus_sample_extract(test_stream, out.buffer, in.buffer, (sable_samples){0, 1, 1},
                                       glwe, 1));
  finish_as_vector(&out, of->extracted_name);
  finish_as_vector(&in, of->rotated_name);
}

/* Of an LWE ciphertext, or of every coefficient of a GLWE one. Gives their number. */
static size_t decrypt(fraction *phases, const fraction *words, size_t word_count) {
  uint64_t secret[SIZE];
  load(secret, sizeof secret, "large_lwe_secret_key");
  if (word_count == LARGE_WORDS) {
    phases[0] = reference_phase(words, secret, SIZE);
    return 1;
  }
  fraction product[SIZE] = {0};
  reference_add_product(product, words, secret, SIZE);
  for (size_t i = 0; i < SIZE; i++)
    phases[i] = words[SIZE + i] - product[i];
  return SIZE;
}

static void finish_by_phase(guarded *zone, const char *name, uint64_t message) {
  fraction exact[GLWE_WORDS];
  fraction exact_phases[SIZE];
  fraction phases[SIZE];
  load(exact, zone->word_count * sizeof *exact, name);
  fraction *actual = guarded_finish(zone, name);
  const size_t count = decrypt(exact_phases, exact, zone->word_count);
  decrypt(phases, actual, zone->word_count);
  expect_close(name, phases, exact_phases, 1, count, unit(16));
  assert_int_equal(reference_round(phases[0], 64 - MESSAGE_SHIFT) >> MESSAGE_SHIFT, message);
  free(actual);
}

static void check_rotation(const toy_table *of, const fraction *table,
                           const sable_bootstrap_key *key, sable_bootstrap_method method) {
  begin_case("the device, method %d", (int)method);
  const sable_bootstrap_options options = {.struct_size = sizeof options, .method = method};
  const sable_buffer no_indices = {0};
  guarded in = upload("lwe_ks", SMALL_WORDS);
  guarded switched = upload("lwe_ms", SMALL_WORDS);
  guarded tables = guarded_input(table, SIZE, 64);
  guarded extracted = guarded_output(LARGE_WORDS, 64);
  guarded rotated = guarded_output(GLWE_WORDS, 64);
  assert_ok(sable_torus_bootstrap(test_stream, extracted.buffer, in.buffer, key, tables.buffer, 1,
                                  no_indices, &options, 1));
  assert_ok(sable_torus_blind_rotate(test_stream, rotated.buffer, switched.buffer, key,
                                     tables.buffer, 1, no_indices, &options, 1));
  finish_by_phase(&rotated, of->rotated_name, 4 * of->multiplier);
  finish_by_phase(&extracted, of->extracted_name, 4 * of->multiplier);
  guarded_expect(&tables, "tables", table, SIZE);
  finish_as_vector(&switched, "lwe_ms");
  finish_as_vector(&in, "lwe_ks");
}

static void the_bootstrap_matches(void **state) {
  (void)state;
  static const toy_table toys[] = {{1, "glwe_after_id_br", "lwe_after_id_pbs"},
                                   {2, "glwe_after_spec_br", "lwe_after_spec_pbs"}};
  static fraction raw[SMALL_DIMENSION * 2 * GLWE_WORDS];
  load(raw, sizeof raw, "bsk");
  sable_bootstrap_key *key = NULL;
  assert_ok(sable_bootstrap_key_create(test_stream, &key, &bootstrap_shape, NULL, raw, sizeof raw));
  for (size_t i = 0; i < SBL_COUNT_OF(toys); i++) {
    fraction table[SIZE] = {0};
    make_table(table, toys[i].multiplier);
    check_reference(&toys[i], table, raw);
    check_extraction(&toys[i]);
    check_rotation(&toys[i], table, key, SABLE_BOOTSTRAP_LOW_LATENCY);
    check_rotation(&toys[i], table, key, SABLE_BOOTSTRAP_THROUGHPUT);
  }
  sable_bootstrap_key_free(key);
  assert_no_faults();
}

int main(int argc, char **argv) {
  (void)test_data_path("vectors");
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(levelled_operations_match),
      cmocka_unit_test(the_keyswitch_matches),
      cmocka_unit_test(the_modulus_switch_matches),
      cmocka_unit_test(the_bootstrap_matches),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
