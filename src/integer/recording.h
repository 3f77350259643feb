/* An expression of sable/expression.h is a list of steps. It becomes a circuit only when it is run,
 * because the best form depends on the device and the count. */
#ifndef SBL_INTEGER_RECORDING_H
#define SBL_INTEGER_RECORDING_H

#include "integer/array.h"
#include "sable/expression.h"

typedef enum sbl_operation {
  SBL_OP_INPUT,
  SBL_OP_CONSTANT,
  SBL_OP_OUTPUT,
  SBL_OP_SECOND_RESULT, /* of the step before: a remainder, or whether it overflowed */
  SBL_OP_ADD,           /* from here to SBL_OP_ABS, a result may wrap */
  SBL_OP_SUBTRACT,
  SBL_OP_MULTIPLY,
  SBL_OP_ADD_CHECKED,
  SBL_OP_SUBTRACT_CHECKED,
  SBL_OP_MULTIPLY_CHECKED,
  SBL_OP_DIVIDE,
  SBL_OP_REMAINDER,
  SBL_OP_NEGATE,
  SBL_OP_ABS,
  SBL_OP_CAST,
  SBL_OP_SUM,
  SBL_OP_COMPARE,
  SBL_OP_MIN,
  SBL_OP_MAX,
  SBL_OP_SELECT,
  SBL_OP_LOOKUP,
  SBL_OP_AND,
  SBL_OP_OR,
  SBL_OP_XOR,
  SBL_OP_NOT,
  SBL_OP_SHIFT_LEFT,
  SBL_OP_SHIFT_RIGHT,
  SBL_OP_ROTATE_LEFT,
  SBL_OP_ROTATE_RIGHT
} sbl_operation;

enum { SBL_LITERAL = 1, SBL_ZERO_LITERAL = 2 };

/* It has no padding, so lists of steps compare as bytes. A step's data is the indices of its
 * operands, as uint32_t, and then a constant's value or a table's entries. */
typedef struct sbl_step {
  uint32_t operation;
  uint32_t bits; /* of the result */
  uint32_t is_signed;
  uint32_t detail; /* a comparison, a table's input bits, or else the kind of literal, if any */
  uint32_t first_byte;
  uint32_t byte_count;
} sbl_step;

struct sable_expression {
  sbl_step *steps;
  size_t step_count;
  size_t step_capacity;
  uint8_t *data;
  size_t data_size;
  size_t data_capacity;
  size_t input_count;
  size_t output_count;
  sable_expression_form form;
  sable_status status;
  char message[256];
};

static inline sbl_type sbl_step_type(const sbl_step *step) {
  return (sbl_type){step->bits, step->is_signed != 0};
}

/* ---- Recording (expression.c). These accept a NULL expression, and one that has failed. ---- */

static inline bool sbl_is_recording(const sable_expression *expression) {
  return expression && expression->status == SABLE_OK;
}

/* Makes a failure stick, unless one has already. */
void sbl_expression_fail(sable_expression *expression, sable_status status);

/* The expression of the terms, if any has one. It fails unless they all belong to it. */
sable_expression *sbl_expression_of(const sable_term *terms, size_t count);

sable_term sbl_record_step(sable_expression *expression, sbl_operation operation, sbl_type type,
                           uint32_t detail);

/* Appends to the last step's data. */
void sbl_record_data(sable_expression *expression, const void *bytes, size_t size);

sable_term sbl_record_input(sable_expression *expression, sbl_type type);

/* Records a value of the type, of which `value` has at least the type's bytes. */
sable_term sbl_record_constant(sable_expression *expression, sbl_type type, const void *value);

/* Reports the failure that has stuck, and refuses other numbers of outputs and inputs. */
sable_status sbl_expression_check(const sable_expression *expression, size_t output_count,
                                  size_t input_count);

/* An operation whose result has its usual type, or is wrapped to `type` if that is not NULL
 * (terms.c). */
sable_term sbl_record(sbl_operation operation, const sbl_type *type, const sable_term *operands,
                      size_t count);

static inline sable_term sbl_second_result(sable_term first) {
  return (sable_term){first.expression, first.index + 1};
}

/* ---- From steps to a program ---- */

/* The caller frees the program (lower.c). */
sable_status sbl_expression_compile(const sbl_engine *engine, sbl_program **program,
                                    const sable_expression *expression, size_t lane_count);

/* The same, but the stream owns the program, until its next such call (program_store.c). */
sable_status sbl_expression_program(const sbl_engine *engine, const sbl_program **program,
                                    const sable_expression *expression, size_t lane_count);

#endif
