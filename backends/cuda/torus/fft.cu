// The public FFT, and the table of twiddles for every transform. Up to N = 8192 a polynomial is
// read once and written once, both coalesced, so the speed is that of the memory.
#include "cuda/torus/fft_batch.cuh"
#include "cuda/torus/kernels.cuh"

namespace sbl::cuda {
namespace fourier {
namespace {

// The twiddle that splits a branch after `depth` levels: exp(i pi (4 branch + 1) / 2^(depth + 2)).
__device__ double2 twiddle(int depth, uint32_t branch) {
  return root_of_unity((4 * branch + 1) << (29 - depth));
}

__global__ void compute_twiddles(double2 *twiddles, const Plan plan) {
  const int index = static_cast<int>(global_thread_index());
  if (index >= plan.points() + thread_points)
    return;
  const int node = max(index & (plan.part_points() - 1), 1); // a table's entry 0 is not used
  const int depth = 31 - __clz(node);
  const int branch = node - (1 << depth);
  const int part = index >> plan.log_part_points;
  twiddles[index] = index < plan.points()
                        ? twiddle(depth + plan.log_parts(), branch << plan.log_parts() | part)
                        : twiddle(depth, branch);
}

template <class Real> struct Coefficients {
  Real *values;
  int log_points;

  __device__ Real *of(size_t polynomial) const { return values + (2 * polynomial << log_points); }

  __device__ void load(Points &points, size_t polynomial, Run run) const {
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      points[r] = make_double2(of(polynomial)[run[r]], of(polynomial)[run[r] + (1 << log_points)]);
  }
  __device__ void store(size_t polynomial, Run run, const Points &points) const {
    const double scale = 1.0 / (1 << log_points);
#pragma unroll
    for (int r = 0; r < thread_points; r++) {
      of(polynomial)[run[r]] = points[r].x * scale;
      of(polynomial)[run[r] + (1 << log_points)] = points[r].y * scale;
    }
  }
};

// Spectra in natural order. A caller's buffer need only be aligned to a double.
template <class Real> struct Frequencies {
  Real *values;
  Plan plan;

  __device__ Real *at(size_t polynomial, int position) const {
    return values + 2 * ((polynomial << plan.log_points) + plan.frequency(position));
  }
  __device__ bool aligned() const {
    return reinterpret_cast<uintptr_t>(values) % sizeof(double2) == 0;
  }

  __device__ void load(Points &points, size_t polynomial, Run run) const {
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      points[r] = make_double2(at(polynomial, run[r])[0], at(polynomial, run[r])[1]);
  }
  __device__ void store(size_t polynomial, Run run, const Points &points) const {
#pragma unroll
    for (int r = 0; r < thread_points; r++) {
      Real *value = at(polynomial, run[r]);
      if (aligned()) {
        *reinterpret_cast<double2 *>(value) = points[r];
      } else {
        value[0] = points[r].x;
        value[1] = points[r].y;
      }
    }
  }
};

sable_status transform_chunk(sable_stream *stream, const Plan &plan, double *out, const double *in,
                             double2 *between, size_t count, bool inverse) {
  if (inverse)
    return transform_batch<true>(stream, plan, Coefficients<double>{out, plan.log_points},
                                 Frequencies<const double>{in, plan}, between, count);
  return transform_batch<false>(stream, plan, Frequencies<double>{out, plan},
                                Coefficients<const double>{in, plan.log_points}, between, count);
}

} // namespace

sable_status fill_twiddles(sable_stream *stream, double2 *twiddles, uint32_t polynomial_size) {
  return launch(stream, compute_twiddles, grid_for(Plan::twiddle_count(polynomial_size)), twiddles,
                Plan(polynomial_size, twiddles));
}

} // namespace fourier

sable_status fft(sable_stream *stream, const sbl_fft_job *job) {
  const size_t size = job->polynomial_size;
  fourier::ScratchPlan scratch_plan(stream, size);
  SBL_TRY(scratch_plan.fill());
  const fourier::Plan plan = scratch_plan.get();

  Scratch<double2> between(stream);
  size_t capacity = job->count;
  if (plan.log_parts() > 0) {
    capacity = fourier::chunk_of_spectra(stream, job->count, plan.points());
    SBL_TRY(between.allocate(capacity * plan.points()));
  }
  for (size_t first = 0; first < job->count; first += capacity)
    SBL_TRY(fourier::transform_chunk(stream, plan, job->out + first * size, job->in + first * size,
                                     between.get(), sbl_size_min(capacity, job->count - first),
                                     job->inverse));
  return SABLE_OK;
}

} // namespace sbl::cuda
