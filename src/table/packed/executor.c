/* The executors of BFV and CKKS, and the client's share of them. */
#include "rlwe/storage.h"
#include "table/packed/packed.h"

static sable_status group_rows(uint32_t *rows, const sbl_key *key) {
  *rows = sbl_packed_slot_count(sbl_rlwe_key_context(key));
  return SABLE_OK;
}

static sable_status open_stream(sbl_client *client) {
  sable_stream *stream = sbl_packed_stream(client);
  if (!stream)
    SBL_TRY(sable_stream_open(&stream, "cpu"));
  client->state = stream;
  return SABLE_OK;
}

static void free_stream(void *state) {
  sable_stream_free(state);
}

static sable_status encrypt_cells(sbl_client *client, sbl_sealed *sealed, sbl_number_type type,
                                  const uint64_t *cells, size_t count) {
  SBL_TRY(open_stream(client));
  sable_stream *stream = sbl_packed_stream(client);
  const sbl_packed_scheme *scheme = sbl_packed_scheme_of(client->key->owner.scheme);
  sable_plaintexts *plain = NULL;
  sable_vectors *vector = NULL;
  SBL_TRY(scheme->encode(stream, &plain, sbl_rlwe_key_context(client->key), type, cells, count));
  plain->array.secret = true;
  sable_status status = sbl_vectors_encrypt(stream, &vector, client->key, plain);
  if (status == SABLE_OK)
    status = sbl_vectors_to_bytes(stream, &sealed->bytes, &sealed->size, vector);
  sable_vectors_free(vector);
  sable_plaintexts_free(plain);
  return status;
}

static sable_status decrypt_output(sbl_client *client, sbl_decrypted *values,
                                   const sbl_plan_output *output, const sbl_sealed *sealed,
                                   size_t first_slot, size_t count) {
  const sbl_packed_scheme *scheme = sbl_packed_scheme_of(client->key->owner.scheme);
  const size_t slot_count = sbl_packed_slot_count(sbl_rlwe_key_context(client->key));
  if (first_slot > slot_count || count > slot_count - first_slot)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "the result is damaged: it has more rows than slots");
  SBL_TRY(open_stream(client));
  sbl_packed_output stored;
  sable_status status =
      sbl_packed_unseal(sbl_packed_stream(client), &stored, &client->key->owner, sealed);
  if (status == SABLE_OK)
    status = output->kind == SBL_OUTPUT_ROWS
                 ? scheme->decrypt_rows(client, values, output, &stored, first_slot, count)
                 : scheme->decrypt_total(client, values, output, &stored);
  sable_vectors_free(stored.value.vectors);
  return status;
}

/* They drop levels as a query's rows do, so that CKKS gives the same bound and the same digits. */
static sable_status decrypt_cells(sbl_client *client, sbl_decrypted *values, const sbl_span *span,
                                  size_t column, size_t part) {
  const sbl_packed_scheme *scheme = sbl_packed_scheme_of(client->key->owner.scheme);
  const sable_rlwe_context *context = sbl_rlwe_key_context(client->key);
  const sbl_plan_output output = {.type = sbl_span_part_type(span, column, part)};
  SBL_TRY(sbl_packed_check_groups(span->file, context));
  SBL_TRY(open_stream(client));
  sable_stream *stream = sbl_packed_stream(client);
  sbl_packed_value cells = scheme->column(output.type);
  sable_status status = sbl_packed_read_cells(stream, &cells.vectors, context, span, column);
  if (status == SABLE_OK)
    status = sbl_packed_shrink(stream, &cells.vectors);
  if (status == SABLE_OK)
    status = scheme->decrypt_rows(client, values, &output, &(sbl_packed_output){.value = cells}, 0,
                                  span->group_rows);
  sable_vectors_free(cells.vectors);
  return status;
}

#define PACKED_HOOKS                                                                               \
  .only_arithmetic = true, .packs_rows = true, .group_rows = group_rows, .encrypt = encrypt_cells, \
  .accept = sbl_packed_accept, .explain = sbl_packed_explain, .run = sbl_packed_run,               \
  .finish = sbl_packed_finish, .decrypt = decrypt_output, .decrypt_cells = decrypt_cells,          \
  .free_state = free_stream

const sbl_executor sbl_bfv_executor = {PACKED_HOOKS};
const sbl_executor sbl_ckks_executor = {PACKED_HOOKS, .has_functions = true,
                                        .is_approximate = true};
