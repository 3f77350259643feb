#include "cpu/torus/kernels.h"

#include "cpu/torus/expand.h"
#include "cpu/torus/glwe.h"
#include "cpu/torus_variants.h"

const sbl_torus_kernels SBL_VARIANT(torus) = {
    .expand = sbl_cpu_expand,
    .affine = SBL_VARIANT(affine),
    .combine = SBL_VARIANT(combine),
    .fft = SBL_VARIANT(fft),
    .keyswitch_key_size = SBL_VARIANT(keyswitch_key_size),
    .keyswitch_key_convert = SBL_VARIANT(keyswitch_key_convert),
    .keyswitch = SBL_VARIANT(keyswitch),
    .bootstrap_key_size = SBL_VARIANT(bootstrap_key_size),
    .bootstrap_key_convert = SBL_VARIANT(bootstrap_key_convert),
    .bootstrap = SBL_VARIANT(bootstrap),
    .bootstrap_width = SBL_VARIANT(bootstrap_width),
    .multiply = SBL_VARIANT(multiply),
    .rotate_sum = sbl_cpu_rotate_sum,
    .modulus_switch = sbl_cpu_modulus_switch,
    .extract = sbl_cpu_extract,
    .ggsw_convert = SBL_VARIANT(ggsw_convert),
    .cmux = SBL_VARIANT(cmux),
};
