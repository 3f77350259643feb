#include "placement.h"

#include <stdio.h>
#include <string.h>

#include "sable/device.h"

enum { MAX_GPUS = 64 };

const char *placement_device(const char *asked, int local_rank) {
  if (asked && strcmp(asked, "auto") != 0 && strcmp(asked, "cuda") != 0)
    return asked;
  /* By name, since listing all devices would start OpenCL. A GPU that is too old leaves a gap. */
  sable_device *gpus[MAX_GPUS];
  int count = 0;
  for (int ordinal = 0; ordinal < MAX_GPUS; ordinal++) {
    char name[16];
    (void)snprintf(name, sizeof name, "cuda:%d", ordinal);
    count += sable_device_find(&gpus[count], name) == SABLE_OK;
  }
  return count > 0 ? sable_device_name(gpus[local_rank % count]) : asked;
}
