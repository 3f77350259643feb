#include <stdarg.h>

#include <openssl/err.h>

#include "provider.h"

bool provider_fail(const provider_state *provider, int reason, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  provider->new_error(provider->handle);
  /* OpenSSL's own codes, since programs compare with those. */
  provider->set_error(provider->handle, (uint32_t)ERR_PACK(ERR_LIB_PROV, 0, reason), format,
                      arguments);
  va_end(arguments);
  return false;
}

bool provider_check(const provider_state *provider, int reason, sable_status status) {
  return status == SABLE_OK || provider_fail(provider, reason, "sable: %s", sable_last_error());
}
