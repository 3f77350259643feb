/* Encryption and decryption. The scheme turns plaintexts into messages modulo Q, and back. */
#include "base/random.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "rlwe/keys.h"
#include "rlwe/noise.h"
#include "rlwe/operations.h"
#include "rlwe/sample.h"
#include "rlwe/scheme.h"
#include "rlwe/storage.h"

/* (m - (a s + e), a) */
static sable_status encrypt_with_secret(sable_stream *stream, sbl_rlwe_array *out,
                                        const sbl_rlwe_secret_key *key,
                                        const sbl_rlwe_array *message) {
  const sable_ring_batch batch = sbl_rlwe_whole_batch(&message->shape);
  const sable_polynomials bodies = sbl_rlwe_from(out, 0, 0);
  const sable_polynomials masks = sbl_rlwe_from(out, 0, 1);
  out->seeded = true;
  SBL_TRY(sbl_random_public(&out->seed, sizeof out->seed));
  SBL_TRY(sable_ring_expand(stream, masks, &out->seed, 0, &batch));
  sbl_rlwe_array *secret = NULL;
  SBL_TRY(sbl_rlwe_secret_on_device(stream, &secret, key, batch.basis));
  const sable_status status = sbl_rlwe_hide(stream, bodies, masks, secret, &batch);
  sbl_rlwe_array_release(secret);
  SBL_TRY(status);
  return sable_ring_subtract(stream, bodies, sbl_rlwe_from(message, 0, 0), bodies, &batch);
}

static sable_status encrypt_zeros(sable_stream *stream, sable_polynomials out,
                                  sable_polynomials public_key, const sbl_rlwe_array *scratch,
                                  size_t count) {
  const sable_rlwe_context *context = scratch->shape.context;
  const sable_ring_batch pairs = {context->ring, scratch->shape.basis, 2, count};
  return sbl_rlwe_encrypt_zeros(stream, out, public_key, sbl_rlwe_from(scratch, 0, 0),
                                context->params.polynomial_size, &pairs);
}

static sable_status encrypt_with_public(sable_stream *stream, sbl_rlwe_array *out,
                                        const sbl_rlwe_public_key *key,
                                        const sbl_rlwe_array *message) {
  const sable_rlwe_context *context = key->key.context;
  const sable_ring_batch batch = sbl_rlwe_whole_batch(&message->shape);
  sable_polynomials public_key;
  SBL_TRY(sbl_rlwe_part_on_device(stream, &public_key, key->part));
  sbl_rlwe_shape chunk = {.context = context, .lane_count = 1, .part_count = 3};
  chunk.basis = sbl_basis_union(batch.basis, sbl_basis_shared(public_key.basis, context->special));
  const size_t item_size = context->limb_size * chunk.part_count * sbl_basis_count(chunk.basis);
  chunk.count = sbl_size_min(batch.count, sbl_size_max(1, stream->budget / item_size));
  sbl_rlwe_array *scratch = NULL;
  SBL_TRY(sbl_rlwe_array_create(stream, &scratch, &chunk));
  scratch->secret = true;
  sable_status status = SABLE_OK;
  for (size_t first = 0; status == SABLE_OK && first < batch.count; first += chunk.count)
    status = encrypt_zeros(stream, sbl_rlwe_from(out, first, 0), public_key, scratch,
                           sbl_size_min(chunk.count, batch.count - first));
  sbl_rlwe_array_release(scratch);
  SBL_TRY(status);
  const sable_polynomials bodies = sbl_rlwe_from(out, 0, 0);
  return sable_ring_add(stream, bodies, bodies, sbl_rlwe_from(message, 0, 0), &batch);
}

static sable_status encrypt_message(sable_stream *stream, sbl_rlwe_array **out, const sbl_key *key,
                                    const sbl_rlwe_array *message, const sbl_rlwe_state *state) {
  sbl_rlwe_shape shape = message->shape;
  shape.fingerprint = key->owner.fingerprint;
  shape.part_count = 2;
  shape.state = *state;
  SBL_TRY(sbl_rlwe_array_create(stream, out, &shape));
  if (shape.count == 0)
    return SABLE_OK;
  const sable_status status =
      key->operations->kind == SABLE_FILE_SECRET_KEY
          ? encrypt_with_secret(stream, *out, (const sbl_rlwe_secret_key *)key, message)
          : encrypt_with_public(stream, *out, (const sbl_rlwe_public_key *)key, message);
  (*out)->secret = status != SABLE_OK; /* half done, it may hold bare noise */
  return sbl_rlwe_array_finish(out, status);
}

static sable_status encrypt(sable_stream *stream, sbl_rlwe_array **out, const sbl_key *key,
                            sable_file_kind kind, const sable_plaintexts *in) {
  SBL_TRY(sbl_rlwe_key_check(key, kind));
  const sable_rlwe_context *context = sbl_rlwe_key_context(key);
  SBL_TRY(sbl_plaintexts_check_for(stream, in, context));
  const double variance = kind == SABLE_FILE_SECRET_KEY
                              ? SBL_RLWE_NOISE_VARIANCE
                              : sbl_rlwe_public_variance(&context->params);
  sbl_rlwe_array *message = NULL;
  sbl_rlwe_state state = {{0}};
  SBL_TRY(context->scheme->embed(stream, &message, &state, &in->array, variance));
  if (message != &in->array)
    message->secret = true;
  const sable_status status = encrypt_message(stream, out, key, message, &state);
  sbl_rlwe_array_release(message);
  return status;
}

sable_status sable_vectors_encrypt(sable_stream *stream, sable_vectors **out,
                                   const sable_secret_key *key, const sable_plaintexts *in) {
  SBL_PUBLISH(stream, out, encrypt(stream, &made, (const sbl_key *)key, SABLE_FILE_SECRET_KEY, in));
}

sable_status sable_vectors_encrypt_public(sable_stream *stream, sable_vectors **out,
                                          const sable_public_key *key, const sable_plaintexts *in) {
  SBL_PUBLISH(stream, out, encrypt(stream, &made, (const sbl_key *)key, SABLE_FILE_PUBLIC_KEY, in));
}

sable_status sbl_vectors_encrypt(sable_stream *stream, sable_vectors **out, const sbl_key *key,
                                 const sable_plaintexts *in) {
  return sbl_rlwe_key_context(key) && key->operations->kind == SABLE_FILE_PUBLIC_KEY
             ? sable_vectors_encrypt_public(stream, out, (const sable_public_key *)key, in)
             : sable_vectors_encrypt(stream, out, (const sable_secret_key *)key, in);
}

/* c0 + (c1 + c2 s) s */
static sable_status find_phase(sable_stream *stream, const sbl_rlwe_array *phase,
                               const sbl_rlwe_secret_key *key, const sbl_rlwe_array *in) {
  const sable_ring_batch batch = sbl_rlwe_whole_batch(&phase->shape);
  sbl_rlwe_array *secret = NULL;
  SBL_TRY(sbl_rlwe_secret_on_device(stream, &secret, key, batch.basis));
  sable_polynomials repeated = sbl_rlwe_lane(secret, 0);
  repeated.item_stride = 0;
  sable_polynomials sum = sbl_rlwe_from(in, 0, in->shape.part_count - 1);
  sable_status status = SABLE_OK;
  for (uint32_t part = in->shape.part_count - 1; status == SABLE_OK && part > 0; part--) {
    const sable_polynomials addend = sbl_rlwe_from(in, 0, part - 1);
    status =
        sable_ring_multiply(stream, sbl_rlwe_from(phase, 0, 0), sum, repeated, &addend, &batch);
    sum = sbl_rlwe_from(phase, 0, 0);
  }
  sbl_rlwe_array_release(secret);
  return status;
}

sable_status sbl_rlwe_phase(sable_stream *stream, sbl_rlwe_array **phase,
                            const sable_secret_key *key, const sable_vectors *in) {
  SBL_TRY(sbl_vectors_check(stream, in));
  sbl_rlwe_shape shape = in->array.shape;
  SBL_TRY(sbl_rlwe_key_check_for((const sbl_key *)key, SABLE_FILE_SECRET_KEY, &shape));
  shape.fingerprint = (sable_fingerprint){{0}};
  shape.part_count = 1;
  SBL_TRY(sbl_rlwe_array_create(stream, phase, &shape));
  (*phase)->secret = true;
  if (shape.count == 0)
    return SABLE_OK;
  return sbl_rlwe_array_finish(
      phase, find_phase(stream, *phase, (const sbl_rlwe_secret_key *)key, &in->array));
}

static sable_status decrypt(sable_stream *stream, sbl_rlwe_array **out, const sable_secret_key *key,
                            const sable_vectors *in) {
  sbl_rlwe_array *phase = NULL;
  SBL_TRY(sbl_rlwe_phase(stream, &phase, key, in));
  const sable_status status = sbl_rlwe_scheme_for(phase)->extract(stream, out, phase);
  if (status == SABLE_OK)
    (*out)->secret = true;
  sbl_rlwe_array_release(phase);
  return status;
}

sable_status sable_vectors_decrypt(sable_stream *stream, sable_plaintexts **out,
                                   const sable_secret_key *key, const sable_vectors *in) {
  SBL_REQUIRE(out);
  sbl_rlwe_array *made = NULL;
  return sbl_plaintexts_publish(stream, out, &made, decrypt(stream, &made, key, in));
}
