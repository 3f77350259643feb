#include "sable/cuda_memory.h"

#include <stdint.h>

#include "base/status.h"
#include "device/cuda_memory.h"

sable_status sable_buffer_borrow_cuda(sable_buffer *buffer, void *address, size_t size) {
  SBL_REQUIRE(buffer);
  *buffer = (sable_buffer){0};
  if (size == 0)
    return SABLE_OK;
  SBL_REQUIRE(address);
  sable_device *gpu = sbl_cuda_holder(address);
  if (!gpu || size - 1 > UINTPTR_MAX - (uintptr_t)address ||
      sbl_cuda_holder((const char *)address + (size - 1)) != gpu)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the %zu bytes at %p are not in the memory of a GPU that this build of Sable "
                    "can use; 'sable devices' lists those",
                    size, address);
  *buffer = (sable_buffer){gpu, address, size};
  return SABLE_OK;
}
