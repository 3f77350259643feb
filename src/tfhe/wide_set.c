/* Derives the decompositions of wide lookups. Levels cost time and memory and bases cost nothing,
 * so each takes the fewest levels that will do, and the base with the least noise. */
#include "tfhe/wide_set.h"

#include <math.h>

#include "base/status.h"
#include "torus/torus.h"

enum { WORD_BITS = 64, MAX_BASE_LOG = 30, MAX_SELECTOR_BASE_LOG = 12, MAX_KEY_LEVELS = 4 };

static sable_glwe_shape glwe_shape(const sbl_tfhe_set *base) {
  return (sable_glwe_shape){WORD_BITS, base->params.glwe_dimension, base->params.polynomial_size};
}

sable_bootstrap_shape sbl_wide_rotation_shape(const sbl_wide_set *wide) {
  sable_bootstrap_shape shape = wide->base.bootstrap;
  shape.decomposition = wide->rotation;
  return shape;
}

sable_packing_shape sbl_wide_packing_shape(const sbl_wide_set *wide) {
  return (sable_packing_shape){.struct_size = sizeof(sable_packing_shape),
                               .input = wide->base.block,
                               .output = glwe_shape(&wide->base),
                               .decomposition = wide->packing,
                               .function_count = wide->base.params.glwe_dimension + 1};
}

sable_status sbl_wide_base_check(const sbl_tfhe_set *base) {
  const sable_tfhe_params *params = &base->params;
  if (params->message_bits != SBL_WIDE_MESSAGE_BITS || params->word_bits != WORD_BITS ||
      params->under_small_key)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "wide lookups need blocks of %d message bits in %d-bit words under the large "
                    "key, which the set \"%s\" does not have; use the default set",
                    SBL_WIDE_MESSAGE_BITS, WORD_BITS, base->info.name);
  if (sbl_bit_tolerance(base) <= 0 || SBL_PARITY_WEIGHT * sbl_extracted_bit_noise(base) > 1)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "the set \"%s\" is too noisy for wide lookups; use the default set",
                    base->info.name);
  return SABLE_OK;
}

/* The noise that a decomposition leads to, on any scale. */
typedef double noise_function(const sbl_wide_set *wide, sable_decomposition decomposition,
                              uint32_t cmux_count);

static sable_decomposition quietest(noise_function *noise_of, const sbl_wide_set *wide,
                                    uint32_t level_count, uint32_t max_base_log,
                                    uint32_t cmux_count) {
  sable_decomposition best = {1, level_count};
  double least = INFINITY;
  for (uint32_t base_log = 1; base_log <= max_base_log && base_log * level_count < WORD_BITS;
       base_log++) {
    const sable_decomposition candidate = {base_log, level_count};
    const double noise = noise_of(wide, candidate, cmux_count);
    if (noise < least) {
      least = noise;
      best = candidate;
    }
  }
  return best;
}

static double rotation_noise(const sbl_wide_set *wide, sable_decomposition decomposition,
                             uint32_t cmux_count) {
  sbl_wide_set candidate = *wide;
  candidate.rotation = decomposition;
  return cmux_count * sbl_wide_selector_noise(&candidate).rotation;
}

static double packing_noise(const sbl_wide_set *wide, sable_decomposition decomposition,
                            uint32_t cmux_count) {
  sbl_wide_set candidate = *wide;
  candidate.packing = decomposition;
  const sbl_selector_noise row = sbl_wide_selector_noise(&candidate);
  return cmux_count * (row.packing_rounding + row.packing_key);
}

/* False if even the most levels will not do. */
static bool find_selector(sable_decomposition *selector, const sbl_wide_set *wide,
                          uint32_t cmux_count, uint32_t xor_count) {
  for (uint32_t levels = 1; levels <= SBL_MAX_SELECTOR_LEVELS; levels++) {
    *selector = quietest(sbl_selected_bit_noise, wide, levels, MAX_SELECTOR_BASE_LOG, cmux_count);
    if (xor_count * sbl_selected_bit_noise(wide, *selector, cmux_count) <= 1)
      return true;
  }
  return false;
}

sable_status sbl_wide_choose_selectors(sable_ggsw_shape *shape, const sbl_wide_set *wide,
                                       uint32_t cmux_count, uint32_t xor_count) {
  shape->glwe = glwe_shape(&wide->base);
  if (find_selector(&shape->decomposition, wide, cmux_count, xor_count))
    return SABLE_OK;
  return SBL_FAIL(SABLE_ERROR_NOISE,
                  "this key can XOR at most %.0f results of %u-bit lookups, not %u; refresh them "
                  "with a lookup sooner",
                  floor(1 / sbl_selected_bit_noise(wide, shape->decomposition, cmux_count)),
                  cmux_count, xor_count);
}

/* The rotation's levels count first, because it takes nearly all of the time. */
sable_status sbl_wide_set_derive(sbl_wide_set *wide, const sbl_tfhe_set *base) {
  SBL_TRY(sbl_wide_base_check(base));
  *wide = (sbl_wide_set){*base, base->params.bootstrap, base->params.bootstrap};
  for (uint32_t rotation_levels = 1; rotation_levels <= MAX_KEY_LEVELS; rotation_levels++) {
    wide->rotation = quietest(rotation_noise, wide, rotation_levels, MAX_BASE_LOG, 1);
    for (uint32_t packing_levels = 1; packing_levels <= MAX_KEY_LEVELS; packing_levels++) {
      wide->packing = quietest(packing_noise, wide, packing_levels, MAX_BASE_LOG, 1);
      sable_decomposition selector;
      if (find_selector(&selector, wide, SABLE_LOOKUP_MAX_INPUT_BITS, SBL_PROMISED_XOR_COUNT))
        return SABLE_OK;
    }
  }
  return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                  "the large key of the set \"%s\" is too noisy for wide lookups; use the default "
                  "set",
                  base->info.name);
}

sable_status sable_lookup_describe(sable_lookup_info *info, const sable_tfhe_params *params) {
  SBL_REQUIRE(info);
  sbl_tfhe_set base;
  sbl_wide_set wide;
  sable_ggsw_shape selectors;
  SBL_TRY(sbl_tfhe_set_create(&base, params));
  SBL_TRY(sbl_wide_set_derive(&wide, &base));
  SBL_TRY(sbl_wide_choose_selectors(&selectors, &wide, SABLE_LOOKUP_MAX_INPUT_BITS, 1));
  const sable_bootstrap_shape rotation = sbl_wide_rotation_shape(&wide);
  const sable_packing_shape packing = sbl_wide_packing_shape(&wide);
  const sable_lookup_info ours = {
      .struct_size = sizeof ours,
      .bootstrap = wide.rotation,
      .packing = wide.packing,
      .selector = selectors.decomposition,
      .key_size = sbl_bootstrap_raw_size(&rotation, true) + sbl_packing_raw_size(&packing, true),
      .result_noise =
          sbl_selected_bit_noise(&wide, selectors.decomposition, SABLE_LOOKUP_MAX_INPUT_BITS)};
  return sbl_struct_write(info, &ours, sizeof ours);
}
