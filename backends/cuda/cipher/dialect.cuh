// CUDA's side of the language of backends/portable/cipher.
#ifndef SBL_CUDA_CIPHER_DIALECT_CUH
#define SBL_CUDA_CIPHER_DIALECT_CUH

#include "cuda/runtime.cuh"
#include "device/cipher_arguments.h"

#define FUNCTION static __device__ __forceinline__
#define RARE_FUNCTION static __device__ __noinline__
#define GLOBAL
#define LOCAL
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

namespace sbl::cuda::cipher {

FUNCTION uint32_t local_index() {
  return threadIdx.x;
}
FUNCTION uint32_t local_size() {
  return blockDim.x;
}
FUNCTION uint32_t group_index() {
  return blockIdx.x;
}
FUNCTION uint32_t group_count() {
  return gridDim.x;
}
FUNCTION void synchronize_group() {
  __syncthreads();
}

FUNCTION uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector) {
  return __byte_perm(low, high, selector);
}

// Half of them are dot products, which run on the otherwise idle multiplier.
FUNCTION uint32_t byte_above(uint32_t word, uint32_t byte, uint32_t low_byte) {
  return byte < 2 ? __dp2a_lo(256U << 16 * byte, word, low_byte)
                  : __byte_perm(word, low_byte, 0x5504 | byte << 4);
}

FUNCTION uint32_t rotate_left(uint32_t word, uint32_t count) {
  return __funnelshift_l(word, word, count);
}

// The plain expression would add a high word of zeros.
FUNCTION uint64_t wide_product(uint32_t left, uint32_t right) {
  uint64_t product = 0;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(left), "r"(right));
  return product;
}

// On these three bytes, the expression gives its own truth table.
#define GATE(name, expression)                                                                     \
  FUNCTION uint32_t name(uint32_t x, uint32_t y, uint32_t z) {                                     \
    enum { a = 0xf0, b = 0xcc, c = 0xaa };                                                         \
    asm("lop3.b32 %0, %0, %1, %2, %3;" : "+r"(x) : "r"(y), "r"(z), "n"((expression)&0xff));        \
    return x;                                                                                      \
  }

enum { EXCHANGE_WORDS = 0 };
FUNCTION void offer_word(uint32_t *, uint32_t) {}
FUNCTION uint32_t take_word(const uint32_t *, uint32_t own, uint32_t thread) {
  return __shfl_sync(~0U, own, static_cast<int>(thread), 4);
}

FUNCTION void load_words(uint32_t *words, const uint8_t *from, uint32_t count) {
  if (count == 4) {
    const uint4 four = *reinterpret_cast<const uint4 *>(from);
    words[0] = four.x, words[1] = four.y, words[2] = four.z, words[3] = four.w;
  } else {
    const uint2 two = *reinterpret_cast<const uint2 *>(from);
    words[0] = two.x, words[1] = two.y;
  }
}

FUNCTION void store_words(uint8_t *to, const uint32_t *words, uint32_t count) {
  if (count == 4)
    __stwb(reinterpret_cast<uint4 *>(to), uint4{words[0], words[1], words[2], words[3]});
  else
    __stwb(reinterpret_cast<uint2 *>(to), uint2{words[0], words[1]});
}

} // namespace sbl::cuda::cipher

#endif
