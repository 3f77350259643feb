/* A lookup is a keyswitch to the small key, and a bootstrap back to the large one. */
#include "tfhe/lookup.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/blocks.h"
#include "tfhe/keys.h"
#include "torus/torus.h"

size_t sbl_tfhe_lookup_width(const sable_stream *stream, const sbl_tfhe_set *set) {
  return stream->device->torus->bootstrap_width(stream, &set->bootstrap);
}

/* The tables and the switched ciphertexts of a chunk may each take a third of the budget, which
 * leaves the last third to the kernels. Whole multiples of the width keep the device full. */
static size_t chunk_limit(const sable_stream *stream, const sbl_tfhe_set *set, size_t item_size) {
  const size_t fitting = sbl_size_max(stream->budget / 3 / item_size, 1);
  const size_t width = sbl_tfhe_lookup_width(stream, set);
  return fitting < width ? fitting : fitting - fitting % width;
}

static sable_buffer items(sable_buffer buffer, size_t item_size, size_t first, size_t count) {
  return sable_buffer_slice(buffer, first * item_size, count * item_size);
}

static sable_status check_buffers(const sable_stream *stream, const sbl_tfhe_set *set,
                                  sable_buffer out, sable_buffer in, size_t table_count,
                                  sable_buffer table_indices, size_t count) {
  const size_t size = sbl_lwe_size(set->block, count);
  SBL_TRY(sbl_buffer_check(stream, out, size, 1, "the lookup's output"));
  SBL_TRY(sbl_buffer_check(stream, in, size, 1, "the lookup's input"));
  if (table_count == 1 && table_indices.size == 0)
    return SABLE_OK;
  return sbl_buffer_check(stream, table_indices, count * sizeof(uint32_t), 1, "the table indices");
}

sable_status sbl_tfhe_lookup(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sable_server_key *key, sable_buffer polynomials,
                             size_t table_count, sable_buffer table_indices, size_t count) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  if (count == 0)
    return SABLE_OK;
  SBL_TRY(check_buffers(stream, set, out, in, table_count, table_indices, count));
  const sable_keyswitch_key *keyswitch = NULL;
  const sable_bootstrap_key *bootstrap = NULL;
  SBL_TRY(sable_tfhe_server_key_raw(stream, &keyswitch, &bootstrap, key));
  const sable_bootstrap_options options = {.struct_size = sizeof options,
                                           .input_bits = set->params.keyswitch_bits,
                                           .centred = set->params.centred};
  const bool small = set->params.under_small_key;
  const size_t block_size = set->info.block_size;
  const size_t between_size = sbl_lwe_size(small ? set->keyswitch.input : set->keyswitch.output, 1);
  const size_t chunk = sbl_size_min(count, chunk_limit(stream, set, between_size));

  sable_buffer between;
  sable_status status = sable_buffer_alloc(stream, &between, chunk * between_size);
  for (size_t first = 0; first < count && status == SABLE_OK; first += chunk) {
    const size_t length = sbl_size_min(chunk, count - first);
    const sable_buffer from = items(in, block_size, first, length);
    const sable_buffer to = items(out, block_size, first, length);
    if (!small)
      status = sable_keyswitch(stream, between, from, keyswitch, length);
    if (status == SABLE_OK)
      status = sable_bootstrap(
          stream, small ? between : to, small ? from : between, bootstrap, polynomials, table_count,
          items(table_indices, sizeof(uint32_t), first, length), &options, length);
    if (status == SABLE_OK && small)
      status = sable_keyswitch(stream, to, between, keyswitch, length);
  }
  sable_buffer_free(stream, &between);
  return status;
}

/* A call of sable_tfhe_lookup. */
typedef struct request {
  sable_tfhe_blocks *out;
  const sable_server_key *key;
  const sable_tfhe_blocks *in;
  const int32_t *tables;
  size_t table_count;
  const uint32_t *table_indices;
} request;

static size_t table_of(const request *call, size_t block) {
  return call->table_indices ? call->table_indices[block] : block % call->table_count;
}

/* Looks up a range of blocks in tables that are on the host, and that fit the device. */
static sable_status look_up_range(sable_stream *stream, const request *call, size_t first,
                                  size_t count, const int32_t *tables, size_t table_count,
                                  const uint32_t *indices) {
  const sbl_tfhe_set *set = &call->in->set;
  sable_buffer polynomials;
  SBL_TRY(sbl_tfhe_tables_upload(stream, &polynomials, set, tables, table_count));
  sable_buffer uploaded = {0};
  sable_status status = sbl_buffer_upload(stream, &uploaded, indices, count * sizeof *indices);
  if (status == SABLE_OK)
    status = sbl_tfhe_lookup(stream, items(call->out->words, set->info.block_size, first, count),
                             items(call->in->words, set->info.block_size, first, count), call->key,
                             polynomials, table_count, uploaded, count);
  sable_buffer_free(stream, &uploaded);
  sable_buffer_free(stream, &polynomials);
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
  uint32_t *indices = sbl_alloc(call->in->count, sizeof *indices);
  if (!indices)
    return SABLE_ERROR_MEMORY;
  const size_t chunk =
      sbl_size_min(call->in->count, chunk_limit(stream, set, sbl_tfhe_polynomials_size(set, 1)));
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
  if (call->in->noise > set->params.max_norm)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the blocks have noise %.12g, and a lookup takes at most %u; use smaller "
                    "weights, or a lookup sooner",
                    call->in->noise, set->params.max_norm);
  if (call->table_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a lookup needs at least one table");
  for (size_t i = 0; call->table_indices && i < call->in->count; i++)
    if (call->table_indices[i] >= call->table_count)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "block %zu takes table %u, but there are %zu tables", i,
                      call->table_indices[i], call->table_count);
  return SABLE_OK;
}

sable_status sable_tfhe_lookup(sable_stream *stream, sable_tfhe_blocks **out,
                               const sable_server_key *key, const sable_tfhe_blocks *in,
                               const int32_t *tables, size_t table_count,
                               const uint32_t *table_indices) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(tables);
  SBL_TRY(sbl_tfhe_blocks_check(stream, in));
  request call = {NULL, key, in, tables, table_count, table_indices};
  SBL_TRY(check_request(&call));
  SBL_TRY(sbl_tfhe_blocks_create(stream, out, &in->owner, &in->set, in->count, 1));
  call.out = *out;
  return sbl_tfhe_blocks_finish(out, look_up(stream, &call));
}
