/* How a function of reals is computed in a plan. Its argument is moved to a range near 1, and its
 * result is of a size near 1 too, so that neither depends on the units of a column:
 *
 *   result = factor * 10^shift * function((argument - centre) / radius)
 *
 * Arguments, results and errors all count their node's units, and need not be whole. */
#ifndef SBL_TABLE_PLAN_APPROXIMATION_H
#define SBL_TABLE_PLAN_APPROXIMATION_H

#include "sable/function.h"
#include "table/types/big.h"

/* The largest argument of exp: beyond it, doubles no longer keep the precision. */
enum { SBL_MAX_EXPONENT = 17 };

/* What a plan knows of an argument. */
typedef struct sbl_argument {
  sbl_interval interval; /* of the true values, within the function's domain */
  uint32_t scale;
  double error;       /* that earlier approximations have left */
  bool is_fractional; /* the true values need not be whole units */
  double gap;         /* of sign or ReLU, if the query states one; or else 0 */
} sbl_argument;

typedef struct sbl_approximation {
  sable_ckks_function *function;
  sable_ckks_function_info info;
  double centre;
  double radius;
  double reach;  /* the function's input is no larger, even with the argument's error */
  double factor; /* a small integer */
  uint32_t shift;
  uint32_t depth; /* with the level that moves the argument */
  /* Of the result. */
  sbl_interval interval;
  uint32_t scale;
  double error; /* with what becomes of the argument's */
  bool is_fractional;
} sbl_approximation;

/* An interval that is too wide for the precision is SABLE_ERROR_ARGUMENT. */
sable_status sbl_approximation_create(sbl_approximation **approximation,
                                      sable_ckks_function_kind kind, const sbl_argument *argument);
void sbl_approximation_free(sbl_approximation *approximation); /* NULL is allowed */

/* What it gives without noise. */
sable_status sbl_approximation_value(double *result, const sbl_approximation *approximation,
                                     double argument);

/* The function itself, of a number. The root takes 0 for a negative one. */
long double sbl_function_value(sable_ckks_function_kind kind, long double x);

#endif
