/* The inside of a TFHE secret key. */
#ifndef SBL_TFHE_SECRET_KEY_H
#define SBL_TFHE_SECRET_KEY_H

#include "tfhe/keys.h"
#include "tfhe/lwe_secret.h"

typedef struct sbl_tfhe_secret_key {
  sable_secret_key handle;
  sbl_tfhe_set set;
  uint8_t *large_bits;         /* one in each byte */
  uint8_t *small_bits;         /* right after them, in the same allocation */
  sbl_lwe_secret block_secret; /* the one that blocks are under */
} sbl_tfhe_secret_key;

typedef sable_status sbl_tfhe_bit_filler(sbl_tfhe_secret_key *key, const void *source);

/* Allocates a key and has its owner and its bits filled in. */
sable_status sbl_tfhe_secret_key_create(sable_secret_key **handle, const sbl_tfhe_set *set,
                                        sbl_tfhe_bit_filler *fill_bits, const void *source);

/* Refuses NULL, and another kind or scheme of key. */
sable_status sbl_tfhe_secret_key_open(const sbl_tfhe_secret_key **key,
                                      const sable_secret_key *handle);

/* Further secrets of the same owner, a bit in each byte. They are SHAKE256 of the label, the count
 * and the key's own bits, so each label and count has its own, and no file need hold them. */
sable_status sbl_tfhe_derive_bits(uint8_t *bits, size_t count, const sbl_tfhe_secret_key *key,
                                  const char *label);

#endif
