/* The parts from which a checked set is put together. */
#ifndef SBL_TFHE_PARAMS_H
#define SBL_TFHE_PARAMS_H

#include "tfhe/set.h"

/* Parameters as files hold them. Equal sets have equal bytes; the opt-in and the bound on failures
 * are left out. */
enum { SBL_TFHE_PARAMS_SIZE = 80 };

void sbl_tfhe_params_encode(uint8_t bytes[SBL_TFHE_PARAMS_SIZE], const sable_tfhe_params *params);

/* The noise of the keyswitch key, in terms of its own words. */
sable_tfhe_noise sbl_tfhe_keyswitch_noise(const sable_tfhe_params *params);

/* The noise of the key that blocks rest under. */
static inline sable_tfhe_noise sbl_tfhe_block_noise(const sable_tfhe_params *params) {
  return params->under_small_key ? params->lwe_noise : params->glwe_noise;
}

/* Fills in the variances and the failure rate of a set whose parameters are valid. */
void sbl_tfhe_model_noise(sbl_tfhe_set *set);

/* The variance of a distribution on words of `word_bits`, as a fraction of the torus, squared. */
double sbl_tfhe_noise_variance(sable_tfhe_noise noise, uint32_t word_bits);

/* Whether a binary key gives 128-bit security with this noise, in terms of its own words. */
bool sbl_tfhe_key_is_secure(sable_lwe_shape key, sable_tfhe_noise noise);

/* Whether the small key is so short that it hides nothing. Only then may the rings of the public
 * key and of compression be tiny: a set that is merely called insecure may well keep its secrets.
 */
bool sbl_tfhe_set_is_toy(const sbl_tfhe_set *set);

/* Why a set is weak, if it is. Sets no message, so that any set can be described. */
typedef struct sbl_tfhe_weakness {
  char reason[256]; /* empty for a sound set */
} sbl_tfhe_weakness;

sbl_tfhe_weakness sbl_tfhe_find_weakness(const sbl_tfhe_set *set);

/* Sets the bound on failures and the opt-in, which files do not hold, to what admits the set. */
void sbl_tfhe_set_admit(sbl_tfhe_set *set);

/* As sbl_tfhe_set_create, and refuses a weak or unreliable set without the opt-in. */
sable_status sbl_tfhe_set_create_for_keys(sbl_tfhe_set *set, const sable_tfhe_params *params);

#endif
