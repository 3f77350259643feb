/* Calls that break the contract of sable/torus.h are refused, with the cause. */
#include "base/size.h"
#include "sable/torus.h"
#include "support/check.h"

#define assert_bad(call, words) assert_refused(call, SABLE_ERROR_ARGUMENT, words)

enum { PART_SIZE = 8192, SIZE = 256 };

static const sable_buffer none;
static const sable_seed seed;
static const sable_lwe_shape lwe = {64, 7};
static const sable_keyswitch_shape keyswitch_shape = {
    sizeof keyswitch_shape, {64, 7}, {32, 4}, {3, 5}};
static const sable_bootstrap_shape bootstrap_shape = {
    sizeof bootstrap_shape, 4, 64, 1, SIZE, 2, {22, 1}};

/* Bodies for the largest key of these tests. */
static uint32_t words[1 << 20];
static const size_t keyswitch_size = sizeof(uint32_t[7][5]);
static const size_t bootstrap_size = sizeof(uint64_t[2][4][2][SIZE]);

static sable_buffer memory;
static sable_keyswitch_key *keyswitch_key;
static sable_bootstrap_key *bootstrap_key;

static sable_buffer part(size_t index) {
  return sable_buffer_slice(memory, index * PART_SIZE, PART_SIZE);
}

static sable_buffer shifted(size_t offset) {
  return sable_buffer_slice(memory, offset, PART_SIZE);
}

static sable_buffer cut(size_t index, size_t size) {
  return sable_buffer_slice(part(index), 0, size);
}

static int set_up(void **state) {
  (void)state;
  assert_ok(sable_buffer_alloc(test_stream, &memory, 4 * PART_SIZE));
  assert_ok(sable_buffer_zero(test_stream, memory));
  assert_ok(sable_keyswitch_key_create(test_stream, &keyswitch_key, &keyswitch_shape, &seed, words,
                                       keyswitch_size));
  assert_ok(sable_bootstrap_key_create(test_stream, &bootstrap_key, &bootstrap_shape, &seed, words,
                                       bootstrap_size));
  return 0;
}

static int tear_down(void **state) {
  (void)state;
  sable_bootstrap_key_free(bootstrap_key);
  sable_keyswitch_key_free(keyswitch_key);
  sable_buffer_free(test_stream, &memory);
  return 0;
}

static void a_count_of_zero_does_nothing(void **state) {
  (void)state;
  assert_ok(sable_lwe_add(test_stream, none, none, none, lwe, 0));
  assert_ok(sable_lwe_expand(test_stream, none, none, &seed, 0, lwe, 0));
  assert_ok(sable_fft_forward(test_stream, none, none, SIZE, 0));
  assert_ok(sable_keyswitch(test_stream, none, none, keyswitch_key, 0));
  assert_ok(sable_bootstrap(test_stream, none, none, bootstrap_key, none, 0, none, NULL, 0));
  sable_keyswitch_key_free(NULL);
  sable_bootstrap_key_free(NULL);
}

static void null_pointers_are_named(void **state) {
  (void)state;
  assert_bad(sable_lwe_negate(NULL, part(0), part(1), lwe, 1), "stream is NULL");
  assert_bad(sable_lwe_expand(test_stream, part(0), part(1), NULL, 0, lwe, 1), "seed is NULL");
  assert_bad(sable_keyswitch(test_stream, part(0), part(1), NULL, 1), "key is NULL");
  assert_bad(sable_bootstrap(test_stream, part(0), part(1), NULL, part(2), 1, none, NULL, 1),
             "key is NULL");
  sable_keyswitch_key *key = keyswitch_key;
  assert_bad(sable_keyswitch_key_create(test_stream, &key, NULL, NULL, words, 1), "shape is NULL");
  assert_null(key);
}

static void buffers_are_checked(void **state) {
  (void)state;
  sable_stream *on = test_stream;
  assert_bad(sable_lwe_add(on, cut(0, 127), part(1), part(2), lwe, 2), "out");
  assert_bad(sable_lwe_add(on, part(0), cut(1, 127), part(2), lwe, 2), "left");
  assert_bad(sable_lwe_subtract(on, part(0), part(1), none, lwe, 2), "right");
  assert_bad(sable_lwe_add_plaintext(on, part(0), part(1), cut(2, 15), lwe, 2), "plaintexts");
  assert_bad(sable_lwe_multiply_clear(on, part(0), part(1), cut(2, 15), lwe, 2), "factors");
  assert_bad(sable_lwe_expand(on, part(0), cut(1, 15), &seed, 0, lwe, 2), "bodies");
  assert_bad(sable_lwe_negate(on, shifted(4), part(2), lwe, 2), "aligned");
  assert_bad(sable_lwe_negate(on, part(0), part(1), lwe, SIZE_MAX / 64 + 2), "count is too large");
  assert_bad(sable_fft_inverse(on, part(0), part(1), SIZE, 5), "out");
  assert_bad(sable_keyswitch(on, cut(0, 39), part(1), keyswitch_key, 2), "out");
  assert_ok(sable_keyswitch(on, cut(0, 40), cut(1, 128), keyswitch_key, 2));
  assert_bad(sable_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 1, none, NULL, 4),
             "out");
  assert_bad(sable_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 5, none, NULL, 2),
             "tables");
  assert_bad(sable_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 1, cut(3, 7), NULL, 2),
             "table_indices");
}

static void overlaps_are_refused(void **state) {
  (void)state;
  sable_stream *on = test_stream;
  assert_bad(sable_lwe_add(on, part(0), part(1), shifted(64), lwe, 2), "overlaps right in part");
  assert_ok(sable_lwe_add(on, part(0), part(0), shifted(128), lwe, 2));
  assert_bad(sable_lwe_multiply_clear(on, part(0), part(1), part(0), lwe, 2), "overlaps factors");
  assert_bad(sable_lwe_expand(on, part(0), part(0), &seed, 0, lwe, 2), "overlaps bodies");
  assert_bad(sable_fft_forward(on, part(0), shifted(8), SIZE, 1), "overlaps in in part");
  assert_bad(sable_keyswitch(on, part(0), part(0), keyswitch_key, 1), "overlaps in");
  assert_bad(sable_bootstrap(on, part(0), part(1), bootstrap_key, part(0), 1, none, NULL, 1),
             "overlaps tables");
}

static void values_are_checked(void **state) {
  (void)state;
  sable_stream *on = test_stream;
  assert_bad(sable_lwe_negate(on, part(0), part(1), (sable_lwe_shape){16, 7}, 1), "16 bits");
  assert_bad(sable_lwe_negate(on, part(0), part(1), (sable_lwe_shape){64, 0}, 1), "dimension is 0");
  assert_bad(sable_lwe_expand(on, part(0), part(1), &seed, UINT64_MAX, lwe, 2), "last mask");
  assert_bad(sable_fft_forward(on, part(0), part(1), 384, 1), "polynomial_size is 384");
  assert_bad(sable_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 0, none, NULL, 1),
             "table_count is 0");
  const sable_bootstrap_options options[] = {
      {sizeof *options, 48, false}, {sizeof *options, 0, true}, {0, 0, false}};
  const char *const causes[] = {"48 bits", "group size of 1", "struct_size"};
  for (size_t i = 0; i < SBL_COUNT_OF(options); i++)
    assert_bad(
        sable_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 1, none, &options[i], 1),
        causes[i]);
}

static void keyswitch_shapes_are_checked(void **state) {
  (void)state;
  const size_t size = sizeof(sable_keyswitch_shape);
  const struct {
    sable_keyswitch_shape shape;
    const char *cause;
  } cases[] = {
      {{0, {64, 7}, {32, 4}, {3, 5}}, "struct_size"},
      {{size, {64, (1 << 20) + 1}, {32, 4}, {3, 5}}, "input: dimension is 1048577"},
      {{size, {64, 7}, {8, 4}, {3, 5}}, "output: words of 8 bits"},
      {{size, {32, 7}, {64, 4}, {3, 5}}, "wider than the input"},
      {{size, {64, 7}, {32, 4}, {0, 5}}, "base_log is 0"},
      {{size, {64, 7}, {32, 4}, {2, 1U << 31}}, "level_count is 2147483648"},
      {{size, {64, 7}, {32, 4}, {8, 4}}, "8 * 4"},
      {{size, {64, 8}, {32, 4}, {3, 5}}, "has 140 bytes, but its shape takes 160"},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    sable_keyswitch_key *key = keyswitch_key;
    assert_bad(sable_keyswitch_key_create(test_stream, &key, &cases[i].shape, &seed, words,
                                          keyswitch_size),
               cases[i].cause);
    assert_null(key);
  }
}

static void bootstrap_shapes_are_checked(void **state) {
  (void)state;
  const size_t size = sizeof(sable_bootstrap_shape);
  const struct {
    sable_bootstrap_shape shape;
    const char *cause;
  } cases[] = {
      {{size, 0, 64, 1, SIZE, 2, {22, 1}}, "input_dimension is 0"},
      {{size, 5, 64, 1, SIZE, 2, {22, 1}}, "multiple of the group size"},
      {{size, 4, 63, 1, SIZE, 2, {22, 1}}, "63 bits"},
      {{size, 4, 64, 5, SIZE, 2, {22, 1}}, "glwe_dimension is 5"},
      {{size, 4, 64, 1, 128, 2, {22, 1}}, "polynomial_size is 128"},
      {{size, 4, 64, 1, 131072, 2, {22, 1}}, "polynomial_size is 131072"},
      {{size, 4, 64, 1, SIZE, 0, {22, 1}}, "group_size is 0"},
      {{size, 5, 64, 1, SIZE, 5, {22, 1}}, "group_size is 5"},
      {{size, 4, 64, 1, SIZE, 2, {31, 1}}, "base_log is 31"},
      {{size, 4, 64, 1, SIZE, 2, {22, 3}}, "22 * 3"},
      {{size, 2, 64, 1, SIZE, 2, {22, 1}}, "its shape takes 16384"},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    sable_bootstrap_key *key = bootstrap_key;
    assert_bad(sable_bootstrap_key_create(test_stream, &key, &cases[i].shape, &seed, words,
                                          bootstrap_size),
               cases[i].cause);
    assert_null(key);
  }
}

static void a_key_too_large_for_the_device_is_refused(void **state) {
  (void)state;
  const sable_keyswitch_shape shape = {sizeof shape, {32, 1 << 20}, {32, 1 << 20}, {3, 1}};
  sable_keyswitch_key *key = NULL;
  assert_refused(sable_keyswitch_key_create(test_stream, &key, &shape, &seed, words, sizeof words),
                 SABLE_ERROR_MEMORY, "a device with more memory");
}

static void a_key_stays_on_its_device(void **state) {
  (void)state;
  sable_stream *other = NULL;
  assert_ok(sable_stream_open(&other, "cpu:baseline"));
  if (sable_stream_device(other) == sable_stream_device(test_stream)) {
    sable_stream_free(other);
    skip();
  }
  assert_bad(sable_keyswitch(other, part(0), part(1), keyswitch_key, 1), "create the key there");
  assert_bad(sable_bootstrap(other, part(0), part(1), bootstrap_key, part(2), 1, none, NULL, 1),
             "create the key there");
  sable_stream_free(other);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_count_of_zero_does_nothing),
      cmocka_unit_test(null_pointers_are_named),
      cmocka_unit_test(buffers_are_checked),
      cmocka_unit_test(overlaps_are_refused),
      cmocka_unit_test(values_are_checked),
      cmocka_unit_test(keyswitch_shapes_are_checked),
      cmocka_unit_test(bootstrap_shapes_are_checked),
      cmocka_unit_test(a_key_too_large_for_the_device_is_refused),
      cmocka_unit_test(a_key_stays_on_its_device),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
