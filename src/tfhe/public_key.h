/* The inside of a TFHE public key: a ring-LWE encryption (A, B = A S + E) of zero, on 64-bit words
 * (Joye, ePrint 2023/603). */
#ifndef SBL_TFHE_PUBLIC_KEY_H
#define SBL_TFHE_PUBLIC_KEY_H

#include "tfhe/keys.h"

enum { SBL_MAX_PUBLIC_SIZE = 4096 };

typedef struct sbl_tfhe_public_key {
  sable_public_key handle;
  sbl_tfhe_set set;
  uint32_t polynomial_size;
  sable_seed seed;                    /* whose mask number 0 is A */
  uint64_t body[SBL_MAX_PUBLIC_SIZE]; /* B */
} sbl_tfhe_public_key;

/* Encrypts values that have been checked. */
sable_status sbl_tfhe_public_encrypt(sable_tfhe_packed **packed, const sbl_tfhe_public_key *key,
                                     const uint32_t *values, size_t count);

#endif
