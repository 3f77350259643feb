/* The life of a public array, and its way from and to clear values. */
#include "integer/handle.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/keys.h"
#include "tfhe/packed.h"

sable_status sbl_type_of(sbl_type *type, sable_signedness signedness, uint32_t bits) {
  if (signedness != SABLE_UNSIGNED && signedness != SABLE_SIGNED)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%d is neither SABLE_UNSIGNED nor SABLE_SIGNED",
                    (int)signedness);
  *type = (sbl_type){bits, signedness == SABLE_SIGNED};
  return sbl_type_check(*type);
}

sable_status sbl_integers_clear_place(sable_integers **out) {
  if (!out)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the place for the result is NULL");
  *out = NULL;
  return SABLE_OK;
}

sable_status sbl_integers_create(sable_integers **integers, sbl_type type, size_t count) {
  *integers = sbl_alloc(1, sizeof **integers);
  if (!*integers)
    return SABLE_ERROR_MEMORY;
  **integers = (sable_integers){.type = type, .count = count};
  return SABLE_OK;
}

sable_status sbl_integers_create_result(const sbl_engine *engine, sable_integers **out,
                                        sbl_type type, size_t count) {
  SBL_TRY(sbl_type_check(type));
  SBL_TRY(sbl_integers_create(out, type, count));
  return sbl_tfhe_blocks_create(engine->stream, &(*out)->blocks, &engine->key->common.owner,
                                engine->set, sbl_size_multiply(count, sbl_digit_count(type)), 1);
}

sable_status sbl_integers_finish(sable_integers **integers, sable_status status) {
  if (status != SABLE_OK) {
    sable_integers_free(*integers);
    *integers = NULL;
  }
  return status;
}

void sable_integers_free(sable_integers *integers) {
  if (!integers)
    return;
  sable_tfhe_blocks_free(integers->blocks);
  sable_tfhe_packed_free(integers->seeded);
  sbl_free(integers);
}

sable_status sbl_integers_unpack(sable_stream *stream, sable_integers *integers,
                                 const sable_server_key *key, sable_tfhe_packed *packed) {
  const sable_status status =
      key ? sable_tfhe_blocks_unpack(stream, &integers->blocks, key, packed, 0, packed->count)
          : sbl_tfhe_unpack_range(stream, &integers->blocks, packed, 0, packed->count);
  if (packed->form == SBL_TFHE_FORM_SEEDED)
    integers->seeded = packed;
  else
    sable_tfhe_packed_free(packed);
  return status;
}

sable_status sbl_integers_check(const sable_stream *stream, const sable_integers *integers) {
  if (!stream || !integers)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s is NULL",
                    stream ? "an array of integers" : "the stream");
  if (!integers->blocks)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "this call needs encrypted integers, not a clear "
                                          "constant; make them with sable_integers_encrypt");
  const sable_device *device = integers->blocks->stream->device;
  if (device != stream->device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the integers are on %s and the stream is on %s; move them with "
                    "sable_integers_save and sable_integers_load",
                    device->name, stream->device->name);
  return SABLE_OK;
}

sable_status sbl_integers_check_operand(const sbl_engine *engine, const sable_integers *integers) {
  SBL_TRY(sbl_integers_check(engine->stream, integers));
  return sbl_owner_check(&integers->blocks->owner, &engine->key->common.owner,
                         "an array of integers");
}

sable_status sable_integers_describe(sable_integers_info *info, const sable_integers *integers) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(integers);
  sable_integers_info ours = {.struct_size = sizeof ours,
                              .count = integers->count,
                              .signedness =
                                  integers->type.is_signed ? SABLE_SIGNED : SABLE_UNSIGNED,
                              .bits = integers->type.bits};
  if (integers->blocks) {
    ours.fingerprint = integers->blocks->owner.fingerprint;
    ours.device = integers->blocks->stream->device;
  }
  return sbl_struct_write(info, &ours, sizeof ours);
}

static sable_status check_values(const void *values, size_t value_size, size_t count) {
  if (!values && count > 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the clear values are NULL");
  return sbl_clear_size_check(value_size);
}

sable_status sbl_encode_values(uint32_t *messages, sbl_type type, const void *values,
                               size_t value_size, size_t count) {
  SBL_TRY(check_values(values, value_size, count));
  for (size_t i = 0; i < count; i++) {
    const sbl_clear value = {(const uint8_t *)values + i * value_size, value_size, type.is_signed};
    if (!sbl_encode(messages + i, count, type, value))
      return SBL_FAIL(SABLE_ERROR_DATA,
                      "the value at index %zu does not fit in %u %s bits; choose more%s", i,
                      type.bits, type.is_signed ? "signed" : "unsigned",
                      type.is_signed ? "" : ", or SABLE_SIGNED if it is negative");
  }
  return SABLE_OK;
}

sable_status sbl_decode_values(void *values, size_t value_size, size_t count, sbl_type type,
                               const uint32_t *messages) {
  SBL_TRY(check_values(values, value_size, count));
  for (size_t i = 0; i < count; i++)
    SBL_TRY(sbl_decode((uint8_t *)values + i * value_size, value_size, type, messages + i, count));
  return SABLE_OK;
}

sable_status sable_integers_constant(sable_integers **out, sable_signedness signedness,
                                     uint32_t bits, const void *value, size_t value_size) {
  SBL_TRY(sbl_integers_clear_place(out));
  sbl_type type = {0};
  uint32_t messages[SBL_MAX_DIGITS];
  SBL_TRY(sbl_type_of(&type, signedness, bits));
  SBL_TRY(sbl_encode_values(messages, type, value, value_size, 1));
  SBL_TRY(sbl_integers_create(out, type, 1));
  return sbl_integers_finish(
      out, sbl_decode((*out)->constant, sizeof(*out)->constant, type, messages, 1));
}

sable_status sbl_integers_encrypt_packed(sable_tfhe_packed **packed, const sbl_key *key,
                                         sable_file_kind kind, sbl_type type, const void *values,
                                         size_t value_size, size_t count) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_encrypting_key_set(&set, key, kind));
  SBL_TRY(sbl_circuit_set_check(set));
  SBL_TRY(check_values(values, value_size, count));
  const size_t block_count = sbl_size_multiply(count, sbl_digit_count(type));
  uint32_t *messages = sbl_secret_alloc(block_count, sizeof *messages);
  if (!messages)
    return SABLE_ERROR_MEMORY;
  sable_status status = sbl_encode_values(messages, type, values, value_size, count);
  if (status == SABLE_OK)
    status = sbl_tfhe_packed_encrypt(packed, key, messages, block_count);
  sbl_secret_free(messages);
  return status;
}

sable_status sable_integers_encrypt(sable_stream *stream, sable_integers **out,
                                    const sable_secret_key *key, sable_signedness signedness,
                                    uint32_t bits, const void *values, size_t value_size,
                                    size_t count) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  sbl_type type = {0};
  SBL_TRY(sbl_type_of(&type, signedness, bits));
  SBL_TRY(sbl_integers_create(out, type, count));
  sable_tfhe_packed *packed = NULL;
  sable_status status = sbl_integers_encrypt_packed(
      &packed, (const sbl_key *)key, SABLE_FILE_SECRET_KEY, type, values, value_size, count);
  if (status == SABLE_OK)
    status = sbl_integers_unpack(stream, *out, NULL, packed);
  return sbl_integers_finish(out, status);
}

sable_status sable_integers_decrypt(sable_stream *stream, void *values, size_t value_size,
                                    size_t count, const sable_secret_key *key,
                                    const sable_integers *in) {
  SBL_TRY(sbl_integers_check(stream, in));
  SBL_TRY(check_values(values, value_size, count));
  if (count != in->count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there is room for %zu values, but the array has %zu",
                    count, in->count);
  uint32_t *messages = sbl_secret_alloc(in->blocks->count, sizeof *messages);
  if (!messages)
    return SABLE_ERROR_MEMORY;
  sable_status status =
      sable_tfhe_blocks_decrypt(stream, messages, in->blocks->count, key, in->blocks);
  if (status == SABLE_OK)
    status = sbl_decode_values(values, value_size, count, in->type, messages);
  sbl_secret_free(messages);
  return status;
}
