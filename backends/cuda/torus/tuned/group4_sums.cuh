// Summed keys, for the low-latency rotation.
//
// A ciphertext's sum of a step's entries does not depend on its accumulator. So one kernel builds
// all sums with the whole GPU, reading the key once, while a second, the chain, runs the dependent
// steps and takes each sum as its counter says that it is there. The chain starts only when every
// block of the first kernel is running, and that one never waits, so the two cannot deadlock,
// whatever else the GPU is doing.
#ifndef SBL_CUDA_TORUS_TUNED_GROUP4_SUMS_CUH
#define SBL_CUDA_TORUS_TUNED_GROUP4_SUMS_CUH

#include "cuda/torus/tuned/group4_rotation.cuh"

namespace sbl::cuda::tuned::group4 {

// The sum at one frequency.
struct KeyMatrix {
  double2 elements[4];

  // Replaces the spectra of the digits by those of the next accumulator.
  __device__ __forceinline__ void apply(double2 &mask, double2 &body) const {
    const double2 turned_body = {body.y, -body.x}; // row 1 holds a factor i
    body = multiply_add(turned_body, elements[3], multiply(mask, elements[1]));
    mask = multiply_add(turned_body, elements[2], multiply(mask, elements[0]));
  }
};

// The same in memory. Its elements are shuffled by its place, so that threads that read one
// element of neighbouring places use different banks.
struct SummedKey {
  double2 elements[4];

  __device__ static int position(int element, int place) { return element ^ (place / 2 % 4); }

  __device__ __forceinline__ KeyMatrix load(int place) const {
    return {{elements[position(0, place)], elements[position(1, place)],
             elements[position(2, place)], elements[position(3, place)]}};
  }
};

struct Sums {
  SummedKey *keys;    // [step][ciphertext][place]
  uint32_t *counters; // of each step's finished tasks
  uint32_t step_tasks;
};

// Each chain wants the frequencies in the order of its own threads.
enum class Chain { in_block, in_cluster };

constexpr int cluster_blocks = 8;
constexpr int chain_threads = 128;

template <Chain chain> __device__ int place_of(int frequency) {
  if constexpr (chain == Chain::in_block) {
    const int position = static_cast<int>(__brev(frequency) >> 22);
    return position % 4 * (point_count / 4) + position / 4;
  } else {
    const int row = frequency / warp_size;
    return frequency % warp_size * warp_size + row % 8 * 4 + row / 8;
  }
}

// Brings `Places` places of each step's sum into shared memory, `Stages` steps ahead.
template <int Places, int Stages> class SumFeed {
public:
  struct Buffers {
    SummedKey keys[Stages][Places];
    Arrival arrivals[Stages];
  };

  // By all threads.
  __device__ SumFeed(Buffers &buffers, const Batch &batch, const Sums &sums, size_t item,
                     int first_place)
      : buffers_(buffers), batch_(batch), sums_(sums),
        next_(sums.keys + item * point_count + first_place) {
    if (threadIdx.x == 0)
      for (Arrival &arrival : buffers.arrivals)
        arrival.initialize();
    __syncthreads();
    for (int stage = 0; stage < Stages; stage++)
      request(stage);
  }

  __device__ __forceinline__ const SummedKey *take(uint32_t step) const {
    buffers_.arrivals[step % Stages].wait(step / Stages);
    return buffers_.keys[step % Stages];
  }

  // By all threads, once all have read it.
  __device__ __forceinline__ void release(uint32_t step) { request(step + Stages); }

private:
  __device__ __forceinline__ void request(uint32_t step) {
    if (threadIdx.x >= warp_size || step >= batch_.step_count)
      return;
    while (ready_steps_ <= step)
      look_at_counters();
    if (threadIdx.x == 0)
      buffers_.arrivals[step % Stages].fetch(buffers_.keys[step % Stages], next_,
                                             Places * sizeof(SummedKey));
    next_ += batch_.count * point_count;
  }

  // A look takes as long as a third of a step, so it takes in 32 steps.
  __device__ void look_at_counters() {
    const uint32_t *counter =
        sums_.counters + min(ready_steps_ + threadIdx.x, batch_.step_count - 1);
    uint32_t finished = 0;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(finished) : "l"(counter) : "memory");
    ready_steps_ += __clz(__brev(__ballot_sync(whole_warp, finished != sums_.step_tasks)));
    __syncwarp();
    order_before_fetches();
  }

  Buffers &buffers_;
  const Batch &batch_;
  const Sums &sums_;
  const SummedKey *next_;
  uint32_t ready_steps_ = 0;
};

sable_status launch_block_chain(sable_stream *stream, const Batch &batch, const Sums &sums);
// If `apart`, each block has a multiprocessor to itself.
sable_status launch_cluster_chain(sable_stream *stream, const Batch &batch, const Sums &sums,
                                  bool apart);

} // namespace sbl::cuda::tuned::group4

#endif
