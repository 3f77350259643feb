/* Brings data to a GPU's kernels and back. Host memory goes in pieces along several lanes, each a
 * stream with buffers of its own, so that one piece's copies overlap another's kernels. */
#ifndef SBL_CIPHER_STAGING_H
#define SBL_CIPHER_STAGING_H

#include "cipher/data.h"

typedef struct sbl_piece {
  sable_stream *stream;
  void *out; /* on the device; NULL if the work has no output */
  const void *in;
  size_t size;
  sable_buffer source; /* where the caller has this input; it has not been overwritten yet */
} sbl_piece;

typedef struct sbl_staged_work {
  size_t unit;         /* no piece needs to be larger */
  size_t staging_size; /* the option */
  void *context;
  /* The size of the next piece, up to `most`. Without this, pieces are whole units. */
  size_t (*cut)(void *context, size_t most);
  /* Queues the kernels. Pieces come in order, but may run in any. */
  sable_status (*launch)(void *context, const sbl_piece *piece);
} sbl_staged_work;

/* `out` is no data, or `in`, or as large and apart from it. With device memory alone there is one
 * piece, on the stream itself, and no wait; otherwise the work is done on return. */
sable_status sbl_stage(sable_stream *stream, const sbl_staged_work *work, sable_buffer out,
                       sable_buffer in);

/* The size of the pieces that sbl_stage makes, but for the last and those that are cut. */
size_t sbl_piece_size(const sbl_staged_work *work, sable_buffer out, sable_buffer in);

#endif
