// What every CUDA kernel's launcher needs: the GPU's limits, launches, scratch and errors.
#ifndef SBL_CUDA_RUNTIME_CUH
#define SBL_CUDA_RUNTIME_CUH

#include <cstdint>
#include <cuda_runtime.h>

#include "base/size.h"
#include "base/status.h"
#include "device/backend.h"

namespace sbl::cuda {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = ~0U;

struct Gpu {
  int ordinal;
  int major_version; // of the compute capability
  int multiprocessor_count;
  size_t shared_memory_limit; // of one block
  // These two are set with the first stream.
  cudaMemPool_t pool;
  bool runs_hopper_code; // the GPU is sm_90 or later, and so is this build's code for it
};

extern const sbl_runtime runtime;

inline const Gpu &gpu_of(const sable_device *device) {
  return *static_cast<const Gpu *>(device->state);
}

inline const Gpu &gpu_of(const sable_stream *stream) {
  return gpu_of(stream->device);
}

inline cudaStream_t queue_of(const sable_stream *stream) {
  return static_cast<cudaStream_t>(stream->queue);
}

sable_status check(cudaError_t error);

// Makes a GPU's primary context current for a scope, and then gives the thread back the context
// that it had, which may be none.
class CurrentGpu {
public:
  explicit CurrentGpu(const Gpu &gpu);
  ~CurrentGpu();
  CurrentGpu(const CurrentGpu &) = delete;
  CurrentGpu &operator=(const CurrentGpu &) = delete;

  // Only starting the GPU can fail, so whoever holds a stream or an event of it need not ask.
  sable_status status() const { return check(error_); }

private:
  void *callers_ = nullptr;
  bool switched_ = false;
  cudaError_t error_ = cudaSuccess;
};

struct Grid {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes = 0;
  unsigned cluster_blocks = 1; // sm_90 and later
  bool overlapping = false;    // likewise: may start before the previous kernel ends
};

// Enough blocks of `threads` for one thread an item.
inline Grid grid_for(size_t item_count, unsigned threads = 256) {
  return {static_cast<unsigned>(sbl_divide_up(item_count, threads)), threads};
}

sable_status allow_shared_memory(const Gpu &gpu, const void *kernel, size_t shared_bytes);

template <class... Parameters, class... Arguments>
sable_status launch(sable_stream *stream, void (*kernel)(Parameters...), const Grid &grid,
                    const Arguments &...arguments) {
  const CurrentGpu current(gpu_of(stream));
  SBL_TRY(allow_shared_memory(gpu_of(stream), reinterpret_cast<const void *>(kernel),
                              grid.shared_bytes));
  cudaLaunchAttribute attributes[2] = {};
  cudaLaunchConfig_t config = {grid.blocks,      grid.threads, grid.shared_bytes,
                               queue_of(stream), attributes,   0};
  if (grid.cluster_blocks > 1) {
    attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
    attributes[config.numAttrs++].val.clusterDim = {grid.cluster_blocks, 1, 1};
  }
  if (grid.overlapping) {
    attributes[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
  }
  return check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

// Pooled device memory for the work that is queued within a scope.
template <class Item> class Scratch {
public:
  explicit Scratch(sable_stream *stream) : stream_(stream) {}
  ~Scratch() { sable_buffer_free(stream_, &buffer_); }
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  sable_status allocate(size_t count) {
    return sable_buffer_alloc(stream_, &buffer_, sbl_size_multiply(count, sizeof(Item)));
  }
  Item *get() const { return static_cast<Item *>(buffer_.address); }
  sable_buffer buffer() const { return buffer_; }

private:
  sable_stream *stream_;
  sable_buffer buffer_ = {};
};

// How many of `count` items fit the stream's budget at once: at least one, and if it is not all
// of them, a multiple of `multiple` where that is possible.
inline size_t chunk_size(const sable_stream *stream, size_t count, size_t bytes_per_item,
                         size_t multiple = 1) {
  const size_t fitting = sbl_size_max(stream->budget / bytes_per_item, 1);
  if (fitting >= count)
    return count;
  return fitting >= multiple ? fitting / multiple * multiple : fitting;
}

__device__ inline size_t global_thread_index() {
  return static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// The block's dynamic shared memory, as the struct that lays it out.
template <class Layout> __device__ __forceinline__ Layout &dynamic_shared() {
  extern __shared__ __align__(128) unsigned char dynamic_shared_bytes[];
  return *reinterpret_cast<Layout *>(dynamic_shared_bytes);
}

// For inline PTX.
__device__ __forceinline__ uint32_t shared_address(const void *pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

} // namespace sbl::cuda

#endif
