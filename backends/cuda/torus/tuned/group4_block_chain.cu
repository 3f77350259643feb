// The dependent steps of one ciphertext on one multiprocessor: 128 threads of 16 points each.
//
// Level d of the transform splits X^(1024 >> d) - w^2 into its factors with w and -w, in place, on
// bit 9 - d of a point's position; position q ends up holding frequency reverse(q). The outer pass
// takes bits 9 to 6 and the middle one bits 5 to 2. In both, a warp holds the even or the odd
// positions of one polynomial, so there is no barrier between them. The inner pass takes bits 1
// and 0 of both polynomials, so the key product happens in its registers. That makes four trips
// through shared memory and two barriers a step, and all twiddles stay in registers.
#include "cuda/torus/tuned/group4_sums.cuh"

namespace sbl::cuda::tuned::group4 {
namespace {

constexpr int thread_points = 16;
constexpr int inner_groups = point_count / 4 / chain_threads; // of four positions, in one thread

using Feed = SumFeed<point_count, 1>;

struct Shared {
  Feed::Buffers sums;
  // [polynomial][bit 0][bits 9 to 6][bit 1 and bits 5 to 2], at an odd pitch
  double2 points[2][2][thread_points][warp_size + 1];
};

// `Levels` levels from level `Depth` on, of the branch that the position's top bits name.
template <int Depth, int Levels> class Pass {
public:
  static constexpr int size = 1 << Levels;

  __device__ Pass(const RootTable &roots, int top_bits) {
    const int low_frequency = reverse_bits(top_bits, Depth);
#pragma unroll
    for (int level = 0; level < Levels; level++)
#pragma unroll
      for (int branch = 0; branch < 1 << level; branch += 2) {
        const int frequency = low_frequency + (reverse_bits(branch, level) << Depth);
        twiddles_[((1 << level) + branch) / 2] =
            roots.power((4 * frequency + 1) * (point_count / 2 >> (Depth + level)));
      }
  }

  __device__ __forceinline__ void forward(double2 (&values)[size]) const {
    unroll<Levels>([&](auto level) {
      each_butterfly(values, level, [](double2 &u, double2 &v, double2 w) { split(u, v, w); });
    });
  }

  __device__ __forceinline__ void inverse(double2 (&values)[size]) const {
    unroll<Levels>([&](auto turn) {
      each_butterfly(values, Levels - 1 - turn,
                     [](double2 &u, double2 &v, double2 w) { merge(u, v, w); });
    });
  }

private:
  template <class Butterfly>
  __device__ __forceinline__ void each_butterfly(double2 (&values)[size], int level,
                                                 Butterfly apply) const {
    const int distance = size / 2 >> level;
#pragma unroll
    for (int i = 0; i < size / 2; i++) {
      const int branch = i / distance;
      const int upper = i + branch * distance;
      const double2 w = twiddles_[((1 << level) + branch) / 2];
      apply(values[upper], values[upper + distance], branch % 2 ? double2{-w.y, w.x} : w);
    }
  }

  double2 twiddles_[size / 2];
};

template <int Stride>
__device__ __forceinline__ void store(double2 *to, const double2 (&points)[thread_points]) {
#pragma unroll
  for (int r = 0; r < thread_points; r++)
    to[r * Stride] = points[r];
}

template <int Stride>
__device__ __forceinline__ void load(double2 (&points)[thread_points], const double2 *from) {
#pragma unroll
  for (int r = 0; r < thread_points; r++)
    points[r] = from[r * Stride];
}

using InnerPass = Pass<8, 2>;

__device__ __forceinline__ void multiply_by_key(Shared &shared, const SummedKey *keys,
                                                const InnerPass (&passes)[inner_groups]) {
  double2 values[inner_groups][2][4];
  const auto each_value = [&](int group, auto move) {
    const int top_bits = group * chain_threads + threadIdx.x;
#pragma unroll
    for (int i = 0; i < 8; i++)
      move(values[group][i / 4][i % 4],
           shared.points[i / 4][i % 2][top_bits / 16][i / 2 % 2 * 16 + top_bits % 16]);
  };
#pragma unroll
  for (int group = 0; group < inner_groups; group++)
    each_value(group, [](double2 &value, const double2 &stored) { value = stored; });
#pragma unroll
  for (int group = 0; group < inner_groups; group++) {
    auto &[mask, body] = values[group];
    passes[group].forward(mask);
    passes[group].forward(body);
#pragma unroll
    for (int i = 0; i < 4; i++)
      keys[(i * inner_groups + group) * chain_threads + threadIdx.x]
          .load(threadIdx.x)
          .apply(mask[i], body[i]);
    passes[group].inverse(mask);
    passes[group].inverse(body);
    each_value(group, [](const double2 &value, double2 &stored) { stored = value; });
  }
}

__global__ __launch_bounds__(chain_threads,
                             1) void chain_in_block(const __grid_constant__ Batch batch,
                                                    const __grid_constant__ Sums sums) {
  Shared &shared = dynamic_shared<Shared>();
  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  const Pass<0, 4> outer(*batch.roots, 0);
  const Pass<4, 4> middle(*batch.roots, lane % 16);
  const InnerPass inner[inner_groups] = {InnerPass(*batch.roots, threadIdx.x),
                                         InnerPass(*batch.roots, threadIdx.x + chain_threads)};
  constexpr int pitch = warp_size + 1;
  double2 *outer_points = &shared.points[warp / 2][warp % 2][0][lane];
  double2 *middle_points = &shared.points[warp / 2][warp % 2][lane % 16][lane / 16 * 16];
  uint64_t *words =
      batch.polynomial(blockIdx.x, warp / 2) + lane % 16 * 4 + lane / 16 * 2 + warp % 2;

  double2 points[thread_points];
#pragma unroll
  for (int r = 0; r < thread_points; r++)
    points[r] = {first_digit(words[64 * r]), first_digit(words[64 * r + point_count])};
  Feed feed(shared.sums, batch, sums, blockIdx.x, 0);

#pragma unroll 1
  for (uint32_t step = 0;;) {
    outer.forward(points);
    store<pitch>(outer_points, points);
    __syncwarp();
    load<1>(points, middle_points);
    middle.forward(points);
    store<1>(middle_points, points);
    __syncthreads();
    multiply_by_key(shared, feed.take(step), inner);
    __syncthreads();
    load<1>(points, middle_points);
    feed.release(step);
    middle.inverse(points);
    store<1>(middle_points, points);
    __syncwarp();
    load<pitch>(points, outer_points);
    outer.inverse(points);
    if (++step == batch.step_count)
      break;
#pragma unroll
    for (double2 &point : points)
      point = {digit({1, point.x}), digit({1, point.y})};
  }

#pragma unroll
  for (int r = 0; r < thread_points; r++) {
    words[64 * r] = to_fraction({1, points[r].x});
    words[64 * r + point_count] = to_fraction({1, points[r].y});
  }
  wait_for_previous_kernel();
}

} // namespace

sable_status launch_block_chain(sable_stream *stream, const Batch &batch, const Sums &sums) {
  const Grid grid = {.blocks = static_cast<unsigned>(batch.count),
                     .threads = chain_threads,
                     .shared_bytes = sizeof(Shared),
                     .overlapping = true};
  return launch(stream, chain_in_block, grid, batch, sums);
}

} // namespace sbl::cuda::tuned::group4
