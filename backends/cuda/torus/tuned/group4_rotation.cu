#include "cuda/torus/tuned/group4_rotation.cuh"

namespace sbl::cuda {
namespace {

using namespace tuned;
using namespace tuned::group4;

bool suits(const Gpu &gpu, const sable_bootstrap_shape &shape) {
  return shape.group_size == 4 && shape.glwe_dimension == 1 &&
         shape.polynomial_size == polynomial_size && shape.word_bits == 64 &&
         shape.decomposition.base_log == base_log && shape.decomposition.level_count == 1 &&
         throughput_kernel_runs_on(gpu);
}

size_t key_size(const Gpu &, const sable_bootstrap_shape &shape) {
  return sbl_bootstrap_step_count(&shape) * sizeof(StepKey);
}

size_t width(const Gpu &gpu, const sable_bootstrap_shape &) {
  return static_cast<size_t>(gpu.multiprocessor_count) * product_items;
}

sable_status rotate(sable_stream *stream, const RotationJob &job) {
  const Batch batch = {static_cast<const StepKey *>(job.key->words.address), job.accumulators,
                       job.rotations, job.count, sbl_bootstrap_step_count(&job.key->shape)};
  return rotate_for_throughput(stream, batch);
}

} // namespace

const BlindRotation group4_rotation = {suits, key_size, convert_key, width, rotate};

} // namespace sbl::cuda
