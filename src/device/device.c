/* Finding and describing devices. */
#include "device/device.h"

#include <string.h>

#include "base/size.h"
#include "base/status.h"

typedef sable_status device_list(sable_device **devices, size_t *count);

/* The device at an index past the CPU's, or NULL. Starts only the back ends that it must. */
static sable_device *walk_devices(size_t *passed, size_t index) {
  static device_list *const lists[] = {sbl_cuda_devices, sbl_opencl_devices};
  *passed = 1;
  for (size_t i = 0; i < SBL_COUNT_OF(lists); i++) {
    sable_device *devices = NULL;
    size_t count = 0;
    (void)lists[i](&devices, &count);
    if (index - *passed < count)
      return &devices[index - *passed];
    *passed += count;
  }
  return NULL;
}

size_t sable_device_count(void) {
  size_t count = 0;
  (void)walk_devices(&count, SIZE_MAX);
  return count;
}

sable_status sable_device_at(sable_device **device, size_t index) {
  SBL_REQUIRE(device);
  if (index == 0)
    return sbl_cpu_device(device, NULL);
  size_t count = 0;
  *device = walk_devices(&count, index);
  if (!*device)
    return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "there is no device %zu; there are %zu", index, count);
  return SABLE_OK;
}

static sable_status unknown_name(const char *name) {
  return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                  "'%s' is no device; use auto, cpu, cuda, cuda:N, opencl or opencl:N", name);
}

static sable_status find_listed(sable_device **device, device_list *list, const char *name,
                                const char *ordinal) {
  if (ordinal && (!*ordinal || ordinal[strspn(ordinal, "0123456789")]))
    return unknown_name(name);
  sable_device *devices = NULL;
  size_t count = 0;
  SBL_TRY(list(&devices, &count));
  for (size_t i = 0; i < count; i++)
    if (!ordinal || strcmp(devices[i].name, name) == 0) {
      *device = &devices[i];
      return SABLE_OK;
    }
  return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "there is no usable device %s; `sable devices` lists them",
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
    return find_listed(device, sbl_cuda_devices, name, NULL) == SABLE_OK
               ? SABLE_OK
               : sbl_cpu_device(device, NULL);
  if (in_family(name, "cpu"))
    return sbl_cpu_device(device, detail);
  if (in_family(name, "cuda"))
    return find_listed(device, sbl_cuda_devices, name, detail);
  if (in_family(name, "opencl"))
    return find_listed(device, sbl_opencl_devices, name, detail);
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

bool sable_device_is_gpu(const sable_device *device) {
  return device && device->is_gpu;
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
