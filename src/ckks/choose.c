/* Parameters from what a user needs: for each ring in turn, the smallest scale at which the tracked
 * bounds of a model program give the precision. */
#include <math.h>

#include "base/size.h"
#include "base/status.h"
#include "ckks/chain.h"
#include "ckks/sharing.h"
#include "rlwe/noise.h"

enum { SMALLEST_SIZE = 1 << 10, LARGEST_SIZE = 1 << 17 };
enum { DEFAULT_PRECISION = 20, FEWEST_SCALE_BITS = 20, MOST_SCALE_BITS = 400 };
enum { MOST_FREE_BITS = 16 };
enum { MOST_MODULUS_BITS = 5000 }; /* of insecure parameters */

/* Level 0 has these bits beyond its largest value: the sign, and room for errors. */
static const double BASE_SPARE_BITS = 2;

/* How far a level's scale, or the modulus of level 0, may fall from what was planned. */
static const double MOST_STRAY_BITS = 0.9;

typedef struct ckks_request {
  sable_ckks_needs needs; /* without zeros, and `result_magnitude` is at least `magnitude` */
  sable_ckks_sharing sharing;
  bool room_is_stated;
} ckks_request;

/* What the model program's values stay below until they are summed. */
static double term_magnitude(const sable_ckks_needs *needs) {
  return fmax(needs->magnitude, needs->result_magnitude / (double)needs->term_count);
}

static sable_status check_needs(const sable_ckks_needs *needs) {
  if (needs->depth >= SABLE_RLWE_MAX_LEVELS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the depth is %u; it can be at most %d", needs->depth,
                    SABLE_RLWE_MAX_LEVELS - 1);
  if (!(needs->magnitude >= 0 && needs->result_magnitude >= 0) || isinf(needs->magnitude) ||
      isinf(needs->result_magnitude))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the magnitudes are %g and %g; they must be positive and finite",
                    needs->magnitude, needs->result_magnitude);
  if (needs->stays_small && needs->result_magnitude == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`stays_small` needs a `result_magnitude`");
  if (needs->scale_bits != 0 &&
      (needs->scale_bits < FEWEST_SCALE_BITS || needs->scale_bits > MOST_SCALE_BITS))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`scale_bits` is %u; it must be from %d to %d",
                    needs->scale_bits, FEWEST_SCALE_BITS, MOST_SCALE_BITS);
  if (needs->word_bits != 0 && needs->word_bits != 32 && needs->word_bits != 64)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`word_bits` is %u; it must be 32 or 64",
                    needs->word_bits);
  if (needs->polynomial_size != 0 && sable_rlwe_secure_bits(needs->polynomial_size) == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the polynomial size is %u; it must be a power of two from %d to %d",
                    needs->polynomial_size, SMALLEST_SIZE, LARGEST_SIZE);
  const uint32_t most_slots = (needs->polynomial_size ? needs->polynomial_size : LARGEST_SIZE) / 2;
  if (needs->slot_count > most_slots)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%u slots were asked for, but a vector has at most %u; use a batch of vectors",
                    needs->slot_count, most_slots);
  return SABLE_OK;
}

static sable_status read_request(ckks_request *request, const sable_ckks_needs *given) {
  sable_ckks_needs *needs = &request->needs;
  SBL_TRY(sbl_struct_read(needs, sizeof *needs, given));
  SBL_TRY(check_needs(needs));
  SBL_TRY(sbl_ckks_read_sharing(&request->sharing, needs->sharing));
  needs->precision_bits = needs->precision_bits ? needs->precision_bits : DEFAULT_PRECISION;
  needs->word_bits = needs->word_bits ? needs->word_bits : 32;
  needs->term_count = needs->term_count ? needs->term_count : 1;
  needs->magnitude = needs->magnitude > 0 ? needs->magnitude : 1;
  needs->allow_insecure &= needs->polynomial_size != 0;
  request->room_is_stated = needs->result_magnitude > 0;
  if (!request->room_is_stated)
    needs->result_magnitude =
        pow(fmax(needs->magnitude, 1), exp2(needs->depth)) * (double)needs->term_count;
  needs->result_magnitude = fmax(needs->result_magnitude, needs->magnitude);
  if (log2(needs->result_magnitude) > MOST_SCALE_BITS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "at depth %u, inputs of %g may give results beyond 2^%d; state a smaller "
                    "`result_magnitude`",
                    needs->depth, needs->magnitude, MOST_SCALE_BITS);
  return SABLE_OK;
}

/* The model program's precision: a public key's encryption is squared and rotated at every level,
 * and the sum rotates each term once more. */
static double model_precision(const sable_rlwe_params *params, const sable_ckks_settings *settings,
                              const ckks_request *request) {
  const sable_ckks_needs *needs = &request->needs;
  const uint32_t size = params->polynomial_size;
  const double rounding = sbl_rlwe_rounding_variance(size, 2);
  sbl_ckks_state state = {.scale = settings->scales[needs->depth],
                          .slot_count = size / 2.0,
                          .magnitude = needs->magnitude,
                          .norm = needs->magnitude};
  state.noise = state.slot_count / state.scale;
  sbl_ckks_add_noise(&state, size, sbl_rlwe_public_variance(params), 2);
  for (uint32_t level = needs->depth;; level--) {
    const double switching = sbl_rlwe_switch_variance(params, level);
    sbl_ckks_add_noise(&state, size, switching + rounding, 2);
    if (level == 0)
      break;
    /* Values below 1 shrink when they are squared, but need not under other factors. */
    state.magnitude = state.norm = fmax(state.magnitude, 1);
    state = sbl_ckks_product_state(&state, &state);
    sbl_ckks_add_noise(&state, size, switching, 2);
    state.scale = settings->scales[level - 1];
    sbl_ckks_add_rescale_noise(&state, size, 2);
    sbl_ckks_limit_magnitude(&state, size, term_magnitude(needs));
  }
  state.noise *= (double)needs->term_count;
  return -log2(needs->sharing ? sbl_ckks_flooded_noise(&state, size, &request->sharing)
                              : state.noise);
}

/* No smaller scale can give the precision: noise begins above N, and squaring multiplies it. */
static double least_scale_bits(const ckks_request *request, uint32_t size) {
  const sable_ckks_needs *needs = &request->needs;
  sbl_ckks_state state = {.scale = 1, .noise = size * (double)needs->term_count};
  double magnitude = needs->magnitude;
  for (uint32_t level = 0; level < needs->depth; level++) {
    state.noise *= 2 * fmax(magnitude, 1);
    magnitude = fmin(magnitude * magnitude, term_magnitude(needs));
  }
  const double noise =
      needs->sharing ? sbl_ckks_flooded_noise(&state, size, &request->sharing) : state.noise;
  return fmax(floor(log2(noise)) + needs->precision_bits, FEWEST_SCALE_BITS);
}

typedef enum chain_outcome {
  CHAIN_FITS,
  CHAIN_IMPRECISE,
  CHAIN_TOO_LARGE,
  CHAIN_LACKS_PRIMES
} chain_outcome;

static chain_outcome try_chain(sable_rlwe_params *params, sbl_ckks_chain_builder *build,
                               const sbl_ckks_chain *chain, const ckks_request *request) {
  const sable_ckks_needs *needs = &request->needs;
  sable_ckks_settings settings = {.struct_size = sizeof settings,
                                  .magnitude = needs->magnitude,
                                  .promise = needs->stays_small ? needs->result_magnitude : 0,
                                  .scales = {exp2(chain->scale_bits)}};
  if (!build(params, chain) || sable_ckks_params_complete(params, &settings) != SABLE_OK ||
      sable_ckks_settings_of(&settings, params) != SABLE_OK)
    return CHAIN_LACKS_PRIMES;
  const sable_rlwe_level base = params->levels[0];
  double stray = chain->base_bits - sbl_rlwe_prime_bits(params, base.first_prime, base.prime_count);
  for (uint32_t level = 1; level <= chain->depth; level++)
    stray = fmax(stray, fabs(log2(settings.scales[level]) - chain->scale_bits));
  if (stray > MOST_STRAY_BITS)
    return CHAIN_LACKS_PRIMES;

  params->digit_size = needs->digit_size;
  if (sable_rlwe_choose_special_primes(params) != SABLE_OK)
    return CHAIN_TOO_LARGE;
  return needs->scale_bits || model_precision(params, &settings, request) >= needs->precision_bits
             ? CHAIN_FITS
             : CHAIN_IMPRECISE;
}

/* Users rarely count every addition. So level 0 gets more room, where that costs no limb or digit.
 */
static void add_free_room(sable_rlwe_params *params, sbl_ckks_chain_builder *build,
                          const sbl_ckks_chain *chain, const ckks_request *request) {
  for (int bits = MOST_FREE_BITS; bits > 0 && !request->room_is_stated; bits /= 2) {
    sable_rlwe_params roomy = *params;
    const sbl_ckks_chain wider = {chain->depth, chain->scale_bits, chain->base_bits + bits};
    if (try_chain(&roomy, build, &wider, request) == CHAIN_FITS &&
        roomy.modulus_count <= params->modulus_count &&
        roomy.special_count <= params->special_count && roomy.digit_size >= params->digit_size) {
      *params = roomy;
      return;
    }
  }
}

/* The best outcome of any scale and kind of chain in the parameters' ring. */
static chain_outcome try_ring(sable_rlwe_params *params, const ckks_request *request) {
  static sbl_ckks_chain_builder *const builders[] = {sbl_ckks_build_traded_chain,
                                                     sbl_ckks_build_stacked_chain};
  const sable_ckks_needs *needs = &request->needs;
  const uint32_t size = params->polynomial_size;
  const double least = needs->scale_bits ? needs->scale_bits : least_scale_bits(request, size);
  const uint32_t most = needs->scale_bits ? needs->scale_bits : MOST_SCALE_BITS;
  const double most_bits = needs->allow_insecure ? MOST_MODULUS_BITS : sable_rlwe_secure_bits(size);
  chain_outcome best = CHAIN_LACKS_PRIMES;
  for (uint32_t bits = (uint32_t)fmin(least, most + 1); bits <= most; bits++) {
    const sbl_ckks_chain chain = {needs->depth, bits,
                                  bits + log2(fmax(needs->result_magnitude, 1)) + BASE_SPARE_BITS};
    if (chain.base_bits + chain.depth * bits > most_bits)
      return CHAIN_TOO_LARGE;
    for (size_t i = 0; i < SBL_COUNT_OF(builders); i++) {
      const chain_outcome outcome = try_chain(params, builders[i], &chain, request);
      best = outcome < best ? outcome : best;
      if (outcome == CHAIN_FITS) {
        add_free_room(params, builders[i], &chain, request);
        return outcome;
      }
    }
  }
  return needs->scale_bits ? best : CHAIN_TOO_LARGE;
}

sable_status sable_ckks_params_choose(sable_rlwe_params *params, const sable_ckks_needs *needs) {
  SBL_REQUIRE(params);
  SBL_REQUIRE(needs);
  ckks_request request;
  SBL_TRY(read_request(&request, needs));
  const sable_ckks_needs *ours = &request.needs;
  const uint32_t first = ours->polynomial_size ? ours->polynomial_size : SMALLEST_SIZE;
  const uint32_t last = ours->polynomial_size ? ours->polynomial_size : LARGEST_SIZE;
  chain_outcome outcome = CHAIN_TOO_LARGE;
  for (uint32_t size = first; size <= last; size *= 2) {
    if (size / 2 < ours->slot_count)
      continue;
    sable_rlwe_params chosen = {.struct_size = sizeof chosen,
                                .polynomial_size = size,
                                .word_bits = ours->word_bits,
                                .slot_generator = 5,
                                .allow_insecure = ours->allow_insecure};
    outcome = try_ring(&chosen, &request);
    if (outcome == CHAIN_FITS)
      return sbl_struct_write(params, &chosen, sizeof chosen);
  }
  if (outcome == CHAIN_LACKS_PRIMES)
    return SBL_FAIL(
        SABLE_ERROR_ARGUMENT,
        "N = %u has too few primes for %u levels at scale 2^%u; change `scale_bits`, or "
        "use 64-bit words",
        last, ours->depth, ours->scale_bits);
  return SBL_FAIL(ours->allow_insecure ? SABLE_ERROR_ARGUMENT : SABLE_ERROR_INSECURE,
                  "depth %u with %u bits of %s and results of up to %.3g needs a larger modulus "
                  "than is %s at N = %u; lower one of them%s",
                  ours->depth, ours->scale_bits ? ours->scale_bits : ours->precision_bits,
                  ours->scale_bits ? "scale" : "precision", ours->result_magnitude,
                  ours->allow_insecure ? "possible" : "secure", last,
                  last < LARGEST_SIZE ? ", or raise `polynomial_size`" : "");
}
