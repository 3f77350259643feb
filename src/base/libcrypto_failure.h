#ifndef SBL_BASE_LIBCRYPTO_FAILURE_H
#define SBL_BASE_LIBCRYPTO_FAILURE_H

#include <errno.h>

#include "base/status.h"

/* For a call of libcrypto's that has just failed at a task such as "compute SHA-256". It goes by
 * errno, because libcrypto's own queue of errors misses many failed allocations. */
static inline sable_status sbl_libcrypto_failure(const char *task) {
  if (errno == ENOMEM)
    return SBL_FAIL(SABLE_ERROR_MEMORY, "out of host memory: libcrypto could not %s", task);
  return SBL_FAIL(SABLE_ERROR_SYSTEM, "libcrypto could not %s", task);
}

#endif
