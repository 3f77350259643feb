// The matrix product of keyswitch.cuh.
//
// A block takes up to 12 tiles by 4 strips: as many sums as its registers hold, because each byte
// that it reads must be used often for the second-level cache to keep up with the tensor cores.
// Operands arrive through a ring of stages in shared memory, copied asynchronously two stages
// ahead. Each of its 8 warps multiplies half of the tiles by one strip.
#include <cuda_pipeline.h>

#include "cuda/torus/keyswitch.cuh"
#include "cuda/torus/words.cuh"

namespace sbl::cuda::switching {
namespace {

constexpr int block_threads = 2 * block_strips * warp_size;
constexpr int ring_stages = 3;
constexpr int key_loads = 4; // of a lane, for one slice of one strip
constexpr int tile_stage_size = stage_slices * warp_size;
constexpr int strip_stage_size = key_loads * tile_stage_size;
constexpr int most_stages_per_sum = 2048 / stage_slices; // keeps sums of 128 * 255 within 32 bits
static_assert(strip_stage_size == block_threads);

template <int warp_tiles> struct Stage {
  uint4 digits[2 * warp_tiles][tile_stage_size];
  uint4 key[block_strips][strip_stage_size];
};

using TileSums = int[2 * key_loads][4];

// The rows of blocks go in bands. Blocks that run together then share both digits and key in cache.
struct Product {
  sbl_keyswitch_job job;
  Layout layout;
  const uint4 *digits;
  const uint4 *key;
  uint32_t tile_count;
  uint32_t band_rows;
  uint32_t part_stages; // a batch too small to occupy the GPU is also cut along the key

  __host__ __device__ uint32_t stage_count() const { return layout.slice_count / stage_slices; }
};

// One thread's share of the copies of its block.
template <int warp_tiles> class StageLoader {
public:
  __device__ StageLoader(const Product &product, uint32_t first_tile, uint32_t first_strip,
                         uint32_t first_stage)
      : tile_size_(product.layout.slice_count * warp_size),
        tile_count_(min(product.tile_count - first_tile, 2U * warp_tiles)),
        digits_(product.digits + (first_tile + own_tile()) * tile_size_ +
                first_stage * tile_stage_size + threadIdx.x % tile_stage_size),
        key_(product.key + first_strip * tile_size_ * key_loads + first_stage * strip_stage_size +
             threadIdx.x) {}

  // Tiles beyond the batch keep whatever they held, and their sums are never stored.
  __device__ __forceinline__ void load_next(Stage<warp_tiles> &stage) {
#pragma unroll
    for (int tile = 0; tile < 2 * warp_tiles; tile += block_threads / tile_stage_size)
      if (tile + own_tile() < tile_count_)
        __pipeline_memcpy_async(&stage.digits[tile + own_tile()][threadIdx.x % tile_stage_size],
                                digits_ + tile * tile_size_, sizeof(uint4));
#pragma unroll
    for (int strip = 0; strip < block_strips; strip++)
      __pipeline_memcpy_async(&stage.key[strip][threadIdx.x], key_ + strip * key_loads * tile_size_,
                              sizeof(uint4));
    digits_ += tile_stage_size;
    key_ += strip_stage_size;
  }

private:
  __device__ static uint32_t own_tile() {
    return threadIdx.x / tile_stage_size;
  }

  size_t tile_size_;
  uint32_t tile_count_;
  const uint4 *digits_;
  const uint4 *key_;
};

__device__ int own_lane() {
  return threadIdx.x % warp_size;
}

__device__ int own_strip() {
  return threadIdx.x / warp_size % block_strips;
}

__device__ int own_half() {
  return threadIdx.x / warp_size / block_strips;
}

__device__ void multiply_add(int (&sums)[4], const uint4 &digits, uint32_t key_low,
                             uint32_t key_high) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(digits.x), "r"(digits.y), "r"(digits.z), "r"(digits.w), "r"(key_low), "r"(key_high));
}

template <int warp_tiles>
__device__ __forceinline__ void add_slice(TileSums (&sums)[warp_tiles],
                                          const Stage<warp_tiles> &stage, int slice) {
  uint4 key[key_loads];
#pragma unroll
  for (int i = 0; i < key_loads; i++)
    key[i] = stage.key[own_strip()][(slice * key_loads + i) * warp_size + own_lane()];
#pragma unroll
  for (int tile = 0; tile < warp_tiles; tile++) {
    const uint4 digits =
        stage.digits[own_half() * warp_tiles + tile][slice * warp_size + own_lane()];
#pragma unroll
    for (int i = 0; i < key_loads; i++) {
      multiply_add(sums[tile][2 * i], digits, key[i].x, key[i].y);
      multiply_add(sums[tile][2 * i + 1], digits, key[i].z, key[i].w);
    }
  }
}

// Joins the byte sums of one tile into words, and takes them from the outputs.
template <class Word>
__device__ __forceinline__ void subtract_sums(const Product &product, const TileSums &sums,
                                              uint32_t tile, uint32_t strip) {
  constexpr int word_bytes = sizeof(Word);
  const uint32_t first_item = tile / product.layout.digit_bytes * tile_height + own_lane() / 4;
  const uint32_t shift = tile % product.layout.digit_bytes * 8;
#pragma unroll
  for (int lower = 0; lower < 2; lower++)
#pragma unroll
    for (int first_byte = 0; first_byte < 16; first_byte += word_bytes) {
      const uint32_t item = first_item + 8 * lower;
      const uint32_t word =
          strip * (strip_bytes / word_bytes) + word_in_strip(own_lane(), first_byte, word_bytes);
      if (item >= product.job.count || word >= product.layout.shape.output_words)
        continue;
      Word total = 0;
#pragma unroll
      for (int byte = 0; byte < word_bytes; byte++)
        total += static_cast<Word>(sums[(first_byte + byte) / 2][2 * lower + byte % 2]) << 8 * byte;
      add_atomically(static_cast<Word *>(product.job.out) + item * product.job.out_stride + word,
                     -total << shift);
    }
}

// The grid is [band][part][column of strips][row of the band].
template <class Word, int warp_tiles>
__global__ void __launch_bounds__(block_threads) multiply(const Product product) {
  auto &ring = dynamic_shared<Stage<warp_tiles>[ring_stages]>();
  const uint32_t row = blockIdx.z * product.band_rows + blockIdx.x % product.band_rows;
  const uint32_t first_tile = row * 2 * warp_tiles;
  const uint32_t first_strip = blockIdx.x / product.band_rows * block_strips;
  const uint32_t first_stage = blockIdx.y * product.part_stages;
  const int stage_count = min(product.part_stages, product.stage_count() - first_stage);
  if (first_tile >= product.tile_count)
    return;

  StageLoader<warp_tiles> loader(product, first_tile, first_strip, first_stage);
  const auto request = [&](int stage) {
    if (stage < stage_count)
      loader.load_next(ring[stage % ring_stages]);
    __pipeline_commit();
  };
  for (int stage = 0; stage < ring_stages - 1; stage++)
    request(stage);
  TileSums sums[warp_tiles] = {};
#pragma unroll 1
  for (int stage = 0; stage < stage_count; stage++) {
    __pipeline_wait_prior(ring_stages - 2);
    __syncthreads(); // this stage has arrived, and the one before it is free
    add_slice(sums, ring[stage % ring_stages], 0);
    request(stage + ring_stages - 1);
#pragma unroll
    for (int slice = 1; slice < stage_slices; slice++)
      add_slice(sums, ring[stage % ring_stages], slice);
  }
#pragma unroll
  for (int tile = 0; tile < warp_tiles; tile++)
    subtract_sums<Word>(product, sums[tile], first_tile + own_half() * warp_tiles + tile,
                        first_strip + own_strip());
}

// The length of parts with which `block_count` blocks to a part end soonest.
uint32_t best_part_stages(size_t stage_count, size_t block_count, size_t resident_blocks) {
  constexpr size_t overhead_stages = 6; // of filling the ring and storing the sums
  const auto duration = [&](size_t stages) {
    return sbl_divide_up(block_count * sbl_divide_up(stage_count, stages), resident_blocks) *
           (stages + overhead_stages);
  };
  const size_t fewest_parts = sbl_divide_up(stage_count, most_stages_per_sum);
  const size_t most_parts = fewest_parts + sbl_divide_up(3 * resident_blocks, block_count);
  size_t best = sbl_divide_up(stage_count, fewest_parts);
  for (size_t parts = fewest_parts + 1; parts <= sbl_size_min(most_parts, stage_count); parts++)
    if (duration(sbl_divide_up(stage_count, parts)) < duration(best))
      best = sbl_divide_up(stage_count, parts);
  return static_cast<uint32_t>(best);
}

template <int warp_tiles> sable_status launch_product(sable_stream *stream, Product product) {
  constexpr size_t most_band_rows = 16;
  constexpr size_t blocks_per_multiprocessor = warp_tiles == 1 ? 2 : 1;
  const size_t rows = sbl_divide_up(product.tile_count, 2 * warp_tiles);
  const size_t columns = product.layout.strip_count / block_strips;
  const size_t bands = sbl_divide_up(rows, most_band_rows);
  product.band_rows = sbl_divide_up(rows, bands);
  product.part_stages =
      best_part_stages(product.stage_count(), rows * columns,
                       gpu_of(stream).multiprocessor_count * blocks_per_multiprocessor);
  const Grid grid = {dim3(columns * product.band_rows,
                          sbl_divide_up(product.stage_count(), product.part_stages), bands),
                     block_threads, ring_stages * sizeof(Stage<warp_tiles>)};
  return launch(stream,
                product.layout.shape.word_bits == 32 ? multiply<uint32_t, warp_tiles>
                                                     : multiply<uint64_t, warp_tiles>,
                grid, product);
}

} // namespace

sable_status subtract_product(sable_stream *stream, const sbl_keyswitch_job &job,
                              const uint4 *digits) {
  const Layout layout(job.key->shape);
  const uint32_t tile_count = sbl_divide_up(job.count, tile_height) * layout.digit_bytes;
  const Product product = {
      job, layout, digits, static_cast<const uint4 *>(job.key->words.address), tile_count, 0, 0};
  if (tile_count <= 2)
    return launch_product<1>(stream, product);
  if (tile_count <= 4)
    return launch_product<2>(stream, product);
  // Blocks of 8 tiles waste less on a middling batch.
  if (4 * sbl_round_up(tile_count, most_block_tiles) > 5 * sbl_round_up(tile_count, 8))
    return launch_product<4>(stream, product);
  return launch_product<most_block_tiles / 2>(stream, product);
}

} // namespace sbl::cuda::switching
