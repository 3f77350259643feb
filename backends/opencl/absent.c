/* Stands in for the OpenCL back end in a build without it. */
#include "base/status.h"
#include "device/backend.h"

sable_status sbl_opencl_devices(sable_device **devices, size_t *count) {
  *devices = NULL;
  *count = 0;
  return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "this build of Sable has no OpenCL back end; install "
                                         "OpenCL's headers and build it again");
}
