/* Tables under BFV. Slots hold the plan's integers modulo T, so only outputs have to fit. */
#include <stdio.h>

#include "base/memory.h"
#include "base/size.h"
#include "sable/bfv.h"
#include "table/packed/packed.h"

/* For literals, and the powers of ten that align decimals: about seven digits in all. */
enum { SPARE_BITS = 24 };

/* ---- Parameters ---- */

static sable_status choose(sable_rlwe_params *params, const sable_table_needs *needs) {
  if (needs->scale_bits != 0 || needs->headroom_bits != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "BFV has no scale or headroom; leave them 0");
  const sable_bfv_needs wanted = {.struct_size = sizeof wanted,
                                  .depth = needs->depth,
                                  .plain_bits = needs->plain_bits,
                                  .spare_bits = SPARE_BITS,
                                  .allow_insecure = needs->insecure};
  return sable_bfv_params_choose(params, &wanted);
}

static sable_status describe(sable_table_needs *needs, const sable_rlwe_context *context) {
  sable_bfv_info info = {.struct_size = sizeof info};
  SBL_TRY(sable_bfv_describe(&info, context));
  *needs = (sable_table_needs){
      .struct_size = sizeof *needs,
      .scheme = SABLE_SCHEME_BFV,
      .depth = info.depth,
      .plain_bits = (uint32_t)sbl_size_min(info.plain_bits, SABLE_BFV_MAX_PLAIN_BITS),
      .insecure = context->params.allow_insecure};
  return SABLE_OK;
}

static void write_flags(char flags[SBL_PACKED_FLAGS_SIZE], const sable_table_needs *needs) {
  (void)snprintf(flags, SBL_PACKED_FLAGS_SIZE, "--scheme bfv --depth %u --plain-bits %u",
                 needs->depth, needs->plain_bits);
}

static bool falls_short(sbl_packed_shortage *shortage, sable_table_needs *needs,
                        const sbl_plan *plan) {
  const sbl_plan_output *widest = NULL;
  for (size_t i = 0; i < plan->select.output_count; i++)
    if (!widest || plan->select.outputs[i].type.bits > widest->type.bits)
      widest = &plan->select.outputs[i];
  if (!widest || widest->type.bits <= needs->plain_bits)
    return false;
  shortage->position = widest->position;
  shortage->depends_on_types = true;
  (void)snprintf(shortage->cause, sizeof shortage->cause,
                 "this could overflow: it may need %u bits, and the key has %u", widest->type.bits,
                 needs->plain_bits);
  needs->plain_bits = widest->type.bits;
  return true;
}

/* Large literals take room as products do, so the depth to ask for may be more than the plan's. */
static void widen(sable_table_needs *needs, const sbl_plan *plan, uint32_t attempt) {
  const sbl_plan_node *deepest = sbl_packed_deepest(plan);
  if (attempt > 0)
    needs->depth++;
  else if (deepest && deepest->depth > needs->depth)
    needs->depth = deepest->depth;
}

/* ---- Numbers modulo T ---- */

static sbl_big big_of_unsigned(sable_int128 value) {
  return (sbl_big){{value.low, value.high}};
}

static sable_status find_modulus(sbl_big *modulus, const sable_rlwe_context *context) {
  sable_bfv_info info = {.struct_size = sizeof info};
  SBL_TRY(sable_bfv_describe(&info, context));
  *modulus = big_of_unsigned(info.plain_modulus);
  return SABLE_OK;
}

/* From 0 to modulus - 1, by long division. */
static sbl_big residue_of(sbl_big value, sbl_big modulus) {
  const sbl_big one = sbl_big_of(1);
  const bool is_negative = sbl_big_sign(value) < 0;
  const sbl_big digits = is_negative ? sbl_big_subtract(sbl_big_negate(value), one) : value;
  sbl_big rest = sbl_big_of(0);
  for (size_t bit = (size_t)SBL_BIG_WORDS * 64; bit-- > 0;) {
    rest = sbl_big_add(rest, rest);
    rest.words[0] |= digits.words[bit / 64] >> bit % 64 & 1;
    if (sbl_big_compare(rest, modulus) >= 0)
      rest = sbl_big_subtract(rest, modulus);
  }
  return is_negative ? sbl_big_subtract(sbl_big_subtract(modulus, one), rest) : rest;
}

/* ---- Columns and constants ---- */

static sbl_packed_value column(sbl_number_type type) {
  (void)type;
  return (sbl_packed_value){0};
}

static sable_status encode(sable_stream *stream, sable_plaintexts **out,
                           const sable_rlwe_context *context, sbl_number_type type,
                           const uint64_t *cells, size_t count) {
  return sable_bfv_encode_as(stream, out, context, cells, count,
                             type.is_signed ? SABLE_BFV_INT64 : SABLE_BFV_UINT64, 0);
}

static sable_status encode_constant(sable_stream *stream, sable_plaintexts **out,
                                    const sable_rlwe_context *context, sbl_big constant) {
  const size_t count = sbl_packed_slot_count(context);
  sbl_big modulus;
  SBL_TRY(find_modulus(&modulus, context));
  const sbl_big residue = residue_of(constant, modulus);
  sable_int128 *slots = sbl_alloc(count, sizeof *slots);
  if (!slots)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    slots[i] = (sable_int128){residue.words[0], residue.words[1]};
  const sable_status status =
      sable_bfv_encode_as(stream, out, context, slots, count, SABLE_BFV_UINT128, 0);
  sbl_free(slots);
  return status;
}

/* A constant beyond 64 bits goes by way of a plaintext. */
static sable_status apply_constant(sable_stream *stream, sbl_packed_value *out,
                                   const sbl_packed_value *in, sbl_big constant, bool multiply) {
  if (sbl_big_bits(constant) < 64)
    return (multiply ? sable_vectors_multiply_clear : sable_vectors_add_clear)(
        stream, &out->vectors, in->vectors, (int64_t)constant.words[0]);
  sable_plaintexts *plain = NULL;
  SBL_TRY(encode_constant(stream, &plain, sbl_packed_shape(in)->context, constant));
  const sable_status status = (multiply ? sable_vectors_multiply_plain : sable_vectors_add_plain)(
      stream, &out->vectors, in->vectors, plain);
  sable_plaintexts_free(plain);
  return status;
}

static sable_status add_constant(sable_stream *stream, sbl_packed_value *out,
                                 const sbl_packed_value *in, sbl_big constant) {
  return apply_constant(stream, out, in, constant, false);
}

static sable_status multiply_constant(sable_stream *stream, sbl_packed_value *out,
                                      const sbl_packed_value *in, sbl_big constant) {
  return apply_constant(stream, out, in, constant, true);
}

/* ---- Decryption ---- */

/* The caller frees `*slots` with sbl_secret_free, even on failure. */
static sable_status decrypt_slots(const sbl_client *client, sable_int128 **slots, size_t count,
                                  const sable_vectors *in, sable_bfv_type type) {
  sable_stream *stream = sbl_packed_stream(client);
  sable_plaintexts *plain = NULL;
  *slots = sbl_secret_alloc(count, sizeof **slots);
  if (!*slots)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(sable_vectors_decrypt(stream, &plain, sbl_packed_secret(client), in));
  const sable_status status = sable_bfv_decode_as(stream, *slots, count, type, 0, plain);
  sable_plaintexts_free(plain);
  return status;
}

static sable_status decrypt_rows(const sbl_client *client, sbl_decrypted *values,
                                 const sbl_plan_output *output, const sbl_packed_output *in,
                                 size_t first_slot, size_t count) {
  const bool is_signed = output->type.is_signed;
  sable_int128 *slots = NULL;
  const sable_status status = decrypt_slots(client, &slots, first_slot + count, in->value.vectors,
                                            is_signed ? SABLE_BFV_INT128 : SABLE_BFV_UINT128);
  for (size_t i = 0; status == SABLE_OK && i < count; i++) {
    const sable_int128 slot = slots[first_slot + i];
    values[i].exact = is_signed ? sbl_big_of((sbl_int128)((sbl_uint128)slot.high << 64 | slot.low))
                                : big_of_unsigned(slot);
  }
  sbl_secret_free(slots);
  return status;
}

/* Each slot decrypts to nonsense, but their sum depends on the constant term alone. */
static sable_status decrypt_total(const sbl_client *client, sbl_decrypted *total,
                                  const sbl_plan_output *output, const sbl_packed_output *in) {
  const sable_rlwe_context *context = sbl_packed_shape(&in->value)->context;
  const size_t count = sbl_packed_slot_count(context);
  const sbl_big least = output->interval.min;
  sbl_big modulus;
  sable_int128 *slots = NULL;
  SBL_TRY(find_modulus(&modulus, context));
  const sable_status status =
      decrypt_slots(client, &slots, count, in->value.vectors, SABLE_BFV_UINT128);
  sbl_big above_least = sbl_big_negate(sbl_big_add(in->surplus, least));
  for (size_t i = 0; status == SABLE_OK && i < count; i++)
    above_least = sbl_big_add(above_least, big_of_unsigned(slots[i]));
  total->exact = sbl_big_add(least, residue_of(above_least, modulus));
  sbl_wipe(&above_least, sizeof above_least);
  sbl_secret_free(slots);
  return status;
}

const sbl_packed_scheme sbl_bfv_tables = {
    .defaults = {.struct_size = sizeof(sable_table_needs),
                 .scheme = SABLE_SCHEME_BFV,
                 .depth = 3,
                 .plain_bits = 96},
    .choose = choose,
    .describe = describe,
    .write_flags = write_flags,
    .falls_short = falls_short,
    .trial_cause = "this is deeper than the key allows, as its noise could spoil the result",
    .other_mend = "encrypt with a narrower --type, use fewer products or shorter numbers, or take "
                  "approximate answers from --scheme ckks",
    .widen = widen,
    .column = column,
    .encode = encode,
    .add_constant = add_constant,
    .multiply_constant = multiply_constant,
    .decrypt_rows = decrypt_rows,
    .decrypt_total = decrypt_total};
