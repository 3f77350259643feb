/* Packed blocks in both forms: through bytes, files and a device, whole and in ranges. */
#include <math.h>
#include <string.h>

#include "support/tfhe_fixture.h"

enum { COUNT = 777, FORM_AT = 4, COUNT_AT = 8, NOISE_AT = 16, HEADER_SIZE = 120 };

static sable_tfhe_packed *seeded(const sable_secret_key *key, const uint32_t *values,
                                 size_t count) {
  sable_tfhe_packed *packed = NULL;
  assert_ok(sable_tfhe_packed_encrypt(&packed, key, values, count));
  return packed;
}

static void check_ranges(const sable_tfhe_packed *packed, key_pair pair, const uint32_t *values) {
  const size_t ranges[][2] = {{0, COUNT}, {0, 1}, {131, 300}, {COUNT - 1, 1}, {COUNT, 0}};
  assert_int_equal(sable_tfhe_packed_count(packed), COUNT);
  for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
    const size_t first = ranges[i][0];
    const size_t count = ranges[i][1];
    uint32_t decrypted[COUNT];
    assert_ok(sable_tfhe_packed_decrypt(decrypted, count, pair.secret, packed, first));
    assert_memory_equal(decrypted, values + first, count * sizeof *values);
    sable_tfhe_blocks *blocks = NULL;
    assert_ok(sable_tfhe_blocks_unpack(test_stream, &blocks, pair.server, packed, first, count));
    expect_values(blocks, pair.secret, values + first, count);
  }
}

/* Frees the packed blocks. The bytes are parsed from an odd address. */
static void check_journeys(sable_tfhe_packed *packed, key_pair pair, const uint32_t *values) {
  check_ranges(packed, pair, values);
  const size_t size = sable_tfhe_packed_size(packed);
  char *bytes = test_malloc(size + 1);
  memcpy(bytes + 1, sable_tfhe_packed_bytes(packed), size);
  sable_tfhe_packed_free(packed);
  assert_ok(sable_tfhe_packed_from_bytes(&packed, bytes + 1, size));
  test_free(bytes);
  check_ranges(packed, pair, values);
  assert_ok(sable_tfhe_packed_save(packed, test_path("blocks")));
  sable_tfhe_packed_free(packed);
  assert_ok(sable_tfhe_packed_load(&packed, test_path("blocks")));
  check_ranges(packed, pair, values);
  sable_tfhe_packed_free(packed);
}

static void both_forms_keep_their_values(void **state) {
  (void)state;
  const sable_tfhe_params sets[] = {named_params("insecure-test"), narrow_params()};
  for (size_t i = 0; i < 2; i++) {
    const key_pair pair = key_pair_generate(&sets[i]);
    uint32_t *values = random_values(COUNT, 1U << sets[i].message_bits);
    sable_tfhe_packed *packed = seeded(pair.secret, values, COUNT);
    assert_int_equal(sable_tfhe_packed_size(packed),
                     HEADER_SIZE + sizeof(sable_seed) + COUNT * sets[i].word_bits / 8);
    check_journeys(packed, pair, values);
    sable_tfhe_blocks *blocks = encrypted(pair.secret, values, COUNT);
    assert_ok(sable_tfhe_blocks_pack(test_stream, &packed, blocks));
    sable_tfhe_blocks_free(blocks);
    check_journeys(packed, pair, values);
    test_free(values);
    key_pair_free(pair);
  }
}

static void noise_travels_with_the_blocks(void **state) {
  (void)state;
  sable_tfhe_blocks *fresh = encrypted(keys.secret, (uint32_t[]){5}, 1);
  sable_tfhe_blocks *blocks = NULL;
  sable_tfhe_packed *packed = NULL;
  sable_tfhe_packed *parsed = NULL;
  assert_ok(sable_tfhe_blocks_multiply_clear(test_stream, &blocks, fresh, (int32_t[]){3}, 1));
  assert_ok(sable_tfhe_blocks_pack(test_stream, &packed, blocks));
  sable_tfhe_blocks_free(blocks);
  assert_ok(sable_tfhe_packed_from_bytes(&parsed, sable_tfhe_packed_bytes(packed),
                                         sable_tfhe_packed_size(packed)));
  assert_ok(sable_tfhe_blocks_unpack(test_stream, &blocks, keys.server, parsed, 0, 1));
  assert_true(sable_tfhe_blocks_noise(blocks) == 3 * sable_tfhe_blocks_noise(fresh));
  sable_tfhe_blocks_free(blocks);
  sable_tfhe_blocks_free(fresh);
  sable_tfhe_packed_free(packed);
  sable_tfhe_packed_free(parsed);
}

/* Blocks that shared a mask would have bodies that differ by their noise alone. */
static void no_mask_is_used_twice(void **state) {
  (void)state;
  const uint32_t zeros[COUNT] = {0};
  int64_t bodies[2 * COUNT];
  for (size_t i = 0; i < 2; i++) {
    sable_tfhe_packed *packed = seeded(keys.secret, zeros, COUNT);
    memcpy(bodies + i * COUNT,
           (const char *)sable_tfhe_packed_bytes(packed) + HEADER_SIZE + sizeof(sable_seed),
           COUNT * sizeof *bodies);
    sable_tfhe_packed_free(packed);
  }
  for (size_t i = 0; i < 2 * COUNT; i++)
    for (size_t j = 0; j < i; j++)
      assert_true(fabs((double)bodies[i] - (double)bodies[j]) > 0x1p19);
}

static void expect_malformed(const sable_tfhe_packed *packed, size_t offset, const void *patch,
                             size_t patch_size, const char *words) {
  const size_t size = sable_tfhe_packed_size(packed);
  char *bytes = test_malloc(size);
  memcpy(bytes, sable_tfhe_packed_bytes(packed), size);
  memcpy(bytes + offset, patch, patch_size);
  sable_tfhe_packed *parsed = NULL;
  assert_refused(sable_tfhe_packed_from_bytes(&parsed, bytes, size), SABLE_ERROR_FORMAT, words);
  assert_null(parsed);
  test_free(bytes);
}

static void malformed_bytes_are_refused(void **state) {
  (void)state;
  sable_tfhe_packed *packed = seeded(keys.secret, (uint32_t[]){1, 2, 3}, 3);
  sable_tfhe_packed *parsed = NULL;
  for (size_t size = 0; size < sable_tfhe_packed_size(packed); size++)
    assert_refused(sable_tfhe_packed_from_bytes(&parsed, sable_tfhe_packed_bytes(packed), size),
                   SABLE_ERROR_FORMAT, "packed data");
  expect_malformed(packed, 0, "text", 4, "does not hold");
  expect_malformed(packed, FORM_AT, &(uint32_t){9}, 4, "form 9");
  expect_malformed(packed, FORM_AT, &(uint32_t){1}, 4, "not the size");
  expect_malformed(packed, COUNT_AT, &(uint64_t){2}, 8, "not the size");
  expect_malformed(packed, COUNT_AT, &(uint64_t){((uint64_t)1 << 61) + 3}, 8, "not the size");
  expect_malformed(packed, NOISE_AT, &(double){NAN}, 8, "noise");
  expect_malformed(packed, NOISE_AT, &(double){-1}, 8, "noise");
  expect_malformed(packed, NOISE_AT, &(double){1e9}, 8, "noise");
  expect_malformed(packed, HEADER_SIZE - 80, &(uint32_t){99}, 4, "message_bits is 99");
  sable_tfhe_packed_free(packed);
}

static void other_keys_and_ranges_are_refused(void **state) {
  (void)state;
  uint32_t values[3] = {1, 2, 3};
  sable_tfhe_packed *packed = seeded(keys.secret, values, 3);
  sable_tfhe_blocks *blocks = NULL;
  assert_refused(sable_tfhe_packed_decrypt(values, 3, other_keys.secret, packed, 0),
                 SABLE_ERROR_KEY, "key");
  assert_refused(sable_tfhe_blocks_unpack(test_stream, &blocks, other_keys.server, packed, 0, 3),
                 SABLE_ERROR_KEY, "key");
  assert_refused(sable_tfhe_packed_decrypt(values, 3, keys.secret, packed, 1), SABLE_ERROR_ARGUMENT,
                 "only 3");
  assert_refused(sable_tfhe_blocks_unpack(test_stream, &blocks, keys.server, packed, SIZE_MAX, 2),
                 SABLE_ERROR_ARGUMENT, "only 3");
  assert_ok(sable_secret_key_save(keys.secret, test_path("key"), false));
  assert_int_not_equal(sable_tfhe_packed_save(packed, test_path("key")), SABLE_OK);
  sable_tfhe_packed_free(packed);
  assert_refused(sable_tfhe_packed_load(&packed, test_path("key")), SABLE_ERROR_FORMAT,
                 "secret key");
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(both_forms_keep_their_values),
      cmocka_unit_test(noise_travels_with_the_blocks),
      cmocka_unit_test(no_mask_is_used_twice),
      cmocka_unit_test(malformed_bytes_are_refused),
      cmocka_unit_test(other_keys_and_ranges_are_refused),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
