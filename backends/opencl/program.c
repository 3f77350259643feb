#include "opencl/program.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/status.h"
#include "opencl/memory.h"
#include "opencl/sources.h"

/* A device keeps these for good. A kernel holds its arguments, so launches take turns. */
typedef struct sbl_opencl_kernel {
  const sbl_opencl_program *program;
  pthread_mutex_t lock;
  cl_kernel handle; /* NULL until it is built */
  struct sbl_opencl_kernel *next;
} kernel;

static kernel *kernel_of(sbl_opencl_device *device, const sbl_opencl_program *program) {
  (void)pthread_mutex_lock(&device->kernel_lock);
  kernel *found = device->kernels;
  while (found && found->program != program)
    found = found->next;
  if (!found) {
    found = sbl_alloc(1, sizeof *found);
    if (found) {
      *found = (kernel){program, PTHREAD_MUTEX_INITIALIZER, NULL, device->kernels};
      device->kernels = found;
    }
  }
  (void)pthread_mutex_unlock(&device->kernel_lock);
  return found;
}

static sable_status find_text(const char **text, const char *name) {
  const sbl_opencl_source *source = sbl_opencl_sources;
  while (source->name && strcmp(source->name, name) != 0)
    source++;
  *text = source->text;
  return *text ? SABLE_OK : SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "this build lacks %s", name);
}

static sable_status build_failure(const sable_device *device, cl_program built, cl_int error) {
  if (error == CL_OUT_OF_HOST_MEMORY)
    return sbl_opencl_check(error, "build a kernel");
  cl_device_id id = ((const sbl_opencl_device *)device->state)->id;
  size_t size = 0;
  (void)sbl_cl.GetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = sbl_alloc(size + 1, 1);
  if (!log)
    return SABLE_ERROR_MEMORY;
  (void)sbl_cl.GetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  sbl_set_error("OpenCL could not build a kernel for %s (error %d): %s", device->name, error, log);
  sbl_free(log);
  return SABLE_ERROR_DEVICE;
}

static sable_status build(const sable_device *device, kernel *k) {
  const sbl_opencl_device *own = device->state;
  const char *texts[SBL_OPENCL_MOST_FILES];
  cl_uint count = 0;
  for (; count < SBL_OPENCL_MOST_FILES && k->program->files[count]; count++)
    SBL_TRY(find_text(&texts[count], k->program->files[count]));
  cl_int error = CL_SUCCESS;
  cl_program built = sbl_cl.CreateProgramWithSource(own->context, count, texts, NULL, &error);
  SBL_TRY(sbl_opencl_check(error, "read a kernel"));
  char options[256]; /* with -w, since some compilers print their warnings */
  (void)snprintf(options, sizeof options,
                 "-cl-std=CL1.2 -w -DGROUP_SIZE=%zu -DLOCAL_MEMORY_KIB=%zu %s", own->group_size,
                 (size_t)own->local_memory_size >> 10, k->program->options);
  error = sbl_cl.BuildProgram(built, 1, &own->id, options, NULL, NULL);
  if (!error)
    k->handle = sbl_cl.CreateKernel(built, k->program->kernel_name, &error);
  const sable_status status = error ? build_failure(device, built, error) : SABLE_OK;
  (void)sbl_cl.ReleaseProgram(built);
  return status;
}

static sable_status set_argument(const kernel *k, size_t index, const void *value, size_t size) {
  return sbl_opencl_check(sbl_cl.SetKernelArg(k->handle, (cl_uint)index, size, value),
                          "take a kernel's argument");
}

static sable_status run_locked(sable_stream *stream, kernel *k, const sbl_opencl_launch *launch) {
  static const char zeros[SBL_OPENCL_MOST_ARGUMENT_BYTES];
  const sbl_opencl_device *device = stream->device->state;
  if (!k->handle)
    SBL_TRY(build(stream->device, k));
  for (size_t i = 0; i < launch->address_count; i++) {
    sbl_opencl_place place;
    SBL_TRY(sbl_opencl_locate(stream->device, &place, launch->addresses[i], 0));
    SBL_TRY(set_argument(k, 2 * i, &place.buffer, sizeof(cl_mem)));
    SBL_TRY(set_argument(k, 2 * i + 1, &place.offset, sizeof place.offset));
  }
  const size_t last = 2 * launch->address_count;
  const size_t thread_count = launch->group_count * device->group_size;
  SBL_TRY(set_argument(k, last, launch->arguments, launch->arguments_size));
  const cl_int error =
      sbl_cl.EnqueueNDRangeKernel(sbl_opencl_queue_of(stream), k->handle, 1, NULL, &thread_count,
                                  &device->group_size, 0, NULL, NULL);
  SBL_TRY(set_argument(k, last, zeros, launch->arguments_size)); /* the kernel outlives the key */
  return sbl_opencl_submit(stream, error, "launch a kernel");
}

sable_status sbl_opencl_run(sable_stream *stream, const sbl_opencl_launch *launch) {
  kernel *k = kernel_of(stream->device->state, launch->program);
  if (!k)
    return SABLE_ERROR_MEMORY;
  (void)pthread_mutex_lock(&k->lock);
  const sable_status status = run_locked(stream, k, launch);
  (void)pthread_mutex_unlock(&k->lock);
  return status;
}
