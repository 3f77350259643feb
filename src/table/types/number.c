#include "table/types/number.h"

#include <stdio.h>
#include <string.h>

#include "sable/table.h"
#include "table/types/text.h"

enum { MAX_DIGITS = 38, MAX_EXPONENT = 1000000000 };

#define TEN_TO_THE_38 ((sbl_int128)10000000000000000000U * 10000000000000000000U)

/* Reads the digits at `*at`, of which there must be one. The value stops at MAX_EXPONENT. */
static bool take_count(int64_t *count, const char **at, const char *end) {
  const char *start = *at;
  for (*count = 0; *at < end && sbl_is_digit(**at); ++*at)
    *count = *count >= MAX_EXPONENT / 10 ? MAX_EXPONENT : *count * 10 + (**at - '0');
  return *at > start;
}

/* Steps over a sign, and says whether it is a minus. */
static bool take_sign(const char **at, const char *end) {
  if (*at == end || (**at != '-' && **at != '+'))
    return false;
  return *(*at)++ == '-';
}

bool sbl_number_type_valid(sbl_number_type type, uint32_t max_bits, uint32_t max_scale) {
  return type.bits >= 1 && type.bits <= max_bits && type.scale <= max_scale;
}

bool sbl_number_type_parse(sbl_number_type *type, const char *text) {
  if (!*text || !strchr("uUiI", *text))
    return false;
  const char *end = text + strlen(text);
  const char *at = text + 1;
  int64_t bits = 0;
  int64_t scale = 0;
  if (!take_count(&bits, &at, end))
    return false;
  if (*at == '.') {
    at++;
    if (!take_count(&scale, &at, end))
      return false;
  }
  *type = (sbl_number_type){(uint32_t)bits, (uint32_t)scale, *text == 'i' || *text == 'I'};
  return at == end && sbl_number_type_valid(*type, SBL_MAX_COLUMN_BITS, SABLE_MAX_SCALE);
}

void sbl_number_type_format(char text[SBL_TYPE_TEXT_SIZE], sbl_number_type type) {
  /* A precision of 0 prints nothing for 0. */
  (void)snprintf(text, SBL_TYPE_TEXT_SIZE, "%c%u%s%.0u", type.is_signed ? 'i' : 'u', type.bits,
                 type.scale ? "." : "", type.scale);
}

sbl_int128 sbl_number_max(sbl_number_type type) {
  return (sbl_int128)(((sbl_uint128)1 << (type.bits - type.is_signed)) - 1);
}

sbl_int128 sbl_number_min(sbl_number_type type) {
  return type.is_signed ? -sbl_number_max(type) - 1 : 0;
}

/* Zeros wait in the exponent until a later digit shows that they are not trailing ones. */
static void append_digit(sbl_decimal *number, int64_t *digit_count, int digit) {
  if (digit == 0 && *digit_count == 0)
    return;
  ++*digit_count;
  number->exponent++;
  if (digit == 0)
    return;
  if (*digit_count > MAX_DIGITS) {
    number->truncated = true;
    return;
  }
  const sbl_int128 shifted = sbl_shift_decimal((sbl_int128)number->digits, number->exponent);
  number->digits = (sbl_uint128)(shifted + digit);
  number->exponent = 0;
}

/* Gives the end of the exponent at `at`, or `at` if there is none. */
static const char *take_exponent(sbl_decimal *number, const char *at, const char *end) {
  if (at == end || (*at != 'e' && *at != 'E'))
    return at;
  const char *after = at + 1;
  const bool negative = take_sign(&after, end);
  int64_t exponent = 0;
  if (!take_count(&exponent, &after, end))
    return at;
  number->exponent += negative ? -exponent : exponent;
  return after;
}

size_t sbl_decimal_parse(sbl_decimal *number, const char *text, size_t length) {
  const char *end = text + length;
  const char *at = text;
  *number = (sbl_decimal){.negative = take_sign(&at, end)};
  const char *start = at;
  int64_t digit_count = 0;
  int64_t decimals = 0;
  bool has_point = false;
  for (; at < end && (sbl_is_digit(*at) || (*at == '.' && !has_point)); at++) {
    if (*at == '.') {
      has_point = true;
    } else {
      append_digit(number, &digit_count, *at - '0');
      decimals += has_point;
    }
  }
  if (at - start == has_point)
    return 0;
  number->exponent -= decimals;
  at = take_exponent(number, at, end);
  if (number->digits == 0)
    *number = (sbl_decimal){0};
  return (size_t)(at - text);
}

int64_t sbl_decimal_scale(const sbl_decimal *number) {
  return number->exponent < 0 ? -number->exponent : 0;
}

sbl_int128 sbl_shift_decimal(sbl_int128 value, int64_t exponent) {
  for (; exponent > 0 && value != 0; exponent--) {
    if (value >= TEN_TO_THE_38 / 10 || value <= -TEN_TO_THE_38 / 10)
      return value < 0 ? -TEN_TO_THE_38 : TEN_TO_THE_38;
    value *= 10;
  }
  return value;
}

sbl_int128 sbl_decimal_floor(const sbl_decimal *number, int64_t scale, bool *exact) {
  int64_t exponent = number->exponent + scale;
  sbl_int128 magnitude = sbl_shift_decimal((sbl_int128)number->digits, exponent);
  /* The last kept digit is not 0, so any division drops something. */
  *exact = !number->truncated && exponent >= 0 && magnitude < TEN_TO_THE_38;
  for (; exponent < 0 && magnitude != 0; exponent++)
    magnitude /= 10;
  if (!number->negative)
    return magnitude;
  return *exact || magnitude == TEN_TO_THE_38 ? -magnitude : -magnitude - 1;
}

uint32_t sbl_bit_length(sbl_uint128 magnitude) {
  const uint64_t high = (uint64_t)(magnitude >> 64);
  if (high != 0)
    return 128 - (uint32_t)__builtin_clzll(high);
  return magnitude != 0 ? 64 - (uint32_t)__builtin_clzll((uint64_t)magnitude) : 0;
}
