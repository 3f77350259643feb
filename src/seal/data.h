/* What lies behind plaintexts and ciphertexts. On a device, those of BFV are in NTT form too, so a
 * product is the ring's two calls and nothing else. Only BFV's plaintexts stay coefficients. */
#ifndef SBL_SEAL_DATA_H
#define SBL_SEAL_DATA_H

#include "seal/context.h"
#include "seal/format/objects.h"

typedef struct sbl_seal_data {
  sable_seal_context *context;
  sable_stream *stream; /* that made it */
  sbl_seal_shape shape;
  sable_polynomials polynomials;
  uint64_t *coefficients; /* a copy on the host, for a plaintext modulo a t that no ring has */
} sbl_seal_data;

struct sable_seal_plaintext {
  sbl_seal_data data;
};

struct sable_seal_ciphertext {
  sbl_seal_data data;
};

/* A step gives `*made` to its caller as soon as it exists, so only the last caller frees it after
 * a failure. Its words are not cleared. */
sable_status sbl_seal_data_create(sable_stream *stream, sbl_seal_data **made,
                                  const sable_seal_context *context, sbl_seal_shape shape);
void sbl_seal_data_free(sbl_seal_data *data); /* NULL is allowed */

/* It may take the host's words, and then sets them to NULL. */
sable_status sbl_seal_data_upload(sable_stream *stream, sbl_seal_data **made,
                                  const sable_seal_context *context, sbl_seal_words *host);

/* The lower limbs of `in`, under any scale. */
sable_status sbl_seal_data_copy(sable_stream *stream, sbl_seal_data **made, const sbl_seal_data *in,
                                sbl_seal_shape shape);

static inline sable_ring_batch sbl_seal_batch_of(const sbl_seal_data *data) {
  return (sable_ring_batch){data->context->ring, data->polynomials.basis, data->shape.part_count,
                            1};
}

/* ---- At the public calls ---- */

/* A handle, NULL too, as its data. */
#define SBL_SEAL_DATA(handle) ((const sbl_seal_data *)(handle))

/* These refuse NULL, another device than the stream's, and unequal parameters. */
sable_status sbl_seal_data_check(const sable_stream *stream, const sbl_seal_data *data);
sable_status sbl_seal_pair_check(const sable_stream *stream, const sbl_seal_data *left,
                                 const sbl_seal_data *right);

/* These end a call with its status. `made` is a pointer so that the step that makes the result can
 * be the last argument. */
sable_status sbl_seal_publish(sable_seal_ciphertext **out, sbl_seal_data **made,
                              sable_status status);
sable_status sbl_seal_publish_plain(sable_seal_plaintext **out, sbl_seal_data **made,
                                    sable_status status);

/* ---- Steps that several files share ---- */

/* Refuses a scale at which SEAL would not decode. */
sable_status sbl_seal_scale_check(const sable_seal_context *context, sbl_seal_shape shape);

/* An operand in NTT form with at least the limbs of a level, as a term of a sum or as a factor. If
 * `in` is not that already, it is made in `*temporary`, for the caller to free. */
typedef enum sbl_seal_role { SBL_SEAL_TERM, SBL_SEAL_FACTOR } sbl_seal_role;

sable_status sbl_seal_operand(sable_stream *stream, sable_polynomials *operand,
                              sbl_seal_data **temporary, const sbl_seal_data *in, uint32_t level,
                              sbl_seal_role role);

#endif
