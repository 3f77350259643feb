#include "cuda/cipher/kernels.cuh"

namespace sbl::cuda::cipher {
namespace {

#define SBL_PROGRAM_LAUNCHER(name, thread_items, item_threads) run_##name,

sable_status run(sable_stream *stream, const sbl_cipher_job *job) {
  static const decltype(&run_aes_tables) launchers[] = {SBL_CIPHER_PROGRAMS(SBL_PROGRAM_LAUNCHER)};
  return launchers[job->program](stream, *job);
}

} // namespace

const sbl_cipher_kernels kernels = {.run = run, .ghash = run_ghash};

} // namespace sbl::cuda::cipher
