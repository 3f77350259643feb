/* The groups of tests that operations.c runs. Each gives its number of failures. */
#ifndef TESTS_TORUS_OPERATIONS_H
#define TESTS_TORUS_OPERATIONS_H

int run_levelled_tests(void);
int run_expand_tests(void);
int run_fft_tests(void);
int run_multiply_tests(void);
int run_keyswitch_tests(void);
int run_packing_tests(void);
int run_steps_tests(void);
int run_bootstrap_tests(void);
int run_selector_tests(void);

#endif
