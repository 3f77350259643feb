/* The ciphers of libcrypto itself, whatever providers the program has loaded. */
#ifndef SBL_CIPHER_LIBCRYPTO_H
#define SBL_CIPHER_LIBCRYPTO_H

#include "cipher/cipher.h"

/* Its lengths are of type int. */
enum { SBL_LIBCRYPTO_MOST_BYTES = 1 << 30 };

/* The cipher's context for that use, with the key set. */
sable_status sbl_libcrypto_context(sable_cipher *cipher, sbl_host_context **context,
                                   sbl_key_use use);

/* The status of a call that libcrypto has no reason to refuse. */
sable_status sbl_libcrypto_status(const sable_cipher *cipher, bool succeeded);

#endif
