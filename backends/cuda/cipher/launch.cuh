// Makes kernels of a program of backends/portable/cipher, and launches them.
//
// With large tables each mode has a kernel of its own. With small ones, for GPUs that have less
// than 128 KiB of shared memory a block, one kernel chooses the mode as it runs.
#ifndef SBL_CUDA_CIPHER_LAUNCH_CUH
#define SBL_CUDA_CIPHER_LAUNCH_CUH

#include <array>
#include <utility>

#include "cuda/cipher/dialect.cuh"
#include "cuda/cipher/kernels.cuh"

namespace sbl::cuda::cipher {

constexpr uint32_t any_mode = SBL_KERNEL_MODE_COUNT;

// Large tables leave room for one group on a multiprocessor, so it must be large too.
template <class Program>
constexpr unsigned group_threads = Program::LOCAL_WORDS * sizeof(uint32_t) > (32 << 10) ? 1024
                                                                                        : 256;

template <class Program, uint32_t Mode>
__global__ __launch_bounds__(group_threads<Program>) void run_program(
    const __grid_constant__ sbl_cipher_job job) {
  Program::run_task({static_cast<uint8_t *>(job.out), static_cast<const uint8_t *>(job.in),
                     static_cast<uint8_t *>(job.extra), job.offsets, &job.arguments,
                     Mode == any_mode ? job.arguments.mode : Mode},
                    &dynamic_shared<uint32_t>(), job.tables);
}

using Kernel = void (*)(sbl_cipher_job);

template <class Program, bool Decrypt, uint32_t Mode> constexpr Kernel kernel_of_mode() {
  if constexpr (SBL_KERNEL_HAS_MODE(Mode, Decrypt, Program::HAS_CTR != 0, Program::HAS_XTS != 0))
    return run_program<Program, Mode>;
  else
    return nullptr;
}

template <class Program>
sable_status launch_kernel(sable_stream *stream, Kernel kernel, const sbl_cipher_job &job) {
  const Gpu &gpu = gpu_of(stream);
  const CurrentGpu current(gpu);
  constexpr unsigned threads = group_threads<Program>;
  constexpr size_t shared_bytes = Program::LOCAL_WORDS * sizeof(uint32_t);
  int resident = 1;
  if (threads < 1024)
    SBL_TRY(check(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, shared_bytes)));
  const size_t tiles = sbl_divide_up(size_t{job.arguments.count} * Program::ITEM_THREADS,
                                     threads * Program::THREAD_ITEMS);
  const size_t groups =
      sbl_size_min(tiles, static_cast<size_t>(resident) * gpu.multiprocessor_count);
  return launch(stream, kernel, {static_cast<unsigned>(groups), threads, shared_bytes}, job);
}

template <template <bool, bool> class Program, bool Decrypt>
sable_status launch_direction(sable_stream *stream, const sbl_cipher_job &job) {
  using Large = Program<Decrypt, true>;
  using Small = Program<Decrypt, false>;
  if constexpr (size_t{Large::LOCAL_WORDS} > size_t{Small::LOCAL_WORDS})
    if (gpu_of(stream).shared_memory_limit < Large::LOCAL_WORDS * sizeof(uint32_t))
      return launch_kernel<Small>(stream, run_program<Small, any_mode>, job);
  const auto kernels = []<uint32_t... Mode>(std::integer_sequence<uint32_t, Mode...>) {
    return std::array{kernel_of_mode<Large, Decrypt, Mode>()...};
  }
  (std::make_integer_sequence<uint32_t, SBL_KERNEL_MODE_COUNT>{});
  return launch_kernel<Large>(stream, kernels[job.arguments.mode], job);
}

// `Program<DECRYPT, LARGE_TABLES>` is a class whose body is the program's files.
template <template <bool, bool> class Program>
sable_status launch_program(sable_stream *stream, const sbl_cipher_job &job) {
  return job.decrypt ? launch_direction<Program, true>(stream, job)
                     : launch_direction<Program, false>(stream, job);
}

} // namespace sbl::cuda::cipher

#endif
