/* Tables under CKKS. A column is shifted so that the largest value of its type has one digit before
 * the point. So every type gets the same share of precision, and products hardly grow. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "ckks/state.h"
#include "ring/encode.h"
#include "sable/ckks.h"
#include "table/packed/ckks_function.h"

enum {
  COLUMN_MAGNITUDE = 10,
  MAX_HEADROOM_BITS = 400,
  HEADROOM_STEP = 16,
  SHARED_BITS = 20,       /* that sharing must leave of an output's magnitude: six digits */
  PADDING_ROUNDINGS = 16, /* in the clear, for each that is tracked under encryption */
  INSECURE_SIZE = 1024    /* N */
};

/* ---- Parameters ---- */

static sable_status choose(sable_rlwe_params *params, const sable_table_needs *needs) {
  if (needs->plain_bits != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "CKKS has no plaintext size; leave it 0");
  if (needs->scale_bits == 0 || needs->headroom_bits < 4 ||
      needs->headroom_bits > MAX_HEADROOM_BITS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "CKKS needs a scale, and from 4 to %d bits of headroom",
                    MAX_HEADROOM_BITS);
  const sable_ckks_needs wanted = {.struct_size = sizeof wanted,
                                   .depth = needs->depth,
                                   .magnitude = COLUMN_MAGNITUDE,
                                   .result_magnitude = ldexp(1, (int)needs->headroom_bits),
                                   .scale_bits = needs->scale_bits,
                                   .polynomial_size = needs->insecure ? INSECURE_SIZE : 0,
                                   .allow_insecure = needs->insecure};
  return sable_ckks_params_choose(params, &wanted);
}

static sable_status describe(sable_table_needs *needs, const sable_rlwe_context *context) {
  sable_ckks_settings settings = {.struct_size = sizeof settings};
  SBL_TRY(sable_ckks_settings_of(&settings, &context->params));
  /* A bit of the modulus goes to the sign. */
  const double headroom = context->level_bits[0] - log2(settings.scales[0]) - 1;
  *needs = (sable_table_needs){
      .struct_size = sizeof *needs,
      .scheme = SABLE_SCHEME_CKKS,
      .depth = context->top_level,
      .scale_bits = (uint32_t)fmax(0, round(log2(settings.scales[context->top_level]))),
      .headroom_bits = (uint32_t)fmin(fmax(0, headroom), MAX_HEADROOM_BITS),
      .insecure = context->params.allow_insecure};
  return SABLE_OK;
}

static void write_flags(char flags[SBL_PACKED_FLAGS_SIZE], const sable_table_needs *needs) {
  (void)snprintf(flags, SBL_PACKED_FLAGS_SIZE,
                 "--scheme ckks --depth %u --scale-bits %u --headroom-bits %u", needs->depth,
                 needs->scale_bits, needs->headroom_bits);
}

static bool falls_short(sbl_packed_shortage *shortage, sable_table_needs *needs,
                        const sbl_plan *plan) {
  const sbl_plan_node *deepest = sbl_packed_deepest(plan);
  if (!deepest || deepest->depth <= needs->depth)
    return false;
  shortage->position = deepest->position;
  shortage->depends_on_types = deepest->error > 0;
  (void)snprintf(shortage->cause, sizeof shortage->cause,
                 "this has depth %u, and the key allows %u", deepest->depth, needs->depth);
  needs->depth = deepest->depth;
  return true;
}

static void widen(sable_table_needs *needs, const sbl_plan *plan, uint32_t attempt) {
  (void)plan;
  if (attempt > 0)
    needs->headroom_bits += HEADROOM_STEP;
}

/* ---- Columns and constants ---- */

static sbl_big largest_cell(sbl_number_type type) {
  return sbl_interval_magnitude(sbl_interval_of_type(type));
}

static sbl_packed_value column(sbl_number_type type) {
  sbl_packed_value value = {.roundings = SBL_CKKS_STEP_ROUNDINGS};
  while (sbl_big_compare(sbl_big_power_of_ten(value.shift + 1), largest_cell(type)) <= 0)
    value.shift++;
  return value;
}

static sable_status encode(sable_stream *stream, sable_plaintexts **out,
                           const sable_rlwe_context *context, sbl_number_type type,
                           const uint64_t *cells, size_t count) {
  const double unit = sbl_big_to_real(sbl_big_power_of_ten(column(type).shift), 0);
  const sable_ckks_encoding encoding = {.struct_size = sizeof encoding,
                                        .magnitude = sbl_big_to_real(largest_cell(type), 0) / unit *
                                                     (1 + 4 * DBL_EPSILON)};
  double *slots = sbl_secret_alloc(count, sizeof *slots);
  if (!slots)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    slots[i] = (type.is_signed ? (double)(int64_t)cells[i] : (double)cells[i]) / unit;
  const sable_status status = sable_ckks_encode(stream, out, context, slots, count, &encoding);
  sbl_secret_free(slots);
  return status;
}

/* The encoder's rounding is bounded in Euclidean norm, by a share of the rows' own. A slot's bound
 * lets all of it fall on that slot. A mean needs only the root mean square, which sums and products
 * carry by the same rules. */
static void bound_for_totals(sbl_rlwe_shape *cells, size_t row_count) {
  sbl_ckks_state state = sbl_ckks_state_of(&cells->state);
  state.rounding *= sqrt((double)row_count) / state.slot_count;
  memcpy(cells->state.fields, &state, sizeof state);
}

static sbl_packed_value rounded_again(const sbl_packed_value *in, uint32_t shift) {
  return (sbl_packed_value){.shift = shift, .roundings = in->roundings + SBL_CKKS_STEP_ROUNDINGS};
}

static sable_status add_constant(sable_stream *stream, sbl_packed_value *out,
                                 const sbl_packed_value *in, sbl_big constant) {
  *out = rounded_again(in, in->shift);
  return sable_ckks_add_clear(stream, &out->vectors, in->vectors,
                              sbl_big_to_real(constant, in->shift), 0);
}

/* Zeros at the end go into the shift. The rest is an integer, which takes no level. */
static sable_status multiply_constant(sable_stream *stream, sbl_packed_value *out,
                                      const sbl_packed_value *in, sbl_big constant) {
  *out = rounded_again(in, in->shift);
  for (uint64_t digit = 0; sbl_big_sign(constant) != 0; out->shift++) {
    const sbl_big tenth = sbl_big_divide(constant, 10, &digit);
    if (digit != 0)
      break;
    constant = tenth;
  }
  return sable_ckks_multiply_clear(stream, &out->vectors, in->vectors, sbl_big_to_real(constant, 0),
                                   0);
}

static sable_status change_shift(sable_stream *stream, sbl_packed_value *out,
                                 const sbl_packed_value *in, uint32_t shift) {
  *out = rounded_again(in, shift);
  return sable_ckks_multiply_clear(stream, &out->vectors, in->vectors,
                                   pow(10, (double)in->shift - shift), 0);
}

/* ---- Decryption ---- */

static sable_status refuse_sharing(const sable_vectors *in, double missing_bits) {
  sable_table_needs needs;
  SBL_TRY(describe(&needs, sable_vectors_context(in)));
  char flags[SBL_PACKED_FLAGS_SIZE];
  needs.scale_bits += (uint32_t)ceil(missing_bits) + 2;
  write_flags(flags, &needs);
  return SBL_FAIL(
      SABLE_ERROR_NOISE,
      "the noise that makes these values safe to share would leave fewer than six digits "
      "of their range; make keys with %s, and encrypt the table again",
      flags);
}

/* A bound on the noise in what is read, once sharing has flooded it. The flood's bound is for a
 * slot, which sums N coefficients; a total reads only one, whose tail is that of a real Gaussian.
 */
static sable_status find_shared_noise(double *noise, const sable_vectors *in, double before,
                                      bool is_total) {
  double bits = 0;
  SBL_TRY(sable_ckks_shared_precision(&bits, in, NULL));
  const double size = in->array.shape.context->params.polynomial_size;
  *noise = is_total ? before + exp2(-bits) * sqrt(2 / size) : exp2(-bits);
  return SABLE_OK;
}

static sable_status decrypt_vector(const sbl_client *client, sable_plaintexts **out, double *noise,
                                   const sable_vectors *in, bool is_total) {
  sable_stream *stream = sbl_packed_stream(client);
  sable_ckks_bounds bounds = {.struct_size = sizeof bounds};
  SBL_TRY(sable_ckks_vectors_bounds(&bounds, in));
  *noise = bounds.noise;
  if (!client->for_sharing)
    return sable_vectors_decrypt(stream, out, sbl_packed_secret(client), in);
  SBL_TRY(find_shared_noise(noise, in, bounds.noise, is_total));
  const double missing_bits = SHARED_BITS + log2(*noise / fmax(bounds.magnitude, 1));
  if (missing_bits > 0)
    return refuse_sharing(in, missing_bits);
  return sable_ckks_decrypt_for_sharing(stream, out, sbl_packed_secret(client), in, -INFINITY,
                                        NULL);
}

/* The error that is ours: the value's roundings, and those of the unit and of a total's surplus. */
static double own_error(const sbl_packed_value *in) {
  const double magnitude = sbl_ckks_state_of(&sbl_packed_shape(in)->state).magnitude;
  return (in->roundings + 2.0 * SBL_CKKS_STEP_ROUNDINGS) * DBL_EPSILON / 2 * magnitude;
}

/* Gives the first `count` slots, and a bound on their error. */
static sable_status read_slots(const sbl_client *client, double *slots, size_t count, double *error,
                               const sbl_packed_value *in) {
  sable_ckks_bounds bounds = {.struct_size = sizeof bounds};
  sable_plaintexts *plain = NULL;
  SBL_TRY(decrypt_vector(client, &plain, error, in->vectors, false));
  sable_status status = sable_ckks_plaintexts_bounds(&bounds, plain);
  if (status == SABLE_OK)
    status = sable_ckks_decode(sbl_packed_stream(client), slots, count, plain, NULL);
  sable_plaintexts_free(plain);
  *error += bounds.rounding + own_error(in);
  return status;
}

/* Gives the mean of the slots, which is the constant term, and a bound on its error. */
static sable_status read_mean(const sbl_client *client, double *mean, double *error,
                              const sbl_packed_value *in) {
  const sable_ckks_encoding encoding = {sizeof encoding, .packing = SABLE_CKKS_COEFFICIENTS};
  sable_plaintexts *plain = NULL;
  SBL_TRY(decrypt_vector(client, &plain, error, in->vectors, true));
  sbl_ckks_state state = sbl_ckks_state_of(&plain->array.shape.state);
  state.slot_count = 0;
  memcpy(plain->array.shape.state.fields, &state, sizeof state);
  const sable_status status =
      sable_ckks_decode(sbl_packed_stream(client), mean, 1, plain, &encoding);
  sable_plaintexts_free(plain);
  const double decoding_share = sbl_encoding_error((sbl_real_format){.packing = SBL_COEFFICIENTS});
  *error += state.rounding + own_error(in) + decoding_share * fabs(*mean);
  return status;
}

/* What 1 in a slot stands for. */
static double unit_of(const sbl_plan_output *output, const sbl_packed_value *in) {
  return pow(10, (double)in->shift - output->type.scale);
}

static sable_status decrypt_rows(const sbl_client *client, sbl_decrypted *values,
                                 const sbl_plan_output *output, const sbl_packed_output *in,
                                 size_t first_slot, size_t count) {
  const double unit = unit_of(output, &in->value);
  double error = 0;
  double *slots = sbl_secret_alloc(first_slot + count, sizeof *slots);
  if (!slots)
    return SABLE_ERROR_MEMORY;
  const sable_status status = read_slots(client, slots, first_slot + count, &error, &in->value);
  for (size_t i = 0; status == SABLE_OK && i < count; i++) {
    values[i].real.value = slots[first_slot + i] * unit;
    values[i].real.error_bound = error * unit + in->error / pow(10, output->type.scale);
  }
  sbl_secret_free(slots);
  return status;
}

static sable_status decrypt_total(const sbl_client *client, sbl_decrypted *total,
                                  const sbl_plan_output *output, const sbl_packed_output *in) {
  const double unit =
      unit_of(output, &in->value) * sbl_packed_slot_count(sbl_packed_shape(&in->value)->context);
  double mean = 0;
  double error = 0;
  SBL_TRY(read_mean(client, &mean, &error, &in->value));
  if (in->error > 0) /* the surplus has come through the same steps, in doubles */
    error += PADDING_ROUNDINGS * (sbl_ckks_state_of(&sbl_packed_shape(&in->value)->state).rounding +
                                  own_error(&in->value));
  const double per_one = pow(10, output->type.scale);
  total->real.value =
      mean * unit - sbl_big_to_real(in->surplus, output->type.scale) - in->real_surplus / per_one;
  total->real.error_bound = error * unit + in->error / per_one;
  return SABLE_OK;
}

const sbl_packed_scheme sbl_ckks_tables = {
    .defaults = {.struct_size = sizeof(sable_table_needs),
                 .scheme = SABLE_SCHEME_CKKS,
                 .depth = 3,
                 .scale_bits = 120,
                 .headroom_bits = 80},
    .choose = choose,
    .describe = describe,
    .write_flags = write_flags,
    .falls_short = falls_short,
    /* Large rings have few primes of just 30 bits, so deep chains take shorter ones. */
    .other_scales = {120, 112, 88, 58},
    .other_mend = "encrypt with a narrower --type, or use fewer products, functions or digits",
    .trial_cause = "this could overflow the key's modulus, by the types and the number of rows",
    .widen = widen,
    .column = column,
    .encode = encode,
    .bound_for_totals = bound_for_totals,
    .add_constant = add_constant,
    .multiply_constant = multiply_constant,
    .change_shift = change_shift,
    .apply = sbl_ckks_table_apply,
    .decrypt_rows = decrypt_rows,
    .decrypt_total = decrypt_total};
