/* The choice of P and of the digits. Fewer digits make keys smaller and a key switch quicker, but P
 * must grow with a digit, and security bounds QP. */
#include <math.h>
#include <string.h>

#include "base/size.h"
#include "base/status.h"
#include "rlwe/params.h"

/* P may fall this many bits short of a digit. The largest primes are often in Q already, and
 * without it they would cost a whole prime more. */
#define SHORTFALL_BITS 1.0

enum { INSECURE_DIGIT_COUNT = 3 };

static bool is_used(const sable_rlwe_params *params, uint64_t prime) {
  for (uint32_t i = 0; i < sbl_rlwe_prime_count(params); i++)
    if (params->primes[i] == prime)
      return true;
  return false;
}

/* The `count` largest primes below `limit` that suit N and are in none of the three lists. */
static sable_status find_unused_primes(uint64_t *primes, uint32_t count,
                                       const sable_rlwe_params *params, uint64_t limit) {
  for (uint32_t found = 0; found < count;) {
    SBL_TRY(sable_ring_find_primes(&primes[found], 1, params->polynomial_size, limit));
    limit = primes[found];
    found += !is_used(params, limit);
  }
  return SABLE_OK;
}

/* Moves the extra primes, to leave room for this many special ones. */
static void set_special_count(sable_rlwe_params *params, uint32_t count) {
  uint64_t *special = params->primes + params->modulus_count;
  memmove(special + count, special + params->special_count, params->extra_count * sizeof *special);
  params->special_count = count;
}

static double largest_digit_bits(const sable_rlwe_params *params, uint32_t digit_size) {
  double largest = 0;
  for (uint32_t first = 0; first < params->modulus_count; first += digit_size) {
    const size_t count = sbl_size_min(digit_size, params->modulus_count - first);
    largest = fmax(largest, sbl_rlwe_prime_bits(params, first, (uint32_t)count));
  }
  return largest;
}

/* Adds the fewest special primes that cover such digits, if they fit in `room` bits. */
static bool add_special_primes(sable_rlwe_params *params, uint32_t digit_size, double room) {
  const double needed = largest_digit_bits(params, digit_size) - SHORTFALL_BITS;
  const double widest = params->word_bits == 32 ? 30 : 61;
  if (needed > room)
    return false;
  for (uint32_t count = (uint32_t)fmax(1, ceil(needed / widest));
       sbl_rlwe_prime_count(params) + count <= SABLE_RING_MAX_PRIMES; count++) {
    uint64_t primes[SABLE_RING_MAX_PRIMES];
    const uint64_t limit = (uint64_t)exp2(fmin(widest, room / count));
    if (find_unused_primes(primes, count, params, limit) != SABLE_OK)
      return false;
    set_special_count(params, count);
    memcpy(params->primes + params->modulus_count, primes, count * sizeof *primes);
    if (sbl_rlwe_prime_bits(params, params->modulus_count, count) >= needed) {
      params->digit_size = digit_size;
      return true;
    }
    set_special_count(params, 0);
  }
  return false;
}

/* Tries the digit size that is set, or else ever more digits of even size. */
static bool choose_digits(sable_rlwe_params *params, uint32_t fewest_digits, double room) {
  if (params->digit_size != 0)
    return add_special_primes(params, params->digit_size, room);
  uint32_t tried = 0;
  for (uint32_t digit_count = fewest_digits; tried != 1; digit_count++) {
    const uint32_t size = (uint32_t)sbl_divide_up(params->modulus_count, digit_count);
    if (size != tried && add_special_primes(params, size, room))
      return true;
    tried = size;
  }
  return false;
}

static sable_status choose(sable_rlwe_params *params) {
  const uint32_t secure_bits = sable_rlwe_secure_bits(params->polynomial_size);
  const double modulus_bits = sbl_rlwe_prime_bits(params, 0, params->modulus_count);
  if (choose_digits(params, 1, secure_bits - modulus_bits))
    return SABLE_OK;
  if (!params->allow_insecure)
    return SBL_FAIL(SABLE_ERROR_INSECURE,
                    "N=%u is secure up to %u bits, and a modulus of %.0f leaves no room for the "
                    "special primes; choose a larger N or a smaller modulus",
                    params->polynomial_size, secure_bits, ceil(modulus_bits));
  if (choose_digits(params, INSECURE_DIGIT_COUNT, INFINITY))
    return SABLE_OK;
  return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                  "there are not enough primes left for P; choose a smaller modulus or digit size");
}

sable_status sable_rlwe_choose_special_primes(sable_rlwe_params *params) {
  SBL_REQUIRE(params);
  sable_rlwe_params ours;
  SBL_TRY(sbl_struct_read(&ours, sizeof ours, params));
  SBL_TRY(sbl_rlwe_check_lists(&ours));
  if (ours.word_bits != 32 && ours.word_bits != 64)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "words have 32 or 64 bits, not %u", ours.word_bits);
  ours.digit_size = (uint32_t)sbl_size_min(ours.digit_size, ours.modulus_count);
  set_special_count(&ours, 0);
  SBL_TRY(choose(&ours));
  return sbl_struct_write(params, &ours, sizeof ours);
}
