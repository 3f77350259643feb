#include "opencl/api.h"

#include <dlfcn.h>
#include <string.h>

#include "base/size.h"
#include "base/status.h"

sbl_opencl_api sbl_cl;

#define CALL_ENTRY(name) {"cl" #name, &sbl_cl.name},

bool sbl_opencl_load(void) {
  static const struct {
    const char *name;
    void *pointer;
  } calls[] = {SBL_OPENCL_CALLS(CALL_ENTRY)};
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  for (size_t i = 0; i < SBL_COUNT_OF(calls); i++) {
    void *function = library ? dlsym(library, calls[i].name) : NULL;
    if (!function)
      return false;
    memcpy(calls[i].pointer, &function, sizeof function);
  }
  return true;
}

sable_status sbl_opencl_check(cl_int error, const char *what) {
  if (error == CL_SUCCESS)
    return SABLE_OK;
  if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY)
    return SBL_FAIL(SABLE_ERROR_MEMORY, "OpenCL ran out of memory trying to %s", what);
  return SBL_FAIL(SABLE_ERROR_DEVICE, "OpenCL failed to %s (error %d)", what, error);
}
