/* Streams and events. */
#include <omp.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "device/mailbox.h"

enum { MAX_THREADS = 1024 };

sable_status sable_stream_create(sable_device *device, sable_stream **stream) {
  SBL_REQUIRE(stream);
  *stream = NULL;
  SBL_REQUIRE(device);
  sable_stream *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  *made = (sable_stream){.device = device, .references = 1};
  sable_stream_set_budget(made, 0);
  sable_stream_set_threads(made, 0);
  const sable_status status = device->runtime->stream_create(made);
  if (status == SABLE_OK)
    *stream = made;
  else
    sbl_free(made);
  return status;
}

sable_status sable_stream_open(sable_stream **stream, const char *device_name) {
  SBL_REQUIRE(stream);
  *stream = NULL;
  sable_device *device = NULL;
  SBL_TRY(sable_device_find(&device, device_name));
  return sable_stream_create(device, stream);
}

sable_stream *sbl_stream_retain(sable_stream *stream) {
  __atomic_add_fetch(&stream->references, 1, __ATOMIC_RELAXED);
  return stream;
}

void sbl_stream_release(sable_stream *stream) {
  if (stream && __atomic_sub_fetch(&stream->references, 1, __ATOMIC_ACQ_REL) == 0) {
    sbl_mailbox_free(stream);
    stream->device->runtime->stream_free(stream);
    sbl_free(stream);
  }
}

void sable_stream_free(sable_stream *stream) {
  if (stream)
    (void)sable_stream_wait(stream);
  if (stream && stream->staging)
    stream->free_staging(stream);
  if (stream && stream->programs)
    stream->free_programs(stream);
  sbl_stream_release(stream);
}

sable_device *sable_stream_device(const sable_stream *stream) {
  return stream ? stream->device : NULL;
}

sable_status sable_stream_wait(sable_stream *stream) {
  SBL_REQUIRE(stream);
  SBL_TRY(stream->device->runtime->stream_wait(stream));
  stream->mailbox_used = 0;
  return SABLE_OK;
}

void sable_stream_set_budget(sable_stream *stream, size_t size) {
  if (stream)
    stream->budget = size ? size : stream->device->default_budget;
}

void sable_stream_set_threads(sable_stream *stream, unsigned thread_count) {
  if (stream)
    stream->thread_count =
        thread_count ? (int)sbl_size_min(thread_count, MAX_THREADS) : omp_get_max_threads();
}

static sable_status create_event(sable_device *device, sable_event **event, bool timed) {
  SBL_REQUIRE(event);
  *event = NULL;
  SBL_REQUIRE(device);
  sable_event *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->device = device;
  made->timed = timed;
  const sable_status status = device->runtime->event_create(made);
  if (status == SABLE_OK)
    *event = made;
  else
    sbl_free(made);
  return status;
}

sable_status sable_event_create(sable_device *device, sable_event **event) {
  return create_event(device, event, true);
}

sable_status sbl_event_create_untimed(sable_device *device, sable_event **event) {
  return create_event(device, event, false);
}

void sable_event_free(sable_event *event) {
  if (event)
    event->device->runtime->event_free(event);
  sbl_free(event);
}

static sable_status check_same_device(const sable_event *event, const sable_device *device) {
  if (event->device != device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the event belongs to %s, not to %s", event->device->name,
                    device->name);
  return SABLE_OK;
}

static sable_status check_recorded(const sable_event *event, const sable_device *device) {
  if (!event->recorded)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the event has not been recorded on a stream");
  return check_same_device(event, device);
}

sable_status sable_event_record(sable_stream *stream, sable_event *event) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(event);
  SBL_TRY(check_same_device(event, stream->device));
  SBL_TRY(stream->device->runtime->event_record(stream, event));
  event->recorded = true;
  return SABLE_OK;
}

sable_status sable_event_wait(const sable_event *event) {
  SBL_REQUIRE(event);
  SBL_TRY(check_recorded(event, event->device));
  return event->device->runtime->event_wait(event);
}

sable_status sable_stream_wait_event(sable_stream *stream, const sable_event *event) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(event);
  SBL_TRY(check_recorded(event, stream->device));
  return stream->device->runtime->stream_wait_event(stream, event);
}

sable_status sable_event_elapsed(double *seconds, const sable_event *start,
                                 const sable_event *stop) {
  SBL_REQUIRE(seconds);
  SBL_TRY(sable_event_wait(start));
  SBL_TRY(sable_event_wait(stop));
  SBL_TRY(check_same_device(stop, start->device));
  return start->device->runtime->event_elapsed(seconds, start, stop);
}
