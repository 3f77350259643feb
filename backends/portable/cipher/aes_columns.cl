// A column of an AES round, from the schedule's tables: all four, or one and its rotations.

// The entry for the byte that ShiftRows brings to this row and column.
FUNCTION uint32_t aes_entry(LOCAL const uint32_t *memory, uint32_t table_count, uint32_t table,
                            const uint32_t *state, uint32_t row, uint32_t column) {
  return look_up(memory, table_count, table, state[(DECRYPT ? column - row : column + row) % 4],
                 row);
}

FUNCTION uint32_t aes_column(LOCAL const uint32_t *memory, uint32_t table_count,
                             const uint32_t *state, uint32_t column) {
  uint32_t sum = 0;
  UNROLL
  for (uint32_t row = 0; row < 4; row++) {
    const uint32_t entry = aes_entry(memory, table_count, row % table_count, state, row, column);
    sum ^= row < table_count ? entry : rotate_left(entry, 8 * row);
  }
  return sum;
}

// XORs the bytes that the selector picks with those two places above them.
FUNCTION uint32_t aes_fold(uint32_t a, uint32_t b, uint32_t low_selector) {
  return permute_bytes(a, b, low_selector) ^ permute_bytes(a, b, low_selector + 0x2222);
}

// The last round needs the S-box alone. That is byte 1 of an entry to encrypt, and the XOR of all
// four bytes of one to decrypt, since the factors of a column add up to 1.
FUNCTION uint32_t aes_last_column(LOCAL const uint32_t *memory, uint32_t table_count,
                                  const uint32_t *state, uint32_t column) {
  uint32_t rows[4];
  UNROLL
  for (uint32_t row = 0; row < 4; row++)
    rows[row] = aes_entry(memory, table_count, 0, state, row, column);
  if (DECRYPT)
    return aes_fold(aes_fold(rows[0], rows[1], 0x5140), aes_fold(rows[2], rows[3], 0x5140), 0x5410);
  return permute_bytes(permute_bytes(rows[0], rows[1], 0x0051),
                       permute_bytes(rows[2], rows[3], 0x0051), 0x5410);
}
