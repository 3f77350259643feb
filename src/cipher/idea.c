/* IDEA on the host. A block is its eight bytes as a little-endian number. */
#include "cipher/idea.h"

#include <string.h>

/* The round function is the GPU's. This is as much of its dialect as it needs. */
#define FUNCTION static inline __attribute__((always_inline, unused))
#define GLOBAL
#define LOCAL
#define UNROLL _Pragma("GCC unroll 8")
#define swap_bytes __builtin_bswap32

FUNCTION uint32_t rotate_left(uint32_t word, uint32_t count) {
  return word << count % 32 | word >> -count % 32;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "portable/cipher/idea.cl"
#pragma GCC diagnostic pop

static uint64_t crypt_bytes(const sbl_schedule *schedule, uint64_t bytes) {
  uint32_t block[BLOCK_WORDS] = {(uint32_t)bytes, (uint32_t)(bytes >> 32)};
  crypt_block(block, schedule->round_keys);
  return (uint64_t)block[1] << 32 | block[0];
}

void sbl_idea_ecb(const sbl_schedule *schedule, void *out, const void *in, size_t size) {
  uint64_t block;
  for (size_t done = 0; done < size; done += sizeof block) {
    memcpy(&block, (const char *)in + done, sizeof block);
    block = crypt_bytes(schedule, block);
    memcpy((char *)out + done, &block, sizeof block);
  }
}

void sbl_idea_cbc(const sbl_schedule *schedule, void *out, const void *in, size_t size,
                  uint8_t iv[8]) {
  uint64_t previous;
  memcpy(&previous, iv, sizeof previous);
  for (size_t done = 0; done < size; done += sizeof previous) {
    uint64_t input;
    memcpy(&input, (const char *)in + done, sizeof input);
    const uint64_t output = schedule->decrypt ? crypt_bytes(schedule, input) ^ previous
                                              : crypt_bytes(schedule, input ^ previous);
    memcpy((char *)out + done, &output, sizeof output);
    previous = schedule->decrypt ? input : output;
  }
  memcpy(iv, &previous, sizeof previous);
}
