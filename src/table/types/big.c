#include "table/types/big.h"

#include <math.h>
#include <string.h>

static bool is_negative(sbl_big value) {
  return value.words[SBL_BIG_WORDS - 1] >> 63;
}

sbl_big sbl_big_of(sbl_int128 value) {
  sbl_big big = {{(uint64_t)value, (uint64_t)((sbl_uint128)value >> 64)}};
  for (size_t i = 2; i < SBL_BIG_WORDS; i++)
    big.words[i] = value < 0 ? UINT64_MAX : 0;
  return big;
}

sbl_big sbl_big_power_of_ten(uint32_t exponent) {
  sbl_big power = sbl_big_of(1);
  for (; exponent > 0; exponent--)
    power = sbl_big_multiply(sbl_big_of(10), power);
  return power;
}

sbl_big sbl_big_add(sbl_big left, sbl_big right) {
  sbl_uint128 carry = 0;
  for (size_t i = 0; i < SBL_BIG_WORDS; i++, carry >>= 64) {
    carry += (sbl_uint128)left.words[i] + right.words[i];
    left.words[i] = (uint64_t)carry;
  }
  return left;
}

static sbl_big complement(sbl_big value) {
  for (size_t i = 0; i < SBL_BIG_WORDS; i++)
    value.words[i] = ~value.words[i];
  return value;
}

sbl_big sbl_big_negate(sbl_big value) {
  return sbl_big_add(complement(value), sbl_big_of(1));
}

sbl_big sbl_big_subtract(sbl_big left, sbl_big right) {
  return sbl_big_add(left, sbl_big_negate(right));
}

sbl_big sbl_big_abs(sbl_big value) {
  return is_negative(value) ? sbl_big_negate(value) : value;
}

sbl_big sbl_big_multiply(sbl_big left, sbl_big right) {
  sbl_big product = {{0}};
  for (size_t i = 0; i < SBL_BIG_WORDS; i++) {
    sbl_uint128 carry = 0;
    for (size_t j = 0; left.words[i] != 0 && i + j < SBL_BIG_WORDS; j++, carry >>= 64) {
      carry += (sbl_uint128)left.words[i] * right.words[j] + product.words[i + j];
      product.words[i + j] = (uint64_t)carry;
    }
  }
  return product;
}

/* A negative value is -1 - n for its complement n, and so its quotient is -1 - n / divisor. */
sbl_big sbl_big_divide(sbl_big value, uint64_t divisor, uint64_t *remainder) {
  const bool negative = is_negative(value);
  sbl_big quotient = negative ? complement(value) : value;
  uint64_t rest = 0;
  for (size_t i = SBL_BIG_WORDS; i-- > 0;) {
    const sbl_uint128 part = (sbl_uint128)rest << 64 | quotient.words[i];
    if (part == 0)
      continue;
    quotient.words[i] = (uint64_t)(part / divisor);
    rest = (uint64_t)part - quotient.words[i] * divisor;
  }
  *remainder = negative ? divisor - 1 - rest : rest;
  return negative ? complement(quotient) : quotient;
}

sbl_big sbl_big_quotient(sbl_big dividend, sbl_big divisor, sbl_big *remainder) {
  const sbl_big top = sbl_big_abs(dividend);
  const sbl_big bottom = sbl_big_abs(divisor);
  sbl_big quotient = {{0}};
  sbl_big rest = {{0}};
  if (sbl_big_bits(bottom) <= 64) {
    quotient = sbl_big_divide(top, bottom.words[0], &rest.words[0]);
  } else {
    for (uint32_t bit = sbl_big_bits(top); bit-- > 0;) {
      rest = sbl_big_add(rest, rest);
      rest.words[0] |= top.words[bit / 64] >> bit % 64 & 1;
      if (sbl_big_compare(rest, bottom) >= 0) {
        rest = sbl_big_subtract(rest, bottom);
        quotient.words[bit / 64] |= (uint64_t)1 << bit % 64;
      }
    }
  }
  if (remainder)
    *remainder = is_negative(dividend) ? sbl_big_negate(rest) : rest;
  return is_negative(dividend) != is_negative(divisor) ? sbl_big_negate(quotient) : quotient;
}

int sbl_big_compare(sbl_big left, sbl_big right) {
  if (is_negative(left) != is_negative(right))
    return is_negative(left) ? -1 : 1;
  for (size_t i = SBL_BIG_WORDS; i-- > 0;)
    if (left.words[i] != right.words[i])
      return left.words[i] < right.words[i] ? -1 : 1;
  return 0;
}

int sbl_big_sign(sbl_big value) {
  return sbl_big_compare(value, (sbl_big){{0}});
}

uint32_t sbl_big_bits(sbl_big value) {
  const sbl_big magnitude = is_negative(value) ? complement(value) : value;
  for (uint32_t i = SBL_BIG_WORDS; i-- > 0;)
    if (magnitude.words[i] != 0)
      return 64 * i + sbl_bit_length(magnitude.words[i]);
  return 0;
}

sbl_big sbl_big_of_real(long double whole) {
  sbl_big magnitude;
  for (int i = 0; i < SBL_BIG_WORDS; i++)
    magnitude.words[i] = (uint64_t)fmodl(ldexpl(fabsl(whole), -64 * i), 0x1p64L);
  return whole < 0 ? sbl_big_negate(magnitude) : magnitude;
}

double sbl_big_to_real(sbl_big value, uint32_t scale) {
  const sbl_big magnitude = sbl_big_abs(value);
  long double real = 0;
  for (size_t i = SBL_BIG_WORDS; i-- > 0;)
    real = real * 0x1p64L + magnitude.words[i];
  return (double)((is_negative(value) ? -real : real) / powl(10, scale));
}

void sbl_big_format(char text[SBL_BIG_TEXT_SIZE], sbl_big value, uint32_t scale) {
  sbl_big magnitude = sbl_big_abs(value);
  char *start = text + SBL_BIG_TEXT_SIZE;
  *--start = '\0';
  for (uint32_t place = 0; place <= scale || sbl_big_sign(magnitude) > 0; place++) {
    uint64_t digit = 0;
    if (place == scale && scale > 0)
      *--start = '.';
    magnitude = sbl_big_divide(magnitude, 10, &digit);
    *--start = (char)('0' + digit);
  }
  if (is_negative(value))
    *--start = '-';
  memmove(text, start, strlen(start) + 1);
}

sbl_big sbl_big_min(sbl_big left, sbl_big right) {
  return sbl_big_compare(left, right) < 0 ? left : right;
}

sbl_big sbl_big_max(sbl_big left, sbl_big right) {
  return sbl_big_compare(left, right) > 0 ? left : right;
}

sbl_interval sbl_interval_of_type(sbl_number_type type) {
  return (sbl_interval){sbl_big_of(sbl_number_min(type)), sbl_big_of(sbl_number_max(type))};
}

sbl_interval sbl_interval_add(sbl_interval left, sbl_interval right) {
  return (sbl_interval){sbl_big_add(left.min, right.min), sbl_big_add(left.max, right.max)};
}

sbl_interval sbl_interval_negate(sbl_interval interval) {
  return (sbl_interval){sbl_big_negate(interval.max), sbl_big_negate(interval.min)};
}

sbl_interval sbl_interval_multiply(sbl_interval left, sbl_interval right) {
  const sbl_big corners[] = {
      sbl_big_multiply(left.min, right.min), sbl_big_multiply(left.min, right.max),
      sbl_big_multiply(left.max, right.min), sbl_big_multiply(left.max, right.max)};
  return (sbl_interval){
      sbl_big_min(sbl_big_min(corners[0], corners[1]), sbl_big_min(corners[2], corners[3])),
      sbl_big_max(sbl_big_max(corners[0], corners[1]), sbl_big_max(corners[2], corners[3]))};
}

sbl_interval sbl_interval_square(sbl_interval interval) {
  sbl_interval square = sbl_interval_multiply(interval, interval);
  square.min = sbl_big_max(square.min, sbl_big_of(0));
  return square;
}

bool sbl_interval_holds(sbl_interval interval, sbl_big value) {
  return sbl_big_compare(interval.min, value) <= 0 && sbl_big_compare(value, interval.max) <= 0;
}

sbl_big sbl_interval_magnitude(sbl_interval interval) {
  return sbl_big_max(sbl_big_abs(interval.min), sbl_big_abs(interval.max));
}

sbl_number_type sbl_interval_type(sbl_interval interval, uint32_t scale) {
  const bool is_signed = is_negative(interval.min);
  const uint32_t low = sbl_big_bits(interval.min);
  const uint32_t high = sbl_big_bits(interval.max);
  const uint32_t bits = (low > high ? low : high) + is_signed;
  return (sbl_number_type){bits > 0 ? bits : 1, scale, is_signed};
}
