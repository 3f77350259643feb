// The steps of an external product, GGSW times GLWE, for any shape: decompose, multiply spectra by
// the GGSW's, and round back to the torus. The transforms between them are in fft.cuh.
//
// A GGSW is [level][row][column] spectra, scaled so that an inverse transform of the product gives
// fractions of the torus. A thread multiplies one frequency of up to four items, so each key word
// is loaded once for all of them. Threads take frequencies in "slot" order, which is also the order
// of a GGSW's spectra: the top three bits of the frequency come lowest. The values of a monomial at
// eight neighbouring slots then differ by eighth roots of unity, and lie in one cache line of a
// table that is ordered the same way.
#ifndef SBL_CUDA_TORUS_EXTERNAL_PRODUCT_CUH
#define SBL_CUDA_TORUS_EXTERNAL_PRODUCT_CUH

#include "cuda/torus/fft_batch.cuh"
#include "cuda/torus/words.cuh"

namespace sbl::cuda {

// Moves the top three of an index's `bits` bits to the bottom, and back.
__device__ inline int slot_of(int index, int bits) {
  const int low_bits = (1 << (bits - 3)) - 1;
  return (index & ~((1 << bits) - 1)) | (index & low_bits) << 3 | (index >> (bits - 3) & 7);
}

__device__ inline int index_of(int slot, int bits) {
  const int all_bits = (1 << bits) - 1;
  return (slot & ~all_bits) | (slot & all_bits) >> 3 | (slot & 7) << (bits - 3);
}

// ---- Decomposition ----

// The digits of one thread's points of a polynomial, a level at a time.
template <class Word> class PointDigits {
public:
  __device__ explicit PointDigits(sable_decomposition decomposition) : decomposer_(decomposition) {}

  // `coefficient(i)` gives the polynomial, as fractions.
  template <class Coefficient>
  __device__ __forceinline__ void start(fourier::Run run, int point_count,
                                        const Coefficient &coefficient) {
#pragma unroll
    for (int r = 0; r < fourier::thread_points; r++) {
      real_[r] = decomposer_.round(coefficient(run[r]));
      imaginary_[r] = decomposer_.round(coefficient(run[r] + point_count));
    }
  }

  __device__ __forceinline__ void next(fourier::Points &points) {
#pragma unroll
    for (int r = 0; r < fourier::thread_points; r++)
      points[r] = make_double2(decomposer_.template take_digit<int32_t>(real_[r]),
                               decomposer_.template take_digit<int32_t>(imaginary_[r]));
  }

  // For a thread that needs one level only.
  __device__ __forceinline__ void skip_to(fourier::Points &points, int level) {
    for (int skipped = 0; skipped < level; skipped++)
      next(points);
    next(points);
  }

private:
  Decomposer<Word> decomposer_;
  typename Decomposer<Word>::Rest real_[fourier::thread_points] = {};
  typename Decomposer<Word>::Rest imaginary_[fourier::thread_points] = {};
};

// ---- Multiplication ----

constexpr int tile_items = 4;

// One frequency of the digit spectra of a tile of items, which lie as [level][row][item] spectra.
struct Tile {
  double2 *first;
  int item_count;
  int item_stride;
  int row_stride;

  __device__ double2 &at(int row, int item) const {
    return first[row * row_stride + item * item_stride];
  }
};

// The same frequency of a list of GGSWs.
struct GgswValues {
  const double2 *first;
  int point_count;
  int level_count;

  // A key is streamed, so it must not push the tables out of the first-level cache.
  __device__ double2 at(int spectrum) const { return __ldcg(first + spectrum * point_count); }
};

// The same frequency of the monomials of a multi-bit step.
struct Monomials {
  const double2 *roots;      // of order 2N, in slot order
  const uint32_t *rotations; // the first item's, one for each entry
  size_t item_stride;
  int log_order;
  int frequency;

  __device__ double2 at(int item, int entry) const {
    const uint32_t power = __ldg(rotations + item * item_stride + entry) * (4 * frequency + 1);
    return __ldg(roots + slot_of(power & ((1 << log_order) - 1), log_order));
  }
};

// One frequency of a tile's products. Key words are loaded in batches of about 16, ahead of their
// use, to keep enough of them in flight.
template <int columns> struct Products {
  double2 sums[tile_items][columns] = {};

  // Adds GGSW times digits.
  __device__ __forceinline__ void add(const GgswValues &ggsw, const Tile &tile) {
#pragma unroll 1
    for (int level = 0; level < ggsw.level_count; level++) {
      double2 key[columns * columns];
#pragma unroll
      for (int i = 0; i < columns * columns; i++)
        key[i] = ggsw.at(level * columns * columns + i);
      for_each_item(tile, [&](int item) {
#pragma unroll
        for (int row = 0; row < columns; row++) {
          const double2 digit = tile.at(level * columns + row, item);
#pragma unroll
          for (int column = 0; column < columns; column++)
            sums[item][column] =
                multiply_add(digit, key[row * columns + column], sums[item][column]);
        }
      });
    }
  }

  // Adds (the sum of GGSW times monomial, over a multiple of four entries) times digits.
  __device__ __forceinline__ void add(const GgswValues &ggsws, const Monomials &monomials,
                                      int first_entry, int entry_count, const Tile &tile) {
#pragma unroll 1
    for (int entry = first_entry; entry < first_entry + entry_count; entry += batch_entries) {
      double2 factors[tile_items][batch_entries];
#pragma unroll
      for (int item = 0; item < tile_items; item++)
#pragma unroll
        for (int e = 0; e < batch_entries; e++)
          factors[item][e] = monomials.at(min(item, tile.item_count - 1), entry + e);
#pragma unroll 1
      for (int row = 0; row < ggsws.level_count * columns; row += batch_rows)
        add_batch(ggsws, factors, entry, row, tile);
    }
  }

  // The products replace the tile's first rows.
  __device__ __forceinline__ void store(const Tile &tile) const {
    for_each_item(tile, [&](int item) {
#pragma unroll
      for (int column = 0; column < columns; column++)
        tile.at(column, item) = sums[item][column];
    });
  }

  template <class Function>
  __device__ __forceinline__ static void for_each_item(const Tile &tile, const Function &function) {
#pragma unroll
    for (int item = 0; item < tile_items; item++)
      if (item < tile.item_count)
        function(item);
  }

private:
  static constexpr int batch_entries = columns <= 3 ? 4 : 2;
  static constexpr int batch_rows = columns == 2 ? 2 : 1;

  __device__ __forceinline__ void add_batch(const GgswValues &ggsws,
                                            const double2 (&factors)[tile_items][batch_entries],
                                            int entry, int row, const Tile &tile) {
    double2 key[batch_entries][batch_rows * columns];
#pragma unroll
    for (int e = 0; e < batch_entries; e++)
#pragma unroll
      for (int i = 0; i < batch_rows * columns; i++)
        key[e][i] = ggsws.at(((entry + e) * ggsws.level_count * columns + row) * columns + i);
    for_each_item(tile, [&](int item) {
#pragma unroll
      for (int r = 0; r < batch_rows; r++) {
        const double2 digit = tile.at(row + r, item);
#pragma unroll
        for (int column = 0; column < columns; column++) {
          double2 summed_key = multiply(factors[item][0], key[0][r * columns + column]);
#pragma unroll
          for (int e = 1; e < batch_entries; e++)
            summed_key = multiply_add(factors[item][e], key[e][r * columns + column], summed_key);
          sums[item][column] = multiply_add(digit, summed_key, sums[item][column]);
        }
      }
    });
  }
};

// ---- Back to the torus ----

// `value` modulo 1, as a fraction of 64 bits. A product keeps few bits below the point, so it often
// falls exactly between two digits. Rounding those ties up would push every coefficient the same
// way, which a binary key adds up to more than all other noise. So the fraction is moved away from
// zero by its last bit, and ties fall both ways.
__device__ inline uint64_t to_fraction(double value) {
  return static_cast<uint64_t>(__double2ll_rn((value - rint(value)) * 0x1.0000000000001p64));
}

// Writes one thread's points of a product to a polynomial, plus those of `addend` if `add`.
template <class Word>
__device__ __forceinline__ void store_product(Word *polynomial, const Word *addend, bool add,
                                              fourier::Run run, int point_count,
                                              const fourier::Points &points) {
  Word real[fourier::thread_points] = {};
  Word imaginary[fourier::thread_points] = {};
  if (add)
#pragma unroll
    for (int r = 0; r < fourier::thread_points; r++) {
      real[r] = addend[run[r]];
      imaginary[r] = addend[run[r] + point_count];
    }
#pragma unroll
  for (int r = 0; r < fourier::thread_points; r++) {
    polynomial[run[r]] = real[r] + to_word<Word>(to_fraction(points[r].x));
    polynomial[run[r] + point_count] = imaginary[r] + to_word<Word>(to_fraction(points[r].y));
  }
}

// Turns `count` polynomials of GGSWs, in words of `word_bits`, into their spectra.
sable_status convert_ggsw_polynomials(sable_stream *stream, const fourier::Plan &plan,
                                      double2 *spectra, const void *words, uint32_t word_bits,
                                      size_t count);

} // namespace sbl::cuda

#endif
