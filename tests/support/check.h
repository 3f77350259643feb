/* What every test program uses: cmocka, checks on statuses, a device, seeded numbers, files. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sable/device.h"

enum { TEST_SKIPPED = 77 };

#define assert_ok(call) check_status((call), SABLE_OK, "", __FILE__, __LINE__)

/* The call fails with this status, and its message holds these words. */
#define assert_refused(call, status, words) check_status((call), status, words, __FILE__, __LINE__)

void check_status(sable_status actual, sable_status expected, const char *words, const char *file,
                  int line);

/* A stream on the device that the first argument names ("cpu" without one), freed at exit.
 * If the device is missing, the program ends as skipped. A second argument picks tests by a
 * pattern such as "*keyswitch*". */
extern sable_stream *test_stream;
void test_open_stream(int argc, char **argv);

/* Whether that stream is on the CPU back end, where tests take smaller batches. */
bool test_on_cpu(void);

/* The same numbers in every run. */
uint64_t test_random(void);
void test_random_fill(void *bytes, size_t size);

/* The path of `name` in a folder that is removed at exit. The last eight results stay valid. */
const char *test_path(const char *name);

/* Writes a file in that folder, and gives its path. */
const char *test_write_file(const char *name, const void *bytes, size_t size);

/* The path of `name` under SABLE_TEST_DATA. Without that folder, the program ends as skipped. */
const char *test_data_path(const char *name);

#endif
