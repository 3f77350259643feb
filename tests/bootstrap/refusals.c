/* What cannot be bootstrapped is refused, with its cause. */
#include "rig.h"

#define assert_evaluator_refused(status, words, ...)                                               \
  assert_refused(                                                                                  \
      sable_ckks_evaluator_create(                                                                 \
          test_stream, &evaluator, rig.server,                                                     \
          &(sable_ckks_evaluator_options){sizeof(sable_ckks_evaluator_options), __VA_ARGS__}),     \
      status, words)

#define assert_call_refused(status, words, function, ...)                                          \
  assert_refused(function(test_stream, new_vectors(), __VA_ARGS__), status, words)

static void other_parameters_are_refused(void **state) {
  (void)close_all(state);
  rig_open_small((sable_ckks_needs){.depth = 1});
  sable_server_key *key = NULL;
  assert_refused(sable_ckks_bootstrap_key_generate(&key, rig.secret, 0, NULL),
                 SABLE_ERROR_UNSUPPORTED, "sable_ckks_bootstrap_params_choose");
  assert_refused(sable_ckks_bootstrap_key_generate(&key, NULL, 0, NULL), SABLE_ERROR_ARGUMENT,
                 "NULL");
  assert_evaluator_refused(SABLE_ERROR_UNSUPPORTED, "sable_ckks_bootstrap_params_choose",
                           .range = 1);
}

static void bad_options_and_keys_are_refused(void **state) {
  (void)state;
  open_small_keys(1, 4);
  assert_evaluator_refused(SABLE_ERROR_UNSUPPORTED, "cannot bootstrap 512 slots", .range = 1);
  assert_evaluator_refused(SABLE_ERROR_UNSUPPORTED, "cannot bootstrap 2 slots", .slot_count = 2);
  assert_evaluator_refused(SABLE_ERROR_ARGUMENT, "power of two", .slot_count = 3);
  assert_evaluator_refused(SABLE_ERROR_ARGUMENT, "up to 512", .slot_count = 1024);
  assert_evaluator_refused(SABLE_ERROR_ARGUMENT, "range", .range = NAN);
  assert_evaluator_refused(SABLE_ERROR_ARGUMENT, "range", .range = -1);
  assert_evaluator_refused(SABLE_ERROR_ARGUMENT, "range", .range = 0x1p21);
  sable_server_key_free(rig.server);
  assert_ok(sable_rlwe_server_key_generate(&rig.server, rig.secret, NULL));
  assert_evaluator_refused(SABLE_ERROR_UNSUPPORTED, "sable_ckks_bootstrap_key_generate",
                           .slot_count = 4);
}

static void unfit_vectors_are_refused(void **state) {
  (void)state;
  open_small_keys(2, 2);
  open_evaluator((sable_ckks_evaluator_options){.slot_count = 2});
  const sable_vectors *x = encrypt_number(0.5, DEFAULTS);
  const sable_vectors *low = APPLY(sable_vectors_drop_to_level, x, 2);
  assert_call_refused(SABLE_ERROR_NOISE, "needs level 3", sable_ckks_evaluator_bootstrap, evaluator,
                      low);
  assert_call_refused(SABLE_ERROR_NOISE, "needs level 3", sable_ckks_evaluator_multiply, evaluator,
                      x, low);
  assert_call_refused(SABLE_ERROR_NOISE, "leaves 2", sable_ckks_evaluator_reserve, evaluator, x, 3);
  assert_call_refused(SABLE_ERROR_ARGUMENT, "NULL", sable_ckks_evaluator_bootstrap, NULL, x);
  assert_call_refused(SABLE_ERROR_ARGUMENT, "NULL", sable_ckks_evaluator_multiply, evaluator, x,
                      NULL);
  assert_call_refused(SABLE_ERROR_ARGUMENT, "NULL", sable_ckks_evaluator_multiply_matrix, evaluator,
                      NULL, x);
  assert_call_refused(SABLE_ERROR_ARGUMENT, "have 512 slots", sable_ckks_evaluator_bootstrap,
                      evaluator, encrypt_values((double complex[]){1}, 1, DEFAULTS));

  const sable_vectors *entry =
      APPLY(sable_vectors_drop_to_level, x, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL);
  assert_call_refused(SABLE_ERROR_NOISE, "rescale", sable_ckks_evaluator_bootstrap, evaluator,
                      APPLY(sable_vectors_multiply_raw, entry, entry));
  assert_call_refused(SABLE_ERROR_NOISE, "bootstrap earlier", sable_vectors_square, rig.server,
                      APPLY(sable_vectors_drop_to_level, x, 0));

  const sable_ckks_encoding encoding = {sizeof encoding, .packing = SABLE_CKKS_COEFFICIENTS};
  sable_plaintexts **plain = new_plaintexts();
  assert_ok(sable_ckks_encode(test_stream, plain, rig.context, (double[]){1}, 1, &encoding));
  assert_call_refused(SABLE_ERROR_ARGUMENT, "coefficients", sable_ckks_evaluator_bootstrap,
                      evaluator, APPLY(sable_vectors_encrypt, rig.secret, *plain));

  sable_secret_key *stranger = NULL;
  assert_ok(sable_rlwe_secret_key_generate(&stranger, &rig.params));
  assert_call_refused(SABLE_ERROR_KEY, "key", sable_ckks_evaluator_bootstrap, evaluator,
                      APPLY(sable_vectors_encrypt, stranger, *plain));
  sable_secret_key_free(stranger);
  assert_int_equal(evaluator_info().bootstrap_count, 0);
}

static void reserved_levels_are_not_for_users(void **state) {
  (void)state;
  open_small_keys(1, 2);
  const sable_ckks_matrix_shape shape = {sizeof shape, .row_count = 1, .column_count = 1};
  sable_ckks_matrix *matrix = NULL;
  assert_refused(
      sable_ckks_matrix_encode(test_stream, &matrix, rig.context, &shape, (double[]){1}, 5, NULL),
      SABLE_ERROR_ARGUMENT, "the top, 4");
  const sable_rlwe_rotations rotations = {(int64_t[]){1}, 1, 5};
  const sable_rlwe_key_options options = {sizeof options, .limited = &rotations,
                                          .limited_count = 1};
  sable_server_key *key = NULL;
  assert_refused(sable_ckks_bootstrap_key_generate(&key, rig.secret, 2, &options),
                 SABLE_ERROR_ARGUMENT, "the top is 4");
}

static void factors_that_would_end_the_chain_are_refused(void **state) {
  (void)state;
  open_small_keys(1, 2);
  open_evaluator((sable_ckks_evaluator_options){.slot_count = 2});
  const sable_vectors *x = encrypt_number(0.5, DEFAULTS);
  const sable_ckks_encoding low = {.slot_count = 1, .levels_down = 1};
  assert_call_refused(SABLE_ERROR_ARGUMENT, "plaintext is at level 3",
                      sable_ckks_evaluator_multiply_plain, evaluator, x,
                      encode_values((double complex[]){1}, 1, low));
  assert_call_refused(SABLE_ERROR_ARGUMENT, "NULL", sable_ckks_evaluator_multiply_plain, evaluator,
                      x, NULL);
  const sable_ckks_matrix_shape shape = {sizeof shape, .row_count = 1, .column_count = 1};
  sable_ckks_matrix *matrix = NULL;
  assert_ok(
      sable_ckks_matrix_encode(test_stream, &matrix, rig.context, &shape, (double[]){1}, 3, NULL));
  assert_call_refused(SABLE_ERROR_ARGUMENT, "matrix is at level 3",
                      sable_ckks_evaluator_multiply_matrix, evaluator, matrix, x);
  sable_ckks_matrix_free(matrix);
}

static void a_function_may_reach_1000_ranges(void **state) {
  (void)state;
  open_small_keys(2, 2);
  open_evaluator((sable_ckks_evaluator_options){.slot_count = 2});
  for (int reach = 1000; reach <= 2000; reach += 1000) {
    const sable_ckks_approximation interval = {sizeof interval, .low = -reach, .high = reach};
    sable_ckks_function *line = NULL;
    assert_ok(sable_ckks_function_chebyshev(&line, (double[]){0, 1}, 2, &interval));
    const sable_vectors *x =
        encrypt_number(reach, (sable_ckks_encoding){.magnitude = reach, .levels_down = 2});
    if (reach == 1000)
      assert_value(APPLY(sable_ckks_evaluator_apply, evaluator, line, x), 1, 0x1p-19);
    else
      assert_call_refused(SABLE_ERROR_NOISE, "larger `range`", sable_ckks_evaluator_apply,
                          evaluator, line, x);
    sable_ckks_function_free(line);
  }
}

static void results_are_not_for_sharing(void **state) {
  (void)state;
  open_small_keys(1, 2);
  assert_refused(sable_ckks_decrypt_for_sharing(test_stream, new_plaintexts(), rig.secret,
                                                encrypt_number(0.5, DEFAULTS), -100, NULL),
                 SABLE_ERROR_UNSUPPORTED, "promised range");
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(other_parameters_are_refused),
      cmocka_unit_test(bad_options_and_keys_are_refused),
      cmocka_unit_test(unfit_vectors_are_refused),
      cmocka_unit_test(reserved_levels_are_not_for_users),
      cmocka_unit_test(factors_that_would_end_the_chain_are_refused),
      cmocka_unit_test(a_function_may_reach_1000_ranges),
      cmocka_unit_test(results_are_not_for_sharing),
  };
  return cmocka_run_group_tests(tests, NULL, close_all);
}
