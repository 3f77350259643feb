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

// The entry for the byte that ShiftRows brings to this row and column.
FUNCTION uint32_t entry(LOCAL const uint32_t *memory, uint32_t table, const uint32_t *state,
                        uint32_t row, uint32_t column) {
  return look_up(memory, TABLE_COUNT, table, state[(DECRYPT ? column - row : column + row) % 4],
                 row);
}

FUNCTION void full_round(uint32_t *state, LOCAL const uint32_t *memory, const uint32_t *key) {
  uint32_t next[4];
  UNROLL
  for (uint32_t column = 0; column < 4; column++) {
    next[column] = key[column];
    UNROLL
    for (uint32_t row = 0; row < 4; row++)
      next[column] ^= LARGE_TABLES ? entry(memory, row, state, row, column)
                                   : rotate_left(entry(memory, 0, state, row, column), 8 * row);
  }
  UNROLL
  for (uint32_t column = 0; column < 4; column++)
    state[column] = next[column];
}

// XORs the bytes that the selector picks with those two places above them.
FUNCTION uint32_t fold(uint32_t a, uint32_t b, uint32_t low_selector) {
  return permute_bytes(a, b, low_selector) ^ permute_bytes(a, b, low_selector + 0x2222);
}

// It needs the S-box alone. That is byte 1 of an entry to encrypt, and the XOR of all four bytes
// of one to decrypt, since the factors of a column add up to 1.
FUNCTION void last_round(uint32_t *state, LOCAL const uint32_t *memory, const uint32_t *key) {
  uint32_t rows[4][4];
  UNROLL
  for (uint32_t i = 0; i < 16; i++)
    rows[i / 4][i % 4] = entry(memory, 0, state, i % 4, i / 4);
  UNROLL
  for (uint32_t column = 0; column < 4; column++) {
    const uint32_t *row = rows[column];
    state[column] =
        key[column] ^
        (DECRYPT ? fold(fold(row[0], row[1], 0x5140), fold(row[2], row[3], 0x5140), 0x5410)
                 : permute_bytes(permute_bytes(row[0], row[1], 0x0051),
                                 permute_bytes(row[2], row[3], 0x0051), 0x5410));
  }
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
      last_round(state, memory, keys + 4 * round);
      return;
    }
    full_round(state, memory, keys + 4 * round);
  }
}
