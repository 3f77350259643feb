// The entries of the CUDA table of TFHE kernels. device/torus_kernels.h says what they do.
#ifndef SBL_CUDA_TORUS_KERNELS_CUH
#define SBL_CUDA_TORUS_KERNELS_CUH

#include "cuda/runtime.cuh"
#include "device/torus_kernels.h"

namespace sbl::cuda {

extern const sbl_torus_kernels torus_kernels;

sable_status expand(sable_stream *stream, const sbl_expand_job *job);
sable_status affine(sable_stream *stream, const sbl_affine_job *job);
sable_status combine(sable_stream *stream, const sbl_combine_job *job);
sable_status fft(sable_stream *stream, const sbl_fft_job *job);

size_t keyswitch_key_size(const sable_device *device, const sbl_switch_shape *shape);
sable_status keyswitch_key_convert(sable_stream *stream, const sable_keyswitch_key *key,
                                   const void *raw, size_t first_word, size_t word_count);
sable_status keyswitch(sable_stream *stream, const sbl_keyswitch_job *job);

size_t bootstrap_key_size(const sable_device *device, const sable_bootstrap_shape *shape);
sable_status bootstrap_key_convert(sable_stream *stream, const sable_bootstrap_key *key,
                                   const void *raw, size_t first_step, size_t step_count);
sable_status bootstrap(sable_stream *stream, const sbl_bootstrap_job *job);
size_t bootstrap_width(const sable_stream *stream, const sable_bootstrap_shape *shape);

sable_status multiply_polynomials(sable_stream *stream, const sbl_multiply_job *job);
sable_status rotate_sum(sable_stream *stream, const sbl_rotate_sum_job *job);
sable_status modulus_switch(sable_stream *stream, const sbl_modulus_switch_job *job);
sable_status extract(sable_stream *stream, const sbl_extract_job *job);
// The same from words of `input_bits`, which may be wider than the job's.
sable_status extract_from(sable_stream *stream, const sbl_extract_job &job, uint32_t input_bits);

sable_status ggsw_convert(sable_stream *stream, void *selectors, const void *raw,
                          sable_ggsw_shape shape, size_t count);
sable_status cmux(sable_stream *stream, const sbl_cmux_job *job);

} // namespace sbl::cuda

#endif
