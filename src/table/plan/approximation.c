#include "table/plan/approximation.h"

#include <math.h>

#include "base/memory.h"
#include "base/status.h"

enum {
  PRECISION_BITS = 16,
  MOST_INVERSE_BITS = 36,
  RESULT_DECIMALS = 6,   /* of a slot, which is one more than the precision supports */
  INVERSE_DECIMALS = 12, /* its least results are far below its largest */
  RELU_GAPS = 512        /* that fit between 0 and the largest argument, by default */
};

/* Room for noise beyond the ends, as a share of the width; and for doubles, of the magnitude. */
static const double NOISE_MARGIN = 0x1p-20;
static const double ROUNDING_MARGIN = 0x1p-36;

typedef struct designer {
  sbl_approximation *made;
  sable_ckks_function_kind kind;
  const sbl_argument *argument;
  double low; /* the argument's ends */
  double high;
  double margin; /* that the function must bear beyond them */
  int exponent;  /* of the power of ten that 1 in a slot of the result stands for */
} designer;

long double sbl_function_value(sable_ckks_function_kind kind, long double x) {
  switch (kind) {
  case SABLE_CKKS_SIGMOID:
    return 1 / (1 + expl(-x));
  case SABLE_CKKS_EXP:
    return expl(x);
  case SABLE_CKKS_INVERSE:
    return 1 / x;
  case SABLE_CKKS_SQRT:
    return sqrtl(fmaxl(x, 0));
  case SABLE_CKKS_SIGN:
    return (x > 0) - (x < 0);
  default:
    return fmaxl(x, 0);
  }
}

static long double true_value(const designer *design, long double argument) {
  return sbl_function_value(design->kind, argument / powl(10, design->argument->scale));
}

static int leading_exponent(long double number) {
  return (int)floorl(log10l(number));
}

/* Gives the result so many digits after the first of a slot. */
static void set_decimals(const designer *design, int decimals) {
  design->made->scale = decimals > design->exponent ? (uint32_t)(decimals - design->exponent) : 0;
  design->made->shift = (uint32_t)((int)design->made->scale + design->exponent);
  design->made->is_fractional = true;
}

static double fit_target(double input, void *context) {
  const designer *design = context;
  const long double argument = design->made->centre + (long double)design->made->radius * input;
  return (double)(true_value(design, argument) / powl(10, design->exponent));
}

static sable_status design_fit(designer *design) {
  sbl_approximation *made = design->made;
  sable_ckks_approximation wanted = {sizeof wanted, -1, 1, .precision_bits = PRECISION_BITS};
  const bool is_root = design->kind == SABLE_CKKS_SQRT;
  made->centre = (design->low + design->high) / 2;
  made->radius = (design->high - design->low) / 2 + design->margin;
  design->exponent = is_root ? leading_exponent(true_value(design, design->high)) : 0;
  set_decimals(design, RESULT_DECIMALS);
  const sable_status status = sable_ckks_function_fit(&made->function, fit_target, design, &wanted);
  if (status != SABLE_ERROR_ARGUMENT || !is_root)
    return status;
  /* The root is too steep near 0, where most types begin, so it takes what can be had. */
  wanted.degree = SABLE_CKKS_MAX_DEGREE;
  return sable_ckks_function_fit(&made->function, fit_target, design, &wanted);
}

/* Within the margin the root has a corner, which may lie between the points that a fit measures. */
static sable_status measure_low_end(const designer *design) {
  sbl_approximation *made = design->made;
  const double input = (design->low - made->centre) / made->radius;
  const double truth = (double)(true_value(design, design->low) / powl(10, design->exponent));
  double value = 0;
  SBL_TRY(sable_ckks_function_values(&value, made->function, &input, 1));
  made->info.error = fmax(made->info.error, 1.01 * fabs(value - truth));
  return SABLE_OK;
}

/* The error is absolute, so even the least result gets its bits if the largest has more. */
static sable_status design_inverse(designer *design) {
  sbl_approximation *made = design->made;
  const double nearest = fmin(fabs(design->low), fabs(design->high));
  const double furthest = fmax(fabs(design->low), fabs(design->high));
  const int digits = leading_exponent(nearest) + 1;
  made->radius = pow(10, digits);
  design->exponent = (int)design->argument->scale - digits;
  set_decimals(design, INVERSE_DECIMALS);
  const double bits = PRECISION_BITS + fmax(ceil(log2(furthest / made->radius)), 0);
  const sable_ckks_approximation wanted = {
      sizeof wanted, (design->low - design->margin) / made->radius,
      (design->high + design->margin) / made->radius, (uint32_t)fmin(bits, MOST_INVERSE_BITS),
      .no_zeros = true}; /* a slot without a row has the argument of a row of zeros */
  return sable_ckks_function_create(&made->function, SABLE_CKKS_INVERSE, &wanted);
}

/* A gap of one unit holds no whole argument but 0, where both functions are right. */
static sable_status design_with_gap(const designer *design) {
  const sbl_argument *argument = design->argument;
  sbl_approximation *made = design->made;
  const double largest = fmax(design->high, -design->low);
  double gap = fmax(argument->gap, 1);
  made->radius = largest + design->margin;
  if (design->kind == SABLE_CKKS_RELU) {
    /* The result grows by the radius again, which takes no level if that is a short decimal. */
    made->shift = (uint32_t)fmax(leading_exponent(made->radius) - 1, 0);
    made->factor = ceil(made->radius / pow(10, made->shift));
    made->radius = made->factor * pow(10, made->shift);
    made->scale = argument->scale;
    made->is_fractional = argument->is_fractional;
    gap = argument->gap > 0 ? gap : fmax(largest / RELU_GAPS, 1);
  } else if (gap > 1 || argument->is_fractional) {
    set_decimals(design, RESULT_DECIMALS);
  }
  const sable_ckks_approximation wanted = {sizeof wanted, -1, 1, PRECISION_BITS,
                                           .gap = fmin(gap / made->radius, 0.5)};
  return sable_ckks_function_create(&made->function, design->kind, &wanted);
}

static double unit_of_slot(const sbl_approximation *made) {
  return made->factor * pow(10, made->shift);
}

/* Every one of the functions is monotone. */
static sbl_interval result_interval(const designer *design) {
  if (design->kind == SABLE_CKKS_RELU)
    return (sbl_interval){sbl_big_of(0), design->argument->interval.max};
  const long double units = powl(10, design->made->scale);
  const long double first = true_value(design, design->low) * units;
  const long double last = true_value(design, design->high) * units;
  return (sbl_interval){sbl_big_of_real(floorl(fminl(first, last))),
                        sbl_big_of_real(ceill(fmaxl(first, last)))};
}

static void describe_result(const designer *design) {
  sbl_approximation *made = design->made;
  const sbl_argument *argument = design->argument;
  const sable_ckks_function_info *info = &made->info;
  const bool meets_gap =
      design->kind == SABLE_CKKS_RELU && (argument->is_fractional || info->gap > 1 / made->radius);
  const double furthest = fmax(design->high - made->centre, made->centre - design->low);
  made->reach = (furthest + argument->error) / made->radius;
  made->depth = info->depth + 1;
  made->interval = result_interval(design);
  made->error = unit_of_slot(made) * ((meets_gap ? info->gap_error : info->error) +
                                      info->slope * argument->error / made->radius);
}

static sable_status design_function(designer *design) {
  if (design->kind == SABLE_CKKS_SIGN || design->kind == SABLE_CKKS_RELU)
    SBL_TRY(design_with_gap(design));
  else
    SBL_TRY(design->kind == SABLE_CKKS_INVERSE ? design_inverse(design) : design_fit(design));
  SBL_TRY(sable_ckks_function_describe(&design->made->info, design->made->function));
  if (design->kind == SABLE_CKKS_SQRT)
    SBL_TRY(measure_low_end(design));
  describe_result(design);
  return SABLE_OK;
}

sable_status sbl_approximation_create(sbl_approximation **approximation,
                                      sable_ckks_function_kind kind, const sbl_argument *argument) {
  *approximation = NULL;
  designer design = {sbl_alloc(1, sizeof *design.made), kind, argument,
                     .low = sbl_big_to_real(argument->interval.min, 0),
                     .high = sbl_big_to_real(argument->interval.max, 0)};
  if (!design.made)
    return SABLE_ERROR_MEMORY;
  *design.made = (sbl_approximation){.info.struct_size = sizeof design.made->info, .factor = 1};
  design.margin = argument->error + ROUNDING_MARGIN * fmax(design.high, -design.low) +
                  (kind == SABLE_CKKS_INVERSE ? 0 : NOISE_MARGIN * (design.high - design.low));
  const sable_status status = design_function(&design);
  if (status == SABLE_OK)
    *approximation = design.made;
  else
    sbl_approximation_free(design.made);
  return status;
}

void sbl_approximation_free(sbl_approximation *approximation) {
  if (approximation)
    sable_ckks_function_free(approximation->function);
  sbl_free(approximation);
}

sable_status sbl_approximation_value(double *result, const sbl_approximation *approximation,
                                     double argument) {
  const double input = (argument - approximation->centre) / approximation->radius;
  SBL_TRY(sable_ckks_function_values(result, approximation->function, &input, 1));
  *result *= unit_of_slot(approximation);
  return SABLE_OK;
}
