// The general blind rotation in one launch. A block takes up to four items through all the steps.
//
// Shared memory holds the block's digit spectra as [level][row][item], and the products replace the
// first level. A classic step touches its accumulators four times, so they join the spectra if
// there is room; otherwise they stay in global memory, and so in the cache.
//
// For the transforms a team of threads owns a polynomial, and waits for no other team. For the
// product the block regroups by frequency, so that it reads the key once for all its items. Those
// two regroupings are a step's only block-wide barriers.
#include "cuda/torus/general_rotation.cuh"

namespace sbl::cuda {
namespace {

using fourier::Points;
using fourier::Transform;

template <bool classic, class Word>
__device__ __forceinline__ void transform_digits(const RotationBatch &batch, double2 *spectra,
                                                 int step) {
  const Transform transform(batch.plan.log_points);
  const int items = batch.count;
  const int polynomials = items * batch.columns;
  for (int first = 0; first < polynomials; first += transform.team_count()) {
    const int i = first + transform.team();
    const bool busy = i < polynomials;
    PointDigits<Word> digits(batch.decomposition);
    if (busy && classic)
      batch.start_difference(digits, step, i % items, i / items, transform.run());
    else if (busy)
      batch.start_accumulator(digits, i % items, i / items, transform.run());
    for (int level = 0; level < batch.decomposition.level_count; level++) {
      double2 *spectrum =
          busy ? spectra + (level * polynomials + i) * batch.plan.points() : nullptr;
      Points points = {};
      if (busy)
        digits.next(points);
      transform.forward(points, spectrum, batch.plan.twiddles);
      transform.store_spectrum(spectrum, points);
    }
  }
}

template <bool classic, int columns>
__device__ __forceinline__ void multiply_by_key(const RotationBatch &batch, double2 *spectra,
                                                int step) {
  const int items = batch.count;
  const int point_count = batch.plan.points();
  for (int slot = threadIdx.x; slot < point_count; slot += blockDim.x) {
    const int position = index_of(slot, batch.plan.log_points);
    const Tile tile = {spectra + fourier::swizzle(position, batch.plan.log_points), items,
                       point_count, items * point_count};
    Products<columns> products;
    if (classic)
      products.add(batch.key(step, slot), tile);
    else
      products.add(batch.key(step, slot), batch.monomials(step, 0, position), 0, batch.entry_count,
                   tile);
    products.store(tile);
  }
}

template <bool classic>
__device__ __forceinline__ void update_accumulators(const RotationBatch &batch, double2 *spectra) {
  const Transform transform(batch.plan.log_points);
  const int items = batch.count;
  const int polynomials = items * batch.columns;
  for (int first = 0; first < polynomials; first += transform.team_count()) {
    const int i = first + transform.team();
    const bool busy = i < polynomials;
    double2 *spectrum = busy ? spectra + i * batch.plan.points() : nullptr;
    Points points = {};
    transform.load_spectrum(points, spectrum);
    transform.inverse(points, spectrum, batch.plan.twiddles);
    if (busy)
      store_product(batch.accumulator(i % items, i / items), transform.run(), batch.plan.points(),
                    points, classic);
  }
  transform.synchronize();
}

__device__ void copy_words(uint64_t *to, const uint64_t *from, int count) {
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    to[i] = from[i];
  __syncthreads();
}

template <bool classic, class Word, bool shares_accumulators>
__global__ void __launch_bounds__(fourier::block_threads)
    rotate_in_blocks(const RotationBatch whole, int block_items) {
  double2 *const spectra = &dynamic_shared<double2>();
  RotationBatch batch = whole.slice(size_t{blockIdx.x} * block_items, block_items);
  uint64_t *const home = batch.accumulators;
  const int word_count = batch.count * batch.glwe_size();
  if (shares_accumulators) {
    batch.accumulators =
        reinterpret_cast<uint64_t *>(spectra + block_items * batch.rows() * batch.plan.points());
    copy_words(batch.accumulators, home, word_count);
  }
  for (int step = 0; step < batch.step_count; step++) {
    transform_digits<classic, Word>(batch, spectra, step);
    __syncthreads();
    if (batch.columns == 2)
      multiply_by_key<classic, 2>(batch, spectra, step);
    else if (batch.columns == 3)
      multiply_by_key<classic, 3>(batch, spectra, step);
    else if (batch.columns == 4)
      multiply_by_key<classic, 4>(batch, spectra, step);
    else
      multiply_by_key<classic, 5>(batch, spectra, step);
    __syncthreads();
    update_accumulators<classic>(batch, spectra);
  }
  if (shares_accumulators)
    copy_words(home, batch.accumulators, word_count);
}

template <class Word> auto kernel_for(bool classic, bool shares_accumulators) {
  if (!classic)
    return rotate_in_blocks<false, Word, false>;
  return shares_accumulators ? rotate_in_blocks<true, Word, true>
                             : rotate_in_blocks<true, Word, false>;
}

} // namespace

size_t fused_block_capacity(const Gpu &gpu, const sable_bootstrap_shape &shape) {
  if (shape.polynomial_size / 2 > 1U << fourier::log_block_points)
    return 0;
  const size_t glwe_bytes = (shape.glwe_dimension + 1) * shape.polynomial_size * sizeof(uint64_t);
  const size_t room = gpu.shared_memory_limit / glwe_bytes;
  const size_t level_count = shape.decomposition.level_count;
  // Fewer items with their accumulators are faster than more without.
  const bool shares_accumulators = shape.group_size == 1 && room > level_count;
  return sbl_size_min(room / (level_count + shares_accumulators), tile_items);
}

sable_status rotate_fused(sable_stream *stream, const RotationBatch &batch, size_t block_capacity) {
  const Gpu &gpu = gpu_of(stream);
  // As few items to a block as keeps the number of rounds over the GPU at its least.
  const size_t rounds = sbl_divide_up(batch.count, block_capacity * gpu.multiprocessor_count);
  const size_t items = sbl_divide_up(batch.count, rounds * gpu.multiprocessor_count);
  const size_t spectra_bytes = items * batch.rows() * batch.plan.points() * sizeof(double2);
  const size_t all_bytes = spectra_bytes + items * batch.glwe_size() * sizeof(uint64_t);
  const bool shares_accumulators = batch.classic() && all_bytes <= gpu.shared_memory_limit;
  const Grid grid = {unsigned(sbl_divide_up(batch.count, items)),
                     unsigned(sbl_size_min(batch.plan.points(), fourier::block_threads)),
                     shares_accumulators ? all_bytes : spectra_bytes};
  const auto kernel = fits_narrow_digits(batch.decomposition)
                          ? kernel_for<uint32_t>(batch.classic(), shares_accumulators)
                          : kernel_for<uint64_t>(batch.classic(), shares_accumulators);
  return launch(stream, kernel, grid, batch, int(items));
}

} // namespace sbl::cuda
