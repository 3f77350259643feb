#include "table/result.h"

#include <string.h>

#include "base/memory.h"
#include "base/status.h"
#include "table/fields.h"
#include "table/totals.h"

void sable_result_free(sable_result *result) {
  if (!result)
    return;
  sbl_totals_free(result->totals, result->select.aggregate_count);
  sbl_select_list_clear(&result->select);
  sbl_free(result->sql);
  sbl_free(result->path);
  sbl_free(result);
}

const char *sable_result_query(const sable_result *result) {
  return result ? result->sql : NULL;
}

size_t sable_result_column_count(const sable_result *result) {
  return result ? result->select.column_count : 0;
}

sable_status sable_result_column(const sable_result *result, sable_column_info *info,
                                 size_t index) {
  SBL_REQUIRE(result);
  SBL_REQUIRE(info);
  if (index >= result->select.column_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a result of %zu columns has no column %zu",
                    result->select.column_count, index);
  return sbl_column_describe(&result->select.columns[index].column, info);
}

static sable_status write_sections(sbl_writer *writer, const void *object) {
  const sable_result *result = object;
  sbl_encoder encoder = {0};
  sbl_put_text(&encoder, result->sql);
  sbl_put_u64(&encoder, result->table_rows);
  sbl_select_list_encode(&encoder, &result->select);
  SBL_TRY(sbl_write_encoded(writer, SBL_QUERY_TAG, &encoder));
  return sbl_totals_write(writer, result->totals, result->select.aggregate_count);
}

sable_status sable_result_save(const sable_result *result, const char *path) {
  SBL_REQUIRE(result);
  SBL_REQUIRE(path);
  return sbl_file_save(path, SABLE_FILE_RESULT, &result->owner, false, write_sections, result);
}

static sable_status decode_description(void *object, sbl_decoder *decoder) {
  sable_result *result = object;
  const sbl_text sql = sbl_take_text(decoder);
  result->sql = sbl_copy_text(sql.bytes, sql.length);
  if (!result->sql)
    return SABLE_ERROR_MEMORY;
  result->table_rows = sbl_take_u64(decoder);
  return sbl_select_list_decode(&result->select, decoder);
}

static sable_status read_sections(void *object, const sbl_reader *reader) {
  sable_result *result = object;
  result->owner = reader->owner;
  result->path = sbl_copy_text(reader->path, strlen(reader->path));
  if (!result->path)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(sbl_read_encoded(reader, 0, SBL_QUERY_TAG, SBL_MAX_DESCRIPTION_SIZE, decode_description,
                           result));
  if (result->select.aggregate_count != reader->section_count - 1)
    return SBL_DAMAGED(reader, "it has the wrong number of totals");
  return sbl_totals_read(&result->totals, result->select.aggregate_count, reader, 1);
}

sable_status sable_result_load(sable_result **result, const char *path) {
  SBL_REQUIRE(result);
  *result = NULL;
  SBL_REQUIRE(path);
  sable_result *made = sbl_alloc(1, sizeof *made);
  const sable_status status =
      made ? sbl_totals_file_load(path, SABLE_FILE_RESULT, read_sections, made)
           : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    *result = made;
  else
    sable_result_free(made);
  return status;
}
