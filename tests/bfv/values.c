/* Values at the edges, and the calls that libraries tend to get wrong. */
#include <math.h>
#include <stdlib.h>

#include "rig.h"

enum { SIZE = 1024, ROW = SIZE / 2 };

static rig keys;      /* with t = 786433 */
static rig wide_keys; /* with 96 bits */

static int open_keys(void **state) {
  (void)state;
  rig_open_small(&keys, (sable_bfv_needs){.depth = 3, .plain_modulus = USUAL_PLAIN_MODULUS}, true);
  rig_open_small(&wide_keys, (sable_bfv_needs){.depth = 1, .plain_bits = 96}, false);
  return 0;
}

static int close_keys(void **state) {
  (void)state;
  rig_close(&wide_keys);
  rig_close(&keys);
  return 0;
}

/* Through encryption, with `per_vector` values in each. */
static sable_plaintexts *round_trip(const rig *used, const void *values, size_t count,
                                    sable_bfv_type type, size_t per_vector) {
  sable_plaintexts *plain = NULL;
  sable_vectors *vectors = NULL;
  assert_ok(
      sable_bfv_encode_as(test_stream, &plain, used->context, values, count, type, per_vector));
  assert_ok(sable_vectors_encrypt(test_stream, &vectors, used->secret, plain));
  sable_plaintexts_free(plain);
  plain = rig_decrypt(used, vectors);
  sable_vectors_free(vectors);
  return plain;
}

static void expect(sable_vectors *vectors, const residue *slots) {
  assert_int_equal(rig_count_wrong(&keys, vectors, slots), 0);
  sable_vectors_free(vectors);
}

static void any_integer_becomes_its_residue(void **state) {
  (void)state;
  const int64_t values[] = {7, -786438, 8, INT64_C(1) << 50, 9, INT64_MIN, INT64_MAX, -1};
  const uint64_t residues[SIZE] = {7, 786428, 8, 700872, 9, 203909, 582523, 786432};
  uint64_t found[SIZE];
  sable_plaintexts *plain = round_trip(&keys, values, 8, SABLE_BFV_INT64, 0);
  assert_ok(sable_bfv_decode_as(test_stream, found, SIZE, SABLE_BFV_UINT64, 0, plain));
  assert_memory_equal(found, residues, sizeof found);
  sable_plaintexts_free(plain);
}

static void unsigned_values_decode_as_signed(void **state) {
  (void)state;
  const uint64_t values[] = {1, UINT64_C(1) << 63, 2, UINT64_MAX, 393216, 393217};
  const int64_t nearest[SIZE] = {1, -203909, 2, 378614, 393216, -393216};
  int64_t found[SIZE];
  sable_plaintexts *plain = round_trip(&keys, values, 6, SABLE_BFV_UINT64, 0);
  assert_ok(sable_bfv_decode(test_stream, found, SIZE, plain));
  assert_memory_equal(found, nearest, sizeof found);
  sable_plaintexts_free(plain);
}

static void short_vectors_are_padded(void **state) {
  (void)state;
  const int64_t values[] = {1, -2, 3, -4, 5};
  int64_t found[3 * SIZE];
  sable_plaintexts *plain = round_trip(&keys, values, 5, SABLE_BFV_INT64, 2);
  assert_ok(sable_bfv_decode_as(test_stream, found, 5, SABLE_BFV_INT64, 2, plain));
  assert_memory_equal(found, values, sizeof values);
  assert_ok(sable_bfv_decode(test_stream, found, 3 * SIZE, plain));
  const int64_t padded[3 * SIZE] = {1, -2, [SIZE] = 3, -4, [2 * SIZE] = 5};
  assert_memory_equal(found, padded, sizeof padded);
  assert_refused(sable_bfv_decode_as(test_stream, found, 7, SABLE_BFV_INT64, 2, plain),
                 SABLE_ERROR_ARGUMENT, "ask for fewer");
  sable_plaintexts_free(plain);

  plain = round_trip(&keys, NULL, 0, SABLE_BFV_INT64, 0);
  assert_ok(sable_bfv_decode(test_stream, NULL, 0, plain));
  sable_plaintexts_free(plain);
}

static void wide_values_need_a_wide_type(void **state) {
  (void)state;
  const uint64_t top = UINT64_C(1) << 63;
  const sable_int128 values[] = {
      {top - 1, 0}, {top, UINT64_MAX}, {top, 0}, {0, 1 << 30}, {0, 0 - (UINT64_C(1) << 31)}};
  sable_int128 found[5];
  int64_t narrow[5];
  sable_plaintexts *plain = round_trip(&wide_keys, values, 5, SABLE_BFV_INT128, 0);
  assert_ok(sable_bfv_decode_as(test_stream, found, 5, SABLE_BFV_INT128, 0, plain));
  assert_memory_equal(found, values, sizeof values);
  assert_ok(sable_bfv_decode(test_stream, narrow, 2, plain));
  assert_true(narrow[0] == INT64_MAX && narrow[1] == INT64_MIN);
  assert_refused(sable_bfv_decode(test_stream, narrow, 5, plain), SABLE_ERROR_DATA,
                 "slot 2 of vector 0 does not fit int64_t");
  assert_refused(sable_bfv_decode_as(test_stream, narrow, 5, SABLE_BFV_UINT64, 0, plain),
                 SABLE_ERROR_DATA, "slot 1 of vector 0 does not fit uint64_t");
  sable_plaintexts_free(plain);
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  int64_t value = 0;
  sable_plaintexts *plain = NULL;
  assert_refused(sable_bfv_encode(test_stream, &plain, NULL, &value, 1), SABLE_ERROR_ARGUMENT, "");
  assert_refused(sable_bfv_encode(test_stream, &plain, keys.context, NULL, 1), SABLE_ERROR_ARGUMENT,
                 "NULL");
  assert_refused(
      sable_bfv_encode_as(test_stream, &plain, keys.context, &value, 1, SABLE_BFV_INT64, SIZE + 1),
      SABLE_ERROR_ARGUMENT, "1024 slots");
  assert_refused(
      sable_bfv_encode_as(test_stream, &plain, keys.context, &value, 1, (sable_bfv_type)4, 0),
      SABLE_ERROR_ARGUMENT, "sable_bfv_type");
  assert_null(plain);
  assert_refused(sable_bfv_decode(test_stream, &value, 1, NULL), SABLE_ERROR_ARGUMENT, "NULL");

  residue *slots = rig_random(&keys, 1);
  sable_vectors *in = rig_encrypt(&keys, slots, 1, false);
  sable_vectors *out = NULL;
  double budget = 0;
  assert_refused(sable_vectors_rescale(test_stream, &out, in), SABLE_ERROR_UNSUPPORTED, "");
  assert_refused(sable_bfv_measure_budget(test_stream, &budget, wide_keys.secret, in),
                 SABLE_ERROR_KEY, "");
  sable_vectors_free(in);
  free(slots);
}

static void product_with_all_minus_three(void **state) {
  (void)state;
  int64_t factors[SIZE];
  residue *slots = rig_random(&keys, 1);
  sable_vectors *in = rig_encrypt(&keys, slots, 1, true);
  for (size_t i = 0; i < SIZE; i++) {
    factors[i] = -3;
    slots[i] = slots[i] * (USUAL_PLAIN_MODULUS - 3) % USUAL_PLAIN_MODULUS;
  }
  sable_plaintexts *plain = NULL;
  sable_vectors *out = NULL;
  assert_ok(sable_bfv_encode(test_stream, &plain, keys.context, factors, SIZE));
  assert_ok(sable_vectors_multiply_plain(test_stream, &out, in, plain));
  assert_true(fabs(rig_measure(&keys, in) - rig_measure(&keys, out) - log2(3)) < 0.01);
  expect(out, slots);
  assert_ok(sable_vectors_multiply_clear(test_stream, &out, in, USUAL_PLAIN_MODULUS - 3));
  assert_true(fabs(rig_noise(in).budget - rig_noise(out).budget - log2(3)) < 0.01);
  expect(out, slots);
  sable_plaintexts_free(plain);
  sable_vectors_free(in);
  free(slots);
}

static void zero_results_stay_usable(void **state) {
  (void)state;
  static const residue zeros[SIZE];
  residue *slots = rig_random(&keys, 1);
  sable_vectors *in = rig_encrypt(&keys, slots, 1, false);
  sable_plaintexts *zero = rig_encode(test_stream, &keys, zeros, 1);
  sable_vectors *results[3] = {NULL};
  assert_ok(sable_vectors_subtract(test_stream, &results[0], in, in));
  assert_ok(sable_vectors_multiply_clear(test_stream, &results[1], in, 0));
  assert_ok(sable_vectors_multiply_plain(test_stream, &results[2], in, zero));
  for (size_t i = 0; i < 3; i++) {
    sable_vectors *out = NULL;
    assert_ok(sable_vectors_add(test_stream, &out, results[i], in));
    expect(out, slots);
    assert_ok(sable_vectors_multiply(test_stream, &out, keys.server, in, results[i]));
    expect(out, zeros);
    assert_true(rig_measure(&keys, results[i]) > rig_noise(results[i]).budget);
    expect(results[i], zeros);
  }
  sable_plaintexts_free(zero);
  sable_vectors_free(in);
  free(slots);
}

static void cube_plus_a_lower_level_in_one_variable(void **state) {
  (void)state;
  residue *slots = rig_random(&keys, 2);
  sable_vectors *x = rig_encrypt(&keys, slots, 1, false);
  sable_vectors *y = rig_encrypt(&keys, slots + SIZE, 1, true);
  const uint32_t level = info_of(y).level - 2;
  sable_vectors *steps[3] = {y, x, NULL};
  assert_ok(sable_vectors_drop_to_level(test_stream, &y, y, level));
  assert_ok(sable_vectors_square(test_stream, &x, keys.server, x));
  steps[2] = x;
  assert_ok(sable_vectors_multiply(test_stream, &x, keys.server, x, steps[1]));
  sable_vectors *cube = x;
  assert_ok(sable_vectors_add(test_stream, &x, x, y));
  assert_int_equal(info_of(x).level, level);
  expect(steps[1], slots);
  for (size_t i = 0; i < SIZE; i++)
    slots[i] = (slots[i] * slots[i] * slots[i] + slots[SIZE + i]) % USUAL_PLAIN_MODULUS;
  expect(x, slots);
  sable_vectors_free(cube);
  sable_vectors_free(steps[2]);
  sable_vectors_free(steps[0]);
  sable_vectors_free(y);
  free(slots);
}

static void rotations_by_any_amount(void **state) {
  (void)state;
  static const int64_t amounts[] = {0,         1,        -1, ROW, SIZE, SIZE + 3, -5 * ROW - 2,
                                    INT64_MIN, INT64_MAX};
  residue *slots = rig_random(&keys, 1);
  sable_vectors *in = rig_encrypt(&keys, slots, 1, false);
  for (size_t k = 0; k < sizeof amounts / sizeof *amounts; k++) {
    residue turned[SIZE];
    for (size_t i = 0; i < SIZE; i++)
      turned[i] = slots[i / ROW * ROW + (i + (size_t)amounts[k]) % ROW];
    sable_vectors *out = NULL;
    assert_ok(sable_vectors_rotate(test_stream, &out, keys.server, in, amounts[k]));
    expect(out, turned);
  }
  sable_vectors_free(in);
  free(slots);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_integer_becomes_its_residue),
      cmocka_unit_test(unsigned_values_decode_as_signed),
      cmocka_unit_test(short_vectors_are_padded),
      cmocka_unit_test(wide_values_need_a_wide_type),
      cmocka_unit_test(bad_arguments_are_refused),
      cmocka_unit_test(product_with_all_minus_three),
      cmocka_unit_test(zero_results_stay_usable),
      cmocka_unit_test(cube_plus_a_lower_level_in_one_variable),
      cmocka_unit_test(rotations_by_any_amount),
  };
  return cmocka_run_group_tests(tests, open_keys, close_keys);
}
