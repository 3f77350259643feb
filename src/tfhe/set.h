/* A parameter set that has been checked, with all that follows from it. */
#ifndef SBL_TFHE_SET_H
#define SBL_TFHE_SET_H

#include "base/container.h"
#include "sable/tfhe.h"

enum { SBL_TFHE_MAX_MESSAGE_BITS = 8 };

/* Plain data, which may be copied. */
typedef struct sbl_tfhe_set {
  sable_tfhe_params params;
  sable_tfhe_params_info info; /* the name, sizes in bytes and variances */
  sable_lwe_shape block;       /* of the ciphertexts that hold data */
  sable_keyswitch_shape keyswitch;
  sable_bootstrap_shape bootstrap;
} sbl_tfhe_set;

/* Accepts any valid parameters, weak or not. NULL is the default set. */
sable_status sbl_tfhe_set_create(sbl_tfhe_set *set, const sable_tfhe_params *params);

/* The set of an owner that was read from the file or bytes called `what`. */
sable_status sbl_tfhe_set_of_owner(sbl_tfhe_set *set, const sbl_owner *owner, const char *what);

/* Fills in an owner, all but its fingerprint. */
void sbl_tfhe_set_to_owner(sbl_owner *owner, const sbl_tfhe_set *set);

/* ---- Encoding: a value modulo 2^(message_bits+1) lies in the top bits of a word. ---- */

/* The word for the value 1 is 2 to this power. */
static inline uint32_t sbl_tfhe_delta_log(const sbl_tfhe_set *set) {
  return set->params.word_bits - set->params.message_bits - 1;
}

/* The word for a value, in the low `word_bits` bits. */
static inline uint64_t sbl_tfhe_encode(const sbl_tfhe_set *set, int64_t value) {
  const uint64_t modulus = (uint64_t)2 << set->params.message_bits;
  return ((uint64_t)value & (modulus - 1)) << sbl_tfhe_delta_log(set);
}

/* The value nearest to a phase. */
static inline uint32_t sbl_tfhe_decode(const sbl_tfhe_set *set, uint64_t phase) {
  const uint64_t halves = phase >> (sbl_tfhe_delta_log(set) - 1);
  return (uint32_t)((halves + 1) >> 1) & ((2U << set->params.message_bits) - 1);
}

/* ---- Noise is a standard deviation, where that of a lookup's result is 1. ---- */

/* The most that the squared noise of a lookup's input may be: for a sum of independent results
 * of lookups, the sum of the squares of their weights. */
static inline uint64_t sbl_tfhe_squared_norm_budget(const sbl_tfhe_set *set) {
  return (uint64_t)set->params.max_norm * set->params.max_norm;
}

/* Of a lookup whose input has this noise, and lies `margin` of the torus from its box's ends. */
double sbl_tfhe_log2_failure(const sbl_tfhe_set *set, double margin, double noise);

/* The most that the set's parameters allow for that. */
static inline int32_t sbl_tfhe_log2_failure_bound(const sbl_tfhe_set *set) {
  return set->params.log2_failure_bound ? set->params.log2_failure_bound
                                        : SABLE_TFHE_LOG2_FAILURE_BOUND;
}

/* The noise of a block that the secret key has encrypted. Below 1. */
double sbl_tfhe_fresh_noise(const sbl_tfhe_set *set);

/* The most noise with which a block decrypts as reliably as a lookup works. Above `max_norm`. */
double sbl_tfhe_decryption_noise_limit(const sbl_tfhe_set *set);

#endif
