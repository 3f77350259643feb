#ifndef CLI_PRIMES_H
#define CLI_PRIMES_H

#include <math.h>
#include <stdint.h>

/* log2 of their product. */
static inline double cli_prime_bits(const uint64_t *primes, uint32_t count) {
  double bits = 0;
  for (uint32_t i = 0; i < count; i++)
    bits += log2((double)primes[i]);
  return bits;
}

#endif
