// Takes a raw key with k = 1, N = 2048 and one level to its spectra, for a layout to place.
#ifndef SBL_CUDA_TORUS_TUNED_KEY_TRANSFORM_CUH
#define SBL_CUDA_TORUS_TUNED_KEY_TRANSFORM_CUH

#include "cuda/torus/tuned/warp_fft.cuh"
#include "device/torus_kernels.h"

namespace sbl::cuda::tuned {

constexpr int element_count = 4; // of a GGSW; an element is 2 * row + column

inline bool has_tuned_size(const sable_bootstrap_shape &shape) {
  return shape.glwe_dimension == 1 && shape.polynomial_size == polynomial_size &&
         shape.word_bits == 64 && shape.decomposition.level_count == 1;
}

struct KeyTransformShared {
  WarpFft fft;
  TransposeBuffer buffers[element_count];
};

// A block takes one step, and a warp one element of all its entries. Spectra are scaled so that
// an inverse transform gives `Step::unit` for a whole turn of the torus.
template <class Step>
__global__ __launch_bounds__(element_count *warp_size) void transform_steps(Step *key,
                                                                            const uint64_t *raw) {
  auto &shared = dynamic_shared<KeyTransformShared>();
  shared.fft.fill();
  __syncthreads();
  const int lane = threadIdx.x % warp_size;
  const int element = threadIdx.x / warp_size;
  for (int entry = 0; entry < Step::entries; entry++) {
    const size_t polynomial =
        (size_t{blockIdx.x} * Step::entries + entry) * element_count + element;
    Points points;
    load_points(points, raw + polynomial * polynomial_size, lane, [](uint64_t word) {
      return static_cast<int64_t>(word) * (0x1p-64 * Step::unit / point_count);
    });
    shared.fft.forward(points, shared.buffers[element], lane);
#pragma unroll
    for (int r = 0; r < lane_points; r++)
      key[blockIdx.x].place(entry, element, lane + warp_size * r, points[r]);
  }
}

template <class Step>
sable_status transform_key(sable_stream *stream, Step *key, const void *raw, size_t step_count) {
  const Grid grid = {static_cast<unsigned>(step_count), element_count * warp_size,
                     sizeof(KeyTransformShared)};
  return launch(stream, transform_steps<Step>, grid, key, static_cast<const uint64_t *>(raw));
}

} // namespace sbl::cuda::tuned

#endif
