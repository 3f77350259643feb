// The group-4 key in the order that the FP64 tensor cores take it.
//
// At one frequency, a step's key is 16 entries of 2 x 2 complex numbers, and a ciphertext needs
// their sum, each entry times a root of unity of its own. For eight ciphertexts that is one real
// matrix product: (8 ciphertexts x 2 parts of a root) by 16 entries, times 16 entries by
// (4 elements x 2 parts). Lane l brings the roots of ciphertext l / 4 for four of the entries, and
// gets that ciphertext's sum for element l % 4, which is 2 * row + column.
//
// Frequencies are stored in runs, base + 64 i for i from 0 to 15. Along a run each root is the one
// before times a fixed stride, and the roots of i and i + 8, stored as a pair, differ by a sign.
#ifndef SBL_CUDA_TORUS_TUNED_GROUP4_KEY_CUH
#define SBL_CUDA_TORUS_TUNED_GROUP4_KEY_CUH

#include "cuda/torus/blind_rotation.cuh"
#include "cuda/torus/tuned/hopper.cuh"
#include "cuda/torus/tuned/warp_fft.cuh"

namespace sbl::cuda::tuned::group4 {

constexpr int base_log = 22;
constexpr int entry_count = 16;
constexpr int lane_entries = 4;
constexpr int product_items = 8;
constexpr int run_count = 64;
constexpr int run_length = point_count / run_count;
constexpr int run_pairs = run_length / 2;

// A lane's share of one frequency: one part of one element of its four entries.
struct Fragment {
  double2 first;
  double2 second;
};

// Row 1 is multiplied by i, which lets the lanes of both rows run the same code.
struct KeyPair {
  double2 words[2][2][warp_size]; // [i or i + 8][half of a fragment][lane]
};

struct StepKey {
  static constexpr int entries = entry_count;
  static constexpr double unit = 1 << base_log; // so that products are in units of a digit

  KeyPair runs[run_count][run_pairs];

  __device__ void place(int entry, int element, int frequency, double2 value) {
    const int i = frequency / run_count;
    double2 *words = runs[frequency % run_count][i % run_pairs].words[i / run_pairs][entry / 2 % 2];
    const auto store = [&](int part, double number) {
      double2 &word = words[4 * (2 * element + part) + entry / lane_entries];
      (entry % 2 ? word.y : word.x) = number;
    };
    const bool second_row = element >= 2;
    store(0, second_row ? -value.y : value.x);
    store(1, second_row ? value.x : value.y);
  }
};

constexpr int root_count = 2 * polynomial_size;

// What a key's memory begins with. The steps follow.
struct RootTable {
  double2 powers[root_count]; // of psi

  __device__ double2 power(int exponent) const {
    return __ldg(&powers[exponent & (root_count - 1)]);
  }
};

using Roots = double2[lane_entries];

// By a whole warp.
__device__ __forceinline__ PartProducts sum_entries(const Roots &roots, const Fragment &key) {
  return multiply_matrices(roots, {key.first.x, key.first.y, key.second.x, key.second.y});
}

// Negates if the top bit of `sign` is set, off the busy FP64 pipe.
__device__ __forceinline__ double flip(double value, uint32_t sign) {
  return __hiloint2double(__double2hiint(value) ^ static_cast<int>(sign & 0x80000000U),
                          __double2loint(value));
}

// The roots of frequency i + 8 of a run, from those of frequency i.
__device__ __forceinline__ void opposite_roots(Roots &opposite, const Roots &roots,
                                               const uint32_t (&rotations)[lane_entries]) {
#pragma unroll
  for (int i = 0; i < lane_entries; i++)
    opposite[i] = {flip(roots[i].x, rotations[i] << 31), flip(roots[i].y, rotations[i] << 31)};
}

// The integer nearest to y, reduced to the range of a digit. Adding a large constant drops the
// bits below its last place: first those below 2^base_log, then those below 1.
__device__ __forceinline__ double digit(Scaled y) {
  constexpr double units = 0x1.8p52;
  constexpr double turns = units * (1 << base_log);
  const double without_turns = (turns + units) - fma(y.scale, y.value, turns);
  return fma(y.scale, y.value, without_turns) - units;
}

__device__ __forceinline__ double first_digit(uint64_t fraction) {
  constexpr uint64_t half_unit = uint64_t{1} << (63 - base_log);
  return static_cast<int>(static_cast<int64_t>(fraction + half_unit) >> (64 - base_log));
}

// From units of a digit back to a word.
__device__ __forceinline__ uint64_t to_fraction(Scaled y) {
  const double scale = y.scale / (1 << base_log);
  const double fraction = fma(scale, y.value, -rint(scale * y.value));
  return static_cast<uint64_t>(__double2ll_rn(fraction * 0x1p63)) << 1;
}

} // namespace sbl::cuda::tuned::group4

#endif
