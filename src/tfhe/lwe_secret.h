/* LWE encryption and decryption on the host, on all cores. No branch or address depends on the
 * key, the noise or the plaintexts. */
#ifndef SBL_TFHE_LWE_SECRET_H
#define SBL_TFHE_LWE_SECRET_H

#include "tfhe/set.h"

typedef struct sbl_lwe_secret {
  sable_lwe_shape shape;
  sable_tfhe_noise noise; /* in terms of the shape's words */
  void *selectors;        /* a word for each key bit: all zeros or all ones */
} sbl_lwe_secret;

sable_status sbl_lwe_secret_create(sbl_lwe_secret *secret, sable_lwe_shape shape,
                                   sable_tfhe_noise noise, const uint8_t *bits);
void sbl_lwe_secret_free(sbl_lwe_secret *secret);

/* Gives plaintext number `index`, as a word. */
typedef uint64_t sbl_plaintext_source(const void *context, size_t index);

/* Draws a seed, and writes the bodies of `count` ciphertexts whose masks it stands for. */
sable_status sbl_lwe_encrypt_seeded(sable_seed *seed, void *bodies, const sbl_lwe_secret *secret,
                                    sbl_plaintext_source *plaintext, const void *context,
                                    size_t count);

/* Decrypts and decodes blocks. With a NULL seed `words` holds whole ciphertexts. With a seed it
 * holds their bodies, and they have masks `first_mask`, `first_mask` + 1, ... */
sable_status sbl_lwe_decrypt(uint32_t *values, size_t count, const sbl_tfhe_set *set,
                             const sbl_lwe_secret *secret, const void *words,
                             const sable_seed *seed, size_t first_mask);

#endif
