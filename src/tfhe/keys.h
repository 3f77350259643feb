/* TFHE's keys, as the layers above see them. */
#ifndef SBL_TFHE_KEYS_H
#define SBL_TFHE_KEYS_H

#include "base/key.h"
#include "tfhe/set.h"

/* A key's set, which lasts as long as the key. Refuses NULL, and another kind or scheme of key.
 * A key's owner is `key->common.owner`. */
sable_status sbl_tfhe_secret_key_set(const sbl_tfhe_set **set, const sable_secret_key *key);
sable_status sbl_tfhe_server_key_set(const sbl_tfhe_set **set, const sable_server_key *key);

/* The same for a key of this kind, which is SABLE_FILE_SECRET_KEY or SABLE_FILE_PUBLIC_KEY. */
sable_status sbl_tfhe_encrypting_key_set(const sbl_tfhe_set **set, const sbl_key *key,
                                         sable_file_kind kind);

/* For the loader of keys of all schemes, which has checked the file's kind. */
sable_status sbl_tfhe_secret_key_read(sable_secret_key **key, const sbl_reader *reader);
sable_status sbl_tfhe_public_key_read(sable_public_key **key, const sbl_reader *reader);
sable_status sbl_tfhe_server_key_read(sable_server_key **key, const sbl_reader *reader);

/* Fills in the name of an owner's set, and whether it is insecure. */
sable_status sbl_tfhe_owner_describe(sable_key_info *info, const sbl_owner *owner,
                                     const char *what);

#endif
