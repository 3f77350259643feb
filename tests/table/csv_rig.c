#include "table/csv_rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "table/types/big.h"

enum { MAX_COLUMNS = 8, STRIDE = 3 };

char *spelled_table;

static void spell_cell(FILE *out, const sbl_column *column, const uint64_t *words,
                       const sbl_entries *entries) {
  char text[SABLE_MAX_TEXT_SIZE + 1];
  const size_t value_parts = sbl_value_part_count(column);
  for (size_t part = 0; part < sbl_part_count(column); part++) {
    const sbl_number_type type = sbl_part_type(column, part);
    assert_true(sbl_number_fits(type, sbl_cell_value(type, words[part * STRIDE])));
  }
  if (column->is_nullable && !words[value_parts * STRIDE]) {
    for (size_t part = 0; part < value_parts; part++)
      assert_int_equal(words[part * STRIDE], 0);
    (void)fputs("NULL", out);
  } else if (column->kind == SBL_COLUMN_NUMBER) {
    sbl_big_format(text, sbl_big_of(sbl_cell_value(column->type, *words)), column->type.scale);
    (void)fputs(text, out);
  } else if (column->kind == SBL_COLUMN_TEXT) {
    sbl_text_from_words(text, column->text_size, words, STRIDE);
    (void)fprintf(out, "<%s>", text);
  } else {
    (void)fprintf(out, "%" PRIu64 "<%s>", *words, entries->texts[*words]);
  }
}

static sable_status spell_table(FILE *out, sbl_csv_table *csv) {
  const sable_schema *schema = csv->schema;
  assert_true(schema->column_count <= MAX_COLUMNS);
  for (size_t i = 0; i < schema->column_count; i++)
    (void)fprintf(out, "%s%s=%s", i ? " " : "", schema->columns[i].name,
                  schema->columns[i].type_text);
  static uint64_t words[MAX_COLUMNS * SBL_MAX_PARTS * STRIDE];
  for (uint64_t rows = 0;; rows++) {
    bool found = false;
    memset(words, 0xa5, sbl_schema_part_count(schema) * STRIDE * sizeof *words);
    SBL_TRY(sbl_csv_table_next(csv, &found, words, STRIDE));
    if (!found) {
      assert_int_equal(csv->progress.total, sbl_csv_can_rewind(csv->csv) ? rows : 0);
      return SABLE_OK;
    }
    for (size_t i = 0, part = 0; i < schema->column_count; i++) {
      (void)fputc(i ? ' ' : '|', out);
      spell_cell(out, &schema->columns[i], words + part * STRIDE, csv->entries[i]);
      part += sbl_part_count(&schema->columns[i]);
    }
  }
}

static const char *pipe_to_standard_input(const char *bytes, size_t size) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  assert_int_equal(write(ends[1], bytes, size), size);
  assert_int_equal(close(ends[1]), 0);
  assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
  assert_int_equal(close(ends[0]), 0);
  return "-";
}

sable_status read_csv_bytes(const char *bytes, size_t size, reading how) {
  static sbl_entries dictionaries[MAX_COLUMNS];
  sbl_entries *entries[MAX_COLUMNS];
  for (size_t i = 0; i < MAX_COLUMNS; i++) {
    entries[i] = &dictionaries[i];
    entries[i]->count = 0;
  }
  sable_schema *types = how.types ? schema_of(how.types) : NULL;
  how.options.types = types;
  const char *path = how.through_pipe ? pipe_to_standard_input(bytes, size)
                                      : test_write_file("t.csv", bytes, size);
  free(spelled_table);
  size_t spelled_size = 0;
  FILE *out = open_memstream(&spelled_table, &spelled_size);
  sbl_csv_table csv;
  sable_status status = sbl_csv_table_open(&csv, path, &how.options, how.needs);
  csv.entries = entries;
  if (status == SABLE_OK)
    status = spell_table(out, &csv);
  assert_int_equal(fclose(out), 0);
  sbl_csv_table_close(&csv);
  sable_schema_free(types);
  return status;
}

const char *repeated(const char *start, const char *middle, size_t count, const char *end) {
  static char *text;
  free(text);
  text = malloc(strlen(start) + count * strlen(middle) + strlen(end) + 1);
  char *at = stpcpy(text, start);
  for (size_t i = 0; i < count; i++)
    at = stpcpy(at, middle);
  stpcpy(at, end);
  return text;
}

sable_status read_csv_text(const char *text, reading how) {
  return read_csv_bytes(text, strlen(text), how);
}
