/* The borrows of a subtraction, as comparisons of all its prefixes.
 *
 * A sign may use the padding bit, so one lookup compares two digits with two. The right operand's
 * pairs are packed by a lookup of their own, which all steps of a division share. */
#include "base/size.h"
#include "integer/divide.h"
#include "integer/radix.h"

/* Signs with the weights 1, 2, 4 and 8 add up to at most 15, and the highest overrules the rest. */
enum { FAN_IN = 4 };

static int weight_if_negative(int value, const void *context) {
  return value < 0 ? *(const int *)context : 0;
}

sbl_value sbl_if_negative(sbl_circuit *circuit, sbl_value verdict, int weight) {
  return sbl_lookup(circuit, verdict, weight_if_negative, &weight);
}

static sbl_value digit_difference(sbl_circuit *circuit, const sbl_natural *left,
                                  const sbl_natural *right, size_t index) {
  return sbl_subtract(circuit, sbl_natural_digit(left, index), sbl_natural_digit(right, index));
}

static sbl_value pair_at(sbl_circuit *circuit, const sbl_natural *natural, size_t high) {
  return sbl_add_scaled(circuit, sbl_natural_digit(natural, high - 1), SBL_RADIX,
                        sbl_natural_digit(natural, high));
}

/* Of digits `high` - 1 and `high`, less a borrow. False if that is too noisy for a lookup. */
static bool pair_difference(sbl_circuit *circuit, sbl_value *difference, const sbl_natural *left,
                            const sbl_natural *right, size_t high, sbl_value borrow) {
  const sbl_value minuend = sbl_subtract(circuit, pair_at(circuit, left, high), borrow);
  const sbl_value subtrahend = pair_at(circuit, right, high);
  *difference = sbl_subtract(circuit, minuend, subtrahend);
  if (!sbl_within_noise_budget(circuit, *difference))
    *difference = sbl_subtract(circuit, minuend, sbl_refresh(circuit, subtrahend));
  return sbl_within_noise_budget(circuit, *difference);
}

static void compare_in_a_chain(sbl_circuit *circuit, sbl_value *verdicts, const sbl_natural *left,
                               const sbl_natural *right, size_t count) {
  sbl_value borrow = {0};
  for (size_t i = 0; i < count; i++) {
    if (i % 2 == 1 && pair_difference(circuit, &verdicts[i], left, right, i, borrow))
      continue;
    if (i > 0)
      borrow = sbl_if_negative(circuit, verdicts[i - 1], 1);
    verdicts[i] = sbl_subtract(circuit, digit_difference(circuit, left, right, i), borrow);
  }
}

/* A lookup's results span at most 15, so the weight 8 is twice 4. */
static sbl_value add_sign(sbl_circuit *circuit, sbl_value sum, sbl_value verdict, size_t rank) {
  const int factor = rank + 1 == FAN_IN ? 2 : 1;
  const int weight = (1 << rank) / factor;
  return sbl_add_scaled(circuit, sum, factor,
                        sbl_lookup(circuit, verdict, sbl_scaled_sign, &weight));
}

/* Verdicts that reach back to the start of their run of `size` come to reach back to the first. */
static void join_runs(sbl_circuit *circuit, sbl_value *verdicts, size_t count, size_t size) {
  sbl_value below = add_sign(circuit, (sbl_value){0}, verdicts[size - 1], 0);
  for (size_t i = size; i < count; i++) {
    verdicts[i] = add_sign(circuit, below, verdicts[i], i / size);
    if ((i + 1) % size == 0)
      below = verdicts[i];
  }
}

static void compare_in_a_tree(sbl_circuit *circuit, sbl_value *verdicts, const sbl_natural *left,
                              const sbl_natural *right, size_t count) {
  size_t size = 2;
  for (size_t i = 1; i < count && size == 2; i += 2)
    size = pair_difference(circuit, &verdicts[i], left, right, i, (sbl_value){0}) ? 2 : 1;
  for (size_t i = 0; i < count; i += size)
    verdicts[i] = digit_difference(circuit, left, right, i);
  for (; size < count; size *= FAN_IN)
    for (size_t first = 0; first + size < count; first += FAN_IN * size)
      join_runs(circuit, verdicts + first, sbl_size_min(FAN_IN * size, count - first), size);
}

void sbl_compare_prefixes(sbl_circuit *circuit, sbl_value *verdicts, const sbl_natural *left,
                          const sbl_natural *right, size_t count) {
  (sbl_circuit_is_shallow(circuit) ? compare_in_a_tree : compare_in_a_chain)(circuit, verdicts,
                                                                             left, right, count);
}
