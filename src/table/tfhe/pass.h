/* A pass over the rows, which computes some of a plan's outputs: its circuits and its sizes.
 * There is one pass, unless the totals alone would crowd the stream's budget. */
#ifndef SBL_TABLE_TFHE_PASS_H
#define SBL_TABLE_TFHE_PASS_H

#include "table/tfhe/scan.h"

/* A program whose inputs and outputs are nodes, each in its own type. */
typedef struct sbl_tfhe_stage {
  sbl_program *program;
  size_t *inputs;
  size_t input_count;
  size_t *outputs;
  size_t output_count;
} sbl_tfhe_stage;

typedef struct sbl_tfhe_pass {
  const sbl_plan *plan;
  size_t first_output;
  sbl_tfhe_stage once; /* from parameters and entries to the uniform nodes that rows need */
  sbl_tfhe_stage row;  /* from cells, and then those nodes, to the node of each output */
  size_t column_count; /* the inputs of `row` that are cells */
  bool has_own_lanes;  /* no output block of a row can be a copy of another row's */
  size_t chunk_lanes;  /* rows that run at once */
  size_t piece_lanes;  /* selected rows that the sink gets at once: a multiple of those, or all */
  size_t peak_blocks;  /* about the most that the device holds at once */
} sbl_tfhe_pass;

/* The output after the last of the pass that begins with this one. */
size_t sbl_tfhe_pass_end(const sbl_engine *engine, const sbl_plan *plan, size_t first_output);

/* Reads no cell. The caller clears the pass, even on failure. */
sable_status sbl_tfhe_pass_prepare(sbl_tfhe_pass *pass, const sbl_engine *engine,
                                   const sbl_plan *plan, size_t first_output,
                                   const sbl_tfhe_source *source, size_t max_piece_blocks);
void sbl_tfhe_pass_clear(sbl_tfhe_pass *pass);

static inline sbl_type sbl_tfhe_node_type(const sbl_plan *plan, size_t node) {
  return sbl_integer_type_of(plan->nodes[node].type);
}

/* Inputs of `once` that are loaded together: one word of entries that follow each other in a
 * dictionary, or one part of a parameter. */
typedef struct sbl_tfhe_leaves {
  size_t count;
  size_t first_entry;
  size_t lane_count;
} sbl_tfhe_leaves;

/* Those that begin with this input. */
sbl_tfhe_leaves sbl_tfhe_pass_leaves(const sbl_tfhe_pass *pass, size_t input);

#endif
