/* sable bench --sweep: the speed of one waited call, by cipher, device, memory and size. */
#include <stdio.h>

#include "bench.h"

static const double POINT_SECONDS = 0.002;

/* Once a call takes this long, its fixed cost no longer shows, and the series ends. */
static const double LONG_CALL_SECONDS = 0.015;

enum { SMALLEST = 256, LARGEST = 256 << 20, STEP = 4, SECTOR_SIZE = 4096 };

static const bench_cipher ciphers[] = {{.name = "aes-128-ctr"},
                                       {.name = "aes-256-ctr"},
                                       {.name = "aes-128-cbc", .decrypt = true},
                                       {.name = "aes-256-xts", .part_size = SECTOR_SIZE},
                                       {.name = "aes-256-gcm"},
                                       {.name = "camellia-128-ecb"},
                                       {.name = "camellia-256-ecb"},
                                       {.name = "bf-ecb"},
                                       {.name = "cast5-ecb"},
                                       {.name = "des-ecb"},
                                       {.name = "des-ede3-ecb"},
                                       {.name = "idea-ecb"}};

static int run_series(bench_session *session, sable_stream *stream, bench_cipher cipher) {
  double seconds = 0;
  for (cipher.size = SMALLEST; cipher.size <= LARGEST && seconds < LONG_CALL_SECONDS;
       cipher.size *= STEP) {
    bench_result result = {0};
    CLI_TRY(bench_cipher_measure(session, &result, stream, &cipher, bench_latency, POINT_SECONDS));
    seconds = result.value / 1000;
    result.value = (double)cipher.size / seconds / 1e9;
    bench_begin_json("cipher.sweep", "GB/s", &result);
    printf(", \"cipher\": \"%s\", \"direction\": \"%s\", \"device_name\": \"%s\", "
           "\"memory\": \"%s\", \"size\": %zu}\n",
           cipher.name, cipher.decrypt ? "decrypt" : "encrypt", sable_device_name(result.device),
           cipher.memory == BENCH_ON_DEVICE ? "device" : "host", cipher.size);
    (void)fflush(stdout);
    if (!result.checked)
      return CLI_FAIL("%s gave a wrong result on %s; run 'sable selftest' on that device",
                      cipher.name, sable_device_name(result.device));
  }
  return CLI_DONE;
}

static int run_ciphers(bench_session *session, sable_stream *stream) {
  for (size_t i = 0; i < sizeof ciphers / sizeof *ciphers; i++) {
    bench_cipher cipher = ciphers[i];
    if (!bench_on_cpu(stream))
      CLI_TRY(run_series(session, stream, cipher));
    cipher.memory = BENCH_ORDINARY;
    CLI_TRY(run_series(session, stream, cipher));
  }
  return CLI_DONE;
}

static int sweep_device(bench_session *session, sable_device *device) {
  sable_stream *stream = NULL;
  CLI_TRY(cli_check(sable_stream_create(device, &stream)));
  const int status = run_ciphers(session, stream);
  sable_stream_free(stream);
  return status;
}

int bench_sweep(bench_session *session) {
  sable_device *chosen = sable_stream_device(session->stream);
  sable_device *cpu = NULL;
  CLI_TRY(cli_check(sable_device_find(&cpu, "cpu")));
  CLI_TRY(sweep_device(session, cpu));
  if (sable_device_kind_of(chosen) == SABLE_DEVICE_CUDA)
    CLI_TRY(sweep_device(session, chosen));
  sable_device *opencl = bench_opencl_device(session);
  if (opencl)
    return sweep_device(session, opencl);
  cli_note("leaving out OpenCL, which lists no GPU; --device opencl takes its first device");
  return CLI_DONE;
}
