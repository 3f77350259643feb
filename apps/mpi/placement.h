#ifndef MPI_PLACEMENT_H
#define MPI_PLACEMENT_H

/* The name of a rank's device, from what --device gave, which may be NULL. For "auto" and "cuda"
 * the ranks of a machine take its GPUs in turn. Any other name stands, as do those without a GPU.
 */
const char *placement_device(const char *asked, int local_rank);

#endif
