// DES and triple DES (FIPS 46-3), with a round in eight lookups.
//
// The halves are kept rotated left by 1. Then the low six bits of their bytes, lowest first, are
// the inputs of S8, S6, S4 and S2, and four bits further up lie those of S7, S5, S3 and S1. So the
// expansion is one rotation. A round's key is two words in that layout, and bit 6 of each byte of
// the second is set, which picks the second box of that byte's table. Entries have been through P
// and the rotation. The schedule orders the keys for the direction.

enum {
  BLOCK_WORDS = 2,
  THREAD_ITEMS = 2,
  ITEM_THREADS = 1,
  LOCAL_WORDS = TABLE_WORDS,
  HAS_CTR = 0,
  HAS_XTS = 0,
  TABLE_COUNT = 4
};

FUNCTION void prepare(LOCAL uint32_t *memory, GLOBAL const uint32_t *tables) {
  fill_tables(memory, tables, TABLE_COUNT);
}

// Exchanges the bits of the second word that the mask picks with those `distance` higher in the
// first. That is, a bit's word trades places with one binary digit of its position.
FUNCTION void exchange_bits(uint32_t *block, uint32_t distance, uint32_t mask) {
  const uint32_t first = block[0];
  const uint32_t second = block[1];
  if (distance >= 8) {
    block[0] = permute_bytes(first, second, distance == 8 ? 0x6240 : 0x5410);
    block[1] = permute_bytes(first, second, distance == 8 ? 0x7351 : 0x7632);
  } else {
    block[0] = (first & mask) | (second << distance & ~mask);
    block[1] = (first >> distance & mask) | (second & ~mask);
  }
}

// It moves bit abc of byte xyz to bit abxyz of half c: one cycle of the six digits.
FUNCTION void initial_permutation(uint32_t *block) {
  exchange_bits(block, 4, 0x0f0f0f0f);
  exchange_bits(block, 16, 0x0000ffff);
  exchange_bits(block, 2, 0x33333333);
  exchange_bits(block, 8, 0x00ff00ff);
  exchange_bits(block, 1, 0x55555555);
  block[0] = rotate_left(block[0], 1);
  block[1] = rotate_left(block[1], 1);
}

FUNCTION void final_permutation(uint32_t *block) {
  block[0] = rotate_left(block[0], 31);
  block[1] = rotate_left(block[1], 31);
  exchange_bits(block, 1, 0x55555555);
  exchange_bits(block, 8, 0x00ff00ff);
  exchange_bits(block, 2, 0x33333333);
  exchange_bits(block, 16, 0x0000ffff);
  exchange_bits(block, 4, 0x0f0f0f0f);
}

// Boxes have no output bit in common, so they may be added, which the multiplier can do while the
// logic unit is busy.
FUNCTION uint32_t scramble(LOCAL const uint32_t *memory, uint32_t half_block, const uint32_t *key) {
  const uint32_t even = (half_block & 0x3f3f3f3f) ^ key[0];
  const uint32_t odd = (rotate_left(half_block, 28) & 0x3f3f3f3f) ^ key[1];
  uint32_t result = 0;
  UNROLL
  for (uint32_t byte = 0; byte < 4; byte++)
    result ^= look_up(memory, TABLE_COUNT, byte, even, byte) +
              look_up(memory, TABLE_COUNT, byte, odd, byte);
  return result;
}

FUNCTION void run_pass(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL const uint32_t *memory,
                       const uint32_t *keys) {
  UNROLL
  for (uint32_t i = 0; i < THREAD_ITEMS; i++) {
    uint32_t left = blocks[i][0];
    uint32_t right = blocks[i][1];
    UNROLL
    for (uint32_t round = 0; round < 16; round += 2) {
      left ^= scramble(memory, right, keys + 2 * round);
      right ^= scramble(memory, left, keys + 2 * round + 2);
    }
    blocks[i][0] = right;
    blocks[i][1] = left;
  }
}

// Between the passes of triple DES the two permutations cancel.
FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments) {
  UNROLL
  for (uint32_t i = 0; i < THREAD_ITEMS; i++)
    initial_permutation(blocks[i]);
  run_pass(blocks, memory, arguments->round_keys);
  if (arguments->round_count > 16) {
    run_pass(blocks, memory, arguments->round_keys + 32);
    run_pass(blocks, memory, arguments->round_keys + 64);
  }
  UNROLL
  for (uint32_t i = 0; i < THREAD_ITEMS; i++)
    final_permutation(blocks[i]);
}
