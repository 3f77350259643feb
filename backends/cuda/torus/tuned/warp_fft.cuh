// The negacyclic FFT for N = 2048, by one warp that holds the whole polynomial in registers.
//
// With psi = exp(i pi / 2048), point j is coefficient j plus i times coefficient j + 1024, and
// frequency k is the sum of point j times psi^(j (4k + 1)). Point or frequency lane + 32 r is in
// register r. A transform is two passes around one transposition, with no block barrier. Each pass
// evaluates a lane's 32 values, read as a polynomial, on a turned circle of 32nd roots of unity.
// That form has six-operation butterflies in both directions, and takes the twist into its turn.
#ifndef SBL_CUDA_TORUS_TUNED_WARP_FFT_CUH
#define SBL_CUDA_TORUS_TUNED_WARP_FFT_CUH

#include <type_traits>
#include <utility>

#include "cuda/runtime.cuh"
#include "cuda/torus/complex.cuh"

namespace sbl::cuda::tuned {

constexpr int polynomial_size = 2048;
constexpr int point_count = polynomial_size / 2;
constexpr int lane_points = point_count / warp_size;

using Points = double2[lane_points];

// Calls body(i) with each i below Count as a compile-time constant.
template <int Count, class Body> __device__ __forceinline__ void unroll(Body body) {
  [&]<int... I>(std::integer_sequence<int, I...>) {
    (body(std::integral_constant<int, I>{}), ...);
  }
  (std::make_integer_sequence<int, Count>{});
}

__host__ __device__ constexpr int reverse_bits(int value, int bit_count) {
  int reversed = 0;
  for (int bit = 0; bit < bit_count; bit++)
    reversed |= (value >> bit & 1) << (bit_count - 1 - bit);
  return reversed;
}

__device__ inline double2 psi_power(int exponent) {
  return root_of_unity(static_cast<uint32_t>(exponent) << 20);
}

// The cosine and sine of pi * angle / 64, for an angle from 0 to 64, at compile time.
constexpr long double series(int angle, int first_power) {
  const long double x = 3.141592653589793238462643383279502884L * angle / 64;
  long double term = first_power ? x : 1;
  long double sum = 0;
  for (int power = first_power; power < 48; power += 2) {
    sum += term;
    term *= -x * x / ((power + 1) * (power + 2));
  }
  return sum;
}
template <int Angle> constexpr double cosine = static_cast<double>(series(Angle, 0));
template <int Angle> constexpr double sine = static_cast<double>(series(Angle, 1));
template <int Angle>
constexpr double tangent = static_cast<double>(series(Angle, 1) / series(Angle, 0));

// ---- One pass ----

constexpr int pass_levels = 5;

// Branch b of level l has the twiddle (turn * psi^(128 reverse(b)))^(16 >> l). That of an odd
// branch is i times its neighbour's, which leaves 16 to store.
constexpr int stored_twiddles = 16;

__host__ __device__ constexpr int twiddle_exponent(int turn, int level, int branch) {
  return (turn + 128 * reverse_bits(branch, level)) * (16 >> level);
}

using cuda::split;

// The twiddle 1, which needs no products.
struct One {};
__device__ __forceinline__ void split(double2 &u, double2 &v, One) {
  const double2 sum = {u.x + v.x, u.y + v.y};
  v = {u.x - v.x, u.y - v.y};
  u = sum;
}

// Register k becomes the value at turn * psi^(128 k), or at its conjugate if `Backward`.
// `twiddle_of(level, even branch)` gives the twiddles, already conjugated.
template <bool Backward, class TwiddleOf>
__device__ __forceinline__ void evaluate(Points &values, TwiddleOf twiddle_of) {
  unroll<pass_levels>([&](auto level) {
    constexpr int distance = 16 >> level;
    unroll<((1 << level) + 1) / 2>([&](auto pair) {
      const auto twiddle = twiddle_of(level, std::integral_constant<int, 2 * pair>{});
#pragma unroll
      for (int i = 4 * pair * distance; i < (4 * pair + 1) * distance; i++) {
        split(values[i], values[i + distance], twiddle);
        if constexpr (level > 0) {
          double2 &turned = values[i + 3 * distance];
          turned = Backward ? double2{turned.y, -turned.x} : double2{-turned.y, turned.x};
          split(values[i + 2 * distance], turned, twiddle);
        }
      }
    });
  });
  unroll<lane_points>([&](auto i) { // only renames registers
    constexpr int partner = reverse_bits(i, pass_levels);
    if constexpr (i < partner) {
      const double2 value = values[i];
      values[i] = values[partner];
      values[partner] = value;
    }
  });
}

// A pass whose turn, psi^Turn, is the same in every lane.
template <bool Backward, int Turn> __device__ __forceinline__ void evaluate_fixed(Points &values) {
  evaluate<Backward>(values, [](auto level, auto branch) {
    constexpr int angle = twiddle_exponent(Turn, level, branch) / 32;
    if constexpr (angle == 0)
      return One{};
    else
      return double2{cosine<angle>, Backward ? -sine<angle> : sine<angle>};
  });
}

using LaneTwiddles = double2[stored_twiddles][warp_size];

// A pass in which each lane has its own turn.
template <bool Backward>
__device__ __forceinline__ void evaluate_per_lane(Points &values, const LaneTwiddles &twiddles,
                                                  int lane) {
  evaluate<Backward>(
      values, [&](auto level, auto branch) { return twiddles[((1 << level) + branch) / 2][lane]; });
}

// ---- Whole transforms ----

// Real and imaginary parts take turns in it, and the odd pitch keeps the banks apart.
using TransposeBuffer = double[warp_size][warp_size + 1];

__device__ __forceinline__ void transpose(Points &values, TransposeBuffer &buffer, int lane) {
#pragma unroll
  for (int part = 0; part < 2; part++) {
#pragma unroll
    for (int r = 0; r < lane_points; r++)
      buffer[r][lane] = part ? values[r].y : values[r].x;
    __syncwarp();
#pragma unroll
    for (int r = 0; r < lane_points; r++)
      (part ? values[r].y : values[r].x) = buffer[lane][r];
    __syncwarp();
  }
}

template <class Convert>
__device__ __forceinline__ void load_points(Points &points, const uint64_t *words, int lane,
                                            Convert convert) {
#pragma unroll
  for (int r = 0; r < lane_points; r++)
    points[r] = {convert(words[lane + r * warp_size]),
                 convert(words[lane + r * warp_size + point_count])};
}

// A real number as a product that is yet to be formed, so that its user can fuse it.
struct Scaled {
  double scale;
  double value;
};

// The twiddles that differ between lanes. A block keeps one copy, in shared memory.
class WarpFft {
public:
  // By the whole block, with a barrier before the first transform.
  __device__ void fill() {
    for (int i = threadIdx.x; i < stored_twiddles * warp_size; i += blockDim.x) {
      const int entry = i / warp_size;
      const int lane = i % warp_size;
      const int level = 32 - __clz(entry);
      const int branch = entry ? 2 * entry - (1 << level) : 0;
      forward_[entry][lane] = psi_power(twiddle_exponent(4 * lane + 1, level, branch));
      backward_[entry][lane] =
          psi_power(-twiddle_exponent(4 * lane, level, branch) - (entry ? 0 : lane));
      if (entry == 0)
        untwist_[lane] = psi_power(-lane);
    }
  }

  __device__ __forceinline__ void forward(Points &values, TransposeBuffer &buffer, int lane) const {
    evaluate_fixed<false, 32>(values);
    transpose(values, buffer, lane);
    evaluate_per_lane<false>(values, forward_, lane);
  }

  // Hands 1024 times point lane + 32 r to take(r, real part, imaginary part), both Scaled.
  // Of the twist psi^-(lane + 32 r), the lane's share enters the second pass: here for the upper
  // operands of its first level, and through that level's twiddle for the lower ones.
  template <class Take>
  __device__ __forceinline__ void inverse(Points &values, TransposeBuffer &buffer, int lane,
                                          Take take) const {
    evaluate_fixed<true, 0>(values);
    transpose(values, buffer, lane);
    const double2 untwist = untwist_[lane];
#pragma unroll
    for (int r = 0; r < lane_points / 2; r++)
      values[r] = multiply(untwist, values[r]);
    evaluate_per_lane<true>(values, backward_, lane);
    unroll<lane_points>([&](auto r) {
      const auto [x, y] = values[r];
      if constexpr (r == 0)
        take(r, Scaled{1, x}, Scaled{1, y});
      else if constexpr (r <= 16)
        take(r, Scaled{cosine<r>, fma(tangent<r>, y, x)},
             Scaled{cosine<r>, fma(-tangent<r>, x, y)});
      else
        take(r, Scaled{sine<r>, fma(tangent<32 - r>, x, y)},
             Scaled{sine<r>, fma(tangent<32 - r>, y, -x)});
    });
  }

private:
  LaneTwiddles forward_;
  LaneTwiddles backward_;
  double2 untwist_[warp_size];
};

} // namespace sbl::cuda::tuned

#endif
