/* Device memory, pinned memory and the copies between them. */
#include <stdint.h>

#include "base/status.h"
#include "device/device.h"

sable_status sbl_buffer_check(const sable_stream *stream, sable_buffer buffer, size_t size,
                              size_t alignment, const char *what) {
  if (size == 0)
    return SABLE_OK;
  const size_t held = buffer.address ? buffer.size : 0;
  if (size == SIZE_MAX || held < size)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s holds %zu bytes, and %zu are needed", what, held,
                    size);
  if (buffer.device != stream->device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s is on %s, but the stream is on %s", what,
                    buffer.device ? buffer.device->name : "no device", stream->device->name);
  if ((uintptr_t)buffer.address % alignment != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s is not aligned to %zu bytes", what, alignment);
  return SABLE_OK;
}

bool sbl_buffers_overlap(sable_buffer a, size_t a_size, sable_buffer b, size_t b_size) {
  const uintptr_t a_start = (uintptr_t)a.address;
  const uintptr_t b_start = (uintptr_t)b.address;
  return a_size && b_size &&
         (a_start <= b_start ? b_start - a_start < a_size : a_start - b_start < b_size);
}

sable_status sable_buffer_alloc(sable_stream *stream, sable_buffer *buffer, size_t size) {
  SBL_REQUIRE(buffer);
  *buffer = (sable_buffer){0};
  SBL_REQUIRE(stream);
  if (size == 0)
    return SABLE_OK;
  void *address = NULL;
  SBL_TRY(stream->device->runtime->alloc(stream, &address, size));
  *buffer = (sable_buffer){stream->device, address, size};
  return SABLE_OK;
}

void sable_buffer_free(sable_stream *stream, sable_buffer *buffer) {
  if (!buffer || !buffer->address || !buffer->device)
    return;
  sable_device *device = buffer->device;
  const bool ordered = stream && stream->device == device;
  if (!ordered)
    (void)sable_device_wait(device);
  device->runtime->free(device, ordered ? stream : NULL, buffer->address);
  *buffer = (sable_buffer){0};
}

sable_buffer sable_buffer_slice(sable_buffer buffer, size_t offset, size_t size) {
  if (!buffer.address || offset > buffer.size || size > buffer.size - offset)
    return (sable_buffer){0};
  return (sable_buffer){buffer.device, (char *)buffer.address + offset, size};
}

sable_status sable_buffer_write(sable_stream *stream, sable_buffer to, const void *from,
                                size_t size) {
  SBL_REQUIRE(stream);
  if (size == 0)
    return SABLE_OK;
  SBL_REQUIRE(from);
  SBL_TRY(sbl_buffer_check(stream, to, size, 1, "the buffer to write"));
  return stream->device->runtime->copy(stream, to.address, from, size, SBL_COPY_TO_DEVICE);
}

sable_status sable_buffer_read(sable_stream *stream, void *to, size_t size, sable_buffer from) {
  SBL_REQUIRE(stream);
  if (size == 0)
    return SABLE_OK;
  SBL_REQUIRE(to);
  SBL_TRY(sbl_buffer_check(stream, from, size, 1, "the buffer to read"));
  return stream->device->runtime->copy(stream, to, from.address, size, SBL_COPY_TO_HOST);
}

sable_status sable_buffer_copy(sable_stream *stream, sable_buffer to, sable_buffer from) {
  SBL_REQUIRE(stream);
  if (from.size == 0)
    return SABLE_OK;
  SBL_TRY(sbl_buffer_check(stream, from, from.size, 1, "the buffer to read"));
  SBL_TRY(sbl_buffer_check(stream, to, from.size, 1, "the buffer to write"));
  if (sbl_buffers_overlap(to, from.size, from, from.size))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the two buffers of a copy overlap");
  return stream->device->runtime->copy(stream, to.address, from.address, from.size,
                                       SBL_COPY_WITHIN_DEVICE);
}

sable_status sable_buffer_zero(sable_stream *stream, sable_buffer buffer) {
  SBL_REQUIRE(stream);
  if (buffer.size == 0)
    return SABLE_OK;
  SBL_TRY(sbl_buffer_check(stream, buffer, buffer.size, 1, "the buffer to clear"));
  return stream->device->runtime->zero(stream, buffer.address, buffer.size);
}

sable_status sbl_buffer_upload(sable_stream *stream, sable_buffer *buffer, const void *from,
                               size_t size) {
  SBL_TRY(sable_buffer_alloc(stream, buffer, size));
  const sable_status status = sable_buffer_write(stream, *buffer, from, size);
  if (status != SABLE_OK)
    sable_buffer_free(stream, buffer);
  return status;
}

sable_status sable_pinned_alloc(sable_device *device, void **memory, size_t size) {
  SBL_REQUIRE(memory);
  *memory = NULL;
  SBL_REQUIRE(device);
  return size ? device->runtime->pinned_alloc(device, memory, size) : SABLE_OK;
}

void sable_pinned_free(sable_device *device, void *memory) {
  if (device && memory)
    device->runtime->pinned_free(device, memory);
}
