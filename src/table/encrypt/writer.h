/* Encrypts rows, which wait in the clear until a group is full. A source of rows stores the parts
 * of one at sbl_table_writer_row, and then ends it. */
#ifndef SBL_TABLE_ENCRYPT_WRITER_H
#define SBL_TABLE_ENCRYPT_WRITER_H

#include "table/executor.h"
#include "table/files/sealed_writer.h"

struct sable_table_writer {
  const sbl_executor *executor;
  sbl_client client;
  sable_schema *schema;
  sbl_sealed_writer sealed; /* its file is NULL once it has been committed or has failed */
  uint32_t group_rows;
  uint64_t *cells; /* [part of any column][row of the group] */
  size_t waiting_rows;
  sbl_entries **entries;     /* of each column; NULL but for a category */
  sbl_dictionary *ancestors; /* of each column: what its entries began as, or all zeros */
  sbl_progress *progress;    /* may be NULL */
};

/* The key must be of that kind. Categories take their first codes from the columns of the same name
 * in `like`, which may be NULL. */
sable_status sbl_table_writer_open(sable_table_writer **writer, const sbl_key *key,
                                   sable_file_kind kind, const sable_schema *schema,
                                   const sable_table *like, const char *path);

/* Part p of the next row, counting through all columns, is at [p * writer->group_rows]. */
static inline uint64_t *sbl_table_writer_row(const sable_table_writer *writer) {
  return writer->cells + writer->waiting_rows;
}

/* After a failure of either the writer can only be freed. No row may follow a flush. */
sable_status sbl_table_writer_end_row(sable_table_writer *writer);
sable_status sbl_table_writer_flush(sable_table_writer *writer);

sable_status sbl_table_writer_check_open(const sable_table_writer *writer);

#endif
