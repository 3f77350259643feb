/* The noise model of networks. docs/transciphering.md derives it. */
#include <math.h>

#include "tfhe/noise_model.h"
#include "transcipher/aes/network.h"

/* An error in the accumulator's mask reaches the phase times the key. Half its variance comes
 * through the key's mean, whose product changes slowly from one coefficient to the next. */
static double slow_variance(const sable_tfhe_params_info *info) {
  return (info->bootstrap_rounding_variance + info->bootstrap_fft_variance) / 2 +
         info->bootstrap_table_variance;
}

/* The slow noise of coefficients d apart has a correlation of 1 - 2d/N. Where that would cancel
 * noise, it is not counted on. */
static double samples_variance(const int16_t *weights, const sbl_network_level *level,
                               const sable_tfhe_params_info *info) {
  double squares = 0;
  double products = 0;
  for (uint32_t i = 0; i < level->sample_count; i++) {
    squares += weights[i] * weights[i];
    for (uint32_t j = 0; j < i; j++)
      products += 2 * weights[i] * weights[j] * (1 - 2.0 * (i - j) / level->box_count);
  }
  return squares * info->bootstrap_variance + fmax(products, 0) * slow_variance(info);
}

double sbl_sum_variance(const sbl_sum *sum, const sbl_network *network, const sbl_tfhe_set *set,
                        const double *input_variances) {
  double variance = 0;
  for (size_t i = 0; i < network->input_count; i++)
    variance += sum->inputs[i] * sum->inputs[i] * input_variances[i];
  for (size_t level = 0; level < network->level_count; level++)
    for (size_t i = 0; i < network->levels[level].rotation_count; i++)
      variance += samples_variance(sum->samples[level][i], &network->levels[level], &set->info);
  return variance;
}

/* If boxes do not divide N, their ends and the samples each miss their places by up to half a
 * coefficient. The model of a plain switch has allowed for one such half already. */
static double half_box(const sbl_network_level *level, const sable_tfhe_params *params) {
  const double exact = 0.25 / level->box_count;
  if (params->polynomial_size % level->box_count == 0)
    return exact;
  return exact - (params->centred ? 0.5 : 0.25) / params->polynomial_size;
}

double sbl_network_log2_failure(const sbl_network *network, const sbl_tfhe_set *set,
                                const double *input_variances) {
  const double switches = set->info.keyswitch_variance + set->info.modulus_switch_variance;
  double worst = -INFINITY;
  for (size_t index = 0; index < network->level_count; index++) {
    const sbl_network_level *level = &network->levels[index];
    for (size_t i = 0; i < level->rotation_count; i++) {
      const double variance = sbl_sum_variance(&level->operands[i], network, set, input_variances);
      worst = fmax(worst, sbl_log2_leaves_box(&set->params, half_box(level, &set->params),
                                              variance + switches));
    }
  }
  return worst;
}
