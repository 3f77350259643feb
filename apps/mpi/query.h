#ifndef MPI_QUERY_H
#define MPI_QUERY_H

#include "cli.h"

/* Runs the verb on all ranks, from joining the job to leaving it. */
int query_on_ranks(const cli_arguments *arguments);

#endif
