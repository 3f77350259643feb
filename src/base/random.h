#ifndef SBL_BASE_RANDOM_H
#define SBL_BASE_RANDOM_H

#include <stddef.h>

#include "sable/status.h"

/* Bytes from libcrypto's generators, which the operating system seeds. Secrets and public values
 * (seeds, fingerprints) come from separate ones. Any thread may call these. */
sable_status sbl_random_secret(void *bytes, size_t size);
sable_status sbl_random_public(void *bytes, size_t size);

#endif
