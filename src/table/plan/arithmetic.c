/* The nodes of arithmetic. The interval of an operation on constants is exact, so it folds. */
#include "base/size.h"
#include "table/plan/graph.h"

static bool has_integer(const sbl_graph *graph, size_t index, int value) {
  return sbl_node_is_constant(graph, index) &&
         sbl_big_compare(sbl_node(graph, index)->constant, sbl_big_of(value)) == 0;
}

static sbl_interval interval_of(const sbl_graph *graph, size_t index) {
  return sbl_node(graph, index)->interval;
}

static size_t add_unary(sbl_graph *graph, sbl_plan_node_kind kind, sbl_interval interval,
                        size_t operand) {
  return sbl_graph_add(graph, (sbl_plan_node){.kind = kind,
                                              .interval = interval,
                                              .type.scale = sbl_node_scale(graph, operand),
                                              .operands = &operand,
                                              .operand_count = 1});
}

static size_t add_binary(sbl_graph *graph, sbl_plan_node_kind kind, sbl_interval interval,
                         const size_t operands[2]) {
  const uint32_t scale = sbl_node_scale(graph, operands[0]) +
                         (kind == SBL_NODE_MULTIPLY ? sbl_node_scale(graph, operands[1]) : 0);
  return sbl_graph_add(graph, (sbl_plan_node){.kind = kind,
                                              .interval = interval,
                                              .type.scale = scale,
                                              .operands = (size_t[]){operands[0], operands[1]},
                                              .operand_count = 2});
}

/* A constant goes last, and otherwise the later node, so that a + b and b + a are one. */
static void put_in_order(const sbl_graph *graph, size_t operands[2]) {
  const size_t first = operands[0];
  if (!sbl_node_is_constant(graph, operands[1]) &&
      (sbl_node_is_constant(graph, first) || first > operands[1])) {
    operands[0] = operands[1];
    operands[1] = first;
  }
}

size_t sbl_node_rescale(sbl_graph *graph, size_t node, uint32_t scale) {
  if (sbl_node_scale(graph, node) >= scale)
    return node;
  const sbl_big factor = sbl_big_power_of_ten(scale - sbl_node_scale(graph, node));
  return sbl_graph_add(
      graph, (sbl_plan_node){.kind = SBL_NODE_RESCALE,
                             .interval = sbl_interval_multiply(interval_of(graph, node),
                                                               (sbl_interval){factor, factor}),
                             .type.scale = scale,
                             .operands = &node,
                             .operand_count = 1,
                             .constant = factor});
}

void sbl_node_match_scales(sbl_graph *graph, size_t operands[2]) {
  operands[0] = sbl_node_rescale(graph, operands[0], sbl_node_scale(graph, operands[1]));
  operands[1] = sbl_node_rescale(graph, operands[1], sbl_node_scale(graph, operands[0]));
}

size_t sbl_node_negate(sbl_graph *graph, size_t node) {
  if (sbl_node(graph, node)->kind == SBL_NODE_NEGATE)
    return sbl_node(graph, node)->operands[0];
  return add_unary(graph, SBL_NODE_NEGATE, sbl_interval_negate(interval_of(graph, node)), node);
}

/* base + relu(over), or base - relu(over), whose interval is narrower than its terms suggest. */
static size_t move_by_relu(sbl_graph *graph, size_t base, bool lowers, size_t over,
                           sbl_interval interval) {
  const size_t step = sbl_node_function(graph, SABLE_CKKS_RELU, over, 0);
  const size_t moved = (lowers ? sbl_node_subtract : sbl_node_add)(graph, base, step);
  if (graph->status == SABLE_OK) {
    sbl_plan_node *node = &graph->plan->nodes[moved];
    node->interval = interval;
    node->type = sbl_interval_type(interval, node->type.scale);
  }
  return moved;
}

size_t sbl_node_abs(sbl_graph *graph, size_t node) {
  const sbl_interval interval = interval_of(graph, node);
  if (sbl_big_sign(interval.min) >= 0)
    return node;
  if (sbl_big_sign(interval.max) <= 0)
    return sbl_node_negate(graph, node);
  const sbl_interval sizes = {sbl_big_of(0), sbl_interval_magnitude(interval)};
  if (graph->has_functions)
    return move_by_relu(graph, node, false,
                        sbl_node_multiply(graph, node, sbl_node_integer(graph, -2)), sizes);
  return add_unary(graph, SBL_NODE_ABS, sizes, node);
}

size_t sbl_node_add(sbl_graph *graph, size_t left, size_t right) {
  size_t terms[] = {left, right};
  sbl_node_match_scales(graph, terms);
  put_in_order(graph, terms);
  if (has_integer(graph, terms[1], 0))
    return terms[0];
  return add_binary(graph, SBL_NODE_ADD,
                    sbl_interval_add(interval_of(graph, terms[0]), interval_of(graph, terms[1])),
                    terms);
}

size_t sbl_node_subtract(sbl_graph *graph, size_t left, size_t right) {
  if (sbl_node_is_constant(graph, left) || sbl_node_is_constant(graph, right))
    return sbl_node_add(graph, left, sbl_node_negate(graph, right));
  size_t terms[] = {left, right};
  sbl_node_match_scales(graph, terms);
  sbl_interval interval = {0};
  if (terms[0] != terms[1])
    interval = sbl_interval_add(interval_of(graph, terms[0]),
                                sbl_interval_negate(interval_of(graph, terms[1])));
  return add_binary(graph, SBL_NODE_SUBTRACT, interval, terms);
}

size_t sbl_node_multiply(sbl_graph *graph, size_t left, size_t right) {
  size_t factors[] = {left, right};
  put_in_order(graph, factors);
  if (factors[1] == SBL_ONE)
    return factors[0];
  if (sbl_node_scale(graph, factors[1]) == 0 && has_integer(graph, factors[1], -1))
    return sbl_node_negate(graph, factors[0]);
  return add_binary(
      graph, SBL_NODE_MULTIPLY,
      left == right ? sbl_interval_square(interval_of(graph, left))
                    : sbl_interval_multiply(interval_of(graph, left), interval_of(graph, right)),
      factors);
}

size_t sbl_node_extreme(sbl_graph *graph, sbl_plan_node_kind kind, size_t left, size_t right) {
  const bool is_least = kind == SBL_NODE_LEAST;
  size_t sides[] = {left, right};
  sbl_node_match_scales(graph, sides);
  put_in_order(graph, sides);
  const sbl_interval first = interval_of(graph, sides[0]);
  const sbl_interval second = interval_of(graph, sides[1]);
  if (sides[0] == sides[1] || sbl_big_compare(first.max, second.min) <= 0)
    return sides[!is_least];
  if (sbl_big_compare(second.max, first.min) <= 0)
    return sides[is_least];
  sbl_big (*const pick)(sbl_big, sbl_big) = is_least ? sbl_big_min : sbl_big_max;
  const sbl_interval picked = {pick(first.min, second.min), pick(first.max, second.max)};
  if (!graph->has_functions)
    return add_binary(graph, kind, picked, sides);
  return move_by_relu(graph, sides[1], is_least,
                      sbl_node_subtract(graph, sides[is_least], sides[!is_least]), picked);
}

/* ---- Division. Intervals are those for the divisors other than 0, of which there is one. ---- */

/* The extremes lie at the ends, and at the divisors nearest to 0. */
static sbl_interval quotient_interval(sbl_interval dividend, sbl_interval divisor) {
  const sbl_big divisors[] = {divisor.min, divisor.max, sbl_big_of(-1), sbl_big_of(1)};
  const sbl_big magnitude = sbl_interval_magnitude(dividend);
  sbl_interval found = {magnitude, sbl_big_negate(magnitude)};
  for (size_t i = 0; i < 2 * SBL_COUNT_OF(divisors); i++) {
    if (sbl_big_sign(divisors[i / 2]) == 0 || !sbl_interval_holds(divisor, divisors[i / 2]))
      continue;
    const sbl_big quotient =
        sbl_big_quotient(i % 2 ? dividend.max : dividend.min, divisors[i / 2], NULL);
    found = (sbl_interval){sbl_big_min(found.min, quotient), sbl_big_max(found.max, quotient)};
  }
  return found;
}

static sbl_interval remainder_interval(sbl_interval dividend, sbl_interval divisor) {
  const sbl_big zero = sbl_big_of(0);
  const sbl_big most = sbl_big_subtract(sbl_interval_magnitude(divisor), sbl_big_of(1));
  return (sbl_interval){sbl_big_max(sbl_big_min(dividend.min, zero), sbl_big_negate(most)),
                        sbl_big_min(sbl_big_max(dividend.max, zero), most)};
}

static sbl_interval whole_type(sbl_interval interval) {
  const sbl_number_type type = sbl_interval_type(interval, 0);
  sbl_big bound = sbl_big_of(1);
  for (uint32_t bit = type.is_signed; bit < type.bits; bit++)
    bound = sbl_big_add(bound, bound);
  return (sbl_interval){type.is_signed ? sbl_big_negate(bound) : sbl_big_of(0),
                        sbl_big_subtract(bound, sbl_big_of(1))};
}

size_t sbl_node_divide(sbl_graph *graph, sbl_plan_node_kind kind, size_t dividend, size_t divisor) {
  if (divisor == SBL_ZERO)
    return SBL_ZERO;
  const sbl_interval top = interval_of(graph, dividend);
  const sbl_interval bottom = interval_of(graph, divisor);
  sbl_interval interval = quotient_interval(top, bottom);
  if (kind == SBL_NODE_DIVIDE && (divisor == SBL_ONE || has_integer(graph, divisor, -1)))
    return sbl_node_multiply(graph, dividend, divisor);
  if (kind == SBL_NODE_REMAINDER && sbl_big_compare(interval.min, interval.max) == 0) {
    const size_t quotient = sbl_node_constant(graph, interval.min, 0);
    if (quotient == SBL_ZERO || sbl_node_is_constant(graph, divisor))
      return sbl_node_subtract(graph, dividend, sbl_node_multiply(graph, quotient, divisor));
  }
  if (kind == SBL_NODE_REMAINDER)
    interval = remainder_interval(top, bottom);
  if (sbl_big_compare(interval.min, interval.max) != 0 && sbl_interval_holds(bottom, sbl_big_of(0)))
    interval = whole_type(interval);
  return add_binary(graph, kind, interval, (size_t[]){dividend, divisor});
}

/* ---- Products of many factors ---- */

/* Multiplies in pairs the factors of at most this depth, and keeps the others. */
static size_t pair_factors(sbl_graph *graph, sbl_factor *factors, size_t count, uint32_t depth) {
  sbl_factor *waiting = NULL;
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    const sbl_factor next = factors[i];
    const bool is_ready = sbl_node(graph, next.node)->depth <= depth;
    if (is_ready && waiting) {
      graph->position = next.position;
      waiting->node = sbl_node_multiply(graph, waiting->node, next.node);
      waiting = NULL;
      continue;
    }
    if (is_ready)
      waiting = &factors[kept];
    factors[kept++] = next;
  }
  return kept;
}

/* The shallowest factors are joined first, since depth is what a levelled scheme pays for. The
 * constants become one, which comes last, so that the rest can be shared. */
size_t sbl_node_product(sbl_graph *graph, sbl_factor *factors, size_t count) {
  const size_t position = graph->position;
  size_t constant = SBL_ONE;
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    graph->position = factors[i].position;
    if (sbl_node_is_constant(graph, factors[i].node))
      constant = sbl_node_multiply(graph, constant, factors[i].node);
    else
      factors[kept++] = factors[i];
  }
  for (uint32_t depth = 0; kept > 1; depth++)
    kept = pair_factors(graph, factors, kept, depth);
  graph->position = position;
  return kept > 0 ? sbl_node_multiply(graph, factors->node, constant) : constant;
}
