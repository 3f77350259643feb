/* IDEA on the host. A block is its eight bytes as a little-endian number. */
#include "cipher/idea.h"

#include <string.h>

/* Modulo 65537, of which 65536 is written 0, by a key of 1 to 65536. Since 2^16 is -1, the residue
 * is the product's low part less its high part. */
static uint16_t multiply(uint16_t quarter, uint32_t key) {
  const uint64_t product = (uint64_t)(uint16_t)(quarter - 1) * key + key;
  const uint64_t difference = (product & 0xffff) - (product >> 16);
  return (uint16_t)(difference + (difference >> 63));
}

static uint64_t crypt_bytes(const sbl_schedule *schedule, uint64_t bytes) {
  const uint32_t *keys = schedule->round_keys;
  const uint64_t block = __builtin_bswap64(bytes);
  uint16_t quarters[4] = {(uint16_t)(block >> 48), (uint16_t)(block >> 32), (uint16_t)(block >> 16),
                          (uint16_t)block};
  for (uint32_t round = 0; round < schedule->round_count; round++, keys += 6) {
    const uint16_t first = multiply(quarters[0], keys[0]);
    const uint16_t second = (uint16_t)(quarters[1] + keys[1]);
    const uint16_t third = (uint16_t)(quarters[2] + keys[2]);
    const uint16_t fourth = multiply(quarters[3], keys[3]);
    const uint16_t inner = multiply(first ^ third, keys[4]);
    const uint16_t left_mask = multiply((uint16_t)((second ^ fourth) + inner), keys[5]);
    const uint16_t right_mask = (uint16_t)(inner + left_mask);
    quarters[0] = first ^ left_mask;
    quarters[1] = third ^ left_mask;
    quarters[2] = second ^ right_mask;
    quarters[3] = fourth ^ right_mask;
  }
  return __builtin_bswap64((uint64_t)multiply(quarters[0], keys[0]) << 48 |
                           (uint64_t)(uint16_t)(quarters[2] + keys[1]) << 32 |
                           (uint64_t)(uint16_t)(quarters[1] + keys[2]) << 16 |
                           multiply(quarters[3], keys[3]));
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
