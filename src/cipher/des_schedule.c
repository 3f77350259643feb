/* The round keys and tables of DES (FIPS 46-3), in the form that des.cl describes. The standard
 * numbers bits from 1, highest first, and its S-boxes from 1; here boxes count from 0. */
#include <pthread.h>
#include <string.h>

#include "cipher/big_endian.h"
#include "cipher/schedule.h"

enum { PASS_ROUNDS = 16, PASS_KEY_BYTES = 8, BOX_COUNT = 8, BOX_ENTRIES = 64, HALF_KEY_BITS = 28 };

/* [box][row]: a hexadecimal digit for each column, the first highest. */
static const uint64_t boxes[BOX_COUNT][4] = {
    {0xE4D12FB83A6C5907, 0x0F74E2D1A6CB9538, 0x41E8D62BFC973A50, 0xFC8249175B3EA06D},
    {0xF18E6B34972DC05A, 0x3D47F28EC01A69B5, 0x0E7BA4D158C6932F, 0xD8A13F42B67C05E9},
    {0xA09E63F51DC7B428, 0xD709346A285ECBF1, 0xD6498F30B12C5AE7, 0x1AD069874FE3B52C},
    {0x7DE3069A1285BC4F, 0xD8B56F03472C1AE9, 0xA690CB7DF13E5284, 0x3F06A1D8945BC72E},
    {0x2C417AB6853FD0E9, 0xEB2C47D150FA3986, 0x421BAD78F9C5630E, 0xB8C71E2D6F09A453},
    {0xC1AF92680D34E75B, 0xAF427C9561DE0B38, 0x9EF528C3704A1DB6, 0x432C95FABE17608D},
    {0x4B2EF08D3C975A61, 0xD0B7491AE35C2F86, 0x14BDC37EAF680592, 0x6BD814A7950FE23C},
    {0xD2846FB1A93E50C7, 0x1FD8A374C56B0E92, 0x7B419CE206ADF358, 0x21E74A8DFC90356B}};

/* P, PC-1 and PC-2. The first choice leaves out the parity bits. */
static const uint8_t permutation[32] = {16, 7, 20, 21, 29, 12, 28, 17, 1,  15, 23,
                                        26, 5, 18, 31, 10, 2,  8,  24, 14, 32, 27,
                                        3,  9, 19, 13, 30, 6,  22, 11, 4,  25};
static const uint8_t first_choice[56] = {57, 49, 41, 33, 25, 17, 9,  1,  58, 50, 42, 34, 26, 18,
                                         10, 2,  59, 51, 43, 35, 27, 19, 11, 3,  60, 52, 44, 36,
                                         63, 55, 47, 39, 31, 23, 15, 7,  62, 54, 46, 38, 30, 22,
                                         14, 6,  61, 53, 45, 37, 29, 21, 13, 5,  28, 20, 12, 4};
static const uint8_t second_choice[48] = {
    14, 17, 11, 24, 1,  5,  3,  28, 15, 6,  21, 10, 23, 19, 12, 4,  26, 8,  16, 7,  27, 20, 13, 2,
    41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32};
static const uint8_t key_shifts[PASS_ROUNDS] = {1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1};

static uint64_t choose_bits(uint64_t bits, unsigned width, const uint8_t *places, size_t count) {
  uint64_t chosen = 0;
  for (size_t i = 0; i < count; i++)
    chosen = chosen << 1 | (bits >> (width - places[i]) & 1);
  return chosen;
}

/* Where the kernel has a box's six bits: in which of two words, and in which byte of it. */
static unsigned word_of(unsigned box) {
  return 1 - box % 2;
}

static unsigned byte_of(unsigned box) {
  return 3 - box / 2;
}

/* [byte][word][six bits]; the upper half of each table is not used. */
static uint32_t round_tables[4][256];

static void compute_round_tables(void) {
  for (unsigned box = 0; box < BOX_COUNT; box++)
    for (unsigned input = 0; input < BOX_ENTRIES; input++) {
      const unsigned row = (input >> 4 & 2) | (input & 1);
      const unsigned column = input >> 1 & 0xf;
      const uint64_t digit = boxes[box][row] >> (60 - 4 * column) & 0xf;
      const uint32_t bits =
          (uint32_t)choose_bits(digit << (28 - 4 * box), 32, permutation, sizeof permutation);
      round_tables[byte_of(box)][word_of(box) * BOX_ENTRIES + input] = bits << 1 | bits >> 31;
    }
}

static uint64_t rotate_half_key(uint64_t bits, unsigned count) {
  const uint64_t mask = (1U << HALF_KEY_BITS) - 1;
  return (bits << count | (bits & mask) >> (HALF_KEY_BITS - count)) & mask;
}

static void expand_pass(uint32_t *round_keys, const uint8_t *key, bool decrypt) {
  uint64_t halves =
      choose_bits(sbl_big_endian(key, PASS_KEY_BYTES), 64, first_choice, sizeof first_choice);
  for (size_t round = 0; round < PASS_ROUNDS; round++) {
    halves = rotate_half_key(halves >> HALF_KEY_BITS, key_shifts[round]) << HALF_KEY_BITS |
             rotate_half_key(halves, key_shifts[round]);
    const uint64_t bits = choose_bits(halves, 56, second_choice, sizeof second_choice);
    uint32_t *words = round_keys + 2 * (decrypt ? PASS_ROUNDS - 1 - round : round);
    for (unsigned box = 0; box < BOX_COUNT; box++) {
      const uint32_t six_bits = bits >> (42 - 6 * box) & (BOX_ENTRIES - 1);
      words[word_of(box)] |= (word_of(box) * BOX_ENTRIES + six_bits) << 8 * byte_of(box);
    }
  }
}

/* The middle pass of triple DES runs against the direction of the other two. */
sable_status sbl_expand_des(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                            bool decrypt) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)pthread_once(&once, compute_round_tables);
  const size_t pass_count = key_size / PASS_KEY_BYTES;
  for (size_t pass = 0; pass < pass_count; pass++)
    expand_pass(schedule->round_keys + 2 * PASS_ROUNDS * pass,
                key + PASS_KEY_BYTES * (decrypt ? pass_count - 1 - pass : pass),
                decrypt != (pass == 1));
  schedule->program = SBL_PROGRAM_des;
  schedule->decrypt = decrypt;
  schedule->block_size = 8;
  schedule->round_count = PASS_ROUNDS * (uint32_t)pass_count;
  schedule->table_words = SBL_TABLE_WORDS;
  memcpy(schedule->tables, round_tables, sizeof schedule->tables);
  return SABLE_OK;
}
