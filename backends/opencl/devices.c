/* Lists the devices of all platforms, once, when one is first asked for. */
#include <stdio.h>

#include "base/size.h"
#include "base/status.h"
#include "device/torus_kernels.h"
#include "opencl/cipher/kernels.h"
#include "opencl/runtime.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, GROUP_SIZE = 256, LEAST_LOCAL_MEMORY = 32 << 10 };

static const size_t largest_default_budget = (size_t)8 << 30;

static sable_device listed[MOST_DEVICES];
static sbl_opencl_device states[MOST_DEVICES];
static size_t listed_count;
static const char *why_none = "no driver offers one with a compiler and 32 KiB of local memory";

#define QUERY(id, name, value) (sbl_cl.GetDeviceInfo(id, name, sizeof(value), &(value), NULL) == 0)

static bool is_usable(sbl_opencl_device *own) {
  cl_bool has_compiler = CL_FALSE;
  cl_bool little_endian = CL_FALSE;
  return QUERY(own->id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler) && has_compiler &&
         QUERY(own->id, CL_DEVICE_ENDIAN_LITTLE, little_endian) && little_endian &&
         QUERY(own->id, CL_DEVICE_MAX_COMPUTE_UNITS, own->unit_count) &&
         QUERY(own->id, CL_DEVICE_GLOBAL_MEM_SIZE, own->memory_size) &&
         QUERY(own->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, own->largest_buffer) &&
         QUERY(own->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, own->group_size) &&
         QUERY(own->id, CL_DEVICE_LOCAL_MEM_SIZE, own->local_memory_size) &&
         own->local_memory_size >= LEAST_LOCAL_MEMORY;
}

static void add_if_usable(cl_device_id id, bool is_gpu) {
  sbl_opencl_device *own = &states[listed_count];
  *own = (sbl_opencl_device){.id = id,
                             .queue_lock = PTHREAD_MUTEX_INITIALIZER,
                             .memory_lock = PTHREAD_MUTEX_INITIALIZER,
                             .kernel_lock = PTHREAD_MUTEX_INITIALIZER};
  char model[1024] = "";
  if (!is_usable(own) || !QUERY(id, CL_DEVICE_NAME, model))
    return;
  own->group_size = sbl_size_min(own->group_size, GROUP_SIZE);
  sable_device *device = &listed[listed_count];
  *device =
      (sable_device){.kind = SABLE_DEVICE_OPENCL,
                     .is_gpu = is_gpu,
                     .default_budget = sbl_size_min(own->memory_size / 4, largest_default_budget),
                     .runtime = &sbl_opencl_runtime,
                     .torus = &sbl_no_torus_kernels,
                     .cipher = &sbl_opencl_cipher_kernels,
                     .state = own};
  (void)snprintf(device->name, sizeof device->name, "opencl:%zu", listed_count++);
  (void)snprintf(device->model, sizeof device->model, "%.127s", model);
}

static void add_platform(cl_platform_id platform, bool gpus) {
  const cl_device_type types =
      gpus ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR;
  cl_device_id ids[MOST_DEVICES];
  cl_uint count = 0;
  if (sbl_cl.GetDeviceIDs(platform, types, MOST_DEVICES, ids, &count) != CL_SUCCESS)
    return;
  for (size_t i = 0; i < count && i < MOST_DEVICES && listed_count < MOST_DEVICES; i++)
    add_if_usable(ids[i], gpus);
}

static void list_devices(void) {
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint count = 0;
  if (!sbl_opencl_load()) {
    why_none = "libOpenCL.so.1 is missing, or older than OpenCL 1.2";
    return;
  }
  if (sbl_cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0) {
    why_none = "no OpenCL driver is installed";
    return;
  }
  for (int gpus = 1; gpus >= 0; gpus--)
    for (size_t i = 0; i < count && i < MOST_PLATFORMS; i++)
      add_platform(platforms[i], gpus);
}

sable_status sbl_opencl_devices(sable_device **devices, size_t *count) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)pthread_once(&once, list_devices);
  *devices = listed;
  *count = listed_count;
  if (listed_count == 0)
    return SBL_FAIL(SABLE_ERROR_NO_DEVICE, "no OpenCL device can be used (%s); use the device cpu",
                    why_none);
  return SABLE_OK;
}
