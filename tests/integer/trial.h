/* Records an expression beside the values that it should give, and then checks them. */
#ifndef TESTS_INTEGER_TRIAL_H
#define TESTS_INTEGER_TRIAL_H

#include "known.h"
#include "sable/expression.h"

enum { MAX_INPUTS = 3, MAX_OUTPUTS = 40, MAX_LANES = 64 };

/* A term, with the type and the values that it should have. */
typedef struct mirror {
  sable_term term;
  sbl_type type;
  int64_t values[MAX_LANES];
} mirror;

typedef struct trial {
  sable_expression *expression;
  size_t lane_count;
  mirror inputs[MAX_INPUTS];
  size_t input_count;
  mirror outputs[MAX_OUTPUTS];
  size_t output_count;
} trial;

extern trial now;

void trial_begin(sable_expression_form form, size_t lane_count);

/* Checks the outputs' types and simulated values, and on request their encrypted ones. */
void trial_finish(bool is_encrypted);

/* Sets a mirror, whose value in lane `i` is the wrapped `exact`. */
#define MIRROR(place, recorded, its_type, exact)                                                   \
  do {                                                                                             \
    mirror *made = (place);                                                                        \
    made->term = (recorded);                                                                       \
    made->type = (its_type);                                                                       \
    for (size_t i = 0; i < now.lane_count; i++)                                                    \
      made->values[i] = wrapped(made->type, exact);                                                \
  } while (0)

#define INPUT(type, value)                                                                         \
  MIRROR(&now.inputs[now.input_count++],                                                           \
         sable_expression_input(now.expression, signedness_of(type), (type).bits), type, value)

#define OUTPUT(recorded, type, exact)                                                              \
  do {                                                                                             \
    assert_true(now.output_count < MAX_OUTPUTS);                                                   \
    MIRROR(&now.outputs[now.output_count], recorded, type, exact);                                 \
    sable_expression_output(now.expression, now.outputs[now.output_count++].term);                 \
  } while (0)

#endif
