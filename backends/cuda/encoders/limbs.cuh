// What the encoders share: their tables, their operands, and the way from residues to an integer.
// In every grid z counts items.
#ifndef SBL_CUDA_ENCODERS_LIMBS_CUH
#define SBL_CUDA_ENCODERS_LIMBS_CUH

#include "cuda/encoders/kernels.cuh"
#include "cuda/overlap.cuh"
#include "cuda/ring/operands.cuh"

namespace sbl::cuda::encoders {

using ring::Factor;
using ring::Modulus;

template <class Word> using Signed = std::make_signed_t<Word>;
template <class Word>
constexpr int piece_bits = sizeof(Word) == 4 ? SBL_NARROW_PIECE_BITS : SBL_WIDE_PIECE_BITS;

// The tables are a square of factors and then twiddles. The factor in row i and column k is, modulo
// prime k, the inverse of prime i if i < k, and the radix of a real's pieces if i = k.
inline size_t factors_size(const sbl_ring_plan &ring) {
  return sbl_round_up(size_t{ring.prime_count} * ring.prime_count * ring.word_bits / 4, 256);
}

// Where the twiddles for an FFT of this size begin: each size has 16 more than it has points.
inline size_t twiddles_offset(const sbl_ring_plan &ring, uint32_t log_points) {
  return factors_size(ring) + sizeof(double2) * ((size_t{1} << log_points) + 16 * log_points);
}

// For kernels that begin with `follow_previous_kernel`.
inline Grid grid_over_items(const sable_stream *stream, const sbl_ring_work &work,
                            size_t threads_per_item, unsigned threads = 128) {
  return overlapping_grid(stream, dim3(sbl_divide_up(threads_per_item, threads), 1, work.count),
                          threads);
}

__device__ inline void follow_previous_kernel() {
  let_next_kernel_start();
  wait_for_previous_kernel();
}

// Where values lie in the host's pinned memory. Neighbouring threads take neighbouring slots, so
// every byte crosses the link once, in whole lines.
struct Slots {
  sbl_value_counts counts;
  uint32_t generator;

  explicit Slots(const sbl_encoder_work &common)
      : counts(common.counts), generator(common.work.ring->slot_generator) {}

  __device__ size_t index(uint32_t slot) const { return blockIdx.z * counts.per_item + slot; }
  __device__ bool has(uint32_t slot) const {
    return slot < counts.per_item && index(slot) < counts.total;
  }

  // The generator to this power, modulo 2^32. It costs less than a table's load would.
  __device__ uint32_t exponent(uint32_t slot) const {
    uint32_t power = 1;
    for (uint32_t square = generator; slot != 0; slot /= 2, square *= square)
      power *= slot % 2 ? square : 1;
    return power;
  }

  // Of an integer's slot. The value at the power e of the root is word reverse((e - 1) / 2) of the
  // NTT. The second row is at -e.
  __device__ uint32_t word_of(uint32_t slot, uint32_t log_size) const {
    const uint32_t power = exponent(slot);
    return __brev((slot >> (log_size - 1) ? 0 - power : power) / 2) >> (32 - log_size);
  }
};

template <class Word> struct Limbs {
  ring::Polynomials<Word> polynomials;
  ring::PrimeList primes;
  const Modulus<Word> *moduli;
  const Factor<Word> *factors;
  uint32_t row_length;

  explicit Limbs(const sbl_encoder_work &common)
      : polynomials(common.polynomials, *common.work.ring), primes(common.work.basis),
        moduli(ring::moduli_of<Word>(*common.work.ring)),
        factors(static_cast<const Factor<Word> *>(common.tables)),
        row_length(common.work.ring->prime_count) {}

  __device__ Word *operator[](uint32_t limb) const {
    return polynomials.limb(blockIdx.z, 0, primes[limb]);
  }
  __device__ const Modulus<Word> &modulus(uint32_t limb) const { return moduli[primes[limb]]; }
  __device__ Factor<Word> factor(uint32_t row, uint32_t column) const {
    return factors[primes[row] * row_length + primes[column]];
  }
};

// A multiple of the prime that outweighs any digit or piece, and leaves room for it in a word.
template <class Word> __device__ Word headroom_of(Word prime) {
  return prime << ((sizeof(Word) == 4 ? __clz(prime) : __clzll(prime)) - 2);
}

// One word of every limb, as the integer nearest to 0: d_0 + q_0 (d_1 + q_1 (d_2 + ...)), with each
// d_i the nearest to 0 modulo q_i. It is Garner's algorithm, in a column of shared memory. Once
// what is left is 0 so are all further digits, so the cost grows with the integer's length times
// the number of primes, and not with that number's square.
template <class Word> class MixedRadix {
public:
  __device__ MixedRadix(const Limbs<Word> &limbs, uint32_t word)
      : column_(&dynamic_shared<Word>() + threadIdx.x) {
#pragma unroll 8
    for (uint32_t limb = 0; limb < limbs.primes.count; limb++)
      at(limb) = limbs[limb][word];
    while (take_digit(limbs, count_++)) {
    }
  }

  __device__ uint32_t count() const {
    return count_;
  }
  __device__ Signed<Word> operator[](uint32_t limb) const {
    return at(limb);
  }

  // For `threads_per_item` threads that make one each.
  static Grid grid(const sable_stream *stream, const sbl_ring_work &work, size_t threads_per_item) {
    constexpr size_t modest_bytes = 32 << 10;
    const size_t column_bytes = sbl_basis_count(work.basis) * sizeof(Word);
    const unsigned threads = 128 * column_bytes <= modest_bytes ? 128 : warp_size;
    Grid grid = grid_over_items(stream, work, threads_per_item, threads);
    grid.shared_bytes = grid.threads.x * column_bytes;
    return grid;
  }

private:
  Word *column_;
  uint32_t count_ = 0;

  __device__ Word &at(uint32_t limb) const {
    return column_[limb * blockDim.x];
  }

  // Says whether anything is left.
  __device__ bool take_digit(const Limbs<Word> &limbs, uint32_t low) const {
    const Word radix = limbs.modulus(low).prime;
    const Word digit = at(low) > radix / 2 ? at(low) - radix : at(low);
    at(low) = digit;
    Word left = 0;
#pragma unroll 4
    for (uint32_t high = low + 1; high < limbs.primes.count; high++) {
      const Modulus<Word> &modulus = limbs.modulus(high);
      const Word rest =
          modulus.times(at(high) + headroom_of(modulus.prime) - digit, limbs.factor(low, high));
      at(high) = rest;
      left |= rest;
    }
    return left != 0;
  }
};

} // namespace sbl::cuda::encoders

#endif
