/* Scenarios of BFV's and CKKS's vectors, and of what is built on them. */
#include <math.h>

#include "scenario.h"

enum { SIZE = 1024, SLOTS = 4 };

/* The call's output replaces `v`, which may be among its operands as `in`. */
#define STEP(call, ...) (in = v, MAKE(v, call(test_stream, &v, __VA_ARGS__)))

static sable_vectors *through_file(sable_vectors *v) {
  TRY(sable_vectors_save(test_stream, v, test_path("vectors")));
  MAKE(v, sable_vectors_load(test_stream, &v, test_path("vectors")));
  return v;
}

/* With x in the first slots of `plain`, gives 2x^2 + x + 1 there. */
static sable_vectors *compute(key_set keys, const sable_plaintexts *plain) {
  sable_vectors *v = NULL;
  const sable_vectors *in = NULL;
  STEP(sable_vectors_encrypt, keys.secret, plain);
  const sable_vectors *x = through_file(v);
  STEP(sable_vectors_encrypt_public, keys.public_key, plain);
  STEP(sable_vectors_multiply_raw, in, x);
  STEP(sable_vectors_relinearize, keys.server, in);
  STEP(sable_vectors_multiply, keys.server, x, x);
  const sable_vectors *square = v;
  STEP(sable_vectors_multiply_plain, x, plain);
  STEP(sable_vectors_multiply_clear, in, 3);
  STEP(sable_vectors_subtract, in, square);
  STEP(sable_vectors_add_plain, in, plain);
  STEP(sable_vectors_negate, in);
  STEP(sable_vectors_subtract_clear, in, 1);
  STEP(sable_vectors_negate, in);
  STEP(sable_vectors_join, (const sable_vectors *[]){in, x}, 2);
  STEP(sable_vectors_sum, in);
  STEP(sable_vectors_subtract, in, x);
  STEP(sable_vectors_slice, in, 0, 1);
  STEP(sable_vectors_rotate, keys.server, in, 3);
  sable_vectors *turned[2];
  MAKE(turned[0],
       sable_vectors_rotate_many(test_stream, turned, keys.server, v, (int64_t[]){1, -3}, 2));
  KEEP(turned[1]);
  return through_file(turned[1]);
}

static sable_plaintexts *decrypt(key_set keys, const sable_vectors *v) {
  sable_plaintexts *plain = NULL;
  MAKE(plain, sable_vectors_decrypt(test_stream, &plain, keys.secret, v));
  return plain;
}

static key_set make_rotating_keys(const sable_rlwe_params *params) {
  const sable_rlwe_key_options options = {
      sizeof options,    (int64_t[]){-3},           1,
      .sum_slots = true, .swap_or_conjugate = true, .stream = test_stream};
  return through_files(make_rlwe_keys(params, &options));
}

void scenario_bfv_vectors(void) {
  const sable_bfv_needs needs = {sizeof needs, .depth = 2, .plain_bits = 70, .spare_bits = 20,
                                 .allow_insecure = true};
  sable_rlwe_params params = {.struct_size = sizeof params};
  TRY(sable_bfv_params_choose(&params, &needs));
  const key_set keys = make_rotating_keys(&params);
  int64_t values[] = {3, -2};
  sable_plaintexts *plain = NULL;
  MAKE(plain,
       sable_bfv_encode(test_stream, &plain, sable_secret_key_context(keys.secret), values, 2));
  sable_vectors *v = compute(keys, plain);
  const sable_vectors *in = NULL;
  STEP(sable_vectors_swap_rows, keys.server, in);
  STEP(sable_vectors_sum_slots, keys.server, in);
  STEP(sable_vectors_drop_to_level, in, params.level_count - 2);
  double budget = 0;
  TRY(sable_bfv_measure_budget(test_stream, &budget, keys.secret, v));
  assert_true(budget > 0);
  plain = decrypt(keys, v);
  TRY(sable_bfv_decode(test_stream, values, 1, plain));
  TRY(sable_bfv_decode_as(test_stream, &values[1], 1, SABLE_BFV_UINT64, 0, plain));
  assert_int_equal(values[0], 22 + 7 + SIZE - 2);
  assert_int_equal(values[1], values[0]);
}

static sable_rlwe_params ckks_params(uint32_t depth) {
  const sable_ckks_needs needs = {sizeof needs,
                                  depth,
                                  .result_magnitude = 100,
                                  .scale_bits = 40,
                                  .polynomial_size = SIZE,
                                  .allow_insecure = true};
  sable_rlwe_params params = {.struct_size = sizeof params};
  TRY(sable_ckks_params_choose(&params, &needs));
  return params;
}

static sable_plaintexts *encode_reals(key_set keys) {
  const sable_ckks_encoding encoding = {sizeof encoding, .slot_count = SLOTS};
  sable_plaintexts *plain = NULL;
  MAKE(plain, sable_ckks_encode(test_stream, &plain, sable_secret_key_context(keys.secret),
                                (double[]){0.5, -0.25}, 2, &encoding));
  return plain;
}

static sable_vectors *encrypt_reals(key_set keys) {
  const sable_plaintexts *plain = encode_reals(keys);
  sable_vectors *v = NULL;
  MAKE(v, sable_vectors_encrypt(test_stream, &v, keys.secret, plain));
  return v;
}

static void expect_first(key_set keys, const sable_vectors *v, double expected) {
  const sable_plaintexts *plain = decrypt(keys, v);
  double value = 0;
  TRY(sable_ckks_decode(test_stream, &value, 1, plain, NULL));
  if (!(fabs(value - expected) < 0.02))
    fail_msg("%g is not %g", value, expected);
}

void scenario_ckks_vectors(void) {
  const sable_rlwe_params params = ckks_params(3);
  const key_set keys = make_rotating_keys(&params);
  const sable_plaintexts *plain = encode_reals(keys);
  sable_vectors *v = compute(keys, plain);
  const sable_vectors *in = NULL;
  STEP(sable_ckks_add_clear, in, 0, 1);
  STEP(sable_vectors_conjugate, keys.server, in);
  STEP(sable_ckks_multiply_clear, in, 0, 0.5);
  STEP(sable_ckks_assume_magnitude, in, 2);
  STEP(sable_vectors_inner_product_plain, keys.server, in, plain);
  expect_first(keys, v, 0.125);
}

static void multiply_by(const sable_ckks_matrix_shape *shape, const double *values,
                        double expected) {
  const sable_rlwe_params params = ckks_params(1);
  sable_ckks_matrix_plan plan = {.struct_size = sizeof plan};
  TRY(sable_ckks_matrix_plan_of(&plan, shape));
  const sable_rlwe_key_options options = {sizeof options, plan.steps, plan.step_count,
                                          .stream = NULL};
  const key_set keys = make_rlwe_keys(&params, &options);
  sable_ckks_matrix *matrix = NULL;
  MAKE(matrix, sable_ckks_matrix_encode(test_stream, &matrix, sable_secret_key_context(keys.secret),
                                        shape, values, 1, NULL));
  sable_vectors *v = encrypt_reals(keys);
  const sable_vectors *in = NULL;
  STEP(sable_ckks_matrix_multiply, keys.server, matrix, in);
  expect_first(keys, v, expected);
}

void scenario_matrices(void) {
  const double values[4 * SLOTS] = {1, 4, 0, 0, 3};
  const size_t size = sizeof(sable_ckks_matrix_shape);
  multiply_by(&(sable_ckks_matrix_shape){size, .row_count = 2, .column_count = SLOTS}, values,
              -0.5);
  multiply_by(&(sable_ckks_matrix_shape){size, (int64_t[]){0, 1, 2, 3}, 4, .slot_count = SLOTS,
                                         .baby_count = 2},
              values, -0.25);
}

static double cube(double x, void *context) {
  (void)context;
  return x * x * x;
}

static const sable_ckks_approximation ROUGH = {sizeof ROUGH, -1, 1, .precision_bits = 6,
                                               .gap = 0.4};

void scenario_functions(void) {
  sable_ckks_function *f[4];
  const sable_ckks_approximation positive = {sizeof positive, 0.25, 1, .precision_bits = 8};
  MAKE(f[0], sable_ckks_function_fit(&f[0], cube, NULL, &ROUGH));
  MAKE(f[1], sable_ckks_function_chebyshev(&f[1], (double[]){0.25, 0, 0.5}, 3, &ROUGH));
  MAKE(f[2], sable_ckks_function_create(&f[2], SABLE_CKKS_INVERSE, &positive));
  MAKE(f[3], sable_ckks_function_create(&f[3], SABLE_CKKS_RELU, &ROUGH));
  double value = 0;
  TRY(sable_ckks_function_values(&value, f[2], &(double){0.5}, 1));
  assert_true(fabs(value - 2) < 0.01);
  sable_ckks_function_info info = {.struct_size = sizeof info};
  TRY(sable_ckks_function_describe(&info, f[3]));
  const sable_rlwe_params params = ckks_params(info.depth);
  const key_set keys = make_rlwe_keys(&params, NULL);
  sable_vectors *x = encrypt_reals(keys);
  sable_vectors *v = x;
  const sable_vectors *in = NULL;
  STEP(sable_ckks_apply, keys.server, f[0], in);
  expect_first(keys, v, 0.125);
  STEP(sable_ckks_assume_magnitude, x, 0.5);
  x = v;
  STEP(sable_vectors_negate, in);
  STEP(sable_ckks_max, keys.server, f[3], in, x);
  expect_first(keys, v, 0.5);
}

void scenario_bootstrap(void) {
  const sable_ckks_bootstrap_needs needs = {sizeof needs, .depth = 2, .polynomial_size = SIZE,
                                            .allow_insecure = true};
  sable_rlwe_params params = {.struct_size = sizeof params};
  key_set keys = {0};
  TRY(sable_ckks_bootstrap_params_choose(&params, &needs));
  MAKE(keys.secret, sable_rlwe_secret_key_generate(&keys.secret, &params));
  const sable_rlwe_key_options on_device = {sizeof on_device, .stream = test_stream};
  MAKE(keys.server,
       sable_ckks_bootstrap_key_generate(&keys.server, keys.secret, SLOTS, &on_device));
  const sable_ckks_evaluator_options options = {sizeof options, SLOTS, .real = true};
  sable_ckks_evaluator *evaluator = NULL;
  MAKE(evaluator, sable_ckks_evaluator_create(test_stream, &evaluator, keys.server, &options));
  sable_vectors *v = encrypt_reals(keys);
  const sable_vectors *in = NULL;
  STEP(sable_vectors_join, (const sable_vectors *[]){in, in}, 2);
  STEP(sable_vectors_drop_to_level, in, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL);
  STEP(sable_ckks_evaluator_multiply, evaluator, in, in);
  STEP(sable_ckks_evaluator_multiply_clear, evaluator, in, 0.5, 0);
  expect_first(keys, v, 0.125);
}
