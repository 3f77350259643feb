// What the CUDA runtime cannot do without starting a GPU, and so is asked of the driver itself.
#ifndef SBL_CUDA_DRIVER_CUH
#define SBL_CUDA_DRIVER_CUH

namespace sbl::cuda {

constexpr int max_gpu_count = 64;

// Once, after the runtime has found a driver and before any CurrentGpu.
bool load_driver();

} // namespace sbl::cuda

#endif
