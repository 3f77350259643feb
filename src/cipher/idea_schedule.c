/* IDEA's 52 subkeys (Lai, Massey and Murphy, 1991): six for each round and four for the output.
 * Those that are factors are stored as 1 to 65536, not with 0 for 65536. */
#include "base/memory.h"
#include "cipher/big_endian.h"
#include "cipher/schedule.h"

enum { ROUND_COUNT = 8, ROUND_KEYS = 6, KEY_COUNT = 52, MODULUS = 65537 };

/* The power 65535, by Fermat's theorem: unlike Euclid's algorithm, it takes a fixed time. */
static uint32_t invert(uint32_t factor) {
  uint64_t power = 1;
  for (int bit = 0; bit < 16; bit++)
    power = power * power * factor % MODULUS;
  return (uint32_t)power;
}

static void cut_subkeys(uint32_t subkeys[KEY_COUNT], const uint8_t *key) {
  uint64_t halves[2] = {sbl_big_endian(key, 8), sbl_big_endian(key + 8, 8)};
  for (unsigned i = 0; i < KEY_COUNT; i++) {
    const uint32_t bits = (uint32_t)(sbl_rotated_half(halves, i / 8 * 25 + i % 8 * 16) >> 48);
    const bool is_addend = i % ROUND_KEYS == 1 || i % ROUND_KEYS == 2;
    subkeys[i] = is_addend ? bits : ((bits - 1) & 0xffff) + 1;
  }
  sbl_wipe(halves, sizeof halves);
}

static void invert_subkeys(uint32_t inverses[KEY_COUNT], const uint32_t subkeys[KEY_COUNT]) {
  for (size_t round = 0; round <= ROUND_COUNT; round++) {
    uint32_t *to = inverses + ROUND_KEYS * round;
    const uint32_t *from = subkeys + ROUND_KEYS * (ROUND_COUNT - round);
    const bool crossed = round > 0 && round < ROUND_COUNT;
    to[0] = invert(from[0]);
    to[1] = -from[crossed ? 2 : 1] & 0xffff;
    to[2] = -from[crossed ? 1 : 2] & 0xffff;
    to[3] = invert(from[3]);
    if (round < ROUND_COUNT) {
      to[4] = from[-2];
      to[5] = from[-1];
    }
  }
}

sable_status sbl_expand_idea(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                             bool decrypt) {
  (void)key_size;
  uint32_t subkeys[KEY_COUNT];
  cut_subkeys(decrypt ? subkeys : schedule->round_keys, key);
  if (decrypt)
    invert_subkeys(schedule->round_keys, subkeys);
  sbl_wipe(subkeys, sizeof subkeys);
  schedule->program = SBL_PROGRAM_idea;
  schedule->decrypt = decrypt;
  schedule->block_size = 8;
  schedule->round_count = ROUND_COUNT;
  return SABLE_OK;
}
