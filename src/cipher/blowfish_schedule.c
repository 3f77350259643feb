/* Blowfish's subkeys and S-boxes (Schneier, 1993). They start as the fraction of pi. */
#include <openssl/bn.h>
#include <pthread.h>
#include <string.h>

#include "base/status.h"
#include "cipher/schedule.h"

enum {
  ROUND_COUNT = 16,
  KEY_COUNT = ROUND_COUNT + 2,
  PI_WORDS = KEY_COUNT + SBL_TABLE_WORDS,
  PI_BITS = 32 * PI_WORDS,
  SERIES_BITS = PI_BITS + 64
};

_Static_assert(sizeof(BN_ULONG) == 8, "the series' divisors need 64 bits");

/* 3528 / pi, with SERIES_BITS of fraction, added to `sum`. This series of Ramanujan's gains nearly
 * 20 bits a term: the sum of (1123 + 21460 n) (4n)! / (n!^4 (-256 * 882^2)^n). */
static bool sum_series(BIGNUM *sum, BIGNUM *ratio, BIGNUM *term) {
  bool ok = BN_set_bit(ratio, SERIES_BITS);
  for (BN_ULONG n = 0; ok && !BN_is_zero(ratio);) {
    ok = BN_copy(term, ratio) && BN_mul_word(term, 1123 + 21460 * n) &&
         (n % 2 ? BN_sub : BN_add)(sum, sum, term);
    n++;
    ok = ok && BN_mul_word(ratio, (4 * n - 1) * (2 * n - 1) * (4 * n - 3)) &&
         BN_div_word(ratio, n * n * n * 32 * 882 * 882) != (BN_ULONG)-1;
  }
  return ok;
}

static bool compute_pi(uint32_t words[PI_WORDS]) {
  BN_CTX *context = BN_CTX_new();
  if (!context)
    return false;
  BN_CTX_start(context);
  BIGNUM *sum = BN_CTX_get(context);
  BIGNUM *scratch = BN_CTX_get(context);
  BIGNUM *pi = BN_CTX_get(context);
  const bool ok = pi && sum_series(sum, scratch, pi) && BN_set_word(scratch, 3528) &&
                  BN_lshift(scratch, scratch, SERIES_BITS + PI_BITS) &&
                  BN_div(pi, NULL, scratch, sum, context) && BN_mask_bits(pi, PI_BITS) &&
                  BN_bn2binpad(pi, (uint8_t *)words, PI_BITS / 8) > 0;
  for (size_t i = 0; i < PI_WORDS; i++)
    words[i] = __builtin_bswap32(words[i]);
  BN_CTX_end(context);
  BN_CTX_free(context);
  return ok;
}

/* NULL if memory ran out; a later call then tries again. */
static const uint32_t *pi_words(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static uint32_t words[PI_WORDS];
  static bool computed;
  (void)pthread_mutex_lock(&lock);
  if (!computed)
    computed = compute_pi(words);
  const uint32_t *result = computed ? words : NULL;
  (void)pthread_mutex_unlock(&lock);
  return result;
}

static uint32_t scramble(const uint32_t *boxes, uint32_t half) {
  const uint32_t sum = boxes[half >> 24] + boxes[256 + (half >> 16 & 0xff)];
  return (sum ^ boxes[512 + (half >> 8 & 0xff)]) + boxes[768 + (half & 0xff)];
}

/* Overwrites a part of the schedule with a chain of blocks, each encrypted under all before it. */
static void replace_words(sbl_schedule *schedule, uint32_t *words, size_t count,
                          const uint32_t start[2]) {
  const uint32_t *keys = schedule->round_keys;
  for (size_t i = 0; i < count; i += 2) {
    const uint32_t *block = i ? words + i - 2 : start;
    uint32_t left = block[0] ^ keys[0];
    uint32_t right = block[1];
    for (size_t round = 1; round < ROUND_COUNT; round += 2) {
      right = right ^ keys[round] ^ scramble(schedule->tables, left);
      left = left ^ keys[round + 1] ^ scramble(schedule->tables, right);
    }
    words[i] = right ^ keys[KEY_COUNT - 1];
    words[i + 1] = left;
  }
}

sable_status sbl_expand_blowfish(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                                 bool decrypt) {
  const uint32_t *pi = pi_words();
  if (!pi)
    return SBL_FAIL(SABLE_ERROR_MEMORY, "out of memory while computing Blowfish's constants");
  uint32_t *keys = schedule->round_keys;
  memcpy(keys, pi, KEY_COUNT * sizeof *keys);
  memcpy(schedule->tables, pi + KEY_COUNT, sizeof schedule->tables);
  for (size_t i = 0; i < KEY_COUNT * sizeof *keys; i++)
    keys[i / 4] ^= (uint32_t)key[i % key_size] << (24 - i % 4 * 8);
  replace_words(schedule, keys, KEY_COUNT, (const uint32_t[2]){0});
  replace_words(schedule, schedule->tables, SBL_TABLE_WORDS, keys + KEY_COUNT - 2);
  for (size_t i = 0; decrypt && i < KEY_COUNT / 2; i++) {
    const uint32_t early = keys[i];
    keys[i] = keys[KEY_COUNT - 1 - i];
    keys[KEY_COUNT - 1 - i] = early;
  }
  schedule->program = SBL_PROGRAM_blowfish;
  schedule->decrypt = decrypt;
  schedule->block_size = 8;
  schedule->round_count = ROUND_COUNT;
  schedule->table_words = SBL_TABLE_WORDS;
  return SABLE_OK;
}
