// OpenCL's side of the language of backends/portable/cipher. The build's options define DECRYPT,
// GROUP_SIZE and LOCAL_MEMORY_KIB.

// PoCL has room for large tables; POCL_EXTRA_BUILD_FLAGS=-DLARGE_TABLES=0 tests the small ones.
#ifndef LARGE_TABLES
#define LARGE_TABLES (LOCAL_MEMORY_KIB >= 128)
#endif

typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;
typedef int int32_t;
typedef long int64_t;

#define FUNCTION static inline __attribute__((always_inline))
#define RARE_FUNCTION static __attribute__((noinline))
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define GLOBAL __global
#define LOCAL __local
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

#if defined(__NV_CL_C_VERSION) || defined(cl_nv_pragma_unroll)
#define HAS_PTX
#endif

FUNCTION uint32_t local_index(void) {
  return (uint32_t)get_local_id(0);
}
FUNCTION uint32_t local_size(void) {
  return GROUP_SIZE;
}
FUNCTION uint32_t group_index(void) {
  return (uint32_t)get_group_id(0);
}
FUNCTION uint32_t group_count(void) {
  return (uint32_t)get_num_groups(0);
}
FUNCTION void synchronize_group(void) {
  barrier(CLK_LOCAL_MEM_FENCE);
}

FUNCTION uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector) {
  uint32_t result = 0;
#ifdef HAS_PTX
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector & 0x7777));
#else
  UNROLL
  for (uint32_t i = 0; i < 4; i++) {
    const uint32_t byte = selector >> 4 * i;
    result |= ((byte & 4 ? high : low) >> 8 * (byte & 3) & 0xff) << 8 * i;
  }
#endif
  return result;
}

FUNCTION uint32_t byte_above(uint32_t word, uint32_t byte, uint32_t low_byte) {
  return permute_bytes(word, low_byte, 0x5504 | byte << 4);
}

FUNCTION uint32_t rotate_left(uint32_t word, uint32_t count) {
#ifdef HAS_PTX
  __asm__("shf.l.wrap.b32 %0, %1, %1, %2;" : "=r"(word) : "r"(word), "r"(count));
  return word;
#else
  return rotate(word, count);
#endif
}

FUNCTION uint64_t wide_product(uint32_t left, uint32_t right) {
  return (uint64_t)left * right;
}

#ifdef HAS_PTX
#define GATE(name, expression)                                                                     \
  FUNCTION uint32_t name(uint32_t x, uint32_t y, uint32_t z) {                                     \
    enum { a = 0xf0, b = 0xcc, c = 0xaa, table = (expression)&0xff };                              \
    __asm__("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(x) : "r"(x), "r"(y), "r"(z), "i"(table));        \
    return x;                                                                                      \
  }
#else
#define GATE(name, expression)                                                                     \
  FUNCTION uint32_t name(uint32_t a, uint32_t b, uint32_t c) {                                     \
    return expression;                                                                             \
  }
#endif

enum { EXCHANGE_WORDS = GROUP_SIZE };
FUNCTION void offer_word(LOCAL uint32_t *exchange, uint32_t own) {
  synchronize_group();
  exchange[local_index()] = own;
  synchronize_group();
}
FUNCTION uint32_t take_word(LOCAL const uint32_t *exchange, uint32_t own, uint32_t thread) {
  return exchange[local_index() / 4 * 4 + thread];
}

FUNCTION void load_words(uint32_t *words, GLOBAL const uint8_t *from, uint32_t count) {
  if (count == 4) {
    const uint4 four = *(GLOBAL const uint4 *)from;
    words[0] = four.x, words[1] = four.y, words[2] = four.z, words[3] = four.w;
  } else {
    const uint2 two = *(GLOBAL const uint2 *)from;
    words[0] = two.x, words[1] = two.y;
  }
}

FUNCTION void store_words(GLOBAL uint8_t *to, const uint32_t *words, uint32_t count) {
  if (count == 4)
    *(GLOBAL uint4 *)to = (uint4)(words[0], words[1], words[2], words[3]);
  else
    *(GLOBAL uint2 *)to = (uint2)(words[0], words[1]);
}
