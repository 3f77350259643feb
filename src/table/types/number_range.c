#include "table/types/number_range.h"

#include "sable/table.h"

static uint32_t next_width(uint32_t bits, bool tight) {
  if (bits == 1)
    return 8;
  return tight ? bits + 4 : 2 * bits;
}

sbl_number_type sbl_number_range_type(const sbl_number_range *range, bool tight) {
  sbl_number_type type = {.scale = range->scale, .is_signed = range->min < 0};
  for (type.bits = type.is_signed ? 8 : 1; type.bits <= SBL_MAX_COLUMN_BITS;
       type.bits = next_width(type.bits, tight)) {
    if (sbl_number_fits(type, range->min) && sbl_number_fits(type, range->max))
      return type;
  }
  return (sbl_number_type){0};
}

bool sbl_number_range_widen(sbl_number_range *range, const sbl_decimal *number) {
  const int64_t scale = sbl_decimal_scale(number);
  if (scale > range->scale) {
    range->min = sbl_shift_decimal(range->min, scale - range->scale);
    range->max = sbl_shift_decimal(range->max, scale - range->scale);
    range->scale = (uint32_t)scale;
  }
  bool exact = false;
  const sbl_int128 value = sbl_decimal_floor(number, range->scale, &exact);
  range->min = value < range->min ? value : range->min;
  range->max = value > range->max ? value : range->max;
  return exact && scale <= SABLE_MAX_SCALE && sbl_number_range_type(range, false).bits > 0;
}
