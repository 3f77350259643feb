/* A build without zlib, zstd and libb2 has the calls, and says what it lacks. */
#include "sable/seal.h"
#include "support/check.h"

static void loading_names_the_missing_libraries(void **state) {
  (void)state;
  const uint8_t object[17] = {0x5e, 0xa1, 16, 4, 1, [8] = sizeof object};
  sable_seal_context *context = NULL;
  assert_refused(sable_seal_context_load(&context, NULL, object, sizeof object, NULL),
                 SABLE_ERROR_UNSUPPORTED, "zlib, zstd and libb2");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(loading_names_the_missing_libraries)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
