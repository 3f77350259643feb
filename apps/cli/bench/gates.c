/* Bootstrapped gates, with the key and the operands already on the device. */
#include <stdlib.h>

#include "bench.h"

typedef struct gate_batch {
  sable_stream *stream;
  cli_tfhe_keys keys;
  size_t count;
  size_t call_count;
  bool *values; /* the left operands, the right ones, and the results */
  sable_tfhe_booleans *left;
  sable_tfhe_booleans *right;
  sable_tfhe_booleans *out;
} gate_batch;

/* Calls take the two gates in turn, so that the result before the last cannot pass for it. */
static sable_status queue_gate(void *state) {
  gate_batch *batch = state;
  const sable_gate gate = ++batch->call_count % 2 ? SABLE_GATE_NAND : SABLE_GATE_AND;
  sable_tfhe_booleans_free(batch->out);
  return sable_tfhe_booleans_gate(batch->stream, &batch->out, batch->keys.server, gate, batch->left,
                                  batch->right);
}

static int measure(bench_result *result, gate_batch *batch) {
  const size_t count = batch->count;
  batch->values = calloc(3 * count, sizeof *batch->values);
  if (!batch->values)
    return CLI_FAIL("out of memory");
  for (size_t i = 0; i < 2 * count; i++)
    batch->values[i] = random() % 2;
  const bool *left = batch->values;
  const bool *right = left + count;
  bool *results = batch->values + 2 * count;

  CLI_TRY(cli_tfhe_keys_ensure(&batch->keys));
  const sable_secret_key *secret = batch->keys.secret;
  CLI_TRY(cli_check(sable_server_key_prepare(batch->stream, batch->keys.server)));
  CLI_TRY(cli_check(sable_tfhe_booleans_encrypt(batch->stream, &batch->left, secret, left, count)));
  CLI_TRY(
      cli_check(sable_tfhe_booleans_encrypt(batch->stream, &batch->right, secret, right, count)));
  CLI_TRY(bench_describe_tfhe(result, batch->keys.server));
  bench_describe(result, "; nand and and in turn, on %u-bit words", batch->keys.params.word_bits);
  CLI_TRY(bench_throughput(result,
                           (bench_call){batch->stream, queue_gate, batch, .item_count = count}));

  CLI_TRY(
      cli_check(sable_tfhe_booleans_decrypt(batch->stream, results, count, secret, batch->out)));
  const bool negated = batch->call_count % 2;
  result->checked = true;
  for (size_t i = 0; i < count; i++)
    result->checked &= results[i] == ((left[i] && right[i]) != negated);
  return CLI_DONE;
}

int bench_tfhe_gate_throughput(bench_session *session, bench_result *result) {
  gate_batch batch = {.stream = session->stream,
                      .keys.set_name = "boolean",
                      .count = bench_full_batch(session->stream)};
  const int status = measure(result, &batch);
  sable_tfhe_booleans_free(batch.out);
  sable_tfhe_booleans_free(batch.right);
  sable_tfhe_booleans_free(batch.left);
  cli_tfhe_keys_free(&batch.keys);
  free(batch.values);
  return status;
}
