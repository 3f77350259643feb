/* docs/limits.md, from both sides, in a process that has little memory. The limits on cells and on
 * nesting are tested beside their parsers. */
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/container_layout.h"
#include "base/memory.h"
#include "sable/table_keys.h"
#include "support/tfhe_fixture.h"
#include "table/csv_rig.h"

enum { MEMORY_LIMIT = 256 << 20, CLAIMED_ROWS = 1 << 20 };

static sable_table *open_table(const char *path) {
  sable_table *table = NULL;
  assert_ok(sable_table_open(&table, &path, 1));
  return table;
}

static const char *encrypt_text(const sable_secret_key *key, const char *csv) {
  const char *path = test_path("t.sable");
  assert_ok(sable_table_encrypt_csv(path, key, test_write_file("t.csv", csv, strlen(csv)), NULL));
  return path;
}

/* ---- CSV ---- */

static sable_status read_command(const char *command, uint64_t skip_lines) {
  FILE *pipe = popen(command, "r"); // NOLINT(cert-env33-c)
  char path[32];
  (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(pipe));
  sable_schema *types = schema_of("a=u8");
  const sable_csv_options options = {sizeof options, .types = types, .skip_lines = skip_lines};
  const sable_status status = sable_table_encrypt_csv(test_path("t"), keys.secret, path, &options);
  sable_schema_free(types);
  (void)pclose(pipe);
  return status;
}

static void endless_input_is_refused(void **state) {
  (void)state;
  assert_refused(read_command("yes | tr -d '\\n'", 0), SABLE_ERROR_DATA, "a cell is longer");
  assert_refused(read_command("yes , | tr -d '\\n'", 0), SABLE_ERROR_DATA, "4096 cells");
  assert_refused(read_command("echo; yes | tr -d '\\n'", 2), SABLE_ERROR_DATA,
                 "line 2: the row is longer");
  assert_refused(read_command("yes ''", 0), SABLE_ERROR_DATA, "empty rows follow");
  assert_refused(read_command("echo a; yes ''", 0), SABLE_ERROR_DATA, "line 2097154: more than");
}

static void long_rows_and_gaps_are_read(void **state) {
  (void)state;
  assert_reads(repeated("a\n", " ", SABLE_MAX_ROW_SIZE - 2, "1\n"), "a=u1|1", 0);
  assert_bad_data(repeated("a\n", " ", SABLE_MAX_ROW_SIZE - 1, "1\n"), "the row is longer", 0);
  assert_reads(repeated("title\n", "x", SABLE_MAX_ROW_SIZE - 1, "\na\n1"), "a=u1|1",
               .options.skip_lines = 2);
  assert_bad_data(repeated("title\n", "x", SABLE_MAX_ROW_SIZE, "\na\n1"), "the row is longer",
                  .options.skip_lines = 2);
  assert_reads(repeated("a\n0\n", "\n", SABLE_MAX_EMPTY_ROWS, "1"), "a=u1|0|1", 0);
}

static int wide_cell(size_t row, size_t column) {
  return (row + column) % 3 == 0;
}

static bool check_wide_part(void *context, const sable_answer *part) {
  size_t *rows = context;
  assert_in_range(sable_answer_row_count(part), 1, 64);
  for (size_t row = 0; row < sable_answer_row_count(part); row++, ++*rows)
    for (size_t i = 0; i < SABLE_MAX_COLUMNS; i++)
      assert_int_equal(*sable_answer_cell(part, row, i) - '0', wide_cell(*rows, i));
  return true;
}

/* Names that differ only at their ends are the slowest to tell apart. */
static void the_widest_table_comes_back_in_small_parts(void **state) {
  (void)state;
  enum { ROWS = 65 };
  char *csv = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&csv, &size);
  for (size_t i = 0; i < SABLE_MAX_COLUMNS; i++)
    (void)fprintf(out, "%sn%0*zu", i ? "," : "", SABLE_MAX_NAME_SIZE - 1, i);
  for (size_t row = 0; row < ROWS; row++)
    for (size_t i = 0; i < SABLE_MAX_COLUMNS; i++)
      (void)fprintf(out, "%c%d", i ? ',' : '\n', wide_cell(row, i));
  assert_int_equal(fclose(out), 0);
  sable_table *table = open_table(encrypt_text(keys.secret, csv));
  size_t rows = 0;
  assert_ok(sable_table_decrypt_parts(keys.secret, table, NULL, check_wide_part, &rows));
  assert_int_equal(rows, ROWS);
  sable_table_free(table);
  free(csv);
}

/* ---- Queries ---- */

static sable_status prepare(const sable_table *table, const char *sql) {
  sable_query *query = NULL;
  const sable_status status = sable_query_prepare(&query, table, sql, NULL);
  sable_query_free(query);
  return status;
}

static void queries_have_a_length_and_a_number_of_functions(void **state) {
  (void)state;
  sable_table_needs needs = {.struct_size = sizeof needs};
  sable_rlwe_params params = {.struct_size = sizeof params};
  sable_secret_key *key = NULL;
  assert_ok(sable_table_needs_named(&needs, SABLE_SCHEME_CKKS, "insecure-test"));
  assert_ok(sable_table_params_choose(&params, &needs));
  assert_ok(sable_rlwe_secret_key_generate(&key, &params));
  sable_table *table = open_table(encrypt_text(key, "a\n7\n"));

  const size_t room = SABLE_MAX_QUERY_SIZE - strlen("SELECT aFROM t");
  assert_ok(prepare(table, repeated("SELECT a", " ", room, "FROM t")));
  assert_refused(prepare(table, repeated("SELECT a", " ", room + 1, "FROM t")), SABLE_ERROR_QUERY,
                 "longer than 65536");
  assert_ok(prepare(table, repeated("SELECT ", "inverse(a + 1), ", 256, "a / 4.0 FROM t")));
  const char *const functions[] = {"sqrt(a), ", "1.0 / (a + 1), ", "max(a, 9), "};
  for (size_t i = 0; i < 3; i++)
    assert_refused(prepare(table, repeated("SELECT ", functions[i], 257, "a FROM t")),
                   SABLE_ERROR_QUERY, "at most 256 functions");
  sable_table_free(table);
  sable_secret_key_free(key);
}

/* ---- Files ---- */

typedef struct shape {
  size_t section_count;
  size_t section_size;
} shape;

static sable_status add_sections(sbl_writer *writer, const void *object) {
  const shape *sections = object;
  for (size_t i = 0; i < sections->section_count; i++)
    SBL_TRY(sbl_writer_add(writer, 0, NULL, sections->section_size));
  return SABLE_OK;
}

static sable_status measure(size_t *size, shape sections) {
  return sbl_file_measure(size, &(sbl_owner){0}, add_sections, &sections);
}

static void no_file_is_written_past_the_limits(void **state) {
  (void)state;
  size_t frame = 0;
  size_t size = 0;
  assert_ok(measure(&frame, (shape){1, 0}));
  assert_ok(measure(&size, (shape){1, SABLE_MAX_FILE_SIZE - frame}));
  assert_int_equal(size, SABLE_MAX_FILE_SIZE);
  assert_refused(measure(&size, (shape){1, SABLE_MAX_FILE_SIZE - frame + 1}),
                 SABLE_ERROR_UNSUPPORTED, "1 TiB");
  assert_ok(measure(&size, (shape){SABLE_MAX_FILE_SECTIONS, 0}));
  assert_refused(measure(&size, (shape){SABLE_MAX_FILE_SECTIONS + 1, 0}), SABLE_ERROR_UNSUPPORTED,
                 "16777216 sections");
}

/* Its one section is a hole, which takes no room on the disk. */
static sable_status describe_sparse(uint64_t size, uint32_t end_index) {
  struct {
    sbl_file_header header;
    uint8_t identity[SBL_CHECKSUM_SIZE];
    sbl_section_header section;
  } start = {.header.format_version = SBL_FORMAT_VERSION};
  sbl_section_header end = {.tag = SBL_END_TAG, .index = end_index};
  memcpy(start.header.magic, SBL_MAGIC, sizeof start.header.magic);
  start.section.size = size - sizeof start - sizeof end;
  assert_ok(sbl_header_checksum(start.identity, &start.header, NULL));
  assert_ok(sbl_section_checksum(end.checksum, start.identity, &end, NULL));
  const char *path = test_write_file("sparse", &start, sizeof start);
  const int file = open(path, O_WRONLY);
  assert_int_equal(pwrite(file, &end, sizeof end, (off_t)(size - sizeof end)), sizeof end);
  assert_int_equal(close(file), 0);
  return sable_file_describe(&(sable_file_info){.struct_size = sizeof(sable_file_info)}, path);
}

static void no_file_is_read_past_the_limits(void **state) {
  (void)state;
  assert_ok(describe_sparse(SABLE_MAX_FILE_SIZE, 1));
  assert_refused(sable_table_encrypt_csv(test_path("t"), keys.secret, test_path("sparse"), NULL),
                 SABLE_ERROR_DATA, "zero byte");
  assert_refused(describe_sparse(SABLE_MAX_FILE_SIZE + 1, 1), SABLE_ERROR_FORMAT, "1 TiB");
  assert_refused(sable_table_encrypt_csv(test_path("t"), keys.secret, test_path("sparse"), NULL),
                 SABLE_ERROR_DATA, "1 TiB");
  assert_refused(describe_sparse(1000, SABLE_MAX_FILE_SECTIONS), SABLE_ERROR_FORMAT, "order");
  assert_refused(describe_sparse(1000, SABLE_MAX_FILE_SECTIONS + 1), SABLE_ERROR_FORMAT,
                 "more than 16777216 sections");
}

/* Where a file has its number of rows, or of rows in a group. */
typedef struct claim {
  size_t section;
  size_t offset;
} claim;

typedef struct forgery {
  sbl_reader *original;
  const claim *claims;
  size_t claim_count;
} forgery;

static sable_status copy_sections(sbl_writer *writer, const void *object) {
  const forgery *copy = object;
  for (size_t i = 0; i < copy->original->section_count; i++) {
    const uint32_t tag = copy->original->sections[i].tag;
    uint8_t *bytes = NULL;
    size_t size = 0;
    assert_ok(sbl_reader_load(copy->original, &bytes, &size, i, tag, SIZE_MAX));
    for (size_t j = 0; j < copy->claim_count; j++)
      if (copy->claims[j].section == i)
        memcpy(bytes + copy->claims[j].offset, &(uint32_t){CLAIMED_ROWS}, sizeof(uint32_t));
    assert_ok(sbl_writer_add(writer, tag, bytes, size));
    sbl_free(bytes);
  }
  return SABLE_OK;
}

/* The copy has an identity of its own, and right checksums. */
static const char *forge(const char *name, const char *path, const claim *claims, size_t count) {
  forgery copy = {NULL, claims, count};
  assert_ok(sbl_reader_open(&copy.original, path));
  const size_t size = copy.original->file_size;
  char *bytes = malloc(size);
  assert_ok(sbl_file_encode(bytes, size, copy.original->kind, &copy.original->owner, copy_sections,
                            &copy));
  const char *written = test_write_file(name, bytes, size);
  free(bytes);
  sbl_reader_free(copy.original);
  return written;
}

static sable_status load_forged_result(sable_result **result, const sable_table *table,
                                       const char *sql) {
  assert_ok(sable_table_query(test_stream, result, keys.server, table, sql, NULL));
  assert_ok(sable_result_save(*result, test_path("r.sable")));
  sable_result_free(*result);
  const claim claims[] = {{0, sizeof(uint32_t) + strlen(sql)}, {1, sizeof(uint64_t)}};
  return sable_result_load(result, forge("forged", test_path("r.sable"), claims, 2));
}

static bool stop(void *context, const sable_answer *part) {
  (void)context, (void)part;
  return false;
}

static void claimed_rows_take_no_memory(void **state) {
  (void)state;
  const char *path = encrypt_text(keys.secret, "a,b,c,d,e,f,g,h\n1,1,1,1,1,1,1,1\n");
  const char *forged = forge("forged", path, (claim[]){{0, 0}, {9, 0}}, 2);
  sable_table *table = NULL;
  assert_refused(sable_table_open(&table, &forged, 1), SABLE_ERROR_FORMAT, "too small");

  sable_result *result = NULL;
  table = open_table(path);
  assert_refused(load_forged_result(&result, table, "SELECT * FROM t"), SABLE_ERROR_FORMAT,
                 "too small");
  assert_ok(load_forged_result(&result, table, "SELECT 1, 2, 3, 4, 5, 6, 7, 8 FROM t"));
  assert_refused(sable_result_decrypt_parts(keys.secret, result, NULL, stop, NULL),
                 SABLE_ERROR_CANCELLED, "");
  sable_result_free(result);
  sable_table_free(table);
}

static char *paths[SABLE_MAX_TABLE_FILES + 1];

static void too_many_files_are_not_opened(void **state) {
  (void)state;
  sable_table *table = NULL;
  assert_refused(sable_table_open(&table, (const char **)paths, SABLE_MAX_TABLE_FILES + 1),
                 SABLE_ERROR_ARGUMENT, "at most 16384 files");
}

static void slow_the_most_files_are_one_table(void **state) {
  (void)state;
  paths[0] = strdup(encrypt_text(keys.secret, "a\n1\n"));
  for (size_t i = 1; i < SABLE_MAX_TABLE_FILES; i++) {
    char name[16];
    (void)snprintf(name, sizeof name, "%zu", i);
    paths[i] = strdup(forge(name, paths[0], NULL, 0));
  }
  sable_table *table = NULL;
  assert_ok(sable_table_open(&table, (const char **)paths, SABLE_MAX_TABLE_FILES));
  assert_int_equal(sable_table_row_count(table), SABLE_MAX_TABLE_FILES);
  sable_table_free(table);
  for (size_t i = 0; i < SABLE_MAX_TABLE_FILES; i++)
    free(paths[i]);
}

int main(int argc, char **argv) {
  omp_set_num_threads(1); /* each has a stack */
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
  assert_int_equal(setrlimit(RLIMIT_DATA, &(struct rlimit){MEMORY_LIMIT, MEMORY_LIMIT}), 0);
#endif
  test_open_stream(argc, argv);
  if (argc <= 2)
    cmocka_set_skip_filter("slow_*");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(endless_input_is_refused),
      cmocka_unit_test(long_rows_and_gaps_are_read),
      cmocka_unit_test(the_widest_table_comes_back_in_small_parts),
      cmocka_unit_test(queries_have_a_length_and_a_number_of_functions),
      cmocka_unit_test(no_file_is_written_past_the_limits),
      cmocka_unit_test(no_file_is_read_past_the_limits),
      cmocka_unit_test(claimed_rows_take_no_memory),
      cmocka_unit_test(too_many_files_are_not_opened),
      cmocka_unit_test(slow_the_most_files_are_one_table)};
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
