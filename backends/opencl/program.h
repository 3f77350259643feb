/* Kernels, built from their source when a device first runs them. Any thread may launch one. */
#ifndef SBL_OPENCL_PROGRAM_H
#define SBL_OPENCL_PROGRAM_H

#include "opencl/runtime.h"

enum { SBL_OPENCL_MOST_FILES = 8, SBL_OPENCL_MOST_ARGUMENT_BYTES = 768 };

/* Its address is its identity, so it is static. GROUP_SIZE and LOCAL_MEMORY_KIB are defined. */
typedef struct sbl_opencl_program {
  const char *kernel_name;
  const char *options;
  const char *files[SBL_OPENCL_MOST_FILES]; /* in order, as sources.h names them */
} sbl_opencl_program;

/* The kernel takes a buffer and a ulong offset for each address, and then one struct. */
typedef struct sbl_opencl_launch {
  const sbl_opencl_program *program;
  size_t group_count;           /* each has the device's group_size */
  const void *const *addresses; /* of the device's memory, or NULL */
  size_t address_count;
  const void *arguments; /* may be secret */
  size_t arguments_size;
} sbl_opencl_launch;

sable_status sbl_opencl_run(sable_stream *stream, const sbl_opencl_launch *launch);

#endif
