/* The linker sends the calls of Sable, libcsv, zlib and zstd to the __wrap_ functions. libcrypto
 * and the back ends have tables of functions instead. */
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "base/status.h"
#include "device/backend.h"
#include "injector.h"
#ifdef HAS_OPENCL
#include "opencl/api.h"
#endif

#define REAL(name) __real_##name
#define WRAP(result, name, ...)                                                                    \
  result __real_##name(__VA_ARGS__);                                                               \
  result __wrap_##name(__VA_ARGS__);                                                               \
  result __wrap_##name(__VA_ARGS__)

/* ---- What is live. The tree's nodes come from inside libc, which is not wrapped. ---- */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live;
static size_t live_count;

static int by_address(const void *left, const void *right) {
  return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

/* Inverted, so that LeakSanitizer does not take the tree for an owner. */
static const void *disguised(const void *address) {
  return (const void *)~(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static void *remember(void *address) {
  (void)pthread_mutex_lock(&lock);
  if (address && injector_pool_depth == 0 && tsearch(disguised(address), &live, by_address))
    live_count++;
  (void)pthread_mutex_unlock(&lock);
  return address;
}

static void forget(const void *address) {
  (void)pthread_mutex_lock(&lock);
  if (tdelete(disguised(address), &live, by_address))
    live_count--;
  (void)pthread_mutex_unlock(&lock);
}

size_t allocators_live_count(void) {
  return live_count;
}

/* ---- The host ---- */

WRAP(void *, malloc, size_t size) {
  return injector_refuses() ? NULL : remember(REAL(malloc)(size));
}

WRAP(void *, calloc, size_t count, size_t size) {
  return injector_refuses() ? NULL : remember(REAL(calloc)(count, size));
}

WRAP(void *, realloc, void *memory, size_t size) {
  if (injector_refuses())
    return NULL;
  forget(memory);
  return remember(REAL(realloc)(memory, size));
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t size) {
  const int error = injector_refuses() ? ENOMEM : REAL(posix_memalign)(memory, alignment, size);
  if (!error)
    remember(*memory);
  return error;
}

/* An array may fail to grow wherever it is asked to, though tiny ones seldom need to. */
WRAP(void *, sbl_grow, void *items, size_t *capacity, size_t count, size_t item_size) {
  if (!items || count > *capacity || !injector_refuses_at(__builtin_return_address(0)))
    return REAL(sbl_grow)(items, capacity, count, item_size);
  sbl_set_error("out of host memory");
  return NULL;
}

WRAP(void, free, void *memory) {
  forget(memory);
  REAL(free)(memory);
}

static void *libcrypto_realloc(void *memory, size_t size, const char *file, int line) {
  (void)line;
  /* Its queue of errors keeps what it has, and it gets by without a copy of an algorithm's name. */
  const bool is_spared = strstr(file, "crypto/err/") || strstr(file, "core_namemap.c");
  return is_spared ? REAL(realloc)(memory, size) : realloc(memory, size);
}

static void *libcrypto_malloc(size_t size, const char *file, int line) {
  return size ? libcrypto_realloc(NULL, size, file, line) : NULL;
}

static void libcrypto_free(void *memory, const char *file, int line) {
  (void)file, (void)line;
  free(memory);
}

void allocators_wrap_libcrypto(void) {
  if (!CRYPTO_set_mem_functions(libcrypto_malloc, libcrypto_realloc, libcrypto_free))
    abort();
}

/* ---- A device's table, where a request fails even if the pool could serve it ---- */

static const sbl_runtime *real_runtime;

static sable_status leave_pool(sable_status status, void *const *address) {
  injector_pool_depth--;
  if (status == SABLE_OK)
    remember(*address);
  return status;
}

static sable_status device_alloc(sable_stream *stream, void **address, size_t size) {
  if (injector_refuses())
    return SBL_FAIL(SABLE_ERROR_MEMORY, "the device is out of memory");
  injector_pool_depth++;
  return leave_pool(real_runtime->alloc(stream, address, size), address);
}

static void device_free(sable_device *device, sable_stream *stream, void *address) {
  forget(address);
  real_runtime->free(device, stream, address);
}

static sable_status pinned_alloc(sable_device *device, void **address, size_t size) {
  if (injector_refuses())
    return SBL_FAIL(SABLE_ERROR_MEMORY, "there is no memory to pin");
  injector_pool_depth++;
  return leave_pool(real_runtime->pinned_alloc(device, address, size), address);
}

static void pinned_free(sable_device *device, void *address) {
  forget(address);
  real_runtime->pinned_free(device, address);
}

/* ---- OpenCL ---- */

#ifdef HAS_OPENCL
static sbl_opencl_api real_cl;

static void *no_object(cl_int *error) {
  if (error)
    *error = CL_OUT_OF_HOST_MEMORY;
  return NULL;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error) {
  return injector_refuses() ? no_object(error)
                            : real_cl.CreateBuffer(context, flags, size, host, error);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *error) {
  return injector_refuses() ? no_object(error)
                            : real_cl.CreateCommandQueue(context, device, properties, error);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error) {
  return injector_refuses() ? no_object(error) : real_cl.CreateKernel(program, name, error);
}

/* Drivers allocate a buffer when a kernel first uses it. */
static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return injector_refuses() ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                            : real_cl.EnqueueNDRangeKernel(queue, kernel, dimensions, offset,
                                                           global, local, wait_count, waits, event);
}
#endif

void allocators_wrap_device(sable_device *device) {
  static sbl_runtime wrapped;
  real_runtime = device->runtime;
  wrapped = *real_runtime;
  wrapped.alloc = device_alloc;
  wrapped.free = device_free;
  wrapped.pinned_alloc = pinned_alloc;
  wrapped.pinned_free = pinned_free;
  device->runtime = &wrapped;
#ifdef HAS_OPENCL
  real_cl = sbl_cl;
  sbl_cl.CreateBuffer = create_buffer;
  sbl_cl.CreateCommandQueue = create_queue;
  sbl_cl.CreateKernel = create_kernel;
  sbl_cl.EnqueueNDRangeKernel = launch;
#endif
}

/* ---- CUDA. Its handles are pointers, and its errors are numbers. ---- */

#ifdef HAS_CUDA
enum { CUDA_NO_MEMORY = 2 };

static int created(int error, void *const *handle) {
  if (!error)
    remember(*handle);
  return error;
}

/* Sable trims its pool and asks once more, and must be refused again. */
WRAP(int, cudaMallocFromPoolAsync, void **address, size_t size, void *pool, void *queue) {
  static _Thread_local int refusals_left;
  if (injector_refuses())
    refusals_left = 2;
  if (refusals_left == 0)
    return REAL(cudaMallocFromPoolAsync)(address, size, pool, queue);
  refusals_left--;
  return CUDA_NO_MEMORY;
}

WRAP(int, cudaHostAlloc, void **address, size_t size, unsigned flags) {
  return injector_refuses() ? CUDA_NO_MEMORY : REAL(cudaHostAlloc)(address, size, flags);
}

WRAP(int, cudaMemPoolCreate, void **pool, const void *properties) {
  return injector_refuses() ? CUDA_NO_MEMORY : REAL(cudaMemPoolCreate)(pool, properties);
}

WRAP(int, cudaStreamCreateWithFlags, void **queue, unsigned flags) {
  return injector_refuses() ? CUDA_NO_MEMORY
                            : created(REAL(cudaStreamCreateWithFlags)(queue, flags), queue);
}

WRAP(int, cudaStreamDestroy, void *queue) {
  forget(queue);
  return REAL(cudaStreamDestroy)(queue);
}

WRAP(int, cudaEventCreateWithFlags, void **event, unsigned flags) {
  return injector_refuses() ? CUDA_NO_MEMORY
                            : created(REAL(cudaEventCreateWithFlags)(event, flags), event);
}

WRAP(int, cudaEventDestroy, void *event) {
  forget(event);
  return REAL(cudaEventDestroy)(event);
}
#endif
