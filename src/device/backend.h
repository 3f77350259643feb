/* What a back end provides, and the objects that it shares with the layers above. */
#ifndef SBL_DEVICE_BACKEND_H
#define SBL_DEVICE_BACKEND_H

#include "sable/device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sbl_copy_direction {
  SBL_COPY_TO_DEVICE,
  SBL_COPY_TO_HOST,
  SBL_COPY_WITHIN_DEVICE
} sbl_copy_direction;

/* Arguments have been checked, and sizes are not 0. */
typedef struct sbl_runtime {
  sable_status (*memory)(sable_device *device, size_t *total, size_t *available);
  sable_status (*device_wait)(sable_device *device);

  sable_status (*stream_create)(sable_stream *stream);
  void (*stream_free)(sable_stream *stream);
  sable_status (*stream_wait)(sable_stream *stream);
  sable_status (*stream_wait_event)(sable_stream *stream, const sable_event *event);

  sable_status (*event_create)(sable_event *event);
  void (*event_free)(sable_event *event);
  sable_status (*event_record)(sable_stream *stream, sable_event *event);
  sable_status (*event_wait)(const sable_event *event);
  sable_status (*event_elapsed)(double *seconds, const sable_event *start, const sable_event *stop);

  sable_status (*alloc)(sable_stream *stream, void **address, size_t size);
  /* The stream is NULL when the device has been waited for. */
  void (*free)(sable_device *device, sable_stream *stream, void *address);
  sable_status (*copy)(sable_stream *stream, void *to, const void *from, size_t size,
                       sbl_copy_direction direction);
  sable_status (*zero)(sable_stream *stream, void *address, size_t size);
  sable_status (*pinned_alloc)(sable_device *device, void **memory, size_t size);
  void (*pinned_free)(sable_device *device, void *memory);
  /* Whether the device copies this host memory at full speed. NULL if it cannot tell. */
  bool (*is_pinned)(sable_device *device, const void *memory, size_t size);
} sbl_runtime;

struct sable_device {
  sable_device_kind kind;
  bool is_gpu;
  char name[32];
  char model[128];
  size_t default_budget;
  const sbl_runtime *runtime;
  const struct sbl_torus_kernels *torus;
  const struct sbl_ring_kernels *ring;        /* NULL under OpenCL */
  const struct sbl_encoder_kernels *encoders; /* likewise */
  const struct sbl_cipher_kernels *cipher;    /* NULL on the CPU, where libcrypto does the work */
  void *state;                                /* the back end's own */
};

struct sable_stream {
  sable_device *device;
  size_t budget;    /* bytes of scratch that one call may take */
  int thread_count; /* for OpenMP's num_threads; at least 1 */
  int references;   /* atomic */
  void *queue;      /* the back end's own */
  /* Buffers that the ciphers keep from call to call, until the user frees the stream. */
  struct sbl_staging *staging;
  void (*free_staging)(sable_stream *stream);
  /* Likewise the circuits that integers have run last. */
  struct sbl_program_store *programs;
  void (*free_programs)(sable_stream *stream);
  void *mailbox; /* see mailbox.h */
  size_t mailbox_used;
};

struct sable_event {
  sable_device *device;
  bool timed;
  bool recorded;
  void *marker; /* the back end's own */
};

/* The CPU with the instruction set of that name, or with its best one for NULL. */
sable_status sbl_cpu_device(sable_device **device, const char *instruction_set);

/* The usable CUDA devices. Fails, with the reason, if there is none. */
sable_status sbl_cuda_devices(sable_device **devices, size_t *count);

/* The same for OpenCL, GPUs first. */
sable_status sbl_opencl_devices(sable_device **devices, size_t *count);

#ifdef __cplusplus
}
#endif
#endif
