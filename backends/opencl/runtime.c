/* Streams and events: in-order queues, and markers in them. */
#include "opencl/runtime.h"

#include "base/memory.h"
#include "base/status.h"
#include "opencl/memory.h"

static sable_status start_locked(sbl_opencl_device *device) {
  cl_int error = CL_SUCCESS;
  if (!device->context)
    device->context = sbl_cl.CreateContext(NULL, 1, &device->id, NULL, NULL, &error);
  if (device->context && !device->own_queue)
    device->own_queue = sbl_cl.CreateCommandQueue(device->context, device->id, 0, &error);
  return sbl_opencl_check(error, "start the device");
}

sable_status sbl_opencl_start(sbl_opencl_device *device) {
  (void)pthread_mutex_lock(&device->queue_lock);
  const sable_status status = start_locked(device);
  (void)pthread_mutex_unlock(&device->queue_lock);
  return status;
}

sable_status sbl_opencl_submit(const sable_stream *stream, cl_int error, const char *what) {
  return sbl_opencl_check(error ? error : sbl_cl.Flush(sbl_opencl_queue_of(stream)), what);
}

static sable_status device_wait(sable_device *device) {
  sbl_opencl_device *own = device->state;
  cl_int error = CL_SUCCESS;
  (void)pthread_mutex_lock(&own->queue_lock);
  for (const sbl_opencl_queue *queue = own->queues; queue; queue = queue->next) {
    const cl_int finished = sbl_cl.Finish(queue->handle);
    error = error ? error : finished;
  }
  (void)pthread_mutex_unlock(&own->queue_lock);
  return sbl_opencl_check(error, "finish the device's work");
}

static sable_status stream_create(sable_stream *stream) {
  sbl_opencl_device *device = stream->device->state;
  SBL_TRY(sbl_opencl_start(device));
  sbl_opencl_queue *queue = sbl_alloc(1, sizeof *queue);
  if (!queue)
    return SABLE_ERROR_MEMORY;
  cl_int error = CL_SUCCESS;
  queue->handle =
      sbl_cl.CreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &error);
  if (error) {
    sbl_free(queue);
    return sbl_opencl_check(error, "create a queue");
  }
  (void)pthread_mutex_lock(&device->queue_lock);
  queue->next = device->queues;
  device->queues = queue;
  (void)pthread_mutex_unlock(&device->queue_lock);
  stream->queue = queue;
  return SABLE_OK;
}

static void stream_free(sable_stream *stream) {
  sbl_opencl_device *device = stream->device->state;
  sbl_opencl_queue *queue = stream->queue;
  (void)sbl_cl.Finish(queue->handle); /* device_wait will no longer see it */
  (void)pthread_mutex_lock(&device->queue_lock);
  sbl_opencl_queue **link = &device->queues;
  while (*link != queue)
    link = &(*link)->next;
  *link = queue->next;
  (void)pthread_mutex_unlock(&device->queue_lock);
  (void)sbl_cl.ReleaseCommandQueue(queue->handle);
  sbl_free(queue);
}

static sable_status stream_wait(sable_stream *stream) {
  return sbl_opencl_check(sbl_cl.Finish(sbl_opencl_queue_of(stream)), "finish a stream's work");
}

static sable_status stream_wait_event(sable_stream *stream, const sable_event *event) {
  cl_event marker = event->marker;
  return sbl_opencl_check(
      sbl_cl.EnqueueBarrierWithWaitList(sbl_opencl_queue_of(stream), 1, &marker, NULL),
      "make a stream wait");
}

/* OpenCL's events serve once, so each recording makes a new one. */
static sable_status event_create(sable_event *event) {
  event->marker = NULL;
  return SABLE_OK;
}

static void event_free(sable_event *event) {
  if (event->marker)
    (void)sbl_cl.ReleaseEvent(event->marker);
}

static sable_status event_record(sable_stream *stream, sable_event *event) {
  cl_event marker = NULL;
  const cl_int error =
      sbl_cl.EnqueueMarkerWithWaitList(sbl_opencl_queue_of(stream), 0, NULL, &marker);
  if (!error) {
    event_free(event);
    event->marker = marker;
  }
  return sbl_opencl_submit(stream, error, "record an event");
}

static sable_status event_wait(const sable_event *event) {
  cl_event marker = event->marker;
  return sbl_opencl_check(sbl_cl.WaitForEvents(1, &marker), "wait for an event");
}

static sable_status time_of(cl_ulong *nanoseconds, const sable_event *event) {
  return sbl_opencl_check(sbl_cl.GetEventProfilingInfo(event->marker, CL_PROFILING_COMMAND_END,
                                                       sizeof *nanoseconds, nanoseconds, NULL),
                          "read an event's time");
}

static sable_status event_elapsed(double *seconds, const sable_event *start,
                                  const sable_event *stop) {
  cl_ulong from = 0;
  cl_ulong to = 0;
  SBL_TRY(time_of(&from, start));
  SBL_TRY(time_of(&to, stop));
  *seconds = (double)(cl_long)(to - from) * 1e-9;
  return SABLE_OK;
}

const sbl_runtime sbl_opencl_runtime = {
    .memory = sbl_opencl_memory,
    .device_wait = device_wait,
    .stream_create = stream_create,
    .stream_free = stream_free,
    .stream_wait = stream_wait,
    .stream_wait_event = stream_wait_event,
    .event_create = event_create,
    .event_free = event_free,
    .event_record = event_record,
    .event_wait = event_wait,
    .event_elapsed = event_elapsed,
    .alloc = sbl_opencl_alloc,
    .free = sbl_opencl_free,
    .copy = sbl_opencl_copy,
    .zero = sbl_opencl_zero,
    .pinned_alloc = sbl_opencl_pinned_alloc,
    .pinned_free = sbl_opencl_pinned_free,
    .is_pinned = sbl_opencl_is_pinned,
};
