// Torus words of either width. Kernels hold them as 64-bit fractions, a 32-bit word in the high
// half, so that one kernel serves both.
#ifndef SBL_CUDA_TORUS_WORDS_CUH
#define SBL_CUDA_TORUS_WORDS_CUH

#include <cstdint>

#include "sable/torus.h"

namespace sbl::cuda {

__device__ inline uint64_t load_fraction(const void *words, size_t index, uint32_t word_bits) {
  if (word_bits == 64)
    return static_cast<const uint64_t *>(words)[index];
  return uint64_t{static_cast<const uint32_t *>(words)[index]} << 32;
}

// The top `bits` bits (1 to 63), rounded half up, modulo 2^bits.
__host__ __device__ inline uint64_t round_to_bits(uint64_t fraction, int bits) {
  return (fraction + (uint64_t{1} << (63 - bits))) >> (64 - bits);
}

__device__ inline void store_fraction(void *words, size_t index, uint32_t word_bits,
                                      uint64_t fraction) {
  if (word_bits == 64)
    static_cast<uint64_t *>(words)[index] = fraction;
  else
    static_cast<uint32_t *>(words)[index] = static_cast<uint32_t>(round_to_bits(fraction, 32));
}

// The signed digits of a fraction, least significant first, as sable/torus.h defines them.
class Digits {
public:
  __host__ __device__ Digits(uint64_t fraction, sable_decomposition decomposition)
      : base_log_(static_cast<int>(decomposition.base_log)) {
    const int dropped_bits = 64 - base_log_ * static_cast<int>(decomposition.level_count);
    const uint64_t half_unit = dropped_bits ? uint64_t{1} << (dropped_bits - 1) : 0;
    const uint64_t above_half = (uint64_t{1} << 63) + half_unit;
    rest_ = static_cast<int64_t>(fraction + half_unit) >> dropped_bits;
    if (fraction >> 63 && fraction < above_half) // one half, and not reached by rounding up
      rest_ = -rest_;
  }

  __host__ __device__ int64_t next() {
    const uint64_t half_base = uint64_t{1} << (base_log_ - 1);
    const uint64_t low = static_cast<uint64_t>(rest_) & (2 * half_base - 1);
    rest_ = rest_ >> (base_log_ - 1) >> 1;
    const bool carry = low > half_base || (low == half_base && (rest_ & half_base));
    rest_ += carry;
    return static_cast<int64_t>(low - (carry ? 2 * half_base : 0));
  }

private:
  int base_log_;
  int64_t rest_;
};

} // namespace sbl::cuda

#endif
