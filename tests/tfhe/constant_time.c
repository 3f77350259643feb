/* Run under Valgrind, which reports any branch or address that depends on a secret key, on noise or
 * on a clear value. */
#include <string.h>

#include "base/size.h"
#include "rlwe/marks.h"
#include "sable/gates.h"
#include "sable/tfhe_raw.h"
#include "sable/transcipher.h"
#include "support/tfhe_fixture.h"
#include "tfhe/server_key.h"

enum { COUNT = 4 };

static const uint32_t values[COUNT] = {1, 0, 1, 1};
static sable_public_key *public_key;

static void make_secret_key(const sable_tfhe_params *params) {
  assert_ok(sable_tfhe_secret_key_generate(&keys.secret, params));
  reload_secret_key(&keys.secret, params->glwe_dimension * params->polynomial_size +
                                      (size_t)params->lwe_dimension);
}

/* Gives the number of parts. */
static size_t make_server_key(bool with_extras) {
  const sable_tfhe_key_options extras = {sizeof extras, .wide_lookups = with_extras,
                                         .transcipher = with_extras};
  assert_ok(sable_tfhe_server_key_generate(&keys.server, keys.secret, &extras));
  const sbl_key_part *parts = ((const sbl_tfhe_server_key *)keys.server)->parts;
  size_t count = 0;
  for (sbl_tfhe_part part = 0; part < SBL_TFHE_PART_COUNT; part++)
    if (sbl_tfhe_has_part(keys.server, part)) {
      publish(parts[part].words, parts[part].size);
      count++;
    }
  return count;
}

static int free_keys(void **state) {
  (void)state;
  key_pair_free(keys);
  sable_public_key_free(public_key);
  keys = (key_pair){0};
  public_key = NULL;
  return 0;
}

static int make_test_keys(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  make_secret_key(&params);
  assert_ok(sable_tfhe_public_key_generate(&public_key, keys.secret));
  return 0;
}

static const uint32_t *marked_values(void) {
  static uint32_t copy[COUNT];
  memcpy(copy, values, sizeof copy);
  mark_secret(copy);
  return copy;
}

static void expect_secret(const void *found, const void *expected, size_t size) {
  publish(found, size);
  assert_memory_equal(found, expected, size);
}

/* Ciphertexts are public, so the marks that reach the values are the key's. */
static void decrypt_and_free(sable_tfhe_packed *packed) {
  uint32_t found[COUNT];
  VALGRIND_MAKE_MEM_DEFINED(sable_tfhe_packed_bytes(packed), sable_tfhe_packed_size(packed));
  assert_ok(sable_tfhe_packed_decrypt(found, COUNT, keys.secret, packed, 0));
  expect_secret(found, values, sizeof found);
  sable_tfhe_packed_free(packed);
}

static sable_tfhe_blocks *published_blocks(void) {
  sable_tfhe_blocks *blocks = encrypted(keys.secret, marked_values(), COUNT);
  publish(sable_tfhe_blocks_buffer(blocks).address, sable_tfhe_blocks_buffer(blocks).size);
  return blocks;
}

static void use_blocks_and_booleans(void) {
  uint32_t found[COUNT];
  sable_tfhe_packed *packed = NULL;
  assert_ok(sable_tfhe_packed_encrypt(&packed, keys.secret, marked_values(), COUNT));
  decrypt_and_free(packed);
  sable_tfhe_blocks *blocks = published_blocks();
  assert_ok(sable_tfhe_blocks_decrypt(test_stream, found, COUNT, keys.secret, blocks));
  expect_secret(found, values, sizeof found);
  sable_tfhe_blocks_free(blocks);

  bool truths[] = {true, false};
  sable_tfhe_booleans *booleans = NULL;
  mark_secret(truths);
  assert_ok(sable_tfhe_booleans_encrypt(test_stream, &booleans, keys.secret, truths, 2));
  assert_ok(sable_tfhe_booleans_decrypt(test_stream, truths, 2, keys.secret, booleans));
  expect_secret(truths, (bool[]){true, false}, sizeof truths);
  sable_tfhe_booleans_free(booleans);
}

/* Between them they have both widths, noises and bootstraps, and the default's polynomials. */
static void secrets_steer_nothing_in_any_kind_of_set(void **state) {
  const char *names[] = {"default", "boolean"};
  for (size_t i = 0; i < SBL_COUNT_OF(names); i++) {
    sable_tfhe_params params = named_params(names[i]);
    params.lwe_dimension = params.group_size;
    params.allow_insecure = true;
    make_secret_key(&params);
    make_server_key(false);
    use_blocks_and_booleans();
    free_keys(state);
  }
}

static void secrets_steer_nothing_in_any_part_of_a_key(void **state) {
  (void)state;
  assert_int_equal(make_server_key(true), SBL_TFHE_PART_COUNT);
  sable_tfhe_packed *packed = NULL;
  assert_ok(sable_tfhe_packed_encrypt_public(&packed, public_key, marked_values(), COUNT));
  decrypt_and_free(packed);
  sable_tfhe_blocks *blocks = published_blocks();
  assert_ok(sable_tfhe_blocks_compress(test_stream, &packed, keys.server, blocks));
  decrypt_and_free(packed);

  uint32_t found[COUNT];
  sable_lookup_bits *bits = NULL;
  assert_ok(sable_lookup_bits_extract(test_stream, &bits, keys.server, blocks, 1));
  assert_ok(sable_lookup_bits_decrypt(test_stream, found, COUNT, keys.secret, bits));
  expect_secret(found, values, sizeof found);
  sable_lookup_bits_free(bits);
  sable_tfhe_blocks_free(blocks);
}

static void secrets_steer_nothing_in_integers(void **state) {
  (void)state;
  static const int16_t numbers[] = {77, 0, -100};
  static const uint32_t widths[] = {9, 16, 40};
  for (size_t i = 0; i < 2 * SBL_COUNT_OF(widths); i++) {
    const sable_signedness signedness = i % 2 ? SABLE_SIGNED : SABLE_UNSIGNED;
    const size_t count = signedness == SABLE_SIGNED ? 3 : 2;
    int16_t found[SBL_COUNT_OF(numbers)];
    sable_integers *integers = NULL;
    memcpy(found, numbers, sizeof found);
    mark_secret(found);
    assert_ok(sable_integers_encrypt_to_file_public(test_path("integers.sable"), public_key,
                                                    signedness, widths[i / 2], found, sizeof *found,
                                                    count));
    assert_ok(sable_integers_encrypt(test_stream, &integers, keys.secret, signedness, widths[i / 2],
                                     found, sizeof *found, count));
    assert_ok(
        sable_integers_decrypt(test_stream, found, sizeof *found, count, keys.secret, integers));
    expect_secret(found, numbers, count * sizeof *found);
    sable_integers_free(integers);
  }
}

static void an_aes_key_steers_nothing_when_it_is_wrapped(void **state) {
  (void)state;
  uint8_t aes_key[32] = {0};
  mark_secret(aes_key);
  for (size_t size = 16; size <= 32; size *= 2) {
    sable_wrapped_key *wrapped[2] = {NULL};
    assert_ok(sable_wrap_key(&wrapped[0], keys.secret, aes_key, size));
    assert_ok(sable_wrap_key_public(&wrapped[1], public_key, aes_key, size));
    for (size_t i = 0; i < 2; i++) {
      assert_ok(sable_wrapped_key_save(wrapped[i], test_path("wrapped.sable")));
      sable_wrapped_key_free(wrapped[i]);
    }
  }
}

static void a_secret_key_steers_nothing_as_bare_words(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  const size_t large_size = params.polynomial_size * sizeof(uint64_t);
  const size_t small_size = params.lwe_dimension * sizeof(uint64_t);
  char *large = test_malloc(large_size + small_size);
  char *small = large + large_size;
  sable_secret_key *copy = NULL;
  assert_ok(sable_tfhe_secret_key_export(large, large_size, small, small_size, keys.secret));
  assert_ok(sable_tfhe_secret_key_import(&copy, &params, &(sable_fingerprint){{1}}, large,
                                         large_size, small, small_size));
  publish(large, large_size);
  sable_secret_key_free(copy);
  test_free(large);
}

#define with_test_keys(test) cmocka_unit_test_setup_teardown(test, make_test_keys, free_keys)

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(secrets_steer_nothing_in_any_kind_of_set),
                                     with_test_keys(secrets_steer_nothing_in_any_part_of_a_key),
                                     with_test_keys(secrets_steer_nothing_in_integers),
                                     with_test_keys(an_aes_key_steers_nothing_when_it_is_wrapped),
                                     with_test_keys(a_secret_key_steers_nothing_as_bare_words)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
