/* What surrounds an expression's run: its cost, the circuits that a stream keeps, and threads. */
#include <pthread.h>

#include "known.h"
#include "operations.h"

static sable_expression *of_two(size_t kind, uint32_t bits, sable_expression_form form) {
  sable_expression *expression = NULL;
  assert_ok(sable_expression_create(&expression));
  const sable_term left = sable_expression_input(expression, SABLE_UNSIGNED, bits);
  const sable_term right = sable_expression_input(expression, SABLE_UNSIGNED, bits);
  sable_expression_output(expression, operations[kind].record(left, right));
  sable_expression_set_form(expression, form);
  return expression;
}

static sable_expression_cost cost_and_free(sable_expression *expression, size_t count) {
  sable_expression_cost cost = {.struct_size = sizeof cost};
  assert_ok(sable_expression_explain(test_stream, &cost, NULL, expression, count));
  sable_expression_free(expression);
  return cost;
}

static void cost_grows_with_the_count(void **state) {
  (void)state;
  const sable_expression_cost one = cost_and_free(of_two(XOR, 32, SABLE_FORM_AUTO), 1);
  const sable_expression_cost many = cost_and_free(of_two(XOR, 32, SABLE_FORM_AUTO), 1000);
  const sable_expression_cost none = cost_and_free(of_two(XOR, 32, SABLE_FORM_AUTO), 0);
  assert_int_equal(one.bootstrap_count, 16); /* one for each digit */
  assert_int_equal(many.bootstrap_count, 16000);
  assert_int_equal(many.circuit_bootstrap_count, 0);
  assert_int_equal(many.level_count, 1);
  assert_true(many.device_size > (size_t)3 * 16000 * 2049 * 8); /* the blocks of three arrays */
  assert_true(many.seconds > 10 * one.seconds && one.seconds > 0);
  assert_true(none.bootstrap_count == 0 && none.device_size == 0 && none.seconds == 0);
}

static void the_library_takes_the_sooner_form(void **state) {
  (void)state;
  for (size_t count = 1; count <= 10000; count *= 100) {
    const sable_expression_cost deep =
        cost_and_free(of_two(ADD, 64, SABLE_FORM_FEWEST_BOOTSTRAPS), count);
    const sable_expression_cost shallow = cost_and_free(of_two(ADD, 64, SABLE_FORM_SHALLOW), count);
    const sable_expression_cost picked = cost_and_free(of_two(ADD, 64, SABLE_FORM_AUTO), count);
    assert_true(deep.bootstrap_count < shallow.bootstrap_count &&
                shallow.level_count < deep.level_count);
    assert_int_equal(picked.level_count,
                     deep.seconds <= shallow.seconds ? deep.level_count : shallow.level_count);
  }
}

static void equal_work_is_shared_and_unused_work_dropped(void **state) {
  (void)state;
  sable_expression *expression = NULL;
  assert_ok(sable_expression_create(&expression));
  const sable_term x = sable_expression_input(expression, SABLE_UNSIGNED, 32);
  const sable_term y = sable_expression_input(expression, SABLE_UNSIGNED, 32);
  sable_term_divide(x, y);
  for (int twice = 0; twice < 2; twice++)
    sable_expression_output(expression, sable_term_cast(sable_term_xor(x, y), SABLE_UNSIGNED, 8));
  assert_int_equal(cost_and_free(expression, 1).bootstrap_count, 4);
}

static void a_wide_table_is_copied_and_costed(void **state) {
  (void)state;
  uint8_t entries[64];
  for (size_t i = 0; i < 64; i++)
    entries[i] = (uint8_t)(i * i * i % 251);
  const sable_lookup_table table = {sizeof table, 6, 8, entries, 1};
  sable_expression *expression = NULL;
  assert_ok(sable_expression_create(&expression));
  const sable_term x = sable_expression_input(expression, SABLE_UNSIGNED, 6);
  sable_expression_output(expression, sable_term_lookup(x, &table, SABLE_UNSIGNED));
  entries[10] = 0;
  const uint8_t ten = 10;
  uint8_t cubes[2] = {0};
  assert_ok(sable_expression_simulate(&(sable_clear_output){cubes, 1, 2}, 1, expression,
                                      &(sable_clear_input){&ten, 1, 1}, 1));
  assert_true(cubes[0] == 1000 % 251 && cubes[1] == 1000 % 251);
  assert_int_equal(cost_and_free(expression, 5).circuit_bootstrap_count, 5 * 6);
}

/* These circuits differ only in a constant, and are more than a stream keeps. */
static void a_stream_tells_its_circuits_apart(void **state) {
  (void)state;
  const known a = encrypt_random(UNSIGNED(8), 2);
  for (int64_t round = 0; round < 120; round++) {
    const int64_t mask = 128 + round % (round < 40 ? 5 : 40);
    CHECK(sable_integers_xor_clear(test_stream, &out, keys.server, a.integers, mask), UNSIGNED(8),
          2, a.values[i] ^ mask);
  }
  sable_integers_free(a.integers);
}

static void one_expression_takes_any_mix_of_inputs(void **state) {
  (void)state;
  const sbl_type type = UNSIGNED(4);
  const known choices[] = {encrypt_random(type, 3), encrypt_random(type, 3),
                           encrypt_random(type, 1), constant_of(type, 11)};
  sable_expression *expression = of_two(SUBTRACT, type.bits, SABLE_FORM_AUTO);
  for (size_t pick = 0; pick < 16; pick++) {
    const known *a = &choices[pick / 4];
    const known *b = &choices[pick % 4];
    const sable_integers *inputs[] = {a->integers, b->integers};
    CHECK(sable_expression_run(test_stream, &out, 1, keys.server, expression, inputs, 2), type,
          a->count > b->count ? a->count : b->count, wrapped(type, a->values[i] - b->values[i]));
  }
  sable_expression_free(expression);
  for (size_t i = 0; i < 4; i++)
    sable_integers_free(choices[i].integers);
}

typedef struct job {
  const sable_expression *expression;
  const sable_integers *inputs[2];
  sable_integers *product;
  sable_status status;
} job;

static void *run_job(void *context) {
  job *work = context;
  sable_stream *stream = NULL;
  work->status = sable_stream_create(sable_stream_device(test_stream), &stream);
  if (work->status == SABLE_OK)
    work->status = sable_expression_run(stream, &work->product, 1, keys.server, work->expression,
                                        work->inputs, 2);
  if (work->status == SABLE_OK)
    work->status = sable_stream_wait(stream);
  sable_stream_free(stream);
  return NULL;
}

static void threads_share_an_expression(void **state) {
  (void)state;
  enum { THREAD_COUNT = 3 };
  const known a = encrypt_random(UNSIGNED(6), 2);
  const known b = encrypt_random(UNSIGNED(6), 2);
  assert_ok(sable_stream_wait(test_stream));
  sable_expression *expression = of_two(MULTIPLY, 6, SABLE_FORM_AUTO);
  job jobs[THREAD_COUNT];
  pthread_t threads[THREAD_COUNT];
  for (size_t k = 0; k < THREAD_COUNT; k++) {
    jobs[k] = (job){.expression = expression, .inputs = {a.integers, b.integers}};
    assert_int_equal(pthread_create(&threads[k], NULL, run_job, &jobs[k]), 0);
  }
  for (size_t k = 0; k < THREAD_COUNT; k++) {
    assert_int_equal(pthread_join(threads[k], NULL), 0);
    assert_ok(jobs[k].status);
    EXPECT(jobs[k].product, UNSIGNED(6), 2, a.values[i] * b.values[i] % 64);
  }
  sable_expression_free(expression);
  sable_integers_free(a.integers);
  sable_integers_free(b.integers);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cost_grows_with_the_count),
      cmocka_unit_test(the_library_takes_the_sooner_form),
      cmocka_unit_test(equal_work_is_shared_and_unused_work_dropped),
      cmocka_unit_test(a_wide_table_is_copied_and_costed),
      cmocka_unit_test(a_stream_tells_its_circuits_apart),
      cmocka_unit_test(one_expression_takes_any_mix_of_inputs),
      cmocka_unit_test(threads_share_an_expression),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
