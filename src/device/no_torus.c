/* The TFHE kernels of a device that has none, so that no caller needs a check of its own. */
#include "base/status.h"
#include "device/torus_kernels.h"

static sable_status refuse(const sable_stream *stream) {
  return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                  "%s runs block ciphers only; use the device cuda or cpu for TFHE",
                  stream->device->name);
}

/* clang-format off */
#define JOBS(X) \
  X(expand) X(affine) X(combine) X(fft) X(keyswitch) X(bootstrap) X(multiply) X(rotate_sum) \
  X(modulus_switch) X(extract) X(cmux)
/* clang-format on */

#define REFUSE_JOB(name)                                                                           \
  static sable_status name(sable_stream *stream, const sbl_##name##_job *job) {                    \
    (void)job;                                                                                     \
    return refuse(stream);                                                                         \
  }
JOBS(REFUSE_JOB)

/* A key is a token, which its conversion refuses. */
#define REFUSE_KEY(name, shape_type)                                                               \
  static size_t name##_size(const sable_device *device, const shape_type *shape) {                 \
    (void)device, (void)shape;                                                                     \
    return 1;                                                                                      \
  }                                                                                                \
  static sable_status name##_convert(sable_stream *stream, const sable_##name *key,                \
                                     const void *raw, size_t first, size_t count) {                \
    (void)key, (void)raw, (void)first, (void)count;                                                \
    return refuse(stream);                                                                         \
  }
REFUSE_KEY(keyswitch_key, sbl_switch_shape)
REFUSE_KEY(bootstrap_key, sable_bootstrap_shape)

static size_t bootstrap_width(const sable_stream *stream, const sable_bootstrap_shape *shape) {
  (void)stream, (void)shape;
  return 1;
}

static sable_status ggsw_convert(sable_stream *stream, void *selectors, const void *raw,
                                 sable_ggsw_shape shape, size_t count) {
  (void)selectors, (void)raw, (void)shape, (void)count;
  return refuse(stream);
}

const sbl_torus_kernels sbl_no_torus_kernels = {
    .expand = expand,
    .affine = affine,
    .combine = combine,
    .fft = fft,
    .keyswitch = keyswitch,
    .bootstrap = bootstrap,
    .multiply = multiply,
    .rotate_sum = rotate_sum,
    .modulus_switch = modulus_switch,
    .extract = extract,
    .cmux = cmux,
    .keyswitch_key_size = keyswitch_key_size,
    .keyswitch_key_convert = keyswitch_key_convert,
    .bootstrap_key_size = bootstrap_key_size,
    .bootstrap_key_convert = bootstrap_key_convert,
    .bootstrap_width = bootstrap_width,
    .ggsw_convert = ggsw_convert,
};
