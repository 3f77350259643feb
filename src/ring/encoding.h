/* What the encoders of integers and of reals share: checks, chunks, the NTT and the values' way. */
#ifndef SBL_RING_ENCODING_H
#define SBL_RING_ENCODING_H

#include "device/encoder_kernels.h"
#include "ring/ring.h"

typedef struct sbl_encoding sbl_encoding;

/* One call of ring/encode.h. Its batch is not NULL and has a ring. */
struct sbl_encoding {
  const sable_ring_batch *batch;
  sable_polynomials polynomials;
  sable_ring_form form; /* of the polynomials; every encoding kernel gives coefficients */
  sbl_value_counts counts;
  size_t slot_count;
  size_t value_size; /* in bytes */
  void *context;
  /* An encoder's first step, on any thread: measures `count` values from `first` on, and writes
   * them to their place in the letter unless that is NULL. The result is never NaN. */
  double (*send)(const sbl_encoding *call, void *letter, const void *values, size_t first,
                 size_t count);
  /* Its second: judges a chunk, which begins with the call's value `first`, by its largest measure.
   */
  sable_status (*accept)(const sbl_encoding *call, const sbl_encoder_work *chunk,
                         const void *values, size_t first, double measure);
  /* Queues the kernel for a chunk of the batch. */
  sable_status (*launch)(sable_stream *stream, const sbl_encoding *call,
                         const sbl_encoder_work *chunk);
};

sable_status sbl_encoding_batch_check(sable_stream *stream, const sable_ring_batch *batch);
sable_status sbl_run_encoder(sable_stream *stream, const sbl_encoding *call, const void *values);
sable_status sbl_run_decoder(sable_stream *stream, const sbl_encoding *call, void *values);

#endif
