// Builds the summed keys of group4_sums.cuh, and starts the chain that uses them.
//
// A task is half a run of one step, for a share of the batch. A warp keeps those eight frequencies
// of the key in registers, and takes its ciphertexts through the tensor cores eight at a time.
// A small batch has a share for each eight, so that few steps are under way at once and the chain
// finds its sums still in the L2 cache. A large one is bound by memory, and has a single share.
#include "cuda/torus/tuned/group4_sums.cuh"

namespace sbl::cuda::tuned::group4 {
namespace {

constexpr int block_warps = 8;
constexpr int task_pairs = 4;
constexpr int step_pieces = run_count * run_pairs / task_pairs;

// The powers of psi, shuffled so that the strides, multiples of 256, spread over the banks.
struct SharedRoots {
  double2 powers[root_count];

  __device__ double2 &operator[](uint32_t exponent) {
    return powers[(exponent ^ (exponent >> 8 & 7)) % root_count];
  }
};

template <Chain chain>
__device__ __forceinline__ void run_task(SharedRoots &table, const Batch &batch, const Sums &sums,
                                         uint32_t task, int lane) {
  const uint32_t share_count = sums.step_tasks / step_pieces;
  const uint32_t step = task / sums.step_tasks;
  const uint32_t piece = task / share_count % step_pieces;
  const int run = piece * task_pairs / run_pairs;
  const int first_pair = piece * task_pairs % run_pairs;
  const int first_frequency = run + run_count * first_pair;
  Fragment key[task_pairs][2];
#pragma unroll
  for (int pair = 0; pair < task_pairs; pair++)
#pragma unroll
    for (int side = 0; side < 2; side++) {
      const auto &words = batch.key[step].runs[run][first_pair + pair].words[side];
      key[pair][side] = {__ldg(&words[0][lane]), __ldg(&words[1][lane])};
    }

  const int first_place = place_of<chain>(first_frequency); // places permute a frequency's bits
  const auto count = static_cast<uint32_t>(batch.count);
  uint32_t item = task % share_count * product_items + lane / 4;
  uint32_t next_rotations[lane_entries];
  batch.load_rotations(next_rotations, min(item, count - 1), step, lane);
#pragma unroll 1
  for (; item - lane / 4 < count; item += share_count * product_items) {
    uint32_t rotations[lane_entries];
    memcpy(rotations, next_rotations, sizeof rotations);
    batch.load_rotations(next_rotations, min(item + share_count * product_items, count - 1), step,
                         lane);
    Roots roots;
    Roots strides;
#pragma unroll
    for (int i = 0; i < lane_entries; i++) {
      roots[i] = table[rotations[i] * (4 * first_frequency + 1)];
      strides[i] = table[rotations[i] * 4 * run_count * (run_pairs + 1)];
    }
    SummedKey *out = sums.keys + (size_t{step} * count + item) * point_count;
#pragma unroll
    for (int pair = 0; pair < task_pairs; pair++) {
#pragma unroll
      for (int side = 0; side < 2; side++) {
        if (side)
          opposite_roots(roots, roots, rotations);
        const double2 sum = sum_entries(roots, key[pair][side]).value();
        const int place = first_place + place_of<chain>(run_count * (pair + side * run_pairs));
        if (item < count)
          __stcg(&out[place].elements[SummedKey::position(lane % 4, place)], sum);
      }
#pragma unroll
      for (int i = 0; i < lane_entries; i++)
        roots[i] = multiply(roots[i], strides[i]);
    }
  }
}

// It takes half of a multiprocessor's registers, and leaves the rest to the chain.
template <Chain chain>
__global__ __launch_bounds__(block_warps *warp_size, 2) void build_sums(const Batch batch,
                                                                        const Sums sums) {
  let_next_kernel_start();
  SharedRoots &table = dynamic_shared<SharedRoots>();
#pragma unroll
  for (int i = threadIdx.x; i < root_count; i += block_warps * warp_size)
    table[i] = batch.roots->power(i);
  __syncthreads();

  const int lane = threadIdx.x % warp_size;
  const uint32_t warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0); // known to be uniform
  for (uint32_t task = blockIdx.x * block_warps + warp; task < batch.step_count * sums.step_tasks;
       task += block_warps * gridDim.x) {
    run_task<chain>(table, batch, sums, task, lane);
    __syncwarp();
    if (lane == 0)
      asm volatile(
          "red.release.gpu.global.add.u32 [%0], 1;" ::"l"(sums.counters + task / sums.step_tasks)
          : "memory");
  }
}

struct Plan {
  Chain chain;
  unsigned sum_blocks;
  bool clusters_apart = false;
};

// The limits are measured. A chain is slow while it shares a multiprocessor with the sums.
Plan plan_for(unsigned count, unsigned multiprocessors) {
  // Under half of the GPU keeps ahead of a few chains, and leaves whole clusters free everywhere.
  if (5 * count * cluster_blocks <= 2 * multiprocessors)
    return {Chain::in_cluster, 3 * multiprocessors / 7, true};
  // Clusters win while all of them fit beside the sums, two blocks to a multiprocessor.
  if (4 * count * cluster_blocks <= 7 * multiprocessors)
    return {Chain::in_cluster, multiprocessors};
  return {Chain::in_block,
          3 * count <= multiprocessors ? multiprocessors - count : multiprocessors};
}

sable_status rotate_part(sable_stream *stream, const Batch &batch, SummedKey *keys,
                         uint32_t *counters) {
  const auto multiprocessors = static_cast<unsigned>(gpu_of(stream).multiprocessor_count);
  const auto count = static_cast<unsigned>(batch.count);
  const uint32_t share_count = 2 * count <= multiprocessors ? (count - 1) / product_items + 1 : 1;
  const Sums sums = {keys, counters, share_count * step_pieces};
  const Plan plan = plan_for(count, multiprocessors);
  const auto kernel =
      plan.chain == Chain::in_cluster ? build_sums<Chain::in_cluster> : build_sums<Chain::in_block>;
  if (!plan.clusters_apart) {
    // A multiprocessor cannot grow its shared memory for the chain while it is busy.
    const CurrentGpu current(gpu_of(stream));
    SBL_TRY(check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                       cudaSharedmemCarveoutMaxShared)));
  }
  SBL_TRY(launch(stream, kernel, {plan.sum_blocks, block_warps * warp_size, sizeof(SharedRoots)},
                 batch, sums));
  return plan.chain == Chain::in_cluster
             ? launch_cluster_chain(stream, batch, sums, plan.clusters_apart)
             : launch_block_chain(stream, batch, sums);
}

} // namespace

size_t low_latency_capacity(const sable_stream *stream, uint32_t step_count) {
  const size_t item_bytes = size_t{step_count} * point_count * sizeof(SummedKey);
  return chunk_size(stream, gpu_of(stream).multiprocessor_count, 2 * item_bytes);
}

sable_status rotate_for_latency(sable_stream *stream, const Batch &batch) {
  const size_t item_keys = size_t{batch.step_count} * point_count;
  const size_t part_count =
      sbl_divide_up(batch.count, low_latency_capacity(stream, batch.step_count));
  Scratch<SummedKey> keys(stream);
  Scratch<uint32_t> counters(stream);
  SBL_TRY(keys.allocate(sbl_divide_up(batch.count, part_count) * item_keys));
  SBL_TRY(counters.allocate(part_count * batch.step_count));
  SBL_TRY(sable_buffer_zero(stream, counters.buffer()));
  for (size_t part = 0; part < part_count; part++) {
    const size_t first = batch.count * part / part_count;
    const size_t end = batch.count * (part + 1) / part_count;
    SBL_TRY(rotate_part(stream, batch.part(first, end - first), keys.get(),
                        counters.get() + part * batch.step_count));
  }
  return SABLE_OK;
}

} // namespace sbl::cuda::tuned::group4
