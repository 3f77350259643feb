// Brings a raw group-4 key into the layout of group4_key.cuh.
#include "cuda/torus/tuned/group4_key.cuh"

namespace sbl::cuda::tuned::group4 {
namespace {

constexpr int element_count = 4;

struct Shared {
  WarpFft fft;
  TransposeBuffer buffers[element_count];
};

// A block takes one step, and a warp one element of all its entries.
__global__ __launch_bounds__(element_count *warp_size) void convert_steps(StepKey *key,
                                                                          const uint64_t *raw) {
  Shared &shared = dynamic_shared<Shared>();
  shared.fft.fill();
  __syncthreads();
  const int lane = threadIdx.x % warp_size;
  const int element = threadIdx.x / warp_size;
  for (int entry = 0; entry < entry_count; entry++) {
    const size_t polynomial = (size_t{blockIdx.x} * entry_count + entry) * element_count + element;
    Points points;
    load_points(points, raw + polynomial * polynomial_size, lane, [](uint64_t word) {
      return static_cast<int64_t>(word) * (0x1p-64 * (1 << base_log) / point_count);
    });
    shared.fft.forward(points, shared.buffers[element], lane);
#pragma unroll
    for (int r = 0; r < lane_points; r++) {
      const int frequency = lane + warp_size * r;
      const int place = frequency / run_count;
      double2 *words = key[blockIdx.x]
                           .runs[frequency % run_count][place % run_pairs]
                           .words[place / run_pairs][entry / 2 % 2];
      const auto store = [&](int part, double value) {
        double2 &word = words[4 * (2 * element + part) + entry / lane_entries];
        (entry % 2 ? word.y : word.x) = value;
      };
      const bool second_row = element >= 2;
      store(0, second_row ? -points[r].y : points[r].x);
      store(1, second_row ? points[r].x : points[r].y);
    }
  }
}

} // namespace

sable_status convert_key(sable_stream *stream, const sable_bootstrap_key &key, const void *raw,
                         size_t first_step, size_t step_count) {
  const Grid grid = {static_cast<unsigned>(step_count), element_count * warp_size, sizeof(Shared)};
  return launch(stream, convert_steps, grid, static_cast<StepKey *>(key.words.address) + first_step,
                static_cast<const uint64_t *>(raw));
}

} // namespace sbl::cuda::tuned::group4
