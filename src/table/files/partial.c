#include "table/files/partial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/files/fields.h"

void sable_partial_free(sable_partial *partial) {
  if (!partial)
    return;
  sbl_pieces_clear(&partial->pieces);
  sbl_free(partial->sql);
  sbl_free(partial);
}

sable_status sbl_partial_check_alike(const sable_partial *partial, const sable_partial *wanted) {
  SBL_TRY(sbl_owner_check(&partial->owner, &wanted->owner, "the partial result"));
  if (strcmp(partial->sql, wanted->sql) != 0 ||
      partial->pieces.output_count != wanted->pieces.output_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the partial result is of another query: %s",
                    partial->sql);
  if (memcmp(partial->table_identity, wanted->table_identity, SBL_TABLE_IDENTITY_SIZE) != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the partial result is of another table; open the same "
                                          "files, in the same order, for every part");
  if (memcmp(partial->parameters_identity, wanted->parameters_identity, SBL_TABLE_IDENTITY_SIZE) !=
      0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the partial result is of other parameters; give every "
                                          "part the same file of them");
  return SABLE_OK;
}

sable_status sbl_partial_check_complete(const sable_partial *partial, uint64_t row_count,
                                        bool has_rows) {
  for (size_t i = 0; has_rows && i < partial->pieces.count; i++)
    if (partial->pieces.items[i].row_count > SBL_MAX_GROUP_ROWS)
      return SBL_FAIL(SABLE_ERROR_FORMAT, "the partial result has a group of too many rows");
  uint64_t covered = 0;
  size_t next = 0;
  for (; next < partial->pieces.count && partial->pieces.items[next].first_row == covered; next++)
    covered = sbl_piece_end(&partial->pieces.items[next]);
  const uint64_t resumed =
      next < partial->pieces.count ? partial->pieces.items[next].first_row : row_count;
  if (covered < resumed)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the partial result lacks rows %" PRIu64 " to %" PRIu64 "; merge them in first",
                    covered, resumed - 1);
  if (covered > row_count)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "the partial result has more rows than its table");
  return SABLE_OK;
}

static sable_status check_disjoint(const sable_partial *left, const sable_partial *right) {
  for (size_t i = 0, j = 0; i < left->pieces.count && j < right->pieces.count;) {
    const sbl_piece *a = &left->pieces.items[i];
    const sbl_piece *b = &right->pieces.items[j];
    if (sbl_piece_end(a) <= b->first_row)
      i++;
    else if (sbl_piece_end(b) <= a->first_row)
      j++;
    else
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "both partial results have row %" PRIu64 "; give each its own rows",
                      a->first_row > b->first_row ? a->first_row : b->first_row);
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
  const size_t own_count = partial->pieces.count;
  const sable_status status = sbl_pieces_visit(&other->pieces, sbl_pieces_add, &partial->pieces);
  if (status != SABLE_OK)
    sbl_pieces_truncate(&partial->pieces, own_count);
  else if (partial->pieces.count > 1)
    qsort(partial->pieces.items, partial->pieces.count, sizeof(sbl_piece), by_first_row);
  return status;
}

static sable_status write_sections(sbl_writer *writer, const void *object) {
  const sable_partial *partial = object;
  sbl_encoder encoder = {0};
  sbl_put_text(&encoder, partial->sql);
  sbl_put_bytes(&encoder, partial->table_identity, SBL_TABLE_IDENTITY_SIZE);
  sbl_put_bytes(&encoder, partial->parameters_identity, SBL_TABLE_IDENTITY_SIZE);
  sbl_put_u32(&encoder, (uint32_t)partial->pieces.output_count);
  SBL_TRY(sbl_write_encoded(writer, SBL_QUERY_TAG, &encoder));
  return sbl_pieces_visit(&partial->pieces, sbl_piece_write,
                          &(sbl_piece_writer){writer, partial->pieces.output_count});
}

sable_status sable_partial_save(const sable_partial *partial, const char *path) {
  SBL_REQUIRE(partial);
  SBL_REQUIRE(path);
  return sbl_file_save(path, SABLE_FILE_PARTIAL_RESULT, &partial->owner, false, write_sections,
                       partial);
}

sable_status sable_partial_size(size_t *size, const sable_partial *partial) {
  SBL_REQUIRE(size);
  SBL_REQUIRE(partial);
  return sbl_file_measure(size, &partial->owner, write_sections, partial);
}

sable_status sable_partial_to_bytes(void *bytes, size_t size, const sable_partial *partial) {
  SBL_REQUIRE(bytes);
  SBL_REQUIRE(partial);
  return sbl_file_encode(bytes, size, SABLE_FILE_PARTIAL_RESULT, &partial->owner, write_sections,
                         partial);
}

static sable_status decode_description(void *object, sbl_decoder *decoder) {
  sable_partial *partial = object;
  const sbl_text sql = sbl_take_text(decoder);
  partial->sql = sbl_copy_text(sql.bytes, sql.length);
  if (!partial->sql)
    return SABLE_ERROR_MEMORY;
  const uint8_t *identity = sbl_take_bytes(decoder, SBL_TABLE_IDENTITY_SIZE);
  const uint8_t *parameters = sbl_take_bytes(decoder, SBL_TABLE_IDENTITY_SIZE);
  if (!identity || !parameters)
    return SABLE_ERROR_FORMAT;
  memcpy(partial->table_identity, identity, SBL_TABLE_IDENTITY_SIZE);
  memcpy(partial->parameters_identity, parameters, SBL_TABLE_IDENTITY_SIZE);
  partial->pieces.output_count = sbl_take_u32(decoder);
  return SABLE_OK;
}

static sable_status read_sections(sable_partial *partial, const sbl_reader *reader) {
  partial->owner = reader->owner;
  SBL_TRY(sbl_read_encoded(reader, 0, SBL_QUERY_TAG, SBL_MAX_DESCRIPTION_SIZE, decode_description,
                           partial));
  return sbl_pieces_read(reader, partial->pieces.output_count, sbl_pieces_add, &partial->pieces);
}

/* Frees the reader. */
static sable_status read_partial(sable_partial **partial, sbl_reader *reader) {
  sable_partial *made = sbl_alloc(1, sizeof *made);
  const sable_status status = made ? read_sections(made, reader) : SABLE_ERROR_MEMORY;
  sbl_reader_free(reader);
  if (status == SABLE_OK)
    *partial = made;
  else
    sable_partial_free(made);
  return status;
}

sable_status sable_partial_load(sable_partial **partial, const char *path) {
  SBL_REQUIRE(partial);
  *partial = NULL;
  SBL_REQUIRE(path);
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open_kind(&reader, path, SABLE_FILE_PARTIAL_RESULT));
  return read_partial(partial, reader);
}

sable_status sable_partial_from_bytes(sable_partial **partial, const void *bytes, size_t size) {
  SBL_REQUIRE(partial);
  *partial = NULL;
  SBL_REQUIRE(bytes);
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open_memory(&reader, "the message", bytes, size, SABLE_FILE_PARTIAL_RESULT));
  return read_partial(partial, reader);
}
