/* GPU memory that another CUDA library has allocated, such as a tensor's. */
#ifndef SABLE_CUDA_MEMORY_H
#define SABLE_CUDA_MEMORY_H

#include "sable/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills in a buffer for such memory, with the GPU that holds it. It is never freed itself, and is
 * empty for size 0. Memory that begins or ends on no usable GPU is SABLE_ERROR_ARGUMENT.
 * Sable's streams do not wait for that library's: call sable_device_wait if it may be at work. */
sable_status sable_buffer_borrow_cuda(sable_buffer *buffer, void *address, size_t size);

#ifdef __cplusplus
}
#endif
#endif
