#include "table/stored.h"

#include <stdlib.h>

#include "base/memory.h"
#include "sable/tfhe.h"
#include "table/executor.h"

sable_secret_key *stored_secret;
sable_public_key *stored_public;
sable_secret_key *stored_stranger;

int stored_make_keys(void **state) {
  (void)state;
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_tfhe_params_named(&params, "insecure-test"));
  assert_ok(sable_tfhe_secret_key_generate(&stored_secret, &params));
  assert_ok(sable_tfhe_public_key_generate(&stored_public, stored_secret));
  assert_ok(sable_tfhe_secret_key_generate(&stored_stranger, &params));
  return 0;
}

int stored_free_keys(void **state) {
  (void)state;
  sable_secret_key_free(stored_secret);
  sable_public_key_free(stored_public);
  sable_secret_key_free(stored_stranger);
  return 0;
}

const char *stored_write(const char *name, const sable_schema *schema, const void *const *columns,
                         size_t row_count) {
  const char *path = test_path(name);
  sable_table_writer *writer = NULL;
  assert_ok(sable_table_writer_open(&writer, path, stored_secret, schema));
  assert_ok(sable_table_writer_add(writer, columns, NULL, row_count));
  assert_ok(sable_table_writer_commit(writer));
  sable_table_writer_free(writer);
  return path;
}

sable_table *stored_open(const char *path) {
  sable_table *table = NULL;
  assert_ok(sable_table_open(&table, &path, 1));
  return table;
}

static void decrypt_group(uint64_t *words, const sbl_span *span, size_t column, size_t part) {
  const sbl_plan_output output = {.type =
                                      sbl_part_type(&span->file->schema->columns[column], part)};
  sbl_client client = {.key = &stored_secret->common};
  sbl_decrypted *values = calloc(span->count + 1, sizeof *values);
  sbl_sealed sealed = {0};
  assert_ok(sbl_span_read(&sealed, span, column, part, SIZE_MAX));
  assert_ok(sbl_tfhe_executor.decrypt(&client, values, &output, &sealed, 0, span->count));
  for (size_t i = 0; i < span->count; i++)
    words[i] = values[i].exact.words[0];
  sbl_free(sealed.bytes);
  free(values);
}

uint64_t *stored_part(const sable_table *table, size_t column, size_t part) {
  uint64_t *words = calloc(table->row_count + 1, sizeof *words);
  for (uint64_t row = 0; row < table->row_count;) {
    const sbl_span span = sbl_table_span(table, row, SIZE_MAX);
    for (size_t i = 0; i < span.count; i++)
      words[row + i] = 1;
    if (sbl_span_has_part(&span, column, part))
      decrypt_group(words + row, &span, column, part);
    row += span.count;
  }
  return words;
}

void assert_stored_texts(const sable_table *table, size_t column, const char *const *texts) {
  const sbl_column *type = &table->schema->columns[column];
  const size_t presence = sbl_value_part_count(type);
  uint64_t *parts[SBL_MAX_PARTS] = {0};
  sbl_entries *entries = NULL;
  for (size_t part = 0; part <= presence; part++)
    parts[part] = stored_part(table, column, part);
  if (type->kind == SBL_COLUMN_CATEGORY)
    assert_ok(sbl_dictionary_decrypt(&entries, sbl_table_dictionary(table, column),
                                     &stored_secret->common));
  for (size_t row = 0; row < table->row_count; row++) {
    char text[SABLE_MAX_TEXT_SIZE + 1];
    uint64_t words[SBL_MAX_PARTS] = {0};
    for (size_t part = 0; part <= presence; part++)
      words[part] = parts[part][row];
    assert_int_equal(words[presence], texts[row] != NULL);
    sbl_text_from_words(text, type->text_size, words, 1);
    if (texts[row])
      assert_string_equal(entries ? entries->texts[*words] : text, texts[row]);
    else
      assert_memory_equal(words, (uint64_t[SBL_MAX_PARTS]){0}, sizeof words);
  }
  for (size_t part = 0; part <= presence; part++)
    free(parts[part]);
  sbl_secret_free(entries);
}
