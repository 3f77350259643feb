/* The processes of a job, and all use of MPI. A fault of MPI itself ends the job at once.
 *
 * Work goes in steps, and every rank ends each step with ranks_agree. A rank's messages are held
 * until then, so that a fault which many ranks meet is told once. */
#ifndef MPI_RANKS_H
#define MPI_RANKS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ranks_place {
  int rank;
  int count;
  int local_rank; /* among those of this machine */
} ranks_place;

/* May come before ranks_join, and lasts until ranks_leave. */
void ranks_hold_messages(void);

ranks_place ranks_join(void);
bool ranks_have_joined(void);
void ranks_leave(void);

/* Takes this rank's exit status for a step, and gives that of the first rank that failed, or
 * CLI_DONE. Only that rank's message is shown or, if none failed, those of all. */
int ranks_agree(int status);

/* Whether a rank has failed and waits in ranks_agree, so that the step may as well stop. */
bool ranks_another_has_failed(void);

/* A message of any size, which both sides must know. */
void ranks_send(const void *bytes, size_t size, int to);
void ranks_receive(void *bytes, size_t size, int from);

#endif
