/* Keys and tables under BFV and CKKS, and a check of answers against exact numbers. */
#ifndef TESTS_TABLE_PACKED_RIG_H
#define TESTS_TABLE_PACKED_RIG_H

#include "sable/table_keys.h"
#include "table/clear_table.h"
#include "table/types/big.h"

typedef struct packed_keys {
  sable_scheme scheme;
  size_t slot_count;
  sable_secret_key *secret;
  sable_public_key *public_key;
  sable_server_key *server;
} packed_keys;

/* The defaults, on a small ring. */
sable_table_needs small_needs(sable_scheme scheme);

packed_keys packed_keys_create(sable_table_needs needs);
packed_keys tfhe_keys(void); /* of the set for tests, to compare with */
void packed_keys_free(packed_keys *keys);

/* Random cells, of which many are the least or the greatest of their type. */
clear_table extreme_table(const char *declarations, size_t row_count);

/* Encrypts rows as up to four files, which end at the rows in `ends`. Bit i of `public_files` says
 * that the public key encrypts file i. The files of an earlier table are replaced. */
sable_table *encrypt_in_files(const packed_keys *keys, const clear_table *clear, const size_t *ends,
                              size_t file_count, unsigned public_files);
sable_table *encrypt_whole(const packed_keys *keys, const clear_table *clear);

/* A table with its keys and its clear rows, all of which it owns. */
typedef struct packed_table {
  packed_keys keys;
  clear_table clear;
  sable_table *table;
} packed_table;

void packed_table_free(packed_table *on);

sable_answer *answer_of(const packed_keys *keys, const sable_table *table, const char *sql);

/* The number digits * 10^-scale. */
typedef struct exact {
  sbl_int128 digits;
  unsigned scale;
} exact;

long double exact_to_real(exact number);

/* Checks that a cell is within one unit of its last digit from the truth, and gives that unit. */
long double assert_near(const char *cell, long double truth, const char *sql);

/* Under BFV the cell is the number itself, and this gives 0. Under CKKS it is assert_near. */
long double assert_cell(const packed_keys *keys, const char *cell, exact truth, const char *sql);

#endif
