/* Functions on ciphertexts: every slot is within the tracked bound of the C library's value. */
#include "function_rig.h"

static double inputs[2 * SMALL_SLOTS];
static double expected[2 * SMALL_SLOTS];

/* Chains that trade primes, that drop two, and that drop one wide one. */
static const struct {
  uint32_t scale_bits;
  uint32_t word_bits;
} CHAINS[] = {{40, 32}, {56, 32}, {45, 64}};
enum { CHAIN_COUNT = sizeof CHAINS / sizeof *CHAINS };

static void open_chain(size_t chain, uint32_t depth) {
  rig_open_small((sable_ckks_needs){.depth = depth,
                                    .result_magnitude = 1 << 12,
                                    .scale_bits = CHAINS[chain].scale_bits,
                                    .word_bits = CHAINS[chain].word_bits});
}

static void assert_level(const sable_vectors *vectors, uint32_t level) {
  sable_ckks_settings settings = {.struct_size = sizeof settings};
  assert_ok(sable_ckks_settings_of(&settings, &rig.params));
  assert_int_equal(info_of(vectors).level, level);
  assert_true(bounds_of(vectors).scale == settings.scales[level]);
}

static void check_ready(sable_ckks_function_kind kind, const sable_ckks_approximation *interval) {
  const sable_ckks_function *function = ready_function(kind, interval);
  const sable_ckks_function_info info = function_info(function);
  random_inputs(inputs, SMALL_SLOTS, &info);
  const sable_vectors *x = encrypt_reals(inputs, SMALL_SLOTS, DEFAULTS);
  const sable_vectors *y = APPLY(sable_ckks_apply, rig.server, function, x);
  assert_level(y, info_of(x).level - info.depth);
  for (size_t i = 0; i < SMALL_SLOTS; i++)
    expected[i] = true_value(kind, inputs[i]);
  assert_true(real_error(y, expected, SMALL_SLOTS) <= info.error + 0x1p-18);

  /* Against the approximation itself, all that is left is noise. */
  assert_ok(sable_ckks_function_values(expected, function, inputs, SMALL_SLOTS));
  const double noise = real_error(y, expected, SMALL_SLOTS);
  print_message("kind %d: noise 2^%.1f, bound 2^%.1f\n", kind, log2(noise),
                log2(bounds_of(y).noise));
  assert_true(noise <= bounds_of(y).noise + 0x1p-34);
}

static void ready_functions_on_every_chain(void **state) {
  (void)state;
  for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
    open_chain(chain, 13);
    check_ready(SABLE_CKKS_SIGMOID, INTERVAL(-8, .high = 8));
    check_ready(SABLE_CKKS_EXP, INTERVAL(-4, .high = 2));
    check_ready(SABLE_CKKS_INVERSE, INTERVAL(1, .high = 100));
    check_ready(SABLE_CKKS_INVERSE, INTERVAL(-2, .high = -0.25));
    check_ready(SABLE_CKKS_SQRT, INTERVAL(0.01, .high = 1));
    check_ready(SABLE_CKKS_SIGN, INTERVAL(-1, .high = 1));
    check_ready(SABLE_CKKS_RELU, INTERVAL(-10, .high = 10));
  }
}

static void series_on_every_chain(void **state) {
  (void)state;
  static const uint32_t degrees[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 24, 31, 63};
  double coefficients[64];
  for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
    open_chain(chain, 6);
    for (size_t i = 0; i < sizeof degrees / sizeof *degrees; i++) {
      const size_t count = degrees[i] + 1;
      for (size_t k = 0; k < count; k++)
        coefficients[k] = k + 1 == count || test_random() % 4 != 0 ? random_real() : 0;
      sable_ckks_function **function = new_function();
      assert_ok(
          sable_ckks_function_chebyshev(function, coefficients, count, INTERVAL(-1, .high = 1)));
      const sable_ckks_function_info info = function_info(*function);
      random_inputs(inputs, 2 * SMALL_SLOTS, &info);
      for (size_t slot = 0; slot < 2 * SMALL_SLOTS; slot++)
        expected[slot] = series_value(coefficients, count, inputs[slot]);
      const sable_vectors *y = APPLY(sable_ckks_apply, rig.server, *function,
                                     encrypt_reals(inputs, 2 * SMALL_SLOTS, DEFAULTS));
      assert_level(y, 6 - info.depth);
      const double error = real_error(y, expected, 2 * SMALL_SLOTS);
      const sable_ckks_bounds bounds = bounds_of(y);
      assert_true(error < 0x1p-18);
      assert_true(info.degree == 0 || bounds.noise < 0x1p13 * error);
    }
  }
}

static void the_highest_degree(void **state) {
  (void)state;
  open_chain(1, 10);
  check_ready(SABLE_CKKS_SQRT, INTERVAL(0, .high = 1, .degree = SABLE_CKKS_MAX_DEGREE));
}

/* Flooding hides only what the noise bound covers, so that must hold at a large scale too. */
static void results_can_be_shared(void **state) {
  (void)state;
  const sable_ckks_function *function = ready_function(SABLE_CKKS_SIGMOID, INTERVAL(-4, .high = 4));
  const sable_ckks_function_info info = function_info(function);
  const sable_ckks_sharing sharing = {.struct_size = sizeof sharing};
  rig_open_small(
      (sable_ckks_needs){.depth = info.depth, .result_magnitude = 4, .sharing = &sharing});
  random_inputs(inputs, SMALL_SLOTS, &info);
  sable_vectors *y[2];
  for (size_t i = 0; i < 2; i++)
    y[i] =
        APPLY(sable_ckks_apply, rig.server, function, encrypt_reals(inputs, SMALL_SLOTS, DEFAULTS));

  /* Two runs differ by their noise alone. */
  sable_plaintexts **plain = new_plaintexts();
  assert_ok(sable_vectors_decrypt(test_stream, plain, rig.secret,
                                  APPLY(sable_vectors_subtract, y[0], y[1])));
  assert_ok(sable_ckks_decode(test_stream, expected, SMALL_SLOTS, *plain, NULL));
  for (size_t i = 0; i < SMALL_SLOTS; i++)
    assert_true(fabs(expected[i]) <= 2 * bounds_of(y[0]).noise);

  plain = new_plaintexts();
  assert_ok(sable_ckks_decrypt_for_sharing(test_stream, plain, rig.secret, y[0], 18, NULL));
  assert_ok(sable_ckks_decode(test_stream, expected, SMALL_SLOTS, *plain, NULL));
  for (size_t i = 0; i < SMALL_SLOTS; i++)
    assert_true(fabs(expected[i] - true_value(SABLE_CKKS_SIGMOID, inputs[i])) <=
                info.error + 0x1p-18);
}

static void the_maximum_is_bounded_in_the_gap_too(void **state) {
  (void)state;
  const sable_ckks_function *relu =
      ready_function(SABLE_CKKS_RELU, INTERVAL(-4, .high = 4, .gap = 0.25));
  const sable_ckks_function_info info = function_info(relu);
  open_chain(0, info.depth + 1);
  double *others = inputs + SMALL_SLOTS;
  for (size_t i = 0; i < SMALL_SLOTS; i++) {
    inputs[i] = 2 * random_real();
    /* The first half are outside the gap. */
    do
      others[i] = i % 8 == 7 && i >= SMALL_SLOTS / 2 ? inputs[i] : 2 * random_real();
    while (i < SMALL_SLOTS / 2 && fabs(others[i] - inputs[i]) < info.gap);
    expected[i] = fmax(inputs[i], others[i]);
  }
  const sable_vectors *left =
      encrypt_reals(inputs, SMALL_SLOTS, (sable_ckks_encoding){.levels_down = 1});
  const sable_vectors *right =
      encrypt_reals(others, SMALL_SLOTS, (sable_ckks_encoding){.magnitude = 2});
  const sable_vectors *larger = APPLY(sable_ckks_max, rig.server, relu, left, right);
  assert_level(larger, 0);
  assert_true(bounds_of(larger).magnitude == 2);
  assert_true(real_error(larger, expected, SMALL_SLOTS / 2) <= 0x1p-16);
  assert_true(real_error(larger, expected, SMALL_SLOTS) <= info.gap_error + 0x1p-20);
}

static void unused_slots_stay_within_the_bounds(void **state) {
  (void)state;
  const sable_ckks_function *inverse = ready_function(SABLE_CKKS_INVERSE, INTERVAL(2, .high = 50));
  open_chain(0, function_info(inverse).depth);
  for (size_t i = 0; i < SMALL_SLOTS; i++)
    inputs[i] = i < 3 ? 2 + 24.0 * (double)i : 0;
  assert_ok(sable_ckks_function_values(expected, inverse, inputs, SMALL_SLOTS));
  assert_true(expected[3] > 1);
  const sable_vectors *y =
      APPLY(sable_ckks_apply, rig.server, inverse, encrypt_reals(inputs, 3, DEFAULTS));
  assert_true(real_error(y, expected, SMALL_SLOTS) < 0x1p-20);
}

static void any_array_of_slots_will_do(void **state) {
  (void)state;
  const sable_ckks_function *function = ready_function(SABLE_CKKS_EXP, INTERVAL(-1, .high = 1));
  const sable_ckks_function *next = ready_function(SABLE_CKKS_SIGMOID, INTERVAL(0, .high = M_E));
  open_chain(0, 9);
  const sable_vectors *x = encrypt_number(0.75, DEFAULTS);
  const sable_vectors *three_parts =
      APPLY(sable_vectors_rescale, APPLY(sable_vectors_multiply_raw, x, x));
  const sable_vectors *y = APPLY(sable_ckks_apply, rig.server, function, three_parts);
  assert_value(y, exp(0.5625), 0x1p-16);
  assert_int_equal(info_of(y).slot_count, 2);
  assert_value(APPLY(sable_ckks_apply, rig.server, next, y), 1 / (1 + exp(-exp(0.5625))), 0x1p-15);

  for (int bits = 34; bits <= 46; bits += 4) {
    x = encrypt_number(-0.5, (sable_ckks_encoding){.scale = 1.3 * ldexp(1, bits)});
    assert_value(APPLY(sable_ckks_apply, rig.server, function, x), exp(-0.5), 0x1p-16);
  }
  const sable_vectors *none = APPLY(sable_vectors_slice, y, 0, 0);
  assert_int_equal(info_of(APPLY(sable_ckks_apply, rig.server, next, none)).count, 0);
}

#define assert_not_applied(function, in, status, words)                                            \
  assert_refused(sable_ckks_apply(test_stream, new_vectors(), rig.server, function, in), status,   \
                 words)

static void bad_operands_name_their_cause(void **state) {
  (void)state;
  const sable_ckks_function *function = ready_function(SABLE_CKKS_EXP, INTERVAL(-1, .high = 1));
  open_chain(0, 4);
  const sable_vectors *x = encrypt_number(0.5, DEFAULTS);
  assert_not_applied(NULL, x, SABLE_ERROR_ARGUMENT, "the function is NULL");
  assert_not_applied(function, NULL, SABLE_ERROR_ARGUMENT, "is NULL");
  assert_not_applied(function, APPLY(sable_vectors_drop_to_level, x, 1), SABLE_ERROR_NOISE,
                     "it needs depth 6, and the keys have depth 4");
  const sable_vectors *twice = APPLY(sable_vectors_add, x, x);
  assert_not_applied(function, twice, SABLE_ERROR_NOISE, "values may reach 2");
  assert_value(
      APPLY(sable_ckks_apply, rig.server, function, APPLY(sable_ckks_assume_magnitude, twice, 1)),
      M_E, 0x1p-16);
  assert_refused(sable_ckks_max(test_stream, new_vectors(), rig.server, function, x, x),
                 SABLE_ERROR_ARGUMENT, "SABLE_CKKS_RELU");

  const sable_ckks_function *sign = ready_function(SABLE_CKKS_SIGN, INTERVAL(-1, .high = 1));
  const sable_ckks_encoding coarse = {.scale = 0x1p19, .magnitude = 1};
  assert_not_applied(sign, encrypt_number(0.5, coarse), SABLE_ERROR_NOISE, "widen it by that much");
  assert_not_applied(sign, APPLY(sable_ckks_assume_magnitude, encrypt_number(0.5, coarse), 0.5),
                     SABLE_ERROR_NOISE, "or widen its gap");

  sable_plaintexts **plain = new_plaintexts();
  const sable_ckks_encoding packing = {sizeof packing, .packing = SABLE_CKKS_COEFFICIENTS};
  assert_ok(sable_ckks_encode(test_stream, plain, rig.context, (double[]){1}, 1, &packing));
  assert_not_applied(function, APPLY(sable_vectors_encrypt, rig.secret, *plain),
                     SABLE_ERROR_ARGUMENT, "needs slots");

  const sable_rlwe_params params = rig.params;
  rig_open_params(&params, &(sable_rlwe_key_options){sizeof(sable_rlwe_key_options),
                                                     .no_relinearization = true});
  assert_not_applied(function, encrypt_number(0.5, DEFAULTS), SABLE_ERROR_UNSUPPORTED,
                     "relinearization");
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(ready_functions_on_every_chain, functions_close),
      cmocka_unit_test_teardown(series_on_every_chain, functions_close),
      cmocka_unit_test_teardown(the_highest_degree, functions_close),
      cmocka_unit_test_teardown(results_can_be_shared, functions_close),
      cmocka_unit_test_teardown(the_maximum_is_bounded_in_the_gap_too, functions_close),
      cmocka_unit_test_teardown(unused_slots_stay_within_the_bounds, functions_close),
      cmocka_unit_test_teardown(any_array_of_slots_will_do, functions_close),
      cmocka_unit_test_teardown(bad_operands_name_their_cause, functions_close),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
