#include "table/partial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "table/fields.h"
#include "table/totals.h"

static void drop_pieces(sable_partial *partial, size_t kept) {
  while (partial->piece_count > kept)
    sbl_totals_free(partial->pieces[--partial->piece_count].totals, partial->total_count);
}

void sable_partial_free(sable_partial *partial) {
  if (!partial)
    return;
  drop_pieces(partial, 0);
  sbl_free(partial->pieces);
  sbl_free(partial->sql);
  sbl_free(partial);
}

sable_status sbl_partial_add_piece(sable_partial *partial, uint64_t first_row, uint64_t row_count) {
  sbl_piece *pieces =
      sbl_grow(partial->pieces, &partial->piece_capacity, partial->piece_count + 1, sizeof *pieces);
  if (!pieces)
    return SABLE_ERROR_MEMORY;
  partial->pieces = pieces;
  pieces[partial->piece_count++] = (sbl_piece){first_row, row_count, NULL};
  return SABLE_OK;
}

static uint64_t end_of(const sbl_piece *piece) {
  return piece->first_row + piece->row_count;
}

sable_status sbl_partial_check_alike(const sable_partial *partial, const sable_partial *wanted) {
  SBL_TRY(sbl_owner_check(&partial->owner, &wanted->owner, "the partial result"));
  if (strcmp(partial->sql, wanted->sql) != 0 || partial->total_count != wanted->total_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the partial result is of another query: %s",
                    partial->sql);
  if (memcmp(partial->table_identity, wanted->table_identity, SBL_TABLE_IDENTITY_SIZE) != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the partial result is of another table; open the same "
                                          "files, in the same order, for every part");
  return SABLE_OK;
}

sable_status sbl_partial_check_complete(const sable_partial *partial, uint64_t row_count) {
  uint64_t covered = 0;
  size_t next = 0;
  for (; next < partial->piece_count && partial->pieces[next].first_row == covered; next++)
    covered = end_of(&partial->pieces[next]);
  const uint64_t resumed =
      next < partial->piece_count ? partial->pieces[next].first_row : row_count;
  if (covered < resumed)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the partial result lacks rows %" PRIu64 " to %" PRIu64 "; merge them in first",
                    covered, resumed - 1);
  if (covered > row_count)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "the partial result has more rows than its table");
  return SABLE_OK;
}

static sable_status check_disjoint(const sable_partial *left, const sable_partial *right) {
  for (size_t i = 0, j = 0; i < left->piece_count && j < right->piece_count;) {
    const sbl_piece *a = &left->pieces[i];
    const sbl_piece *b = &right->pieces[j];
    if (end_of(a) <= b->first_row)
      i++;
    else if (end_of(b) <= a->first_row)
      j++;
    else
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "both partial results have row %" PRIu64 "; give each its own rows",
                      a->first_row > b->first_row ? a->first_row : b->first_row);
  }
  return SABLE_OK;
}

static sable_status copy_pieces(sable_partial *partial, const sable_partial *other) {
  for (size_t i = 0; i < other->piece_count; i++) {
    const sbl_piece *piece = &other->pieces[i];
    SBL_TRY(sbl_partial_add_piece(partial, piece->first_row, piece->row_count));
    SBL_TRY(sbl_totals_copy(&partial->pieces[partial->piece_count - 1].totals, piece->totals,
                            partial->total_count));
  }
  return SABLE_OK;
}

static int by_first_row(const void *left, const void *right) {
  const uint64_t a = ((const sbl_piece *)left)->first_row;
  const uint64_t b = ((const sbl_piece *)right)->first_row;
  return (a > b) - (a < b);
}

sable_status sable_partial_merge(sable_partial *partial, const sable_partial *other) {
  SBL_REQUIRE(partial);
  SBL_REQUIRE(other);
  SBL_TRY(sbl_partial_check_alike(other, partial));
  SBL_TRY(check_disjoint(partial, other));
  const size_t own_count = partial->piece_count;
  const sable_status status = copy_pieces(partial, other);
  if (status != SABLE_OK)
    drop_pieces(partial, own_count);
  else if (partial->piece_count > 1)
    qsort(partial->pieces, partial->piece_count, sizeof *partial->pieces, by_first_row);
  return status;
}

static sable_status write_sections(sbl_writer *writer, const void *object) {
  const sable_partial *partial = object;
  sbl_encoder encoder = {0};
  sbl_put_text(&encoder, partial->sql);
  sbl_put_bytes(&encoder, partial->table_identity, SBL_TABLE_IDENTITY_SIZE);
  sbl_put_u32(&encoder, (uint32_t)partial->total_count);
  sbl_put_u32(&encoder, (uint32_t)partial->piece_count);
  for (size_t i = 0; i < partial->piece_count; i++) {
    sbl_put_u64(&encoder, partial->pieces[i].first_row);
    sbl_put_u64(&encoder, partial->pieces[i].row_count);
  }
  SBL_TRY(sbl_write_encoded(writer, SBL_QUERY_TAG, &encoder));
  for (size_t i = 0; i < partial->piece_count; i++)
    SBL_TRY(sbl_totals_write(writer, partial->pieces[i].totals, partial->total_count));
  return SABLE_OK;
}

sable_status sable_partial_save(const sable_partial *partial, const char *path) {
  SBL_REQUIRE(partial);
  SBL_REQUIRE(path);
  return sbl_file_save(path, SABLE_FILE_PARTIAL_RESULT, &partial->owner, false, write_sections,
                       partial);
}

static sable_status decode_description(void *object, sbl_decoder *decoder) {
  sable_partial *partial = object;
  const sbl_text sql = sbl_take_text(decoder);
  partial->sql = sbl_copy_text(sql.bytes, sql.length);
  if (!partial->sql)
    return SABLE_ERROR_MEMORY;
  const uint8_t *identity = sbl_take_bytes(decoder, SBL_TABLE_IDENTITY_SIZE);
  if (!identity)
    return SABLE_ERROR_FORMAT;
  memcpy(partial->table_identity, identity, SBL_TABLE_IDENTITY_SIZE);
  partial->total_count = sbl_take_u32(decoder);
  uint64_t covered = 0;
  for (uint32_t left = sbl_take_u32(decoder); left > 0; left--) {
    const uint64_t first_row = sbl_take_u64(decoder);
    const uint64_t row_count = sbl_take_u64(decoder);
    if (first_row < covered || first_row > SBL_MAX_ROWS || row_count == 0 ||
        row_count > SBL_MAX_ROWS)
      return SABLE_ERROR_FORMAT;
    SBL_TRY(sbl_partial_add_piece(partial, first_row, row_count));
    covered = first_row + row_count;
  }
  return SABLE_OK;
}

static sable_status read_sections(void *object, const sbl_reader *reader) {
  sable_partial *partial = object;
  partial->owner = reader->owner;
  SBL_TRY(sbl_read_encoded(reader, 0, SBL_QUERY_TAG, SBL_MAX_DESCRIPTION_SIZE, decode_description,
                           partial));
  if (sbl_size_multiply(partial->piece_count, partial->total_count) != reader->section_count - 1)
    return SBL_DAMAGED(reader, "it has the wrong number of totals");
  for (size_t i = 0; i < partial->piece_count; i++)
    SBL_TRY(sbl_totals_read(&partial->pieces[i].totals, partial->total_count, reader,
                            1 + i * partial->total_count));
  return SABLE_OK;
}

sable_status sable_partial_load(sable_partial **partial, const char *path) {
  SBL_REQUIRE(partial);
  *partial = NULL;
  SBL_REQUIRE(path);
  sable_partial *made = sbl_alloc(1, sizeof *made);
  const sable_status status =
      made ? sbl_totals_file_load(path, SABLE_FILE_PARTIAL_RESULT, read_sections, made)
           : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    *partial = made;
  else
    sable_partial_free(made);
  return status;
}
