// The modulus switch, on its own and at the start of a bootstrap.
#ifndef SBL_CUDA_TORUS_MODULUS_SWITCH_CUH
#define SBL_CUDA_TORUS_MODULUS_SWITCH_CUH

#include "cuda/runtime.cuh"
#include "cuda/torus/words.cuh"

namespace sbl::cuda {

__device__ inline uint64_t round_in_place(uint64_t fraction, int modulus_log) {
  return round_to_bits(fraction, modulus_log) << (64 - modulus_log);
}

// Every thread of the block calls it, once, and gets the result.
__device__ inline ulonglong2 sum_over_block(ulonglong2 sums) {
  __shared__ ulonglong2 totals;
  if (threadIdx.x == 0)
    totals = {};
  __syncthreads();
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    sums.x += __shfl_xor_sync(whole_warp, sums.x, distance);
    sums.y += __shfl_xor_sync(whole_warp, sums.y, distance);
  }
  if (threadIdx.x % warp_size == 0) {
    atomicAdd(&totals.x, sums.x);
    atomicAdd(&totals.y, sums.y);
  }
  __syncthreads();
  return totals;
}

// What a centred switch adds to the body: half the sum of the mask's rounding errors, less half a
// step. The whole block computes it. `mask(i)` gives a word of the mask, as a fraction.
template <class Mask>
__device__ uint64_t centring_offset(const Mask &mask, uint32_t dimension, int modulus_log) {
  uint64_t halves = 0; // the sum itself may pass 64 bits
  uint64_t odd_count = 0;
  for (uint32_t i = threadIdx.x; i < dimension; i += blockDim.x) {
    const uint64_t word = mask(i);
    const auto error = static_cast<int64_t>(round_in_place(word, modulus_log) - word);
    halves += error >> 1;
    odd_count += error & 1;
  }
  const ulonglong2 totals = sum_over_block({halves, odd_count});
  return totals.x + totals.y / 2 - (uint64_t{1} << (63 - modulus_log));
}

} // namespace sbl::cuda

#endif
