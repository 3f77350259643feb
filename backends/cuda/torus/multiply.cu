// Exact products of polynomials, from the spectra of their limbs.
//
// Scratch holds those spectra as [polynomial][limb]. The limbs are cut as a forward transform loads
// them, and their products are summed as an inverse transform loads them, so there is no other pass
// over memory. Each inverse transform adds one limb of a result to the output.
#include "cuda/torus/fft_batch.cuh"
#include "cuda/torus/kernels.cuh"
#include "cuda/torus/words.cuh"

namespace sbl::cuda {
namespace {

using fourier::Points;
using fourier::Run;
using fourier::Spectra;
using fourier::thread_points;

// The limbs of polynomials `first`, `first` + 1, ... of a list that repeats.
template <class Word> struct Limbs {
  const Word *words;
  size_t first;
  size_t period;
  uint32_t limb_bits;
  uint32_t limb_count;
  int point_count;

  __device__ void load(Points &points, uint32_t spectrum, Run run) const {
    const Word *polynomial = words + (first + spectrum / limb_count) % period * 2 * point_count;
    const uint32_t limb = spectrum % limb_count;
    const int64_t half_base = int64_t{1} << (limb_bits - 1);
    Word carries = 0; // with half the base added to each, limbs are plain fields of bits
    for (uint32_t i = 0; i + 1 < limb_count; i++)
      carries += half_base << (i * limb_bits);
    const auto limb_at = [&](int i) -> double {
      const int64_t rest = std::make_signed_t<Word>(polynomial[i] + carries) >> (limb * limb_bits);
      return limb + 1 == limb_count ? rest : (rest & (2 * half_base - 1)) - half_base;
    };
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      points[r] = make_double2(limb_at(run[r]), limb_at(run[r] + point_count));
  }
};

struct LimbProducts {
  Spectra left;
  Spectra right;
  uint32_t left_limb_count;
  uint32_t right_limb_count;
  uint32_t right_count;

  __device__ void load(Points &points, uint32_t spectrum, Run run) const {
    const uint32_t first_right = spectrum / left_limb_count % right_count * right_limb_count;
    const uint32_t term_count = min(spectrum % left_limb_count + 1, right_limb_count);
#pragma unroll
    for (double2 &point : points)
      point = {};
    for (uint32_t j = 0; j < term_count; j++)
#pragma unroll
      for (int r = 0; r < thread_points; r++)
        points[r] = multiply_add(left.at(spectrum - j, run[r]), right.at(first_right + j, run[r]),
                                 points[r]);
  }
};

template <class Word> struct LimbSums {
  Word *words;
  uint32_t limb_bits;
  uint32_t limb_count;
  int point_count;

  __device__ void store(uint32_t spectrum, Run run, const Points &points) const {
    Word *polynomial = words + size_t{spectrum / limb_count} * 2 * point_count;
    const uint32_t shift = spectrum % limb_count * limb_bits;
    const double scale = 1.0 / point_count;
    const auto add = [&](int i, double value) {
      add_atomically(polynomial + i, static_cast<Word>(__double2ll_rn(value * scale)) << shift);
    };
#pragma unroll
    for (int r = 0; r < thread_points; r++) {
      add(run[r], points[r].x);
      add(run[r] + point_count, points[r].y);
    }
  }
};

// Of scratch. Products of several parts need a place between the two halves of their transform.
size_t spectra_per_item(const sbl_multiply_job &job, const fourier::Plan &plan) {
  return job.right_limb_count + job.left_limb_count * (plan.log_parts() > 0 ? 2 : 1);
}

template <class Word>
sable_status multiply_chunk(sable_stream *stream, const sbl_multiply_job &job,
                            const fourier::Plan &plan, double2 *scratch, size_t first,
                            size_t count) {
  const auto right_count = static_cast<uint32_t>(sbl_size_min(job.right_count, count));
  const size_t left_spectra = count * job.left_limb_count;
  const size_t right_spectra = size_t{right_count} * job.right_limb_count;
  const Spectra left = {scratch, plan.log_points};
  const Spectra right = {left.values + left_spectra * plan.points(), plan.log_points};
  double2 *const between = right.values + right_spectra * plan.points();
  const auto limbs_of = [&](const void *words, size_t period, uint32_t limb_count) {
    return Limbs<Word>{
        static_cast<const Word *>(words), first, period, job.limb_bits, limb_count, plan.points()};
  };
  SBL_TRY(fourier::transform_batch<false>(stream, plan, left,
                                          limbs_of(job.left, job.count, job.left_limb_count),
                                          left.values, left_spectra));
  SBL_TRY(fourier::transform_batch<false>(
      stream, plan, right, limbs_of(job.right, job.right_count, job.right_limb_count), right.values,
      right_spectra));

  Word *const out = static_cast<Word *>(job.out) + first * job.polynomial_size;
  SBL_TRY(stream->device->runtime->zero(stream, out, count * job.polynomial_size * sizeof(Word)));
  return fourier::transform_batch<true>(
      stream, plan, LimbSums<Word>{out, job.limb_bits, job.left_limb_count, plan.points()},
      LimbProducts{left, right, job.left_limb_count, job.right_limb_count, right_count}, between,
      left_spectra);
}

} // namespace

sable_status multiply_polynomials(sable_stream *stream, const sbl_multiply_job *job) {
  fourier::ScratchPlan plan(stream, job->polynomial_size);
  SBL_TRY(plan.fill());
  const size_t item_points = spectra_per_item(*job, plan.get()) * plan.get().points();
  const size_t capacity = fourier::chunk_of_spectra(stream, job->count, item_points);
  Scratch<double2> spectra(stream);
  SBL_TRY(spectra.allocate(capacity * item_points));
  const auto run = job->word_bits == 64 ? multiply_chunk<uint64_t> : multiply_chunk<uint32_t>;
  for (size_t first = 0; first < job->count; first += capacity)
    SBL_TRY(run(stream, *job, plan.get(), spectra.get(), first,
                sbl_size_min(capacity, job->count - first)));
  return SABLE_OK;
}

} // namespace sbl::cuda
