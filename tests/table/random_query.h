/* Random tables and queries, and SQLite as their judge. SQLite gets decimals as scaled integers,
 * and its own wording of each query, in which both sides of a comparison have one scale. */
#ifndef TESTS_TABLE_RANDOM_QUERY_H
#define TESTS_TABLE_RANDOM_QUERY_H

#include <sqlite3.h>

#include "table/clear_table.h"

enum { QUERY_TEXT_SIZE = 8192 };

typedef struct random_query {
  char ours[QUERY_TEXT_SIZE];
  char theirs[QUERY_TEXT_SIZE];
} random_query;

/* A random number from 0 to limit - 1. */
unsigned below(size_t limit);

int64_t power_of_ten(unsigned exponent);

/* Prints at the end of a text that has QUERY_TEXT_SIZE bytes of room. */
__attribute__((format(printf, 2, 3))) void append(char *text, const char *format, ...);

/* Columns a, b, c and d of up to `max_bits`, which is at most 40 so that SQLite never overflows. */
clear_table random_table(size_t row_count, unsigned max_bits);
sqlite3 *copy_to_sqlite(const clear_table *table);

/* AND, OR and NOT nest up to `depth` deep. */
void make_random_query(random_query *query, const clear_table *table, unsigned depth);

/* Frees the answer. Gives whether any of its cells is neither NULL nor 0. */
bool assert_agrees_with_sqlite(sable_answer *answer, sqlite3 *database, const random_query *query);

#endif
