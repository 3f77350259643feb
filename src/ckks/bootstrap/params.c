/* The parameters: a traded chain at the scale 2^40, with the reserved levels stacked on it. */
#include <math.h>

#include "base/size.h"
#include "base/status.h"
#include "ckks/bootstrap/layout.h"
#include "ckks/chain.h"
#include "rlwe/params.h"

enum { NAMED_DEPTH = 13, MOST_DEPTH = 80 };
enum { SMALLEST_SECURE_SIZE = 1 << 16, LARGEST_SIZE = 1 << 17 };
enum { SCALE_BITS = 40, BASE_BITS = 50 };

/* From the bottom up. The sine's last steps amplify noise least, so they take the small primes that
 * the top level leaves over. A matrix needs about 46 bits, and passes on what it has not used. */
static const sbl_ckks_upper_level reserved[SBL_BOOTSTRAP_RESERVED_LEVELS] = {
    {2, 30, true},  {2, 30, true},  {2, 30, true},  {2, 30, true},  {2, 30, false}, {2, 30, false},
    {2, 30, false}, {2, 30, false}, {2, 29, false}, {2, 29, false}, {1, 29, false}};

static sable_status read_needs(sable_ckks_bootstrap_needs *needs,
                               const sable_ckks_bootstrap_needs *given) {
  SBL_TRY(sbl_struct_read(needs, sizeof *needs, given));
  if (needs->depth > MOST_DEPTH)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the depth is %u; it can be at most %d", needs->depth,
                    MOST_DEPTH);
  if (needs->polynomial_size != 0 && sable_rlwe_secure_bits(needs->polynomial_size) == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the polynomial size is %u; it must be a power of two from 2^10 to 2^17",
                    needs->polynomial_size);
  needs->depth = needs->depth ? needs->depth : NAMED_DEPTH;
  needs->magnitude = needs->magnitude != 0 ? needs->magnitude : 1;
  needs->allow_insecure &= needs->polynomial_size != 0;
  return SABLE_OK;
}

static sable_status choose_in_ring(sable_rlwe_params *params,
                                   const sable_ckks_bootstrap_needs *needs, uint32_t size) {
  *params = (sable_rlwe_params){.struct_size = sizeof *params,
                                .polynomial_size = size,
                                .word_bits = 32,
                                .slot_generator = 5,
                                .allow_insecure = needs->allow_insecure};
  const sbl_ckks_chain chain = {SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL + needs->depth, SCALE_BITS,
                                BASE_BITS};
  if (!sbl_ckks_build_tall_chain(params, &chain, reserved, SBL_COUNT_OF(reserved)))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "N = %u has too few primes for depth %u; lower the depth",
                    size, needs->depth);
  const sable_ckks_settings settings = {.struct_size = sizeof settings,
                                        .magnitude = needs->magnitude,
                                        .scales = {exp2(SCALE_BITS)},
                                        .reserved_levels = SBL_BOOTSTRAP_RESERVED_LEVELS};
  SBL_TRY(sable_ckks_params_complete(params, &settings));
  /* The sparse secret's security has been estimated for the large rings only. */
  const bool ring_suits = size >= SMALLEST_SECURE_SIZE || needs->allow_insecure;
  if (!ring_suits || sable_rlwe_choose_special_primes(params) != SABLE_OK)
    return SBL_FAIL(SABLE_ERROR_INSECURE, "bootstrapping with depth %u is not secure at N = %u; %s",
                    needs->depth, size,
                    size < LARGEST_SIZE ? "raise `polynomial_size`, or leave it 0"
                                        : "lower the depth");
  return SABLE_OK;
}

/* Beyond this many digits, the next ring is quicker and has smaller keys. */
static bool has_few_digits(const sable_rlwe_params *params) {
  enum { MOST_DIGITS = 8 };
  return params->modulus_count <= MOST_DIGITS * params->digit_size;
}

sable_status sable_ckks_bootstrap_params_choose(sable_rlwe_params *params,
                                                const sable_ckks_bootstrap_needs *needs) {
  SBL_REQUIRE(params);
  sable_ckks_bootstrap_needs ours;
  SBL_TRY(read_needs(&ours, needs));
  sable_rlwe_params chosen;
  if (ours.polynomial_size != 0)
    SBL_TRY(choose_in_ring(&chosen, &ours, ours.polynomial_size));
  else if (choose_in_ring(&chosen, &ours, SMALLEST_SECURE_SIZE) != SABLE_OK ||
           !has_few_digits(&chosen))
    SBL_TRY(choose_in_ring(&chosen, &ours, LARGEST_SIZE));
  return sbl_struct_write(params, &chosen, sizeof chosen);
}
