/* Block ciphers on random data, from one buffer to another. */
#include <stdlib.h>
#include <string.h>

#include <openssl/rand.h>

#include "bench.h"

static const double ROW_SECONDS = 0.5;

enum { GPU_SIZE = 1 << 30, CPU_AES_SIZE = 16 << 20, CPU_SIZE = 1 << 20 };

typedef struct cipher_run {
  sable_stream *stream;
  sable_cipher *cipher;
  bench_cipher_record record;
  sable_buffer in;
  sable_buffer out;
  sable_buffer on_device[2];
  void *pinned[2];
} cipher_run;

/* Libcrypto's AES is far faster than its other ciphers. */
static bool is_aes(const char *cipher_name) {
  return strncmp(cipher_name, "aes", 3) == 0;
}

void bench_cipher_data_free(bench_cipher_data *data) {
  free(data->random);
  free(data->output);
  *data = (bench_cipher_data){0};
}

static int draw(uint8_t *bytes, size_t size) {
  return RAND_bytes_ex(NULL, bytes, size, 0) == 1 ? CLI_DONE : CLI_FAIL("cannot draw random bytes");
}

static int ensure_data(bench_cipher_data *data, size_t size) {
  if (data->size >= size)
    return CLI_DONE;
  bench_cipher_data_free(data);
  *data = (bench_cipher_data){malloc(size), malloc(size), size};
  return data->random && data->output ? draw(data->random, size) : CLI_FAIL("out of memory");
}

static int place_data(cipher_run *run, const bench_cipher_data *data) {
  const size_t size = run->record.workload->size;
  run->in = sable_host_buffer(data->random, size);
  run->out = sable_host_buffer(data->output, size);
  if (run->record.workload->memory == BENCH_PINNED) {
    for (size_t i = 0; i < 2; i++)
      CLI_TRY(
          cli_check(sable_pinned_alloc(sable_stream_device(run->stream), &run->pinned[i], size)));
    run->in = sable_host_buffer(memcpy(run->pinned[0], data->random, size), size);
    run->out = sable_host_buffer(run->pinned[1], size);
  } else if (run->record.workload->memory == BENCH_ON_DEVICE) {
    for (size_t i = 0; i < 2; i++)
      CLI_TRY(cli_check(sable_buffer_alloc(run->stream, &run->on_device[i], size)));
    run->in = run->on_device[0];
    run->out = run->on_device[1];
    CLI_TRY(cli_check(sable_buffer_write(run->stream, run->in, data->random, size)));
  }
  return CLI_DONE;
}

static int create_cipher(cipher_run *run) {
  bench_cipher_record *record = &run->record;
  CLI_TRY(cli_check(sable_cipher_find(&record->info, record->workload->name)));
  const bool xts = record->info->mode == SABLE_MODE_XTS;
  CLI_TRY(draw(record->key, sizeof record->key));
  if (!xts)
    CLI_TRY(draw(record->iv, sizeof record->iv));
  const sable_cipher_options options = {.struct_size = sizeof options,
                                        .aes_variant = record->workload->variant,
                                        .no_padding = true,
                                        .sector_size = xts ? record->workload->part_size : 0};
  return cli_check(sable_cipher_create(&run->cipher, record->info->name, record->key,
                                       record->info->key_size, &options));
}

static sable_status queue_cipher(void *state) {
  cipher_run *run = state;
  bench_cipher_record *record = &run->record;
  const bench_cipher *workload = record->workload;
  const sable_cipher_info *info = record->info;
  if (info->mode == SABLE_MODE_GCM)
    return sable_cipher_seal(run->stream, run->cipher, run->out, record->tag, sizeof record->tag,
                             run->in, record->iv, info->iv_size, NULL, 0);
  if (info->mode == SABLE_MODE_CBC && workload->part_size) {
    const size_t count = workload->size / workload->part_size;
    return sable_cipher_batch(
        run->stream, run->cipher, run->out, workload->decrypt ? SABLE_DECRYPT : SABLE_ENCRYPT,
        run->in, sable_buffer_slice(run->in, 0, count * info->block_size), NULL, count);
  }
  return (workload->decrypt ? sable_cipher_decrypt : sable_cipher_encrypt)(
      run->stream, run->cipher, run->out, NULL, run->in, info->iv_size ? record->iv : NULL,
      info->iv_size);
}

static void describe(bench_result *result, const cipher_run *run) {
  static const char *const memories[] = {"device", "pinned host", "ordinary host"};
  static const char *const variants[] = {"tables", "four threads", "bitsliced"};
  const bench_cipher *workload = run->record.workload;
  bench_describe(result, "%s %s on %s", run->record.info->name,
                 workload->decrypt ? "decryption" : "encryption",
                 sable_device_name(result->device));
  if (is_aes(workload->name))
    bench_describe(result, " (%s)",
                   bench_on_cpu(run->stream) ? "libcrypto's code, whatever the variant"
                                             : variants[workload->variant]);
  bench_describe(result, ", %zu random bytes", workload->size);
  if (workload->part_size)
    bench_describe(result, " in %s of %zu",
                   run->record.info->mode == SABLE_MODE_XTS ? "sectors" : "messages",
                   workload->part_size);
  bench_describe(result, ", from and to %s memory", memories[workload->memory]);
}

/* The first call expands the key and may build a kernel, so it says nothing of the others. */
static int prepare(cipher_run *run, bench_cipher_data *data) {
  CLI_TRY(ensure_data(data, run->record.workload->size));
  CLI_TRY(create_cipher(run));
  CLI_TRY(place_data(run, data));
  return cli_check(queue_cipher(run));
}

static int check(bench_result *result, cipher_run *run, const bench_cipher_data *data) {
  run->record.in = data->random;
  run->record.out = run->out.address;
  if (run->record.workload->memory == BENCH_ON_DEVICE) {
    run->record.out = data->output;
    CLI_TRY(cli_check(sable_buffer_read(run->stream, data->output, run->out.size, run->out)));
    CLI_TRY(cli_check(sable_stream_wait(run->stream)));
  }
  return bench_cipher_check(result, &run->record);
}

int bench_cipher_measure(bench_session *session, bench_result *result, sable_stream *stream,
                         const bench_cipher *cipher, int (*measure)(bench_result *, bench_call),
                         double seconds) {
  cipher_run run = {.stream = stream, .record.workload = cipher};
  result->device = sable_stream_device(stream);
  int status = prepare(&run, &session->cipher_data);
  if (status == CLI_DONE) {
    describe(result, &run);
    status = measure(result, (bench_call){.stream = stream,
                                          .queue = queue_cipher,
                                          .state = &run,
                                          .item_count = cipher->size,
                                          .output = run.out,
                                          .host_output = cipher->memory != BENCH_ON_DEVICE,
                                          .seconds = seconds});
  }
  if (status == CLI_DONE)
    status = check(result, &run, &session->cipher_data);
  sable_cipher_free(run.cipher);
  for (size_t i = 0; i < 2; i++) {
    sable_buffer_free(stream, &run.on_device[i]);
    sable_pinned_free(result->device, run.pinned[i]);
  }
  return status;
}

sable_device *bench_opencl_device(const bench_session *session) {
  sable_device *device = sable_stream_device(session->stream);
  if (sable_device_kind_of(device) == SABLE_DEVICE_OPENCL)
    return device;
  (void)sable_device_find(&device, "opencl");
  return sable_device_is_gpu(device) ? device : NULL;
}

int bench_cipher_row(bench_session *session, bench_result *result, const bench_cipher *cipher) {
  sable_device *device = cipher->opencl ? bench_opencl_device(session) : result->device;
  bench_cipher sized = *cipher;
  if (!sable_device_is_gpu(device))
    sized.size = is_aes(cipher->name) ? CPU_AES_SIZE : CPU_SIZE;
  else if (!sized.size)
    sized.size = GPU_SIZE;
  sable_stream *stream = NULL;
  CLI_TRY(cli_check(sable_stream_create(device, &stream)));
  const int status =
      bench_cipher_measure(session, result, stream, &sized, bench_throughput, ROW_SECONDS);
  sable_stream_free(stream);
  result->value /= 1e9;
  return status;
}
