/* Plaintexts and ciphertexts between SEAL's bytes and a device. */
#include <string.h>

#include "base/memory.h"
#include "seal/data.h"

static sable_status load(sable_stream *stream, sbl_seal_data **made,
                         const sable_seal_context *context, sbl_seal_input input,
                         sbl_seal_reader *read) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(context);
  sbl_seal_words host = {0};
  sable_status status = read(&host, &context->params, input);
  if (status == SABLE_OK)
    status = sbl_seal_data_upload(stream, made, context, &host);
  sbl_free(host.words);
  return status;
}

sable_status sable_seal_plaintext_load(sable_stream *stream, sable_seal_plaintext **out,
                                       size_t *used, const sable_seal_context *context,
                                       const void *bytes, size_t size) {
  sbl_seal_data *made = NULL;
  const sable_status status =
      load(stream, &made, context, (sbl_seal_input){bytes, size, used}, sbl_seal_read_plaintext);
  return sbl_seal_loaded(used, sbl_seal_publish_plain(out, &made, status));
}

sable_status sable_seal_ciphertext_load(sable_stream *stream, sable_seal_ciphertext **out,
                                        size_t *used, const sable_seal_context *context,
                                        const void *bytes, size_t size) {
  sbl_seal_data *made = NULL;
  const sable_status status =
      load(stream, &made, context, (sbl_seal_input){bytes, size, used}, sbl_seal_read_ciphertext);
  return sbl_seal_loaded(used, sbl_seal_publish(out, &made, status));
}

typedef struct saving {
  sable_stream *stream;
  const sbl_seal_data *data;
} saving;

static sable_status download(sable_stream *stream, uint8_t *words, const sbl_seal_data *data) {
  const size_t size = sbl_seal_words_size(&data->context->params, data->shape);
  SBL_TRY(sable_buffer_read(stream, words, size, data->polynomials.words));
  SBL_TRY(sable_stream_wait(stream));
  const size_t part_size = size / data->shape.part_count;
  const uint8_t *masks = words + part_size;
  if (part_size < size && masks[0] == 0 && memcmp(masks, masks + 1, size - part_size - 1) == 0)
    return SBL_FAIL(SABLE_ERROR_INSECURE,
                    "the ciphertext is transparent, as c - c and c times 0 are: anyone could read "
                    "it; add an encryption of 0 first");
  return SABLE_OK;
}

static sable_status download_coefficients(sable_stream *stream, sbl_seal_data **temporary,
                                          uint8_t *words, const sbl_seal_data *data) {
  SBL_TRY(sbl_seal_data_create(stream, temporary, data->context, data->shape));
  const sable_ring_batch batch = sbl_seal_batch_of(data);
  SBL_TRY(sable_ntt_inverse(stream, (*temporary)->polynomials, data->polynomials, &batch));
  return download(stream, words, *temporary);
}

static sable_status fill(uint8_t *words, const void *context) {
  const saving *job = context;
  if (!sbl_seal_is_bfv(&job->data->context->params) || job->data->shape.part_count == 1)
    return download(job->stream, words, job->data);
  sbl_seal_data *temporary = NULL;
  const sable_status status = download_coefficients(job->stream, &temporary, words, job->data);
  sbl_seal_data_free(temporary);
  return status;
}

static sable_status save(sable_stream *stream, sbl_seal_output output, const sbl_seal_data *data) {
  SBL_REQUIRE(output.size);
  *output.size = 0;
  SBL_REQUIRE(output.bytes);
  SBL_TRY(sbl_seal_data_check(stream, data));
  return sbl_seal_write(output, &data->context->params, data->shape, fill, &(saving){stream, data});
}

sable_status sable_seal_plaintext_save(sable_stream *stream, void *bytes, size_t capacity,
                                       size_t *size, const sable_seal_plaintext *in,
                                       sable_seal_compression compression) {
  return save(stream, (sbl_seal_output){bytes, capacity, size, compression}, SBL_SEAL_DATA(in));
}

sable_status sable_seal_ciphertext_save(sable_stream *stream, void *bytes, size_t capacity,
                                        size_t *size, const sable_seal_ciphertext *in,
                                        sable_seal_compression compression) {
  return save(stream, (sbl_seal_output){bytes, capacity, size, compression}, SBL_SEAL_DATA(in));
}
