#include "query.h"
#include "ranks.h"

static cli_verb query;

const cli_program cli_self = {
    .name = "sable-mpi",
    .about =
        "Shares the rows of a query between the ranks of an MPI job, each with its own GPU.\n\n"
        "Usage: mpirun -n K sable-mpi VERB [ARGUMENT]...\n"
        "       sable-mpi VERB --help\n"
        "       sable-mpi --version",
    .verbs = (const cli_verb *const[]){&query, NULL},
};

int main(int argc, char **argv) {
  query = cli_query;
  query.summary = "Run 'sable query' under mpirun, with a share of the rows for each rank.";
  query.run = query_on_ranks;

  /* Help needs no MPI, which a login node may not allow. Wrong usage does, to be told once. */
  ranks_hold_messages();
  int status = cli_dispatch(argc, argv);
  if (status != CLI_DONE && !ranks_have_joined()) {
    (void)ranks_join();
    status = ranks_agree(status);
    ranks_leave();
  }
  cli_divert_messages(NULL);
  return cli_conclude(status);
}
