#ifndef SBL_DEVICE_CUDA_MEMORY_H
#define SBL_DEVICE_CUDA_MEMORY_H

#include "device/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The usable GPU in whose memory an address lies, or NULL. The CUDA back end defines it. */
sable_device *sbl_cuda_holder(const void *address);

#ifdef __cplusplus
}
#endif
#endif
