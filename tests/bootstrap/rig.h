/* The rig of CKKS, with keys that bootstrap and one evaluator at a time. */
#ifndef TESTS_BOOTSTRAP_RIG_H
#define TESTS_BOOTSTRAP_RIG_H

#include "ckks/rig.h"
#include "sable/bootstrap.h"

extern sable_ckks_evaluator *evaluator;

/* These free what came before. The keys are made on the test's device; the second has SMALL_SIZE.
 */
void open_keys(sable_ckks_bootstrap_needs needs, uint32_t slot_count,
               sable_rlwe_key_options options);
void open_small_keys(uint32_t depth, uint32_t slot_count);
void open_evaluator(sable_ckks_evaluator_options options);

/* A cmocka teardown. */
int close_all(void **state);

sable_ckks_evaluator_info evaluator_info(void);

/* Both parts are uniform from -range to range. */
void random_square(double complex *values, size_t count, double range);

typedef struct precision {
  double average_bits;
  double worst_bits;
} precision;

/* Also asserts that every value is within the tracked bound. */
precision precision_of(const sable_vectors *vectors, const double complex *expected, size_t count);

/* Bootstraps a full vector from the entry level; asserts 21 bits on average and 19 at worst. */
void check_full_slots(void);

/* Uses up the levels with products and bootstraps, so many times; asserts 15 bits at worst. */
void check_rounds(uint32_t round_count);

#endif
