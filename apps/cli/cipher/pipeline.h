/* One message from a source to a sink, in pieces. While one piece is computed, the next is read and
 * the last is written. */
#ifndef CLI_CIPHER_PIPELINE_H
#define CLI_CIPHER_PIPELINE_H

#include "files.h"
#include "settings.h"

typedef struct cipher_pass {
  const cipher_settings *settings;
  const sable_cipher *cipher; /* started, and copied for the pass */
  sable_stream *stream;
  sable_stream *verifier; /* computes everything again; may be NULL */
  cipher_source *source;
  const cipher_sink *sink;
  bool copies_input; /* the sink gets the input, and the output is dropped */
} cipher_pass;

int cipher_run_pass(const cipher_pass *pass);

#endif
