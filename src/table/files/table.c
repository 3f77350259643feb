#include "table/files/table.h"

#include <openssl/evp.h>
#include <string.h>

#include "base/destination.h"
#include "base/libcrypto_failure.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "table/files/dictionary.h"
#include "table/files/fields.h"

enum { MAX_SCHEMA_SIZE = SABLE_MAX_COLUMNS * (SABLE_MAX_NAME_SIZE + 32) };

sable_status sbl_sealed_copy(sbl_sealed *copy, const void *bytes, size_t size) {
  *copy = (sbl_sealed){0};
  if (size == 0)
    return SABLE_OK;
  copy->bytes = sbl_alloc_aligned(size);
  if (!copy->bytes)
    return SABLE_ERROR_MEMORY;
  memcpy(copy->bytes, bytes, size);
  copy->size = size;
  return SABLE_OK;
}

static sable_status decode_layout(void *object, sbl_decoder *decoder) {
  sbl_table_file *file = object;
  file->group_rows = sbl_take_u32(decoder);
  const uint32_t key_kind = sbl_take_u32(decoder);
  file->is_public = key_kind == SABLE_FILE_PUBLIC_KEY;
  SBL_TRY(sable_schema_create(&file->schema));
  SBL_TRY(sbl_schema_decode(file->schema, decoder));
  SBL_TRY(sbl_schema_check_storable(file->schema, file->reader->owner.scheme));
  const bool possible =
      file->group_rows > 0 && file->group_rows <= SBL_MAX_GROUP_ROWS &&
      (file->is_public || key_kind == SABLE_FILE_SECRET_KEY || key_kind == SABLE_FILE_SERVER_KEY);
  return possible ? SABLE_OK : SABLE_ERROR_FORMAT;
}

static sable_status locate_parts(sbl_table_file *file) {
  const sable_schema *schema = file->schema;
  file->first_parts = sbl_alloc(schema->column_count + 1, sizeof *file->first_parts);
  if (!file->first_parts)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < schema->column_count; i++)
    file->first_parts[i + 1] = file->first_parts[i] + sbl_part_count(&schema->columns[i]);
  return SABLE_OK;
}

static sable_status open_file(sbl_table_file *file, const char *path) {
  SBL_REQUIRE(path);
  SBL_TRY(sbl_reader_open_kind(&file->reader, path, SABLE_FILE_TABLE));
  const sbl_reader *reader = file->reader;
  SBL_TRY(sbl_read_encoded(reader, 0, SBL_SCHEMA_TAG, MAX_SCHEMA_SIZE, decode_layout, file));
  SBL_TRY(sbl_reader_read(reader, &file->row_count, sizeof file->row_count,
                          reader->section_count - 1, SBL_ROW_COUNT_TAG));
  const size_t group_count = sbl_divide_up(file->row_count, file->group_rows);
  const size_t other_sections = 2 + sbl_schema_category_count(file->schema);
  if (reader->section_count < other_sections ||
      sbl_size_multiply(group_count, sbl_schema_part_count(file->schema)) !=
          reader->section_count - other_sections)
    return SBL_DAMAGED(reader, "its number of rows does not match its cells");
  /* A cell takes more than a byte. Readers make room for as many as a file claims. */
  if (sbl_size_multiply(file->row_count, sbl_schema_part_count(file->schema)) > reader->file_size)
    return SBL_DAMAGED(reader, "it is too small for its number of rows");
  return locate_parts(file);
}

#define SCHEMA_MEND "; encrypt all parts of a table with one schema, using --like"

static sable_status check_same_schema(const sbl_table_file *file, const sbl_table_file *first) {
  if (file->schema->column_count != first->schema->column_count)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s has %zu columns, but %s has %zu" SCHEMA_MEND,
                    file->reader->path, file->schema->column_count, first->reader->path,
                    first->schema->column_count);
  for (size_t i = 0; i < file->schema->column_count; i++) {
    const sbl_column *found = &file->schema->columns[i];
    const sbl_column *wanted = &first->schema->columns[i];
    if (!sbl_text_matches(sbl_text_of(found->name), wanted->name) ||
        !sbl_column_same_values(found, wanted))
      return SBL_FAIL(SABLE_ERROR_FORMAT, "column %zu is %s=%s in %s, but %s=%s in %s" SCHEMA_MEND,
                      i + 1, SBL_SHOW(found->name), found->type_text, file->reader->path,
                      SBL_SHOW(wanted->name), wanted->type_text, first->reader->path);
  }
  return SABLE_OK;
}

static sable_status check_not_repeated(const sable_table *table, const sbl_table_file *file) {
  for (const sbl_table_file *other = table->files; other < file; other++)
    if (memcmp(other->reader->identity, file->reader->identity, sizeof file->reader->identity) == 0)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "%s and %s are one file or copies of it, so its rows would count twice; "
                      "leave one out",
                      other->reader->path, file->reader->path);
  return SABLE_OK;
}

static sable_status extend_identity(sable_table *table, const sbl_reader *reader) {
  uint8_t chain[sizeof table->identity + sizeof reader->identity];
  memcpy(chain, table->identity, sizeof table->identity);
  memcpy(chain + sizeof table->identity, reader->identity, sizeof reader->identity);
  if (!EVP_Digest(chain, sizeof chain, table->identity, NULL, EVP_sha256(), NULL))
    return sbl_libcrypto_failure("compute SHA-256");
  return SABLE_OK;
}

static sable_status decode_dictionary(void *dictionary, sbl_decoder *decoder) {
  return sbl_dictionary_decode(dictionary, decoder);
}

/* Leaves the longer of the two in the table, and the other in `found`. */
static sable_status join_dictionary(sable_table *table, sbl_dictionary *found,
                                    const sbl_table_file *file, size_t column) {
  if (!table->dictionaries[column])
    table->dictionaries[column] = sbl_alloc(1, sizeof *found);
  sbl_dictionary *kept = table->dictionaries[column];
  if (!kept)
    return SABLE_ERROR_MEMORY;
  if (file != table->files && sbl_dictionary_extends(kept, found))
    return SABLE_OK;
  if (!sbl_dictionary_extends(found, kept))
    return SBL_FAIL(SABLE_ERROR_FORMAT,
                    "the category '%s' has other codes in %s than in the files before it; encrypt "
                    "each file with the secret key and --like the one before it, or use "
                    "--type '%s=text%u' for all",
                    SBL_SHOW(file->schema->columns[column].name), file->reader->path,
                    SBL_SHOW(file->schema->columns[column].name),
                    found->text_size > kept->text_size ? found->text_size : kept->text_size);
  const sbl_dictionary shorter = *kept;
  *kept = *found;
  *found = shorter;
  return SABLE_OK;
}

static sable_status join_columns(sable_table *table, const sbl_table_file *file) {
  if (!table->schema) {
    SBL_TRY(sbl_schema_copy(&table->schema, file->schema));
    table->schema->table = table;
    table->dictionaries = sbl_alloc(table->schema->column_count, sizeof(sbl_dictionary *));
  }
  sable_status status = table->dictionaries ? SABLE_OK : SABLE_ERROR_MEMORY;
  size_t section = file->reader->section_count - 1 - sbl_schema_category_count(file->schema);
  for (size_t i = 0; status == SABLE_OK && i < table->schema->column_count; i++) {
    sbl_column *column = &table->schema->columns[i];
    column->is_nullable |= file->schema->columns[i].is_nullable;
    sbl_column_format_type(column);
    if (column->kind != SBL_COLUMN_CATEGORY)
      continue;
    sbl_dictionary found = {0};
    status = sbl_read_encoded(file->reader, section++, SBL_DICTIONARY_TAG, SBL_MAX_DICTIONARY_SIZE,
                              decode_dictionary, &found);
    if (status == SABLE_OK)
      status = join_dictionary(table, &found, file, i);
    sbl_dictionary_clear(&found);
  }
  return status;
}

static sable_status add_file(sable_table *table, const char *path) {
  sbl_table_file *file = &table->files[table->file_count++];
  SBL_TRY(open_file(file, path));
  SBL_TRY(sbl_owner_check(&file->reader->owner, &sbl_table_reader(table)->owner, path));
  SBL_TRY(check_same_schema(file, &table->files[0]));
  SBL_TRY(check_not_repeated(table, file));
  SBL_TRY(join_columns(table, file));
  if (file != table->files) /* there may be more files than a process can have open */
    SBL_TRY(sbl_reader_release(file->reader));
  if (file->row_count > SBL_MAX_ROWS - table->row_count)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "a table has at most 2^62 rows");
  table->row_count += file->row_count;
  table->public_row_count += file->is_public ? file->row_count : 0;
  return extend_identity(table, file->reader);
}

sable_status sable_table_open(sable_table **table, const char *const *paths, size_t path_count) {
  SBL_REQUIRE(table);
  *table = NULL;
  SBL_REQUIRE(paths);
  if (path_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a table needs at least one file");
  if (path_count > SABLE_MAX_TABLE_FILES)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a table has at most %d files, not %zu; use larger ones",
                    SABLE_MAX_TABLE_FILES, path_count);
  sable_table *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->files = sbl_alloc(path_count, sizeof *made->files);
  sable_status status = made->files ? SABLE_OK : SABLE_ERROR_MEMORY;
  for (size_t i = 0; status == SABLE_OK && i < path_count; i++)
    status = add_file(made, paths[i]);
  if (status == SABLE_OK)
    *table = made;
  else
    sable_table_free(made);
  return status;
}

void sable_table_free(sable_table *table) {
  if (!table)
    return;
  for (size_t i = 0; table->files && i < table->file_count; i++) {
    sbl_reader_free(table->files[i].reader);
    sable_schema_free(table->files[i].schema);
    sbl_free(table->files[i].first_parts);
  }
  for (size_t i = 0; table->dictionaries && i < table->schema->column_count; i++) {
    if (table->dictionaries[i])
      sbl_dictionary_clear(table->dictionaries[i]);
    sbl_free(table->dictionaries[i]);
  }
  sbl_free(table->dictionaries);
  sable_schema_free(table->schema);
  sbl_free(table->files);
  sbl_free(table);
}

const sable_schema *sable_table_schema(const sable_table *table) {
  return table ? table->schema : NULL;
}

uint64_t sable_table_public_row_count(const sable_table *table) {
  return table ? table->public_row_count : 0;
}

uint64_t sable_table_row_count(const sable_table *table) {
  return table ? table->row_count : 0;
}

size_t sable_table_category_count(const sable_table *table, size_t column) {
  if (!table || column >= table->schema->column_count || !table->dictionaries[column])
    return 0;
  return table->dictionaries[column]->entry_count;
}

sbl_span sbl_table_span(const sable_table *table, uint64_t row, size_t limit) {
  const sbl_table_file *file = table->files;
  for (; row >= file->row_count; file++)
    row -= file->row_count;
  sbl_span span = {.file = file, .group = row / file->group_rows, .first = row % file->group_rows};
  span.group_rows = sbl_size_min(file->group_rows, file->row_count - (row - span.first));
  span.count = sbl_size_min(limit, span.group_rows - span.first);
  return span;
}

sable_status sbl_span_read(sbl_sealed *cells, const sbl_span *span, size_t column, size_t part,
                           size_t limit) {
  const size_t *first_parts = span->file->first_parts;
  const size_t section =
      1 + span->group * first_parts[span->file->schema->column_count] + first_parts[column] + part;
  return sbl_reader_load(span->file->reader, &cells->bytes, &cells->size, section, SBL_CELLS_TAG,
                         limit);
}

sable_status sbl_table_check_apart(const sable_table *table, const char *output_path) {
  for (size_t i = 0; table && i < table->file_count; i++)
    SBL_TRY(sbl_destination_check_apart(output_path, table->files[i].reader->path));
  return SABLE_OK;
}
