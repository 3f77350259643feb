// Lists the GPUs, once, when one is first asked for.
#include <cstdio>

#include "cuda/cipher/kernels.cuh"
#include "cuda/driver.cuh"
#include "cuda/encoders/kernels.cuh"
#include "cuda/ring/kernels.cuh"
#include "cuda/runtime.cuh"
#include "cuda/torus/kernels.cuh"

namespace sbl::cuda {
namespace {

constexpr int oldest_major_version = 8;
constexpr size_t largest_default_budget = size_t{8} << 30;

class Inventory {
public:
  Inventory() {
    int installed = 0;
    const cudaError_t error = cudaGetDeviceCount(&installed);
    if (error == cudaErrorInsufficientDriver)
      why_none = "the NVIDIA driver is missing, or older than this build's CUDA";
    else if (error != cudaSuccess)
      why_none = cudaGetErrorString(error);
    else if (!load_driver())
      why_none = "the NVIDIA driver's libcuda.so.1 cannot be loaded";
    else
      for (int ordinal = 0; ordinal < installed && ordinal < max_gpu_count; ordinal++)
        add_if_usable(ordinal);
  }

  sable_device devices[max_gpu_count] = {};
  size_t count = 0;
  const char *why_none = "Sable needs compute capability 8.0 or later";

private:
  void add_if_usable(int ordinal) {
    cudaDeviceProp properties;
    if (cudaGetDeviceProperties(&properties, ordinal) != cudaSuccess ||
        properties.major < oldest_major_version)
      return;
    gpus_[count] = {ordinal,
                    properties.major,
                    properties.multiProcessorCount,
                    properties.sharedMemPerBlockOptin,
                    nullptr,
                    false};
    sable_device &device = devices[count];
    device.kind = SABLE_DEVICE_CUDA;
    device.is_gpu = true;
    std::snprintf(device.name, sizeof device.name, "cuda:%d", ordinal);
    std::snprintf(device.model, sizeof device.model, "%.127s", properties.name);
    device.default_budget = sbl_size_min(properties.totalGlobalMem / 4, largest_default_budget);
    device.runtime = &runtime;
    device.torus = &torus_kernels;
    device.ring = &ring::kernels;
    device.cipher = &cipher::kernels;
    device.encoders = &encoders::kernels;
    device.state = &gpus_[count++];
  }

  Gpu gpus_[max_gpu_count] = {};
};

} // namespace
} // namespace sbl::cuda

sable_status sbl_cuda_devices(sable_device **devices, size_t *count) {
  static sbl::cuda::Inventory inventory;
  *devices = inventory.devices;
  *count = inventory.count;
  if (inventory.count == 0)
    return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "no CUDA GPU can be used (%s); use the device cpu",
                    inventory.why_none);
  return SABLE_OK;
}
