/* The files and pipes that `sable cipher` reads and writes. */
#ifndef CLI_CIPHER_FILES_H
#define CLI_CIPHER_FILES_H

#include <stdatomic.h>

#include "../cli.h"

typedef struct cipher_source {
  const char *name; /* for messages */
  int descriptor;
  bool has_size;
  uint64_t size;
  atomic_bool abandoned; /* another thread may set it, to end a wait for a pipe */
} cipher_source;

/* "-" is standard input, from where it stands. */
int cipher_source_open(cipher_source *source, const char *path);
void cipher_source_close(cipher_source *source); /* all zeros is allowed */

/* Reads less than `capacity` only at the end. Fails, in silence, if abandoned or interrupted. */
int cipher_source_read(cipher_source *source, uint8_t *bytes, size_t capacity, size_t *size);

/* A file that appears when it is committed, or else an open descriptor. */
typedef struct cipher_sink {
  sable_output *file;
  const char *name;
  int descriptor;
} cipher_sink;

int cipher_sink_write(const cipher_sink *sink, const uint8_t *bytes, size_t size);

/* A file without a name in TMPDIR, to write and then to read. Closing the source ends both. */
int cipher_spool_open(cipher_sink *sink, cipher_source *source);
int cipher_spool_rewind(cipher_source *source);

#endif
