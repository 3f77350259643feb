/* The two parts of a server key that the circuit bootstrap needs. */
#include "tfhe/wide_key.h"
#include "base/status.h"
#include "tfhe/wide.h"

void sbl_wide_key_design(sbl_part_design *designs, const sbl_wide_set *wide) {
  const sable_tfhe_noise noise = wide->base.params.glwe_noise;
  designs[SBL_TFHE_WIDE_ROTATION_PART] = (sbl_part_design){
      .sort = SBL_PART_BOOTSTRAP, .bootstrap = sbl_wide_rotation_shape(wide), .noise = noise};
  designs[SBL_TFHE_WIDE_PACKING_PART] = (sbl_part_design){
      .sort = SBL_PART_PACKING, .packing = sbl_wide_packing_shape(wide), .noise = noise};
}

static bool design(sbl_part_design *designs, const sbl_tfhe_set *set) {
  sbl_wide_set wide;
  if (sbl_wide_set_derive(&wide, set) != SABLE_OK)
    return false;
  sbl_wide_key_design(designs, &wide);
  return true;
}

static sbl_wide_set set_of(const sbl_tfhe_set *base, const sbl_part_design *rotation,
                           const sbl_part_design *packing) {
  return (sbl_wide_set){*base, rotation->bootstrap.decomposition, packing->packing.decomposition};
}

/* A stored key may have any decompositions with which the widest lookup works. */
static bool fits(const sbl_part_design *designs, const sbl_tfhe_set *set) {
  const sbl_part_design *rotation = &designs[SBL_TFHE_WIDE_ROTATION_PART];
  const sbl_part_design *packing = &designs[SBL_TFHE_WIDE_PACKING_PART];
  const sbl_wide_set wide = set_of(set, rotation, packing);
  sbl_part_design expected[SBL_TFHE_PART_COUNT];
  sbl_wide_key_design(expected, &wide);
  sable_ggsw_shape selectors;
  return sbl_part_designs_equal(rotation, &expected[SBL_TFHE_WIDE_ROTATION_PART]) &&
         sbl_part_designs_equal(packing, &expected[SBL_TFHE_WIDE_PACKING_PART]) &&
         sbl_wide_base_check(set) == SABLE_OK &&
         sbl_wide_choose_selectors(&selectors, &wide, SABLE_LOOKUP_MAX_INPUT_BITS,
                                   SBL_PROMISED_XOR_COUNT) == SABLE_OK;
}

static sable_status generate(sbl_key_part *parts, const sbl_tfhe_secret_key *secret) {
  SBL_TRY(sbl_bootstrap_part_generate(&parts[SBL_TFHE_WIDE_ROTATION_PART], secret->small_bits,
                                      secret->large_bits));
  return sbl_packing_part_generate(&parts[SBL_TFHE_WIDE_PACKING_PART], secret->large_bits,
                                   secret->large_bits);
}

const sbl_tfhe_feature sbl_tfhe_wide_feature = {
    .purpose = "lookups of more than 4 bits",
    .request = SBL_TFHE_WIDE_LOOKUPS,
    .mend = "make one with `sable keygen --wide-lookups --from secret.key`, or in a program with "
            "the option `wide_lookups`",
    .design = design,
    .fits = fits,
    .generate = generate};

sable_status sbl_wide_key_set(sbl_wide_set *wide, const sable_server_key *key) {
  const sbl_tfhe_set *base = NULL;
  const sbl_part_design *rotation = NULL;
  const sbl_part_design *packing = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&base, key));
  SBL_TRY(sbl_wide_base_check(base));
  SBL_TRY(sbl_tfhe_part_design(&rotation, key, SBL_TFHE_WIDE_ROTATION_PART));
  SBL_TRY(sbl_tfhe_part_design(&packing, key, SBL_TFHE_WIDE_PACKING_PART));
  *wide = set_of(base, rotation, packing);
  return SABLE_OK;
}

sable_status sbl_wide_key_raw(sable_stream *stream, const sable_bootstrap_key **rotation,
                              const sable_packing_key **packing, const sable_server_key *key) {
  sbl_device_part part;
  SBL_TRY(sbl_tfhe_part_on_device(stream, &part, key, SBL_TFHE_WIDE_ROTATION_PART));
  *rotation = part.bootstrap;
  SBL_TRY(sbl_tfhe_part_on_device(stream, &part, key, SBL_TFHE_WIDE_PACKING_PART));
  *packing = part.packing;
  return SABLE_OK;
}
