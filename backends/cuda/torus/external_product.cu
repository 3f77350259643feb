// GGSWs in the layout that external_product.cuh describes.
#include "cuda/torus/external_product.cuh"
#include "cuda/torus/kernels.cuh"

namespace sbl::cuda {
namespace {

using fourier::Points;
using fourier::Run;
using fourier::thread_points;

struct GgswWords {
  const void *words;
  uint32_t word_bits;
  int log_points;

  __device__ void load(Points &points, size_t polynomial, Run run) const {
    // The inverse transform's factor is taken out here, once for all products.
    const double scale = 0x1p-64 / (1 << log_points);
    const auto coefficient = [&](int i) {
      const uint64_t fraction = load_fraction(words, (2 * polynomial << log_points) + i, word_bits);
      return static_cast<double>(static_cast<int64_t>(fraction)) * scale;
    };
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      points[r] = make_double2(coefficient(run[r]), coefficient(run[r] + (1 << log_points)));
  }
};

struct GgswSpectra {
  double2 *values;
  fourier::Plan plan;

  __device__ void store(size_t polynomial, Run run, const Points &points) const {
#pragma unroll
    for (int r = 0; r < thread_points; r++)
      values[(polynomial << plan.log_points) + slot_of(run[r], plan.log_part_points)] = points[r];
  }
};

} // namespace

sable_status convert_ggsw_polynomials(sable_stream *stream, const fourier::Plan &plan,
                                      double2 *spectra, const void *words, uint32_t word_bits,
                                      size_t count) {
  return fourier::transform_batch<false>(stream, plan, GgswSpectra{spectra, plan},
                                         GgswWords{words, word_bits, plan.log_points}, spectra,
                                         count);
}

sable_status ggsw_convert(sable_stream *stream, void *selectors, const void *raw,
                          sable_ggsw_shape shape, size_t count) {
  fourier::ScratchPlan plan(stream, shape.glwe.polynomial_size);
  SBL_TRY(plan.fill());
  return convert_ggsw_polynomials(stream, plan.get(), static_cast<double2 *>(selectors), raw,
                                  shape.glwe.word_bits, count * sbl_ggsw_polynomial_count(shape));
}

} // namespace sbl::cuda
