/* Reads CSV, and spells the table's parts out again: "a=u8? b=text4|1 <x>|NULL <y>". */
#ifndef TESTS_TABLE_CSV_RIG_H
#define TESTS_TABLE_CSV_RIG_H

#include <string.h>

#include "base/size.h"
#include "table/clear_table.h"
#include "table/csv/table.h"

typedef struct reading {
  sable_csv_options options;
  const char *types; /* as schema_of takes them */
  sbl_csv_needs needs;
  bool through_pipe; /* the file must fit a pipe's buffer */
} reading;

/* The latest table that was read. A category's cell is its code and its text, as in "0<x>". */
extern char *spelled_table;

sable_status read_csv_bytes(const char *bytes, size_t size, reading how);

sable_status read_csv_text(const char *text, reading how);

/* After the file come the fields of `reading`, or 0. */
#define read_csv(text, ...) read_csv_text(text, (reading){__VA_ARGS__})

#define assert_reads(text, expected, ...)                                                          \
  do {                                                                                             \
    assert_ok(read_csv(text, __VA_ARGS__));                                                        \
    assert_string_equal(spelled_table, expected);                                                  \
  } while (0)

#define assert_bad_data(text, message, ...)                                                        \
  assert_refused(read_csv(text, __VA_ARGS__), SABLE_ERROR_DATA, message)

/* Fields of `reading`. */
#define TEXTS(...) ((const char *const[]){__VA_ARGS__})
#define COLUMNS(...)                                                                               \
  .options.columns = TEXTS(__VA_ARGS__), .options.column_count = SBL_COUNT_OF(TEXTS(__VA_ARGS__))
#define NULLS(...)                                                                                 \
  .options.nulls = TEXTS(__VA_ARGS__), .options.null_count = SBL_COUNT_OF(TEXTS(__VA_ARGS__))

/* start, `count` times the middle, and end. The text lasts until the next call. */
const char *repeated(const char *start, const char *middle, size_t count, const char *end);

#endif
