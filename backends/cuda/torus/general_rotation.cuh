// What the two forms of the general blind rotation share. They take the same key: the twiddles,
// the roots of unity of order 2N, and then [step][entry] GGSWs as in external_product.cuh.
#ifndef SBL_CUDA_TORUS_GENERAL_ROTATION_CUH
#define SBL_CUDA_TORUS_GENERAL_ROTATION_CUH

#include "cuda/torus/blind_rotation.cuh"
#include "cuda/torus/external_product.cuh"

namespace sbl::cuda {

// A batch and its key, as kernels see them.
struct RotationBatch {
  fourier::Plan plan;
  const double2 *roots;
  const double2 *ggsws;
  sable_decomposition decomposition;
  int columns; // k + 1
  int entry_count;
  int step_count;
  uint64_t *accumulators;
  const uint32_t *rotations;
  size_t count;

  __host__ __device__ bool classic() const { return entry_count == 1; }
  __host__ __device__ int polynomial_size() const { return 2 * plan.points(); }
  __host__ __device__ int glwe_size() const { return columns * polynomial_size(); }
  __host__ __device__ int rows() const { return columns * decomposition.level_count; }
  __host__ __device__ size_t step_points() const {
    return size_t(entry_count * rows() * columns) << plan.log_points;
  }
  __host__ __device__ size_t rotation_count() const { return size_t(step_count) * entry_count; }

  // The batch of at most `limit` items from `first` on.
  __host__ __device__ RotationBatch slice(size_t first, size_t limit) const {
    RotationBatch part = *this;
    part.accumulators += first * glwe_size();
    part.rotations += first * rotation_count();
    part.count = count - first < limit ? count - first : limit;
    return part;
  }

  __device__ uint64_t *accumulator(int item, int column) const {
    return accumulators + size_t(item * columns + column) * polynomial_size();
  }

  // A classic step decomposes accumulator * X^rotation - accumulator, and a multi-bit step the
  // accumulator itself.
  template <class Word>
  __device__ __forceinline__ void start_digits(PointDigits<Word> &digits, bool is_classic, int step,
                                               int item, int column, fourier::Run run) const {
    const uint64_t *words = accumulator(item, column);
    if (!is_classic) {
      digits.start(run, plan.points(), [&](uint32_t i) { return words[i]; });
      return;
    }
    const uint32_t rotation = __ldg(rotations + item * rotation_count() + step);
    const uint32_t size = polynomial_size();
    digits.start(run, plan.points(), [&](uint32_t i) {
      const uint64_t rotated = words[(i - rotation) & (size - 1)];
      return ((i - rotation) & size ? -rotated : rotated) - words[i];
    });
  }

  // A classic step adds its product to the accumulator, and a multi-bit step replaces it.
  __device__ __forceinline__ void update(bool is_classic, int item, int column, fourier::Run run,
                                         const fourier::Points &points) const {
    uint64_t *words = accumulator(item, column);
    store_product(words, words, is_classic, run, plan.points(), points);
  }

  __device__ GgswValues key(int step, int slot) const {
    return {ggsws + step * step_points() + slot, plan.points(), int(decomposition.level_count)};
  }

  __device__ Monomials monomials(int step, int first_item, int position) const {
    return {roots, rotations + first_item * rotation_count() + size_t(step) * entry_count,
            rotation_count(), plan.log_points + 2, plan.frequency(position)};
  }
};

// How many items a block of the fused form can take; 0 if the shape is too large for it.
size_t fused_block_capacity(const Gpu &gpu, const sable_bootstrap_shape &shape);
// With `items` to a block.
sable_status rotate_fused(sable_stream *stream, const RotationBatch &batch, size_t items);
sable_status rotate_spread(sable_stream *stream, const RotationBatch &batch);

} // namespace sbl::cuda

#endif
