// Batches of transforms of any size, between a source and a sink in global memory.
//
// A transform of up to 2^12 points is one part, which a team of threads does in shared memory. A
// larger one takes its first four levels through global memory, and each of the 16 branches is then
// a part. A spectrum is its parts end to end; `Plan::frequency` says what each position holds.
//
// A source has `load(points, polynomial, run)` and a sink `store(polynomial, run, points)`.
#ifndef SBL_CUDA_TORUS_FFT_BATCH_CUH
#define SBL_CUDA_TORUS_FFT_BATCH_CUH

#include "cuda/torus/fft.cuh"

namespace sbl::cuda::fourier {

struct Plan {
  int log_points;
  int log_part_points;
  const double2 *twiddles; // a table for each part, then one for the pass that makes the parts

  Plan(uint32_t polynomial_size, const double2 *table)
      : log_points(__builtin_ctz(polynomial_size) - 1),
        log_part_points(log_points > log_block_points ? log_points - pass_levels : log_points),
        twiddles(table) {}

  static size_t twiddle_count(uint32_t polynomial_size) {
    return polynomial_size / 2 + thread_points;
  }

  __host__ __device__ int points() const { return 1 << log_points; }
  __host__ __device__ int part_points() const { return 1 << log_part_points; }
  __host__ __device__ int log_parts() const { return log_points - log_part_points; }
  __device__ int frequency(int position) const {
    return (position & (part_points() - 1)) << log_parts() | position >> log_part_points;
  }
};

sable_status fill_twiddles(sable_stream *stream, double2 *twiddles, uint32_t polynomial_size);

// A plan for the work that is queued within a scope, with no key to keep its twiddles.
class ScratchPlan {
public:
  ScratchPlan(sable_stream *stream, uint32_t polynomial_size)
      : stream_(stream), polynomial_size_(polynomial_size), twiddles_(stream) {}

  sable_status fill() {
    SBL_TRY(twiddles_.allocate(Plan::twiddle_count(polynomial_size_)));
    return fill_twiddles(stream_, twiddles_.get(), polynomial_size_);
  }
  Plan get() const { return Plan(polynomial_size_, twiddles_.get()); }

private:
  sable_stream *stream_;
  uint32_t polynomial_size_;
  Scratch<double2> twiddles_;
};

// How many items' spectra to keep in scratch at once. They take half of the budget, which leaves
// room for twiddles or accumulators.
inline size_t chunk_of_spectra(const sable_stream *stream, size_t count, size_t item_points,
                               size_t multiple = 1) {
  // More points than this gain nothing, and fewer keep the kernels' indices within 32 bits.
  constexpr size_t most_points = size_t{1} << 26;
  return chunk_size(stream, sbl_size_min(count, most_points / item_points),
                    2 * item_points * sizeof(double2), multiple);
}

// A source and sink of points as they are.
struct Spectra {
  double2 *values;
  int log_points;

  __device__ double2 &at(size_t polynomial, int position) const {
    return values[(polynomial << log_points) + position];
  }
  __device__ void load(Points &points, size_t polynomial, Run run) const {
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      points[r] = at(polynomial, run[r]);
  }
  __device__ void store(size_t polynomial, Run run, const Points &points) const {
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      at(polynomial, run[r]) = points[r];
  }
};

template <bool inverse, class Source, class Sink>
__global__ void __launch_bounds__(block_threads, 2)
    transform_parts(const Plan plan, const Sink sink, const Source source, size_t count) {
  double2 *const shared_points = &dynamic_shared<double2>();
  const Transform transform(plan.log_part_points);
  const size_t part = size_t{blockIdx.x} * transform.team_count() + transform.team();
  const size_t polynomial = part >> plan.log_parts();
  const bool busy = polynomial < count;
  const int start = static_cast<int>(part << plan.log_part_points) & (plan.points() - 1);
  const Run run = {start + transform.run().first, transform.run().log_stride};
  double2 *work = busy ? shared_points + (transform.team() << plan.log_part_points) : nullptr;

  Points points = {};
  if (busy)
    source.load(points, polynomial, run);
  if (inverse)
    transform.inverse(points, work, plan.twiddles + start);
  else
    transform.forward(points, work, plan.twiddles + start);
  if (busy)
    sink.store(polynomial, run, points);
}

template <bool inverse, class Source, class Sink>
__global__ void __launch_bounds__(block_threads)
    transform_across_parts(const Plan plan, const Sink sink, const Source source) {
  const size_t polynomial = global_thread_index() >> plan.log_part_points;
  const Run run = {static_cast<int>(global_thread_index() & (plan.part_points() - 1)),
                   plan.log_part_points};
  Points points;
  source.load(points, polynomial, run);
  first_pass<inverse>(points, plan.twiddles + plan.points());
  sink.store(polynomial, run, points);
}

template <bool inverse, class Source, class Sink>
sable_status launch_parts(sable_stream *stream, const Plan &plan, const Sink &sink,
                          const Source &source, size_t count) {
  // Small blocks spread a small batch over more multiprocessors.
  const size_t team_threads = plan.part_points() / thread_points;
  const size_t threads = sbl_size_max(team_threads, block_threads / 2);
  Grid grid = grid_for((count << plan.log_parts()) * team_threads, threads);
  grid.shared_bytes = threads * sizeof(Points);
  return launch(stream, transform_parts<inverse, Source, Sink>, grid, plan, sink, source, count);
}

// Transforms `count` polynomials. Those of several parts pass through `between`, which may be the
// memory of the side that holds spectra, if that side keeps each part in its own place.
template <bool inverse, class Source, class Sink>
sable_status transform_batch(sable_stream *stream, const Plan &plan, const Sink &sink,
                             const Source &source, double2 *between, size_t count) {
  if (plan.log_parts() == 0)
    return launch_parts<inverse>(stream, plan, sink, source, count);
  const Spectra parts = {between, plan.log_points};
  const Grid across = grid_for(count << plan.log_part_points, block_threads);
  if constexpr (inverse) {
    SBL_TRY(launch_parts<true>(stream, plan, parts, source, count));
    return launch(stream, transform_across_parts<true, Spectra, Sink>, across, plan, sink, parts);
  } else {
    SBL_TRY(launch(stream, transform_across_parts<false, Source, Spectra>, across, plan, parts,
                   source));
    return launch_parts<false>(stream, plan, sink, parts, count);
  }
}

} // namespace sbl::cuda::fourier

#endif
