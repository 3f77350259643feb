/* The calls of sable/integer.h that pick, join and rank elements, and arrays of clear values. */
#include <string.h>

#include "device/backend.h"
#include "integer/handle.h"
#include "known.h"

static const sbl_type types[] = {{1, false}, {1, true}, {5, true}, {8, false}};
enum { TYPE_COUNT = sizeof types / sizeof *types };

static void picking_and_joining(void **state) {
  (void)state;
  static const size_t indices[] = {6, 0, 3, 3, 1};
  for (size_t t = 0; t < TYPE_COUNT; t++) {
    const sbl_type type = types[t];
    const known a = encrypt_random(type, 7);
    const known b = encrypt_random(type, 3);
    const known none = encrypt_random(type, 0);
    CHECK(sable_integers_slice(test_stream, &out, a.integers, 2, 5), type, 5, a.values[2 + i]);
    CHECK(sable_integers_slice(test_stream, &out, a.integers, 7, 0), type, 0, 0);
    CHECK(sable_integers_take(test_stream, &out, a.integers, indices, 5), type, 5,
          a.values[indices[i]]);
    CHECK(sable_integers_take(test_stream, &out, none.integers, NULL, 0), type, 0, 0);
    const sable_integers *parts[] = {b.integers, none.integers, a.integers, b.integers};
    CHECK(sable_integers_join(test_stream, &out, parts, 4), type, 13,
          i < 3 || i >= 10 ? b.values[i % 10] : a.values[i - 3]);
    sable_integers_free(a.integers);
    sable_integers_free(b.integers);
    sable_integers_free(none.integers);
  }
}

static void check_extrema(sbl_type type, size_t count) {
  const known a = encrypt_random(type, count);
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  for (size_t i = 0; i < count; i++) {
    least = a.values[i] < least ? a.values[i] : least;
    greatest = a.values[i] > greatest ? a.values[i] : greatest;
  }
  CHECK(sable_integers_least(test_stream, &out, keys.server, a.integers), type, 1, least);
  CHECK(sable_integers_greatest(test_stream, &out, keys.server, a.integers), type, 1, greatest);
  sable_integers_free(a.integers);
}

static void extrema(void **state) {
  (void)state;
  for (size_t count = 1; count <= 8; count++)
    check_extrema(types[count % TYPE_COUNT], count);
}

static void extrema_in_chunks(void **state) {
  (void)state;
  const known one = encrypt_random(SIGNED(8), 1);
  const size_t budget = test_stream->budget;
  test_stream->budget = 12 * sbl_integers_array(one.integers).blocks.size; /* three champions */
  for (size_t count = 4; count <= 8; count++)
    check_extrema(SIGNED(8), count);
  test_stream->budget = budget;
  sable_integers_free(one.integers);
}

static void clear_arrays_are_operands(void **state) {
  (void)state;
  static const int16_t values[] = {-16, 0, 15, -1, 6};
  const known a = encrypt_random(SIGNED(5), 5);
  sable_integers *clear = NULL;
  assert_ok(
      sable_integers_from_clear(test_stream, &clear, keys.server, SABLE_SIGNED, 5, values, 2, 5));
  CHECK(sable_integers_multiply(test_stream, &out, keys.server, a.integers, clear), SIGNED(5), 5,
        wrapped(SIGNED(5), a.values[i] * values[i]));
  CHECK(sable_integers_sum(test_stream, &out, keys.server, clear), SIGNED(8), 1, 4);
  EXPECT(clear, SIGNED(5), 5, values[i]);
  CHECK(sable_integers_from_clear(test_stream, &out, keys.server, SABLE_SIGNED, 5, NULL, 1, 0),
        SIGNED(5), 0, 0);
  sable_integers_free(a.integers);
}

#define REFUSED(call, status, cause)                                                               \
  do {                                                                                             \
    sable_integers *out = a.integers;                                                              \
    assert_int_equal(call, status);                                                                \
    assert_non_null(strstr(sable_last_error(), cause));                                            \
    assert_null(out);                                                                              \
  } while (0)

static void refusals(void **state) {
  (void)state;
  const known a = encrypt_random(UNSIGNED(4), 3);
  const known none = encrypt_random(SIGNED(4), 0);
  const known constant = constant_of(UNSIGNED(4), 1);
  const sable_integers *parts[] = {none.integers, a.integers, constant.integers};
  const sable_status bad = SABLE_ERROR_ARGUMENT;
  REFUSED(sable_integers_slice(test_stream, &out, a.integers, 2, 2), bad, "no 2 from index 2");
  REFUSED(sable_integers_slice(test_stream, &out, a.integers, 1, SIZE_MAX), bad, "from index 1");
  REFUSED(sable_integers_take(test_stream, &out, a.integers, (size_t[]){0, 3}, 2), bad, "index 3");
  REFUSED(sable_integers_take(test_stream, &out, a.integers, NULL, 1), bad, "NULL");
  REFUSED(sable_integers_join(test_stream, &out, parts, 0), bad, "no array");
  REFUSED(sable_integers_join(test_stream, &out, parts, 2), bad, "i4 and u4");
  REFUSED(sable_integers_join(test_stream, &out, parts + 1, 2), bad, "constant");
  REFUSED(sable_integers_least(test_stream, &out, keys.server, none.integers), bad, "empty");
  REFUSED(sable_integers_from_clear(test_stream, &out, keys.server, SABLE_UNSIGNED, 4,
                                    (uint8_t[]){1, 16}, 1, 2),
          SABLE_ERROR_DATA, "index 1");
  sable_integers_free(a.integers);
  sable_integers_free(none.integers);
  sable_integers_free(constant.integers);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(picking_and_joining),
      cmocka_unit_test(extrema),
      cmocka_unit_test(extrema_in_chunks),
      cmocka_unit_test(clear_arrays_are_operands),
      cmocka_unit_test(refusals),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
