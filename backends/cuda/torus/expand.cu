// Masks from their seed, by AES-128-CTR (FIPS 197). The seed is public, so table look-ups leak
// nothing.
//
// A state is four little-endian words, one a column. A table gives a byte's whole contribution to a
// column, and shared memory holds a copy of it for each lane, so that no two lanes share a bank. A
// thread makes one block of keystream at a time, and neighbours make neighbouring blocks.
#include <cstring>

#include "cuda/torus/kernels.cuh"

namespace sbl::cuda {
namespace {

constexpr int round_count = 10;
constexpr unsigned block_threads = 512;
constexpr unsigned blocks_per_multiprocessor = 3;

// Multiplies by x in GF(2^8).
constexpr uint8_t twice(uint8_t byte) {
  return static_cast<uint8_t>(byte << 1 ^ (byte >> 7) * 0x1B);
}

struct Table {
  uint32_t columns[256]; // (2s, s, s, 3s), where s is the S-box's value

  // The S-box is an affine map of the inverse in GF(2^8). The powers of 3 are all its units.
  constexpr Table() : columns() {
    uint8_t powers[255] = {1};
    for (int i = 1; i < 255; i++)
      powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
    set(0, 0);
    for (int i = 0; i < 255; i++)
      set(powers[i], powers[(255 - i) % 255]);
  }

  constexpr void set(uint8_t byte, uint32_t inverse) {
    const uint32_t shifts = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    const uint8_t s = static_cast<uint8_t>(shifts ^ shifts >> 8 ^ 0x63);
    columns[byte] = s * 0x01010100U ^ twice(s) * 0x01000001U;
  }

  constexpr uint32_t substitute(uint32_t byte) const { return columns[byte & 0xFF] >> 8 & 0xFF; }
};

constexpr Table host_table;
__device__ const Table device_table;

struct RoundKeys {
  uint32_t words[4 * (round_count + 1)];

  explicit RoundKeys(const sable_seed &seed) {
    std::memcpy(words, seed.bytes, sizeof seed.bytes);
    uint8_t round_constant = 1;
    for (size_t i = 4; i < SBL_COUNT_OF(words); i++) {
      uint32_t word = words[i - 1];
      if (i % 4 == 0) {
        word = round_constant ^ host_table.substitute(word >> 8) ^
               host_table.substitute(word >> 16) << 8 ^ host_table.substitute(word >> 24) << 16 ^
               host_table.substitute(word) << 24;
        round_constant = twice(round_constant);
      }
      words[i] = words[i - 4] ^ word;
    }
  }
};

__device__ uint32_t swap_bytes(uint32_t word) {
  return __byte_perm(word, 0, 0x0123);
}

// `table` is this lane's copy, whose entries are a warp apart.
__device__ __forceinline__ void encrypt(uint32_t (&state)[4], const RoundKeys &keys,
                                        const uint32_t *table) {
#pragma unroll
  for (int column = 0; column < 4; column++)
    state[column] ^= keys.words[column];
#pragma unroll
  for (int round = 1; round <= round_count; round++) {
    uint32_t next[4];
#pragma unroll
    for (int column = 0; column < 4; column++) {
      next[column] = keys.words[4 * round + column];
#pragma unroll
      for (int row = 0; row < 4; row++) {
        const uint32_t byte = __byte_perm(state[(column + row) % 4], 0, 0x4440 + row);
        const uint32_t mixed = table[byte * warp_size];
        const uint32_t share = round < round_count ? mixed : mixed >> 8 & 0xFF;
        next[column] ^= __funnelshift_l(share, share, 8 * row);
      }
    }
#pragma unroll
    for (int column = 0; column < 4; column++)
      state[column] = next[column];
  }
}

// An item, in units of 32 bits.
struct Item {
  uint32_t mask_units;
  uint32_t body_units;

  __host__ __device__ uint32_t mask_blocks() const { return (mask_units + 3) / 4; }
  __device__ uint32_t *mask(void *items, size_t item) const {
    return static_cast<uint32_t *>(items) + item * (mask_units + body_units);
  }
};

// The mask may end within the block.
__device__ void store_block(uint32_t *out, const uint32_t (&state)[4], uint32_t units_left) {
  if (units_left >= 4 && reinterpret_cast<uintptr_t>(out) % sizeof(uint2) == 0) {
    reinterpret_cast<uint2 *>(out)[0] = make_uint2(state[0], state[1]);
    reinterpret_cast<uint2 *>(out)[1] = make_uint2(state[2], state[3]);
    return;
  }
#pragma unroll
  for (uint32_t i = 0; i < 4; i++)
    if (i < units_left)
      out[i] = state[i];
}

__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    expand_items(const sbl_expand_job job, const Item layout, const RoundKeys keys) {
  __shared__ uint32_t tables[256 * warp_size];
  for (unsigned i = threadIdx.x; i < SBL_COUNT_OF(tables); i += block_threads)
    tables[i] = device_table.columns[i / warp_size];
  __syncthreads();

  const size_t thread_count = size_t{gridDim.x} * block_threads;
  for (size_t i = global_thread_index(); i < job.count * layout.mask_blocks(); i += thread_count) {
    const size_t item = i / layout.mask_blocks();
    const uint32_t block = i - item * layout.mask_blocks();
    const uint64_t number = job.first + item;
    uint32_t state[4] = {swap_bytes(number >> 32), swap_bytes(number), 0, swap_bytes(block)};
    encrypt(state, keys, tables + threadIdx.x % warp_size);
    store_block(layout.mask(job.out, item) + 4 * block, state, layout.mask_units - 4 * block);
  }
  for (size_t i = global_thread_index(); i < job.count * layout.body_units; i += thread_count)
    layout.mask(job.out, i / layout.body_units)[layout.mask_units + i % layout.body_units] =
        static_cast<const uint32_t *>(job.bodies)[i];
}

} // namespace

sable_status expand(sable_stream *stream, const sbl_expand_job *job) {
  const uint32_t word_units = job->word_bits / 32;
  const Item layout = {job->mask_words * word_units, job->body_words * word_units};
  const size_t most_threads =
      size_t{block_threads} * blocks_per_multiprocessor * gpu_of(stream).multiprocessor_count;
  const size_t tasks = job->count * sbl_size_max(layout.mask_blocks(), layout.body_units);
  return launch(stream, expand_items, grid_for(sbl_size_min(tasks, most_threads), block_threads),
                *job, layout, RoundKeys(job->seed));
}

} // namespace sbl::cuda
