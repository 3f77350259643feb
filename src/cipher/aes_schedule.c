/* AES's round keys and tables, from the field arithmetic of FIPS 197. */
#include "cipher/aes_schedule.h"

#include <pthread.h>
#include <string.h>

#include "base/memory.h"
#include "cipher/schedule.h"

enum { EACH_BYTE = 0x01010101 };

/* These work on the four bytes of a word at once. */

static uint32_t times_x(uint32_t bytes) {
  return (bytes & 0x7f * EACH_BYTE) << 1 ^ (bytes >> 7 & EACH_BYTE) * 0x1b;
}

static uint32_t multiply(uint32_t left, uint32_t right) {
  uint32_t product = 0;
  for (int bit = 0; bit < 8; bit++, left = times_x(left))
    product ^= left & (right >> bit & EACH_BYTE) * 0xff;
  return product;
}

static uint32_t substitute(uint32_t bytes) {
  uint32_t inverse = EACH_BYTE; /* the power 254 = 2 + 4 + ... + 128 */
  for (int i = 0; i < 7; i++) {
    bytes = multiply(bytes, bytes);
    inverse = multiply(inverse, bytes);
  }
  uint32_t sum = 0x63U * EACH_BYTE;
  for (int i = 0; i < 5; i++) {
    sum ^= inverse;
    inverse = (inverse & 0x7f * EACH_BYTE) << 1 | (inverse >> 7 & EACH_BYTE);
  }
  return sum;
}

static uint32_t rotate_bytes(uint32_t word, unsigned count) {
  return word << (8 * count % 32) | word >> ((32 - 8 * count) % 32);
}

/* The first columns of the matrices of MixColumns and of its inverse. */
static const uint32_t mixing[2] = {0x03010102, 0x0b0d090e};

static uint32_t unmix(uint32_t column) {
  uint32_t sum = 0;
  for (unsigned row = 0; row < 4; row++)
    sum ^= multiply((column >> 8 * row & 0xff) * EACH_BYTE, rotate_bytes(mixing[1], row));
  return sum;
}

uint32_t sbl_aes_expand_key(uint32_t words[60], const uint8_t *key, size_t key_size) {
  const uint32_t key_words = (uint32_t)key_size / 4;
  const uint32_t round_count = key_words + 6;
  uint32_t round_constant = 1;
  memcpy(words, key, key_size);
  for (uint32_t i = key_words, place = 0; i < 4 * (round_count + 1); i++) {
    uint32_t word = words[i - 1];
    if (place == 0) {
      word = substitute(rotate_bytes(word, 3)) ^ round_constant;
      round_constant = times_x(round_constant);
    } else if (key_words == 8 && place == 4) {
      word = substitute(word);
    }
    words[i] = words[i - key_words] ^ word;
    place = place + 1 < key_words ? place + 1 : 0;
  }
  return round_count;
}

/* [direction][row][byte]: what a byte in that row adds to its column in a round. */
static uint32_t round_tables[2][4][256];

static void compute_round_tables(void) {
  for (uint32_t byte = 0; byte < 256; byte++) {
    const uint32_t image = substitute(byte) & 0xff;
    for (unsigned row = 0; row < 4; row++) {
      round_tables[0][row][byte] = rotate_bytes(multiply(image * EACH_BYTE, mixing[0]), row);
      round_tables[1][row][image] = rotate_bytes(multiply(byte * EACH_BYTE, mixing[1]), row);
    }
  }
}

/* Decryption is the standard's "equivalent inverse cipher", which has the form of encryption. */
static void fill_round_keys(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                            bool decrypt) {
  uint32_t words[60];
  const uint32_t round_count = sbl_aes_expand_key(words, key, key_size);
  for (uint32_t round = 0; round <= round_count; round++)
    for (uint32_t column = 0; column < 4; column++) {
      const uint32_t word = words[4 * (decrypt ? round_count - round : round) + column];
      const bool inner = round > 0 && round < round_count;
      schedule->round_keys[4 * round + column] = decrypt && inner ? unmix(word) : word;
    }
  sbl_wipe(words, sizeof words);
  schedule->decrypt = decrypt;
  schedule->block_size = 16;
  schedule->round_count = round_count;
}

static void fill_tables(sbl_schedule *schedule, uint32_t table_count) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)pthread_once(&once, compute_round_tables);
  schedule->table_words = table_count * 256;
  memcpy(schedule->tables, round_tables[schedule->decrypt], table_count * sizeof **round_tables);
}

sable_status sbl_expand_aes_tables(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                                   bool decrypt) {
  schedule->program = SBL_PROGRAM_aes_tables;
  fill_round_keys(schedule, key, key_size, decrypt);
  fill_tables(schedule, 4);
  return SABLE_OK;
}

sable_status sbl_expand_aes_four_threads(sbl_schedule *schedule, const uint8_t *key,
                                         size_t key_size, bool decrypt) {
  schedule->program = SBL_PROGRAM_aes_four_threads;
  fill_round_keys(schedule, key, key_size, decrypt);
  fill_tables(schedule, 1);
  return SABLE_OK;
}

/* The bitsliced circuit lacks the S-box's constant, which passes through MixColumns unchanged into
 * the next key. And it adds an inner key k halfway through MixColumns, whence row r gains
 * 2 k[r] + k[r + 2]. Doing that twice multiplies by 5. */
static uint32_t adapt_to_circuit(const sbl_schedule *schedule, uint32_t round, uint32_t column) {
  const uint32_t one_fifth = 0x52;
  const uint32_t last = schedule->round_count;
  uint32_t word = schedule->round_keys[4 * round + column];
  if (round != (schedule->decrypt ? last : 0))
    word ^= 0x63U * EACH_BYTE;
  if (round == 0 || round == last)
    return word;
  return multiply(times_x(word) ^ rotate_bytes(word, 2), one_fifth * EACH_BYTE);
}

/* The tables are the round keys, as [round][row][bit], with a byte of equal bits for each column.
 */
sable_status sbl_expand_aes_bitsliced(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                                      bool decrypt) {
  schedule->program = SBL_PROGRAM_aes_bitsliced;
  fill_round_keys(schedule, key, key_size, decrypt);
  schedule->table_words = 15 * 32;
  for (uint32_t round = 0; round <= schedule->round_count; round++)
    for (uint32_t column = 0; column < 4; column++) {
      const uint32_t word = adapt_to_circuit(schedule, round, column);
      for (uint32_t bit = 0; bit < 32; bit++)
        schedule->tables[32 * round + bit] |= (word >> bit & 1) * 0xff << 8 * column;
    }
  return SABLE_OK;
}
