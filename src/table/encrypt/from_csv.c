/* A writer's rows from a CSV file. */
#include "base/destination.h"
#include "table/csv/table.h"
#include "table/encrypt/writer.h"

static sable_status copy_rows(sable_table_writer *writer, sbl_csv_table *csv) {
  writer->progress = &csv->progress;
  csv->entries = writer->entries;
  for (;;) {
    bool found = false;
    SBL_TRY(sbl_csv_table_next(csv, &found, sbl_table_writer_row(writer), writer->group_rows));
    if (!found)
      break;
    SBL_TRY(sbl_table_writer_end_row(writer));
    csv->progress.done = writer->sealed.row_count;
  }
  SBL_TRY(sbl_table_writer_flush(writer));
  csv->progress.done = csv->progress.total = writer->sealed.row_count;
  /* What stops the caller may have stopped a pipe's writer too, which looks like its end. */
  SBL_TRY(sbl_progress_report(&csv->progress));
  return sable_table_writer_commit(writer);
}

static sable_status encrypt_csv(const char *table_path, const sbl_key *key, sable_file_kind kind,
                                const char *csv_path, const sable_csv_options *options) {
  SBL_REQUIRE(table_path);
  SBL_TRY(sbl_key_check_kind(key, kind));
  SBL_REQUIRE(csv_path);
  SBL_TRY(sbl_destination_check_apart(table_path, csv_path));
  sable_csv_options settings;
  SBL_TRY(sbl_struct_read(&settings, sizeof settings, options));
  sbl_csv_table csv;
  sable_table_writer *writer = NULL;
  const sbl_executor *executor = NULL;
  SBL_TRY(sbl_executor_find(&executor, key->owner.scheme));
  /* An approximate answer loses a bit of precision for each bit that a type has to spare. */
  const sbl_csv_needs needs = {.tight_types = executor->is_approximate,
                               .only_numbers = executor->only_arithmetic};
  sable_status status = sbl_csv_table_open(&csv, csv_path, &settings, needs);
  if (status == SABLE_OK)
    status = sbl_table_writer_open(&writer, key, kind, csv.schema, sbl_schema_table(settings.types),
                                   table_path);
  if (status == SABLE_OK)
    status = copy_rows(writer, &csv);
  sable_table_writer_free(writer);
  sbl_csv_table_close(&csv);
  return status;
}

sable_status sable_table_encrypt_csv(const char *table_path, const sable_secret_key *key,
                                     const char *csv_path, const sable_csv_options *options) {
  return encrypt_csv(table_path, (const sbl_key *)key, SABLE_FILE_SECRET_KEY, csv_path, options);
}

sable_status sable_table_encrypt_csv_public(const char *table_path, const sable_public_key *key,
                                            const char *csv_path,
                                            const sable_csv_options *options) {
  return encrypt_csv(table_path, (const sbl_key *)key, SABLE_FILE_PUBLIC_KEY, csv_path, options);
}
