#include "measure.h"

#include <stdio.h>

#include "clear_network.h"
#include "tfhe/blocks.h"
#include "tfhe/keys.h"
#include "transcipher/aes/design.h"
#include "transcipher/aes/runner.h"

enum { MOST_SUMS = SBL_NETWORK_OUTPUTS + SBL_NETWORK_LEVELS * SBL_LEVEL_ROTATIONS + 1 };

typedef struct trial {
  const sbl_network *network;
  const uint8_t *masks;
  size_t lane_count;
  const sbl_tfhe_set *set;
  sbl_sum sums[MOST_SUMS];
  char names[MOST_SUMS][32];
  size_t sum_count;
  uint64_t *errors; /* [sum][lane] */
} trial;

static uint8_t byte_of(size_t lane) {
  return (uint8_t)(167 * lane);
}

static sbl_sum *add_sum(trial *run, const char *kind, size_t first, size_t second) {
  (void)snprintf(run->names[run->sum_count], sizeof *run->names, "%s %zu.%zu", kind, first, second);
  return &run->sums[run->sum_count++];
}

/* The outputs come first. The operands of the first level have only the inputs' noise. */
static trial *trial_create(const sbl_network *network, const uint8_t *masks, size_t lane_count) {
  trial *run = test_calloc(1, sizeof *run);
  run->network = network;
  run->masks = masks;
  run->lane_count = lane_count;
  for (size_t i = 0; i < network->output_count; i++)
    *add_sum(run, "output", i / 8, i % 8) = network->outputs[i];
  for (size_t level = 1; level < network->level_count; level++)
    for (size_t i = 0; i < network->levels[level].rotation_count; i++)
      *add_sum(run, "operand", level, i) = network->levels[level].operands[i];
  return run;
}

static void trial_free(trial *run) {
  test_free(run->errors);
  test_free(run);
}

static sable_tfhe_blocks *encrypt_inputs(const trial *run, const sable_secret_key *secret) {
  const size_t count = run->network->input_count * run->lane_count;
  uint32_t *values = test_calloc(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] =
        __builtin_parity(run->masks[i / run->lane_count] & byte_of(i % run->lane_count)) ? 8 : 0;
  sable_tfhe_blocks *quarters = encrypted(secret, values, count);
  sable_tfhe_blocks *halves = NULL;
  assert_ok(sable_tfhe_blocks_add(test_stream, &halves, quarters, quarters));
  sable_tfhe_blocks_free(quarters);
  test_free(values);
  return halves;
}

static void find_errors(trial *run, key_pair pair) {
  const size_t count = run->sum_count * run->lane_count;
  const uint8_t *large = NULL;
  const uint8_t *small = NULL;
  sbl_network_runner runner;
  sable_buffer out;
  sable_tfhe_blocks *in = encrypt_inputs(run, pair.secret);
  assert_ok(sbl_tfhe_server_key_set(&run->set, pair.server));
  assert_ok(sable_tfhe_secret_key_raw(&large, &small, pair.secret));
  assert_ok(sable_buffer_alloc(test_stream, &out, count * run->set->info.block_size));
  assert_ok(sbl_network_runner_init(test_stream, &runner, run->network, pair.server));
  assert_ok(sbl_network_run(&runner, out, run->sums, run->sum_count, in->words, run->lane_count));
  run->errors = read_phases(out, run->set->block, large, count);
  for (size_t lane = 0; lane < run->lane_count; lane++) {
    const clear_network values = run_in_the_clear(run->network, run->masks, byte_of(lane));
    for (size_t i = 0; i < run->sum_count; i++)
      run->errors[i * run->lane_count + lane] -= clear_sum(&values, &run->sums[i]);
  }
  sbl_network_runner_free(&runner);
  sable_buffer_free(test_stream, &out);
  sable_tfhe_blocks_free(in);
}

/* For bounds from below. The model takes the worst table and FFT, and counts on no noise to cancel;
 * this leaves those two out, and takes half of the rest. */
static sbl_tfhe_set least_noisy(const sbl_tfhe_set *set) {
  sbl_tfhe_set least = *set;
  sable_tfhe_params_info *info = &least.info;
  info->bootstrap_table_variance = info->bootstrap_fft_variance = 0;
  info->bootstrap_rounding_variance /= 2;
  info->bootstrap_variance = info->bootstrap_key_variance / 2 + info->bootstrap_rounding_variance;
  info->result_variance = 0; /* no round key is added here */
  return least;
}

static int count_disagreements(const trial *run) {
  const double fresh[SBL_NETWORK_INPUTS] = {0};
  const sbl_tfhe_set least = least_noisy(run->set);
  int wrong = 0;
  for (size_t i = 0; i < run->sum_count; i++) {
    const double modelled = sbl_sum_variance(&run->sums[i], run->network, run->set, fresh);
    const double slack = modelled - sbl_sum_variance(&run->sums[i], run->network, &least, fresh);
    double measured = 0;
    for (size_t lane = 0; lane < run->lane_count; lane++)
      measured += squared(run->errors[i * run->lane_count + lane]) / (double)run->lane_count;
    wrong += !agrees(run->names[i], measured, modelled, slack, run->lane_count);
  }
  return wrong;
}

/* Four neighbouring lanes are a column. */
static int measure_mixing(const trial *run) {
  const sbl_tfhe_set least = least_noisy(run->set);
  double modelled[8];
  double lowest[8];
  int wrong = 0;
  sbl_aes_state_variances(modelled, run->set);
  sbl_aes_state_variances(lowest, &least);
  for (size_t bit = 0; bit < 8; bit++) {
    double measured = 0;
    for (size_t lane = 0; lane < run->lane_count; lane++) {
      uint64_t error = 0;
      for (uint32_t distance = 0; distance < 4; distance++)
        error += run->errors[(sbl_mixed_output(distance) + bit) * run->lane_count + lane / 4 * 4 +
                             (lane + distance) % 4];
      measured += squared(error) / (double)run->lane_count;
    }
    wrong += !agrees("mixed bit", measured, modelled[bit], modelled[bit] - lowest[bit],
                     run->lane_count / 2);
  }
  return wrong;
}

int measure_sbox(key_pair pair, size_t lane_count) {
  const sbl_aes_design *design = sbl_aes_design_get();
  trial *run = trial_create(&design->sbox, design->sbox_masks, lane_count);
  /* Most of this sum's noise is that which samples share. */
  sbl_sum *all_samples = add_sum(run, "all samples", 4, 2);
  for (size_t i = 0; i < SBL_ROTATION_BOXES; i++)
    all_samples->samples[4][2][i] = 1;
  find_errors(run, pair);
  const int wrong = count_disagreements(run) + measure_mixing(run);
  trial_free(run);
  return wrong;
}

int measure_block(key_pair pair, size_t lane_count) {
  const sbl_aes_design *design = sbl_aes_design_get();
  trial *run = trial_create(&design->block, design->block_masks, lane_count);
  find_errors(run, pair);
  const int wrong = count_disagreements(run);
  trial_free(run);
  return wrong;
}
