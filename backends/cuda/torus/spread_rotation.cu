// The general blind rotation through global memory, in three launches a step (five above
// N = 8192): transform the digits, multiply by the key, transform back.
//
// Scratch holds the digit spectra as [level][row][item], and the products replace the first level.
// Nothing needs to fit a block but one part of a transform, and each launch is spread over the GPU:
// a team for each spectrum, then a thread for each frequency and each four entries of the key. So
// even one item reads a large key at the speed of the whole memory.
#include "cuda/torus/general_rotation.cuh"

namespace sbl::cuda {
namespace {

using fourier::Points;
using fourier::Run;

constexpr int product_threads = 128;
constexpr int thread_entries = 4;

template <class Word> struct StepDigits {
  RotationBatch batch;
  int step;

  __device__ __forceinline__ void load(Points &points, int spectrum, Run run) const {
    const int items = batch.count;
    const int row = spectrum / items;
    PointDigits<Word> digits(batch.decomposition);
    batch.start_digits(digits, batch.classic(), step, spectrum % items, row % batch.columns, run);
    digits.skip_to(points, row / batch.columns);
  }
};

struct Accumulators {
  RotationBatch batch;

  __device__ __forceinline__ void store(int spectrum, Run run, const Points &points) const {
    const int items = batch.count;
    batch.update(batch.classic(), spectrum % items, spectrum / items, run, points);
  }
};

// How many threads share a frequency. They lie evenly over a warp.
__host__ __device__ int sharer_count(const RotationBatch &batch) {
  return batch.classic() ? 1 : batch.entry_count / thread_entries;
}

template <int columns>
__device__ __forceinline__ void add_lanes(Products<columns> &products, const Tile &tile,
                                          int distance) {
  products.for_each_item(tile, [&](int item) {
#pragma unroll
    for (double2 &sum : products.sums[item]) {
      sum.x += __shfl_xor_sync(whole_warp, sum.x, distance);
      sum.y += __shfl_xor_sync(whole_warp, sum.y, distance);
    }
  });
}

// Neighbouring blocks take the same frequencies of different tiles, and so share the key in cache.
template <bool classic, int columns>
__global__ void __launch_bounds__(product_threads)
    multiply_by_key(const RotationBatch batch, double2 *spectra, int step) {
  const int warp_slots = warp_size / sharer_count(batch);
  const int warp = (blockIdx.y * product_threads + threadIdx.x) / warp_size;
  const int slot = warp * warp_slots + threadIdx.x % warp_slots;
  const int sharer = threadIdx.x % warp_size / warp_slots;
  const int position = index_of(slot, batch.plan.log_part_points);
  const int items = batch.count;
  const int first_item = blockIdx.x * tile_items;
  const int point_count = batch.plan.points();
  const Tile tile = {spectra + first_item * point_count + position,
                     min(items - first_item, tile_items), point_count, items * point_count};

  Products<columns> products;
  if (classic) {
    products.add(batch.key(step, slot), tile);
  } else {
    products.add(batch.key(step, slot), batch.monomials(step, first_item, position),
                 sharer * thread_entries, thread_entries, tile);
    for (int distance = warp_slots; distance < warp_size; distance *= 2)
      add_lanes(products, tile, distance);
  }
  if (sharer == 0)
    products.store(tile);
}

using ProductKernel = void (*)(RotationBatch, double2 *, int);
const ProductKernel product_kernels[2][4] = {{multiply_by_key<false, 2>, multiply_by_key<false, 3>,
                                              multiply_by_key<false, 4>, multiply_by_key<false, 5>},
                                             {multiply_by_key<true, 2>, multiply_by_key<true, 3>,
                                              multiply_by_key<true, 4>, multiply_by_key<true, 5>}};

template <class Word>
sable_status rotate_chunk(sable_stream *stream, const RotationBatch &batch, double2 *scratch) {
  const fourier::Spectra spectra = {scratch, batch.plan.log_points};
  const ProductKernel product_kernel = product_kernels[batch.classic()][batch.columns - 2];
  const Grid product_grid = {dim3(sbl_divide_up(batch.count, tile_items),
                                  batch.plan.points() * sharer_count(batch) / product_threads),
                             product_threads};
  for (int step = 0; step < batch.step_count; step++) {
    SBL_TRY(fourier::transform_batch<false>(stream, batch.plan, spectra,
                                            StepDigits<Word>{batch, step}, scratch,
                                            batch.count * batch.rows()));
    SBL_TRY(launch(stream, product_kernel, product_grid, batch, scratch, step));
    SBL_TRY(fourier::transform_batch<true>(stream, batch.plan, Accumulators{batch}, spectra,
                                           scratch, batch.count * batch.columns));
  }
  return SABLE_OK;
}

} // namespace

sable_status rotate_spread(sable_stream *stream, const RotationBatch &batch) {
  const size_t item_points = size_t(batch.rows()) * batch.plan.points();
  const size_t capacity = fourier::chunk_of_spectra(stream, batch.count, item_points, tile_items);
  Scratch<double2> spectra(stream);
  SBL_TRY(spectra.allocate(capacity * item_points));
  const auto rotate =
      fits_narrow_digits(batch.decomposition) ? rotate_chunk<uint32_t> : rotate_chunk<uint64_t>;
  for (size_t first = 0; first < batch.count; first += capacity)
    SBL_TRY(rotate(stream, batch.slice(first, capacity), spectra.get()));
  return SABLE_OK;
}

} // namespace sbl::cuda
