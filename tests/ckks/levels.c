/* Levels, scales and the bounds on magnitudes: what is kept right, and what is refused. */
#include "reals.h"
#include "rlwe/array.h"

static void long_chains_keep_negative_values(void **state) {
  (void)state;
  const sable_rlwe_key_options nothing = {sizeof nothing, .no_relinearization = true};
  rig_open(
      (sable_ckks_needs){
          .depth = 42, .scale_bits = 40, .polynomial_size = SMALL_SIZE, .allow_insecure = true},
      &nothing);
  assert_true(rig.params.levels[42].prime_count > 50);
  const sable_vectors *negative = encrypt_number(-0.75 - 0.5 * I, DEFAULTS);
  assert_value(negative, -0.75 - 0.5 * I, 1e-9);
  assert_value(APPLY(sable_vectors_drop_to_level, negative, 0), -0.75 - 0.5 * I, 1e-8);
  const sable_ckks_encoding huge = {.magnitude = 1e290};
  assert_value(encrypt_number(-1e290, huge), -1e290, 1e276);
}

static void levels_and_scales_are_aligned(void **state) {
  (void)state;
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits += 32) {
    sable_ckks_needs needs = USUAL;
    needs.word_bits = word_bits;
    rig_open_small(needs);
    const sable_vectors *x = encrypt_number(0.9, DEFAULTS);
    const sable_vectors *cube =
        APPLY(sable_vectors_multiply, rig.server, APPLY(sable_vectors_square, rig.server, x), x);
    const double scales[] = {0, 0x1p40, 0x1.001p40, 3e13};
    for (uint32_t levels_down = 0; levels_down < 3; levels_down++)
      for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        const sable_ckks_encoding encoding = {.levels_down = levels_down, .scale = scales[i]};
        const sable_vectors *y = encrypt_number(-0.5, encoding);
        assert_value(APPLY(sable_vectors_add, cube, y), 0.229, 1e-8);
        assert_value(APPLY(sable_vectors_subtract, y, cube), -1.229, 1e-8);
        assert_value(APPLY(sable_vectors_add_plain, cube,
                           encode_values(&(double complex){-0.5}, 1, encoding)),
                     0.229, 1e-7);
      }
    const sable_vectors *odd =
        encrypt_number(1, (sable_ckks_encoding){.levels_down = 3, .scale = 0x1.001p40});
    assert_refused(sable_vectors_add(test_stream, new_vectors(), odd,
                                     APPLY(sable_vectors_drop_to_level, x, 0)),
                   SABLE_ERROR_NOISE, "align the scales");
  }
}

static void one_product_too_many_names_the_depth(void **state) {
  (void)state;
  rig_open_small(USUAL);
  const sable_vectors *x = encrypt_number(0.9, DEFAULTS);
  assert_refused(sable_vectors_rescale(test_stream, new_vectors(), x), SABLE_ERROR_NOISE,
                 "only after a product");
  for (int i = 0; i < 3; i++)
    x = APPLY(sable_vectors_square, rig.server, x);
  assert_value(x, pow(0.9, 8), 1e-7);
  const sable_plaintexts *plain = encode_values(&(double complex){1}, 1, DEFAULTS);
  const char *words = "needs depth 4";
  assert_refused(sable_vectors_square(test_stream, new_vectors(), rig.server, x), SABLE_ERROR_NOISE,
                 words);
  assert_refused(sable_vectors_multiply_raw(test_stream, new_vectors(), x, x), SABLE_ERROR_NOISE,
                 words);
  assert_refused(sable_vectors_multiply_plain(test_stream, new_vectors(), x, plain),
                 SABLE_ERROR_NOISE, words);
  assert_refused(sable_ckks_multiply_clear(test_stream, new_vectors(), x, 0.5, 0),
                 SABLE_ERROR_NOISE, words);
  assert_refused(sable_vectors_rescale(test_stream, new_vectors(), x), SABLE_ERROR_NOISE, words);
  assert_value(APPLY(sable_ckks_multiply_clear, x, -2, 0), -2 * pow(0.9, 8), 1e-7);
}

static void bounds_come_from_declarations_and_never_from_values(void **state) {
  (void)state;
  rig_open_small(USUAL);
  const sable_ckks_encoding encoding = {.magnitude = 50};
  const sable_ckks_bounds small = bounds_of(encrypt_number(1e-3, encoding));
  const sable_ckks_bounds large = bounds_of(encrypt_number(50, encoding));
  assert_memory_equal(&small, &large, sizeof small);
}

static void overflow_is_refused_and_a_false_promise_is_noticed(void **state) {
  (void)state;
  rig_open_small(USUAL);
  const sable_ckks_encoding encoding = {.magnitude = 1e4, .levels_down = 2};
  const sable_vectors *small = encrypt_number(3, encoding);
  assert_refused(sable_vectors_square(test_stream, new_vectors(), rig.server, small),
                 SABLE_ERROR_NOISE, "sable_ckks_assume_magnitude");
  assert_value(
      APPLY(sable_vectors_square, rig.server, APPLY(sable_ckks_assume_magnitude, small, 3)), 9,
      1e-7);

  double complex values[SMALL_SLOTS];
  random_slots(values, SMALL_SLOTS);
  for (size_t i = 0; i < SMALL_SLOTS; i++)
    values[i] *= 1e4;
  const sable_vectors *lied =
      APPLY(sable_ckks_assume_magnitude, encrypt_values(values, SMALL_SLOTS, encoding), 3);
  double value = 1;
  assert_refused(decrypt_reals(&value, 1, APPLY(sable_vectors_square, rig.server, lied), NULL),
                 SABLE_ERROR_NOISE, "promise");
  assert_true(value == 0);
}

static void impossible_bounds_in_a_file_are_refused(void **state) {
  (void)state;
  rig_open_small(USUAL);
  sable_vectors *x = encrypt_number(1, DEFAULTS);
  const sbl_rlwe_state right = x->array.shape.state;
  const double wrong[SBL_RLWE_STATE_FIELDS] = {0, 3, -1, 0.5, 1e300, -1, 1, 1};
  for (size_t field = 0; field < SBL_RLWE_STATE_FIELDS; field++) {
    x->array.shape.state = right;
    x->array.shape.state.fields[field] = wrong[field];
    assert_ok(sable_vectors_save(test_stream, x, test_path("vectors")));
    assert_refused(sable_vectors_load(test_stream, new_vectors(), test_path("vectors")),
                   SABLE_ERROR_FORMAT, "vectors");
  }
}

/* Without the promise, the bound on Newton's iteration for 1 / a would be squared each time. */
static void a_promise_in_the_parameters_keeps_bounds_small(void **state) {
  (void)state;
  rig_open_small((sable_ckks_needs){
      .depth = 10, .scale_bits = 50, .result_magnitude = 2, .stays_small = true});
  const sable_vectors *minus_a = encrypt_number(-0.6, DEFAULTS);
  const sable_vectors *x = encrypt_number(1, DEFAULTS);
  for (int i = 0; i < 5; i++) {
    const sable_vectors *product = APPLY(sable_vectors_multiply, rig.server, minus_a, x);
    x = APPLY(sable_vectors_multiply, rig.server, x, APPLY(sable_vectors_add_clear, product, 2));
  }
  assert_true(bounds_of(x).magnitude == 2);
  assert_value(x, (1 - pow(0.4, 32)) / 0.6, 1e-9);
  assert_refused(try_encoding(&(double){3}, 1, (sable_ckks_encoding){.magnitude = 5}),
                 SABLE_ERROR_DATA, "slot 0");
}

/* Two primes a level above one, as for bootstrapping; and SEAL's order of slots. */
static void levels_set_by_hand_may_differ_in_scale(void **state) {
  (void)state;
  for (uint32_t generator = 3; generator <= 5; generator += 2) {
    sable_rlwe_params params = {.struct_size = sizeof params,
                                .polynomial_size = SMALL_SIZE,
                                .word_bits = 32,
                                .slot_generator = generator,
                                .modulus_count = 8,
                                .level_count = 5,
                                .levels = {{0, 2}, {0, 3}, {0, 4}, {0, 6}, {0, 8}},
                                .allow_insecure = true};
    const sable_ckks_settings settings = {sizeof settings, .magnitude = 1,
                                          .scales = {0x1p30, [3] = 0x1p60}};
    assert_ok(sable_ring_find_primes(params.primes, 8, SMALL_SIZE, 1 << 30));
    assert_ok(sable_ckks_params_complete(&params, &settings));
    assert_ok(sable_rlwe_choose_special_primes(&params));
    rig_open_params(&params, NULL);
    const double complex values[] = {0.5, 0.25 * I, -1, 0.75};
    const sable_vectors *x = encrypt_values(values, 4, (sable_ckks_encoding){.slot_count = 4});
    const sable_vectors *square = APPLY(sable_vectors_square, rig.server, x);
    assert_value(square, 0.25, 1e-13);
    const sable_vectors *low = APPLY(sable_ckks_multiply_clear, square, 0, 0.5);
    assert_true(fabs(log2(bounds_of(low).scale) - 30) < 0.01);
    const sable_vectors *sum =
        APPLY(sable_vectors_add, APPLY(sable_vectors_multiply, rig.server, low, x), x);
    double complex expected[4];
    for (size_t i = 0; i < 4; i++)
      expected[i] = (0.5 * I * values[i] * values[i] * values[i] + values[i] + I) * I;
    const sable_vectors *result =
        APPLY(sable_ckks_multiply_clear, APPLY(sable_ckks_add_clear, sum, 0, 1), 0, 1);
    assert_true(checked_error(result, expected, 4) < 1e-5);
  }
}

static void a_refused_sum_of_slots_names_the_room_that_is_enough(void **state) {
  (void)state;
  rig_open_small((sable_ckks_needs){.depth = 1, .scale_bits = 40, .result_magnitude = 1});
  const sable_vectors *x = encrypt_reals(&(double){0.5}, 1, NULL);
  assert_refused(sable_vectors_inner_product(test_stream, new_vectors(), rig.server, x, x),
                 SABLE_ERROR_NOISE, "may reach 512,");
  rig_open_small((sable_ckks_needs){.depth = 1, .scale_bits = 40, .result_magnitude = 512});
  x = encrypt_reals(&(double){0.5}, 1, NULL);
  assert_value(APPLY(sable_vectors_inner_product, rig.server, x, x), 0.25, 1e-6);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(long_chains_keep_negative_values),
      cmocka_unit_test(levels_and_scales_are_aligned),
      cmocka_unit_test(one_product_too_many_names_the_depth),
      cmocka_unit_test(bounds_come_from_declarations_and_never_from_values),
      cmocka_unit_test(overflow_is_refused_and_a_false_promise_is_noticed),
      cmocka_unit_test(impossible_bounds_in_a_file_are_refused),
      cmocka_unit_test(a_promise_in_the_parameters_keeps_bounds_small),
      cmocka_unit_test(levels_set_by_hand_may_differ_in_scale),
      cmocka_unit_test(a_refused_sum_of_slots_names_the_room_that_is_enough),
  };
  return cmocka_run_group_tests(tests, NULL, rig_close);
}
