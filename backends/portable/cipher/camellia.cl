// Camellia (RFC 3713), with a thread for each block and a round in eight lookups.
//
// A half is two big-endian words. Each table holds an S-box's image in the bytes of the high word
// to which the P-function spreads it. The low word gets the same sum, and a rotation of the high
// word's share of it. The keys are eight words that whiten and then the others in the order of
// their use, which the schedule reverses to decrypt.

enum {
  BLOCK_WORDS = 4,
  THREAD_ITEMS = 1,
  ITEM_THREADS = 1,
  LOCAL_WORDS = TABLE_WORDS,
  HAS_CTR = 1,
  HAS_XTS = 0,
  TABLE_COUNT = 4
};

FUNCTION void prepare(LOCAL uint32_t *memory, GLOBAL const uint32_t *tables) {
  fill_tables(memory, tables, TABLE_COUNT);
}

FUNCTION void feistel_round(uint32_t *target, const uint32_t *source, LOCAL const uint32_t *memory,
                            const uint32_t *key) {
  uint32_t from_high = 0;
  uint32_t from_low = 0;
  UNROLL
  for (uint32_t box = 0; box < 4; box++) {
    from_high ^= look_up(memory, TABLE_COUNT, box, source[0] ^ key[0], 3 - box);
    from_low ^= look_up(memory, TABLE_COUNT, box, source[1] ^ key[1], (4 - box) % 4);
  }
  target[0] ^= from_high ^ from_low;
  target[1] ^= from_high ^ from_low ^ rotate_left(from_high, 24);
}

FUNCTION void six_rounds(uint32_t *state, LOCAL const uint32_t *memory, const uint32_t *keys) {
  UNROLL
  for (uint32_t round = 0; round < 6; round += 2) {
    feistel_round(state + 2, state, memory, keys + 2 * round);
    feistel_round(state, state + 2, memory, keys + 2 * round + 2);
  }
}

// FL on the left half, and its inverse on the right.
FUNCTION void linear_layer(uint32_t *state, const uint32_t *keys) {
  state[1] ^= rotate_left(state[0] & keys[0], 1);
  state[0] ^= state[1] | keys[1];
  state[2] ^= state[3] | keys[3];
  state[3] ^= rotate_left(state[2] & keys[2], 1);
}

FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments) {
  const uint32_t *keys = arguments->round_keys;
  uint32_t state[4];
  UNROLL
  for (uint32_t i = 0; i < 4; i++)
    state[i] = swap_bytes(blocks[0][i]) ^ keys[i];
  six_rounds(state, memory, keys + 8);
  UNROLL
  for (uint32_t stage = 1; stage < 4; stage++)
    if (stage < 3 || arguments->round_count == 24) {
      linear_layer(state, keys + 4 + 16 * stage);
      six_rounds(state, memory, keys + 8 + 16 * stage);
    }
  UNROLL
  for (uint32_t i = 0; i < 4; i++)
    blocks[0][i] = swap_bytes(state[i ^ 2] ^ keys[4 + i]);
}
