/* Camellia's subkeys and tables (RFC 3713). A subkey is two words, the high one first. The four
 * that whiten come first, and then the others in the order of their use. */
#include <pthread.h>
#include <string.h>

#include "base/memory.h"
#include "cipher/big_endian.h"
#include "cipher/schedule.h"

enum { WHITENING_KEYS = 4, SHORT_KEY_BYTES = 16 };

/* SBOX1. The other three rotate its input or its output. */
static const uint8_t first_box[256] = {
    112, 130, 44,  236, 179, 39,  192, 229, 228, 133, 87,  53,  234, 12,  174, 65,  35,  239, 107,
    147, 69,  25,  165, 33,  237, 14,  79,  78,  29,  101, 146, 189, 134, 184, 175, 143, 124, 235,
    31,  206, 62,  48,  220, 95,  94,  197, 11,  26,  166, 225, 57,  202, 213, 71,  93,  61,  217,
    1,   90,  214, 81,  86,  108, 77,  139, 13,  154, 102, 251, 204, 176, 45,  116, 18,  43,  32,
    240, 177, 132, 153, 223, 76,  203, 194, 52,  126, 118, 5,   109, 183, 169, 49,  209, 23,  4,
    215, 20,  88,  58,  97,  222, 27,  17,  28,  50,  15,  156, 22,  83,  24,  242, 34,  254, 68,
    207, 178, 195, 181, 122, 145, 36,  8,   232, 168, 96,  252, 105, 80,  170, 208, 160, 125, 161,
    137, 98,  151, 84,  91,  30,  149, 224, 255, 100, 210, 16,  196, 0,   72,  163, 247, 117, 219,
    138, 3,   230, 218, 9,   63,  221, 148, 135, 92,  131, 2,   205, 74,  144, 51,  115, 103, 246,
    243, 157, 127, 191, 226, 82,  155, 216, 38,  200, 55,  198, 59,  129, 150, 111, 75,  19,  190,
    99,  46,  233, 121, 167, 140, 159, 110, 188, 142, 41,  245, 249, 182, 47,  253, 180, 89,  120,
    152, 6,   106, 231, 70,  113, 186, 212, 37,  171, 66,  136, 162, 141, 250, 114, 7,   185, 85,
    248, 238, 172, 10,  54,  73,  42,  104, 60,  56,  241, 164, 64,  40,  211, 123, 187, 201, 67,
    193, 21,  227, 173, 244, 119, 199, 128, 158};

/* Hexadecimal places 2 to 17 of the square roots of the first six primes. */
static const uint64_t sigmas[6] = {0xA09E667F3BCC908B, 0xB67AE8584CAA73B2, 0xC6EF372FE94F82BE,
                                   0x54FF53A5F1D36F1C, 0x10E527FADE682D1D, 0xB05688C2B3E6C1FD};

/* Subkeys at even places are the high half of a rotated 128-bit key, and the others the low half.
 */
enum { KL, KR, KA, KB, KEY_COUNT };

typedef struct subkey_source {
  uint8_t key;
  uint8_t rotation;
} subkey_source;

static const subkey_source short_sources[26] = {
    {KL, 0},  {KL, 0},  {KA, 111}, {KA, 111}, {KA, 0},  {KA, 0},  {KL, 15},  {KL, 15}, {KA, 15},
    {KA, 15}, {KA, 30}, {KA, 30},  {KL, 45},  {KL, 45}, {KA, 45}, {KL, 60},  {KA, 60}, {KA, 60},
    {KL, 77}, {KL, 77}, {KL, 94},  {KL, 94},  {KA, 94}, {KA, 94}, {KL, 111}, {KL, 111}};

static const subkey_source long_sources[34] = {
    {KL, 0},  {KL, 0},  {KB, 111}, {KB, 111}, {KB, 0},  {KB, 0},   {KR, 15}, {KR, 15}, {KA, 15},
    {KA, 15}, {KR, 30}, {KR, 30},  {KB, 30},  {KB, 30}, {KL, 45},  {KL, 45}, {KA, 45}, {KA, 45},
    {KL, 60}, {KL, 60}, {KR, 60},  {KR, 60},  {KB, 60}, {KB, 60},  {KL, 77}, {KL, 77}, {KA, 77},
    {KA, 77}, {KR, 94}, {KR, 94},  {KA, 94},  {KA, 94}, {KL, 111}, {KL, 111}};

/* [box][byte]: its image, in those bytes of the high word to which the P-function spreads it. */
static uint32_t round_tables[4][256];

static uint32_t rotate_byte(uint32_t byte, unsigned count) {
  return (byte << count | byte >> (8 - count)) & 0xff;
}

static void compute_round_tables(void) {
  for (uint32_t byte = 0; byte < 256; byte++) {
    round_tables[0][byte] = first_box[byte] * 0x01010100U;
    round_tables[1][byte] = rotate_byte(first_box[byte], 1) * 0x00010101U;
    round_tables[2][byte] = rotate_byte(first_box[byte], 7) * 0x01000101U;
    round_tables[3][byte] = first_box[rotate_byte(byte, 1)] * 0x01010001U;
  }
}

/* The F-function, after its key. */
static uint64_t scramble(uint64_t half) {
  uint32_t from_high = 0;
  uint32_t from_low = 0;
  for (unsigned i = 0; i < 4; i++) {
    from_high ^= round_tables[i][half >> (56 - 8 * i) & 0xff];
    from_low ^= round_tables[(i + 1) % 4][half >> (24 - 8 * i) & 0xff];
  }
  const uint32_t high = from_high ^ from_low;
  return (uint64_t)high << 32 | (high ^ (from_high >> 8 | from_high << 24));
}

/* Two rounds on the XOR of two keys. `out` may be one of them. */
static void mix(uint64_t out[2], const uint64_t first[2], const uint64_t second[2],
                const uint64_t constants[2]) {
  out[0] = first[0] ^ second[0];
  out[1] = first[1] ^ second[1] ^ scramble(out[0] ^ constants[0]);
  out[0] ^= scramble(out[1] ^ constants[1]);
}

static void derive_keys(uint64_t keys[KEY_COUNT][2], const uint8_t *key, size_t key_size) {
  for (size_t i = 0; i < key_size / 8; i++)
    keys[KL + i / 2][i % 2] = sbl_big_endian(key + 8 * i, 8);
  if (key_size == 24)
    keys[KR][1] = ~keys[KR][0];
  mix(keys[KA], keys[KL], keys[KR], sigmas);
  mix(keys[KA], keys[KA], keys[KL], sigmas + 2);
  mix(keys[KB], keys[KA], keys[KR], sigmas + 4);
}

/* Decryption exchanges the two pairs that whiten, and takes the rest backwards. */
static size_t place_to_decrypt(size_t place, size_t count) {
  return place < WHITENING_KEYS ? place ^ 2 : count - 1 - (place - WHITENING_KEYS);
}

sable_status sbl_expand_camellia(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                                 bool decrypt) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)pthread_once(&once, compute_round_tables);
  const bool is_short = key_size == SHORT_KEY_BYTES;
  const subkey_source *sources = is_short ? short_sources : long_sources;
  const size_t count = (is_short ? sizeof short_sources : sizeof long_sources) / sizeof *sources;
  uint64_t keys[KEY_COUNT][2] = {{0}};
  derive_keys(keys, key, key_size);
  for (unsigned i = 0; i < count; i++) {
    const uint64_t subkey =
        sbl_rotated_half(keys[sources[i].key], sources[i].rotation + i % 2 * 64);
    uint32_t *words = schedule->round_keys + 2 * (decrypt ? place_to_decrypt(i, count) : i);
    words[0] = (uint32_t)(subkey >> 32);
    words[1] = (uint32_t)subkey;
  }
  sbl_wipe(keys, sizeof keys);
  schedule->program = SBL_PROGRAM_camellia;
  schedule->decrypt = decrypt;
  schedule->block_size = 16;
  schedule->round_count = is_short ? 18 : 24;
  schedule->table_words = SBL_TABLE_WORDS;
  memcpy(schedule->tables, round_tables, sizeof schedule->tables);
  return SABLE_OK;
}
