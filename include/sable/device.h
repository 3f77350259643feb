/* Devices, and the streams, events and memory that belong to them.
 *
 * Work is queued on a stream and runs in order. A call may return before its work is done (on the
 * CPU it never does), so a failure of the device can surface in a later call or wait.
 * A stream is used by one thread at a time. Devices may be shared by any number of threads. */
#ifndef SABLE_DEVICE_H
#define SABLE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#include "sable/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices. They belong to the library and last as long as the process. ---- */

typedef struct sable_device sable_device;

typedef enum sable_device_kind {
  SABLE_DEVICE_CPU = 1,
  SABLE_DEVICE_CUDA = 2,
  SABLE_DEVICE_OPENCL = 3 /* runs block ciphers only */
} sable_device_kind;

/* The number of usable devices: the CPU, at index 0, then CUDA's, then OpenCL's, GPUs first. */
size_t sable_device_count(void);
sable_status sable_device_at(sable_device **device, size_t index);

/* Finds "auto" (the first CUDA GPU, or else the CPU), "cpu", "cuda[:N]" or "opencl[:N]".
 * "cpu:baseline", "cpu:avx2" and "cpu:avx512" hold the CPU to one instruction set.
 * Only "auto" falls back: a missing device is SABLE_ERROR_NO_DEVICE, with the reason.
 * Asking for the CPU starts no GPU driver, and neither "cuda" nor "auto" loads OpenCL. */
sable_status sable_device_find(sable_device **device, const char *name);

/* The name that finds this device, such as "cuda:0"; and its model, for people. */
const char *sable_device_name(const sable_device *device);
const char *sable_device_model(const sable_device *device);

/* 0 for NULL. */
sable_device_kind sable_device_kind_of(const sable_device *device);

/* False for the CPU, also when OpenCL drives it, and for NULL. */
bool sable_device_is_gpu(const sable_device *device);

/* The device's memory in bytes, and how much of it could be allocated now. */
sable_status sable_device_memory(sable_device *device, size_t *total, size_t *available);

/* Whether a buffer of this size could be allocated now. Allocates nothing. */
sable_status sable_device_fits(sable_device *device, bool *fits, size_t size);

/* Waits for the work of all streams of the device. */
sable_status sable_device_wait(sable_device *device);

/* ---- Streams ---- */

typedef struct sable_stream sable_stream;

sable_status sable_stream_create(sable_device *device, sable_stream **stream);

/* sable_device_find and sable_stream_create in one call. */
sable_status sable_stream_open(sable_stream **stream, const char *device_name);

/* Waits for the stream's work. Objects that were made on it stay valid. NULL is allowed. */
void sable_stream_free(sable_stream *stream);

sable_device *sable_stream_device(const sable_stream *stream);
sable_status sable_stream_wait(sable_stream *stream);

/* The bytes of device memory that one call may take for scratch; larger batches are cut into
 * chunks. The default is 512 MiB on the CPU, and on a GPU a quarter of its memory, at most 8 GiB.
 * A budget too small for a single item is exceeded. 0 restores the default. */
void sable_stream_set_budget(sable_stream *stream, size_t size);

/* The CPU threads that the stream's calls may use. 0 restores OpenMP's default. */
void sable_stream_set_threads(sable_stream *stream, unsigned thread_count);

/* ---- Events: points in a stream that the host or another stream can wait for ---- */

typedef struct sable_event sable_event;

sable_status sable_event_create(sable_device *device, sable_event **event);
void sable_event_free(sable_event *event); /* NULL is allowed */

/* Moves the event to the present end of a stream of its device. */
sable_status sable_event_record(sable_stream *stream, sable_event *event);

/* Makes the host, or later work on a stream of the same device, wait for a recorded event. */
sable_status sable_event_wait(const sable_event *event);
sable_status sable_stream_wait_event(sable_stream *stream, const sable_event *event);

/* Waits for two recorded events of one device, and gives the time between them. */
sable_status sable_event_elapsed(double *seconds, const sable_event *start,
                                 const sable_event *stop);

/* ---- Memory ---- */

/* A range of a device's memory, passed by value. Fill one in to use memory of your own, such as a
 * CUDA allocation, or any host array on the CPU; OpenCL takes only sable_buffer_alloc's. All zeros
 * is the empty buffer. */
typedef struct sable_buffer {
  sable_device *device;
  void *address;
  size_t size;
} sable_buffer;

/* Takes memory from the device's pool, aligned to 64 bytes and not cleared. Another stream may
 * use it once this one has been waited for. On failure, and for size 0, the buffer is empty. */
sable_status sable_buffer_alloc(sable_stream *stream, sable_buffer *buffer, size_t size);

/* Returns an allocated buffer to the pool after the work queued on the stream, and empties it.
 * With a NULL stream it waits for the whole device first. An empty buffer is allowed. */
void sable_buffer_free(sable_stream *stream, sable_buffer *buffer);

/* A part of a buffer, never freed itself; the empty buffer if the part lies outside. */
sable_buffer sable_buffer_slice(sable_buffer buffer, size_t offset, size_t size);

/* Copies `size` bytes to the start of a buffer. Ordinary host memory may be reused as soon as the
 * call returns; pinned memory only when the stream has passed the copy. */
sable_status sable_buffer_write(sable_stream *stream, sable_buffer to, const void *from,
                                size_t size);

/* Copies `size` bytes from the start of a buffer. They are there once the stream is waited for. */
sable_status sable_buffer_read(sable_stream *stream, void *to, size_t size, sable_buffer from);

/* Copies all of `from` to the start of `to`. They must not overlap. */
sable_status sable_buffer_copy(sable_stream *stream, sable_buffer to, sable_buffer from);

sable_status sable_buffer_zero(sable_stream *stream, sable_buffer buffer);

/* Host memory that the device copies at full speed and without holding up the host. */
sable_status sable_pinned_alloc(sable_device *device, void **memory, size_t size);
void sable_pinned_free(sable_device *device, void *memory); /* NULL memory is allowed */

#ifdef __cplusplus
}
#endif
#endif
