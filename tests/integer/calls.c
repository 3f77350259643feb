/* Every element-by-element call of sable/integer.h on ciphertexts, against C's own arithmetic. */
#include <stdlib.h>

#include "known.h"
#include "operations.h"

typedef struct pair {
  sbl_type left_type;
  sbl_type right_type;
  known left;
  known right;
  size_t count; /* of a result */
} pair;

#define LEFT(i) ((number){in->left_type, in->left.values[i]})
#define RIGHT(i) ((number){in->right_type, in->right.values[i]})

typedef sable_status call_for_two(sable_stream *stream, sable_integers **first,
                                  sable_integers **second, const sable_server_key *key,
                                  const sable_integers *left, const sable_integers *right);

static void check_second_results(const pair *in) {
  static call_for_two *const checked[] = {[ADD] = sable_integers_add_checked,
                                          [SUBTRACT] = sable_integers_subtract_checked,
                                          [MULTIPLY] = sable_integers_multiply_checked,
                                          [DIVIDE] = sable_integers_divide_with_remainder};
  const sbl_type common = narrowest_for(in->left_type, in->right_type);
  for (size_t kind = ADD; kind <= DIVIDE; kind++) {
    sable_integers *second = NULL;
    CHECK(checked[kind](test_stream, &out, &second, keys.server, in->left.integers,
                        in->right.integers),
          common, in->count, result_of(kind, LEFT(i), RIGHT(i)));
    if (kind == DIVIDE)
      EXPECT(second, common, in->count, result_of(REMAINDER, LEFT(i), RIGHT(i)));
    else
      EXPECT(second, SBL_BOOLEAN, in->count, overflows(kind, LEFT(i), RIGHT(i)));
  }
}

static void check_choices(const pair *in) {
  const sable_integers *a = in->left.integers;
  const sable_integers *b = in->right.integers;
  const int64_t *x = in->left.values;
  const int64_t *y = in->right.values;
  for (int k = 0; k < COMPARISON_COUNT; k++)
    CHECK(sable_integers_compare(test_stream, &out, keys.server, a, (sable_comparison)k, b),
          SBL_BOOLEAN, in->count, comparison_holds(k, x[i] - y[i]));
  const known c = encrypt_random(SBL_BOOLEAN, in->count);
  CHECK(sable_integers_select(test_stream, &out, keys.server, c.integers, a, b),
        narrowest_for(in->left_type, in->right_type), in->count, c.values[i] ? x[i] : y[i]);
  CHECK(sable_integers_select(test_stream, &out, keys.server, c.integers, b, NULL), in->right_type,
        in->count, c.values[i] ? y[i] : 0);
  sable_integers_free(c.integers);
}

/* Frees the operands. */
static void check_pair(const pair *in) {
  for (size_t kind = 0; kind < OPERATION_COUNT; kind++)
    CHECK(operations[kind].call(test_stream, &out, keys.server, in->left.integers,
                                in->right.integers),
          type_of_result(kind, in->left_type, in->right_type), in->count,
          result_of(kind, LEFT(i), RIGHT(i)));
  check_second_results(in);
  check_choices(in);
  sable_integers_free(in->left.integers);
  if (in->right.integers != in->left.integers)
    sable_integers_free(in->right.integers);
}

static void check_arrays(sbl_type left, size_t left_count, sbl_type right, size_t right_count) {
  check_pair(&(pair){left, right, encrypt_random(left, left_count),
                     encrypt_random(right, right_count),
                     left_count == 1 ? right_count : left_count});
}

static void two_arrays(void **state) {
  (void)state;
  check_arrays(UNSIGNED(8), 4, UNSIGNED(8), 4);
  check_arrays(UNSIGNED(6), 4, SIGNED(3), 4);
  check_arrays(SIGNED(11), 1, SIGNED(3), 1);
  check_arrays(SBL_BOOLEAN, 9, SBL_BOOLEAN, 9);
  check_arrays(SIGNED(1), 4, SIGNED(1), 4);
}

static void empty_arrays(void **state) {
  (void)state;
  check_arrays(UNSIGNED(8), 0, UNSIGNED(4), 0);
  check_arrays(UNSIGNED(8), 1, UNSIGNED(4), 0);
  check_arrays(UNSIGNED(8), 0, UNSIGNED(4), 1);
}

static void one_element_pairs_with_all(void **state) {
  (void)state;
  check_arrays(SIGNED(4), 1, UNSIGNED(3), 3);
  check_arrays(UNSIGNED(4), 3, UNSIGNED(2), 1);
}

static void a_tiny_budget(void **state) {
  (void)state;
  sable_stream_set_budget(test_stream, 1);
  check_arrays(SIGNED(4), 3, UNSIGNED(3), 3);
  check_arrays(SIGNED(4), 3, UNSIGNED(3), 1);
  sable_stream_set_budget(test_stream, 0);
}

static void an_operand_given_twice(void **state) {
  (void)state;
  const known a = encrypt_random(SIGNED(6), 3);
  check_pair(&(pair){SIGNED(6), SIGNED(6), a, a, a.count});
}

static void constants_on_either_side(void **state) {
  (void)state;
  const sbl_type narrow = UNSIGNED(3);
  const sbl_type wide = SIGNED(6);
  check_pair(&(pair){wide, narrow, encrypt_random(wide, 3), constant_of(narrow, 5), 3});
  check_pair(&(pair){wide, narrow, encrypt_random(wide, 3), constant_of(narrow, 0), 3});
  check_pair(&(pair){narrow, wide, encrypt_random(narrow, 3), constant_of(wide, -1), 3});
  check_pair(&(pair){wide, narrow, constant_of(wide, -19), encrypt_random(narrow, 3), 3});
  check_pair(&(pair){wide, narrow, constant_of(wide, -32), constant_of(narrow, 3), 1});
}

static void check_alone(sbl_type type, size_t count) {
  const known a = encrypt_random(type, count);
  const int64_t *x = a.values;
  CHECK(sable_integers_negate(test_stream, &out, keys.server, a.integers), type, count,
        wrapped(type, -x[i]));
  CHECK(sable_integers_abs(test_stream, &out, keys.server, a.integers), type, count,
        wrapped(type, llabs(x[i])));
  CHECK(sable_integers_not(test_stream, &out, keys.server, a.integers), type, count,
        wrapped(type, ~x[i]));
  CHECK(sable_integers_cast(test_stream, &out, keys.server, a.integers, SABLE_SIGNED, 13),
        SIGNED(13), count, x[i]);
  CHECK(sable_integers_cast(test_stream, &out, keys.server, a.integers, SABLE_UNSIGNED, 3),
        UNSIGNED(3), count, x[i] & 7);
  check_and_free(&a, type);
}

static void one_operand(void **state) {
  (void)state;
  check_alone(SIGNED(7), 12);
  check_alone(UNSIGNED(8), 4);
  check_alone(SBL_BOOLEAN, 4);
}

typedef sable_status number_call(sable_stream *stream, sable_integers **out,
                                 const sable_server_key *key, const sable_integers *left,
                                 int64_t right);
typedef sable_status amount_call(sable_stream *stream, sable_integers **out,
                                 const sable_server_key *key, const sable_integers *in,
                                 uint32_t amount);

static void check_short_forms(sbl_type type, int64_t clear, uint32_t amount) {
  static number_call *const with_number[OPERATION_COUNT] = {
      [ADD] = sable_integers_add_clear,
      [SUBTRACT] = sable_integers_subtract_clear,
      [MULTIPLY] = sable_integers_multiply_clear,
      [DIVIDE] = sable_integers_divide_clear,
      [REMAINDER] = sable_integers_remainder_clear,
      [AND] = sable_integers_and_clear,
      [OR] = sable_integers_or_clear,
      [XOR] = sable_integers_xor_clear};
  static amount_call *const with_amount[OPERATION_COUNT] = {
      [SHIFT_LEFT] = sable_integers_shift_left_clear,
      [SHIFT_RIGHT] = sable_integers_shift_right_clear,
      [ROTATE_LEFT] = sable_integers_rotate_left_clear,
      [ROTATE_RIGHT] = sable_integers_rotate_right_clear};
  const known a = encrypt_random(type, 3);
  for (size_t kind = 0; kind < OPERATION_COUNT; kind++) {
    const number right = {SIGNED(62), operations[kind].moves_bits ? amount : clear};
    if (with_number[kind] || with_amount[kind])
      CHECK(
          with_number[kind] ? with_number[kind](test_stream, &out, keys.server, a.integers, clear)
                            : with_amount[kind](test_stream, &out, keys.server, a.integers, amount),
          type, a.count, wrapped(type, operations[kind].exact((number){type, a.values[i]}, right)));
  }
  for (int k = 0; k < COMPARISON_COUNT; k++)
    CHECK(sable_integers_compare_clear(test_stream, &out, keys.server, a.integers,
                                       (sable_comparison)k, clear),
          SBL_BOOLEAN, a.count, comparison_holds(k, a.values[i] - clear));
  sable_integers_free(a.integers);
}

static void short_forms_take_the_true_number(void **state) {
  (void)state;
  check_short_forms(UNSIGNED(8), 10, 3);
  check_short_forms(UNSIGNED(8), -3, 8);
  check_short_forms(SIGNED(7), 0, 0);
  check_short_forms(SIGNED(7), 1000003, UINT32_MAX);
  check_short_forms(SIGNED(1), 0, 1);
}

static void the_extremes_of_a_clear_number(void **state) {
  (void)state;
  const known a = encrypt_random(SIGNED(8), 3);
  CHECK(sable_integers_compare_clear(test_stream, &out, keys.server, a.integers, SABLE_LESS,
                                     INT64_MAX),
        SBL_BOOLEAN, 3, 1);
  CHECK(sable_integers_subtract_clear(test_stream, &out, keys.server, a.integers, INT64_MIN),
        SIGNED(8), 3, a.values[i]);
  CHECK(sable_integers_remainder_clear(test_stream, &out, keys.server, a.integers, INT64_MIN),
        SIGNED(8), 3, a.values[i]);
  sable_integers_free(a.integers);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_arrays),
      cmocka_unit_test(empty_arrays),
      cmocka_unit_test(one_element_pairs_with_all),
      cmocka_unit_test(a_tiny_budget),
      cmocka_unit_test(an_operand_given_twice),
      cmocka_unit_test(constants_on_either_side),
      cmocka_unit_test(one_operand),
      cmocka_unit_test(short_forms_take_the_true_number),
      cmocka_unit_test(the_extremes_of_a_clear_number),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
