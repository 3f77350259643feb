/* What decryption computes in the clear: integer steps, each on earlier ones, like the nodes of a
 * plan. They make NULL of a count of 0, text of a category's code, and expressions of totals. */
#ifndef SBL_TABLE_FORMULA_H
#define SBL_TABLE_FORMULA_H

#include "table/files/dictionary.h"
#include "table/node_kind.h"
#include "table/types/big.h"

enum { SBL_MAX_STEPS = 1 << 18 };

typedef struct sbl_step_list {
  size_t *items; /* indices of steps */
  size_t count;
} sbl_step_list;

typedef struct sbl_step {
  sbl_plan_node_kind kind; /* none that reads a table */
  sbl_step_list operands;
  size_t index;       /* of the input, or of the dictionary */
  uint32_t text_size; /* to decode: the size of the dictionary's texts, and which word of them */
  size_t word;
  sbl_relation relation;
  sbl_big constant;
} sbl_step;

/* Starts as all zeros. */
typedef struct sbl_formula {
  size_t input_count;
  size_t dictionary_count;
  sbl_step *steps;
  size_t step_count;
} sbl_formula;

void sbl_formula_clear(sbl_formula *formula);

/* Gives each step its value. False if one passes SABLE_MAX_VALUE_BITS, as none does that the
 * planner has made. */
bool sbl_formula_evaluate(sbl_big *values, const sbl_formula *formula, const sbl_big *inputs,
                          sbl_entries *const *dictionaries);

void sbl_formula_encode(sbl_encoder *encoder, const sbl_formula *formula);
sable_status sbl_formula_decode(sbl_formula *empty, sbl_decoder *decoder);

/* The owner of a list frees its items with sbl_free. Those that are read are below `limit`. */
sable_status sbl_step_list_copy(sbl_step_list *copy, const sbl_step_list *list);
void sbl_step_list_encode(sbl_encoder *encoder, const sbl_step_list *list);
sable_status sbl_step_list_decode(sbl_step_list *empty, sbl_decoder *decoder, size_t limit);

#endif
