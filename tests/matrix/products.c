/* Products against the same sums in doubles, on a small ring. */
#include "trial.h"

static void open_rig(uint32_t word_bits) {
  rig_open_small((sable_ckks_needs){
      .depth = 4, .scale_bits = 40, .result_magnitude = 1000, .word_bits = word_bits});
}

static void expect_precise(trial run) {
  const precision result = run_trial(run);
  if (result.bits < 24 || result.bound_bits < 14)
    fail_msg("%u by %u, or %zu diagonals: %.1f bits, and %.1f by the bound", run.shape.row_count,
             run.shape.column_count, run.shape.diagonal_count, result.bits, result.bound_bits);
}

static void dense_matrices_of_every_form(void **state) {
  (void)state;
  const sable_ckks_matrix_shape shapes[] = {{.row_count = 1, .column_count = 1},
                                            {.row_count = 1, .column_count = 100},
                                            {.row_count = 100, .column_count = 1},
                                            {.row_count = 16, .column_count = 16},
                                            {.row_count = 10, .column_count = 100, .interleave = 4},
                                            {.row_count = 50, .column_count = 7, .interleave = 2},
                                            {.row_count = 3, .column_count = 3, .slot_count = 512},
                                            {.row_count = 9, .column_count = 9, .baby_count = 1},
                                            {.row_count = 2, .column_count = 2, .interleave = 256}};
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2) {
    open_rig(word_bits);
    for (uint32_t i = 0; i < sizeof shapes / sizeof shapes[0]; i++)
      expect_precise((trial){shapes[i], i % 2 == 0, 1 + i % 4, 1 + i % 3});
  }
}

static void a_matrix_may_fill_all_slots(void **state) {
  (void)state;
  open_rig(32);
  expect_precise((trial){{.row_count = SMALL_SLOTS, .column_count = SMALL_SLOTS}, true, 2, 1});
}

static void random_diagonals(void **state) {
  (void)state;
  open_rig(32);
  for (int round = 0; round < 40; round++) {
    const uint32_t log_slots = (uint32_t)(test_random() % 10);
    int64_t offsets[SMALL_SLOTS];
    sable_ckks_matrix_shape shape = {.offsets = offsets,
                                     .slot_count = 1U << log_slots,
                                     .period = 1U << test_random() % (log_slots + 1)};
    const uint64_t gap = shape.slot_count / (1 + test_random() % 12) + 1;
    for (uint64_t i = test_random() % shape.slot_count % gap; i < shape.slot_count;
         i += 1 + test_random() % gap)
      offsets[shape.diagonal_count++] = (int64_t)(test_random() * shape.slot_count + i);
    expect_precise(
        (trial){shape, test_random() % 2, 1 + (uint32_t)(test_random() % 4), test_random() % 3});
  }
}

static void seals_slot_order_works_too(void **state) {
  (void)state;
  open_rig(64);
  sable_rlwe_params params = rig.params;
  params.slot_generator = 3;
  rig_open_params(&params, NULL);
  const int64_t offsets[] = {-3, 0, 1, 2, 9};
  expect_precise((trial){{.row_count = 2, .column_count = 20}, true, 4, 2});
  expect_precise((trial){
      {.offsets = offsets, .diagonal_count = 5, .period = 1, .slot_count = 16}, true, 1, 1});
}

static void a_small_budget_cuts_the_batch(void **state) {
  (void)state;
  open_rig(32);
  sable_stream_set_budget(test_stream, 1);
  expect_precise((trial){{.row_count = 20, .column_count = 40}, false, 3, 5});
  sable_stream_set_budget(test_stream, 0);
}

/* A traded chain's low levels lack its first primes, and here those are whole digits. */
static void keys_of_all_levels_hoist_together(void **state) {
  (void)state;
  const int64_t steps[] = {1, 2, 3};
  const sable_rlwe_rotations rotations[] = {{steps, 1, 0}, {steps + 1, 1, 1}, {steps + 2, 1, 4}};
  const sable_rlwe_key_options options = {sizeof options, .limited = rotations, .limited_count = 3};
  double complex values[SMALL_SLOTS];
  random_slots(values, SMALL_SLOTS);
  bool began_later = false;
  for (int bits = 0; bits <= 30; bits += 10) {
    rig_open((sable_ckks_needs){.depth = 4,
                                .scale_bits = 40,
                                .result_magnitude = ldexp(1, bits),
                                .polynomial_size = SMALL_SIZE,
                                .digit_size = 1,
                                .allow_insecure = true},
             &options);
    began_later |= rig.params.levels[0].first_prime > 0;
    const sable_vectors *in =
        encrypt_values(values, SMALL_SLOTS, (sable_ckks_encoding){.levels_down = 4});
    sable_vectors *outs[3];
    assert_ok(sable_vectors_rotate_many(test_stream, outs, rig.server, in, steps, 3));
    for (size_t i = 0; i < 3; i++)
      assert_true(checked_error(*new_vectors() = outs[i], values + steps[i], SMALL_SLOTS - 3) <
                  1e-6);
  }
  assert_true(began_later);
}

static sable_ckks_matrix *encoded(sable_ckks_matrix_shape shape, const double *values,
                                  uint32_t level, double gain) {
  const sable_ckks_matrix_encoding encoding = {sizeof encoding, .gain = gain};
  sable_ckks_matrix *matrix = NULL;
  shape.struct_size = sizeof shape;
  assert_ok(sable_ckks_matrix_encode(test_stream, &matrix, rig.context, &shape, values, level,
                                     &encoding));
  return matrix;
}

static sable_ckks_matrix_info described(const sable_ckks_matrix *matrix) {
  sable_ckks_matrix_info info = {.struct_size = sizeof info};
  assert_ok(sable_ckks_matrix_describe(&info, matrix));
  return info;
}

/* With one key for both, as a network's layers have. */
static void a_product_feeds_the_next(void **state) {
  (void)state;
  open_rig(32);
  const sable_ckks_matrix_shape wide = {.row_count = 2, .column_count = 3};
  const sable_ckks_matrix_shape tall = {.row_count = 3, .column_count = 2};
  const sable_ckks_matrix_plan plans[] = {plan_of(wide), plan_of(tall)};
  const sable_rlwe_rotations rotations[] = {{plans[0].steps, plans[0].step_count, 4},
                                            {plans[1].steps, plans[1].step_count, 2}};
  const sable_rlwe_key_options options = {sizeof options, .limited = rotations, .limited_count = 2};
  const sable_rlwe_params params = rig.params;
  rig_open_params(&params, &options);
  sable_ckks_matrix *first = encoded(wide, (double[]){1, 2, 3, -4, 0, 0.5}, 4, 0);
  sable_ckks_matrix *second = encoded(tall, (double[]){1, 0, 0, 1, 0.25, -2}, 2, 3);
  assert_true(described(first).gain == 6 && described(second).gain == 3);

  const sable_vectors *x = encrypt_values((double complex[]){0.5, -1, 1, 0.75}, 4,
                                          (sable_ckks_encoding){.slot_count = 4});
  const sable_vectors *y = APPLY(sable_ckks_matrix_multiply, rig.server, first, x);
  assert_true(checked_error(y, (double complex[]){1.5, -1.5}, 2) < 1e-7);
  const sable_vectors *squares = APPLY(sable_vectors_square, rig.server, y);
  const sable_vectors *z = APPLY(sable_ckks_matrix_multiply, rig.server, second, squares);
  assert_true(checked_error(z, (double complex[]){2.25, 2.25, -3.9375, 0}, 4) < 1e-6);
  assert_true(bounds_of(z).magnitude == 6 * 6 * 3);

  const sable_vectors *raw = APPLY(sable_vectors_rescale, APPLY(sable_vectors_multiply_raw, y, y));
  assert_int_equal(info_of(raw).part_count, 3);
  assert_value(APPLY(sable_ckks_matrix_multiply, rig.server, second, raw), 2.25, 1e-5);
  sable_ckks_matrix_free(second);
  sable_ckks_matrix_free(first);
}

/* A coarse scale makes the matrix's own rounding the largest error, and all ones bring it out. */
static void the_bound_on_rounding_is_close(void **state) {
  (void)state;
  enum { ROWS = 4, COLUMNS = 64 };
  open_rig(32);
  const sable_ckks_matrix_shape shape = {sizeof shape, .row_count = ROWS, .column_count = COLUMNS};
  const sable_ckks_matrix_plan plan = plan_of(shape);
  double values[ROWS * COLUMNS];
  double complex ones[COLUMNS];
  double complex sums[ROWS] = {0};
  for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
    ones[i % COLUMNS] = 1;
    sums[i / COLUMNS] += values[i] = random_real();
  }
  sable_ckks_matrix *matrix = NULL;
  const sable_ckks_matrix_encoding coarse = {sizeof coarse, .scale = 0x1p24};
  assert_ok(
      sable_ckks_matrix_encode(test_stream, &matrix, rig.context, &shape, values, 4, &coarse));
  make_key_for(&plan, 4);
  const sable_vectors *x =
      encrypt_values(ones, COLUMNS, (sable_ckks_encoding){.slot_count = COLUMNS, .scale = 0x1p60});
  const sable_vectors *y = APPLY(sable_ckks_matrix_multiply, rig.server, matrix, x);
  sable_ckks_matrix_free(matrix);
  assert_true(checked_error(y, sums, ROWS) > 16 * bounds_of(y).noise);
  assert_true(bounds_of(y).rounding <= COLUMNS * 2 * sqrt(COLUMNS) / 0x1p24);
}

static void short_periods_take_little_room(void **state) {
  (void)state;
  static const double zeros[2 * SMALL_SLOTS];
  open_rig(32);
  sable_ckks_matrix_shape shape = {
      .offsets = (int64_t[]){0, 1}, .diagonal_count = 2, .slot_count = SMALL_SLOTS};
  sable_ckks_matrix *whole = encoded(shape, zeros, 4, 0);
  shape.period = SMALL_SLOTS / 32;
  sable_ckks_matrix *periodic = encoded(shape, zeros, 4, 0);
  assert_int_equal(described(whole).size, 32 * described(periodic).size);
  assert_value(APPLY(sable_ckks_matrix_multiply, rig.server, periodic,
                     encrypt_values(&(double complex){1}, 1, DEFAULTS)),
               0, 1e-7);
  sable_ckks_matrix_free(periodic);
  sable_ckks_matrix_free(whole);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(dense_matrices_of_every_form, rig_close),
      cmocka_unit_test_teardown(a_matrix_may_fill_all_slots, rig_close),
      cmocka_unit_test_teardown(random_diagonals, rig_close),
      cmocka_unit_test_teardown(seals_slot_order_works_too, rig_close),
      cmocka_unit_test_teardown(a_small_budget_cuts_the_batch, rig_close),
      cmocka_unit_test_teardown(keys_of_all_levels_hoist_together, rig_close),
      cmocka_unit_test_teardown(a_product_feeds_the_next, rig_close),
      cmocka_unit_test_teardown(the_bound_on_rounding_is_close, rig_close),
      cmocka_unit_test_teardown(short_periods_take_little_room, rig_close)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
