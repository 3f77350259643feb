/* What all of Sable's files have in common. docs/file-format.md gives the bytes. */
#ifndef SABLE_FILE_H
#define SABLE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A larger file is neither read nor written. docs/limits.md lists all limits. */
#define SABLE_MAX_FILE_SIZE ((uint64_t)1 << 40)
enum { SABLE_MAX_FILE_SECTIONS = 1 << 24 };

typedef enum sable_file_kind {
  SABLE_FILE_SECRET_KEY = 1,
  SABLE_FILE_PUBLIC_KEY = 2,
  SABLE_FILE_SERVER_KEY = 3,
  SABLE_FILE_CIPHERTEXTS = 4,
  SABLE_FILE_TABLE = 5,
  SABLE_FILE_RESULT = 6,
  SABLE_FILE_PARTIAL_RESULT = 7,
  SABLE_FILE_INTEGERS = 8,
  SABLE_FILE_VECTORS = 9,
  SABLE_FILE_WRAPPED_KEY = 10
} sable_file_kind;

/* For sable_file_check_output: a file that is not in Sable's format. */
#define SABLE_FILE_FOREIGN ((sable_file_kind)0)

typedef enum sable_scheme {
  SABLE_SCHEME_TFHE = 1,
  SABLE_SCHEME_BFV = 2,
  SABLE_SCHEME_CKKS = 3
} sable_scheme;

/* Random bytes drawn with a secret key, and carried by everything that is made from it. */
typedef struct sable_fingerprint {
  uint8_t bytes[16];
} sable_fingerprint;

typedef struct sable_file_info {
  size_t struct_size; /* set it to sizeof(sable_file_info) */
  uint32_t format_version;
  sable_file_kind kind;
  sable_scheme scheme;
  sable_fingerprint fingerprint;
  uint64_t file_size;
} sable_file_info;

/* Reads a file's header, and checks that the file is not cut short. Needs no key. */
sable_status sable_file_describe(sable_file_info *info, const char *path);

/* Reads a whole file and checks every checksum. Needs no key. */
sable_status sable_file_verify(const char *path);

/* Refuses, before any long work, a path that saving a file of this kind would refuse.
 *
 * Every save follows a symbolic link and replaces its target. It refuses a link that leads nowhere
 * or through /proc, anything but a regular file, and a read-only file. A key replaces a file only
 * with `force`, which other kinds ignore. Only a key replaces a key, and only a secret key replaces
 * a secret key. The new file keeps the permission bits of the old, but a secret key gets 0600.
 * A path is looked up again when its file is complete, so keep the working folder until then. */
sable_status sable_file_check_output(const char *path, sable_file_kind kind, bool force);

/* A file of any bytes, which appears at its path whole or not at all, by the rules above. It never
 * replaces a key. One thread at a time uses it. */
typedef struct sable_output sable_output;

sable_status sable_output_open(sable_output **output, const char *path);

/* After a failed write, and after a commit, an output can only be freed. */
sable_status sable_output_write(sable_output *output, const void *bytes, size_t size);
sable_status sable_output_commit(sable_output *output);

/* Removes what was written unless it was committed. NULL is allowed. */
void sable_output_free(sable_output *output);

/* Names for people, such as "server key" and "tfhe". */
const char *sable_file_kind_name(sable_file_kind kind);
const char *sable_scheme_name(sable_scheme scheme);

#ifdef __cplusplus
}
#endif
#endif
