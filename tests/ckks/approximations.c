/* Functions in the clear, against the C library. */
#include "function_rig.h"

enum { POINTS = 4000 };

static double inputs[POINTS];
static double results[POINTS];

static sable_ckks_function_info check_ready(sable_ckks_function_kind kind,
                                            const sable_ckks_approximation *approximation) {
  const sable_ckks_function *function = ready_function(kind, approximation);
  const sable_ckks_function_info info = function_info(function);
  random_inputs(inputs, POINTS, &info);
  assert_ok(sable_ckks_function_values(results, function, inputs, POINTS));
  double worst = 0;
  for (size_t i = 0; i < POINTS; i++) {
    const double error = fabs(results[i] - true_value(kind, inputs[i]));
    if (!(error <= info.error && fabs(results[i]) <= info.magnitude + info.error))
      fail_msg("kind %d from %g to %g is off by %g at %g, and states %g", kind, info.low, info.high,
               error, inputs[i], info.error);
    worst = fmax(worst, error);
  }
  const uint32_t bits = approximation->precision_bits ? approximation->precision_bits : 16;
  assert_true(info.error <= ldexp(1, -(int)bits));
  assert_true(worst >= info.error / 4 || info.error < 0x1p-40);
  return info;
}

/* The rows of docs/models.md. */
static void ready_functions_keep_their_documented_cost(void **state) {
  (void)state;
  const struct {
    sable_ckks_function_kind kind;
    double low, high, gap;
    uint32_t depth, product_count;
  } rows[] = {
      {SABLE_CKKS_SIGMOID, -8, 8, 0, 6, 9},   {SABLE_CKKS_SIGMOID, -32, 32, 0, 8, 16},
      {SABLE_CKKS_EXP, -1, 1, 0, 3, 3},       {SABLE_CKKS_EXP, -16, 0, 0, 5, 6},
      {SABLE_CKKS_INVERSE, 1, 100, 0, 7, 10}, {SABLE_CKKS_INVERSE, 1, 10000, 0, 11, 18},
      {SABLE_CKKS_SQRT, 1, 100, 0, 7, 11},    {SABLE_CKKS_SQRT, 0.001, 1, 0, 8, 15},
      {SABLE_CKKS_SIGN, -1, 1, 0, 10, 20},    {SABLE_CKKS_SIGN, -1, 1, 0x1p-12, 17, 29},
      {SABLE_CKKS_RELU, -1, 1, 0, 11, 21},    {SABLE_CKKS_RELU, -16, 16, 0, 13, 18},
  };
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    const sable_ckks_function_info info =
        check_ready(rows[i].kind, INTERVAL(rows[i].low, .high = rows[i].high, .gap = rows[i].gap));
    print_message("kind %d from %g to %g: degree %u, depth %u (%u), %u products, error 2^%.1f, "
                  "%.2g in the gap, magnitude %.3g, slope %.3g, noise gain 2^%.1f\n",
                  rows[i].kind, info.low, info.high, info.degree, info.depth, info.stage_depth,
                  info.product_count, log2(info.error), info.gap_error, info.magnitude, info.slope,
                  log2(info.noise_gain));
    assert_int_equal(info.depth, rows[i].depth);
    assert_int_equal(info.product_count, rows[i].product_count);
  }
}

static void stated_errors_hold_at_any_precision(void **state) {
  (void)state;
  static const uint32_t precisions[] = {1, 7, 23, 32, 40};
  for (size_t i = 0; i < sizeof precisions / sizeof *precisions; i++) {
    const uint32_t bits = precisions[i];
    const double size = exp2(2 * random_real());
    (void)check_ready(SABLE_CKKS_SIGMOID, INTERVAL(-5 * size, .high = 3, .precision_bits = bits));
    (void)check_ready(SABLE_CKKS_EXP, INTERVAL(-size, .high = 2, .precision_bits = bits));
    (void)check_ready(SABLE_CKKS_SQRT,
                      INTERVAL(size / 50, .high = size, .precision_bits = bits, .no_zeros = true));
    (void)check_ready(SABLE_CKKS_INVERSE, INTERVAL(size, .high = 30, .precision_bits = bits));
    (void)check_ready(SABLE_CKKS_INVERSE, INTERVAL(-5, .high = -size, .precision_bits = bits));
    for (int gap_bits = 1; gap_bits <= 23; gap_bits += 11)
      (void)check_ready(
          i % 2 ? SABLE_CKKS_RELU : SABLE_CKKS_SIGN,
          INTERVAL(-size, .high = size, .precision_bits = bits, .gap = ldexp(size, -gap_bits)));
  }
}

static void errors_in_the_gap_are_as_stated(void **state) {
  (void)state;
  for (sable_ckks_function_kind kind = SABLE_CKKS_SIGN; kind <= SABLE_CKKS_RELU; kind++) {
    const sable_ckks_function *function = ready_function(kind, INTERVAL(-3, .high = 5));
    const sable_ckks_function_info info = function_info(function);
    assert_true(info.gap == 5.0 / 64);
    for (size_t i = 0; i < POINTS; i++)
      inputs[i] = info.gap * random_real();
    assert_ok(sable_ckks_function_values(results, function, inputs, POINTS));
    double worst = 0;
    for (size_t i = 0; i < POINTS; i++)
      worst = fmax(worst, fabs(results[i] - true_value(kind, inputs[i])));
    assert_true(worst <= info.gap_error && worst >= 0.95 * info.gap_error);
  }
}

static void check_series(uint32_t degree, uint32_t stride) {
  static double coefficients[SABLE_CKKS_MAX_DEGREE + 1];
  for (uint32_t k = 0; k <= degree; k++)
    coefficients[k] = (degree - k) % stride == 0 ? random_real() : 0;
  sable_ckks_function **function = new_function();
  assert_ok(
      sable_ckks_function_chebyshev(function, coefficients, degree + 1, INTERVAL(-1, .high = 1)));
  const sable_ckks_function_info info = function_info(*function);
  assert_int_equal(info.degree, degree);
  assert_int_equal(info.depth, ceil(log2(degree + 1)));
  assert_true(info.product_count <= 2 * sqrt(degree) + log2(degree + 1));
  enum { FEW = 24 };
  random_inputs(inputs, FEW, &info);
  assert_ok(sable_ckks_function_values(results, *function, inputs, FEW));
  for (size_t i = 0; i < FEW; i++) {
    assert_true(fabs(results[i] - series_value(coefficients, degree + 1, inputs[i])) < 1e-9);
    assert_true(fabs(results[i]) <= info.magnitude * (1 + 1e-12));
  }
}

static void series_take_the_least_depth(void **state) {
  (void)state;
  for (uint32_t degree = 0; degree <= 66; degree++)
    for (uint32_t stride = 1; stride <= 3; stride++)
      check_series(degree, stride);
  check_series(256, 1000);
  check_series(SABLE_CKKS_MAX_DEGREE, 1);
}

static double wave(double x, void *frequency) {
  return sin(*(const double *)frequency * x);
}

static double callback(double x, void *target) {
  return (*(double (**)(double))target)(x);
}

static void any_function_is_fitted_at_the_least_degree(void **state) {
  (void)state;
  double frequency = 7;
  sable_ckks_function **function = new_function();
  assert_ok(sable_ckks_function_fit(function, wave, &frequency, INTERVAL(-2, .high = 9)));
  const sable_ckks_function_info info = function_info(*function);
  random_inputs(inputs, POINTS, &info);
  assert_ok(sable_ckks_function_values(results, *function, inputs, POINTS));
  for (size_t i = 0; i < POINTS; i++)
    assert_true(fabs(results[i] - sin(7 * inputs[i])) <= info.error);
  assert_true(info.error <= 0x1p-16 && fabs(info.magnitude - 1) <= info.error);
  assert_true(info.slope >= 7 && info.slope < 9);

  function = new_function();
  assert_ok(sable_ckks_function_fit(function, wave, &frequency,
                                    INTERVAL(-2, .high = 9, .degree = info.degree - 1)));
  assert_true(function_info(*function).error > 0x1p-16);
}

static void integer_factors_use_no_level(void **state) {
  (void)state;
  const struct {
    double low, high;
    size_t count;
    uint32_t depth;
  } cases[] = {{0, 1, 4, 2}, {0.1, 0.3, 4, 2}, {3, 5, 4, 2},
               {0, 3, 4, 3}, {0, 3, 2, 1},     {0, 3, 1, 0}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    sable_ckks_function **function = new_function();
    assert_ok(sable_ckks_function_chebyshev(function, (double[]){0.1, 0.2, 0.3, 0.4},
                                            cases[i].count,
                                            INTERVAL(cases[i].low, .high = cases[i].high)));
    assert_int_equal(function_info(*function).depth, cases[i].depth);
  }
}

#define assert_not_made(kind, approximation, words)                                                \
  assert_refused(sable_ckks_function_create(new_function(), kind, approximation),                  \
                 SABLE_ERROR_ARGUMENT, words)

static void bad_requests_name_their_cause(void **state) {
  (void)state;
  assert_not_made(SABLE_CKKS_EXP, NULL, "approximation is NULL");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(0), "set `low` clearly below `high`");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(2, .high = 1), "from 2 to 1");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(NAN, .high = 1), "the interval");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(0, .high = INFINITY), "the interval");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(0, .high = 1, .precision_bits = 41), "at most 40");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(0, .high = 1, .degree = 1024), "at most 1023");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(0, .high = 1000), "must be finite");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(0, .high = 40), "narrow the interval");
  assert_not_made(SABLE_CKKS_EXP, INTERVAL(10, .high = 11), "set `no_zeros`");
  (void)check_ready(SABLE_CKKS_EXP, INTERVAL(10, .high = 11, .no_zeros = true));
  assert_not_made(SABLE_CKKS_SQRT, INTERVAL(-1, .high = 1), "without negative numbers");
  assert_not_made(SABLE_CKKS_SQRT, INTERVAL(0, .high = 1), "lower `precision_bits`");
  (void)check_ready(SABLE_CKKS_SQRT, INTERVAL(0, .high = 1, .precision_bits = 10));
  assert_not_made(SABLE_CKKS_INVERSE, INTERVAL(0, .high = 1), "without 0");
  assert_not_made(SABLE_CKKS_INVERSE, INTERVAL(1e-20, .high = 1), "narrow the interval");
  assert_not_made(SABLE_CKKS_SIGN, INTERVAL(-1, .high = 1, .gap = 1), "the gap is 1");
  assert_not_made(SABLE_CKKS_SIGN, INTERVAL(-1, .high = 1, .gap = -1), "the gap is -1");
  assert_not_made(SABLE_CKKS_SIGN, INTERVAL(-1, .high = 1, .degree = 7), "no single degree");
  assert_not_made(SABLE_CKKS_RELU, INTERVAL(-1e12, .high = 1), "lower `precision_bits`");
  assert_not_made((sable_ckks_function_kind)6, INTERVAL(0, .high = 1), "no kind");

  double (*target)(double) = floor;
  sable_ckks_function **function = new_function();
  assert_refused(sable_ckks_function_fit(function, callback, &target, INTERVAL(0, .high = 2)),
                 SABLE_ERROR_ARGUMENT, "away from jumps");
  assert_null(*function);
  assert_refused(
      sable_ckks_function_chebyshev(function, (double[]){1, NAN}, 2, INTERVAL(0, .high = 1)),
      SABLE_ERROR_ARGUMENT, "coefficient 1");
  assert_refused(sable_ckks_function_chebyshev(function, inputs, 1025, INTERVAL(0, .high = 1)),
                 SABLE_ERROR_ARGUMENT, "from 1 to 1024");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(ready_functions_keep_their_documented_cost, functions_close),
      cmocka_unit_test_teardown(stated_errors_hold_at_any_precision, functions_close),
      cmocka_unit_test_teardown(errors_in_the_gap_are_as_stated, functions_close),
      cmocka_unit_test_teardown(series_take_the_least_depth, functions_close),
      cmocka_unit_test_teardown(any_function_is_fitted_at_the_least_degree, functions_close),
      cmocka_unit_test_teardown(integer_factors_use_no_level, functions_close),
      cmocka_unit_test_teardown(bad_requests_name_their_cause, functions_close),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
