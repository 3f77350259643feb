// AES with four threads for each block, so that a short message spreads over more of the GPU and a
// round waits for 4 lookups, not 16. A thread computes one column and trades it for the other
// three. There is one table, which is soon filled, and a copy of it for each lane.

enum {
  BLOCK_WORDS = 4,
  THREAD_ITEMS = 1,
  ITEM_THREADS = 4,
  LOCAL_WORDS = SMALL_TABLE_WORDS + EXCHANGE_WORDS,
  HAS_CTR = 1,
  HAS_XTS = 1
};

FUNCTION void prepare(LOCAL uint32_t *memory, GLOBAL const uint32_t *tables) {
  fill_tables(memory, tables, 1);
}

// The state, turned so that this thread's column comes first.
FUNCTION void exchange_columns(uint32_t *state, uint32_t own, LOCAL uint32_t *exchange) {
  offer_word(exchange, own);
  state[0] = own;
  UNROLL
  for (uint32_t i = 1; i < 4; i++)
    state[i] = take_word(exchange, own, (local_index() + i) % 4);
}

FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments) {
  LOCAL uint32_t *exchange = memory + SMALL_TABLE_WORDS;
  const uint32_t column = local_index() % 4;
  const uint32_t *keys = arguments->round_keys + column;
  uint32_t *state = blocks[0];
  uint32_t own = state[0];
  UNROLL
  for (uint32_t i = 1; i < 4; i++)
    own = column == i ? state[i] : own;
  exchange_columns(state, own ^ keys[0], exchange);
  NO_UNROLL
  for (uint32_t round = 1; round < arguments->round_count; round++)
    exchange_columns(state, aes_column(memory, 1, state, 0) ^ keys[4 * round], exchange);
  own = aes_last_column(memory, 1, state, 0) ^ keys[4 * arguments->round_count];
  offer_word(exchange, own);
  UNROLL
  for (uint32_t i = 0; i < 4; i++)
    state[i] = take_word(exchange, own, i);
}
