/* The named parameter sets. */
#include <string.h>

#include "base/size.h"
#include "base/status.h"
#include "sable/tfhe.h"

static const struct {
  const char *name;
  sable_tfhe_params params;
} named_sets[] = {
    /* TFHE-rs 1.7's 4-bit set for groups of 4, with its keyswitch taken modulo 2^32. */
    {"default",
     {.message_bits = 4,
      .max_norm = 5,
      .word_bits = 64,
      .lwe_dimension = 920,
      .glwe_dimension = 1,
      .polynomial_size = 2048,
      .group_size = 4,
      .keyswitch_bits = 32,
      .lwe_noise = {.bound_log = 45},
      .glwe_noise = {.bound_log = 17},
      .bootstrap = {.base_log = 22, .level_count = 1},
      .keyswitch = {.base_log = 3, .level_count = 5}}},
    /* The default set with tiny dimensions, so that it takes the same paths. */
    {"insecure-test",
     {.message_bits = 4,
      .max_norm = 5,
      .word_bits = 64,
      .lwe_dimension = 16,
      .glwe_dimension = 1,
      .polynomial_size = 256,
      .group_size = 4,
      .keyswitch_bits = 32,
      .lwe_noise = {.bound_log = 45},
      .glwe_noise = {.bound_log = 17},
      .bootstrap = {.base_log = 22, .level_count = 1},
      .keyswitch = {.base_log = 3, .level_count = 5},
      .allow_insecure = true}},
};

const char *sable_tfhe_params_name_at(size_t index) {
  return index < SBL_COUNT_OF(named_sets) ? named_sets[index].name : NULL;
}

static sable_status refuse_name(const char *name) {
  sbl_set_error("there is no TFHE parameter set \"%.64s\"; use %s", name, named_sets[0].name);
  for (size_t i = 1; i < SBL_COUNT_OF(named_sets); i++)
    sbl_set_error("%s%s%s", sable_last_error(), i + 1 < SBL_COUNT_OF(named_sets) ? ", " : " or ",
                  named_sets[i].name);
  return SABLE_ERROR_ARGUMENT;
}

sable_status sable_tfhe_params_named(sable_tfhe_params *params, const char *name) {
  SBL_REQUIRE(params);
  SBL_REQUIRE(name);
  for (size_t i = 0; i < SBL_COUNT_OF(named_sets); i++)
    if (strcmp(name, named_sets[i].name) == 0)
      return sbl_struct_write(params, &named_sets[i].params, sizeof named_sets[i].params);
  return refuse_name(name);
}
