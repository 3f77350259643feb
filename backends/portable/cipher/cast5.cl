// CAST5 (RFC 2144). S1 to S4 are the tables, and a round is four lookups, each waiting for the
// round before, so a thread takes two blocks. The keys are 16 masks and then 16 rotations. Rounds
// are of three types, so decryption runs the rounds backwards, and not just their keys.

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

// Each type of round goes through these three operations in turn, from a start of its own.
FUNCTION uint32_t operate(uint32_t turn, uint32_t left, uint32_t right) {
  return turn % 3 == 0 ? left + right : turn % 3 == 1 ? left ^ right : left - right;
}

FUNCTION uint32_t scramble(LOCAL const uint32_t *memory, uint32_t half_block, const uint32_t *keys,
                           uint32_t round) {
  const uint32_t input = rotate_left(operate(round, keys[round], half_block), keys[16 + round]);
  uint32_t result = look_up(memory, TABLE_COUNT, 0, input, 3);
  UNROLL
  for (uint32_t box = 1; box < 4; box++)
    result = operate(round + box, result, look_up(memory, TABLE_COUNT, box, input, 3 - box));
  return result;
}

// Rounds `first` to `end`, an even number of them, in the order of the direction.
FUNCTION void run_rounds(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL const uint32_t *memory,
                         const uint32_t *keys, uint32_t first, uint32_t end) {
  UNROLL
  for (uint32_t step = 0; step < end - first; step++) {
    const uint32_t round = DECRYPT ? end - 1 - step : first + step;
    UNROLL
    for (uint32_t i = 0; i < THREAD_ITEMS; i++)
      blocks[i][step % 2] ^= scramble(memory, blocks[i][1 - step % 2], keys, round);
  }
}

FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments) {
  const bool long_key = arguments->round_count == 16;
  UNROLL
  for (uint32_t i = 0; i < THREAD_ITEMS; i++) {
    blocks[i][0] = swap_bytes(blocks[i][0]);
    blocks[i][1] = swap_bytes(blocks[i][1]);
  }
  if (DECRYPT && long_key)
    run_rounds(blocks, memory, arguments->round_keys, 12, 16);
  run_rounds(blocks, memory, arguments->round_keys, 0, 12);
  if (!DECRYPT && long_key)
    run_rounds(blocks, memory, arguments->round_keys, 12, 16);
  UNROLL
  for (uint32_t i = 0; i < THREAD_ITEMS; i++) {
    const uint32_t left = blocks[i][0];
    blocks[i][0] = swap_bytes(blocks[i][1]);
    blocks[i][1] = swap_bytes(left);
  }
}
