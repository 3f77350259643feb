// Switches contexts. cudaSetDevice would not do: it starts the GPU that it names, and a thread
// with no context reports GPU 0, so going back there would start that one in every process.
#include "cuda/driver.cuh"

#include <atomic>
#include <cuda.h>
#include <dlfcn.h>

#include "cuda/runtime.cuh"

namespace sbl::cuda {
namespace {

decltype(&cuCtxGetCurrent) get_context;
decltype(&cuCtxSetCurrent) set_context;
decltype(&cuDeviceGet) get_device;
decltype(&cuDevicePrimaryCtxRetain) retain_primary_context;

// By ordinal. They are never released, so it does no harm if two threads retain one at once.
std::atomic<CUcontext> primary_contexts[max_gpu_count];

template <class Function> bool find(void *library, Function *&function, const char *name) {
  function = reinterpret_cast<Function *>(dlsym(library, name));
  return function != nullptr;
}

CUresult primary_context(CUcontext *context, int ordinal) {
  *context = primary_contexts[ordinal];
  if (*context)
    return CUDA_SUCCESS;
  CUdevice device;
  CUresult result = get_device(&device, ordinal);
  if (result == CUDA_SUCCESS)
    result = retain_primary_context(context, device);
  if (result == CUDA_SUCCESS)
    primary_contexts[ordinal] = *context;
  return result;
}

} // namespace

bool load_driver() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return library && find(library, get_context, "cuCtxGetCurrent") &&
         find(library, set_context, "cuCtxSetCurrent") &&
         find(library, get_device, "cuDeviceGet") &&
         find(library, retain_primary_context, "cuDevicePrimaryCtxRetain");
}

CurrentGpu::CurrentGpu(const Gpu &gpu) {
  CUcontext ours = nullptr;
  CUcontext callers = nullptr;
  CUresult result = primary_context(&ours, gpu.ordinal);
  if (result == CUDA_SUCCESS)
    result = get_context(&callers);
  if (result == CUDA_SUCCESS && callers != ours) {
    result = set_context(ours);
    switched_ = result == CUDA_SUCCESS;
  }
  callers_ = callers;
  error_ = static_cast<cudaError_t>(result); // the two number their errors alike
}

CurrentGpu::~CurrentGpu() {
  if (switched_)
    set_context(static_cast<CUcontext>(callers_));
}

} // namespace sbl::cuda
