/* Which parts a server key can have, and which it gets. */
#include "base/status.h"
#include "tfhe/arrival.h"
#include "tfhe/compression.h"
#include "tfhe/dense.h"
#include "tfhe/params.h"
#include "tfhe/server_key.h"
#include "tfhe/wide_key.h"

static bool design_lookup(sbl_part_design *designs, const sbl_tfhe_set *set) {
  designs[SBL_TFHE_KEYSWITCH_PART] =
      (sbl_part_design){.sort = SBL_PART_KEYSWITCH,
                        .keyswitch = set->keyswitch,
                        .noise = sbl_tfhe_keyswitch_noise(&set->params)};
  designs[SBL_TFHE_BOOTSTRAP_PART] = (sbl_part_design){
      .sort = SBL_PART_BOOTSTRAP, .bootstrap = set->bootstrap, .noise = set->params.glwe_noise};
  return true;
}

/* The parameters fix these two. */
static bool lookup_fits(const sbl_part_design *designs, const sbl_tfhe_set *set) {
  const sbl_tfhe_key_plan fixed = sbl_tfhe_least_plan(set, true);
  return sbl_part_designs_equal(&designs[SBL_TFHE_KEYSWITCH_PART],
                                &fixed.designs[SBL_TFHE_KEYSWITCH_PART]) &&
         sbl_part_designs_equal(&designs[SBL_TFHE_BOOTSTRAP_PART],
                                &fixed.designs[SBL_TFHE_BOOTSTRAP_PART]);
}

static sable_status generate_lookup(sbl_key_part *parts, const sbl_tfhe_secret_key *secret) {
  SBL_TRY(sbl_keyswitch_part_generate(&parts[SBL_TFHE_KEYSWITCH_PART], secret->large_bits,
                                      secret->small_bits));
  return sbl_bootstrap_part_generate(&parts[SBL_TFHE_BOOTSTRAP_PART], secret->small_bits,
                                     secret->large_bits);
}

static const sbl_tfhe_feature lookup_feature = {.purpose = "lookups",
                                                .design = design_lookup,
                                                .fits = lookup_fits,
                                                .generate = generate_lookup};

static const sbl_tfhe_part_row rows[SBL_TFHE_PART_COUNT] = {
    [SBL_TFHE_KEYSWITCH_PART] = {SBL_TAG('K', 'S', 'W', 'K'), SBL_PART_KEYSWITCH, "keyswitch",
                                 &lookup_feature},
    [SBL_TFHE_BOOTSTRAP_PART] = {SBL_TAG('B', 'O', 'O', 'T'), SBL_PART_BOOTSTRAP, "bootstrap",
                                 &lookup_feature},
    [SBL_TFHE_ARRIVAL_PART] = {SBL_TAG('A', 'R', 'R', 'V'), SBL_PART_KEYSWITCH, "arrival",
                               &sbl_tfhe_arrival_feature},
    [SBL_TFHE_COMPRESSION_PART] = {SBL_TAG('C', 'O', 'M', 'P'), SBL_PART_PACKING, "compression",
                                   &sbl_tfhe_compression_feature},
    [SBL_TFHE_WIDE_ROTATION_PART] = {SBL_TAG('W', 'R', 'O', 'T'), SBL_PART_BOOTSTRAP,
                                     "wide bootstrap", &sbl_tfhe_wide_feature},
    [SBL_TFHE_WIDE_PACKING_PART] = {SBL_TAG('W', 'P', 'C', 'K'), SBL_PART_PACKING, "wide packing",
                                    &sbl_tfhe_wide_feature},
    [SBL_TFHE_DENSE_PART] = {SBL_TAG('D', 'P', 'C', 'K'), SBL_PART_PACKING, "dense packing",
                             &sbl_tfhe_dense_feature},
};

const sbl_tfhe_part_row *sbl_tfhe_part_row_of(sbl_tfhe_part part) {
  return &rows[part];
}

static bool opens_feature(size_t part) {
  return part == 0 || rows[part].feature != rows[part - 1].feature;
}

sbl_tfhe_key_plan sbl_tfhe_least_plan(const sbl_tfhe_set *set, bool seeded) {
  sbl_tfhe_key_plan plan = {0};
  design_lookup(plan.designs, set);
  plan.seeded[SBL_TFHE_KEYSWITCH_PART] = plan.seeded[SBL_TFHE_BOOTSTRAP_PART] = seeded;
  return plan;
}

static sable_status check_part(const sbl_part_design *designs, size_t part,
                               const sbl_tfhe_set *set) {
  const sbl_tfhe_part_row *row = &rows[part];
  const bool present = designs[part].sort != SBL_PART_ABSENT;
  const bool neighbour_present = part == 0 || designs[part - 1].sort != SBL_PART_ABSENT;
  if (present != neighbour_present && (part == 0 || !opens_feature(part)))
    return SBL_FAIL(SABLE_ERROR_FORMAT, "a part for %s is missing", row->feature->purpose);
  if (present && designs[part].sort != row->sort)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "its %s part is of the wrong sort", row->name);
  if (present && !set->info.insecure && !sbl_part_design_is_secure(&designs[part]))
    return SBL_FAIL(SABLE_ERROR_INSECURE, "its %s part has less than 128-bit security", row->name);
  return SABLE_OK;
}

sable_status sbl_tfhe_plan_check(const sbl_tfhe_key_plan *plan, const sbl_tfhe_set *set) {
  for (size_t part = 0; part < SBL_TFHE_PART_COUNT; part++)
    SBL_TRY(check_part(plan->designs, part, set));
  for (size_t part = 0; part < SBL_TFHE_PART_COUNT; part++)
    if (opens_feature(part) && plan->designs[part].sort != SBL_PART_ABSENT &&
        !rows[part].feature->fits(plan->designs, set))
      return SBL_FAIL(SABLE_ERROR_FORMAT,
                      "its parts for %s do not fit its parameters, or would fail too often",
                      rows[part].feature->purpose);
  return SABLE_OK;
}

static sable_status plan_key(sbl_tfhe_key_plan *plan, const sbl_tfhe_set *set, uint32_t extras) {
  for (size_t part = 0; part < SBL_TFHE_PART_COUNT; part++) {
    const sbl_tfhe_feature *feature = rows[part].feature;
    plan->seeded[part] = true;
    if (!opens_feature(part) || (feature->request & ~extras) != 0)
      continue;
    sbl_tfhe_key_plan trial = *plan;
    if (feature->design(trial.designs, set))
      *plan = trial;
    else if (feature->request)
      return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                      "the parameters \"%s\" cannot have keys for %s; use the default ones",
                      set->info.name, feature->purpose);
  }
  if (sbl_tfhe_plan_check(plan, set) != SABLE_OK)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "cannot make a server key: %s", sable_last_error());
  return SABLE_OK;
}

static sable_status generate_parts(sbl_tfhe_server_key *key, const void *secret) {
  for (size_t part = 0; part < SBL_TFHE_PART_COUNT; part++)
    if (opens_feature(part) && key->parts[part].design.sort != SBL_PART_ABSENT)
      SBL_TRY(rows[part].feature->generate(key->parts, secret));
  return SABLE_OK;
}

sable_status sable_tfhe_server_key_generate(sable_server_key **key, const sable_secret_key *secret,
                                            const sable_tfhe_key_options *options) {
  SBL_REQUIRE(key);
  *key = NULL;
  sable_tfhe_key_options wanted;
  SBL_TRY(sbl_struct_read(&wanted, sizeof wanted, options));
  const uint32_t extras = (wanted.wide_lookups ? SBL_TFHE_WIDE_LOOKUPS : 0U) |
                          (wanted.transcipher ? SBL_TFHE_TRANSCIPHER : 0U);
  const sbl_tfhe_secret_key *opened = NULL;
  SBL_TRY(sbl_tfhe_secret_key_open(&opened, secret));
  sbl_tfhe_key_plan plan = {0};
  SBL_TRY(plan_key(&plan, &opened->set, extras));
  return sbl_tfhe_server_key_create(key, &secret->common.owner, &opened->set, &plan, generate_parts,
                                    opened);
}
