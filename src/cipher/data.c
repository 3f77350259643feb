#include "cipher/data.h"

#include <string.h>

#include "base/size.h"
#include "base/status.h"
#include "sable/cipher.h"

enum { MOST_SCRATCH = 128 << 20 };

sable_buffer sable_host_buffer(const void *memory, size_t size) {
  return sbl_host_data(memory, size);
}

sable_status sbl_data_admit(sable_stream *stream, sable_buffer *data, size_t size,
                            const char *what) {
  if (size == 0) {
    *data = (sable_buffer){0};
    return SABLE_OK;
  }
  const bool on_host = !data->device || data->device->kind == SABLE_DEVICE_CPU;
  if (on_host)
    data->device = stream->device;
  SBL_TRY(sbl_buffer_check(stream, *data, size, 1, what));
  data->size = size;
  if (on_host)
    data->device = NULL;
  return on_host && !sbl_on_cpu(stream) ? sable_stream_wait(stream) : SABLE_OK;
}

sable_status sbl_data_read(sable_stream *stream, void *to, sable_buffer from) {
  if (from.size == 0)
    return SABLE_OK;
  if (!from.device) {
    memcpy(to, from.address, from.size);
    return SABLE_OK;
  }
  SBL_TRY(sable_buffer_read(stream, to, from.size, from));
  return sable_stream_wait(stream);
}

sable_status sbl_data_write(sable_stream *stream, sable_buffer to, const void *from) {
  if (to.device)
    return sable_buffer_write(stream, to, from, to.size);
  if (to.size)
    memcpy(to.address, from, to.size);
  return SABLE_OK;
}

sable_status sbl_scratch_alloc(sable_stream *stream, sable_buffer *scratch, size_t size) {
  const size_t most = sbl_size_min(size, sbl_size_min(stream->budget, MOST_SCRATCH));
  const size_t block = SABLE_CIPHER_MAX_BLOCK_SIZE;
  return sable_buffer_alloc(stream, scratch, sbl_round_up(sbl_size_max(most, 2 * block), block));
}

void sbl_scratch_free(sable_stream *stream, sable_buffer *scratch) {
  (void)sable_buffer_zero(stream, *scratch);
  sable_buffer_free(stream, scratch);
}

static sable_status move_through(sable_stream *stream, sable_buffer scratch, sable_buffer to,
                                 sable_buffer from) {
  const bool backwards = (uintptr_t)to.address > (uintptr_t)from.address;
  for (size_t done = 0; done < from.size; done += scratch.size) {
    const size_t size = sbl_size_min(scratch.size, from.size - done);
    const size_t offset = backwards ? from.size - done - size : done;
    SBL_TRY(sable_buffer_copy(stream, scratch, sbl_data_part(from, offset, size)));
    SBL_TRY(sable_buffer_copy(stream, sbl_data_part(to, offset, size),
                              sbl_data_part(scratch, 0, size)));
  }
  return SABLE_OK;
}

sable_status sbl_data_settle(sable_stream *stream, sable_buffer out, sable_buffer *in) {
  const sable_buffer from = *in;
  if (out.address == from.address || out.device != from.device ||
      !sbl_buffers_overlap(out, out.size, from, from.size))
    return SABLE_OK;
  *in = out;
  if (!out.device) {
    memmove(out.address, from.address, from.size);
    return SABLE_OK;
  }
  sable_buffer scratch;
  SBL_TRY(sbl_scratch_alloc(stream, &scratch, from.size));
  const sable_status status = move_through(stream, scratch, out, from);
  sbl_scratch_free(stream, &scratch);
  return status;
}
