/* The named sets of up to 4 bits. large_sets.c has the others. */
#include "set_check.h"

static void check_named(void **name) {
  const sable_tfhe_params params = affordable_params(*name);
  check_whole_set(&params, test_on_cpu() ? 16 : 2048, test_on_cpu() ? 400 : 4096);
}

#define NAMED_SET(set)                                                                             \
  { .name = (set), .test_func = check_named, .initial_state = (set) }

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      NAMED_SET("insecure-test"), NAMED_SET("boolean"),      NAMED_SET("2bit-classic"),
      NAMED_SET("2bit"),          NAMED_SET("4bit-classic"), NAMED_SET("4bit-group3"),
      NAMED_SET("default"),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
