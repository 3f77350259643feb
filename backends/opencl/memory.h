/* Memory. OpenCL 1.2 has handles where Sable has addresses, so each of its buffers is given a
 * range of host addresses that nothing else can take and nobody can read. */
#ifndef SBL_OPENCL_MEMORY_H
#define SBL_OPENCL_MEMORY_H

#include "opencl/runtime.h"

typedef struct sbl_opencl_place {
  cl_mem buffer;
  cl_ulong offset;
} sbl_opencl_place;

/* Where `size` bytes at an address lie. NULL gives no buffer. */
sable_status sbl_opencl_locate(sable_device *device, sbl_opencl_place *place, const void *address,
                               size_t size);

/* Entries of sbl_runtime. */
sable_status sbl_opencl_memory(sable_device *device, size_t *total, size_t *available);
sable_status sbl_opencl_alloc(sable_stream *stream, void **address, size_t size);
void sbl_opencl_free(sable_device *device, sable_stream *stream, void *address);
sable_status sbl_opencl_copy(sable_stream *stream, void *to, const void *from, size_t size,
                             sbl_copy_direction direction);
sable_status sbl_opencl_zero(sable_stream *stream, void *address, size_t size);
sable_status sbl_opencl_pinned_alloc(sable_device *device, void **memory, size_t size);
void sbl_opencl_pinned_free(sable_device *device, void *memory);
bool sbl_opencl_is_pinned(sable_device *device, const void *memory, size_t size);

#endif
