// The negacyclic FFT of one polynomial, by threads that hold 16 complex points each.
//
// Point c of a real polynomial is coefficient c plus i times coefficient c + N/2, which reads it
// modulo X^(N/2) - i. Each level splits a modulus X^2m - w^2 into X^m - w and X^m + w, so the twist
// is in the twiddles w and costs nothing. After d levels there are 2^d branches, and branch s holds
// its point c at position reverse(c) * 2^d + s. Hence a level works in place on one bit of the
// position, neighbouring threads read neighbouring twiddles, and the spectrum ends in natural
// order. A pass takes four levels in registers; only between passes do points go through shared
// memory.
//
// With T threads to a transform, point or frequency t + r * T is register r of thread t, so loads
// and stores on either side are coalesced.
#ifndef SBL_CUDA_TORUS_FFT_CUH
#define SBL_CUDA_TORUS_FFT_CUH

#include "cuda/runtime.cuh"
#include "cuda/torus/complex.cuh"

namespace sbl::cuda::fourier {

constexpr int pass_levels = 4;
constexpr int thread_points = 1 << pass_levels;
constexpr int block_threads = 256;
constexpr int log_block_points = 12;

using Points = double2[thread_points];

__host__ __device__ constexpr int reverse_register(int r) {
  return (r & 1) << 3 | (r & 2) << 1 | (r & 4) >> 1 | (r & 8) >> 3;
}

// The twiddles of one pass. Those of the upper half of a level's branches are i times those of the
// lower half, which leaves eight to load.
struct PassTwiddles {
  double2 lower[thread_points / 2] = {};

  // Entry 2^d + s of the table splits branch s after d levels.
  __device__ PassTwiddles(const double2 *table, int depth, int branch, int first_level) {
#pragma unroll
    for (int level = 0; level < pass_levels; level++)
#pragma unroll
      for (int q = 0; q < thread_points / 4; q++)
        if (level >= first_level && 2 * q < 1 << level)
          lower[(1 << level) / 2 + q] = __ldg(table + (((1 << level) + q) << depth) + branch);
  }

  __device__ double2 of(int level, int q) const {
    const int half = (1 << level) / 2;
    if (level == 0 || q < half)
      return lower[half + q];
    return make_double2(-lower[q].y, lower[q].x);
  }
};

template <bool inverse>
__device__ __forceinline__ void pass(Points &points, const PassTwiddles &twiddles,
                                     int first_level) {
#pragma unroll
  for (int turn = 0; turn < pass_levels; turn++) {
    const int level = inverse ? pass_levels - 1 - turn : turn;
    const int bit = 1 << level;
    if (level < first_level)
      continue;
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      if (!(r & bit))
        (inverse ? merge : split)(points[r], points[r | bit], twiddles.of(level, r & (bit - 1)));
  }
}

// It only renames registers.
__device__ __forceinline__ void reverse_registers(Points &points) {
#pragma unroll
  for (int r = 0; r < thread_points; r++)
    if (r < reverse_register(r)) {
      const double2 point = points[r];
      points[r] = points[reverse_register(r)];
      points[reverse_register(r)] = point;
    }
}

// From 16 evenly spaced points to a point of each of the first 16 branches, or back.
template <bool inverse>
__device__ __forceinline__ void first_pass(Points &points, const double2 *twiddles) {
  if (!inverse)
    reverse_registers(points);
  pass<inverse>(points, PassTwiddles(twiddles, 0, 0, 0), 0);
  if (inverse)
    reverse_registers(points);
}

// Where a position lies in shared memory. Eight neighbouring threads always differ either in the
// lowest three bits of the position or in the highest three, so they never share a bank.
__device__ inline int swizzle(int position, int log_points) {
  return position ^ (position >> (log_points - 3));
}

// The points or frequencies in one thread's registers.
struct Run {
  int first;
  int log_stride;

  __device__ int operator[](int r) const { return first + (r << log_stride); }
};

// A transform of 2^7 to 2^12 points, by one team of the block's threads. All teams make the same
// calls, for the barriers' sake; one that has no polynomial passes a null `work`.
class Transform {
public:
  __device__ explicit Transform(int log_points) : log_points_(log_points) {}

  __device__ int team() const { return threadIdx.x >> log_threads(); }
  __device__ int team_count() const { return blockDim.x >> log_threads(); }
  __device__ Run run() const { return {thread(), log_threads()}; }

  // `work` is shared memory for all the points. `store_spectrum` may follow with no barrier.
  __device__ __forceinline__ void forward(Points &points, double2 *work,
                                          const double2 *twiddles) const {
    if (work)
      first_pass<false>(points, twiddles);
    store(work, points, first_positions());
    for (int done = pass_levels; done < log_points_; done += pass_levels) {
      // The last pass starts early if fewer than four levels are left, and skips those done.
      const int depth = min(done, log_threads());
      const PassTwiddles factors(twiddles, depth, branch(depth), done - depth);
      synchronize();
      if (!work)
        continue;
      load(points, work, positions_at(depth));
      pass<false>(points, factors, done - depth);
      if (depth < log_threads())
        store(work, points, positions_at(depth));
    }
  }

  // Leaves the points multiplied by their number. It may follow `load_spectrum` with no barrier.
  __device__ __forceinline__ void inverse(Points &points, double2 *work,
                                          const double2 *twiddles) const {
    for (int done = (log_points_ - 1) & -pass_levels; done > 0; done -= pass_levels) {
      const int depth = min(done, log_threads());
      const PassTwiddles factors(twiddles, depth, branch(depth), done - depth);
      if (depth < log_threads())
        load(points, work, positions_at(depth));
      if (work)
        pass<true>(points, factors, done - depth);
      store(work, points, positions_at(depth));
      synchronize();
    }
    load(points, work, first_positions());
    if (work)
      first_pass<true>(points, twiddles);
  }

  // Frequency j lies at swizzle(j).
  __device__ __forceinline__ void store_spectrum(double2 *work, const Points &points) const {
    store(work, points, run());
  }
  __device__ __forceinline__ void load_spectrum(Points &points, const double2 *work) const {
    load(points, work, run());
  }

  __device__ void synchronize() const {
    if (1 << log_threads() > warp_size)
      __syncthreads();
    else
      __syncwarp();
  }

private:
  int log_points_;

  __device__ int log_threads() const { return log_points_ - pass_levels; }
  __device__ int thread() const { return threadIdx.x & ((1 << log_threads()) - 1); }
  __device__ int branch(int depth) const { return thread() & ((1 << depth) - 1); }

  // The positions that this thread takes in a pass.
  __device__ Run first_positions() const {
    return {int(__brev(thread()) >> (32 - log_threads()) << pass_levels), 0};
  }
  __device__ Run positions_at(int depth) const {
    return {(thread() >> depth << (depth + pass_levels)) + branch(depth), depth};
  }

  // The swizzle is linear, so the register's share of it is the same for the whole warp.
  __device__ int place(Run positions, int r) const {
    return swizzle(positions.first, log_points_) ^ swizzle(r << positions.log_stride, log_points_);
  }

  __device__ __forceinline__ void store(double2 *work, const Points &points, Run positions) const {
    if (!work)
      return;
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      work[place(positions, r)] = points[r];
  }

  __device__ __forceinline__ void load(Points &points, const double2 *work, Run positions) const {
    if (!work)
      return;
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      points[r] = work[place(positions, r)];
  }
};

} // namespace sbl::cuda::fourier

#endif
