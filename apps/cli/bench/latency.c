/* One call of sable_tfhe_blocks_lookup, waited for, with the key and the blocks already on the
 * device. The time includes the table's upload, the allocation of the result and the freeing of the
 * last one. */
#include <stdlib.h>

#include "bench.h"

enum { MOST_BLOCKS = 132, MOST_ENTRIES = 256 };

typedef struct lookup_call {
  sable_stream *stream;
  const cli_tfhe_keys *keys;
  size_t count;
  uint32_t values[MOST_BLOCKS];
  int32_t table[MOST_ENTRIES];
  sable_tfhe_blocks *in;
  sable_tfhe_blocks *out;
} lookup_call;

/* Each call adds 1 to the table, so that no earlier result can pass for the last. */
static sable_status queue_lookup(void *state) {
  lookup_call *call = state;
  const int32_t entry_count = 1 << call->keys->params.message_bits;
  for (int32_t i = 0; i < entry_count; i++)
    call->table[i] = (call->table[i] + 1) % entry_count;
  sable_tfhe_blocks_free(call->out);
  return sable_tfhe_blocks_lookup(call->stream, &call->out, call->keys->server, call->in,
                                  call->table, 1, NULL);
}

static int measure(bench_result *result, lookup_call *call) {
  const cli_tfhe_keys *keys = call->keys;
  const uint32_t largest = (1U << keys->params.message_bits) - 1;
  for (size_t i = 0; i <= largest; i++)
    call->table[i] = (int32_t)(random() & largest);
  for (size_t i = 0; i < call->count; i++)
    call->values[i] = (uint32_t)(random() & largest);
  CLI_TRY(cli_check(
      sable_tfhe_blocks_encrypt(call->stream, &call->in, keys->secret, call->values, call->count)));
  bench_describe(result, "; keyswitch and bootstrap, one random table from the host");
  CLI_TRY(bench_latency(result,
                        (bench_call){call->stream, queue_lookup, call, .item_count = call->count}));

  uint32_t results[MOST_BLOCKS];
  CLI_TRY(cli_check(
      sable_tfhe_blocks_decrypt(call->stream, results, call->count, keys->secret, call->out)));
  result->checked = true;
  for (size_t i = 0; i < call->count; i++)
    result->checked &= results[i] == (uint32_t)call->table[call->values[i]];
  return CLI_DONE;
}

static int measure_lookup(sable_stream *stream, bench_result *result, cli_tfhe_keys *keys,
                          size_t count) {
  CLI_TRY(cli_tfhe_keys_ensure(keys));
  CLI_TRY(bench_describe_tfhe(result, keys->server));
  lookup_call call = {.stream = stream, .keys = keys, .count = count};
  const int status = measure(result, &call);
  sable_tfhe_blocks_free(call.out);
  sable_tfhe_blocks_free(call.in);
  return status;
}

int bench_tfhe_bootstrap_latency_1(bench_session *session, bench_result *result) {
  return measure_lookup(session->stream, result, &session->tfhe, 1);
}

int bench_tfhe_bootstrap_latency_32(bench_session *session, bench_result *result) {
  return measure_lookup(session->stream, result, &session->tfhe, 32);
}

int bench_tfhe_bootstrap_latency_132(bench_session *session, bench_result *result) {
  return measure_lookup(session->stream, result, &session->tfhe, MOST_BLOCKS);
}

int bench_tfhe_bootstrap6_latency(bench_session *session, bench_result *result) {
  cli_tfhe_keys keys = {.set_name = "6bit"};
  const int status = measure_lookup(session->stream, result, &keys, 1);
  cli_tfhe_keys_free(&keys);
  return status;
}
