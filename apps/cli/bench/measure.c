#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"

/* Long enough for a GPU to reach its power limit and settle its clock. */
static const double SUSTAINED_SECONDS = 3;

/* Short calls are queued for about this long between waits, so that the device never idles. */
static const double BURST_SECONDS = 0.1;

bool bench_on_cpu(const sable_stream *stream) {
  return sable_device_kind_of(sable_stream_device(stream)) == SABLE_DEVICE_CPU;
}

void bench_describe(bench_result *result, const char *format, ...) {
  const size_t length = strlen(result->workload);
  va_list values;
  va_start(values, format);
  (void)vsnprintf(result->workload + length, sizeof result->workload - length, format, values);
  va_end(values);
}

int bench_describe_tfhe(bench_result *result, const sable_server_key *key) {
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_tfhe_params_info info = {.struct_size = sizeof info};
  CLI_TRY(cli_check(sable_tfhe_server_key_params(&params, key)));
  CLI_TRY(cli_check(sable_tfhe_params_describe(&info, &params)));
  bench_describe(result,
                 "set %s (%u bits, n=%u, k=%u, N=%u, group %u, bootstrap %ux%u, keyswitch %ux%u on "
                 "%u bits, failure 2^%.1f)",
                 info.name, params.message_bits, params.lwe_dimension, params.glwe_dimension,
                 params.polynomial_size, params.group_size, params.bootstrap.base_log,
                 params.bootstrap.level_count, params.keyswitch.base_log,
                 params.keyswitch.level_count, params.keyswitch_bits, info.log2_failure);
  return CLI_DONE;
}

static int run_burst(const bench_call *call, size_t call_count) {
  for (size_t i = 0; i < call_count; i++)
    CLI_TRY(cli_check(call->queue(call->state)));
  return cli_check(sable_stream_wait(call->stream));
}

int bench_throughput(bench_result *result, bench_call call) {
  CLI_TRY(cli_check(sable_stream_wait(call.stream)));
  const double warming = cli_now();
  CLI_TRY(run_burst(&call, 1));
  const size_t burst = 1 + (size_t)(BURST_SECONDS / (cli_now() - warming));
  CLI_TRY(cli_check(sable_buffer_zero(call.stream, call.output)));
  CLI_TRY(cli_check(sable_stream_wait(call.stream)));

  const double start = cli_now();
  double seconds = 0;
  size_t call_count = 0;
  for (; seconds < SUSTAINED_SECONDS; call_count += burst) {
    CLI_TRY(run_burst(&call, burst));
    seconds = cli_now() - start;
  }
  result->value = (double)(call_count * call.item_count) / seconds;
  bench_describe(result, "; batch %zu, %zu calls in %.2f s", call.item_count, call_count, seconds);
  return CLI_DONE;
}
