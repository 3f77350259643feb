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

// A thread's counters mostly differ in byte 14 alone. That byte enters only column 1 in the first
// round, so all but five lookups of the first two rounds stay the same (Bernstein and Schwabe,
// "New AES software speed records", 2008).
#define HAS_COUNTER_MEMO
typedef struct CounterMemo {
  bool filled;
  uint32_t other_bytes;     // of the last word; no launch is long enough to bring them round again
  uint32_t first_round;     // column 1, without byte 14's share
  uint32_t second_round[4]; // without that column's shares
} CounterMemo;

// What one row of a column adds to the next round.
FUNCTION uint32_t share(LOCAL const uint32_t *memory, uint32_t column, uint32_t row) {
  const uint32_t entry = look_up(memory, TABLE_COUNT, row % TABLE_COUNT, column, row);
  return row < TABLE_COUNT ? entry : rotate_left(entry, 8 * row);
}

FUNCTION void run_two_counter_rounds(uint32_t *state, LOCAL const uint32_t *memory,
                                     const uint32_t *keys, CounterMemo *memo) {
  const uint32_t other_bytes = state[3] & 0xff00ffff;
  const uint32_t byte_share = share(memory, state[3], 2);
  if (!memo->filled || memo->other_bytes != other_bytes) {
    run_round(state, memory, keys + 4, false);
    const uint32_t changing = state[1];
    run_round(state, memory, keys + 8, false);
    memo->filled = true;
    memo->other_bytes = other_bytes;
    memo->first_round = changing ^ byte_share;
    UNROLL
    for (uint32_t column = 0; column < 4; column++)
      memo->second_round[column] = state[column] ^ share(memory, changing, (1 - column) % 4);
  }
  const uint32_t changing = memo->first_round ^ byte_share;
  UNROLL
  for (uint32_t column = 0; column < 4; column++)
    state[column] = memo->second_round[column] ^ share(memory, changing, (1 - column) % 4);
}

FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments, bool counters, CounterMemo *memo) {
  uint32_t *state = blocks[0];
  const uint32_t *keys = arguments->round_keys;
  UNROLL
  for (uint32_t column = 0; column < 4; column++)
    state[column] ^= keys[column];
  if (counters) {
    run_two_counter_rounds(state, memory, keys, memo);
  } else {
    run_round(state, memory, keys + 4, false);
    run_round(state, memory, keys + 8, false);
  }
  UNROLL
  for (uint32_t round = 3; round <= 14; round++) {
    if (round == 14 || (round >= 10 && round % 2 == 0 && round == arguments->round_count)) {
      run_round(state, memory, keys + 4 * round, true);
      return;
    }
    run_round(state, memory, keys + 4 * round, false);
  }
}
