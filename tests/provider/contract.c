/* Runs every test of the provider with the threshold at 0, and then at its default.
 * Usage: provider_contract DEVICE [PATTERN], from its place in the build folder. */
#include "contract.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

static int set_up(void **state) {
  (void)state;
  test_random_fill(fixture.key, sizeof fixture.key);
  test_random_fill(fixture.iv, sizeof fixture.iv);
  test_random_fill(fixture.text, sizeof fixture.text);
  ERR_clear_error();
  return !succeeded(
      load_provider("device = %s\n%s", fixture.device, fixture.forced ? "threshold = 0\n" : ""));
}

static int tear_down(void **state) {
  (void)state;
  unload_provider();
  return 0;
}

#define LIST_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down),

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {ALL_TESTS(LIST_TEST)};
  test_open_stream(argc, argv);
  fixture.device = argc > 1 ? argv[1] : "cpu";
  char *program = realpath(argv[0], NULL);
  if (!program)
    return EXIT_FAILURE;
  (void)snprintf(fixture.module_folder, sizeof fixture.module_folder, "%s/../../lib/ossl-modules",
                 dirname(program));
  free(program);

  fixture.reference = OSSL_LIB_CTX_new();
  OSSL_PROVIDER *standard = OSSL_PROVIDER_load(fixture.reference, "default");
  OSSL_PROVIDER *legacy = OSSL_PROVIDER_load(fixture.reference, "legacy");
  if (!succeeded(standard && legacy))
    return EXIT_FAILURE;
  fixture.forced = true;
  int failures = cmocka_run_group_tests_name("threshold 0", tests, NULL, NULL);
  fixture.forced = false;
  failures += cmocka_run_group_tests_name("default threshold", tests, NULL, NULL);
  OSSL_PROVIDER_unload(legacy);
  OSSL_PROVIDER_unload(standard);
  OSSL_LIB_CTX_free(fixture.reference);
  return failures != 0;
}
