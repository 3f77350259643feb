/* Shapes. A dense matrix of R padded rows and C padded columns becomes min(R, C) diagonals of
 * length max(R, C), whose value i is the entry (i % R, (i + offset) % C). Where R < C, the slots of
 * the product that are R apart then sum to a row's result (ePrint 2018/073). */
#include "ckks/matrix/layout.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"

static sable_status check_power(uint32_t value, const char *name, uint32_t most) {
  if (__builtin_popcount(value) != 1 || value > most)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`%s` is %u; it must be a power of two up to %u", name,
                    value, most);
  return SABLE_OK;
}

static sable_status padded_slots(uint32_t *slot_count, uint32_t count, uint32_t interleave,
                                 const char *what) {
  if (count == 0 || count > SBL_MATRIX_MAX_SLOTS / interleave)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the matrix has %u %s; with an interleave of %u it must have from 1 to %u",
                    count, what, interleave, SBL_MATRIX_MAX_SLOTS / interleave);
  for (*slot_count = interleave; *slot_count < count * interleave;)
    *slot_count *= 2;
  return SABLE_OK;
}

static sable_status complete_dense(sbl_matrix_layout *layout) {
  sable_ckks_matrix_shape *shape = &layout->shape;
  uint32_t least_slots = 0;
  if (shape->offsets || shape->diagonal_count > 0 || shape->period > 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the shape has fields of a dense matrix and of one by diagonals; set one kind");
  if (shape->interleave == 0)
    shape->interleave = 1;
  SBL_TRY(check_power(shape->interleave, "interleave", SBL_MATRIX_MAX_SLOTS));
  SBL_TRY(padded_slots(&layout->result_slot_count, shape->row_count, shape->interleave, "rows"));
  SBL_TRY(padded_slots(&least_slots, shape->column_count, shape->interleave, "columns"));
  if (shape->slot_count == 0)
    shape->slot_count = least_slots;
  SBL_TRY(check_power(shape->slot_count, "slot_count", SBL_MATRIX_MAX_SLOTS));
  if (shape->slot_count < least_slots)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`slot_count` is %u, but the columns need %u or more",
                    shape->slot_count, least_slots);
  layout->row_size = (uint32_t)sbl_size_max(shape->slot_count, layout->result_slot_count);
  shape->period = layout->row_size;
  shape->diagonal_count =
      sbl_size_min(shape->slot_count, layout->result_slot_count) / shape->interleave;
  return SABLE_OK;
}

static sable_status complete_diagonals(sbl_matrix_layout *layout) {
  sable_ckks_matrix_shape *shape = &layout->shape;
  if (shape->diagonal_count == 0 || !shape->offsets)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the shape is empty; set `row_count` and `column_count`, "
                                          "or `offsets` and `diagonal_count`");
  SBL_TRY(check_power(shape->slot_count, "slot_count", SBL_MATRIX_MAX_SLOTS));
  if (shape->diagonal_count > shape->slot_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%u slots have only as many diagonals, not %zu",
                    shape->slot_count, shape->diagonal_count);
  if (shape->period == 0)
    shape->period = shape->slot_count;
  layout->row_size = layout->result_slot_count = shape->slot_count;
  return check_power(shape->period, "period", shape->slot_count);
}

static sable_status list_offsets(uint32_t *offsets, const sbl_matrix_layout *layout) {
  const sable_ckks_matrix_shape *shape = &layout->shape;
  uint64_t taken[SBL_MATRIX_MAX_SLOTS / 64] = {0};
  for (size_t i = 0; i < shape->diagonal_count; i++) {
    const int64_t given = shape->offsets ? shape->offsets[i] : (int64_t)i * shape->interleave;
    offsets[i] = (uint32_t)((uint64_t)given & (layout->row_size - 1));
    const uint64_t bit = UINT64_C(1) << offsets[i] % 64;
    if (taken[offsets[i] / 64] & bit)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "offset %zu, which is %" PRId64 ", repeats an earlier one modulo %u slots; "
                      "add the two diagonals up",
                      i, given, layout->row_size);
    taken[offsets[i] / 64] |= bit;
  }
  return SABLE_OK;
}

sable_status sbl_matrix_layout_init(sbl_matrix_layout *layout,
                                    const sable_ckks_matrix_shape *given) {
  *layout = (sbl_matrix_layout){0};
  sable_ckks_matrix_shape *shape = &layout->shape;
  SBL_TRY(sbl_struct_read(shape, sizeof *shape, given));
  const bool is_dense = shape->row_count > 0 || shape->column_count > 0 || shape->interleave > 0;
  SBL_TRY(is_dense ? complete_dense(layout) : complete_diagonals(layout));
  if (shape->baby_count > SBL_MATRIX_MAX_BABIES)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`baby_count` is %u; it must be at most %d",
                    shape->baby_count, SBL_MATRIX_MAX_BABIES);
  uint32_t *offsets = sbl_alloc(shape->diagonal_count, sizeof *offsets);
  if (!offsets)
    return SABLE_ERROR_MEMORY;
  sable_status status = list_offsets(offsets, layout);
  if (status == SABLE_OK)
    status = sbl_matrix_split(&layout->steps, offsets, shape->diagonal_count, layout->row_size,
                              shape->baby_count);
  shape->offsets = NULL;
  sbl_free(offsets);
  return status;
}

void sbl_matrix_layout_free(sbl_matrix_layout *layout) {
  sbl_free(layout->steps.indices);
}

static uint32_t append_steps(sable_ckks_matrix_plan *plan, const int32_t *steps, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (steps[i] != 0)
      plan->steps[plan->step_count++] = steps[i];
  return sbl_matrix_moving_count(steps, count);
}

static sable_status write_plan(sable_ckks_matrix_plan *out, const sbl_matrix_layout *layout) {
  const sbl_matrix_steps *steps = &layout->steps;
  sable_ckks_matrix_plan plan = {.struct_size = sizeof plan,
                                 .slot_count = layout->shape.slot_count,
                                 .result_slot_count = layout->result_slot_count,
                                 .diagonal_count = (uint32_t)layout->shape.diagonal_count};
  plan.baby_step_count = append_steps(&plan, steps->babies, steps->baby_count);
  plan.giant_step_count = append_steps(&plan, steps->giants, steps->giant_count);
  for (uint32_t step = layout->result_slot_count; step < layout->row_size; step *= 2)
    plan.steps[plan.step_count++] = step;
  return sbl_struct_write(out, &plan, sizeof plan);
}

sable_status sable_ckks_matrix_plan_of(sable_ckks_matrix_plan *plan,
                                       const sable_ckks_matrix_shape *shape) {
  SBL_REQUIRE(plan);
  SBL_REQUIRE(shape);
  sbl_matrix_layout layout;
  sable_status status = sbl_matrix_layout_init(&layout, shape);
  if (status == SABLE_OK)
    status = write_plan(plan, &layout);
  sbl_matrix_layout_free(&layout);
  return status;
}
