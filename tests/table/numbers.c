#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/size.h"
#include "support/check.h"
#include "table/types/big.h"
#include "table/types/number.h"

static void assert_floor(const char *text, int64_t scale, const char *expected, bool is_exact) {
  sbl_decimal number;
  bool exact = false;
  char found[SBL_BIG_TEXT_SIZE];
  assert_int_equal(sbl_decimal_parse(&number, text, strlen(text)), strlen(text));
  sbl_big_format(found, sbl_big_of(sbl_decimal_floor(&number, scale, &exact)), 0);
  assert_string_equal(found, expected);
  assert_int_equal(exact, is_exact);
}

static void every_spelling_is_exact(void **state) {
  (void)state;
  assert_floor(".12982", 5, "12982", true);
  assert_floor("-0.5", 1, "-5", true);
  assert_floor("+3", 2, "300", true);
  assert_floor("1e3", 0, "1000", true);
  assert_floor("1.5E+2", 0, "150", true);
  assert_floor("1500e-2", 0, "15", true);
  assert_floor("7.", 0, "7", true);
  assert_floor("-0.000", 0, "0", true);
  assert_floor("0e99999999999999999999", 0, "0", true);
  assert_floor("100.001", 3, "100001", true);
  assert_floor("00000000000000000000000000000000000000000000012", 0, "12", true);
  assert_floor("2.5000000000000000000000000000000000000000000000", 1, "25", true);
  assert_floor("9007199254740993", 0, "9007199254740993", true); /* no double holds it */
  assert_floor("18446744073709551615", 0, "18446744073709551615", true);
  assert_floor("-9.223372036854775808", 18, "-9223372036854775808", true);
}

static void what_does_not_fit_rounds_down_and_says_so(void **state) {
  (void)state;
  assert_floor("2.75", 1, "27", false);
  assert_floor("-2.75", 1, "-28", false);
  assert_floor("1e-999999999999", 0, "0", false);
  assert_floor("-1e-999999999999", 0, "-1", false);
  assert_floor("5.00000000000000000000000000000000000000000000001", 0, "5", false);
  assert_floor("-5.00000000000000000000000000000000000000000000001", 0, "-6", false);
  assert_floor("4.99999999999999999999999999999999999999999999999", 0, "4", false);
  assert_floor("1e999999999999", 0, "100000000000000000000000000000000000000", false);
  assert_floor("-3e38", 0, "-100000000000000000000000000000000000000", false);
}

static void a_number_ends_where_its_grammar_does(void **state) {
  (void)state;
  static const struct {
    const char *text;
    size_t length;
  } cases[] = {{"", 0},    {".", 0},    {"-", 0},   {"+.e1", 0},  {"--1", 0}, {"nan", 0}, {"1e", 1},
               {"1e+", 1}, {"0x10", 1}, {"1,5", 1}, {"1.2.3", 3}, {"5%", 1},  {"1 0", 1}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    sbl_decimal number;
    assert_int_equal(sbl_decimal_parse(&number, cases[i].text, strlen(cases[i].text)),
                     cases[i].length);
  }
}

static void text_and_integers_go_round(void **state) {
  (void)state;
  char text[SBL_BIG_TEXT_SIZE];
  sbl_big_format(text, sbl_big_of(-50), 2);
  assert_string_equal(text, "-0.50");
  sbl_big_format(text, sbl_big_of(0), 3);
  assert_string_equal(text, "0.000");
  for (int round = 0; round < 10000; round++) {
    const int64_t value = (int64_t)test_random() / ((int64_t)1 << (round % 63));
    const uint32_t scale = (uint32_t)round % 39;
    char expected[SBL_BIG_TEXT_SIZE];
    (void)snprintf(expected, sizeof expected, "%" PRId64, value);
    sbl_big_format(text, sbl_big_of(value), scale);
    assert_floor(text, scale, expected, true);
  }
}

static void types_have_one_spelling(void **state) {
  (void)state;
  static const char *const good[] = {"u1", "i1", "u8", "i13", "u64", "i32.2", "u64.38"};
  static const char *const bad[] = {"",   "u",   "u0",    "u65",   "f32", "u8.",        "u8.39",
                                    "8u", "u-8", "u8.-1", "u8.1.", "u8 ", "u4294967304"};
  sbl_number_type type;
  char text[SBL_TYPE_TEXT_SIZE];
  for (size_t i = 0; i < SBL_COUNT_OF(good); i++) {
    assert_true(sbl_number_type_parse(&type, good[i]));
    sbl_number_type_format(text, type);
    assert_string_equal(text, good[i]);
  }
  for (size_t i = 0; i < SBL_COUNT_OF(bad); i++)
    assert_false(sbl_number_type_parse(&type, bad[i]));
  assert_true(sbl_number_type_parse(&type, "I64.0"));
  assert_true(sbl_number_min(type) == INT64_MIN && sbl_number_max(type) == INT64_MAX);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_spelling_is_exact),
                                     cmocka_unit_test(what_does_not_fit_rounds_down_and_says_so),
                                     cmocka_unit_test(a_number_ends_where_its_grammar_does),
                                     cmocka_unit_test(text_and_integers_go_round),
                                     cmocka_unit_test(types_have_one_spelling)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
