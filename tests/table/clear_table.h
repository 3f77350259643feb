/* Tables in the clear, which tests simulate queries on, encrypt, or give to SQLite. */
#ifndef TESTS_TABLE_CLEAR_TABLE_H
#define TESTS_TABLE_CLEAR_TABLE_H

#include "support/check.h"
#include "table/plan/plan.h"

enum { CLEAR_MAX_COLUMNS = 10 };

#define RANDHIE_QUERY "SELECT count(*), sum(mdvis) FROM randhie WHERE idp = 1 AND disea > 10"
#define RANDHIE_ANSWER "count(*),sum(mdvis)\n3252,8976\n"

typedef struct clear_table {
  sable_schema *schema;
  size_t row_count;
  uint64_t *columns[CLEAR_MAX_COLUMNS];
} clear_table;

/* A schema from text such as "a=u8 b=i16.2". */
sable_schema *schema_of(const char *declarations);

/* Takes over the schema. The cells are 0. */
clear_table clear_table_create(sable_schema *schema, size_t row_count);
void clear_table_free(clear_table *table);

/* On failure the table is empty. */
sable_status clear_table_read(clear_table *table, const char *csv_path,
                              const sable_csv_options *options);

/* Encrypts a range of rows into a file in the tests' folder, and gives its path. */
const char *clear_table_encrypt(const char *name, const clear_table *clear, size_t first,
                                size_t count, const sable_secret_key *key);

/* The caller clears the plan, even on failure. */
sable_status plan_sql(sbl_plan *plan, const char *sql, const sable_schema *schema,
                      uint64_t row_count);

/* Runs a query as the TFHE executor does, on test_stream, but in the simulator. `bootstraps`, if
 * not NULL, gets the number that it would take. */
sable_answer *clear_table_simulate(const clear_table *table, const char *sql, uint64_t *bootstraps);

/* The same for a plan, on that many ranges of rows, whose totals are then joined. */
sable_answer *clear_table_scan(const clear_table *table, const sbl_plan *plan, size_t range_count,
                               uint64_t *bootstraps);

/* Checks an answer's CSV, and frees the answer. */
void assert_answer(sable_answer *answer, const char *csv);

#endif
