/* The provider's section of openssl.cnf. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/params.h>

#include "provider.h"

enum { DEFAULT_BUFFER_SIZE = 4 << 20, MIN_BUFFER_SIZE = 16, MAX_BUFFER_SIZE = 1 << 30 };

static bool refuse(provider_state *provider, const char *name, const char *text, const char *mend) {
  (void)snprintf(provider->settings.fault, sizeof provider->settings.fault,
                 "bad setting %s = '%.64s'; use %s", name, text, mend);
  return false;
}

static bool is_number(const char *text) {
  return *text && !text[strspn(text, "0123456789")];
}

static bool in_family(const char *name, const char *family) {
  const size_t length = strlen(family);
  return strncmp(name, family, length) == 0 &&
         (!name[length] || (name[length] == ':' && is_number(name + length + 1)));
}

/* Only the spelling is checked: to look for the device would start its driver. */
static bool read_device(provider_state *provider, const char *text) {
  provider_settings *settings = &provider->settings;
  const bool known = strcmp(text, "auto") == 0 || strcmp(text, "cpu") == 0 ||
                     in_family(text, "cuda") || in_family(text, "opencl");
  if (!known || strlen(text) >= sizeof settings->device)
    return refuse(provider, "device", text, "auto, cpu, cuda, cuda:N, opencl or opencl:N");
  (void)snprintf(settings->device, sizeof settings->device, "%s", text);
  return true;
}

static bool parse_size(size_t *size, const char *text) {
  errno = 0;
  *size = strtoul(text, NULL, 10);
  return is_number(text) && errno == 0;
}

static bool read_threshold(provider_state *provider, const char *text) {
  provider_settings *settings = &provider->settings;
  settings->has_threshold = strcmp(text, "auto") != 0;
  return !settings->has_threshold || parse_size(&settings->threshold, text) ||
         refuse(provider, "threshold", text, "auto or a number of bytes");
}

static bool read_buffer_size(provider_state *provider, const char *text) {
  size_t *size = &provider->settings.buffer_size;
  *size = DEFAULT_BUFFER_SIZE;
  return !text ||
         (parse_size(size, text) && *size >= MIN_BUFFER_SIZE && *size <= MAX_BUFFER_SIZE) ||
         refuse(provider, "buffer-size", text, "a number of bytes from 16 to 1073741824");
}

static bool read_timing(provider_state *provider, const char *text) {
  provider->settings.timing = strcmp(text, "1") == 0;
  return provider->settings.timing || strcmp(text, "0") == 0 ||
         refuse(provider, "timing", text, "0 or 1");
}

void settings_read(provider_state *provider) {
  char *device = "auto";
  char *threshold = "auto";
  char *buffer_size = NULL;
  char *timing = "0";
  OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr("device", &device, 0),
                          OSSL_PARAM_utf8_ptr("threshold", &threshold, 0),
                          OSSL_PARAM_utf8_ptr("buffer-size", &buffer_size, 0),
                          OSSL_PARAM_utf8_ptr("timing", &timing, 0), OSSL_PARAM_END};
  (void)provider->get_configuration(provider->handle, request);
  (void)(read_device(provider, device) && read_threshold(provider, threshold) &&
         read_buffer_size(provider, buffer_size) && read_timing(provider, timing));
}
