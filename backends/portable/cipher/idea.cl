// IDEA (Lai, Massey and Murphy, 1991), with no table and no branch.
//
// Each 16-bit quarter of a block has a register to itself, whose upper half holds anything: only a
// multiplication needs it cleared. The schedule inverts the keys to decrypt.

enum {
  BLOCK_WORDS = 2,
  THREAD_ITEMS = 2,
  ITEM_THREADS = 1,
  LOCAL_WORDS = 1,
  HAS_CTR = 0,
  HAS_XTS = 0
};

FUNCTION void prepare(LOCAL uint32_t *memory, GLOBAL const uint32_t *tables) {}

// Modulo 65537, where a quarter of 0 stands for 65536 and the key is 1 to 65536. The residue is the
// product's low half less its high half, plus 1 if that is negative. Taking the product from its
// own rotation gives 1 less than that in the upper half, even when 65536^2 overflows to 0.
FUNCTION uint32_t multiply(uint32_t quarter, uint32_t key) {
  const uint32_t product = ((quarter - 1) & 0xffff) * key + key;
  return ((rotate_left(product, 16) - product) >> 16) + 1;
}

FUNCTION void add_keys(uint32_t *quarters, const uint32_t *keys) {
  quarters[0] = multiply(quarters[0], keys[0]);
  quarters[1] += keys[1];
  quarters[2] += keys[2];
  quarters[3] = multiply(quarters[3], keys[3]);
}

FUNCTION void mix(uint32_t *quarters, const uint32_t *keys) {
  const uint32_t first = multiply(quarters[0] ^ quarters[2], keys[0]);
  const uint32_t second = multiply((quarters[1] ^ quarters[3]) + first, keys[1]);
  quarters[0] ^= second;
  quarters[1] ^= first + second;
  quarters[2] ^= second;
  quarters[3] ^= first + second;
}

FUNCTION void cross(uint32_t *quarters) {
  const uint32_t second = quarters[1];
  quarters[1] = quarters[2];
  quarters[2] = second;
}

FUNCTION void crypt_block(uint32_t *block, const uint32_t *keys) {
  const uint32_t high = swap_bytes(block[0]);
  const uint32_t low = swap_bytes(block[1]);
  uint32_t quarters[4] = {high >> 16, high, low >> 16, low};
  UNROLL
  for (uint32_t round = 0; round < 8; round++, keys += 6) {
    add_keys(quarters, keys);
    mix(quarters, keys + 4);
    if (round < 7)
      cross(quarters);
  }
  add_keys(quarters, keys);
  block[0] = swap_bytes(quarters[0] << 16 | (quarters[1] & 0xffff));
  block[1] = swap_bytes(quarters[2] << 16 | (quarters[3] & 0xffff));
}

// NOLINTNEXTLINE(misc-unused-parameters): it has no tables
FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments) {
  UNROLL
  for (uint32_t i = 0; i < THREAD_ITEMS; i++)
    crypt_block(blocks[i], arguments->round_keys);
}
