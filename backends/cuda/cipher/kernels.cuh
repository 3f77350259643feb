// The CUDA table of block cipher kernels.
#ifndef SBL_CUDA_CIPHER_KERNELS_CUH
#define SBL_CUDA_CIPHER_KERNELS_CUH

#include "device/cipher_kernels.h"

namespace sbl::cuda::cipher {

extern const sbl_cipher_kernels kernels;

sable_status run_ghash(sable_stream *stream, const sbl_ghash_job *job);

#define SBL_DECLARE_PROGRAM(name, thread_items, item_threads)                                      \
  sable_status run_##name(sable_stream *stream, const sbl_cipher_job &job);
SBL_CIPHER_PROGRAMS(SBL_DECLARE_PROGRAM)

} // namespace sbl::cuda::cipher

#endif
