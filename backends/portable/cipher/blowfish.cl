// Blowfish (Schneier, 1993). The key's four S-boxes are the tables, and a round is four lookups,
// each waiting for the round before, so a thread takes two blocks. The schedule reverses the keys
// to decrypt.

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

FUNCTION uint32_t scramble(LOCAL const uint32_t *memory, uint32_t half_block) {
  uint32_t entries[4];
  UNROLL
  for (uint32_t box = 0; box < 4; box++)
    entries[box] = look_up(memory, TABLE_COUNT, box, half_block, 3 - box);
  return ((entries[0] + entries[1]) ^ entries[2]) + entries[3];
}

FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments) {
  const uint32_t *keys = arguments->round_keys;
  UNROLL
  for (uint32_t i = 0; i < THREAD_ITEMS; i++) {
    uint32_t left = swap_bytes(blocks[i][0]) ^ keys[0];
    uint32_t right = swap_bytes(blocks[i][1]);
    UNROLL
    for (uint32_t round = 1; round < 16; round += 2) {
      right ^= scramble(memory, left) ^ keys[round];
      left ^= scramble(memory, right) ^ keys[round + 1];
    }
    blocks[i][0] = swap_bytes(right ^ keys[17]);
    blocks[i][1] = swap_bytes(left);
  }
}
