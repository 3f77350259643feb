/* Random queries against SQLite. */
#include "support/check.h"
#include "table/sqlite_trial.h"

static void simulated_queries_agree(void **state) {
  (void)state;
  if (!test_on_cpu())
    skip();
  sqlite_trial_run(&(sqlite_trial){.is_simulated = true,
                                   .table_count = 50,
                                   .queries_per_table = 20,
                                   .max_rows = 40,
                                   .max_bits = 64,
                                   .max_depth = 2,
                                   .feature_minimum = 10});
}

static void encrypted_queries_agree(void **state) {
  (void)state;
  sqlite_trial_run(&(sqlite_trial){
      .table_count = 3, .queries_per_table = 4, .max_rows = 4, .max_bits = 6, .max_depth = 1});
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(simulated_queries_agree),
                                     cmocka_unit_test(encrypted_queries_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
