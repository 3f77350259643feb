/* How integers enter and leave a circuit. */
#include "integer/circuits.h"

/* Zero, in the type if it is valid. */
static sbl_integer blank(sbl_circuit *circuit, sbl_type type) {
  sbl_circuit_fail(circuit, sbl_type_check(type));
  return (sbl_integer){.type = sbl_circuit_failed(circuit) ? SBL_BOOLEAN : type};
}

sbl_integer sbl_integer_input(sbl_circuit *circuit, sbl_type type) {
  sbl_integer integer = blank(circuit, type);
  for (size_t i = 0; i < sbl_digit_count(integer.type); i++) {
    const sbl_range range = sbl_digit_range(integer.type, i);
    integer.digits[i] = sbl_offset(circuit, sbl_input(circuit, sbl_range_width(range)), range.min);
  }
  return integer;
}

void sbl_integer_output(sbl_circuit *circuit, const sbl_integer *integer) {
  for (size_t i = 0; i < sbl_digit_count(integer->type); i++)
    sbl_output(circuit,
               sbl_offset(circuit, integer->digits[i], -sbl_digit_range(integer->type, i).min));
}

sbl_integer sbl_integer_constant(sbl_circuit *circuit, sbl_clear value) {
  sbl_integer integer = blank(circuit, sbl_clear_type(value));
  uint32_t messages[SBL_MAX_DIGITS];
  sbl_encode(messages, 1, integer.type, value);
  for (size_t i = 0; i < sbl_digit_count(integer.type); i++)
    integer.digits[i] =
        sbl_constant(circuit, (int)messages[i] + sbl_digit_range(integer.type, i).min);
  return integer;
}

sbl_integer sbl_integer_of_boolean(sbl_value boolean) {
  return (sbl_integer){.type = SBL_BOOLEAN, .digits = {boolean}};
}
