/* The named parameter sets. */
#include <string.h>

#include "base/size.h"
#include "base/status.h"
#include "sable/tfhe.h"

/* 64-bit words, T-uniform noise and a keyswitch modulo 2^32. */
#define WIDE_SET(bits, norm, n, k, size, group, lwe_bound, glwe_bound)                             \
  .message_bits = (bits), .max_norm = (norm), .word_bits = 64, .lwe_dimension = (n),               \
  .glwe_dimension = (k), .polynomial_size = (size), .group_size = (group), .keyswitch_bits = 32,   \
  .lwe_noise = {.bound_log = (lwe_bound)}, .glwe_noise = {.bound_log = (glwe_bound)},              \
  .centred = (group) == 1

/* All but the last are the sets that TFHE-rs 1.7 publishes. */
static const struct {
  const char *name;
  sable_tfhe_params params;
} named_sets[] = {
    {"default",
     {WIDE_SET(4, 5, 920, 1, 2048, 4, 45, 17), .bootstrap = {22, 1}, .keyswitch = {3, 5}}},
    {"4bit-classic",
     {WIDE_SET(4, 5, 918, 1, 2048, 1, 45, 17), .bootstrap = {23, 1}, .keyswitch = {4, 4}}},
    {"4bit-group3",
     {WIDE_SET(4, 5, 879, 1, 2048, 3, 46, 17), .bootstrap = {14, 2}, .keyswitch = {2, 8}}},
    {"2bit", {WIDE_SET(2, 3, 760, 1, 2048, 4, 49, 17), .bootstrap = {22, 1}, .keyswitch = {3, 4}}},
    {"2bit-classic",
     {WIDE_SET(2, 3, 879, 4, 512, 1, 46, 17), .bootstrap = {23, 1}, .keyswitch = {5, 3}}},
    {"6bit", {WIDE_SET(6, 9, 1040, 1, 8192, 4, 42, 3), .bootstrap = {14, 2}, .keyswitch = {3, 6}}},
    {"6bit-classic",
     {WIDE_SET(6, 9, 1077, 1, 8192, 1, 41, 3), .bootstrap = {15, 2}, .keyswitch = {4, 5}}},
    {"8bit",
     {WIDE_SET(8, 17, 1117, 1, 65536, 1, 40, 3), .bootstrap = {11, 3}, .keyswitch = {3, 7}}},
    {"boolean",
     {.message_bits = 1,
      .max_norm = 3,
      .word_bits = 32,
      .lwe_dimension = 805,
      .glwe_dimension = 3,
      .polynomial_size = 512,
      .group_size = 1,
      .keyswitch_bits = 32,
      .lwe_noise = {.deviation = 5.8616e-6},
      .glwe_noise = {.deviation = 9.3153e-10},
      .bootstrap = {10, 2},
      .keyswitch = {3, 5},
      .under_small_key = true,
      .log2_failure_bound = -64}},
    /* The default set with tiny dimensions, so that it takes the same paths. */
    {"insecure-test",
     {WIDE_SET(4, 5, 16, 1, 256, 4, 45, 17), .bootstrap = {22, 1}, .keyswitch = {3, 5},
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
