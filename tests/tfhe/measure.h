/* What the tests that measure noise share. */
#ifndef TESTS_TFHE_MEASURE_H
#define TESTS_TFHE_MEASURE_H

#include "support/tfhe_fixture.h"

/* A named set. Under the sanitizers, whose kernels are many times slower, it has fewer steps. */
sable_tfhe_params affordable_params(const char *name);

/* Keys with about as many bits set as the model's average. */
key_pair typical_keys(const sable_tfhe_params *params);

/* The square of a signed error, as a fraction of the torus. */
double squared(uint64_t error);

/* By how much the model may overestimate a bootstrap's variance, apart from the table's term. */
double bootstrap_slack(const sable_tfhe_params *params);

/* Prints both variances, and says whether they agree within five standard errors of `count`
 * samples. `slack` is the part of the model that is a deliberate overestimate. */
bool agrees(const char *term, double measured, double modelled, double slack, size_t count);

#endif
