#include "ckks/bootstrap/stage.h"

#include <math.h>

#include "base/memory.h"
#include "base/status.h"
#include "ckks/matrix/matrix.h"

/* The last stage's diagonals wrap round and are half as many, so it takes any spare layer. */
static uint32_t radix_of(uint32_t slot_count, uint32_t index) {
  return UINT32_C(1) << ((uint32_t)ilogb(slot_count) + index) / SBL_BOOTSTRAP_STAGE_COUNT;
}

sbl_bootstrap_stage sbl_bootstrap_stage_of(uint32_t slot_count, uint32_t index) {
  sbl_bootstrap_stage stage = {slot_count, .stride = 1, .radix = radix_of(slot_count, index)};
  for (uint32_t earlier = 0; earlier < index; earlier++)
    stage.stride *= radix_of(slot_count, earlier);
  const bool wraps = stage.stride * stage.radix == slot_count;
  for (int64_t digit = wraps ? 0 : 1 - (int64_t)stage.radix; digit < stage.radix; digit++)
    stage.offsets[stage.diagonal_count++] = digit * stage.stride;
  return stage;
}

sable_ckks_matrix_shape sbl_bootstrap_stage_shape(const sbl_bootstrap_stage *stage) {
  return (sable_ckks_matrix_shape){sizeof(sable_ckks_matrix_shape), .offsets = stage->offsets,
                                   .diagonal_count = stage->diagonal_count,
                                   .period = stage->stride * stage->radix,
                                   .slot_count = stage->slot_count};
}

/* With p the period, the circle is cut into 4p angles. */
typedef struct angle_table {
  uint32_t count;
  uint32_t *powers; /* 5^row, for each row of a period */
  double (*points)[2];
} angle_table;

static void fill_table(const angle_table *table) {
  for (uint32_t row = 0, power = 1; row < table->count / 4; row++, power = power * 5 % table->count)
    table->powers[row] = power;
  for (uint32_t angle = 0; angle < table->count; angle++) {
    table->points[angle][0] = cos(2 * M_PI * angle / table->count);
    table->points[angle][1] = sin(2 * M_PI * angle / table->count);
  }
}

/* The layer of bit b turns the entries whose column has that bit by 5^row / 2^(b + 3) circles. */
static uint32_t angle_at(const angle_table *table, const sbl_bootstrap_stage *stage, uint32_t row,
                         uint32_t column) {
  uint64_t reversed = 0;
  for (uint32_t bit = stage->stride; bit < stage->stride * stage->radix; bit *= 2)
    reversed = 2 * reversed + ((column & bit) != 0);
  return (uint32_t)(reversed * table->powers[row] % table->count);
}

/* `values` holds zeros. */
static void fill_diagonals(double (*values)[2], const angle_table *table,
                           const sbl_bootstrap_stage *stage, bool adjoint) {
  const uint32_t period = stage->stride * stage->radix;
  for (uint32_t diagonal = 0; diagonal < stage->diagonal_count; diagonal++, values += period)
    for (uint32_t own = 0; own < period; own++) {
      const int64_t unwrapped = own + stage->offsets[diagonal];
      const uint32_t other = (uint32_t)unwrapped & (stage->slot_count - 1);
      if (period < stage->slot_count && (unwrapped < 0 || unwrapped >= period))
        continue;
      const double *point = table->points[adjoint ? angle_at(table, stage, other, own)
                                                  : angle_at(table, stage, own, other)];
      values[own][0] = point[0];
      values[own][1] = adjoint ? -point[1] : point[1];
    }
}

sable_status sbl_bootstrap_stage_encode(sable_stream *stream, sable_ckks_matrix **matrix,
                                        const sable_rlwe_context *context, uint32_t slot_count,
                                        uint32_t index, bool adjoint, double scale) {
  const sbl_bootstrap_stage stage = sbl_bootstrap_stage_of(slot_count, index);
  const sable_ckks_matrix_shape shape = sbl_bootstrap_stage_shape(&stage);
  const sable_ckks_matrix_encoding encoding = {sizeof encoding, SABLE_CKKS_COMPLEX, .scale = scale};
  angle_table table = {.count = 4 * shape.period};
  table.powers = sbl_alloc(shape.period, sizeof *table.powers);
  table.points = sbl_alloc(table.count, sizeof *table.points);
  double(*values)[2] = sbl_alloc(shape.diagonal_count * shape.period, sizeof *values);
  sable_status status = SABLE_ERROR_MEMORY;
  if (table.powers && table.points && values) {
    fill_table(&table);
    fill_diagonals(values, &table, &stage, adjoint);
    status = sbl_matrix_encode(stream, matrix, context, &shape, (const double *)values,
                               sbl_bootstrap_stage_level(context, index, adjoint), &encoding);
  }
  sbl_free(values);
  sbl_free(table.points);
  sbl_free(table.powers);
  return status;
}
