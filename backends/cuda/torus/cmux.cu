// The CMUX: one external product, between a difference and a sum.
//
// Where an item's digit spectra fit a block it is one launch, which reads the operands and writes
// the result once. The items of a block are of one group, and share the reading of its selector.
// Larger shapes keep their spectra in scratch, as [level][row][item], and take a launch for each of
// the transforms and one for the product.
#include <algorithm>
#include <array>

#include "cuda/torus/block_product.cuh"
#include "cuda/torus/kernels.cuh"

namespace sbl::cuda {
namespace {

using fourier::Points;
using fourier::Run;
using fourier::thread_points;

constexpr int product_threads = 128;

// A job as kernels see it. Items are numbered from `first`.
struct Batch {
  sbl_cmux_job job;
  fourier::Plan plan;
  size_t first;
  int items;

  __host__ __device__ int columns() const { return job.shape.glwe.glwe_dimension + 1; }
  __host__ __device__ int level_count() const { return job.shape.decomposition.level_count; }
  __host__ __device__ int rows() const { return columns() * level_count(); }
  __device__ uint32_t size() const { return job.shape.glwe.polynomial_size; }
  __device__ bool is_stored(int column) const { return !job.clear || column == columns() - 1; }

  __device__ size_t operand_start(int item, int column) const {
    const size_t operand = (first + item) % job.operand_period * job.operand_stride;
    return (job.clear ? operand : operand * columns() + column) * size();
  }

  __device__ const double2 *selector(size_t group) const {
    return static_cast<const double2 *>(job.selectors) +
           group * job.selector_stride * rows() * columns() * plan.points();
  }

  // Decomposes O * X^-turn - Z. The digits of a mask that is not stored stay 0.
  template <class Stored, class Word>
  __device__ __forceinline__ void start_difference(PointDigits<Word> &digits, int item, int column,
                                                   Run run) const {
    if (!is_stored(column))
      return;
    const size_t start = operand_start(item, column);
    const Stored *if_zero = static_cast<const Stored *>(job.if_zero) + start;
    const Stored *if_one = static_cast<const Stored *>(job.if_one) + start;
    digits.start(run, plan.points(), [&](uint32_t i) {
      const Stored turned = __ldg(if_one + ((i + job.turn) & (size() - 1)));
      return from_word<Stored>(((i + job.turn) & size() ? -turned : turned) - __ldg(if_zero + i));
    });
  }

  template <class Stored>
  __device__ __forceinline__ void store_sum(int item, int column, Run run,
                                            const Points &points) const {
    const Stored *if_zero = static_cast<const Stored *>(job.if_zero) + operand_start(item, column);
    Stored *out = static_cast<Stored *>(job.out) + ((first + item) * columns() + column) * size();
    store_product(out, if_zero, is_stored(column), run, plan.points(), points);
  }
};

// ---- In one launch ----

// `batch.items` is the most that a block takes.
template <class Stored, class Word>
__global__ void __launch_bounds__(fourier::block_threads)
    select_in_blocks(Batch batch, uint32_t blocks_per_group) {
  const size_t group = blockIdx.x / blocks_per_group;
  const size_t group_end = min((group + 1) * batch.job.group_size, batch.job.count);
  batch.first = group * batch.job.group_size + size_t{blockIdx.x % blocks_per_group} * batch.items;
  const int items = min(size_t(batch.items), group_end - batch.first);
  const BlockProduct product = {batch.plan, batch.job.shape.decomposition, batch.columns(), items,
                                &dynamic_shared<double2>()};
  product.transform_digits<Word>([&](PointDigits<Word> &digits, int item, int column, Run run) {
    batch.start_difference<Stored>(digits, item, column, run);
  });
  product.multiply([&](auto &products, const Tile &tile, int slot, int) {
    products.add({batch.selector(group) + slot, batch.plan.points(), batch.level_count()}, tile);
  });
  product.transform_back([&](int item, int column, Run run, const Points &points) {
    batch.store_sum<Stored>(item, column, run, points);
  });
}

template <class Stored, class Word>
sable_status select_fused(sable_stream *stream, Batch batch, size_t block_capacity) {
  const size_t count = batch.job.count;
  const size_t group_size = batch.job.group_size;
  const unsigned threads = BlockProduct::thread_count(batch.plan);
  // A team for each polynomial, unless that would leave multiprocessors idle.
  const size_t team_count = threads * thread_points / batch.plan.points();
  const size_t items =
      std::min({block_capacity, group_size, sbl_size_max(team_count / batch.columns(), 1),
                sbl_divide_up(count, gpu_of(stream).multiprocessor_count)});
  const size_t blocks_per_group = sbl_divide_up(group_size, items);
  const size_t blocks =
      count / group_size * blocks_per_group + sbl_divide_up(count % group_size, items);
  batch.items = int(items);
  const Grid grid = {unsigned(blocks), threads,
                     items * batch.rows() * batch.plan.points() * sizeof(double2)};
  return launch(stream, select_in_blocks<Stored, Word>, grid, batch, uint32_t(blocks_per_group));
}

// ---- Through global memory ----

template <class Stored, class Word> struct DifferenceDigits {
  Batch batch;

  __device__ __forceinline__ void load(Points &points, int spectrum, Run run) const {
    const int row = spectrum / batch.items;
    PointDigits<Word> digits(batch.job.shape.decomposition);
    batch.start_difference<Stored>(digits, spectrum % batch.items, row % batch.columns(), run);
    digits.skip_to(points, row / batch.columns());
  }
};

template <class Stored> struct Sums {
  Batch batch;

  __device__ __forceinline__ void store(int spectrum, Run run, const Points &points) const {
    batch.store_sum<Stored>(spectrum % batch.items, spectrum / batch.items, run, points);
  }
};

// Neighbouring blocks take the same frequencies of different items, and so share a group's selector
// in cache.
template <int columns>
__global__ void __launch_bounds__(product_threads)
    multiply_by_selector(const Batch batch, double2 *spectra) {
  const int slot = blockIdx.y * product_threads + threadIdx.x;
  const int point_count = batch.plan.points();
  const Tile tile = {spectra + blockIdx.x * point_count +
                         index_of(slot, batch.plan.log_part_points),
                     1, point_count, batch.items * point_count};
  const double2 *selector = batch.selector((batch.first + blockIdx.x) / batch.job.group_size);
  Products<columns> products;
  products.add({selector + slot, point_count, batch.level_count()}, tile);
  products.store(tile);
}

template <class Stored, class Word> sable_status select_spread(sable_stream *stream, Batch batch) {
  constexpr std::array product_kernels = {multiply_by_selector<2>, multiply_by_selector<3>,
                                          multiply_by_selector<4>, multiply_by_selector<5>};
  const size_t item_points = size_t(batch.rows()) * batch.plan.points();
  const size_t capacity = fourier::chunk_of_spectra(stream, batch.job.count, item_points);
  Scratch<double2> scratch(stream);
  SBL_TRY(scratch.allocate(capacity * item_points));
  const fourier::Spectra spectra = {scratch.get(), batch.plan.log_points};
  for (; batch.first < batch.job.count; batch.first += capacity) {
    const size_t items = sbl_size_min(capacity, batch.job.count - batch.first);
    batch.items = int(items);
    SBL_TRY(fourier::transform_batch<false>(stream, batch.plan, spectra,
                                            DifferenceDigits<Stored, Word>{batch}, spectra.values,
                                            items * batch.rows()));
    SBL_TRY(launch(stream, product_kernels[batch.columns() - 2],
                   {dim3(items, batch.plan.points() / product_threads), product_threads}, batch,
                   spectra.values));
    SBL_TRY(fourier::transform_batch<true>(stream, batch.plan, Sums<Stored>{batch}, spectra,
                                           spectra.values, items * batch.columns()));
  }
  return SABLE_OK;
}

template <class Stored, class Word> sable_status select(sable_stream *stream, const Batch &batch) {
  const sable_glwe_shape glwe = batch.job.shape.glwe;
  const size_t fitting =
      BlockProduct::glwe_room(gpu_of(stream), glwe.glwe_dimension, glwe.polynomial_size) /
      batch.level_count();
  if (fitting == 0)
    return select_spread<Stored, Word>(stream, batch);
  return select_fused<Stored, Word>(stream, batch, sbl_size_min(fitting, tile_items));
}

} // namespace

sable_status cmux(sable_stream *stream, const sbl_cmux_job *job) {
  fourier::ScratchPlan plan(stream, job->shape.glwe.polynomial_size);
  SBL_TRY(plan.fill());
  Batch batch = {*job, plan.get(), 0, 0};
  batch.job.group_size = sbl_size_min(job->group_size, job->count);
  if (job->shape.glwe.word_bits == 32)
    return select<uint32_t, uint32_t>(stream, batch);
  return fits_narrow_digits(job->shape.decomposition) ? select<uint64_t, uint32_t>(stream, batch)
                                                      : select<uint64_t, uint64_t>(stream, batch);
}

} // namespace sbl::cuda
