// Streams, events and pooled memory on the CUDA runtime.
#include "cuda/runtime.cuh"

#include <algorithm>
#include <mutex>

namespace sbl::cuda {

sable_status check(cudaError_t error) {
  if (error == cudaSuccess)
    return SABLE_OK;
  cudaGetLastError(); // or the caller's own CUDA code would find it
  if (error == cudaErrorMemoryAllocation)
    return SBL_FAIL(SABLE_ERROR_MEMORY, "the GPU is out of memory");
  if (error == cudaErrorNoKernelImageForDevice)
    return SBL_FAIL(SABLE_ERROR_DEVICE, "this build of Sable has no code for this GPU; build it "
                                        "on this machine, or set CMAKE_CUDA_ARCHITECTURES");
  return SBL_FAIL(SABLE_ERROR_DEVICE, "CUDA failed: %s", cudaGetErrorString(error));
}

// The limit belongs to the kernel, not to the launch, so threads must all set the same one.
sable_status allow_shared_memory(const Gpu &gpu, const void *kernel, size_t shared_bytes) {
  constexpr size_t allowed_unasked = 32 << 10;
  if (shared_bytes <= allowed_unasked)
    return SABLE_OK;
  // Asking the driver takes a good part of a launch's time, so each thread keeps recent answers.
  thread_local std::pair<const Gpu *, const void *> allowed[16];
  thread_local size_t allowed_count;
  if (std::find(std::begin(allowed), std::end(allowed), std::pair(&gpu, kernel)) !=
      std::end(allowed))
    return SABLE_OK;
  cudaFuncAttributes attributes;
  SBL_TRY(check(cudaFuncGetAttributes(&attributes, kernel)));
  const auto limit = static_cast<int>(gpu.shared_memory_limit - attributes.sharedSizeBytes);
  if (attributes.maxDynamicSharedSizeBytes != limit)
    SBL_TRY(
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, limit)));
  allowed[allowed_count++ % SBL_COUNT_OF(allowed)] = {&gpu, kernel};
  return SABLE_OK;
}

namespace {

std::mutex pool_mutex;

cudaEvent_t marker_of(const sable_event *event) {
  return static_cast<cudaEvent_t>(event->marker);
}

__global__ void empty_kernel() {}

// A pool of our own, which keeps what it has, leaves the caller's default pool as it is.
sable_status ensure_started(sable_device *device) {
  const std::lock_guard lock(pool_mutex);
  Gpu &gpu = *static_cast<Gpu *>(device->state);
  if (gpu.pool)
    return SABLE_OK;
  cudaFuncAttributes code;
  gpu.runs_hopper_code =
      check(cudaFuncGetAttributes(&code, empty_kernel)) == SABLE_OK && code.ptxVersion >= 90;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, gpu.ordinal};
  SBL_TRY(check(cudaMemPoolCreate(&gpu.pool, &properties)));
  uint64_t keep_all = UINT64_MAX;
  return check(cudaMemPoolSetAttribute(gpu.pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
}

sable_status memory(sable_device *device, size_t *total, size_t *available) {
  const Gpu &gpu = gpu_of(device);
  const CurrentGpu current(gpu);
  SBL_TRY(current.status());
  uint64_t reserved = 0;
  uint64_t used = 0;
  SBL_TRY(ensure_started(device));
  SBL_TRY(check(cudaMemGetInfo(available, total)));
  SBL_TRY(check(cudaMemPoolGetAttribute(gpu.pool, cudaMemPoolAttrUsedMemCurrent, &used)));
  SBL_TRY(check(cudaMemPoolGetAttribute(gpu.pool, cudaMemPoolAttrReservedMemCurrent, &reserved)));
  *available += reserved > used ? reserved - used : 0;
  return SABLE_OK;
}

sable_status device_wait(sable_device *device) {
  const CurrentGpu current(gpu_of(device));
  SBL_TRY(current.status());
  return check(cudaDeviceSynchronize());
}

sable_status stream_create(sable_stream *stream) {
  const CurrentGpu current(gpu_of(stream));
  SBL_TRY(current.status());
  cudaStream_t queue = nullptr;
  SBL_TRY(check(cudaStreamCreateWithFlags(&queue, cudaStreamNonBlocking)));
  const sable_status status = ensure_started(stream->device);
  if (status == SABLE_OK)
    stream->queue = queue;
  else
    cudaStreamDestroy(queue);
  return status;
}

void stream_free(sable_stream *stream) {
  const CurrentGpu current(gpu_of(stream));
  cudaStreamDestroy(queue_of(stream));
}

sable_status stream_wait(sable_stream *stream) {
  const CurrentGpu current(gpu_of(stream));
  return check(cudaStreamSynchronize(queue_of(stream)));
}

sable_status stream_wait_event(sable_stream *stream, const sable_event *event) {
  const CurrentGpu current(gpu_of(stream));
  return check(cudaStreamWaitEvent(queue_of(stream), marker_of(event)));
}

sable_status event_create(sable_event *event) {
  const CurrentGpu current(gpu_of(event->device));
  SBL_TRY(current.status());
  cudaEvent_t marker = nullptr;
  const unsigned flags = event->timed ? cudaEventDefault : cudaEventDisableTiming;
  SBL_TRY(check(cudaEventCreateWithFlags(&marker, flags)));
  event->marker = marker;
  return SABLE_OK;
}

void event_free(sable_event *event) {
  const CurrentGpu current(gpu_of(event->device));
  cudaEventDestroy(marker_of(event));
}

sable_status event_record(sable_stream *stream, sable_event *event) {
  const CurrentGpu current(gpu_of(stream));
  return check(cudaEventRecord(marker_of(event), queue_of(stream)));
}

sable_status event_wait(const sable_event *event) {
  const CurrentGpu current(gpu_of(event->device));
  return check(cudaEventSynchronize(marker_of(event)));
}

sable_status event_elapsed(double *seconds, const sable_event *start, const sable_event *stop) {
  const CurrentGpu current(gpu_of(start->device));
  float milliseconds = 0;
  SBL_TRY(check(cudaEventElapsedTime(&milliseconds, marker_of(start), marker_of(stop))));
  *seconds = milliseconds * 1e-3;
  return SABLE_OK;
}

sable_status out_of_memory(const sable_device *device, size_t size) {
  return SBL_FAIL(SABLE_ERROR_MEMORY, "%s is out of memory: could not allocate %zu bytes",
                  device->name, size);
}

sable_status buffer_alloc(sable_stream *stream, void **address, size_t size) {
  constexpr size_t impossible_size = size_t{1} << 48;
  if (size >= impossible_size)
    return out_of_memory(stream->device, size);
  const Gpu &gpu = gpu_of(stream);
  const CurrentGpu current(gpu);
  const auto take = [&] {
    return check(cudaMallocFromPoolAsync(address, size, gpu.pool, queue_of(stream)));
  };
  sable_status status = take();
  if (status == SABLE_ERROR_MEMORY) { // queued frees and the pool's scraps may be enough
    SBL_TRY(check(cudaDeviceSynchronize()));
    SBL_TRY(check(cudaMemPoolTrimTo(gpu.pool, 0)));
    status = take();
  }
  return status == SABLE_ERROR_MEMORY ? out_of_memory(stream->device, size) : status;
}

void buffer_free(sable_device *device, sable_stream *stream, void *address) {
  const CurrentGpu current(gpu_of(device));
  if (stream)
    cudaFreeAsync(address, queue_of(stream));
  else
    cudaFree(address);
}

sable_status copy(sable_stream *stream, void *to, const void *from, size_t size,
                  sbl_copy_direction direction) {
  const CurrentGpu current(gpu_of(stream));
  const cudaMemcpyKind kind = direction == SBL_COPY_TO_DEVICE ? cudaMemcpyHostToDevice
                              : direction == SBL_COPY_TO_HOST ? cudaMemcpyDeviceToHost
                                                              : cudaMemcpyDeviceToDevice;
  return check(cudaMemcpyAsync(to, from, size, kind, queue_of(stream)));
}

sable_status zero(sable_stream *stream, void *address, size_t size) {
  const CurrentGpu current(gpu_of(stream));
  return check(cudaMemsetAsync(address, 0, size, queue_of(stream)));
}

sable_status pinned_alloc(sable_device *device, void **address, size_t size) {
  const CurrentGpu current(gpu_of(device));
  SBL_TRY(current.status());
  const sable_status status = check(cudaHostAlloc(address, size, cudaHostAllocPortable));
  if (status == SABLE_ERROR_MEMORY)
    return SBL_FAIL(status, "out of host memory: could not pin %zu bytes", size);
  return status;
}

void pinned_free(sable_device *device, void *address) {
  const CurrentGpu current(gpu_of(device));
  cudaFreeHost(address);
}

bool is_pinned(sable_device *device, const void *memory, size_t size) {
  const CurrentGpu current(gpu_of(device));
  const auto pinned_at = [memory](size_t offset) {
    cudaPointerAttributes attributes = {};
    const char *address = static_cast<const char *>(memory) + offset;
    return check(cudaPointerGetAttributes(&attributes, address)) == SABLE_OK &&
           attributes.type == cudaMemoryTypeHost;
  };
  return pinned_at(0) && pinned_at(size - 1);
}

} // namespace

const sbl_runtime runtime = {
    .memory = memory,
    .device_wait = device_wait,
    .stream_create = stream_create,
    .stream_free = stream_free,
    .stream_wait = stream_wait,
    .stream_wait_event = stream_wait_event,
    .event_create = event_create,
    .event_free = event_free,
    .event_record = event_record,
    .event_wait = event_wait,
    .event_elapsed = event_elapsed,
    .alloc = buffer_alloc,
    .free = buffer_free,
    .copy = copy,
    .zero = zero,
    .pinned_alloc = pinned_alloc,
    .pinned_free = pinned_free,
    .is_pinned = is_pinned,
};

} // namespace sbl::cuda
