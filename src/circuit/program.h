/* A scheduled circuit. Its terms name places: the inputs, and after them the slots. */
#ifndef SBL_CIRCUIT_PROGRAM_H
#define SBL_CIRCUIT_PROGRAM_H

#include "circuit/engine.h"
#include "circuit/graph.h"

/* A signal that a batch produces, and the slot that keeps it. */
typedef struct sbl_result {
  uint32_t table; /* of a lookup */
  uint32_t slot;
} sbl_result;

/* The nodes of one level and kind. All operands are read before any result is written, so a result
 * may take the slot of an operand's term. A lookup has one operand and one result. A wide node
 * has a table of its own, which says how many it has. */
typedef struct sbl_batch {
  sbl_node_kind kind;
  size_t first_operand;
  size_t operand_count;
  size_t first_result;
  size_t result_count;
  size_t first_wide_table;
  size_t wide_table_count;
} sbl_batch;

struct sbl_program {
  sbl_batch *batches;
  size_t batch_count;
  sbl_form *forms; /* the operands of all batches, and then the outputs */
  size_t operand_count;
  size_t output_count;
  sbl_form_term *terms;
  size_t term_count;
  sbl_result *results;
  size_t result_count;
  sbl_table *tables;
  size_t table_count;
  sbl_wide_table *wide_tables; /* without the rows that nothing reads */
  size_t wide_table_count;
  size_t wide_operand_count;
  int *input_maxima;
  size_t input_count;
  size_t slot_count;
  size_t widest_batch;
};

/* The two halves of sbl_engine_run, which has checked the buffers. The lane count is not 0. */
sable_status sbl_run_encrypted(const sbl_engine *engine, const sable_buffer *outputs,
                               const sbl_program *program, const sable_buffer *inputs,
                               size_t lane_count);
sable_status sbl_run_simulated(const sable_buffer *outputs, const sbl_program *program,
                               const sable_buffer *inputs, size_t lane_count);

#endif
