/* The calls of OpenCL 1.2 that Sable uses. They are found at run time, so that the library also
 * starts on a machine without OpenCL. */
#ifndef SBL_OPENCL_API_H
#define SBL_OPENCL_API_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>

#include "sable/status.h"

/* clang-format off */
#define SBL_OPENCL_CALLS(X) \
  X(BuildProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) X(CreateKernel) \
  X(CreateProgramWithSource) X(EnqueueBarrierWithWaitList) X(EnqueueCopyBuffer) \
  X(EnqueueFillBuffer) X(EnqueueMapBuffer) X(EnqueueMarkerWithWaitList) X(EnqueueNDRangeKernel) \
  X(EnqueueReadBuffer) X(EnqueueUnmapMemObject) X(EnqueueWriteBuffer) X(Finish) X(Flush) \
  X(GetDeviceIDs) X(GetDeviceInfo) X(GetEventInfo) X(GetEventProfilingInfo) X(GetPlatformIDs) \
  X(GetProgramBuildInfo) X(ReleaseCommandQueue) X(ReleaseEvent) X(ReleaseKernel) \
  X(ReleaseMemObject) X(ReleaseProgram) X(SetKernelArg) X(WaitForEvents)
/* clang-format on */

#define SBL_OPENCL_POINTER(name) __typeof__(cl##name) *(name);
typedef struct sbl_opencl_api {
  SBL_OPENCL_CALLS(SBL_OPENCL_POINTER)
} sbl_opencl_api;

extern sbl_opencl_api sbl_cl;

/* Fills sbl_cl, or returns false if there is no library with all of the calls. Call it once. */
bool sbl_opencl_load(void);

/* The status for one of OpenCL's, from the attempt to do `what`. */
sable_status sbl_opencl_check(cl_int error, const char *what);

#endif
