/* Dictionaries, and files that join as one table or must not. */
#include <stdlib.h>
#include <string.h>

#include "table/damage.h"
#include "table/stored.h"

#define TEXTS(...) ((const char *const[]){__VA_ARGS__})

/* A file of one column, whose schema is that of the file `like`, or else `declaration`. */
static void write_texts(const char *name, const char *like, const char *declaration,
                        const char *const *texts, size_t count) {
  sable_table *model = like ? stored_open(test_path(like)) : NULL;
  sable_schema *schema = like ? NULL : schema_of(declaration);
  stored_write(name, like ? sable_table_schema(model) : schema, (const void *[]){texts}, count);
  sable_schema_free(schema);
  sable_table_free(model);
}

/* Each letter names a file. */
static sable_status join(sable_table **table, const char *letters) {
  const char *paths[8];
  for (size_t i = 0; letters[i]; i++)
    paths[i] = test_path((char[]){letters[i], '\0'});
  return sable_table_open(table, paths, strlen(letters));
}

static void assert_joined(const char *letters, size_t category_count, const char *const *texts) {
  sable_table *table = NULL;
  assert_ok(join(&table, letters));
  assert_int_equal(sable_table_category_count(table, 0), category_count);
  assert_stored_texts(table, 0, texts);
  sable_table_free(table);
}

static void later_files_keep_the_codes(void **state) {
  (void)state;
  sable_table *table = NULL;
  write_texts("a", NULL, "c=category", TEXTS("x", "y"), 2);
  write_texts("b", "a", NULL, TEXTS("a much longer text", "x"), 2);
  write_texts("c", "b", NULL, TEXTS("z"), 1);
  write_texts("d", "a", NULL, TEXTS("y"), 1);
  write_texts("e", "a", NULL, TEXTS("z"), 1);
  write_texts("f", NULL, "c=category", TEXTS("y", "x"), 2);
  assert_joined("abc", 4, TEXTS("x", "y", "a much longer text", "x", "z"));
  assert_joined("cda", 4, TEXTS("z", "y", "x", "y"));
  assert_joined("de", 3, TEXTS("y", "z"));
  static const char *const strangers[] = {"af", "be", "eb", "ace", "eac"};
  for (size_t i = 0; i < SBL_COUNT_OF(strangers); i++)
    assert_refused(join(&table, strangers[i]), SABLE_ERROR_FORMAT, "'c' has other codes");
}

static void files_may_differ_in_null(void **state) {
  (void)state;
  sable_table *table = NULL;
  write_texts("a", NULL, "c=category?", TEXTS(NULL, NULL), 2);
  write_texts("b", NULL, "C=category", TEXTS("x"), 1);
  write_texts("c", "b", NULL, NULL, 0);
  assert_joined("a", 0, TEXTS(NULL, NULL));
  assert_joined("bac", 1, TEXTS("x", NULL, NULL));
  assert_joined("acb", 1, TEXTS(NULL, NULL, "x"));
  write_texts("d", NULL, "c=text9", TEXTS("nine byte"), 1);
  write_texts("e", NULL, "c=text9?", TEXTS(NULL, ""), 2);
  write_texts("f", NULL, "c=text10", TEXTS("x"), 1);
  assert_joined("de", 0, TEXTS("nine byte", NULL, ""));
  assert_refused(join(&table, "df"), SABLE_ERROR_FORMAT, "c=text10");
  assert_refused(join(&table, "db"), SABLE_ERROR_FORMAT, "C=category");
}

static void a_category_has_256_texts_of_255_bytes(void **state) {
  (void)state;
  static char storage[SABLE_MAX_CATEGORIES][SABLE_MAX_TEXT_SIZE + 2];
  const char *texts[SABLE_MAX_CATEGORIES];
  for (int i = 0; i < SABLE_MAX_CATEGORIES; i++) {
    memset(storage[i], 'a', (size_t)i); /* each begins the next */
    texts[SABLE_MAX_CATEGORIES - 1 - i] = storage[i];
  }
  write_texts("a", NULL, "c=category", texts, SABLE_MAX_CATEGORIES);
  assert_joined("a", SABLE_MAX_CATEGORIES, texts);
  sable_table *full = stored_open(test_path("a"));
  sable_table_writer *writer = NULL;
  assert_ok(
      sable_table_writer_open(&writer, test_path("b"), stored_secret, sable_table_schema(full)));
  sable_table_free(full);
  assert_refused(sable_table_writer_add(writer, (const void *[]){TEXTS("aa", "b")}, NULL, 2),
                 SABLE_ERROR_DATA, "index 1: 'b' is one more than the 256 texts");
  storage[SABLE_MAX_TEXT_SIZE][SABLE_MAX_TEXT_SIZE] = 'a';
  assert_refused(sable_table_writer_add(writer, (const void *[]){texts}, NULL, 1), SABLE_ERROR_DATA,
                 "has 256 bytes");
  sable_table_writer_free(writer);
}

static void only_the_owner_reads_the_codes(void **state) {
  (void)state;
  sable_schema *schema = schema_of("c=category");
  sable_table_writer *writer = NULL;
  assert_ok(sable_table_writer_open_public(&writer, test_path("a"), stored_public, schema));
  assert_ok(sable_table_writer_add(writer, (const void *[]){TEXTS("Chrysler", "IBM")}, NULL, 2));
  assert_ok(sable_table_writer_commit(writer));
  sable_table_writer_free(writer);
  write_texts("b", "a", NULL, TEXTS("IBM", "Goodyear"), 2);
  assert_joined("ab", 3, TEXTS("Chrysler", "IBM", "IBM", "Goodyear"));

  sable_table *table = stored_open(test_path("b"));
  assert_refused(sable_table_writer_open_public(&writer, test_path("c"), stored_public,
                                                sable_table_schema(table)),
                 SABLE_ERROR_KEY, "--type 'c=text8'");
  assert_ok(
      sable_table_writer_open(&writer, test_path("c"), stored_stranger, sable_table_schema(table)));
  assert_ok(sable_table_writer_commit(writer));
  sable_table_writer_free(writer);
  sable_table_free(table);
  table = stored_open(test_path("c"));
  assert_int_equal(sable_table_category_count(table, 0), 0);
  sable_table_free(table);
  sable_schema_free(schema);
}

static sable_status open_and_extend(const char *path) {
  sable_table *table = NULL;
  sable_table_writer *writer = NULL;
  SBL_TRY(sable_table_open(&table, &path, 1));
  const sable_status status =
      sable_table_writer_open(&writer, test_path("b"), stored_secret, sable_table_schema(table));
  sable_table_writer_free(writer);
  sable_table_free(table);
  return status;
}

/* Some changes, such as to a name or a ciphertext, give another sound file. */
static void any_schema_or_dictionary_is_read_or_refused(void **state) {
  (void)state;
  write_texts("a", NULL, "c=category?", TEXTS("x"), 1);
  sable_table *table = stored_open(test_path("a"));
  const sbl_reader *reader = sbl_table_reader(table);
  size_t refused = 0;
  for (size_t section = 0; section < reader->section_count; section++)
    for (size_t i = 0; reader->sections[section].tag != SBL_CELLS_TAG &&
                       i < sbl_size_min(reader->sections[section].size, 160);
         i++) {
      const damage flip = {
          .changed = section, .offset = i, .flipped_bits = (uint8_t)(1U << test_random() % 8)};
      const sable_status status = open_and_extend(copy_damaged(reader, flip));
      if (status != SABLE_OK && status != SABLE_ERROR_FORMAT && status != SABLE_ERROR_KEY)
        fail_msg("section %zu, byte %zu: %s", section, i, sable_last_error());
      refused += status != SABLE_OK;
    }
  assert_true(refused > 100);
  sable_table_free(table);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(later_files_keep_the_codes),
                                     cmocka_unit_test(files_may_differ_in_null),
                                     cmocka_unit_test(a_category_has_256_texts_of_255_bytes),
                                     cmocka_unit_test(only_the_owner_reads_the_codes),
                                     cmocka_unit_test(any_schema_or_dictionary_is_read_or_refused)};
  return cmocka_run_group_tests(tests, stored_make_keys, stored_free_keys);
}
