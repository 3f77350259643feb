/* The noise of circuit bootstraps and CMUXes. The steps that they share with an ordinary lookup
 * take their terms from its model. */
#include <math.h>

#include "tfhe/noise_model.h"
#include "tfhe/params.h"
#include "tfhe/wide_set.h"

/* Either tail of an error may have a probability of e to minus this. */
static const double tail_exponent = 129 * M_LN2;

static sable_tfhe_params_info model_of(const sbl_tfhe_set *base, const sable_tfhe_params *params) {
  sbl_tfhe_set set = *base;
  set.params = *params;
  sbl_tfhe_model_noise(&set);
  return set.info;
}

/* The number of ones among the key's bits, and the body. */
static double key_weight(const sbl_tfhe_set *base) {
  return base->block.dimension / 2.0 + 1;
}

sbl_selector_noise sbl_wide_selector_noise(const sbl_wide_set *wide) {
  const sbl_tfhe_set *base = &wide->base;
  sable_tfhe_params rotation = base->params;
  rotation.bootstrap = wide->rotation;
  return (sbl_selector_noise){
      .rotation = model_of(base, &rotation).bootstrap_variance,
      .packing_rounding = key_weight(base) * sbl_decomposition_variance(wide->packing),
      .packing_key = (base->block.dimension + 1) * sbl_digit_energy(wide->packing) *
                     base->info.fresh_variance};
}

sbl_cmux_noise sbl_wide_cmux_noise(const sbl_wide_set *wide, sable_decomposition selector) {
  const sbl_tfhe_set *base = &wide->base;
  const sbl_selector_noise row = sbl_wide_selector_noise(wide);
  const double energy = sbl_digit_energy(selector);
  const double word_count = (double)base->block.dimension + base->params.polynomial_size;
  /* A CMUX is one step of a classic rotation. */
  sable_tfhe_params step = base->params;
  step.lwe_dimension = step.group_size = 1;
  step.bootstrap = selector;
  const sable_tfhe_params_info classic = model_of(base, &step);
  return (sbl_cmux_noise){.product =
                              (row.rotation + row.packing_rounding) * key_weight(base) * energy,
                          .key = row.packing_key * word_count * energy +
                                 classic.bootstrap_fft_variance + classic.bootstrap_table_variance,
                          .rounding = key_weight(base) * sbl_decomposition_variance(selector)};
}

/* For any t, a tail beyond (ln E exp(t X) + exponent) / t has at most the wanted probability. This
 * takes the lesser of the two terms' own best t. */
double sbl_noise_reach(double gaussian, double product) {
  const double t_squared =
      1 / fmax(gaussian / (2 * tail_exponent), product / (1 - 1 / tail_exponent));
  const double log_moment = (gaussian * t_squared - log1p(-product * t_squared)) / 2;
  return (log_moment + tail_exponent) / sqrt(t_squared);
}

double sbl_selector_switch_variance(const sbl_tfhe_set *base) {
  sable_tfhe_params plain = base->params;
  plain.centred = false;
  return base->info.keyswitch_variance +
         pow(SBL_MAX_SELECTOR_LEVELS, 2) * model_of(base, &plain).modulus_switch_variance;
}

/* A bit is a quarter of the torus from a wrong reading. A circuit bootstrap loses its switches'
 * reach and a step of their modulus, and decryption half a step of a block. */
double sbl_bit_tolerance(const sbl_tfhe_set *base) {
  const double step = SBL_MAX_SELECTOR_LEVELS / (2.0 * base->params.polynomial_size);
  return 0.25 - fmax(step + sbl_noise_reach(sbl_selector_switch_variance(base), 0),
                     ldexp(1, -SBL_WIDE_MESSAGE_BITS - 2));
}

double sbl_extracted_bit_noise(const sbl_tfhe_set *base) {
  return sbl_noise_reach(base->info.bootstrap_variance, 0) / sbl_bit_tolerance(base);
}

/* Selectors that are copies share their one number, which makes all CMUXes' products one product.
 * That has the heaviest tails. */
double sbl_selected_bit_noise(const sbl_wide_set *wide, sable_decomposition selector,
                              uint32_t cmux_count) {
  const sbl_cmux_noise cmux = sbl_wide_cmux_noise(wide, selector);
  return sbl_noise_reach(cmux_count * (cmux.key + cmux.rounding), cmux_count * cmux.product) /
         sbl_bit_tolerance(&wide->base);
}
