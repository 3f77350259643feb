/* CAST5's subkeys (RFC 2144, section 2.4): 16 masks, then 16 rotations, in the order of encryption.
 *
 * The state has 16 bytes, and is called x and z in turn. Each step makes a new state from the old,
 * and then four subkeys from the new. Every word of either sums S5 to S8 of four bytes and one more
 * box of a fifth. The tables below give the places of those five as hexadecimal digits. */
#include <string.h>

#include "base/memory.h"
#include "cipher/big_endian.h"
#include "cipher/cast5_boxes.h"
#include "cipher/schedule.h"

enum { STATE_BYTES = 16, STEP_COUNT = 8, S5 = 4, LONGEST_SHORT_KEY = 10 };

/* [x to z, or z to x][word] */
static const uint32_t state_places[2][4] = {{0xDFCE8, 0x0213A, 0x76549, 0xA9B8B},
                                            {0x57460, 0x02132, 0x76541, 0xA9B83}};
static const uint8_t old_word_places[2][4] = {{0x0, 0x8, 0xC, 0x4}, {0x8, 0x0, 0x4, 0xC}};

/* [step][subkey] */
static const uint32_t subkey_places[4][4] = {{0x89762, 0xAB546, 0xCD329, 0xEF10C},
                                             {0x32CD8, 0x10EFD, 0x76893, 0x54AB7},
                                             {0x32CD9, 0x10EFC, 0x76892, 0x54AB6},
                                             {0x89763, 0xAB547, 0xCD328, 0xEF10D}};

static uint32_t sum_four_boxes(const uint8_t *state, uint32_t places) {
  uint32_t sum = 0;
  for (unsigned box = 0; box < 4; box++)
    sum ^= sbl_cast5_boxes[S5 + box][state[places >> (16 - 4 * box) & 0xf]];
  return sum;
}

static uint32_t fifth_box(const uint8_t *state, uint32_t places, unsigned box) {
  return sbl_cast5_boxes[S5 + box % 4][state[places & 0xf]];
}

static void advance_state(uint8_t *state, const uint8_t *old, unsigned step) {
  for (unsigned word = 0; word < 4; word++) {
    const uint32_t places = state_places[step % 2][word];
    const uint32_t sum = (uint32_t)sbl_big_endian(old + old_word_places[step % 2][word], 4) ^
                         sum_four_boxes(word ? state : old, places) ^
                         fifth_box(old, places, word + 2);
    for (unsigned byte = 0; byte < 4; byte++)
      state[4 * word + byte] = (uint8_t)(sum >> (24 - 8 * byte));
  }
}

sable_status sbl_expand_cast5(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                              bool decrypt) {
  uint8_t states[2][STATE_BYTES] = {{0}};
  memcpy(states[0], key, key_size);
  for (unsigned step = 0; step < STEP_COUNT; step++) {
    uint8_t *state = states[1 - step % 2];
    advance_state(state, states[step % 2], step);
    for (unsigned i = 0; i < 4; i++) {
      const uint32_t places = subkey_places[step % 4][i];
      schedule->round_keys[4 * step + i] =
          sum_four_boxes(state, places) ^ fifth_box(state, places, i);
    }
  }
  sbl_wipe(states, sizeof states);
  schedule->program = SBL_PROGRAM_cast5;
  schedule->decrypt = decrypt;
  schedule->block_size = 8;
  schedule->round_count = key_size <= LONGEST_SHORT_KEY ? 12 : 16;
  schedule->table_words = SBL_TABLE_WORDS;
  memcpy(schedule->tables, sbl_cast5_boxes, sizeof schedule->tables);
  return SABLE_OK;
}
