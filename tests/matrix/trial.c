#include "trial.h"

#include <stdlib.h>

sable_ckks_matrix_plan plan_of(sable_ckks_matrix_shape shape) {
  sable_ckks_matrix_plan plan = {.struct_size = sizeof plan};
  shape.struct_size = sizeof shape;
  assert_ok(sable_ckks_matrix_plan_of(&plan, &shape));
  return plan;
}

void make_key_for(const sable_ckks_matrix_plan *plan, uint32_t level) {
  const sable_rlwe_rotations rotations = {plan->steps, plan->step_count, level};
  const sable_rlwe_key_options options = {sizeof options, .limited = &rotations, .limited_count = 1,
                                          .stream = test_stream};
  sable_server_key_free(rig.server);
  assert_ok(sable_rlwe_server_key_generate(&rig.server, rig.secret, &options));
}

static double complex *random_values(size_t count) {
  double complex *values = calloc(count + 1, sizeof *values);
  assert_non_null(values);
  random_slots(values, count);
  return values;
}

static double complex dense_slot(const sable_ckks_matrix_shape *shape,
                                 const double complex *entries, const double complex *in,
                                 size_t slot) {
  const size_t width = shape->interleave > 0 ? shape->interleave : 1;
  const size_t row = slot / width;
  double complex sum = 0;
  for (size_t column = 0; row < shape->row_count && column < shape->column_count; column++)
    sum += entries[row * shape->column_count + column] * in[column * width + slot % width];
  return sum;
}

static double complex diagonal_slot(const sable_ckks_matrix_shape *shape,
                                    const double complex *entries, const double complex *in,
                                    size_t slot) {
  const size_t period = shape->period > 0 ? shape->period : shape->slot_count;
  double complex sum = 0;
  for (size_t i = 0; i < shape->diagonal_count; i++)
    sum += entries[i * period + slot % period] *
           in[(slot + (size_t)shape->offsets[i]) % shape->slot_count];
  return sum;
}

/* Real entries lose their imaginary parts. */
static sable_ckks_matrix *encode_entries(const trial *run, double complex *entries, size_t count) {
  const sable_ckks_matrix_encoding encoding = {
      sizeof encoding, .packing = run->is_complex ? SABLE_CKKS_COMPLEX : SABLE_CKKS_REAL};
  double *reals = calloc(count, sizeof *reals);
  assert_non_null(reals);
  for (size_t i = 0; !run->is_complex && i < count; i++)
    entries[i] = reals[i] = creal(entries[i]);
  sable_ckks_matrix *matrix = NULL;
  assert_ok(sable_ckks_matrix_encode(test_stream, &matrix, rig.context, &run->shape,
                                     run->is_complex ? (const double *)entries : reals, run->level,
                                     &encoding));
  free(reals);
  return matrix;
}

precision run_trial(trial run) {
  const sable_ckks_matrix_shape *shape = &run.shape;
  run.shape.struct_size = sizeof run.shape;
  const sable_ckks_matrix_plan plan = plan_of(run.shape);
  const size_t entry_count =
      shape->offsets ? shape->diagonal_count * (shape->period > 0 ? shape->period : plan.slot_count)
                     : (size_t)shape->row_count * shape->column_count;
  const size_t result_count = run.count * plan.result_slot_count;
  double complex *entries = random_values(entry_count);
  double complex *in = random_values(run.count * plan.slot_count);
  double complex *expected = random_values(result_count);
  sable_ckks_matrix *matrix = encode_entries(&run, entries, entry_count);
  for (size_t i = 0; i < result_count; i++)
    expected[i] = (shape->offsets ? diagonal_slot : dense_slot)(
        shape, entries, in + i / plan.result_slot_count * plan.slot_count,
        i % plan.result_slot_count);

  make_key_for(&plan, run.level);
  const sable_vectors *operand = encrypt_values(
      in, run.count * plan.slot_count, (sable_ckks_encoding){.slot_count = plan.slot_count});
  const sable_vectors *product = APPLY(sable_ckks_matrix_multiply, rig.server, matrix, operand);
  sable_ckks_matrix_free(matrix);
  assert_int_equal(info_of(product).level, run.level - 1);
  assert_int_equal(info_of(product).count, run.count);
  assert_int_equal(info_of(product).slot_count, plan.result_slot_count);
  const sable_ckks_bounds bounds = bounds_of(product);
  assert_true(bounds.scale ==
              bounds_of(APPLY(sable_vectors_drop_to_level, operand, run.level - 1)).scale);
  const double error = run.count > 0 ? checked_error(product, expected, result_count) : 0;
  free(expected);
  free(in);
  free(entries);
  return (precision){-log2(error), -log2(bounds.noise + bounds.rounding)};
}
