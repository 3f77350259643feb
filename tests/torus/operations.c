/* Every operation of sable/torus.h on one device, against exact references, at odd batch sizes and
 * between guard zones. The second argument is a group's name, or a pattern for the tests' names. */
#include "operations.h"

#include <string.h>

#include "base/size.h"
#include "support/check.h"

static const struct {
  const char *name;
  int (*run)(void);
} groups[] = {
    {"levelled", run_levelled_tests},
    {"expand", run_expand_tests},
    {"fft", run_fft_tests},
    {"multiply", run_multiply_tests},
    {"keyswitch", run_keyswitch_tests},
    {"packing", run_packing_tests},
    {"steps", run_steps_tests},
    {"bootstrap", run_bootstrap_tests},
    {"selector", run_selector_tests},
};

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  for (size_t i = 0; argc > 2 && i < SBL_COUNT_OF(groups); i++)
    if (strcmp(argv[2], groups[i].name) == 0) {
      cmocka_set_test_filter("*");
      return groups[i].run() != 0;
    }
  int failure_count = 0;
  for (size_t i = 0; i < SBL_COUNT_OF(groups); i++) {
    sable_stream_set_budget(test_stream, 0);
    failure_count += groups[i].run();
  }
  return failure_count != 0;
}
