/* Table files as they are stored: written from words, and read back without any query. */
#ifndef TESTS_TABLE_STORED_H
#define TESTS_TABLE_STORED_H

#include "base/size.h"
#include "table/clear_table.h"
#include "table/files/dictionary.h"

/* Under the small insecure set; the last belongs to someone else. */
extern sable_secret_key *stored_secret;
extern sable_public_key *stored_public;
extern sable_secret_key *stored_stranger;

int stored_make_keys(void **state);
int stored_free_keys(void **state);

/* Writes a file in the tests' folder, with the secret key, and gives its path. */
const char *stored_write(const char *name, const sable_schema *schema, const void *const *columns,
                         size_t row_count);

sable_table *stored_open(const char *path);

/* Decrypts one part of every row. The caller frees the words. */
uint64_t *stored_part(const sable_table *table, size_t column, size_t part);

/* A column of text, or a category, has these cells, of which NULL pointers are NULL. */
void assert_stored_texts(const sable_table *table, size_t column, const char *const *texts);

#endif
