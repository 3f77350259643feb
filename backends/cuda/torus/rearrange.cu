// The exact steps between ciphertexts of different forms: the modulus switch, sample extraction and
// the sum that ends a packing. They only move memory, and neighbouring threads take neighbouring
// words.
#include "cuda/torus/kernels.cuh"
#include "cuda/torus/modulus_switch.cuh"

namespace sbl::cuda {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned most_block_threads = 1024;
constexpr unsigned inputs_per_sum = 32;

// A block takes one ciphertext. Only the thread that reads a word last writes it.
__global__ void switch_words(const sbl_modulus_switch_job job) {
  const sable_lwe_shape shape = job.shape;
  const size_t start = size_t{blockIdx.x} * (shape.dimension + 1);
  const auto input = [&](uint32_t i) { return load_fraction(job.in, start + i, shape.word_bits); };
  const uint64_t offset =
      job.centred ? centring_offset(input, shape.dimension, job.modulus_log) : 0;
  for (uint32_t i = threadIdx.x; i <= shape.dimension; i += blockDim.x)
    store_fraction(job.out, start + i, shape.word_bits,
                   round_in_place(input(i) + (i == shape.dimension ? offset : 0), job.modulus_log));
}

// A block takes one sample.
template <class Word>
__global__ void extract_words(const sbl_extract_job job, uint32_t input_bits) {
  const uint32_t size = job.shape.polynomial_size;
  const uint32_t mask_size = job.shape.glwe_dimension * size;
  const uint32_t coefficient =
      job.samples.first + blockIdx.x % job.samples.count * job.samples.stride;
  const size_t start = size_t{blockIdx.x / job.samples.count} * (mask_size + size);
  Word *out = static_cast<Word *>(job.out) + size_t{blockIdx.x} * (mask_size + 1);
  for (uint32_t i = threadIdx.x; i <= mask_size; i += blockDim.x) {
    const uint32_t place = i & (size - 1);
    const uint32_t from = i - place + ((coefficient - place) & (size - 1));
    const Word word = to_word<Word>(load_fraction(job.in, start + from, input_bits));
    out[i] = place > coefficient ? -word : word;
  }
}

// A thread sums one output word over a few neighbouring inputs, which may span groups.
template <class Word> __global__ void add_rotated(const sbl_rotate_sum_job job) {
  const uint32_t size = job.shape.polynomial_size;
  const size_t glwe_size = (job.shape.glwe_dimension + 1) * size;
  const uint32_t word = blockIdx.y * blockDim.x + threadIdx.x;
  const uint32_t place = word & (size - 1);
  size_t item = size_t{blockIdx.x} * inputs_per_sum;
  const size_t end = min(item + inputs_per_sum, job.count);
  size_t group = (job.first + item) / job.group_size;
  uint32_t turn = (job.first + item) % job.group_size;
  for (; item < end; group++, turn = 0) {
    const size_t group_end = min(item + (job.group_size - turn), end);
    Word sum = 0;
    for (; item < group_end; item++, turn++) {
      const uint32_t from = word - place + ((place - turn) & (size - 1));
      const Word term = static_cast<const Word *>(job.in)[item * glwe_size + from];
      sum += turn > place ? -term : term;
    }
    add_atomically(static_cast<Word *>(job.out) + group * glwe_size + word, sum);
  }
}

} // namespace

sable_status modulus_switch(sable_stream *stream, const sbl_modulus_switch_job *job) {
  return launch(stream, switch_words, {unsigned(job->count), block_threads}, *job);
}

sable_status extract_from(sable_stream *stream, const sbl_extract_job &job, uint32_t input_bits) {
  const size_t mask_size = job.shape.glwe_dimension * job.shape.polynomial_size;
  const Grid grid = {unsigned(job.count * job.samples.count),
                     unsigned(sbl_size_min(mask_size, most_block_threads))};
  return launch(stream,
                job.shape.word_bits == 64 ? extract_words<uint64_t> : extract_words<uint32_t>, grid,
                job, input_bits);
}

sable_status extract(sable_stream *stream, const sbl_extract_job *job) {
  return extract_from(stream, *job, job->shape.word_bits);
}

sable_status rotate_sum(sable_stream *stream, const sbl_rotate_sum_job *job) {
  const uint32_t glwe_size = (job->shape.glwe_dimension + 1) * job->shape.polynomial_size;
  const Grid grid = {dim3(sbl_divide_up(job->count, inputs_per_sum), glwe_size / block_threads),
                     block_threads};
  return launch(stream, job->shape.word_bits == 64 ? add_rotated<uint64_t> : add_rotated<uint32_t>,
                grid, *job);
}

} // namespace sbl::cuda
