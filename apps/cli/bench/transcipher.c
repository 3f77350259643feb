/* AES-128-CTR from bytes on the host: to a table's file, and to integers on the device. */
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "folder.h"
#include "sable/transcipher.h"

enum { KEY_SIZE = 16, BLOCK_SIZE = 16, GPU_BLOCKS = 264, CPU_BLOCKS = 8 };

typedef struct transcipher_call {
  sable_stream *stream;
  const sable_secret_key *secret;
  size_t size;
  uint8_t aes_key[KEY_SIZE];
  uint8_t ciphertext[GPU_BLOCKS * BLOCK_SIZE];
  sable_schema *schema;
  sable_records records;
  sable_server_key *key;
  sable_wrapped_key *wrapped;
  sable_transcipher *transcipher;
  sable_integers *out;
  bench_folder folder;
  sable_table *table;
  sable_result *result;
  sable_answer *answer;
  uint8_t decrypted[GPU_BLOCKS * BLOCK_SIZE];
} transcipher_call;

static void fill_randomly(uint8_t *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    bytes[i] = (uint8_t)random();
}

/* Each call has a new IV, so that no earlier result can pass for the last. */
static sable_status queue_integers(void *state) {
  transcipher_call *call = state;
  fill_randomly(call->records.iv, sizeof call->records.iv);
  sable_integers_free(call->out);
  return sable_transcipher_integers(call->transcipher, &call->out, 1, &call->records,
                                    call->ciphertext, call->size);
}

static sable_status write_table(void *state) {
  transcipher_call *call = state;
  fill_randomly(call->records.iv, sizeof call->records.iv);
  return sable_transcipher_table(call->transcipher, call->folder.table, &call->records,
                                 call->ciphertext, call->size);
}

static int prepare(transcipher_call *call, bench_session *session, bench_result *result) {
  CLI_TRY(cli_tfhe_keys_ensure(&session->tfhe));
  call->stream = session->stream;
  call->secret = session->tfhe.secret;
  fill_randomly(call->aes_key, KEY_SIZE);
  fill_randomly(call->ciphertext, call->size);
  CLI_TRY(cli_check(sable_schema_create(&call->schema)));
  CLI_TRY(cli_check(sable_schema_add(call->schema, "byte", "u8")));
  call->records = (sable_records){.struct_size = sizeof call->records, .schema = call->schema};
  const sable_tfhe_key_options extras = {sizeof extras, .transcipher = true};
  CLI_TRY(cli_check(sable_tfhe_server_key_generate(&call->key, call->secret, &extras)));
  CLI_TRY(cli_check(sable_wrap_key(&call->wrapped, call->secret, call->aes_key, KEY_SIZE)));
  CLI_TRY(cli_check(
      sable_transcipher_create(call->stream, &call->transcipher, call->key, call->wrapped)));
  CLI_TRY(bench_describe_tfhe(result, call->key));
  bench_describe(result, "; %s, whose worst rotation has failure 2^%.1f; %zu bytes from the host",
                 sable_wrapped_key_cipher(call->wrapped),
                 sable_transcipher_log2_failure(call->transcipher), call->size);
  return CLI_DONE;
}

static int check(bench_result *result, const transcipher_call *call) {
  uint8_t expected[sizeof call->ciphertext];
  sable_cipher *cipher = NULL;
  CLI_TRY(cli_check(sable_cipher_create(&cipher, sable_wrapped_key_cipher(call->wrapped),
                                        call->aes_key, KEY_SIZE, NULL)));
  const sable_status status = sable_cipher_decrypt(
      call->stream, cipher, sable_host_buffer(expected, call->size), NULL,
      sable_host_buffer(call->ciphertext, call->size), call->records.iv, sizeof call->records.iv);
  sable_cipher_free(cipher);
  CLI_TRY(cli_check(status));
  CLI_TRY(cli_check(sable_stream_wait(call->stream)));
  result->checked = memcmp(call->decrypted, expected, call->size) == 0;
  return CLI_DONE;
}

static int query_table(transcipher_call *call) {
  const char *const paths[] = {call->folder.table};
  const sable_query_options options = {sizeof options, cli_progress, NULL, NULL};
  CLI_TRY(cli_check(sable_table_open(&call->table, paths, 1)));
  CLI_TRY(cli_check(sable_table_query(call->stream, &call->result, call->key, call->table,
                                      "SELECT byte FROM t", &options)));
  CLI_TRY(cli_check(sable_result_decrypt(&call->answer, call->secret, call->result, NULL)));
  for (size_t row = 0; row < call->size; row++) {
    const char *cell = sable_answer_cell(call->answer, row, 0);
    if (!cell)
      return CLI_FAIL("the transciphered table lacks row %zu", row);
    call->decrypted[row] = (uint8_t)strtoul(cell, NULL, 10);
  }
  return CLI_DONE;
}

/* A query reads only files, so packing and writing are timed too. */
static int measure_table(transcipher_call *call, bench_result *result) {
  bench_describe(result, " to a table's file, packed and written");
  call->records.progress = cli_progress;
  CLI_TRY(bench_throughput(result, (bench_call){call->stream, write_table, call,
                                                .item_count = call->size / BLOCK_SIZE}));
  result->value = 1000 / result->value;
  CLI_TRY(query_table(call));
  return check(result, call);
}

static int measure_table_in_folder(transcipher_call *call, bench_result *result) {
  CLI_TRY(bench_folder_make(&call->folder));
  const int status = measure_table(call, result);
  bench_folder_remove(&call->folder);
  return status;
}

static int measure_integers(transcipher_call *call, bench_result *result) {
  bench_describe(result, " to u8 integers on the device");
  CLI_TRY(bench_latency(result, (bench_call){call->stream, queue_integers, call, .item_count = 1}));
  CLI_TRY(cli_check(sable_integers_decrypt(call->stream, call->decrypted, 1, call->size,
                                           call->secret, call->out)));
  return check(result, call);
}

static int run_row(bench_session *session, bench_result *result, size_t block_count,
                   int (*measure)(transcipher_call *, bench_result *)) {
  transcipher_call call = {.size = block_count * BLOCK_SIZE};
  int status = prepare(&call, session, result);
  if (status == CLI_DONE)
    status = measure(&call, result);
  sable_answer_free(call.answer);
  sable_result_free(call.result);
  sable_table_free(call.table);
  sable_integers_free(call.out);
  sable_transcipher_free(call.transcipher);
  sable_wrapped_key_free(call.wrapped);
  sable_server_key_free(call.key);
  sable_schema_free(call.schema);
  return status;
}

int bench_transcipher_block(bench_session *session, bench_result *result) {
  return run_row(session, result, bench_on_cpu(session->stream) ? CPU_BLOCKS : GPU_BLOCKS,
                 measure_table_in_folder);
}

int bench_transcipher_latency(bench_session *session, bench_result *result) {
  return run_row(session, result, 1, measure_integers);
}
