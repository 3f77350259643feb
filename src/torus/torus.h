/* What the layers above need of the raw TFHE steps beyond sable/torus.h. */
#ifndef SBL_TORUS_TORUS_H
#define SBL_TORUS_TORUS_H

#include "device/torus_kernels.h"
#include "sable/torus.h"

/* ---- Shapes. The checks ignore `struct_size`; `what` begins the message. ---- */

enum { SBL_MAX_DIMENSION = 1 << 20, SBL_MAX_GROUP_SIZE = 4 };

sable_status sbl_word_bits_check(uint32_t word_bits, const char *what);
sable_status sbl_polynomial_size_check(uint32_t polynomial_size);
sable_status sbl_lwe_shape_check(sable_lwe_shape shape, const char *what);
sable_status sbl_glwe_shape_check(sable_glwe_shape shape, const char *what);
sable_status sbl_ggsw_shape_check(sable_ggsw_shape shape, const char *what);
sable_status sbl_samples_check(sable_samples samples, uint32_t polynomial_size);
sable_status sbl_keyswitch_shape_check(const sable_keyswitch_shape *shape);
sable_status sbl_packing_shape_check(const sable_packing_shape *shape);
sable_status sbl_selection_shape_check(const sable_selection_shape *shape);
sable_status sbl_bootstrap_shape_check(const sable_bootstrap_shape *shape);

/* Checks that a field is from 1 to `maximum`. */
sable_status sbl_range_check(uint32_t value, uint32_t maximum, const char *what, const char *field);

/* The shape of a sample of such a GLWE ciphertext. */
static inline sable_lwe_shape sbl_sample_shape(sable_glwe_shape shape) {
  return (sable_lwe_shape){shape.word_bits, shape.glwe_dimension * shape.polynomial_size};
}

/* ---- Sizes in bytes, for shapes that have been checked. An overflow gives SIZE_MAX. ---- */

size_t sbl_lwe_size(sable_lwe_shape shape, size_t count);
size_t sbl_glwe_size(sable_glwe_shape shape, size_t count);
size_t sbl_ggsw_size(sable_ggsw_shape shape, size_t count); /* raw */
size_t sbl_selectors_size(sable_ggsw_shape shape, size_t count);

/* Of a key as its creation takes it: bodies only if `seeded`, and otherwise whole ciphertexts. */
size_t sbl_keyswitch_raw_size(const sable_keyswitch_shape *shape, bool seeded);
size_t sbl_packing_raw_size(const sable_packing_shape *shape, bool seeded);
size_t sbl_bootstrap_raw_size(const sable_bootstrap_shape *shape, bool seeded);

/* The number of LWE or GLWE ciphertexts in a key, which is the number of masks that it takes. */
size_t sbl_keyswitch_ciphertext_count(const sable_keyswitch_shape *shape);
size_t sbl_packing_ciphertext_count(const sable_packing_shape *shape);
size_t sbl_bootstrap_ciphertext_count(const sable_bootstrap_shape *shape);

/* ---- Steps ---- */

/* Queues an sbl_combine_job whose two lists are in ordinary host memory, which may be reused on
 * return. The addresses in them are not checked. */
sable_status sbl_lwe_combine(sable_stream *stream, const sbl_combination *combinations,
                             size_t combination_count, const sbl_term *terms, size_t term_count,
                             sable_lwe_shape shape, size_t lane_count);

#endif
