/* Seeded random programs over all operations, against clear arithmetic. Every result must be within
 * its tracked bound, and the bounds must not be far above the errors. */
#include <stdlib.h>

#include "rig.h"

enum { BATCH = 3, REGISTER_COUNT = 6, STEP_COUNT = 130, DEPTH = 6 };

/* Values that grow beyond this are replaced by fresh ones. */
static const double LARGEST_MAGNITUDE = 600;

/* All slots of the ring, and all vectors of a batch: short ones repeat. */
typedef struct model {
  const sable_vectors *vectors;
  size_t count;
  size_t slot_count;
  double complex values[BATCH][SMALL_SLOTS];
} model;

#define EACH_SLOT                                                                                  \
  for (size_t v = 0; v < BATCH; v++)                                                               \
    for (size_t s = 0; s < SMALL_SLOTS; s++)

static size_t below(size_t limit) {
  return test_random() % limit;
}

static const sable_plaintexts *random_plaintexts(model *out, size_t most_levels_down) {
  static const size_t slot_counts[] = {1, 8, SMALL_SLOTS, SMALL_SLOTS};
  double complex values[BATCH * SMALL_SLOTS];
  out->count = below(2) ? BATCH : 1;
  out->slot_count = slot_counts[below(4)];
  random_slots(values, out->count * out->slot_count);
  EACH_SLOT out->values[v][s] = values[v % out->count * out->slot_count + s % out->slot_count];
  return encode_values(values, out->count * out->slot_count,
                       (sable_ckks_encoding){.slot_count = (uint32_t)out->slot_count,
                                             .levels_down = (uint32_t)below(most_levels_down + 1)});
}

static void encrypt_fresh(model *out) {
  const sable_plaintexts *plain = random_plaintexts(out, 1);
  out->vectors = below(2) ? APPLY(sable_vectors_encrypt, rig.secret, plain)
                          : APPLY(sable_vectors_encrypt_public, rig.public_key, plain);
}

static void pair_with(model *x, const model *y) {
  x->count = x->count > y->count ? x->count : y->count;
  x->slot_count = x->slot_count > y->slot_count ? x->slot_count : y->slot_count;
}

static void sum_slots(model *x) {
  double complex sums[BATCH] = {0};
  EACH_SLOT sums[v] += s < x->slot_count ? x->values[v][s] : 0;
  EACH_SLOT x->values[v][s] = sums[v];
}

static void add(model *x, const model *y) {
  static model clear;
  const bool subtract = below(2);
  if (below(2)) {
    x->vectors =
        APPLY((subtract ? sable_vectors_subtract : sable_vectors_add), x->vectors, y->vectors);
  } else {
    const sable_plaintexts *plain = random_plaintexts(&clear, 2);
    x->vectors = APPLY((subtract ? sable_vectors_subtract_plain : sable_vectors_add_plain),
                       x->vectors, plain);
    y = &clear;
  }
  pair_with(x, y);
  EACH_SLOT x->values[v][s] += subtract ? -y->values[v][s] : y->values[v][s];
}

/* A raw product takes an addend, and its two steps in either order. */
static void multiply_in_steps(model *x, const model *y) {
  const sable_vectors *raw = APPLY(sable_vectors_multiply_raw, x->vectors, y->vectors);
  raw = APPLY(sable_vectors_add, raw, y->vectors);
  if (below(2))
    x->vectors = APPLY(sable_vectors_rescale, APPLY(sable_vectors_relinearize, rig.server, raw));
  else
    x->vectors = APPLY(sable_vectors_relinearize, rig.server, APPLY(sable_vectors_rescale, raw));
  pair_with(x, y);
  EACH_SLOT x->values[v][s] = (x->values[v][s] + 1) * y->values[v][s];
}

static void multiply(model *x, const model *y) {
  const size_t kind = below(3);
  if (kind == 0) {
    x->vectors = APPLY(sable_vectors_square, rig.server, x->vectors);
    y = x;
  } else {
    x->vectors = APPLY((kind == 1 ? sable_vectors_multiply : sable_vectors_inner_product),
                       rig.server, x->vectors, y->vectors);
  }
  pair_with(x, y);
  EACH_SLOT x->values[v][s] *= y->values[v][s];
  if (kind == 2)
    sum_slots(x);
}

static void multiply_plain(model *x, const model *y) {
  static model clear;
  const sable_plaintexts *plain = random_plaintexts(&clear, 2);
  const size_t kind = below(3);
  if (kind == 0)
    x->vectors = APPLY(sable_vectors_multiply_plain, x->vectors, plain);
  else if (kind == 1)
    x->vectors =
        APPLY(sable_vectors_rescale, APPLY(sable_vectors_multiply_plain_raw, x->vectors, plain));
  else
    x->vectors = APPLY(sable_vectors_inner_product_plain, rig.server, x->vectors, plain);
  y = &clear;
  pair_with(x, y);
  EACH_SLOT x->values[v][s] *= y->values[v][s];
  if (kind == 2)
    sum_slots(x);
}

static void apply_constants(model *x, const model *y) {
  (void)y;
  double complex constants[2];
  random_slots(constants, 2);
  const double complex factor = below(2) ? constants[0] : creal(constants[0]);
  const double complex addend = below(2) ? constants[1] : creal(constants[1]);
  x->vectors = APPLY(sable_ckks_multiply_clear, x->vectors, creal(factor), cimag(factor));
  x->vectors = APPLY(sable_ckks_add_clear, x->vectors, creal(addend), cimag(addend));
  EACH_SLOT x->values[v][s] = x->values[v][s] * factor + addend;
}

static void apply_integers(model *x, const model *y) {
  (void)y;
  const int64_t factor = (int64_t)below(3) + 1;
  const int64_t addend = (int64_t)below(3) - 1;
  x->vectors = APPLY(sable_vectors_negate, APPLY(sable_vectors_multiply_clear, x->vectors, factor));
  x->vectors = APPLY(sable_vectors_subtract_clear, x->vectors, addend);
  EACH_SLOT x->values[v][s] = -x->values[v][s] * (double)factor - (double)addend;
}

static void move_slots(model *x, const model *y) {
  const int64_t steps = (int64_t)below(4 * SMALL_SLOTS) - 2 * SMALL_SLOTS;
  const bool conjugate = below(2);
  x->vectors = APPLY(sable_vectors_rotate, rig.server, y->vectors, steps);
  if (conjugate)
    x->vectors = APPLY(sable_vectors_conjugate, rig.server, x->vectors);
  x->count = y->count;
  x->slot_count = y->slot_count;
  EACH_SLOT {
    const double complex value = y->values[v][(s + (uint64_t)steps) % SMALL_SLOTS];
    x->values[v][s] = conjugate ? conj(value) : value;
  }
}

static void sum_all(model *x, const model *y) {
  (void)y;
  x->vectors = APPLY(sable_vectors_sum, APPLY(sable_vectors_sum_slots, rig.server, x->vectors));
  sum_slots(x);
  double complex sum = 0;
  for (size_t v = 0; v < x->count; v++)
    sum += x->values[v][0];
  EACH_SLOT x->values[v][s] = sum;
  x->count = 1;
}

/* The first vector of `y`, of `x`, and of `y` again. */
static void splice(model *x, const model *y) {
  const sable_vectors *outer = APPLY(sable_vectors_slice, y->vectors, 0, 1);
  const sable_vectors *pieces[BATCH] = {outer, APPLY(sable_vectors_slice, x->vectors, 0, 1), outer};
  x->vectors = APPLY(sable_vectors_join, pieces, BATCH);
  pair_with(x, y);
  x->count = BATCH;
  for (size_t s = 0; s < SMALL_SLOTS; s++) {
    x->values[1][s] = x->values[0][s];
    x->values[0][s] = x->values[2][s] = y->values[0][s];
  }
}

static void drop_save_and_load(model *x, const model *y) {
  (void)y;
  x->vectors = APPLY(sable_vectors_drop_to_level, x->vectors,
                     (uint32_t)below(info_of(x->vectors).level + 1));
  const sable_ckks_bounds saved = bounds_of(x->vectors);
  assert_ok(sable_vectors_save(test_stream, x->vectors, test_path("vectors")));
  x->vectors = APPLY(sable_vectors_load, test_path("vectors"));
  const sable_ckks_bounds loaded = bounds_of(x->vectors);
  assert_memory_equal(&saved, &loaded, sizeof saved);
}

/* Gives by how many bits the bound is above the error. */
static double check_model(const model *x) {
  double complex expected[BATCH * SMALL_SLOTS];
  assert_int_equal(info_of(x->vectors).count, x->count);
  assert_int_equal(info_of(x->vectors).slot_count, x->slot_count);
  for (size_t i = 0; i < x->count * x->slot_count; i++)
    expected[i] = x->values[i / x->slot_count][i % x->slot_count];
  const double error = checked_error(x->vectors, expected, x->count * x->slot_count);
  const sable_ckks_bounds bounds = bounds_of(x->vectors);
  return log2((bounds.noise + bounds.rounding) / error);
}

static int compare_doubles(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) -
         (*(const double *)left < *(const double *)right);
}

static void run_program(uint32_t word_bits, uint32_t scale_bits) {
  static void (*const operations[])(model *, const model *) = {add,
                                                               add,
                                                               add,
                                                               multiply,
                                                               multiply,
                                                               multiply_in_steps,
                                                               multiply_plain,
                                                               apply_constants,
                                                               apply_integers,
                                                               move_slots,
                                                               sum_all,
                                                               splice,
                                                               drop_save_and_load};
  static model registers[REGISTER_COUNT];
  rig_open_small((sable_ckks_needs){
      .depth = DEPTH, .scale_bits = scale_bits, .word_bits = word_bits, .result_magnitude = 1e9});
  for (size_t i = 0; i < REGISTER_COUNT; i++)
    encrypt_fresh(&registers[i]);
  double slack[STEP_COUNT];
  for (size_t step = 0; step < STEP_COUNT; step++) {
    const size_t first = below(REGISTER_COUNT);
    model *x = &registers[first];
    const model *y = &registers[(first + 1 + below(REGISTER_COUNT - 1)) % REGISTER_COUNT];
    operations[below(sizeof operations / sizeof *operations)](x, y);
    slack[step] = check_model(x);
    const sable_ckks_bounds bounds = bounds_of(x->vectors);
    if (info_of(x->vectors).level == 0 || bounds.magnitude > LARGEST_MAGNITUDE ||
        bounds.noise > 0.01)
      encrypt_fresh(x);
  }
  qsort(slack, STEP_COUNT, sizeof *slack, compare_doubles);
  print_message("%u-bit words, scale 2^%u: bounds are above errors by %.1f bits or more, %.1f in "
                "the median\n",
                word_bits, scale_bits, slack[0], slack[STEP_COUNT / 2]);
  /* At large scales the doubles' worst case is all that is left, and it is far from the usual. */
  assert_true(slack[STEP_COUNT / 2] < (scale_bits <= 50 ? 11 : 16));
}

static void traded_primes(void **state) {
  (void)state;
  run_program(32, 40);
  run_program(32, 36);
}

static void several_primes_a_level(void **state) {
  (void)state;
  run_program(32, 50);
  run_program(32, 90);
}

static void wide_words(void **state) {
  (void)state;
  run_program(64, 40);
  run_program(64, 55);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(traded_primes),
      cmocka_unit_test(several_primes_a_level),
      cmocka_unit_test(wide_words),
  };
  return cmocka_run_group_tests(tests, NULL, rig_close);
}
