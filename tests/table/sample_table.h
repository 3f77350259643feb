/* Seeded random tables with every kind of column, as CSV and in SQLite. SQLite gets decimals as
 * scaled integers, so no cell passes 63 bits and a sign. */
#ifndef TESTS_TABLE_SAMPLE_TABLE_H
#define TESTS_TABLE_SAMPLE_TABLE_H

#include <sqlite3.h>

#include "table/random_query.h"

enum { SAMPLE_MAX_ROWS = 160, SAMPLE_MAX_COLUMNS = 9, SAMPLE_MAX_TEXT = 20 };

typedef enum sample_kind { SAMPLE_NUMBER, SAMPLE_TEXT, SAMPLE_CATEGORY } sample_kind;

typedef struct sample_cell {
  bool is_null;
  int64_t scaled;
  const char *text; /* lasts for ever */
} sample_cell;

typedef struct sample_column {
  const char *name;
  sample_kind kind;
  sbl_number_type type; /* of a number */
  size_t text_size;
  bool is_nullable;
  double bound; /* no scaled cell is further from 0 */
  sample_cell cells[SAMPLE_MAX_ROWS];
} sample_column;

/* The first column is never NULL, since CSV takes a row of empty cells for a blank line. */
typedef struct sample_table {
  size_t row_count;
  size_t column_count;
  sample_column columns[SAMPLE_MAX_COLUMNS];
} sample_table;

static inline bool one_in(size_t count) {
  return below(count) == 0;
}

/* A short text, from a list with many prefixes of each other. */
const char *sample_text(size_t max_size);

/* `scaled` / 10^scale, with all its decimals. It lasts until the next call. */
const char *spell_decimal(int64_t scaled, unsigned scale);

/* Numbers have up to `max_bits`, and texts as many bytes as the numbers have nibbles, plus 4. */
void sample_table_fill(sample_table *table, size_t row_count, unsigned max_bits);

/* One row, whose cells are often also in `table`. */
void sample_parameters_fill(sample_table *parameters, const sample_table *table);

/* Writes some rows to a CSV file in the tests' folder, and gives its path. */
const char *sample_table_write(const sample_table *table, size_t first, size_t count);

/* Some nullable columns are not declared so, which is left to their empty cells. */
sable_schema *sample_table_schema(const sample_table *table);

/* A database in which the table is called t. */
sqlite3 *sample_table_to_sqlite(const sample_table *table);
void sample_cell_bind(sqlite3_stmt *statement, int index, const sample_cell *cell);

void sample_table_print(const sample_table *table);

#endif
