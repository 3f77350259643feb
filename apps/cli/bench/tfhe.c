/* The keyswitch and the bootstrap, with keys, inputs and tables already on the device. */
#include <stdlib.h>

#include "bench.h"

typedef struct lookup_batch {
  sable_stream *stream;
  const cli_tfhe_keys *keys;
  const sable_keyswitch_key *keyswitch_key;
  const sable_bootstrap_key *bootstrap_key;
  size_t count;
  uint32_t *values;
  uint32_t *looked_up;
  sable_tfhe_blocks *inputs;
  sable_buffer tables;
  sable_buffer switched;
  sable_buffer outputs;
} lookup_batch;

static uint32_t random_message(const lookup_batch *batch) {
  return (uint32_t)random() % (1U << batch->keys->params.message_bits);
}

static int prepare_inputs(lookup_batch *batch) {
  CLI_TRY(cli_check(sable_tfhe_server_key_raw(batch->stream, &batch->keyswitch_key,
                                              &batch->bootstrap_key, batch->keys->server)));
  batch->values = calloc(batch->count, sizeof *batch->values);
  if (!batch->values)
    return CLI_FAIL("out of memory");
  for (size_t i = 0; i < batch->count; i++)
    batch->values[i] = random_message(batch);
  sable_tfhe_blocks *inputs = NULL;
  CLI_TRY(cli_check(sable_tfhe_blocks_encrypt(batch->stream, &inputs, batch->keys->secret,
                                              batch->values, batch->count)));
  batch->inputs = inputs;
  return cli_tfhe_alloc(batch->stream, &batch->switched, batch->keys, CLI_SMALL_KEY, batch->count);
}

/* `entries` and `polynomials` have room for one table for each input. */
static int upload_random_tables(lookup_batch *batch, int32_t *entries, void *polynomials) {
  const sable_tfhe_params *params = &batch->keys->params;
  for (size_t i = 0; i < batch->count << params->message_bits; i++)
    entries[i] = (int32_t)random_message(batch);
  for (size_t i = 0; i < batch->count; i++)
    batch->looked_up[i] = (uint32_t)entries[(i << params->message_bits) + batch->values[i]];
  const size_t size = batch->tables.size;
  CLI_TRY(cli_check(sable_tfhe_tables_encode(polynomials, size, params, entries, batch->count)));
  return cli_check(sable_buffer_write(batch->stream, batch->tables, polynomials, size));
}

static int prepare_tables(lookup_batch *batch) {
  const sable_tfhe_params *params = &batch->keys->params;
  const size_t size = batch->count * params->polynomial_size * params->word_bits / 8;
  CLI_TRY(cli_check(sable_buffer_alloc(batch->stream, &batch->tables, size)));
  batch->looked_up = calloc(batch->count, sizeof *batch->looked_up);
  int32_t *entries = calloc(batch->count << params->message_bits, sizeof *entries);
  void *polynomials = malloc(size);
  const int status = batch->looked_up && entries && polynomials
                         ? upload_random_tables(batch, entries, polynomials)
                         : CLI_FAIL("out of memory");
  free(polynomials);
  free(entries);
  return status;
}

static sable_status queue_keyswitch(void *state) {
  const lookup_batch *batch = state;
  return sable_torus_keyswitch(batch->stream, batch->switched,
                               sable_tfhe_blocks_buffer(batch->inputs), batch->keyswitch_key,
                               batch->count);
}

static sable_status queue_lookup(void *state) {
  const lookup_batch *batch = state;
  const sable_tfhe_params *params = &batch->keys->params;
  const sable_bootstrap_options options = {.struct_size = sizeof options,
                                           .input_bits = params->keyswitch_bits,
                                           .centred = params->centred};
  const sable_status status = queue_keyswitch(state);
  if (status != SABLE_OK)
    return status;
  return sable_torus_bootstrap(batch->stream, batch->outputs, batch->switched, batch->bootstrap_key,
                               batch->tables, batch->count, (sable_buffer){0}, &options,
                               batch->count);
}

typedef int measurement(bench_result *result, lookup_batch *batch);

static int measure_keyswitch(bench_result *result, lookup_batch *batch) {
  bench_describe(result, "; keyswitch alone");
  const bench_call call = {batch->stream, queue_keyswitch, batch, batch->count,
                           .output = batch->switched};
  CLI_TRY(bench_throughput(result, call));
  return cli_tfhe_verify(batch->stream, &result->checked, batch->keys, CLI_SMALL_KEY,
                         batch->switched, batch->values);
}

static int measure_lookup(bench_result *result, lookup_batch *batch) {
  CLI_TRY(prepare_tables(batch));
  CLI_TRY(cli_tfhe_alloc(batch->stream, &batch->outputs, batch->keys, CLI_LARGE_KEY, batch->count));
  bench_describe(result, "; keyswitch and bootstrap, a random table for each ciphertext");
  const bench_call call = {batch->stream, queue_lookup, batch, batch->count,
                           .output = batch->outputs};
  CLI_TRY(bench_throughput(result, call));
  return cli_tfhe_verify(batch->stream, &result->checked, batch->keys, CLI_LARGE_KEY,
                         batch->outputs, batch->looked_up);
}

static int measure_batch(sable_stream *stream, bench_result *result, cli_tfhe_keys *keys,
                         measurement *measure, size_t count) {
  CLI_TRY(cli_tfhe_keys_ensure(keys));
  CLI_TRY(bench_describe_tfhe(result, keys->server));
  lookup_batch batch = {.stream = stream, .keys = keys, .count = count};
  int status = prepare_inputs(&batch);
  if (status == CLI_DONE)
    status = measure(result, &batch);
  sable_buffer_free(stream, &batch.outputs);
  sable_buffer_free(stream, &batch.switched);
  sable_buffer_free(stream, &batch.tables);
  sable_tfhe_blocks_free(batch.inputs);
  free(batch.looked_up);
  free(batch.values);
  return status;
}

int bench_tfhe_bootstrap_throughput(bench_session *session, bench_result *result) {
  return measure_batch(session->stream, result, &session->tfhe, measure_lookup,
                       bench_full_batch(session->stream));
}

int bench_tfhe_classic_throughput(bench_session *session, bench_result *result) {
  cli_tfhe_keys keys = {.set_name = "4bit-classic"};
  const int status = measure_batch(session->stream, result, &keys, measure_lookup,
                                   bench_full_batch(session->stream));
  cli_tfhe_keys_free(&keys);
  return status;
}

int bench_tfhe_keyswitch_throughput(bench_session *session, bench_result *result) {
  return measure_batch(session->stream, result, &session->tfhe, measure_keyswitch,
                       bench_full_batch(session->stream));
}

int bench_tfhe_bootstrap_core(bench_session *session, bench_result *result) {
  if (!bench_on_cpu(session->stream))
    CLI_TRY(cli_check(sable_device_find(&result->device, "cpu")));
  sable_stream *stream = NULL;
  CLI_TRY(cli_check(sable_stream_create(result->device, &stream)));
  sable_stream_set_threads(stream, 1);
  const int status =
      measure_batch(stream, result, &session->tfhe, measure_lookup, BENCH_BATCH_PER_CORE);
  bench_describe(result, ", on one thread");
  sable_stream_free(stream);
  return status;
}
