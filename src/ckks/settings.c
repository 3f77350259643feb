/* The scheme's bytes are doubles: the magnitude, the promise, the number of reserved levels, and
 * the scale of each level. */
#include "ckks/settings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/status.h"
#include "sable/bootstrap.h"

enum { HEAD_COUNT = 3 };

static size_t stored_size(uint32_t level_count) {
  return (HEAD_COUNT + (size_t)level_count) * sizeof(double);
}

_Static_assert((HEAD_COUNT + SABLE_RLWE_MAX_LEVELS) * sizeof(double) <= SABLE_RLWE_MAX_SCHEME_SIZE,
               "every level has a scale");

static long double product_of(const sable_rlwe_params *params, sable_basis basis) {
  uint8_t primes[SABLE_RING_MAX_PRIMES];
  const uint32_t count = sbl_basis_list(primes, basis);
  long double product = 1;
  for (uint32_t i = 0; i < count; i++)
    product *= params->primes[primes[i]];
  return product;
}

sable_status sbl_ckks_check_scale(double scale) {
  if (scale != 0 && !(scale >= 1 && scale <= SBL_CKKS_LARGEST_SCALE))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the scale is %g; it must be from 1 to 2^1000", scale);
  return SABLE_OK;
}

sable_basis sbl_ckks_leading_basis(const sable_rlwe_context *context, uint32_t level, double bits) {
  const sable_rlwe_level primes = context->params.levels[level];
  uint32_t count = 1;
  while (count < primes.prime_count &&
         sbl_rlwe_prime_bits(&context->params, primes.first_prime, count) < bits)
    count++;
  return sable_basis_range(primes.first_prime, count);
}

long double sbl_ckks_ratio(const sable_rlwe_params *params, sable_basis above, sable_basis below) {
  return product_of(params, sbl_basis_without(above, below)) /
         product_of(params, sbl_basis_without(below, above));
}

static sable_basis basis_of(sable_rlwe_level level) {
  return sable_basis_range(level.first_prime, level.prime_count);
}

long double sbl_ckks_level_ratio(const sable_rlwe_params *params, uint32_t level) {
  return sbl_ckks_ratio(params, basis_of(params->levels[level]),
                        basis_of(params->levels[level - 1]));
}

static sable_status check_levels(const sable_rlwe_params *params) {
  if (params->level_count == 0 || params->level_count > SABLE_RLWE_MAX_LEVELS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there are %u levels; give from 1 to %d",
                    params->level_count, SABLE_RLWE_MAX_LEVELS);
  for (uint32_t level = 1; level < params->level_count; level++)
    if (!(sbl_ckks_level_ratio(params, level) > 1))
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "the modulus of level %u must be larger than that of level %u", level,
                      level - 1);
  return SABLE_OK;
}

static sable_status check_settings(const sable_ckks_settings *settings, uint32_t level_count) {
  if (!(settings->magnitude > 0) || isinf(settings->magnitude))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the magnitude is %g; it must be positive and finite",
                    settings->magnitude);
  if (settings->promise != 0 &&
      (!(settings->promise >= settings->magnitude) || isinf(settings->promise)))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the promise is %g; it must be 0, or finite and at least the magnitude, %g",
                    settings->promise, settings->magnitude);
  if (settings->reserved_levels >= level_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%u of %u levels are reserved; leave at least one",
                    settings->reserved_levels, level_count);
  for (uint32_t level = 0; level < level_count; level++)
    if (!(settings->scales[level] >= 1 && settings->scales[level] <= SBL_CKKS_LARGEST_SCALE))
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "the scale of level %u is %g; it must be from 1 to 2^1000", level,
                      settings->scales[level]);
  return SABLE_OK;
}

sable_status sable_ckks_params_complete(sable_rlwe_params *params,
                                        const sable_ckks_settings *settings) {
  SBL_REQUIRE(params);
  SBL_REQUIRE(settings);
  sable_rlwe_params ours;
  sable_ckks_settings given;
  SBL_TRY(sbl_struct_read(&ours, sizeof ours, params));
  SBL_TRY(sbl_struct_read(&given, sizeof given, settings));
  SBL_TRY(check_levels(&ours));

  /* From the bottom up a square root damps each prime's deviation. From the top down, squaring
   * would double it at every level. */
  for (uint32_t level = 1; level < ours.level_count; level++)
    if (given.scales[level] == 0)
      given.scales[level] =
          (double)sqrtl(given.scales[level - 1] * sbl_ckks_level_ratio(&ours, level));
  SBL_TRY(check_settings(&given, ours.level_count));

  const double head[HEAD_COUNT] = {given.magnitude, given.promise, given.reserved_levels};
  ours.scheme = SABLE_SCHEME_CKKS;
  ours.scheme_size = (uint32_t)stored_size(ours.level_count);
  memset(ours.scheme_bytes, 0, sizeof ours.scheme_bytes);
  memcpy(ours.scheme_bytes, head, sizeof head);
  memcpy(ours.scheme_bytes + sizeof head, given.scales, ours.level_count * sizeof(double));
  return sbl_struct_write(params, &ours, sizeof ours);
}

static sable_status read_settings(sable_ckks_settings *settings, const sable_rlwe_params *params) {
  if (params->scheme != SABLE_SCHEME_CKKS)
    return SBL_FAIL(SABLE_ERROR_KEY, "the parameters are not for CKKS");
  SBL_TRY(check_levels(params));
  if (params->scheme_size != stored_size(params->level_count))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the parameters lack a scale for each level; call sable_ckks_params_complete");
  double head[HEAD_COUNT];
  memcpy(head, params->scheme_bytes, sizeof head);
  *settings = (sable_ckks_settings){sizeof *settings, .magnitude = head[0], .promise = head[1]};
  if (!(head[2] >= 0 && head[2] <= SABLE_RLWE_MAX_LEVELS) || head[2] != floor(head[2]))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%g is no number of reserved levels", head[2]);
  settings->reserved_levels = (uint32_t)head[2];
  memcpy(settings->scales, params->scheme_bytes + sizeof head,
         params->level_count * sizeof(double));
  return check_settings(settings, params->level_count);
}

sable_status sable_ckks_settings_of(sable_ckks_settings *settings,
                                    const sable_rlwe_params *params) {
  SBL_REQUIRE(settings);
  SBL_REQUIRE(params);
  sable_rlwe_params ours;
  sable_ckks_settings read;
  SBL_TRY(sbl_struct_read(&ours, sizeof ours, params));
  SBL_TRY(read_settings(&read, &ours));
  return sbl_struct_write(settings, &read, sizeof read);
}

sable_status sbl_ckks_prepare(sable_rlwe_context *context) {
  if (context->params.extra_count != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "CKKS has no extra primes; set `extra_count` to 0");
  context->lane_count = 1;
  context->scheme_data = sbl_alloc(1, sizeof(sable_ckks_settings));
  if (!context->scheme_data)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(read_settings(context->scheme_data, &context->params));
  context->top_level -= sbl_ckks_settings(context)->reserved_levels;
  return SABLE_OK;
}

void sbl_ckks_name(char name[SABLE_PARAMS_NAME_SIZE], const sable_rlwe_context *context) {
  const sable_ckks_settings *settings = sbl_ckks_settings(context);
  const uint32_t size = context->params.polynomial_size;
  if (settings->reserved_levels > 0)
    (void)snprintf(name, SABLE_PARAMS_NAME_SIZE, "ckks%u-bootstrap depth=%u", (uint8_t)ilogb(size),
                   (uint8_t)(context->top_level - SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL));
  else
    (void)snprintf(name, SABLE_PARAMS_NAME_SIZE, "N=%u depth=%u scale=2^%.0f", size,
                   context->top_level, log2(settings->scales[context->top_level]));
}
