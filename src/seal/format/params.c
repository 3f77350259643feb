#include "seal/format/params.h"

#include <inttypes.h>
#include <string.h>

#include "base/modular.h"
#include "base/size.h"
#include "ring/ring.h"
#include "sable/rlwe.h"

enum { FILE_BFV = 1, FILE_CKKS = 2, FILE_BGV = 3 };
enum { LARGEST_MODULUS_BITS = 60 };

static sable_status take_modulus(sbl_seal_source *source, uint64_t *modulus) {
  uint64_t end = 0;
  SBL_TRY(sbl_seal_enter(source, &end));
  SBL_TRY(sbl_seal_take(source, modulus, sizeof *modulus));
  return sbl_seal_leave(source, end);
}

static sable_status parse_params(sbl_seal_source *source, void *result) {
  sbl_seal_params *params = result;
  SBL_TRY(sbl_seal_expect(source, SABLE_SEAL_PARAMETERS, "parameters"));
  uint8_t scheme = 0;
  uint64_t size = 0;
  uint64_t prime_count = 0;
  SBL_SEAL_TAKE(source, scheme);
  SBL_SEAL_TAKE(source, size);
  SBL_SEAL_TAKE(source, prime_count);
  if (scheme == FILE_BGV)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "these parameters are for BGV; use BFV or CKKS");
  if (scheme != FILE_BFV && scheme != FILE_CKKS)
    return SBL_SEAL_DAMAGED("%u is no scheme", scheme);
  if (size > UINT32_MAX || sable_rlwe_secure_bits((uint32_t)size) == 0)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "N is %" PRIu64 "; it must be a power of two from 2^10 to 2^17", size);
  if (prime_count == 0 || prime_count > SBL_SEAL_MAX_PRIMES)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "the modulus has %" PRIu64 " primes, not 1 to %d",
                    prime_count, SBL_SEAL_MAX_PRIMES);
  params->major = source->header.major;
  params->minor = source->header.minor;
  params->scheme = scheme == FILE_BFV ? SABLE_SCHEME_BFV : SABLE_SCHEME_CKKS;
  params->size = (uint32_t)size;
  params->prime_count = (uint32_t)prime_count;
  for (uint32_t i = 0; i < params->prime_count; i++)
    SBL_TRY(take_modulus(source, &params->primes[i]));
  return take_modulus(source, &params->plain_modulus);
}

#define INVALID(...) SBL_FAIL(SABLE_ERROR_FORMAT, "SEAL's parameters are invalid: " __VA_ARGS__)

static sable_status check_moduli(const sbl_seal_params *params) {
  const uint64_t plain = params->plain_modulus;
  if (sbl_seal_is_bfv(params) ? plain < 2 || plain >> LARGEST_MODULUS_BITS != 0 : plain != 0)
    return INVALID("the plain modulus is %" PRIu64 "; BFV's has 2 to 60 bits, and CKKS has none",
                   plain);
  for (uint32_t i = 0; i < params->prime_count; i++) {
    const uint64_t prime = params->primes[i];
    if (prime >> LARGEST_MODULUS_BITS != 0 || prime % (2 * (uint64_t)params->size) != 1 ||
        !sbl_is_prime(prime))
      return INVALID("%" PRIu64 " is not a prime of up to 60 bits that is 1 modulo 2N", prime);
    if (plain != 0 && plain % prime == 0)
      return INVALID("the prime %" PRIu64 " divides the plain modulus", prime);
    for (uint32_t j = 0; j < i; j++)
      if (params->primes[j] == prime)
        return INVALID("they hold the prime %" PRIu64 " twice", prime);
  }
  return SABLE_OK;
}

/* A level of BFV exists only if its modulus exceeds t. */
static sable_status measure_levels(sbl_seal_params *params) {
  uint64_t product[SBL_SEAL_MAX_PRIMES + 1] = {1};
  uint32_t last = 0;
  for (uint32_t level = 0; level < params->prime_count; level++) {
    sbl_double_word carry = 0;
    for (uint32_t i = 0; i <= last; i++, carry >>= 64) {
      carry += (sbl_double_word)product[i] * params->primes[level];
      product[i] = (uint64_t)carry;
    }
    if (carry != 0)
      product[++last] = (uint64_t)carry;
    params->bits[level] = 64 * (last + 1) - (uint32_t)__builtin_clzll(product[last]);
    if (last == 0 && product[0] <= params->plain_modulus)
      params->lowest_level = level + 1;
  }
  const uint32_t key_level = sbl_seal_key_level(params);
  if (params->lowest_level > key_level)
    return INVALID("the plain modulus exceeds the product of the primes");
  params->top_level = params->lowest_level < key_level ? key_level - 1 : key_level;
  return SABLE_OK;
}

static sable_status check_security(sbl_seal_params *params, bool allow_insecure) {
  static const uint32_t seal_limits[] = {27, 54, 109, 218, 438, 881};
  const size_t row = (size_t)__builtin_ctz(params->size) - 10;
  const uint32_t limit =
      row < SBL_COUNT_OF(seal_limits) ? seal_limits[row] : sable_rlwe_secure_bits(params->size);
  const uint32_t bits = params->bits[sbl_seal_key_level(params)];
  params->insecure = bits > limit;
  if (params->insecure && !allow_insecure)
    return SBL_FAIL(SABLE_ERROR_INSECURE,
                    "the modulus has %u bits, and 128-bit security allows %u at N = %u; take a "
                    "larger N, or set allow_insecure",
                    bits, limit, params->size);
  return SABLE_OK;
}

static sable_status name_levels(sbl_seal_params *params) {
  uint64_t words[SBL_SEAL_MAX_PRIMES + 3] = {sbl_seal_is_bfv(params) ? FILE_BFV : FILE_CKKS,
                                             params->size};
  for (uint32_t level = 0; level < params->prime_count; level++) {
    words[2 + level] = params->primes[level];
    words[3 + level] = params->plain_modulus;
    SBL_TRY(sbl_seal_hash(&params->ids[level], words, 4 + (size_t)level));
  }
  return SABLE_OK;
}

sable_status sbl_seal_read_params(sbl_seal_params *params, sbl_seal_input input,
                                  bool allow_insecure) {
  memset(params, 0, sizeof *params);
  SBL_TRY(sbl_seal_parse(input, parse_params, params));
  SBL_TRY(check_moduli(params));
  SBL_TRY(measure_levels(params));
  SBL_TRY(check_security(params, allow_insecure));
  return name_levels(params);
}
