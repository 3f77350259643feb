/* Inputs at the edges: each gives the right value, or an error that names the cause. */
#include <string.h>

#include "reals.h"

static void huge_values_and_scales_make_the_round_trip(void **state) {
  (void)state;
  rig_open_small((sable_ckks_needs){.depth = 7, .scale_bits = 40, .result_magnitude = 0x1p18});
  assert_value(encrypt_number(1e25, (sable_ckks_encoding){.magnitude = 1e25}), 1e25, 1e11);
  const sable_vectors *fine = encrypt_number(1, (sable_ckks_encoding){.scale = 0x1p140});
  assert_value(fine, 1, 1e-15);
  assert_value(APPLY(sable_vectors_add, fine, encrypt_number(-0.25, DEFAULTS)), 0.75, 1e-8);
  assert_value(APPLY(sable_vectors_square, rig.server, fine), 1, 1e-14);
  assert_value(APPLY(sable_ckks_multiply_clear, fine, 0.3, 0), 0.3, 1e-11);
  for (uint32_t level = 0; level < 7; level++)
    assert_value(APPLY(sable_vectors_drop_to_level, fine, level), 1, 1e-7);
}

static void bad_values_are_named_by_their_slot(void **state) {
  (void)state;
  rig_open_small(USUAL);
  double values[40] = {0};
  const double bad[] = {NAN, INFINITY, -INFINITY, -1.001};
  for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
    values[37] = bad[i];
    assert_refused(try_encoding(values, 40, DEFAULTS), SABLE_ERROR_DATA, "slot 37");
    assert_refused(try_encoding(values, 20, (sable_ckks_encoding){.packing = SABLE_CKKS_COMPLEX}),
                   SABLE_ERROR_DATA, "slot 18");
  }
  values[37] = 1e60;
  const sable_ckks_encoding too_large = {.magnitude = 1e61};
  assert_refused(try_encoding(values, 40, too_large), SABLE_ERROR_DATA, "slot 37");
  assert_refused(try_encoding(values, 30, too_large), SABLE_ERROR_NOISE, "holds only");
  const sable_vectors *half = encrypt_number(0.5, DEFAULTS);
  assert_refused(sable_ckks_add_clear(test_stream, new_vectors(), half, NAN, 0), SABLE_ERROR_DATA,
                 "finite");
  assert_refused(sable_ckks_multiply_clear(test_stream, new_vectors(), half, 1, INFINITY),
                 SABLE_ERROR_DATA, "finite");
}

static void the_unit_circle_has_magnitude_1(void **state) {
  (void)state;
  rig_open_small(USUAL);
  double complex points[SMALL_SLOTS];
  for (size_t i = 0; i < SMALL_SLOTS; i++)
    points[i] = cexp(I * (double)i);
  checked_error(encrypt_values(points, SMALL_SLOTS, DEFAULTS), points, SMALL_SLOTS);
}

static void bad_encodings_are_refused(void **state) {
  (void)state;
  rig_open_small(USUAL);
  double values[SMALL_SIZE] = {0};
  const struct {
    sable_ckks_encoding encoding;
    const char *words;
  } cases[] = {{{.slot_count = 3}, "power of two"},
               {{.slot_count = SMALL_SIZE}, "up to 512"},
               {{.slot_count = 4, .values_per_vector = 5}, "holds 4"},
               {{.levels_down = 4}, "top level is 3"},
               {{.scale = -1}, "scale"},
               {{.magnitude = NAN}, "magnitude"},
               {{.packing = 7}, "packing"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_refused(try_encoding(values, 1, cases[i].encoding), SABLE_ERROR_ARGUMENT,
                   cases[i].words);
  assert_refused(try_encoding(values, 1, (sable_ckks_encoding){.scale = 2}), SABLE_ERROR_NOISE,
                 "noise");
  assert_refused(try_encoding(NULL, 1, DEFAULTS), SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(decrypt_reals(values, SMALL_SLOTS + 1, encrypt_reals(values, 1, NULL), NULL),
                 SABLE_ERROR_ARGUMENT, "hold 512");
  assert_ok(decrypt_reals(
      NULL, 0, APPLY(sable_vectors_square, rig.server, encrypt_reals(NULL, 0, NULL)), NULL));
}

static void a_missing_output_is_refused(void **state) {
  (void)state;
  rig_open_small(USUAL);
  const sable_vectors *x = encrypt_number(0.5, DEFAULTS);
  assert_refused(sable_ckks_add_clear(test_stream, NULL, x, 1, 0), SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(sable_ckks_multiply_clear(test_stream, NULL, x, 1, 0), SABLE_ERROR_ARGUMENT,
                 "NULL");
  assert_refused(sable_ckks_assume_magnitude(test_stream, NULL, x, 1), SABLE_ERROR_ARGUMENT,
                 "NULL");
  assert_refused(sable_ckks_decrypt_for_sharing(test_stream, NULL, rig.secret, x, 0, NULL),
                 SABLE_ERROR_ARGUMENT, "NULL");
}

static void a_key_is_named_by_its_parameters(void **state) {
  (void)state;
  rig_open_small(USUAL);
  sable_key_info info = {.struct_size = sizeof info};
  assert_ok(sable_secret_key_describe(&info, rig.secret));
  assert_string_equal(info.params_name, "N=1024 depth=3 scale=2^40");
}

/* What a double would lose shows once the large part is taken away again. */
static void integer_constants_are_exact(void **state) {
  (void)state;
  const int64_t constants[] = {-(INT64_C(1) << 31) - 7, (INT64_C(1) << 53) + 1, INT64_MAX,
                               INT64_MIN + 1, -(INT64_C(1) << 61) - 3};
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits += 32) {
    rig_open_small((sable_ckks_needs){
        .depth = 1, .scale_bits = 40, .result_magnitude = 1e21, .word_bits = word_bits});
    const sable_vectors *half = encrypt_number(0.5, DEFAULTS);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
      const int64_t value = constants[i];
      const sable_vectors *sum = APPLY(sable_vectors_add_clear, half, value);
      assert_value(sum, 0.5 + (double)value, 1e-14 * fabs((double)value));
      assert_value(APPLY(sable_vectors_subtract_clear, sum, value - 1), 1.5, 1e-8);
      const sable_vectors *product = APPLY(sable_vectors_multiply_clear, half, value);
      assert_int_equal(info_of(product).level, 1);
      assert_value(APPLY(sable_vectors_subtract, product,
                         APPLY(sable_vectors_multiply_clear, half, value - 1)),
                   0.5, 1e-8);
    }
    assert_value(APPLY(sable_vectors_subtract_clear, half, INT64_MIN), 0x1p63, 1e5);
    const sable_vectors *turned = APPLY(sable_ckks_multiply_clear, half, -3, 4);
    assert_int_equal(info_of(turned).level, 1);
    assert_value(turned, -1.5 + 2 * I, 1e-7);
  }
}

static void zeros_aliases_and_long_rotations_are_right(void **state) {
  (void)state;
  rig_open_small(USUAL);
  double complex values[2 * SMALL_SLOTS];
  random_slots(values, SMALL_SLOTS);
  memcpy(values + SMALL_SLOTS, values, sizeof values / 2);
  sable_vectors *x = encrypt_values(values, SMALL_SLOTS, DEFAULTS);
  assert_value(APPLY(sable_vectors_subtract, x, x), 0, 0);
  assert_value(APPLY(sable_ckks_multiply_clear, x, 0, 0), 0, 0);
  const sable_vectors *zero = APPLY(sable_vectors_multiply_clear, x, 0);
  assert_value(
      APPLY(sable_vectors_square, rig.server, APPLY(sable_vectors_rotate, rig.server, zero, 1)), 0,
      1e-7);
  assert_value(
      APPLY(sable_vectors_multiply_plain, x, encode_values(&(double complex){0}, 1, DEFAULTS)), 0,
      0);

  const int64_t steps[] = {0,         SMALL_SLOTS, SMALL_SLOTS + 3, -1, -5 * SMALL_SLOTS - 2,
                           INT64_MIN, INT64_MAX};
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
    assert_true(checked_error(APPLY(sable_vectors_rotate, rig.server, x, steps[i]),
                              values + (uint64_t)steps[i] % SMALL_SLOTS, SMALL_SLOTS) < 1e-6);

  assert_ok(sable_vectors_multiply(test_stream, &x, rig.server, x, x));
  *new_vectors() = x;
  assert_ok(sable_ckks_add_clear(test_stream, &x, x, 1, -1));
  *new_vectors() = x;
  assert_value(x, values[0] * values[0] + 1 - I, 1e-7);
}

static void short_vectors_are_padded_and_few_slots_repeat(void **state) {
  (void)state;
  rig_open_small(USUAL);
  const double values[] = {0.1, 0.2, 0.3, 0.4, 0.5};
  const sable_ckks_encoding triples = {sizeof triples, .slot_count = 4, .values_per_vector = 3};
  const sable_vectors *x = encrypt_reals(values, 5, &triples);
  assert_int_equal(info_of(x).count, 2);
  checked_error(APPLY(sable_vectors_rotate, rig.server, x, 6),
                (double complex[]){0.3, 0, 0.1, 0.2, 0, 0, 0.4, 0.5}, 8);
  const sable_vectors *sums = APPLY(sable_vectors_sum_slots, rig.server, x);
  checked_error(sums, (double complex[]){0.6, 0.6, 0.6, 0.6, 0.9}, 5);
  double decoded[2];
  assert_ok(decrypt_reals(decoded, 2, sums,
                          &(sable_ckks_encoding){sizeof triples, .values_per_vector = 1}));
  assert_true(fabs(decoded[0] - 0.6) < 1e-7 && fabs(decoded[1] - 0.9) < 1e-7);

  const sable_vectors *pair =
      encrypt_reals(values, 2, &(sable_ckks_encoding){sizeof triples, .slot_count = 2});
  const sable_vectors *sum = APPLY(sable_vectors_add, pair, x);
  assert_int_equal(info_of(sum).slot_count, 4);
  checked_error(sum, (double complex[]){0.2, 0.4, 0.4, 0.2, 0.5, 0.7, 0.1, 0.2}, 8);
}

static void coefficients_multiply_as_polynomials(void **state) {
  (void)state;
  rig_open_small(USUAL);
  const sable_ckks_encoding encoding = {sizeof encoding, SABLE_CKKS_COEFFICIENTS, .levels_down = 1};
  double left[SMALL_SIZE];
  double right[SMALL_SIZE];
  double expected[SMALL_SIZE] = {0.25};
  for (size_t i = 0; i < SMALL_SIZE; i++) {
    left[i] = random_real();
    right[i] = random_real();
  }
  for (size_t i = 0; i < SMALL_SIZE; i++)
    for (size_t j = 0; j < SMALL_SIZE; j++)
      expected[(i + j) % SMALL_SIZE] += (i + j < SMALL_SIZE ? 1 : -1) * left[i] * right[j];
  const sable_vectors *x = encrypt_reals(left, SMALL_SIZE, &encoding);
  const sable_vectors *product =
      APPLY(sable_vectors_multiply, rig.server, x, encrypt_reals(right, SMALL_SIZE, &encoding));
  const sable_vectors *result = APPLY(sable_ckks_add_clear, product, 0.25, 0);
  double decoded[SMALL_SIZE];
  assert_ok(decrypt_reals(decoded, SMALL_SIZE, result, &encoding));
  for (size_t i = 0; i < SMALL_SIZE; i++)
    assert_true(fabs(decoded[i] - expected[i]) < fmin(1e-8, bounds_of(result).noise));

  assert_refused(decrypt_reals(decoded, 1, result, NULL), SABLE_ERROR_ARGUMENT,
                 "hold coefficients");
  assert_refused(sable_vectors_add(test_stream, new_vectors(), x, encrypt_number(1, DEFAULTS)),
                 SABLE_ERROR_ARGUMENT, "encode both alike");
  assert_refused(sable_ckks_add_clear(test_stream, new_vectors(), x, 0, 1), SABLE_ERROR_ARGUMENT,
                 "real");
}

static void one_slot_is_a_constant_under_either_generator(void **state) {
  (void)state;
  for (uint32_t generator = 3; generator <= 5; generator += 2) {
    rig_open_small(USUAL);
    sable_rlwe_params params = rig.params;
    params.slot_generator = generator;
    rig_open_params(&params, NULL);
    const sable_ckks_encoding one = {sizeof one, .slot_count = 1};
    const sable_vectors *half = encrypt_reals(&(double){0.5}, 1, &one);
    const sable_vectors *four =
        encrypt_values((double complex[]){0, I, 1, -I}, 4, (sable_ckks_encoding){.slot_count = 4});
    checked_error(APPLY(sable_vectors_add, half, four),
                  (double complex[]){0.5, 0.5 + I, 1.5, 0.5 - I}, 4);
    if (generator == 5) {
      checked_error(APPLY(sable_vectors_add, APPLY(sable_ckks_multiply_clear, half, 0, 2), four),
                    (double complex[]){I, 2 * I, 1 + I, 0}, 4);
      continue;
    }
    const char *words = "can only be real";
    assert_refused(
        try_encoding((double[]){0, 1}, 1,
                     (sable_ckks_encoding){.packing = SABLE_CKKS_COMPLEX, .slot_count = 1}),
        SABLE_ERROR_ARGUMENT, words);
    assert_refused(sable_ckks_add_clear(test_stream, new_vectors(), half, 0, 1),
                   SABLE_ERROR_ARGUMENT, words);
    assert_refused(sable_ckks_multiply_clear(test_stream, new_vectors(), half, 0, 1),
                   SABLE_ERROR_ARGUMENT, words);
  }
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(huge_values_and_scales_make_the_round_trip),
      cmocka_unit_test(bad_values_are_named_by_their_slot),
      cmocka_unit_test(the_unit_circle_has_magnitude_1),
      cmocka_unit_test(bad_encodings_are_refused),
      cmocka_unit_test(a_missing_output_is_refused),
      cmocka_unit_test(a_key_is_named_by_its_parameters),
      cmocka_unit_test(integer_constants_are_exact),
      cmocka_unit_test(zeros_aliases_and_long_rotations_are_right),
      cmocka_unit_test(short_vectors_are_padded_and_few_slots_repeat),
      cmocka_unit_test(coefficients_multiply_as_polynomials),
      cmocka_unit_test(one_slot_is_a_constant_under_either_generator),
  };
  return cmocka_run_group_tests(tests, NULL, rig_close);
}
