// GHASH: the sum of the blocks, each times H to its distance from the last one.
//
// Each thread runs Horner's rule over every n-th block, for n threads in all, so that warps read
// whole lines and every step multiplies by the same H^n. Each group then joins its threads' sums.
//
// A step is either integer products, with no secret address, or 16 lookups in a table of 32 KiB:
// [byte][its place among 8], times H^n. A row spans the 32 banks once, and the 8 lanes that are
// served together visit the places in different orders, so no two of them ever share a bank.

enum { PLACES = 8, TABLE_ELEMENTS = 256 * PLACES };

// A block read as a big-endian number, lowest word first. Its highest bit stands for x^0.
typedef struct __attribute__((aligned(16))) Element {
  uint32_t words[4];
} Element;

FUNCTION Element element_of(const uint32_t *words) {
  const Element element = {{words[0], words[1], words[2], words[3]}};
  return element;
}

FUNCTION Element plus(Element left, Element right) {
  UNROLL
  for (uint32_t i = 0; i < 4; i++)
    left.words[i] ^= right.words[i];
  return left;
}

// Between a block's bytes and its number, either way.
FUNCTION Element reversed(Element element) {
  Element result;
  UNROLL
  for (uint32_t i = 0; i < 4; i++)
    result.words[i] = swap_bytes(element.words[3 - i]);
  return result;
}

FUNCTION Element load_block(GLOBAL const uint8_t *from, bool aligned) {
  Element block = {{0}};
  if (aligned) {
    load_words(block.words, from, 4);
  } else {
    UNROLL
    for (uint32_t i = 0; i < 16; i++)
      block.words[i / 4] |= (uint32_t)from[i] << 8 * (i % 4);
  }
  return block;
}

// ---- The field: polynomials modulo x^128 + x^7 + x^2 + x + 1 ----

// Of a number with `excess` more words below the four of an element.
FUNCTION Element reduce(uint32_t *words, uint32_t excess) {
  UNROLL
  for (uint32_t i = 0; i < excess; i++) {
    const uint32_t word = words[i];
    words[i + 4] ^= word ^ word >> 1 ^ word >> 2 ^ word >> 7;
    words[i + 3] ^= word << 31 ^ word << 30 ^ word << 25;
  }
  return element_of(words + excess);
}

// For a power below 32.
FUNCTION Element times_power_of_x(Element element, uint32_t power) {
  uint32_t words[5] = {0};
  UNROLL
  for (uint32_t i = 0; i < 4; i++) {
    words[i] |= element.words[i] << 1 << (31 - power);
    words[i + 1] = element.words[i] >> power;
  }
  return reduce(words, 1);
}

// An integer product of every fourth bit of each factor adds at most 8 ones in any place, so its
// carries stay in the holes between the bits that count.
FUNCTION uint64_t carryless_product(uint32_t left, uint32_t right) {
  uint64_t product = 0;
  UNROLL
  for (uint32_t place = 0; place < 4; place++) {
    uint64_t sum = 0;
    UNROLL
    for (uint32_t i = 0; i < 4; i++)
      sum ^= wide_product(left & 0x11111111U << i, right & 0x11111111U << (place - i) % 4);
    product |= sum & 0x1111111111111111UL << place;
  }
  return product;
}

// Karatsuba's rule, for factors of two words. `multiply` uses it once more, for four.
FUNCTION Element double_product(const uint32_t *left, const uint32_t *right) {
  const uint64_t low = carryless_product(left[0], right[0]);
  const uint64_t high = carryless_product(left[1], right[1]);
  const uint64_t middle = low ^ high ^ carryless_product(left[0] ^ left[1], right[0] ^ right[1]);
  const Element product = {{(uint32_t)low, (uint32_t)(low >> 32 ^ middle),
                            (uint32_t)(high ^ middle >> 32), (uint32_t)(high >> 32)}};
  return product;
}

FUNCTION Element multiply(Element left, Element right) {
  const uint32_t left_sum[2] = {left.words[0] ^ left.words[2], left.words[1] ^ left.words[3]};
  const uint32_t right_sum[2] = {right.words[0] ^ right.words[2], right.words[1] ^ right.words[3]};
  const Element low = double_product(left.words, right.words);
  const Element high = double_product(left.words + 2, right.words + 2);
  const Element middle = plus(plus(low, high), double_product(left_sum, right_sum));
  uint32_t words[8] = {0};
  UNROLL
  for (uint32_t i = 0; i < 4; i++) {
    words[i] ^= low.words[i];
    words[i + 2] ^= middle.words[i];
    words[i + 4] ^= high.words[i];
  }
  UNROLL
  for (uint32_t i = 8; i-- > 0;) // a product of 255 bits leaves the highest one free
    words[i] = words[i] << 1 | (i ? words[i - 1] >> 31 : 0);
  return reduce(words, 4);
}

// ---- The table. Places count the bytes of an element's upper half from its lowest. ----

FUNCTION void fill_table(LOCAL Element *table, Element factor) {
  const uint32_t power = 8 * (PLACES - 1 - local_index() % PLACES);
  Element of_bit[8];
  of_bit[7] = times_power_of_x(times_power_of_x(factor, power / 2), power / 2);
  UNROLL
  for (uint32_t bit = 7; bit > 0; bit--)
    of_bit[bit - 1] = times_power_of_x(of_bit[bit], 1);
  UNROLL
  for (uint32_t start = 0; start < TABLE_ELEMENTS; start += SBL_GHASH_THREADS) {
    const uint32_t byte = start / PLACES | local_index() % SBL_GHASH_THREADS / PLACES;
    Element entry = {{0}};
    UNROLL
    for (uint32_t bit = 0; bit < 8; bit++)
      if (byte >> bit & 1)
        entry = plus(entry, of_bit[bit]);
    table[start + local_index()] = entry;
  }
}

// Lane i takes place i ^ j in its j-th turn, and first brings its bytes into that order.
FUNCTION Element look_up_half(LOCAL const Element *table, const uint32_t *half_words) {
  const uint32_t lane = local_index() % PLACES;
  Element sum = {{0}};
  UNROLL
  for (uint32_t turn = 0; turn < PLACES; turn++) {
    const uint32_t order = (turn < 4 ? 0x3210 : 0x7654) ^ lane * 0x1111;
    const uint32_t bytes = permute_bytes(half_words[0], half_words[1], order);
    const uint32_t offset =
        permute_bytes(bytes, 0, 0x4440 | turn % 4) * (PLACES * 16) + (lane ^ turn) * 16;
    sum = plus(sum, *(LOCAL const Element *)((LOCAL const uint8_t *)table + offset));
  }
  return sum;
}

// The lower half is worth x^64 times as much as the upper.
FUNCTION Element multiply_by_table(LOCAL const Element *table, Element element) {
  const Element lower = look_up_half(table, element.words);
  uint32_t words[6] = {lower.words[0], lower.words[1], lower.words[2], lower.words[3], 0, 0};
  return plus(reduce(words, 2), look_up_half(table, element.words + 2));
}

// ---- The kernel ----

FUNCTION Element thread_sum(GLOBAL const uint8_t *in, LOCAL const Element *table, bool with_table,
                            const sbl_ghash_arguments *arguments) {
  const uint32_t stride = group_count() * SBL_GHASH_THREADS;
  const uint32_t distance = group_index() * SBL_GHASH_THREADS + local_index();
  int64_t block =
      (int64_t)(arguments->count - 1 - distance - (uint64_t)(arguments->step_count - 1) * stride);
  Element sum = {{0}};
  if (block >= 0)
    sum = reversed(load_block(in + 16 * block, arguments->aligned));
  NO_UNROLL
  for (uint32_t step = 1; step < arguments->step_count; step++) {
    block += stride;
    const Element next = load_block(in + 16 * block, arguments->aligned);
    sum = with_table ? multiply_by_table(table, sum) : multiply(sum, element_of(arguments->step));
    sum = plus(sum, reversed(next));
  }
  return sum;
}

// Halves the number of sums until thread 0 holds the only one.
FUNCTION Element group_sum(Element sum, LOCAL Element *sums, const sbl_ghash_arguments *arguments) {
  NO_UNROLL
  for (uint32_t level = SBL_GHASH_LEVELS; level-- > 0;) {
    const uint32_t distance = 1U << level;
    if (local_index() / distance == 1)
      sums[local_index()] = sum;
    synchronize_group();
    if (local_index() < distance && distance < arguments->count)
      sum = plus(sum,
                 multiply(sums[local_index() + distance], element_of(arguments->squares[level])));
  }
  return sum;
}

// `memory` holds TABLE_ELEMENTS or, without a table, an element for each thread. It is left wiped.
// Groups write their sums in the order of their blocks.
FUNCTION void hash_blocks(GLOBAL uint8_t *sums, GLOBAL const uint8_t *in, LOCAL Element *memory,
                          bool with_table, const sbl_ghash_arguments *arguments) {
  if (with_table)
    fill_table(memory, element_of(arguments->step));
  synchronize_group();
  Element sum = thread_sum(in, memory, with_table, arguments);
  synchronize_group();
  sum = reversed(group_sum(sum, memory, arguments));
  if (local_index() == 0)
    store_words(sums + 16 * (group_count() - 1 - group_index()), sum.words, 4);
  synchronize_group();
  const Element zero = {{0}};
  for (uint32_t i = local_index(); i < (with_table ? (uint32_t)TABLE_ELEMENTS : local_size());
       i += SBL_GHASH_THREADS)
    memory[i] = zero;
}
