/* Stands in for the CUDA back end in a build without it. */
#include "base/status.h"
#include "device/cuda_memory.h"

sable_status sbl_cuda_devices(sable_device **devices, size_t *count) {
  *devices = NULL;
  *count = 0;
  return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "this build of Sable has no CUDA back end; install the "
                                         "CUDA toolkit and build it again");
}

sable_device *sbl_cuda_holder(const void *address) {
  (void)address;
  return NULL;
}
