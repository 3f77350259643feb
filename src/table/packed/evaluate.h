/* A plan's nodes, computed on a batch of vectors. */
#ifndef SBL_TABLE_PACKED_EVALUATE_H
#define SBL_TABLE_PACKED_EVALUATE_H

#include "table/packed/packed.h"

enum { SBL_PACKED_MAX_BATCH_GROUPS = 256 };

typedef struct sbl_packed_evaluator sbl_packed_evaluator;

/* Gives the batch of a column's node. */
typedef sable_status sbl_packed_loader(const void *source, sable_vectors **cells,
                                       const sbl_plan_node *node);

struct sbl_packed_evaluator {
  /* The caller sets these. */
  sable_stream *stream;
  const sbl_plan *plan;
  const sbl_packed_scheme *scheme;
  const sable_server_key *key; /* may be NULL where batches are empty, to try out parameters */
  sbl_packed_loader *load;
  const void *source; /* for `load` */

  sbl_packed_value *values;  /* of each node */
  size_t *last_uses;         /* the last node that reads each one, or SBL_NONE for an output */
  size_t peak_count;         /* the most values that are held at once */
  const sbl_plan_node *node; /* at work */
};

/* The caller clears the evaluator afterwards, even on failure. */
sable_status sbl_packed_evaluator_prepare(sbl_packed_evaluator *evaluator);
void sbl_packed_evaluator_clear(sbl_packed_evaluator *evaluator);

typedef struct sbl_packed_batch {
  size_t group_count; /* that the stream's budget holds; at least 1 */
  size_t group_bytes; /* that each takes on the device */
} sbl_packed_batch;

/* For a prepared evaluator that has a key. */
sbl_packed_batch sbl_packed_batch_size(const sbl_packed_evaluator *evaluator);

/* Leaves the values of the outputs' nodes, in place of those of the batch before. */
sable_status sbl_packed_evaluate(sbl_packed_evaluator *evaluator);

#endif
