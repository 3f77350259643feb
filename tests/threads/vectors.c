/* Threads share the keys of BFV and CKKS from their first use, and all that is made for them. */
#include <math.h>

#include "rlwe/fixture.h"
#include "sable/bootstrap.h"
#include "team.h"

enum { LENGTH = 8 };

static key_set keys;
static sable_vectors *shared;

/* A GPU has other kernels for larger rings. */
static uint32_t ring_size(void) {
  return team_has_gpu() ? 8192 : 1024;
}

static const sable_rlwe_context *context(void) {
  return sable_secret_key_context(keys.secret);
}

static int free_keys(void **state) {
  (void)state;
  sable_vectors_free(shared);
  key_set_free(keys);
  shared = NULL;
  keys = (key_set){0};
  return 0;
}

/* Members take turns at the two keys. Frees the plaintext. */
static sable_status encrypt(sable_stream *stream, sable_vectors **out, sable_plaintexts *plain,
                            uint32_t member) {
  SBL_TRY(member % 2 ? sable_vectors_encrypt_public(stream, out, keys.public_key, plain)
                     : sable_vectors_encrypt(stream, out, keys.secret, plain));
  sable_plaintexts_free(plain);
  return SABLE_OK;
}

/* The product with the shared vector, rotated by one slot, and decrypted. */
static sable_status multiply_and_rotate(sable_stream *stream, sable_plaintexts **plain,
                                        uint32_t member) {
  sable_vectors *own = NULL;
  sable_vectors *product = NULL;
  sable_vectors *rotated = NULL;
  SBL_TRY(encrypt(stream, &own, *plain, member));
  SBL_TRY(sable_vectors_multiply(stream, &product, keys.server, own, shared));
  SBL_TRY(sable_vectors_rotate(stream, &rotated, keys.server, product, 1));
  SBL_TRY(sable_vectors_decrypt(stream, plain, keys.secret, rotated));
  sable_vectors_free(own);
  sable_vectors_free(product);
  sable_vectors_free(rotated);
  return SABLE_OK;
}

/* ---- BFV. Slot i of a member holds i + member, and the shared vector is member 0's. ---- */

static sable_status encode_integers(sable_stream *stream, sable_plaintexts **out, uint32_t member) {
  int64_t values[LENGTH + 1];
  for (uint32_t i = 0; i <= LENGTH; i++)
    values[i] = i + member;
  return sable_bfv_encode(stream, out, context(), values, LENGTH + 1);
}

static sable_status check_integers(sable_stream *stream, sable_plaintexts *plain,
                                   int64_t (*expected)(int64_t slot, int64_t member),
                                   uint32_t member) {
  int64_t found[LENGTH];
  SBL_TRY(sable_bfv_decode(stream, found, LENGTH, plain));
  sable_plaintexts_free(plain);
  for (int64_t i = 0; i < LENGTH; i++)
    TASK_EXPECT(found[i] == expected(i, member));
  return SABLE_OK;
}

static int64_t own_slot(int64_t slot, int64_t member) {
  return slot + member;
}

static int64_t rotated_product(int64_t slot, int64_t member) {
  return (slot + 1 + member) * (slot + 1);
}

static sable_status bfv_round_trip(sable_stream *stream, uint32_t member) {
  sable_plaintexts *plain = NULL;
  sable_vectors *own = NULL;
  SBL_TRY(encode_integers(stream, &plain, member));
  SBL_TRY(encrypt(stream, &own, plain, member));
  SBL_TRY(sable_vectors_decrypt(stream, &plain, keys.secret, own));
  sable_vectors_free(own);
  return check_integers(stream, plain, own_slot, member);
}

static sable_status bfv_product(sable_stream *stream, uint32_t member) {
  sable_plaintexts *plain = NULL;
  SBL_TRY(encode_integers(stream, &plain, member));
  SBL_TRY(multiply_and_rotate(stream, &plain, member));
  return check_integers(stream, plain, rotated_product, member);
}

static void threads_share_bfv_keys(void **state) {
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2) {
    const sable_bfv_needs needs = {sizeof needs,           .depth = 1,
                                   .plain_bits = 40,       .polynomial_size = ring_size(),
                                   .word_bits = word_bits, .allow_insecure = true};
    sable_rlwe_params params = {.struct_size = sizeof params};
    sable_plaintexts *plain = NULL;
    assert_ok(sable_bfv_params_choose(&params, &needs));
    keys = key_set_generate(&params,
                            (sable_rlwe_key_options){.steps = &(int64_t){1}, .step_count = 1});
    team_run(bfv_round_trip);
    assert_ok(encode_integers(test_stream, &plain, 0));
    assert_ok(encrypt(test_stream, &shared, plain, 0));
    team_run(bfv_product);
    free_keys(state);
  }
}

/* ---- CKKS. The same, over 16. ---- */

static sable_ckks_matrix *matrix;
static sable_ckks_function *sigmoid;
static sable_ckks_evaluator *evaluator;

static double real_slot(uint32_t slot, uint32_t member) {
  return (slot % LENGTH + member) / 16.0;
}

static sable_status encode_reals(sable_stream *stream, sable_plaintexts **out, uint32_t member) {
  const sable_ckks_encoding encoding = {sizeof encoding, .slot_count = LENGTH};
  double values[LENGTH];
  for (uint32_t i = 0; i < LENGTH; i++)
    values[i] = real_slot(i, member);
  return sable_ckks_encode(stream, out, context(), values, LENGTH, &encoding);
}

static sable_status check_reals(sable_stream *stream, sable_plaintexts *plain,
                                double (*expected)(uint32_t slot, uint32_t member),
                                uint32_t member) {
  double found[LENGTH];
  SBL_TRY(sable_ckks_decode(stream, found, LENGTH, plain, NULL));
  sable_plaintexts_free(plain);
  for (uint32_t i = 0; i < LENGTH; i++)
    TASK_EXPECT(fabs(found[i] - expected(i, member)) < 1e-3);
  return SABLE_OK;
}

static double real_product(uint32_t slot, uint32_t member) {
  return real_slot(slot + 1, member) * real_slot(slot + 1, 0);
}

static sable_status ckks_product(sable_stream *stream, uint32_t member) {
  sable_plaintexts *plain = NULL;
  SBL_TRY(encode_reals(stream, &plain, member));
  SBL_TRY(multiply_and_rotate(stream, &plain, member));
  return check_reals(stream, plain, real_product, member);
}

/* What `run_step` does to each member's vector, and what that gives. */
static sable_status (*step)(sable_stream *stream, sable_vectors **out, const sable_vectors *in);
static double (*step_result)(uint32_t slot, uint32_t member);

static sable_status run_step(sable_stream *stream, uint32_t member) {
  sable_plaintexts *plain = NULL;
  sable_vectors *own = NULL;
  sable_vectors *result = NULL;
  SBL_TRY(encode_reals(stream, &plain, member));
  SBL_TRY(encrypt(stream, &own, plain, member));
  SBL_TRY(step(stream, &result, own));
  SBL_TRY(sable_vectors_decrypt(stream, &plain, keys.secret, result));
  sable_vectors_free(own);
  sable_vectors_free(result);
  return check_reals(stream, plain, step_result, member);
}

static sable_status reverse(sable_stream *stream, sable_vectors **out, const sable_vectors *in) {
  return sable_ckks_matrix_multiply(stream, out, keys.server, matrix, in);
}

static double reversed_slot(uint32_t slot, uint32_t member) {
  return real_slot(LENGTH - 1 - slot, member);
}

static sable_status squash(sable_stream *stream, sable_vectors **out, const sable_vectors *in) {
  return sable_ckks_apply(stream, out, keys.server, sigmoid, in);
}

static double squashed_slot(uint32_t slot, uint32_t member) {
  return 1 / (1 + exp(-real_slot(slot, member)));
}

static sable_status bootstrap(sable_stream *stream, sable_vectors **out, const sable_vectors *in) {
  return sable_ckks_evaluator_bootstrap(stream, out, evaluator, in);
}

static void make_ckks_keys(const int64_t *steps, size_t step_count) {
  const sable_ckks_needs needs = {sizeof needs, .depth = 4, .polynomial_size = ring_size(),
                                  .allow_insecure = true};
  sable_rlwe_params params = {.struct_size = sizeof params};
  assert_ok(sable_ckks_params_choose(&params, &needs));
  keys =
      key_set_generate(&params, (sable_rlwe_key_options){.steps = steps, .step_count = step_count});
}

static void threads_share_ckks_keys_and_a_function(void **state) {
  (void)state;
  const sable_ckks_approximation interval = {sizeof interval, .low = -1, .high = 1, .degree = 5};
  sable_plaintexts *plain = NULL;
  make_ckks_keys(&(int64_t){1}, 1);
  assert_ok(sable_ckks_function_create(&sigmoid, SABLE_CKKS_SIGMOID, &interval));
  step = squash;
  step_result = squashed_slot;
  team_run(run_step);
  sable_ckks_function_free(sigmoid);
  assert_ok(encode_reals(test_stream, &plain, 0));
  assert_ok(encrypt(test_stream, &shared, plain, 0));
  team_run(ckks_product);
}

static void threads_share_a_matrix(void **state) {
  (void)state;
  const sable_ckks_matrix_shape shape = {sizeof shape, .row_count = LENGTH, .column_count = LENGTH};
  sable_ckks_matrix_plan plan = {.struct_size = sizeof plan};
  double entries[LENGTH * LENGTH] = {0};
  for (size_t row = 0; row < LENGTH; row++)
    entries[row * LENGTH + LENGTH - 1 - row] = 1;
  assert_ok(sable_ckks_matrix_plan_of(&plan, &shape));
  make_ckks_keys(plan.steps, plan.step_count);
  assert_ok(sable_ckks_matrix_encode(test_stream, &matrix, context(), &shape, entries, 2, NULL));
  step = reverse;
  step_result = reversed_slot;
  team_run(run_step);
  sable_ckks_matrix_free(matrix);
}

static void threads_share_an_evaluator(void **state) {
  (void)state;
  const sable_ckks_bootstrap_needs needs = {sizeof needs, .depth = 1,
                                            .polynomial_size = ring_size(), .allow_insecure = true};
  const sable_ckks_evaluator_options options = {sizeof options, .slot_count = LENGTH};
  sable_rlwe_params params = {.struct_size = sizeof params};
  sable_ckks_evaluator_info info = {.struct_size = sizeof info};
  assert_ok(sable_ckks_bootstrap_params_choose(&params, &needs));
  assert_ok(sable_rlwe_secret_key_generate(&keys.secret, &params));
  assert_ok(sable_rlwe_public_key_generate(&keys.public_key, keys.secret));
  assert_ok(sable_ckks_bootstrap_key_generate(&keys.server, keys.secret, LENGTH, NULL));
  assert_ok(sable_ckks_evaluator_create(test_stream, &evaluator, keys.server, &options));
  step = bootstrap;
  step_result = real_slot;
  team_run(run_step);
  assert_ok(sable_ckks_evaluator_describe(&info, evaluator));
  assert_int_equal(info.bootstrap_count, TEAM_SIZE);
  sable_ckks_evaluator_free(evaluator);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_share_bfv_keys),
      cmocka_unit_test_teardown(threads_share_ckks_keys_and_a_function, free_keys),
      cmocka_unit_test_teardown(threads_share_a_matrix, free_keys),
      cmocka_unit_test_teardown(threads_share_an_evaluator, free_keys)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
