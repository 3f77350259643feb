#ifndef TESTS_TFHE_SET_CHECK_H
#define TESTS_TFHE_SET_CHECK_H

#include "measure.h"

/* Takes a set through key generation, files, encryption, lookups and decryption, and holds the
 * noise of each step against the model. The first two lookups are of the extreme values. */
void check_whole_set(const sable_tfhe_params *params, size_t lookup_count, size_t keyswitch_count);

#endif
