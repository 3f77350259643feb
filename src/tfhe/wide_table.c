/* From a caller's table to the polynomials that vertical packing reads. */
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/wide.h"
#include "torus/torus.h"

enum { MAX_ENTRY_SIZE = SABLE_LOOKUP_MAX_OUTPUT_BITS / 8 };

void sbl_wide_tables_free(sbl_wide_table *tables, size_t count) {
  for (size_t i = 0; i < count; i++)
    sbl_free(tables[i].rows);
  sbl_free(tables);
}

sable_status sbl_lookup_table_read(sable_lookup_table *ours, const sable_lookup_table *theirs) {
  if (!theirs)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the table is NULL");
  SBL_TRY(sbl_struct_read(ours, sizeof *ours, theirs));
  SBL_TRY(sbl_range_check(ours->input_bits, SABLE_LOOKUP_MAX_INPUT_BITS, "a table", "input_bits"));
  SBL_TRY(
      sbl_range_check(ours->output_bits, SABLE_LOOKUP_MAX_OUTPUT_BITS, "a table", "output_bits"));
  if (ours->entry_size < 1 || ours->entry_size > MAX_ENTRY_SIZE)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a table's entries have 1 to %d bytes, not %zu",
                    MAX_ENTRY_SIZE, ours->entry_size);
  if (!ours->entries)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the table's entries are NULL");
  return SABLE_OK;
}

/* A byte of an entry, which goes on without end as its sign does. */
static unsigned entry_byte(const sable_lookup_table *table, bool is_signed, size_t index,
                           size_t byte) {
  const uint8_t *entry = (const uint8_t *)table->entries + index * table->entry_size;
  if (byte < table->entry_size)
    return entry[byte];
  return is_signed && entry[table->entry_size - 1] >> 7 ? UINT8_MAX : 0;
}

/* From the type's sign bit on, or past an unsigned type's last bit, all bits must be the sign. */
static bool entry_fits(const sable_lookup_table *table, bool is_signed, size_t index) {
  const unsigned sign = entry_byte(table, is_signed, index, table->entry_size);
  const size_t first_bit = table->output_bits - is_signed;
  unsigned differs = 0;
  for (size_t byte = first_bit / 8; byte < table->entry_size; byte++)
    differs |= (entry_byte(table, is_signed, index, byte) ^ sign) >>
               (byte == first_bit / 8 ? first_bit % 8 : 0);
  return differs == 0;
}

static void cut_piece(uint8_t *restrict row, const sable_lookup_table *table, bool is_signed,
                      uint32_t first_bit, uint32_t bit_count) {
  const bool has_sign = is_signed && first_bit + bit_count == table->output_bits;
  const unsigned inverted = has_sign ? 1U << (bit_count - 1) : 0;
  const bool straddles = first_bit % 8 + bit_count > 8;
  for (size_t index = 0; index < (size_t)1 << table->input_bits; index++) {
    unsigned window = entry_byte(table, is_signed, index, first_bit / 8);
    if (straddles)
      window |= entry_byte(table, is_signed, index, first_bit / 8 + 1) << 8;
    row[index] = (uint8_t)((window >> first_bit % 8 & ((1U << bit_count) - 1)) ^ inverted);
  }
}

sable_status sbl_lookup_table_cut(sbl_wide_table *pieces, const sable_lookup_table *table,
                                  bool is_signed, uint32_t piece_bits) {
  *pieces = (sbl_wide_table){.input_bits = table->input_bits,
                             .output_count = (table->output_bits + piece_bits - 1) / piece_bits};
  for (size_t index = 0; index < (size_t)1 << table->input_bits; index++)
    if (!entry_fits(table, is_signed, index))
      return SBL_FAIL(SABLE_ERROR_DATA, "entry %zu of the table does not fit in %u %s bits", index,
                      table->output_bits, is_signed ? "signed" : "unsigned");
  pieces->rows = sbl_alloc_aligned((size_t)pieces->output_count << table->input_bits);
  if (!pieces->rows)
    return SABLE_ERROR_MEMORY;
  for (uint32_t piece = 0, bit = 0; piece < pieces->output_count; piece++, bit += piece_bits)
    cut_piece(sbl_wide_row(pieces, piece), table, is_signed, bit,
              (uint32_t)sbl_size_min(piece_bits, table->output_bits - bit));
  return SABLE_OK;
}

/* Outputs that are shorter than a polynomial share one, and so its CMUXes. */
static sable_selection_shape lay_out(sable_ggsw_shape selectors, const sbl_wide_table *table) {
  const uint32_t size = selectors.glwe.polynomial_size;
  const uint32_t rotation_bits =
      (uint32_t)sbl_size_min(table->input_bits - 1, (size_t)__builtin_ctz(size));
  uint32_t sample_count = size >> rotation_bits;
  while (table->output_count % sample_count != 0)
    sample_count--;
  return (sable_selection_shape){.struct_size = sizeof(sable_selection_shape),
                                 .ggsw = selectors,
                                 .rotation_bits = rotation_bits,
                                 .tree_bits = table->input_bits - rotation_bits,
                                 .table_count = table->output_count / sample_count,
                                 .sample_count = sample_count};
}

static void encode_polynomial(uint64_t *restrict polynomial, const sable_selection_shape *shape,
                              const sbl_wide_table *table, size_t number) {
  const size_t length = (size_t)1 << shape->rotation_bits;
  const size_t first_output = (number >> shape->tree_bits) * shape->sample_count;
  const size_t first_index = number % ((size_t)1 << shape->tree_bits) * length;
  for (size_t sample = 0; sample < shape->sample_count; sample++) {
    const uint8_t *bytes = sbl_wide_row(table, first_output + sample) + first_index;
    for (size_t i = 0; i < length; i++)
      polynomial[sample * length + i] = (uint64_t)(bytes[i] != 0) << 63;
  }
  const size_t used = shape->sample_count * length;
  memset(polynomial + used, 0, (shape->ggsw.glwe.polynomial_size - used) * sizeof *polynomial);
}

sable_status sbl_wide_table_upload(sable_stream *stream, sable_buffer *polynomials,
                                   sable_selection_shape *shape, sable_ggsw_shape selectors,
                                   const sbl_wide_table *table) {
  *polynomials = (sable_buffer){0};
  *shape = lay_out(selectors, table);
  const size_t size = selectors.glwe.polynomial_size;
  const size_t count = (size_t)shape->table_count << shape->tree_bits;
  uint64_t *words = sbl_alloc_aligned(count * size * sizeof *words);
  if (!words)
    return SABLE_ERROR_MEMORY;
  for (size_t number = 0; number < count; number++)
    encode_polynomial(words + number * size, shape, table, number);
  const sable_status status =
      sbl_buffer_upload(stream, polynomials, words, count * size * sizeof *words);
  sbl_free(words);
  return status;
}
