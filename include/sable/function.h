/* Functions of encrypted reals under CKKS, slot by slot: polynomials, fits of any C function, and
 * ready ones such as the sigmoid and ReLU.
 *
 * A function is an approximation on an interval. It belongs to no key or device and never changes,
 * so make it first, and give its depth to sable_ckks_params_choose. Any number of threads may use
 * it. docs/models.md has the details. */
#ifndef SABLE_FUNCTION_H
#define SABLE_FUNCTION_H

#include "sable/ckks.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SABLE_CKKS_MAX_DEGREE = 1023 };

typedef struct sable_ckks_function sable_ckks_function;

/* Zeros give the defaults, but the interval must be stated. */
typedef struct sable_ckks_approximation {
  size_t struct_size; /* set it to sizeof(sable_ckks_approximation) */
  double low;         /* inputs are real, and from `low` to `high` */
  double high;
  uint32_t precision_bits; /* the error is at most 2^-bits; up to 40, by default 16 */
  uint32_t degree;         /* of a fit, in place of the precision */
  double gap;    /* sign and ReLU keep the precision only this far from 0; by default 1/64 of the
                    largest input */
  bool no_zeros; /* promises that no slot holds 0, as unused ones do, unless the interval does */
} sable_ckks_approximation;

typedef enum sable_ckks_function_kind {
  SABLE_CKKS_SIGMOID = 0, /* 1 / (1 + exp(-x)); a fit */
  SABLE_CKKS_EXP = 1,     /* a fit */
  SABLE_CKKS_INVERSE = 2, /* 1 / x, on an interval without 0 */
  SABLE_CKKS_SQRT = 3,    /* a fit, on an interval without negative numbers */
  SABLE_CKKS_SIGN = 4,    /* -1 or 1 */
  SABLE_CKKS_RELU = 5     /* max(x, 0); sable_ckks_max takes it too */
} sable_ckks_function_kind;

/* ---- Making one. A precision that cannot be had is SABLE_ERROR_ARGUMENT. ---- */

sable_status sable_ckks_function_create(sable_ckks_function **function,
                                        sable_ckks_function_kind kind,
                                        const sable_ckks_approximation *approximation);

/* The Chebyshev series of `target`, cut at the least degree that has the precision. It is called at
 * 8,193 points of the interval, only during this call, and must be finite at all of them. The error
 * is measured at those points. */
sable_status sable_ckks_function_fit(sable_ckks_function **function,
                                     double (*target)(double x, void *context), void *context,
                                     const sable_ckks_approximation *approximation);

/* The sum of coefficients[k] T_k(y), where y goes from -1 to 1 as x goes from `low` to `high`. The
 * first coefficient is not halved. Of `approximation` it reads the interval and `no_zeros`. */
sable_status sable_ckks_function_chebyshev(sable_ckks_function **function,
                                           const double *coefficients, size_t count,
                                           const sable_ckks_approximation *approximation);

void sable_ckks_function_free(sable_ckks_function *function); /* NULL is allowed */

/* ---- In the clear ---- */

typedef struct sable_ckks_function_info {
  size_t struct_size; /* set it to sizeof(sable_ckks_function_info) */
  double low;
  double high;
  double gap;             /* 0 for a function without one */
  double error;           /* of the approximation outside the gap; noise comes on top */
  double gap_error;       /* the same inside the gap */
  double magnitude;       /* no result is larger */
  double slope;           /* an input's error grows by at most this factor */
  double noise_gain;      /* its own steps add at most this many times the noise of a rescale */
  uint32_t degree;        /* of a single polynomial; 0 for sign, ReLU and the inverse */
  uint32_t depth;         /* the levels that it uses */
  uint32_t stage_depth;   /* the most of them between two places where it can be bootstrapped */
  uint32_t product_count; /* its key switches, which take most of its time */
} sable_ckks_function_info;

sable_status sable_ckks_function_describe(sable_ckks_function_info *info,
                                          const sable_ckks_function *function);

/* What the approximation gives without noise. `results` may be `values`. */
sable_status sable_ckks_function_values(double *results, const sable_ckks_function *function,
                                        const double *values, size_t count);

/* ---- On encrypted vectors, by the rules of sable/vector.h ----
 *
 * Too few levels, or a tracked magnitude beyond the interval, is SABLE_ERROR_NOISE. That the values
 * are real, and within the end of the interval that is nearer to 0, is your promise: one slot far
 * outside can spoil its whole vector. The result's `rounding` includes the function's `error`. */

sable_status sable_ckks_apply(sable_stream *stream, sable_vectors **out,
                              const sable_server_key *key, const sable_ckks_function *function,
                              const sable_vectors *in);

/* right + relu(left - right), so the interval and the gap of `relu` are those of the difference. */
sable_status sable_ckks_max(sable_stream *stream, sable_vectors **out, const sable_server_key *key,
                            const sable_ckks_function *relu, const sable_vectors *left,
                            const sable_vectors *right);

#ifdef __cplusplus
}
#endif
#endif
