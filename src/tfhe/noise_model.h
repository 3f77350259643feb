/* The terms of the noise model that steps other than a lookup share. Variances are in fractions of
 * the torus, squared. */
#ifndef SBL_TFHE_NOISE_MODEL_H
#define SBL_TFHE_NOISE_MODEL_H

#include "sable/tfhe.h"

/* Of the error in rounding a uniform number to `bits` bits. */
double sbl_rounding_variance(uint32_t bits);

/* Of what a decomposition rounds away. */
double sbl_decomposition_variance(sable_decomposition decomposition);

/* The expected sum of the squares of one word's digits. */
double sbl_digit_energy(sable_decomposition decomposition);

/* That a keyswitch adds. The key's noise is in terms of its own words. */
double sbl_keyswitch_variance(const sable_keyswitch_shape *shape, sable_tfhe_noise noise);

/* The chance that noise, after the modulus switch, takes a value out of its box of a table. */
double sbl_log2_leaves_box(const sable_tfhe_params *params, double half_box, double variance);

#endif
