/* The entries of this instruction set's table of kernels. */
#ifndef SBL_CPU_TORUS_KERNELS_H
#define SBL_CPU_TORUS_KERNELS_H

#include "cpu/torus/vector.h"
#include "device/torus_kernels.h"

sable_status SBL_VARIANT(affine)(sable_stream *stream, const sbl_affine_job *job);
sable_status SBL_VARIANT(combine)(sable_stream *stream, const sbl_combine_job *job);
sable_status SBL_VARIANT(fft)(sable_stream *stream, const sbl_fft_job *job);

size_t SBL_VARIANT(keyswitch_key_size)(const sable_device *device, const sbl_switch_shape *shape);
sable_status SBL_VARIANT(keyswitch_key_convert)(sable_stream *stream,
                                                const sable_keyswitch_key *key, const void *raw,
                                                size_t first_bit, size_t bit_count);
sable_status SBL_VARIANT(keyswitch)(sable_stream *stream, const sbl_keyswitch_job *job);

size_t SBL_VARIANT(bootstrap_key_size)(const sable_device *device,
                                       const sable_bootstrap_shape *shape);
sable_status SBL_VARIANT(bootstrap_key_convert)(sable_stream *stream,
                                                const sable_bootstrap_key *key, const void *raw,
                                                size_t first_step, size_t step_count);
sable_status SBL_VARIANT(bootstrap)(sable_stream *stream, const sbl_bootstrap_job *job);
size_t SBL_VARIANT(bootstrap_width)(const sable_stream *stream, const sable_bootstrap_shape *shape);

sable_status SBL_VARIANT(multiply)(sable_stream *stream, const sbl_multiply_job *job);
sable_status SBL_VARIANT(ggsw_convert)(sable_stream *stream, void *selectors, const void *raw,
                                       sable_ggsw_shape shape, size_t count);
sable_status SBL_VARIANT(cmux)(sable_stream *stream, const sbl_cmux_job *job);

#endif
