// Linear operations on LWE ciphertexts. They only move memory, so a batch is taken as one run of
// words. A block takes a stretch of it, neighbouring threads take neighbouring words, and each
// thread has several loads in flight.
#include "cuda/torus/kernels.cuh"

namespace sbl::cuda {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned thread_words = 4;
constexpr unsigned block_words = block_threads * thread_words;

// One thread's words of a stretch of a batch.
class Stretch {
public:
  __device__ Stretch(size_t stretch, sable_lwe_shape shape, size_t count)
      : first_(stretch * block_words), item_words_(shape.dimension + 1),
        word_count_(count * item_words_), first_item_(first_ / item_words_),
        first_place_(first_ - first_item_ * item_words_) {}

  __device__ size_t index(unsigned i) const { return first_ + offset(i); }
  __device__ bool has(unsigned i) const { return index(i) < word_count_; }
  __device__ size_t item(unsigned i) const {
    return first_item_ + (first_place_ + offset(i)) / item_words_;
  }
  __device__ bool is_body(unsigned i) const {
    return (first_place_ + offset(i) + 1) % item_words_ == 0;
  }

private:
  __device__ static uint32_t offset(unsigned i) { return i * block_threads + threadIdx.x; }

  size_t first_;
  uint32_t item_words_;
  size_t word_count_;
  size_t first_item_;
  uint32_t first_place_;
};

template <class Word> __device__ Word word_at(const void *words, size_t index) {
  return static_cast<const Word *>(words)[index];
}

template <class Word>
__device__ void store_stretch(void *out, const Stretch &stretch,
                              const Word (&words)[thread_words]) {
#pragma unroll
  for (unsigned i = 0; i < thread_words; i++)
    if (stretch.has(i))
      static_cast<Word *>(out)[stretch.index(i)] = words[i];
}

template <class Word>
__device__ void add_stretch(Word (&sums)[thread_words], const Stretch &stretch, const void *in,
                            int64_t weight) {
  Word words[thread_words];
#pragma unroll
  for (unsigned i = 0; i < thread_words; i++)
    words[i] = stretch.has(i) ? word_at<Word>(in, stretch.index(i)) : 0;
#pragma unroll
  for (unsigned i = 0; i < thread_words; i++)
    sums[i] += static_cast<Word>(weight) * words[i];
}

template <class Word> __global__ void apply_affine(const sbl_affine_job job) {
  const Stretch stretch(blockIdx.x, job.shape, job.count);
  Word sums[thread_words] = {};
  add_stretch(sums, stretch, job.left, job.left_weight);
#pragma unroll
  for (unsigned i = 0; i < thread_words; i++) {
    if (job.factors && stretch.has(i))
      sums[i] *= word_at<Word>(job.factors, stretch.item(i));
    if (job.plaintexts && stretch.has(i) && stretch.is_body(i))
      sums[i] += word_at<Word>(job.plaintexts, stretch.item(i));
  }
  if (job.right)
    add_stretch(sums, stretch, job.right, job.right_weight);
  store_stretch(job.out, stretch, sums);
}

// Neighbouring blocks take the same stretch of different combinations, which often share inputs.
template <class Word> __global__ void apply_combinations(const sbl_combine_job job) {
  const Stretch stretch(blockIdx.x / uint32_t(job.combination_count), job.shape, job.lane_count);
  const sbl_combination combination =
      job.combinations[blockIdx.x % uint32_t(job.combination_count)];
  Word sums[thread_words];
#pragma unroll
  for (unsigned i = 0; i < thread_words; i++)
    sums[i] = stretch.is_body(i) ? static_cast<Word>(combination.plaintext) : 0;
  for (uint32_t i = 0; i < combination.term_count; i++) {
    const sbl_term term = job.terms[combination.first_term + i];
    add_stretch(sums, stretch, term.in, term.weight);
  }
  store_stretch(combination.out, stretch, sums);
}

size_t stretch_count(sable_lwe_shape shape, size_t count) {
  return sbl_divide_up(count * (size_t{shape.dimension} + 1), block_words);
}

} // namespace

sable_status affine(sable_stream *stream, const sbl_affine_job *job) {
  const Grid grid = {unsigned(stretch_count(job->shape, job->count)), block_threads};
  return launch(stream,
                job->shape.word_bits == 64 ? apply_affine<uint64_t> : apply_affine<uint32_t>, grid,
                *job);
}

sable_status combine(sable_stream *stream, const sbl_combine_job *job) {
  const Grid grid = {unsigned(job->combination_count * stretch_count(job->shape, job->lane_count)),
                     block_threads};
  return launch(stream,
                job->shape.word_bits == 64 ? apply_combinations<uint64_t>
                                           : apply_combinations<uint32_t>,
                grid, *job);
}

} // namespace sbl::cuda
