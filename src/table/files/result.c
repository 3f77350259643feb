#include "table/files/result.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "table/files/fields.h"

static void encode_query(sbl_encoder *encoder, const char *sql, uint64_t table_rows,
                         const sbl_select_list *select) {
  sbl_put_text(encoder, sql);
  sbl_put_u64(encoder, table_rows);
  sbl_select_list_encode(encoder, select);
}

void sbl_result_describe(sbl_encoder *encoder, const sable_table *table, const sbl_plan *plan) {
  encode_query(encoder, plan->sql, plan->row_count, &plan->select);
  for (size_t i = 0; i < plan->select.formula.dictionary_count; i++)
    sbl_dictionary_encode(encoder, sbl_table_dictionary(table, plan->select.dictionary_columns[i]));
}

static sable_status decode_description(void *object, sbl_decoder *decoder) {
  sable_result *result = object;
  const sbl_text sql = sbl_take_text(decoder);
  result->sql = sbl_copy_text(sql.bytes, sql.length);
  if (!result->sql)
    return SABLE_ERROR_MEMORY;
  result->table_rows = sbl_take_u64(decoder);
  SBL_TRY(sbl_select_list_decode(&result->select, decoder));
  result->dictionaries = sbl_alloc(result->select.formula.dictionary_count, sizeof(sbl_dictionary));
  if (!result->dictionaries)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < result->select.formula.dictionary_count; i++)
    SBL_TRY(sbl_dictionary_decode(&result->dictionaries[i], decoder));
  return result->table_rows > 0 || result->select.output_count == 0 ? SABLE_OK : SABLE_ERROR_FORMAT;
}

sable_status sbl_result_create(sable_result **result, const sable_table *table,
                               const sbl_plan *plan) {
  sable_result *made = *result = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->owner = sbl_table_reader(table)->owner;
  made->pieces.output_count = plan->select.output_count;
  sbl_encoder encoder = {0};
  sbl_result_describe(&encoder, table, plan);
  const sable_status status =
      encoder.out_of_memory
          ? SABLE_ERROR_MEMORY
          : decode_description(made, &(sbl_decoder){encoder.bytes, encoder.size, false});
  sbl_free(encoder.bytes);
  return status;
}

void sable_result_free(sable_result *result) {
  if (!result)
    return;
  sbl_pieces_clear(&result->pieces);
  sbl_reader_free(result->file);
  for (size_t i = 0; result->dictionaries && i < result->select.formula.dictionary_count; i++)
    sbl_dictionary_clear(&result->dictionaries[i]);
  sbl_free(result->dictionaries);
  sbl_select_list_clear(&result->select);
  sbl_free(result->sql);
  sbl_free(result);
}

const char *sable_result_query(const sable_result *result) {
  return result ? result->sql : NULL;
}

size_t sable_result_column_count(const sable_result *result) {
  return result ? result->select.column_count : 0;
}

sable_status sable_result_describe_column(sable_column_info *info, const sable_result *result,
                                          size_t index) {
  SBL_REQUIRE(result);
  SBL_REQUIRE(info);
  if (index >= result->select.column_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a result of %zu columns has no column %zu",
                    result->select.column_count, index);
  const sbl_selected *selected = &result->select.columns[index];
  if (selected->divisor == SBL_NONE)
    return sbl_column_describe(&selected->column, info);
  const sable_column_info quotient = {.struct_size = sizeof quotient,
                                      .name = selected->column.name,
                                      .type = selected->column.is_nullable ? "real?" : "real",
                                      .is_nullable = selected->column.is_nullable};
  return sbl_struct_write(info, &quotient, sizeof quotient);
}

typedef struct covering {
  const sable_result *result;
  uint64_t covered;
  sbl_piece_visitor *visit; /* may be NULL */
  void *context;
} covering;

#define UNCOVERED "its parts do not make up the rows of its table"

static sable_status visit_covering(void *context, const sbl_piece *piece) {
  covering *cover = context;
  const sable_result *result = cover->result;
  const bool fits = result->select.has_rows
                        ? piece->row_count <= SBL_MAX_GROUP_ROWS
                        : piece->row_count == result->table_rows && piece->first_slot == 0;
  if (!fits || piece->first_row != cover->covered || sbl_piece_end(piece) > result->table_rows)
    return SBL_DAMAGED(result->file, UNCOVERED);
  cover->covered = sbl_piece_end(piece);
  return cover->visit ? cover->visit(cover->context, piece) : SABLE_OK;
}

sable_status sbl_result_visit(const sable_result *result, sbl_piece_visitor *visit, void *context) {
  if (!result->file)
    return sbl_pieces_visit(&result->pieces, visit, context);
  covering cover = {result, 0, visit, context};
  SBL_TRY(sbl_pieces_read(result->file, result->select.output_count, visit_covering, &cover));
  return cover.covered == result->table_rows ? SABLE_OK : SBL_DAMAGED(result->file, UNCOVERED);
}

static sable_status write_sections(sbl_writer *writer, const void *object) {
  const sable_result *result = object;
  sbl_encoder encoder = {0};
  encode_query(&encoder, result->sql, result->table_rows, &result->select);
  for (size_t i = 0; i < result->select.formula.dictionary_count; i++)
    sbl_dictionary_encode(&encoder, &result->dictionaries[i]);
  SBL_TRY(sbl_write_encoded(writer, SBL_QUERY_TAG, &encoder));
  return sbl_result_visit(result, sbl_piece_write,
                          &(sbl_piece_writer){writer, result->select.output_count});
}

sable_status sable_result_save(const sable_result *result, const char *path) {
  SBL_REQUIRE(result);
  SBL_REQUIRE(path);
  return sbl_file_save(path, SABLE_FILE_RESULT, &result->owner, false, write_sections, result);
}

/* All is read once now, so that damage shows before any row has been decrypted and used. */
static sable_status read_file(sable_result *result, const char *path) {
  SBL_TRY(sbl_reader_open_kind(&result->file, path, SABLE_FILE_RESULT));
  result->owner = result->file->owner;
  SBL_TRY(sbl_read_encoded(result->file, 0, SBL_QUERY_TAG, SBL_MAX_DESCRIPTION_SIZE,
                           decode_description, result));
  SBL_TRY(sbl_result_visit(result, NULL, NULL));
  /* A value takes more than a byte. Decryption makes room for as many as a file claims. */
  if (result->select.has_rows &&
      sbl_size_multiply(result->table_rows, result->select.output_count) > result->file->file_size)
    return SBL_DAMAGED(result->file, "it is too small for its number of rows");
  return SABLE_OK;
}

sable_status sable_result_load(sable_result **result, const char *path) {
  SBL_REQUIRE(result);
  *result = NULL;
  SBL_REQUIRE(path);
  sable_result *made = sbl_alloc(1, sizeof *made);
  const sable_status status = made ? read_file(made, path) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    *result = made;
  else
    sable_result_free(made);
  return status;
}
