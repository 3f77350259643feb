/* The parts from which a checked set is put together. */
#ifndef SBL_TFHE_PARAMS_H
#define SBL_TFHE_PARAMS_H

#include "tfhe/set.h"

/* Parameters as files hold them. Equal sets have equal bytes; the opt-in is left out. */
enum { SBL_TFHE_PARAMS_SIZE = 80 };

void sbl_tfhe_params_encode(uint8_t bytes[SBL_TFHE_PARAMS_SIZE], const sable_tfhe_params *params);

/* The noise of the keyswitch key, in terms of its own words. */
sable_tfhe_noise sbl_tfhe_keyswitch_noise(const sable_tfhe_params *params);

/* Fills in the variances and the failure rate of valid parameters. */
void sbl_tfhe_model_noise(sable_tfhe_params_info *info, const sable_tfhe_params *params);

/* The variance of a distribution on words of `word_bits`, as a fraction of the torus, squared. */
double sbl_tfhe_noise_variance(sable_tfhe_noise noise, uint32_t word_bits);

/* Why a set is weak, if it is. Sets no message, so that any set can be described. */
typedef struct sbl_tfhe_weakness {
  char reason[256]; /* empty for a sound set */
} sbl_tfhe_weakness;

sbl_tfhe_weakness sbl_tfhe_find_weakness(const sbl_tfhe_set *set);

/* As sbl_tfhe_set_create, and refuses a weak set without the opt-in. */
sable_status sbl_tfhe_set_create_for_keys(sbl_tfhe_set *set, const sable_tfhe_params *params);

#endif
