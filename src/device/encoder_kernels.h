/* The table of encoders that each back end fills. ring/encode.h defines the results. Each job
 * says what is left to the NTT. Jobs have been checked, and have from 1 to 256 items of one part.
 */
#ifndef SBL_DEVICE_ENCODER_KERNELS_H
#define SBL_DEVICE_ENCODER_KERNELS_H

#include "device/encoder_values.h"
#include "device/ring_kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The FFT has at least so many points. Fewer slots are repeated to fill it. */
enum { SBL_LEAST_LOG_POINTS = 7 };

/* A real is rounded and reduced as a sum of signed pieces, piece j of weight 2^(j * these bits).
 * Each is cut off exactly, so a large coefficient merely takes more steps than a small one. */
enum { SBL_NARROW_PIECE_BITS = 28, SBL_WIDE_PIECE_BITS = 50 };

typedef struct sbl_encoder_work {
  sbl_ring_work work;
  const void *tables; /* from `prepare` */
  sable_polynomials polynomials;
  void *values; /* on the host; pinned and aligned to 16 bytes, unless the device is the CPU */
  sbl_value_counts counts;
} sbl_encoder_work;

/* The words of the NTT form are the slots in another order. Decoding reads that form. Encoding
 * gives coefficients, so that a GPU can do it in one launch. */
typedef struct sbl_integers_job {
  sbl_encoder_work common;
  bool is_signed;
  uint32_t value_words; /* 1 or 2, of 64 bits */
  bool is_halved;       /* the values have been cut to 32 bits; only for encoding on a GPU */
} sbl_integers_job;

/* The polynomials are in coefficient form. Coefficient packing counts as N/2 slots with no FFT. */
typedef struct sbl_reals_job {
  sbl_encoder_work common;
  sbl_real_packing packing;
  uint32_t log_slots;
  uint32_t log_points; /* of the FFT */
  double scale;
  uint32_t piece_count; /* enough for the largest coefficient; only for encoding */
} sbl_reals_job;

typedef struct sbl_encoder_kernels {
  /* Allocates and fills tables in a layout of its own. The caller frees them, after a failure too.
   */
  sable_status (*prepare)(sable_stream *stream, sable_buffer *tables, const sbl_ring_plan *ring);

  sable_status (*encode_integers)(sable_stream *stream, const sbl_integers_job *job);
  sable_status (*decode_integers)(sable_stream *stream, const sbl_integers_job *job);
  sable_status (*encode_reals)(sable_stream *stream, const sbl_reals_job *job);
  sable_status (*decode_reals)(sable_stream *stream, const sbl_reals_job *job);

  /* Only the CPU has this, and it serves every device. The largest magnitude among the values, or
   * its square if they are complex; not finite if a value, a square or their sum is not. */
  double (*measure)(const double *values, size_t count, bool is_complex);
} sbl_encoder_kernels;

#ifdef __cplusplus
}
#endif
#endif
