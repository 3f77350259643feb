/* GCM on the CPU, from any point of a message.
 *
 * libcrypto is fast because it encrypts and hashes in one pass, but it only takes whole messages.
 * So a run of blocks is posed as a message of its own. With H the hash key, J the counter before
 * the run, Y the hash so far, and L a message's block of lengths:
 *
 *   an IV of one block, (J / H + L) / H, makes it count on from J;
 *   associated data of one block, Y / H, makes it hash on from Y;
 *   and its tag T gives the new hash, (T + AES(J)) / H + L. */
#include <string.h>

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "cipher/ghash.h"
#include "cipher/host.h"
#include "cipher/libcrypto.h"

enum { SHORTEST_RUN = 6 * SBL_WIDE_BLOCK }; /* fewer blocks are done sooner one by one */

sable_status sbl_host_gcm_block(sable_cipher *cipher, uint8_t out[16], const uint8_t in[16]) {
  sbl_host_context *context = NULL;
  SBL_TRY(sbl_libcrypto_context(cipher, &context, SBL_USE_AUXILIARY));
  return sbl_libcrypto_status(cipher, EVP_Cipher(context->evp, out, in, SBL_WIDE_BLOCK) > 0);
}

/* Bytes that end within the present block, or with it. */
static sable_status run_within_block(sable_cipher *cipher, sbl_mode_state *state, uint8_t *out,
                                     const uint8_t *in, size_t size) {
  const size_t offset = state->position.offset;
  uint8_t *ciphertext = state->unhashed + offset;
  memcpy(ciphertext, in, size);
  if (out) {
    uint8_t keystream[SBL_WIDE_BLOCK];
    SBL_TRY(sbl_host_gcm_block(cipher, keystream, state->position.iv));
    for (size_t i = 0; i < size; i++)
      out[i] = ciphertext[i] ^ keystream[offset + i];
    sbl_wipe(keystream, sizeof keystream);
    if (!state->decrypt)
      memcpy(ciphertext, out, size);
  }
  if (offset + size == SBL_WIDE_BLOCK)
    sbl_ghash_absorb(state->hash, state->hash_key, state->unhashed, SBL_WIDE_BLOCK);
  return SABLE_OK;
}

/* H to the power 2^128 - 2. A power 2^n - 1 gives 2^2n - 1, and that gives 2^(2n + 1) - 1. */
static const uint8_t *hash_inverse(sbl_key_cache *cache, const uint8_t key[16]) {
  uint8_t *power = cache->hash_inverse;
  if (cache->has_hash_inverse)
    return power;
  uint8_t earlier[SBL_WIDE_BLOCK];
  memcpy(power, key, SBL_WIDE_BLOCK);
  for (unsigned ones = 1; ones < 127; ones = 2 * ones + 1) {
    memcpy(earlier, power, sizeof earlier);
    for (unsigned i = 0; i < ones; i++)
      sbl_ghash_multiply(power, power, power);
    sbl_ghash_multiply(power, power, earlier);
    sbl_ghash_multiply(power, power, power);
    sbl_ghash_multiply(power, power, key);
  }
  sbl_ghash_multiply(power, power, power);
  sbl_wipe(earlier, sizeof earlier);
  cache->has_hash_inverse = true;
  return power;
}

typedef struct posed_message {
  uint8_t iv[SBL_WIDE_BLOCK];
  uint8_t aad[SBL_WIDE_BLOCK];
  uint8_t mask[SBL_WIDE_BLOCK];
  uint8_t tag[SBL_WIDE_BLOCK];
} posed_message;

/* Without `out` the data is more associated data. Only an encrypting context tells its tag, so the
 * direction is turned at the end. */
static bool run_posed(EVP_CIPHER_CTX *evp, posed_message *posed, bool decrypt, uint8_t *out,
                      const uint8_t *in, size_t size) {
  int written = 0;
  return EVP_CipherInit_ex2(evp, NULL, NULL, posed->iv, !decrypt, NULL) &&
         EVP_CipherUpdate(evp, NULL, &written, posed->aad, SBL_WIDE_BLOCK) &&
         EVP_CipherUpdate(evp, out, &written, in, (int)size) &&
         (!decrypt || EVP_CipherInit_ex2(evp, NULL, NULL, NULL, 1, NULL)) &&
         EVP_CipherFinal_ex(evp, posed->tag, &written) &&
         EVP_CIPHER_CTX_ctrl(evp, EVP_CTRL_AEAD_GET_TAG, SBL_WIDE_BLOCK, posed->tag) > 0;
}

/* OpenSSL does not promise that a turn keeps the hash, and its documented way takes two passes. So
 * each context must first show that a decryption tells the same tag as the encryption did. */
static bool can_turn(sbl_key_cache *cache, EVP_CIPHER_CTX *evp) {
  if (cache->has_tried_turn)
    return cache->can_turn;
  struct {
    posed_message sealed, opened;
    uint8_t text[SHORTEST_RUN];
  } trial = {0};
  ERR_set_mark();
  cache->has_tried_turn = true;
  cache->can_turn = run_posed(evp, &trial.sealed, false, trial.text, trial.text, SHORTEST_RUN) &&
                    run_posed(evp, &trial.opened, true, trial.text, trial.text, SHORTEST_RUN) &&
                    CRYPTO_memcmp(trial.sealed.tag, trial.opened.tag, SBL_WIDE_BLOCK) == 0;
  ERR_pop_to_mark();
  sbl_wipe(&trial, sizeof trial);
  return cache->can_turn;
}

/* To decrypt without hashing is to encrypt, and to ignore the hash. */
static bool needs_turn(const sbl_mode_state *state, const uint8_t *out) {
  return out && state->decrypt && !state->skips_hash;
}

static sable_status run_pass(sable_cipher *cipher, EVP_CIPHER_CTX *evp, sbl_mode_state *state,
                             uint8_t *out, const uint8_t *in, size_t size) {
  const uint8_t *inverse = hash_inverse(&cipher->cache, state->hash_key);
  posed_message posed = {0};
  memcpy(posed.iv, state->position.iv, sizeof posed.iv);
  sbl_counter_add(posed.iv, UINT32_MAX, true);
  SBL_TRY(sbl_host_gcm_block(cipher, posed.mask, posed.iv));
  sbl_ghash_multiply(posed.iv, posed.iv, inverse);
  sbl_gcm_add_lengths(posed.iv, 0, SBL_WIDE_BLOCK);
  sbl_ghash_multiply(posed.iv, posed.iv, inverse);
  sbl_ghash_multiply(posed.aad, state->hash, inverse);

  const bool ran = run_posed(evp, &posed, needs_turn(state, out), out, in, size);

  for (size_t i = 0; i < sizeof posed.tag; i++)
    posed.tag[i] ^= posed.mask[i];
  sbl_ghash_multiply(state->hash, posed.tag, inverse);
  sbl_gcm_add_lengths(state->hash, SBL_WIDE_BLOCK + (out ? 0 : size), out ? size : 0);
  sbl_wipe(&posed, sizeof posed);
  return sbl_libcrypto_status(cipher, ran);
}

static sable_status run_blocks(sable_cipher *cipher, sbl_mode_state *state, uint8_t *out,
                               const uint8_t *in, size_t size) {
  sbl_host_context *context = NULL;
  SBL_TRY(sbl_libcrypto_context(cipher, &context, SBL_USE_ENCRYPT));
  if (!needs_turn(state, out) || can_turn(&cipher->cache, context->evp))
    return run_pass(cipher, context->evp, state, out, in, size);
  SBL_TRY(run_pass(cipher, context->evp, state, NULL, in, size));
  sbl_mode_state decryption = *state;
  decryption.skips_hash = true;
  const sable_status status = run_pass(cipher, context->evp, &decryption, out, in, size);
  sbl_wipe(&decryption, sizeof decryption);
  return status;
}

void sbl_gcm_add_lengths(uint8_t block[16], uint64_t aad_size, uint64_t text_size) {
  for (unsigned i = 0; i < 8; i++) {
    block[7 - i] ^= (uint8_t)(aad_size * 8 >> 8 * i);
    block[15 - i] ^= (uint8_t)(text_size * 8 >> 8 * i);
  }
}

sable_status sbl_host_gcm(sable_cipher *cipher, sbl_mode_state *state, uint8_t *out,
                          const uint8_t *in, size_t size) {
  for (size_t done = 0; done < size;) {
    const size_t rest = sbl_size_min(size - done, SBL_LIBCRYPTO_MOST_BYTES);
    const bool whole = state->position.offset == 0 && rest >= SHORTEST_RUN;
    const size_t step = whole ? rest - rest % SBL_WIDE_BLOCK
                              : sbl_size_min(rest, SBL_WIDE_BLOCK - state->position.offset);
    SBL_TRY((whole ? run_blocks : run_within_block)(cipher, state, out ? out + done : NULL,
                                                    in + done, step));
    sbl_advance_counter(&state->position, step, true);
    done += step;
  }
  return SABLE_OK;
}
