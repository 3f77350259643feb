// The entries of the encoders' kernel table.
#ifndef SBL_CUDA_ENCODERS_KERNELS_CUH
#define SBL_CUDA_ENCODERS_KERNELS_CUH

#include "device/encoder_kernels.h"

namespace sbl::cuda::encoders {

extern const sbl_encoder_kernels kernels;

sable_status encode_integers(sable_stream *stream, const sbl_integers_job *job);
sable_status decode_integers(sable_stream *stream, const sbl_integers_job *job);
sable_status encode_reals(sable_stream *stream, const sbl_reals_job *job);
sable_status decode_reals(sable_stream *stream, const sbl_reals_job *job);

// What encode_integers does in the usual case.
bool suits_clusters(const sable_stream *stream, const sbl_integers_job &job);
sable_status encode_in_clusters(sable_stream *stream, const sbl_integers_job &job);

} // namespace sbl::cuda::encoders

#endif
