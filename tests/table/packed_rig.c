#include "table/packed_rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sable/tfhe.h"

enum { MAX_FILES = 4 };

sable_table_needs small_needs(sable_scheme scheme) {
  sable_table_needs needs = {.struct_size = sizeof needs};
  assert_ok(sable_table_needs_named(&needs, scheme, "insecure-test"));
  return needs;
}

packed_keys packed_keys_create(sable_table_needs needs) {
  sable_rlwe_params params = {.struct_size = sizeof params};
  assert_ok(sable_table_params_choose(&params, &needs));
  packed_keys keys = {.scheme = needs.scheme,
                      .slot_count =
                          params.polynomial_size / (needs.scheme == SABLE_SCHEME_BFV ? 1 : 2)};
  assert_ok(sable_rlwe_secret_key_generate(&keys.secret, &params));
  assert_ok(sable_rlwe_public_key_generate(&keys.public_key, keys.secret));
  assert_ok(sable_rlwe_server_key_generate(&keys.server, keys.secret, NULL));
  return keys;
}

packed_keys tfhe_keys(void) {
  packed_keys keys = {.scheme = SABLE_SCHEME_TFHE};
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_tfhe_params_named(&params, "insecure-test"));
  assert_ok(sable_tfhe_secret_key_generate(&keys.secret, &params));
  assert_ok(sable_tfhe_public_key_generate(&keys.public_key, keys.secret));
  assert_ok(sable_tfhe_server_key_generate(&keys.server, keys.secret, NULL));
  return keys;
}

void packed_keys_free(packed_keys *keys) {
  sable_server_key_free(keys->server);
  sable_public_key_free(keys->public_key);
  sable_secret_key_free(keys->secret);
}

static uint64_t random_cell(sbl_number_type type) {
  const sbl_int128 least = sbl_number_min(type);
  const sbl_int128 greatest = sbl_number_max(type);
  const uint64_t choice = test_random() % 8;
  if (choice < 2)
    return (uint64_t)(choice == 0 ? least : greatest);
  return (uint64_t)(least + test_random() % (greatest - least + 1));
}

clear_table extreme_table(const char *declarations, size_t row_count) {
  const clear_table table = clear_table_create(schema_of(declarations), row_count);
  for (size_t i = 0; i < table.schema->column_count; i++)
    for (size_t row = 0; row < row_count; row++)
      table.columns[i][row] = random_cell(table.schema->columns[i].type);
  return table;
}

static void encrypt_rows(const char *path, const packed_keys *keys, const clear_table *clear,
                         size_t first, size_t end, bool is_public) {
  const void *columns[CLEAR_MAX_COLUMNS] = {0};
  sable_table_writer *writer = NULL;
  for (size_t i = 0; i < clear->schema->column_count; i++)
    columns[i] = clear->columns[i] + first;
  assert_ok(is_public
                ? sable_table_writer_open_public(&writer, path, keys->public_key, clear->schema)
                : sable_table_writer_open(&writer, path, keys->secret, clear->schema));
  assert_ok(sable_table_writer_add(writer, columns, NULL, end - first));
  assert_ok(sable_table_writer_commit(writer));
  sable_table_writer_free(writer);
}

sable_table *encrypt_in_files(const packed_keys *keys, const clear_table *clear, const size_t *ends,
                              size_t file_count, unsigned public_files) {
  static const char *const names[MAX_FILES] = {"0.sable", "1.sable", "2.sable", "3.sable"};
  const char *paths[MAX_FILES] = {0};
  for (size_t i = 0; i < file_count && i < MAX_FILES; i++) {
    paths[i] = test_path(names[i]);
    encrypt_rows(paths[i], keys, clear, i > 0 ? ends[i - 1] : 0, ends[i], public_files >> i & 1);
  }
  sable_table *table = NULL;
  assert_ok(sable_table_open(&table, paths, file_count));
  return table;
}

sable_table *encrypt_whole(const packed_keys *keys, const clear_table *clear) {
  return encrypt_in_files(keys, clear, &clear->row_count, 1, 0);
}

void packed_table_free(packed_table *on) {
  sable_table_free(on->table);
  clear_table_free(&on->clear);
  packed_keys_free(&on->keys);
}

sable_answer *answer_of(const packed_keys *keys, const sable_table *table, const char *sql) {
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  if (sable_table_query(test_stream, &result, keys->server, table, sql, NULL) != SABLE_OK)
    fail_msg("%s: %s", sql, sable_last_error());
  assert_ok(sable_result_decrypt(&answer, keys->secret, result, NULL));
  sable_result_free(result);
  return answer;
}

long double exact_to_real(exact number) {
  return (long double)number.digits / powl(10, number.scale);
}

static long double last_unit(const char *cell) {
  const char *point = strchr(cell, '.');
  const char *exponent = strpbrk(cell, "eE");
  const long decimals = point ? (long)strspn(point + 1, "0123456789") : 0;
  return powl(10, (exponent ? strtol(exponent + 1, NULL, 10) : 0) - decimals);
}

long double assert_near(const char *cell, long double truth, const char *sql) {
  assert_non_null(cell);
  const long double unit = last_unit(cell);
  if (!(fabsl(strtold(cell, NULL) - truth) <= unit + fabsl(truth) * 0x1p-60L))
    fail_msg("%s gave %s, not %.21Lg", sql, cell, truth);
  return unit;
}

long double assert_cell(const packed_keys *keys, const char *cell, exact truth, const char *sql) {
  if (keys->scheme == SABLE_SCHEME_CKKS)
    return assert_near(cell, exact_to_real(truth), sql);
  char text[SBL_BIG_TEXT_SIZE];
  sbl_big_format(text, sbl_big_of(truth.digits), truth.scale);
  assert_non_null(cell);
  if (strcmp(cell, text) != 0)
    fail_msg("%s gave %s, not %s", sql, cell, text);
  return 0;
}
