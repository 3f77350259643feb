/* With t = log a - log b, the inverse of x = aY + bY^16 is Y w^-(log a + h) + Y^16 w^-(log b + h),
 * where h depends on t alone. docs/transciphering.md explains the three steps:
 *
 * 1. A chain for each nibble gives its logarithm in 15ths, plus 1/2 if the nibble is 0.
 * 2. Three rotations read t. They give h, and what mends the result if a or b is 0.
 * 3. Two rotations read log a + h and log b + h. */
#include "transcipher/aes/inverse.h"

#include "transcipher/aes/chain.h"
#include "transcipher/aes/field.h"

enum { A, B };
enum { RATIO_LEVEL = SBL_CHAIN_BITS, POWER_LEVEL };

/* 15 is odd, so the 15ths and their opposites fall into different boxes, and a table of 15 boxes
 * can hold any function of a logarithm. */
enum { LOGS = SBL_LOG_MODULUS, TORUS_BOXES = 2 * LOGS };

/* A step of log a + h or log b + h moves an operand of the last level by this many boxes. */
enum { POWER_STEP = 4 };

/* h is this plus the rotations' shares. It makes the mends for a = 0 and for b = 0 add up to the
 * mend for x = 0. Of the 120 pairs of Y and an offset that do, this has about the least noise. */
enum { H_OFFSET = 7 };

/* The rotations that read t, named by when their results are negated. */
enum { NEVER, IF_B_IS_ZERO, IF_ONE_IS_ZERO, RATIO_COUNT };

/* A table holds 1/4 at t = 0, plus a share of h in thirds or fifths. Four times a sample leaves
 * the share, and `quarter_weight` times a sample leaves the quarter. */
static const struct {
  int step; /* the boxes by which a step of t moves the operand */
  int share;
  int quarter_weight;
} ratios[RATIO_COUNT] = {
    [NEVER] = {8, 0, 1}, [IF_B_IS_ZERO] = {4, 10, -3}, [IF_ONE_IS_ZERO] = {2, 6, 5}};

/* 1/x is its conjugate over its norm, so its coefficient of Y is b / x^17. For x = w^t Y + Y^16,
 * the two coefficients are therefore w^-(t + h) and w^-h. */
static int h_of(int t) {
  const uint8_t inverse = sbl_field_inverse(sbl_field_point(A, t) ^ sbl_field_point(B, 0));
  int h = 0;
  while ((sbl_field_point(A, -t - h) ^ sbl_field_point(B, -h)) != inverse)
    h++;
  return h;
}

static int share_of_h(int ratio, int t) {
  return ratios[ratio].share * (h_of(t) - H_OFFSET);
}

static void set_box(uint64_t *table, int box, uint64_t entry) {
  box = sbl_modulo(box, TORUS_BOXES);
  table[box % LOGS] = box < LOGS ? entry : -entry;
}

/* Adds the entry that lies `distance` boxes after the operand's. */
static void add_sample(int16_t *weights, int distance, int weight) {
  distance = sbl_modulo(distance, TORUS_BOXES);
  weights[distance % LOGS] = (int16_t)(distance < LOGS ? weight : -weight);
}

static sbl_network_level *add_level(sbl_network *network, uint32_t rotation_count) {
  sbl_network_level *level = &network->levels[network->level_count++];
  level->rotation_count = rotation_count;
  level->box_count = level->sample_count = LOGS;
  return level;
}

/* log a counts in 15ths and log b in pairs of them, so that small multiples of the two give t. An
 * even multiple drops the 1/2 of a zero nibble. */
static sbl_sum add_log(sbl_chain *chain, int axis) {
  uint64_t logs[1 << SBL_CHAIN_BITS] = {sbl_fraction(1, 2)};
  for (uint32_t nibble = 1; nibble < 1 << SBL_CHAIN_BITS; nibble++)
    logs[nibble] =
        sbl_fraction((axis + 1) * sbl_field_log(axis, sbl_field_nibble(axis, nibble)), LOGS);
  return sbl_chain_function(chain, logs);
}

static void add_ratios(sbl_network *network, const sbl_sum *logs, const sbl_sum *seven_log_b) {
  sbl_network_level *level = add_level(network, RATIO_COUNT);
  sbl_sum_add(&level->operands[IF_B_IS_ZERO], 2, &logs[A]);
  sbl_sum_add(&level->operands[IF_B_IS_ZERO], -1, &logs[B]);
  sbl_sum_add(&level->operands[NEVER], 2, &level->operands[IF_B_IS_ZERO]);
  sbl_sum_add(&level->operands[IF_ONE_IS_ZERO], 1, &logs[A]);
  sbl_sum_add(&level->operands[IF_ONE_IS_ZERO], 1, seven_log_b);
  /* Four times 8/15 is 2/15, which is POWER_STEP boxes. */
  for (int ratio = 0; ratio < RATIO_COUNT; ratio++)
    for (int t = 0; t < LOGS; t++)
      set_box(level->tables[ratio], ratios[ratio].step * t,
              sbl_fraction(8 * share_of_h(ratio, t), LOGS) + sbl_fraction(t == 0, 4));
}

/* As i runs, every bit of a multiple of w^-i is 0 throughout or a shift of this one sequence. */
static uint32_t sequence_bit(int i) {
  return sbl_field_point(A, -i) & 1U;
}

static void add_powers(sbl_network *network, const sbl_sum *logs) {
  sbl_network_level *level = add_level(network, SBL_AXIS_COUNT);
  for (int axis = 0; axis < SBL_AXIS_COUNT; axis++) {
    sbl_sum *operand = &level->operands[axis];
    operand->constant = sbl_fraction(POWER_STEP * H_OFFSET, TORUS_BOXES);
    operand->samples[RATIO_LEVEL][IF_B_IS_ZERO][0] = 4;
    operand->samples[RATIO_LEVEL][IF_ONE_IS_ZERO][0] = 4;
    sbl_sum_add(operand, axis == A ? 2 : 1, &logs[axis]);
    for (int i = 0; i < LOGS; i++)
      set_box(level->tables[axis], POWER_STEP * i, sbl_fraction((int)sequence_bit(i), 2));
  }
}

static void find_input_masks(uint8_t masks[8]) {
  for (int i = 0; i < 8; i++)
    masks[i] = 0;
  for (uint32_t a = 0; a < 16; a++)
    for (uint32_t b = 0; b < 16; b++) {
      const uint8_t byte = sbl_field_nibble(A, a) ^ sbl_field_nibble(B, b);
      const uint32_t inputs = sbl_gray_code(a) | sbl_gray_code(b) << 4;
      for (int i = 0; i < 8; i++)
        if (__builtin_popcount(byte) == 1 && inputs >> i & 1)
          masks[i] |= byte;
    }
}

void sbl_inverse_design(sbl_network *network, uint8_t input_masks[8]) {
  sbl_chain chains[SBL_AXIS_COUNT];
  sbl_sum logs[SBL_AXIS_COUNT];
  for (int axis = 0; axis < SBL_AXIS_COUNT; axis++) {
    chains[axis] = sbl_chain_add(network, SBL_CHAIN_BITS);
    logs[axis] = add_log(&chains[axis], axis);
  }
  const sbl_sum seven_log_b = sbl_chain_multiple(&chains[B], &logs[B], 7);
  add_ratios(network, logs, &seven_log_b);
  add_powers(network, logs);
  find_input_masks(input_masks);
}

static bool is_shifted_sequence(uint8_t mask, int axis, int shift) {
  for (int i = 0; i < LOGS; i++)
    if (sbl_parity(mask & sbl_field_point(axis, -i)) != sequence_bit(i + shift))
      return false;
  return true;
}

/* What the last level's result lacks if the nibble of this axis is 0, and the other is not. */
static uint8_t mend(int zero_axis, int t) {
  const int log_a = zero_axis == A ? 0 : t;
  const int log_b = log_a - t;
  const int h = H_OFFSET + (zero_axis == B ? -1 : 1) * share_of_h(IF_B_IS_ZERO, t) -
                share_of_h(IF_ONE_IS_ZERO, t);
  const uint8_t byte = zero_axis == A ? sbl_field_point(B, log_b) : sbl_field_point(A, log_a);
  return sbl_field_inverse(byte) ^ sbl_field_point(A, -log_a - h) ^ sbl_field_point(B, -log_b - h);
}

/* For each t, a pair of quarters cancels unless just one of them is negated, and then it is 1/2.
 * Which of the two is subtracted is free. It alternates along the noisiest rotation's samples, so
 * that the noise which they share cancels. */
static void add_mends(int16_t weights[RATIO_COUNT][LOGS], uint8_t mask) {
  int sign = 1;
  for (int sample = 0; sample < LOGS; sample++) {
    const int distance = sample % 2 ? sample + LOGS : sample;
    const int t = -distance / ratios[IF_ONE_IS_ZERO].step;
    const uint32_t if_a = sbl_parity(mask & mend(A, t));
    const uint32_t if_b = sbl_parity(mask & mend(B, t));
    const uint32_t takes[RATIO_COUNT] = {
        [NEVER] = if_b, [IF_B_IS_ZERO] = if_a ^ if_b, [IF_ONE_IS_ZERO] = if_a};
    int quarters = sample % 2 ? -sign : sign;
    for (int ratio = RATIO_COUNT - 1; ratio >= 0; ratio--)
      if (takes[ratio]) {
        add_sample(weights[ratio], -ratios[ratio].step * t,
                   quarters * ratios[ratio].quarter_weight);
        quarters = -quarters;
      }
    if (if_a)
      sign = -sign;
  }
}

sbl_sum sbl_inverse_bit(uint8_t mask) {
  sbl_sum sum = {0};
  for (int axis = 0; axis < SBL_AXIS_COUNT; axis++)
    for (int shift = 0; shift < LOGS; shift++)
      if (is_shifted_sequence(mask, axis, shift))
        add_sample(sum.samples[POWER_LEVEL][axis], POWER_STEP * shift, 1);
  add_mends(sum.samples[RATIO_LEVEL], mask);
  return sum;
}
