/* Results hold equal ciphertexts, whose noises add up in full. So no lookup of a public operation
 * may have weights whose 1-norm is more than the set tolerates. This watches the CPU's kernels. */
#include <stdlib.h>

#include "device/torus_kernels.h"
#include "integer/handle.h"
#include "rig.h"
#include "support/tfhe_fixture.h"

enum { COUNT = 40 };

static const sbl_torus_kernels *kernels;
static int64_t largest_norm;

static sable_status watch_combine(sable_stream *stream, const sbl_combine_job *job) {
  for (size_t i = 0; i < job->combination_count; i++) {
    int64_t norm = 0;
    for (size_t term = 0; term < job->combinations[i].term_count; term++)
      norm += llabs(job->terms[job->combinations[i].first_term + term].weight);
    largest_norm = norm > largest_norm ? norm : largest_norm;
  }
  return kernels->combine(stream, job);
}

static sable_integers *encrypt_alternating(sable_signedness signedness, uint32_t bits, int8_t odd) {
  int8_t values[COUNT];
  for (int i = 0; i < COUNT; i++)
    values[i] = (int8_t)(i % 2 * odd);
  sable_integers *made = NULL;
  assert_ok(
      sable_integers_encrypt(test_stream, &made, keys.secret, signedness, bits, values, 1, COUNT));
  return made;
}

static sable_integers *widened(const sable_integers *in, sable_signedness signedness) {
  sable_integers *out = NULL;
  assert_ok(sable_integers_cast(test_stream, &out, keys.server, in, signedness, 64));
  return out;
}

static const char *block_of(const sable_integers *integers, size_t digit, size_t lane) {
  return (const char *)integers->blocks->words.address +
         (digit * COUNT + lane) * integers->blocks->set.info.block_size;
}

/* Checks the second element, or the only one, and frees the array. */
static void expect(sable_integers *result, int64_t value) {
  int64_t values[COUNT];
  assert_ok(sable_integers_decrypt(test_stream, values, sizeof *values, result->count, keys.secret,
                                   result));
  assert_int_equal(values[result->count > 1], value);
  assert_in_range(largest_norm, 1, 5);
  sable_integers_free(result);
}

static void sign_digits_and_repeated_results_are_copies(void **state) {
  (void)state;
  sable_integers *narrow = encrypt_alternating(SABLE_SIGNED, 4, -3);
  sable_integers *wide = widened(narrow, SABLE_SIGNED);
  sable_integers *again = widened(narrow, SABLE_SIGNED);
  const size_t size = wide->blocks->set.info.block_size;
  assert_memory_equal(block_of(wide, 5, 1), block_of(wide, 20, 1), size);
  assert_memory_equal(block_of(wide, 5, 1), block_of(again, 5, 1), size);
  sable_integers *out = NULL;
  for (int comparison = 0; comparison < COMPARISON_COUNT; comparison++) {
    assert_ok(sable_integers_compare_clear(test_stream, &out, keys.server, wide,
                                           (sable_comparison)comparison, -1));
    expect(out, comparison_holds(comparison, -2));
  }
  assert_ok(sable_integers_compare(test_stream, &out, keys.server, wide, SABLE_EQUAL, again));
  expect(out, 1);
  assert_ok(sable_integers_add(test_stream, &out, keys.server, wide, again));
  expect(out, -6);
  sable_integers_free(again);
  sable_integers_free(wide);
  sable_integers_free(narrow);
}

/* High digits of 0 and differences of copies have no mask, so lookups on them give one ciphertext
 * in all lanes. */
static void the_lanes_of_a_result_may_be_copies(void **state) {
  (void)state;
  sable_integers *narrow = encrypt_alternating(SABLE_UNSIGNED, 2, 3);
  sable_integers *wide = widened(narrow, SABLE_UNSIGNED);
  sable_integers *doubled = NULL;
  sable_integers *out = NULL;
  assert_ok(sable_integers_add(test_stream, &doubled, keys.server, wide, wide));
  sable_integers *equal = NULL;
  sable_integers *again = widened(narrow, SABLE_UNSIGNED);
  assert_ok(sable_integers_compare(test_stream, &equal, keys.server, wide, SABLE_EQUAL, again));
  assert_memory_equal(block_of(equal, 0, 0), block_of(equal, 0, 1),
                      equal->blocks->set.info.block_size);
  assert_ok(sable_integers_sum(test_stream, &out, keys.server, equal));
  expect(out, COUNT);
  assert_ok(sable_integers_sum(test_stream, &out, keys.server, doubled));
  expect(out, (int64_t)3 * COUNT);
  sable_integers_free(again);
  sable_integers_free(equal);
  sable_integers_free(doubled);
  sable_integers_free(wide);
  sable_integers_free(narrow);
}

static void the_budget_for_copies_is_the_most_that_keeps_the_bound(void **state) {
  (void)state;
  const char *const names[] = {"default", "4bit-classic", "4bit-group3"};
  for (size_t i = 0; i < 3; i++) {
    sable_tfhe_params params = named_params(names[i]);
    sbl_tfhe_set set;
    assert_ok(sbl_tfhe_set_create(&set, &params));
    params.max_norm = (uint32_t)sbl_circuit_copy_budget(&set);
    assert_true(i > 0 || params.max_norm == 8); /* as the docs say */
    assert_true(params_info(&params).log2_failure <= -128);
    params.max_norm++;
    assert_true(params.max_norm > SBL_WEIGHT_BUDGET || params_info(&params).log2_failure > -128);
  }
}

/* A query then does not trust its rows' lanes. */
static void a_constant_output_is_seen(void **state) {
  (void)state;
  sbl_circuit *circuit = NULL;
  assert_ok(sbl_circuit_create(&circuit));
  const sbl_value input = sbl_input(circuit, 3);
  for (int weight = 0; weight >= -1; weight--) {
    sbl_program *program = NULL;
    sbl_output(circuit, sbl_add_scaled(circuit, input, weight, input));
    assert_ok(sbl_circuit_compile(&program, circuit));
    bool all_do = false;
    assert_ok(sbl_program_outputs_depend_on(&all_do, program, 1));
    assert_int_equal(all_do, weight != -1);
    sbl_program_free(program);
  }
  sbl_circuit_free(circuit);
}

int main(void) {
  test_open_stream(1, NULL);
  sable_device *device = sable_stream_device(test_stream);
  static sbl_torus_kernels watched;
  kernels = device->torus;
  watched = *kernels;
  watched.combine = watch_combine;
  device->torus = &watched;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sign_digits_and_repeated_results_are_copies),
      cmocka_unit_test(the_lanes_of_a_result_may_be_copies),
      cmocka_unit_test(the_budget_for_copies_is_the_most_that_keeps_the_bound),
      cmocka_unit_test(a_constant_output_is_seen),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
