/* The rotations that shapes need, and the shapes that are refused. */
#include "sable/matrix.h"
#include "support/check.h"

enum { MOST_SLOTS = 1 << 16 };

static sable_ckks_matrix_plan plan;
static int64_t offsets[MOST_SLOTS];

static sable_status make_plan(sable_ckks_matrix_shape shape) {
  plan.struct_size = sizeof plan;
  shape.struct_size = sizeof shape;
  return sable_ckks_matrix_plan_of(&plan, &shape);
}

static sable_ckks_matrix_shape diagonals(size_t count, uint32_t slot_count) {
  return (sable_ckks_matrix_shape){
      .offsets = offsets, .diagonal_count = count, .slot_count = slot_count};
}

static sable_ckks_matrix_shape band(int64_t first, size_t count, int64_t stride,
                                    uint32_t slot_count) {
  for (size_t i = 0; i < count; i++)
    offsets[i] = (first + (int64_t)i) * stride;
  return diagonals(count, slot_count);
}

static void expect_counts(sable_ckks_matrix_shape shape, uint32_t babies, uint32_t giants,
                          uint32_t folds) {
  assert_ok(make_plan(shape));
  assert_int_equal(plan.baby_step_count, babies);
  assert_int_equal(plan.giant_step_count, giants);
  assert_int_equal(plan.step_count, babies + giants + folds);
}

static void dense_matrices_take_the_shorter_side(void **state) {
  (void)state;
  expect_counts((sable_ckks_matrix_shape){.row_count = 1, .column_count = 1}, 0, 0, 0);
  expect_counts((sable_ckks_matrix_shape){.row_count = 1, .column_count = 100}, 0, 0, 7);
  expect_counts((sable_ckks_matrix_shape){.row_count = 100, .column_count = 1}, 0, 0, 0);
  expect_counts((sable_ckks_matrix_shape){.row_count = 128, .column_count = 784, .interleave = 32},
                15, 7, 3);
  assert_int_equal(plan.slot_count, 1024 * 32);
  assert_int_equal(plan.result_slot_count, 128 * 32);
  assert_int_equal(plan.diagonal_count, 128);
  expect_counts((sable_ckks_matrix_shape){.row_count = MOST_SLOTS, .column_count = MOST_SLOTS}, 63,
                1023, 0);
}

static void bands_and_clusters_take_few_steps(void **state) {
  (void)state;
  expect_counts(band(0, 1, 1, 8), 0, 0, 0);
  expect_counts(band(-1, 3, 1, 1024), 2, 0, 0);
  expect_counts(band(-31, 63, 32, 32768), 15, 3, 0);
  expect_counts(band(-31, 63, 3, 32768), 15, 3, 0);
  expect_counts(band(0, 32, 1024, 32768), 7, 3, 0);
  sable_ckks_matrix_shape fixed = band(-31, 63, 32, 32768);
  fixed.baby_count = 8;
  expect_counts(fixed, 7, 7, 0);
  for (int64_t i = 0; i < 25; i++) /* a 5 by 5 convolution, on rows of 28 */
    offsets[i] = (i / 5 - 2) * 28 + i % 5 - 2;
  assert_ok(make_plan(diagonals(25, 1024)));
  assert_true(plan.baby_step_count + 3 * plan.giant_step_count <= 4 + 3 * 4);
}

static bool is_reached(int64_t offset, uint32_t slot_count) {
  for (uint32_t baby = 0; baby <= plan.baby_step_count; baby++)
    for (uint32_t giant = 0; giant <= plan.giant_step_count; giant++) {
      const int64_t sum = (baby > 0 ? plan.steps[baby - 1] : 0) +
                          (giant > 0 ? plan.steps[plan.baby_step_count + giant - 1] : 0);
      if (((uint64_t)offset - (uint64_t)sum) % slot_count == 0)
        return true;
    }
  return false;
}

static void every_offset_is_a_baby_step_and_a_giant_step(void **state) {
  (void)state;
  for (int round = 0; round < 200; round++) {
    const uint32_t slot_count = 1U << test_random() % 13;
    const uint64_t rarity = 1 + test_random() % (slot_count / 4 + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < slot_count; i++)
      if (test_random() % rarity == 0 || (count == 0 && i == slot_count - 1))
        offsets[count++] = (int64_t)(test_random() * slot_count + i);
    assert_ok(make_plan(diagonals(count, slot_count)));
    for (size_t i = 0; i < count; i++)
      assert_true(is_reached(offsets[i], slot_count));
  }
}

static void bad_shapes_are_refused(void **state) {
  (void)state;
  (void)band(0, MOST_SLOTS, 1, MOST_SLOTS);
  const struct {
    sable_ckks_matrix_shape shape;
    const char *message;
  } cases[] = {
      {{0}, "empty"},
      {{.diagonal_count = 2, .slot_count = 4}, "empty"},
      {{.row_count = 4}, "0 columns"},
      {{.column_count = 4}, "0 rows"},
      {{.row_count = UINT32_MAX, .column_count = 4}, "from 1 to 65536"},
      {{.row_count = 4, .column_count = 40000, .interleave = 2}, "from 1 to 32768"},
      {{.row_count = 4, .column_count = 4, .interleave = 3}, "`interleave` is 3"},
      {{.row_count = 4, .column_count = 5, .slot_count = 4}, "need 8"},
      {{.row_count = 4, .column_count = 5, .slot_count = 12}, "`slot_count` is 12"},
      {{.row_count = 4, .column_count = 4, .period = 4}, "one kind"},
      {{.row_count = 4, .column_count = 4, .baby_count = 65}, "at most 64"},
      {{.row_count = 4096, .column_count = 4096, .baby_count = 2}, "raise it"},
      {{.offsets = offsets, .diagonal_count = 2}, "`slot_count` is 0"},
      {{.offsets = offsets, .diagonal_count = 5, .slot_count = 4}, "not 5"},
      {{.offsets = offsets, .diagonal_count = 2, .slot_count = 4, .period = 8}, "`period` is 8"},
      {{.offsets = (int64_t[]){-1, 7}, .diagonal_count = 2, .slot_count = 4}, "7, repeats"}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
    assert_refused(make_plan(cases[i].shape), SABLE_ERROR_ARGUMENT, cases[i].message);
  assert_refused(sable_ckks_matrix_plan_of(&plan, NULL), SABLE_ERROR_ARGUMENT, "shape is NULL");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(dense_matrices_take_the_shorter_side),
                                     cmocka_unit_test(bands_and_clusters_take_few_steps),
                                     cmocka_unit_test(every_offset_is_a_baby_step_and_a_giant_step),
                                     cmocka_unit_test(bad_shapes_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
