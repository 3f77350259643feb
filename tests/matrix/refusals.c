/* Values, levels, keys and vectors that do not suit a matrix. */
#include "trial.h"

static const sable_ckks_matrix_shape square = {sizeof square, .row_count = 4, .column_count = 4};
static double values[32];
static sable_ckks_matrix *matrix;

static int open_rig(void **state) {
  (void)state;
  rig_open_small((sable_ckks_needs){.depth = 3, .scale_bits = 40, .result_magnitude = 100});
  for (size_t i = 0; i < 32; i++)
    values[i] = 0.25;
  return 0;
}

static int close_rig(void **state) {
  sable_ckks_matrix_free(matrix);
  matrix = NULL;
  return rig_close(state);
}

static sable_status encode(sable_ckks_matrix_shape shape, uint32_t level,
                           sable_ckks_matrix_encoding encoding) {
  shape.struct_size = sizeof shape;
  encoding.struct_size = sizeof encoding;
  sable_ckks_matrix_free(matrix);
  const sable_status status =
      sable_ckks_matrix_encode(test_stream, &matrix, rig.context, &shape, values, level, &encoding);
  assert_true((status == SABLE_OK) == (matrix != NULL));
  return status;
}

static sable_status multiply(sable_ckks_encoding encoding) {
  const sable_vectors *in = encrypt_values(&(double complex){1}, 1, encoding);
  sable_vectors **out = new_vectors();
  const sable_status status = sable_ckks_matrix_multiply(test_stream, out, rig.server, matrix, in);
  assert_true((status == SABLE_OK) == (*out != NULL));
  return status;
}

static void bad_encodings(void **state) {
  (void)state;
  const struct {
    uint32_t level;
    sable_ckks_matrix_encoding encoding;
    const char *message;
  } cases[] = {{0, {0}, "from 1 to the top, 3"},
               {4, {0}, "from 1 to the top, 3"},
               {1, {.packing = SABLE_CKKS_COEFFICIENTS}, "`packing`"},
               {1, {.gain = -1}, "the gain is -1"},
               {1, {.gain = NAN}, "positive and finite"},
               {1, {.gain = 1e30}, "does not fit"},
               {1, {.scale = 0.5}, "the scale is 0.5"},
               {1, {.scale = 0x1p200}, "does not fit"}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
    assert_refused(encode(square, cases[i].level, cases[i].encoding), SABLE_ERROR_ARGUMENT,
                   cases[i].message);
  assert_refused(encode(square, 1, (sable_ckks_matrix_encoding){.gain = 0.99}), SABLE_ERROR_DATA,
                 "row 0 sum to 1");
  sable_ckks_matrix_shape wide = square;
  wide.interleave = 256;
  assert_refused(encode(wide, 1, (sable_ckks_matrix_encoding){0}), SABLE_ERROR_ARGUMENT,
                 "needs 1024 slots");
  assert_refused(sable_ckks_matrix_encode(test_stream, &matrix, NULL, &square, values, 1, NULL),
                 SABLE_ERROR_ARGUMENT, "context is NULL");
  assert_ok(encode(square, 1, (sable_ckks_matrix_encoding){.gain = 1}));
}

static void bad_values_are_named(void **state) {
  (void)state;
  const sable_ckks_matrix_encoding as_complex = {.packing = SABLE_CKKS_COMPLEX};
  const sable_ckks_matrix_shape band = {
      .offsets = (int64_t[]){0, 1}, .diagonal_count = 2, .period = 8, .slot_count = 16};
  values[13] = NAN;
  assert_refused(encode(square, 1, (sable_ckks_matrix_encoding){0}), SABLE_ERROR_DATA,
                 "row 3, column 1 of the matrix is NaN");
  assert_refused(encode(square, 1, as_complex), SABLE_ERROR_DATA, "row 1, column 2");
  values[13] = -INFINITY;
  assert_refused(encode(band, 1, (sable_ckks_matrix_encoding){0}), SABLE_ERROR_DATA,
                 "row 5, diagonal 1 of the matrix is infinite");
  values[12] = values[13] = 1e308;
  assert_refused(encode(square, 1, (sable_ckks_matrix_encoding){0}), SABLE_ERROR_ARGUMENT,
                 "does not fit");
}

static void vectors_that_do_not_suit(void **state) {
  (void)state;
  const sable_ckks_matrix_plan plan = plan_of(square);
  make_key_for(&plan, 3);
  assert_refused(multiply(DEFAULTS), SABLE_ERROR_ARGUMENT, "matrix is NULL");
  assert_ok(encode(square, 2, (sable_ckks_matrix_encoding){.gain = 1e9}));
  assert_refused(multiply(DEFAULTS), SABLE_ERROR_ARGUMENT, "512 slots, and the matrix takes 4");
  assert_refused(multiply((sable_ckks_encoding){.slot_count = 4, .levels_down = 2}),
                 SABLE_ERROR_NOISE, "encode it for their level");
  assert_refused(multiply((sable_ckks_encoding){.slot_count = 4, .levels_down = 3}),
                 SABLE_ERROR_NOISE, "greater depth");
  assert_ok(encode(square, 1, (sable_ckks_matrix_encoding){.gain = 1e9}));
  assert_refused(multiply((sable_ckks_encoding){.slot_count = 4}), SABLE_ERROR_NOISE,
                 "values may reach");
  rig_open_small((sable_ckks_needs){.depth = 2});
  assert_refused(multiply((sable_ckks_encoding){.slot_count = 4}), SABLE_ERROR_KEY,
                 "other parameters");
}

static void keys_that_do_not_suit(void **state) {
  (void)state;
  const sable_ckks_encoding four = {.slot_count = 4};
  const sable_ckks_matrix_plan plan = plan_of(square);
  assert_ok(encode(square, 3, (sable_ckks_matrix_encoding){0}));
  /* The rig's powers of two could compose it, but a hoisted step has no second. */
  assert_refused(multiply(four), SABLE_ERROR_UNSUPPORTED, "rotate by -1 at once");
  make_key_for(&plan, 0);
  assert_refused(multiply(four), SABLE_ERROR_UNSUPPORTED, "only up to level 0");
  make_key_for(&plan, 3);
  assert_ok(multiply(four));
}

static void a_matrix_stays_on_its_device(void **state) {
  (void)state;
  sable_stream *other = NULL;
  assert_ok(sable_stream_open(&other, "cpu:baseline"));
  const bool differs = sable_stream_device(other) != sable_stream_device(test_stream);
  assert_ok(sable_ckks_matrix_encode(other, &matrix, rig.context, &square, values, 3, NULL));
  sable_stream_free(other);
  if (!differs)
    skip();
  assert_refused(multiply((sable_ckks_encoding){.slot_count = 4}), SABLE_ERROR_ARGUMENT,
                 "encode it on that device");
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(bad_encodings, open_rig, close_rig),
      cmocka_unit_test_setup_teardown(bad_values_are_named, open_rig, close_rig),
      cmocka_unit_test_setup_teardown(vectors_that_do_not_suit, open_rig, close_rig),
      cmocka_unit_test_setup_teardown(a_matrix_stays_on_its_device, open_rig, close_rig),
      cmocka_unit_test_setup_teardown(keys_that_do_not_suit, open_rig, close_rig)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
