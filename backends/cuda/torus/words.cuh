// Torus words of either width. Kernels hold them as 64-bit fractions, a 32-bit word in the high
// half, so that one kernel serves both.
#ifndef SBL_CUDA_TORUS_WORDS_CUH
#define SBL_CUDA_TORUS_WORDS_CUH

#include <cstdint>
#include <type_traits>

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

template <class Word> __device__ uint64_t from_word(Word word) {
  return uint64_t{word} << (64 - 8 * sizeof(Word));
}

template <class Word> __device__ Word to_word(uint64_t fraction) {
  return sizeof(Word) == sizeof(fraction) ? fraction : round_to_bits(fraction, 32);
}

__device__ inline void store_fraction(void *words, size_t index, uint32_t word_bits,
                                      uint64_t fraction) {
  if (word_bits == 64)
    static_cast<uint64_t *>(words)[index] = fraction;
  else
    static_cast<uint32_t *>(words)[index] = to_word<uint32_t>(fraction);
}

template <class Word> __device__ void add_atomically(Word *word, Word term) {
  using Atomic = std::conditional_t<sizeof(Word) == 8, unsigned long long, unsigned>;
  atomicAdd(reinterpret_cast<Atomic *>(word), static_cast<Atomic>(term));
}

// Cuts fractions into signed digits, least significant first, as sable/torus.h defines them.
// `Word` is unsigned, and wider than all the digits together.
template <class Word> class Decomposer {
public:
  using Rest = std::make_signed_t<Word>; // the digits that have not been taken yet

  __device__ explicit Decomposer(sable_decomposition decomposition)
      : base_log_(decomposition.base_log),
        dropped_bits_(word_bits - decomposition.base_log * decomposition.level_count) {}

  // One half is negative only if rounding up reached it.
  __device__ Rest round(uint64_t fraction) const {
    const Word word = fraction >> (64 - word_bits);
    const Word half_unit = Word{1} << (dropped_bits_ - 1);
    const Rest rounded = static_cast<Rest>(word + half_unit) >> dropped_bits_;
    return word - (Word{1} << (word_bits - 1)) < half_unit ? -rounded : rounded;
  }

  // Rounds to a multiple of the base. A tie goes up if the next digit's top bit is set.
  template <class Digit = Rest> __device__ Digit take_digit(Rest &rest) const {
    using Bits = std::make_unsigned_t<Digit>;
    const Rest tie_goes_up = rest >> (min(2 * base_log_, int{word_bits}) - 1) & 1;
    const Bits before = rest;
    rest = (rest + ((Digit{1} << (base_log_ - 1)) - 1) + tie_goes_up) >> base_log_;
    return before - static_cast<Bits>(rest) * (Bits{1} << base_log_);
  }

private:
  static constexpr int word_bits = 8 * sizeof(Word);

  int base_log_;
  int dropped_bits_;
};

inline bool fits_narrow_digits(sable_decomposition decomposition) {
  return decomposition.base_log * decomposition.level_count < 32;
}

} // namespace sbl::cuda

#endif
