/* On two ranks: a message of SIZE bytes arrives whole, and a failure reaches a rank that is busy.
 * Usage: mpirun -n 2 mpi_ranks SIZE */
#include "mpi/ranks.h"

#include <stdlib.h>

#include "cli.h"

const cli_program cli_self = {.name = "mpi_ranks"};

/* The period is prime, so that a part in the wrong place shows. */
static uint8_t byte_at(size_t index) {
  return (uint8_t)(1 + index % 251);
}

static int pass_message(uint8_t *bytes, size_t size, int rank) {
  if (rank == 1) {
    for (size_t i = 0; i < size; i++)
      bytes[i] = byte_at(i);
    ranks_send(bytes, size, 0);
    return CLI_DONE;
  }
  ranks_receive(bytes, size, 1);
  for (size_t i = 0; i < size; i++)
    if (bytes[i] != byte_at(i))
      return CLI_FAIL("byte %zu is wrong", i);
  return CLI_DONE;
}

static int expect_calm(void) {
  return ranks_another_has_failed() ? CLI_FAIL("a failure was reported, but is none") : CLI_DONE;
}

static int hear_of_failure(int rank) {
  if (rank == 0)
    while (!ranks_another_has_failed())
      continue;
  if (ranks_agree(rank == 1 ? CLI_USAGE : CLI_DONE) != CLI_USAGE)
    return CLI_FAIL("the status is not that of the rank that failed");
  return expect_calm();
}

static int check(uint8_t *bytes, size_t size, int rank) {
  CLI_TRY(ranks_agree(bytes ? expect_calm() : CLI_FAIL("out of memory")));
  CLI_TRY(ranks_agree(bytes ? pass_message(bytes, size, rank) : CLI_FAILED));
  return hear_of_failure(rank);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return CLI_USAGE;
  const size_t size = strtoull(argv[1], NULL, 10);
  uint8_t *bytes = calloc(size, 1);
  const int status = check(bytes, size, ranks_join().rank);
  ranks_leave();
  free(bytes);
  return status;
}
