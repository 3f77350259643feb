/* CSV through to the words of its rows. The first byte picks the options. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "fuzz.h"
#include "table/csv/table.h"

enum {
  DECIMAL_COMMA = 1,
  RAGGED = 2,
  KEEP_EMPTY = 4,
  SKIP_TITLE = 8,
  DECLARED = 16,
  CHOSEN = 32,
  ONLY_NUMBERS = 64,
  NA_IS_NULL = 128
};

static sable_schema *declared;

static void set_up(void) {
  static const struct {
    uint8_t choices;
    const char *text;
  } files[] = {{0, "a,b,c\n1,-2.50,x\n007,1e3,\"y,\"\"\r\nz\"\n,,\n"},
               {DECIMAL_COMMA, "\xef\xbb\xbfsep=;\r\na;b\r\n1.234,5;\u22123\r\n1\u00a0000; é \r\n"},
               {RAGGED | KEEP_EMPTY, "a\tb\t\n1\n\n2\t3\t4\t5\n"},
               {SKIP_TITLE | NA_IS_NULL, "A \"title\n\na|2024\rNA|1,234.5\r"},
               {DECLARED | CHOSEN, "c,b,a\nx,1.5,one\ny,,two\n"},
               {DECLARED, "a,b,c\nred,-3,\" x \"\nred,4,y\n"},
               {ONLY_NUMBERS, "a,b\n1,$5\n#DIV/0!,(5%)\n"},
               {0, "a,b\n1,2\nTotal:,2\n"},
               {0, "a,b\nx,2\n,\nnote,\n"},
               {0, "title\na;b\na;b\n"}};
  for (size_t i = 0; i < SBL_COUNT_OF(files); i++)
    add_seed(files[i].choices, files[i].text, strlen(files[i].text));
  assert_ok(sable_schema_create(&declared));
  assert_ok(sable_schema_add(declared, "a", "category"));
  assert_ok(sable_schema_add(declared, "b", "i8.1"));
}

static void hear(void *context, const char *message) {
  (void)context;
  REQUIRE(sbl_text_printable(sbl_text_of(message)));
}

static void check_row(const sable_schema *schema, const uint64_t *words) {
  for (size_t i = 0; i < schema->column_count; i++)
    for (size_t part = 0; part < sbl_part_count(&schema->columns[i]); part++) {
      const sbl_number_type type = sbl_part_type(&schema->columns[i], part);
      REQUIRE(sbl_number_fits(type, sbl_cell_value(type, *words++)));
    }
}

/* What the first pass has taken, the second must read, unless a category fills up. */
static void read_rows(sbl_csv_table *csv) {
  static sbl_entries category;
  static sbl_entries *entries[SABLE_MAX_COLUMNS];
  for (size_t i = 0; i < csv->schema->column_count; i++)
    entries[i] = &category;
  category.count = 0;
  csv->entries = entries;
  uint64_t *words = sbl_alloc(sbl_schema_part_count(csv->schema), sizeof *words);
  uint64_t rows = 0;
  for (bool found = true; accepted(sbl_csv_table_next(csv, &found, words, 1)) && found; rows++)
    check_row(csv->schema, words);
  REQUIRE(rows == csv->progress.total || category.count == SABLE_MAX_CATEGORIES);
  sbl_free(words);
}

static void run(const uint8_t *bytes, size_t size) {
  const uint8_t choices = bytes[0];
  const sable_csv_options options = {
      sizeof options,
      .columns = (const char *[]){"b", "a"},
      .column_count = choices & CHOSEN ? 2 : 0,
      .types = choices & DECLARED ? declared : NULL,
      .decimal_mark = choices & DECIMAL_COMMA ? ',' : '\0',
      .ragged = choices & RAGGED ? SABLE_RAGGED_BOTH : SABLE_RAGGED_REFUSE,
      .empty_rows = choices & KEEP_EMPTY ? SABLE_EMPTY_ROWS_KEEP : SABLE_EMPTY_ROWS_DEFAULT,
      .skip_lines = choices & SKIP_TITLE ? 1 : 0,
      .nulls = (const char *[]){"NA"},
      .null_count = choices & NA_IS_NULL ? 1 : 0,
      .note = hear};
  const bool only_numbers = (choices & (ONLY_NUMBERS | DECLARED)) == ONLY_NUMBERS;
  const sbl_csv_needs needs = {.tight_types = only_numbers, .only_numbers = only_numbers};
  sbl_csv_table csv;
  if (accepted(sbl_csv_table_open(&csv, as_file(bytes + 1, size - 1), &options, needs)))
    read_rows(&csv);
  else
    hear(NULL, sable_last_error());
  sbl_csv_table_close(&csv);
}

const fuzz_target fuzz_csv = {"csv", set_up, run, LLVMFuzzerMutate};
