// Encodes 32-bit values modulo one 32-bit prime in a single launch, since a launch takes longer
// than the work. The ring's own transforms are made for throughput, and would be slow here.
//
// A cluster has one vector, and each of its blocks an eighth of the limb in shared memory. A thread
// has one butterfly a level, and loads its twiddles while the values cross the link. For the top
// three levels the blocks trade words.
#include "cuda/encoders/limbs.cuh"
#include "cuda/ring/butterflies.cuh"
#include "cuda/torus/tuned/hopper.cuh"

namespace sbl::cuda::encoders {
namespace {

using namespace ring;
using Word = uint32_t;

constexpr int top_levels = 3;
constexpr int cluster_blocks = 1 << top_levels;
constexpr int most_own_levels = 11;
constexpr int most_words = 1 << most_own_levels; // of a block
constexpr int twisting_level = log_row_size - 1; // levels count from the bottom

struct Work {
  Limbs<Word> limbs;
  RingTables<Word> ring;
  Slots slots;
  const Word *values;
  bool is_signed;
};

struct Shared {
  uint2 inbox[most_words]; // a word's place in the block, and its value
  Word words[most_words];
  Word traded[cluster_blocks][most_words / cluster_blocks];
};

__device__ void send(const Word &place, uint32_t block, Word word) {
  SBL_HOPPER_ASM("st.shared::cluster.u32 [%0], %1;" ::"r"(tuned::address_in_block(&place, block)),
                 "r"(word)
                 : "memory");
}

__device__ void send(const uint2 &place, uint32_t block, uint2 pair) {
  SBL_HOPPER_ASM(
      "st.shared::cluster.v2.u32 [%0], {%1, %2};" ::"r"(tuned::address_in_block(&place, block)),
      "r"(pair.x), "r"(pair.y)
      : "memory");
}

// The node of a tree over `size` words that has this word at this level.
__device__ uint32_t node_of(uint32_t word, uint32_t size, int level) {
  return (size + word % size) >> (level + 1);
}

__device__ Factor<Word> factor_of(const Siblings<Word> *tree, uint32_t node) {
  return tree[node / 2].factors[node % 2];
}

class Block {
public:
  __device__ Block(const Work &work, Shared &shared)
      : work_(work), shared_(shared), modulus_(work.limbs.modulus(0)),
        twiddles_(work.ring.twiddles(work.limbs.primes[0], inverse)),
        own_levels_(work.ring.log_size - top_levels), word_count_(1U << own_levels_) {}

  __device__ void run() {
    // No block may be sent anything before it has started.
    SBL_HOPPER_ASM("barrier.cluster.arrive.relaxed;" ::: "memory");
    wait_for_previous_kernel();
    const Word values[] = {value_of(slot(0)), value_of(slot(1))};
    Factor<Word> factors[most_own_levels];
#pragma unroll
    for (int level = 0; level < most_own_levels; level++)
      factors[level] = twiddle_at(level);
    const Factor<Word> twist = twists().factors[0];
    deliver(values);
#pragma unroll
    for (int level = 0; level < most_own_levels; level++)
      if (level < own_levels_)
        run_level(level, factors[level], twist);
    run_top_levels();
  }

private:
  __device__ static uint32_t own_word(int i) {
    return i * blockDim.x + threadIdx.x;
  }
  __device__ uint32_t slot(int i) const {
    return blockIdx.x * word_count_ + own_word(i);
  }

  __device__ Word value_of(uint32_t slot) const {
    return work_.slots.has(slot) ? work_.values[work_.slots.index(slot)] : 0;
  }

  // The lower word of the thread's butterfly, in the block and in the limb.
  __device__ static uint32_t low_word(int level) {
    return threadIdx.x + (threadIdx.x >> level << level);
  }
  __device__ uint32_t limb_word(int level) const {
    return blockIdx.x * word_count_ + low_word(level);
  }

  __device__ const Siblings<Word> &twists() const {
    const uint32_t word = limb_word(twisting_level);
    return twiddles_.rows()[word / row_size].twists[word % run_size];
  }

  __device__ Factor<Word> twiddle_at(int level) const {
    const uint32_t word = limb_word(level);
    if (level < log_run_size) {
      const uint32_t node = node_of(word, run_size, level);
      return twiddles_.within_runs[node / 2][word / run_size % run_size].factors[node % 2];
    }
    if (level < twisting_level)
      return factor_of(twiddles_.rows()[word / row_size].across_runs,
                       node_of(word, row_size, level));
    if (level == twisting_level)
      return twists().factors[1];
    return factor_of(twiddles_.columns, (cluster_blocks * word_count_ + word) >> (level + 1));
  }

  // A block's words are every fourth slot of one row. They travel in that order, since scattered
  // stores to another block are slow.
  __device__ void deliver(const Word (&values)[2]) {
    const uint32_t words[] = {work_.slots.word_of(slot(0), work_.ring.log_size),
                              work_.slots.word_of(slot(1), work_.ring.log_size)};
    SBL_HOPPER_ASM("barrier.cluster.wait;" ::: "memory");
    const uint32_t mask = word_count_ - 1;
#pragma unroll
    for (int i = 0; i < 2; i++) {
      const Word excess = work_.is_signed && values[i] >> 31 ? modulus_.radix.value : 0;
      const Word residue = modulus_.subtract(modulus_.reduce(values[i]), excess);
      send(shared_.inbox[slot(i) / 4 & mask], words[i] >> own_levels_, {words[i] & mask, residue});
    }
    tuned::synchronize_cluster();
#pragma unroll
    for (int i = 0; i < 2; i++) {
      const uint2 pair = shared_.inbox[own_word(i)];
      shared_.words[pair.x] = pair.y;
    }
    __syncthreads();
  }

  __device__ void run_level(int level, Factor<Word> twiddle, Factor<Word> twist) {
    Word *pair = shared_.words + low_word(level);
    Word low = pair[0];
    Word high = pair[1 << level];
    butterfly<inverse>(low, high, twiddle, modulus_);
    pair[0] = level == twisting_level ? modulus_.lazy_times(low, twist) : low;
    pair[1 << level] = high;
    __syncthreads();
  }

  __device__ void run_top_levels() {
    const uint32_t log_share = own_levels_ - top_levels;
    const uint32_t share = 1U << log_share;
#pragma unroll
    for (int i = 0; i < 2; i++)
      send(shared_.traded[blockIdx.x][own_word(i) & (share - 1)], own_word(i) >> log_share,
           shared_.words[own_word(i)]);
    Factor<Word> factors[cluster_blocks];
#pragma unroll
    for (int node = 1; node < cluster_blocks; node++)
      factors[node] = factor_of(twiddles_.columns, node);
    tuned::synchronize_cluster();
    let_next_kernel_start();

    const uint32_t first = threadIdx.x * Bundle<Word>::size;
    if (first >= share)
      return;
    Bundle<Word> values[cluster_blocks];
#pragma unroll
    for (int block = 0; block < cluster_blocks; block++)
      values[block] = {shared_.traded[block][first], shared_.traded[block][first + 1]};
    transform<inverse, top_levels>(
        values, modulus_, [&](int depth, int node) { return factors[(1 << depth) + node]; });
    change_words(values, [&](Word word) { return modulus_.from_twice(word); });
    Word *out = work_.limbs[0] + blockIdx.x * share + first;
#pragma unroll
    for (int block = 0; block < cluster_blocks; block++)
      *bundles_of(out + block * word_count_) = values[block];
  }

  const Work &work_;
  Shared &shared_;
  const Modulus<Word> modulus_;
  const PrimeTwiddles<Word> &twiddles_;
  const int own_levels_;
  const uint32_t word_count_;
};

__global__ void __launch_bounds__(most_words / 2) encode_kernel(const __grid_constant__ Work work) {
  __shared__ Shared shared;
  Block(work, shared).run();
}

} // namespace

bool suits_clusters(const sable_stream *stream, const sbl_integers_job &job) {
  const sbl_ring_work &work = job.common.work;
  const uint32_t own_levels = work.ring->log_size - top_levels;
  return gpu_of(stream).runs_hopper_code && job.is_halved && sbl_basis_count(work.basis) == 1 &&
         work.ring->word_bits == bits_of<Word> && own_levels >= log_row_size &&
         own_levels <= most_own_levels;
}

sable_status encode_in_clusters(sable_stream *stream, const sbl_integers_job &job) {
  const sbl_ring_work &work = job.common.work;
  const uint32_t butterfly_count = 1U << (work.ring->log_size - 1);
  Grid grid = grid_over_items(stream, work, butterfly_count, butterfly_count / cluster_blocks);
  grid.cluster_blocks = cluster_blocks;
  return launch(stream, encode_kernel, grid,
                Work{Limbs<Word>(job.common), *work.ring, Slots(job.common),
                     static_cast<const Word *>(job.common.values), job.is_signed});
}

} // namespace sbl::cuda::encoders
