/* Keys of any scheme, and their files. A scheme's header, such as sable/tfhe.h, makes them.
 *
 * The secret key encrypts and decrypts, and stays with the owner of the data. The public key lets
 * anyone encrypt, and the server key lets anyone compute; neither reveals anything of the data.
 * Keys never change, and any number of threads may use one at once. A key must outlive the calls
 * that are given it, but not their results. */
#ifndef SABLE_KEY_H
#define SABLE_KEY_H

#include <stdbool.h>
#include <stddef.h>

#include "sable/device.h"
#include "sable/file.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SABLE_PARAMS_NAME_SIZE = 64 };

/* The name and `insecure` are worked out from the parameters' values; no file states them. */
typedef struct sable_key_info {
  size_t struct_size; /* set it to sizeof(sable_key_info) */
  sable_scheme scheme;
  sable_fingerprint fingerprint;
  char params_name[SABLE_PARAMS_NAME_SIZE]; /* "default", or "N=8192 depth=2 scale=2^41" */
  bool insecure;                            /* making this key took the opt-in */
} sable_key_info;

/* Describes the key that a file of any kind belongs to, from the file's header alone. */
sable_status sable_file_describe_key(sable_key_info *info, const char *path);

/* ---- Secret keys ---- */

typedef struct sable_secret_key sable_secret_key;

/* Another kind of file, such as a server key, is SABLE_ERROR_FORMAT. */
sable_status sable_secret_key_load(sable_secret_key **key, const char *path);

/* Only its owner can read the file. A file that is there already is replaced only with `force`. */
sable_status sable_secret_key_save(const sable_secret_key *key, const char *path, bool force);

sable_status sable_secret_key_describe(sable_key_info *info, const sable_secret_key *key);

/* Wipes the key. NULL is allowed. */
void sable_secret_key_free(sable_secret_key *key);

/* ---- Public keys ---- */

typedef struct sable_public_key sable_public_key;

/* Another kind of file, such as a secret key, is SABLE_ERROR_FORMAT. */
sable_status sable_public_key_load(sable_public_key **key, const char *path);
sable_status sable_public_key_save(const sable_public_key *key, const char *path, bool force);
sable_status sable_public_key_describe(sable_key_info *info, const sable_public_key *key);
void sable_public_key_free(sable_public_key *key); /* NULL is allowed */

/* ---- Server keys ---- */

typedef struct sable_server_key sable_server_key;

/* Another kind of file, such as a secret key, is SABLE_ERROR_FORMAT. */
sable_status sable_server_key_load(sable_server_key **key, const char *path);
sable_status sable_server_key_save(const sable_server_key *key, const char *path, bool force);
sable_status sable_server_key_describe(sable_key_info *info, const sable_server_key *key);

/* A server key is a list of parts, some of them optional. */
typedef struct sable_key_part_info {
  size_t struct_size; /* set it to sizeof(sable_key_part_info) */
  char name[32];      /* what it is for, such as "compression" */
  char shape[96];     /* in words, for people */
  size_t size;        /* bytes, as it is stored */
} sable_key_part_info;

/* Parts are numbered from 0. Past the last is SABLE_ERROR_ARGUMENT. */
sable_status sable_server_key_describe_part(sable_key_part_info *info, const sable_server_key *key,
                                            size_t index);

/* A part goes on a device when a call first needs it there, and stays until the key is freed.
 * This puts there the parts that all computing needs; call it to choose when the time is spent. */
sable_status sable_server_key_prepare(sable_stream *stream, const sable_server_key *key);

/* Waits for the devices that hold the key. NULL is allowed. */
void sable_server_key_free(sable_server_key *key);

/* ---- A set of keys ---- */

/* Writes secret.key, public.key and server.key into a folder that exists: all of them or, on
 * failure, none (docs/limits.md has the exceptions). With a NULL `secret` it writes the other two.
 * Files that are there already are replaced only with `force`, and the secret key's last. Keys of
 * two sets are SABLE_ERROR_KEY. */
sable_status sable_keys_save(const sable_secret_key *secret, const sable_public_key *public_key,
                             const sable_server_key *server, const char *folder, bool force);

#ifdef __cplusplus
}
#endif
#endif
