/* A span of columns kills, passes on or makes a carry: its state is -1, 0 or 1. Four states with
 * the weights 1, 2, 4 and 8 add up to a number with the sign of the highest that is not 0, and a
 * sign may use the padding bit. Lookups give states ready scaled, which keeps the weights small.
 *
 * A digit's own lookup makes the last join, since twice its column, a state and a carry fit in the
 * message space. So only every fourth carry is ever made.
 *
 * Positions count from the column after the first that can carry. Tier t has four blocks of 4^t
 * positions, from position 0, 4, 20 or 84, and its carries are known at level t + 2. */
#include "integer/carry.h"

#include "base/size.h"
#include "integer/radix.h"

enum { FAN_IN = 4, TIER_COUNT = 4 };

typedef struct state {
  sbl_value value;
  int scale; /* 0 until it is made */
} state;

typedef struct network {
  sbl_circuit *circuit;
  const sbl_value *columns; /* by position */
  state blocks[TIER_COUNT][SBL_MAX_DIGITS];
  state carries[SBL_MAX_DIGITS / FAN_IN + 1]; /* into every fourth position: -1 for none, or 0 */
} network;

static size_t block_size(size_t tier) {
  return (size_t)1 << 2 * tier;
}

static size_t tier_start(size_t tier) {
  return (block_size(tier + 1) - FAN_IN) / (FAN_IN - 1);
}

static int minus_one_if_negative(int value, const void *context) {
  (void)context;
  return value < 0 ? -1 : 0;
}

/* A sum of states, of which the lowest may be a carry. Then 0 counts as positive. */
typedef struct chain {
  sbl_value sum;
  bool has_carry;
} chain;

static state conclude(sbl_circuit *circuit, chain links, int scale) {
  sbl_function *function = links.has_carry ? minus_one_if_negative : sbl_scaled_sign;
  return (state){sbl_lookup(circuit, links.sum, function, &scale), scale};
}

/* Adds a state with the least weight that overrules the chain. */
static sbl_value outweigh(sbl_circuit *circuit, chain links, state higher) {
  const sbl_range low = sbl_range_of(circuit, links.sum);
  const sbl_range high = sbl_range_of(circuit, higher.value);
  const int to_make = high.max > 0 ? !links.has_carry - low.min : 0;
  const int to_kill = high.min < 0 ? low.max + 1 : 0;
  const int needed = to_make > to_kill ? to_make : to_kill;
  return sbl_add_scaled(circuit, links.sum, needed > 0 ? (needed - 1) / higher.scale + 1 : 1,
                        higher.value);
}

static void extend(sbl_circuit *circuit, chain *links, state higher) {
  sbl_value sum = outweigh(circuit, *links, higher);
  const sbl_range range = sbl_range_of(circuit, sum);
  if (range.min < !links->has_carry - SBL_MESSAGE_COUNT || range.max >= SBL_MESSAGE_COUNT ||
      !sbl_within_noise_budget(circuit, sum)) {
    links->sum = conclude(circuit, *links, 1).value;
    sum = outweigh(circuit, *links, higher);
  }
  links->sum = sum;
}

static state span_state(network *net, size_t tier, size_t first, size_t end, int scale);

/* Joins the blocks of a tier from `first` on, the last of them cut at `end`. */
static chain join_blocks(network *net, chain links, size_t tier, size_t first, size_t end) {
  static const int scales[FAN_IN] = {1, 2, 4, 4};
  for (size_t i = 0; first < end; i++, first += block_size(tier)) {
    const size_t stop = sbl_size_min(first + block_size(tier), end);
    state block = span_state(net, tier, first, stop, scales[i]);
    /* A short span is ready a level early, which leaves time to spare it the weight 8. */
    if (i + 1 == FAN_IN && block.scale < scales[i])
      block = conclude(net->circuit, (chain){block.value, false}, scales[i]);
    extend(net->circuit, &links, block);
  }
  return links;
}

/* Of the start of a block, or all of it. A span that is no more than the block's first quarter has
 * that quarter's scale of 1. */
static state span_state(network *net, size_t tier, size_t first, size_t end, int scale) {
  if (tier > 0 && end - first <= block_size(tier - 1))
    return span_state(net, tier - 1, first, end, 1);
  state part = {0};
  state *made = end - first == block_size(tier) ? &net->blocks[tier][first] : &part;
  if (made->scale == 0) {
    chain links = {0};
    if (tier == 0)
      links.sum = sbl_offset(net->circuit, net->columns[first], 1 - SBL_RADIX);
    else
      links = join_blocks(net, links, tier - 1, first, end);
    *made = conclude(net->circuit, links, scale);
  }
  return *made;
}

/* The position is a multiple of four. */
static sbl_value carry_into(network *net, size_t position) {
  state *made = &net->carries[position / FAN_IN];
  if (made->scale == 0) {
    size_t tier = 0;
    while (position > tier_start(tier + 1))
      tier++;
    const chain start = {carry_into(net, tier_start(tier)), true};
    *made = conclude(net->circuit, join_blocks(net, start, tier, tier_start(tier), position), 1);
  }
  return made->value;
}

static int half_wrapped(int value, const void *context) {
  return sbl_wrap_into(*(const sbl_range *)context, sbl_floor_divide(value, 2));
}

/* A column's digit, given a carry further down and the state of the span between. */
static sbl_value last_join(sbl_circuit *circuit, sbl_value column, sbl_range range, sbl_value carry,
                           sbl_value span) {
  const chain links = {sbl_add(circuit, carry, span), true};
  const sbl_range verdict = sbl_range_of(circuit, links.sum);
  const sbl_value packed = sbl_add_scaled(circuit, sbl_offset(circuit, links.sum, 2), 2, column);
  if (verdict.min < 0 && verdict.max >= 0 && !sbl_is_known(circuit, span) &&
      sbl_fits(circuit, packed))
    return sbl_lookup(circuit, packed, half_wrapped, &range);
  const sbl_value joined = sbl_offset(circuit, conclude(circuit, links, 1).value, 1);
  return sbl_remainder_of(circuit, sbl_add(circuit, column, joined), range);
}

sbl_integer sbl_look_ahead(sbl_circuit *circuit, sbl_type type, const sbl_value *columns) {
  const size_t count = sbl_digit_count(type);
  sbl_integer total = {.type = type};
  size_t start = 0;
  for (bool carries = false; start < count && !carries; start++) {
    total.digits[start] = sbl_remainder_of(circuit, columns[start], sbl_digit_range(type, start));
    carries = sbl_range_of(circuit, columns[start]).max >= SBL_RADIX;
  }
  if (start == count)
    return total;
  network net = {.circuit = circuit, .columns = columns + start};
  const chain lowest = {sbl_offset(circuit, columns[start - 1], -SBL_RADIX), true};
  net.carries[0] = conclude(circuit, lowest, 1);
  /* The last tier makes no carries: its one block is joined by the digits themselves. */
  size_t tier = 0;
  while (count - start - 1 > tier_start(tier) + block_size(tier))
    tier++;
  for (size_t i = start; i < count; i++) {
    const size_t position = i - start;
    const size_t anchor = sbl_size_min(position - position % FAN_IN, tier_start(tier));
    const sbl_value span =
        anchor < position ? span_state(&net, tier, anchor, position, 1).value : (sbl_value){0};
    total.digits[i] =
        last_join(circuit, columns[i], sbl_digit_range(type, i), carry_into(&net, anchor), span);
  }
  return total;
}
