// The kernels for k = 1, N = 2048, groups of 4 and one level of 22 bits: the default set.
#ifndef SBL_CUDA_TORUS_TUNED_GROUP4_ROTATION_CUH
#define SBL_CUDA_TORUS_TUNED_GROUP4_ROTATION_CUH

#include "cuda/torus/tuned/group4_key.cuh"

namespace sbl::cuda::tuned::group4 {

struct Batch {
  const RootTable *roots;
  const StepKey *key;
  uint64_t *accumulators;
  const uint32_t *rotations;
  size_t count;
  uint32_t step_count;

  Batch part(size_t first, size_t part_count) const {
    return {roots,
            key,
            accumulators + first * 2 * polynomial_size,
            rotations + first * step_count * entry_count,
            part_count,
            step_count};
  }

  __device__ uint64_t *polynomial(size_t item, int index) const {
    return accumulators + (2 * item + index) * polynomial_size;
  }

  // Those of the entries whose roots this lane brings to a matrix product.
  __device__ void load_rotations(uint32_t (&out)[lane_entries], size_t item, uint32_t step,
                                 int lane) const {
    const uint32_t *all = rotations + (item * step_count + step) * entry_count;
    const uint4 four = __ldg(reinterpret_cast<const uint4 *>(all) + lane % 4);
    out[0] = four.x, out[1] = four.y, out[2] = four.z, out[3] = four.w;
  }
};

bool throughput_kernel_runs_on(const Gpu &gpu);
sable_status rotate_for_throughput(sable_stream *stream, const Batch &batch);

// How many ciphertexts the low-latency path takes at once.
size_t low_latency_capacity(const sable_stream *stream, uint32_t step_count);
sable_status rotate_for_latency(sable_stream *stream, const Batch &batch);

} // namespace sbl::cuda::tuned::group4

#endif
