#include "route.h"

#include <string.h>

#define NEVER SIZE_MAX

enum { GPU_START_NANOSECONDS = 280000000 };

/* The least bytes for which a call is faster on a GPU, with its copies; and a core's speed, which
 * tells when starting the GPU has paid. One core does AES as fast as it could feed a GPU. */
static const struct {
  size_t threshold;
  double cpu_bytes_per_nanosecond;
} costs[] = {
    [FAMILY_AES] = {NEVER, 11},        [FAMILY_CAMELLIA] = {16384, 0.25},
    [FAMILY_BLOWFISH] = {16384, 0.25}, [FAMILY_CAST5] = {16384, 0.2},
    [FAMILY_DES] = {8192, 0.11},       [FAMILY_DES3] = {2048, 0.037},
    [FAMILY_IDEA] = {8192, 0.13},
};

/* The GPU is started once the large calls, this one included, would have cost the CPU as much as
 * the start does. Whatever follows, that is within twice the time of the best choice. */
static bool device_pays(provider_state *provider, cipher_family family, size_t size) {
  if (provider->settings.has_threshold)
    return size >= provider->settings.threshold;
  if (size < costs[family].threshold)
    return false;
  if (provider->device)
    return true;
  const uint64_t cost = (uint64_t)((double)size / costs[family].cpu_bytes_per_nanosecond);
  return atomic_fetch_add(&provider->forgone_nanoseconds, cost) + cost >= GPU_START_NANOSECONDS;
}

static sable_status join_device(cipher_context *context) {
  provider_state *provider = context->provider;
  sable_device *device = provider->device;
  sable_status status = device ? SABLE_OK : sable_device_find(&device, provider->settings.device);
  if (status == SABLE_OK && sable_device_kind_of(device) != SABLE_DEVICE_CPU)
    status = streams_join(&context->device_stream, device);
  if (status == SABLE_OK)
    provider->device = device;
  provider->start_failed = !provider->device;
  return status;
}

bool route_call(cipher_context *context, work_side *side, size_t size) {
  provider_state *provider = context->provider;
  const char *name = provider->settings.device;
  const bool is_serial = context->encrypting && context->info.mode == SABLE_MODE_CBC;
  *side = SIDE_CPU;
  if (is_serial || !device_pays(provider, context->algorithm->family, size) ||
      strcmp(name, "cpu") == 0)
    return true;
  const bool is_named = strcmp(name, "auto") != 0;
  if (!is_named && provider->start_failed)
    return true;
  if (!streams_claim_driver())
    return !provider->start_failed ||
           provider_fail(provider, PROV_R_CIPHER_OPERATION_FAILED,
                         "sable: the device %s could not be started before the fork", name);
  const sable_status status = context->device_stream ? SABLE_OK : join_device(context);
  if (context->device_stream)
    *side = SIDE_DEVICE;
  if (status == SABLE_OK || !is_named)
    return true;
  return provider_fail(provider, PROV_R_CIPHER_OPERATION_FAILED, "sable: the device %s %s: %s",
                       name, status == SABLE_ERROR_NO_DEVICE ? "is missing" : "failed",
                       status == SABLE_ERROR_MEMORY ? "out of memory" : sable_last_error());
}
