/* The evaluator bootstraps when levels run out, and only then. */
#include "rig.h"

static double complex values[SMALL_SLOTS];

static void twenty_rounds_keep_15_bits(void **state) {
  (void)state;
  open_small_keys(13, 0);
  open_evaluator((sable_ckks_evaluator_options){0});
  check_rounds(20);
}

static void every_kind_of_product_goes_on(void **state) {
  (void)state;
  enum { SIDE = 2 };
  const sable_ckks_matrix_shape shape = {sizeof shape, .row_count = SIDE, .column_count = SIDE};
  sable_ckks_matrix_plan plan = {.struct_size = sizeof plan};
  assert_ok(sable_ckks_matrix_plan_of(&plan, &shape));
  open_keys((sable_ckks_bootstrap_needs){.depth = 1,
                                         .polynomial_size = SMALL_SIZE,
                                         .allow_insecure = true},
            SIDE, (sable_rlwe_key_options){.steps = plan.steps, .step_count = plan.step_count});
  open_evaluator((sable_ckks_evaluator_options){.slot_count = SIDE});
  const sable_ckks_encoding pair = {.slot_count = SIDE};

  const sable_vectors *x = encrypt_values((double complex[]){0.5, -0.9}, SIDE, pair);
  x = APPLY(sable_ckks_evaluator_multiply_clear, evaluator, x, 0.5, 0);
  x = APPLY(sable_ckks_evaluator_multiply_clear, evaluator, x, 2, 0);
  assert_int_equal(evaluator_info().bootstrap_count, 0);
  x = APPLY(sable_ckks_evaluator_multiply, evaluator, x, x);
  assert_int_equal(evaluator_info().bootstrap_count, 1);
  x = APPLY(sable_ckks_evaluator_multiply_plain, evaluator, x,
            encode_values((double complex[]){-1, I}, SIDE, pair));

  sable_ckks_matrix *matrix = NULL;
  assert_ok(sable_ckks_matrix_encode(test_stream, &matrix, rig.context, &shape,
                                     (double[]){0, 1, 0.5, 0.5}, evaluator_info().top_level, NULL));
  x = APPLY(sable_ckks_evaluator_multiply_matrix, evaluator, matrix, x);
  sable_ckks_matrix_free(matrix);
  assert_int_equal(evaluator_info().bootstrap_count, 3);
  assert_int_equal(info_of(x).level, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL);
  assert_true(checked_error(x, (double complex[]){0.81 * I, -0.125 + 0.405 * I}, SIDE) < 0x1p-20);
}

/* A scale that left its level's own would drift further with each square. */
static void random_programs_keep_their_values_and_scales(void **state) {
  (void)state;
  open_small_keys(4, 2);
  open_evaluator((sable_ckks_evaluator_options){.slot_count = 2, .range = 1.5});
  sable_ckks_settings settings = {.struct_size = sizeof settings};
  assert_ok(sable_ckks_settings_of(&settings, &rig.params));
  const sable_ckks_approximation interval = {sizeof interval, -2.5, 2.5, .degree = 5};
  sable_ckks_function *sigmoid = NULL;
  assert_ok(sable_ckks_function_create(&sigmoid, SABLE_CKKS_SIGMOID, &interval));
  double clear = 0.5;
  const sable_vectors *x = encrypt_number(clear, DEFAULTS);
  for (int step = 0; step < 40; step++) {
    const double choice = random_real();
    const double factor = random_real();
    if (choice < -0.5)
      x = APPLY(sable_ckks_evaluator_multiply, evaluator, x, encrypt_number(factor, DEFAULTS));
    else if (choice < 0)
      x = APPLY(sable_ckks_evaluator_multiply_clear, evaluator, x, factor, 0);
    else if (choice < 0.5)
      x = APPLY(
          sable_ckks_evaluator_multiply_plain, evaluator, x,
          encode_values(&(double complex){factor}, 1, (sable_ckks_encoding){.slot_count = 1}));
    else
      x = APPLY(sable_ckks_evaluator_apply, evaluator, sigmoid, x);
    if (choice < 0.5)
      clear *= factor;
    else
      assert_ok(sable_ckks_function_values(&clear, sigmoid, &clear, 1));
    assert_value(x, clear, 0x1p-19);
    assert_true(info_of(x).level >= SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL);
    assert_true(bounds_of(x).scale == settings.scales[info_of(x).level]);
  }
  sable_ckks_function_free(sigmoid);
  assert_true(evaluator_info().bootstrap_count >= 9);
}

static void reserving_bootstraps_only_if_needed(void **state) {
  (void)state;
  open_small_keys(3, 2);
  open_evaluator((sable_ckks_evaluator_options){.slot_count = 2});
  const sable_vectors *x = encrypt_number(0.25, (sable_ckks_encoding){.levels_down = 1});
  assert_int_equal(info_of(APPLY(sable_ckks_evaluator_reserve, evaluator, x, 2)).level, 5);
  x = APPLY(sable_ckks_evaluator_reserve, evaluator, x, 3);
  assert_int_equal(info_of(x).level, 6);
  assert_value(x, 0.25, 0x1p-21);
}

/* The values of x = x^2 - 1/2 settle, while the worst case of their errors doubles each time. */
static sable_status iterate(sable_vectors **x, double *clear, int count) {
  for (int i = 0; i < count; i++) {
    *clear = *clear * *clear - 0.5;
    sable_vectors **square = new_vectors();
    const sable_status status =
        sable_ckks_evaluator_multiply(test_stream, square, evaluator, *x, *x);
    if (status != SABLE_OK)
      return status;
    *x = APPLY(sable_ckks_assume_magnitude, APPLY(sable_ckks_add_clear, *square, -0.5, 0), 1);
  }
  return SABLE_OK;
}

static void restarted_bounds_let_an_iteration_go_on(void **state) {
  (void)state;
  open_small_keys(8, 2);
  open_evaluator((sable_ckks_evaluator_options){.slot_count = 2});
  double clear = 0.3;
  sable_vectors *x = encrypt_number(clear, DEFAULTS);
  assert_refused(iterate(&x, &clear, 40), SABLE_ERROR_NOISE, "noise may reach");

  open_evaluator((sable_ckks_evaluator_options){.slot_count = 2, .restart_bounds = true});
  x = encrypt_number(clear = 0.3, DEFAULTS);
  assert_ok(iterate(&x, &clear, 40));
  assert_value(x, clear, 0x1p-19);
}

static void deep_functions_bootstrap_on_the_way(void **state) {
  (void)state;
  const sable_ckks_approximation wanted = {sizeof wanted, -20, 20, .precision_bits = 12};
  sable_ckks_function *relu = NULL;
  sable_ckks_function_info info = {.struct_size = sizeof info};
  assert_ok(sable_ckks_function_create(&relu, SABLE_CKKS_RELU, &wanted));
  assert_ok(sable_ckks_function_describe(&info, relu));
  assert_true(info.depth > info.stage_depth);
  open_small_keys(info.stage_depth, 0);
  open_evaluator((sable_ckks_evaluator_options){0});

  for (size_t i = 0; i < SMALL_SLOTS; i++)
    values[i] = (i % 2 ? 1 : -1) * (5.5 + 4.5 * random_real());
  const sable_vectors *x =
      encrypt_values(values, SMALL_SLOTS, (sable_ckks_encoding){.magnitude = 10});
  const sable_vectors *minus_x = APPLY(sable_vectors_negate, x);
  const sable_vectors *positive = APPLY(sable_ckks_evaluator_apply, evaluator, relu, x);
  assert_true(evaluator_info().bootstrap_count > 0);
  const sable_vectors *larger = APPLY(sable_ckks_evaluator_max, evaluator, relu, x, minus_x);
  sable_ckks_function_free(relu);
  assert_true(info_of(positive).level >= SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL);

  for (size_t i = 0; i < SMALL_SLOTS; i++)
    values[i] = cabs(values[i]);
  assert_true(checked_error(larger, values, SMALL_SLOTS) < 0x1p-11);
  for (size_t i = 0; i < SMALL_SLOTS; i += 2)
    values[i] = 0;
  assert_true(checked_error(positive, values, SMALL_SLOTS) < 0x1p-11);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(twenty_rounds_keep_15_bits),
      cmocka_unit_test(every_kind_of_product_goes_on),
      cmocka_unit_test(random_programs_keep_their_values_and_scales),
      cmocka_unit_test(reserving_bootstraps_only_if_needed),
      cmocka_unit_test(restarted_bounds_let_an_iteration_go_on),
      cmocka_unit_test(deep_functions_bootstrap_on_the_way),
  };
  return cmocka_run_group_tests(tests, NULL, close_all);
}
