/* Tables from whole columns in memory. */
#include <string.h>
#include <unistd.h>

#include "table/stored.h"

#define SIGNED(name, ...)                                                                          \
  { name, SABLE_CELLS_INT64, (const int64_t[]){__VA_ARGS__}, NULL }
#define UNSIGNED(name, ...)                                                                        \
  { name, SABLE_CELLS_UINT64, (const uint64_t[]){__VA_ARGS__}, NULL }
#define DECIMALS(name, ...)                                                                        \
  { name, SABLE_CELLS_DECIMAL, (const char *[]){__VA_ARGS__}, NULL }
#define TEXTS(name, ...)                                                                           \
  { name, SABLE_CELLS_TEXT, (const char *[]){__VA_ARGS__}, NULL }

static sable_status encrypt_two_rows(const char *path, const sable_clear_column *columns,
                                     size_t count, const char *types) {
  sable_schema *schema = types ? schema_of(types) : NULL;
  const sable_columns_options options = {.struct_size = sizeof options, .types = schema};
  const sable_status status =
      sable_table_encrypt_columns(path, stored_secret, columns, count, 2, &options);
  sable_schema_free(schema);
  return status;
}

static bool compare_csv(void *wanted, const sable_answer *part) {
  assert_string_equal(sable_answer_csv(part), wanted);
  return true;
}

static void assert_table(const char *path, const char *const *types, char *csv) {
  sable_table *table = stored_open(path);
  const sable_schema *schema = sable_table_schema(table);
  for (size_t i = 0; i < sable_schema_column_count(schema); i++) {
    sable_column_info info = {.struct_size = sizeof info};
    assert_ok(sable_schema_describe_column(&info, schema, i));
    assert_string_equal(info.type, types[i]);
  }
  assert_ok(sable_table_decrypt_parts(stored_secret, table, NULL, compare_csv, csv));
  sable_table_free(table);
}

static void types_are_inferred_with_either_key(void **state) {
  (void)state;
  const sable_clear_column columns[] = {
      SIGNED("a", INT64_MIN, 1),
      UNSIGNED("b", UINT64_MAX, 0),
      DECIMALS("c", "-1.5", "2e-3"),
      TEXTS("d", "007", NULL),
      {"e", SABLE_CELLS_INT64, (const int64_t[]){INT64_MAX, 1}, (const bool[]){true, false}}};
  const char *const types[] = {"i64", "u64", "i16.3", "text4?", "u1?"};
  char csv[] = "a,b,c,d,e\n-9223372036854775808,18446744073709551615,-1.500,007,\n1,0,0.002,,1\n";
  const char *path = test_path("inferred.sable");
  assert_ok(encrypt_two_rows(path, columns, SBL_COUNT_OF(columns), NULL));
  assert_table(path, types, csv);
  assert_ok(sable_table_encrypt_columns_public(path, stored_public, columns, SBL_COUNT_OF(columns),
                                               2, NULL));
  assert_table(path, types, csv);
}

static void declared_types_scale_the_values(void **state) {
  (void)state;
  const sable_clear_column columns[] = {SIGNED("a", 3, 655), DECIMALS("b", "7.0", NULL),
                                        TEXTS("c", "x", "y"), DECIMALS("d", NULL, NULL)};
  char csv[] = "a,b,c,d\n3.00,7,x,\n655.00,,y,\n";
  const char *path = test_path("declared.sable");
  assert_ok(encrypt_two_rows(path, columns, 4, "A=u16.2 b=u3 c=category d=text"));
  assert_table(path, (const char *[]){"u16.2", "u3?", "category", "text4?"}, csv);
}

static void a_cell_that_does_not_fit_is_named(void **state) {
  (void)state;
  const struct {
    sable_clear_column column;
    const char *types;
    const char *message;
  } cases[] = {
      {SIGNED("a", 0, -1), "a=u8", "column 'a', index 1: '-1' is outside u8"},
      {UNSIGNED("a", UINT64_MAX, 0), "a=i64", "'18446744073709551615' is outside i64"},
      {DECIMALS("a", "1", "0.125"), "a=u16.2", "index 1: '0.125' has more decimals"},
      {DECIMALS("a", "1", "inf"), NULL, "'inf' is not a finite number"},
      {DECIMALS("a", "1", ""), "a=u8", "'' is not a finite number"},
      {DECIMALS("a", "1e10", "1e-10"), NULL, "past 64 bits"},
      {DECIMALS("a", "0", "1e-39"), NULL, "more than 38 decimals"},
      {TEXTS("a", "007", "8"), "a=u8", "'007' is text"},
      {SIGNED("a", 7, 8), "a=text", "'7' is a number"},
      {TEXTS("a", "", "three"), "a=text4", "has 5 bytes"},
      {TEXTS("a", "", "\xff"), NULL, "not UTF-8"},
  };
  const char *path = test_path("refused.sable");
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(encrypt_two_rows(path, &cases[i].column, 1, cases[i].types), SABLE_ERROR_DATA,
                   cases[i].message);
  const sable_clear_column twins[] = {SIGNED("a", 0, 1), SIGNED("A", 0, 1)};
  assert_refused(encrypt_two_rows(path, twins, 2, NULL), SABLE_ERROR_ARGUMENT, "'A'");
  assert_refused(encrypt_two_rows(path, twins, 1, "b=u8"), SABLE_ERROR_ARGUMENT, "'b' has a type");
  assert_refused(encrypt_two_rows(path, twins, 0, NULL), SABLE_ERROR_ARGUMENT, "column");
  assert_refused(encrypt_two_rows(path, &(sable_clear_column){.name = "a"}, 1, NULL),
                 SABLE_ERROR_ARGUMENT, "their form");
  assert_int_not_equal(access(path, F_OK), 0);
}

static bool stop_at_once(void *rows_done, uint64_t done, uint64_t total) {
  assert_true(done < total);
  *(uint64_t *)rows_done = done;
  return false;
}

static void progress_can_stop_it(void **state) {
  (void)state;
  static const int64_t zeros[3 * 4096];
  const sable_clear_column column = {"a", SABLE_CELLS_INT64, zeros, NULL};
  uint64_t done = UINT64_MAX;
  const sable_columns_options options = {sizeof options, NULL, stop_at_once, &done};
  const char *path = test_path("stopped.sable");
  assert_refused(
      sable_table_encrypt_columns(path, stored_secret, &column, 1, SBL_COUNT_OF(zeros), &options),
      SABLE_ERROR_CANCELLED, "nothing was written");
  assert_true(done <= 4096);
  assert_int_not_equal(access(path, F_OK), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(types_are_inferred_with_either_key),
                                     cmocka_unit_test(declared_types_scale_the_values),
                                     cmocka_unit_test(a_cell_that_does_not_fit_is_named),
                                     cmocka_unit_test(progress_can_stop_it)};
  return cmocka_run_group_tests(tests, stored_make_keys, stored_free_keys);
}
