#include "table/encrypt/writer.h"

#include <string.h>

#include "base/memory.h"

/* Of a group, so that a table of very many long texts still takes little memory. */
enum { MAX_WAITING_WORDS = 1 << 24 };

static sable_status make_room(sable_table_writer *writer) {
  const size_t part_count = sbl_schema_part_count(writer->schema);
  SBL_TRY(writer->executor->group_rows(&writer->group_rows, writer->client.key));
  while (!writer->executor->only_arithmetic && part_count * writer->group_rows > MAX_WAITING_WORDS)
    writer->group_rows /= 2;
  writer->cells = sbl_secret_alloc(part_count * writer->group_rows, sizeof *writer->cells);
  writer->entries = sbl_alloc(writer->schema->column_count, sizeof(sbl_entries *));
  writer->ancestors = sbl_alloc(writer->schema->column_count, sizeof *writer->ancestors);
  return writer->cells && writer->entries && writer->ancestors ? SABLE_OK : SABLE_ERROR_MEMORY;
}

/* NULL if there are no codes to keep. Another key's table never joins this one. */
static const sbl_dictionary *find_ancestor(const sable_table *like, const sbl_key *key,
                                           const char *name) {
  if (!like || memcmp(&sbl_table_reader(like)->owner.fingerprint, &key->owner.fingerprint,
                      sizeof key->owner.fingerprint) != 0)
    return NULL;
  const size_t column = sbl_schema_find(like->schema, sbl_text_of(name));
  const sbl_dictionary *found = column == SBL_NONE ? NULL : sbl_table_dictionary(like, column);
  return found && found->entry_count > 0 ? found : NULL;
}

static sable_status start_category(sable_table_writer *writer, size_t column,
                                   const sable_table *like) {
  const sbl_key *key = writer->client.key;
  const char *name = writer->schema->columns[column].name;
  const sbl_dictionary *ancestor = find_ancestor(like, key, name);
  if (!ancestor) {
    writer->entries[column] = sbl_secret_alloc(1, sizeof(sbl_entries));
    return writer->entries[column] ? SABLE_OK : SABLE_ERROR_MEMORY;
  }
  const sbl_reader *file = sbl_table_reader(like);
  if (key->operations->kind != SABLE_FILE_SECRET_KEY)
    return SBL_FAIL(SABLE_ERROR_KEY,
                    "a public key cannot read the codes of the category '%s' in %s; encrypt with "
                    "the secret key, or use --type '%s=text%u' for all files of the table",
                    SBL_SHOW(name), file->path, SBL_SHOW(name), ancestor->text_size);
  SBL_TRY(sbl_owner_check(&file->owner, &key->owner, file->path));
  SBL_TRY(sbl_dictionary_copy(&writer->ancestors[column], ancestor));
  const sable_status status = sbl_dictionary_decrypt(&writer->entries[column], ancestor, key);
  return status == SABLE_ERROR_FORMAT ? SBL_DAMAGED(file, sable_last_error()) : status;
}

static sable_status start(sable_table_writer *writer, const sable_schema *schema,
                          const sable_table *like, const char *path) {
  const sbl_key *key = writer->client.key;
  SBL_TRY(sbl_executor_find(&writer->executor, key->owner.scheme));
  SBL_TRY(sbl_schema_copy(&writer->schema, schema));
  SBL_TRY(make_room(writer));
  SBL_TRY(sbl_sealed_writer_open(&writer->sealed, key, schema, writer->group_rows, path));
  for (size_t i = 0; i < schema->column_count; i++)
    if (schema->columns[i].kind == SBL_COLUMN_CATEGORY)
      SBL_TRY(start_category(writer, i, like));
  return SABLE_OK;
}

sable_status sbl_table_writer_open(sable_table_writer **writer, const sbl_key *key,
                                   sable_file_kind kind, const sable_schema *schema,
                                   const sable_table *like, const char *path) {
  SBL_REQUIRE(writer);
  *writer = NULL;
  SBL_TRY(sbl_key_check_kind(key, kind));
  SBL_REQUIRE(schema);
  SBL_REQUIRE(path);
  sable_table_writer *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->client.key = key;
  const sable_status status = start(made, schema, like, path);
  if (status == SABLE_OK)
    *writer = made;
  else
    sable_table_writer_free(made);
  return status;
}

sable_status sable_table_writer_open(sable_table_writer **writer, const char *path,
                                     const sable_secret_key *key, const sable_schema *schema) {
  return sbl_table_writer_open(writer, (const sbl_key *)key, SABLE_FILE_SECRET_KEY, schema,
                               sbl_schema_table(schema), path);
}

sable_status sable_table_writer_open_public(sable_table_writer **writer, const char *path,
                                            const sable_public_key *key,
                                            const sable_schema *schema) {
  return sbl_table_writer_open(writer, (const sbl_key *)key, SABLE_FILE_PUBLIC_KEY, schema,
                               sbl_schema_table(schema), path);
}

void sable_table_writer_free(sable_table_writer *writer) {
  if (!writer)
    return;
  for (size_t i = 0; writer->entries && writer->ancestors && i < writer->schema->column_count;
       i++) {
    sbl_secret_free(writer->entries[i]);
    sbl_dictionary_clear(&writer->ancestors[i]);
  }
  sbl_free(writer->entries);
  sbl_free(writer->ancestors);
  sbl_client_clear(&writer->client, writer->executor);
  sbl_sealed_writer_clear(&writer->sealed);
  sbl_secret_free(writer->cells);
  sable_schema_free(writer->schema);
  sbl_free(writer);
}

sable_status sbl_table_writer_check_open(const sable_table_writer *writer) {
  SBL_REQUIRE(writer);
  if (!writer->sealed.file)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "this table writer has been committed, or has failed");
  return SABLE_OK;
}

static sable_status write_part(sable_table_writer *writer, sbl_number_type type) {
  const uint64_t *cells = writer->cells + writer->sealed.next_part * writer->group_rows;
  sbl_sealed sealed = {0};
  sable_status status =
      writer->executor->encrypt(&writer->client, &sealed, type, cells, writer->waiting_rows);
  if (status == SABLE_OK)
    status = sbl_sealed_writer_add(&writer->sealed, &sealed, writer->waiting_rows);
  sbl_free(sealed.bytes);
  if (status != SABLE_OK || !writer->progress)
    return status;
  writer->progress->done = writer->sealed.row_count;
  return sbl_progress_report(writer->progress);
}

static sable_status write_group(sable_table_writer *writer) {
  for (size_t i = 0; i < writer->schema->column_count; i++) {
    const sbl_column *column = &writer->schema->columns[i];
    for (size_t part = 0; part < sbl_part_count(column); part++)
      SBL_TRY(write_part(writer, sbl_part_type(column, part)));
  }
  return SABLE_OK;
}

sable_status sbl_table_writer_flush(sable_table_writer *writer) {
  const sable_status status = writer->waiting_rows > 0 ? write_group(writer) : SABLE_OK;
  writer->waiting_rows = 0;
  if (status != SABLE_OK)
    sbl_sealed_writer_clear(&writer->sealed);
  return status;
}

sable_status sbl_table_writer_end_row(sable_table_writer *writer) {
  return ++writer->waiting_rows == writer->group_rows ? sbl_table_writer_flush(writer) : SABLE_OK;
}

static sable_status write_dictionary(sable_table_writer *writer, size_t column) {
  sbl_dictionary dictionary = {0};
  sable_status status = sbl_dictionary_encrypt(&dictionary, writer->entries[column],
                                               &writer->ancestors[column], writer->client.key);
  if (status == SABLE_OK)
    status = sbl_sealed_writer_add_dictionary(&writer->sealed, &dictionary);
  sbl_dictionary_clear(&dictionary);
  return status;
}

static sable_status end_file(sable_table_writer *writer) {
  SBL_TRY(sbl_table_writer_flush(writer));
  for (size_t i = 0; i < writer->schema->column_count; i++)
    if (writer->entries[i])
      SBL_TRY(write_dictionary(writer, i));
  return sbl_sealed_writer_commit(&writer->sealed);
}

sable_status sable_table_writer_commit(sable_table_writer *writer) {
  SBL_TRY(sbl_table_writer_check_open(writer));
  const sable_status status = end_file(writer);
  sbl_sealed_writer_clear(&writer->sealed);
  return status;
}
