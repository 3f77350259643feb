/* Reals under any encoding, with the keys of the rig. */
#ifndef TESTS_CKKS_REALS_H
#define TESTS_CKKS_REALS_H

#include "rig.h"

static const sable_ckks_needs USUAL = {.depth = 3, .scale_bits = 40, .result_magnitude = 1e4};

sable_status try_encoding(const double *values, size_t count, sable_ckks_encoding encoding);
sable_vectors *encrypt_reals(const double *values, size_t count,
                             const sable_ckks_encoding *encoding);
sable_status decrypt_reals(double *values, size_t count, const sable_vectors *vectors,
                           const sable_ckks_encoding *encoding);

#endif
