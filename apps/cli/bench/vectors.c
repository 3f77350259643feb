#include "vectors.h"

#include "../primes.h"

/* The words of one operand of a GPU's batch, which is far more than its caches hold. */
enum { GPU_BATCH_BYTES = 256 << 20, CPU_BATCH = 2 };

/* A CPU keeps its clock, so it needs no long run. */
static const double CPU_SUSTAINED_SECONDS = 1;

int bench_vectors_make_keys(bench_vectors *vectors, const sable_rlwe_params *params) {
  const int64_t step = 1;
  const bool rotates = vectors->operation == BENCH_ROTATE;
  const sable_rlwe_key_options options = {.struct_size = sizeof options,
                                          .steps = &step,
                                          .step_count = rotates,
                                          .no_relinearization = rotates};
  CLI_TRY(cli_check(sable_rlwe_secret_key_generate(&vectors->secret, params)));
  return cli_check(sable_rlwe_server_key_generate(&vectors->server, vectors->secret, &options));
}

void bench_describe_rlwe(bench_result *result, const sable_rlwe_params *params) {
  const sable_rlwe_level top = params->levels[params->level_count - 1];
  const uint32_t last_prime = top.first_prime + top.prime_count - 1;
  bench_describe(
      result, "N=%u, %u-bit words, %u + %u limbs, %u digits, log2 Q %.1f, log2 QP %.1f (limit %u)",
      params->polynomial_size, params->word_bits, top.prime_count, params->special_count,
      last_prime / params->digit_size - top.first_prime / params->digit_size + 1,
      cli_prime_bits(params->primes + top.first_prime, top.prime_count),
      cli_prime_bits(params->primes, params->modulus_count + params->special_count),
      sable_rlwe_secure_bits(params->polynomial_size));
}

size_t bench_vectors_batch(const sable_stream *stream, const sable_rlwe_params *params) {
  if (bench_on_cpu(stream))
    return CPU_BATCH;
  const size_t limb_size = (size_t)params->polynomial_size * params->word_bits / 8;
  size_t count = 1;
  while (count * 2 * params->modulus_count * limb_size < GPU_BATCH_BYTES)
    count *= 2;
  return count;
}

static sable_status queue_operation(void *state) {
  bench_vectors *vectors = state;
  sable_vectors **out = vectors->warm_up ? &vectors->out : &vectors->warm_up;
  sable_vectors_free(*out);
  if (vectors->operation == BENCH_ROTATE)
    return sable_vectors_rotate(vectors->stream, out, vectors->server, vectors->left, 1);
  return sable_vectors_multiply(vectors->stream, out, vectors->server, vectors->left,
                                vectors->right);
}

static int prepare_call(bench_call *call, bench_vectors *vectors) {
  sable_vectors_info info = {.struct_size = sizeof info};
  CLI_TRY(cli_check(sable_vectors_describe(&info, vectors->left)));
  *call = (bench_call){vectors->stream, queue_operation, vectors, .item_count = info.count};
  return CLI_DONE;
}

int bench_microseconds(bench_result *result, bench_call call) {
  CLI_TRY(bench_latency(result, call));
  result->value *= 1000;
  return CLI_DONE;
}

int bench_vectors_latency(bench_result *result, bench_vectors *vectors) {
  bench_call call;
  CLI_TRY(prepare_call(&call, vectors));
  return bench_microseconds(result, call);
}

int bench_vectors_throughput(bench_result *result, bench_vectors *vectors) {
  bench_call call;
  CLI_TRY(prepare_call(&call, vectors));
  if (bench_on_cpu(vectors->stream))
    call.seconds = CPU_SUSTAINED_SECONDS;
  return bench_throughput(result, call);
}

void bench_vectors_free(bench_vectors *vectors) {
  sable_vectors_free(vectors->warm_up);
  sable_vectors_free(vectors->out);
  sable_vectors_free(vectors->right);
  sable_vectors_free(vectors->left);
  sable_server_key_free(vectors->server);
  sable_secret_key_free(vectors->secret);
}
