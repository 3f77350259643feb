/* The parameters and the noise model of wide lookups. docs/parameters.md derives it.
 *
 * Its errors are not Gaussian, so they are measured by their reach: a fraction of the torus that an
 * error exceeds with a probability of at most 2^-128, by Chernoff's bound. The reach of a sum is at
 * most the sum of the reaches, however its terms are related. */
#ifndef SBL_TFHE_WIDE_SET_H
#define SBL_TFHE_WIDE_SET_H

#include "sable/lookup.h"
#include "tfhe/set.h"

enum {
  SBL_WIDE_MESSAGE_BITS = 4,
  SBL_PARITY_WEIGHT = 16,      /* moves a block's lowest bit to the top, and the others out */
  SBL_MAX_SELECTOR_LEVELS = 4, /* all come from one rotation, in neighbouring coefficients */
  SBL_PROMISED_XOR_COUNT = 4   /* of results of the widest lookup, that keys are derived for */
};

/* Plain data. The circuit bootstrap has the base set's keys, keyswitch and group size. */
typedef struct sbl_wide_set {
  sbl_tfhe_set base;
  sable_decomposition rotation;
  sable_decomposition packing;
} sbl_wide_set;

/* Refuses a set whose blocks wide lookups cannot take. */
sable_status sbl_wide_base_check(const sbl_tfhe_set *base);

/* The keys with the fewest levels that keep the promise above, or SABLE_ERROR_UNSUPPORTED. */
sable_status sbl_wide_set_derive(sbl_wide_set *wide, const sbl_tfhe_set *base);

/* The selectors with the fewest levels that let `xor_count` results be XORed, each of which has
 * passed `cmux_count` CMUXes; or SABLE_ERROR_NOISE. */
sable_status sbl_wide_choose_selectors(sable_ggsw_shape *shape, const sbl_wide_set *wide,
                                       uint32_t cmux_count, uint32_t xor_count);

sable_bootstrap_shape sbl_wide_rotation_shape(const sbl_wide_set *wide);
sable_packing_shape sbl_wide_packing_shape(const sbl_wide_set *wide);

/* ---- The model (wide_noise.c). Variances are in fractions of the torus, squared. ---- */

/* Of a row of a selector. The first two are one number times the row's polynomial, -S or 1. */
typedef struct sbl_selector_noise {
  double rotation;
  double packing_rounding;
  double packing_key; /* of each coefficient */
} sbl_selector_noise;

sbl_selector_noise sbl_wide_selector_noise(const sbl_wide_set *wide);

/* What a CMUX adds to each coefficient. */
typedef struct sbl_cmux_noise {
  double product;  /* of two Gaussians: a row's one number, and the digits times its polynomial */
  double key;      /* the packing key's noise, and the FFT's error */
  double rounding; /* if the selector holds 1 */
} sbl_cmux_noise;

sbl_cmux_noise sbl_wide_cmux_noise(const sbl_wide_set *wide, sable_decomposition selector);

/* Of a Gaussian plus an independent product of two Gaussians, which have these variances. */
double sbl_noise_reach(double gaussian, double product);

/* That the keyswitch and the coarser modulus switch of a circuit bootstrap add, at most. */
double sbl_selector_switch_variance(const sbl_tfhe_set *base);

/* The reach that a bit's error may have. The next two are shares of it. */
double sbl_bit_tolerance(const sbl_tfhe_set *base);

/* Of a bit that an ordinary lookup gives. */
double sbl_extracted_bit_noise(const sbl_tfhe_set *base);

/* Of a bit that was read from a table, even if all selectors are copies of one. */
double sbl_selected_bit_noise(const sbl_wide_set *wide, sable_decomposition selector,
                              uint32_t cmux_count);

#endif
