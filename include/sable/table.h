/* Encrypted tables, and SQL on them. docs/tables.md gives the types, and docs/queries.md the SQL.
 *
 *   owner:   sable_table_encrypt_csv("t.sable", secret_key, "t.csv", NULL);
 *   server:  sable_table_open(&table, paths, 1);
 *            sable_table_query(stream, &result, server_key, table, "SELECT ...", NULL);
 *   owner:   sable_result_decrypt(&answer, secret_key, result, NULL);
 *
 * The key decides the scheme. Only the cells are secret: names, types, the number of rows and the
 * query are not. Text is UTF-8, and names match whatever the case of their ASCII letters.
 *
 * An object that no call is changing may be shared between threads. An object copies what it needs
 * of its arguments unless its call says otherwise, and text that it returns lasts as long as it
 * does. Every `_free` allows NULL. A file appears whole or not at all, and never replaces a key,
 * the CSV file that its call encrypts, or a table that its call queries. Messages offer mends as
 * the command's flags, such as --type or --skip-lines, which stand for the fields of like name in
 * sable_csv_options and sable_table_needs. */
#ifndef SABLE_TABLE_H
#define SABLE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/device.h"
#include "sable/key.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  SABLE_MAX_COLUMNS = 4096,       /* of a table, a CSV file or a result */
  SABLE_MAX_NAME_SIZE = 255,      /* bytes in a column's name */
  SABLE_MAX_SCALE = 38,           /* decimals of a column */
  SABLE_MAX_TEXT_SIZE = 255,      /* bytes in a cell of text or of a category */
  SABLE_MAX_CATEGORIES = 256,     /* different texts in a category */
  SABLE_MAX_CELL_SIZE = 65536,    /* bytes in a cell of a CSV file */
  SABLE_MAX_ROW_SIZE = 1 << 21,   /* bytes in a row of one, or in a line that is skipped */
  SABLE_MAX_EMPTY_ROWS = 1 << 21, /* that are passed over, one after another */
  SABLE_MAX_TABLE_FILES = 16384,  /* that are opened as one table */
  SABLE_MAX_QUERY_SIZE = 65536,   /* bytes of SQL */
  SABLE_MAX_QUERY_DEPTH = 100,    /* parentheses, or operators, inside one another */
  SABLE_MAX_VALUE_BITS = 256,     /* of any value that a query may compute, with its sign */
  SABLE_MAX_VALUE_SCALE = 76      /* decimals of such a value */
};

/* Called now and then, on the calling thread, during long work. `total` is 0 while it is unknown.
 * Returning false stops the work with SABLE_ERROR_CANCELLED. */
typedef bool sable_row_progress(void *context, uint64_t rows_done, uint64_t total);

/* ---- Schemas: the names and types of columns ----
 *
 * A type is spelled "u" (unsigned) or "i" (signed), a width of 1 to 64 bits and, for decimals, a
 * point and a scale: "u8", "i32", "i32.2". A cell holds its value times 10^scale as an integer of
 * that width, so "u16.2" runs from 0.00 to 655.35.
 *
 * TFHE has three more. "text16" is UTF-8 of up to 16 bytes, and "text" has its size inferred.
 * "category" is text with few different values, stored as codes and an encrypted dictionary. A "?"
 * after any type allows NULL. */

typedef struct sable_schema sable_schema;

typedef enum sable_column_kind {
  SABLE_COLUMN_NUMBER = 0,
  SABLE_COLUMN_TEXT = 1,
  SABLE_COLUMN_CATEGORY = 2
} sable_column_kind;

typedef struct sable_column_info {
  size_t struct_size; /* set it to sizeof(sable_column_info) */
  const char *name;
  const char *type;
  uint32_t bits; /* this and the next two are 0 but for numbers */
  uint32_t scale;
  bool is_signed;
  bool is_nullable;
  sable_column_kind kind;
  uint32_t text_size; /* the most bytes in a cell of SABLE_COLUMN_TEXT */
} sable_column_info;

sable_status sable_schema_create(sable_schema **schema);
void sable_schema_free(sable_schema *schema);

/* Appends a column. A bad type, and an empty or repeated name, are SABLE_ERROR_ARGUMENT. */
sable_status sable_schema_add(sable_schema *schema, const char *name, const char *type);

size_t sable_schema_column_count(const sable_schema *schema);
sable_status sable_schema_describe_column(sable_column_info *info, const sable_schema *schema,
                                          size_t index);

/* ---- Encrypting. It runs on the CPU, in memory that does not grow with the table. ---- */

/* What becomes of a row with another number of cells than the header. */
typedef enum sable_ragged_rows {
  SABLE_RAGGED_REFUSE = 0,
  SABLE_RAGGED_PAD = 1, /* the cells that a short row lacks are NULL */
  SABLE_RAGGED_CUT = 2, /* a long row loses its last cells */
  SABLE_RAGGED_BOTH = SABLE_RAGGED_PAD | SABLE_RAGGED_CUT
} sable_ragged_rows;

/* What becomes of a row without a value. By default ",," is a row of NULLs and a blank line is
 * passed over, with a note where that may not be what was meant. */
typedef enum sable_empty_rows {
  SABLE_EMPTY_ROWS_DEFAULT = 0,
  SABLE_EMPTY_ROWS_KEEP = 1, /* a blank line is NULL too, if the file has one column */
  SABLE_EMPTY_ROWS_SKIP = 2
} sable_empty_rows;

/* Zeros, or a NULL pointer to options, give the defaults. docs/tables.md has the details. */
typedef struct sable_csv_options {
  size_t struct_size;         /* set it to sizeof(sable_csv_options) */
  const char *const *columns; /* the columns to take, in this order; by default all */
  size_t column_count;
  const sable_schema *types; /* for any of those columns; the others' types are inferred */
  char delimiter;            /* by default the comma, semicolon, tab or bar of the header */
  char decimal_mark;         /* '.' or ','; by default a point, and what is in doubt is refused */
  sable_ragged_rows ragged;
  sable_empty_rows empty_rows;
  uint64_t skip_lines;      /* above the header */
  const char *const *nulls; /* cells that are NULL, as an empty one is */
  size_t null_count;
  sable_row_progress *progress;
  void *progress_context;
  void (*note)(void *context, const char *message); /* hears of a guess, after the last row */
  void *note_context;
} sable_csv_options;

/* Encrypts a CSV file whose first row names its columns. A first pass checks the cells and infers
 * types; a pipe gets none, so it needs every type declared in full. A column in which that pass
 * finds NULL allows it, even if its type was declared without "?". An inferred width is 1, 8, 16,
 * 32 or 64 bits, and under CKKS any multiple of 4 from 8 on. Whatever is wrong with the content is
 * SABLE_ERROR_DATA, with its line. A `csv_path` of "-" is standard input, from where it stands. */
sable_status sable_table_encrypt_csv(const char *table_path, const sable_secret_key *key,
                                     const char *csv_path, const sable_csv_options *options);

/* The same without the secret key. Under TFHE a query pays one more bootstrap for every two bits
 * that it reads of such a table. Files from both keys may be opened as one table. */
sable_status sable_table_encrypt_csv_public(const char *table_path, const sable_public_key *key,
                                            const char *csv_path, const sable_csv_options *options);

/* Encrypts a query's parameters, under TFHE: a table of one row. A value is a number in words, such
 * as "-1.5", or else text; a NULL pointer is SQL's NULL, and needs a declared type that allows it.
 * `types` may be NULL, or declare any of the names. The others get types that say little: 32 signed
 * bits with the decimals that the number has, or text16, and more only if the value needs it. */
sable_status sable_table_encrypt_values(const char *table_path, const sable_secret_key *key,
                                        const char *const *names, const char *const *values,
                                        size_t count, const sable_schema *types);
sable_status sable_table_encrypt_values_public(const char *table_path, const sable_public_key *key,
                                               const char *const *names, const char *const *values,
                                               size_t count, const sable_schema *types);

/* What the cells of a clear column are. */
typedef enum sable_cell_form {
  SABLE_CELLS_INT64 = 1,
  SABLE_CELLS_UINT64 = 2,
  SABLE_CELLS_DECIMAL = 3, /* each a `const char *`, such as "-1.5" or "2e-3" */
  SABLE_CELLS_TEXT = 4     /* likewise, but never read as a number */
} sable_cell_form;

typedef struct sable_clear_column {
  const char *name;
  sable_cell_form form;
  const void *cells; /* one for each row; a NULL pointer among them is SQL's NULL */
  const bool *nulls; /* true where a cell is SQL's NULL; may be NULL */
} sable_clear_column;

/* Zeros, or a NULL pointer to options, give the defaults. */
typedef struct sable_columns_options {
  size_t struct_size;        /* set it to sizeof(sable_columns_options) */
  const sable_schema *types; /* for any of the columns; the others' types are inferred */
  sable_row_progress *progress;
  void *progress_context;
} sable_columns_options;

/* Encrypts whole columns from memory, which get their types and "?" as those of a CSV file do. The
 * values are not scaled: the integer 3 is 3.00 as "u16.2". A cell that its type cannot hold, such
 * as a number in a column of text, is SABLE_ERROR_DATA. It takes 8 bytes for each number. */
sable_status sable_table_encrypt_columns(const char *table_path, const sable_secret_key *key,
                                         const sable_clear_column *columns, size_t column_count,
                                         size_t row_count, const sable_columns_options *options);
sable_status sable_table_encrypt_columns_public(const char *table_path, const sable_public_key *key,
                                                const sable_clear_column *columns,
                                                size_t column_count, size_t row_count,
                                                const sable_columns_options *options);

/* Encrypts rows from memory. The key must outlive the writer, and text needs its size. Under BFV
 * and CKKS a column that is not a number, or allows NULL, is SABLE_ERROR_UNSUPPORTED. */
typedef struct sable_table_writer sable_table_writer;

sable_status sable_table_writer_open(sable_table_writer **writer, const char *path,
                                     const sable_secret_key *key, const sable_schema *schema);
sable_status sable_table_writer_open_public(sable_table_writer **writer, const char *path,
                                            const sable_public_key *key,
                                            const sable_schema *schema);

/* Appends rows. `columns` has an array of `row_count` cells for each column of the schema. A number
 * is a scaled int64_t if it is signed, and a uint64_t if not. A cell of text or of a category is a
 * `const char *`, which is NULL for SQL's NULL. Any cell is NULL, and is not read, where
 * nulls[column][row] is true; `nulls`, or its pointer for a column, may be NULL for no such cells.
 *
 * A value outside its type is SABLE_ERROR_DATA, and no row is added. After any other failure the
 * writer can only be freed. */
sable_status sable_table_writer_add(sable_table_writer *writer, const void *const *columns,
                                    const bool *const *nulls, size_t row_count);

/* Makes the file appear. Freeing a writer without this leaves the path as it was. */
sable_status sable_table_writer_commit(sable_table_writer *writer);
void sable_table_writer_free(sable_table_writer *writer);

/* ---- Tables ---- */

typedef struct sable_table sable_table;

/* Opens files of one key and one schema as one table, with their rows in this order. Cells are
 * read, and their checksums verified, only when they are needed. Files may differ in which
 * columns allow NULL, and a category's dictionaries must extend one another. A file that is given
 * twice, or with a copy of it, is SABLE_ERROR_ARGUMENT. Only the first file stays open, so the
 * others must stay in place; a query fails if one has been replaced. */
sable_status sable_table_open(sable_table **table, const char *const *paths, size_t path_count);
void sable_table_free(sable_table *table);

/* A file that is encrypted with this schema, or with it as `types`, keeps the codes of the table's
 * categories, and so can join it. Reading those codes takes the secret key: with the public key it
 * is SABLE_ERROR_KEY. */
const sable_schema *sable_table_schema(const sable_table *table);
uint64_t sable_table_row_count(const sable_table *table);

/* How many of those rows the public key has encrypted. */
uint64_t sable_table_public_row_count(const sable_table *table);

/* How many different texts a category has; 0 for any other column. */
size_t sable_table_category_count(const sable_table *table, size_t column);

/* ---- Queries. These calls wait for their work, and take rows in chunks under the stream's
 * budget. A table of another key is SABLE_ERROR_KEY. A query that the scheme or the key cannot
 * answer, or whose result could overflow, is SABLE_ERROR_QUERY before any work. ---- */

typedef struct sable_result sable_result;

/* Zeros, or a NULL pointer to options, give the defaults. */
typedef struct sable_query_options {
  size_t struct_size; /* set it to sizeof(sable_query_options) */
  sable_row_progress *progress;
  void *progress_context;
  const sable_table *parameters; /* for sable_table_query, as sable_query_prepare takes them */
} sable_query_options;

/* Prepares a query, runs it on all rows and finishes it. The result is in memory. */
sable_status sable_table_query(sable_stream *stream, sable_result **result,
                               const sable_server_key *key, const sable_table *table,
                               const char *sql, const sable_query_options *options);

/* The same in steps, so that several devices or machines can each take some of the rows. */
typedef struct sable_query sable_query;
typedef struct sable_partial sable_partial;

/* Parses SQL and checks it against a table. Needs no key. A mistake is SABLE_ERROR_QUERY, with its
 * position. `parameters` is NULL, or a table of one row under the same key, whose column `who` the
 * query reads as `:who`. Both tables must outlive the query. */
sable_status sable_query_prepare(sable_query **query, const sable_table *table, const char *sql,
                                 const sable_table *parameters);
void sable_query_free(sable_query *query);

/* Whether the result has a row for each of the table's, and not totals, or their groups. */
bool sable_query_selects_rows(const sable_query *query);

/* What a query on all rows will take. A field that does not apply to the scheme is 0. */
typedef struct sable_query_cost {
  size_t struct_size;       /* set it to sizeof(sable_query_cost) */
  uint64_t bootstrap_count; /* under TFHE, in all; those that add up rows are an estimate */
  uint64_t product_count;   /* under BFV and CKKS, of two encrypted vectors, in all */
  uint32_t depth;           /* under BFV and CKKS, the longest chain of those */
  uint64_t device_size;     /* about the most that is held at once, with the server key */
  uint64_t result_size;     /* about the size of the result's file */
  double seconds;           /* under TFHE, from rates that were measured on such a device */
} sable_query_cost;

/* Works that out for the stream's device and budget. It reads no cell and runs nothing, but refuses
 * what a run would refuse before any work. */
sable_status sable_query_explain(sable_stream *stream, sable_query_cost *cost,
                                 const sable_server_key *key, const sable_query *query);

/* Runs a query on all rows and writes its result, in memory that does not grow with the table. */
sable_status sable_query_write(sable_stream *stream, const char *result_path,
                               const sable_server_key *key, const sable_query *query,
                               const sable_query_options *options);

/* The range of rows for worker `index` of `worker_count`. The ranges follow one another, and are as
 * even as the scheme allows: under BFV and CKKS they have whole vectors. Some may be empty. */
sable_status sable_query_share(uint64_t *first_row, uint64_t *row_count, const sable_query *query,
                               uint32_t index, uint32_t worker_count);

/* Runs a query on a range of its table's rows, which may be empty. If it selects rows, the
 * partial result holds them all in memory. */
sable_status sable_query_run(sable_stream *stream, sable_partial **partial,
                             const sable_server_key *key, const sable_query *query,
                             uint64_t first_row, uint64_t row_count,
                             const sable_query_options *options);

/* Adds the rows of `other` to `partial`, in any order and without a key. Refuses another key,
 * query, table or parameters, and rows that both have. On failure `partial` is unchanged. */
sable_status sable_partial_merge(sable_partial *partial, const sable_partial *other);

sable_status sable_partial_save(const sable_partial *partial, const char *path);
sable_status sable_partial_load(sable_partial **partial, const char *path);
void sable_partial_free(sable_partial *partial);

/* The bytes of such a file in memory, for a message. `size` is what sable_partial_size gives. */
sable_status sable_partial_size(size_t *size, const sable_partial *partial);
sable_status sable_partial_to_bytes(void *bytes, size_t size, const sable_partial *partial);
sable_status sable_partial_from_bytes(sable_partial **partial, const void *bytes, size_t size);

/* Turns a partial result of this query into the result, which is compressed if the server key has
 * that part. Refuses one that lacks any row. */
sable_status sable_query_finish(sable_stream *stream, sable_result **result,
                                const sable_server_key *key, const sable_query *query,
                                const sable_partial *partial);

/* ---- Results, which are encrypted ---- */

sable_status sable_result_save(const sable_result *result, const char *path);

/* Checks the whole file, but keeps it open in place of holding its rows in memory. */
sable_status sable_result_load(sable_result **result, const char *path);
void sable_result_free(sable_result *result);

const char *sable_result_query(const sable_result *result);
size_t sable_result_column_count(const sable_result *result);

/* A width here may pass 64 bits, because nothing wraps. An average, or another quotient of
 * decimals, has the type "real" and 0 bits. A category comes as text. */
sable_status sable_result_describe_column(sable_column_info *info, const sable_result *result,
                                          size_t index);

/* ---- Answers, which are clear, and wiped when they are freed ---- */

typedef struct sable_answer sable_answer;

/* Zeros, or a NULL pointer to options, give the defaults. */
typedef struct sable_decrypt_options {
  size_t struct_size; /* set it to sizeof(sable_decrypt_options) */
  /* The answer may be shown to others. Under CKKS its errors would betray the key, so they are
   * drowned in noise, which costs digits. TFHE and BFV are exact, and need do nothing. */
  bool for_sharing;
} sable_decrypt_options;

/* Decrypts all rows into memory. */
sable_status sable_result_decrypt(sable_answer **answer, const sable_secret_key *key,
                                  const sable_result *result, const sable_decrypt_options *options);
void sable_answer_free(sable_answer *answer);

/* Takes the next rows of an answer, which may be none, and last only until it returns. Returning
 * false stops the work with SABLE_ERROR_CANCELLED. */
typedef bool sable_answer_receiver(void *context, const sable_answer *part);

/* Decrypts in memory that does not grow with the rows. There is at least one part, and only the
 * first has a header in its CSV, so together they give that of the whole answer. */
sable_status sable_result_decrypt_parts(const sable_secret_key *key, const sable_result *result,
                                        const sable_decrypt_options *options,
                                        sable_answer_receiver *receive, void *context);

/* The same for a table's own rows: the answer to SELECT *, with no server key or query. Damage to
 * cells shows only when their rows are reached; sable_file_verify finds it beforehand. */
sable_status sable_table_decrypt_parts(const sable_secret_key *key, const sable_table *table,
                                       const sable_decrypt_options *options,
                                       sable_answer_receiver *receive, void *context);

size_t sable_answer_row_count(const sable_answer *answer);
size_t sable_answer_column_count(const sable_answer *answer);

/* A column's heading, and a cell as its text or a decimal. Both are NULL outside the answer, and so
 * is a cell that is SQL's NULL. An exact cell has all the digits of its scale, as in "-0.50". An
 * average or a quotient of exact values has 15 significant digits less trailing zeros, as in "2.0".
 * A cell from CKKS has the digits that its error bound supports, and is within one unit of the
 * last, as in "3.142" or "1.25e+07". */
const char *sable_answer_column_name(const sable_answer *answer, size_t column);
const char *sable_answer_cell(const sable_answer *answer, size_t row, size_t column);

typedef struct sable_cell_info {
  size_t struct_size; /* set it to sizeof(sable_cell_info) */
  const char *text;   /* as sable_answer_cell gives it; if it is NULL, the rest is 0 */
  bool is_exact;      /* so is text, for which the rest is 0 */
  /* An exact cell times 10^scale of its column, in two's complement, the lowest word first. */
  uint64_t scaled[SABLE_MAX_VALUE_BITS / 64];
  double value;       /* of an exact cell, rounded */
  double error_bound; /* how far `value` may be from the truth, if the cell is not exact */
} sable_cell_info;

sable_status sable_answer_describe_cell(sable_cell_info *info, const sable_answer *answer,
                                        size_t row, size_t column);

/* The answer as CSV with a header row. A heading or a text that a spreadsheet would run as a
 * formula gets an apostrophe before it. */
const char *sable_answer_csv(const sable_answer *answer);

#ifdef __cplusplus
}
#endif
#endif
