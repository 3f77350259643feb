/* Table files. Each has a schema, then for each group of rows a section for each part of each
 * column, then a dictionary for each category, and last the number of rows. docs/file-format.md
 * gives the bytes. */
#ifndef SBL_TABLE_FILES_TABLE_H
#define SBL_TABLE_FILES_TABLE_H

#include "base/container.h"
#include "table/types/schema.h"

#define SBL_SCHEMA_TAG SBL_TAG('S', 'C', 'H', 'M')
#define SBL_CELLS_TAG SBL_TAG('C', 'E', 'L', 'L')
#define SBL_DICTIONARY_TAG SBL_TAG('D', 'I', 'C', 'T')
#define SBL_ROW_COUNT_TAG SBL_TAG('R', 'O', 'W', 'S')

/* So that a count of rows, or the sum of two, fits a word. */
#define SBL_MAX_ROWS ((uint64_t)1 << 62)

enum { SBL_TABLE_IDENTITY_SIZE = 32, SBL_MAX_GROUP_ROWS = 1 << 20 };

/* Ciphertexts in the form that their scheme stores. The owner frees `bytes` with sbl_free. */
typedef struct sbl_sealed {
  uint8_t *bytes;
  size_t size;
} sbl_sealed;

sable_status sbl_sealed_copy(sbl_sealed *copy, const void *bytes, size_t size);

typedef struct sbl_table_file {
  sbl_reader *reader;
  sable_schema *schema;
  size_t *first_parts; /* among a group's sections, of each column; and last, their number */
  uint32_t group_rows; /* of every group but the last */
  bool is_public;      /* a public key has encrypted it */
  uint64_t row_count;
} sbl_table_file;

struct sable_table {
  sable_schema *schema;                 /* a column is nullable if it is in any file */
  struct sbl_dictionary **dictionaries; /* of each column */
  sbl_table_file *files;
  size_t file_count;
  uint64_t row_count;
  uint64_t public_row_count;
  uint8_t identity[SBL_TABLE_IDENTITY_SIZE]; /* the same only for copies of these files, in order */
};

/* The first file, which speaks for all in its owner and its path. */
static inline const sbl_reader *sbl_table_reader(const sable_table *table) {
  return table->files[0].reader;
}

/* Refuses to write to one of the table's files. The table may be NULL. */
sable_status sbl_table_check_apart(const sable_table *table, const char *output_path);

/* The longest of the files' dictionaries, which extends the others; NULL but for a category. */
static inline const struct sbl_dictionary *sbl_table_dictionary(const sable_table *table,
                                                                size_t column) {
  return table->dictionaries[column];
}

/* Rows that lie in one group. */
typedef struct sbl_span {
  const sbl_table_file *file;
  size_t group;
  size_t group_rows; /* that this group has */
  size_t first;      /* within the group */
  size_t count;
} sbl_span;

/* The longest span of at most `limit` rows that starts at a row of the table. */
sbl_span sbl_table_span(const sable_table *table, uint64_t row, size_t limit);

/* False for the presence part of a column that this file has without NULL: it is all ones. */
static inline bool sbl_span_has_part(const sbl_span *span, size_t column, size_t part) {
  return part < sbl_part_count(&span->file->schema->columns[column]);
}

static inline sbl_number_type sbl_span_part_type(const sbl_span *span, size_t column, size_t part) {
  return sbl_part_type(&span->file->schema->columns[column], part);
}

/* Reads and verifies one part of a column of the span's whole group, of at most `limit` bytes. */
sable_status sbl_span_read(sbl_sealed *cells, const sbl_span *span, size_t column, size_t part,
                           size_t limit);

#endif
