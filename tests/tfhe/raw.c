/* Keys and blocks as bare arrays: our own there and back, and TFHE-rs's test vectors. */
#include <stdio.h>
#include <string.h>

#include "sable/tfhe_raw.h"
#include "support/tfhe_fixture.h"

/* One byte past an aligned address. */
typedef struct array {
  uint8_t *bytes;
  size_t size;
} array;

static array array_alloc(size_t size) {
  return (array){(uint8_t *)test_calloc(size + 1, 1) + 1, size};
}

static void array_free(array words) {
  test_free(words.bytes - 1);
}

enum { LARGE, SMALL, KEYSWITCH, BOOTSTRAP, ARRAY_COUNT };

static sable_tfhe_raw_sizes sizes_of(const sable_tfhe_params *params) {
  sable_tfhe_raw_sizes sizes = {.struct_size = sizeof sizes};
  assert_ok(sable_tfhe_raw_sizes_of(&sizes, params));
  return sizes;
}

static void export_keys(array out[ARRAY_COUNT], key_pair pair, const sable_tfhe_params *params) {
  const sable_tfhe_raw_sizes sizes = sizes_of(params);
  out[LARGE] = array_alloc(sizes.large_key);
  out[SMALL] = array_alloc(sizes.small_key);
  out[KEYSWITCH] = array_alloc(sizes.keyswitch_key);
  out[BOOTSTRAP] = array_alloc(sizes.bootstrap_key);
  assert_ok(sable_tfhe_secret_key_export(out[LARGE].bytes, sizes.large_key, out[SMALL].bytes,
                                         sizes.small_key, pair.secret));
  assert_ok(sable_tfhe_server_key_export(out[KEYSWITCH].bytes, sizes.keyswitch_key,
                                         out[BOOTSTRAP].bytes, sizes.bootstrap_key, pair.server));
}

static sable_status import_secret(sable_secret_key **key, const sable_tfhe_params *params,
                                  const sable_fingerprint *fingerprint, const array *in) {
  return sable_tfhe_secret_key_import(key, params, fingerprint, in[LARGE].bytes, in[LARGE].size,
                                      in[SMALL].bytes, in[SMALL].size);
}

static sable_status import_server(sable_server_key **key, const sable_tfhe_params *params,
                                  const sable_fingerprint *fingerprint, const array *in) {
  return sable_tfhe_server_key_import(key, params, fingerprint, in[KEYSWITCH].bytes,
                                      in[KEYSWITCH].size, in[BOOTSTRAP].bytes, in[BOOTSTRAP].size);
}

/* Imports, saves and loads keys, and checks that they give the same arrays back. Frees those. */
static key_pair imported_keys(const sable_tfhe_params *params, const sable_fingerprint *fingerprint,
                              const array in[ARRAY_COUNT]) {
  key_pair pair = {0};
  assert_ok(import_secret(&pair.secret, params, fingerprint, in));
  assert_ok(import_server(&pair.server, params, fingerprint, in));
  pair = key_pair_through_files(pair);
  array again[ARRAY_COUNT];
  export_keys(again, pair, params);
  for (size_t i = 0; i < ARRAY_COUNT; i++) {
    assert_memory_equal(again[i].bytes, in[i].bytes, in[i].size);
    array_free(again[i]);
    array_free(in[i]);
  }
  return pair;
}

static array exported(const sable_tfhe_blocks *blocks) {
  const array words = array_alloc(sable_tfhe_blocks_buffer(blocks).size);
  assert_ok(sable_tfhe_blocks_export(test_stream, words.bytes, words.size, blocks));
  return words;
}

/* Frees the array. */
static sable_tfhe_blocks *imported(const sable_tfhe_params *params,
                                   const sable_fingerprint *fingerprint, array words) {
  sable_tfhe_blocks *blocks = NULL;
  assert_ok(sable_tfhe_blocks_import(test_stream, &blocks, params, fingerprint, words.bytes,
                                     words.size, 1));
  array_free(words);
  return blocks;
}

static sable_tfhe_blocks *looked_up(key_pair pair, const sable_tfhe_blocks *in, int32_t factor) {
  int32_t table[16];
  for (int32_t i = 0; i < 16; i++)
    table[i] = factor * i % 16;
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_tfhe_blocks_lookup(test_stream, &out, pair.server, in, table, 1, NULL));
  return out;
}

static void our_own_material_goes_out_and_in(void **state) {
  (void)state;
  sable_tfhe_params sets[] = {named_params("insecure-test"), named_params("insecure-test"),
                              narrow_params()};
  sets[1].keyswitch_bits = 64;
  sets[2].under_small_key = true;
  const uint32_t values[] = {0, 3, 1};
  const uint32_t doubled[] = {0, 6, 2};
  for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
    const key_pair made = key_pair_generate(&sets[i]);
    sable_key_info info = {.struct_size = sizeof info};
    assert_ok(sable_secret_key_describe(&info, made.secret));
    array arrays[ARRAY_COUNT];
    export_keys(arrays, made, &sets[i]);
    const key_pair copy = imported_keys(&sets[i], &info.fingerprint, arrays);
    sable_tfhe_blocks *in = encrypted(made.secret, values, 3);
    sable_tfhe_blocks *moved = imported(&sets[i], &info.fingerprint, exported(in));
    expect_values(looked_up(copy, moved, 2), made.secret, doubled, 3);
    expect_values(moved, copy.secret, values, 3);
    sable_tfhe_blocks_free(in);
    key_pair_free(copy);
    key_pair_free(made);
  }
}

static array toy(const char *name) {
  char path[64];
  (void)snprintf(path, sizeof path, "vectors/tfhe-toy/%s.u64", name);
  FILE *file = fopen(test_data_path(path), "rb");
  assert_non_null(file);
  array words = array_alloc(1 << 17);
  words.size = fread(words.bytes, 1, words.size, file);
  assert_int_equal(fclose(file), 0);
  return words;
}

static void expect_toy_words(const sable_tfhe_blocks *blocks, const char *name) {
  const array ours = exported(blocks);
  const array theirs = toy(name);
  assert_int_equal(ours.size, theirs.size);
  assert_memory_equal(ours.bytes, theirs.bytes, ours.size);
  array_free(ours);
  array_free(theirs);
}

static void the_toy_vectors_of_tfhe_rs(void **state) {
  (void)state;
  /* The vectors have no noise at all, which the least that parameters can state covers. */
  sable_tfhe_params params = {.struct_size = sizeof params,
                              .message_bits = 4,
                              .max_norm = 5,
                              .word_bits = 64,
                              .lwe_dimension = 10,
                              .glwe_dimension = 1,
                              .polynomial_size = 256,
                              .group_size = 1,
                              .keyswitch_bits = 64,
                              .lwe_noise.bound_log = 1,
                              .glwe_noise.bound_log = 1,
                              .bootstrap = {24, 1},
                              .keyswitch = {37, 1}};
  const sable_fingerprint fingerprint = {"toy"};
  const array arrays[] = {toy("large_lwe_secret_key"), toy("small_lwe_secret_key"), toy("ksk"),
                          toy("bsk")};
  key_pair pair = {0};
  assert_refused(import_secret(&pair.secret, &params, &fingerprint, arrays), SABLE_ERROR_INSECURE,
                 "allow_insecure");
  assert_refused(import_server(&pair.server, &params, &fingerprint, arrays), SABLE_ERROR_INSECURE,
                 "allow_insecure");
  params.allow_insecure = true;
  pair = imported_keys(&params, &fingerprint, arrays);

  sable_tfhe_blocks *a = imported(&params, &fingerprint, toy("lwe_a"));
  sable_tfhe_blocks *b = imported(&params, &fingerprint, toy("lwe_b"));
  sable_tfhe_blocks *sum = NULL;
  sable_tfhe_blocks *product = NULL;
  assert_ok(sable_tfhe_blocks_add(test_stream, &sum, a, b));
  assert_ok(sable_tfhe_blocks_multiply_clear(test_stream, &product, a, &(int32_t){3}, 1));
  expect_toy_words(sum, "lwe_sum");
  expect_toy_words(product, "lwe_prod");
  const struct {
    sable_tfhe_blocks *blocks;
    uint32_t value;
  } results[] = {{looked_up(pair, a, 1), 4},
                 {looked_up(pair, a, 2), 8},
                 {looked_up(pair, sum, 2), 14},
                 {imported(&params, &fingerprint, toy("lwe_after_id_pbs")), 4},
                 {imported(&params, &fingerprint, toy("lwe_after_spec_pbs")), 8},
                 {a, 4},
                 {b, 3},
                 {sum, 7},
                 {product, 12}};
  for (size_t i = 0; i < sizeof results / sizeof *results; i++)
    expect_values(results[i].blocks, pair.secret, &results[i].value, 1);
  key_pair_free(pair);
}

static void bad_arrays_are_refused(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  const sable_fingerprint stranger = {"stranger"};
  const sable_status invalid = SABLE_ERROR_ARGUMENT;
  array arrays[ARRAY_COUNT];
  export_keys(arrays, keys, &params);
  key_pair pair = {0};
  assert_refused(import_secret(&pair.secret, &params, NULL, arrays), invalid, "fingerprint");
  assert_refused(import_server(&pair.server, NULL, &stranger, arrays), invalid, "parameters");
  arrays[SMALL].bytes[arrays[SMALL].size - 1] = 1;
  assert_refused(import_secret(&pair.secret, &params, &stranger, arrays), SABLE_ERROR_DATA,
                 "the small key");
  arrays[LARGE].size /= 8;
  assert_refused(import_secret(&pair.secret, &params, &stranger, arrays), invalid,
                 "has 256 bytes; it must have 2048");
  arrays[BOOTSTRAP].size /= 2;
  assert_refused(import_server(&pair.server, &params, &stranger, arrays), invalid,
                 "the bootstrap key");
  arrays[KEYSWITCH].size *= 2;
  assert_refused(import_server(&pair.server, &params, &stranger, arrays), invalid,
                 "keyswitch_bits is 32");
  assert_refused(sable_tfhe_server_key_export(NULL, 0, NULL, 0, keys.server), invalid, "0 bytes");
  assert_true(!pair.secret && !pair.server);

  uint8_t *words = arrays[BOOTSTRAP].bytes;
  const size_t size = sizes_of(&params).block;
  sable_tfhe_blocks *blocks = NULL;
  assert_refused(
      sable_tfhe_blocks_import(test_stream, &blocks, &params, &stranger, words, size + 8, 1),
      invalid, "whole ciphertexts");
  assert_refused(
      sable_tfhe_blocks_import(test_stream, &blocks, &params, &stranger, words, size, -1), invalid,
      "noise");
  assert_refused(sable_tfhe_blocks_import(test_stream, &blocks, &params, &stranger, NULL, size, 1),
                 invalid, "NULL");
  assert_refused(
      sable_tfhe_blocks_import(test_stream, &blocks, &params, &stranger, words, size, 1e9),
      SABLE_ERROR_NOISE, "noise");
  assert_ok(sable_tfhe_blocks_import(test_stream, &blocks, &params, &stranger, words, size, 1));
  assert_refused(sable_tfhe_blocks_export(test_stream, words, 2 * size, blocks), invalid,
                 "must have");
  uint32_t value = 0;
  assert_refused(sable_tfhe_blocks_decrypt(test_stream, &value, 1, keys.secret, blocks),
                 SABLE_ERROR_KEY, "");
  sable_tfhe_blocks_free(blocks);
  for (size_t i = 0; i < ARRAY_COUNT; i++)
    array_free(arrays[i]);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(our_own_material_goes_out_and_in),
      cmocka_unit_test(bad_arrays_are_refused),
      cmocka_unit_test(the_toy_vectors_of_tfhe_rs),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
