// Makes kernels of backends/portable/cipher/ghash.cl, and launches them.
#include "cuda/cipher/dialect.cuh"
#include "cuda/cipher/kernels.cuh"

namespace sbl::cuda::cipher {
namespace {

template <bool LARGE_TABLES> struct Program {
#include "portable/cipher/common.cl"

#include "portable/cipher/ghash.cl"
};
using Ghash = Program<false>;

template <bool WithTable>
__global__
__launch_bounds__(SBL_GHASH_THREADS) void hash(const __grid_constant__ sbl_ghash_job job) {
  Ghash::hash_blocks(static_cast<uint8_t *>(job.sums), static_cast<const uint8_t *>(job.in),
                     &dynamic_shared<Ghash::Element>(), WithTable, &job.arguments);
}

} // namespace

sable_status run_ghash(sable_stream *stream, const sbl_ghash_job *job) {
  const CurrentGpu current(gpu_of(stream));
  const size_t elements =
      job->with_table ? size_t{Ghash::TABLE_ELEMENTS} : size_t{SBL_GHASH_THREADS};
  return launch(stream, job->with_table ? hash<true> : hash<false>,
                {job->group_count, SBL_GHASH_THREADS, elements * sizeof(Ghash::Element)}, *job);
}

} // namespace sbl::cuda::cipher
