/* Holds each term of the noise model against measured noise, from both sides. Keys and noise come
 * from the system's generator, so the bounds leave five standard errors of room. */
#include <math.h>
#include <string.h>

#include "measure.h"

/* The table repeats a shuffle of the 256 multiples of 2^-8. A result's nearest multiple tells where
 * the modulus switch landed, and what is left over is the bootstrap's noise. */
enum { MARK_COUNT = 256, MARK_LOG = 56 };
static uint64_t mark_at[MARK_COUNT];
static uint64_t position_of[MARK_COUNT];

typedef struct variances {
  double fresh;
  double keyswitch;
  double modulus_switch;
  double bootstrap;
} variances;

static size_t sample_count(size_t on_cpu) {
#ifdef __SANITIZE_ADDRESS__
  on_cpu /= 6; /* the kernels are many times slower; the bounds widen to match */
#endif
  return test_on_cpu() ? on_cpu : 32768;
}

static int shuffle_marks(void **state) {
  (void)state;
  for (size_t i = 0; i < MARK_COUNT; i++) {
    const size_t other = test_random() % (i + 1);
    mark_at[i] = mark_at[other];
    mark_at[other] = i;
  }
  for (size_t i = 0; i < MARK_COUNT; i++)
    position_of[mark_at[i]] = i;
  return 0;
}

static sable_buffer upload_marks(const sable_tfhe_params *params) {
  const size_t word_size = params->word_bits / 8;
  char *words = test_calloc(params->polynomial_size, word_size);
  for (uint64_t i = 0; i < params->polynomial_size; i++) {
    const uint64_t word = mark_at[i % MARK_COUNT] << MARK_LOG >> (64 - params->word_bits);
    memcpy(words + i * word_size, &word, word_size);
  }
  sable_buffer table;
  assert_ok(sable_buffer_alloc(test_stream, &table, params->polynomial_size * word_size));
  assert_ok(sable_buffer_write(test_stream, table, words, table.size));
  test_free(words);
  return table;
}

/* Takes blocks of the middle value through a keyswitch and a bootstrap, and gives their phases
 * before, between and after. */
static void trace_phases(uint64_t *phases[3], const sable_tfhe_params *params, size_t count) {
  const key_pair pair = typical_keys(params);
  const sable_lwe_shape large = {params->word_bits,
                                 params->glwe_dimension * params->polynomial_size};
  const sable_lwe_shape small = {params->keyswitch_bits, params->lwe_dimension};
  const sable_bootstrap_options options = {
      .struct_size = sizeof options, .input_bits = small.word_bits, .centred = params->centred};
  uint32_t *values = test_calloc(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = 1U << (params->message_bits - 1);
  sable_tfhe_blocks *blocks = encrypted(pair.secret, values, count);
  const sable_buffer in = sable_tfhe_blocks_buffer(blocks);
  sable_buffer table = upload_marks(params);
  sable_buffer switched;
  sable_buffer out;
  assert_ok(sable_buffer_alloc(test_stream, &switched,
                               count * (small.dimension + 1) * (small.word_bits / 8)));
  assert_ok(sable_buffer_alloc(test_stream, &out, in.size));

  const sable_keyswitch_key *keyswitch = NULL;
  const sable_bootstrap_key *bootstrap = NULL;
  assert_ok(sable_tfhe_server_key_raw(test_stream, &keyswitch, &bootstrap, pair.server));
  assert_ok(sable_torus_keyswitch(test_stream, switched, in, keyswitch, count));
  assert_ok(sable_torus_bootstrap(test_stream, out, switched, bootstrap, table, 1,
                                  (sable_buffer){0}, &options, count));

  const uint8_t *large_bits = NULL;
  const uint8_t *small_bits = NULL;
  assert_ok(sable_tfhe_secret_key_raw(&large_bits, &small_bits, pair.secret));
  phases[0] = read_phases(in, large, large_bits, count);
  phases[1] = read_phases(switched, small, small_bits, count);
  phases[2] = read_phases(out, large, large_bits, count);
  sable_buffer_free(test_stream, &table);
  sable_buffer_free(test_stream, &switched);
  sable_buffer_free(test_stream, &out);
  sable_tfhe_blocks_free(blocks);
  test_free(values);
  key_pair_free(pair);
}

/* Second moments about zero, so that a bias counts as noise. */
static variances measure(const sable_tfhe_params *params, size_t count) {
  uint64_t *phases[3];
  trace_phases(phases, params, count);
  const uint64_t step = (uint64_t)1 << MARK_LOG;
  const uint64_t slope = (uint64_t)2 * params->polynomial_size >> (64 - MARK_LOG);
  const uint64_t shift = params->centred ? step / 2 : 0;
  const double share = 1 / (double)count;
  variances mean = {0};
  for (size_t i = 0; i < count; i++) {
    const uint64_t mark = (phases[2][i] + step / 2) >> MARK_LOG;
    const uint64_t landed = position_of[mark] * step;
    mean.fresh += share * squared(phases[0][i] - ((uint64_t)1 << 62));
    mean.keyswitch += share * squared(phases[1][i] - phases[0][i]);
    mean.modulus_switch +=
        share * squared(landed + shift - slope * phases[1][i]) / (double)(slope * slope);
    mean.bootstrap += share * squared(phases[2][i] - mark * step);
  }
  for (size_t i = 0; i < 3; i++)
    test_free(phases[i]);
  return mean;
}

/* A shuffled table has no strong frequency, so the table's own term does not arise. */
static double shuffled_variance(const sable_tfhe_params_info *model) {
  return model->bootstrap_variance - model->bootstrap_table_variance;
}

static void check_set(const sable_tfhe_params *params, size_t count_on_cpu) {
  const sable_tfhe_params_info model = params_info(params);
  const size_t count = sample_count(count_on_cpu);
  const variances measured = measure(params, count);
  const double slack = bootstrap_slack(params);
  print_message("  %zu samples; the bootstrap's key 2^%.2f, rounding 2^%.2f, FFT 2^%.2f\n", count,
                log2(model.bootstrap_key_variance), log2(model.bootstrap_rounding_variance),
                log2(model.bootstrap_fft_variance));
  int agreed = agrees("fresh", measured.fresh, model.fresh_variance, 0, count);
  agreed += agrees("keyswitch", measured.keyswitch, model.keyswitch_variance, 0, count);
  agreed +=
      agrees("modulus switch", measured.modulus_switch, model.modulus_switch_variance, 0, count);
  agreed += agrees("bootstrap", measured.bootstrap, shuffled_variance(&model), slack, count);
  assert_int_equal(agreed, 4);
}

typedef enum term { KEY, ROUNDING, FFT } term;

/* A small set in which one term makes up the bootstrap's noise. The keyswitch's noise is its key's
 * with KEY, and its rounding's otherwise. */
static sable_tfhe_params dominated_by(term dominant, uint32_t group_size) {
  sable_tfhe_params params = named_params("insecure-test");
  params.group_size = group_size;
  params.lwe_dimension = group_size == 1 ? 32 : 16 * group_size;
  params.lwe_noise.bound_log = dominant == KEY ? 46 : 33;
  params.keyswitch = dominant == KEY ? (sable_decomposition){2, 12} : (sable_decomposition){4, 3};
  params.glwe_noise.bound_log = dominant == KEY ? 27 : 2;
  const sable_decomposition decompositions[] = {
      [KEY] = {13, 2}, [ROUNDING] = {19, 1}, [FFT] = {30, 1}};
  params.bootstrap = decompositions[dominant];
  const sable_tfhe_params_info model = params_info(&params);
  const double terms[] = {model.bootstrap_key_variance, model.bootstrap_rounding_variance,
                          model.bootstrap_fft_variance};
  assert_true(terms[dominant] > 0.95 * shuffled_variance(&model));
  return params;
}

enum { SMALL_SET_SAMPLES = 3000 };

static void check_term(term dominant) {
  const uint32_t group_sizes[] = {1, 2 + (uint32_t)dominant};
  for (size_t i = 0; i < 2; i++) {
    const sable_tfhe_params params = dominated_by(dominant, group_sizes[i]);
    print_message("  groups of %u\n", params.group_size);
    check_set(&params, SMALL_SET_SAMPLES);
  }
}

static void noise_of_the_keys(void **state) {
  (void)state;
  check_term(KEY);
}

static void noise_of_rounding(void **state) {
  (void)state;
  check_term(ROUNDING);
}

static void noise_of_the_fft(void **state) {
  (void)state;
  check_term(FFT);
}

static void centred_switch_and_wide_keyswitch(void **state) {
  (void)state;
  sable_tfhe_params params = dominated_by(KEY, 1);
  params.centred = true;
  params.keyswitch_bits = 64;
  check_set(&params, SMALL_SET_SAMPLES);
}

static void narrow_words_and_gaussian_noise(void **state) {
  (void)state;
  sable_tfhe_params params = narrow_params();
  params.bootstrap = (sable_decomposition){7, 3};
  check_set(&params, SMALL_SET_SAMPLES);
}

static void the_test_set(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  check_set(&params, SMALL_SET_SAMPLES);
}

static void the_default_set(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("default");
  check_set(&params, 384);
}

/* The noise of a lookup in a constant table, on a set with one step. It hangs on a few numbers of
 * the key, so it is averaged over many keys. */
static double measure_flat_table(const sable_tfhe_params *params, int32_t entry, size_t key_count) {
  enum { COUNT = 16 };
  const sable_lwe_shape shape = {64, params->glwe_dimension * params->polynomial_size};
  const uint32_t values[COUNT] = {0};
  int32_t table[16];
  for (size_t i = 0; i < 16; i++)
    table[i] = entry;
  double sum = 0;
  for (size_t key = 0; key < key_count; key++) {
    const key_pair pair = key_pair_generate(params);
    sable_tfhe_blocks *in = encrypted(pair.secret, values, COUNT);
    sable_tfhe_blocks *out = NULL;
    assert_ok(sable_tfhe_blocks_lookup(test_stream, &out, pair.server, in, table, 1, NULL));
    const uint8_t *large = NULL;
    const uint8_t *small = NULL;
    assert_ok(sable_tfhe_secret_key_raw(&large, &small, pair.secret));
    uint64_t *phases = read_phases(sable_tfhe_blocks_buffer(out), shape, large, COUNT);
    for (size_t i = 0; i < COUNT; i++)
      sum += squared(phases[i] - ((uint64_t)entry << 59));
    test_free(phases);
    sable_tfhe_blocks_free(in);
    sable_tfhe_blocks_free(out);
    key_pair_free(pair);
  }
  return sum / (double)(key_count * COUNT);
}

static void noise_of_a_flat_table(void **state) {
  (void)state;
  enum { KEY_COUNT = 200 };
  sable_tfhe_params params = dominated_by(FFT, 1);
  params.polynomial_size = 1024;
  for (params.group_size = 1; params.group_size <= 4; params.group_size += 3) {
    params.lwe_dimension = params.group_size;
    const sable_tfhe_params_info model = params_info(&params);
    assert_true(model.bootstrap_table_variance > 0.95 * model.bootstrap_variance);
    /* The classic step decomposes a difference, which is twice the entry or 0, each half the time.
     */
    const bool classic = params.group_size == 1;
    const double measured = measure_flat_table(&params, classic ? 7 : 15, KEY_COUNT);
    assert_true(agrees("flat table", measured, model.bootstrap_variance,
                       model.bootstrap_variance * (classic ? 0.75 : 0.5), KEY_COUNT));
  }
}

/* A set so tight that its failures can be counted. */
static void count_failures(bool centred, uint32_t lwe_dimension) {
  sable_tfhe_params params = named_params("insecure-test");
  params.message_bits = 5;
  params.group_size = 1;
  params.centred = centred;
  params.lwe_dimension = lwe_dimension;
  const key_pair pair = typical_keys(&params);
  const size_t count = sample_count(8000);
  uint32_t *values = random_values(count, 32);
  uint32_t *results = test_calloc(count, sizeof *results);
  int32_t table[32];
  for (int32_t i = 0; i < 32; i++)
    table[i] = i + 1;
  sable_tfhe_blocks *in = encrypted(pair.secret, values, count);
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_tfhe_blocks_lookup(test_stream, &out, pair.server, in, table, 1, NULL));
  assert_ok(sable_tfhe_blocks_decrypt(test_stream, results, count, pair.secret, out));
  double failures = 0;
  for (size_t i = 0; i < count; i++)
    failures += results[i] != values[i] + 1;
  const double expected = (double)count * exp2(params_info(&params).log2_failure);
  print_message("  %.0f failures, %.0f modelled\n", failures, expected);
  assert_true(failures < expected + 5 * sqrt(expected));
  assert_true(failures > 0.9 * expected - 5 * sqrt(expected));
  sable_tfhe_blocks_free(in);
  sable_tfhe_blocks_free(out);
  test_free(values);
  test_free(results);
  key_pair_free(pair);
}

static void failures_come_at_the_modelled_rate(void **state) {
  (void)state;
  count_failures(false, 80);
  count_failures(true, 160);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(noise_of_the_keys),
      cmocka_unit_test(noise_of_rounding),
      cmocka_unit_test(noise_of_the_fft),
      cmocka_unit_test(noise_of_a_flat_table),
      cmocka_unit_test(centred_switch_and_wide_keyswitch),
      cmocka_unit_test(narrow_words_and_gaussian_noise),
      cmocka_unit_test(the_test_set),
      cmocka_unit_test(failures_come_at_the_modelled_rate),
      cmocka_unit_test(the_default_set),
  };
  return cmocka_run_group_tests(tests, shuffle_marks, NULL);
}
