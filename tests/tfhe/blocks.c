/* Operations on arrays of blocks, against the same on clear values. */
#include <pthread.h>
#include <string.h>

#include "support/tfhe_fixture.h"

enum { COUNT = 67 };

static const int32_t identity[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* Checks an array against an expression in `i`, modulo `modulus`, and frees it. */
#define expect_each(blocks, expression)                                                            \
  do {                                                                                             \
    uint32_t expected[COUNT];                                                                      \
    for (size_t i = 0; i < COUNT; i++)                                                             \
      expected[i] = (uint32_t)(expression) % modulus;                                              \
    expect_values(blocks, key, expected, COUNT);                                                   \
  } while (0)

static void check_levelled(const sable_secret_key *key, uint32_t modulus) {
  uint32_t *x = random_values(COUNT, modulus / 2);
  uint32_t *y = random_values(COUNT, modulus / 2);
  int32_t clear[COUNT];
  for (size_t i = 0; i < COUNT; i++)
    clear[i] = (int32_t)(test_random() % 81) - 40;
  sable_tfhe_blocks *left = encrypted(key, x, COUNT);
  sable_tfhe_blocks *right = encrypted(key, y, COUNT);
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_tfhe_blocks_negate(test_stream, &out, left));
  expect_each(out, 0 - x[i]);
  assert_ok(sable_tfhe_blocks_add(test_stream, &out, left, right));
  expect_each(out, x[i] + y[i]);
  assert_ok(sable_tfhe_blocks_subtract(test_stream, &out, left, right));
  expect_each(out, x[i] - y[i]);
  assert_ok(sable_tfhe_blocks_add_clear(test_stream, &out, left, clear, COUNT));
  expect_each(out, x[i] + (uint32_t)clear[i]);
  assert_ok(sable_tfhe_blocks_add_clear(test_stream, &out, left, (int32_t[]){-3}, 1));
  expect_each(out, x[i] - 3);
  assert_ok(sable_tfhe_blocks_multiply_clear(test_stream, &out, left, clear, COUNT));
  expect_each(out, x[i] * (uint32_t)clear[i]);
  assert_ok(sable_tfhe_blocks_multiply_clear(test_stream, &out, left, (int32_t[]){3}, 1));
  expect_each(out, x[i] * 3);
  expect_each(left, x[i]);
  expect_each(right, y[i]);
  test_free(x);
  test_free(y);
}

static void levelled_operations(void **state) {
  (void)state;
  check_levelled(keys.secret, 32);
  const sable_tfhe_params params = narrow_params();
  const key_pair narrow = key_pair_generate(&params);
  check_levelled(narrow.secret, 8);
  key_pair_free(narrow);
}

/* Random tables, with negative entries, on values with and without their padding bit. */
static void check_lookup(key_pair pair, uint32_t bits, size_t count, size_t table_count,
                         bool indexed) {
  const uint32_t entry_count = 1U << bits;
  uint32_t *values = random_values(count, entry_count);
  uint32_t *padding = random_values(count, 2);
  uint32_t *indices = random_values(count, (uint32_t)table_count);
  int32_t *tables = test_calloc(table_count, entry_count * sizeof *tables);
  test_random_fill(tables, table_count * entry_count * sizeof *tables);
  sable_tfhe_blocks *fresh = encrypted(pair.secret, values, count);
  for (size_t i = 0; i < count; i++) {
    const size_t table = indexed ? indices[i] : i % table_count;
    const uint32_t entry = (uint32_t)tables[table * entry_count + values[i]];
    values[i] = (padding[i] ? 0 - entry : entry) % (2 * entry_count);
    padding[i] *= entry_count;
  }
  sable_tfhe_blocks *in = NULL;
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_tfhe_blocks_add_clear(test_stream, &in, fresh, (int32_t *)padding, count));
  assert_ok(sable_tfhe_blocks_lookup(test_stream, &out, pair.server, in, tables, table_count,
                                     indexed ? indices : NULL));
  expect_values(out, pair.secret, values, count);
  sable_tfhe_blocks_free(fresh);
  sable_tfhe_blocks_free(in);
  test_free(values);
  test_free(padding);
  test_free(indices);
  test_free(tables);
}

static void lookups_at_any_batch_size_and_budget(void **state) {
  (void)state;
  const size_t budgets[] = {1, 3000, 100000, 0};
  const size_t counts[] = {0, 1, 2, 33, 131};
  for (size_t b = 0; b < sizeof budgets / sizeof *budgets; b++)
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
      sable_stream_set_budget(test_stream, budgets[b]);
      check_lookup(keys, 4, counts[c], 1, false);
      check_lookup(keys, 4, counts[c], 5, false);
      check_lookup(keys, 4, counts[c], 5, true);
      check_lookup(keys, 4, counts[c], 200, true);
    }
  check_lookup(keys, 4, 2500, 2500, false);
}

static void lookups_on_other_sets(void **state) {
  (void)state;
  sable_tfhe_params sets[3] = {narrow_params(), named_params("insecure-test"),
                               named_params("insecure-test")};
  sets[1].message_bits = 8;
  sets[1].polynomial_size = 4096;
  sets[1].group_size = 2;
  sets[1].bootstrap = (sable_decomposition){14, 2};
  sets[1].lwe_noise.bound_log = 36;
  sets[1].keyswitch = (sable_decomposition){4, 6};
  sets[2].message_bits = 1;
  sets[2].group_size = 1;
  sets[2].centred = true;
  sets[2].keyswitch_bits = 64;
  for (size_t i = 0; i < 3; i++) {
    assert_true(params_info(&sets[i]).log2_failure < -50);
    const key_pair pair = key_pair_generate(&sets[i]);
    check_lookup(pair, sets[i].message_bits, COUNT, 3, true);
    key_pair_free(pair);
  }
}

static void tables_are_boxes_turned_back_by_half(void **state) {
  (void)state;
  const sable_tfhe_params params = narrow_params();
  const int32_t table[4] = {1, -1, 0, 3};
  uint32_t words[256];
  assert_ok(sable_tfhe_tables_encode(words, sizeof words, &params, table, 1));
  const uint32_t by_half_box[8] = {1, 7, 7, 0, 0, 3, 3, 7};
  for (size_t i = 0; i < 256; i++)
    assert_int_equal(words[i], by_half_box[i / 32] << 29);
  assert_refused(sable_tfhe_tables_encode(words, 1000, &params, table, 1), SABLE_ERROR_ARGUMENT,
                 "1024 bytes");
}

static void noise_is_tracked_and_bounded(void **state) {
  (void)state;
  sable_tfhe_blocks *fresh = encrypted(keys.secret, (uint32_t[]){1, 3}, 2);
  sable_tfhe_blocks *one = NULL;
  sable_tfhe_blocks *five = NULL;
  sable_tfhe_blocks *six = NULL;
  sable_tfhe_blocks *out = NULL;
  assert_true(sable_tfhe_blocks_noise(fresh) > 0 && sable_tfhe_blocks_noise(fresh) < 1e-6);
  assert_ok(sable_tfhe_blocks_lookup(test_stream, &one, keys.server, fresh, identity, 1, NULL));
  assert_ok(sable_tfhe_blocks_multiply_clear(test_stream, &five, one, (int32_t[]){-5, 2}, 2));
  assert_ok(sable_tfhe_blocks_subtract(test_stream, &six, one, five));
  assert_true(sable_tfhe_blocks_noise(one) == 1 && sable_tfhe_blocks_noise(six) == 6);
  assert_ok(sable_tfhe_blocks_lookup(test_stream, &out, keys.server, five, identity, 1, NULL));
  expect_values(out, keys.secret, (uint32_t[]){32 - 11, 6}, 2);
  assert_refused(sable_tfhe_blocks_lookup(test_stream, &out, keys.server, six, identity, 1, NULL),
                 SABLE_ERROR_NOISE, "at most 5");
  assert_refused(
      sable_tfhe_blocks_multiply_clear(test_stream, &out, one, (int32_t[]){INT32_MIN}, 1),
      SABLE_ERROR_NOISE, "lookup first");
  assert_null(out);
  expect_values(six, keys.secret, (uint32_t[]){6, 32 - 3}, 2);
  sable_tfhe_blocks_free(fresh);
  sable_tfhe_blocks_free(one);
  sable_tfhe_blocks_free(five);
}

static void misuse_is_refused(void **state) {
  (void)state;
  const sable_status argument = SABLE_ERROR_ARGUMENT;
  uint32_t values[3] = {1, 2, 16};
  sable_tfhe_blocks *two = encrypted(keys.secret, values, 2);
  sable_tfhe_blocks *one = encrypted(keys.secret, values, 1);
  sable_tfhe_blocks *foreign = encrypted(other_keys.secret, values, 2);
  sable_tfhe_blocks *out = NULL;
  assert_refused(sable_tfhe_blocks_encrypt(test_stream, &out, keys.secret, values, 3),
                 SABLE_ERROR_DATA, "index 2");
  assert_refused(sable_tfhe_blocks_add(test_stream, &out, two, foreign), SABLE_ERROR_KEY, "key");
  assert_refused(
      sable_tfhe_blocks_lookup(test_stream, &out, keys.server, foreign, identity, 1, NULL),
      SABLE_ERROR_KEY, "key");
  assert_refused(sable_tfhe_blocks_decrypt(test_stream, values, 2, keys.secret, foreign),
                 SABLE_ERROR_KEY, "key");
  assert_refused(sable_tfhe_blocks_add(test_stream, &out, two, one), argument, "2 and 1");
  assert_refused(sable_tfhe_blocks_add(test_stream, &out, two, NULL), argument, "NULL");
  assert_refused(sable_tfhe_blocks_negate(NULL, &out, two), argument, "NULL");
  assert_refused(sable_tfhe_blocks_add_clear(test_stream, &out, two, identity, 3), argument,
                 "3 clear");
  assert_refused(sable_tfhe_blocks_decrypt(test_stream, values, 1, keys.secret, two), argument,
                 "2 blocks");
  assert_refused(sable_tfhe_blocks_lookup(test_stream, &out, keys.server, two, identity, 0, NULL),
                 argument, "one table");
  assert_refused(sable_tfhe_blocks_lookup(test_stream, &out, keys.server, two, identity, 1, values),
                 argument, "takes table 1");
  sable_stream *elsewhere = NULL;
  assert_ok(sable_stream_open(&elsewhere, "cpu:baseline"));
  if (sable_stream_device(elsewhere) != sable_stream_device(test_stream))
    assert_refused(sable_tfhe_blocks_negate(elsewhere, &out, two), argument, "cpu:baseline");
  sable_stream_free(elsewhere);
  assert_null(out);
  sable_tfhe_blocks_free(one);
  sable_tfhe_blocks_free(two);
  sable_tfhe_blocks_free(foreign);
}

typedef struct sharer {
  pthread_t thread;
  key_pair pair;
  uint32_t value;
  sable_tfhe_blocks *result;
} sharer;

static void *look_up_on_own_stream(void *argument) {
  sharer *self = argument;
  sable_stream *stream = NULL;
  sable_tfhe_blocks *in = NULL;
  if (sable_stream_create(sable_stream_device(test_stream), &stream) == SABLE_OK &&
      sable_tfhe_blocks_encrypt(stream, &in, self->pair.secret, &self->value, 1) == SABLE_OK)
    (void)sable_tfhe_blocks_lookup(stream, &self->result, self->pair.server, in, identity, 1, NULL);
  sable_tfhe_blocks_free(in);
  sable_stream_free(stream);
  return NULL;
}

/* The threads race to prepare the key, and their results outlive their streams and the key. */
static void threads_share_a_key(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  const key_pair pair = key_pair_generate(&params);
  sharer sharers[4];
  for (uint32_t i = 0; i < 4; i++) {
    sharers[i] = (sharer){.pair = pair, .value = 3 * i};
    assert_int_equal(pthread_create(&sharers[i].thread, NULL, look_up_on_own_stream, &sharers[i]),
                     0);
  }
  for (size_t i = 0; i < 4; i++)
    assert_int_equal(pthread_join(sharers[i].thread, NULL), 0);
  sable_server_key_free(pair.server);
  for (size_t i = 0; i < 4; i++)
    expect_values(sharers[i].result, pair.secret, &sharers[i].value, 1);
  sable_secret_key_free(pair.secret);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(levelled_operations),
      cmocka_unit_test(lookups_at_any_batch_size_and_budget),
      cmocka_unit_test(lookups_on_other_sets),
      cmocka_unit_test(tables_are_boxes_turned_back_by_half),
      cmocka_unit_test(noise_is_tracked_and_bounded),
      cmocka_unit_test(misuse_is_refused),
      cmocka_unit_test(threads_share_a_key),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
