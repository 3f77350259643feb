/* Checks that parameters are valid, and works out all that follows from them. */
#include "tfhe/params.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/size.h"
#include "base/status.h"
#include "torus/torus.h"

enum {
  MAX_NORM = 65535,
  /* Samples are made in doubles. Wider ones would have zeros for low bits, and leak the key. */
  MAX_DEVIATION_LOG = 49,
  /* Noise of more than 2^-6 of the torus leaves no room for a message. */
  NOISE_HEADROOM_BITS = 6
};

static sable_status check_range(const char *field, uint32_t value, uint32_t least, uint32_t most) {
  if (value < least || value > most)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s is %u; it must be from %u to %u", field, value, least,
                    most);
  return SABLE_OK;
}

/* The noise is stated for words of `word_bits`, and drawn for words of `drawn_bits`. */
static sable_status check_noise(const char *field, sable_tfhe_noise noise, uint32_t word_bits,
                                uint32_t drawn_bits) {
  if ((noise.bound_log != 0) == (noise.deviation != 0))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s must set exactly one of bound_log and deviation",
                    field);
  if (noise.bound_log != 0) {
    char name[32];
    (void)snprintf(name, sizeof name, "%s.bound_log", field);
    return check_range(name, noise.bound_log, word_bits - drawn_bits + 1,
                       word_bits - NOISE_HEADROOM_BITS);
  }
  const double least = ldexp(1, -(int)drawn_bits);
  const double most = fmin(ldexp(least, MAX_DEVIATION_LOG), ldexp(1, -NOISE_HEADROOM_BITS));
  if (!(noise.deviation >= least && noise.deviation <= most))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s.deviation is %g; with %u-bit words it must be from %g to %g", field,
                    noise.deviation, drawn_bits, least, most);
  return SABLE_OK;
}

/* The raw shapes would refuse these too, but by names that the parameters do not have. */
static sable_status check_small_key(const sable_tfhe_params *params) {
  SBL_TRY(sbl_word_bits_check(params->keyswitch_bits, "keyswitch_bits"));
  if (params->keyswitch_bits > params->word_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "keyswitch_bits is %u; it must be at most word_bits, %u",
                    params->keyswitch_bits, params->word_bits);
  SBL_TRY(check_range("lwe_dimension", params->lwe_dimension, 1, SBL_MAX_DIMENSION));
  SBL_TRY(check_range("group_size", params->group_size, 1, SBL_MAX_GROUP_SIZE));
  if (params->lwe_dimension % params->group_size != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "lwe_dimension is %u; it must be a multiple of group_size, %u",
                    params->lwe_dimension, params->group_size);
  return SABLE_OK;
}

static sable_status check_shapes(sbl_tfhe_set *set) {
  const sable_tfhe_params *params = &set->params;
  SBL_TRY(sbl_word_bits_check(params->word_bits, "word_bits"));
  SBL_TRY(check_small_key(params));
  set->bootstrap = (sable_bootstrap_shape){.struct_size = sizeof set->bootstrap,
                                           .input_dimension = params->lwe_dimension,
                                           .word_bits = params->word_bits,
                                           .glwe_dimension = params->glwe_dimension,
                                           .polynomial_size = params->polynomial_size,
                                           .group_size = params->group_size,
                                           .decomposition = params->bootstrap};
  SBL_TRY(sbl_bootstrap_shape_check(&set->bootstrap));
  const sable_lwe_shape large = {params->word_bits,
                                 params->glwe_dimension * params->polynomial_size};
  const sable_lwe_shape small = {params->keyswitch_bits, params->lwe_dimension};
  set->block = params->under_small_key ? small : large;
  set->keyswitch = (sable_keyswitch_shape){.struct_size = sizeof set->keyswitch,
                                           .input = large,
                                           .output = small,
                                           .decomposition = params->keyswitch};
  return sbl_keyswitch_shape_check(&set->keyswitch);
}

static sable_status check_values(const sable_tfhe_params *params) {
  SBL_TRY(check_range("message_bits", params->message_bits, 1, SBL_TFHE_MAX_MESSAGE_BITS));
  SBL_TRY(check_range("max_norm", params->max_norm, 1, MAX_NORM));
  if (params->polynomial_size < 2U << params->message_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "polynomial_size is %u; a table of %u bits needs %u or more",
                    params->polynomial_size, params->message_bits, 2U << params->message_bits);
  if (params->centred && params->group_size != 1)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "centred is set, which needs a group_size of 1, not %u",
                    params->group_size);
  if (params->under_small_key && params->keyswitch_bits != params->word_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "under_small_key is set, which needs keyswitch_bits of %u, not %u",
                    params->word_bits, params->keyswitch_bits);
  if (params->log2_failure_bound > 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "log2_failure_bound is %d; it must be negative, or 0 for -128",
                    params->log2_failure_bound);
  SBL_TRY(check_noise("lwe_noise", params->lwe_noise, params->word_bits, params->keyswitch_bits));
  return check_noise("glwe_noise", params->glwe_noise, params->word_bits, params->word_bits);
}

/* The name of the named set with the same values, which is left in `named`; or NULL. */
static const char *find_named(sable_tfhe_params *named, const sable_tfhe_params *params) {
  uint8_t ours[SBL_TFHE_PARAMS_SIZE];
  uint8_t theirs[SBL_TFHE_PARAMS_SIZE];
  sbl_tfhe_params_encode(ours, params);
  for (size_t i = 0; sable_tfhe_params_name_at(i); i++) {
    (void)sable_tfhe_params_named(named, sable_tfhe_params_name_at(i));
    sbl_tfhe_params_encode(theirs, named);
    if (memcmp(ours, theirs, sizeof ours) == 0)
      return sable_tfhe_params_name_at(i);
  }
  return NULL;
}

static const char *name_of(const sable_tfhe_params *params, bool insecure) {
  sable_tfhe_params named = {.struct_size = sizeof named};
  const char *name = find_named(&named, params);
  if (name)
    return name;
  return insecure ? "insecure-custom" : "custom";
}

static void derive_info(sbl_tfhe_set *set) {
  sable_tfhe_params_info *info = &set->info;
  info->struct_size = sizeof *info;
  info->block_size = sbl_lwe_size(set->block, 1);
  info->server_key_size = sbl_size_add(sbl_keyswitch_raw_size(&set->keyswitch, true),
                                       sbl_bootstrap_raw_size(&set->bootstrap, true));
  sbl_tfhe_model_noise(set);
  info->insecure = sbl_tfhe_find_weakness(set).reason[0] != '\0';
  (void)snprintf(info->name, sizeof info->name, "%s", name_of(&set->params, info->insecure));
}

sable_status sbl_tfhe_set_create(sbl_tfhe_set *set, const sable_tfhe_params *params) {
  *set = (sbl_tfhe_set){.params.struct_size = sizeof set->params};
  SBL_TRY(params ? sbl_struct_read(&set->params, sizeof set->params, params)
                 : sable_tfhe_params_named(&set->params, "default"));
  if (check_shapes(set) != SABLE_OK || check_values(&set->params) != SABLE_OK)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "invalid TFHE parameters: %s", sable_last_error());
  derive_info(set);
  return SABLE_OK;
}

sable_status sbl_tfhe_set_create_for_keys(sbl_tfhe_set *set, const sable_tfhe_params *params) {
  SBL_TRY(sbl_tfhe_set_create(set, params));
  if (set->info.insecure && !set->params.allow_insecure)
    return SBL_FAIL(SABLE_ERROR_INSECURE, "weak TFHE parameters: %s, or set allow_insecure",
                    sbl_tfhe_find_weakness(set).reason);
  if (set->info.log2_failure > sbl_tfhe_log2_failure_bound(set) && !set->params.allow_insecure)
    return SBL_FAIL(
        SABLE_ERROR_NOISE,
        "unreliable TFHE parameters: a lookup would fail with probability 2^%.1f, above "
        "2^%d; lower message_bits or max_norm, raise polynomial_size or the levels, or "
        "state the rate in log2_failure_bound",
        set->info.log2_failure, sbl_tfhe_log2_failure_bound(set));
  return SABLE_OK;
}

void sbl_tfhe_set_admit(sbl_tfhe_set *set) {
  sable_tfhe_params named = {.struct_size = sizeof named};
  if (find_named(&named, &set->params))
    set->params.log2_failure_bound = named.log2_failure_bound;
  else if (set->info.log2_failure > sbl_tfhe_log2_failure_bound(set))
    set->params.log2_failure_bound = (int32_t)ceil(set->info.log2_failure);
  set->params.allow_insecure = set->info.insecure;
}

sable_tfhe_noise sbl_tfhe_keyswitch_noise(const sable_tfhe_params *params) {
  sable_tfhe_noise noise = params->lwe_noise;
  if (noise.bound_log != 0)
    noise.bound_log -= params->word_bits - params->keyswitch_bits;
  return noise;
}

sable_status sable_tfhe_params_check(const sable_tfhe_params *params) {
  SBL_REQUIRE(params);
  sbl_tfhe_set set;
  return sbl_tfhe_set_create_for_keys(&set, params);
}

sable_status sable_tfhe_params_describe(sable_tfhe_params_info *info,
                                        const sable_tfhe_params *params) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(params);
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_create(&set, params));
  return sbl_struct_write(info, &set.info, sizeof set.info);
}
