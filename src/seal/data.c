#include "seal/data.h"

#include "base/memory.h"
#include "device/device.h"

sable_status sbl_seal_data_create(sable_stream *stream, sbl_seal_data **made,
                                  const sable_seal_context *context, sbl_seal_shape shape) {
  const sbl_ring_plan *plan = NULL; /* a device without rings is refused before it holds data */
  SBL_TRY(sbl_ring_plan_for(stream, &plan, context->ring));
  sbl_seal_data *data = sbl_alloc(1, sizeof *data);
  if (!data)
    return SABLE_ERROR_MEMORY;
  const sable_basis basis = sbl_seal_is_modulo_t(&context->params, shape)
                                ? context->plain_basis
                                : sbl_seal_basis(shape.level);
  *data = (sbl_seal_data){.context = sbl_seal_context_retain(context),
                          .stream = sbl_stream_retain(stream),
                          .shape = shape,
                          .polynomials =
                              sbl_polynomials_in((sable_buffer){0}, basis, shape.part_count)};
  *made = data;
  return sable_buffer_alloc(stream, &data->polynomials.words,
                            sbl_seal_words_size(&context->params, shape));
}

void sbl_seal_data_free(sbl_seal_data *data) {
  if (!data)
    return;
  sable_buffer_free(data->stream, &data->polynomials.words);
  sable_seal_context_free(data->context);
  sbl_stream_release(data->stream);
  sbl_free(data->coefficients);
  sbl_free(data);
}

void sable_seal_plaintext_free(sable_seal_plaintext *plaintext) {
  sbl_seal_data_free((sbl_seal_data *)plaintext);
}

void sable_seal_ciphertext_free(sable_seal_ciphertext *ciphertext) {
  sbl_seal_data_free((sbl_seal_data *)ciphertext);
}

sable_status sbl_seal_data_upload(sable_stream *stream, sbl_seal_data **made,
                                  const sable_seal_context *context, sbl_seal_words *host) {
  SBL_TRY(sbl_seal_data_create(stream, made, context, host->shape));
  const sable_polynomials polynomials = (*made)->polynomials;
  SBL_TRY(sable_buffer_write(stream, polynomials.words, host->words,
                             sbl_seal_words_size(&context->params, host->shape)));
  if (sbl_basis_is_empty(polynomials.basis)) {
    (*made)->coefficients = host->words;
    host->words = NULL;
  }
  if (!sbl_seal_is_bfv(&context->params) || host->shape.part_count == 1)
    return SABLE_OK;
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  return sable_ntt_forward(stream, polynomials, polynomials, &batch);
}

sable_status sbl_seal_data_copy(sable_stream *stream, sbl_seal_data **made, const sbl_seal_data *in,
                                sbl_seal_shape shape) {
  SBL_TRY(sbl_seal_data_create(stream, made, in->context, shape));
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  return sable_ring_copy(stream, (*made)->polynomials, in->polynomials, &batch);
}

sable_status sbl_seal_data_check(const sable_stream *stream, const sbl_seal_data *data) {
  if (!stream || !data)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s is NULL",
                    stream ? "a ciphertext or plaintext" : "the stream");
  if (data->stream->device != stream->device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "an operand is on %s and the stream is on %s; load it on that device",
                    data->stream->device->name, stream->device->name);
  return SABLE_OK;
}

sable_status sbl_seal_pair_check(const sable_stream *stream, const sbl_seal_data *left,
                                 const sbl_seal_data *right) {
  SBL_TRY(sbl_seal_data_check(stream, left));
  SBL_TRY(sbl_seal_data_check(stream, right));
  return sbl_seal_contexts_check(left->context, right->context);
}

static sable_status settle(sbl_seal_data **made, bool has_out, sable_status status) {
  if (!has_out)
    status = SBL_FAIL(SABLE_ERROR_ARGUMENT, "the place for the result is NULL");
  if (status != SABLE_OK) {
    sbl_seal_data_free(*made);
    *made = NULL;
  }
  return status;
}

sable_status sbl_seal_publish(sable_seal_ciphertext **out, sbl_seal_data **made,
                              sable_status status) {
  status = settle(made, out != NULL, status);
  if (out)
    *out = (sable_seal_ciphertext *)*made;
  return status;
}

sable_status sbl_seal_publish_plain(sable_seal_plaintext **out, sbl_seal_data **made,
                                    sable_status status) {
  status = settle(made, out != NULL, status);
  if (out)
    *out = (sable_seal_plaintext *)*made;
  return status;
}

static sable_status describe(sable_seal_data_info *info, const sbl_seal_data *data) {
  const sable_seal_data_info ours = {.struct_size = sizeof ours,
                                     .level = data->shape.level,
                                     .part_count = data->shape.part_count,
                                     .scale = data->shape.scale,
                                     .save_size =
                                         sbl_seal_save_size(&data->context->params, data->shape),
                                     .device = data->stream->device};
  return sbl_struct_write(info, &ours, sizeof ours);
}

sable_status sable_seal_plaintext_describe(sable_seal_data_info *info,
                                           const sable_seal_plaintext *plaintext) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(plaintext);
  return describe(info, &plaintext->data);
}

sable_status sable_seal_ciphertext_describe(sable_seal_data_info *info,
                                            const sable_seal_ciphertext *ciphertext) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(ciphertext);
  return describe(info, &ciphertext->data);
}
