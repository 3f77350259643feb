/* Any table of an integer. Stored digits are the value less its type's least, and so the index. */
#include "base/memory.h"
#include "base/status.h"
#include "integer/circuits.h"
#include "tfhe/wide.h"

static sable_status cut_into_digits(sbl_wide_table *digits, const sable_lookup_table *table,
                                    bool is_signed, sbl_type input) {
  if (input.bits > SABLE_LOOKUP_MAX_INPUT_BITS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a lookup takes integers of up to %d bits, not %u; cast them first",
                    SABLE_LOOKUP_MAX_INPUT_BITS, input.bits);
  if (table->input_bits != input.bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the table has %u input bits, and the integers have %u",
                    table->input_bits, input.bits);
  return sbl_lookup_table_cut(digits, table, is_signed, SBL_DIGIT_BITS);
}

sbl_integer sbl_integer_lookup(sbl_circuit *circuit, const sable_lookup_table *table,
                               bool is_signed, const sbl_integer *integer) {
  sbl_wide_table digits = {0};
  sbl_circuit_fail(circuit, cut_into_digits(&digits, table, is_signed, integer->type));
  sbl_integer result = {.type = SBL_BOOLEAN};
  if (!sbl_circuit_failed(circuit)) {
    sbl_value stored[SABLE_LOOKUP_MAX_INPUT_BITS / SBL_DIGIT_BITS];
    for (size_t i = 0; i < sbl_digit_count(integer->type); i++)
      stored[i] = sbl_offset(circuit, integer->digits[i], -sbl_digit_range(integer->type, i).min);
    result.type = (sbl_type){table->output_bits, is_signed};
    sbl_joint_lookup(circuit, result.digits, stored, SBL_DIGIT_BITS, &digits);
    for (size_t i = 0; i < digits.output_count; i++)
      result.digits[i] = sbl_offset(circuit, result.digits[i], sbl_digit_range(result.type, i).min);
  }
  sbl_free(digits.rows);
  return result;
}
