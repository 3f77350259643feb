#include <string.h>

#include "base/size.h"
#include "table/packed/packed.h"

enum { DEFAULT_SET, INSECURE_SET };
static const char *const NAMES[] = {[DEFAULT_SET] = "default", [INSECURE_SET] = "insecure-test"};

const sbl_packed_scheme *sbl_packed_scheme_of(sable_scheme scheme) {
  if (scheme == SABLE_SCHEME_BFV)
    return &sbl_bfv_tables;
  return scheme == SABLE_SCHEME_CKKS ? &sbl_ckks_tables : NULL;
}

static sable_status find_scheme(const sbl_packed_scheme **found, sable_scheme scheme) {
  *found = sbl_packed_scheme_of(scheme);
  if (!*found)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "only BFV and CKKS choose parameters from needs");
  return SABLE_OK;
}

const char *sable_table_needs_name_at(size_t index) {
  return index < SBL_COUNT_OF(NAMES) ? NAMES[index] : NULL;
}

sable_status sable_table_needs_named(sable_table_needs *needs, sable_scheme scheme,
                                     const char *name) {
  SBL_REQUIRE(needs);
  SBL_REQUIRE(name);
  const sbl_packed_scheme *found = NULL;
  SBL_TRY(find_scheme(&found, scheme));
  sable_table_needs named = found->defaults;
  named.insecure = strcmp(name, NAMES[INSECURE_SET]) == 0;
  if (!named.insecure && strcmp(name, NAMES[DEFAULT_SET]) != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s has no parameters '%s', only %s and %s",
                    sable_scheme_name(scheme), SBL_SHOW(name), NAMES[DEFAULT_SET],
                    NAMES[INSECURE_SET]);
  return sbl_struct_write(needs, &named, sizeof named);
}

/* A deep key fails at the default scale, so a failure offers a scale that does fit. */
static sable_status choose_or_advise(sable_rlwe_params *params, const sbl_packed_scheme *scheme,
                                     const sable_table_needs *needs) {
  enum { SCALE_STEP = 10, LEAST_SCALE = 30, MOST_SCALE = 400 };
  const sable_status status = scheme->choose(params, needs);
  if (status == SABLE_OK || status == SABLE_ERROR_MEMORY || needs->scale_bits > MOST_SCALE)
    return status;
  sable_rlwe_params trial = {.struct_size = sizeof trial};
  for (sable_table_needs less = *needs; less.scale_bits >= LEAST_SCALE + SCALE_STEP;) {
    less.scale_bits -= SCALE_STEP;
    if (scheme->choose(&trial, &less) == SABLE_OK)
      return SBL_FAIL(
          status,
          "no ring holds depth %u at a scale of %u bits; give --scale-bits %u, or a lower depth",
          needs->depth, needs->scale_bits, less.scale_bits);
  }
  return scheme->choose(params, needs); /* for its message */
}

sable_status sable_table_params_choose(sable_rlwe_params *params, const sable_table_needs *needs) {
  SBL_REQUIRE(params);
  SBL_REQUIRE(needs);
  sable_table_needs wanted;
  const sbl_packed_scheme *scheme = NULL;
  SBL_TRY(sbl_struct_read(&wanted, sizeof wanted, needs));
  SBL_TRY(find_scheme(&scheme, wanted.scheme));
  sable_rlwe_params chosen = {.struct_size = sizeof chosen};
  SBL_TRY(choose_or_advise(&chosen, scheme, &wanted));
  return sbl_struct_write(params, &chosen, sizeof chosen);
}

sable_status sable_table_needs_met(sable_table_needs *needs, const sable_rlwe_context *context) {
  SBL_REQUIRE(needs);
  SBL_REQUIRE(context);
  sable_table_needs met;
  SBL_TRY(sbl_packed_scheme_of(context->params.scheme)->describe(&met, context));
  return sbl_struct_write(needs, &met, sizeof met);
}
