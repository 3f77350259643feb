// Complex doubles, and the roots of unity that tables are filled with.
#ifndef SBL_CUDA_TORUS_COMPLEX_CUH
#define SBL_CUDA_TORUS_COMPLEX_CUH

#include <cstdint>
#include <cuda_runtime.h>

namespace sbl::cuda {

__device__ inline double2 multiply(double2 a, double2 b) {
  return make_double2(fma(-a.y, b.y, a.x * b.x), fma(a.y, b.x, a.x * b.y));
}

__device__ inline double2 multiply_add(double2 a, double2 b, double2 addend) {
  return make_double2(fma(-a.y, b.y, fma(a.x, b.x, addend.x)),
                      fma(a.y, b.x, fma(a.x, b.y, addend.y)));
}

// (u + w v, u - w v) in six operations.
__device__ inline void split(double2 &u, double2 &v, double2 w) {
  const double2 sum = multiply_add(w, v, u);
  v = make_double2(fma(2.0, u.x, -sum.x), fma(2.0, u.y, -sum.y));
  u = sum;
}

// Twice the inverse of `split`.
__device__ inline void merge(double2 &u, double2 &v, double2 w) {
  const double2 difference = make_double2(u.x - v.x, u.y - v.y);
  u = make_double2(u.x + v.x, u.y + v.y);
  v = multiply(make_double2(w.x, -w.y), difference);
}

// exp(2 pi i * turn / 2^32). The series are summed in 64-bit fixed point and rounded once, because
// `sincospi` may be wrong in the last place, and a twiddle's error is noise in every bootstrap.
__device__ inline double2 root_of_unity(uint32_t turn) {
  constexpr uint64_t quarter_pi = 0xC90FDAA22168C235;
  constexpr uint64_t one = ~uint64_t{0};
  constexpr uint32_t eighth_turn = 1U << 29;
  const uint32_t octant = turn / eighth_turn;
  const uint64_t from_axis = octant % 2 ? eighth_turn - turn % eighth_turn : turn % eighth_turn;
  const uint64_t angle =
      from_axis == eighth_turn ? quarter_pi : __umul64hi(quarter_pi, from_axis << 35);
  const uint64_t square = __umul64hi(angle, angle);
  uint64_t cosine = one;
  uint64_t sine_over_angle = one;
#pragma unroll
  for (uint64_t n = 20; n > 0; n -= 2) {
    cosine = one - __umul64hi(square, cosine) / (n * (n - 1));
    sine_over_angle = one - __umul64hi(square, sine_over_angle) / (n * (n + 1));
  }
  const double along = static_cast<double>(cosine) * 0x1p-64;
  const double across = static_cast<double>(__umul64hi(angle, sine_over_angle)) * 0x1p-64;
  const double2 root = (octant + 1) & 2 ? make_double2(across, along) : make_double2(along, across);
  return make_double2((octant + 2) & 4 ? -root.x : root.x, octant & 4 ? -root.y : root.y);
}

} // namespace sbl::cuda

#endif
