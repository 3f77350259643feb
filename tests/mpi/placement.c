/* Which GPU a rank gets. The two calls of the library are played here, so that there are several.
 */
#include "mpi/placement.h"

/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <cmocka.h>
/* clang-format on */

#include "sable/device.h"

struct sable_device {
  const char *name;
};

static sable_device gpus[] = {{"cuda:0"}, {"cuda:2"}, {"cuda:3"}};
static size_t gpu_count;

sable_status sable_device_find(sable_device **device, const char *name) {
  *device = NULL;
  for (size_t i = 0; i < gpu_count; i++)
    if (strcmp(gpus[i].name, name) == 0)
      *device = &gpus[i];
  return *device ? SABLE_OK : SABLE_ERROR_NO_DEVICE;
}

const char *sable_device_name(const sable_device *device) {
  return device->name;
}

static void ranks_take_the_gpus_in_turn(void **state) {
  (void)state;
  gpu_count = 3;
  assert_string_equal(placement_device(NULL, 0), "cuda:0");
  assert_string_equal(placement_device("auto", 1), "cuda:2");
  assert_string_equal(placement_device("cuda", 2), "cuda:3");
  assert_string_equal(placement_device(NULL, 3), "cuda:0");
}

static void a_named_device_is_never_replaced(void **state) {
  (void)state;
  gpu_count = 3;
  assert_string_equal(placement_device("cpu", 1), "cpu");
  assert_string_equal(placement_device("cuda:0", 1), "cuda:0");
  gpu_count = 0;
  assert_string_equal(placement_device("cuda", 1), "cuda");
  assert_null(placement_device(NULL, 1));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_take_the_gpus_in_turn),
                                     cmocka_unit_test(a_named_device_is_never_replaced)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
