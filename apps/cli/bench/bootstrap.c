/* One bootstrap under the named set of CKKS, on complex values with both parts from -1 to 1. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "sable/bootstrap.h"
#include "vectors.h"

static const double AVERAGE_BITS = 21;
static const double WORST_BITS = 19;

static const sable_ckks_encoding SQUARE = {sizeof SQUARE, SABLE_CKKS_COMPLEX, .magnitude = M_SQRT2};

typedef struct bootstrap_bench {
  bench_vectors vectors; /* `right` is fresh, and `left` the same at the entry level */
  sable_ckks_evaluator *evaluator;
  sable_plaintexts *plain;
  size_t count;
  double complex *values;
  double complex *results;
} bootstrap_bench;

static size_t stored_size(const sable_server_key *key) {
  sable_key_part_info part = {.struct_size = sizeof part};
  size_t size = 0;
  for (size_t i = 0; sable_server_key_describe_part(&part, key, i) == SABLE_OK; i++)
    size += part.size;
  return size;
}

static int set_up(bench_result *result, bootstrap_bench *bench, const sable_rlwe_params *params) {
  bench_vectors *vectors = &bench->vectors;
  const sable_rlwe_key_options options = {sizeof options, .stream = vectors->stream};
  sable_ckks_evaluator_info info = {.struct_size = sizeof info};
  const double start = cli_now();
  CLI_TRY(cli_check(sable_rlwe_secret_key_generate(&vectors->secret, params)));
  CLI_TRY(
      cli_check(sable_ckks_bootstrap_key_generate(&vectors->server, vectors->secret, 0, &options)));
  const double keys_made = cli_now();
  CLI_TRY(cli_check(
      sable_ckks_evaluator_create(vectors->stream, &bench->evaluator, vectors->server, NULL)));
  CLI_TRY(cli_check(sable_ckks_evaluator_describe(&info, bench->evaluator)));
  bench_describe(result,
                 ", %u complex slots, %u levels left, failure 2^%.1f; keys of %.2f GB seeded in "
                 "%.2f s, matrices of %.2f GB in %.2f s",
                 info.slot_count, info.top_level - SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL,
                 info.log2_failure, (double)stored_size(vectors->server) / 1e9, keys_made - start,
                 (double)info.size / 1e9, cli_now() - keys_made);
  return CLI_DONE;
}

static double random_part(void) {
  return 2 * (double)random() / RAND_MAX - 1;
}

static int encrypt_values(bootstrap_bench *bench) {
  bench_vectors *vectors = &bench->vectors;
  for (size_t i = 0; i < bench->count; i++)
    bench->values[i] = __builtin_complex(random_part(), random_part());
  CLI_TRY(cli_check(sable_ckks_encode(vectors->stream, &bench->plain,
                                      sable_secret_key_context(vectors->secret),
                                      (const double *)bench->values, bench->count, &SQUARE)));
  CLI_TRY(cli_check(
      sable_vectors_encrypt(vectors->stream, &vectors->right, vectors->secret, bench->plain)));
  return cli_check(sable_vectors_drop_to_level(vectors->stream, &vectors->left, vectors->right,
                                               SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL));
}

static sable_status queue_bootstrap(void *state) {
  bootstrap_bench *bench = state;
  bench_vectors *vectors = &bench->vectors;
  sable_vectors **out = vectors->warm_up ? &vectors->out : &vectors->warm_up;
  sable_vectors_free(*out);
  return sable_ckks_evaluator_bootstrap(vectors->stream, out, bench->evaluator, vectors->left);
}

static int check_results(bench_result *result, bootstrap_bench *bench) {
  const bench_vectors *vectors = &bench->vectors;
  sable_plaintexts_free(bench->plain);
  CLI_TRY(cli_check(
      sable_vectors_decrypt(vectors->stream, &bench->plain, vectors->secret, vectors->out)));
  CLI_TRY(cli_check(sable_ckks_decode(vectors->stream, (double *)bench->results, bench->count,
                                      bench->plain, &SQUARE)));
  double sum = 0;
  double worst = 0;
  for (size_t i = 0; i < bench->count; i++) {
    const double error = cabs(bench->results[i] - bench->values[i]);
    sum += error;
    worst = fmax(worst, error);
  }
  const double average_bits = -log2(sum / (double)bench->count);
  result->checked = average_bits >= AVERAGE_BITS && -log2(worst) >= WORST_BITS;
  bench_describe(result, "; %.1f bits on average and %.1f in the worst slot", average_bits,
                 -log2(worst));
  return CLI_DONE;
}

static int measure(bench_result *result, bootstrap_bench *bench, const sable_rlwe_params *params) {
  bench_describe_rlwe(result, params);
  CLI_TRY(set_up(result, bench, params));
  CLI_TRY(encrypt_values(bench));
  CLI_TRY(bench_latency(
      result, (bench_call){bench->vectors.stream, queue_bootstrap, bench, .item_count = 1}));
  return check_results(result, bench);
}

int bench_ckks16_bootstrap(bench_session *session, bench_result *result) {
  sable_rlwe_params params = {.struct_size = sizeof params};
  CLI_TRY(cli_check(sable_ckks_bootstrap_params_choose(&params, NULL)));
  bootstrap_bench bench = {.vectors = {session->stream}, .count = params.polynomial_size / 2};
  bench.values = calloc(2 * bench.count, sizeof *bench.values);
  if (!bench.values)
    return CLI_FAIL("out of memory");
  bench.results = bench.values + bench.count;
  const int status = measure(result, &bench, &params);
  sable_ckks_evaluator_free(bench.evaluator);
  sable_plaintexts_free(bench.plain);
  bench_vectors_free(&bench.vectors);
  free(bench.values);
  return status;
}
