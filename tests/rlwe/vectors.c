/* What the core does for any scheme: batches, parts, rotations, threads and the checks of calls. */
#include <math.h>
#include <pthread.h>

#include "fixture.h"
#include "rlwe/keys.h"
#include "sable/ckks.h"
#include "sable/tfhe.h"

enum { COUNT = 3, TOTAL = COUNT * SLOTS };

static sable_rlwe_params params;
static key_set keys;
static int64_t x[TOTAL];
static int64_t y[TOTAL];
static int64_t expected[2 * TOTAL];

/* Slot i of the array's `count` vectors is `value`. */
#define EXPECT(vectors, count, value)                                                              \
  do {                                                                                             \
    for (size_t i = 0; i < (size_t)(count)*SLOTS; i++)                                             \
      expected[i] = (value);                                                                       \
    expect_slots(keys.secret, vectors, expected, count);                                           \
  } while (0)

static void one_vector_pairs_with_many(void **state) {
  (void)state;
  const sable_vectors *many = encrypted(keys.secret, x, COUNT);
  const sable_plaintexts *plain = encoded(keys.secret, y, 1);
  const sable_vectors *one = RESULT(encrypt_public, keys.public_key, plain);
  EXPECT(RESULT(subtract, many, one), COUNT, x[i] - y[i % SLOTS]);
  EXPECT(RESULT(subtract, one, many), COUNT, y[i % SLOTS] - x[i]);
  EXPECT(RESULT(multiply, keys.server, one, many), COUNT, y[i % SLOTS] * x[i]);
  EXPECT(RESULT(subtract_plain, many, plain), COUNT, x[i] - y[i % SLOTS]);
  EXPECT(RESULT(multiply_plain, many, plain), COUNT, x[i] * y[i % SLOTS]);
  EXPECT(RESULT(add_plain, one, encoded(keys.secret, x, COUNT)), COUNT, y[i % SLOTS] + x[i]);
  EXPECT(RESULT(negate, many), COUNT, -x[i]);
  EXPECT(RESULT(subtract_clear, many, INT64_MIN), COUNT, x[i] - INT64_MIN % PLAIN_MODULUS);
}

static void arrays_may_be_empty(void **state) {
  (void)state;
  const sable_plaintexts *no_plain = encoded(keys.secret, x, 0);
  const sable_vectors *none = RESULT(encrypt_public, keys.public_key, no_plain);
  const sable_vectors *one = encrypted(keys.secret, x, 1);
  const sable_vectors *results[] = {RESULT(add, one, none),
                                    RESULT(negate, none),
                                    RESULT(multiply, keys.server, none, one),
                                    RESULT(multiply_plain, one, no_plain),
                                    RESULT(add_clear, none, 1),
                                    RESULT(sum_slots, keys.server, none),
                                    RESULT(drop_to_level, none, 2),
                                    RESULT(slice, one, 1, 0)};
  for (size_t i = 0; i < sizeof results / sizeof results[0]; i++)
    expect_slots(keys.secret, results[i], x, 0);
  EXPECT(RESULT(sum, none), 1, 0);
}

static void three_parts_go_wherever_two_do(void **state) {
  (void)state;
  const sable_vectors *left = encrypted(keys.secret, x, COUNT);
  const sable_vectors *raw = RESULT(multiply_raw, left, encrypted(keys.secret, y, COUNT));
  assert_int_equal(info_of(raw).part_count, 3);
  EXPECT(RESULT(subtract, raw, left), COUNT, x[i] * y[i] - x[i]);
  EXPECT(RESULT(subtract, left, raw), COUNT, x[i] - x[i] * y[i]);
  EXPECT(RESULT(add_clear, raw, -7), COUNT, x[i] * y[i] - 7);
  EXPECT(RESULT(swap_rows, keys.server, raw), COUNT, x[i ^ ROW] * y[i ^ ROW]);
  EXPECT(RESULT(square, keys.server, raw), COUNT, x[i] * y[i] * x[i] * y[i]);
  const sable_vectors *linear = RESULT(relinearize, keys.server, raw);
  assert_int_equal(info_of(linear).part_count, 2);
  EXPECT(RESULT(relinearize, keys.server, linear), COUNT, x[i] * y[i]);
  sable_vectors *out = NULL;
  assert_refused(sable_vectors_multiply_raw(test_stream, &out, left, raw), SABLE_ERROR_ARGUMENT,
                 "sable_vectors_relinearize");
}

static void batches_are_cut_joined_and_summed(void **state) {
  (void)state;
  const sable_vectors *all = encrypted(keys.secret, x, COUNT);
  const sable_vectors *last = RESULT(slice, all, 2, 1);
  EXPECT(RESULT(slice, all, 1, 2), 2, x[SLOTS + i]);
  EXPECT(RESULT(sum, all), 1, x[i] + x[SLOTS + i] + x[2 * SLOTS + i]);
  const sable_vectors *pieces[] = {all, RESULT(slice, all, 0, 0), RESULT(multiply_raw, last, last),
                                   RESULT(drop_to_level, RESULT(slice, all, 0, 2), 3)};
  const sable_vectors *joined = RESULT(join, pieces, 4);
  assert_int_equal(info_of(joined).level, 3);
  EXPECT(joined, 6, i / SLOTS == 3 ? x[i - SLOTS] * x[i - SLOTS] : x[i % (4 * SLOTS)]);
}

static size_t rotated_index(size_t index, int64_t steps) {
  return index - index % ROW + (index + (size_t)(steps % ROW + ROW)) % ROW;
}

static void powers_of_two_compose_every_rotation(void **state) {
  (void)state;
  const sable_vectors *in = encrypted(keys.secret, x, 2);
  const int64_t steps[] = {0, 1, -1, 77, ROW, SLOTS + 3, INT64_MIN, INT64_MAX - 8};
  for (size_t k = 0; k < sizeof steps / sizeof steps[0]; k++)
    EXPECT(RESULT(rotate, keys.server, in, steps[k]), 2, x[rotated_index(i, steps[k])]);
  const sbl_rlwe_route *routes = ((const sbl_rlwe_server_key *)keys.server)->routes[0];
  for (unsigned step = 0; step < ROW; step++)
    assert_int_equal(routes[step].length, __builtin_popcount(step));
}

static void a_rotation_takes_the_fewest_keys_or_is_refused(void **state) {
  (void)state;
  sable_rlwe_key_options options = {sizeof options, .steps = (int64_t[]){6, -4}, .step_count = 2};
  sable_server_key *key = NULL;
  assert_ok(sable_rlwe_server_key_generate(&key, keys.secret, &options));
  const sable_vectors *in = encrypted(keys.secret, x, 1);
  EXPECT(RESULT(rotate, key, in, -2), 1, x[rotated_index(i, -2)]);
  assert_int_equal(((const sbl_rlwe_server_key *)key)->routes[0][ROW - 2].length, 3);
  sable_vectors *out = NULL;
  assert_refused(sable_vectors_rotate(test_stream, &out, key, in, -3), SABLE_ERROR_UNSUPPORTED,
                 "rotate by -3");
  assert_refused(sable_vectors_rotate(test_stream, &out, key, in, 60), SABLE_ERROR_UNSUPPORTED,
                 "rotate by 60");
  sable_server_key_free(key);

  options = (sable_rlwe_key_options){sizeof options, .both_directions = true};
  assert_ok(sable_rlwe_server_key_generate(&key, keys.secret, &options));
  EXPECT(RESULT(rotate, key, in, 63), 1, x[rotated_index(i, 63)]);
  assert_int_equal(((const sbl_rlwe_server_key *)key)->routes[0][63].length, 2);
  sable_server_key_free(key);
}

static void slots_are_summed(void **state) {
  (void)state;
  int64_t sums[COUNT] = {0};
  int64_t products[COUNT] = {0};
  for (size_t i = 0; i < TOTAL; i++) {
    sums[i / SLOTS] += x[i];
    products[i / SLOTS] += x[i] * y[i % SLOTS];
  }
  const sable_vectors *in = encrypted(keys.secret, x, COUNT);
  EXPECT(RESULT(sum_slots, keys.server, in), COUNT, sums[i / SLOTS]);
  EXPECT(RESULT(inner_product, keys.server, in, encrypted(keys.secret, y, 1)), COUNT,
         products[i / SLOTS]);
  EXPECT(RESULT(inner_product_plain, keys.server, in, encoded(keys.secret, y, 1)), COUNT,
         products[i / SLOTS]);
}

static key_set ckks_keys(sable_rlwe_key_options options) {
  const sable_ckks_needs needs = {.struct_size = sizeof needs,
                                  .depth = 1,
                                  .term_count = 8,
                                  .polynomial_size = SLOTS,
                                  .allow_insecure = true};
  sable_rlwe_params chosen = {.struct_size = sizeof chosen};
  assert_ok(sable_ckks_params_choose(&chosen, &needs));
  return key_set_generate(&chosen, options);
}

static sable_vectors *ckks_encrypted(const sable_secret_key *key, const double *values,
                                     size_t count, sable_ckks_encoding encoding) {
  sable_plaintexts *plain = NULL;
  encoding.struct_size = sizeof encoding;
  assert_ok(sable_ckks_encode(test_stream, &plain, sable_secret_key_context(key), values, count,
                              &encoding));
  sable_vectors *vectors = RESULT(encrypt, key, plain);
  sable_plaintexts_free(plain);
  return vectors;
}

/* With four slots, the key for -3 rotates by 1, and twice by 2. */
static void short_rows_take_any_congruent_step(void **state) {
  (void)state;
  const key_set reals =
      ckks_keys((sable_rlwe_key_options){.steps = (int64_t[]){-3}, .step_count = 1});
  const double values[] = {0.5, 0.25, -1, 0.125};
  const sable_vectors *in =
      ckks_encrypted(reals.secret, values, 4, (sable_ckks_encoding){.slot_count = 4});
  const sable_vectors *both[] = {RESULT(rotate, reals.server, in, 1),
                                 RESULT(sum_slots, reals.server, in)};
  sable_plaintexts *plain = NULL;
  double found[8];
  assert_ok(sable_vectors_decrypt(test_stream, &plain, reals.secret, RESULT(join, both, 2)));
  assert_ok(sable_ckks_decode(test_stream, found, 8, plain, NULL));
  for (size_t i = 0; i < 8; i++)
    assert_true(fabs(found[i] - (i < 4 ? values[(i + 1) % 4] : -0.125)) < 1e-5);
  sable_plaintexts_free(plain);

  sable_vectors *out = NULL;
  in = ckks_encrypted(reals.secret, values, 4,
                      (sable_ckks_encoding){.packing = SABLE_CKKS_COEFFICIENTS});
  assert_refused(sable_vectors_rotate(test_stream, &out, reals.server, in, 1), SABLE_ERROR_ARGUMENT,
                 "coefficients");
  assert_refused(sable_vectors_swap_rows(test_stream, &out, reals.server, in),
                 SABLE_ERROR_UNSUPPORTED, "sable_vectors_conjugate");
  key_set_free(reals);
}

static void an_output_may_be_the_variable_of_an_operand(void **state) {
  (void)state;
  sable_vectors *vectors = encrypted(keys.secret, x, 1);
  assert_ok(sable_vectors_multiply(test_stream, &vectors, keys.server, vectors, vectors));
  EXPECT(vectors, 1, x[i] * x[i]);
  EXPECT(RESULT(subtract, vectors, vectors), 1, 0);
  sable_vectors_free(vectors);
}

typedef struct task {
  const sable_vectors *in;
  key_set keys;
  sable_vectors *results[2];
  sable_status status;
} task;

static void *square_on_own_stream(void *argument) {
  task *own = argument;
  sable_stream *stream = NULL;
  own->status = sable_stream_create(sable_stream_device(test_stream), &stream);
  if (own->status == SABLE_OK)
    own->status = sable_vectors_rotate(stream, &own->results[0], own->keys.server, own->in, 0);
  if (own->status == SABLE_OK)
    own->status = sable_vectors_square(stream, &own->results[1], own->keys.server, own->in);
  sable_stream_free(stream);
  return NULL;
}

/* The key is new, so the threads race to put it on the device. */
static void threads_share_a_key(void **state) {
  (void)state;
  enum { THREAD_COUNT = 6 };
  key_set shared = keys;
  assert_ok(sable_rlwe_server_key_generate(&shared.server, keys.secret, NULL));
  const sable_vectors *in = encrypted(keys.secret, x, 1);
  assert_ok(sable_stream_wait(test_stream));
  pthread_t threads[THREAD_COUNT];
  task tasks[THREAD_COUNT];
  for (size_t k = 0; k < THREAD_COUNT; k++) {
    tasks[k] = (task){.in = in, .keys = shared};
    assert_int_equal(pthread_create(&threads[k], NULL, square_on_own_stream, &tasks[k]), 0);
  }
  for (size_t k = 0; k < THREAD_COUNT; k++)
    assert_int_equal(pthread_join(threads[k], NULL), 0);
  sable_server_key_free(shared.server);
  for (size_t k = 0; k < THREAD_COUNT; k++) {
    assert_ok(tasks[k].status);
    assert_ptr_not_equal(tasks[k].results[0], in); /* it is freed on another stream */
    EXPECT(tasks[k].results[0], 1, x[i]);
    EXPECT(tasks[k].results[1], 1, x[i] * x[i]);
    sable_vectors_free(tasks[k].results[0]);
    sable_vectors_free(tasks[k].results[1]);
  }
}

/* sable_vectors_NAME fails so, and clears its output. */
#define REFUSED(status, words, name, ...)                                                          \
  do {                                                                                             \
    sable_vectors *out = latest_result;                                                            \
    assert_refused(sable_vectors_##name(test_stream, &out, __VA_ARGS__), status, words);           \
    assert_null(out);                                                                              \
  } while (0)

static void other_keys_and_schemes_are_refused(void **state) {
  (void)state;
  const key_set other = key_set_generate(&params, (sable_rlwe_key_options){0});
  const key_set reals = ckks_keys((sable_rlwe_key_options){0});
  const sable_vectors *ours = encrypted(keys.secret, x, 1);
  const sable_vectors *pair[] = {ours, encrypted(other.secret, x, 1)};
  const sable_plaintexts *plain = encoded(other.secret, x, 1);
  EXPECT(RESULT(add_plain, ours, plain), 1, 2 * x[i]); /* plaintexts belong to no key */
  REFUSED(SABLE_ERROR_KEY, "different keys", add, ours, pair[1]);
  REFUSED(SABLE_ERROR_KEY, "different keys", join, pair, 2);
  REFUSED(SABLE_ERROR_KEY, "another key", square, other.server, ours);
  REFUSED(SABLE_ERROR_KEY, "another key", rotate, other.server, ours, 0);
  REFUSED(SABLE_ERROR_KEY, "a ckks key was given", square, reals.server, ours);
  REFUSED(SABLE_ERROR_KEY, "other parameters", encrypt_public, reals.public_key, plain);
  REFUSED(SABLE_ERROR_ARGUMENT, "a public key was given", encrypt,
          (const sable_secret_key *)keys.public_key, plain);
  sable_plaintexts *decrypted = NULL;
  assert_refused(sable_vectors_decrypt(test_stream, &decrypted, other.secret, ours),
                 SABLE_ERROR_KEY, "another key");

  sable_secret_key *tfhe = NULL;
  sable_server_key *server = NULL;
  assert_ok(sable_tfhe_secret_key_generate(&tfhe, NULL));
  assert_null(sable_secret_key_context(tfhe));
  REFUSED(SABLE_ERROR_KEY, "a tfhe key was given", encrypt, tfhe, plain);
  assert_refused(sable_rlwe_server_key_generate(&server, tfhe, NULL), SABLE_ERROR_KEY, "tfhe");
  assert_refused(sable_tfhe_server_key_generate(&server, keys.secret, NULL), SABLE_ERROR_KEY,
                 "bfv");
  sable_secret_key_free(tfhe);
  key_set_free(other);
  key_set_free(reals);
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  const sable_vectors *three = encrypted(keys.secret, x, 3);
  const sable_vectors *two = RESULT(drop_to_level, encrypted(keys.secret, x, 2), 2);
  REFUSED(SABLE_ERROR_ARGUMENT, "3 and 2 vectors", multiply, keys.server, three, two);
  REFUSED(SABLE_ERROR_ARGUMENT, "3 and 2 vectors", add_plain, three, encoded(keys.secret, x, 2));
  REFUSED(SABLE_ERROR_ARGUMENT, "NULL", add, three, NULL);
  REFUSED(SABLE_ERROR_ARGUMENT, "NULL", inner_product_plain, keys.server, three, NULL);
  REFUSED(SABLE_ERROR_ARGUMENT, "server key is NULL", sum_slots, NULL, three);
  REFUSED(SABLE_ERROR_ARGUMENT, "outside", slice, three, 2, 2);
  REFUSED(SABLE_ERROR_ARGUMENT, "outside", slice, three, 1, SIZE_MAX);
  REFUSED(SABLE_ERROR_ARGUMENT, "no array", join, &three, 0);
  REFUSED(SABLE_ERROR_ARGUMENT, "cannot rise to 3", drop_to_level, two, 3);
  REFUSED(SABLE_ERROR_UNSUPPORTED, "sable_vectors_drop_to_level", rescale, three);
  REFUSED(SABLE_ERROR_UNSUPPORTED, "sable_vectors_swap_rows", conjugate, keys.server, three);
  sable_vectors *result = NULL;
  assert_refused(sable_vectors_negate(test_stream, NULL, three), SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(sable_vectors_negate(NULL, &result, three), SABLE_ERROR_ARGUMENT, "NULL");
  sable_stream *elsewhere = NULL;
  assert_ok(sable_stream_open(&elsewhere, "cpu:baseline"));
  if (sable_stream_device(elsewhere) != sable_stream_device(test_stream))
    assert_refused(sable_vectors_negate(elsewhere, &result, three), SABLE_ERROR_ARGUMENT,
                   "the stream is on cpu");
  sable_stream_free(elsewhere);
  sable_server_key *server = NULL;
  const sable_rlwe_key_options no_list = {.struct_size = sizeof no_list, .step_count = 2};
  assert_refused(sable_rlwe_server_key_generate(&server, keys.secret, &no_list),
                 SABLE_ERROR_ARGUMENT, "NULL");
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  params = small_params(32);
  keys = key_set_generate(&params, (sable_rlwe_key_options){.sum_slots = true});
  fill_values(x, COUNT);
  fill_values(y, COUNT);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(one_vector_pairs_with_many, free_arrays),
      cmocka_unit_test_teardown(arrays_may_be_empty, free_arrays),
      cmocka_unit_test_teardown(three_parts_go_wherever_two_do, free_arrays),
      cmocka_unit_test_teardown(batches_are_cut_joined_and_summed, free_arrays),
      cmocka_unit_test_teardown(powers_of_two_compose_every_rotation, free_arrays),
      cmocka_unit_test_teardown(a_rotation_takes_the_fewest_keys_or_is_refused, free_arrays),
      cmocka_unit_test_teardown(slots_are_summed, free_arrays),
      cmocka_unit_test_teardown(short_rows_take_any_congruent_step, free_arrays),
      cmocka_unit_test_teardown(an_output_may_be_the_variable_of_an_operand, free_arrays),
      cmocka_unit_test_teardown(threads_share_a_key, free_arrays),
      cmocka_unit_test_teardown(other_keys_and_schemes_are_refused, free_arrays),
      cmocka_unit_test_teardown(bad_arguments_are_refused, free_arrays),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  key_set_free(keys);
  return failures;
}
