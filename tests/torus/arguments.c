/* Calls that break the contract of sable/torus.h are refused, with the cause. */
#include "base/size.h"
#include "sable/torus.h"
#include "support/check.h"

#define assert_bad(call, words) assert_refused(call, SABLE_ERROR_ARGUMENT, words)

enum { PART_SIZE = 8192, SIZE = 256 };

static const sable_buffer none;
static const sable_seed seed;
static const sable_lwe_shape lwe = {64, 7};
static const sable_glwe_shape glwe = {64, 1, SIZE};
static const sable_ggsw_shape ggsw = {{64, 1, SIZE}, {22, 1}};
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
static sable_packing_key *public_key;
static sable_packing_key *functional_key;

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
  sable_packing_shape packing = {sizeof packing, lwe, glwe, {4, 1}, 0, false};
  assert_ok(sable_packing_key_create(test_stream, &public_key, &packing, &seed, words,
                                     sizeof(uint64_t[7][SIZE])));
  packing.function_count = 3;
  assert_ok(sable_packing_key_create(test_stream, &functional_key, &packing, &seed, words,
                                     sizeof(uint64_t[3][8][SIZE])));
  return 0;
}

static int tear_down(void **state) {
  (void)state;
  sable_packing_key_free(functional_key);
  sable_packing_key_free(public_key);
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
  assert_ok(sable_torus_keyswitch(test_stream, none, none, keyswitch_key, 0));
  assert_ok(sable_torus_bootstrap(test_stream, none, none, bootstrap_key, none, 0, none, NULL, 0));
  assert_ok(
      sable_torus_blind_rotate(test_stream, none, none, bootstrap_key, none, 0, none, NULL, 0));
  assert_ok(sable_torus_modulus_switch(test_stream, none, none, 9, true, lwe, 0));
  assert_ok(sable_torus_sample_extract(test_stream, none, none, (sable_samples){0, 1, 1}, glwe, 0));
  assert_ok(sable_torus_multiply(test_stream, none, none, none, 0, 0, 64, SIZE, 0));
  assert_ok(sable_torus_pack(test_stream, none, none, public_key, 1, 0));
  assert_ok(sable_torus_functional_keyswitch(test_stream, none, none, functional_key, 0));
  assert_ok(sable_torus_functional_keyswitch_all(test_stream, none, none, functional_key, 0));
  assert_ok(sable_ggsw_convert(test_stream, none, none, ggsw, 0));
  assert_ok(sable_torus_cmux(test_stream, none, none, none, none, 1, ggsw, 0));
  sable_packing_key_free(NULL);
  sable_keyswitch_key_free(NULL);
  sable_bootstrap_key_free(NULL);
}

static void null_pointers_are_named(void **state) {
  (void)state;
  assert_bad(sable_lwe_negate(NULL, part(0), part(1), lwe, 1), "stream is NULL");
  assert_bad(sable_lwe_expand(test_stream, part(0), part(1), NULL, 0, lwe, 1), "seed is NULL");
  assert_bad(sable_torus_keyswitch(test_stream, part(0), part(1), NULL, 1), "key is NULL");
  assert_bad(sable_torus_bootstrap(test_stream, part(0), part(1), NULL, part(2), 1, none, NULL, 1),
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
  assert_bad(sable_lwe_add_plain(on, part(0), part(1), cut(2, 15), lwe, 2), "plaintexts");
  assert_bad(sable_lwe_multiply_clear(on, part(0), part(1), cut(2, 15), lwe, 2), "factors");
  assert_bad(sable_lwe_expand(on, part(0), cut(1, 15), &seed, 0, lwe, 2), "bodies");
  assert_bad(sable_lwe_negate(on, shifted(4), part(2), lwe, 2), "aligned");
  assert_bad(sable_lwe_negate(on, part(0), part(1), lwe, SIZE_MAX / 64 + 2), "count is too large");
  assert_bad(sable_fft_inverse(on, part(0), part(1), SIZE, 5), "out");
  assert_bad(sable_torus_keyswitch(on, cut(0, 39), part(1), keyswitch_key, 2), "out");
  assert_ok(sable_torus_keyswitch(on, cut(0, 40), cut(1, 128), keyswitch_key, 2));
  assert_bad(sable_torus_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 1, none, NULL, 4),
             "out");
  assert_bad(sable_torus_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 5, none, NULL, 2),
             "tables");
  assert_bad(
      sable_torus_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 1, cut(3, 7), NULL, 2),
      "table_indices");
  assert_bad(
      sable_torus_blind_rotate(on, part(0), part(1), bootstrap_key, part(2), 1, none, NULL, 3),
      "out");
  assert_bad(sable_torus_modulus_switch(on, part(0), cut(1, 127), 9, false, lwe, 2), "in");
  assert_bad(sable_torus_sample_extract(on, part(0), part(1), (sable_samples){0, 2, 1}, glwe, 2),
             "out");
  assert_bad(sable_torus_multiply(on, part(0), part(1), part(2), 5, 0, 64, SIZE, 4), "right");
  assert_ok(sable_torus_pack(on, part(0), part(1), public_key, 3, 6));
  assert_bad(sable_torus_pack(on, part(0), part(1), public_key, 3, 7), "out");
  assert_bad(sable_torus_functional_keyswitch(on, part(0), part(1), functional_key, 3), "out");
  assert_bad(sable_torus_functional_keyswitch_all(on, part(0), part(1), functional_key, 1), "out");
  assert_bad(sable_ggsw_convert(on, shifted(32), part(2), ggsw, 1), "aligned");
  assert_bad(sable_torus_cmux(on, part(0), part(1), part(2), part(3), 1, ggsw, 2), "selectors");
  assert_ok(sable_torus_cmux(on, part(0), part(1), part(1), part(3), SIZE_MAX, ggsw, 2));
}

static void overlaps_are_refused(void **state) {
  (void)state;
  sable_stream *on = test_stream;
  assert_bad(sable_lwe_add(on, part(0), part(1), shifted(64), lwe, 2), "overlaps right in part");
  assert_ok(sable_lwe_add(on, part(0), part(0), shifted(128), lwe, 2));
  assert_bad(sable_lwe_multiply_clear(on, part(0), part(1), part(0), lwe, 2), "overlaps factors");
  assert_bad(sable_lwe_expand(on, part(0), part(0), &seed, 0, lwe, 2), "overlaps bodies");
  assert_bad(sable_fft_forward(on, part(0), shifted(8), SIZE, 1), "overlaps in in part");
  assert_bad(sable_torus_keyswitch(on, part(0), part(0), keyswitch_key, 1), "overlaps in");
  assert_bad(sable_torus_bootstrap(on, part(0), part(1), bootstrap_key, part(0), 1, none, NULL, 1),
             "overlaps tables");
  assert_bad(sable_torus_modulus_switch(on, part(0), shifted(8), 9, false, lwe, 1), "in part");
  assert_bad(sable_torus_multiply(on, part(0), part(0), part(1), 1, 0, 64, SIZE, 1),
             "overlaps left");
  assert_bad(sable_torus_pack(on, part(0), shifted(8), public_key, 1, 1), "overlaps in");
  assert_bad(sable_ggsw_convert(on, part(0), part(0), ggsw, 1), "overlaps in");
  assert_bad(sable_torus_cmux(on, part(0), part(0), part(1), part(2), 1, ggsw, 1),
             "overlaps if_zero");
}

static void values_are_checked(void **state) {
  (void)state;
  sable_stream *on = test_stream;
  assert_bad(sable_lwe_negate(on, part(0), part(1), (sable_lwe_shape){16, 7}, 1), "16 bits");
  assert_bad(sable_lwe_negate(on, part(0), part(1), (sable_lwe_shape){64, 0}, 1), "dimension is 0");
  assert_bad(sable_lwe_expand(on, part(0), part(1), &seed, UINT64_MAX, lwe, 2), "last mask");
  assert_bad(sable_fft_forward(on, part(0), part(1), 384, 1), "polynomial_size is 384");
  assert_bad(sable_torus_bootstrap(on, part(0), part(1), bootstrap_key, part(2), 0, none, NULL, 1),
             "table_count is 0");
  assert_bad(sable_torus_modulus_switch(on, part(0), part(1), 64, false, lwe, 1),
             "modulus_log is 64");
  assert_bad(sable_torus_modulus_switch(on, part(0), part(1), 0, true, lwe, 1), "modulus_log is 0");
  assert_bad(sable_torus_sample_extract(on, part(0), part(1), (sable_samples){0, 0, 1}, glwe, 1),
             "count is 0");
  assert_bad(
      sable_torus_sample_extract(on, part(0), part(1), (sable_samples){1, 2, SIZE - 1}, glwe, 1),
      "end at 256");
  assert_bad(
      sable_torus_sample_extract(on, part(0), part(1), (sable_samples){0, 3, 1U << 31}, glwe, 1),
      "end at 4294967296");
  assert_bad(sable_torus_multiply(on, part(0), part(1), part(2), 0, 0, 64, SIZE, 1),
             "right_count is 0");
  assert_bad(sable_torus_multiply(on, part(0), part(1), part(2), 1, 33, 32, SIZE, 1),
             "right_bits is 33");
  assert_bad(sable_torus_cmux(on, part(0), part(1), part(2), part(3), 0, ggsw, 1),
             "group_size is 0");
  assert_bad(sable_ggsw_convert(on, part(0), part(1), (sable_ggsw_shape){glwe, {31, 1}}, 1),
             "base_log is 31");
  assert_int_equal(sable_torus_selector_size((sable_ggsw_shape){{64, 0, SIZE}, {7, 2}}), 0);
  assert_int_equal(sable_torus_selector_size(ggsw), PART_SIZE);
}

static void bootstrap_options_are_checked(void **state) {
  (void)state;
  const size_t size = sizeof(sable_bootstrap_options);
  const struct {
    sable_bootstrap_options options;
    const char *cause;
  } cases[] = {
      {{.struct_size = 0}, "struct_size"},
      {{.struct_size = size, .input_bits = 48}, "48 bits"},
      {{.struct_size = size, .centred = true}, "group size of 1"},
      {{.struct_size = size, .method = (sable_bootstrap_method)3}, "method is 3"},
      {{.struct_size = size, .interleave_log = 9}, "interleave_log is 9"},
      {{.struct_size = size, .sample_count = 257}, "count is 257"},
      {{.struct_size = size, .sample_count = 3, .sample_stride = 128}, "end at 256"},
      {{.struct_size = size, .sample_count = 4}, "out"},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_bad(sable_torus_bootstrap(test_stream, part(0), part(1), bootstrap_key, part(2), 1, none,
                                     &cases[i].options, 1),
               cases[i].cause);
}

static void packing_keys_serve_their_own_calls(void **state) {
  (void)state;
  sable_stream *on = test_stream;
  assert_bad(sable_torus_pack(on, part(0), part(1), functional_key, 1, 1),
             "for sable_torus_functional_keyswitch");
  assert_bad(sable_torus_functional_keyswitch(on, part(0), part(1), public_key, 1),
             "for sable_torus_pack");
  assert_bad(sable_torus_functional_keyswitch_all(on, part(0), part(1), public_key, 1),
             "for sable_torus_pack");
  assert_bad(sable_torus_pack(on, part(0), part(1), public_key, 0, 1), "group_size is 0");
  assert_bad(sable_torus_pack(on, part(0), part(1), public_key, SIZE + 1, 1), "group_size is 257");
}

static void packing_shapes_are_checked(void **state) {
  (void)state;
  const size_t size = sizeof(sable_packing_shape);
  const struct {
    sable_packing_shape shape;
    const char *cause;
  } cases[] = {
      {{0, lwe, glwe, {4, 1}, 0, false}, "struct_size"},
      {{size, {64, 0}, glwe, {4, 1}, 0, false}, "packing input: dimension is 0"},
      {{size, lwe, {64, 5, SIZE}, {4, 1}, 0, false}, "packing output: glwe_dimension is 5"},
      {{size, {32, 7}, glwe, {4, 1}, 0, false}, "wider than the input"},
      {{size, lwe, {32, 1, SIZE}, {16, 2}, 0, false}, "16 * 2"},
      {{size, lwe, glwe, {4, 1}, 257, false}, "function_count is 257"},
      {{size, lwe, glwe, {4, 1}, 1, false}, "has 14336 bytes, but its shape takes 16384"},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    sable_packing_key *key = public_key;
    assert_bad(sable_packing_key_create(test_stream, &key, &cases[i].shape, &seed, words,
                                        sizeof(uint64_t[7][SIZE])),
               cases[i].cause);
    assert_null(key);
  }
}

static void selections_are_checked(void **state) {
  (void)state;
  sable_stream *on = test_stream;
  const size_t size = sizeof(sable_selection_shape);
  const struct {
    sable_selection_shape shape;
    const char *cause;
  } cases[] = {
      {{0, ggsw, 1, 0, 1, 1}, "struct_size"},
      {{size, {glwe, {8, 8}}, 1, 0, 1, 1}, "8 * 8"},
      {{size, ggsw, 9, 0, 1, 1}, "rotation_bits is 9"},
      {{size, ggsw, 8, 17, 1, 1}, "tree_bits is 17"},
      {{size, ggsw, 0, 0, 1, 1}, "both 0"},
      {{size, ggsw, 1, 0, 0, 1}, "table_count is 0"},
      {{size, ggsw, 6, 0, 1, 5}, "sample_count is 5; it must be from 1 to 4"},
      {{size, ggsw, 1, 0, 1, 4}, "out"},
      {{size, ggsw, 1, 1, 1, 1}, "selectors"},
      {{size, ggsw, 0, 1, 3, 1}, "tables"},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_bad(sable_torus_vertical_packing(on, part(0), part(1), part(2), &cases[i].shape, 1),
               cases[i].cause);
  const sable_selection_shape shape = {size, ggsw, 1, 0, 3, 1};
  assert_ok(sable_torus_vertical_packing(on, none, none, none, &shape, 0));
  assert_ok(sable_torus_vertical_packing(on, part(0), part(1), part(2), &shape, 1));
  assert_bad(sable_torus_vertical_packing(on, part(0), part(1), part(2), &shape, SIZE_MAX / 3 + 1),
             "count is too large");
  assert_bad(sable_torus_cmux_tree(on, part(0), part(1), part(2), &shape, 1), "tree_bits is 0");
  assert_bad(sable_torus_rotate_and_extract(on, part(0), part(1), part(2), &shape, 1), "in");
  assert_bad(sable_torus_cmux_tree(on, part(0), part(1), part(2), NULL, 1), "shape is NULL");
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
  assert_bad(sable_torus_keyswitch(other, part(0), part(1), keyswitch_key, 1),
             "create the key there");
  assert_bad(
      sable_torus_bootstrap(other, part(0), part(1), bootstrap_key, part(2), 1, none, NULL, 1),
      "create the key there");
  assert_bad(sable_torus_pack(other, part(0), part(1), public_key, 1, 1), "create the key there");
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
      cmocka_unit_test(bootstrap_options_are_checked),
      cmocka_unit_test(packing_keys_serve_their_own_calls),
      cmocka_unit_test(packing_shapes_are_checked),
      cmocka_unit_test(selections_are_checked),
      cmocka_unit_test(keyswitch_shapes_are_checked),
      cmocka_unit_test(bootstrap_shapes_are_checked),
      cmocka_unit_test(a_key_too_large_for_the_device_is_refused),
      cmocka_unit_test(a_key_stays_on_its_device),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
