// The keyswitch as an exact matrix product on the int8 tensor cores.
//
// A row of the left matrix is one ciphertext's digits as signed bytes; a digit wider than a byte
// takes several, and the key repeats its entry times 256, 256^2, ... for them. A row of the right
// matrix is one key entry as unsigned bytes, whose sums are joined into words at the end.
//
// A slice is 32 rows of the key: one byte of one level, for 32 input words. Both matrices are kept
// in the order of the tensor cores' fragments, so a lane loads its operands 16 bytes at a time
// straight into registers:
//   digits [tile of 16 ciphertexts][slice][lane][16 bytes]
//   key    [strip of 64 bytes of an entry][slice][4][lane][16 bytes]
#include "cuda/torus/kernels.cuh"
#include "cuda/torus/words.cuh"

namespace sbl::cuda {
namespace {

constexpr int tile_height = 16;
constexpr int slice_depth = 32;
constexpr int strip_bytes = 64;
constexpr int key_loads = 4; // of a lane, for one slice of one strip
constexpr int strips_per_block = 2;
constexpr int max_tile_groups_per_block = 4;
constexpr int slices_in_flight = 2;
constexpr int max_slices_per_sum = 2048; // keeps the sums of 128 * 255 within 32 bits

struct Layout {
  sbl_switch_shape shape;
  uint32_t digit_bytes;
  uint32_t slices_per_group; // of 32 input words
  uint32_t group_count;
  uint32_t slice_count;
  uint32_t output_words;
  uint32_t strip_count;
  size_t in_stride = 0; // of a job
  size_t out_stride = 0;

  explicit Layout(const sbl_switch_shape &of)
      : shape(of), digit_bytes(of.decomposition.base_log / 8 + 1),
        slices_per_group(of.decomposition.level_count * digit_bytes),
        group_count(padded_count(of.digit_words, slice_depth, slices_in_flight)),
        slice_count(group_count * slices_per_group), output_words(of.output_words),
        strip_count(padded_count(size_t{output_words} * (of.word_bits / 8), strip_bytes,
                                 strips_per_block)) {}

  static uint32_t padded_count(size_t items, size_t per_unit, size_t multiple) {
    return static_cast<uint32_t>(sbl_round_up(sbl_divide_up(items, per_unit), multiple));
  }
};
static_assert(SBL_KEYSWITCH_PIECE % (slice_depth * slices_in_flight) == 0);

// The input word of a group that a lane's fragments hold in byte `byte` of their half `half`.
// Any order would do for the product; in this one, four lanes read neighbouring words.
__device__ uint32_t word_in_group(uint32_t lane, uint32_t half, uint32_t byte) {
  return 16 * half + 4 * byte + lane % 4;
}

// A lane sums 16 of a strip's bytes, and they make whole words: every fourth of the strip's.
__device__ uint32_t word_in_strip(uint32_t lane, uint32_t lane_byte, uint32_t word_bytes) {
  return lane_byte / word_bytes * 4 + lane % 4;
}

// A block fills one slice of one strip, and a thread four bytes of it.
__global__ void convert_key(uint32_t *key, const void *raw, const Layout layout,
                            uint32_t first_group, size_t bit_count) {
  const uint32_t half = threadIdx.x % 2;
  const uint32_t lane = threadIdx.x / 4 % warp_size;
  const uint32_t column_tile = threadIdx.x / (4 * warp_size) * 2 + threadIdx.x / 2 % 2;
  const uint32_t column = lane / 4;
  const uint32_t lane_byte = 2 * column_tile + column % 2;
  const uint32_t word_bits = layout.shape.word_bits;
  const uint32_t word_bytes = word_bits / 8;
  const uint32_t word =
      blockIdx.y * (strip_bytes / word_bytes) + word_in_strip(column / 2, lane_byte, word_bytes);

  const uint32_t group = blockIdx.x / layout.slices_per_group;
  const uint32_t level = blockIdx.x % layout.slices_per_group / layout.digit_bytes;
  const uint32_t digit_byte = blockIdx.x % layout.digit_bytes;
  uint32_t bytes = 0;
  for (uint32_t byte = 0; byte < 4; byte++) {
    const size_t bit = size_t{group} * slice_depth + word_in_group(lane, half, byte);
    if (bit >= bit_count || word >= layout.output_words)
      continue;
    const size_t entry = bit * layout.shape.decomposition.level_count + level;
    const uint64_t value = load_fraction(raw, entry * layout.output_words + word, word_bits)
                           << (8 * digit_byte);
    bytes |= (value >> (64 - word_bits + 8 * (lane_byte % word_bytes)) & 0xff) << (8 * byte);
  }
  const size_t slice = size_t{first_group} * layout.slices_per_group + blockIdx.x;
  key[(size_t{blockIdx.y} * layout.slice_count + slice) * blockDim.x + threadIdx.x] = bytes;
}

// Sets the outputs of a tile to (0, body). The blocks of all groups share the work.
__device__ void start_outputs(void *out, const void *in, const Layout &layout, size_t count) {
  const sable_lwe_shape input = layout.shape.input;
  const uint32_t body = layout.shape.body_index;
  for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < tile_height * layout.output_words;
       i += gridDim.x * blockDim.x) {
    const size_t item = size_t{blockIdx.y} * tile_height + i / layout.output_words;
    const uint32_t word = i % layout.output_words;
    if (item >= count)
      break;
    const size_t input_body = item * layout.in_stride + input.dimension;
    store_fraction(out, item * layout.out_stride + word, layout.shape.word_bits,
                   word == body ? load_fraction(in, input_body, input.word_bits) : 0);
  }
}

// A block takes one group of one tile, and a thread four words of one ciphertext.
__global__ void decompose(uint32_t *digits, void *out, const void *in, const Layout layout,
                          size_t count) {
  const uint32_t lane = threadIdx.x / 4;
  const uint32_t half = threadIdx.x / 2 % 2;
  const size_t item = size_t{blockIdx.y} * tile_height + lane / 4 + 8 * (threadIdx.x % 2);
  const sable_lwe_shape input = layout.shape.input;
  const Decomposer<uint64_t> decomposer(layout.shape.decomposition);
  const auto digits_of = [&](uint32_t byte) {
    const uint32_t word = blockIdx.x * slice_depth + word_in_group(lane, half, byte);
    const bool real = item < count && word < layout.shape.digit_words;
    return decomposer.round(
        real ? load_fraction(in, item * layout.in_stride + word, input.word_bits) : 0);
  };
  int64_t words[4] = {digits_of(0), digits_of(1), digits_of(2), digits_of(3)};

  const size_t first_slice =
      size_t{blockIdx.y} * layout.slice_count + blockIdx.x * layout.slices_per_group;
  digits += first_slice * blockDim.x + threadIdx.x;
  for (uint32_t level = 0; level < layout.shape.decomposition.level_count; level++) {
    int64_t rest[4] = {decomposer.take_digit(words[0]), decomposer.take_digit(words[1]),
                       decomposer.take_digit(words[2]), decomposer.take_digit(words[3])};
#pragma unroll 1
    for (uint32_t i = 0; i < layout.digit_bytes; i++, digits += blockDim.x) {
      uint32_t bytes = 0;
#pragma unroll
      for (int byte = 0; byte < 4; byte++) {
        bytes |= static_cast<uint32_t>(rest[byte] & 0xff) << (8 * byte);
        rest[byte] = (rest[byte] + 128) >> 8;
      }
      *digits = bytes;
    }
  }
  start_outputs(out, in, layout, count);
}

__device__ void multiply_add(int (&sums)[4], const uint4 &digits, uint32_t key_low,
                             uint32_t key_high) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(digits.x), "r"(digits.y), "r"(digits.z), "r"(digits.w), "r"(key_low), "r"(key_high));
}

template <int Tiles> struct Operands {
  uint4 digits[Tiles];
  uint4 key[key_loads];
};

// Joins the byte sums of one tile into words, and takes them from the outputs.
template <class Word>
__device__ void subtract_sums(Word *out, const int (&sums)[2 * key_loads][4], const Layout &layout,
                              size_t tile, uint32_t strip, size_t count) {
  constexpr int word_bytes = sizeof(Word);
#pragma unroll
  for (int lower = 0; lower < 2; lower++)
#pragma unroll
    for (int first_byte = 0; first_byte < 16; first_byte += word_bytes) {
      Word total = 0;
#pragma unroll
      for (int byte = 0; byte < word_bytes; byte++)
        total += static_cast<Word>(sums[(first_byte + byte) / 2][2 * lower + byte % 2]) << 8 * byte;
      const size_t item = tile * tile_height + threadIdx.x / 4 + 8 * lower;
      const uint32_t word =
          strip * (strip_bytes / word_bytes) + word_in_strip(threadIdx.x, first_byte, word_bytes);
      if (item < count && word < layout.output_words)
        atomicAdd(out + item * layout.out_stride + word, -total);
    }
}

// A warp multiplies `Tiles` tiles by one strip, over the slices of part blockIdx.z. The warps of a
// block share each operand through the L1 cache.
template <class Word, int Tiles>
__global__ __launch_bounds__(warp_size *strips_per_block *max_tile_groups_per_block) void multiply(
    void *out, const uint4 *__restrict__ digits, const uint4 *__restrict__ key, const Layout layout,
    uint32_t slices_per_part, size_t count) {
  const uint32_t strip = blockIdx.x * strips_per_block + threadIdx.y;
  const size_t first_tile = (size_t{blockIdx.y} * blockDim.z + threadIdx.z) * Tiles;
  const uint32_t first_slice = blockIdx.z * slices_per_part;
  const uint32_t slice_count = min(slices_per_part, layout.slice_count - first_slice);
  if (first_tile * tile_height >= count)
    return;
  digits += (first_tile * layout.slice_count + first_slice) * warp_size + threadIdx.x;
  key += (size_t{strip} * layout.slice_count + first_slice) * key_loads * warp_size + threadIdx.x;

  const auto load_next = [&](Operands<Tiles> &operands) {
#pragma unroll
    for (int tile = 0; tile < Tiles; tile++)
      operands.digits[tile] = __ldg(digits + tile * layout.slice_count * warp_size);
#pragma unroll
    for (int i = 0; i < key_loads; i++)
      operands.key[i] = __ldg(key + i * warp_size);
    digits += warp_size;
    key += key_loads * warp_size;
  };

  int sums[Tiles][2 * key_loads][4] = {};
  Operands<Tiles> pipeline[slices_in_flight];
#pragma unroll
  for (Operands<Tiles> &operands : pipeline)
    load_next(operands);
#pragma unroll 1
  for (uint32_t slice = slices_in_flight; slice <= slice_count; slice += slices_in_flight)
#pragma unroll
    for (Operands<Tiles> &operands : pipeline) {
#pragma unroll
      for (int tile = 0; tile < Tiles; tile++)
#pragma unroll
        for (int i = 0; i < key_loads; i++) {
          const uint4 &bytes = operands.key[i];
          multiply_add(sums[tile][2 * i], operands.digits[tile], bytes.x, bytes.y);
          multiply_add(sums[tile][2 * i + 1], operands.digits[tile], bytes.z, bytes.w);
        }
      if (slice < slice_count)
        load_next(operands);
    }
#pragma unroll
  for (int tile = 0; tile < Tiles; tile++)
    subtract_sums(static_cast<Word *>(out), sums[tile], layout, first_tile + tile, strip, count);
}

// A batch too small to occupy the GPU is also cut along the key.
uint32_t slices_per_part(const Gpu &gpu, const Layout &layout, size_t warps_per_part,
                         size_t resident_warps) {
  const size_t part_count =
      sbl_size_max(gpu.multiprocessor_count * resident_warps / warps_per_part, 1);
  const size_t slices =
      sbl_round_up(sbl_divide_up(layout.slice_count, part_count), slices_in_flight);
  return static_cast<uint32_t>(sbl_size_min(slices, max_slices_per_sum));
}

template <int Tiles>
sable_status switch_chunk(sable_stream *stream, void *out, const void *in,
                          const sable_keyswitch_key &key, const Layout &layout, size_t count) {
  const auto tile_groups = static_cast<unsigned>(sbl_divide_up(count, Tiles * tile_height));
  const unsigned tile_count = tile_groups * Tiles;
  Scratch<uint4> digits(stream);
  SBL_TRY(digits.allocate(size_t{tile_count} * layout.slice_count * warp_size));
  SBL_TRY(launch(stream, decompose, {{layout.group_count, tile_count}, 4 * warp_size},
                 reinterpret_cast<uint32_t *>(digits.get()), out, in, layout, count));

  const auto groups_per_block =
      static_cast<unsigned>(sbl_size_min(tile_groups, max_tile_groups_per_block));
  const uint32_t slices = slices_per_part(
      gpu_of(stream), layout, size_t{layout.strip_count} * tile_groups, Tiles == 1 ? 16 : 8);
  const Grid grid = {{layout.strip_count / strips_per_block,
                      static_cast<unsigned>(sbl_divide_up(tile_groups, groups_per_block)),
                      static_cast<unsigned>(sbl_divide_up(layout.slice_count, slices))},
                     {warp_size, strips_per_block, groups_per_block}};
  const auto kernel = layout.shape.word_bits == 32 ? multiply<uint32_t, Tiles>
                                                   : multiply<unsigned long long, Tiles>;
  return launch(stream, kernel, grid, out, digits.get(),
                static_cast<const uint4 *>(key.words.address), layout, slices, count);
}

} // namespace

size_t keyswitch_key_size(const sable_device *, const sbl_switch_shape *shape) {
  const Layout layout(*shape);
  return size_t{layout.strip_count} * layout.slice_count * strip_bytes * slice_depth;
}

sable_status keyswitch_key_convert(sable_stream *stream, const sable_keyswitch_key *key,
                                   const void *raw, size_t first_bit, size_t bit_count) {
  const Layout layout(key->shape);
  const uint32_t group_count = Layout::padded_count(bit_count, slice_depth, slices_in_flight);
  const Grid grid = {{group_count * layout.slices_per_group, layout.strip_count},
                     strip_bytes * slice_depth / sizeof(uint32_t)};
  return launch(stream, convert_key, grid, static_cast<uint32_t *>(key->words.address), raw, layout,
                static_cast<uint32_t>(first_bit / slice_depth), bit_count);
}

sable_status keyswitch(sable_stream *stream, const sbl_keyswitch_job *job) {
  const auto &[out, in, key, count, out_stride, in_stride] = *job;
  constexpr size_t wide_tiles = 4;
  constexpr size_t block_height = max_tile_groups_per_block * wide_tiles * tile_height;
  constexpr size_t most_items = 1024 * block_height; // within the limits of a grid
  Layout layout(key->shape);
  layout.in_stride = in_stride;
  layout.out_stride = out_stride;
  const size_t in_bytes = in_stride * (key->shape.input.word_bits / 8);
  const size_t out_bytes = out_stride * (key->shape.word_bits / 8);
  const size_t capacity = chunk_size(stream, sbl_size_min(count, most_items),
                                     size_t{layout.slice_count} * slice_depth, block_height);
  for (size_t first = 0; first < count; first += capacity) {
    const size_t items = sbl_size_min(capacity, count - first);
    const auto run = items <= 2 * tile_height ? switch_chunk<1> : switch_chunk<wide_tiles>;
    SBL_TRY(run(stream, static_cast<char *>(out) + first * out_bytes,
                static_cast<const char *>(in) + first * in_bytes, *key, layout, items));
  }
  return SABLE_OK;
}

} // namespace sbl::cuda
