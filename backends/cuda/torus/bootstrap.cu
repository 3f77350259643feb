// What surrounds a blind rotation: the modulus switch, the first accumulators and the extraction.
// They move 80 KB a ciphertext, which costs a few thousandths of the rotation's time, and leave
// the rotation kernels with one plain interface.
#include <initializer_list>

#include "cuda/torus/blind_rotation.cuh"
#include "cuda/torus/kernels.cuh"
#include "cuda/torus/modulus_switch.cuh"

namespace sbl::cuda {
namespace {

constexpr unsigned threads_per_block = 1024;

// One chunk of a job. A block takes one ciphertext.
struct Chunk {
  sbl_bootstrap_job job;
  sable_bootstrap_shape shape;
  size_t first;
  uint64_t *accumulators;
  uint32_t *rotations;
  uint32_t entry_count;
  uint32_t rotation_count; // of one ciphertext

  __device__ size_t item() const { return first + blockIdx.x; }
  __host__ __device__ uint32_t mask_size() const {
    return shape.glwe_dimension * shape.polynomial_size;
  }
  __host__ __device__ uint32_t glwe_size() const { return mask_size() + shape.polynomial_size; }
  __device__ uint64_t *accumulator() const {
    return accumulators + size_t{blockIdx.x} * glwe_size();
  }
  __device__ uint64_t input(uint32_t index) const {
    return load_fraction(job.in, item() * (shape.input_dimension + 1) + index, job.input_bits);
  }
  __device__ int modulus_log() const {
    return __ffs(static_cast<int>(shape.polynomial_size)) - job.interleave_log;
  }
  __device__ uint32_t switch_modulus(uint64_t fraction) const {
    return static_cast<uint32_t>(round_to_bits(fraction, modulus_log())) << job.interleave_log;
  }
};

__device__ void switch_mask(const Chunk &chunk) {
  const uint32_t group_size = chunk.shape.group_size;
  for (uint32_t i = threadIdx.x; i < chunk.rotation_count; i += blockDim.x) {
    const uint32_t step = i / chunk.entry_count;
    const uint32_t selected = group_size == 1 ? 1 : i % chunk.entry_count;
    uint64_t sum = 0;
    for (uint32_t bit = 0; bit < group_size; bit++)
      if (selected >> (group_size - 1 - bit) & 1)
        sum += chunk.input(step * group_size + bit);
    chunk.rotations[size_t{blockIdx.x} * chunk.rotation_count + i] = chunk.switch_modulus(sum);
  }
}

__device__ void start_accumulator(const Chunk &chunk, uint32_t body_rotation) {
  const sbl_bootstrap_job &job = chunk.job;
  const uint32_t size = chunk.shape.polynomial_size;
  const size_t table =
      (job.table_indices ? job.table_indices[chunk.item()] : chunk.item()) % job.table_count;
  uint64_t *accumulator = chunk.accumulator();
  for (uint32_t i = threadIdx.x; i < chunk.mask_size(); i += blockDim.x)
    accumulator[i] = 0;
  for (uint32_t i = threadIdx.x; i < size; i += blockDim.x) {
    const uint32_t from = i + body_rotation;
    const uint64_t entry =
        load_fraction(job.tables, table * size + (from & (size - 1)), chunk.shape.word_bits);
    accumulator[chunk.mask_size() + i] = from & size ? -entry : entry;
  }
}

__global__ void prepare_rotation(const Chunk chunk) {
  switch_mask(chunk);
  const uint32_t dimension = chunk.shape.input_dimension;
  const auto mask = [&](uint32_t i) { return chunk.input(i); };
  const uint64_t offset =
      chunk.job.centred ? centring_offset(mask, dimension, chunk.modulus_log()) : 0;
  start_accumulator(chunk, chunk.switch_modulus(chunk.input(dimension) + offset));
}

__global__ void store_accumulators(const Chunk chunk) {
  for (uint32_t i = threadIdx.x; i < chunk.glwe_size(); i += blockDim.x)
    store_fraction(chunk.job.out, chunk.item() * chunk.glwe_size() + i, chunk.shape.word_bits,
                   chunk.accumulator()[i]);
}

sable_status store_results(sable_stream *stream, const Chunk &chunk, size_t count) {
  const sbl_bootstrap_job &job = chunk.job;
  if (job.sample_count == 0)
    return launch(stream, store_accumulators, {unsigned(count), threads_per_block}, chunk);
  const sable_glwe_shape glwe = sbl_bootstrap_ggsw_shape(&chunk.shape).glwe;
  const size_t first_word = chunk.first * job.sample_count * (chunk.mask_size() + 1);
  void *const out = static_cast<char *>(job.out) + first_word * (glwe.word_bits / 8);
  return extract_from(
      stream, {out, chunk.accumulators, count, glwe, {0, job.sample_count, job.sample_stride}}, 64);
}

const BlindRotation &rotation_for(const Gpu &gpu, const sable_bootstrap_shape &shape) {
  for (const BlindRotation *tuned : {&group4_rotation, &classic_rotation})
    if (tuned->suits(gpu, shape))
      return *tuned;
  return general_rotation;
}

} // namespace

size_t bootstrap_key_size(const sable_device *device, const sable_bootstrap_shape *shape) {
  return rotation_for(gpu_of(device), *shape).key_size(gpu_of(device), *shape);
}

sable_status bootstrap_key_convert(sable_stream *stream, const sable_bootstrap_key *key,
                                   const void *raw, size_t first_step, size_t step_count) {
  return rotation_for(gpu_of(stream), key->shape)
      .convert_key(stream, *key, raw, first_step, step_count);
}

size_t bootstrap_width(const sable_stream *stream, const sable_bootstrap_shape *shape) {
  return rotation_for(gpu_of(stream), *shape).width(gpu_of(stream), *shape);
}

sable_status bootstrap(sable_stream *stream, const sbl_bootstrap_job *job) {
  const sable_bootstrap_shape &shape = job->key->shape;
  const BlindRotation &rotation = rotation_for(gpu_of(stream), shape);
  Chunk chunk = {};
  chunk.job = *job;
  chunk.shape = shape;
  chunk.entry_count = sbl_bootstrap_entry_count(&shape);
  chunk.rotation_count = sbl_bootstrap_step_count(&shape) * chunk.entry_count;

  const size_t item_bytes =
      chunk.glwe_size() * sizeof(uint64_t) + chunk.rotation_count * sizeof(uint32_t);
  const size_t capacity =
      chunk_size(stream, job->count, 2 * item_bytes, rotation.width(gpu_of(stream), shape));
  Scratch<uint64_t> accumulators(stream);
  Scratch<uint32_t> rotations(stream);
  SBL_TRY(accumulators.allocate(capacity * chunk.glwe_size()));
  SBL_TRY(rotations.allocate(capacity * chunk.rotation_count));
  chunk.accumulators = accumulators.get();
  chunk.rotations = rotations.get();

  for (; chunk.first < job->count; chunk.first += capacity) {
    const size_t count = sbl_size_min(capacity, job->count - chunk.first);
    const Grid grid = {static_cast<unsigned>(count), threads_per_block};
    SBL_TRY(launch(stream, prepare_rotation, grid, chunk));
    SBL_TRY(rotation.rotate(stream,
                            {job->key, chunk.accumulators, chunk.rotations, count, job->method}));
    SBL_TRY(store_results(stream, chunk, count));
  }
  return SABLE_OK;
}

} // namespace sbl::cuda
