/* Every sum is a heap. Tracked ranges leave out the carries that cannot occur. */
#include "integer/heap.h"

sbl_integer sbl_integer_sum(sbl_circuit *circuit, sbl_type type, const sbl_integer *operands,
                            size_t count) {
  sbl_heap heap;
  sbl_heap_init(&heap, circuit, type);
  for (size_t i = 0; i < count; i++)
    sbl_heap_add(&heap, 1, 0, &operands[i]);
  return sbl_heap_total(&heap);
}

sbl_integer sbl_integer_cast(sbl_circuit *circuit, sbl_type type, const sbl_integer *integer) {
  return sbl_integer_sum(circuit, type, integer, 1);
}

static sbl_integer add_signed(sbl_circuit *circuit, sbl_type type, const sbl_integer *left,
                              int sign, const sbl_integer *right) {
  sbl_heap heap;
  sbl_heap_init(&heap, circuit, type);
  sbl_heap_add(&heap, 1, 0, left);
  sbl_heap_add(&heap, sign, 0, right);
  return sbl_heap_total(&heap);
}

sbl_integer sbl_integer_add(sbl_circuit *circuit, sbl_type type, const sbl_integer *left,
                            const sbl_integer *right) {
  return add_signed(circuit, type, left, 1, right);
}

sbl_integer sbl_integer_subtract(sbl_circuit *circuit, sbl_type type, const sbl_integer *left,
                                 const sbl_integer *right) {
  return add_signed(circuit, type, left, -1, right);
}

/* The factor's digits are taken from -1 to 2, since smaller weights fill the columns less. */
sbl_integer sbl_integer_multiply_clear(sbl_circuit *circuit, sbl_type type,
                                       const sbl_integer *integer, sbl_clear factor) {
  sbl_heap heap;
  sbl_heap_init(&heap, circuit, type);
  unsigned carry = 0;
  for (size_t i = 0; i < heap.column_count; i++) {
    const unsigned digit =
        sbl_clear_bit(factor, 2 * i) + 2 * sbl_clear_bit(factor, 2 * i + 1) + carry;
    carry = digit >= SBL_RADIX - 1;
    sbl_heap_add(&heap, (int)digit - (int)carry * SBL_RADIX, i, integer);
  }
  return sbl_heap_total(&heap);
}

sbl_type sbl_product_type(sbl_type type, sbl_clear factor) {
  const sbl_type factor_type = sbl_clear_type(factor);
  if (factor_type.bits == 1 && !factor_type.is_signed)
    return type;
  return (sbl_type){type.bits + factor_type.bits, type.is_signed || factor_type.is_signed};
}
