/* From AES to TFHE: a server turns records that were encrypted with AES in counter mode into a
 * table or into integers, and sees neither the AES key nor the data. docs/transciphering.md is the
 * manual.
 *
 *   owner:   sable_wrap_key(&wrapped, secret_key, aes_key, 16);
 *   source:  AES-CTR from any library, such as `openssl enc -aes-128-ctr -K ... -iv ...`
 *   server:  sable_transcipher_create(stream, &transcipher, server_key, wrapped);
 *            sable_transcipher_table(transcipher, "t.sable", &records, ciphertext, size);
 *
 * Counter mode has no integrity: a wrong key or IV, or a changed byte, gives wrong cells and no
 * error. A key and an IV together must encrypt only one message. Every `_free` allows NULL. */
#ifndef SABLE_TRANSCIPHER_H
#define SABLE_TRANSCIPHER_H

#include <stddef.h>
#include <stdint.h>

#include "sable/integer.h"
#include "sable/table.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SABLE_TRANSCIPHER_IV_SIZE = 16, SABLE_MAX_RECORD_SIZE = 4096 }; /* in bytes */

/* ---- Wrapped keys: AES's round keys, encrypted under TFHE. Threads may share them. ---- */

typedef struct sable_wrapped_key sable_wrapped_key;

/* Runs on the CPU. The AES key has 16 or 32 bytes; another size is SABLE_ERROR_ARGUMENT. Parameters
 * that cannot transcipher are SABLE_ERROR_UNSUPPORTED, or SABLE_ERROR_NOISE if they are too noisy.
 */
sable_status sable_wrap_key(sable_wrapped_key **wrapped, const sable_secret_key *key,
                            const void *aes_key, size_t aes_key_size);
sable_status sable_wrap_key_public(sable_wrapped_key **wrapped, const sable_public_key *key,
                                   const void *aes_key, size_t aes_key_size);

/* A file of kind SABLE_FILE_WRAPPED_KEY. It is a ciphertext, so saving replaces any file but a
 * secret, public or server key. */
sable_status sable_wrapped_key_save(const sable_wrapped_key *wrapped, const char *path);
sable_status sable_wrapped_key_load(sable_wrapped_key **wrapped, const char *path);

/* "aes-128-ctr" or "aes-256-ctr", as sable/cipher.h names them. */
const char *sable_wrapped_key_cipher(const sable_wrapped_key *wrapped);

void sable_wrapped_key_free(sable_wrapped_key *wrapped);

/* ---- Records ----
 *
 * A message is records end to end, and a record is the columns of a schema, in order and without
 * padding. A number is little-endian, two's complement if it is signed, and of 8, 16, 24, ... or 64
 * bits. "textN" is N bytes, filled up with zeros. There are no categories and no NULL. */

/* sable_schema_add, which takes and suggests only the types that a record may have. */
sable_status sable_record_add_column(sable_schema *schema, const char *name, const char *type);

/* The bytes of one record. A schema that describes none is SABLE_ERROR_ARGUMENT. */
sable_status sable_record_size(size_t *size, const sable_schema *schema);

/* Refuses with SABLE_ERROR_DATA, before any long work, a message that is no whole number of
 * records, or that begins as a file of another format does, such as OpenSSL's "Salted__". `start`
 * is any number of its first bytes, of which 16 are enough. Give a `size` of 0 if it is unknown.
 * `name` is for the error's text. The calls below check the same. */
sable_status sable_records_check(const sable_schema *schema, const void *start, size_t start_size,
                                 uint64_t size, const char *name);

/* What a call's bytes are. Only the first three fields must be set. */
typedef struct sable_records {
  size_t struct_size; /* set it to sizeof(sable_records) */
  const sable_schema *schema;
  /* The message's first counter: a big-endian number that wraps at 2^128, as OpenSSL's does. */
  uint8_t iv[SABLE_TRANSCIPHER_IV_SIZE];
  uint64_t first_record;        /* of the message, with which the bytes begin */
  sable_row_progress *progress; /* counts the records that are under way in part */
  void *progress_context;
} sable_records;

/* ---- Transciphering ----
 *
 * A transcipher holds a wrapped key on a stream's device, for any number of messages. Using it or
 * freeing it counts as a use of the stream. The stream and the server key must outlive it. */

typedef struct sable_transcipher sable_transcipher;

/* A server key without the option `transcipher` is SABLE_ERROR_UNSUPPORTED, and a wrapped key of
 * another owner is SABLE_ERROR_KEY. */
sable_status sable_transcipher_create(sable_stream *stream, sable_transcipher **transcipher,
                                      const sable_server_key *key,
                                      const sable_wrapped_key *wrapped);
void sable_transcipher_free(sable_transcipher *transcipher);

/* The chance, by the noise model, that the worst of AES's blind rotations fails. 0 for NULL. */
double sable_transcipher_log2_failure(const sable_transcipher *transcipher);

/* Makes an array for each column, with an element for each record, so `out_count` is the number of
 * columns. Decimals give their value times 10^scale, and text is SABLE_ERROR_ARGUMENT. The work is
 * queued, and waited for only if progress is reported. On failure all outputs are NULL. */
sable_status sable_transcipher_integers(sable_transcipher *transcipher, sable_integers **outs,
                                        size_t out_count, const sable_records *records,
                                        const void *bytes, size_t size);

/* Writes a table with a row for each record, in device memory that does not grow with their
 * number. The file appears whole or not at all, and never replaces a key. */
sable_status sable_transcipher_table(sable_transcipher *transcipher, const char *path,
                                     const sable_records *records, const void *bytes, size_t size);

/* The same for bytes that come in pieces of any size. The transcipher must outlive the writer.
 * `size` is the bytes that will come, for progress alone, or 0 if that is unknown. */
typedef struct sable_record_writer sable_record_writer;

sable_status sable_record_writer_open(sable_transcipher *transcipher, sable_record_writer **writer,
                                      const char *path, const sable_records *records,
                                      uint64_t size);

/* After a failure of either, and after a commit, the writer can only be freed. */
sable_status sable_record_writer_add(sable_record_writer *writer, const void *bytes, size_t size);
sable_status sable_record_writer_commit(sable_record_writer *writer);

/* Removes what was written unless it was committed. */
void sable_record_writer_free(sable_record_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
