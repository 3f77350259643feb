/* Types, and what writers store: from memory, from values, and from sealed cells. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "sable/tfhe.h"
#include "table/files/sealed_writer.h"
#include "table/stored.h"
#include "table/tfhe/sealed.h"

static void types_are_read_and_spelled(void **state) {
  (void)state;
  static const char *const good[][2] = {{"U8?", "u8?"},         {"i64.38?", "i64.38?"},
                                        {"Text", "text"},       {"text?", "text?"},
                                        {"text255", "text255"}, {"CATEGORY?", "category?"}};
  static const char *const bad[] = {"",        "?",      "u8??",   "?u8",       "text0",
                                    "text256", "text-1", "text 4", "category8", "text4294967297"};
  sbl_column column;
  for (size_t i = 0; i < SBL_COUNT_OF(good); i++) {
    assert_true(sbl_column_parse_type(&column, good[i][0]));
    sbl_column_format_type(&column);
    assert_string_equal(column.type_text, good[i][1]);
  }
  for (size_t i = 0; i < SBL_COUNT_OF(bad); i++)
    assert_false(sbl_column_parse_type(&column, bad[i]));
}

/* Few letters, so that texts often share a beginning. */
static void random_text(char *text, uint32_t size) {
  const size_t length = test_random() % (size + 1);
  for (size_t i = 0; i < length; i++)
    text[i] = "aaaaa\x01\xff"[test_random() % 7];
  text[length] = '\0';
}

static void words_compare_as_bytes_do(void **state) {
  (void)state;
  for (uint32_t round = 0; round < 4000; round++) {
    const uint32_t size = round % 8 ? 1 + round % 19 : SABLE_MAX_TEXT_SIZE;
    char texts[3][SABLE_MAX_TEXT_SIZE + 1];
    uint64_t words[SBL_MAX_TEXT_WORDS][2];
    for (size_t i = 0; i < 2; i++) {
      random_text(texts[i], size);
      sbl_text_to_words(&words[0][i], 2, size, sbl_text_of(texts[i]));
    }
    size_t word = 0;
    while (word + 1 < sbl_text_word_count(size) && words[word][0] == words[word][1])
      word++;
    assert_true(sbl_number_fits(sbl_text_word_type(size, word), words[word][0]));
    assert_int_equal(words[word][0] < words[word][1], strcmp(texts[0], texts[1]) < 0);
    assert_int_equal(words[word][0] == words[word][1], strcmp(texts[0], texts[1]) == 0);
    assert_int_equal(sbl_text_from_words(texts[2], size, words[0], 2), strlen(texts[0]));
    assert_string_equal(texts[2], texts[0]);
  }
}

static void assert_part(const sable_table *table, size_t column, size_t part,
                        const int64_t *wanted) {
  uint64_t *words = stored_part(table, column, part);
  assert_memory_equal(words, wanted, table->row_count * sizeof *words);
  free(words);
}

static void every_kind_is_stored_across_groups(void **state) {
  (void)state;
  enum { ROWS = 4096 + 5, FIRST_CALL = 4090 };
  static const char *const choices[] = {"", "a", "Zo\xc3\xab\n", "nine byte", NULL};
  static const char *texts[ROWS];
  static int64_t numbers[ROWS];
  static int64_t stored[ROWS];
  static int64_t presence[ROWS];
  static bool nulls[ROWS];
  for (size_t row = 0; row < ROWS; row++) {
    texts[row] = choices[test_random() % SBL_COUNT_OF(choices)];
    nulls[row] = test_random() % 3 == 0;
    presence[row] = !nulls[row];
    stored[row] = nulls[row] ? 0 : (int64_t)(test_random() % 8) - 4;
    numbers[row] = nulls[row] ? INT64_MAX : stored[row];
  }
  const char *path = test_path("kinds.sable");
  sable_schema *schema = schema_of("t=text9? n=i3? c=category? plain=i3");
  sable_table_writer *writer = NULL;
  assert_ok(sable_table_writer_open(&writer, path, stored_secret, schema));
  for (size_t at = 0, count = FIRST_CALL; at < ROWS; at += count, count = ROWS - at)
    assert_ok(sable_table_writer_add(
        writer, (const void *[]){texts + at, numbers + at, texts + at, stored + at},
        (const bool *[]){NULL, nulls + at, NULL, NULL}, count));
  assert_ok(sable_table_writer_commit(writer));
  sable_table *table = stored_open(path);
  assert_int_equal(sable_table_row_count(table), ROWS);
  assert_stored_texts(table, 0, texts);
  assert_part(table, 1, 0, stored);
  assert_part(table, 1, 1, presence);
  assert_stored_texts(table, 2, texts);
  assert_part(table, 3, 0, stored);
  sable_table_free(table);
  sable_table_writer_free(writer);
  sable_schema_free(schema);
}

static void bad_cells_add_neither_rows_nor_entries(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"five!", "index 1: 'five!' has 5 bytes, but text4 holds 4"},
      {"Zo\xeb", "'Zo?' is not UTF-8"},
      {"\xc0\x80", "not UTF-8"},
      {"\xed\xa0\x80", "not UTF-8"},
      {NULL, "is NULL; allow that with the type text4?"}};
  const char *path = test_path("refused.sable");
  const char *kept[] = {"kept"};
  sable_schema *schema = schema_of("c=category t=text4");
  sable_table_writer *writer = NULL;
  assert_ok(sable_table_writer_open(&writer, path, stored_secret, schema));
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    const void *columns[] = {(const char *[]){"a long lost text", "b"},
                             (const char *[]){"ok", cases[i][0]}};
    assert_refused(sable_table_writer_add(writer, columns, NULL, 2), SABLE_ERROR_DATA, cases[i][1]);
  }
  assert_ok(sable_table_writer_add(writer, (const void *[]){kept, kept}, NULL, 1));
  assert_ok(sable_table_writer_commit(writer));
  sable_table_writer_free(writer);
  sable_table *table = stored_open(path);
  assert_int_equal(sable_table_row_count(table), 1);
  assert_int_equal(sable_table_category_count(table, 0), 1);
  assert_stored_texts(table, 0, kept);
  sable_table_free(table);
  assert_ok(sable_schema_add(schema, "any", "text"));
  assert_refused(sable_table_writer_open(&writer, path, stored_secret, schema),
                 SABLE_ERROR_ARGUMENT, "'any' needs a size");
  sable_schema_free(schema);
}

static void very_wide_tables_have_smaller_groups(void **state) {
  (void)state;
  sable_schema *schema = schema_of("");
  sable_table_writer *writer = NULL;
  for (int i = 0; i < 129; i++) { /* of 32 parts each */
    const char name[] = {(char)('a' + i / 16), (char)('a' + i % 16), '\0'};
    assert_ok(sable_schema_add(schema, name, "text255"));
  }
  assert_ok(sable_table_writer_open(&writer, test_path("wide.sable"), stored_secret, schema));
  assert_ok(sable_table_writer_commit(writer));
  sable_table *table = stored_open(test_path("wide.sable"));
  assert_int_equal(table->files->group_rows, 2048);
  sable_table_free(table);
  sable_table_writer_free(writer);
  sable_schema_free(schema);
}

static void packed_schemes_hold_only_numbers(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"a=u8 b=u8?", "'b' is u8?"},
                                         {"t=text", "and not text"},
                                         {"c=category", "and not a category"}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    sable_schema *schema = schema_of(cases[i][0]);
    for (sable_scheme scheme = SABLE_SCHEME_BFV; scheme <= SABLE_SCHEME_CKKS; scheme++)
      assert_refused(sbl_schema_check_storable(schema, scheme), SABLE_ERROR_UNSUPPORTED,
                     cases[i][1]);
    sable_schema_free(schema);
  }
}

static sable_status encrypt_value(const char *value, const char *declaration) {
  sable_schema *types = schema_of(declaration);
  const sable_status status = sable_table_encrypt_values(test_path("v.sable"), stored_secret,
                                                         (const char *[]){"v"}, &value, 1, types);
  sable_schema_free(types);
  return status;
}

static void values_get_types_that_say_little(void **state) {
  (void)state;
  static const struct {
    const char *value, *declaration, *type;
    int64_t number;
  } cases[] = {{"0", "", "i32", 0},
               {"-2147483648", "", "i32", INT32_MIN},
               {"2147483648", "", "i64", 2147483648},
               {"18446744073709551615", "", "u64", -1},
               {"-.50", "", "i32.1", -5},
               {"1e3", "", "i32", 1000},
               {"1.5", "V=u8.2", "u8.2", 150},
               {"7", "v=u3?", "u3?", 7},
               {NULL, "v=u3?", "u3?", 0},
               {"IBM", "", "text16", 0},
               {"", "", "text16", 0},
               {"4 and twenty birds", "", "text32", 0},
               {"007", "v=text", "text16", 0},
               {"IBM", "v=category", "text16", 0},
               {NULL, "v=text9?", "text9?", 0}};
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    assert_ok(encrypt_value(cases[i].value, cases[i].declaration));
    sable_table *table = stored_open(test_path("v.sable"));
    assert_int_equal(sable_table_row_count(table), 1);
    assert_string_equal(table->schema->columns->type_text, cases[i].type);
    if (table->schema->columns->kind == SBL_COLUMN_TEXT) {
      assert_stored_texts(table, 0, &cases[i].value);
    } else {
      assert_part(table, 0, 0, &cases[i].number);
      assert_part(table, 0, 1, &(int64_t){cases[i].value != NULL});
    }
    sable_table_free(table);
  }
}

static void values_are_never_cut_or_rounded(void **state) {
  (void)state;
  static const char *const cases[][3] = {{"256", "v=u8", "'256', is outside u8"},
                                         {"-1", "v=u8", "outside"},
                                         {"1.25", "v=u8.1", "more decimals than u8.1"},
                                         {"4x", "v=u8", "not a number"},
                                         {"", "v=u8", "not a number"},
                                         {"18446744073709551616", "", "more than 64 bits"},
                                         {"1e-39", "", "38 decimals"},
                                         {"abc", "v=text2", "has 3 bytes"},
                                         {"\xff", "", "not UTF-8"},
                                         {NULL, "", "has no value"}};
  unlink(test_path("v.sable"));
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(encrypt_value(cases[i][0], cases[i][1]), SABLE_ERROR_DATA, cases[i][2]);
  assert_refused(encrypt_value("1", "w=u8"), SABLE_ERROR_ARGUMENT, "'w' has a type, but no value");
  assert_int_not_equal(access(test_path("v.sable"), F_OK), 0);
}

/* Seals cells as a server holds them: whole blocks on its device. */
static sbl_sealed seal_on_server(const sbl_engine *engine, sbl_number_type type,
                                 const uint64_t *cells, size_t count) {
  sbl_client client = {.key = &stored_secret->common};
  sbl_sealed fresh = {0};
  sbl_sealed whole = {0};
  sbl_array array = {0};
  assert_ok(sbl_tfhe_encrypt_cells(&client, &fresh, type, cells, count));
  assert_ok(sbl_array_alloc(engine, &array, sbl_integer_type_of(type), count));
  assert_ok(sbl_tfhe_unseal(engine, &array, &fresh, type, count, 0));
  assert_ok(sbl_tfhe_seal(engine, &whole, &array, false));
  sbl_array_free(engine, &array);
  sbl_free(fresh.bytes);
  return whole;
}

static void a_server_appends_sealed_groups(void **state) {
  (void)state;
  enum { GROUP_ROWS = 2, ROWS = 5 };
  static const uint64_t cells[2][ROWS] = {{1, 2, 3, 4, 200}, {(uint64_t)-8, 7, 0, 1, 2}};
  const char *paths[] = {test_path("server.sable"), NULL};
  sable_schema *schema = schema_of("a=u8 b=i4");
  sable_server_key *key = NULL;
  sbl_engine engine;
  sbl_sealed_writer writer;
  assert_ok(sable_tfhe_server_key_generate(&key, stored_secret, NULL));
  assert_ok(sbl_engine_encrypted(&engine, test_stream, key));
  assert_ok(sbl_sealed_writer_open(&writer, &key->common, schema, GROUP_ROWS, paths[0]));
  for (size_t row = 0; row < ROWS; row += GROUP_ROWS)
    for (size_t i = 0; i < 2; i++) {
      const size_t count = sbl_size_min(GROUP_ROWS, ROWS - row);
      sbl_sealed sealed = seal_on_server(&engine, schema->columns[i].type, cells[i] + row, count);
      if (i == 1) {
        assert_refused(sbl_sealed_writer_commit(&writer), SABLE_ERROR_ARGUMENT, "lacks a part");
        assert_refused(sbl_sealed_writer_add(&writer, &sealed, 3 - count), SABLE_ERROR_ARGUMENT,
                       "does not fit");
      }
      assert_ok(sbl_sealed_writer_add(&writer, &sealed, count));
      sbl_free(sealed.bytes);
    }
  assert_refused(sbl_sealed_writer_add(&writer, &(sbl_sealed){0}, 1), SABLE_ERROR_ARGUMENT,
                 "short group");
  assert_ok(sbl_sealed_writer_commit(&writer));
  sbl_sealed_writer_clear(&writer);

  sable_table *table = NULL;
  sable_result *result = NULL;
  sable_answer *answer = NULL;
  paths[1] = stored_write("owner.sable", schema, (const void *[]){cells[0], cells[1]}, 1);
  assert_ok(sable_table_open(&table, paths, 2));
  assert_ok(sable_table_query(test_stream, &result, key, table, "SELECT a + b AS s FROM t", NULL));
  assert_ok(sable_result_decrypt(&answer, stored_secret, result, NULL));
  assert_answer(answer, "s\n-7\n9\n3\n5\n202\n-7\n");
  sable_result_free(result);
  sable_table_free(table);
  sable_server_key_free(key);
  sable_schema_free(schema);
}

static void a_call_never_replaces_its_input(void **state) {
  (void)state;
  const char *csv = test_write_file("own.csv", "a\n1\n", 4);
  const char *path = test_path("own.sable");
  const char *alias = test_path("alias");
  sable_table *table = NULL;
  sable_query *query = NULL;
  sable_server_key *server = NULL;
  assert_int_equal(symlink(csv, alias), 0);
  assert_refused(sable_table_encrypt_csv(alias, stored_secret, csv, NULL), SABLE_ERROR_ARGUMENT,
                 "is an input too");
  assert_ok(sable_table_encrypt_csv(path, stored_secret, csv, NULL));
  assert_ok(sable_table_open(&table, &path, 1));
  assert_ok(sable_query_prepare(&query, table, "SELECT a FROM t", NULL));
  assert_ok(sable_tfhe_server_key_generate(&server, stored_secret, NULL));
  assert_refused(sable_query_write(test_stream, path, server, query, NULL), SABLE_ERROR_ARGUMENT,
                 "is an input too");
  sable_server_key_free(server);
  sable_query_free(query);
  sable_table_free(table);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(types_are_read_and_spelled),
                                     cmocka_unit_test(words_compare_as_bytes_do),
                                     cmocka_unit_test(every_kind_is_stored_across_groups),
                                     cmocka_unit_test(bad_cells_add_neither_rows_nor_entries),
                                     cmocka_unit_test(very_wide_tables_have_smaller_groups),
                                     cmocka_unit_test(packed_schemes_hold_only_numbers),
                                     cmocka_unit_test(values_get_types_that_say_little),
                                     cmocka_unit_test(values_are_never_cut_or_rounded),
                                     cmocka_unit_test(a_call_never_replaces_its_input),
                                     cmocka_unit_test(a_server_appends_sealed_groups)};
  return cmocka_run_group_tests(tests, stored_make_keys, stored_free_keys);
}
