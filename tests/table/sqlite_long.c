/* Many random queries against SQLite, deeper and on more rows. */
#include "support/check.h"
#include "table/sqlite_trial.h"

static void simulated_queries_agree(void **state) {
  (void)state;
  if (!test_on_cpu())
    skip();
  sqlite_trial_run(&(sqlite_trial){.is_simulated = true,
                                   .table_count = 400,
                                   .queries_per_table = 20,
                                   .max_rows = 160,
                                   .max_bits = 64,
                                   .max_depth = 3,
                                   .feature_minimum = 100});
}

static void encrypted_queries_agree(void **state) {
  (void)state;
  sqlite_trial_run(&(sqlite_trial){.table_count = 16,
                                   .queries_per_table = 12,
                                   .max_rows = 8,
                                   .max_bits = 16,
                                   .max_depth = 2,
                                   .feature_minimum = 1});
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(simulated_queries_agree),
                                     cmocka_unit_test(encrypted_queries_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
