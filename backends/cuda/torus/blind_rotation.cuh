// The heart of a bootstrap, which has several implementations. The shape and the GPU pick one, and
// it owns the key's layout.
#ifndef SBL_CUDA_TORUS_BLIND_ROTATION_CUH
#define SBL_CUDA_TORUS_BLIND_ROTATION_CUH

#include "cuda/runtime.cuh"
#include "device/torus_kernels.h"

namespace sbl::cuda {

struct RotationJob {
  const sable_bootstrap_key *key;
  uint64_t *accumulators;    // [count][k + 1][N] fractions, updated in place
  const uint32_t *rotations; // [count][step][entry], modulo 2N; a multi-bit step's first is 0
  size_t count;
  sable_bootstrap_method method;
};

struct BlindRotation {
  bool (*suits)(const Gpu &gpu, const sable_bootstrap_shape &shape);
  size_t (*key_size)(const Gpu &gpu, const sable_bootstrap_shape &shape);
  sable_status (*convert_key)(sable_stream *stream, const sable_bootstrap_key &key, const void *raw,
                              size_t first_step, size_t step_count);
  size_t (*width)(const Gpu &gpu, const sable_bootstrap_shape &shape);
  // May take half of the stream's budget for scratch.
  sable_status (*rotate)(sable_stream *stream, const RotationJob &job);
};

extern const BlindRotation group4_rotation;  // the default set's shape, on FP64 tensor cores
extern const BlindRotation classic_rotation; // the classic 4-bit set's shape
extern const BlindRotation general_rotation; // every shape, on every GPU

} // namespace sbl::cuda

#endif
