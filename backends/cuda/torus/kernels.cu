#include "cuda/torus/kernels.cuh"

namespace sbl::cuda {

const sbl_torus_kernels torus_kernels = {
    .expand = expand,
    .affine = affine,
    .combine = combine,
    .fft = fft,
    .keyswitch_key_size = keyswitch_key_size,
    .keyswitch_key_convert = keyswitch_key_convert,
    .keyswitch = keyswitch,
    .bootstrap_key_size = bootstrap_key_size,
    .bootstrap_key_convert = bootstrap_key_convert,
    .bootstrap = bootstrap,
    .bootstrap_width = bootstrap_width,
    .multiply = multiply_polynomials,
    .rotate_sum = rotate_sum,
    .modulus_switch = modulus_switch,
    .extract = extract,
    .ggsw_convert = ggsw_convert,
    .cmux = cmux,
};

} // namespace sbl::cuda
