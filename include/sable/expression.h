/* Whole expressions on the integers of sable/integer.h, recorded once and run as one circuit.
 *
 * That is faster than a call for each operation: independent operations run side by side, equal
 * work is shared, unused bits are never computed, and no array is made for a value in between.
 * Recording needs no key and no device, and neither does a simulation.
 *
 * The first failure in recording sticks. Later calls then record nothing, and every call that
 * returns a status reports it, so terms can be nested without checks.
 *
 * One thread records. Any number may then cost, simulate and run the expression at once. */
#ifndef SABLE_EXPRESSION_H
#define SABLE_EXPRESSION_H

#include "sable/integer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SABLE_EXPRESSION_MAX_TERMS = 1 << 16 };

typedef struct sable_expression sable_expression;

/* A value of an expression. Pass it by value and leave its fields alone. It is never freed, and
 * lasts as long as its expression. */
typedef struct sable_term {
  sable_expression *expression;
  uint32_t index;
} sable_term;

/* ---- Recording ---- */

sable_status sable_expression_create(sable_expression **expression);
void sable_expression_free(sable_expression *expression); /* NULL is allowed */

/* Inputs and outputs are numbered from 0, in the order of these calls. */
sable_term sable_expression_input(sable_expression *expression, sable_signedness signedness,
                                  uint32_t bits);
void sable_expression_output(sable_expression *expression, sable_term term);

/* A clear value, as for sable_integers_constant. */
sable_term sable_expression_constant(sable_expression *expression, sable_signedness signedness,
                                     uint32_t bits, const void *value, size_t value_size);

/* A clear number without a type of its own. Beside a term whose type holds it, it takes that type;
 * otherwise it has the narrowest one. So for a u8, x + 1 is a u8 and x + 300 a u9. An
 * operation that can wrap is refused if only literals give its type, as in 1 << n or in
 * (c ? 1 : 0) + 1: cast one. */
sable_term sable_expression_literal(sable_expression *expression, int64_t value);

/* The failure that has stuck, with its message, or SABLE_OK. */
sable_status sable_expression_status(const sable_expression *expression);

/* The type of a term. */
sable_status sable_term_type(sable_signedness *signedness, uint32_t *bits, sable_term term);

/* ---- Operations, with the meaning of their namesakes in sable/integer.h ----
 *
 * Operands must be terms of one expression. */

sable_term sable_term_add(sable_term left, sable_term right);
sable_term sable_term_subtract(sable_term left, sable_term right);
sable_term sable_term_multiply(sable_term left, sable_term right);
sable_term sable_term_add_checked(sable_term *overflow, sable_term left, sable_term right);
sable_term sable_term_subtract_checked(sable_term *overflow, sable_term left, sable_term right);
sable_term sable_term_multiply_checked(sable_term *overflow, sable_term left, sable_term right);
sable_term sable_term_divide(sable_term dividend, sable_term divisor);
sable_term sable_term_remainder(sable_term dividend, sable_term divisor);
sable_term sable_term_divide_with_remainder(sable_term *remainder, sable_term dividend,
                                            sable_term divisor);
sable_term sable_term_negate(sable_term term);
sable_term sable_term_abs(sable_term term);
sable_term sable_term_cast(sable_term term, sable_signedness signedness, uint32_t bits);

sable_term sable_term_compare(sable_term left, sable_comparison comparison, sable_term right);
sable_term sable_term_min(sable_term left, sable_term right);
sable_term sable_term_max(sable_term left, sable_term right);
sable_term sable_term_select(sable_term condition, sable_term if_true, sable_term if_false);

sable_term sable_term_and(sable_term left, sable_term right);
sable_term sable_term_or(sable_term left, sable_term right);
sable_term sable_term_xor(sable_term left, sable_term right);
sable_term sable_term_not(sable_term term);
sable_term sable_term_shift_left(sable_term term, sable_term amount);
sable_term sable_term_shift_right(sable_term term, sable_term amount);
sable_term sable_term_rotate_left(sable_term term, sable_term amount);
sable_term sable_term_rotate_right(sable_term term, sable_term amount);

/* The table is copied. */
sable_term sable_term_lookup(sable_term term, const sable_lookup_table *table,
                             sable_signedness signedness);

/* Adds one or more terms, within each element, for much less than a chain of additions. It never
 * wraps: the result has their common type with log2(count) more bits, rounded up. */
sable_term sable_term_sum(const sable_term *terms, size_t count);

/* ---- Running ---- */

/* Takes an array for each input, of just its type, and creates one for each output. The rules of
 * sable/integer.h hold, so an input may be an array of one element or a constant. The stream
 * remembers its last few circuits, and a repeated run does not build them again. Two lists that
 * overlap are refused, and left as they are. */
sable_status sable_expression_run(sable_stream *stream, sable_integers **outputs,
                                  size_t output_count, const sable_server_key *key,
                                  const sable_expression *expression,
                                  const sable_integers *const *inputs, size_t input_count);

/* `count` clear values of `value_size` bytes each. */
typedef struct sable_clear_input {
  const void *values;
  size_t value_size;
  size_t count;
} sable_clear_input;

typedef struct sable_clear_output {
  void *values;
  size_t value_size;
  size_t count;
} sable_clear_output;

/* Runs the circuit on clear values, on the calling thread, and gives what decryption would. All
 * counts must be equal, but that an input may have one value. A value that does not fit, going in
 * or coming out, is SABLE_ERROR_DATA. */
sable_status sable_expression_simulate(const sable_clear_output *outputs, size_t output_count,
                                       const sable_expression *expression,
                                       const sable_clear_input *inputs, size_t input_count);

typedef struct sable_expression_cost {
  size_t struct_size;               /* set it to sizeof(sable_expression_cost) */
  uint64_t bootstrap_count;         /* for all elements; the time goes to these */
  uint64_t circuit_bootstrap_count; /* the dearer kind, for lookups of more than 4 bits */
  size_t level_count;               /* batches that must run one after another */
  uint64_t device_size;             /* for inputs, outputs and scratch but not keys */
  double seconds; /* an estimate, from rates that were measured on such a device */
} sable_expression_cost;

/* What a run on encrypted arrays of `count` elements would take on this stream. It needs no key,
 * only the parameters, and NULL ones are the default set. */
sable_status sable_expression_explain(sable_stream *stream, sable_expression_cost *cost,
                                      const sable_tfhe_params *params,
                                      const sable_expression *expression, size_t count);

/* ---- For experts ---- */

typedef enum sable_expression_form {
  SABLE_FORM_AUTO = 0, /* whichever is expected to finish sooner, for the device and the count */
  SABLE_FORM_FEWEST_BOOTSTRAPS = 1,
  SABLE_FORM_SHALLOW = 2 /* more bootstraps in fewer levels */
} sable_expression_form;

/* The form of all the expression's operations. It changes no result. This counts as recording. */
void sable_expression_set_form(sable_expression *expression, sable_expression_form form);

#ifdef __cplusplus
}
#endif
#endif
