/* What the layers above need of devices beyond the public calls. */
#ifndef SBL_DEVICE_DEVICE_H
#define SBL_DEVICE_DEVICE_H

#include "device/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An array keeps the stream that made it, so that it can be freed in that stream's order without
 * a wait, even after the user has freed the stream. */
sable_stream *sbl_stream_retain(sable_stream *stream);
void sbl_stream_release(sable_stream *stream);

/* An event that only orders work, which costs a GPU less. Not for sable_event_elapsed. */
sable_status sbl_event_create_untimed(sable_device *device, sable_event **event);

/* Checks that a buffer is on the stream's device, aligned, and holds `size` bytes. */
sable_status sbl_buffer_check(const sable_stream *stream, sable_buffer buffer, size_t size,
                              size_t alignment, const char *what);

/* Whether the first bytes of two buffers share an address. */
bool sbl_buffers_overlap(sable_buffer a, size_t a_size, sable_buffer b, size_t b_size);

/* Allocates a buffer and queues a copy of ordinary host memory into it. */
sable_status sbl_buffer_upload(sable_stream *stream, sable_buffer *buffer, const void *from,
                               size_t size);

#ifdef __cplusplus
}
#endif
#endif
