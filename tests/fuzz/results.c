/* Files of results, which are decrypted, and of partial results, which are merged and finished. */
#include "base/size.h"
#include "fuzz.h"

static struct {
  int owner;
  const char *sql;
  sable_query *query;
  sable_partial *rest; /* all rows but the first, which the seed has */
} examples[] = {
    {TFHE, .sql = "SELECT a, b, n, c, s FROM t"},
    {TFHE, .sql = "SELECT c, a / 3.0 FROM t WHERE a > 1"},
    {TFHE, .sql = "SELECT c, count(*), max(a), avg(n) FROM t GROUP BY c"},
    {TFHE, .sql = "SELECT abs(sum(a) - 9) % 4, CASE WHEN NOT min(a) < 2 OR max(a) = 1 THEN "
                  "-sum(a) * 3 ELSE min(sum(a), 2) / max(a) END FROM t"},
    {BFV_OWNER, .sql = "SELECT a * b FROM t"},
    {BFV_OWNER, .sql = "SELECT count(*), avg(b) FROM t"},
    {CKKS_OWNER, .sql = "SELECT a * b FROM t"},
    {CKKS_OWNER, .sql = "SELECT count(*), avg(b) FROM t"},
};

static void set_up(void) {
  owners_create_tables();
  for (size_t i = 0; i < SBL_COUNT_OF(examples); i++) {
    const key_owner *owner = &owners[examples[i].owner];
    sable_partial *first = NULL;
    sable_result *result = NULL;
    assert_ok(sable_query_prepare(&examples[i].query, owner->table, examples[i].sql, NULL));
    const sable_query *query = examples[i].query;
    assert_ok(sable_query_run(test_stream, &first, owner->server, query, 0, 1, NULL));
    assert_ok(sable_query_run(test_stream, &examples[i].rest, owner->server, query, 1, 1, NULL));
    assert_ok(sable_partial_save(first, next_seed()));
    assert_ok(sable_partial_merge(first, examples[i].rest));
    assert_ok(sable_query_finish(test_stream, &result, owner->server, query, first));
    assert_ok(sable_result_save(result, next_seed()));
    sable_result_free(result);
    sable_partial_free(first);
  }
}

static void use_partial(const uint8_t *bytes, size_t size) {
  sable_partial *partial = NULL;
  if (!accepted(sable_partial_from_bytes(&partial, bytes, size)))
    return;
  for (size_t i = 0; i < SBL_COUNT_OF(examples); i++) {
    const key_owner *owner = &owners[examples[i].owner];
    sable_result *result = NULL;
    accepted(sable_partial_merge(partial, examples[i].rest));
    if (accepted(
            sable_query_finish(test_stream, &result, owner->server, examples[i].query, partial)))
      read_result(result, owner);
    sable_result_free(result);
  }
  sable_partial_free(partial);
}

static void run(const uint8_t *bytes, size_t size) {
  const char *path = as_file(bytes, size);
  sable_file_kind kind = SABLE_FILE_FOREIGN;
  const key_owner *owner = owner_of(&kind, path);
  sable_result *result = NULL;
  if (kind != SABLE_FILE_RESULT)
    use_partial(bytes, size);
  else if (accepted(sable_result_load(&result, path)))
    read_result(result, owner);
  sable_result_free(result);
}

const fuzz_target fuzz_results = {"results", set_up, run, mutate_container};
