/* Keys with the parts for wide lookups, and random tables. */
#ifndef TESTS_LOOKUP_RIG_H
#define TESTS_LOOKUP_RIG_H

#include "sable/integer.h"
#include "support/tfhe_fixture.h"

/* For a cmocka group: the fixture's `keys` get the parts, and its `other_keys` do not. */
int wide_keys_set_up(void **state);

key_pair wide_keys_generate(const sable_tfhe_params *params);

/* Its entries are uint64_t, and last until the next call. */
sable_lookup_table random_table(uint32_t input_bits, uint32_t output_bits);
uint64_t entry_of(const sable_lookup_table *table, size_t index);

/* The extremes of the width come first. The caller frees them with test_free. */
uint32_t *random_indices(uint32_t bits, size_t count);

/* Cuts values of `bits` bits into blocks. */
sable_tfhe_blocks *encrypt_values(const sable_secret_key *key, const uint32_t *values, size_t count,
                                  uint32_t bits, uint32_t block_bits);

/* The number of values, in blocks, that are not the entries of these indices. Frees the blocks. */
size_t count_wrong(sable_tfhe_blocks *blocks, const sable_secret_key *key,
                   const sable_lookup_table *table, const uint32_t *indices, size_t count,
                   uint32_t block_bits);

/* Checks sable_lookup_blocks with a random table on random indices. */
void check_blocks(key_pair pair, uint32_t input_bits, uint32_t input_block_bits,
                  uint32_t output_bits, uint32_t output_block_bits, size_t count);

#endif
