/* Calls of functions. A scheme of reals approximates each on its argument's interval, so that no
 * row can leave it. An exact scheme has the sign and ReLU only, by comparing. */
#include <math.h>

#include "table/plan/approximation.h"
#include "table/plan/planner.h"

enum { CONSTANT_DIGITS = 15 }; /* as many as a double keeps */

static const char *const NAMES[] = {[SABLE_CKKS_SIGMOID] = "sigmoid",
                                    [SABLE_CKKS_EXP] = "exp",
                                    [SABLE_CKKS_INVERSE] = "a divisor, or the argument of inverse,",
                                    [SABLE_CKKS_SQRT] = "sqrt",
                                    [SABLE_CKKS_SIGN] = "sign",
                                    [SABLE_CKKS_RELU] = "relu, abs, min or max"};

static void refuse_argument(sbl_graph *graph, sable_ckks_function_kind kind, size_t node,
                            const char *complaint) {
  const sbl_plan_node *argument = sbl_node(graph, node);
  const double low = sbl_big_to_real(argument->interval.min, argument->type.scale);
  const double high = sbl_big_to_real(argument->interval.max, argument->type.scale);
  const char *role = kind == SABLE_CKKS_INVERSE ? "" : "the argument of ";
  if (argument->kind == SBL_NODE_CONSTANT)
    sbl_graph_refuse(graph, "%s%s is %g, %s", role, NAMES[kind], low, complaint);
  else
    sbl_graph_refuse(graph, "by the types, %s%s may be from %g to %g, %s", role, NAMES[kind], low,
                     high, complaint);
}

/* Why an argument could leave the function's domain, or NULL. */
static const char *domain_complaint(sable_ckks_function_kind kind, const sbl_plan_node *argument,
                                    double gap) {
  const sbl_interval interval = argument->interval;
  if (kind == SABLE_CKKS_SQRT && sbl_big_sign(interval.min) < 0)
    return "but must not be negative; encrypt with an unsigned --type, add a number, or use abs";
  if (kind == SABLE_CKKS_INVERSE && sbl_interval_holds(interval, sbl_big_of(0)))
    return "but must not reach 0; add a number, as in a / (b + 1.0), or write max(b, 1.0)";
  if (kind == SABLE_CKKS_EXP &&
      sbl_big_to_real(interval.max, argument->type.scale) > SBL_MAX_EXPONENT)
    return "but must not pass 17; encrypt with a narrower --type, or subtract a number";
  if (kind == SABLE_CKKS_SIGN && argument->is_fractional && gap == 0 &&
      sbl_interval_holds(interval, sbl_big_of(0)))
    return "and as near to 0 as it likes; say how near matters, as in sign(x, 0.01)";
  return NULL;
}

static const char *width_complaint(sable_ckks_function_kind kind) {
  if (kind == SABLE_CKKS_INVERSE)
    return "which comes too near to 0 for that range; add a larger number, or encrypt with a "
           "narrower --type";
  if (kind == SABLE_CKKS_SIGN || kind == SABLE_CKKS_RELU)
    return "which is too wide for its gap; state a wider one, as in sign(x, 0.5) or relu(x, 0.5), "
           "or encrypt with a narrower --type";
  return "which is too wide; encrypt with a narrower --type, or multiply it by a small number";
}

static size_t rounded_constant(sbl_graph *graph, long double number) {
  const int leading = number == 0 ? 0 : (int)floorl(log10l(fabsl(number)));
  int scale = (int)fmin(fmax(CONSTANT_DIGITS - 1 - leading, 0), SABLE_MAX_VALUE_SCALE);
  long double digits = roundl(number * powl(10, scale));
  for (; scale > 0 && fmodl(digits, 10) == 0; scale--)
    digits /= 10;
  return sbl_node_constant(graph, sbl_big_of_real(digits), (uint32_t)scale);
}

/* The gap counts the argument's units, and is 0 by default. */
static size_t approximate(sbl_graph *graph, sable_ckks_function_kind kind, size_t node,
                          double gap) {
  const sbl_plan_node *operand = sbl_node(graph, node);
  const sbl_argument argument = {operand->interval, operand->type.scale, operand->error,
                                 operand->is_fractional, gap};
  sbl_approximation *made = NULL;
  const sable_status status = sbl_approximation_create(&made, kind, &argument);
  if (status == SABLE_ERROR_ARGUMENT)
    refuse_argument(graph, kind, node, width_complaint(kind));
  if (!sbl_graph_check(graph, status))
    return SBL_ZERO;
  const size_t result = sbl_graph_add(graph, (sbl_plan_node){.kind = SBL_NODE_FUNCTION,
                                                             .interval = made->interval,
                                                             .type.scale = made->scale,
                                                             .operands = &node,
                                                             .operand_count = 1,
                                                             .entry = kind,
                                                             .constant = sbl_big_of_real(gap),
                                                             .approximation = made});
  if (sbl_node(graph, result)->approximation != made)
    sbl_approximation_free(made);
  return result;
}

size_t sbl_node_function(sbl_graph *graph, sable_ckks_function_kind kind, size_t node, double gap) {
  const sbl_plan_node *argument = sbl_node(graph, node);
  const int low_sign = sbl_big_sign(argument->interval.min);
  const int high_sign = sbl_big_sign(argument->interval.max);
  if (kind == SABLE_CKKS_RELU && (low_sign >= 0 || high_sign <= 0))
    return low_sign >= 0 ? node : SBL_ZERO;
  if (kind == SABLE_CKKS_SIGN && low_sign == high_sign)
    return sbl_node_integer(graph, low_sign);
  const char *complaint = domain_complaint(kind, argument, gap);
  if (complaint)
    refuse_argument(graph, kind, node, complaint);
  if (graph->status != SABLE_OK)
    return SBL_ZERO;
  if (argument->kind != SBL_NODE_CONSTANT)
    return approximate(graph, kind, node, gap);
  return rounded_constant(
      graph, sbl_function_value(kind, sbl_big_to_real(argument->constant, argument->type.scale)));
}

/* ---- Calls ---- */

/* In whole units of the argument, or 0 if the call states none. */
static double plan_gap(sbl_planner *planner, const sbl_syntax *call, size_t argument) {
  sbl_graph *graph = &planner->graph;
  if (call->child_count < 2)
    return 0;
  const sbl_syntax *syntax = sbl_syntax_at(planner->statement, call->last_child);
  const size_t node = sbl_plan_number(planner, syntax).words[0];
  sbl_planner_at(planner, &syntax->token);
  if (syntax->kind != SBL_SYNTAX_NUMBER || sbl_big_sign(sbl_node(graph, node)->constant) <= 0)
    sbl_graph_refuse(graph, "a gap must be a positive number, such as 0.01");
  bool is_exact = false;
  return fmax(
      (double)sbl_decimal_floor(&syntax->number, sbl_node_scale(graph, argument), &is_exact), 1);
}

static size_t exact_sign(sbl_graph *graph, size_t node) {
  return sbl_node_subtract(graph, sbl_node_compare(graph, node, SBL_RELATION_GREATER, SBL_ZERO),
                           sbl_node_compare(graph, node, SBL_RELATION_LESS, SBL_ZERO));
}

sbl_term sbl_plan_function(sbl_planner *planner, const sbl_syntax *syntax) {
  sbl_graph *graph = &planner->graph;
  const sable_ckks_function_kind kind = sbl_syntax_real_function(syntax);
  const sbl_term argument = sbl_plan_number(planner, sbl_first_child(planner, syntax));
  const size_t node = argument.words[0];
  const double gap = plan_gap(planner, syntax, node);
  sbl_term result = sbl_term_number(kind == SABLE_CKKS_SIGN ? SBL_TERM_INTEGER : SBL_TERM_DECIMAL,
                                    SBL_ZERO, argument.present);
  sbl_planner_at(planner, &syntax->token);
  if (kind == SABLE_CKKS_RELU) {
    result.kind = argument.kind;
    result.divisor = argument.divisor;
  }
  if (graph->has_functions)
    result.words[0] = sbl_node_function(graph, kind, node, gap);
  else if (kind == SABLE_CKKS_SIGN)
    result.words[0] = exact_sign(graph, node);
  else if (kind == SABLE_CKKS_RELU)
    result.words[0] = sbl_node_extreme(graph, SBL_NODE_GREATEST, node, SBL_ZERO);
  else
    sbl_graph_refuse(graph,
                     "%s is approximate, so it needs CKKS; encrypt the table with keys from "
                     "'sable keygen --scheme ckks'",
                     sbl_excerpt_of(syntax->token.text).text);
  return result;
}
