/* The ciphers, and what computes each. */
#ifndef SBL_CIPHER_CATALOG_H
#define SBL_CIPHER_CATALOG_H

#include "cipher/schedule.h"
#include "sable/cipher.h"

typedef enum sbl_cipher_host {
  SBL_HOST_DEFAULT, /* libcrypto's providers of these names */
  SBL_HOST_LEGACY,
  SBL_HOST_IDEA /* which distributions leave out of libcrypto */
} sbl_cipher_host;

typedef struct sbl_algorithm {
  sable_cipher_info info;
  sbl_cipher_host host;
  sbl_key_expansion *expand; /* NULL for AES, whose variant decides */
  const char *ecb_name;      /* GCM's cipher alone */
} sbl_algorithm;

sable_status sbl_algorithm_find(const sbl_algorithm **algorithm, const char *name);

sbl_key_expansion *sbl_algorithm_expansion(const sbl_algorithm *algorithm,
                                           sable_aes_variant variant);

#endif
