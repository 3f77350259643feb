/* A call's data, which may be on the host or on the stream's GPU. Once admitted, a buffer has a
 * device only in the second case. */
#ifndef SBL_CIPHER_DATA_H
#define SBL_CIPHER_DATA_H

#include "device/device.h"

static inline bool sbl_on_cpu(const sable_stream *stream) {
  return !stream->device->cipher;
}

static inline sable_buffer sbl_host_data(const void *memory, size_t size) {
  return (sable_buffer){NULL, (void *)memory, size};
}

/* A part that lies within the data. The part of no data is no data. */
static inline sable_buffer sbl_data_part(sable_buffer data, size_t offset, size_t size) {
  return data.address ? (sable_buffer){data.device, (char *)data.address + offset, size} : data;
}

/* Checks that the stream can reach `size` bytes of the data, and cuts it to them. Host memory may
 * be touched afterwards: no queued copy is still under way. */
sable_status sbl_data_admit(sable_stream *stream, sable_buffer *data, size_t size,
                            const char *what);

/* Copy all of the data from or to ordinary host memory, which is ready on return. */
sable_status sbl_data_read(sable_stream *stream, void *to, sable_buffer from);
sable_status sbl_data_write(sable_stream *stream, sable_buffer to, const void *from);

/* If the input overlaps the output, which is as large, moves it there. */
sable_status sbl_data_settle(sable_stream *stream, sable_buffer out, sable_buffer *in);

/* Device memory through which to pass `size` bytes, in pieces of its size: whole wide blocks, at
 * least two. Freeing wipes it. */
sable_status sbl_scratch_alloc(sable_stream *stream, sable_buffer *scratch, size_t size);
void sbl_scratch_free(sable_stream *stream, sable_buffer *scratch);

#endif
