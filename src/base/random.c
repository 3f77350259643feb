#include "base/random.h"

#include <openssl/rand.h>

#include "base/libcrypto_failure.h"
#include "base/status.h"

enum { STRENGTH_BITS = 128 };

static sable_status checked(int result) {
  if (result != 1)
    return sbl_libcrypto_failure("draw random bytes");
  return SABLE_OK;
}

sable_status sbl_random_secret(void *bytes, size_t size) {
  return checked(RAND_priv_bytes_ex(NULL, bytes, size, STRENGTH_BITS));
}

sable_status sbl_random_public(void *bytes, size_t size) {
  return checked(RAND_bytes_ex(NULL, bytes, size, STRENGTH_BITS));
}
