#include "ranks.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli.h"

enum { TAG_DATA = 1, TAG_FAILURE = 2 };

/* MPI counts in an int, so a message goes in parts. These are large enough to fill a link. */
enum { PART_SIZE = 4 << 20 };

static ranks_place own;

static struct {
  FILE *file; /* NULL if memory was too short, and then messages are shown at once */
  char *text;
  size_t size;
} held;

void ranks_hold_messages(void) {
  held.file = open_memstream(&held.text, &held.size);
  cli_divert_messages(held.file);
}

ranks_place ranks_join(void) {
  int threads = 0;
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threads);
  MPI_Comm_rank(MPI_COMM_WORLD, &own.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &own.count);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, own.rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &own.local_rank);
  MPI_Comm_free(&machine);
  return own;
}

bool ranks_have_joined(void) {
  return own.count > 0;
}

void ranks_leave(void) {
  MPI_Finalize();
  cli_divert_messages(NULL);
  if (held.file)
    (void)fclose(held.file);
  free(held.text);
}

static void show_held_message(bool names_rank) {
  char host[MPI_MAX_PROCESSOR_NAME] = "";
  int length = 0;
  if (!held.file || fflush(held.file) != 0 || held.size == 0)
    return;
  MPI_Get_processor_name(host, &length);
  if (names_rank)
    (void)fprintf(stderr, "%s: rank %d on %s: %.*s", cli_self.name, own.rank, host, (int)held.size,
                  held.text);
  else
    (void)fprintf(stderr, "%s: %.*s", cli_self.name, (int)held.size, held.text);
  (void)fseek(held.file, 0, SEEK_SET);
}

/* Without waiting, since the others may be busy, or be sending the same. */
static void announce_failure(void) {
  /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): a freed request needs no wait */
  for (int rank = 0; rank < own.count; rank++) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(NULL, 0, MPI_BYTE, rank, TAG_FAILURE, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
  }
}

int ranks_agree(int status) {
  const int has_failed = status != CLI_DONE;
  int failure_count = 0;
  if (has_failed)
    announce_failure();
  MPI_Allreduce(&has_failed, &failure_count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (failure_count == 0) {
    show_held_message(true);
    return CLI_DONE;
  }
  for (int i = 0; i < failure_count; i++)
    MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, TAG_FAILURE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  struct {
    int rank;
    int status;
  } first = {has_failed ? own.rank : own.count, status};
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
  if (first.rank == own.rank)
    show_held_message(failure_count < own.count);
  /* mpirun kills the rest when one rank has ended with a failure, so none may end before this. */
  MPI_Barrier(MPI_COMM_WORLD);
  return first.status;
}

bool ranks_another_has_failed(void) {
  int has_come = 0;
  /* Open MPI reads new messages only after a probe has found none. */
  for (int probe = 0; probe < 2 && !has_come; probe++)
    MPI_Iprobe(MPI_ANY_SOURCE, TAG_FAILURE, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
  return has_come;
}

static int part_size(size_t remaining) {
  return remaining < PART_SIZE ? (int)remaining : PART_SIZE;
}

void ranks_send(const void *bytes, size_t size, int to) {
  for (size_t done = 0; done < size; done += PART_SIZE)
    MPI_Send((const char *)bytes + done, part_size(size - done), MPI_BYTE, to, TAG_DATA,
             MPI_COMM_WORLD);
}

void ranks_receive(void *bytes, size_t size, int from) {
  for (size_t done = 0; done < size; done += PART_SIZE)
    MPI_Recv((char *)bytes + done, part_size(size - done), MPI_BYTE, from, TAG_DATA, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
}
