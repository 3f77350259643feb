// AES in Boolean operations alone: no branch and no address depends on the key or the data.
//
// A thread holds 8 blocks as 32 slices. Slice [row][bit] has that bit of that row, with a byte for
// each column and in it a bit for each block. So ShiftRows rotates slices, MixColumns only adds
// them, and one pass of the S-box's circuit serves a row. Steps are written as operations of three
// inputs, which a GPU has: 70 for the circuit, 24 for ShiftRows, 76 for MixColumns with the key.
// The round keys lie in local memory, sliced alike, and all lanes read the same one.

enum {
  BLOCK_WORDS = 4,
  THREAD_ITEMS = 8,
  ITEM_THREADS = 1,
  LOCAL_WORDS = 15 * 32,
  HAS_CTR = 1,
  HAS_XTS = 1
};

GATE(add_three, a ^ b ^ c)
GATE(add_and, a ^ (b & c))
GATE(add_and_not, a ^ (b & ~c))
GATE(add_or, a ^ (b | c))
GATE(majority, (a & b) | (a & c) | (b & c))
GATE(choose_bits, (a & b) | (~a & c))
GATE(choose_negated, (a & ~b) | (~a & c))

FUNCTION void prepare(LOCAL uint32_t *memory, GLOBAL const uint32_t *tables) {
  for (uint32_t i = local_index(); i < LOCAL_WORDS; i += local_size())
    memory[i] = tables[i];
}

// ---- Inversion in a tower of fields, after Canright, "A Very Compact S-box for AES" (2005) ----
//
// The bases are normal: (W, W^2) for GF(4), (Z, Z^4) for GF(16) over that, and (Y, Y^16) for
// GF(256) over that. As AES's bytes, W = 0xbc, Z = 0x5d and Y = 0xfe.

typedef struct Gf4 {
  uint32_t first;
  uint32_t second;
} Gf4;

typedef struct Gf16 {
  Gf4 first;
  Gf4 second;
} Gf16;

FUNCTION uint32_t both(Gf4 a) {
  return a.first ^ a.second;
}

// sum + a b
FUNCTION Gf4 add_product(Gf4 sum, Gf4 a, Gf4 b) {
  const Gf4 result = {add_and(add_and(sum.first, a.first, b.second), a.second, both(b)),
                      add_and(add_and(sum.second, a.first, both(b)), a.second, b.first)};
  return result;
}

// sum + a b + W^2 (a + b)^2
FUNCTION Gf4 add_product_and_square(Gf4 sum, Gf4 a, Gf4 b) {
  const Gf4 result = {add_or(add_and_not(sum.first, a.first, b.second), a.second, both(b)),
                      add_or(add_and_not(sum.second, both(b), a.first), a.second, b.first)};
  return result;
}

FUNCTION Gf4 sum_of_halves(Gf16 a) {
  const Gf4 sum = {a.first.first ^ a.second.first, a.first.second ^ a.second.second};
  return sum;
}

// The term that the halves of a product share: W times the product of the sums of halves.
FUNCTION Gf4 shared_term(Gf16 a, Gf16 b) {
  const Gf4 left = sum_of_halves(a);
  const Gf4 right = sum_of_halves(b);
  const uint32_t common = left.first & both(right);
  const Gf4 term = {add_and(common, left.second, right.first),
                    add_and(common, both(left), right.second)};
  return term;
}

FUNCTION Gf16 multiply(Gf16 a, Gf16 b) {
  const Gf4 shared = shared_term(a, b);
  const Gf16 product = {add_product(shared, a.first, b.first),
                        add_product(shared, a.second, b.second)};
  return product;
}

// Of a Y + b Y^16: a b + W^2 Z^4 (a + b)^2.
FUNCTION Gf16 norm_of(Gf16 a, Gf16 b) {
  const Gf4 shared = shared_term(a, b);
  Gf16 norm = {add_product(shared, a.first, b.first),
               add_product_and_square(shared, a.second, b.second)};
  norm.first.first = add_three(norm.first.first, sum_of_halves(a).second, sum_of_halves(b).second);
  norm.first.second = add_three(norm.first.second, sum_of_halves(a).first, sum_of_halves(b).first);
  return norm;
}

// One half of an inverse in GF(16), from the half in its own place and the other.
FUNCTION Gf4 half_of_inverse(Gf4 own, Gf4 other) {
  const Gf4 result = {
      choose_negated(other.first, add_or(own.first, own.second, other.second), other.second),
      majority(add_or(own.second, own.first, other.second), other.first, other.second)};
  return result;
}

FUNCTION Gf16 gf16_of(const uint32_t *bits) {
  const Gf16 element = {{bits[0], bits[1]}, {bits[2], bits[3]}};
  return element;
}

FUNCTION void store_gf16(uint32_t *bits, Gf16 element) {
  bits[0] = element.first.first, bits[1] = element.first.second;
  bits[2] = element.second.first, bits[3] = element.second.second;
}

// The inverse is the conjugate over the norm. It is left in the conjugate basis, (Y^16, Y).
FUNCTION void invert(uint32_t *bits) {
  const Gf16 a = gf16_of(bits);
  const Gf16 b = gf16_of(bits + 4);
  const Gf16 norm = norm_of(a, b);
  const Gf16 inverse = {half_of_inverse(norm.first, norm.second),
                        half_of_inverse(norm.second, norm.first)};
  store_gf16(bits, multiply(a, inverse));
  store_gf16(bits + 4, multiply(b, inverse));
}

// ---- The S-box, without its constant, which the round keys hold ----
//
// These change the basis and include the S-box's linear map. They also divide the inversion's
// input, and its output, by the byte that makes them shortest: 0xcb, or 0x04 to decrypt.

FUNCTION void enter_tower(uint32_t *out, const uint32_t *in) {
  if (DECRYPT) {
    out[1] = in[5] ^ in[7];
    out[2] = in[3];
    out[3] = add_three(in[2], in[5], in[6]);
    out[4] = add_three(in[0], in[1], in[6]);
    out[6] = add_three(in[0], in[3], in[7]);
    out[7] = in[5];
    out[0] = add_three(in[1], in[7], out[3]);
    out[5] = add_three(in[4], out[6], out[0]);
  } else {
    out[1] = add_three(in[2], in[3], in[4]);
    out[2] = in[3] ^ in[4];
    out[4] = add_three(in[1], in[2], in[5]);
    out[5] = in[6];
    out[6] = add_three(in[6], in[7], out[2]);
    out[7] = add_three(in[4], in[6], in[0] ^ in[1]);
    out[3] = in[5] ^ out[6];
    out[0] = add_three(in[0], in[6], out[3]);
  }
}

FUNCTION void leave_tower(uint32_t *out, const uint32_t *in) {
  if (DECRYPT) {
    out[0] = add_three(in[1], in[4], in[7]);
    out[2] = in[5] ^ in[6];
    out[5] = in[2] ^ in[7];
    out[6] = in[1];
    out[7] = add_three(in[1], in[2], in[6]);
    out[1] = add_three(in[0], out[2], out[5]);
    out[4] = add_three(out[0], out[1], in[1] ^ in[3]);
    out[3] = in[6] ^ out[4];
  } else {
    out[3] = in[6];
    out[4] = add_three(in[1], in[2], in[4]);
    out[5] = in[3];
    out[7] = in[3] ^ in[5];
    out[0] = add_three(in[2], in[6], out[7]);
    out[1] = add_three(in[4], in[7], out[7]);
    out[6] = add_three(in[0], out[0], out[1]);
    out[2] = add_three(in[3], in[7], out[6]);
  }
}

// ---- Rounds ----

FUNCTION void substitute_and_shift(uint32_t slices[4][8]) {
  UNROLL
  for (uint32_t row = 0; row < 4; row++) {
    uint32_t tower[8];
    enter_tower(tower, slices[row]);
    invert(tower);
    leave_tower(slices[row], tower);
    UNROLL
    for (uint32_t bit = 0; row && bit < 8; bit++)
      slices[row][bit] = rotate_left(slices[row][bit], 8 * (DECRYPT ? row : 4 - row));
  }
}

// One bit of a byte times x.
FUNCTION uint32_t doubled(const uint32_t *bits, uint32_t bit) {
  return bits[(bit + 7) % 8] ^ (0x1a >> bit & 1 ? bits[7] : 0);
}

// MixColumns' inverse is MixColumns after this: each byte gains x^2 times itself and its opposite.
FUNCTION void prepare_to_unmix(uint32_t slices[4][8]) {
  UNROLL
  for (uint32_t row = 0; row < 2; row++) {
    uint32_t sum[8];
    uint32_t twice[8];
    UNROLL
    for (uint32_t bit = 0; bit < 8; bit++)
      sum[bit] = slices[row][bit] ^ slices[row + 2][bit];
    UNROLL
    for (uint32_t bit = 0; bit < 8; bit++)
      twice[bit] = doubled(sum, bit);
    UNROLL
    for (uint32_t bit = 0; bit < 8; bit++) {
      slices[row][bit] ^= doubled(twice, bit);
      slices[row + 2][bit] ^= doubled(twice, bit);
    }
  }
}

// The key joins the sums of neighbouring rows, where an input is free. The schedule allows for it.
FUNCTION void mix_and_add_key(uint32_t slices[4][8], LOCAL const uint32_t *key) {
  uint32_t next[4][8];
  uint32_t pairs[4][8];
  UNROLL
  for (uint32_t row = 0; row < 4; row++) {
    UNROLL
    for (uint32_t bit = 0; bit < 8; bit++) {
      next[row][bit] = slices[(row + 1) % 4][bit];
      pairs[row][bit] = add_three(slices[row][bit], next[row][bit], key[8 * row + bit]);
    }
  }
  UNROLL
  for (uint32_t row = 0; row < 4; row++) {
    UNROLL
    for (uint32_t bit = 0; bit < 8; bit++)
      slices[row][bit] =
          add_three(doubled(pairs[row], bit), next[row][bit], pairs[(row + 2) % 4][bit]);
  }
}

FUNCTION void add_key(uint32_t slices[4][8], LOCAL const uint32_t *key) {
  UNROLL
  for (uint32_t i = 0; i < 32; i++)
    slices[i / 8][i % 8] ^= key[i];
}

// ---- Between blocks and slices. Both transpositions are their own inverses. ----

// Of the 4 by 4 bytes of a block.
FUNCTION void transpose_bytes(uint32_t *words) {
  uint32_t pairs[4];
  UNROLL
  for (uint32_t i = 0; i < 4; i++)
    pairs[i] = permute_bytes(words[i & 2], words[i | 1], i % 2 ? 0x7362 : 0x5140);
  UNROLL
  for (uint32_t i = 0; i < 4; i++)
    words[i] = permute_bytes(pairs[i / 2], pairs[i / 2 + 2], i % 2 ? 0x7632 : 0x5410);
}

// Of the 8 by 8 bits at each byte's place in 8 words.
FUNCTION void transpose_bits(uint32_t *words) {
  UNROLL
  for (uint32_t level = 0; level < 3; level++) {
    const uint32_t distance = 1U << level;
    const uint32_t lower = 0xffffffffU / ((1U << distance) + 1);
    UNROLL
    for (uint32_t i = 0; i < 8; i++) {
      if (i & distance)
        continue;
      const uint32_t word = words[i];
      words[i] = choose_bits(lower, word, words[i + distance] << distance);
      words[i + distance] = choose_bits(lower, word >> distance, words[i + distance]);
    }
  }
}

FUNCTION void slice(uint32_t slices[4][8], uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS]) {
  UNROLL
  for (uint32_t block = 0; block < THREAD_ITEMS; block++)
    transpose_bytes(blocks[block]);
  UNROLL
  for (uint32_t i = 0; i < 32; i++)
    slices[i / 8][i % 8] = blocks[i % 8][i / 8];
  UNROLL
  for (uint32_t row = 0; row < 4; row++)
    transpose_bits(slices[row]);
}

FUNCTION void unslice(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], uint32_t slices[4][8]) {
  UNROLL
  for (uint32_t row = 0; row < 4; row++)
    transpose_bits(slices[row]);
  UNROLL
  for (uint32_t i = 0; i < 32; i++)
    blocks[i % 8][i / 8] = slices[i / 8][i % 8];
  UNROLL
  for (uint32_t block = 0; block < THREAD_ITEMS; block++)
    transpose_bytes(blocks[block]);
}

FUNCTION void crypt(uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS], LOCAL uint32_t *memory,
                    const sbl_cipher_arguments *arguments) {
  uint32_t slices[4][8];
  slice(slices, blocks);
  add_key(slices, memory);
  NO_UNROLL
  for (uint32_t round = 1;; round++) {
    substitute_and_shift(slices);
    if (round == arguments->round_count)
      break;
    if (DECRYPT)
      prepare_to_unmix(slices);
    mix_and_add_key(slices, memory + 32 * round);
  }
  add_key(slices, memory + 32 * arguments->round_count);
  unslice(blocks, slices);
}
