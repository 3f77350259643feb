/* Lookups on arrays of blocks, in tables that are on the host. A call of one chunk makes a single
 * upload, which for one table is a single polynomial. */
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "tfhe/blocks.h"
#include "tfhe/keys.h"
#include "tfhe/lookup.h"

enum { MAX_OUTPUT_COUNT = 128 }; /* one bit of a value, and seven free ones */

typedef struct request {
  sable_tfhe_blocks **outs;
  size_t out_count;
  const sable_server_key *key;
  const sable_tfhe_blocks *in;
  const int32_t *tables;
  size_t table_count;
  const uint32_t *table_indices;
  sable_tfhe_lookup_options options;
} request;

static size_t table_of(const request *call, size_t block) {
  return call->table_indices ? call->table_indices[block] : block % call->table_count;
}

/* Looks up a range of blocks in tables that fit the device. One table needs no indices. */
static sable_status look_up_range(sable_stream *stream, const request *call, size_t first,
                                  size_t count, const int32_t *tables, size_t table_count,
                                  const uint32_t *indices) {
  const sbl_tfhe_set *set = &call->in->set;
  const size_t block_size = set->info.block_size;
  sable_buffer buffers[MAX_OUTPUT_COUNT];
  for (size_t i = 0; i < call->out_count; i++)
    buffers[i] = sbl_buffer_items(call->outs[i]->words, block_size, first, count);
  const sbl_tfhe_outputs outputs = {buffers, (uint32_t)call->out_count,
                                    set->params.polynomial_size >> call->options.free_bits};
  sbl_tfhe_rotation rotation;
  SBL_TRY(sbl_tfhe_rotation_init(stream, &rotation, call->key));
  SBL_TRY(sbl_tfhe_indexed_tables_upload(stream, &rotation.polynomials, set, tables, table_count,
                                         indices, indices ? count : 0));
  rotation.table_count = table_count;
  rotation.table_indices = sable_buffer_slice(
      rotation.polynomials, sbl_tfhe_polynomials_size(set, table_count), count * sizeof *indices);
  rotation.method = call->options.method;
  const sable_status status = sbl_tfhe_lookup_into(
      stream, &outputs, sbl_buffer_items(call->in->words, block_size, first, count), &rotation,
      count);
  sable_buffer_free(stream, &rotation.polynomials);
  return status;
}

static sable_status look_up_with_all_tables(sable_stream *stream, const request *call,
                                            uint32_t *indices) {
  for (size_t i = 0; i < call->in->count; i++)
    indices[i] = (uint32_t)table_of(call, i);
  return look_up_range(stream, call, 0, call->in->count, call->tables, call->table_count, indices);
}

/* With more tables than a chunk has blocks, each block takes along a copy of its own. */
static sable_status look_up_with_own_tables(sable_stream *stream, const request *call,
                                            uint32_t *indices, size_t chunk) {
  const size_t entry_count = (size_t)1 << call->in->set.params.message_bits;
  int32_t *own = sbl_alloc(chunk, entry_count * sizeof *own);
  if (!own)
    return SABLE_ERROR_MEMORY;
  sable_status status = SABLE_OK;
  for (size_t first = 0; first < call->in->count && status == SABLE_OK; first += chunk) {
    const size_t count = sbl_size_min(chunk, call->in->count - first);
    for (size_t i = 0; i < count; i++) {
      indices[i] = (uint32_t)i;
      memcpy(own + i * entry_count, call->tables + table_of(call, first + i) * entry_count,
             entry_count * sizeof *own);
    }
    status = look_up_range(stream, call, first, count, own, count, indices);
  }
  sbl_free(own);
  return status;
}

static sable_status look_up(sable_stream *stream, const request *call) {
  const sbl_tfhe_set *set = &call->in->set;
  if (call->in->count == 0)
    return SABLE_OK;
  if (call->table_count == 1)
    return look_up_range(stream, call, 0, call->in->count, call->tables, 1, NULL);
  uint32_t *indices = sbl_alloc(call->in->count, sizeof *indices);
  if (!indices)
    return SABLE_ERROR_MEMORY;
  const size_t chunk =
      sbl_tfhe_chunk_size(stream, set, sbl_tfhe_polynomials_size(set, 1), call->in->count);
  const sable_status status = call->table_count <= chunk
                                  ? look_up_with_all_tables(stream, call, indices)
                                  : look_up_with_own_tables(stream, call, indices, chunk);
  sbl_free(indices);
  return status;
}

static sable_status check_request(const request *call) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, call->key));
  SBL_TRY(sbl_owner_check(&call->in->owner, &call->key->common.owner, "the array of blocks"));
  SBL_TRY(sbl_tfhe_lookup_noise_check(call->in));
  if (!call->tables)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the tables are NULL");
  if (call->table_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a lookup needs at least one table");
  for (size_t i = 0; call->table_indices && i < call->in->count; i++)
    if (call->table_indices[i] >= call->table_count)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "block %zu takes table %u, but there are %zu tables", i,
                      call->table_indices[i], call->table_count);
  return SABLE_OK;
}

static sable_status check_options(const request *call) {
  const uint32_t message_bits = call->in->set.params.message_bits;
  const uint32_t free_bits = call->options.free_bits;
  if ((unsigned)call->options.method > SABLE_BOOTSTRAP_THROUGHPUT)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "method is %d; it must be a sable_bootstrap_method",
                    (int)call->options.method);
  if (free_bits >= message_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "free_bits is %u; it must be less than a block's %u bits",
                    free_bits, message_bits);
  if (call->out_count == 0 || call->out_count > 1U << free_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "there are %zu outputs; with %u free_bits there must be from 1 to %u",
                    call->out_count, free_bits, 1U << free_bits);
  return SABLE_OK;
}

static sable_status answer(sable_stream *stream, request *call,
                           const sable_tfhe_lookup_options *options) {
  const sable_tfhe_blocks *in = call->in;
  SBL_TRY(sbl_tfhe_blocks_check(stream, in));
  SBL_TRY(sbl_struct_read(&call->options, sizeof call->options, options));
  SBL_TRY(check_request(call));
  SBL_TRY(check_options(call));
  for (size_t i = 0; i < call->out_count; i++)
    SBL_TRY(sbl_tfhe_blocks_create(stream, &call->outs[i], &in->owner, &in->set, in->count, 1));
  return look_up(stream, call);
}

sable_status sable_tfhe_blocks_lookup_with(sable_stream *stream, sable_tfhe_blocks **outs,
                                           size_t out_count, const sable_server_key *key,
                                           const sable_tfhe_blocks *in, const int32_t *tables,
                                           size_t table_count, const uint32_t *table_indices,
                                           const sable_tfhe_lookup_options *options) {
  SBL_REQUIRE(outs);
  for (size_t i = 0; i < out_count; i++)
    outs[i] = NULL;
  request call = {outs, out_count, key, in, tables, table_count, table_indices, {0}};
  const sable_status status = answer(stream, &call, options);
  for (size_t i = 0; i < out_count; i++)
    (void)sbl_tfhe_blocks_finish(&outs[i], status);
  return status;
}

sable_status sable_tfhe_blocks_lookup(sable_stream *stream, sable_tfhe_blocks **out,
                                      const sable_server_key *key, const sable_tfhe_blocks *in,
                                      const int32_t *tables, size_t table_count,
                                      const uint32_t *table_indices) {
  SBL_REQUIRE(out);
  return sable_tfhe_blocks_lookup_with(stream, out, 1, key, in, tables, table_count, table_indices,
                                       NULL);
}
