/* CKKS at the top level of secure parameters, on random complex values in all slots. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "vectors.h"

/* The room for results decides the modulus of level 0, and with it the phase of a traded chain.
 * These put the top level where least of the keys' modulus goes unused. */
static const sable_ckks_needs SET_14 = {
    .polynomial_size = 1 << 14, .scale_bits = 40, .depth = 5, .result_magnitude = 0x1p18};
static const sable_ckks_needs SET_15 = {
    .polynomial_size = 1 << 15, .scale_bits = 40, .depth = 15, .result_magnitude = 350};
static const sable_ckks_needs SET_16_SCALE_40 = {
    .polynomial_size = 1 << 16, .scale_bits = 40, .depth = 33, .result_magnitude = 0x1p28};

/* 46 + 12 limbs, of which a rescale drops two, as at the top of a chain for bootstrapping. */
static const sable_ckks_needs SET_16 = {.polynomial_size = 1 << 16,
                                        .scale_bits = 60,
                                        .depth = 21,
                                        .result_magnitude = 0x1p57,
                                        .digit_size = 12};

static const sable_ckks_encoding COMPLEX_SLOTS = {sizeof COMPLEX_SLOTS,
                                                  .packing = SABLE_CKKS_COMPLEX};

enum { FEWEST_RIGHT_BITS = 19 };

typedef enum operand_side { LEFT, RIGHT } operand_side;

typedef struct ckks_bench {
  bench_vectors vectors;
  sable_rlwe_params params;
  size_t slot_count;
  size_t count; /* of values in each array */
  double complex *left;
  double complex *right;
  double complex *results;
  sable_plaintexts *plain;
  sable_plaintexts *warm_up;
} ckks_bench;

typedef struct ckks_row {
  const sable_ckks_needs *set;
  int (*measure)(bench_result *result, ckks_bench *bench);
  bench_operation operation;
} ckks_row;

static double random_part(void) {
  return 1.4 * ((double)random() / RAND_MAX - 0.5);
}

/* `room` holds three times the count. */
static void make_values(ckks_bench *bench, double complex *room) {
  bench->left = room;
  bench->right = room + bench->count;
  bench->results = room + 2 * bench->count;
  for (size_t i = 0; i < 2 * bench->count; i++)
    room[i] = __builtin_complex(random_part(), random_part());
}

static sable_status encode(ckks_bench *bench, sable_plaintexts **out, operand_side side) {
  const double complex *values = side == LEFT ? bench->left : bench->right;
  sable_plaintexts_free(*out);
  return sable_ckks_encode(bench->vectors.stream, out,
                           sable_secret_key_context(bench->vectors.secret), (const double *)values,
                           bench->count, &COMPLEX_SLOTS);
}

static sable_status queue_encoding(void *state) {
  ckks_bench *bench = state;
  return encode(bench, bench->warm_up ? &bench->plain : &bench->warm_up, LEFT);
}

static sable_status decode(void *state) {
  ckks_bench *bench = state;
  return sable_ckks_decode(bench->vectors.stream, (double *)bench->results, bench->count,
                           bench->plain, &COMPLEX_SLOTS);
}

static int encrypt_values(ckks_bench *bench, sable_vectors **out, operand_side side) {
  CLI_TRY(cli_check(encode(bench, &bench->plain, side)));
  return cli_check(
      sable_vectors_encrypt(bench->vectors.stream, out, bench->vectors.secret, bench->plain));
}

static int decrypt_vectors(ckks_bench *bench, const sable_vectors *in) {
  sable_plaintexts_free(bench->plain);
  return cli_check(
      sable_vectors_decrypt(bench->vectors.stream, &bench->plain, bench->vectors.secret, in));
}

/* Every result must be that in `left`, to within the tracked bound and a fixed precision. */
static int check_results(bench_result *result, const ckks_bench *bench) {
  sable_ckks_bounds bounds = {.struct_size = sizeof bounds};
  CLI_TRY(cli_check(sable_ckks_plaintexts_bounds(&bounds, bench->plain)));
  const double allowed = fmin(bounds.noise + bounds.rounding, ldexp(1, -FEWEST_RIGHT_BITS));
  double worst = 0;
  result->checked = true;
  for (size_t i = 0; i < bench->count; i++) {
    const double error = cabs(bench->results[i] - bench->left[i]);
    result->checked &= error <= allowed;
    worst = fmax(worst, error);
  }
  bench_describe(result, "; %.1f bits in the worst slot", -log2(worst));
  return CLI_DONE;
}

/* Leaves the right answers in `left`. */
static void compute_in_the_clear(ckks_bench *bench) {
  for (size_t first = 0; first < bench->count; first += bench->slot_count) {
    double complex *left = bench->left + first;
    const double complex wrapped = left[0];
    for (size_t slot = 0; slot < bench->slot_count; slot++)
      if (bench->vectors.operation == BENCH_MULTIPLY)
        left[slot] *= bench->right[first + slot];
      else
        left[slot] = slot + 1 < bench->slot_count ? left[slot + 1] : wrapped;
  }
}

static int measure_operation(bench_result *result, ckks_bench *bench,
                             int (*measure)(bench_result *, bench_vectors *)) {
  const bool multiplies = bench->vectors.operation == BENCH_MULTIPLY;
  CLI_TRY(bench_vectors_make_keys(&bench->vectors, &bench->params));
  CLI_TRY(encrypt_values(bench, &bench->vectors.left, LEFT));
  if (multiplies)
    CLI_TRY(encrypt_values(bench, &bench->vectors.right, RIGHT));
  bench_describe(result, "; %s",
                 multiplies ? "multiply, relinearize and rescale" : "rotate by one slot");
  CLI_TRY(measure(result, &bench->vectors));
  CLI_TRY(decrypt_vectors(bench, bench->vectors.out));
  CLI_TRY(cli_check(decode(bench)));
  compute_in_the_clear(bench);
  return check_results(result, bench);
}

static int latency(bench_result *result, ckks_bench *bench) {
  return measure_operation(result, bench, bench_vectors_latency);
}

static int throughput(bench_result *result, ckks_bench *bench) {
  return measure_operation(result, bench, bench_vectors_throughput);
}

static int encoding(bench_result *result, ckks_bench *bench) {
  CLI_TRY(cli_check(sable_rlwe_secret_key_generate(&bench->vectors.secret, &bench->params)));
  bench_describe(result, "; from ordinary host memory to every limb, in NTT form");
  CLI_TRY(bench_microseconds(
      result, (bench_call){bench->vectors.stream, queue_encoding, bench, .item_count = 1}));
  CLI_TRY(cli_check(decode(bench)));
  return check_results(result, bench);
}

static int decoding(bench_result *result, ckks_bench *bench) {
  CLI_TRY(cli_check(sable_rlwe_secret_key_generate(&bench->vectors.secret, &bench->params)));
  CLI_TRY(encrypt_values(bench, &bench->vectors.left, LEFT));
  CLI_TRY(decrypt_vectors(bench, bench->vectors.left));
  bench_describe(result, "; a decryption to ordinary host memory, from the limbs that its tracked "
                         "magnitude needs");
  const sable_buffer output = {NULL, bench->results, bench->count * sizeof *bench->results};
  CLI_TRY(bench_microseconds(
      result, (bench_call){bench->vectors.stream, decode, bench, 1, output, .host_output = true}));
  return check_results(result, bench);
}

static int run_row(bench_session *session, bench_result *result, ckks_row row) {
  sable_ckks_needs needs = *row.set;
  needs.struct_size = sizeof needs;
  ckks_bench bench = {.vectors = {session->stream, row.operation},
                      .params = {.struct_size = sizeof bench.params},
                      .slot_count = needs.polynomial_size / 2};
  sable_ckks_settings settings = {.struct_size = sizeof settings};
  CLI_TRY(cli_check(sable_ckks_params_choose(&bench.params, &needs)));
  CLI_TRY(cli_check(sable_ckks_settings_of(&settings, &bench.params)));
  const uint32_t top_level = bench.params.level_count - 1;
  bench_describe_rlwe(result, &bench.params);
  bench_describe(result, ", level %u, scale 2^%.2f, %zu complex slots", top_level,
                 log2(settings.scales[top_level]), bench.slot_count);
  bench.count = bench.slot_count;
  if (row.measure == throughput)
    bench.count *= bench_vectors_batch(session->stream, &bench.params);
  double complex *room = calloc(3 * bench.count, sizeof *room);
  if (!room)
    return CLI_FAIL("out of memory");
  make_values(&bench, room);
  const int status = row.measure(result, &bench);
  sable_plaintexts_free(bench.warm_up);
  sable_plaintexts_free(bench.plain);
  free(room);
  bench_vectors_free(&bench.vectors);
  return status;
}

#define ROW(name, ...)                                                                             \
  int bench_##name(bench_session *session, bench_result *result) {                                 \
    return run_row(session, result, (ckks_row){__VA_ARGS__});                                      \
  }

ROW(ckks14_multiply, &SET_14, latency, BENCH_MULTIPLY)
ROW(ckks14_multiply_throughput, &SET_14, throughput, BENCH_MULTIPLY)
ROW(ckks15_multiply, &SET_15, latency, BENCH_MULTIPLY)
ROW(ckks15_multiply_throughput, &SET_15, throughput, BENCH_MULTIPLY)
ROW(ckks16_multiply, &SET_16, latency, BENCH_MULTIPLY)
ROW(ckks16_multiply_throughput, &SET_16, throughput, BENCH_MULTIPLY)
ROW(ckks16_multiply_scale40, &SET_16_SCALE_40, latency, BENCH_MULTIPLY)
ROW(ckks16_rotate, &SET_16, latency, BENCH_ROTATE)
ROW(ckks16_rotate_throughput, &SET_16, throughput, BENCH_ROTATE)
ROW(ckks16_encode, &SET_16, .measure = encoding)
ROW(ckks16_decode, &SET_16, .measure = decoding)
