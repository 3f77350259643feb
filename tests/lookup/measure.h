/* Holds the terms of the noise model of wide lookups against measured noise, from both sides. Each
 * call prints what it found, and gives the number of terms that are out of bounds. */
#ifndef TESTS_LOOKUP_MEASURE_H
#define TESTS_LOOKUP_MEASURE_H

#include "rig.h"

/* The circuit bootstrap's switches and rotation. */
int measure_rotation(key_pair pair, size_t count);

int measure_packing(key_pair pair, size_t count);

/* One CMUX on uniform ciphertexts, by selectors of 0 and of 1. */
int measure_cmux(key_pair pair, sable_decomposition selector, size_t count);

/* The bits that a whole lookup reads, at the index of all ones. */
int measure_lookup(key_pair pair, uint32_t index_bits, size_t count);

#endif
