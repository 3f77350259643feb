/* The text of averages and of approximate cells. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "table/decrypt/cell.h"
#include "table/random_query.h"

static sable_cell_info info;
static char text[SBL_BIG_TEXT_SIZE];

static void averages_are_rounded_exactly(void **state) {
  (void)state;
  static const struct {
    int64_t sum;
    uint32_t scale;
    uint64_t count;
    const char *text;
  } cases[] = {{0, 3, 7, "0.0"},
               {-600, 0, 3, "-200.0"},
               {2, 0, 3, "0.666666666666667"},
               {1, 4, 1, "0.0001"},
               {-1, 5, 1, "-1.0e-05"},
               {999999999999999, 0, 1, "999999999999999.0"},
               {1999999999999999, 0, 2, "1.0e+15"},
               {INT64_MIN, 0, 1, "-9.22337203685478e+18"},
               {1, 76, (uint64_t)1 << 62, "2.16840434497101e-95"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    sbl_cell_quotient(&info, text, sbl_big_of(cases[i].sum), cases[i].scale,
                      sbl_big_of(cases[i].count));
    assert_string_equal(text, cases[i].text);
  }
}

/* SQLite rounds a double, which differs from the exact quotient's rounding near a tie. */
static void averages_are_spelled_as_by_sqlite(void **state) {
  (void)state;
  enum { ROUNDS = 5000 };
  size_t same = 0;
  for (size_t round = 0; round < ROUNDS; round++) {
    const int64_t sum = (int64_t)test_random() / ((int64_t)1 << below(63));
    const uint64_t count = 1 + below(below(2) ? 10 : 100000);
    const uint32_t scale = below(12);
    char theirs[64];
    sbl_cell_quotient(&info, text, sbl_big_of(sum), scale, sbl_big_of(count));
    sqlite3_snprintf(sizeof theirs, theirs, "%!.15g", (double)(sum / powl(10, scale) / count));
    same += strcmp(text, theirs) == 0;
    assert_true(fabs(strtod(text, NULL) - strtod(theirs, NULL)) <= 1.1e-14 * fabs(info.value));
    assert_true(fabsl(sum / powl(10, scale) / count - info.value) <= info.error_bound);
  }
  assert_true(same > ROUNDS * 95 / 100);
}

static void reals_have_the_digits_of_their_bound(void **state) {
  (void)state;
  static const struct {
    double value, bound;
    uint32_t max_decimals;
    const char *text;
  } cases[] = {{3.14159265, 4e-4, 20, "3.142"},
               {3.14159265, 6e-4, 20, "3.14"},
               {2.9999991, 1e-6, 2, "3.00"},
               {-1e-9, 1e-6, 0, "0"},
               {-1234.4, 0.4, 6, "-1234"},
               {12513377, 3e4, 6, "1.25e+07"},
               {12, 400, 6, "0e+03"},
               {0, 0, 3, "0.000"},
               {1.0 / 3, 0, 30, "0.333333333333333"},
               {1.7e308, 1e306, 0, "1.7e+308"},
               {1, 1.7e308, 0, "0e+309"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    sbl_cell_real(&info, text, cases[i].value, cases[i].bound, cases[i].max_decimals);
    assert_string_equal(text, cases[i].text);
    assert_false(info.is_exact);
    assert_true(info.value == cases[i].value && info.error_bound >= cases[i].bound);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(averages_are_rounded_exactly),
                                     cmocka_unit_test(averages_are_spelled_as_by_sqlite),
                                     cmocka_unit_test(reals_have_the_digits_of_their_bound)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
