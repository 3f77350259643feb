/* Parts for some levels only, hoisted rotations, and the way through a sparse secret. */
#include "rlwe/keys.h"

#include "fixture.h"
#include "sable/ckks.h"

enum { COUNT = 2, TOP = 4 };

static sable_rlwe_params params;
static key_set keys;
static int64_t x[COUNT * SLOTS];

static const sbl_rlwe_request sparse_parts[] = {{SBL_RLWE_TO_SPARSE, 0, 0},
                                                {SBL_RLWE_FROM_SPARSE, TOP, 0}};

static sable_status generate(sable_rlwe_key_options options, size_t sparse_count) {
  options.struct_size = sizeof options;
  options.stream = test_stream;
  sable_server_key_free(keys.server);
  return sbl_rlwe_server_key_generate(&keys.server, keys.secret, &options, sparse_parts,
                                      sparse_count);
}

/* Every key goes through a file, so that the loader sees each shape of part. */
static void make_key(sable_rlwe_key_options options, size_t sparse_count) {
  assert_ok(generate(options, sparse_count));
  assert_ok(sable_server_key_save(keys.server, test_path("server"), true));
  sable_server_key_free(keys.server);
  assert_ok(sable_server_key_load(&keys.server, test_path("server")));
}

static const sable_vectors *at_level(uint32_t level) {
  return RESULT(drop_to_level, encrypted(keys.secret, x, COUNT), level);
}

static void expect_rotated(const sable_vectors *vectors, int64_t steps) {
  int64_t expected[COUNT * SLOTS];
  for (size_t i = 0; i < (size_t)COUNT * SLOTS; i++)
    expected[i] = x[i - i % ROW + (i + (size_t)steps) % ROW];
  expect_slots(keys.secret, vectors, expected, COUNT);
}

static void expect_part(size_t index, const char *name, const char *shape, size_t limb_count) {
  sable_key_part_info info = {.struct_size = sizeof info};
  assert_ok(sable_server_key_describe_part(&info, keys.server, index));
  assert_string_equal(info.name, name);
  assert_string_equal(info.shape, shape);
  assert_int_equal(info.size, limb_count * SLOTS * sizeof(uint64_t));
}

static void a_part_holds_the_primes_of_its_highest_level(void **state) {
  (void)state;
  const sable_rlwe_rotations limited[] = {{(int64_t[]){1, 5, 0}, 3, 1},
                                          {(int64_t[]){5 - ROW, 7}, 2, 2}};
  make_key((sable_rlwe_key_options){.steps = (int64_t[]){7},
                                    .step_count = 1,
                                    .limited = limited,
                                    .limited_count = 2,
                                    .no_relinearization = true},
           0);
  expect_part(0, "rotation by 1", "1 digit, 2 + 2 primes, N=1024, up to level 1", 4);
  expect_part(1, "rotation by 5", "2 digits, 3 + 2 primes, N=1024, up to level 2", 10);
  expect_part(2, "rotation by 7", "3 digits, 5 + 2 primes, N=1024", 21);
  for (uint32_t level = 0; level <= 2; level++)
    expect_rotated(RESULT(rotate, keys.server, at_level(level), 5), 5);
  expect_rotated(RESULT(rotate, keys.server, at_level(1), 13), 13);
  expect_rotated(RESULT(rotate, keys.server, at_level(TOP), 14), 14);
  sable_vectors *out = NULL;
  assert_refused(sable_vectors_rotate(test_stream, &out, keys.server, at_level(3), 5),
                 SABLE_ERROR_UNSUPPORTED, "by 5 only up to level 2, and this is level 3");
  assert_refused(sable_vectors_rotate(test_stream, &out, keys.server, at_level(2), 13),
                 SABLE_ERROR_UNSUPPORTED, "by 13 only up to level 1");
}

static void a_low_part_does_not_hide_a_route_above_it(void **state) {
  (void)state;
  const sable_rlwe_rotations low = {(int64_t[]){3}, 1, 1};
  make_key(
      (sable_rlwe_key_options){
          .sum_slots = true, .levels_down = 1, .limited = &low, .limited_count = 1},
      0);
  sbl_rlwe_route *const *routes = ((const sbl_rlwe_server_key *)keys.server)->routes;
  assert_true(routes[1][3].length == 1 && routes[2][3].length == 2);
  expect_rotated(RESULT(rotate, keys.server, at_level(3), 3), 3);
  expect_rotated(RESULT(swap_rows, keys.server, RESULT(swap_rows, keys.server, at_level(3))), 0);
  sable_vectors *out = NULL;
  assert_refused(sable_vectors_swap_rows(test_stream, &out, keys.server, at_level(TOP)),
                 SABLE_ERROR_UNSUPPORTED, "swap rows only up to level 3");
  assert_int_equal(info_of(RESULT(square, keys.server, at_level(TOP))).part_count, 2);
}

static void bad_options_are_refused(void **state) {
  (void)state;
  const sable_rlwe_rotations lists[] = {{NULL, 2, 0}, {(int64_t[]){1}, 1, TOP + 1}};
  const struct {
    sable_rlwe_key_options options;
    const char *message;
  } cases[] = {{{.levels_down = TOP + 1}, "`levels_down` is 5"},
               {{.limited_count = 1}, "`limited` is NULL"},
               {{.limited = lists, .limited_count = 1}, "list is NULL"},
               {{.limited = lists + 1, .limited_count = 1}, "level 5, but the top is 4"}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    assert_refused(generate(cases[i].options, 0), SABLE_ERROR_ARGUMENT, cases[i].message);
    assert_null(keys.server);
  }
}

/* The keys have different levels, 3 and 12 have none, and the operand may have three parts. */
static void hoisted_rotations(void **state) {
  (void)state;
  const int64_t steps[] = {1, 0, -4, 2, 3, 12, ROW + 1};
  enum { STEP_COUNT = sizeof steps / sizeof steps[0] };
  const sable_rlwe_rotations limited[] = {{steps, 3, TOP}, {steps + 3, 1, 2}};
  make_key((sable_rlwe_key_options){.limited = limited, .limited_count = 2}, 0);
  const sable_vectors *one = RESULT(add_clear, RESULT(multiply_clear, at_level(2), 0), 1);
  const sable_vectors *operands[] = {at_level(0), at_level(2),
                                     RESULT(multiply_raw, at_level(2), one)};
  sable_vectors *outs[STEP_COUNT];
  for (size_t k = 0; k < 3; k++) {
    assert_ok(
        sable_vectors_rotate_many(test_stream, outs, keys.server, operands[k], steps, STEP_COUNT));
    for (size_t i = 0; i < STEP_COUNT; i++) {
      expect_rotated(outs[i], steps[i]);
      sable_vectors_free(outs[i]);
    }
  }
  assert_ok(sable_vectors_rotate_many(test_stream, NULL, keys.server, one, NULL, 0));
  assert_refused(sable_vectors_rotate_many(test_stream, outs, keys.server, one, NULL, 1),
                 SABLE_ERROR_ARGUMENT, "steps is NULL");
  assert_refused(
      sable_vectors_rotate_many(test_stream, outs, keys.server, at_level(TOP), steps, STEP_COUNT),
      SABLE_ERROR_UNSUPPORTED, "by 12 only up to level 2");
  for (size_t i = 0; i < STEP_COUNT; i++)
    assert_null(outs[i]);
}

static const sable_vectors *switched(const sable_vectors *in, sbl_rlwe_purpose purpose) {
  const sbl_rlwe_part *part = NULL;
  sable_switch_key key;
  const sable_ring_batch batch = sbl_rlwe_whole_batch(&in->array.shape);
  const sable_vectors *out = RESULT(negate, in); /* for its shape */
  assert_ok(sbl_rlwe_find_part(&part, (const sbl_rlwe_server_key *)keys.server, purpose, 0));
  assert_ok(sbl_rlwe_part_switch_key(test_stream, &key, part));
  assert_ok(sable_ring_rotate(test_stream, sbl_rlwe_lane(&out->array, 0), batch.basis,
                              sbl_rlwe_lane(&in->array, 0), 1, &key, &batch));
  return out;
}

static void values_survive_the_sparse_secret(void **state) {
  (void)state;
  make_key((sable_rlwe_key_options){.no_relinearization = true}, 2);
  expect_part(0, "to a sparse secret", "1 digit, 1 + 1 primes, N=1024, up to level 0", 2);
  expect_part(1, "from the sparse secret", "3 digits, 5 + 2 primes, N=1024", 21);
  const sable_vectors *sparse = switched(at_level(0), SBL_RLWE_TO_SPARSE);
  expect_rotated(switched(sparse, SBL_RLWE_FROM_SPARSE), 0);

  sable_plaintexts *plain = NULL;
  int64_t garbled[SLOTS];
  assert_ok(sable_vectors_decrypt(test_stream, &plain, keys.secret, sparse));
  assert_ok(sable_bfv_decode(test_stream, garbled, SLOTS, plain));
  sable_plaintexts_free(plain);
  assert_memory_not_equal(garbled, x, sizeof garbled);
}

static void a_sparse_secret_may_not_weaken_secure_parameters(void **state) {
  (void)state;
  for (uint32_t large = 0; large < 2; large++) { /* N is too small, or level 0 is too large */
    const sable_ckks_needs needs = {sizeof needs, .depth = 1, .scale_bits = large ? 80 : 30,
                                    .polynomial_size = large << 16};
    sable_rlwe_params secure = {.struct_size = sizeof secure};
    sable_secret_key *secret = NULL;
    sable_server_key *server = NULL;
    assert_ok(sable_ckks_params_choose(&secure, &needs));
    assert_ok(sable_rlwe_secret_key_generate(&secret, &secure));
    assert_refused(sbl_rlwe_server_key_generate(&server, secret, NULL, sparse_parts, 1),
                   SABLE_ERROR_INSECURE, "sparse secret");
    sable_secret_key_free(secret);
  }
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  params = small_params(64);
  keys = key_set_generate(&params, (sable_rlwe_key_options){0});
  fill_values(x, COUNT);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(a_part_holds_the_primes_of_its_highest_level, free_arrays),
      cmocka_unit_test_teardown(a_low_part_does_not_hide_a_route_above_it, free_arrays),
      cmocka_unit_test(bad_options_are_refused),
      cmocka_unit_test_teardown(hoisted_rotations, free_arrays),
      cmocka_unit_test_teardown(values_survive_the_sparse_secret, free_arrays),
      cmocka_unit_test(a_sparse_secret_may_not_weaken_secure_parameters)};
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  key_set_free(keys);
  return failures;
}
