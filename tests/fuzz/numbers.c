/* A cell as a number, against the C library, and as a type. The first byte picks the decimal mark.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "fuzz.h"
#include "table/csv/number.h"
#include "table/types/column.h"
#include "table/types/number_range.h"

static void set_up(void) {
  static const char *const cells[] = {"-12.50e+3",   "18446744073709551615",
                                      "1,234,567.8", "\u22121\u202f234,5",
                                      "(\u20ac5)",   "#N/A",
                                      "i32.2?",      "text16",
                                      "category",    ".000000000000000000000000000000000000015"};
  for (size_t i = 0; i < SBL_COUNT_OF(cells); i++)
    add_seed((uint8_t)i, cells[i], strlen(cells[i]));
}

static bool is_near(long double found, long double expected) {
  return found == expected || fabsl(found - expected) <= 1e-15L * fabsl(expected);
}

static long double value_of(const sbl_decimal *number) {
  const long double size = (long double)number->digits * powl(10, (long double)number->exponent);
  return number->negative ? -size : size;
}

static void check_plain_number(const char *text) {
  sbl_decimal number;
  const size_t length = sbl_decimal_parse(&number, text, strlen(text));
  if (length == 0 || strpbrk(text, "xX")) /* strtold reads hexadecimal too */
    return;
  char *end = NULL;
  const long double expected = strtold(text, &end);
  REQUIRE(end == text + length);
  REQUIRE(llabs(number.exponent) > 4000 || is_near(value_of(&number), expected));
}

/* The type that is inferred holds the number exactly. */
static void check_inferred_type(const sbl_decimal *number, bool tight) {
  sbl_number_range range = {0};
  if (!sbl_number_range_widen(&range, number))
    return;
  const sbl_number_type type = sbl_number_range_type(&range, tight);
  bool exact = false;
  const sbl_int128 scaled = sbl_decimal_floor(number, type.scale, &exact);
  REQUIRE(sbl_number_type_valid(type, SBL_MAX_COLUMN_BITS, SABLE_MAX_SCALE));
  REQUIRE(exact && sbl_number_fits(type, scaled));
  REQUIRE(is_near((long double)scaled / powl(10, type.scale), value_of(number)));
}

static void check_type(const char *text) {
  sbl_column column;
  sbl_column again;
  if (!sbl_column_parse_type(&column, text))
    return;
  sbl_column_format_type(&column);
  REQUIRE(sbl_column_parse_type(&again, column.type_text));
  REQUIRE(sbl_column_same_values(&column, &again) && column.is_nullable == again.is_nullable);
}

static void run(const uint8_t *bytes, size_t size) {
  const char mark = bytes[0] & 1 ? ',' : '.';
  const sbl_text cell = {(const char *)bytes + 1, size - 1};
  sbl_decimal number;
  if (sbl_csv_number_parse(&number, cell, mark))
    check_inferred_type(&number, bytes[0] & 2);
  else
    REQUIRE(sbl_likeness_of(cell, mark) < SBL_LIKENESS_COUNT);
  REQUIRE(sbl_text_printable(sbl_text_of(sbl_excerpt_of(cell).text)));
  char *text = as_text(bytes + 1, size - 1);
  check_plain_number(text);
  check_type(text);
  free(text);
}

const fuzz_target fuzz_numbers = {"numbers", set_up, run, LLVMFuzzerMutate};
