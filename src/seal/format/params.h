/* SEAL's EncryptionParameters, and the chain of levels that SEAL derives from them. */
#ifndef SBL_SEAL_FORMAT_PARAMS_H
#define SBL_SEAL_FORMAT_PARAMS_H

#include "seal/format/source.h"

enum { SBL_SEAL_MAX_PRIMES = 64 };

typedef struct sbl_seal_params {
  uint8_t major; /* the version of SEAL that wrote them */
  uint8_t minor;
  sable_scheme scheme;
  uint32_t size; /* N */
  uint32_t prime_count;
  uint64_t primes[SBL_SEAL_MAX_PRIMES];
  uint64_t plain_modulus;
  uint32_t top_level; /* keys lie one above, if there is a special prime */
  uint32_t lowest_level;
  uint32_t bits[SBL_SEAL_MAX_PRIMES]; /* of each level's modulus */
  sbl_seal_id ids[SBL_SEAL_MAX_PRIMES];
  bool insecure;
} sbl_seal_params;

/* Accepts what SEAL accepts, within the ring's limits. */
sable_status sbl_seal_read_params(sbl_seal_params *params, sbl_seal_input input,
                                  bool allow_insecure);

static inline uint32_t sbl_seal_key_level(const sbl_seal_params *params) {
  return params->prime_count - 1;
}

static inline bool sbl_seal_has_special_prime(const sbl_seal_params *params) {
  return params->top_level < sbl_seal_key_level(params);
}

static inline bool sbl_seal_is_bfv(const sbl_seal_params *params) {
  return params->scheme == SABLE_SCHEME_BFV;
}

/* The words of one polynomial. */
static inline size_t sbl_seal_word_count(const sbl_seal_params *params, uint32_t level) {
  return ((size_t)level + 1) * params->size;
}

#endif
