/* What the provider offers to OpenSSL. */
#ifndef PROVIDER_ALGORITHMS_H
#define PROVIDER_ALGORITHMS_H

#include <openssl/core.h>

#include "algorithm_list.h"
#include "sable/cipher.h"

typedef enum cipher_family {
  FAMILY_AES,
  FAMILY_CAMELLIA,
  FAMILY_BLOWFISH,
  FAMILY_CAST5,
  FAMILY_DES,
  FAMILY_DES3,
  FAMILY_IDEA
} cipher_family;

#define ALGORITHM_INDEX(symbol, family, name, aliases) INDEX_##symbol,
enum { ALL_ALGORITHMS(ALGORITHM_INDEX) ALGORITHM_COUNT };

typedef struct cipher_algorithm {
  const char *name;
  cipher_family family;
} cipher_algorithm;

extern const cipher_algorithm algorithms[ALGORITHM_COUNT];
extern const OSSL_ALGORITHM offered_ciphers[];

/* The library's description. For two-key 3DES it is that of three keys, with a shorter key. */
sable_status algorithm_describe(sable_cipher_info *info, const cipher_algorithm *algorithm);

#endif
