#include "cipher/ghash.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "cipher/data.h"
#include "device/cipher_kernels.h"

/* ---- The field. Read as a big-endian number, a block has x^0 in its highest bit. ---- */

__extension__ typedef unsigned __int128 element;

static element load_element(const uint8_t bytes[16]) {
  uint64_t halves[2];
  memcpy(halves, bytes, sizeof halves);
  return (element)__builtin_bswap64(halves[0]) << 64 | __builtin_bswap64(halves[1]);
}

static void store_element(uint8_t bytes[16], element value) {
  const uint64_t halves[2] = {__builtin_bswap64((uint64_t)(value >> 64)),
                              __builtin_bswap64((uint64_t)value)};
  memcpy(bytes, halves, sizeof halves);
}

/* An integer product of every fifth bit of each factor adds at most 13 ones in any place, so its
 * carries stay in the holes between the bits that count. */
static element carryless_product(uint64_t left, uint64_t right) {
  const uint64_t fifths = 0x1084210842108421;
  const element wide_fifths = (element)fifths << 65 | fifths;
  element product = 0;
#pragma GCC unroll 5
  for (unsigned place = 0; place < 5; place++) {
    element sum = 0;
#pragma GCC unroll 5
    for (unsigned i = 0; i < 5; i++)
      sum ^= (element)(left & fifths << i) * (right & fifths << (place + 5 - i) % 5);
    product |= sum & wide_fifths << place;
  }
  return product;
}

/* Karatsuba's three products, and then x^128 = 1 + x + x^2 + x^7. */
static element multiply(element left, element right) {
  const element upper = carryless_product((uint64_t)(left >> 64), (uint64_t)(right >> 64));
  const element lower = carryless_product((uint64_t)left, (uint64_t)right);
  const element middle =
      upper ^ lower ^
      carryless_product((uint64_t)(left ^ left >> 64), (uint64_t)(right ^ right >> 64));
  element excess = lower ^ middle << 64;
  const element kept = (upper ^ middle >> 64) << 1 | excess >> 127;
  excess <<= 1;
  excess ^= excess << 127 ^ excess << 126 ^ excess << 121;
  return kept ^ excess ^ excess >> 1 ^ excess >> 2 ^ excess >> 7;
}

static element times_power(element value, element base, uint64_t exponent) {
  for (; exponent; exponent /= 2, base = multiply(base, base))
    if (exponent % 2)
      value = multiply(value, base);
  return value;
}

void sbl_ghash_multiply(uint8_t product[16], const uint8_t left[16], const uint8_t right[16]) {
  store_element(product, multiply(load_element(left), load_element(right)));
}

void sbl_ghash_absorb(uint8_t sum[16], const uint8_t key[16], const void *data, size_t size) {
  for (size_t done = 0; done < size; done += SBL_GHASH_BYTES) {
    uint8_t block[SBL_GHASH_BYTES] = {0};
    memcpy(block, (const uint8_t *)data + done, sbl_size_min(size - done, sizeof block));
    store_element(sum, multiply(load_element(sum) ^ load_element(block), load_element(key)));
  }
}

/* A piece lacks the last factor H of Horner's rule. */
void sbl_ghash_join(uint8_t sum[16], const uint8_t key[16], const uint8_t piece[16],
                    size_t block_count) {
  const element base = load_element(key);
  store_element(sum, times_power(load_element(sum), base, block_count) ^
                         multiply(load_element(piece), base));
}

/* ---- On a device ---- */

enum {
  MOST_GROUPS = 1024,
  LEAST_STEPS = 8,    /* for each thread of several groups, to pay for joining them */
  TABLELESS_STEPS = 4 /* are over sooner than a table is filled */
};

static void store_words(uint32_t words[4], element value) {
  for (int i = 0; i < 4; i++)
    words[i] = (uint32_t)(value >> 32 * i);
}

/* Leaves a sum for each group, and `base` raised to the number of a group's threads. */
static sable_status run_pass(sable_stream *stream, sbl_ghash_job job, element *base) {
  sbl_ghash_arguments *arguments = &job.arguments;
  for (int level = 0; level < SBL_GHASH_LEVELS; level++, *base = multiply(*base, *base))
    store_words(arguments->squares[level], *base);
  element step = *base;
  for (uint32_t groups = 1; groups < job.group_count; groups *= 2)
    step = multiply(step, step);
  store_words(arguments->step, step);
  arguments->step_count =
      (uint32_t)sbl_divide_up(arguments->count, (size_t)job.group_count * SBL_GHASH_THREADS);
  arguments->aligned = (uintptr_t)job.in % SBL_GHASH_BYTES == 0;
  job.with_table = job.with_table && arguments->step_count > TABLELESS_STEPS;
  const sable_status status = stream->device->cipher->ghash(stream, &job);
  sbl_wipe(arguments, sizeof *arguments);
  return status;
}

/* The sums of several groups are themselves blocks to hash, under a power of the key. */
static sable_status run_two_passes(sable_stream *stream, sbl_ghash_job job, element *base) {
  sable_buffer sums;
  SBL_TRY(sable_buffer_alloc(stream, &sums, (size_t)job.group_count * SBL_GHASH_BYTES));
  const sbl_ghash_job joining = {
      .sums = job.sums, .in = sums.address, .group_count = 1, .arguments.count = job.group_count};
  job.sums = sums.address;
  sable_status status = run_pass(stream, job, base);
  if (status == SABLE_OK)
    status = run_pass(stream, joining, base);
  sbl_scratch_free(stream, &sums);
  return status;
}

sable_status sbl_launch_ghash(sable_stream *stream, void *piece, const uint8_t key[16],
                              const void *in, size_t block_count, bool constant_time) {
  sbl_ghash_job job = {.sums = piece,
                       .in = in,
                       .group_count = 1,
                       .with_table = !constant_time,
                       .arguments.count = block_count};
  while (job.group_count < MOST_GROUPS &&
         block_count / SBL_GHASH_THREADS / LEAST_STEPS / 2 >= job.group_count)
    job.group_count *= 2;
  element base = load_element(key);
  const sable_status status =
      job.group_count > 1 ? run_two_passes(stream, job, &base) : run_pass(stream, job, &base);
  sbl_wipe(&base, sizeof base);
  return status;
}
