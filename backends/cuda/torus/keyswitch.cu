// Brings a keyswitch's key and digits into the layout of keyswitch.cuh.
#include "cuda/torus/kernels.cuh"
#include "cuda/torus/keyswitch.cuh"
#include "cuda/torus/words.cuh"

namespace sbl::cuda {
namespace {

using namespace switching;

// A thread fills four bytes of a slice.
constexpr unsigned key_threads = strip_bytes * slice_depth / 4;
constexpr unsigned digit_threads = tile_height * slice_depth / 4;

// The input word of a group that a lane's fragments hold in byte `byte` of their half `half`.
// Any order would do for the product; in this one, four lanes read neighbouring words.
__device__ uint32_t word_in_group(uint32_t lane, uint32_t half, uint32_t byte) {
  return 16 * half + 4 * byte + lane % 4;
}

// A block fills one slice of one strip.
__global__ void convert_key(uint32_t *key, const void *raw, const Layout layout,
                            uint32_t first_slice, size_t word_count) {
  const sbl_switch_shape &shape = layout.shape;
  const uint32_t strip_slices = gridDim.x / layout.strip_count;
  const uint32_t strip = blockIdx.x / strip_slices;
  const uint32_t slice = blockIdx.x % strip_slices;
  const uint32_t half = threadIdx.x % 2;
  const uint32_t lane = threadIdx.x / 4 % warp_size;
  const uint32_t column_tile = threadIdx.x / (4 * warp_size) * 2 + threadIdx.x / 2 % 2;
  const uint32_t column = lane / 4;
  const uint32_t lane_byte = 2 * column_tile + column % 2;
  const uint32_t word_bytes = shape.word_bits / 8;
  const uint32_t word =
      strip * (strip_bytes / word_bytes) + word_in_strip(column / 2, lane_byte, word_bytes);

  const uint32_t level_count = shape.decomposition.level_count;
  uint32_t bytes = 0;
  for (uint32_t byte = 0; byte < 4; byte++) {
    const size_t input_word = slice / level_count * slice_depth + word_in_group(lane, half, byte);
    if (input_word >= word_count || word >= shape.output_words)
      continue;
    const size_t entry = input_word * level_count + slice % level_count;
    const size_t start = (entry * shape.output_words + word) * word_bytes;
    bytes |= uint32_t{static_cast<const uint8_t *>(raw)[start + lane_byte % word_bytes]}
             << 8 * byte;
  }
  key[(size_t{strip} * layout.slice_count + first_slice + slice) * key_threads + threadIdx.x] =
      bytes;
}

// Sets 16 outputs to (0, body). The blocks of all groups share the work.
__device__ void start_outputs(const sbl_keyswitch_job &job, const sbl_switch_shape &shape) {
  constexpr uint32_t row_threads = digit_threads / tile_height;
  const size_t item = size_t{blockIdx.y} * tile_height + threadIdx.x / row_threads;
  if (item >= job.count)
    return;
  const size_t body = item * job.in_stride + shape.input.dimension;
#pragma unroll 1
  for (uint32_t word = blockIdx.x * row_threads + threadIdx.x % row_threads;
       word < shape.output_words; word += gridDim.x * row_threads)
    store_fraction(job.out, item * job.out_stride + word, shape.word_bits,
                   word == shape.body_index ? load_fraction(job.in, body, shape.input.word_bits)
                                            : 0);
}

template <class Digit> __device__ uint32_t low_bytes(const Digit (&digits)[4]) {
  return __byte_perm(__byte_perm(digits[0], digits[1], 0x40),
                     __byte_perm(digits[2], digits[3], 0x40), 0x5410);
}

// A block takes one group of 16 ciphertexts, and a thread four words of one of them.
template <class Stored, class Word>
__global__ void decompose(uint32_t *tiles, const sbl_keyswitch_job job, const Layout layout) {
  using Rest = typename Decomposer<Word>::Rest;
  const uint32_t lane = threadIdx.x / 4;
  const uint32_t half = threadIdx.x / 2 % 2;
  const size_t item = size_t{blockIdx.y} * tile_height + lane / 4 + 8 * (threadIdx.x % 2);
  const Stored *input = static_cast<const Stored *>(job.in) + item * job.in_stride;
  const Decomposer<Word> decomposer(layout.shape.decomposition);
  Rest rests[4];
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const uint32_t word = blockIdx.x * slice_depth + word_in_group(lane, half, i);
    const bool real = item < job.count && word < layout.shape.digit_words;
    rests[i] = decomposer.round(from_word<Stored>(real ? input[word] : 0));
  }

  const uint32_t level_count = layout.shape.decomposition.level_count;
  const size_t tile_size = size_t{layout.slice_count} * digit_threads;
  uint32_t *slice = tiles + blockIdx.y * layout.digit_bytes * tile_size +
                    blockIdx.x * level_count * digit_threads + threadIdx.x;
#pragma unroll 1
  for (uint32_t level = 0; level < level_count; level++, slice += digit_threads) {
    Rest digits[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
      digits[i] = decomposer.take_digit(rests[i]);
    *slice = low_bytes(digits);
#pragma unroll 1
    for (uint32_t byte = 1; byte < layout.digit_bytes; byte++) {
#pragma unroll
      for (Rest &digit : digits)
        digit = (digit + 128) >> 8;
      slice[byte * tile_size] = low_bytes(digits);
    }
  }
  start_outputs(job, layout.shape);
}

auto decomposer_for(const sbl_switch_shape &shape) {
  if (shape.input.word_bits == 32)
    return decompose<uint32_t, uint32_t>;
  return fits_narrow_digits(shape.decomposition) ? decompose<uint64_t, uint32_t>
                                                 : decompose<uint64_t, uint64_t>;
}

// The job of at most `limit` items from `first` on.
sbl_keyswitch_job slice_of(sbl_keyswitch_job job, size_t first, size_t limit) {
  const sbl_switch_shape &shape = job.key->shape;
  job.out = static_cast<char *>(job.out) + first * job.out_stride * (shape.word_bits / 8);
  job.in = static_cast<const char *>(job.in) + first * job.in_stride * (shape.input.word_bits / 8);
  job.count = sbl_size_min(limit, job.count - first);
  return job;
}

} // namespace

size_t keyswitch_key_size(const sable_device *, const sbl_switch_shape *shape) {
  const Layout layout(*shape);
  return size_t{layout.strip_count} * layout.slice_count * strip_bytes * slice_depth;
}

sable_status keyswitch_key_convert(sable_stream *stream, const sable_keyswitch_key *key,
                                   const void *raw, size_t first_word, size_t word_count) {
  const Layout layout(key->shape);
  const uint32_t level_count = key->shape.decomposition.level_count;
  const Grid grid = {layout.strip_count * Layout::group_count(word_count) * level_count,
                     key_threads};
  return launch(stream, convert_key, grid, static_cast<uint32_t *>(key->words.address), raw, layout,
                static_cast<uint32_t>(first_word / slice_depth * level_count), word_count);
}

sable_status keyswitch(sable_stream *stream, const sbl_keyswitch_job *job) {
  constexpr size_t most_sixteens = 1024 * most_block_tiles; // within the limits of a grid
  const Layout layout(job->key->shape);
  const size_t sixteen_size = size_t{layout.digit_bytes} * layout.slice_count * warp_size;
  const size_t sixteens =
      chunk_size(stream, sbl_size_min(sbl_divide_up(job->count, tile_height), most_sixteens),
                 sixteen_size * sizeof(uint4), most_block_tiles);
  Scratch<uint4> digits(stream);
  SBL_TRY(digits.allocate(sixteens * sixteen_size));
  for (size_t first = 0; first < job->count; first += sixteens * tile_height) {
    const sbl_keyswitch_job chunk = slice_of(*job, first, sixteens * tile_height);
    const Grid grid = {dim3(Layout::group_count(layout.shape.digit_words),
                            sbl_divide_up(chunk.count, tile_height)),
                       digit_threads};
    SBL_TRY(launch(stream, decomposer_for(layout.shape), grid,
                   reinterpret_cast<uint32_t *>(digits.get()), chunk, layout));
    SBL_TRY(subtract_product(stream, chunk, digits.get()));
  }
  return SABLE_OK;
}

} // namespace sbl::cuda
