#include "table/decrypt/cell.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
  QUOTIENT_DIGITS = 15,
  LEAST_PLAIN_EXPONENT = -4 /* as for %g */
};

void sbl_cell_exact(sable_cell_info *info, char text[SBL_BIG_TEXT_SIZE], sbl_big value,
                    uint32_t scale) {
  *info = (sable_cell_info){.is_exact = true, .value = sbl_big_to_real(value, scale)};
  memcpy(info->scaled, value.words, sizeof info->scaled);
  sbl_big_format(text, value, scale);
}

static int digit_count(sbl_big value) {
  char digits[SBL_BIG_TEXT_SIZE];
  sbl_big_format(digits, sbl_big_abs(value), 0);
  return (int)strlen(digits);
}

/* Writes digits * 10^exponent with one digit before the point, and all the others after it. */
static void write_scientific(char text[SBL_BIG_TEXT_SIZE], sbl_big digits, int exponent) {
  const int decimals = digit_count(digits) - 1;
  sbl_big_format(text, digits, (uint32_t)decimals);
  const size_t used = strlen(text);
  (void)snprintf(text + used, SBL_BIG_TEXT_SIZE - used, "e%+03d", exponent + decimals);
}

static sbl_big drop_digit(sbl_big digits, uint64_t *dropped) {
  return sbl_big_divide(digits, 10, dropped);
}

/* Rounds digits * 10^exponent, which is positive, half up and drops its trailing zeros. */
static sbl_big round_quotient(sbl_big digits, int *exponent) {
  uint64_t dropped = 0;
  for (int count = digit_count(digits); count > QUOTIENT_DIGITS; count--, ++*exponent)
    digits = drop_digit(digits, &dropped);
  digits = sbl_big_add(digits, sbl_big_of(dropped >= 5));
  for (sbl_big less = drop_digit(digits, &dropped); dropped == 0; ++*exponent) {
    digits = less;
    less = drop_digit(digits, &dropped);
  }
  return digits;
}

/* There is always a digit after the point. */
static void write_quotient(char text[SBL_BIG_TEXT_SIZE], sbl_big digits, int exponent) {
  const int leading = exponent + digit_count(digits) - 1;
  const bool is_plain = leading >= LEAST_PLAIN_EXPONENT && leading < QUOTIENT_DIGITS;
  const int last_place = is_plain ? -1 : leading - 1;
  for (; exponent > last_place; exponent--)
    digits = sbl_big_multiply(sbl_big_of(10), digits);
  if (is_plain)
    sbl_big_format(text, digits, (uint32_t)-exponent);
  else
    write_scientific(text, digits, exponent);
}

void sbl_cell_quotient(sable_cell_info *info, char text[SBL_BIG_TEXT_SIZE], sbl_big value,
                       uint32_t scale, sbl_big divisor) {
  const double real = sbl_big_to_real(value, scale) / sbl_big_to_real(divisor, 0);
  *info = (sable_cell_info){.value = real, .error_bound = 2 * DBL_EPSILON * fabs(real)};
  if (sbl_big_sign(value) == 0) {
    sbl_big_format(text, value, 1);
    return;
  }
  /* The division then leaves a digit to round by. */
  const int wanted = QUOTIENT_DIGITS + 1 + digit_count(divisor) - digit_count(value);
  const int added = wanted > 0 ? wanted : 0;
  int exponent = -(int)scale - added;
  const sbl_big widened =
      sbl_big_multiply(sbl_big_abs(value), sbl_big_power_of_ten((uint32_t)added));
  const sbl_big digits = round_quotient(sbl_big_quotient(widened, divisor, NULL), &exponent);
  write_quotient(text, sbl_big_sign(value) < 0 ? sbl_big_negate(digits) : digits, exponent);
}

void sbl_cell_real(sable_cell_info *info, char text[SBL_BIG_TEXT_SIZE], double value,
                   double error_bound, uint32_t max_decimals) {
  /* A double has its own rounding, which also keeps the digits below within a word. */
  const double bound = error_bound + DBL_EPSILON * fabs(value);
  *info = (sable_cell_info){.value = value, .error_bound = bound};
  const long double unit = 2 * ((long double)error_bound + DBL_EPSILON * fabs(value));
  const int last_place = (int)fmaxl(ceill(log10l(unit)), -(long double)max_decimals);
  const sbl_big digits = sbl_big_of(llroundl(value / powl(10, last_place)));
  if (last_place <= 0)
    sbl_big_format(text, digits, (uint32_t)-last_place);
  else
    write_scientific(text, digits, last_place);
}
