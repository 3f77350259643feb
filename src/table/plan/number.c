/* Arithmetic on terms. Every number is a dividend over a divisor, which is 1 and folds away unless
 * decimals have been divided. So nothing is rounded before decryption. */
#include <string.h>

#include "base/memory.h"
#include "table/plan/planner.h"

/* A literal divisor whose reciprocal has no more decimals than this becomes a factor. */
enum { MAX_RECIPROCAL_DECIMALS = 10 };

static sbl_term_kind later_kind(sbl_term_kind left, sbl_term_kind right) {
  return left > right ? left : right;
}

sbl_term sbl_plan_number(sbl_planner *planner, const sbl_syntax *syntax) {
  const sbl_term term = sbl_plan_expression(planner, syntax);
  if (!sbl_term_is_text(&term))
    return term;
  sbl_planner_at(planner, &syntax->token);
  sbl_graph_refuse(&planner->graph,
                   "%s is text, where a number or a condition is needed; compare it with text",
                   sbl_excerpt_of(syntax->token.text).text);
  return sbl_term_null();
}

sbl_term sbl_plan_literal(sbl_planner *planner, const sbl_syntax *syntax) {
  const sbl_decimal *number = &syntax->number;
  const sbl_text written = syntax->token.text;
  const int64_t scale = sbl_decimal_scale(number);
  if (number->truncated || scale > SABLE_MAX_VALUE_SCALE ||
      number->exponent > SABLE_MAX_VALUE_SCALE) {
    sbl_graph_refuse(&planner->graph,
                     "the number %s has more than 38 significant digits, or more than %d in all; "
                     "round it",
                     sbl_excerpt_of(written).text, SABLE_MAX_VALUE_SCALE);
    return sbl_term_null();
  }
  const sbl_int128 digits = (sbl_int128)number->digits;
  const sbl_big value =
      sbl_big_multiply(sbl_big_of(number->negative ? -digits : digits),
                       sbl_big_power_of_ten((uint32_t)(number->exponent + scale)));
  const bool is_integer = strspn(written.bytes, "0123456789") == written.length;
  return sbl_term_number(is_integer ? SBL_TERM_INTEGER : SBL_TERM_DECIMAL,
                         sbl_node_constant(&planner->graph, value, (uint32_t)scale), SBL_ONE);
}

sbl_term sbl_plan_negation_or_abs(sbl_planner *planner, const sbl_syntax *syntax) {
  sbl_term term = sbl_plan_number(planner, sbl_first_child(planner, syntax));
  sbl_planner_at(planner, &syntax->token);
  term.words[0] = (syntax->kind == SBL_SYNTAX_NEGATE ? sbl_node_negate : sbl_node_abs)(
      &planner->graph, term.words[0]);
  term.is_condition = false;
  return term;
}

void sbl_term_common_dividends(sbl_graph *graph, size_t dividends[2], const sbl_term *left,
                               const sbl_term *right) {
  const bool is_common = left->divisor == right->divisor;
  dividends[0] = sbl_node_multiply(graph, left->words[0], is_common ? SBL_ONE : right->divisor);
  dividends[1] = sbl_node_multiply(graph, right->words[0], is_common ? SBL_ONE : left->divisor);
}

static sbl_term add(sbl_graph *graph, const sbl_term *left, bool subtracts, const sbl_term *right) {
  size_t dividends[2];
  sbl_term_common_dividends(graph, dividends, left, right);
  const size_t node =
      (subtracts ? sbl_node_subtract : sbl_node_add)(graph, dividends[0], dividends[1]);
  sbl_term sum = sbl_term_number(later_kind(left->kind, right->kind), node,
                                 sbl_node_and(graph, left->present, right->present));
  sum.divisor = left->divisor == right->divisor
                    ? left->divisor
                    : sbl_node_multiply(graph, left->divisor, right->divisor);
  return sum;
}

sbl_term sbl_plan_terms(sbl_planner *planner, const sbl_syntax *syntax) {
  const sbl_syntax *child = sbl_first_child(planner, syntax);
  sbl_term sum = sbl_plan_number(planner, child);
  while ((child = sbl_next_sibling(planner, child))) {
    const sbl_term next = sbl_plan_number(planner, child);
    sbl_planner_at(planner, &child->joint);
    sum = add(&planner->graph, &sum, sbl_token_is(&child->joint, "-"), &next);
  }
  return sum;
}

sbl_term sbl_plan_factors(sbl_planner *planner, const sbl_syntax *syntax) {
  sbl_graph *graph = &planner->graph;
  sbl_term product = sbl_term_number(SBL_TERM_NULL, SBL_ONE, SBL_ONE);
  sbl_factor *factors = sbl_graph_alloc(graph, syntax->child_count, sizeof *factors);
  if (!factors)
    return product;
  const sbl_syntax *child = sbl_first_child(planner, syntax);
  for (size_t i = 0; child; i++, child = sbl_next_sibling(planner, child)) {
    const sbl_term next = sbl_plan_number(planner, child);
    sbl_planner_at(planner, i == 0 ? &syntax->token : &child->joint);
    factors[i] = (sbl_factor){next.words[0], graph->position};
    product.kind = later_kind(product.kind, next.kind);
    product.present = sbl_node_and(graph, product.present, next.present);
    product.is_blank &= next.is_blank;
    product.divisor = sbl_node_multiply(graph, product.divisor, next.divisor);
  }
  sbl_planner_at(planner, &syntax->token);
  product.words[0] = sbl_node_product(graph, factors, syntax->child_count);
  sbl_free(factors);
  return product;
}

/* ---- Division ---- */

static size_t divisible(sbl_graph *graph, const sbl_term *dividend, const sbl_term *divisor) {
  const size_t conditions[] = {dividend->present, sbl_term_mask(divisor),
                               sbl_node_is_nonzero(graph, divisor->words[0])};
  return sbl_node_join(graph, SBL_NODE_AND, conditions, 3);
}

/* The sign goes to the dividend. A divisor of 0 becomes one unit, so that it can be multiplied into
 * other quotients. */
sbl_term sbl_term_divide(sbl_graph *graph, const sbl_term *dividend, const sbl_term *divisor) {
  const size_t top = sbl_node_multiply(graph, dividend->words[0], divisor->divisor);
  const size_t bottom = divisor->words[0];
  const size_t is_negative = sbl_node_compare(graph, bottom, SBL_RELATION_LESS, SBL_ZERO);
  const size_t unit = sbl_node_constant(graph, sbl_big_of(1), sbl_node_scale(graph, bottom));
  const size_t size = sbl_node_extreme(graph, SBL_NODE_GREATEST, sbl_node_abs(graph, bottom), unit);
  const size_t node = sbl_node_select(graph, is_negative, sbl_node_negate(graph, top), top);
  sbl_term quotient = sbl_term_number(SBL_TERM_QUOTIENT, node, divisible(graph, dividend, divisor));
  quotient.divisor = sbl_node_multiply(graph, dividend->divisor, size);
  return quotient;
}

/* Of a constant, or SBL_NONE. */
static size_t reciprocal(sbl_graph *graph, size_t node) {
  const sbl_big integer = sbl_node(graph, node)->constant;
  const uint32_t scale = sbl_node_scale(graph, node);
  for (uint32_t decimals = 0; sbl_big_sign(integer) != 0 && decimals <= MAX_RECIPROCAL_DECIMALS;
       decimals++) {
    sbl_big rest;
    const sbl_big found = sbl_big_quotient(sbl_big_power_of_ten(scale + decimals), integer, &rest);
    if (sbl_big_sign(rest) == 0)
      return sbl_node_constant(graph, found, decimals);
  }
  return SBL_NONE;
}

sbl_term sbl_plan_division(sbl_planner *planner, const sbl_syntax *syntax) {
  sbl_graph *graph = &planner->graph;
  const sbl_syntax *right = sbl_syntax_at(planner->statement, syntax->last_child);
  sbl_term dividend = sbl_plan_number(planner, sbl_first_child(planner, syntax));
  const sbl_term divisor = sbl_plan_number(planner, right);
  const sbl_term_kind kind = later_kind(dividend.kind, divisor.kind);
  const bool is_remainder = syntax->kind == SBL_SYNTAX_REMAINDER;
  sbl_planner_at(planner, &syntax->token);
  if (kind <= SBL_TERM_INTEGER && graph->has_functions)
    sbl_graph_refuse(graph, "a division of integers truncates, which needs TFHE; for the quotient "
                            "itself write a / 2.0 or 1.0 * a / (b + 1)");
  if (kind <= SBL_TERM_INTEGER) {
    const size_t node = sbl_node_divide(graph, is_remainder ? SBL_NODE_REMAINDER : SBL_NODE_DIVIDE,
                                        dividend.words[0], divisor.words[0]);
    return sbl_term_number(kind, node, divisible(graph, &dividend, &divisor));
  }
  if (is_remainder)
    sbl_graph_refuse(graph, "the remainder (%%) of decimals is not supported; it takes integers");
  size_t factor = right->kind == SBL_SYNTAX_NUMBER ? reciprocal(graph, divisor.words[0]) : SBL_NONE;
  if (factor == SBL_NONE && graph->has_functions)
    factor = sbl_node_function(graph, SABLE_CKKS_INVERSE, divisor.words[0], 0);
  if (factor == SBL_NONE)
    return sbl_term_divide(graph, &dividend, &divisor);
  dividend.kind = kind;
  dividend.words[0] = sbl_node_multiply(graph, dividend.words[0], factor);
  dividend.is_condition = false;
  return dividend;
}
