/* A plan on empty batches. The schemes' bounds never depend on values, so this meets every refusal
 * that the rows would, and ends at their levels, at no cost. */
#ifndef SBL_TABLE_PACKED_TRIAL_H
#define SBL_TABLE_PACKED_TRIAL_H

#include "table/packed/evaluate.h"

typedef struct sbl_packed_trial {
  const sbl_job *job;
  const sbl_packed_scheme *scheme;
  const sable_rlwe_context *context;
  const sable_server_key *key; /* NULL for parameters other than the job's */
  /* A run sets these. */
  size_t position; /* in the query, of what has failed */
  bool failed_in_function;
  size_t outputs_size;    /* the bytes of a piece's outputs in a result */
  sbl_packed_batch batch; /* if there is a key */
} sbl_packed_trial;

/* With the job's own key. */
sbl_packed_trial sbl_packed_trial_of(const sbl_job *job);

/* A lack of room is SABLE_ERROR_NOISE. */
sable_status sbl_packed_trial_run(sbl_packed_trial *attempt);

size_t sbl_packed_group_count(const sable_table *table);

#endif
