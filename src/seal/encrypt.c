/* Encryption with a client's public key. */
#include "rlwe/sample.h"
#include "seal/data.h"
#include "seal/keys.h"

/* With the special prime, if there is one: dividing by it leaves only the noise of rounding. */
static sable_status encrypt_zero(sable_stream *stream, const sbl_seal_data *out,
                                 const sbl_seal_keys *key) {
  const sbl_seal_params *params = &out->context->params;
  const uint32_t key_level = sbl_seal_key_level(params);
  sable_buffer words;
  SBL_TRY(sbl_seal_key_on_device(stream, &words, key, 0));
  sable_ring_batch batch = sbl_seal_batch(out->context, out->shape.level, 3);
  if (sbl_seal_has_special_prime(params))
    batch.basis = sbl_basis_union(batch.basis, sable_basis_range(key_level, 1));
  sable_polynomials scratch;
  SBL_TRY(sable_polynomials_alloc(stream, &scratch, &batch));
  batch.part_count = 2;
  const sable_status status = sbl_rlwe_encrypt_zeros(
      stream, out->polynomials, sbl_polynomials_in(words, sbl_seal_basis(key_level), 2), scratch,
      params->size, &batch);
  const sable_status wiped = sable_buffer_zero(stream, scratch.words);
  sable_buffer_free(stream, &scratch.words);
  return status != SABLE_OK ? status : wiped;
}

static sable_status encrypt(sable_stream *stream, sbl_seal_data **made, sbl_seal_data **temporary,
                            const sbl_seal_keys *key, const sbl_seal_data *in) {
  SBL_TRY(sbl_seal_data_check(stream, in));
  SBL_TRY(sbl_seal_keys_check(key, in->context));
  const sbl_seal_shape shape = {in->shape.level, 2, in->shape.scale};
  SBL_TRY(sbl_seal_data_create(stream, made, in->context, shape));
  SBL_TRY(encrypt_zero(stream, *made, key));
  sable_polynomials message;
  SBL_TRY(sbl_seal_operand(stream, &message, temporary, in, shape.level, SBL_SEAL_TERM));
  const sable_ring_batch batch = sbl_seal_batch(in->context, shape.level, 1);
  return sable_ring_add(stream, (*made)->polynomials, (*made)->polynomials, message, &batch);
}

sable_status sable_seal_encrypt(sable_stream *stream, sable_seal_ciphertext **out,
                                const sable_seal_public_key *key, const sable_seal_plaintext *in) {
  sbl_seal_data *made = NULL;
  sbl_seal_data *temporary = NULL;
  const sable_status status =
      encrypt(stream, &made, &temporary, SBL_SEAL_KEYS(key), SBL_SEAL_DATA(in));
  sbl_seal_data_free(temporary);
  return sbl_seal_publish(out, &made, status);
}
