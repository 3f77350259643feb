#include "table/tfhe/sealed.h"

#include "base/memory.h"
#include "tfhe/compression.h"
#include "tfhe/keys.h"
#include "tfhe/packed.h"
#include "tfhe/ring_pack.h"

/* Takes over `packed`, which was made with this status. */
static sable_status seal(sbl_sealed *sealed, sable_tfhe_packed *packed, sable_status status) {
  if (status == SABLE_OK)
    status = sbl_sealed_copy(sealed, packed->bytes, packed->size);
  sable_tfhe_packed_free(packed);
  return status;
}

/* The caller frees `*packed` even on failure. */
static sable_status parse(sable_tfhe_packed **packed, const sbl_sealed *sealed,
                          size_t block_count) {
  SBL_TRY(sable_tfhe_packed_from_bytes(packed, sealed->bytes, sealed->size));
  if ((*packed)->count != block_count)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "there are %zu blocks where %zu belong", (*packed)->count,
                    block_count);
  if ((*packed)->noise > 1)
    return SBL_FAIL(SABLE_ERROR_NOISE, "the blocks are noisier than those of a table may be");
  return SABLE_OK;
}

sable_status sbl_tfhe_encrypt_cells(sbl_client *client, sbl_sealed *sealed, sbl_number_type type,
                                    const uint64_t *cells, size_t count) {
  const sbl_type integer_type = sbl_integer_type_of(type);
  const size_t block_count = sbl_digit_count(integer_type) * count;
  uint32_t *messages = sbl_secret_alloc(block_count, sizeof *messages);
  if (!messages)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    (void)sbl_encode(messages + i, count, integer_type,
                     (sbl_clear){&cells[i], sizeof *cells, type.is_signed});
  sable_tfhe_packed *packed = NULL;
  const sable_status status = sbl_tfhe_packed_encrypt(&packed, client->key, messages, block_count);
  sbl_secret_free(messages);
  return seal(sealed, packed, status);
}

sable_status sbl_tfhe_decrypt_output(sbl_client *client, sbl_decrypted *values,
                                     const sbl_plan_output *output, const sbl_sealed *sealed,
                                     size_t first_slot, size_t count) {
  if (first_slot != 0)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "under TFHE rows begin in the first slot");
  const sbl_type type = sbl_integer_type_of(output->type);
  const size_t block_count = sbl_digit_count(type) * count;
  sable_tfhe_packed *packed = NULL;
  sable_status status = parse(&packed, sealed, block_count);
  uint32_t *messages = status == SABLE_OK ? sbl_secret_alloc(block_count, sizeof *messages) : NULL;
  if (status == SABLE_OK)
    status = messages ? sable_tfhe_packed_decrypt(messages, block_count,
                                                  (const sable_secret_key *)client->key, packed, 0)
                      : SABLE_ERROR_MEMORY;
  for (size_t i = 0; status == SABLE_OK && i < count; i++)
    status = sbl_decode(values[i].exact.words, sizeof(sbl_big), type, messages + i, count);
  sbl_secret_free(messages);
  sable_tfhe_packed_free(packed);
  return status;
}

sable_status sbl_tfhe_read_cells(sbl_sealed *cells, const sbl_tfhe_set *set, const sbl_span *span,
                                 size_t column, size_t part) {
  const sbl_type type = sbl_integer_type_of(sbl_span_part_type(span, column, part));
  return sbl_span_read(cells, span, column, part,
                       sbl_tfhe_packed_size_limit(set, sbl_digit_count(type) * span->group_rows));
}

sable_status sbl_tfhe_decrypt_cells(sbl_client *client, sbl_decrypted *values, const sbl_span *span,
                                    size_t column, size_t part) {
  const sbl_plan_output output = {.type = sbl_span_part_type(span, column, part)};
  const sbl_tfhe_secret_key *secret = NULL;
  sbl_sealed sealed = {0};
  SBL_TRY(sbl_tfhe_secret_key_open(&secret, (const sable_secret_key *)client->key));
  SBL_TRY(sbl_tfhe_read_cells(&sealed, &secret->set, span, column, part));
  const sable_status status =
      sbl_tfhe_decrypt_output(client, values, &output, &sealed, 0, span->group_rows);
  sbl_free(sealed.bytes);
  return status == SABLE_ERROR_FORMAT ? SBL_DAMAGED(span->file->reader, sable_last_error())
                                      : status;
}

static sable_status unpack(const sbl_engine *engine, const sbl_array *array,
                           const sable_tfhe_packed *packed, size_t count, size_t first) {
  const size_t digit_count = sbl_digit_count(array->type);
  if (array->lane_count == count && array->stride == count) /* a public key's arrive as one batch */
    return sbl_tfhe_unpack_into(engine->stream, array->blocks, engine->key, packed, 0,
                                digit_count * count);
  for (size_t digit = 0; digit < digit_count; digit++)
    SBL_TRY(sbl_tfhe_unpack_into(engine->stream, sbl_array_digit(engine, array, digit), engine->key,
                                 packed, digit * count + first, array->lane_count));
  return SABLE_OK;
}

sable_status sbl_tfhe_unseal(const sbl_engine *engine, const sbl_array *array,
                             const sbl_sealed *sealed, sbl_number_type type, size_t count,
                             size_t first) {
  sable_tfhe_packed *packed = NULL;
  sable_status status = parse(&packed, sealed, sbl_digit_count(sbl_integer_type_of(type)) * count);
  if (status == SABLE_OK)
    status = unpack(engine, array, packed, count, first);
  sable_tfhe_packed_free(packed);
  return status;
}

bool sbl_tfhe_compresses(const sbl_engine *engine) {
  return sbl_tfhe_has_part(engine->key, SBL_TFHE_COMPRESSION_PART);
}

sable_status sbl_tfhe_seal(const sbl_engine *engine, sbl_sealed *sealed, const sbl_array *array,
                           bool is_for_result) {
  sable_tfhe_packed *packed = NULL;
  const sable_status status =
      (is_for_result && sbl_tfhe_compresses(engine) ? sbl_tfhe_compress_from : sbl_tfhe_pack_from)(
          engine->stream, &packed, engine->key, array->blocks,
          sbl_digit_count(array->type) * array->lane_count, 1);
  return seal(sealed, packed, status);
}

/* NULL if results are not compressed. */
static const sbl_part_design *find_compression(const sbl_engine *engine, sbl_ring_layout *layout) {
  const sbl_part_design *design = NULL;
  const bool found =
      sbl_tfhe_compresses(engine) &&
      sbl_tfhe_part_design(&design, engine->key, SBL_TFHE_COMPRESSION_PART) == SABLE_OK &&
      sbl_tfhe_compression_layout(layout, engine->set, design, 1);
  return found ? design : NULL;
}

size_t sbl_tfhe_result_scratch(const sbl_engine *engine, size_t block_count) {
  sbl_ring_layout layout;
  const sbl_part_design *design = find_compression(engine, &layout);
  return design ? sbl_ring_pack_scratch(engine->stream, design, layout, true, block_count) : 0;
}

size_t sbl_tfhe_result_size(const sbl_engine *engine, size_t block_count) {
  sable_tfhe_packed packed = {
      .set = *engine->set, .form = SBL_TFHE_FORM_WHOLE, .count = block_count};
  if (find_compression(engine, &packed.layout))
    packed.form = SBL_TFHE_FORM_COMPRESSED;
  return sbl_tfhe_packed_stored_size(&packed);
}
