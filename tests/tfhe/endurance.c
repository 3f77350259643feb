/* Very many bootstraps in chains, each of `max_norm` times the result before it, which is the most
 * noise that a set allows. The host decrypts every result, and follows every modulus switch to the
 * place where its rotation lands: that is where a lookup fails.
 *
 * usage: tfhe_endurance DEVICE [COUNT [SET]] */
#include <math.h>
#include <stdlib.h>

#include "measure.h"
#include "tfhe/keys.h"
#include "tfhe/lookup.h"
#include "tfhe/noise_model.h"
#include "torus/torus.h"

/* The host reads one lane's round while the device runs the other's. */
enum { LANE_COUNT = 2, WIDTHS_IN_A_ROUND = 8 };

typedef struct lane {
  sable_stream *stream;
  sable_buffer blocks, switched, factors, shifts;
  uint64_t *host_blocks; /* these two are pinned */
  uint32_t *host_switched;
  uint32_t *inputs; /* the values that the latest round looked up */
} lane;

static size_t wanted_count = 10000000;
static const char *set_name = "default";

static const sbl_tfhe_set *set;
static const uint8_t *large_bits, *small_bits;
static const sable_keyswitch_key *keyswitch_key;
static const sable_bootstrap_key *bootstrap_key;
static int32_t table[1 << SBL_TFHE_MAX_MESSAGE_BITS];
static sable_buffer polynomial;
static size_t round_size;

/* ---- The device's part ---- */

static void open_lane(lane *made, key_pair pair) {
  sable_device *device = sable_stream_device(test_stream);
  const size_t words_size = round_size * sizeof(uint64_t);
  made->inputs = random_values(round_size, 1U << set->params.message_bits);
  assert_ok(sable_stream_create(device, &made->stream));
  assert_ok(sable_buffer_alloc(made->stream, &made->blocks, sbl_lwe_size(set->block, round_size)));
  assert_ok(sable_buffer_alloc(made->stream, &made->switched,
                               sbl_lwe_size(set->keyswitch.output, round_size)));
  assert_ok(sable_buffer_alloc(made->stream, &made->factors, words_size));
  assert_ok(sable_buffer_alloc(made->stream, &made->shifts, words_size));
  assert_ok(sable_pinned_alloc(device, (void **)&made->host_blocks, made->blocks.size));
  assert_ok(sable_pinned_alloc(device, (void **)&made->host_switched, made->switched.size));
  for (size_t i = 0; i < round_size; i++)
    made->host_blocks[i] = set->params.max_norm;
  assert_ok(sable_buffer_write(made->stream, made->factors, made->host_blocks, words_size));

  /* Fresh blocks have too little noise, so chains begin with a lookup that is not counted. */
  sable_tfhe_blocks *fresh = encrypted(pair.secret, made->inputs, round_size);
  assert_ok(sbl_tfhe_lookup(test_stream, made->blocks, sable_tfhe_blocks_buffer(fresh), pair.server,
                            polynomial, 1, (sable_buffer){0}, round_size));
  sable_tfhe_blocks_free(fresh);
}

static void close_lane(lane *done) {
  sable_device *device = sable_stream_device(done->stream);
  sable_buffer_free(done->stream, &done->blocks);
  sable_buffer_free(done->stream, &done->switched);
  sable_buffer_free(done->stream, &done->factors);
  sable_buffer_free(done->stream, &done->shifts);
  sable_stream_free(done->stream);
  sable_pinned_free(device, done->host_blocks);
  sable_pinned_free(device, done->host_switched);
  test_free(done->inputs);
}

/* Scales each result, and shifts it to a new random value. */
static void queue_round(lane *self) {
  sable_stream *stream = self->stream;
  uint64_t *shifts = test_calloc(round_size, sizeof *shifts);
  for (size_t i = 0; i < round_size; i++) {
    const int64_t scaled = (int64_t)set->params.max_norm * table[self->inputs[i]];
    self->inputs[i] = (uint32_t)(test_random() >> (64 - set->params.message_bits));
    shifts[i] = sbl_tfhe_encode(set, self->inputs[i] - scaled);
  }
  assert_ok(sable_buffer_write(stream, self->shifts, shifts, self->shifts.size));
  test_free(shifts);
  const sable_buffer blocks = self->blocks;
  const sable_bootstrap_options options = {sizeof options, .input_bits = 32};
  assert_ok(
      sable_lwe_multiply_clear(stream, blocks, blocks, self->factors, set->block, round_size));
  assert_ok(sable_lwe_add_plain(stream, blocks, blocks, self->shifts, set->block, round_size));
  assert_ok(sable_torus_keyswitch(stream, self->switched, blocks, keyswitch_key, round_size));
  assert_ok(sable_torus_bootstrap(stream, blocks, self->switched, bootstrap_key, polynomial, 1,
                                  (sable_buffer){0}, &options, round_size));
  assert_ok(sable_buffer_read(stream, self->host_switched, self->switched.size, self->switched));
  assert_ok(sable_buffer_read(stream, self->host_blocks, blocks.size, blocks));
}

/* ---- The host's part. Errors are fractions of the torus. ---- */

static float error_of(uint64_t phase, int64_t value) {
  return (float)(int64_t)(phase - sbl_tfhe_encode(set, value)) * 0x1p-64F;
}

static uint64_t phase_of(const uint64_t *block) {
  uint64_t phase = block[set->block.dimension];
  for (size_t i = 0; i < set->block.dimension; i++)
    phase -= block[i] & (0 - (uint64_t)large_bits[i]);
  return phase;
}

/* A rotation rounds the body, and the sum of each group's words whose key bits are set. */
static uint64_t landing_of(const uint32_t *switched) {
  const sable_tfhe_params *params = &set->params;
  const uint32_t step = (UINT32_C(1) << 31) / params->polynomial_size;
  uint32_t landing = (switched[params->lwe_dimension] + step / 2) & (0 - step);
  for (size_t first = 0; first < params->lwe_dimension; first += params->group_size) {
    uint32_t sum = step / 2;
    for (size_t i = first; i < first + params->group_size; i++)
      sum += switched[i] * small_bits[i];
    landing -= sum & (0 - step);
  }
  return (uint64_t)landing << 32;
}

/* Gives the number of wrong results. */
static size_t read_round(float *landings, float *results, const lane *self) {
  assert_ok(sable_stream_wait(self->stream));
  size_t wrong_count = 0;
#pragma omp parallel for reduction(+ : wrong_count)
  for (size_t i = 0; i < round_size; i++) {
    const uint32_t *switched = self->host_switched + i * (set->params.lwe_dimension + 1);
    const uint64_t phase = phase_of(self->host_blocks + i * (set->block.dimension + 1));
    const int32_t entry = table[self->inputs[i]];
    landings[i] = error_of(landing_of(switched), self->inputs[i]);
    results[i] = error_of(phase, entry);
    wrong_count += sbl_tfhe_decode(set, phase) != (uint32_t)entry;
  }
  return wrong_count;
}

/* ---- Statistics ---- */

typedef struct sample {
  const float *errors;
  size_t count;
  double grain; /* errors are its multiples, unless it is 0 */
  double mean;
  double variance; /* about zero, so that a bias counts as noise */
} sample;

static sample sample_of(const float *errors, size_t count, double grain) {
  sample made = {errors, count, grain, 0, 0};
  for (size_t i = 0; i < count; i++) {
    made.mean += errors[i] / (double)count;
    made.variance += (double)errors[i] * errors[i] / (double)count;
  }
  return made;
}

/* One key has a bias of its own, which the model counts in its variance. */
static bool is_centred(const sample *noise, double key_bias) {
  const double deviations = noise->mean / sqrt(noise->variance);
  const bool fits = fabs(deviations) <= key_bias + 5 / sqrt((double)noise->count);
  print_message("    the mean is %+.4f deviations%s\n", deviations, fits ? "" : "  OUT OF BOUNDS");
  return fits;
}

/* Against the Gaussian of the measured variance, to within 1% of the deviation, and five standard
 * errors of the count. A grain adds a twelfth of its square to the variance (Sheppard). */
static bool tail_fits(const sample *noise, int deviations) {
  double edge = deviations * sqrt(noise->variance);
  if (noise->grain > 0)
    edge = (floor(edge / noise->grain) + 0.5) * noise->grain;
  double found = 0;
  for (size_t i = 0; i < noise->count; i++)
    found += fabsf(noise->errors[i]) > edge;
  const double x = edge / sqrt(2 * (noise->variance - noise->grain * noise->grain / 12));
  const double most = (double)noise->count * erfc(0.99 * x);
  const double least = (double)noise->count * erfc(1.01 * x);
  const bool fits = found <= most + 5 * sqrt(most) + 3 && found >= least - 5 * sqrt(least);
  print_message("    beyond %.2f deviations: %.0f, and %.1f for a Gaussian%s\n",
                edge / sqrt(noise->variance), found, (double)noise->count * erfc(x),
                fits ? "" : "  OUT OF BOUNDS");
  return fits;
}

static bool fits_model(const char *term, const sample *noise, double modelled, double slack,
                       double key_bias) {
  bool fits = agrees(term, noise->variance, modelled, slack, noise->count);
  fits &= is_centred(noise, key_bias);
  for (int deviations = 2; deviations <= 6; deviations++)
    fits &= tail_fits(noise, deviations);
  return fits;
}

static void check_noise(const float *landings, const float *results, size_t count) {
  const sable_tfhe_params *params = &set->params;
  const sable_tfhe_params_info *model = &set->info;
  const double gain = (double)sbl_tfhe_squared_norm_budget(set);
  const double slack = bootstrap_slack(params) + model->bootstrap_table_variance;
  const sample result = sample_of(results, count, 0);
  const sample landing = sample_of(landings, count, 0.5 / params->polynomial_size);
  bool fits = fits_model("result", &result, model->result_variance, slack, 0.25);
  fits &= fits_model("landing", &landing,
                     gain * model->result_variance + model->keyswitch_variance +
                         model->modulus_switch_variance,
                     gain * slack, 0.05);
  const double half_box = ldexp(1, -(int)params->message_bits - 2);
  const double log2_failure = sbl_log2_leaves_box(params, half_box, landing.variance);
  print_message("  a Gaussian of that variance fails at 2^%.1f, and the model at 2^%.1f\n",
                log2_failure, model->log2_failure);
  assert_true(fits);
  assert_true(log2_failure <= sbl_tfhe_log2_failure_bound(set));
}

/* ---- The run ---- */

static void take_keys(key_pair pair) {
  assert_ok(sbl_tfhe_server_key_set(&set, pair.server));
  assert_ok(sable_tfhe_secret_key_raw(&large_bits, &small_bits, pair.secret));
  assert_ok(sable_tfhe_server_key_raw(test_stream, &keyswitch_key, &bootstrap_key, pair.server));
  const int32_t entry_count = 1 << set->params.message_bits;
  for (int32_t value = 0; value < entry_count; value++)
    table[value] = (value + 1) % entry_count;
  assert_ok(sbl_tfhe_tables_upload(test_stream, &polynomial, set, table, 1));
  round_size = WIDTHS_IN_A_ROUND * sbl_tfhe_lookup_width(test_stream, set);
}

static void no_lookup_fails_and_noise_fits_the_model(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params(set_name);
  if (params.word_bits != 64 || params.keyswitch_bits != 32 || params.centred)
    fail_msg("the host follows only a multi-bit set with a keyswitch from 64 to 32 bits");
  const key_pair pair = typical_keys(&params);
  take_keys(pair);
  const size_t round_count = (wanted_count + round_size - 1) / round_size;
  const size_t count = round_count * round_size;
  float *landings = test_calloc(count, sizeof *landings);
  float *results = test_calloc(count, sizeof *results);
  lane lanes[LANE_COUNT];
  for (size_t i = 0; i < LANE_COUNT; i++)
    open_lane(&lanes[i], pair);
  assert_ok(sable_device_wait(sable_stream_device(test_stream)));

  size_t wrong_count = 0;
  for (size_t round = 0; round < round_count + LANE_COUNT; round++) {
    lane *next = &lanes[round % LANE_COUNT];
    if (round >= LANE_COUNT) {
      const size_t first = (round - LANE_COUNT) * round_size;
      wrong_count += read_round(landings + first, results + first, next);
    }
    if (round < round_count)
      queue_round(next);
  }
  print_message("  %zu bootstraps at norm %u, %zu wrong\n", count, params.max_norm, wrong_count);
  assert_int_equal(wrong_count, 0);
  check_noise(landings, results, count);

  for (size_t i = 0; i < LANE_COUNT; i++)
    close_lane(&lanes[i]);
  sable_buffer_free(test_stream, &polynomial);
  test_free(landings);
  test_free(results);
  key_pair_free(pair);
}

int main(int argc, char **argv) {
  test_open_stream(argc > 2 ? 2 : argc, argv);
  if (argc > 2)
    wanted_count = strtoull(argv[2], NULL, 10);
  if (argc > 3)
    set_name = argv[3];
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_lookup_fails_and_noise_fits_the_model)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
