/* The variance that each step of a lookup adds, and the chance that their sum moves a value into
 * its neighbour's box. Variances are in fractions of the torus, squared, and are averages over
 * keys whose bits are 1 half the time. docs/parameters.md derives them. */
#include "tfhe/noise_model.h"

#include <math.h>

#include "tfhe/params.h"
#include "torus/torus.h"

/* The squared relative error of a product through the FFT, in units of 2^-106: a part for each of
 * its log2(N) levels, and a part for the roots of unity that a multi-bit step multiplies by. Of
 * that, a fixed part stays at the frequency of the digits that caused it. These are a third or
 * more above what the CPU's kernels show, to cover kernels that compute their roots of unity. */
static const double fft_error_unit = 0x1p-106;
static const double fft_error_per_level = 1.6;
static const double fft_error_of_roots = 6;
static const double fft_error_in_frequency = 6;

double sbl_rounding_variance(uint32_t bits) {
  return ldexp(1.0 / 12, -2 * (int)bits);
}

double sbl_decomposition_variance(sable_decomposition decomposition) {
  return sbl_rounding_variance(decomposition.base_log * decomposition.level_count);
}

/* A digit of half the base carries the way that makes the next one smaller. */
double sbl_digit_energy(sable_decomposition decomposition) {
  const double base = ldexp(1, (int)decomposition.base_log);
  double energy = 0;
  double tie = 0; /* the chance that the digit before was half the base */
  for (uint32_t level = 0; level < decomposition.level_count; level++) {
    energy += ((1 - tie) * (base * base + 2) + tie * (base - 1) * (base - 2)) / 12;
    tie = (1 - tie) / base;
  }
  return energy;
}

double sbl_tfhe_noise_variance(sable_tfhe_noise noise, uint32_t word_bits) {
  if (noise.bound_log == 0) /* samples are rounded to words */
    return noise.deviation * noise.deviation + sbl_rounding_variance(word_bits);
  return ldexp((ldexp(2, 2 * (int)noise.bound_log) + 1) / 6, -2 * (int)word_bits);
}

static double large_dimension(const sable_tfhe_params *params) {
  return (double)params->glwe_dimension * params->polynomial_size;
}

double sbl_keyswitch_variance(const sable_keyswitch_shape *shape, sable_tfhe_noise noise) {
  const uint32_t word_bits = shape->output.word_bits;
  const double per_word =
      sbl_digit_energy(shape->decomposition) * sbl_tfhe_noise_variance(noise, word_bits) +
      sbl_decomposition_variance(shape->decomposition) / 2;
  const bool narrows = word_bits < shape->input.word_bits;
  return shape->input.dimension * per_word + (narrows ? sbl_rounding_variance(word_bits) : 0);
}

static double step_count(const sable_tfhe_params *params) {
  return (double)params->lwe_dimension / params->group_size;
}

/* The body is rounded once, and so is each group of mask words whose key bits are not all 0.
 * Centring weighs every word's error by a half, in place of 0 or 1. */
static double modulus_switch_variance(const sable_tfhe_params *params) {
  const double weight = params->centred ? 0.25 : 1 - ldexp(1, -(int)params->group_size);
  const double modulus = 2.0 * params->polynomial_size;
  return (step_count(params) * weight + 1) / (12 * modulus * modulus);
}

static bool is_classic(const sable_tfhe_params *params) {
  return params->group_size == 1;
}

static double entry_count(const sable_tfhe_params *params) {
  return is_classic(params) ? 1 : ldexp(1, (int)params->group_size);
}

/* The first step takes its digits from the clear table, and they are far from random. At worst all
 * are half the base. Their spectrum then lies at the lowest frequencies, where a key of zeros and
 * ones peaks too, and an error there reaches the phase with a gain of k N^2 / 12. */
static double table_variance(const sable_tfhe_params *params) {
  const double size = params->polynomial_size;
  const double digit = ldexp(0.5, (int)params->bootstrap.base_log);
  const double product_variance = entry_count(params) * size * digit * digit / 12;
  const double error = fft_error_in_frequency + (is_classic(params) ? 0 : fft_error_of_roots);
  return product_variance * error * fft_error_unit * params->glwe_dimension * size * size / 12;
}

static void model_blind_rotation(sable_tfhe_params_info *info, const sable_tfhe_params *params) {
  /* By how much one step multiplies the variance of a word of the key. */
  const double gain = entry_count(params) * (params->glwe_dimension + 1) * params->polynomial_size *
                      sbl_digit_energy(params->bootstrap);
  /* An error in every word of the accumulator reaches the phase through the body and the key. */
  const double spread = 1 + large_dimension(params) / 2;
  const double fft_error = fft_error_per_level * log2(params->polynomial_size) +
                           (is_classic(params) ? 0 : fft_error_of_roots);
  const double steps = step_count(params);

  info->bootstrap_key_variance =
      steps * gain * sbl_tfhe_noise_variance(params->glwe_noise, params->word_bits);
  /* A classic step passes on what it rounds away only if its key bit is 1. */
  info->bootstrap_rounding_variance = steps * (is_classic(params) ? 0.5 : 1) * spread *
                                      sbl_decomposition_variance(params->bootstrap);
  /* The key's words are uniform, of variance 1/12, and products are rounded to words. */
  info->bootstrap_fft_variance =
      steps * spread *
      (gain / 12 * fft_error * fft_error_unit + sbl_rounding_variance(params->word_bits));
  info->bootstrap_table_variance = table_variance(params);
  info->bootstrap_variance = info->bootstrap_key_variance + info->bootstrap_rounding_variance +
                             info->bootstrap_fft_variance + info->bootstrap_table_variance;
}

/* The natural logarithm of erfc. Where erfc would underflow, its bound exp(-x^2) / (x sqrt(pi)) is
 * within a part in a thousand. */
static double log_erfc(double x) {
  return x < 25 ? log(erfc(x)) : -x * x - log(x * sqrt(M_PI));
}

/* A box has an even number of positions, so a value lies half a position off its middle, unless
 * the centred switch takes that half off. */
double sbl_log2_leaves_box(const sable_tfhe_params *params, double half_box, double variance) {
  const double offset = params->centred ? 0 : 0.25 / params->polynomial_size;
  const double near = log_erfc((half_box - offset) / sqrt(2 * variance));
  const double far = log_erfc((half_box + offset) / sqrt(2 * variance));
  return (near + log1p(exp(far - near))) / M_LN2 - 1;
}

/* Of a lookup's input with this noise, once it has switched the modulus. */
static double switched_variance(const sbl_tfhe_set *set, double noise) {
  const sable_tfhe_params_info *info = &set->info;
  return noise * noise * info->result_variance + info->modulus_switch_variance +
         (set->params.under_small_key ? 0 : info->keyswitch_variance);
}

double sbl_tfhe_log2_failure(const sbl_tfhe_set *set, double margin, double noise) {
  return sbl_log2_leaves_box(&set->params, margin, switched_variance(set, noise));
}

void sbl_tfhe_model_noise(sbl_tfhe_set *set) {
  const sable_tfhe_params *params = &set->params;
  sable_tfhe_params_info *info = &set->info;
  info->fresh_variance = sbl_tfhe_noise_variance(sbl_tfhe_block_noise(params), params->word_bits);
  info->keyswitch_variance =
      sbl_keyswitch_variance(&set->keyswitch, sbl_tfhe_keyswitch_noise(params));
  info->modulus_switch_variance = modulus_switch_variance(params);
  model_blind_rotation(info, params);
  info->result_variance =
      info->bootstrap_variance + (params->under_small_key ? info->keyswitch_variance : 0);
  info->log2_failure =
      sbl_tfhe_log2_failure(set, ldexp(1, -(int)params->message_bits - 2), params->max_norm);
}

double sbl_tfhe_fresh_noise(const sbl_tfhe_set *set) {
  return sqrt(set->info.fresh_variance / set->info.result_variance);
}

double sbl_tfhe_decryption_noise_limit(const sbl_tfhe_set *set) {
  return sqrt(switched_variance(set, set->params.max_norm) / set->info.result_variance);
}
