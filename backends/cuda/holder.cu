// Finds the GPU of an address. None is made current, which would start it for nothing.
#include "cuda/runtime.cuh"
#include "device/cuda_memory.h"

sable_device *sbl_cuda_holder(const void *address) {
  sable_device *devices = nullptr;
  size_t count = 0;
  cudaPointerAttributes attributes = {};
  if (sbl_cuda_devices(&devices, &count) != SABLE_OK ||
      sbl::cuda::check(cudaPointerGetAttributes(&attributes, address)) != SABLE_OK ||
      (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged))
    return nullptr;
  for (sable_device *device = devices; device < devices + count; device++)
    if (sbl::cuda::gpu_of(device).ordinal == attributes.device)
      return device;
  return nullptr;
}
