// Every keyswitch is an exact matrix product on the int8 tensor cores.
//
// A row of the left matrix is one ciphertext's digits as signed bytes. Digits wider than a byte
// give a row for each of their bytes, whose products are shifted into place. A row of the right
// matrix is one key entry as unsigned bytes, whose sums are joined into words at the end.
//
// A slice is 32 rows of the key: one level of a group of 32 input words. Both matrices are kept in
// the order of the tensor cores' fragments, so they are copied in long runs, and a lane loads its
// operands 16 bytes at a time with no bank conflict:
//   digits [16 ciphertexts][byte of a digit][slice][lane][16 bytes]; the first two number a tile
//   key    [strip of 64 bytes of an entry][slice][4][lane][16 bytes]
#ifndef SBL_CUDA_TORUS_KEYSWITCH_CUH
#define SBL_CUDA_TORUS_KEYSWITCH_CUH

#include "cuda/runtime.cuh"
#include "device/torus_kernels.h"

namespace sbl::cuda::switching {

constexpr int tile_height = 16;
constexpr int slice_depth = 32;
constexpr int strip_bytes = 64;
constexpr int block_strips = 4;
constexpr int most_block_tiles = 12;
constexpr int stage_slices = 2; // that a block copies at a time

struct Layout {
  sbl_switch_shape shape;
  uint32_t digit_bytes;
  uint32_t slice_count;
  uint32_t strip_count;

  explicit Layout(const sbl_switch_shape &of)
      : shape(of), digit_bytes(of.decomposition.base_log / 8 + 1),
        slice_count(group_count(of.digit_words) * of.decomposition.level_count),
        strip_count(padded_count(size_t{of.output_words} * (of.word_bits / 8), strip_bytes,
                                 block_strips)) {}

  static uint32_t group_count(size_t word_count) {
    return padded_count(word_count, slice_depth, stage_slices);
  }

private:
  static uint32_t padded_count(size_t items, size_t per_unit, size_t multiple) {
    return static_cast<uint32_t>(sbl_round_up(sbl_divide_up(items, per_unit), multiple));
  }
};
static_assert(SBL_KEYSWITCH_PIECE % (slice_depth * stage_slices) == 0);

// A lane sums 16 of a strip's bytes, and they make whole words: every fourth of the strip's.
__device__ inline uint32_t word_in_strip(uint32_t lane, uint32_t lane_byte, uint32_t word_bytes) {
  return lane_byte / word_bytes * 4 + lane % 4;
}

// Takes the product of the digits of the job's inputs and its key from its outputs.
sable_status subtract_product(sable_stream *stream, const sbl_keyswitch_job &job,
                              const uint4 *digits);

} // namespace sbl::cuda::switching

#endif
