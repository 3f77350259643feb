/* Integer steps that only move words, so that one copy serves every instruction set. */
#ifndef SBL_CPU_TORUS_GLWE_H
#define SBL_CPU_TORUS_GLWE_H

#include "device/torus_kernels.h"

sable_status sbl_cpu_modulus_switch(sable_stream *stream, const sbl_modulus_switch_job *job);
sable_status sbl_cpu_extract(sable_stream *stream, const sbl_extract_job *job);
sable_status sbl_cpu_rotate_sum(sable_stream *stream, const sbl_rotate_sum_job *job);

/* What the centred modulus switch adds to this ciphertext's body, in the top bits of 64. */
uint64_t sbl_cpu_centring(const void *ciphertext, sable_lwe_shape shape, uint32_t modulus_log);

/* A GLWE ciphertext, maybe in wider words than its shape's and with padding. */
typedef struct glwe_words {
  const void *words;
  size_t stride; /* between polynomials */
  uint32_t word_bits;
} glwe_words;

/* Writes one coefficient as LWE ciphertext number `index` of `out`. */
void sbl_cpu_extract_sample(void *out, size_t index, glwe_words from, size_t coefficient,
                            sable_glwe_shape shape);

#endif
