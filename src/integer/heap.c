/* Five digits add up to 15, and two lookups split that into a remainder and a carry. The remainder
 * is also the sum less four times the carry, which is noisy but free, and leaves room for four more
 * digits. So three lookups turn nine digits into three. */
#include "integer/heap.h"

#include "base/memory.h"
#include "base/status.h"

/* Both the width and the noise of three times a digit. */
enum { MAX_ITEM = 9 };

/* Going on with a noisy remainder saves bootstraps if it takes in three more digits. */
enum { WORTHWHILE_WIDTH = 4 * (SBL_RADIX - 1) };

static const sbl_range digit_range = {0, SBL_RADIX - 1};

void sbl_heap_init(sbl_heap *heap, sbl_circuit *circuit, sbl_type type) {
  sbl_circuit_fail(circuit, sbl_type_check(type));
  *heap = (sbl_heap){.circuit = circuit, .type = sbl_circuit_failed(circuit) ? SBL_BOOLEAN : type};
  heap->column_count = sbl_digit_count(heap->type);
}

void sbl_heap_release(sbl_heap *heap) {
  for (size_t i = 0; i < heap->column_count; i++) {
    sbl_free(heap->columns[i].items);
    heap->columns[i] = (sbl_heap_column){0};
  }
}

void sbl_heap_push(sbl_heap *heap, size_t column, sbl_value item) {
  if (sbl_range_width(sbl_range_of(heap->circuit, item)) > MAX_ITEM ||
      sbl_noise_of(heap->circuit, item) > MAX_ITEM)
    sbl_circuit_fail(heap->circuit,
                     SBL_FAIL(SABLE_ERROR_ARGUMENT, "an item of a sum is too wide or too noisy"));
  if (column >= heap->column_count || sbl_circuit_failed(heap->circuit))
    return;
  sbl_heap_column *to = &heap->columns[column];
  sbl_value *items = sbl_grow(to->items, &to->capacity, to->count + 1, sizeof *items);
  if (!items) {
    sbl_circuit_fail(heap->circuit, SABLE_ERROR_MEMORY);
    return;
  }
  to->items = items;
  items[to->count++] = item;
}

void sbl_heap_add(sbl_heap *heap, int weight, size_t shift, const sbl_integer *integer) {
  for (size_t i = 0; weight != 0 && i < sbl_digit_count(integer->type); i++)
    sbl_heap_push(heap, shift + i, sbl_scale(heap->circuit, weight, integer->digits[i]));
}

/* The number in the context's range that is congruent to the value. */
static int wrap(int value, const void *context) {
  const sbl_range range = *(const sbl_range *)context;
  const int count = sbl_range_width(range) + 1;
  return range.min + ((value - range.min) % count + count) % count;
}

/* What is left of a value above its remainder in the context's range. */
static int quotient(int value, const void *context) {
  return (value - wrap(value, context)) / SBL_RADIX;
}

/* Adds the column's items from `*next` on, for as long as a lookup can take the sum. */
static sbl_value gather(const sbl_heap *heap, size_t column, sbl_value sum, size_t *next) {
  const sbl_heap_column *from = &heap->columns[column];
  for (; *next < from->count; ++*next) {
    const sbl_value larger = sbl_add(heap->circuit, sum, from->items[*next]);
    if (!sbl_fits(heap->circuit, larger))
      break;
    sum = larger;
  }
  return sum;
}

/* Remainders that start where the sum does give the narrowest carry. */
static sbl_range remainder_range(const sbl_heap *heap, sbl_value sum) {
  const int min = wrap(sbl_range_of(heap->circuit, sum).min, &digit_range);
  return (sbl_range){min, min + SBL_RADIX - 1};
}

/* Moves a sum's carry to the next column, and gives the noisy remainder. */
static sbl_value carry_out(sbl_heap *heap, size_t column, sbl_value sum, sbl_range remainder) {
  sbl_circuit *circuit = heap->circuit;
  const sbl_value carry = sbl_lookup(circuit, sum, quotient, &remainder);
  sbl_heap_push(heap, column + 1, carry);
  return sbl_assume(circuit, sbl_add_scaled(circuit, sum, -SBL_RADIX, carry), remainder);
}

static sbl_value clean_remainder(const sbl_heap *heap, sbl_value sum) {
  const sbl_range range = remainder_range(heap, sum);
  return sbl_lookup(heap->circuit, sum, wrap, &range);
}

/* Reduces a full sum, and maybe more items from `*next` on, to one item of its column. */
static sbl_value reduce(sbl_heap *heap, size_t column, sbl_value sum, size_t *next) {
  if (column + 1 == heap->column_count)
    return clean_remainder(heap, sum);
  size_t end = *next;
  const sbl_value noisy = carry_out(heap, column, sum, remainder_range(heap, sum));
  const sbl_value longer = gather(heap, column, noisy, &end);
  if (sbl_range_width(sbl_range_of(heap->circuit, longer)) < WORTHWHILE_WIDTH)
    return clean_remainder(heap, sum);
  *next = end;
  carry_out(heap, column, longer, remainder_range(heap, longer));
  return clean_remainder(heap, longer);
}

static bool shrink_column(sbl_heap *heap, size_t index) {
  sbl_heap_column *column = &heap->columns[index];
  size_t kept = 0;
  size_t done = 0;
  for (;;) {
    size_t next = done;
    const sbl_value sum = gather(heap, index, (sbl_value){0}, &next);
    if (next == column->count)
      break;
    column->items[kept++] = reduce(heap, index, sum, &next);
    done = next;
  }
  const bool shrunk = done > 0;
  while (done < column->count)
    column->items[kept++] = column->items[done++];
  column->count = kept;
  return shrunk;
}

bool sbl_heap_shrink(sbl_heap *heap) {
  bool shrunk = false;
  for (size_t i = heap->column_count; i-- > 0;) /* downwards, so that new carries wait */
    shrunk |= shrink_column(heap, i);
  return shrunk;
}

/* The whole column as one sum that a lookup can take. The carry from below is its last item, so
 * only the last lookups wait for it. */
static sbl_value drain_column(sbl_heap *heap, size_t column) {
  const size_t count = heap->columns[column].count;
  size_t next = 0;
  sbl_value sum = gather(heap, column, (sbl_value){0}, &next);
  while (next < count) {
    size_t end = next;
    const sbl_value noisy = carry_out(heap, column, sum, remainder_range(heap, sum));
    const sbl_value rest = gather(heap, column, noisy, &end);
    if (end == count)
      return rest;
    sum = gather(heap, column, clean_remainder(heap, sum), &next);
  }
  return sum;
}

sbl_integer sbl_heap_total(sbl_heap *heap) {
  while (sbl_heap_shrink(heap))
    continue;
  sbl_integer total = {.type = heap->type};
  for (size_t i = 0; i < heap->column_count; i++) {
    const sbl_range range = sbl_digit_range(heap->type, i);
    const sbl_value sum = drain_column(heap, i);
    total.digits[i] = sbl_lookup(heap->circuit, sum, wrap, &range);
    sbl_heap_push(heap, i + 1, sbl_lookup(heap->circuit, sum, quotient, &digit_range));
  }
  sbl_heap_release(heap);
  return total;
}
