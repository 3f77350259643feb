/* Tables as the polynomials that a bootstrap turns. */
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "tfhe/lookup.h"
#include "tfhe/words.h"

enum { STAGING_BYTES = 4 << 20 };

/* Each entry fills a box of coefficients. The boxes are turned back by half a box, so that noise
 * of either sign stays inside; the half that passes X^N changes its sign. */
void sbl_tfhe_table_encode(void *polynomial, const sbl_tfhe_set *set, const int32_t *table,
                           uint64_t lowering) {
  const size_t size = set->params.polynomial_size;
  const size_t entry_count = (size_t)1 << set->params.message_bits;
  const size_t box = size / entry_count;
  const uint32_t word_bits = set->params.word_bits;
  size_t i = 0;
  for (size_t entry = 0; entry <= entry_count; entry++) {
    const uint64_t lowered = sbl_tfhe_encode(set, table[entry % entry_count]) - lowering;
    const uint64_t word = entry < entry_count ? lowered : -lowered;
    for (const size_t end = sbl_size_min(entry * box + box / 2, size); i < end; i++)
      sbl_word_store(polynomial, i, word_bits, word);
  }
}

static void encode_tables(char *polynomials, const sbl_tfhe_set *set, const int32_t *tables,
                          size_t table_count) {
  for (size_t i = 0; i < table_count; i++)
    sbl_tfhe_table_encode(polynomials + sbl_tfhe_polynomials_size(set, i), set,
                          tables + (i << set->params.message_bits), 0);
}

size_t sbl_tfhe_polynomials_size(const sbl_tfhe_set *set, size_t table_count) {
  return sbl_size_multiply((size_t)set->params.polynomial_size * (set->params.word_bits / 8),
                           table_count);
}

sable_status sbl_tfhe_indexed_tables_upload(sable_stream *stream, sable_buffer *polynomials,
                                            const sbl_tfhe_set *set, const int32_t *tables,
                                            size_t table_count, const uint32_t *indices,
                                            size_t index_count) {
  *polynomials = (sable_buffer){0};
  const size_t table_size = sbl_tfhe_polynomials_size(set, 1);
  const size_t indices_size = index_count * sizeof *indices;
  const size_t piece = sbl_size_min(table_count, STAGING_BYTES / table_size);
  char *staging = sbl_alloc_aligned(piece * table_size + indices_size);
  if (!staging)
    return SABLE_ERROR_MEMORY;
  sable_status status = sable_buffer_alloc(
      stream, polynomials, sbl_size_add(sbl_tfhe_polynomials_size(set, table_count), indices_size));
  for (size_t first = 0; first < table_count && status == SABLE_OK; first += piece) {
    const size_t count = sbl_size_min(piece, table_count - first);
    size_t size = count * table_size;
    encode_tables(staging, set, tables + (first << set->params.message_bits), count);
    if (index_count && first + count == table_count) {
      memcpy(staging + size, indices, indices_size);
      size += indices_size;
    }
    status = sable_buffer_write(stream, sable_buffer_slice(*polynomials, first * table_size, size),
                                staging, size);
  }
  if (status != SABLE_OK)
    sable_buffer_free(stream, polynomials);
  sbl_free(staging);
  return status;
}

sable_status sbl_tfhe_tables_upload(sable_stream *stream, sable_buffer *polynomials,
                                    const sbl_tfhe_set *set, const int32_t *tables,
                                    size_t table_count) {
  return sbl_tfhe_indexed_tables_upload(stream, polynomials, set, tables, table_count, NULL, 0);
}

sable_status sbl_tfhe_identity_upload(sable_stream *stream, sable_buffer *polynomial,
                                      const sbl_tfhe_set *set) {
  int32_t table[1 << SBL_TFHE_MAX_MESSAGE_BITS];
  for (size_t value = 0; value < SBL_COUNT_OF(table); value++)
    table[value] = (int32_t)value;
  return sbl_tfhe_tables_upload(stream, polynomial, set, table, 1);
}

sable_status sable_tfhe_tables_encode(void *polynomials, size_t size,
                                      const sable_tfhe_params *params, const int32_t *tables,
                                      size_t table_count) {
  SBL_REQUIRE(polynomials);
  SBL_REQUIRE(params);
  SBL_REQUIRE(tables);
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_create(&set, params));
  if (size != sbl_tfhe_polynomials_size(&set, table_count))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the polynomials of %zu tables take %zu bytes, not %zu",
                    table_count, sbl_tfhe_polynomials_size(&set, table_count), size);
  if ((uintptr_t)polynomials % (set.params.word_bits / 8) != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the polynomials must be aligned to their words");
  encode_tables(polynomials, &set, tables, table_count);
  return SABLE_OK;
}
