/* The steps of a query that `sable query` and `sable-mpi query` have in common. */
#ifndef CLI_QUERY_JOB_H
#define CLI_QUERY_JOB_H

#include "cli.h"

/* Starts as all zeros. */
typedef struct cli_query_job {
  sable_table *table;
  sable_table *parameters;
  sable_query *query;
  sable_stream *stream;
  sable_server_key *key;
  sable_partial *partial;
  sable_result *result;
} cli_query_job;

/* The checks that need no device or key come first, so that a slip costs no time. Only a process
 * that `writes` looks at --output. */
int cli_query_prepare(cli_query_job *job, const cli_arguments *arguments, bool writes);

/* Opens the device too, which is NULL for the default. */
int cli_query_load_key(cli_query_job *job, const cli_arguments *arguments, const char *device);

int cli_query_explain(const cli_query_job *job, bool reports_device);

/* Finishes the job's partial result, which has all rows, and writes --output. */
int cli_query_save(cli_query_job *job, const cli_arguments *arguments);

void cli_query_job_clear(cli_query_job *job);

#endif
