// AES with a thread for each block and a round in 16 lookups, free of bank conflicts. Where local
// memory holds one table only, the other three are its rotations.

enum {
  BLOCK_WORDS = 4,
  THREAD_ITEMS = 1,
  ITEM_THREADS = 1,
  LOCAL_WORDS = TABLE_WORDS,
  HAS_CTR = 1,
  HAS_XTS = 1,
  TABLE_COUNT = LARGE_TABLES ? 4 : 1
};

FUNCTION void prepare(LOCAL uint32_t *memory, GLOBAL const uint32_t *tables) {
  fill_tables(memory, tables, TABLE_COUNT);
}

FUNCTION void run_round(uint32_t *state, LOCAL const uint32_t *memory, const uint32_t *key,
                        bool last) {
  uint32_t next[4];
  UNROLL
  for (uint32_t column = 0; column < 4; column++)
    next[column] = key[column] ^ (last ? aes_last_column(memory, TABLE_COUNT, state, column)
                                       : aes_column(memory, TABLE_COUNT, state, column));
  UNROLL
  for (uint32_t column = 0; column < 4; column++)
    state[column] = next[column];
}

FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments) {
  uint32_t *state = blocks[0];
  const uint32_t *keys = arguments->round_keys;
  UNROLL
  for (uint32_t column = 0; column < 4; column++)
    state[column] ^= keys[column];
  UNROLL
  for (uint32_t round = 1; round <= 14; round++) {
    if (round == 14 || (round >= 10 && round % 2 == 0 && round == arguments->round_count)) {
      run_round(state, memory, keys + 4 * round, true);
      return;
    }
    run_round(state, memory, keys + 4 * round, false);
  }
}
