// The blind rotation for every shape: its key, and the choice between its two forms.
#include "cuda/torus/general_rotation.cuh"

namespace sbl::cuda {
namespace {

// Where the parts of a key start, in complex numbers.
struct KeyLayout {
  size_t roots;
  size_t ggsws;
  size_t step_polynomials;
  size_t step_points;

  explicit KeyLayout(const sable_bootstrap_shape &shape)
      : roots(fourier::Plan::twiddle_count(shape.polynomial_size)),
        ggsws(roots + 2 * shape.polynomial_size),
        step_polynomials(sbl_bootstrap_entry_count(&shape) * shape.decomposition.level_count *
                         (shape.glwe_dimension + 1) * (shape.glwe_dimension + 1)),
        step_points(step_polynomials * shape.polynomial_size / 2) {}
};

__global__ void compute_roots(double2 *roots, int log_order) {
  const uint32_t power = global_thread_index();
  roots[slot_of(power, log_order)] = root_of_unity(power << (32 - log_order));
}

bool suits(const Gpu &, const sable_bootstrap_shape &) {
  return true;
}

size_t key_size(const Gpu &, const sable_bootstrap_shape &shape) {
  const KeyLayout layout(shape);
  const size_t points = sbl_size_multiply(layout.step_points, sbl_bootstrap_step_count(&shape));
  return sbl_size_multiply(sbl_size_add(layout.ggsws, points), sizeof(double2));
}

sable_status convert_key(sable_stream *stream, const sable_bootstrap_key &key, const void *raw,
                         size_t first_step, size_t step_count) {
  const uint32_t size = key.shape.polynomial_size;
  const KeyLayout layout(key.shape);
  auto *values = static_cast<double2 *>(key.words.address);
  const fourier::Plan plan(size, values);
  if (first_step == 0) {
    SBL_TRY(fourier::fill_twiddles(stream, values, size));
    SBL_TRY(launch(stream, compute_roots, grid_for(2 * size), values + layout.roots,
                   plan.log_points + 2));
  }
  return convert_ggsw_polynomials(stream, plan,
                                  values + layout.ggsws + first_step * layout.step_points, raw,
                                  key.shape.word_bits, step_count * layout.step_polynomials);
}

size_t width(const Gpu &gpu, const sable_bootstrap_shape &shape) {
  return gpu.multiprocessor_count * sbl_size_max(fused_block_capacity(gpu, shape), 1);
}

// The fused form reads a step's whole key through one multiprocessor. For a few items and a large
// key, that takes longer than the spread form's launches.
bool is_worth_spreading(const Gpu &gpu, const RotationBatch &batch) {
  constexpr size_t large_step_bytes = 512 << 10;
  return batch.step_points() * sizeof(double2) >= large_step_bytes &&
         batch.count <= size_t(gpu.multiprocessor_count) / 2;
}

size_t items_per_block(const Gpu &gpu, const RotationJob &job, size_t block_capacity) {
  if (job.method == SABLE_BOOTSTRAP_LOW_LATENCY)
    return 1;
  if (job.method == SABLE_BOOTSTRAP_THROUGHPUT)
    return sbl_size_min(block_capacity, job.count);
  // As few as keeps the number of rounds over the GPU at its least.
  const size_t rounds = sbl_divide_up(job.count, block_capacity * gpu.multiprocessor_count);
  return sbl_divide_up(job.count, rounds * gpu.multiprocessor_count);
}

sable_status rotate(sable_stream *stream, const RotationJob &job) {
  const sable_bootstrap_shape &shape = job.key->shape;
  const KeyLayout layout(shape);
  const auto *values = static_cast<const double2 *>(job.key->words.address);
  const RotationBatch batch = {fourier::Plan(shape.polynomial_size, values),
                               values + layout.roots,
                               values + layout.ggsws,
                               shape.decomposition,
                               int(shape.glwe_dimension + 1),
                               int(sbl_bootstrap_entry_count(&shape)),
                               int(sbl_bootstrap_step_count(&shape)),
                               job.accumulators,
                               job.rotations,
                               job.count};
  const Gpu &gpu = gpu_of(stream);
  const size_t block_capacity = fused_block_capacity(gpu, shape);
  if (block_capacity == 0 ||
      (job.method != SABLE_BOOTSTRAP_THROUGHPUT && is_worth_spreading(gpu, batch)))
    return rotate_spread(stream, batch);
  return rotate_fused(stream, batch, items_per_block(gpu, job, block_capacity));
}

} // namespace

const BlindRotation general_rotation = {suits, key_size, convert_key, width, rotate};

} // namespace sbl::cuda
