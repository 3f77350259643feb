// The general blind rotation in one launch. A block takes up to four items through all the steps.
//
// Each step is a product as in block_product.cuh. A classic step touches its accumulators four
// times, so they join the spectra in shared memory if there is room; otherwise they stay in global
// memory, and so in the cache.
#include "cuda/torus/block_product.cuh"
#include "cuda/torus/general_rotation.cuh"

namespace sbl::cuda {
namespace {

using fourier::Points;
using fourier::Run;

template <bool classic, class Word>
__device__ __forceinline__ void take_step(const RotationBatch &batch, double2 *spectra, int step) {
  const BlockProduct product = {batch.plan, batch.decomposition, batch.columns, int(batch.count),
                                spectra};
  product.transform_digits<Word>([&](PointDigits<Word> &digits, int item, int column, Run run) {
    batch.start_digits(digits, classic, step, item, column, run);
  });
  product.multiply([&](auto &products, const Tile &tile, int slot, int position) {
    if (classic)
      products.add(batch.key(step, slot), tile);
    else
      products.add(batch.key(step, slot), batch.monomials(step, 0, position), 0, batch.entry_count,
                   tile);
  });
  product.transform_back([&](int item, int column, Run run, const Points &points) {
    batch.update(classic, item, column, run, points);
  });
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
  for (int step = 0; step < batch.step_count; step++)
    take_step<classic, Word>(batch, spectra, step);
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
  const size_t room = BlockProduct::glwe_room(gpu, shape.glwe_dimension, shape.polynomial_size);
  const size_t level_count = shape.decomposition.level_count;
  // Fewer items with their accumulators are faster than more without.
  const bool shares_accumulators = shape.group_size == 1 && room > level_count;
  return sbl_size_min(room / (level_count + shares_accumulators), tile_items);
}

sable_status rotate_fused(sable_stream *stream, const RotationBatch &batch, size_t items) {
  const Gpu &gpu = gpu_of(stream);
  const size_t spectra_bytes = items * batch.rows() * batch.plan.points() * sizeof(double2);
  const size_t all_bytes = spectra_bytes + items * batch.glwe_size() * sizeof(uint64_t);
  const bool shares_accumulators = batch.classic() && all_bytes <= gpu.shared_memory_limit;
  const Grid grid = {unsigned(sbl_divide_up(batch.count, items)),
                     BlockProduct::thread_count(batch.plan),
                     shares_accumulators ? all_bytes : spectra_bytes};
  const auto kernel = fits_narrow_digits(batch.decomposition)
                          ? kernel_for<uint32_t>(batch.classic(), shares_accumulators)
                          : kernel_for<uint64_t>(batch.classic(), shares_accumulators);
  return launch(stream, kernel, grid, batch, int(items));
}

} // namespace sbl::cuda
