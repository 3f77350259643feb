/* Lookups in the builder. Input and result are both shifted to start at 0, so that lookups which
 * differ only in their offsets are one node. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/status.h"
#include "circuit/graph.h"

static const sbl_value zero = {0};

bool sbl_fits(const sbl_circuit *circuit, sbl_value value) {
  return sbl_range_width(sbl_range_of(circuit, value)) < SBL_MESSAGE_COUNT &&
         sbl_within_noise_budget(circuit, value);
}

/* Fills in the function's results less the least of them, which is `*least`. */
static sable_status tabulate(sbl_table *table, int *least, sbl_range domain, sbl_function *function,
                             const void *context) {
  const int count = sbl_range_width(domain) + 1;
  if (count > 2 * SBL_MESSAGE_COUNT)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a lookup's input ranges from %d to %d, which exceeds the message space",
                    domain.min, domain.max);
  int results[2 * SBL_MESSAGE_COUNT];
  for (int i = 0; i < count; i++) {
    results[i] = function(domain.min + i, context);
    *least = i == 0 || results[i] < *least ? results[i] : *least;
  }
  *table = (sbl_table){.count = (uint8_t)count};
  for (int i = 0; i < count; i++) {
    if ((int64_t)results[i] - *least >= SBL_MESSAGE_COUNT)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "a lookup gives both %d and %d, which exceeds the message space", *least,
                      results[i]);
    table->entries[i] = (uint8_t)(results[i] - *least);
  }
  return SABLE_OK;
}

static bool has_slope(const sbl_table *table, int slope) {
  for (int i = 1; i < table->count; i++)
    if (table->entries[i] - table->entries[i - 1] != slope)
      return false;
  return true;
}

/* A bootstrap negates its result when the padding bit is set. Adding a constant afterwards is the
 * only freedom, so entries that are a message space apart must have one sum. */
static sable_status check_lookup(const sbl_circuit *circuit, sbl_value value,
                                 const sbl_table *table) {
  const uint8_t *entries = table->entries;
  for (int i = SBL_MESSAGE_COUNT; i < table->count; i++)
    if (entries[i] + entries[i - SBL_MESSAGE_COUNT] != entries[SBL_MESSAGE_COUNT] + entries[0])
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "a lookup's input takes %d values, which for this table exceeds the "
                      "message space",
                      table->count);
  if (!sbl_within_noise_budget(circuit, value))
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "a lookup's input is over the noise budget: the squares of its weights may "
                    "add up to %d, and the weights to %d; refresh a part of it first",
                    SBL_NOISE_BUDGET, circuit->weight_budget);
  return SABLE_OK;
}

static uint32_t intern_table(sbl_circuit *circuit, const sbl_table *table) {
  for (uint32_t i = 0; i < circuit->tables.count; i++)
    if (memcmp(&circuit->tables.items[i], table, sizeof *table) == 0)
      return i;
  if (!SBL_RESERVE(circuit, circuit->tables, 1))
    return 0;
  circuit->tables.items[circuit->tables.count] = *table;
  return (uint32_t)circuit->tables.count++;
}

static size_t hash_lookup(const sbl_circuit *circuit, const sbl_node *node) {
  const uint64_t odd = 0x9E3779B97F4A7C15U;
  const sbl_form *form = &circuit->forms.items[node->first_operand];
  uint64_t hash = (node->table + 1) * odd;
  for (uint32_t i = 0; i < form->term_count; i++) {
    const sbl_form_term term = circuit->terms.items[form->first_term + i];
    hash = ((hash + term.source) * odd + (uint64_t)term.weight) * odd;
  }
  return (size_t)(hash >> 32);
}

static bool same_lookup(const sbl_circuit *circuit, const sbl_node *a, const sbl_node *b) {
  return a->table == b->table && sbl_same_form(circuit, a->first_operand, b->first_operand);
}

/* The bucket of an equal lookup, or the empty one where this lookup belongs. */
static uint32_t *find_bucket(const sbl_circuit *circuit, const sbl_node *node) {
  for (size_t probe = hash_lookup(circuit, node);; probe++) {
    uint32_t *bucket = &circuit->buckets[probe & (circuit->bucket_count - 1)];
    if (*bucket == 0 || same_lookup(circuit, node, &circuit->nodes.items[*bucket - 1]))
      return bucket;
  }
}

/* Keeps the hash table at most half full. */
static void reserve_bucket(sbl_circuit *circuit) {
  if (circuit->bucket_count > 2 * circuit->nodes.count)
    return;
  size_t count = 64;
  while (count < 4 * circuit->nodes.count)
    count *= 2;
  uint32_t *buckets = sbl_alloc(count, sizeof *buckets);
  if (!buckets) {
    sbl_circuit_fail(circuit, SABLE_ERROR_MEMORY);
    return;
  }
  sbl_free(circuit->buckets);
  circuit->buckets = buckets;
  circuit->bucket_count = count;
  for (uint32_t i = 0; i < circuit->nodes.count; i++)
    if (circuit->nodes.items[i].kind == SBL_NODE_LOOKUP)
      *find_bucket(circuit, &circuit->nodes.items[i]) = i + 1;
}

/* The signal of this lookup, which is made unless it is there. */
static uint32_t intern_lookup(sbl_circuit *circuit, sbl_value operand, const sbl_table *table) {
  const sbl_node node = {.kind = SBL_NODE_LOOKUP,
                         .first_operand = operand.index,
                         .operand_count = 1,
                         .signal_count = 1,
                         .table = intern_table(circuit, table)};
  reserve_bucket(circuit);
  if (sbl_circuit_failed(circuit))
    return 0;
  uint32_t *bucket = find_bucket(circuit, &node);
  if (*bucket != 0)
    return circuit->nodes.items[*bucket - 1].first_signal;
  uint8_t max = 0;
  for (int i = 0; i < table->count; i++)
    max = table->entries[i] > max ? table->entries[i] : max;
  *bucket = (uint32_t)circuit->nodes.count + 1;
  return sbl_circuit_add_node(circuit, node, &max);
}

sbl_value sbl_lookup(sbl_circuit *circuit, sbl_value value, sbl_function *function,
                     const void *context) {
  const sbl_range domain = sbl_range_of(circuit, value);
  sbl_table table = {0};
  int least = 0;
  sbl_circuit_fail(circuit, tabulate(&table, &least, domain, function, context));
  if (sbl_circuit_failed(circuit))
    return zero;
  if (has_slope(&table, 0))
    return sbl_constant(circuit, least);
  const sbl_value operand = sbl_offset(circuit, value, -domain.min);
  const int slope = table.entries[1] - table.entries[0];
  if (abs(slope) == 1 && has_slope(&table, slope) && sbl_noise_of(circuit, value) <= 1)
    return sbl_offset(circuit, sbl_scale(circuit, slope, operand), least + table.entries[0]);
  sbl_circuit_fail(circuit, check_lookup(circuit, value, &table));
  if (sbl_circuit_failed(circuit))
    return zero;
  return sbl_signal_value(circuit, intern_lookup(circuit, operand, &table), least);
}

static int identity(int value, const void *context) {
  (void)context;
  return value;
}

sbl_value sbl_refresh(sbl_circuit *circuit, sbl_value value) {
  return sbl_noise_of(circuit, value) <= 1 ? value : sbl_lookup(circuit, value, identity, NULL);
}
