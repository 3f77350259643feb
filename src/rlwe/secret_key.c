#include "base/memory.h"
#include "base/random.h"
#include "base/reveal.h"
#include "base/status.h"
#include "rlwe/keys.h"
#include "rlwe/sample.h"

#define SECRET_TAG SBL_TAG('T', 'E', 'R', 'N')

static uint32_t size_of(const sbl_rlwe_secret_key *key) {
  return key->key.context->params.polynomial_size;
}

static sable_status write_key(sbl_writer *writer, const sbl_key *common) {
  const sbl_rlwe_secret_key *key = (const sbl_rlwe_secret_key *)common;
  return sbl_writer_add(writer, SECRET_TAG, key->coefficients, size_of(key));
}

static void free_key(sbl_key *common) {
  sbl_rlwe_secret_key *key = (sbl_rlwe_secret_key *)common;
  sbl_secret_free(key->coefficients);
  sbl_rlwe_key_free(&key->key);
}

static const sbl_key_operations operations = {
    .kind = SABLE_FILE_SECRET_KEY, .write = write_key, .free = free_key};

static sable_status read_coefficients(sbl_rlwe_secret_key *key, const sbl_reader *reader) {
  if (reader->section_count != 1)
    return SBL_DAMAGED(reader, "it does not hold one secret");
  SBL_TRY(sbl_reader_read(reader, key->coefficients, size_of(key), 0, SECRET_TAG));
  int faults = 0; /* negative after any value outside -1 to 1 */
  for (uint32_t i = 0; i < size_of(key); i++)
    faults |= (1 - key->coefficients[i]) | (1 + key->coefficients[i]);
  return sbl_reveal(faults < 0) ? SBL_DAMAGED(reader, "its secret is not ternary") : SABLE_OK;
}

/* Takes the coefficients from the file, or draws them if there is none. */
static sable_status complete(sable_secret_key **out, sbl_rlwe_key *made, const sbl_reader *reader) {
  sbl_rlwe_secret_key *key = (sbl_rlwe_secret_key *)made;
  key->coefficients = sbl_secret_alloc(size_of(key), 1);
  sable_status status = SABLE_ERROR_MEMORY;
  if (key->coefficients)
    status = reader ? read_coefficients(key, reader)
                    : sbl_rlwe_sample_ternary(key->coefficients, size_of(key));
  if (status == SABLE_OK)
    *out = (sable_secret_key *)key;
  else
    free_key(&made->common);
  return status;
}

sable_status sable_rlwe_secret_key_generate(sable_secret_key **key,
                                            const sable_rlwe_params *params) {
  SBL_REQUIRE(key);
  *key = NULL;
  SBL_REQUIRE(params);
  sable_fingerprint fingerprint;
  const sable_rlwe_context *context = NULL;
  SBL_TRY(sbl_random_public(&fingerprint, sizeof fingerprint));
  SBL_TRY(sbl_rlwe_context_of_params(&context, params));
  sbl_rlwe_key *made =
      sbl_rlwe_key_alloc(sizeof(sbl_rlwe_secret_key), &operations, context, fingerprint);
  sbl_rlwe_context_release(context);
  return made ? complete(key, made, NULL) : SABLE_ERROR_MEMORY;
}

sable_status sbl_rlwe_secret_key_read(sable_secret_key **key, const sbl_reader *reader) {
  sbl_rlwe_key *made = NULL;
  SBL_TRY(sbl_rlwe_key_of_file(&made, sizeof(sbl_rlwe_secret_key), &operations, reader));
  return complete(key, made, reader);
}

sable_status sbl_rlwe_secret_scratch(sable_stream *stream, sbl_rlwe_array **out,
                                     const sable_rlwe_context *context, sable_basis basis) {
  const sbl_rlwe_shape shape = {
      .context = context, .count = 1, .lane_count = 1, .part_count = 1, .basis = basis};
  SBL_TRY(sbl_rlwe_array_create(stream, out, &shape));
  (*out)->secret = true;
  return SABLE_OK;
}

sable_status sbl_rlwe_secret_on_device(sable_stream *stream, sbl_rlwe_array **out,
                                       const sbl_rlwe_secret_key *key, sable_basis basis) {
  SBL_TRY(sbl_rlwe_secret_scratch(stream, out, key->key.context, basis));
  const sable_ring_batch batch = sbl_rlwe_lane_batch(&(*out)->shape);
  return sbl_rlwe_array_finish(out, sbl_rlwe_lift_secret(stream, sbl_rlwe_lane(*out, 0),
                                                         key->coefficients, size_of(key), &batch));
}

sable_status sbl_rlwe_hide(sable_stream *stream, sable_polynomials bodies, sable_polynomials masks,
                           const sbl_rlwe_array *secret, const sable_ring_batch *batch) {
  sable_polynomials repeated = sbl_rlwe_lane(secret, 0);
  repeated.item_stride = 0;
  SBL_TRY(sbl_rlwe_draw(stream, bodies, sbl_rlwe_sample_noise,
                        secret->shape.context->params.polynomial_size, batch));
  return sable_ring_multiply(stream, bodies, masks, repeated, &bodies, batch);
}
