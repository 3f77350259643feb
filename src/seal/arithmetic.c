/* Sums and products. */
#include <float.h>
#include <math.h>

#include "ring/encode.h"
#include "seal/data.h"
#include "seal/keys.h"

/* Two operands, brought to the result's level. */
typedef struct operands {
  const sbl_seal_data *data[2];
  sable_polynomials polynomials[2];
  sbl_seal_data *temporaries[3]; /* for each, and for a product before it is relinearized */
  const sbl_seal_keys *keys;
  sbl_seal_shape shape; /* of the result */
} operands;

typedef sable_status operation(sable_stream *stream, sbl_seal_data **made, operands *pair);

static sable_status run(sable_stream *stream, sable_seal_ciphertext **out, operation *operate,
                        operands pair) {
  sbl_seal_data *made = NULL;
  sable_status status = sbl_seal_pair_check(stream, pair.data[0], pair.data[1]);
  if (status == SABLE_OK) {
    pair.shape = pair.data[0]->shape;
    if (pair.shape.level > pair.data[1]->shape.level)
      pair.shape.level = pair.data[1]->shape.level;
    status = operate(stream, &made, &pair);
  }
  for (int i = 0; i < 3; i++)
    sbl_seal_data_free(pair.temporaries[i]);
  return sbl_seal_publish(out, &made, status);
}

#define PAIR(left, right) ((operands){.data = {SBL_SEAL_DATA(left), SBL_SEAL_DATA(right)}})

/* Once the result's shape is settled. */
static sable_status prepare(sable_stream *stream, sbl_seal_data **made, operands *pair,
                            sbl_seal_role role) {
  SBL_TRY(sbl_seal_scale_check(pair->data[0]->context, pair->shape));
  for (int i = 0; i < 2; i++)
    SBL_TRY(sbl_seal_operand(stream, &pair->polynomials[i], &pair->temporaries[i], pair->data[i],
                             pair->shape.level, role));
  return sbl_seal_data_create(stream, made, pair->data[0]->context, pair->shape);
}

/* ---- Sums ---- */

/* The whole number that brings a term to the sum's scale. */
static sable_status find_multiple(double *multiple, double scale, double sum_scale) {
  *multiple = round(sum_scale / scale);
  if (!(fabs(*multiple * scale - sum_scale) <= 2 * DBL_EPSILON * sum_scale))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the scales %.17g and %.17g differ; encode at the other's scale or, if they "
                    "are close, set one scale to the other",
                    scale, sum_scale);
  return SABLE_OK;
}

static sable_status combine(sable_stream *stream, sbl_seal_data **made, operands *pair,
                            double right_sign) {
  const sbl_seal_shape shapes[] = {pair->data[0]->shape, pair->data[1]->shape};
  const int longer = shapes[1].part_count > shapes[0].part_count;
  const uint32_t shared_count = shapes[!longer].part_count;
  pair->shape.part_count = shapes[longer].part_count;
  pair->shape.scale = fmax(shapes[0].scale, shapes[1].scale);
  double multiples[2];
  for (int i = 0; i < 2; i++)
    SBL_TRY(find_multiple(&multiples[i], shapes[i].scale, pair->shape.scale));
  multiples[1] *= right_sign;
  SBL_TRY(prepare(stream, made, pair, SBL_SEAL_TERM));

  sable_ring_batch batch = sbl_seal_batch((*made)->context, pair->shape.level, shared_count);
  uint64_t scalars[2][SBL_SEAL_MAX_PRIMES];
  sable_ring_term terms[2];
  for (int i = 0; i < 2; i++) {
    terms[i] = (sable_ring_term){.polynomials = pair->polynomials[i]};
    if (multiples[i] == 1)
      continue;
    SBL_TRY(sbl_real_residues(scalars[i], multiples[i], 1, batch.ring, batch.basis));
    terms[i].scalars = scalars[i];
  }
  const sable_polynomials out = (*made)->polynomials;
  SBL_TRY(sable_ring_combine(stream, out, &(sable_ring_combination){terms, 2, NULL}, &batch));
  batch.part_count = pair->shape.part_count - shared_count;
  if (batch.part_count == 0)
    return SABLE_OK;
  sable_ring_term rest = terms[longer];
  rest.polynomials = sable_polynomials_from(batch.ring, rest.polynomials, 0, shared_count);
  return sable_ring_combine(stream, sable_polynomials_from(batch.ring, out, 0, shared_count),
                            &(sable_ring_combination){&rest, 1, NULL}, &batch);
}

static sable_status add(sable_stream *stream, sbl_seal_data **made, operands *pair) {
  return combine(stream, made, pair, 1);
}

static sable_status subtract(sable_stream *stream, sbl_seal_data **made, operands *pair) {
  return combine(stream, made, pair, -1);
}

static sable_status negate(sable_stream *stream, sbl_seal_data **made, operands *pair) {
  SBL_TRY(sbl_seal_data_create(stream, made, pair->data[0]->context, pair->shape));
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  return sable_ring_negate(stream, (*made)->polynomials, pair->data[0]->polynomials, &batch);
}

sable_status sable_seal_negate(sable_stream *stream, sable_seal_ciphertext **out,
                               const sable_seal_ciphertext *in) {
  return run(stream, out, negate, PAIR(in, in));
}

sable_status sable_seal_add(sable_stream *stream, sable_seal_ciphertext **out,
                            const sable_seal_ciphertext *left, const sable_seal_ciphertext *right) {
  return run(stream, out, add, PAIR(left, right));
}

sable_status sable_seal_subtract(sable_stream *stream, sable_seal_ciphertext **out,
                                 const sable_seal_ciphertext *left,
                                 const sable_seal_ciphertext *right) {
  return run(stream, out, subtract, PAIR(left, right));
}

sable_status sable_seal_add_plain(sable_stream *stream, sable_seal_ciphertext **out,
                                  const sable_seal_ciphertext *left,
                                  const sable_seal_plaintext *right) {
  return run(stream, out, add, PAIR(left, right));
}

sable_status sable_seal_subtract_plain(sable_stream *stream, sable_seal_ciphertext **out,
                                       const sable_seal_ciphertext *left,
                                       const sable_seal_plaintext *right) {
  return run(stream, out, subtract, PAIR(left, right));
}

/* ---- Products ---- */

static sable_status multiply_plain(sable_stream *stream, sbl_seal_data **made, operands *pair) {
  pair->shape.scale *= pair->data[1]->shape.scale;
  SBL_TRY(prepare(stream, made, pair, SBL_SEAL_FACTOR));
  pair->polynomials[1].part_stride = 0;
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  return sable_ring_multiply(stream, (*made)->polynomials, pair->polynomials[0],
                             pair->polynomials[1], NULL, &batch);
}

static sable_status prepare_product(sable_stream *stream, sbl_seal_data **made, operands *pair,
                                    uint32_t part_count) {
  if (pair->data[0]->shape.part_count != 2 || pair->data[1]->shape.part_count != 2)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a ciphertext of three polynomials cannot be a factor; relinearize it first");
  pair->shape.part_count = part_count;
  pair->shape.scale *= pair->data[1]->shape.scale;
  return prepare(stream, made, pair, SBL_SEAL_FACTOR);
}

static sable_status multiply(sable_stream *stream, sbl_seal_data **made, operands *pair) {
  SBL_TRY(prepare_product(stream, made, pair, 3));
  const sable_seal_context *context = (*made)->context;
  const sable_polynomials *factors = pair->polynomials;
  const sable_ring_batch batch = sbl_seal_batch(context, pair->shape.level, 2);
  if (!sbl_seal_is_bfv(&context->params))
    return sable_ring_tensor(stream, (*made)->polynomials, factors[0], factors[1], &batch);
  return sable_ring_scaled_tensor(stream, (*made)->polynomials, factors[0], factors[1],
                                  sbl_seal_auxiliary_basis(context, pair->shape.level),
                                  context->params.plain_modulus, &batch);
}

static sable_status relinearize(sable_stream *stream, sbl_seal_data **made,
                                const sbl_seal_keys *keys, const sbl_seal_data *in) {
  SBL_TRY(sbl_seal_data_check(stream, in));
  SBL_TRY(sbl_seal_keys_check(keys, in->context));
  const sbl_seal_shape shape = {in->shape.level, 2, in->shape.scale};
  if (in->shape.part_count == 2)
    return sbl_seal_data_copy(stream, made, in, shape);
  sable_switch_key key;
  SBL_TRY(sbl_seal_switch_key(stream, &key, keys, 0));
  SBL_TRY(sbl_seal_data_create(stream, made, in->context, shape));
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  return sable_ring_relinearize(stream, (*made)->polynomials, batch.basis, in->polynomials, &key,
                                &batch);
}

static sable_status multiply_relinearize(sable_stream *stream, sbl_seal_data **made,
                                         operands *pair) {
  const sable_seal_context *context = pair->data[0]->context;
  SBL_TRY(sbl_seal_keys_check(pair->keys, context));
  if (sbl_seal_is_bfv(&context->params)) {
    SBL_TRY(multiply(stream, &pair->temporaries[2], pair));
    return relinearize(stream, made, pair->keys, pair->temporaries[2]);
  }
  SBL_TRY(prepare_product(stream, made, pair, 2));
  sable_switch_key key;
  SBL_TRY(sbl_seal_switch_key(stream, &key, pair->keys, 0));
  const sable_ring_batch batch = sbl_seal_batch_of(*made);
  return sable_ring_multiply_relinearize(stream, (*made)->polynomials, batch.basis,
                                         pair->polynomials[0], pair->polynomials[1], &key, &batch);
}

sable_status sable_seal_multiply_plain(sable_stream *stream, sable_seal_ciphertext **out,
                                       const sable_seal_ciphertext *left,
                                       const sable_seal_plaintext *right) {
  return run(stream, out, multiply_plain, PAIR(left, right));
}

sable_status sable_seal_multiply(sable_stream *stream, sable_seal_ciphertext **out,
                                 const sable_seal_ciphertext *left,
                                 const sable_seal_ciphertext *right) {
  return run(stream, out, multiply, PAIR(left, right));
}

sable_status sable_seal_square(sable_stream *stream, sable_seal_ciphertext **out,
                               const sable_seal_ciphertext *in) {
  return run(stream, out, multiply, PAIR(in, in));
}

sable_status sable_seal_relinearize(sable_stream *stream, sable_seal_ciphertext **out,
                                    const sable_seal_relin_keys *keys,
                                    const sable_seal_ciphertext *in) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish(out, &made,
                          relinearize(stream, &made, SBL_SEAL_KEYS(keys), SBL_SEAL_DATA(in)));
}

sable_status sable_seal_multiply_relinearize(sable_stream *stream, sable_seal_ciphertext **out,
                                             const sable_seal_relin_keys *keys,
                                             const sable_seal_ciphertext *left,
                                             const sable_seal_ciphertext *right) {
  operands pair = PAIR(left, right);
  pair.keys = SBL_SEAL_KEYS(keys);
  return run(stream, out, multiply_relinearize, pair);
}
