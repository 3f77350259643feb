#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

/* Long enough for a GPU to reach its power limit and settle its clock. */
static const double SUSTAINED_SECONDS = 3;

/* Short calls are queued for about this long between waits, so that the device never idles. */
static const double BURST_SECONDS = 0.1;

/* A latency is the median of this many calls, or of those that fit this time but at least a few. */
enum { MOST_LATENCY_CALLS = 501, FEWEST_LATENCY_CALLS = 5 };
static const double LATENCY_SECONDS = 1;

bool bench_on_cpu(const sable_stream *stream) {
  return sable_device_kind_of(sable_stream_device(stream)) == SABLE_DEVICE_CPU;
}

size_t bench_full_batch(const sable_stream *stream) {
  if (!bench_on_cpu(stream))
    return BENCH_GPU_BATCH;
  cpu_set_t cores;
  const int core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return BENCH_BATCH_PER_CORE * (size_t)core_count;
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

static int clear_output(const bench_call *call) {
  if (call->host_output)
    memset(call->output.address, 0, call->output.size);
  else
    CLI_TRY(cli_check(sable_buffer_zero(call->stream, call->output)));
  return cli_check(sable_stream_wait(call->stream));
}

int bench_throughput(bench_result *result, bench_call call) {
  CLI_TRY(cli_check(sable_stream_wait(call.stream)));
  const double warming = cli_now();
  CLI_TRY(run_burst(&call, 1));
  const size_t burst = 1 + (size_t)(BURST_SECONDS / (cli_now() - warming));
  CLI_TRY(clear_output(&call));

  const double duration = call.seconds > 0 ? call.seconds : SUSTAINED_SECONDS;
  const double start = cli_now();
  double seconds = 0;
  size_t call_count = 0;
  for (; seconds < duration; call_count += burst) {
    CLI_TRY(run_burst(&call, burst));
    seconds = cli_now() - start;
  }
  result->value = (double)(call_count * call.item_count) / seconds;
  bench_describe(result, "; batch %zu, %zu calls in %.2f s", call.item_count, call_count, seconds);
  return CLI_DONE;
}

static int compare_times(const void *left, const void *right) {
  const double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

int bench_latency(bench_result *result, bench_call call) {
  CLI_TRY(run_burst(&call, 1));
  CLI_TRY(clear_output(&call));

  double seconds[MOST_LATENCY_CALLS];
  const double duration = call.seconds > 0 ? call.seconds : LATENCY_SECONDS;
  double total = 0;
  size_t count = 0;
  while (count < FEWEST_LATENCY_CALLS || (count < MOST_LATENCY_CALLS && total < duration)) {
    const double start = cli_now();
    CLI_TRY(run_burst(&call, 1));
    seconds[count] = cli_now() - start;
    total += seconds[count++];
  }
  qsort(seconds, count, sizeof *seconds, compare_times);
  result->value = 1000 * seconds[count / 2];
  bench_describe(result, "; batch %zu, median of %zu waited calls, from %.3f to %.3f ms",
                 call.item_count, count, 1000 * seconds[0], 1000 * seconds[count - 1]);
  return CLI_DONE;
}
