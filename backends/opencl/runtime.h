/* What the files of the OpenCL back end share. */
#ifndef SBL_OPENCL_RUNTIME_H
#define SBL_OPENCL_RUNTIME_H

#include <pthread.h>

#include "device/backend.h"
#include "opencl/api.h"

typedef struct sbl_opencl_queue {
  cl_command_queue handle;
  struct sbl_opencl_queue *next;
} sbl_opencl_queue;

/* A device's `state`. Each list has its lock, so that building or waiting holds up little else. */
typedef struct sbl_opencl_device {
  cl_device_id id;
  cl_uint unit_count;
  cl_ulong memory_size;
  cl_ulong largest_buffer;
  cl_ulong local_memory_size;
  size_t group_size; /* of every launch */

  pthread_mutex_t queue_lock;
  cl_context context;         /* these two are there after sbl_opencl_start */
  cl_command_queue own_queue; /* maps pinned memory */
  sbl_opencl_queue *queues;

  pthread_mutex_t memory_lock;
  struct sbl_opencl_block *blocks;
  struct sbl_opencl_block *pinned_blocks;

  pthread_mutex_t kernel_lock;
  struct sbl_opencl_kernel *kernels;
} sbl_opencl_device;

extern const sbl_runtime sbl_opencl_runtime;

/* Makes the device's context, unless it is there. Every stream's device has been started. */
sable_status sbl_opencl_start(sbl_opencl_device *device);

static inline cl_command_queue sbl_opencl_queue_of(const sable_stream *stream) {
  return ((const sbl_opencl_queue *)stream->queue)->handle;
}

/* Checks the result of queueing a command, and sends it off: OpenCL may otherwise hold it back. */
sable_status sbl_opencl_submit(const sable_stream *stream, cl_int error, const char *what);

#endif
