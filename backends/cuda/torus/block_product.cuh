// The external products of up to four items with one GGSW, within one block.
//
// Shared memory holds the digit spectra as [level][row][item], and the products replace the first
// level. For the transforms a team of threads owns a polynomial. For the product the block regroups
// by frequency, so that it reads the GGSW once for all its items.
#ifndef SBL_CUDA_TORUS_BLOCK_PRODUCT_CUH
#define SBL_CUDA_TORUS_BLOCK_PRODUCT_CUH

#include "cuda/torus/external_product.cuh"

namespace sbl::cuda {

struct BlockProduct {
  fourier::Plan plan;
  sable_decomposition decomposition;
  int columns;
  int items;
  double2 *spectra;

  // How many GLWE ciphertexts, or as many spectra, a block can hold; 0 if it cannot transform them.
  static size_t glwe_room(const Gpu &gpu, uint32_t glwe_dimension, uint32_t polynomial_size) {
    if (polynomial_size / 2 > 1U << fourier::log_block_points)
      return 0;
    return gpu.shared_memory_limit / ((glwe_dimension + 1) * polynomial_size * sizeof(uint64_t));
  }

  static unsigned thread_count(const fourier::Plan &plan) {
    return sbl_size_min(plan.points(), fourier::block_threads);
  }

  // `start(digits, item, column, run)` gives a polynomial to its PointDigits.
  template <class Word, class Start>
  __device__ __forceinline__ void transform_digits(const Start &start) const {
    const fourier::Transform transform(plan.log_points);
    const int polynomials = items * columns;
    for (int first = 0; first < polynomials; first += transform.team_count()) {
      const int i = first + transform.team();
      const bool busy = i < polynomials;
      PointDigits<Word> digits(decomposition);
      if (busy)
        start(digits, i % items, i / items, transform.run());
      for (int level = 0; level < decomposition.level_count; level++) {
        double2 *spectrum = busy ? spectra + (level * polynomials + i) * plan.points() : nullptr;
        fourier::Points points = {};
        if (busy)
          digits.next(points);
        transform.forward(points, spectrum, plan.twiddles);
        transform.store_spectrum(spectrum, points);
      }
    }
  }

  // `add(products, tile, slot, position)` adds one frequency's terms to its Products.
  template <class Add> __device__ __forceinline__ void multiply(const Add &add) const {
    __syncthreads();
    if (columns == 2)
      multiply_slots<2>(add);
    else if (columns == 3)
      multiply_slots<3>(add);
    else if (columns == 4)
      multiply_slots<4>(add);
    else
      multiply_slots<5>(add);
    __syncthreads();
  }

  // `store(item, column, run, points)` takes a polynomial of the result.
  template <class Store> __device__ __forceinline__ void transform_back(const Store &store) const {
    const fourier::Transform transform(plan.log_points);
    const int polynomials = items * columns;
    for (int first = 0; first < polynomials; first += transform.team_count()) {
      const int i = first + transform.team();
      const bool busy = i < polynomials;
      double2 *spectrum = busy ? spectra + i * plan.points() : nullptr;
      fourier::Points points = {};
      transform.load_spectrum(points, spectrum);
      transform.inverse(points, spectrum, plan.twiddles);
      if (busy)
        store(i % items, i / items, transform.run(), points);
    }
    transform.synchronize();
  }

private:
  template <int column_count, class Add>
  __device__ __forceinline__ void multiply_slots(const Add &add) const {
    for (int slot = threadIdx.x; slot < plan.points(); slot += blockDim.x) {
      const int position = index_of(slot, plan.log_points);
      const Tile tile = {spectra + fourier::swizzle(position, plan.log_points), items,
                         plan.points(), items * plan.points()};
      Products<column_count> products;
      add(products, tile, slot, position);
      products.store(tile);
    }
  }
};

} // namespace sbl::cuda

#endif
