#include "table/files/sealed_writer.h"

#include "base/status.h"
#include "table/files/fields.h"

sable_status sbl_sealed_writer_open(sbl_sealed_writer *writer, const sbl_key *key,
                                    const sable_schema *schema, uint32_t group_rows,
                                    const char *path) {
  *writer = (sbl_sealed_writer){.group_rows = group_rows,
                                .part_count = sbl_schema_part_count(schema),
                                .dictionaries_left = sbl_schema_category_count(schema)};
  SBL_TRY(sbl_schema_check_storable(schema, key->owner.scheme));
  if (group_rows == 0 || group_rows > SBL_MAX_GROUP_ROWS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a group has 1 to %d rows", SBL_MAX_GROUP_ROWS);
  SBL_TRY(sbl_writer_open(&writer->file, path, SABLE_FILE_TABLE, &key->owner, false));
  sbl_encoder encoder = {0};
  sbl_put_u32(&encoder, group_rows);
  sbl_put_u32(&encoder, key->operations->kind);
  sbl_schema_encode(&encoder, schema);
  return sbl_write_encoded(writer->file, SBL_SCHEMA_TAG, &encoder);
}

sable_status sbl_sealed_writer_add(sbl_sealed_writer *writer, const sbl_sealed *cells,
                                   size_t row_count) {
  if (writer->groups_ended)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "no rows may follow a short group or a dictionary");
  if (row_count == 0 || row_count > writer->group_rows ||
      (writer->next_part > 0 && row_count != writer->latest_rows))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a part of %zu rows does not fit its group", row_count);
  SBL_TRY(sbl_writer_add(writer->file, SBL_CELLS_TAG, cells->bytes, cells->size));
  writer->latest_rows = row_count;
  if (++writer->next_part < writer->part_count)
    return SABLE_OK;
  writer->next_part = 0;
  writer->row_count += row_count;
  writer->groups_ended = row_count < writer->group_rows;
  return SABLE_OK;
}

sable_status sbl_sealed_writer_add_dictionary(sbl_sealed_writer *writer,
                                              const sbl_dictionary *dictionary) {
  if (writer->next_part > 0 || writer->dictionaries_left == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "no dictionary belongs here");
  writer->groups_ended = true;
  writer->dictionaries_left--;
  sbl_encoder encoder = {0};
  sbl_dictionary_encode(&encoder, dictionary);
  return sbl_write_encoded(writer->file, SBL_DICTIONARY_TAG, &encoder);
}

sable_status sbl_sealed_writer_commit(sbl_sealed_writer *writer) {
  if (writer->next_part > 0 || writer->dictionaries_left > 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the table lacks a part or a dictionary");
  SBL_TRY(sbl_writer_add(writer->file, SBL_ROW_COUNT_TAG, &writer->row_count,
                         sizeof writer->row_count));
  return sbl_writer_commit(writer->file);
}

void sbl_sealed_writer_clear(sbl_sealed_writer *writer) {
  sbl_writer_free(writer->file);
  *writer = (sbl_sealed_writer){0};
}
