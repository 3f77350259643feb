/* Building circuits: graphs of table lookups on linear combinations. docs/architecture.md explains.
 *
 * The first failure sticks in the builder. From then on every call gives the value 0 and
 * sbl_circuit_compile reports the failure, so circuits read as plain expressions. */
#ifndef SBL_CIRCUIT_CIRCUIT_H
#define SBL_CIRCUIT_CIRCUIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tfhe/wide.h"

enum {
  SBL_MESSAGE_BITS = 4, /* under one padding bit */
  SBL_MESSAGE_COUNT = 1 << SBL_MESSAGE_BITS,
  SBL_NOISE_BUDGET = 25, /* the squared 2-norm of the weights that a lookup's input may have */
  SBL_WEIGHT_BUDGET = 14 /* their 1-norm, which limits the harm of an input that is given twice */
};

typedef struct sbl_circuit sbl_circuit;

/* A linear combination of a circuit's inputs and lookup results. All zeros is the constant 0. */
typedef struct sbl_value {
  uint32_t index;
} sbl_value;

/* Both ends are included. */
typedef struct sbl_range {
  int min;
  int max;
} sbl_range;

static inline int sbl_range_width(sbl_range range) {
  return range.max - range.min;
}

static inline sbl_range sbl_range_union(sbl_range a, sbl_range b) {
  return (sbl_range){a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max};
}

sable_status sbl_circuit_create(sbl_circuit **circuit);
void sbl_circuit_free(sbl_circuit *circuit); /* NULL is allowed */

/* An empty circuit with the model's form and weight budget, in which a method can be tried. */
sable_status sbl_circuit_create_alike(sbl_circuit **circuit, const sbl_circuit *model);

/* From now on the noises of any blocks may add up in full, as those of copies do, so a lookup's
 * weights have a 1-norm of at most `weight_budget`, which is 5 or more. Call it with an engine's
 * `copy_budget`, unless all inputs are known to be unrelated and to have noise. */
void sbl_circuit_expect_copies(sbl_circuit *circuit, int weight_budget);

/* From now on operations take their forms with few levels, in place of those with few bootstraps.
 */
void sbl_circuit_prefer_shallow(sbl_circuit *circuit);
bool sbl_circuit_is_shallow(const sbl_circuit *circuit);

/* The lookups that a shallow form may spend to save a level: a level's fixed time on an H100. */
enum { SBL_LEVEL_COST = 44 };

/* Makes a failure stick, unless one has already. Call it as sbl_circuit_fail(c, SBL_FAIL(...)). */
void sbl_circuit_fail(sbl_circuit *circuit, sable_status status);
bool sbl_circuit_failed(const sbl_circuit *circuit);

/* ---- Inputs and outputs are blocks, numbered in the order of these calls. ---- */

/* A block that holds 0 to `max`, with at most the noise of a lookup's result. Unless the circuit
 * expects copies, declare a ciphertext once, however often it is used. */
sbl_value sbl_input(sbl_circuit *circuit, int max);

/* The value must lie in the message space. It leaves with the noise that an input may have. */
void sbl_output(sbl_circuit *circuit, sbl_value value);

/* ---- Linear steps, which cost no bootstrap ---- */

sbl_value sbl_constant(sbl_circuit *circuit, int constant);
sbl_value sbl_add_scaled(sbl_circuit *circuit, sbl_value base, int weight, sbl_value scaled);
sbl_value sbl_add(sbl_circuit *circuit, sbl_value left, sbl_value right);
sbl_value sbl_subtract(sbl_circuit *circuit, sbl_value left, sbl_value right);
sbl_value sbl_scale(sbl_circuit *circuit, int weight, sbl_value value);
sbl_value sbl_offset(sbl_circuit *circuit, sbl_value value, int constant);

/* Narrows a range by what the caller knows and intervals cannot show. The simulator checks the
 * ranges of all lookups and outputs that follow from it. */
sbl_value sbl_assume(sbl_circuit *circuit, sbl_value value, sbl_range range);

sbl_range sbl_range_of(const sbl_circuit *circuit, sbl_value value);

/* The sum of the squares of the value's weights. 0 for a constant. */
int sbl_noise_of(const sbl_circuit *circuit, sbl_value value);

bool sbl_within_noise_budget(const sbl_circuit *circuit, sbl_value value);

/* ---- Lookups ---- */

typedef int sbl_function(int value, const void *context);

/* Whether any function of the value can be looked up: it takes at most SBL_MESSAGE_COUNT values,
 * which may be negative, and is within the noise budget. */
bool sbl_fits(const sbl_circuit *circuit, sbl_value value);

/* The function of the value, with a noise of at most 1. It is called now, over the value's range.
 * This costs one bootstrap, unless the result is constant, linear, unused or already there.
 *
 * The range may spill into the padding bit, up to twice the message space, if f(x) + f(x + 16) is
 * the same for all x. So it is for a step with at most 16 values on either side. */
sbl_value sbl_lookup(sbl_circuit *circuit, sbl_value value, sbl_function *function,
                     const void *context);

/* The same value with a noise of at most 1. */
sbl_value sbl_refresh(sbl_circuit *circuit, sbl_value value);

/* Several functions of several operands, each result with a noise of at most 1. An operand lies in
 * `operand_bits` bits (1 to 4), or the last in what is left of the table's 16 or fewer. Side by
 * side, the first lowest, they are the index. The table has a row for each result, whose entries
 * span at most the message space; it is copied.
 *
 * Only the bits that the operands' ranges leave open count. Up to 4 take ordinary lookups. More
 * take a circuit bootstrap each, and so the keys for wide lookups. */
void sbl_joint_lookup(sbl_circuit *circuit, sbl_value *results, const sbl_value *operands,
                      uint32_t operand_bits, const sbl_wide_table *table);

/* ---- Programs: circuits that have been scheduled. They never change. ---- */

typedef struct sbl_program sbl_program;

/* For one lane. */
typedef struct sbl_cost {
  size_t bootstraps;         /* ordinary ones, among them one for each result of a wide node */
  size_t circuit_bootstraps; /* one for each operand of a wide node */
  size_t depth;              /* batches, of which a level has one for each kind of node */
  size_t slots;              /* results that must be kept at once */
  size_t widest;             /* blocks in the largest batch */
} sbl_cost;

/* Reports the failure that has stuck, if any. The program does not need the circuit. */
sable_status sbl_circuit_compile(sbl_program **program, const sbl_circuit *circuit);
void sbl_program_free(sbl_program *program); /* NULL is allowed */

sbl_cost sbl_program_cost(const sbl_program *program);
size_t sbl_program_input_count(const sbl_program *program);
size_t sbl_program_output_count(const sbl_program *program);

/* Whether one of the first inputs feeds every output. If the other inputs are the same in all
 * lanes, an output that they alone feed, or a constant one, is the same ciphertext in all lanes. */
sable_status sbl_program_outputs_depend_on(bool *all_do, const sbl_program *program,
                                           size_t input_count);

#endif
