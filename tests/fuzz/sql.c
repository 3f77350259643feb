/* SQL through to its plan. The first byte picks the scheme. */
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "fuzz.h"

static void set_up(void) {
  static const char *const queries[] = {
      "SELECT * FROM t;",
      "SELECT a * (1 - b) + 0.50 AS \"x y\", -`b` * 1e3 FROM t -- rows",
      "SELECT count(*), sum(a * b), avg(b / 4.0) /* totals */ FROM t",
      "SELECT avg(sigmoid(0.05 * a - 2)), sum(sqrt(a) + exp(b)) FROM t",
      "SELECT inverse(a + 1), relu(b), sign(b), abs(b), max(a, b, 2), 1.0 * b / (a + 1) FROM t",
      "SELECT c, count(n), min(s), max(b) - min(b) FROM t WHERE a BETWEEN 1 AND 2 GROUP BY c",
      "SELECT a / 2 AS k, avg(n % 3) / sum(a) FROM t WHERE s <> 'it''s' GROUP BY k, 1, n > 1",
      "SELECT CASE WHEN n IS NOT NULL THEN s ELSE c END, CASE a WHEN 1 THEN NULL END FROM t",
      "SELECT s FROM t WHERE NOT c IN ('x', :w) OR b >= :p AND a NOT IN (1, 2.5, NULL) = TRUE",
      "SELECT DISTINCT a FROM t JOIN u WHERE s LIKE 'x' HAVING 1 ORDER BY a LIMIT (SELECT 1)"};
  owners_create_tables();
  for (int owner = 0; owner < OWNER_COUNT; owner++)
    for (size_t i = 0; i < SBL_COUNT_OF(queries); i++)
      add_seed((uint8_t)owner, queries[i], strlen(queries[i]));
}

static void run(const uint8_t *bytes, size_t size) {
  const key_owner *owner = &owners[bytes[0] % OWNER_COUNT];
  char *sql = as_text(bytes + 1, size - 1);
  sable_query *query = NULL;
  sable_query_cost cost = {.struct_size = sizeof cost};
  const sable_status status = sable_query_prepare(&query, owner->table, sql, owner->parameters);
  REQUIRE(accepted(status) || status == SABLE_ERROR_QUERY);
  /* Building circuits takes far longer than planning, so few plans get that far. */
  if (query && size % 16 == 0)
    accepted(sable_query_explain(test_stream, &cost, owner->server, query));
  sable_query_free(query);
  free(sql);
}

const fuzz_target fuzz_sql = {"sql", set_up, run, LLVMFuzzerMutate};
