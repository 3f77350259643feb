/* An expression's life, its list of steps, and its inputs, constants and outputs. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "integer/handle.h"
#include "integer/recording.h"

enum { MAX_DATA_SIZE = 1 << 30 };

sable_status sable_expression_create(sable_expression **expression) {
  SBL_REQUIRE(expression);
  *expression = sbl_alloc(1, sizeof **expression);
  return *expression ? SABLE_OK : SABLE_ERROR_MEMORY;
}

void sable_expression_free(sable_expression *expression) {
  if (!expression)
    return;
  sbl_free(expression->steps);
  sbl_free(expression->data);
  sbl_free(expression);
}

void sbl_expression_fail(sable_expression *expression, sable_status status) {
  if (!sbl_is_recording(expression) || status == SABLE_OK)
    return;
  expression->status = status;
  (void)snprintf(expression->message, sizeof expression->message, "%s", sable_last_error());
}

sable_status sable_expression_status(const sable_expression *expression) {
  if (!expression)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the expression is NULL");
  if (expression->status != SABLE_OK)
    return SBL_FAIL(expression->status, "%s", expression->message);
  return SABLE_OK;
}

sable_status sbl_expression_check(const sable_expression *expression, size_t output_count,
                                  size_t input_count) {
  SBL_TRY(sable_expression_status(expression));
  if (expression->output_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the expression has no output; name one with sable_expression_output");
  if (output_count != expression->output_count || input_count != expression->input_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the expression has %zu outputs and %zu inputs, but the call has %zu and %zu",
                    expression->output_count, expression->input_count, output_count, input_count);
  return SABLE_OK;
}

static sable_status check_term(const sable_expression *expression, sable_term term) {
  if (term.expression && term.expression != expression)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a term belongs to another expression");
  if (!term.expression || term.index >= expression->step_count ||
      expression->steps[term.index].operation == SBL_OP_OUTPUT)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a term has no value: it was never set, or is a sum of "
                                          "no terms");
  return SABLE_OK;
}

sable_expression *sbl_expression_of(const sable_term *terms, size_t count) {
  sable_expression *expression = NULL;
  for (size_t i = 0; i < count && !expression; i++)
    expression = terms[i].expression;
  for (size_t i = 0; i < count && sbl_is_recording(expression); i++)
    sbl_expression_fail(expression, check_term(expression, terms[i]));
  return expression;
}

sable_status sable_term_type(sable_signedness *signedness, uint32_t *bits, sable_term term) {
  SBL_REQUIRE(signedness);
  SBL_REQUIRE(bits);
  SBL_TRY(sable_expression_status(term.expression));
  SBL_TRY(check_term(term.expression, term));
  const sbl_step *step = &term.expression->steps[term.index];
  *signedness = step->is_signed ? SABLE_SIGNED : SABLE_UNSIGNED;
  *bits = step->bits;
  return SABLE_OK;
}

static sable_status append_step(sable_expression *expression, sbl_step step) {
  SBL_TRY(sbl_type_check(sbl_step_type(&step)));
  if (expression->step_count == SABLE_EXPRESSION_MAX_TERMS)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "an expression has at most %d terms and outputs; split it in two",
                    SABLE_EXPRESSION_MAX_TERMS);
  sbl_step *steps = sbl_grow(expression->steps, &expression->step_capacity,
                             expression->step_count + 1, sizeof step);
  if (!steps)
    return SABLE_ERROR_MEMORY;
  step.first_byte = (uint32_t)expression->data_size;
  expression->steps = steps;
  steps[expression->step_count++] = step;
  expression->input_count += step.operation == SBL_OP_INPUT;
  expression->output_count += step.operation == SBL_OP_OUTPUT;
  return SABLE_OK;
}

sable_term sbl_record_step(sable_expression *expression, sbl_operation operation, sbl_type type,
                           uint32_t detail) {
  if (!sbl_is_recording(expression))
    return (sable_term){expression, 0};
  const sable_term term = {expression, (uint32_t)expression->step_count};
  const sbl_step step = {
      .operation = operation, .bits = type.bits, .is_signed = type.is_signed, .detail = detail};
  sbl_expression_fail(expression, append_step(expression, step));
  return term;
}

static sable_status append_data(sable_expression *expression, const void *bytes, size_t size) {
  if (expression->data_size + size > MAX_DATA_SIZE)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "an expression's tables take at most 1 GiB; split it in two");
  uint8_t *data =
      sbl_grow(expression->data, &expression->data_capacity, expression->data_size + size, 1);
  if (!data)
    return SABLE_ERROR_MEMORY;
  memcpy(data + expression->data_size, bytes, size);
  expression->data = data;
  expression->data_size += size;
  expression->steps[expression->step_count - 1].byte_count += (uint32_t)size;
  return SABLE_OK;
}

void sbl_record_data(sable_expression *expression, const void *bytes, size_t size) {
  if (sbl_is_recording(expression) && size > 0)
    sbl_expression_fail(expression, append_data(expression, bytes, size));
}

sable_term sbl_record_input(sable_expression *expression, sbl_type type) {
  return sbl_record_step(expression, SBL_OP_INPUT, type, 0);
}

sable_term sable_expression_input(sable_expression *expression, sable_signedness signedness,
                                  uint32_t bits) {
  sbl_type type = {0};
  sbl_expression_fail(expression, sbl_type_of(&type, signedness, bits));
  return sbl_record_input(expression, type);
}

void sable_expression_output(sable_expression *expression, sable_term term) {
  if (sbl_is_recording(expression))
    sbl_expression_fail(expression, check_term(expression, term));
  if (sbl_is_recording(expression))
    sbl_record(SBL_OP_OUTPUT, NULL, &term, 1);
}

sable_term sbl_record_constant(sable_expression *expression, sbl_type type, const void *value) {
  const sable_term term = sbl_record_step(expression, SBL_OP_CONSTANT, type, 0);
  sbl_record_data(expression, value, sbl_divide_up(type.bits, 8));
  return term;
}

sable_term sable_expression_constant(sable_expression *expression, sable_signedness signedness,
                                     uint32_t bits, const void *value, size_t value_size) {
  sable_integers *constant = NULL;
  sbl_expression_fail(expression,
                      sable_integers_constant(&constant, signedness, bits, value, value_size));
  if (!constant)
    return (sable_term){expression, 0};
  const sable_term term = sbl_record_constant(expression, constant->type, constant->constant);
  sable_integers_free(constant);
  return term;
}

sable_term sable_expression_literal(sable_expression *expression, int64_t value) {
  const sbl_type type = sbl_clear_type((sbl_clear){&value, sizeof value, true});
  const sable_term term = sbl_record_constant(expression, type, &value);
  if (sbl_is_recording(expression))
    expression->steps[term.index].detail = value == 0 ? SBL_ZERO_LITERAL : SBL_LITERAL;
  return term;
}

void sable_expression_set_form(sable_expression *expression, sable_expression_form form) {
  if ((unsigned)form > SABLE_FORM_SHALLOW)
    sbl_expression_fail(
        expression, SBL_FAIL(SABLE_ERROR_ARGUMENT, "%d is no sable_expression_form", (int)form));
  if (sbl_is_recording(expression))
    expression->form = form;
}
