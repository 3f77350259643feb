/* Finding and describing devices. */
#include "device/device.h"

#include <string.h>

#include "base/status.h"

size_t sable_device_count(void) {
  sable_device *gpus = NULL;
  size_t gpu_count = 0;
  (void)sbl_cuda_devices(&gpus, &gpu_count);
  return 1 + gpu_count;
}

sable_status sable_device_at(sable_device **device, size_t index) {
  SBL_REQUIRE(device);
  *device = NULL;
  if (index == 0)
    return sbl_cpu_device(device, NULL);
  sable_device *gpus = NULL;
  size_t gpu_count = 0;
  SBL_TRY(sbl_cuda_devices(&gpus, &gpu_count));
  if (index > gpu_count)
    return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "there is no device %zu; there are %zu", index,
                    1 + gpu_count);
  *device = &gpus[index - 1];
  return SABLE_OK;
}

static sable_status unknown_name(const char *name) {
  return SBL_FAIL(SABLE_ERROR_ARGUMENT, "'%s' is no device; use auto, cpu, cuda or cuda:N", name);
}

static sable_status find_cuda(sable_device **device, const char *name, const char *ordinal) {
  if (ordinal && (!*ordinal || ordinal[strspn(ordinal, "0123456789")]))
    return unknown_name(name);
  sable_device *gpus = NULL;
  size_t gpu_count = 0;
  SBL_TRY(sbl_cuda_devices(&gpus, &gpu_count));
  for (size_t i = 0; i < gpu_count; i++)
    if (!ordinal || strcmp(gpus[i].name, name) == 0) {
      *device = &gpus[i];
      return SABLE_OK;
    }
  return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "there is no usable GPU %s; `sable devices` lists them",
                  name);
}

/* Whether the name is "family" or "family:detail". */
static bool in_family(const char *name, const char *family) {
  const size_t length = strlen(family);
  return strncmp(name, family, length) == 0 && (name[length] == '\0' || name[length] == ':');
}

sable_status sable_device_find(sable_device **device, const char *name) {
  SBL_REQUIRE(device);
  *device = NULL;
  SBL_REQUIRE(name);
  const char *colon = strchr(name, ':');
  const char *detail = colon ? colon + 1 : NULL;
  if (strcmp(name, "auto") == 0)
    return sable_device_at(device, sable_device_count() > 1 ? 1 : 0);
  if (in_family(name, "cpu"))
    return sbl_cpu_device(device, detail);
  if (in_family(name, "cuda"))
    return find_cuda(device, name, detail);
  if (in_family(name, "opencl"))
    return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "Sable has no OpenCL back end; use cuda or cpu");
  return unknown_name(name);
}

const char *sable_device_name(const sable_device *device) {
  return device ? device->name : "";
}

const char *sable_device_model(const sable_device *device) {
  return device ? device->model : "";
}

sable_device_kind sable_device_kind_of(const sable_device *device) {
  return device ? device->kind : 0;
}

sable_status sable_device_memory(sable_device *device, size_t *total, size_t *available) {
  SBL_REQUIRE(device);
  SBL_REQUIRE(total);
  SBL_REQUIRE(available);
  return device->runtime->memory(device, total, available);
}

sable_status sable_device_fits(sable_device *device, bool *fits, size_t size) {
  SBL_REQUIRE(fits);
  *fits = false;
  size_t total = 0;
  size_t available = 0;
  SBL_TRY(sable_device_memory(device, &total, &available));
  *fits = size <= available;
  return SABLE_OK;
}

sable_status sable_device_wait(sable_device *device) {
  SBL_REQUIRE(device);
  return device->runtime->device_wait(device);
}
