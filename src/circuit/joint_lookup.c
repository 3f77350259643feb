/* Lookups on several operands. The table is first cut down to what the operands' ranges can reach.
 * If 4 bits are left, they are packed for ordinary lookups; more make a wide node. */
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "circuit/graph.h"

enum { MAX_BITS = SABLE_LOOKUP_MAX_INPUT_BITS };

/* The operands that vary, shifted to start at 0. Side by side, their bits are a short index. */
typedef struct domain {
  sbl_value operands[MAX_BITS];
  uint32_t widths[MAX_BITS]; /* in bits */
  size_t operand_count;
  uint32_t bit_count;
  uint16_t *indices; /* into the caller's table, for each short index */
} domain;

/* Short indices that the operand cannot reach repeat its last value. */
static void widen_domain(sbl_circuit *circuit, domain *reach, sbl_value operand, uint32_t shift) {
  const sbl_range range = sbl_range_of(circuit, operand);
  uint32_t width = 0;
  while (sbl_range_width(range) >> width != 0)
    width++;
  const size_t known = (size_t)1 << reach->bit_count;
  for (size_t step = (size_t)1 << width; step-- > 0;) {
    const size_t value = sbl_size_min((size_t)range.min + step, (size_t)range.max);
    for (size_t i = 0; i < known; i++)
      reach->indices[step * known + i] = (uint16_t)(reach->indices[i] | value << shift);
  }
  if (width == 0)
    return;
  reach->operands[reach->operand_count] = sbl_offset(circuit, operand, -range.min);
  reach->widths[reach->operand_count++] = width;
  reach->bit_count += width;
}

static sable_status find_domain(sbl_circuit *circuit, domain *reach, const sbl_value *operands,
                                uint32_t operand_bits, uint32_t input_bits) {
  if (input_bits > MAX_BITS || operand_bits < 1 || operand_bits > SBL_MESSAGE_BITS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a lookup takes up to %d bits, 1 to %d from each operand",
                    MAX_BITS, SBL_MESSAGE_BITS);
  reach->indices = sbl_alloc((size_t)1 << input_bits, sizeof *reach->indices);
  if (!reach->indices)
    return SABLE_ERROR_MEMORY;
  for (uint32_t shift = 0; shift < input_bits; shift += operand_bits, operands++) {
    const sbl_range range = sbl_range_of(circuit, *operands);
    const size_t bits = sbl_size_min(operand_bits, input_bits - shift);
    if (range.min < 0 || range.max >> bits != 0)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "a lookup's operand ranges from %d to %d, outside its %zu bits", range.min,
                      range.max, bits);
    widen_domain(circuit, reach, *operands, shift);
  }
  return SABLE_OK;
}

/* ---- Up to 4 bits ---- */

static int shifted(int value, const void *context) {
  return value << *(const uint32_t *)context;
}

/* A lookup applies any weight that would be too noisy. */
static sbl_value pack(sbl_circuit *circuit, const domain *reach) {
  sbl_value packed = {0};
  for (uint32_t i = 0, shift = 0; i < reach->operand_count; shift += reach->widths[i++]) {
    const sbl_value operand = reach->operands[i];
    sbl_value next = sbl_add_scaled(circuit, packed, 1 << shift, operand);
    if (!sbl_fits(circuit, next)) {
      const sbl_value term = sbl_lookup(circuit, operand, shifted, &shift);
      next = sbl_add(circuit, packed, term);
      if (!sbl_fits(circuit, next))
        next = sbl_add(circuit, sbl_refresh(circuit, packed), term);
    }
    packed = next;
  }
  return packed;
}

typedef struct short_row {
  const uint8_t *row;
  const uint16_t *indices;
} short_row;

static int short_entry(int value, const void *context) {
  const short_row *table = context;
  return table->row[table->indices[value]];
}

static void look_up_packed(sbl_circuit *circuit, sbl_value *results, const domain *reach,
                           const sbl_wide_table *table) {
  const sbl_value packed = pack(circuit, reach);
  for (size_t i = 0; i < table->output_count && !sbl_circuit_failed(circuit); i++) {
    const short_row row = {sbl_wide_row(table, i), reach->indices};
    results[i] = sbl_lookup(circuit, packed, short_entry, &row);
  }
}

/* ---- More bits: the node reads its operands' parities, and gives single bits with weights ---- */

/* A result is its least value plus some of the node's outputs. */
typedef struct recipe {
  sbl_range range;
  uint32_t outputs[SBL_MESSAGE_BITS];
  size_t output_count;
} recipe;

static int bit_of(int value, const void *context) {
  return value >> *(const uint32_t *)context & 1;
}

/* Gives the first of consecutive forms, one for each bit of the short index. */
static uint32_t split_operands(sbl_circuit *circuit, const domain *reach) {
  sbl_value bits[MAX_BITS];
  size_t count = 0;
  for (size_t i = 0; i < reach->operand_count; i++)
    for (uint32_t bit = 0; bit < reach->widths[i]; bit++) {
      const sbl_value operand = reach->operands[i];
      const bool is_parity = bit == 0 && sbl_noise_of(circuit, operand) <= 1;
      bits[count++] = is_parity ? operand : sbl_lookup(circuit, operand, bit_of, &bit);
    }
  const uint32_t first = (uint32_t)circuit->forms.count;
  for (size_t i = 0; i < count; i++)
    sbl_offset(circuit, bits[i], 0);
  return first;
}

/* Keeps the row after the last, unless an equal one is there. Gives its number. */
static uint32_t intern_row(sbl_wide_table *bits) {
  const uint8_t *row = sbl_wide_row(bits, bits->output_count);
  for (uint32_t i = 0; i < bits->output_count; i++)
    if (memcmp(sbl_wide_row(bits, i), row, (size_t)1 << bits->input_bits) == 0)
      return i;
  return bits->output_count++;
}

static sbl_range gather_row(uint8_t *restrict values, const uint8_t *row, const domain *reach) {
  const size_t count = (size_t)1 << reach->bit_count;
  for (size_t i = 0; i < count; i++)
    values[i] = row[reach->indices[i]];
  uint8_t min = UINT8_MAX;
  uint8_t max = 0;
  for (size_t i = 0; i < count; i++) {
    min = values[i] < min ? values[i] : min;
    max = values[i] > max ? values[i] : max;
  }
  return (sbl_range){min, max};
}

/* Adds a row for each bit that varies. `weights` gets those of new rows. */
static void split_row(sbl_wide_table *bits, uint8_t *weights, recipe *result,
                      const uint8_t *restrict values) {
  const uint8_t least = (uint8_t)result->range.min;
  const size_t count = (size_t)1 << bits->input_bits;
  for (int weight = 1; weight <= sbl_range_width(result->range); weight *= 2) {
    uint8_t *restrict row = sbl_wide_row(bits, bits->output_count);
    uint8_t seen = 0;
    for (size_t i = 0; i < count; i++) {
      row[i] = (uint8_t)((values[i] - least) & weight);
      seen |= row[i];
    }
    if (seen == 0)
      continue;
    const uint32_t output = intern_row(bits);
    weights[output] = seen;
    result->outputs[result->output_count++] = output;
  }
}

static sable_status split_table(sbl_wide_table *bits, uint8_t *weights, recipe *recipes,
                                const domain *reach, const sbl_wide_table *table) {
  const size_t most_rows = (size_t)table->output_count * SBL_MESSAGE_BITS;
  *bits = (sbl_wide_table){.input_bits = reach->bit_count,
                           .rows = sbl_alloc_aligned((most_rows + 1) << reach->bit_count)};
  if (!bits->rows)
    return SABLE_ERROR_MEMORY;
  uint8_t *values = sbl_wide_row(bits, most_rows);
  for (size_t i = 0; i < table->output_count; i++) {
    recipes[i].range = gather_row(values, sbl_wide_row(table, i), reach);
    if (sbl_range_width(recipes[i].range) >= SBL_MESSAGE_COUNT)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "a lookup gives both %d and %d, which exceeds the message space",
                      recipes[i].range.min, recipes[i].range.max);
    split_row(bits, weights, &recipes[i], values);
  }
  return SABLE_OK;
}

static bool same_node(const sbl_circuit *circuit, const sbl_node *old, uint32_t first_operand,
                      const sbl_wide_table *bits) {
  if (old->operand_count != bits->input_bits || old->signal_count != bits->output_count)
    return false;
  for (uint32_t i = 0; i < old->operand_count; i++)
    if (!sbl_same_form(circuit, old->first_operand + i, first_operand + i))
      return false;
  return memcmp(circuit->wide_tables.items[old->table].rows, bits->rows,
                (size_t)bits->output_count << bits->input_bits) == 0;
}

/* The first signal of this node, which is made, and takes over the rows, unless it is there. */
static uint32_t intern_node(sbl_circuit *circuit, uint32_t first_operand, sbl_wide_table *bits,
                            const uint8_t *weights) {
  for (size_t i = 0; i < circuit->nodes.count && !sbl_circuit_failed(circuit); i++) {
    const sbl_node *old = &circuit->nodes.items[i];
    if (old->kind == SBL_NODE_WIDE && same_node(circuit, old, first_operand, bits))
      return old->first_signal;
  }
  if (!SBL_RESERVE(circuit, circuit->wide_tables, 1))
    return 0;
  const sbl_node node = {.kind = SBL_NODE_WIDE,
                         .first_operand = first_operand,
                         .operand_count = bits->input_bits,
                         .signal_count = bits->output_count,
                         .table = (uint32_t)circuit->wide_tables.count};
  circuit->wide_tables.items[circuit->wide_tables.count++] = *bits;
  bits->rows = NULL;
  return sbl_circuit_add_node(circuit, node, weights);
}

static sbl_value assemble(sbl_circuit *circuit, const recipe *result, uint32_t first_signal) {
  sbl_value sum = sbl_constant(circuit, result->range.min);
  for (size_t i = 0; i < result->output_count; i++)
    sum = sbl_add(circuit, sum, sbl_signal_value(circuit, first_signal + result->outputs[i], 0));
  return sbl_refresh(circuit, sbl_assume(circuit, sum, result->range));
}

static void look_up_wide(sbl_circuit *circuit, sbl_value *results, const domain *reach,
                         const sbl_wide_table *table) {
  sbl_wide_table bits = {0};
  recipe *recipes = sbl_alloc(table->output_count, sizeof *recipes);
  uint8_t *weights = sbl_alloc(table->output_count, SBL_MESSAGE_BITS);
  sbl_circuit_fail(circuit, recipes && weights ? split_table(&bits, weights, recipes, reach, table)
                                               : SABLE_ERROR_MEMORY);
  const uint32_t first_signal =
      bits.output_count > 0 ? intern_node(circuit, split_operands(circuit, reach), &bits, weights)
                            : 0;
  for (size_t i = 0; recipes && i < table->output_count && !sbl_circuit_failed(circuit); i++)
    results[i] = assemble(circuit, &recipes[i], first_signal);
  sbl_free(bits.rows);
  sbl_free(weights);
  sbl_free(recipes);
}

void sbl_joint_lookup(sbl_circuit *circuit, sbl_value *results, const sbl_value *operands,
                      uint32_t operand_bits, const sbl_wide_table *table) {
  memset(results, 0, table->output_count * sizeof *results);
  domain reach = {0};
  const sable_status status =
      find_domain(circuit, &reach, operands, operand_bits, table->input_bits);
  sbl_circuit_fail(circuit, status);
  if (status == SABLE_OK && !sbl_circuit_failed(circuit))
    (reach.bit_count <= SBL_MESSAGE_BITS ? look_up_packed : look_up_wide)(circuit, results, &reach,
                                                                          table);
  sbl_free(reach.indices);
}
