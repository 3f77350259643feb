#include "opencl/memory.h"

#include <sys/mman.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"

enum { GRANULE = 4096, MOST_IDLE_BLOCKS = 64 };

/* A buffer and its addresses: the reserved ones, or for pinned memory the mapped ones. */
typedef struct sbl_opencl_block {
  cl_mem buffer;
  void *address;
  size_t size;
  bool idle;
  const void *last_queue; /* of an idle block: where it was freed, */
  cl_event last_use;      /* and the end of the work that may still use it; may be NULL */
  struct sbl_opencl_block *next;
} block;

/* The link to the block that holds a range, or the list's last link, which is NULL. */
static block **link_to(block **link, const void *address, size_t size) {
  for (; *link; link = &(*link)->next) {
    const uintptr_t offset = (uintptr_t)address - (uintptr_t)(*link)->address;
    if (!(*link)->idle && offset < (*link)->size && size <= (*link)->size - offset)
      break;
  }
  return link;
}

sable_status sbl_opencl_locate(sable_device *device, sbl_opencl_place *place, const void *address,
                               size_t size) {
  sbl_opencl_device *own = device->state;
  *place = (sbl_opencl_place){0};
  if (!address)
    return SABLE_OK;
  (void)pthread_mutex_lock(&own->memory_lock);
  const block *found = *link_to(&own->blocks, address, size);
  if (found)
    *place = (sbl_opencl_place){found->buffer, (uintptr_t)address - (uintptr_t)found->address};
  (void)pthread_mutex_unlock(&own->memory_lock);
  if (!found)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a buffer is not memory of %s; take it from sable_buffer_alloc", device->name);
  return SABLE_OK;
}

/* ---- The pool. Its static functions need the lock. ---- */

static size_t bytes_in_use(const sbl_opencl_device *device) {
  size_t sum = 0;
  for (const block *b = device->blocks; b; b = b->next)
    sum += b->idle ? 0 : b->size;
  return sum;
}

static void forget_last_use(block *b) {
  if (b->last_use)
    (void)sbl_cl.ReleaseEvent(b->last_use);
  b->last_use = NULL;
}

/* Keeps idle blocks of at most that many bytes in all. OpenCL keeps what queued work needs. */
static void trim(sbl_opencl_device *device, size_t room) {
  size_t kept = 0;
  for (block **link = &device->blocks; *link;) {
    block *b = *link;
    if (b->idle && (b->size > room || ++kept > MOST_IDLE_BLOCKS)) {
      *link = b->next;
      forget_last_use(b);
      (void)sbl_cl.ReleaseMemObject(b->buffer);
      (void)munmap(b->address, b->size);
      sbl_free(b);
    } else {
      room -= b->idle ? b->size : 0;
      link = &b->next;
    }
  }
}

static bool is_ready_for(const block *b, const sable_stream *stream) {
  if (!b->last_use || b->last_queue == stream->queue)
    return true;
  cl_int state = CL_QUEUED;
  (void)sbl_cl.GetEventInfo(b->last_use, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                            NULL);
  return state == CL_COMPLETE;
}

static block *reuse(const sable_stream *stream, size_t size) {
  const sbl_opencl_device *device = stream->device->state;
  for (block *b = device->blocks; b; b = b->next)
    if (b->idle && b->size >= size && b->size - size <= size / 4 && is_ready_for(b, stream)) {
      forget_last_use(b);
      b->idle = false;
      return b;
    }
  return NULL;
}

/* Drivers allocate when a buffer is first used, too late to refuse; so the pool keeps count. */
static block *create(sbl_opencl_device *device, size_t size) {
  const size_t available = device->memory_size - bytes_in_use(device);
  if (size > available || size > device->largest_buffer)
    return NULL;
  trim(device, (available - size) / 4);
  void *address = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED)
    return NULL;
  block *b = sbl_alloc(1, sizeof *b);
  cl_mem buffer =
      b ? sbl_cl.CreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, NULL) : NULL;
  if (!buffer) {
    sbl_free(b);
    (void)munmap(address, size);
    return NULL;
  }
  *b = (block){.buffer = buffer, .address = address, .size = size, .next = device->blocks};
  return device->blocks = b;
}

/* OpenCL cannot tell what other programs hold. */
sable_status sbl_opencl_memory(sable_device *device, size_t *total, size_t *available) {
  sbl_opencl_device *own = device->state;
  (void)pthread_mutex_lock(&own->memory_lock);
  *total = own->memory_size;
  *available = sbl_size_min(*total - bytes_in_use(own), own->largest_buffer);
  (void)pthread_mutex_unlock(&own->memory_lock);
  return SABLE_OK;
}

sable_status sbl_opencl_alloc(sable_stream *stream, void **address, size_t size) {
  sbl_opencl_device *device = stream->device->state;
  const size_t rounded = sbl_round_up(size, GRANULE);
  (void)pthread_mutex_lock(&device->memory_lock);
  const block *b = reuse(stream, rounded);
  b = b ? b : create(device, rounded);
  *address = b ? b->address : NULL;
  (void)pthread_mutex_unlock(&device->memory_lock);
  if (!b)
    return SBL_FAIL(SABLE_ERROR_MEMORY, "%s is out of memory: could not allocate %zu bytes",
                    stream->device->name, size);
  return SABLE_OK;
}

void sbl_opencl_free(sable_device *device, sable_stream *stream, void *address) {
  sbl_opencl_device *own = device->state;
  cl_event last_use = NULL;
  if (stream && sbl_cl.EnqueueMarkerWithWaitList(sbl_opencl_queue_of(stream), 0, NULL, &last_use))
    (void)sbl_cl.Finish(sbl_opencl_queue_of(stream));
  (void)pthread_mutex_lock(&own->memory_lock);
  block *b = *link_to(&own->blocks, address, 1);
  if (b) {
    b->idle = true;
    b->last_queue = stream ? stream->queue : NULL;
    b->last_use = last_use;
  } else if (last_use) {
    (void)sbl_cl.ReleaseEvent(last_use);
  }
  (void)pthread_mutex_unlock(&own->memory_lock);
}

/* ---- Pinned memory ---- */

sable_status sbl_opencl_pinned_alloc(sable_device *device, void **memory, size_t size) {
  sbl_opencl_device *own = device->state;
  SBL_TRY(sbl_opencl_start(own));
  block *b = sbl_alloc(1, sizeof *b);
  if (!b)
    return SABLE_ERROR_MEMORY;
  b->size = size;
  b->buffer = sbl_cl.CreateBuffer(own->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size,
                                  NULL, NULL);
  if (b->buffer)
    b->address = sbl_cl.EnqueueMapBuffer(own->own_queue, b->buffer, CL_TRUE,
                                         CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
  if (!b->address) {
    if (b->buffer)
      (void)sbl_cl.ReleaseMemObject(b->buffer);
    sbl_free(b);
    return SBL_FAIL(SABLE_ERROR_MEMORY, "out of host memory: could not pin %zu bytes", size);
  }
  *memory = b->address;
  (void)pthread_mutex_lock(&own->memory_lock);
  b->next = own->pinned_blocks;
  own->pinned_blocks = b;
  (void)pthread_mutex_unlock(&own->memory_lock);
  return SABLE_OK;
}

void sbl_opencl_pinned_free(sable_device *device, void *memory) {
  sbl_opencl_device *own = device->state;
  (void)pthread_mutex_lock(&own->memory_lock);
  block **link = link_to(&own->pinned_blocks, memory, 1);
  block *b = *link;
  if (b)
    *link = b->next;
  (void)pthread_mutex_unlock(&own->memory_lock);
  if (!b)
    return;
  (void)sable_device_wait(device); /* to OpenCL, queued copies do not use this buffer */
  (void)sbl_cl.EnqueueUnmapMemObject(own->own_queue, b->buffer, b->address, 0, NULL, NULL);
  (void)sbl_cl.Finish(own->own_queue);
  (void)sbl_cl.ReleaseMemObject(b->buffer);
  sbl_free(b);
}

bool sbl_opencl_is_pinned(sable_device *device, const void *memory, size_t size) {
  sbl_opencl_device *own = device->state;
  (void)pthread_mutex_lock(&own->memory_lock);
  const bool found = *link_to(&own->pinned_blocks, memory, size) != NULL;
  (void)pthread_mutex_unlock(&own->memory_lock);
  return found;
}

/* ---- Copies. As in CUDA, those of ordinary host memory hold up the host. ---- */

sable_status sbl_opencl_copy(sable_stream *stream, void *to, const void *from, size_t size,
                             sbl_copy_direction direction) {
  sable_device *device = stream->device;
  cl_command_queue queue = sbl_opencl_queue_of(stream);
  sbl_opencl_place target;
  sbl_opencl_place source;
  SBL_TRY(sbl_opencl_locate(device, &target, direction == SBL_COPY_TO_HOST ? NULL : to, size));
  SBL_TRY(sbl_opencl_locate(device, &source, direction == SBL_COPY_TO_DEVICE ? NULL : from, size));
  cl_int error = CL_SUCCESS;
  if (direction == SBL_COPY_TO_DEVICE)
    error =
        sbl_cl.EnqueueWriteBuffer(queue, target.buffer, !sbl_opencl_is_pinned(device, from, size),
                                  target.offset, size, from, 0, NULL, NULL);
  else if (direction == SBL_COPY_TO_HOST)
    error = sbl_cl.EnqueueReadBuffer(queue, source.buffer, !sbl_opencl_is_pinned(device, to, size),
                                     source.offset, size, to, 0, NULL, NULL);
  else
    error = sbl_cl.EnqueueCopyBuffer(queue, source.buffer, target.buffer, source.offset,
                                     target.offset, size, 0, NULL, NULL);
  return sbl_opencl_submit(stream, error, "copy memory");
}

sable_status sbl_opencl_zero(sable_stream *stream, void *address, size_t size) {
  static const cl_uint zero = 0;
  sbl_opencl_place place;
  SBL_TRY(sbl_opencl_locate(stream->device, &place, address, size));
  const size_t pattern_size = (place.offset | size) % sizeof zero ? 1 : sizeof zero;
  return sbl_opencl_submit(stream,
                           sbl_cl.EnqueueFillBuffer(sbl_opencl_queue_of(stream), place.buffer,
                                                    &zero, pattern_size, place.offset, size, 0,
                                                    NULL, NULL),
                           "clear memory");
}
