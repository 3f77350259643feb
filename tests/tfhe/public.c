/* Public keys, the arrival of what they encrypt, and compression, through the public calls. */
#include <string.h>

#include "sable/integer.h"
#include "support/tfhe_fixture.h"

enum { RING = 256, FORM_AT = 4, NOISE_AT = 16, LAYOUT_AT = 120 };

static sable_public_key *public_key_of(const sable_secret_key *secret) {
  sable_public_key *key = NULL;
  assert_ok(sable_tfhe_public_key_generate(&key, secret));
  return key;
}

static sable_tfhe_packed *encrypted_in_public(const sable_secret_key *secret,
                                              const uint32_t *values, size_t count) {
  sable_public_key *key = public_key_of(secret);
  sable_tfhe_packed *packed = NULL;
  assert_ok(sable_tfhe_packed_encrypt_public(&packed, key, values, count));
  sable_public_key_free(key);
  return packed;
}

static sable_tfhe_packed *through_bytes(sable_tfhe_packed *packed) {
  sable_tfhe_packed *copy = NULL;
  assert_ok(sable_tfhe_packed_from_bytes(&copy, sable_tfhe_packed_bytes(packed),
                                         sable_tfhe_packed_size(packed)));
  sable_tfhe_packed_free(packed);
  return copy;
}

static void expect_range(const sable_tfhe_packed *packed, const sable_secret_key *key,
                         const uint32_t *values, size_t first, size_t count) {
  uint32_t *actual = test_calloc(count + 1, sizeof *actual);
  assert_ok(sable_tfhe_packed_decrypt(actual, count, key, packed, first));
  for (size_t i = 0; i < count; i++)
    assert_int_equal(actual[i], values[first + i]);
  assert_int_equal(actual[count], 0);
  test_free(actual);
}

static sable_tfhe_blocks *arrived(const sable_server_key *key, const sable_tfhe_packed *packed,
                                  size_t first, size_t count) {
  sable_tfhe_blocks *blocks = NULL;
  assert_ok(sable_tfhe_blocks_unpack(test_stream, &blocks, key, packed, first, count));
  assert_true(sable_tfhe_blocks_noise(blocks) == 1);
  return blocks;
}

static sable_tfhe_packed *compressed(const sable_server_key *key, const sable_tfhe_blocks *blocks) {
  sable_tfhe_packed *packed = NULL;
  assert_ok(sable_tfhe_blocks_compress(test_stream, &packed, key, blocks));
  return through_bytes(packed);
}

static void any_range_decrypts_and_arrives(void **state) {
  (void)state;
  enum { COUNT = 2 * RING + 37 };
  static const size_t ranges[][2] = {{0, COUNT},     {0, 0},        {COUNT, 0},
                                     {COUNT - 1, 1}, {RING - 3, 7}, {RING, RING}};
  uint32_t *values = random_values(COUNT, 16);
  sable_tfhe_packed *packed = through_bytes(encrypted_in_public(keys.secret, values, COUNT));
  assert_int_equal(sable_tfhe_packed_size(packed), LAYOUT_AT + 16 + (3 * RING + COUNT) * 8);
  for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
    const size_t first = ranges[i][0];
    const size_t count = ranges[i][1];
    expect_range(packed, keys.secret, values, first, count);
    expect_values(arrived(keys.server, packed, first, count), keys.secret, values + first, count);
  }
  for (size_t budget = 1; budget < 1 << 20; budget *= 200) {
    sable_stream_set_budget(test_stream, budget);
    expect_values(arrived(keys.server, packed, RING - 30, 61), keys.secret, values + RING - 30, 61);
  }
  sable_stream_set_budget(test_stream, 0);
  sable_tfhe_packed_free(packed);
  test_free(values);
}

static void no_mask_is_used_twice(void **state) {
  (void)state;
  const uint32_t zeros[2 * RING] = {0};
  sable_tfhe_packed *packed = encrypted_in_public(keys.secret, zeros, sizeof zeros / sizeof *zeros);
  const uint64_t *first = (const uint64_t *)sable_tfhe_packed_bytes(packed) + (LAYOUT_AT + 16) / 8;
  const uint64_t *second = first + (size_t)2 * RING;
  size_t close_count = 0;
  for (size_t i = 0; i < (size_t)2 * RING; i++)
    close_count += first[i] - second[i] + (1ULL << 32) < 1ULL << 33;
  assert_in_range(close_count, 0, 1);
  sable_tfhe_packed_free(packed);
}

static void a_public_key_goes_through_its_file(void **state) {
  (void)state;
  const char *path = test_path("public.key");
  const uint32_t values[] = {15, 0, 9, 16};
  sable_public_key *key = public_key_of(keys.secret);
  assert_ok(sable_public_key_save(key, path, false));
  assert_refused(sable_public_key_save(key, path, false), SABLE_ERROR_SYSTEM, "public.key");
  sable_public_key_free(key);
  assert_ok(sable_public_key_load(&key, path));
  sable_key_info ours = {.struct_size = sizeof ours};
  sable_key_info owners = ours;
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_public_key_describe(&ours, key));
  assert_ok(sable_secret_key_describe(&owners, keys.secret));
  assert_ok(sable_tfhe_public_key_params(&params, key));
  assert_memory_equal(&ours.fingerprint, &owners.fingerprint, sizeof ours.fingerprint);
  assert_true(ours.insecure);
  assert_int_equal(params.lwe_dimension, 16);

  sable_tfhe_packed *packed = NULL;
  sable_tfhe_blocks *blocks = NULL;
  sable_secret_key *secret = NULL;
  assert_refused(sable_secret_key_load(&secret, path), SABLE_ERROR_FORMAT, "is a public key");
  assert_refused(sable_tfhe_packed_encrypt_public(&packed, key, values, 4), SABLE_ERROR_DATA,
                 "index 3");
  assert_refused(
      sable_tfhe_packed_encrypt_public(&packed, (sable_public_key *)keys.secret, values, 3),
      SABLE_ERROR_ARGUMENT, "a secret key was given");
  assert_ok(sable_tfhe_packed_encrypt_public(&packed, key, values, 3));
  assert_refused(sable_tfhe_blocks_unpack(test_stream, &blocks, other_keys.server, packed, 0, 3),
                 SABLE_ERROR_KEY, "another key");

  /* The secret behind it is in no file, and must come back with the secret key. */
  assert_ok(sable_secret_key_save(keys.secret, test_path("secret.key"), false));
  assert_ok(sable_secret_key_load(&secret, test_path("secret.key")));
  expect_range(packed, secret, values, 0, 3);
  sable_secret_key_free(secret);
  sable_tfhe_packed_free(packed);
  sable_public_key_free(key);
}

static void integers_arrive_from_a_file(void **state) {
  (void)state;
  const char *path = test_path("integers.sable");
  const int16_t values[] = {-64, 63, -1, 0, 17, 64};
  int16_t total = 0;
  sable_public_key *key = public_key_of(keys.secret);
  sable_integers *in = NULL;
  sable_integers *sum = NULL;
  assert_refused(sable_integers_encrypt_to_file_public(path, key, SABLE_SIGNED, 7, values, 2, 6),
                 SABLE_ERROR_DATA, "index 5");
  assert_ok(sable_integers_encrypt_to_file_public(path, key, SABLE_SIGNED, 7, values, 2, 5));
  assert_refused(sable_integers_load(test_stream, &in, path), SABLE_ERROR_UNSUPPORTED,
                 "sable_integers_receive");
  assert_refused(sable_integers_receive(test_stream, &in, other_keys.server, path), SABLE_ERROR_KEY,
                 "another key");
  assert_ok(sable_integers_receive(test_stream, &in, keys.server, path));
  assert_ok(sable_integers_sum(test_stream, &sum, keys.server, in));
  assert_ok(sable_integers_decrypt(test_stream, &total, 2, 1, keys.secret, sum));
  assert_int_equal(total, 15);
  sable_integers_free(sum);
  sable_integers_free(in);
  sable_public_key_free(key);
}

static void compressed_blocks_only_decrypt(void **state) {
  (void)state;
  static const size_t counts[] = {0, 1, RING, 2 * RING + 37};
  for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++) {
    const size_t count = counts[i / 2];
    uint32_t *values = random_values(count, 16);
    sable_tfhe_blocks *blocks = encrypted(keys.secret, values, count);
    sable_tfhe_blocks *doubled = NULL;
    assert_ok(sable_tfhe_blocks_add(test_stream, &doubled, blocks, blocks));
    for (size_t j = 0; j < count; j++)
      values[j] *= 2; /* into the padding bit */
    sable_stream_set_budget(test_stream, i % 2);
    sable_tfhe_packed *packed = compressed(keys.server, doubled);
    sable_stream_set_budget(test_stream, 0);
    assert_in_range(sable_tfhe_packed_size(packed), 0, 1024 + 4 * count);
    expect_range(packed, keys.secret, values, 0, count);
    expect_range(packed, keys.secret, values, count / 3, count / 2);
    sable_tfhe_blocks_free(doubled);
    assert_refused(sable_tfhe_blocks_unpack(test_stream, &doubled, keys.server, packed, 0, count),
                   SABLE_ERROR_UNSUPPORTED, "compressed");
    sable_tfhe_packed_free(packed);
    assert_refused(sable_tfhe_blocks_compress(test_stream, &packed, other_keys.server, blocks),
                   SABLE_ERROR_KEY, "another key");
    sable_tfhe_blocks_free(blocks);
    test_free(values);
  }
}

static void go_there_and_back(const sable_tfhe_params *params, size_t count) {
  const key_pair pair = key_pair_generate(params);
  uint32_t *values = random_values(count, 1U << params->message_bits);
  sable_tfhe_packed *packed = encrypted_in_public(pair.secret, values, count);
  sable_tfhe_blocks *blocks = arrived(pair.server, packed, 0, count);
  sable_tfhe_packed *small = compressed(pair.server, blocks);
  expect_range(packed, pair.secret, values, 0, count);
  expect_range(small, pair.secret, values, 0, count);
  expect_values(blocks, pair.secret, values, count);
  sable_tfhe_packed_free(small);
  sable_tfhe_packed_free(packed);
  test_free(values);
  key_pair_free(pair);
}

static void other_shapes_of_set_work(void **state) {
  (void)state;
  sable_tfhe_params params = narrow_params();
  go_there_and_back(&params, 45);
  params.under_small_key = true;
  go_there_and_back(&params, 45);
  params = named_params("insecure-test");
  params.keyswitch_bits = 64;
  go_there_and_back(&params, 45);
  params = named_params("boolean");
  go_there_and_back(&params, 9);
}

static void expect_damaged(const sable_tfhe_packed *packed, size_t offset, uint32_t value,
                           size_t size) {
  uint8_t *bytes = test_malloc(sable_tfhe_packed_size(packed));
  sable_tfhe_packed *parsed = NULL;
  memcpy(bytes, sable_tfhe_packed_bytes(packed), sable_tfhe_packed_size(packed));
  memcpy(bytes + offset, &value, sizeof value);
  assert_refused(sable_tfhe_packed_from_bytes(&parsed, bytes, size), SABLE_ERROR_FORMAT, "damaged");
  test_free(bytes);
}

static void layouts_are_not_trusted(void **state) {
  (void)state;
  const uint32_t values[] = {1, 2, 3};
  sable_tfhe_blocks *blocks = encrypted(keys.secret, values, 3);
  sable_tfhe_packed *forms[] = {encrypted_in_public(keys.secret, values, 3),
                                compressed(keys.server, blocks)};
  for (uint32_t i = 0; i < 2; i++) {
    const size_t size = sable_tfhe_packed_size(forms[i]);
    for (size_t field = 0; field < 4; field++) {
      expect_damaged(forms[i], LAYOUT_AT + 4 * field, 0, size);
      expect_damaged(forms[i], LAYOUT_AT + 4 * field, 257, size);
    }
    expect_damaged(forms[i], FORM_AT, 3 + i, size - 8);
    expect_damaged(forms[i], FORM_AT, 3 + i, LAYOUT_AT + 4);
  }
  expect_damaged(forms[0], NOISE_AT + 4, 0, sable_tfhe_packed_size(forms[0]));
  expect_damaged(forms[1], FORM_AT, 3, sable_tfhe_packed_size(forms[1]));
  sable_tfhe_packed_free(forms[0]);
  sable_tfhe_packed_free(forms[1]);
  sable_tfhe_blocks_free(blocks);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_range_decrypts_and_arrives),
      cmocka_unit_test(no_mask_is_used_twice),
      cmocka_unit_test(a_public_key_goes_through_its_file),
      cmocka_unit_test(integers_arrive_from_a_file),
      cmocka_unit_test(compressed_blocks_only_decrypt),
      cmocka_unit_test(other_shapes_of_set_work),
      cmocka_unit_test(layouts_are_not_trusted),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
