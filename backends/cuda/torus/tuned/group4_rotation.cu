// The default set's key, and the choice between its kernels.
#include "cuda/torus/tuned/group4_rotation.cuh"
#include "cuda/torus/tuned/key_transform.cuh"

namespace sbl::cuda {
namespace {

using namespace tuned;
using namespace tuned::group4;

RootTable *roots_of(const sable_bootstrap_key &key) {
  return static_cast<RootTable *>(key.words.address);
}

StepKey *steps_of(const sable_bootstrap_key &key) {
  return reinterpret_cast<StepKey *>(roots_of(key) + 1);
}

__global__ void fill_roots(RootTable *table) {
  table->powers[global_thread_index()] = psi_power(static_cast<int>(global_thread_index()));
}

bool suits(const Gpu &gpu, const sable_bootstrap_shape &shape) {
  return has_tuned_size(shape) && shape.group_size == 4 &&
         shape.decomposition.base_log == base_log && throughput_kernel_runs_on(gpu);
}

sable_status convert_key(sable_stream *stream, const sable_bootstrap_key &key, const void *raw,
                         size_t first_step, size_t step_count) {
  if (first_step == 0)
    SBL_TRY(launch(stream, fill_roots, grid_for(root_count), roots_of(key)));
  return transform_key(stream, steps_of(key) + first_step, raw, step_count);
}

size_t key_size(const Gpu &, const sable_bootstrap_shape &shape) {
  return sizeof(RootTable) + sbl_bootstrap_step_count(&shape) * sizeof(StepKey);
}

size_t width(const Gpu &gpu, const sable_bootstrap_shape &) {
  return static_cast<size_t>(gpu.multiprocessor_count) * product_items;
}

// A round of the throughput kernel takes as long, full or not, as four ciphertexts for each
// multiprocessor take on the low-latency path. So that path gets a last round with fewer, unless
// the budget would leave it only a few at a time.
size_t low_latency_count(const sable_stream *stream, const RotationJob &job) {
  if (job.method != SABLE_BOOTSTRAP_AUTO)
    return job.method == SABLE_BOOTSTRAP_LOW_LATENCY ? job.count : 0;
  const size_t last_round = job.count % width(gpu_of(stream), job.key->shape);
  const size_t at_once = low_latency_capacity(stream, sbl_bootstrap_step_count(&job.key->shape));
  return last_round <= 4 * at_once ? last_round : 0;
}

sable_status rotate(sable_stream *stream, const RotationJob &job) {
  const Batch batch = {roots_of(*job.key), steps_of(*job.key),
                       job.accumulators,   job.rotations,
                       job.count,          sbl_bootstrap_step_count(&job.key->shape)};
  const size_t quick_count = low_latency_count(stream, job);
  const size_t bulk_count = job.count - quick_count;
  if (bulk_count)
    SBL_TRY(rotate_for_throughput(stream, batch.part(0, bulk_count)));
  return quick_count ? rotate_for_latency(stream, batch.part(bulk_count, quick_count)) : SABLE_OK;
}

} // namespace

const BlindRotation group4_rotation = {suits, key_size, convert_key, width, rotate};

} // namespace sbl::cuda
