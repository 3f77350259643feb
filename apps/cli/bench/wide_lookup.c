/* One call of sable_lookup_blocks on one value, waited for, with the keys and the blocks already on
 * the device. The time includes all the work on the table, which starts on the host. */
#include <stdlib.h>

#include "bench.h"
#include "sable/lookup.h"

enum { BITS = 16, BLOCK_BITS = 4, BLOCK_COUNT = BITS / BLOCK_BITS };

typedef struct wide_call {
  sable_stream *stream;
  sable_server_key *key;
  uint16_t value;
  uint16_t entries[1 << BITS];
  sable_tfhe_blocks *in;
  sable_tfhe_blocks *out;
} wide_call;

static uint32_t block_of(uint16_t value, size_t index) {
  return (uint32_t)value >> (BLOCK_BITS * index) & ((1U << BLOCK_BITS) - 1);
}

/* Each call changes the entry, so that no earlier result can pass for the last. */
static sable_status queue_lookup(void *state) {
  wide_call *call = state;
  const sable_lookup_table table = {sizeof table, BITS, BITS, call->entries, sizeof *call->entries};
  call->entries[call->value]++;
  sable_tfhe_blocks_free(call->out);
  return sable_lookup_blocks(call->stream, &call->out, call->key, call->in, &table, BLOCK_BITS,
                             BLOCK_BITS);
}

static int describe(bench_result *result, const cli_tfhe_keys *keys) {
  sable_lookup_info info = {.struct_size = sizeof info};
  CLI_TRY(bench_describe_tfhe(result, keys->server));
  CLI_TRY(cli_check(sable_lookup_describe(&info, &keys->params)));
  bench_describe(
      result,
      "; circuit bootstrap %ux%u, packing %ux%u, selectors %ux%u; %d bits to %d in blocks "
      "of %d, one random table from the host",
      info.bootstrap.base_log, info.bootstrap.level_count, info.packing.base_log,
      info.packing.level_count, info.selector.base_log, info.selector.level_count, BITS, BITS,
      BLOCK_BITS);
  return CLI_DONE;
}

static int measure(bench_result *result, wide_call *call, const sable_secret_key *secret) {
  uint32_t blocks[BLOCK_COUNT];
  call->value = (uint16_t)random();
  for (size_t i = 0; i < (size_t)1 << BITS; i++)
    call->entries[i] = (uint16_t)random();
  for (size_t i = 0; i < BLOCK_COUNT; i++)
    blocks[i] = block_of(call->value, i);
  const sable_tfhe_key_options extras = {sizeof extras, .wide_lookups = true};
  CLI_TRY(cli_check(sable_tfhe_server_key_generate(&call->key, secret, &extras)));
  CLI_TRY(
      cli_check(sable_tfhe_blocks_encrypt(call->stream, &call->in, secret, blocks, BLOCK_COUNT)));
  CLI_TRY(bench_latency(result, (bench_call){call->stream, queue_lookup, call, .item_count = 1}));
  CLI_TRY(
      cli_check(sable_tfhe_blocks_decrypt(call->stream, blocks, BLOCK_COUNT, secret, call->out)));
  result->checked = true;
  for (size_t i = 0; i < BLOCK_COUNT; i++)
    result->checked &= blocks[i] == block_of(call->entries[call->value], i);
  return CLI_DONE;
}

int bench_tfhe_lookup16_latency(bench_session *session, bench_result *result) {
  CLI_TRY(cli_tfhe_keys_ensure(&session->tfhe));
  CLI_TRY(describe(result, &session->tfhe));
  wide_call call = {.stream = session->stream};
  const int status = measure(result, &call, session->tfhe.secret);
  sable_tfhe_blocks_free(call.out);
  sable_tfhe_blocks_free(call.in);
  sable_server_key_free(call.key);
  return status;
}
