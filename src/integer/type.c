/* Clear values are secrets, so the loops here run over whole values and do not branch on bits. */
#include "integer/type.h"

#include <string.h>

#include "base/reveal.h"
#include "base/size.h"
#include "base/status.h"

sable_status sbl_type_check(sbl_type type) {
  if (type.bits >= 1 && type.bits <= SBL_MAX_BITS)
    return SABLE_OK;
  return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an integer has 1 to %d bits, and this one would have %u",
                  SBL_MAX_BITS, type.bits);
}

sbl_range sbl_digit_range(sbl_type type, size_t index) {
  if (index + 1 < sbl_digit_count(type))
    return (sbl_range){0, SBL_RADIX - 1};
  const int count = type.bits % SBL_DIGIT_BITS == 0 ? SBL_RADIX : 2;
  const int min = type.is_signed ? -count / 2 : 0;
  return (sbl_range){min, min + count - 1};
}

sbl_type sbl_common_type(sbl_type left, sbl_type right) {
  const bool is_signed = left.is_signed || right.is_signed;
  const uint32_t left_bits = left.bits + (is_signed && !left.is_signed);
  const uint32_t right_bits = right.bits + (is_signed && !right.is_signed);
  return (sbl_type){left_bits > right_bits ? left_bits : right_bits, is_signed};
}

sbl_type sbl_sum_type(sbl_type type, uint64_t count) {
  for (uint64_t rest = count > 0 ? count - 1 : 0; rest > 0; rest >>= 1)
    type.bits++;
  return type;
}

sable_status sbl_clear_size_check(size_t size) {
  if (size >= 1 && size <= SBL_MAX_BITS / 8)
    return SABLE_OK;
  return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a clear value has 1 to %d bytes, not %zu",
                  SBL_MAX_BITS / 8, size);
}

static unsigned sign_of(sbl_clear value) {
  return value.is_signed ? ((const uint8_t *)value.bytes)[value.size - 1] >> 7 : 0;
}

unsigned sbl_clear_bit(sbl_clear value, size_t index) {
  if (index / 8 >= value.size)
    return sign_of(value);
  return (unsigned)((const uint8_t *)value.bytes)[index / 8] >> index % 8 & 1;
}

sbl_type sbl_clear_type(sbl_clear value) {
  const unsigned sign = sign_of(value);
  size_t bits = value.size * 8;
  while (bits > 0 && sbl_clear_bit(value, bits - 1) == sign)
    bits--;
  return (sbl_type){(uint32_t)sbl_size_min(sbl_size_max(bits + sign, 1), INT32_MAX), sign != 0};
}

static bool holds(sbl_type type, sbl_clear value) {
  const unsigned fill = type.is_signed ? sbl_clear_bit(value, type.bits - 1) : 0;
  unsigned differs = sign_of(value) ^ fill;
  for (size_t bit = type.bits; bit < value.size * 8; bit++)
    differs |= sbl_clear_bit(value, bit) ^ fill;
  return sbl_reveal(differs == 0);
}

bool sbl_encode(uint32_t *messages, size_t stride, sbl_type type, sbl_clear value) {
  for (size_t i = 0; i < sbl_digit_count(type); i++) {
    const sbl_range range = sbl_digit_range(type, i);
    const unsigned bits = sbl_clear_bit(value, 2 * i) | sbl_clear_bit(value, 2 * i + 1) << 1;
    messages[i * stride] = (bits - (unsigned)range.min) & (unsigned)sbl_range_width(range);
  }
  return holds(type, value);
}

sable_status sbl_decode(void *bytes, size_t size, sbl_type type, const uint32_t *messages,
                        size_t stride) {
  const size_t digit_count = sbl_digit_count(type);
  uint32_t stray = 0;
  for (size_t i = 0; i < digit_count; i++)
    stray |= messages[i * stride] & ~(uint32_t)sbl_range_width(sbl_digit_range(type, i));
  if (sbl_reveal(stray != 0))
    return SBL_FAIL(SABLE_ERROR_FORMAT, "a block does not decrypt to a digit: the data is damaged");

  const uint32_t top =
      messages[(digit_count - 1) * stride] + (uint32_t)sbl_digit_range(type, digit_count - 1).min;
  const uint32_t sign_digit = (top >> 31) * (SBL_RADIX - 1);
  uint32_t lost = 0;
  uint8_t *out = memset(bytes, 0, size);
  for (size_t i = 0; i < sbl_size_max(digit_count, 4 * size); i++) {
    uint32_t digit = sign_digit;
    if (i < digit_count)
      digit = i + 1 < digit_count ? messages[i * stride] : top % SBL_RADIX;
    if (i < 4 * size)
      out[i / 4] |= (uint8_t)(digit << i % 4 * SBL_DIGIT_BITS);
    else
      lost |= digit ^ sign_digit;
  }
  lost |= sign_of((sbl_clear){bytes, size, type.is_signed}) ^ top >> 31;
  if (sbl_reveal(lost != 0))
    return SBL_FAIL(SABLE_ERROR_DATA, "a value does not fit in %zu bytes; its type takes %zu", size,
                    sbl_divide_up(type.bits, 8));
  return SABLE_OK;
}
