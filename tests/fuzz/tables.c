/* Files of tables: opened alone and after a good one, decrypted and queried. */
#include "fuzz.h"

static void set_up(void) {
  owners_create_tables();
  for (int i = 0; i < OWNER_COUNT; i++) {
    encrypt_table(next_seed(), i, false);
    encrypt_table(next_seed(), i, true);
  }
  assert_ok(sable_table_encrypt_values(next_seed(), owners[TFHE].secret, (const char *[]){"a"},
                                       (const char *[]){"7"}, 1, NULL));
}

static void run(const uint8_t *bytes, size_t size) {
  const char *path = as_file(bytes, size);
  sable_file_kind kind = SABLE_FILE_FOREIGN;
  const key_owner *owner = owner_of(&kind, path);
  sable_table *table = NULL;
  sable_table *joined = NULL;
  sable_query *query = NULL;
  sable_result *result = NULL;
  if (!owner || !accepted(sable_table_open(&table, &path, 1)))
    return;
  accepted(sable_table_open(&joined, (const char *[]){owner->table_path, path}, 2));
  accepted(sable_table_decrypt_parts(owner->secret, table, NULL, read_answer, NULL));
  accepted(sable_query_prepare(&query, table, "SELECT min(c) FROM t GROUP BY c, n", NULL));
  if (accepted(sable_table_query(test_stream, &result, owner->server, joined ? joined : table,
                                 "SELECT a FROM t", NULL)))
    read_result(result, owner);
  sable_result_free(result);
  sable_query_free(query);
  sable_table_free(joined);
  sable_table_free(table);
}

const fuzz_target fuzz_tables = {"tables", set_up, run, mutate_container};
